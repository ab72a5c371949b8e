// Package table reads a table that a program or a person saved, and tells where each row lies in
// the file's bytes. It reads CSV with commas, semicolons or tabs, JSON lines, JSON arrays and
// runs of one XML element, in UTF-8 or BOM-marked UTF-16, below any banner.
package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

const (
	// MaxRow is the most bytes of one row.
	MaxRow = 16 << 20
	// MaxBanner is the most lines that may stand above the header.
	MaxBanner = 1000
)

// ErrNoHeader means that no line near the start names the columns that were asked for.
var ErrNoHeader = errors.New("no header row with the expected columns was found")

// Columns are the names of a table's columns, or the keys of a JSON object, as they were written.
type Columns []string

// Index gives the place of a column, or -1. Letter case makes no difference.
func (c Columns) Index(name string) int {
	for i, own := range c {
		if len(own) == len(name) && strings.EqualFold(own, name) {
			return i
		}
	}
	return -1
}

// Has reports whether all of these columns are there.
func (c Columns) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return c.Index(name) < 0 })
}

// Row is one row. In JSON, null gives an empty cell, a number keeps its exact text, and a list or
// an object is given as JSON.
type Row struct {
	Columns        Columns
	Cells          []string // one for each column
	Offset, Length int64    // in the file's bytes, without the line ending
	Line           int      // on which it starts, from 1
	// Delimited marks a row of CSV. Text inside a cell can look like one, so only reading from above tells where rows start.
	Delimited bool
	// InCodePage marks a row that is not Unicode.
	InCodePage bool

	values []*fastjson.Value // in place of Cells, if the row was skimmed
}

// Get gives the cell of the first of these columns that the row has, or "".
func (r Row) Get(names ...string) string {
	for _, name := range names {
		switch i := r.Columns.Index(name); {
		case i < 0:
		case i < len(r.Cells):
			return r.Cells[i]
		case i < len(r.values):
			return string(appendCell(nil, r.values[i]))
		}
	}
	return ""
}

// Reader says which table is wanted.
type Reader struct {
	// IsHeader tells the header from the banner above it. In JSON it is shown the first object's keys.
	IsHeader func(Columns) bool
	// Children, if set, is the JSON key that lists further rows. They are visited after their parent.
	Children string
	// Ragged, if set, accepts a row of CSV with more or fewer cells than the header, as in a table that was typed.
	// Its cells are then not one for each column.
	Ragged bool
	// Element, if set, asks for XML and nothing else. Each element of this name is a row, whose one cell is the element as it is written.
	Element string
	// Strict counts text between JSON objects or XML elements as damage.
	Strict bool
	// Skim is for a look at a few cells. A row of JSON may then give them only by Get, and is valid only during the visit.
	Skim bool
	// Wanted, if set, is shown a row's offset and text before it is taken apart. A row that it turns down may be passed over.
	Wanted Filter
	// CodePage, if set, is that of the rows that are not Unicode.
	CodePage codepage.Page
	// Damaged, if set, is told of each row that cannot be read, which is then skipped. Without it
	// such a row is an error.
	Damaged func(line int, cause error)
}

// Filter picks rows.
type Filter func(offset int64, text string) bool

// rows takes a file's lines from the header on.
type rows interface {
	add(textlines.Line) error
	end() error
}

// Each visits every row that is not empty, and gives the columns, even of a table without rows.
// A header that is repeated, as in files that were joined, is not a row.
func (r Reader) Each(file io.Reader, visit func(Row) error) (header Columns, err error) {
	checked := func(row Row) error {
		if header == nil {
			if !r.IsHeader(row.Columns) {
				return ErrNoHeader
			}
			header = row.Columns
		}
		return visit(row)
	}
	var body rows
	if r.Element != "" {
		body = &elements{Reader: r, visit: checked}
	}
	err = textlines.Pieces(file, func(line textlines.Line) error {
		switch {
		case body != nil:
			return body.add(line)
		case line.Number > MaxBanner:
			return ErrNoHeader
		case startsJSON(line.Text):
			body = &objects{Reader: r, visit: checked}
			return body.add(line)
		}
		if found := r.headerIn(line.Text, visit); found != nil {
			body, header = found, found.columns
		} else if r.Strict && jsonTail.MatchString(line.Text) {
			return r.skip(line.Number, errCut)
		}
		return nil
	})
	if body != nil && textlines.ReachedEnd(err) {
		err = cmp.Or(body.end(), err)
	}
	if err == nil && header == nil {
		err = ErrNoHeader
	}
	return header, err
}

// Header gives the columns that the start of a file shows, or nil, for recognising it. Of a first
// JSON object that is longer than head, it sees the keys that head holds.
func (r Reader) Header(head []byte) Columns {
	if isBinary(head) {
		return nil
	}
	lines := textlines.Head(head)
	if r.Element != "" {
		return r.elementHeader(strings.Join(lines, "\n"))
	}
	for i, line := range lines {
		if startsJSON(line) {
			if keys, _ := firstKeys(strings.Join(lines[i:], "\n")); r.IsHeader(keys) {
				return keys
			}
			return nil
		}
		if strings.ContainsRune(line, 0) {
			return nil // not text
		}
		if found := r.headerIn(line, nil); found != nil {
			return found.columns
		}
	}
	return nil
}

// NeedsMore reports whether head may end inside a table's first JSON object or its header, so that Header could tell more from more.
func NeedsMore(head []byte) bool {
	if isBinary(head) {
		return false
	}
	lines := textlines.Head(head)
	for i, line := range lines {
		if strings.ContainsRune(line, 0) {
			return false
		}
		if startsJSON(line) {
			_, whole := firstKeys(strings.Join(lines[i:], "\n"))
			return !whole
		}
	}
	return len(lines) == 1 && strings.ContainsAny(lines[0], ",;\t") && !strings.ContainsAny(lines[0], "{<")
}

// isBinary turns down most files of a collection without decoding them.
func isBinary(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimLeft(head, "\x00"), []byte("\n"))
	return bytes.IndexByte(first, 0) >= 0 && head[0] < 0xef // and no BOM
}

// fileLength is how many bytes some of Line.Exact takes up in the file.
func fileLength(text string, wide bool) (length int64) {
	if !wide {
		return int64(len(text))
	}
	for _, r := range text {
		length += 2 * int64(utf16.RuneLen(r))
	}
	return length
}

// Decode gives a row's text. If that is not UTF-8 it is in the code page, and without one its odd bytes show as U+FFFD.
func (row *Row) Decode(text string, page codepage.Page) string {
	if utf8.ValidString(text) {
		return text
	}
	row.InCodePage = true
	return cmp.Or(page, codepage.UTF8).Decode([]byte(text))
}

func (r Reader) turnsDown(offset int64, text string) bool {
	return r.Wanted != nil && !r.Wanted(offset, text)
}

func (r Reader) skip(line int, cause error) error {
	if r.Damaged == nil {
		return fmt.Errorf("line %d: %w", line, cause)
	}
	r.Damaged(line, cause)
	return nil
}

var errLongRow = errors.New("the row is longer than the limit of 16 MiB")
