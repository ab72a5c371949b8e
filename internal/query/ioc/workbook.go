package ioc

import (
	"errors"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/xlsx"
)

var errDocument = errors.New("it is a document, an archive, or an old or locked workbook; save the indicators as xlsx, CSV or text")

// readWorkbook reads each sheet as the table that it would be if it were saved as text. A line's number is then its row's.
func (l *List) readWorkbook(content []byte) error {
	sheets, err := xlsx.Sheets(content)
	if errors.Is(err, xlsx.ErrNoWorkbook) {
		return errDocument
	}
	for n, rows := range sheets {
		lines := make([]string, len(rows))
		for i, row := range rows {
			lines[i] = lineOf(row.Cells)
		}
		indicators, unused := len(l.Indicators), len(l.Unused)
		if err := l.readText(lines); err != nil {
			return fmt.Errorf("sheet %d: %w", n+1, err)
		}
		for i := indicators; i < len(l.Indicators); i++ {
			l.Indicators[i].Line = rows[l.Indicators[i].Line-1].Number
		}
		for i := unused; i < len(l.Unused); i++ {
			l.Unused[i].Line = rows[l.Unused[i].Line-1].Number
			if len(sheets) > 1 {
				l.Unused[i].Cause += fmt.Sprintf(" (sheet %d)", n+1)
			}
		}
	}
	return err
}

var oneLine = strings.NewReplacer("\n", ", ", "\r", "", "\t", " ")

// lineOf keeps a row on one line. The lines of a cell are then parted as in a list that was typed.
func lineOf(cells []string) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = oneLine.Replace(cell)
		if len(cells) > 1 && strings.ContainsAny(texts[i], `",;`) {
			texts[i] = `"` + strings.ReplaceAll(texts[i], `"`, `""`) + `"`
		}
	}
	return strings.Join(texts, "\t")
}
