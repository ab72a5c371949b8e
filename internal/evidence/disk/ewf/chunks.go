package ewf

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"fmt"
	"hash"
	"sort"
	"sync"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	tableHeaderSize = 24
	maxTableEntries = 1 << 24
	cachedTables    = 32
	compressedFlag  = 1 << 31
)

// table places a run of chunks. Its entries are read on demand: a large disk has hundreds of megabytes of them.
type table struct {
	segment            disk.Media
	first, count, base int64
	copies             []int64 // where the entries lie, in the table and in its spare
	// unsummed is set for the oldest layout, whose chunks follow the entries in place of a checksum.
	unsummed bool
}

func (image *Image) addTable(segment disk.Media, start, end int64, spare bool) error {
	if spare {
		if n := len(image.tables); n > 0 && len(image.tables[n-1].copies) == 1 {
			image.tables[n-1].copies = append(image.tables[n-1].copies, start+tableHeaderSize)
		}
		return nil
	}
	header, err := checked(segment, start, tableHeaderSize-4)
	if err != nil {
		return err
	}
	count, base := int64(le.Uint32(header)), le.Uint64(header[8:])
	room := end - start - tableHeaderSize - 4*count
	if count > maxTableEntries || room < 0 || base > disk.MaxSize || end > segment.Size() {
		return disk.Damaged("the chunk table at byte %d is cut short or impossible", start)
	}
	image.tables = append(image.tables, table{segment: segment, first: image.chunks, count: count, base: int64(base),
		copies: []int64{start + tableHeaderSize}, unsummed: room != 4})
	image.chunks += count
	return nil
}

func (image *Image) loadEntries(index int64) (entries []byte, err error) {
	t := image.tables[index]
	if t.unsummed {
		return disk.Bytes(t.segment, t.copies[0], 4*t.count)
	}
	for _, offset := range t.copies {
		if entries, err = checked(t.segment, offset, 4*t.count); err == nil {
			break
		}
	}
	return entries, err
}

func (image *Image) readChunk(index int64, p []byte) error {
	if index >= image.chunks {
		return disk.Faultf("restore the E01's missing or damaged segments",
			"byte %d of the media is in an E01 segment that is missing or damaged", index*image.chunkSize)
	}
	which := sort.Search(len(image.tables), func(i int) bool { return image.tables[i].first+image.tables[i].count > index })
	entries, err := image.entries.Get(int64(which), cachedTables, image.loadEntries)
	if err == nil {
		t := image.tables[which]
		err = t.decode(entries[4*(index-t.first):], p, image.chunkSize)
	}
	if err != nil {
		return fmt.Errorf("the E01 chunk for byte %d of the media is unreadable: %w", index*image.chunkSize, err)
	}
	return nil
}

// decode fills p from the chunk that the first of entries points to.
func (t table) decode(entries, p []byte, chunkSize int64) error {
	entry := le.Uint32(entries)
	offset := t.base + int64(entry&^compressedFlag)
	if entry&compressedFlag == 0 {
		body, err := checked(t.segment, offset, int64(len(p)))
		if err != nil && int64(len(p)) < chunkSize {
			body, err = checked(t.segment, offset, chunkSize) // a padded last chunk
		}
		copy(p, body)
		return err
	}
	end := min(offset+2*chunkSize, t.segment.Size())
	if len(entries) >= 8 {
		if next := t.base + int64(le.Uint32(entries[4:])&^compressedFlag); next > offset {
			end = min(end, next)
		}
	}
	packed, err := disk.Bytes(t.segment, offset, end-offset)
	if err != nil {
		return err
	}
	if err := disk.Inflate(p, packed); err != nil {
		return disk.Damaged("%v", err)
	}
	return nil
}

// Verify reads all the media, which checks every chunk, and compares it with the acquisition hashes.
// It gives those that match, as "MD5 9e10...".
func (image *Image) Verify(ctx context.Context) (matches []string, err error) {
	type check struct {
		name   string
		stored []byte
		hash   hash.Hash
	}
	var checks []check
	for _, c := range []check{{"MD5", image.MD5, md5.New()}, {"SHA-1", image.SHA1, sha1.New()}} {
		if c.stored != nil {
			checks = append(checks, c)
		}
	}
	// One buffer is hashed while the other is filled.
	step := max(image.chunkSize, 1<<20)
	buffer, other := make([]byte, step), make([]byte, step)
	var hashing sync.WaitGroup
	for offset := int64(0); offset < image.size && err == nil; offset += step {
		part := buffer[:min(step, image.size-offset)]
		if err = ctx.Err(); err == nil {
			err = disk.Fill(image, part, offset)
		}
		hashing.Wait()
		for _, c := range checks {
			hashing.Go(func() { c.hash.Write(part) })
		}
		buffer, other = other, buffer
	}
	hashing.Wait()
	if err != nil {
		return nil, fmt.Errorf("the acquisition hash cannot be checked: %w", err)
	}
	for _, c := range checks {
		if sum := c.hash.Sum(nil); !bytes.Equal(sum, c.stored) {
			return nil, disk.Faultf("the media is not what was acquired: find a copy that verifies before you rely on it",
				"the acquisition %s is %x, but the media hashes to %x", c.name, c.stored, sum)
		}
		matches = append(matches, fmt.Sprintf("%s %x", c.name, c.stored))
	}
	return matches, nil
}
