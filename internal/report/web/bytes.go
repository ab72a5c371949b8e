package web

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/format/prefetch"
)

// Window is a run of the bytes in which a record lies.
type Window struct {
	Offset int64  `json:"offset"`
	Data   []byte `json:"data"`
}

// Mark is where a field's text stands among those bytes.
type Mark struct {
	Field  string `json:"field"`
	Offset int64  `json:"offset"`
	Length int    `json:"length"`
}

const (
	rowBytes    = 16
	marginBytes = 2 * rowBytes
	// A record of up to wholeBytes is shown whole, and a longer one as excerpts of its first soughtBytes.
	wholeBytes   = 3 << 10
	excerptBytes = 512
	soughtBytes  = 1 << 20
	maxExcerpts  = 6
)

// readBytes fills in the record's bytes, and marks where each of the quotes stands in them.
func (e *Exhibit) readBytes(open *source.Open, quotes record.Fields) error {
	r := e.whole
	var data io.ReaderAt = open.Input.Data
	size := open.Input.Data.Size()
	if len(r.Layers) > 0 {
		e.Note = "The offset counts bytes after " + strings.Join(r.Layers, " and ") +
			", so it is not a place in the sealed file as it lies on disk."
		if r.Kind != artifact.Prefetch.Name {
			return nil
		}
		content, err := artifact.ReadAll(open.Input.Data, prefetch.MaxSize)
		if err == nil {
			content, err = prefetch.Unpack(content)
		}
		if err != nil {
			return err
		}
		data, size = bytes.NewReader(content), int64(len(content))
	}
	if r.Length <= 0 || r.Offset < 0 || r.Offset >= size {
		e.Note = "This record is not one run of bytes in the file."
		return nil
	}
	start, end := max(0, r.Offset-marginBytes)/rowBytes*rowBytes, min(size, r.Offset+min(r.Length, soughtBytes))
	content := make([]byte, min(size, (end+marginBytes)/rowBytes*rowBytes)-start)
	if n, err := data.ReadAt(content, start); n < len(content) {
		return cmp.Or(err, errors.New("the file ends early"))
	}
	e.Marks = markQuotes(content[r.Offset-start:end-start], r.Offset, quotes)
	e.Windows = excerpts(Window{start, content}, e.Marks)
	return nil
}

// markQuotes finds each quote as UTF-16 or UTF-8, and prefers a place that no other quote has taken.
func markQuotes(content []byte, offset int64, quotes record.Fields) (marks []Mark) {
	// A shorter text can be a chance run of bytes.
	const shortest = 4
	slices.SortStableFunc(quotes, func(a, b record.Field) int { return len(b.Text) - len(a.Text) })
	free := bytes.Clone(content)
	for _, quote := range quotes {
		if len(quote.Text) < shortest {
			break
		}
		wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(quote.Text))) // a slice of uint16 always encodes
		for _, encoded := range [][]byte{wide, []byte(quote.Text)} {
			if at := bytes.Index(free, encoded); at >= 0 {
				marks = append(marks, Mark{quote.Name, offset + int64(at), len(encoded)})
				clear(free[at : at+len(encoded)])
				break
			}
		}
	}
	slices.SortFunc(marks, func(a, b Mark) int { return cmp.Compare(a.Offset, b.Offset) })
	return marks
}

// excerpts keeps a short window whole. Of a long one it keeps the start and what lies at the marks.
func excerpts(whole Window, marks []Mark) []Window {
	if len(whole.Data) <= wholeBytes {
		return []Window{whole}
	}
	runs := [][2]int{{0, excerptBytes / 2}}
	for _, mark := range marks[:min(len(marks), maxExcerpts)] {
		at := int(mark.Offset - whole.Offset)
		start := max(0, at-marginBytes) / rowBytes * rowBytes
		end := min(len(whole.Data), (at+min(mark.Length, excerptBytes)+marginBytes)/rowBytes*rowBytes)
		if last := &runs[len(runs)-1]; start <= last[1] {
			last[1] = max(last[1], end)
		} else {
			runs = append(runs, [2]int{start, end})
		}
	}
	windows := make([]Window, len(runs))
	for i, run := range runs {
		windows[i] = Window{whole.Offset + int64(run[0]), bytes.Clone(whole.Data[run[0]:run[1]])}
	}
	return windows
}
