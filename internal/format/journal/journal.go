// Package journal reads systemd's journal files. It walks the objects in the order in which they were written, and not by the
// file's index, so that a file that is cut short or damaged gives every entry that is still whole.
package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

var (
	le        = binary.LittleEndian
	signature = []byte("LPKSHHRH")
)

// The features that a reader must know. Each object says how it is compressed.
const (
	mayHoldXZ = 1 << iota
	mayHoldLZ4
	keyedHash
	mayHoldZstd
	compact
	knownFeatures = compact<<1 - 1
)

const (
	dataObject  = 1
	entryObject = 3
	lastType    = 7

	leastHeader  = 208
	objectHeader = 16
	entryHeader  = 64
	// journald takes 1,024 fields from a client, and adds a few dozen.
	maxEntry = entryHeader + 2048*16
)

// Is reports whether a file starts as a journal does.
func Is(head []byte) bool { return bytes.HasPrefix(head, signature) }

// File is an open journal. One goroutine uses it.
type File struct {
	// Entries is how many the header counts, and Tail is where it says that the last object starts.
	Entries uint64
	Tail    int64

	from        io.ReaderAt
	size, first int64
	features    uint32
	key         [2]uint64

	window   []byte
	windowAt int64
	fields   map[int64]Field
	cached   int
}

// Field is one of an entry's values. A name can come more than once.
type Field struct {
	Name, Value string
	// Altered is set if it no longer has the hash with which it was written.
	Altered bool
}

// Entry is one message with all that the journal knows of it. It is valid only during the visit.
type Entry struct {
	Offset, Length int64
	Sequence       uint64
	Time           time.Time
	Fields         []Field
}

// Get gives the first value of a field, or "".
func (e *Entry) Get(name string) string {
	for _, f := range e.Fields {
		if f.Name == name {
			return f.Value
		}
	}
	return ""
}

// Open reads a journal's header.
func Open(from io.ReaderAt, size int64) (*File, error) {
	f := &File{from: from, size: size, fields: map[int64]Field{}}
	header, err := f.read(0, leastHeader)
	if err != nil && !errors.Is(err, errDamaged) {
		return nil, err
	}
	if err != nil || !Is(header) {
		return nil, errors.New("it does not start with a journal's header")
	}
	f.features, f.key = le.Uint32(header[12:]), [2]uint64{le.Uint64(header[24:]), le.Uint64(header[32:])}
	f.first, f.Tail, f.Entries = int64(le.Uint64(header[88:])), int64(le.Uint64(header[136:])), le.Uint64(header[152:])
	if f.features&^knownFeatures != 0 {
		return nil, fmt.Errorf("it uses features that are newer than this reader (%#x)", f.features&^knownFeatures)
	}
	if f.first < leastHeader || f.first%8 != 0 || f.Tail < 0 {
		return nil, errors.New("its header is damaged")
	}
	return f, nil
}

// Tally is what a walk met.
type Tally struct {
	// Entries counts those that were visited, and Broken those left out for a field that is damaged.
	Entries, Broken uint64
	// Oversized counts the fields that were left out for being longer than MaxField, as core dumps are.
	Oversized int
	// Damage is where the first damaged object lies, or 0.
	Damage int64
}

var errDamaged = errors.New("damaged")

// Walk visits the entries that start from one offset up to another.
func (f *File) Walk(from, to int64, visit func(*Entry) error) (tally Tally, err error) {
	var entry Entry
	// Between damage and the next whole entry, no object's size is believed.
	lost := from > f.first
	for at := max(from&^7, f.first); at < min(to, f.size); {
		kind, size, err := f.object(at)
		if err == nil && kind == entryObject {
			err = f.entry(&entry, at, size, &tally)
		}
		switch {
		case err != nil && !errors.Is(err, errDamaged):
			return tally, err
		case err != nil && at > f.Tail: // free space, or what was being written while the file was copied
			return tally, nil
		case err != nil && !lost:
			if kind == entryObject {
				tally.Broken++
			}
			if tally.Damage == 0 {
				tally.Damage = at
			}
			lost = true
		case err == nil && kind == entryObject:
			lost = false
			tally.Entries++
			if err := visit(&entry); err != nil {
				return tally, err
			}
		}
		if lost {
			size = 8
		}
		at += (size + 7) &^ 7
	}
	return tally, nil
}

// object reads the header of the next object in a walk.
func (f *File) object(at int64) (kind byte, size int64, err error) {
	if at < f.windowAt || at+objectHeader > f.windowAt+int64(len(f.window)) {
		if err := f.moveWindow(at); err != nil {
			return 0, 0, err
		}
	}
	header, err := f.read(at, objectHeader)
	if err != nil {
		return 0, 0, err
	}
	kind, size = header[0], int64(le.Uint64(header[8:]))
	if kind == 0 || kind > lastType || size < objectHeader || size > f.size-at {
		return 0, 0, errDamaged
	}
	return kind, size, nil
}

// moveWindow keeps a little of what lies behind, since an entry's new fields are written just before it.
func (f *File) moveWindow(at int64) error {
	const behind, length = 8 << 10, 64 << 10
	start := max(0, at-behind)
	window := make([]byte, min(length, f.size-start))
	if n, err := f.from.ReadAt(window, start); n < len(window) {
		return err
	}
	f.window, f.windowAt = window, start
	return nil
}

func (f *File) read(at, length int64) ([]byte, error) {
	if at < 0 || length > f.size-at {
		return nil, errDamaged
	}
	if start := at - f.windowAt; start >= 0 && start+length <= int64(len(f.window)) {
		return f.window[start : start+length], nil
	}
	raw := make([]byte, length)
	if n, err := f.from.ReadAt(raw, at); n < len(raw) {
		return nil, err
	}
	return raw, nil
}

func (f *File) entry(e *Entry, at, size int64, tally *Tally) error {
	item := int64(16)
	if f.features&compact != 0 {
		item = 4
	}
	if size <= entryHeader || size > maxEntry || (size-entryHeader)%item != 0 {
		return errDamaged
	}
	raw, err := f.read(at, size)
	if err != nil {
		return err
	}
	const latest = 1 << 55 // journald's own limit
	sequence, realtime := le.Uint64(raw[16:]), le.Uint64(raw[24:])
	if sequence == 0 || realtime == 0 || realtime >= latest {
		return errDamaged
	}
	*e = Entry{at, size, sequence, time.UnixMicro(int64(realtime)).UTC(), e.Fields[:0]}
	room := MaxField
	for items := raw[entryHeader:]; len(items) > 0; items = items[item:] {
		place := int64(le.Uint32(items))
		if item > 4 {
			place = int64(le.Uint64(items))
		}
		if place < f.first || place >= at || place%8 != 0 {
			return errDamaged
		}
		field, err := f.field(place)
		switch {
		case errors.Is(err, errOversized), len(field.Value) > max(room, smallField):
			tally.Oversized++
		case err != nil:
			return err
		default:
			e.Fields, room = append(e.Fields, field), room-len(field.Value)
		}
	}
	return nil
}
