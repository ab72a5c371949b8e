// Package vhdx reads Hyper-V (VHDX) images.
package vhdx

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// Magic starts the file.
const Magic = "vhdxfile"

// GUIDs as they lie in the file.
const (
	blockTableRegion = "\x66\x77\xc2\x2d\x23\xf6\x00\x42\x9d\x64\x11\x5e\x9b\xfd\x4a\x08"
	metadataRegion   = "\x06\xa2\x7c\x8b\x90\x47\x9a\x4b\xb8\xfe\x57\x5f\x05\x0f\x88\x6e"
	parametersItem   = "\x37\x67\xa1\xca\x36\xfa\x43\x4d\xb3\xb6\x33\xf0\xaa\x44\xe7\x6b"
	diskSizeItem     = "\x24\x42\xa5\x2f\x1b\xcd\x76\x48\xb2\x11\x5d\xbe\xd8\x3b\xf4\xb8"
	sectorSizeItem   = "\x1d\xbf\x41\x81\x6f\xa9\x09\x47\xba\x47\xf2\x33\xa8\xfa\xab\x5f"
)

const (
	pageSize     = 4 << 10
	tableSize    = 64 << 10
	megabyte     = 1 << 20
	maxBlocks    = 1 << 23
	maxLogSize   = 256 * megabyte
	hasParent    = 2
	fullyPresent = 6
)

var le = binary.LittleEndian

// Open gives the disk in file.
func Open(file disk.Media) (*disk.Image, error) {
	header := structure(file, "head", 1*tableSize, pageSize)
	if other := structure(file, "head", 2*tableSize, pageSize); header == nil || other != nil && le.Uint64(other[8:]) > le.Uint64(header[8:]) {
		header = other
	}
	regions := structure(file, "regi", 3*tableSize, tableSize)
	if regions == nil {
		regions = structure(file, "regi", 4*tableSize, tableSize)
	}
	if header == nil || regions == nil {
		return nil, disk.Damaged("the VHDX's headers are damaged or cut off")
	}
	metadata, table := find(regions[16:], metadataRegion), find(regions[16:], blockTableRegion)
	if metadata == nil || table == nil {
		return nil, disk.Damaged("the VHDX lacks its metadata or its block table")
	}
	shape, err := readGeometry(file, int64(le.Uint64(metadata)))
	if err != nil {
		return nil, err
	}
	image, err := mapBlocks(file, int64(le.Uint64(table)), shape)
	if err == nil && hasPendingLog(file, header) {
		image.Faults = append(image.Faults, disk.Faultf("replay the log on a copy, with qemu-img check -r all or by attaching it in Windows",
			"the VHDX was not closed cleanly and its log is not replayed, so its latest writes may be missing"))
	}
	return image, err
}

// structure reads a signed, checksummed structure, or gives nil.
func structure(file disk.Media, signature string, offset, length int64) []byte {
	body, err := disk.Bytes(file, offset, length)
	if err != nil || string(body[:4]) != signature {
		return nil
	}
	stored := le.Uint32(body[4:])
	clear(body[4:8])
	if crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)) != stored {
		return nil
	}
	return body
}

// find gives the rest of the 32-byte entry that starts with guid, or nil.
func find(entries []byte, guid string) []byte {
	for ; len(entries) >= 32; entries = entries[32:] {
		if string(entries[:16]) == guid {
			return entries[16:32]
		}
	}
	return nil
}

type geometry struct{ size, blockSize, sectorSize int64 }

func readGeometry(file disk.Media, offset int64) (geometry, error) {
	table, err := disk.Bytes(file, offset, tableSize)
	if err != nil {
		return geometry{}, err
	}
	var items [3][]byte
	for i, guid := range []string{parametersItem, diskSizeItem, sectorSizeItem} {
		entry := find(table[32:], guid)
		if entry == nil {
			return geometry{}, disk.Damaged("the VHDX's metadata is damaged")
		}
		if items[i], err = disk.Bytes(file, offset+int64(le.Uint32(entry)), 8); err != nil {
			return geometry{}, err
		}
	}
	if le.Uint32(items[0][4:])&hasParent != 0 {
		return geometry{}, disk.ErrDifferencing
	}
	g := geometry{blockSize: int64(le.Uint32(items[0])), size: int64(le.Uint64(items[1])), sectorSize: int64(le.Uint32(items[2]))}
	badBlocks := g.blockSize < megabyte || g.blockSize > 256*megabyte || g.size/g.blockSize > maxBlocks
	if badBlocks || g.size < 0 || g.sectorSize != 512 && g.sectorSize != 4096 {
		return g, disk.Damaged("the VHDX's geometry is impossible")
	}
	return g, nil
}

func mapBlocks(file disk.Media, offset int64, g geometry) (*disk.Image, error) {
	// After each chunk of blocks the table has one entry for a sector bitmap.
	blocks, perChunk := (g.size+g.blockSize-1)/g.blockSize, (g.sectorSize<<23)/g.blockSize
	table, err := disk.Bytes(file, offset, 8*(blocks+blocks/perChunk))
	if err != nil {
		return nil, err
	}
	image, stored := &disk.Image{}, io.NewSectionReader(file, 0, file.Size())
	var extents []disk.Extent
	for i := range blocks {
		entry := le.Uint64(table[8*(i+i/perChunk):])
		if entry&7 != fullyPresent {
			continue
		}
		e := disk.Extent{Start: i * g.blockSize, Length: min(g.blockSize, g.size-i*g.blockSize), Source: stored,
			Offset: int64(min(entry&^(megabyte-1), disk.MaxSize))}
		if e.Offset+e.Length > file.Size() {
			image.Faults = []error{disk.Damaged("the VHDX is cut short: some of its blocks lie past its end")}
		}
		extents = append(extents, e)
	}
	image.Media = disk.NewMap(g.size, extents)
	return image, nil
}

// hasPendingLog reports whether the log holds entries of the session that the header says is open.
func hasPendingLog(file disk.Media, header []byte) bool {
	guid, length, offset := header[48:64], int64(le.Uint32(header[68:])), int64(le.Uint64(header[72:]))
	if bytes.Equal(guid, make([]byte, 16)) {
		return false
	}
	for at := int64(0); at < min(length, maxLogSize); at += pageSize {
		entry, err := disk.Bytes(file, offset+at, 64)
		if err != nil || string(entry[:4]) == "loge" && bytes.Equal(entry[32:48], guid) {
			return true
		}
	}
	return false
}
