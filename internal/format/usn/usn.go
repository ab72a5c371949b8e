// Package usn reads the NTFS change journal, $UsnJrnl:$J, with records of versions 2, 3 and 4.
package usn

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	alignment     = 8
	shortest      = 64
	longest       = 4096 // a record never crosses a page of the journal
	maxNameSize   = 510
	maxNameMargin = 16
	extentSize    = 16
)

var le = binary.LittleEndian

// FileID names a file. On NTFS, High is zero and Low is a reference into the $MFT.
type FileID struct{ Low, High uint64 }

// Extent is a range of a file's bytes that changed.
type Extent struct{ Offset, Length int64 }

// Record is one change to one file. Version 4 has extents in place of a time, a name and attributes.
type Record struct {
	Offset, Length              int64
	Version                     int
	USN                         int64
	File, Parent                FileID
	Time                        time.Time
	Reasons, Source, Attributes uint32
	Name                        string
	Extents                     []Extent
}

// statedLength gives the length in a plausible record header, or 0.
func statedLength(b []byte) int {
	if len(b) < alignment {
		return 0
	}
	length, major, minor := le.Uint32(b), le.Uint16(b[4:]), le.Uint16(b[6:])
	sized := length >= shortest && length <= longest && length%alignment == 0
	if !sized || major < 2 || major > 4 || minor != 0 {
		return 0
	}
	return int(length)
}

// decode fills r from the record that starts b. Records have no signature, so every field that can be checked is.
func (r *Record) decode(b []byte, offset int64) (ok bool) {
	length := statedLength(b)
	if length == 0 || length > len(b) {
		return false
	}
	b = b[:length]
	*r = Record{Offset: offset, Length: int64(length), Version: int(b[4])}
	rest := b[24:]
	if r.Version == 2 {
		r.File.Low, r.Parent.Low = le.Uint64(b[8:]), le.Uint64(b[16:])
	} else {
		r.File, r.Parent = FileID{le.Uint64(b[8:]), le.Uint64(b[16:])}, FileID{le.Uint64(b[24:]), le.Uint64(b[32:])}
		rest = b[40:]
	}
	if r.USN = int64(le.Uint64(rest)); r.USN < 0 {
		return false
	}
	if r.Version == 4 {
		return r.decodeExtents(rest)
	}
	const nameAt = 36
	if len(rest) < nameAt {
		return false
	}
	name, size := rest[nameAt:], int(le.Uint16(rest[32:]))
	if int(le.Uint16(rest[34:])) != length-len(name) || size%2 != 0 || size > min(len(name), maxNameSize) || len(name)-size > maxNameMargin {
		return false
	}
	r.Time, r.Name = wintype.Filetime(le.Uint64(rest[8:])), wintype.UTF16(name[:size])
	r.Reasons, r.Source, r.Attributes = le.Uint32(rest[16:]), le.Uint32(rest[20:]), le.Uint32(rest[28:])
	return true
}

// follows reports whether r is the next after another. A USN is the record's offset in the whole journal,
// in which only the end of a page that the next record does not fit stays blank.
func (r *Record) follows(before *Record) bool {
	gap := r.USN - (before.USN + before.Length)
	return gap <= 0 || r.USN%longest == 0 && gap <= r.Length
}

func (r *Record) decodeExtents(rest []byte) (ok bool) {
	extents := rest[24:]
	if le.Uint16(rest[22:]) != extentSize || int(le.Uint16(rest[20:]))*extentSize != len(extents) {
		return false
	}
	r.Reasons, r.Source = le.Uint32(rest[8:]), le.Uint32(rest[12:])
	for ; len(extents) > 0; extents = extents[extentSize:] {
		r.Extents = append(r.Extents, Extent{int64(le.Uint64(extents)), int64(le.Uint64(extents[8:]))})
	}
	return true
}

// Is reports whether the first thing in head, after any zeros, is a record.
func Is(head []byte) bool {
	var r Record
	return r.decode(head[zeros(head):], 0) && r.Reasons != 0
}

// zeros counts the zero bytes that start b, in whole steps of the alignment.
func zeros(b []byte) (n int) {
	for n+len(zeroBlock) <= len(b) && string(b[n:n+len(zeroBlock)]) == string(zeroBlock[:]) {
		n += len(zeroBlock)
	}
	for n+alignment <= len(b) && le.Uint64(b[n:]) == 0 {
		n += alignment
	}
	return n
}

var zeroBlock [1024]byte

// The names are Microsoft's, without USN_REASON_ and USN_SOURCE_.
var (
	reasonNames = [32]string{
		0: "DATA_OVERWRITE", 1: "DATA_EXTEND", 2: "DATA_TRUNCATION", 4: "NAMED_DATA_OVERWRITE", 5: "NAMED_DATA_EXTEND",
		6: "NAMED_DATA_TRUNCATION", 8: "FILE_CREATE", 9: "FILE_DELETE", 10: "EA_CHANGE", 11: "SECURITY_CHANGE",
		12: "RENAME_OLD_NAME", 13: "RENAME_NEW_NAME", 14: "INDEXABLE_CHANGE", 15: "BASIC_INFO_CHANGE", 16: "HARD_LINK_CHANGE",
		17: "COMPRESSION_CHANGE", 18: "ENCRYPTION_CHANGE", 19: "OBJECT_ID_CHANGE", 20: "REPARSE_POINT_CHANGE", 21: "STREAM_CHANGE",
		22: "TRANSACTED_CHANGE", 23: "INTEGRITY_CHANGE", 24: "DESIRED_STORAGE_CLASS_CHANGE", 31: "CLOSE",
	}
	sourceNames = [32]string{"DATA_MANAGEMENT", "AUXILIARY_DATA", "REPLICATION_MANAGEMENT", "CLIENT_REPLICATION_MANAGEMENT"}
)

// ReasonNames spells out Reasons.
func (r *Record) ReasonNames() []string { return spell(r.Reasons, &reasonNames) }

// SourceNames spells out Source.
func (r *Record) SourceNames() []string { return spell(r.Source, &sourceNames) }

func spell(flags uint32, names *[32]string) []string {
	list := make([]string, 0, bits.OnesCount32(flags))
	for ; flags != 0; flags &= flags - 1 {
		name := names[bits.TrailingZeros32(flags)]
		if name == "" {
			name = fmt.Sprintf("0x%08x", flags&-flags)
		}
		list = append(list, name)
	}
	return list
}
