// Package vhd reads fixed and dynamic Virtual PC (VHD) images.
package vhd

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// Magic starts the footer, and in a dynamic image also its copy at the start of the file.
const Magic = "conectix"

const (
	sector                       = 512
	fixed, dynamic, differencing = 2, 3, 4
	unallocated                  = 0xffffffff
	maxBlocks                    = 1 << 22
)

var be = binary.BigEndian

// HasFooter reports whether file ends as a VHD does. A fixed image has no other mark.
func HasFooter(file disk.Media) bool { return footerAt(file, file.Size()-sector) != nil }

func footerAt(file disk.Media, offset int64) []byte {
	footer, err := disk.Bytes(file, offset, sector)
	if err != nil || !bytes.HasPrefix(footer, []byte(Magic)) {
		return nil
	}
	var sum uint32
	for i, b := range footer {
		if i < 64 || i >= 68 {
			sum += uint32(b)
		}
	}
	if ^sum != be.Uint32(footer[64:]) {
		return nil
	}
	return footer
}

// Open gives the disk in file.
func Open(file disk.Media) (*disk.Image, error) {
	image := &disk.Image{}
	footer := footerAt(file, file.Size()-sector)
	if footer == nil {
		footer = footerAt(file, 0)
		image.Faults = append(image.Faults, disk.Damaged("the VHD has lost its footer, so it is probably cut short"))
	}
	if footer == nil || be.Uint64(footer[48:]) > disk.MaxSize {
		return nil, disk.Damaged("the VHD's footer is damaged")
	}
	size := int64(be.Uint64(footer[48:]))
	var err error
	switch kind := be.Uint32(footer[60:]); kind {
	case fixed:
		image.Media = disk.Section(file, 0, min(size, file.Size()-sector))
	case dynamic:
		image.Media, err = mapBlocks(file, int64(be.Uint64(footer[16:])), size)
	case differencing:
		err = disk.ErrDifferencing
	default:
		err = disk.Damaged("the VHD is of unknown type %d", kind)
	}
	return image, err
}

func mapBlocks(file disk.Media, headerOffset, size int64) (disk.Media, error) {
	header, err := disk.Bytes(file, headerOffset, 1024)
	if err != nil {
		return nil, err
	}
	blockSize := int64(be.Uint32(header[32:]))
	if string(header[:8]) != "cxsparse" || blockSize < sector {
		return nil, disk.Damaged("the VHD's dynamic header is damaged")
	}
	blocks := (size + blockSize - 1) / blockSize
	if blocks > maxBlocks || blocks > int64(be.Uint32(header[28:])) {
		return nil, disk.Damaged("the VHD's block table does not fit its size")
	}
	table, err := disk.Bytes(file, int64(be.Uint64(header[16:])), 4*blocks)
	if err != nil {
		return nil, err
	}
	bitmapSize := (blockSize/sector + 8*sector - 1) / (8 * sector) * sector
	stored := io.NewSectionReader(file, 0, file.Size())
	var extents []disk.Extent
	for i := range blocks {
		at := be.Uint32(table[4*i:])
		if at == 0 { // where the footer's copy lies
			return nil, disk.Damaged("the VHD's block table is damaged")
		}
		if at != unallocated {
			extents = append(extents, disk.Extent{Start: i * blockSize, Length: blockSize, Source: stored, Offset: int64(at)*sector + bitmapSize})
		}
	}
	return disk.NewMap(size, extents), nil
}
