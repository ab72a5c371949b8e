package textlines

import (
	"bufio"
	"io"
	"strings"
	"sync"
)

// Source visits lines in order.
type Source func(visit func(Line) error) error

// All is Each as a Source.
func All(r io.Reader) Source {
	return func(visit func(Line) error) error { return Each(r, visit) }
}

// Unmarked is All for a format that starts in ASCII, and that Windows programs also write as UTF-16 with no byte order mark.
func Unmarked(r io.Reader) Source {
	return func(visit func(Line) error) error {
		s := open(r)
		head, _ := s.in.Peek(4) // a failure is met again when those bytes are due
		if s.offset == 0 && len(head) == 4 && head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0 {
			in := s.in
			s, _ = forFile([]byte("\xff\xfe"))
			s.in = in
		}
		return s.each(visit)
	}
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferSize) }}

// From gives the lines that start at or after offset, without reading those before. It may give
// one line more. Unless offset is near the start, their numbers are not the file's.
func From(r io.ReaderAt, size, offset int64) Source {
	// Step back over a line ending, and keep to whole UTF-16 units.
	start := min(offset, size)&^1 - 2
	const markSize = 2 // that of UTF-16; UTF-8 needs none
	if start <= 2*markSize {
		return All(io.NewSectionReader(r, 0, size))
	}
	return func(visit func(Line) error) error {
		// The gate comes here for each line that is cited, so the buffer is used again.
		in := readers.Get().(*bufio.Reader)
		defer readers.Put(in)
		defer in.Reset(nil)
		in.Reset(io.NewSectionReader(r, 0, size))
		head, err := in.Peek(int(min(size, bufferSize)))
		if err != nil {
			return err
		}
		s, _ := forFile(head)
		// What stands for the line that was cut; "x" keeps it from looking like NULs.
		const stub = "xx"
		in.Reset(io.MultiReader(strings.NewReader(stub), io.NewSectionReader(r, start, size-start)))
		s.in = in
		s.offset = start - int64(len(stub))
		return s.each(func(line Line) error {
			if line.Number == 1 {
				return nil
			}
			return visit(line)
		})
	}
}
