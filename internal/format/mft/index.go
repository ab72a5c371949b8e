package mft

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// IndexEntry is one name in a directory's index, $I30.
type IndexEntry struct {
	// Offset and Length lie within the block.
	Offset, Length int
	Link
	// File is zero in slack, where the block's last entry is often written over it.
	File       Reference
	Size       uint64
	Attributes uint32
	Directory  bool
	// Short marks an 8.3 name, and Slack an entry that lies past those in use.
	Short, Slack bool
}

const (
	nodeAt       = 24 // a block's offsets count from here
	entryHeader  = 16
	keyNameAt    = 66
	largestBlock = 64 << 10
)

// IndexBlockSize gives the size of the index block that head starts, or 0 if it starts none.
func IndexBlockSize(head []byte) int {
	if len(head) < 40 || string(head[:4]) != "INDX" {
		return 0
	}
	size := int64(le.Uint32(head[32:])) + nodeAt
	if size < fixupStride || size > largestBlock || size&(size-1) != 0 {
		return 0
	}
	return int(size)
}

// ReadIndexBlock gives a block's entries, and then those that its slack still holds. It changes the block.
func ReadIndexBlock(block []byte) (entries []IndexEntry, err error) {
	if size := IndexBlockSize(block); size == 0 || size != len(block) {
		return nil, errors.New("it does not start as an index block does")
	}
	if err := applyFixups(block); err != nil {
		return nil, err
	}
	const isLast = 2
	at, end := nodeAt+int64(le.Uint32(block[24:])), nodeAt+int64(le.Uint32(block[28:]))
	for {
		if end > int64(len(block)) || at+entryHeader > end {
			return entries, errors.New("its entries run past their end")
		}
		header := block[at:end]
		if header[12]&isLast != 0 {
			return append(entries, slackOf(block, int(end))...), nil
		}
		length := int(le.Uint16(header[8:]))
		e, sound := indexKey(header[entryHeader:max(entryHeader, min(length, len(header)))])
		if !sound {
			return entries, fmt.Errorf("the entry at %d holds no file name", at)
		}
		e.Offset, e.Length, e.File = int(at), entryHeader+e.Length, Reference(le.Uint64(header))
		entries = append(entries, e)
		at += int64(length)
	}
}

// indexKey reads a $FILE_NAME.
func indexKey(key []byte) (e IndexEntry, sound bool) {
	const lastNamespace, hasIndex = 3, 1 << 28
	if len(key) < keyNameAt || key[64] == 0 || key[65] > lastNamespace || len(key) < keyNameAt+2*int(key[64]) {
		return e, false
	}
	length, flags := keyNameAt+2*int(key[64]), le.Uint32(key[56:])
	e = IndexEntry{
		Length: length, Link: Link{Name: text(key[keyNameAt:length]), Parent: Reference(le.Uint64(key)), Times: timesAt(key[8:])},
		Size: le.Uint64(key[48:]), Attributes: flags, Directory: flags&hasIndex != 0, Short: key[65] == namespaceDOS,
	}
	return e, !strings.ContainsAny(e.Name, "\x00/")
}

// slackOf knows an old entry by its four times, since nothing else marks one.
func slackOf(block []byte, from int) (entries []IndexEntry) {
	const align = 8
	first := wintype.Ticks(time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC))
	last := wintype.Ticks(time.Date(2100, time.January, 1, 0, 0, 0, 0, time.UTC))
	isNoTime := func(ticks uint64) bool { return ticks < first || ticks > last }
	for at := (from + align - 1) / align * align; at+keyNameAt < len(block); at += align {
		times := timesAt(block[at+8:])
		if slices.ContainsFunc([]uint64{times.Created, times.Modified, times.Changed, times.Accessed}, isNoTime) {
			continue
		}
		e, sound := indexKey(block[at:])
		if sound && !strings.ContainsFunc(e.Name, func(r rune) bool { return r < ' ' }) {
			e.Offset, e.Slack = at, true
			entries = append(entries, e)
		}
	}
	return entries
}
