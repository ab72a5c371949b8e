// Package mft reads an NTFS master file table that was copied out of its volume.
package mft

import (
	"encoding/binary"
	"errors"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	fixupStride = 512 // whatever the disk's sector size

	flagInUse     = 1
	flagDirectory = 2

	typeStandardInformation = 0x10
	typeAttributeList       = 0x20
	typeFileName            = 0x30
	typeData                = 0x80
	typeEnd                 = 0xffffffff

	namespaceDOS = 2
)

var le = binary.LittleEndian

var (
	errEmpty      = errors.New("it was never used")
	errSignature  = errors.New("it has no FILE signature")
	errFixups     = errors.New("its sectors were not written together")
	errAttributes = errors.New("its attributes are damaged")
)

// Reference names one occupant of a slot in the table.
type Reference uint64

// Entry is the slot's number.
func (r Reference) Entry() int64 { return int64(r & (1<<48 - 1)) }

// Sequence tells the slot's occupants apart.
func (r Reference) Sequence() uint16 { return uint16(r >> 48) }

// means reports whether r is the present or, in a free slot, the last occupant. NTFS raises the
// sequence number as it frees a slot, and passes over zero.
func (r Reference) means(sequence uint16, inUse bool) bool {
	if inUse {
		return r.Sequence() == sequence
	}
	return max(r.Sequence()+1, 1) == sequence
}

// Times holds four FILETIME values. Changed is when the entry itself changed.
type Times struct{ Created, Modified, Changed, Accessed uint64 }

// Link is one name of a file in one directory.
type Link struct {
	Name, ShortName string
	Parent          Reference
	Times           Times
}

// Stream is an alternate data stream.
type Stream struct {
	Name    string
	Size    uint64
	Content []byte // nil unless it lies inside the entry
}

// Entry is one file, with what its extension entries add.
type Entry struct {
	Number           int64
	Sequence         uint16
	InUse, Directory bool
	Times            Times // from $STANDARD_INFORMATION
	Attributes       uint32
	Links            []Link
	Streams          []Stream
	// Size is that of the main stream, if HasData.
	Size              uint64
	HasData, Resident bool
	Extensions        []int64
	// Damage says why some attributes are missing.
	Damage error

	base       Reference
	shortNames []Link
	hasList    bool
	list       []byte // the attribute list, if it lies inside the entry
}

// decode fills e from one slot, which it changes and keeps referring to.
func (e *Entry) decode(number int64, slot []byte) error {
	if err := restore(slot); err != nil {
		return err
	}
	flags := le.Uint16(slot[22:])
	*e = Entry{
		Number: number, Sequence: le.Uint16(slot[16:]), InUse: flags&flagInUse != 0, Directory: flags&flagDirectory != 0,
		base: Reference(le.Uint64(slot[32:])), Links: e.Links[:0], Streams: e.Streams[:0], shortNames: e.shortNames[:0],
	}
	if e.base == 0 {
		e.Damage = e.addAttributes(slot)
	}
	return nil
}

// restore makes a slot readable.
func restore(slot []byte) error {
	if string(slot[:4]) != "FILE" {
		for _, b := range slot {
			if b != 0 {
				return errSignature
			}
		}
		return errEmpty
	}
	return applyFixups(slot)
}

// applyFixups puts back the last two bytes of each sector, where NTFS stamps a number to reveal torn writes.
func applyFixups(slot []byte) error {
	at, count := int(le.Uint16(slot[4:])), int(le.Uint16(slot[6:]))
	if count != len(slot)/fixupStride+1 || at+2*count > fixupStride-2 {
		return errFixups
	}
	for i := 1; i < count; i++ {
		tail, saved := slot[i*fixupStride-2:], le.Uint16(slot[at+2*i:])
		// Some collectors have restored the bytes already.
		if found := le.Uint16(tail); found != le.Uint16(slot[at:]) && found != saved {
			return errFixups
		}
		le.PutUint16(tail, saved)
	}
	return nil
}

