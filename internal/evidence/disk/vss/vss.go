// Package vss reads the volume shadow copies that an NTFS volume holds.
//
// A copy's store keeps the blocks that were overwritten while it was the newest. All its other blocks are as in the next copy, or on
// the live volume. No maintained Go library reads this.
package vss

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	mark         = "\x6b\x87\x08\x38\x76\xc1\x48\x4e\xb7\xae\x04\x04\x6e\x6c\xc7\x52"
	headerOffset = 0x1e00
	blockSize    = 16 << 10
	sector       = 512
	entrySize    = 128 // of a catalogue's entry, and of a block's header

	catalogueBlock, listBlock          = 2, 3
	copyEntry, storeEntry              = 2, 3
	forwardFlag, overlayFlag, idleFlag = 1, 2, 4

	maxCopies = 512 // as in Windows
	// maxChain is enough for a store that holds 500 GiB.
	maxChain = 1 << 16
)

var le = binary.LittleEndian

// Copy is a volume as it was at one time.
type Copy struct {
	// Number counts from 1, the oldest.
	Number  int
	ID      string
	Created time.Time

	volume disk.Media
	newer  *Copy
	list   int64
	// blocks and overlays are by the offset that they stand for.
	blocks   map[int64]place
	overlays map[int64]overlay
}

// place is where a block's old content lies: on the volume or, if forwarded, in the next copy.
type place struct {
	offset    int64
	forwarded bool
}

// overlay holds sectors that differ in this copy alone, and that older copies do not inherit.
type overlay struct {
	offset  int64
	sectors uint32
}

// Open gives a volume's copies, newest first. With an error come those that are newer than the fault.
func Open(volume disk.Media) (copies []*Copy, err error) {
	header, err := disk.Bytes(volume, headerOffset, entrySize)
	if err != nil || !disk.HasMagic(header, 0, mark) {
		return nil, err
	}
	listed, err := readCatalogue(volume, offsetIn(header[48:]))
	if err != nil {
		return nil, fmt.Errorf("the catalogue of its shadow copies cannot be read: %w", err)
	}
	var newer *Copy
	for i, c := range slices.Backward(listed) {
		c.Number, c.newer = i+1, newer
		if err := c.readStore(); err != nil {
			return copies, fmt.Errorf("shadow copy %d cannot be read, nor any that is older: %w", c.Number, err)
		}
		copies, newer = append(copies, c), c
	}
	return copies, nil
}

func offsetIn(field []byte) int64 { return int64(min(le.Uint64(field), disk.MaxSize)) }

// walk visits the entries in a chain of blocks.
func walk(volume disk.Media, at int64, kind uint32, size int, visit func(entry []byte)) error {
	block := make([]byte, blockSize)
	for seen := map[int64]bool{}; at != 0; at = offsetIn(block[40:]) {
		if err := disk.Fill(volume, block, at); err != nil {
			return err
		}
		if !disk.HasMagic(block, 0, mark) || le.Uint32(block[20:]) != kind || seen[at] || len(seen) == maxChain {
			return disk.Damaged("the block at byte %d is damaged", at)
		}
		seen[at] = true
		for entry := range slices.Chunk(block[entrySize:], size) {
			visit(entry)
		}
	}
	return nil
}

// readCatalogue gives the copies oldest first.
func readCatalogue(volume disk.Media, at int64) (copies []*Copy, err error) {
	lists := map[string]int64{}
	err = walk(volume, at, catalogueBlock, entrySize, func(entry []byte) {
		switch id := wintype.GUID(entry[16:32]); le.Uint64(entry) {
		case copyEntry:
			copies = append(copies, &Copy{ID: id, Created: wintype.Filetime(le.Uint64(entry[48:])), volume: volume})
		case storeEntry:
			lists[id] = offsetIn(entry[8:])
		}
	})
	if len(copies) > maxCopies {
		return nil, disk.Damaged("it lists more than %d", maxCopies)
	}
	for _, c := range copies {
		c.list = lists[c.ID]
	}
	slices.SortStableFunc(copies, func(a, b *Copy) int { return a.Created.Compare(b.Created) })
	return copies, err
}

func (c *Copy) readStore() error {
	if c.list == 0 {
		return disk.Faultf("attach a copy of both disks to Windows, and collect from the shadow copies there",
			"its store is on another volume")
	}
	c.blocks, c.overlays = map[int64]place{}, map[int64]overlay{}
	// standsFor gives the block that forwards to a place. When that place is overwritten in turn, what is saved is that block's.
	standsFor := map[int64]int64{}
	return walk(c.volume, c.list, listBlock, 32, func(entry []byte) {
		original, target, stored, flags := offsetIn(entry), offsetIn(entry[8:]), offsetIn(entry[16:]), le.Uint32(entry[24:])
		if flags&idleFlag != 0 || original|target|stored == 0 && flags == 0 {
			return
		}
		if flags&overlayFlag != 0 {
			first, known := c.overlays[original]
			if known {
				stored = first.offset
			}
			c.overlays[original] = overlay{stored, first.sectors | le.Uint32(entry[28:])}
			return
		}
		moved, wasForwarded := standsFor[original]
		if wasForwarded {
			delete(standsFor, original)
			original = moved
		}
		switch {
		case flags&forwardFlag == 0:
			c.blocks[original] = place{offset: stored}
		case original != target:
			c.blocks[original], standsFor[target] = place{target, true}, original
		case wasForwarded: // back to where it was
			delete(c.blocks, original)
		}
	})
}

// Size is that of the live volume.
func (c *Copy) Size() int64 { return c.volume.Size() }

// ReadAt reads the volume as it was. What was free space then may hold anything.
func (c *Copy) ReadAt(p []byte, offset int64) (int, error) {
	return disk.ReadUnits(p, offset, c.Size(), blockSize, func(part []byte, at int64) error {
		block := at / blockSize * blockSize
		base, over := c.locate(block), c.overlays[block]
		if over.sectors == 0 {
			return disk.Fill(c.volume, part, base+at-block)
		}
		_, err := disk.ReadUnits(part, at-block, blockSize, sector, func(part []byte, within int64) error {
			if over.sectors>>(within/sector)&1 != 0 {
				return disk.Fill(c.volume, part, over.offset+within)
			}
			return disk.Fill(c.volume, part, base+within)
		})
		return err
	})
}

// locate gives the place on the volume that holds a block of this copy.
func (c *Copy) locate(block int64) int64 {
	for ; c != nil; c = c.newer {
		if saved, known := c.blocks[block]; known {
			if block = saved.offset; !saved.forwarded {
				break
			}
		}
	}
	return block
}

// Differs reports whether a stretch may differ from the same one in the next copy, or on the live volume if there is none.
func (c *Copy) Differs(offset, length int64) bool {
	end := min(offset+length, c.Size())
	for block := offset / blockSize * blockSize; block < end; block += blockSize {
		_, saved := c.blocks[block]
		if saved || c.overlays[block].sectors != 0 || c.newer != nil && c.newer.overlays[block].sectors != 0 {
			return true
		}
	}
	return false
}
