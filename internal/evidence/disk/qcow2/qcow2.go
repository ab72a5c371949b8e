// Package qcow2 reads QEMU's images, with the go-qcow2reader library.
//
// The header is checked here first, since the library would open whatever backing file it names and allocate whatever table it claims.
package qcow2

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	library "github.com/lima-vm/go-qcow2reader/image/qcow2"
	"github.com/lima-vm/go-qcow2reader/log"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/unpack"
)

// Magic starts the file.
const Magic = library.Magic

const (
	minClusterBits, maxClusterBits = 9, 21
	maxTables                      = 1 << 22
	// maxStretch bounds the clusters that one question to the library covers, and maxHole those that NextData passes over.
	maxStretch, maxHole = 1 << 12, 1 << 24
)

var be = binary.BigEndian

func init() {
	log.SetWarnFunc(nil)
	library.SetDecompressor(library.CompressionTypeZlib, decompressor(unpack.Deflate))
	library.SetDecompressor(library.CompressionTypeZstd, decompressor(unpack.Zstd))
}

// whole fills each read, which the library would otherwise follow up by unpacking the cluster again.
type whole struct{ plain io.Reader }

func (w whole) Read(p []byte) (int, error) { return io.ReadFull(w.plain, p) }

func decompressor(open unpack.Method) library.Decompressor {
	return func(packed io.Reader) (io.ReadCloser, error) {
		plain, err := open(packed)
		return io.NopCloser(whole{plain}), err
	}
}

type clusters struct {
	disk.Blocks
	image *library.Qcow2
}

// Open gives the disk in file, as it is now: snapshots inside the file are not read.
func Open(file disk.Media) (*disk.Image, error) {
	header, err := disk.Bytes(file, 0, 104)
	if err != nil {
		return nil, err
	}
	clusterBits, size, tables := be.Uint32(header[20:]), be.Uint64(header[24:]), be.Uint32(header[36:])
	switch {
	case be.Uint32(header[4:]) < 2:
		return nil, disk.Faultf(disk.ConvertHint, "qcow images of version 1 are not supported")
	case be.Uint64(header[8:]) != 0:
		return nil, disk.ErrDifferencing
	case clusterBits < minClusterBits || clusterBits > maxClusterBits || size > disk.MaxSize || tables > maxTables:
		return nil, disk.Damaged("the qcow2 header is damaged")
	}
	image, err := library.Open(file, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", disk.Damaged("the qcow2 is damaged or cut short"), err)
	}
	if err := image.Readable(); err != nil {
		return nil, disk.Faultf(disk.ConvertHint, "this kind of qcow2 is not supported: %v", err)
	}
	c := &clusters{image: image}
	c.Length, c.BlockSize, c.Decode = int64(size), 1<<clusterBits, c.readCluster
	return &disk.Image{Media: c}, nil
}

func (c *clusters) readCluster(index int64, p []byte) error {
	err := disk.Fill(c.image, p, index*c.BlockSize)
	if err == nil || errors.As(err, new(*disk.Fault)) {
		return err
	}
	return fmt.Errorf("%w: %w", disk.Damaged("the qcow2 cluster for byte %d is damaged", index*c.BlockSize), err)
}

// NextData counts a table that cannot be read as data, so that reading it fails.
func (c *clusters) NextData(offset int64) (start, end int64) {
	for start = offset; start < c.Length; start = end {
		first := start / c.BlockSize * c.BlockSize
		stretch, err := c.image.Extent(first, min(c.Length-first, maxStretch*c.BlockSize))
		if err != nil || start-offset > maxHole*c.BlockSize {
			return start, c.Length
		}
		// With subclusters the library's Zero is not of the whole cluster.
		if end = first + stretch.Length; stretch.Allocated {
			return start, end
		}
	}
	return c.Length, c.Length
}
