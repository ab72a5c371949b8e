package mft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

const (
	smallestEntry = 512
	largestEntry  = 4096
	readSize      = 256 << 10
	// NTFS caps an attribute list at 256 KB, which is 8,192 items.
	maxExtensions = 8192
)

// ErrNoEntry means that a slot holds no file: it is empty, damaged or an extension of another.
var ErrNoEntry = errors.New("the slot holds no file")

// Table is an open $MFT. It is safe for concurrent use, and remembers only directories and extension slots.
type Table struct {
	EntrySize int64
	Slots     int64
	r         io.ReaderAt

	mu          sync.RWMutex
	directories map[int64]directory

	// blank is the last run of blank slots that was followed to its end.
	blankMu sync.Mutex
	blank   [2]int64

	extensionsMu sync.Mutex
	extensions   map[int64][]int64 // by base slot; nil until needed
}

// entrySize gives the size that a plausible entry header states, or 0.
func entrySize(b []byte) int64 {
	if len(b) < 48 || string(b[:4]) != "FILE" {
		return 0
	}
	size := int64(le.Uint32(b[28:]))
	if size < smallestEntry || size > largestEntry || size&(size-1) != 0 || int64(le.Uint16(b[6:])) != size/fixupStride+1 {
		return 0
	}
	return size
}

// Is reports whether head starts with a table's first entry.
func Is(head []byte) bool {
	// From XP on, an entry states its own number, just before the fixups.
	return entrySize(head) != 0 && (le.Uint16(head[4:]) < 48 || le.Uint32(head[44:]) == 0)
}

// Open learns the entry size from the first sound entry.
func Open(r io.ReaderAt, size int64) (*Table, error) {
	t := &Table{r: r, directories: map[int64]directory{}}
	header := make([]byte, 48)
	for at := int64(0); at+smallestEntry <= min(size, readSize); at += smallestEntry {
		if err := t.readAt(header, at); err != nil {
			return nil, err
		}
		if n := entrySize(header); n != 0 && at%n == 0 {
			t.EntrySize, t.Slots = n, size/n
			return t, nil
		}
	}
	return nil, errors.New("it is not an $MFT: it does not start with FILE entries")
}

func (t *Table) readAt(b []byte, offset int64) error {
	if n, err := t.r.ReadAt(b, offset); n < len(b) {
		return fmt.Errorf("reading the $MFT at offset %d: %w", offset+int64(n), cmp.Or(err, io.ErrUnexpectedEOF))
	}
	return nil
}

func (t *Table) eachSlot(ctx context.Context, first, end int64, visit func(number int64, slot []byte) error) error {
	buffer := make([]byte, min(readSize, (end-first)*t.EntrySize))
	for number := first; number < end; {
		b := buffer[:min(int64(len(buffer)), (end-number)*t.EntrySize)]
		if err := cmp.Or(ctx.Err(), t.readAt(b, number*t.EntrySize)); err != nil {
			return err
		}
		for slot := range slices.Chunk(b, int(t.EntrySize)) {
			if err := visit(number, slot); err != nil {
				return err
			}
			number++
		}
	}
	return nil
}

// Each visits the files in slots first to end-1, reusing one Entry. Slots that cannot be decoded go to damaged.
func (t *Table) Each(ctx context.Context, first, end int64, visit func(*Entry) error, damaged func(number int64, cause error)) error {
	var e Entry
	var blankUntil int64
	return t.eachSlot(ctx, first, end, func(number int64, slot []byte) (err error) {
		switch cause := e.decode(number, slot); {
		case errors.Is(cause, errEmpty) && number >= blankUntil:
			if blankUntil, err = t.nextWritten(ctx, number); err == nil && isWiped(number, blankUntil, t.Slots) {
				damaged(number, fmt.Errorf("it is all zeros, as are those up to entry %d", blankUntil))
			}
			return err
		case errors.Is(cause, errEmpty):
			return nil
		case cause != nil:
			damaged(number, cause)
			return nil
		}
		if e.base != 0 {
			return nil
		}
		if e.Directory && len(e.Links) > 0 {
			t.remember(number, directoryOf(&e)) // saves reading it again for its children
		}
		if err := t.complete(ctx, &e); err != nil {
			return err
		}
		if e.Damage != nil {
			damaged(number, e.Damage)
		}
		return visit(&e)
	})
}

