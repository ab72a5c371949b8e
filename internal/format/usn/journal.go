package usn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
)

const readSize = 256 << 10

// ErrNoRecord means that no record starts at an offset.
var ErrNoRecord = errors.New("no journal record starts there")

// Journal is a $J stream. It is safe for concurrent use.
type Journal struct {
	Data io.ReaderAt
	Size int64
	// NextData, if set, gives the first stretch of stored bytes at or after offset. Holes are then not read.
	NextData func(offset int64) (start, end int64)
}

// Stored gives the next stretch that can hold records, aligned as they are. It starts at Size if there is none.
func (j *Journal) Stored(offset int64) (start, end int64) {
	if j.NextData == nil || offset >= j.Size {
		return min(offset, j.Size), j.Size
	}
	if start, end = j.NextData(offset); start >= j.Size {
		return j.Size, j.Size
	}
	start = max(offset, start&^(alignment-1))
	return start, min(max(end, start+1)+(alignment-1), j.Size+(alignment-1)) &^ (alignment - 1)
}

func (j *Journal) read(b []byte, offset int64) ([]byte, error) {
	b = b[:min(int64(len(b)), j.Size-offset)]
	if n, err := j.Data.ReadAt(b, offset); n < len(b) {
		return nil, fmt.Errorf("reading the journal at offset %d: %w", offset+int64(n), cmp.Or(err, io.ErrUnexpectedEOF))
	}
	return b, nil
}

// At reads the record at offset.
func (j *Journal) At(offset int64) (*Record, error) {
	if offset < 0 || offset >= j.Size || offset%alignment != 0 {
		return nil, ErrNoRecord
	}
	b, err := j.read(make([]byte, longest), offset)
	if err != nil {
		return nil, err
	}
	if r := new(Record); r.decode(b, offset) {
		return r, nil
	}
	return nil, ErrNoRecord
}

// Each visits the records that start in [from, to), reusing one Record; from is a multiple of 8.
// Each stretch of other bytes than records and zeros goes to damaged, and so does one where records are missing.
func (j *Journal) Each(ctx context.Context, from, to int64, visit func(*Record) error, damaged func(start, end int64)) error {
	var (
		r                Record
		window           []byte
		badStart, badEnd int64
		last             Record // the latest that was visited
	)
	report := func() {
		if badEnd > badStart {
			damaged(badStart, badEnd)
		}
		badStart, badEnd = 0, 0
	}
	defer report()
	buffer := make([]byte, min(readSize, j.Size))
	to = min(to, j.Size)
	// Starting early finds the end of a record that straddles from, which is no damage.
	// Going on to the next record tells whether any are missing after the last.
	isDue := func(at int64) bool { return at < to || last.Length > 0 && at < j.Size }
	for at := max(0, from-longest); isDue(at); {
		if len(window) == 0 || statedLength(window) > len(window) && at+int64(len(window)) < j.Size {
			start, end := j.Stored(at)
			if !isDue(start) {
				break
			}
			size := min(max(min(end, max(to, start+longest))-start, int64(statedLength(window))), int64(len(buffer)))
			var err error
			if window, err = j.read(buffer[:size], start); cmp.Or(err, ctx.Err()) != nil {
				return cmp.Or(err, ctx.Err())
			}
			at = start
			continue
		}
		step := zeros(window)
		switch {
		case step > 0:
		case r.decode(window, at):
			step = int(r.Length)
			if badEnd == 0 && last.Length > 0 && !r.follows(&last) {
				damaged(last.Offset+last.Length, at)
			}
			report()
			if at >= to {
				return nil
			} else if at >= from {
				last = r
				if err := visit(&r); err != nil {
					return err
				}
			}
		default:
			step = min(alignment, len(window))
			if at >= from && string(window[:step]) != string(zeroBlock[:step]) {
				if at >= to {
					return nil // the next part reports these
				}
				if badEnd == 0 {
					badStart = at
				}
				badEnd = at + int64(step)
			}
		}
		at, window = at+int64(step), window[step:]
	}
	return nil
}
