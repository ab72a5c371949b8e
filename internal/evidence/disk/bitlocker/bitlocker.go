// Package bitlocker decrypts the volumes of Windows 7 and later, with a password, a recovery key or the clear key of a suspended volume.
//
// No maintained Go library reads this. The ciphers are those of the standard library and x/crypto.
package bitlocker

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	mark         = "-FVE-FS-"
	metadataSize = 64 << 10
	// The state of a volume that is neither being encrypted nor decrypted.
	encryptedState = 4
	// usedSpaceMark starts the GUID of a volume on which only the used space is encrypted.
	usedSpaceMark = "\x3b\x4d\xa8\x92"
	otherToolHint = "unlock it with manage-bde, dislocker or bdemount, and give the decrypted image or the mounted folder"
)

var le = binary.LittleEndian

// Volume is an encrypted volume.
type Volume struct {
	media disk.Media
	// copies are where the metadata lies, and block is the first of them that is sound.
	copies     []int64
	block      []byte
	sectorSize int64
}

// Open reads the volume's metadata.
func Open(media disk.Media) (*Volume, error) {
	boot, err := disk.Bytes(media, 0, 512)
	if err != nil {
		return nil, err
	}
	if disk.HasMagic(boot, 0, "\xeb\x52\x90") {
		return nil, disk.Faultf(otherToolHint, "the BitLocker of Windows Vista is not supported")
	}
	header := boot[160:]
	if !disk.HasMagic(boot, 3, mark) {
		header = boot[424:] // BitLocker To Go
	}
	v := &Volume{media: media, sectorSize: int64(le.Uint16(boot[11:]))}
	for field := range slices.Chunk(header[16:40], 8) {
		v.copies = append(v.copies, offsetIn(field))
		if v.block == nil {
			v.block = readBlock(media, offsetIn(field))
		}
	}
	if v.block == nil || v.sectorSize != 512 && v.sectorSize != 4096 {
		return nil, disk.Damaged("the BitLocker metadata is damaged or cut off")
	}
	// Which parts are done is then kept in a log of its own.
	if disk.HasMagic(header, 0, usedSpaceMark) && le.Uint16(v.block[12:]) != encryptedState {
		return nil, disk.Faultf(otherToolHint, "BitLocker had not finished converting the volume's used space")
	}
	return v, nil
}

func offsetIn(field []byte) int64 { return int64(min(le.Uint64(field), disk.MaxSize)) }

// readBlock gives one copy of the metadata, or nil if it is not sound.
func readBlock(media disk.Media, offset int64) []byte {
	const minSize = 64 + 48
	header, err := disk.Bytes(media, offset, 16)
	if err != nil || !disk.HasMagic(header, 0, mark) {
		return nil
	}
	size := int64(le.Uint16(header[8:])) * 16
	block, err := disk.Bytes(media, offset, size+8)
	if err != nil || size < minSize || crc32.ChecksumIEEE(block[:size]) != le.Uint32(block[size+4:]) {
		return nil
	}
	return block[:max(minSize, min(size, 64+int64(le.Uint32(block[64:]))))]
}

// entries gives the role and content of those entries in a list whose value is of one kind and at least minSize long.
func entries(list []byte, kind uint16, minSize int) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for rest := list; len(rest) >= 8; {
			size := int(le.Uint16(rest))
			if size < 8 || size > len(rest) {
				return
			}
			if le.Uint16(rest[4:]) == kind && size-8 >= minSize && !yield(le.Uint16(rest[2:]), rest[8:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (v *Volume) entries(kind uint16, minSize int) iter.Seq2[uint16, []byte] {
	return entries(v.block[64+48:], kind, minSize)
}

// Method names the cipher, as libbde does.
func (v *Volume) Method() string { return methods[v.method()].name }

func (v *Volume) method() uint16 { return le.Uint16(v.block[64+36:]) }

// Unlock gives the decrypted volume, or nil if none of the passwords opens it.
func (v *Volume) Unlock(passwords []string) (disk.Media, error) {
	s, err := v.sectors(passwords)
	if s == nil {
		return nil, err
	}
	return v.arrange(s), nil
}

// arrange puts the first sectors back from where BitLocker moved them, and blanks its own areas as Windows does.
func (v *Volume) arrange(s *sectors) disk.Media {
	moved := disk.Extent{Start: offsetIn(v.block[56:]), Length: int64(le.Uint32(v.block[28:])) * v.sectorSize}
	blanks := []disk.Extent{moved, {Start: s.Size()}}
	for _, offset := range v.copies {
		blanks = append(blanks, disk.Extent{Start: offset, Length: metadataSize})
	}
	slices.SortFunc(blanks, func(a, b disk.Extent) int { return cmp.Compare(a.Start, b.Start) })
	extents, at := []disk.Extent{{Length: moved.Length, Source: s, Offset: moved.Start}}, moved.Length
	for _, blank := range blanks {
		if blank.Start > at {
			extents = append(extents, disk.Extent{Start: at, Length: blank.Start - at, Source: s, Offset: at})
		}
		at = max(at, blank.Start+blank.Length)
	}
	return disk.NewMap(s.Size(), extents)
}
