package artifact

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// rowIndex tells from where a table can be read to reach a row.
type rowIndex struct {
	// starts holds the first row's offset. For CSV it also holds one every rowIndexStep, as far as the file has been read.
	starts    []int64
	delimited bool
}

const rowIndexStep = 8 << 10

func (x *rowIndex) note(start int64) {
	if start >= x.starts[len(x.starts)-1]+rowIndexStep {
		x.starts = append(x.starts, start)
	}
}

var errRowReached = errors.New("the row was reached")

// reread reads JSON and XML right at the row. In CSV a cell can hold text that looks like a row, so it reads on from a known one.
func (m importer) reread(ctx context.Context, in *Input, locator string) (*record.Record, error) {
	start, _, _ := strings.Cut(locator, ".")
	offset, _ := strconv.ParseInt(start, 10, 64) // other text fails the comparison below
	row, err := m.rowAt(ctx, in, offset)
	if err != nil {
		return nil, err
	}
	for _, r := range m.read(m.newRow(ctx, in), row) {
		if r.Place() == locator {
			return r, nil
		}
	}
	return nil, ErrNoRecord
}

func (m importer) rowAt(ctx context.Context, in *Input, offset int64) (found table.Row, err error) {
	ignore := func(int, error) {}
	if in.rows == nil {
		err := m.each(ctx, in, io.NewSectionReader(in.Data, 0, in.Data.Size()), ignore, func(row table.Row) error {
			in.rows = &rowIndex{[]int64{row.Offset}, row.Delimited}
			return errRowReached
		})
		if in.rows == nil {
			return found, cmp.Or(err, ErrNoRecord)
		}
	}
	index, from := in.rows, offset
	first := index.starts[0]
	if offset < first || offset >= in.Data.Size() || !index.delimited && isMember(in.Data, offset) {
		return found, ErrNoRecord
	}
	if index.delimited {
		i, _ := slices.BinarySearch(index.starts, offset+1)
		from = index.starts[i-1]
		m.wanted = func(start int64, _ string) bool {
			start += from - first
			index.note(start)
			return start >= offset
		}
	} else {
		m.isHeader = func(table.Columns) bool { return true } // only the first row need have those keys
	}
	headerAndRows := io.MultiReader(io.NewSectionReader(in.Data, 0, first), io.NewSectionReader(in.Data, from, in.Data.Size()-from))
	err = m.each(ctx, in, headerAndRows, ignore, func(row table.Row) error {
		found = row
		found.Offset += from - first
		if found.Offset < offset {
			return nil
		}
		return errRowReached
	})
	switch {
	case !textlines.ReachedEnd(err) && !errors.Is(err, errRowReached):
		return found, err
	case found.Offset != offset:
		return found, ErrNoRecord
	}
	return found, nil
}

// isMember tells a JSON object that is the value of a key in another, and so no row.
func isMember(data Data, offset int64) bool {
	const enough = 16
	from := max(0, offset-enough)
	before, _ := io.ReadAll(io.NewSectionReader(data, from, offset-from)) // a fault shows when the row is read
	return bytes.HasSuffix(bytes.TrimRight(before, " \t\x00"), []byte(":"))
}
