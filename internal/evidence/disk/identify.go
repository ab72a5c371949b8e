package disk

import (
	"bytes"
	"encoding/binary"
)

// What FileSystem calls the volumes that callers treat apart.
const (
	NTFS      = "NTFS"
	BitLocker = "BitLocker"
	LUKS      = "LUKS"
	Ext       = "ext"
	XFS       = "XFS"
	LVM       = "LVM"
	Swap      = "swap"
)

var signatures = []struct {
	offset      int
	magic, name string
}{
	{3, "NTFS    ", NTFS},
	{3, "-FVE-FS-", BitLocker},
	// BitLocker To Go looks like FAT32 but for this GUID.
	{424, "\x3b\xd6\x67\x49\x29\x2e\xd8\x4a\x83\x99\xf6\xa3\x39\xe3\xd0\x01", BitLocker},
	{0, "LUKS\xba\xbe", LUKS},
	{3, "EXFAT   ", "exFAT"},
	{3, "ReFS\x00\x00\x00\x00", "ReFS"},
	{0, "XFSB\x00", XFS},
	{32, "NXSB\x00", "APFS"},
	{512, "LABELONE", LVM},
	{1024, "H+\x00\x04", "HFS+"},
	{1024, "HX\x00\x05", "HFS+"},
	{4086, "SWAPSPACE2", Swap},
}

// HeadSize is how much of a volume FileSystem needs.
const HeadSize = 4096

// Head gives the first HeadSize bytes of media, or all that it has.
func Head(media Media) ([]byte, error) {
	if media.Size() == 0 {
		return nil, nil
	}
	return Bytes(media, 0, min(HeadSize, media.Size()))
}

// HasMagic reports whether head holds magic at offset.
func HasMagic(head []byte, offset int, magic string) bool {
	return len(head) > offset && bytes.HasPrefix(head[offset:], []byte(magic))
}

// FileSystem names the file system that starts with head, or gives "".
func FileSystem(head []byte) string {
	at := func(offset int, magic string) bool { return HasMagic(head, offset, magic) }
	for _, s := range signatures {
		if at(s.offset, s.magic) {
			return s.name
		}
	}
	if at(510, "\x55\xaa") && (at(54, "FAT1") || at(54, "FAT ") || at(82, "FAT32")) {
		return "FAT"
	}
	// Two bytes of magic would match one file in 65,536, so the block size and revision must be sane too.
	le := binary.LittleEndian
	if len(head) >= 2048 && at(1080, "\x53\xef") && le.Uint32(head[1048:]) <= 6 && le.Uint32(head[1100:]) <= 1 {
		return Ext
	}
	return ""
}
