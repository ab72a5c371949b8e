package textlines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const (
	bufferSize = 32 << 10
	// zeroRun is how many NULs in a row are a gap. Fewer can be the end of a string that a program printed.
	zeroRun = 4
)

// splitter finds lines before they are decoded, because a decoder loses their offsets.
type splitter struct {
	in      *bufio.Reader
	decoder *encoding.Decoder
	offset  int64
	// lf, cr and gap are as the file encodes them.
	lf, cr, gap []byte
	endsInCR    bool
	raw         []byte
	inPieces    bool
	midLine     bool // the last piece did not end its line

	// The first gap, and whether it follows a whole line.
	gapStart, gapEnd int64
	gapAfterLine     bool
}

func open(r io.Reader) *splitter {
	size := bufferSize
	if inMemory, ok := r.(*bytes.Reader); ok { // as is the head of every file, for each format that it might be
		size = min(size, inMemory.Len())
	}
	in := bufio.NewReaderSize(r, size)
	head, _ := in.Peek(size) // a failure is met again when those bytes are due
	s, mark := forFile(head)
	s.in = in
	s.skip(mark)
	return s
}

// forFile learns from the start of a file how it is encoded and how its lines end. It also gives the size of the byte order mark.
func forFile(head []byte) (s *splitter, mark int) {
	s = &splitter{decoder: unicode.UTF8.NewDecoder(), lf: []byte("\n"), cr: []byte("\r")}
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		mark = 3
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		mark, s.lf, s.cr = 2, []byte("\n\x00"), []byte("\r\x00")
		s.decoder = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		mark, s.lf, s.cr = 2, []byte("\x00\n"), []byte("\x00\r")
		s.decoder = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	s.gap = make([]byte, zeroRun*len(s.lf))
	// In any other file, splitting at a lone CR would let text inside a line pass for a line of its own.
	firstCR, firstLF := alignedIndex(head, s.cr), alignedIndex(head, s.lf)
	startsLone := firstCR >= 0 && (firstLF < 0 || firstLF > firstCR+len(s.cr))
	s.endsInCR = startsLone && bytes.Count(head, s.cr) > bytes.Count(head, s.lf)
	return s, mark
}

func (s *splitter) skip(n int) {
	n, _ = s.in.Discard(n) // the bytes are in the buffer
	s.offset += int64(n)
}

// take steps over these bytes if they come next.
func (s *splitter) take(want []byte) bool {
	next, _ := s.in.Peek(len(want)) // a failure is met again by window
	found := bytes.Equal(next, want)
	if found {
		s.skip(len(want))
	}
	return found
}

// window gives the whole code units that are at hand, or io.EOF. Half of one can end a file.
func (s *splitter) window() ([]byte, error) {
	size := len(s.lf)
	if rest, err := s.in.Peek(size); errors.Is(err, io.EOF) && len(rest) > 0 {
		return rest, nil
	} else if err != nil {
		return nil, err
	}
	return s.in.Peek(s.in.Buffered() / size * size)
}

func (s *splitter) next() (Line, error) {
	line, nul := Line{Offset: s.offset}, s.gap[:len(s.lf)]
	s.raw = s.raw[:0]
	for line.Ending == "" && !line.More {
		begun := line.Length > 0 || s.midLine
		window, err := s.window()
		if errors.Is(err, io.EOF) && begun {
			break
		} else if err != nil {
			return Line{}, err
		}
		if bytes.HasPrefix(window, nul) {
			if s.skipGap(begun) && begun {
				break
			} else if !begun {
				s.skipZeros()
				line.Offset = s.offset
				continue
			}
			window, _ = s.in.Peek(len(nul)) // looking for a gap may have moved the buffer
		} else {
			if s.endsInCR {
				window = before(window, s.cr)
			}
			window = before(before(window, s.lf), nul)
		}
		s.raw = append(s.raw, window[:min(len(window), MaxLength+len(s.cr)-len(s.raw))]...)
		line.Length += int64(len(window))
		s.skip(len(window))
		if s.endsInCR && s.take(s.cr) {
			line.Ending = "\r"
		}
		if s.take(s.lf) {
			line.Ending += "\n"
		}
		line.More = line.Ending == "" && s.inPieces && len(s.raw) >= pieceLength && s.mayPart()
	}
	s.midLine = line.More
	if line.Length == int64(len(s.raw)) && len(s.raw)%len(s.cr) == 0 && bytes.HasSuffix(s.raw, s.cr) {
		line.Length -= int64(len(s.cr))
		line.Ending = "\r" + line.Ending
	}
	line.Raw = s.raw[:min(line.Length, MaxLength)]
	return line, nil
}

// skipGap steps over a run of NULs that is long enough to be a gap, and remembers the first.
func (s *splitter) skipGap(inLine bool) bool {
	start := s.offset
	if !s.take(s.gap) {
		return false
	}
	s.skipZeros()
	if s.gapEnd == 0 {
		s.gapStart, s.gapEnd, s.gapAfterLine = start, s.offset, !inLine && start > 0
	}
	return true
}

func (s *splitter) skipZeros() {
	for {
		window, _ := s.window() // a failure is met again by next
		zeros := (len(window) - len(bytes.TrimLeft(window, "\x00"))) / len(s.lf) * len(s.lf)
		if zeros == 0 {
			return
		}
		s.skip(zeros)
	}
}

// zeroed describes the first gap, once the file's end has been reached.
func (s *splitter) zeroed() error {
	if s.gapEnd == 0 {
		return nil
	}
	cause := ErrZeros
	if s.gapAfterLine && s.gapEnd == s.offset {
		cause = ErrPadded
	}
	return fmt.Errorf("the %d bytes at offset %d are %w", s.gapEnd-s.gapStart, s.gapStart, cause)
}

// mayPart keeps together a CRLF, and the two halves of a UTF-16 pair.
func (s *splitter) mayPart() bool {
	last := s.raw[len(s.raw)-len(s.lf):]
	startsPair := len(last) == 2 && last[bytes.IndexByte(s.lf, 0)]&0xfc == 0xd8
	return !startsPair && !bytes.Equal(last, s.cr)
}

func before(window, unit []byte) []byte {
	if i := alignedIndex(window, unit); i >= 0 {
		return window[:i]
	}
	return window
}

func alignedIndex(window, unit []byte) int {
	for from := 0; ; from++ {
		i := bytes.Index(window[from:], unit)
		if i < 0 {
			return -1
		}
		if from += i; from%len(unit) == 0 {
			return from
		}
	}
}
