// Package textlines reads a text file line by line, and tells where each line lies in its bytes.
package textlines

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// MaxLength is the most bytes of one line that are decoded.
const MaxLength = 4 << 20

// These come once the last line has been visited, so that they hide none.
var (
	// ErrTooLong means that a line was cut at MaxLength.
	ErrTooLong = errors.New("longer than the limit of 4 MiB, and was cut there")
	// ErrZeros means that zeros stand in place of text.
	ErrZeros = errors.New("zeros, so lines may be lost there, as after a crash or a wipe")
	// ErrPadded is ErrZeros for those after the last whole line, with which some programs make room.
	ErrPadded = fmt.Errorf("%w", ErrZeros)
)

// ReachedEnd reports whether every line was visited before err was returned.
func ReachedEnd(err error) bool {
	return err == nil || errors.Is(err, ErrTooLong) || errors.Is(err, ErrZeros)
}

// Line is one line, without its line ending.
type Line struct {
	Text           string
	Offset, Length int64 // in the file's bytes
	Number         int   // from 1
	// Raw is the bytes that Text was decoded from. It is valid only during the visit.
	Raw []byte
	// Ending is the line ending that followed: LF, CRLF, CR or none.
	Ending string
	// More marks a piece of a line that the next visit continues. A piece of UTF-8 may end inside a character: join Raw, not Text.
	More bool
	// Wide is set when the file is UTF-16.
	Wide bool
}

// Each visits every line of UTF-8 or BOM-marked UTF-16 text, empty ones too. Lines end in LF or CRLF, and in a lone CR
// if the file's first lines do. A run of NULs ends a line too, and is part of none. A line past MaxLength is visited cut short.
func Each(r io.Reader, visit func(Line) error) error { return open(r).each(visit) }

// pieceLength is the least that Pieces gives of a line that goes on.
const pieceLength = 128 << 10

// Pieces is Each for a file whose lines may have any length. It visits a long line in pieces, which share its number.
func Pieces(r io.Reader, visit func(Line) error) error {
	s := open(r)
	s.inPieces = true
	return s.each(visit)
}

func (s *splitter) each(visit func(Line) error) error {
	var tooLong error
	for number := 1; ; {
		line, err := s.next()
		if errors.Is(err, io.EOF) {
			return cmp.Or(tooLong, s.zeroed())
		} else if err != nil {
			return err
		}
		if line.Length > MaxLength && tooLong == nil {
			tooLong = fmt.Errorf("line %d is %w", number, ErrTooLong)
		}
		text := line.Raw
		line.Wide = len(s.lf) > 1
		if line.Wide || !utf8.Valid(text) {
			if text, err = s.decoder.Bytes(text); err != nil {
				return err
			}
		}
		line.Text, line.Number = string(text), number
		if err := visit(line); err != nil {
			return err
		}
		if !line.More {
			number++
		}
	}
}

// Exact is the line's text, in which bytes that are not UTF-8 stay as they are.
func (l Line) Exact() string {
	if l.Wide || l.Raw == nil || l.Text == string(l.Raw) {
		return l.Text
	}
	return string(l.Raw)
}

// IsUnicode is false for a whole line that is neither UTF-16 nor UTF-8, and so in some code page.
func (l Line) IsUnicode() bool { return l.Wide || utf8.Valid(l.Raw) }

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
