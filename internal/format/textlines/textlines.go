// Package textlines reads a text file line by line, and tells where each line lies in its bytes.
package textlines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// MaxLength is the most bytes of one line that are decoded.
const MaxLength = 4 << 20

// ErrTooLong means that a line was cut at MaxLength.
var ErrTooLong = errors.New("longer than the limit of 4 MiB, and was cut there")

// ErrLoneCR means that a file has carriage returns and no line feed.
var ErrLoneCR = errors.New("its lines end in a lone CR, and only LF and CRLF are read: convert a copy and add that")

// Line is one line, without its line ending.
type Line struct {
	Text           string
	Offset, Length int64 // in the file's bytes
	Number         int   // from 1
	// Raw is the bytes that Text was decoded from. It is valid only during the visit.
	Raw []byte
	// Ending is the line ending that followed: LF, CRLF or none.
	Ending string
	// More marks a piece of a line that the next visit continues. A piece of UTF-8 may end inside a character: join Raw, not Text.
	More bool
	// Wide is set when the file is UTF-16.
	Wide bool
}

// Each visits every line of UTF-8 or BOM-marked UTF-16 text, empty ones too. Lines end in LF or CRLF.
// NULs before a line, which a crash or a truncated log leaves, are not part of it.
//
// A line past MaxLength must not hide those after it: it is visited cut short, and once the last
// line has been visited Each returns ErrTooLong.
func Each(r io.Reader, visit func(Line) error) error { return each(r, false, visit) }

// pieceLength is the least that Pieces gives of a line that goes on.
const pieceLength = 128 << 10

// Pieces is Each for a file whose lines may have any length. It visits a long line in pieces, which share its number.
func Pieces(r io.Reader, visit func(Line) error) error { return each(r, true, visit) }

func each(r io.Reader, inPieces bool, visit func(Line) error) error {
	s := &splitter{in: bufio.NewReaderSize(r, 32<<10), inPieces: inPieces, unit: func(c byte) []byte { return []byte{c} }}
	decoder := unicode.UTF8.NewDecoder()
	head, err := s.in.Peek(3)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch {
	case bytes.HasPrefix(head, []byte{0xef, 0xbb, 0xbf}):
		s.skip(3)
	case bytes.HasPrefix(head, []byte{0xff, 0xfe}):
		s.skip(2)
		s.unit = func(c byte) []byte { return []byte{c, 0} }
		decoder = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case bytes.HasPrefix(head, []byte{0xfe, 0xff}):
		s.skip(2)
		s.unit = func(c byte) []byte { return []byte{0, c} }
		decoder = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	s.lf, s.cr, s.nul = s.unit('\n'), s.unit('\r'), s.unit(0)
	var tooLong error
	for number := 1; ; {
		line, err := s.next()
		if errors.Is(err, io.EOF) {
			return tooLong
		} else if err != nil {
			return err
		}
		// Splitting at a lone CR would let text inside a line pass for a line of its own.
		if number == 1 && s.unended && alignedIndex(line.Raw, s.cr) >= 0 {
			return ErrLoneCR
		}
		if line.Length > MaxLength && tooLong == nil {
			tooLong = fmt.Errorf("line %d is %w", number, ErrTooLong)
		}
		text := line.Raw
		if len(s.lf) > 1 || !utf8.Valid(text) {
			if text, err = decoder.Bytes(text); err != nil {
				return err
			}
		}
		line.Text, line.Number, line.Wide = string(text), number, len(s.lf) > 1
		if err := visit(line); err != nil {
			return err
		}
		if !line.More {
			number++
		}
	}
}

// Head gives the lines at the start of a file, for recognising it. The last may be cut short.
func Head(head []byte) []string {
	var lines []string
	// A head that cannot be split has no lines.
	_ = Each(bytes.NewReader(head), func(line Line) error {
		lines = append(lines, line.Text)
		return nil
	})
	return lines
}

// splitter finds lines before they are decoded, because a decoder loses their offsets.
type splitter struct {
	in          *bufio.Reader
	offset      int64
	unit        func(byte) []byte
	lf, cr, nul []byte
	raw         []byte
	unended     bool // the last line had no line feed
	inPieces    bool
	midLine     bool // the last piece did not end its line
}

func (s *splitter) skip(n int) {
	n, _ = s.in.Discard(n) // the bytes are in the buffer
	s.offset += int64(n)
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
	line := Line{Offset: s.offset}
	s.raw = s.raw[:0]
	for ended := false; !ended; {
		window, err := s.window()
		if errors.Is(err, io.EOF) && (line.Length > 0 || s.midLine) {
			s.unended = true
			break
		} else if err != nil {
			return Line{}, err
		}
		if line.Length == 0 && !s.midLine && bytes.HasPrefix(window, s.nul) {
			s.skip((len(window) - len(bytes.TrimLeft(window, "\x00"))) / len(s.nul) * len(s.nul))
			line.Offset = s.offset
			continue
		}
		end := alignedIndex(window, s.lf)
		if ended = end >= 0; ended {
			window = window[:end]
		}
		s.raw = append(s.raw, window[:min(len(window), MaxLength+len(s.cr)-len(s.raw))]...)
		line.Length += int64(len(window))
		s.skip(len(window))
		if ended {
			s.skip(len(s.lf))
			line.Ending = "\n"
		} else if s.inPieces && len(s.raw) >= pieceLength && s.mayPart() {
			line.More = true
			break
		}
	}
	s.midLine = line.More
	if line.Length == int64(len(s.raw)) && len(s.raw)%len(s.cr) == 0 && bytes.HasSuffix(s.raw, s.cr) {
		line.Length -= int64(len(s.cr))
		line.Ending = "\r" + line.Ending
	}
	line.Raw = s.raw[:min(line.Length, MaxLength)]
	return line, nil
}

// mayPart keeps together a CRLF, and the two halves of a UTF-16 pair.
func (s *splitter) mayPart() bool {
	last := s.raw[len(s.raw)-len(s.lf):]
	startsPair := len(last) == 2 && last[bytes.IndexByte(s.lf, 0)]&0xfc == 0xd8
	return !startsPair && !bytes.Equal(last, s.cr)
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
