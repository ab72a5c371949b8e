package volatility

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// text reads the quick and pretty forms. Neither quotes anything, and a cell may run over several lines.
type text struct {
	// lenient takes the table of any plugin, since the banner has shown whose it is.
	lenient bool
	page    codepage.Page
	damaged func(line int, cause error)
	visit   func(table.Row) error

	columns table.Columns
	pretty  bool
	row     table.Row
	lines   []string // of the row
	failed  bool     // the rest of the file is a failure's message
}

const prettyRule = " | "

var (
	progress   = regexp.MustCompile(`\r?Progress: +[\d.]+\t\t[^\r]*\r?`)
	logLine    = regexp.MustCompile(`^(WARNING|INFO|DEBUG|DETAIL \d|ERROR|Level \d) +volatility3|^` + banner + `|^Formatting\.\.\.`)
	columnName = regexp.MustCompile(`^[A-Za-z][\w ()/-]{0,40}$`)
	depthMark  = regexp.MustCompile(`^\*+ `)
	// A spreadsheet quotes the cells that hold quotes.
	requoted = regexp.MustCompile(`^"[^"]*(""[^"]*)+"$`)
)

func (t *text) split(line string) []string {
	if !t.pretty {
		return strings.Split(line, "\t")
	}
	return strings.Split(line+" ", prettyRule)[1:]
}

func (t *text) takeHeader(line string) bool {
	t.pretty = !strings.Contains(line, "\t") && strings.HasPrefix(strings.TrimSpace(line), "| ")
	var columns table.Columns
	for _, name := range t.split(strings.TrimRight(line, "\t ")) {
		columns = append(columns, strings.TrimSpace(name))
	}
	misnamed := slices.ContainsFunc(columns, func(name string) bool { return !columnName.MatchString(name) })
	if len(columns) < 2 || misnamed || !t.lenient && LayoutOf(columns) == nil {
		return false
	}
	t.columns = columns
	return true
}

func (t *text) read(file io.Reader) error {
	err := textlines.Each(file, t.add)
	if !textlines.ReachedEnd(err) {
		return err
	} else if t.columns == nil {
		return table.ErrNoHeader
	}
	return cmp.Or(t.flush(), err)
}

func (t *text) add(line textlines.Line) error {
	content := line.Exact()
	if strings.Contains(content, "Progress:") {
		content = progress.ReplaceAllString(content, "")
	}
	switch {
	case strings.HasPrefix(content, banner) && t.columns != nil: // the outputs of several runs were joined
		err := t.flush()
		t.columns, t.lenient, t.failed = nil, true, false
		return err
	case strings.TrimSpace(content) == "" || logLine.MatchString(content) || t.failed:
		return nil
	case t.columns == nil:
		t.takeHeader(content)
		return nil
	case strings.TrimSpace(content) == strings.Join(t.columns, "\t"):
		return t.flush()
	case t.startsRow(content):
		if err := t.flush(); err != nil {
			return err
		}
		t.row = table.Row{Columns: t.columns, Offset: line.Offset, Line: line.Number}
	case Diagnose(content) != nil:
		t.damaged(line.Number, Diagnose(content))
		t.failed = true
		return nil
	case !t.goesOn():
		t.damaged(line.Number, errors.New("it is no row of the table; the file may be cut short, or wrapped to a window's width"))
		return nil
	}
	if t.row.Length = line.Offset + line.Length - t.row.Offset; t.row.Length > table.MaxRow {
		return fmt.Errorf("line %d: the row is longer than the limit of 16 MiB", t.row.Line)
	}
	t.lines = append(t.lines, t.row.Decode(content, t.page))
	return nil
}

// free is the column whose text may hold tabs and line breaks, or -1.
func (t *text) free() int {
	return slices.IndexFunc(t.columns, func(name string) bool {
		return slices.Contains([]string{"args", "cmd", "command", "disasm", "data", "value", "action arguments"}, strings.ToLower(name))
	})
}

func (t *text) startsRow(line string) bool {
	cells := len(t.split(line))
	switch dump := t.columns.Index("Hexdump"); {
	case t.pretty:
		return strings.HasPrefix(line, "*")
	case dump >= 0:
		return cells > dump
	case t.columns.Has("Cmd") && t.lacksCells():
		return cells >= len(t.columns)
	case t.columns.Has("Cmd"):
		return cells > t.columns.Index("Cmd")
	}
	// An editor may have trimmed the tab before an empty last cell.
	return cells >= max(2, len(t.columns)-1)
}

func (t *text) lacksCells() bool {
	return len(t.lines) > 0 && strings.Count(strings.Join(t.lines, ""), "\t")+1 < len(t.columns)
}

func (t *text) goesOn() bool {
	unfinished := t.free() == len(t.columns)-1 || t.free() >= 0 && t.lacksCells()
	return len(t.lines) > 0 && (t.pretty || t.columns.Has("Hexdump") || unfinished)
}

func (t *text) flush() error {
	lines := t.lines
	t.lines = nil
	if len(lines) == 0 {
		return nil
	}
	if !t.pretty {
		lines = []string{depthMark.ReplaceAllString(strings.Join(lines, "\n"), "")}
	}
	t.row.Cells = make([]string, len(t.columns))
	for _, line := range lines {
		cells := t.fit(t.split(line))
		if cells == nil {
			t.damaged(t.row.Line, fmt.Errorf("it does not have the header's %d cells", len(t.columns)))
			return nil
		}
		for i, cell := range cells {
			if requoted.MatchString(cell) {
				cell = strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
			}
			t.row.Cells[i] += "\n" + strings.TrimSpace(cell)
		}
	}
	return t.visit(t.row)
}

// fit gives one cell for each column, or nil.
func (t *text) fit(cells []string) []string {
	for len(cells) > len(t.columns) && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	separator := "\t"
	if t.pretty {
		separator = prettyRule
	}
	switch surplus, free := len(cells)-len(t.columns), t.free(); {
	case surplus == 0:
		return cells
	case surplus == -1 && free >= 0:
		return append(cells, "")
	case surplus > 0 && free >= 0:
		return slices.Replace(cells, free, free+surplus+1, strings.Join(cells[free:free+surplus+1], separator))
	}
	return nil
}
