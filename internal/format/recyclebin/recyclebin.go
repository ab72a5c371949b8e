// Package recyclebin reads the recycle bin's indexes: $I files from Vista on, and INFO2 before.
package recyclebin

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	fixedPathSize = 520 // MAX_PATH in UTF-16
	info2Header   = 20
	ansiRecord    = 280
	unicodeRecord = ansiRecord + fixedPathSize
)

var le = binary.LittleEndian

// Item is one file or folder that was moved to the bin.
type Item struct {
	Offset, Length int
	Path           string
	Size           uint64
	Deleted        time.Time

	// The rest is known for INFO2 only.
	Index      uint32
	Removed    bool // since restored or purged
	InCodePage bool // Path depends on a code page that the file does not name
}

// IsIndex reports whether head starts a $I file. It has no signature, so the path must look like one.
func IsIndex(head []byte) bool {
	_, at, _ := indexLayout(head)
	if at == 0 || len(head) < at+6 {
		return false
	}
	start := wintype.UTF16(head[at : at+6])
	return len(start) == 3 && (start[1:] == `:\` || start[:2] == `\\`)
}

// indexLayout places the time and the path, or gives zeros for an unknown version.
func indexLayout(b []byte) (timeAt, pathAt int, pathSize int64) {
	switch {
	case len(b) < 28:
	case le.Uint64(b) == 1 && len(b) == 23+fixedPathSize: // Vista sometimes writes the size in seven bytes
		return 15, 23, fixedPathSize
	case le.Uint64(b) == 1:
		return 16, 24, fixedPathSize
	case le.Uint64(b) == 2:
		return 16, 28, 2 * int64(le.Uint32(b[24:]))
	}
	return 0, 0, 0
}

// ParseIndex decodes a $I file of version 1 or 2.
func ParseIndex(b []byte) (Item, error) {
	timeAt, pathAt, pathSize := indexLayout(b)
	if pathAt == 0 {
		return Item{}, errors.New("it is not a recycle bin index: it has no $I header of version 1 or 2")
	}
	if pathSize > int64(len(b)-pathAt) {
		return Item{}, errors.New("the $I file is cut off inside its path")
	}
	var size [8]byte
	copy(size[:], b[8:timeAt])
	end := pathAt + int(pathSize)
	deleted := wintype.Filetime(le.Uint64(b[timeAt:]))
	return Item{Length: end, Path: wintype.UTF16(b[pathAt:end]), Size: le.Uint64(size[:]), Deleted: deleted}, nil
}

func info2RecordSize(b []byte) int {
	if len(b) >= info2Header && le.Uint32(b) <= 5 {
		if size := le.Uint32(b[12:]); size == ansiRecord || size == unicodeRecord {
			return int(size)
		}
	}
	return 0
}

// IsINFO2 reports whether head starts an INFO2 file that holds a record.
func IsINFO2(head []byte) bool {
	return info2RecordSize(head) != 0 && len(head) >= info2Header+ansiRecord &&
		(string(head[info2Header+1:][:2]) == `:\` || head[info2Header+1] == '\\')
}

// ParseINFO2 decodes an INFO2 file. The items that could be read come with the error.
func ParseINFO2(b []byte, page codepage.Page) ([]Item, error) {
	size := info2RecordSize(b)
	if size == 0 {
		return nil, errors.New("it is not a recycle bin index: it has no INFO2 header")
	}
	var items []Item
	var damage error
	for at := info2Header; at < len(b); at += size {
		if at+size > len(b) {
			return items, fmt.Errorf("the INFO2 file is cut off inside the record at offset %d", at)
		}
		r := b[at : at+size]
		item := Item{
			Offset: at, Length: size, Index: le.Uint32(r[260:]), Deleted: wintype.Filetime(le.Uint64(r[268:])),
			Size: uint64(le.Uint32(r[276:])), Removed: r[0] == 0, Path: wintype.UTF16(r[ansiRecord:]),
		}
		if item.Path == "" && r[1] != 0 {
			path := ansiPath(r)
			item.Path, item.InCodePage = page.Decode(path), !codepage.IsASCII(path)
		}
		if item.Path != "" {
			items = append(items, item)
		}
		if damage == nil && (item.Path == "" || le.Uint64(r[268:]) == 0) {
			damage = fmt.Errorf("the record at offset %d is zeroed", at)
		}
	}
	return items, damage
}

func ansiPath(r []byte) []byte {
	// Removing an item blanks the path's first byte, which the drive number gives back.
	first := r[0]
	if drive := le.Uint32(r[264:]); first == 0 && drive < 26 {
		first = 'A' + byte(drive)
	} else if first == 0 {
		first = '\\'
	}
	rest, _, _ := bytes.Cut(r[1:260], []byte{0})
	return append([]byte{first}, rest...)
}