// nextWritten gives the first slot from this one on that does not start with zeros, or Slots.
func (t *Table) nextWritten(ctx context.Context, number int64) (int64, error) {
	t.blankMu.Lock()
	defer t.blankMu.Unlock()
	if number >= t.blank[0] && number < t.blank[1] {
		return t.blank[1], nil
	}
	t.blank = [2]int64{number, t.Slots}
	err := t.eachSlot(ctx, number, t.Slots, func(n int64, slot []byte) error {
		if le.Uint32(slot) == 0 {
			return nil
		}
		t.blank[1] = n
		return io.EOF
	})
	if t.blank[1] < t.Slots {
		err = nil
	}
	return t.blank[1], err
}

// isWiped judges a run of blank slots. NTFS formats its slots in order and never clears one,
// but for those that it reserves: Windows leaves out 16 to 23, and ntfs-3g goes on at 64.
func isWiped(first, end, slots int64) bool {
	return end < slots && (first < 16 || end != 24 && end != 64)
}

// DeclaredSize is the table's size as its own first entry gives it, or 0 if that is damaged.
func (t *Table) DeclaredSize(ctx context.Context) int64 {
	own, err := t.Entry(ctx, 0)
	if err != nil {
		return 0
	}
	return int64(own.Size)
}

// Entry reads the file in one slot.
func (t *Table) Entry(ctx context.Context, number int64) (*Entry, error) {
	e, _, err := t.read(number)
	if err != nil {
		return nil, err
	}
	if e == nil || e.base != 0 {
		return nil, ErrNoEntry
	}
	return e, t.complete(ctx, e)
}

// read decodes one slot. It gives a nil entry for one that is missing, empty or damaged.
func (t *Table) read(number int64) (*Entry, []byte, error) {
	if number < 0 || number >= t.Slots {
		return nil, nil, nil
	}
	slot := make([]byte, t.EntrySize)
	if err := t.readAt(slot, number*t.EntrySize); err != nil {
		return nil, nil, err
	}
	if e := new(Entry); e.decode(number, slot) == nil {
		return e, slot, nil
	}
	return nil, nil, nil
}

// complete adds the attributes that overflowed into extension entries.
func (t *Table) complete(ctx context.Context, e *Entry) (err error) {
	slots := e.listed()
	if e.hasList && e.list == nil {
		if slots, err = t.extensionsOf(ctx, e.Number); err != nil {
			return err
		}
	}
	slices.Sort(slots)
	for _, number := range slices.Compact(slots) {
		if number == e.Number {
			continue
		}
		extension, slot, err := t.read(number)
		if err != nil {
			return err
		}
		extends := extension != nil && extension.base != 0 && extension.base.Entry() == e.Number
		if extends && extension.InUse == e.InUse && extension.base.means(e.Sequence, e.InUse) {
			e.Extensions = append(e.Extensions, number)
			e.Damage = cmp.Or(e.Damage, e.addAttributes(slot))
		}
	}
	e.pairNames()
	return nil
}

// extensionsOf serves entries whose attribute list lies elsewhere on the disk, and so is not in a copied
// table. Their extensions can only be found by the references back, in one pass over all the headers.
func (t *Table) extensionsOf(ctx context.Context, base int64) ([]int64, error) {
	t.extensionsMu.Lock()
	defer t.extensionsMu.Unlock()
	if t.extensions == nil {
		found := map[int64][]int64{}
		err := t.eachSlot(ctx, 0, t.Slots, func(number int64, slot []byte) error {
			if owner := Reference(le.Uint64(slot[32:])); owner != 0 && string(slot[:4]) == "FILE" && len(found[owner.Entry()]) < maxExtensions {
				found[owner.Entry()] = append(found[owner.Entry()], number)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		t.extensions = found
	}
	return slices.Clone(t.extensions[base]), nil
}