func (e *Entry) addAttributes(slot []byte) error {
	const shortestAttribute = 24
	for rest := slot[min(int(le.Uint16(slot[20:])), len(slot)):]; len(rest) < 4 || le.Uint32(rest) != typeEnd; {
		if len(rest) < shortestAttribute {
			return errAttributes
		}
		size := le.Uint32(rest[4:])
		if size < shortestAttribute || size > uint32(len(rest)) || !e.addAttribute(rest[:size]) {
			return errAttributes
		}
		rest = rest[size:]
	}
	return nil
}

func (e *Entry) addAttribute(a []byte) (ok bool) {
	var content []byte
	if a[8] == 0 {
		at, size := uint64(le.Uint16(a[20:])), uint64(le.Uint32(a[16:]))
		if at+size > uint64(len(a)) {
			return false
		}
		content = a[at : at+size]
	}
	switch le.Uint32(a) {
	case typeStandardInformation:
		if len(content) < 36 {
			return false
		}
		e.Times, e.Attributes = timesAt(content), le.Uint32(content[32:])
	case typeAttributeList:
		e.hasList, e.list = true, content
	case typeFileName:
		return e.addName(content)
	case typeData:
		return e.addStream(a, content)
	}
	return true
}

func (e *Entry) addName(b []byte) (ok bool) {
	const nameAt = 66
	if len(b) < nameAt || len(b) < nameAt+2*int(b[64]) {
		return false
	}
	link := Link{Name: text(b[nameAt:][:2*int(b[64])]), Parent: Reference(le.Uint64(b)), Times: timesAt(b[8:])}
	if b[65] == namespaceDOS {
		e.shortNames = append(e.shortNames, link)
	} else {
		e.Links = append(e.Links, link)
	}
	return true
}

func (e *Entry) addStream(a, content []byte) (ok bool) {
	size := uint64(len(content))
	if content == nil {
		if len(a) < 64 {
			return false
		}
		if firstCluster := le.Uint64(a[16:]); firstCluster != 0 {
			return true // only a stream's first piece gives its size
		}
		size = le.Uint64(a[48:])
	}
	nameAt, nameSize := int(le.Uint16(a[10:])), 2*int(a[9])
	switch {
	case nameSize == 0:
		e.Size, e.HasData, e.Resident = size, true, content != nil
	case nameAt+nameSize > len(a):
		return false
	default:
		e.Streams = append(e.Streams, Stream{text(a[nameAt:][:nameSize]), size, content})
	}
	return true
}

// pairNames gives the 8.3 name to the link that it abbreviates. One without a long name stands alone.
func (e *Entry) pairNames() {
	for _, short := range e.shortNames {
		i := 0
		for i < len(e.Links) && e.Links[i].Parent != short.Parent {
			i++
		}
		if i < len(e.Links) {
			e.Links[i].ShortName = short.Name
		} else {
			e.Links = append(e.Links, short)
		}
	}
}

// listed gives the slots that the entry's own attribute list names.
func (e *Entry) listed() (slots []int64) {
	const shortestItem = 26
	for rest := e.list; len(rest) >= shortestItem; {
		slots = append(slots, Reference(le.Uint64(rest[16:])).Entry())
		rest = rest[min(max(int(le.Uint16(rest[4:])), shortestItem), len(rest)):]
	}
	return slots
}

func timesAt(b []byte) Times {
	return Times{le.Uint64(b), le.Uint64(b[8:]), le.Uint64(b[16:]), le.Uint64(b[24:])}
}

func text(b []byte) string {
	var room [256]byte
	return string(wintype.AppendUTF16(room[:0], b))
}

var attributeNames = [...]string{
	0: "read_only", 1: "hidden", 2: "system", 4: "directory", 5: "archive", 6: "device", 7: "normal", 8: "temporary",
	9: "sparse", 10: "reparse_point", 11: "compressed", 12: "offline", 13: "not_indexed", 14: "encrypted",
	15: "integrity_stream", 17: "no_scrub_data", 19: "pinned", 20: "unpinned", 22: "recall_on_data_access",
}

// AttributeNames spells out the documented bits of a file's attributes.
func AttributeNames(attributes uint32) (names []string) {
	for bit, name := range attributeNames {
		if attributes>>bit&1 != 0 && name != "" {
			names = append(names, name)
		}
	}
	return names
}
