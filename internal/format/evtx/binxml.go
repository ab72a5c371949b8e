package evtx

import (
	"errors"
	"fmt"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// BinXML tokens. tokenMore is added to say that attributes or further data follow.
const (
	tokenEnd          = 0x00
	tokenOpen         = 0x01
	tokenCloseStart   = 0x02
	tokenCloseEmpty   = 0x03
	tokenCloseElement = 0x04
	tokenText         = 0x05
	tokenAttribute    = 0x06
	tokenCDATA        = 0x07
	tokenCharacter    = 0x08
	tokenEntity       = 0x09
	tokenPITarget     = 0x0a
	tokenPIData       = 0x0b
	tokenTemplate     = 0x0c
	tokenValue        = 0x0d
	tokenOptional     = 0x0e
	tokenFragment     = 0x0f
	tokenMore         = 0x40
)

const (
	templateHeaderSize = 24
	maxNameUnits       = 256
	maxOutlineSize     = 256 << 10
)

var (
	errCutOff     = errors.New("its XML runs past the end of its space")
	nameAttribute = string(wintype.EncodeUTF16("Name"))
	entities      = map[string]byte{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}
)

// cursor reads chunk[position:end]. After a failure every read gives zeros and err says why.
type cursor struct {
	chunk         []byte
	position, end int
	err           error
}

var zeros [8]byte

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.position = c.end
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > c.end-c.position {
		c.fail(errCutOff)
		return zeros[:min(max(n, 0), len(zeros))]
	}
	c.position += n
	return c.chunk[c.position-n : c.position]
}

func (c *cursor) u8() byte { return c.take(1)[0] }
func (c *cursor) u16() int { return int(le.Uint16(c.take(2))) }
func (c *cursor) u32() int { return int(le.Uint32(c.take(4))) }

func (c *cursor) text() []byte { return c.take(2 * c.u16()) }

// name follows a reference to the chunk's name table, and steps over the name if it is defined here.
// A leftover record may point at bytes that have been reused since, so then the name's hash must hold.
func (c *cursor) name(leftover bool) []byte {
	at := c.u32()
	if at < chunkHeaderSize || at > len(c.chunk)-8 {
		c.fail(errors.New("a name lies outside its chunk"))
		return nil
	}
	units := int(le.Uint16(c.chunk[at+6:]))
	if units == 0 || units > maxNameUnits || at+8+2*units > len(c.chunk) {
		c.fail(fmt.Errorf("a name has the impossible length %d", units))
		return nil
	}
	name := c.chunk[at+8 : at+8+2*units]
	if leftover && nameHash(name) != le.Uint16(c.chunk[at+4:]) {
		c.fail(errors.New("a name has been overwritten"))
	}
	if at == c.position {
		c.take(8 + 2*units + 2)
	}
	return name
}

func nameHash(name []byte) uint16 {
	var hash uint32
	for ; len(name) >= 2; name = name[2:] {
		hash = hash*65599 + uint32(le.Uint16(name))
	}
	return uint16(hash)
}

// skipElementHeader steps over the size of an element, and the dependency id that stands before it
// in templates and in some forwarded events. Only one reading gives a size that fits.
func (c *cursor) skipElementHeader(inTemplate bool) {
	rest := c.chunk[c.position:c.end]
	if inTemplate || len(rest) >= 4 && int64(le.Uint32(rest)) > int64(len(rest)) {
		c.take(2)
	}
	c.take(4)
}

// An outline is XML with the chunk's offsets resolved, so that equal templates have equal outlines
// in any chunk of any file. It is a row of steps: a token, a 16-bit number and, for tokens that
// carry text, that many bytes of UTF-16.
func appendStep(outline []byte, token byte, text []byte) []byte {
	return append(le.AppendUint16(append(outline, token), uint16(len(text))), text...)
}

func appendValueStep(outline []byte, index int) []byte {
	return le.AppendUint16(append(outline, tokenValue), uint16(index))
}

// outline turns the XML under c into d.steps. Outside a template (forwarded events have none) text
// is moved into d.values, so that such events too share their compiled form.
func (d *Decoder) outline(c *cursor, inTemplate, leftover bool) error {
	out, base, naming := d.steps[:0], len(d.values), false
	for depth := 0; c.position < c.end && len(out) < maxOutlineSize; {
		switch token := c.u8() &^ tokenMore; token {
		case tokenEnd:
			c.position = c.end
		case tokenFragment:
			c.take(3)
		case tokenOpen:
			attributes := c.chunk[c.position-1]&tokenMore != 0
			c.skipElementHeader(inTemplate)
			out = appendStep(out, tokenOpen, c.name(leftover))
			depth++
			if attributes {
				c.take(4)
			}
		case tokenAttribute:
			name := c.name(leftover)
			out = appendStep(out, tokenAttribute, name)
			naming = string(name) == nameAttribute
		case tokenCloseStart:
			out = appendStep(out, tokenCloseStart, nil)
			naming = false
		case tokenCloseEmpty, tokenCloseElement:
			out = appendStep(out, tokenCloseElement, nil)
			naming = false
			if depth--; depth == 0 && !inTemplate {
				c.position = c.end
			}
		case tokenText, tokenCDATA:
			if token == tokenText {
				c.take(1)
			}
			text := c.text()
			if inTemplate || naming || c.err != nil {
				out = appendStep(out, tokenText, text)
			} else {
				out = appendValueStep(out, len(d.values)-base)
				d.values = append(d.values, value{uint32(c.position - len(text)), uint16(len(text)), typeString})
			}
		case tokenCharacter:
			out = appendStep(out, tokenText, c.take(2))
		case tokenEntity:
			name := wintype.UTF16(c.name(leftover))
			if char, known := entities[name]; known {
				out = appendStep(out, tokenText, []byte{char, 0})
			} else {
				out = appendStep(out, tokenText, wintype.EncodeUTF16("&"+name+";"))
			}
		case tokenPITarget:
			c.name(leftover)
		case tokenPIData:
			c.text()
		case tokenValue, tokenOptional:
			out = appendValueStep(out, c.u16())
			c.take(1)
		default:
			c.fail(fmt.Errorf("its XML holds the unknown token %#02x", token))
		}
	}
	d.steps = out
	if len(out) >= maxOutlineSize {
		return fmt.Errorf("its XML is larger than the limit of %d bytes", maxOutlineSize)
	}
	return c.err
}
