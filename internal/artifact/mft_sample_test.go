package artifact

import (
	"encoding/binary"
	"slices"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// mftSlot describes an entry of a hand-built table.
type mftSlot struct {
	sequence, flags uint16
	base            uint64
	attributes      [][]byte
}

const (
	mftFile   = 1
	mftFolder = 3
	mftFreed  = 0
)

func mftRef(entry, sequence uint64) uint64 { return sequence<<48 | entry }

func mftAttribute(kind uint32, name string, content []byte) []byte {
	a := append(make([]byte, 24), wintype.EncodeUTF16(name)...)
	a[9], a[10], a[20] = byte(len(name)), 24, byte(len(a))
	binary.LittleEndian.PutUint32(a[16:], uint32(len(content)))
	a = append(a, content...)
	a = append(a, make([]byte, -len(a)&7)...)
	binary.LittleEndian.PutUint64(a, uint64(len(a))<<32|uint64(kind))
	return a
}

func mftNonResident(kind uint32, size uint64) []byte {
	a := mftAttribute(kind, "", make([]byte, 48))
	a[8] = 1
	clear(a[16:])
	binary.LittleEndian.PutUint64(a[48:], size)
	return a
}

func mftName(parent uint64, name string, namespace byte) []byte {
	b := binary.LittleEndian.AppendUint64(nil, parent)
	b = append(append(b, make([]byte, 56)...), byte(len(name)), namespace)
	return mftAttribute(0x30, "", append(b, wintype.EncodeUTF16(name)...))
}

func mftList(entries ...uint64) []byte {
	var list []byte
	for _, entry := range entries {
		item := make([]byte, 32)
		item[4] = 32
		binary.LittleEndian.PutUint64(item[16:], mftRef(entry, 1))
		list = append(list, item...)
	}
	return mftAttribute(0x20, "", list)
}

func mftTable(entrySize int, slots map[int]mftSlot) (table []byte) {
	for number, s := range slots {
		table = append(table, make([]byte, max(0, (number+1)*entrySize-len(table)))...)
		b, put := table[number*entrySize:][:entrySize], binary.LittleEndian.PutUint16
		copy(b, "FILE\x30")
		b[6], b[20], b[48] = byte(entrySize/512+1), 72, 0x77
		put(b[16:], s.sequence)
		put(b[22:], s.flags)
		put(b[28:], uint16(entrySize))
		put(b[44:], uint16(number))
		binary.LittleEndian.PutUint64(b[32:], s.base)
		copy(b[72:], append(slices.Concat(s.attributes...), 0xff, 0xff, 0xff, 0xff))
		for i := 1; i <= entrySize/512; i++ {
			copy(b[48+2*i:], b[512*i-2:512*i])
			put(b[512*i-2:], 0x77)
		}
	}
	return table
}

// mftSampleURL is long enough to cross the end of a sector.
var mftSampleURL = "https://example.com/" + string(slices.Repeat([]byte("x"), 400))

func mftSample(entrySize int) []byte {
	root, folder := mftRef(5, 5), mftRef(6, 2)
	named := func(sequence, flags uint16, parent uint64, name string, more ...[]byte) mftSlot {
		return mftSlot{sequence, flags, 0, append(more, mftName(parent, name, 1))}
	}
	zone := mftAttribute(0x80, "Zone.Identifier",
		[]byte("[ZoneTransfer]\r\nZoneId=3\r\nReferrerUrl=https://example.org/?a=b\r\nHostUrl="+mftSampleURL+"\r\n"))
	return mftTable(entrySize, map[int]mftSlot{
		0:  named(1, mftFile, root, "$MFT"),
		5:  named(5, mftFolder, root, "."),
		6:  named(2, mftFolder, root, "new"),
		7:  named(1, mftFile, folder, "download.exe", mftName(folder, "DOWNLO~1.EXE", 2), zone),
		8:  named(2, mftFreed|2, mftRef(6, 1), "lost"),
		9:  named(2, mftFreed, mftRef(8, 1), "orphan.txt"),
		10: named(2, mftFreed|2, root, "gone"),
		11: named(2, mftFreed, mftRef(10, 1), "deleted.txt"),
		12: named(1, mftFile, root, "link1", mftList(12, 13, 13, 7)),
		13: {1, mftFile, mftRef(12, 1), [][]byte{mftName(folder, "link2", 0), mftNonResident(0x80, 1<<33)}},
		14: {1, mftFolder, 0, [][]byte{mftNonResident(0x20, 4096)}},
		15: {1, mftFile, mftRef(14, 1), [][]byte{mftName(root, "far", 1)}},
		16: {2, mftFreed, mftRef(14, 1), [][]byte{mftName(root, "stale", 1)}},
		17: named(1, mftFile, mftRef(14, 1), "below"),
		18: named(1, mftFolder, mftRef(18, 1), "loop"),
		19: named(1, mftFile, mftRef(7, 1), "under a file"),
	})
}
