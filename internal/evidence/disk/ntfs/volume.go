// Package ntfs lists and reads the files of an NTFS volume.
//
// The go-ntfs library decodes entries, run lists and LZNT1. Streams are pieced together here, because its own
// readers stop after 21 pieces of a fragmented stream and pad what they cannot read.
package ntfs

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	mftEntry, rootEntry, bitmapEntry, badClustersEntry = 0, 5, 6, 8

	maxRecordSize  = 4096
	maxClusterSize = 2 << 20
	maxListSize    = 1 << 20
)

var le = binary.LittleEndian

// Volume is an open NTFS volume. It is safe for concurrent use.
type Volume struct {
	media                         disk.Media
	size, clusterSize, recordSize int64
	mft                           disk.Media
	// mftBitmap has a bit for each entry that is in use.
	mftBitmap []attribute
}

// Open reads the boot sector and finds the MFT.
func Open(media disk.Media) (*Volume, error) {
	boot, err := disk.Bytes(media, 0, 512)
	if err != nil {
		return nil, err
	}
	// Both counts turn into negative powers of two when they outgrow their byte.
	sectorSize := int64(le.Uint16(boot[11:]))
	v := &Volume{media: media, clusterSize: int64(boot[13]) * sectorSize}
	if boot[13] > 128 {
		v.clusterSize = sectorSize << min(-boot[13], 32)
	}
	v.recordSize = int64(boot[64]) * v.clusterSize
	if boot[64] >= 128 {
		v.recordSize = 1 << min(-boot[64], 32)
	}
	if disk.FileSystem(boot) != disk.NTFS || !powerOfTwo(v.clusterSize, maxClusterSize) || !powerOfTwo(v.recordSize, maxRecordSize) ||
		le.Uint64(boot[40:]) > disk.MaxSize/uint64(sectorSize) {
		return nil, disk.Damaged("the NTFS boot sector is damaged")
	}
	v.size = int64(le.Uint64(boot[40:])) * sectorSize
	if err = v.findMFT(le.Uint64(boot[48:])); err != nil && v.findMFT(le.Uint64(boot[56:])) != nil {
		return nil, fmt.Errorf("the NTFS volume's MFT cannot be read: %w", err)
	}
	return v, nil
}

func powerOfTwo(n, limit int64) bool {
	return n >= 256 && n <= limit && bits.OnesCount64(uint64(n)) == 1
}

// Size gives the length that the volume claims; the media of a cut-off image is shorter.
func (v *Volume) Size() int64 { return v.size }

// findMFT maps the MFT from its own entry, or that entry's mirror, at the given cluster.
func (v *Volume) findMFT(cluster uint64) error {
	v.mft = disk.Section(v.media, int64(min(cluster, disk.MaxSize/uint64(v.clusterSize)))*v.clusterSize, v.recordSize)
	own, err := v.record(mftEntry)
	if err != nil {
		return err
	}
	// The entries that continue a fragmented MFT lie in its first piece.
	if v.mft, err = v.stream(own.data, ""); err != nil {
		return err
	}
	if err = v.addExtensions(mftEntry, own); err != nil {
		return err
	}
	v.mftBitmap = own.bitmap
	v.mft, err = v.stream(own.data, "")
	return err
}

func (v *Volume) record(number int64) (*record, error) {
	raw, err := disk.Bytes(v.mft, number*v.recordSize, v.recordSize)
	if err != nil {
		return nil, err
	}
	r, err := parseRecord(raw)
	if err != nil {
		return nil, disk.Damaged("MFT entry %d is damaged: %v", number, err)
	}
	return r, nil
}

// addExtensions gives r the names and data of the entries that its attribute list points to.
func (v *Volume) addExtensions(number int64, r *record) error {
	if len(r.list) == 0 {
		return nil
	}
	stream, err := v.stream(r.list, "")
	if err != nil {
		return err
	}
	list, err := disk.Bytes(stream, 0, min(stream.Size(), maxListSize))
	if err != nil {
		return err
	}
	const minItemSize = 26
	seen := map[int64]bool{number: true}
	for ; len(list) >= minItemSize && le.Uint16(list[4:]) >= minItemSize; list = list[min(int(le.Uint16(list[4:])), len(list)):] {
		other := int64(le.Uint64(list[16:]) & (1<<48 - 1))
		if seen[other] {
			continue
		}
		seen[other] = true
		extension, err := v.record(other)
		if err != nil {
			return err
		}
		// A deleted file's extensions may have passed to another.
		if extension.base.number == number && extension.inUse == r.inUse && extension.base.meets(r.sequence, r.inUse) {
			r.links = append(r.links, extension.links...)
			r.data = append(r.data, extension.data...)
			r.bitmap = append(r.bitmap, extension.bitmap...)
			r.reparse = r.reparse || extension.reparse
		}
	}
	return nil
}

// OpenStream gives a data stream of an MFT entry; name is "" for the file's main one.
func (v *Volume) OpenStream(entry int64, name string) (disk.Media, error) {
	if entry < 0 || entry >= v.mft.Size()/v.recordSize {
		return nil, fmt.Errorf("the volume has no MFT entry %d", entry)
	}
	if entry == mftEntry && name == "" {
		return v.mft, nil
	}
	r, err := v.record(entry)
	if err != nil {
		return nil, err
	}
	listErr := v.addExtensions(entry, r)
	stream, err := v.stream(r.data, name)
	if err != nil && listErr != nil {
		return nil, listErr
	}
	return stream, err
}
