package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// delimited joins lines into the rows of a CSV file.
type delimited struct {
	Reader
	visit     func(Row) error
	separator byte
	columns   Columns
	buffer    *bufio.Reader // holds one row at a time for cells
	cells     *csv.Reader

	long   textlines.Line // the pieces so far of a long line
	row    Row
	text   []byte // the row's earlier lines
	quoted bool   // the last line ended inside quotes
}

func (r Reader) headerIn(line string, visit func(Row) error) *delimited {
	const longest = 64 << 10
	for _, separator := range []byte{',', ';', '\t'} {
		if len(line) > longest || strings.IndexByte(line, separator) < 0 {
			continue
		}
		d := &delimited{Reader: r, visit: visit, separator: separator, buffer: bufio.NewReaderSize(nil, 4096)}
		d.cells = csv.NewReader(d.buffer)
		d.cells.Comma, d.cells.LazyQuotes, d.cells.FieldsPerRecord = rune(separator), true, -1
		if cells, err := d.split(line); err == nil {
			if d.columns = tidyNames(cells); r.IsHeader(d.columns) {
				return d
			}
		}
	}
	return nil
}

func tidyNames(cells []string) Columns {
	names := make(Columns, 0, len(cells))
	for _, cell := range cells {
		names = append(names, strings.Trim(cell, " \ufeff"))
	}
	for len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names
}

func (d *delimited) split(text string) ([]string, error) {
	d.buffer.Reset(strings.NewReader(text))
	return d.cells.Read()
}

// endsQuoted follows the quotes of one line. Only a quote at the start of a cell opens one.
func (d *delimited) endsQuoted(line string) bool {
	quoted := d.quoted
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] != '"':
		case !quoted:
			quoted = i == 0 || line[i-1] == d.separator
		case i+1 == len(line) || line[i+1] == d.separator:
			quoted = false
		case line[i+1] == '"':
			i++
		}
	}
	return quoted
}

// join gives a line once it has all its pieces.
func (d *delimited) join(piece textlines.Line) (line textlines.Line, whole bool) {
	if !piece.More && !d.long.More {
		return piece, true
	}
	if !d.long.More {
		d.long = textlines.Line{Offset: piece.Offset, Number: piece.Number}
	}
	d.long.Text += piece.Exact()
	d.long.Length += piece.Length
	d.long.More = piece.More
	if piece.More && d.long.Length <= MaxRow {
		return line, false
	}
	return d.long, true
}

func (d *delimited) add(piece textlines.Line) error {
	line, whole := d.join(piece)
	if !whole {
		return nil
	}
	if !d.quoted {
		d.text = d.text[:0]
		d.row = Row{Columns: d.columns, Delimited: true, Offset: line.Offset, Line: line.Number}
	}
	text := d.row.Decode(line.Exact(), d.CodePage)
	if d.row.Length = line.Offset + line.Length - d.row.Offset; d.row.Length > MaxRow {
		return fmt.Errorf("line %d: %w; a closing quote may be missing", d.row.Line, errLongRow)
	}
	d.quoted = d.endsQuoted(text)
	if d.quoted {
		d.text = append(append(d.text, text...), '\n')
		return nil
	}
	if len(d.text) > 0 {
		text = string(d.text) + text
	}
	if strings.TrimLeft(text, " \t\""+string(d.separator)) == "" || d.turnsDown(d.row.Offset, text) {
		return nil
	}
	cells, err := d.split(text)
	if err != nil {
		return d.skip(d.row.Line, err)
	}
	for len(cells) > len(d.columns) && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) != len(d.columns) && !d.Ragged {
		return d.skip(d.row.Line, fmt.Errorf("it has %d cells, and the header has %d", len(cells), len(d.columns)))
	}
	if strings.Trim(cells[0], " \ufeff") == d.columns[0] && slices.Equal(tidyNames(cells), d.columns) {
		return nil
	}
	d.row.Cells = cells
	return d.visit(d.row)
}

func (d *delimited) end() error {
	if d.quoted {
		return d.skip(d.row.Line, errors.New("a quote is never closed, so the rest of the file was not read"))
	}
	return nil
}
