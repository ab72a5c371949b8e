// Package shimcache reads the application compatibility cache of Windows XP to Windows 11.
package shimcache

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Entry is one file that the cache has seen.
type Entry struct {
	Offset, Length int // in the registry value's data
	Path           string
	Modified       time.Time // the file's modification time
	Updated        time.Time // XP only: when the entry was last touched
	Size           uint64    // XP and Server 2003 only
	// InsertFlags is kept from Vista to 8.1.
	InsertFlags    uint32
	HasInsertFlags bool
}

// Parse decodes the AppCompatCache value, most recent entry first. After an error it gives the entries before it.
func Parse(b []byte) ([]Entry, error) {
	if len(b) == 0 {
		return nil, nil
	}
	switch first := cursor.At(b, 0).Uint32(); {
	case first == 0xdeadbeef:
		return parseXP(b)
	case first == 0xbadc0ffe:
		return parseTable(b, 8, false)
	case first == 0xbadc0fee:
		return parseTable(b, 128, true)
	case first == 0x30 || first == 0x34:
		return parseTagged(b, int(first), false)
	case first == 0x80 || len(b) >= 132 && string(b[129:132]) == "0ts":
		return parseTagged(b, 128, true)
	default:
		return nil, fmt.Errorf("its format, 0x%08x, is not one that is known", first)
	}
}

func entryError(entries []Entry, err error) ([]Entry, error) {
	return entries, fmt.Errorf("entry %d: %w", len(entries), err)
}

// parseXP follows the header's list of slots in order of use.
func parseXP(b []byte) ([]Entry, error) {
	const headerSize, entrySize, slots = 400, 552, 96
	header := cursor.At(b, 8)
	count := header.Uint32()
	header.Bytes(4)
	if count > slots || len(b) < headerSize {
		return nil, errors.New("its header is damaged")
	}
	var entries []Entry
	for range count {
		offset := headerSize + int(header.Uint32())*entrySize
		c := cursor.At(b, offset)
		entry := Entry{
			Offset: offset, Length: entrySize, Path: c.UTF16(528),
			Modified: wintype.Filetime(c.Uint64()), Size: c.Uint64(), Updated: wintype.Filetime(c.Uint64()),
		}
		if c.Err() != nil {
			return entryError(entries, c.Err())
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// parseTable reads Server 2003 to Windows 7, whose entries point to their paths and come in 32 and 64 bits.
func parseTable(b []byte, headerSize int, windows7 bool) ([]Entry, error) {
	count, c := cursor.At(b, 4).Uint32(), cursor.At(b, headerSize)
	wide := cursor.At(b, headerSize+4).Uint32() == 0 // padding, where 32 bits have the path's offset
	pointer := func() int {
		if wide {
			return int(c.Uint64())
		}
		return int(c.Uint32())
	}
	var entries []Entry
	var err error
	server2003, room := false, len(b)
	for range count {
		entry := Entry{Offset: c.Offset()}
		length := c.Uint16()
		c.Bytes(2)
		if wide {
			c.Bytes(4)
		}
		path := cursor.At(b, pointer())
		entry.Path = path.UTF16(length)
		entry.Modified = wintype.Filetime(c.Uint64())
		entry.Size = c.Uint64()
		if windows7 {
			pointer()
			pointer()
		}
		room -= length
		if c.Err() != nil || path.Err() != nil || room < 0 {
			_, err = entryError(entries, cursor.ErrShort)
			break
		}
		// Vista has flags where Server 2003 has the file's size, and only their magnitude tells them apart.
		server2003 = server2003 || !windows7 && uint32(entry.Size) > 0xff
		entry.Length = c.Offset() - entry.Offset
		entries = append(entries, entry)
	}
	for i := 0; i < len(entries) && !server2003; i++ {
		entries[i].InsertFlags, entries[i].HasInsertFlags, entries[i].Size = uint32(entries[i].Size), true, 0
	}
	return entries, err
}

// parseTagged reads Windows 8 and later, whose entries each start with a tag and their size.
func parseTagged(b []byte, headerSize int, windows8 bool) ([]Entry, error) {
	var entries []Entry
	c := cursor.At(b, headerSize)
	for len(bytes.TrimLeft(c.Rest(), "\x00")) > 0 {
		entry := Entry{Offset: c.Offset()}
		if tag := string(c.Bytes(4)); tag != "00ts" && tag != "10ts" {
			return entryError(entries, errors.New("it lacks its tag"))
		}
		c.Bytes(4)
		body := cursor.At(c.Bytes(int(c.Uint32())), 0)
		entry.Path = body.UTF16(body.Uint16())
		if windows8 {
			if !endsAfterData(body.Rest()) {
				name := body.UTF16(body.Uint16())
				if entry.Path == "" {
					entry.Path = name // of a Store app's package
				}
			}
			entry.InsertFlags, entry.HasInsertFlags = body.Uint32(), true
			body.Bytes(4)
		}
		entry.Modified = wintype.Filetime(body.Uint64())
		if body.Err() != nil {
			return entryError(entries, body.Err())
		}
		entry.Length = c.Offset() - entry.Offset
		entries = append(entries, entry)
	}
	return entries, c.Err()
}

// endsAfterData reports whether b is just two flags, a time and sized data, with no package name before them.
func endsAfterData(b []byte) bool {
	c := cursor.At(b, 16)
	return int(c.Uint32()) == len(c.Rest()) && c.Err() == nil
}
