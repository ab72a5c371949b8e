package record

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
)

// Encoder writes records as JSON. It is not encoding/json because every record of a case passes
// through it, and because it also escapes the characters that can steer a terminal.
type Encoder struct {
	scratch []byte
	source  *Source
	header  []byte // the encoded path and hash of source
	escape  func([]byte, int) []byte
}

// membered is a View that writes its own fields as appendFields would, only faster.
type membered interface {
	AppendMembers(dst []byte, escape func(text []byte, from int) []byte) []byte
}

// Append adds r to dst as one JSON object.
func (e *Encoder) Append(dst []byte, r *Record) []byte {
	dst = append(append(append(dst, `{"id":"`...), r.Source.ID...), ':')
	if r.Locator == "" {
		dst = strconv.AppendInt(dst, r.Offset, 10)
	} else {
		dst = e.appendText(dst, r.Locator)
	}
	dst = append(append(append(dst, `","kind":"`...), r.Kind...), '"')
	if Plausible(r.Time) {
		dst = append(AppendTime(append(dst, `,"time":"`...), r.Time), '"')
	}
	dst = append(e.appendText(append(dst, `,"host":"`...), r.Host), '"')
	if r.Recovered {
		dst = append(dst, `,"recovered":true`...)
	}
	if r.SecondHand {
		dst = append(dst, `,"second_hand":true`...)
	}
	if r.Assumed != 0 {
		dst = append(dst, `,"assumed":"`+r.Assumed.String()+`"`...)
	}
	return append(e.appendFields(e.appendSource(dst, r), r.View()), '}')
}

func (e *Encoder) appendSource(dst []byte, r *Record) []byte {
	if e.source != r.Source {
		e.source = r.Source
		e.header = e.appendText(append(e.header[:0], `,"source":{"path":"`...), r.Source.Path)
		e.header = append(e.header, `","sha256":"`+r.Source.SHA256+`","offset":`...)
	}
	dst = strconv.AppendInt(append(dst, e.header...), r.Offset, 10)
	dst = strconv.AppendInt(append(dst, `,"length":`...), r.Length, 10)
	layers := r.Source.Layers
	if len(r.Layers) > 0 {
		layers = slices.Concat(layers, r.Layers)
	}
	dst = e.appendList(dst, `,"layers":[`, layers)
	return append(e.appendList(dst, `,"inputs":[`, r.Source.Inputs), '}')
}

func (e *Encoder) appendList(dst []byte, opening string, items []string) []byte {
	if len(items) == 0 {
		return dst
	}
	dst = append(dst, opening...)
	for _, item := range items {
		dst = append(e.appendText(append(dst, '"'), item), '"', ',')
	}
	dst[len(dst)-1] = ']'
	return dst
}

func (e *Encoder) appendFields(dst []byte, v View) []byte {
	dst = append(dst, `,"fields":{`...)
	if quick, ok := v.(membered); ok {
		if e.escape == nil {
			e.escape = e.EscapeFrom
		}
		return append(quick.AppendMembers(dst, e.escape), '}')
	}
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(e.appendText(append(dst, '"'), v.Name(i)), '"', ':')
		switch {
		case v.IsList(i):
			dst = append(dst, '[')
			for item := range v.Count(i) {
				if item > 0 {
					dst = append(dst, ',')
				}
				dst = e.appendItem(dst, v, i, item)
			}
			dst = append(dst, ']')
		case v.IsBare(i):
			dst = v.Append(dst, i, 0)
		default:
			dst = e.appendItem(dst, v, i, 0)
		}
	}
	return append(dst, '}')
}

func (e *Encoder) appendItem(dst []byte, v View, i, item int) []byte {
	return append(e.EscapeFrom(v.Append(append(dst, '"'), i, item), len(dst)+1), '"')
}

func (e *Encoder) appendText(dst []byte, text string) []byte {
	return e.EscapeFrom(append(dst, text...), len(dst))
}

// EscapeFrom escapes dst[start:] in place. Most text needs nothing, so it is written first and checked after.
func (e *Encoder) EscapeFrom(dst []byte, start int) []byte {
	start += plainPrefix(dst[start:])
	if start == len(dst) {
		return dst
	}
	e.scratch = append(e.scratch[:0], dst[start:]...)
	dst = dst[:start]
	for rest := e.scratch; len(rest) > 0; {
		if rest[0] == '\\' {
			dst, rest = append(dst, '\\', '\\'), rest[1:]
		} else {
			r, size := utf8.DecodeRune(rest)
			dst, rest = appendEscaped(dst, r), rest[size:]
		}
		plain := plainPrefix(rest)
		dst, rest = append(dst, rest[:plain]...), rest[plain:]
	}
	return dst
}

func appendEscaped(dst []byte, r rune) []byte {
	switch {
	case r == '"' || r == '\\':
		return append(dst, '\\', byte(r))
	case r == '\n':
		return append(dst, '\\', 'n')
	case r == '\r':
		return append(dst, '\\', 'r')
	case r == '\t':
		return append(dst, '\\', 't')
	case terminal.Steers(r):
		return fmt.Appendf(dst, `\u%04x`, r)
	}
	return utf8.AppendRune(dst, r)
}

// plainPrefix is the length of the leading run of printable ASCII with no quote or backslash.
func plainPrefix(b []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(b); i += 8 {
		w := binary.LittleEndian.Uint64(b[i:])
		// Carries run upward only, so the lowest byte that is marked is the first that is not plain.
		if marked := (w | (w + ones) | (w - ones*' ') | ((w ^ (ones * '"')) - ones) | ((w ^ (ones * '\\')) - ones)) & tops; marked != 0 {
			return i + bits.TrailingZeros64(marked)/8
		}
	}
	for i < len(b) && plainByte[b[i]] {
		i++
	}
	return i
}

var plainByte = func() (plain [256]bool) {
	for c := ' '; c <= '~'; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

// MarshalJSON implements json.Marshaler.
func (r *Record) MarshalJSON() ([]byte, error) { return new(Encoder).Append(nil, r), nil }
