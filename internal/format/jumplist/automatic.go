// Package jumplist reads the lists of recent and pinned items that Windows keeps for each program.
package jumplist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/richardlehane/mscfb"

	"github.com/daubert-dfir/daubert/internal/format/budget"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/lnk"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// CompoundSignature starts an automatic jump list, as it does every OLE compound file.
const CompoundSignature = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// Entry is one item of a jump list.
type Entry struct {
	// Offset and Length give the entry's Use, or else its Link, as far as it lies in one piece.
	Offset, Length int64
	Stream         string    // automatic lists: the entry's number, in hexadecimal
	Category       string    // custom lists
	Link           *lnk.Link // nil if an automatic list has lost it
	Use            *Use      // nil if the DestList stream does not list the entry
}

// Use is what the DestList stream says of an entry.
type Use struct {
	Position int // 0 is the most recent
	Path     string
	LastUsed time.Time
	Count    uint32 // 0 in version 1, which has none
	Pinned   bool
	Tracker  lnk.Tracker
}

// List is what could be read of a jump list.
type List struct {
	Entries []Entry
	Damage  []error
	page    codepage.Page
}

type piece struct{ offset, length int64 }

type stream struct {
	data   []byte
	pieces []piece
}

func (s stream) locate(start, length int) (offset, contiguous int64) {
	at := int64(start)
	for _, p := range s.pieces {
		if at < p.length {
			return p.offset + at, min(int64(length), p.length-at)
		}
		at -= p.length
	}
	return 0, 0
}

// tracer learns where a stream lies, which the library does not tell, from the reads that fill its buffer.
type tracer struct {
	io.ReaderAt
	unfilled []byte
	pieces   []piece
}

func (t *tracer) ReadAt(b []byte, offset int64) (int, error) {
	if len(b) > 0 && len(b) <= len(t.unfilled) && &b[0] == &t.unfilled[0] {
		t.unfilled = t.unfilled[len(b):]
		if last := len(t.pieces) - 1; last >= 0 && t.pieces[last].offset+t.pieces[last].length == offset {
			t.pieces[last].length += int64(len(b))
		} else {
			t.pieces = append(t.pieces, piece{offset, int64(len(b))})
		}
	}
	return t.ReaderAt.ReadAt(b, offset)
}

func (list *List) readStreams(b []byte) (map[string]stream, error) {
	if !bytes.HasPrefix(b, []byte(CompoundSignature)) {
		return nil, errors.New("it is not an automatic jump list: it lacks the header of an OLE compound file")
	}
	// The library sizes its tables by these counts of directory, allocation and index sectors.
	for _, offset := range []int{40, 44, 64, 72} {
		if int64(cursor.At(b, offset).Uint32()) > int64(len(b)/512) {
			return nil, errors.New("the compound file's header counts more sectors than the file has")
		}
	}
	guarded := budget.NewReader(bytes.NewReader(b), int64(len(b)/16+100))
	trace := &tracer{ReaderAt: guarded}
	var compound *mscfb.Reader
	if err := guarded.Guard(func() (err error) { compound, err = mscfb.New(trace); return err }); err != nil {
		return nil, fmt.Errorf("the compound file's directory: %w", err)
	}
	streams, room := map[string]stream{}, int64(len(b))
	for _, file := range compound.File {
		if file.FileInfo().IsDir() || file.Size == 0 {
			continue
		}
		if file.Size < 0 || file.Size > room {
			list.Damage = append(list.Damage, fmt.Errorf("stream %q is longer than the file has room for", file.Name))
			continue
		}
		room -= file.Size
		data := make([]byte, file.Size)
		trace.unfilled, trace.pieces = data, nil
		if err := guarded.Guard(func() error { _, err := io.ReadFull(file, data); return err }); err != nil {
			list.Damage = append(list.Damage, fmt.Errorf("stream %q: %w", file.Name, err))
			continue
		}
		streams[file.Name] = stream{data, trace.pieces}
	}
	return streams, nil
}

// ParseAutomatic reads an .automaticDestinations-ms file. Entries come most recent first, and then
// the shortcuts that the DestList stream leaves out.
func ParseAutomatic(b []byte, page codepage.Page) (*List, error) {
	list := &List{page: page}
	streams, err := list.readStreams(b)
	if err != nil {
		return nil, err
	}
	if destList, ok := streams["DestList"]; ok {
		if err := list.readDestList(destList); err != nil {
			list.Damage = append(list.Damage, fmt.Errorf("the DestList stream: %w", err))
		}
	}
	listed := map[string]int{}
	for i, entry := range list.Entries {
		listed[entry.Stream] = i
	}
	for _, name := range slices.SortedFunc(maps.Keys(streams), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
		if _, err := strconv.ParseUint(name, 16, 64); err != nil {
			continue
		}
		link, err := lnk.Parse(streams[name].data, page)
		if err != nil {
			list.Damage = append(list.Damage, fmt.Errorf("stream %q: %w", name, err))
		}
		if i, ok := listed[name]; ok {
			list.Entries[i].Link = link
		} else if link != nil {
			entry := Entry{Stream: name, Link: link}
			entry.Offset, entry.Length = streams[name].locate(0, link.Length)
			list.Entries = append(list.Entries, entry)
		}
	}
	return list, nil
}

func (list *List) readDestList(s stream) error {
	const notPinned = 0xffffffff
	c := cursor.At(s.data, 0)
	version, count := c.Uint32(), c.Uint32()
	c.Bytes(24)
	for position := 0; position < int(count) && c.Err() == nil; position++ {
		start := c.Offset()
		c.Bytes(8)
		ids := c.Bytes(64)
		machine, _, _ := bytes.Cut(c.Bytes(16), []byte{0})
		number := c.Uint32()
		c.Bytes(8)
		use := &Use{Position: position, LastUsed: wintype.Filetime(c.Uint64()), Pinned: c.Uint32() != notPinned}
		if version > 1 {
			c.Bytes(4)
			use.Count = c.Uint32()
			c.Bytes(8)
		}
		use.Path = c.UTF16(2 * c.Uint16())
		if version > 1 {
			c.Bytes(int(c.Uint32())) // a property store, usually empty
		}
		if c.Err() == nil {
			use.Tracker = lnk.NewTracker(list.page.Decode(machine), ids)
			entry := Entry{Stream: strconv.FormatUint(uint64(number), 16), Use: use}
			entry.Offset, entry.Length = s.locate(start, c.Offset()-start)
			list.Entries = append(list.Entries, entry)
		}
	}
	return c.Err()
}
