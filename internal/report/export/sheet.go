package export

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
)

const (
	// ExcelRows is the most rows that Excel opens.
	ExcelRows = 1<<20 - 1
	// maxCell is a little under the 32,767 UTF-16 units of an Excel cell, past which its rows come apart.
	maxCell = 32_000
)

// sheet writes CSV that a spreadsheet shows as text.
type sheet struct {
	*csv.Writer
	cells []string
}

func newSheet(w io.Writer, header ...string) (*sheet, error) {
	// Without the mark, Excel reads the local code page.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return nil, err
	}
	s := &sheet{Writer: csv.NewWriter(w)}
	s.UseCRLF = true
	return s, s.Write(header)
}

func (s *sheet) row(cells ...string) error {
	s.cells = s.cells[:0]
	for _, cell := range cells {
		cell = defused(terminal.Safe(cell))
		if len(cell) > maxCell {
			cell = strings.ToValidUTF8(cell[:maxCell], "") + "…"
		}
		s.cells = append(s.cells, cell)
	}
	return s.Write(s.cells)
}

func (s *sheet) finish(err error) error {
	s.Flush()
	if err != nil {
		return err
	}
	return s.Error()
}

// defused puts an apostrophe before whatever would begin a formula: at the start, and after a
// semicolon, where a cell begins for an Excel that parts its lists that way.
func defused(text string) string {
	parts := strings.Split(text, ";")
	for i, part := range parts {
		rest := strings.TrimLeftFunc(part, func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
		if strings.IndexAny(rest[:min(len(rest), 3)], "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
