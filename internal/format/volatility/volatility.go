// Package volatility reads what Volatility 3 prints, in its text, pretty, CSV and JSON forms.
package volatility

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

const (
	banner    = "Volatility 3 Framework"
	oldBanner = "Volatility Foundation Volatility Framework"
	treeDepth = "TreeDepth" // the first column of its CSV
	children  = "__children"
)

// IsOutput reports whether a file starts as Volatility's output does, even that of a run that failed.
func IsOutput(head []byte) bool {
	return hasTelltale(head) && (announced(textlines.Head(head)) != "" || structured(nil).Header(head) != nil || textHeader(head) != nil)
}

var telltales = []string{"volatility", "treedepth", children, "pid", "disasm", "hive offset", "principal id"}

// hasTelltale spares the many other files of a disk from being split into lines and cells.
func hasTelltale(head []byte) bool {
	if len(head) < 2 || head[0] < 0xfe && slices.Contains(head, 0) { // neither UTF-16 nor text
		return false
	}
	text := strings.ToLower(strings.ReplaceAll(string(head), "\x00", ""))
	return slices.ContainsFunc(telltales, func(word string) bool { return strings.Contains(text, word) })
}

func announced(lines []string) string {
	for _, line := range lines[:min(len(lines), 20)] {
		line = strings.TrimLeft(line, `" `)
		// PowerShell puts the program's name before what it wrote to stderr.
		if before, after, found := strings.Cut(line, " : "); found && !strings.Contains(before, " ") {
			line = after
		}
		for _, known := range []string{banner, oldBanner} {
			if strings.HasPrefix(line, known) {
				return known
			}
		}
	}
	return ""
}

func structured(damaged func(int, error)) table.Reader {
	return table.Reader{Children: children, Damaged: damaged, IsHeader: func(c table.Columns) bool {
		return c.Has(treeDepth) || c.Has(children) || LayoutOf(c) != nil
	}}
}

func textHeader(head []byte) table.Columns {
	for _, line := range textlines.Head(head) {
		if t := (&text{}); t.takeHeader(line) {
			return t.columns
		}
	}
	return nil
}

// ErrNoRows is what a table without rows means.
var ErrNoRows = errors.New("the plugin gave no rows, which is inconclusive; " +
	"check that the symbols fit the image and that the image is whole, and run it again")

// Each visits the rows of an output. A value that Volatility could not read is an empty cell.
// damaged is told of each line that is no row.
func Each(file io.ReaderAt, size int64, page codepage.Page, damaged func(line int, cause error), visit func(table.Row) error) error {
	head := make([]byte, min(size, 256<<10)) // room for the progress lines of a run that was saved with its stderr
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	lines, rows := textlines.Head(head), 0
	if announced(lines) == oldBanner {
		return errors.New("it is from Volatility 2, whose output is not read; run Volatility 3 on the image, or give Daubert the image")
	}
	tidied := func(row table.Row) error {
		rows++
		return visit(tidy(row))
	}
	var err error
	whole := io.NewSectionReader(file, 0, size)
	if columns := textHeader(head); (columns == nil || columns.Has(treeDepth)) && structured(nil).Header(head) != nil {
		reader := structured(damaged)
		reader.CodePage = page
		_, err = reader.Each(whole, func(row table.Row) error { return tidied(unquoted(row)) })
	} else if !slices.Contains(lines, "[]") {
		err = (&text{lenient: announced(lines) != "", page: page, damaged: damaged, visit: tidied}).read(whole)
	}
	if rows > 0 || err != nil && !errors.Is(err, table.ErrNoHeader) {
		return err
	}
	if failure := Diagnose(strings.Join(lines, "\n")); failure != nil {
		return failure
	} else if err != nil {
		return errors.New("it holds no table of Volatility's, so the run failed or the file is another tool's; " +
			"run the plugin again, or rename the file")
	}
	return ErrNoRows
}

// unquoted takes off the quotes that its JSON puts around registry data, whatever quotes that has of its own.
func unquoted(row table.Row) table.Row {
	if i := row.Columns.Index("Data"); i >= 0 && !row.Delimited {
		if data := row.Cells[i]; len(data) > 1 && data[0] == '"' && data[len(data)-1] == '"' {
			row.Cells[i] = data[1 : len(data)-1]
		}
	}
	return row
}

var unreadValues = []string{"-", "N/A", "<NULL>"}

func tidy(row table.Row) table.Row {
	isCSV := row.Columns.Has(treeDepth)
	for i, cell := range row.Cells {
		cell = strings.TrimSpace(cell)
		// Its CSV doubles every backslash, except under Python 3.9 and before.
		if isCSV && !strings.Contains(strings.ReplaceAll(cell, `\\`, ""), `\`) {
			cell = strings.ReplaceAll(cell, `\\`, `\`)
		}
		if slices.Contains(unreadValues, cell) || strings.HasPrefix(cell, "Required memory at 0x") {
			cell = ""
		}
		row.Cells[i] = cell
	}
	if i := row.Columns.Index(treeDepth); i >= 0 {
		row.Columns = slices.Delete(slices.Clone(row.Columns), i, i+1)
		row.Cells = slices.Delete(row.Cells, i, i+1)
	}
	return row
}
