// Package cursor reads little-endian fields one after another, and remembers running out of bytes.
package cursor

import (
	"encoding/binary"
	"errors"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// ErrShort means that a field runs past the end of the data.
var ErrShort = errors.New("it is cut short")

// Cursor is a place in some bytes. After a read past their end, every read gives zero and Err is set.
type Cursor struct {
	data  []byte
	at    int
	short bool
}

// At starts reading data at offset.
func At(data []byte, offset int) *Cursor {
	c := &Cursor{data: data}
	c.Bytes(offset)
	return c
}

// Err reports whether any read has failed.
func (c *Cursor) Err() error {
	if c.short {
		return ErrShort
	}
	return nil
}

// Offset is how far the cursor has come.
func (c *Cursor) Offset() int { return c.at }

// Rest gives what has not been read, and does not move.
func (c *Cursor) Rest() []byte { return c.data[c.at:] }

// Bytes reads n bytes.
func (c *Cursor) Bytes(n int) []byte {
	c.short = c.short || n < 0 || n > len(c.data)-c.at
	if c.short {
		return nil
	}
	c.at += n
	return c.data[c.at-n : c.at : c.at]
}

func (c *Cursor) fixed(n int) []byte {
	if b := c.Bytes(n); b != nil {
		return b
	}
	return make([]byte, n)
}

// Uint8 reads one byte, as an int since it usually counts something.
func (c *Cursor) Uint8() int { return int(c.fixed(1)[0]) }

// Uint16 reads two bytes, as an int since they usually count something.
func (c *Cursor) Uint16() int { return int(binary.LittleEndian.Uint16(c.fixed(2))) }

// Uint32 reads four bytes.
func (c *Cursor) Uint32() uint32 { return binary.LittleEndian.Uint32(c.fixed(4)) }

// Uint64 reads eight bytes.
func (c *Cursor) Uint64() uint64 { return binary.LittleEndian.Uint64(c.fixed(8)) }

// GUID reads sixteen bytes.
func (c *Cursor) GUID() string { return wintype.GUID(c.fixed(16)) }

// UTF16 reads text that takes n bytes.
func (c *Cursor) UTF16(n int) string { return wintype.UTF16(c.Bytes(n)) }

// UTF16Z reads text and the NUL that ends it, or else all that is left.
func (c *Cursor) UTF16Z() string {
	rest, n := c.Rest(), 0
	for n+2 <= len(rest) {
		if n += 2; rest[n-2] == 0 && rest[n-1] == 0 {
			break
		}
	}
	return c.UTF16(n)
}
