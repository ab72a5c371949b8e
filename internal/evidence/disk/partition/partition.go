// Package partition reads MBR and GPT partition tables.
package partition

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// Table is a disk's partitions, in the order in which it lists them.
type Table struct {
	Scheme     string // "MBR", "GPT", or "" if the disk has no table
	Partitions []Partition
}

// Partition is a stretch of a disk, in bytes.
type Partition struct {
	Start, Length int64
	// Service names the purpose of a partition that holds no user's data, such as "EFI system"; else it is "".
	Service string
}

// LostHint is the advice for a disk whose table does not list all that it may hold.
const LostHint = "search it for lost partitions with TestDisk"

const (
	maxPartitions = 256
	maxEntryBytes = 1 << 20
	protective    = 0xee
)

var (
	le          = binary.LittleEndian
	sectorSizes = []int64{512, 4096}
	mbrServices = map[byte]string{0x12: "maker's service", 0x27: "recovery", 0x82: "swap", 0x84: "hibernation",
		0xde: "maker's service", 0xef: "EFI system"}
	// gptServices is keyed by the first field of the type GUID.
	gptServices = map[uint32]string{0xc12a7328: "EFI system", 0xe3c9e316: "Microsoft reserved", 0xde94bba4: "recovery",
		0x21686148: "BIOS boot", 0x0657fd6d: "swap", 0x5808c8aa: "dynamic disk metadata"}
)

type mbrEntry struct {
	kind          byte
	start, length int64 // in sectors
}

func (e mbrEntry) extended() bool { return e.kind == 0x05 || e.kind == 0x0f || e.kind == 0x85 }

// mbrEntries gives the used entries of a boot record, or nil if sector is none.
func mbrEntries(sector []byte) []mbrEntry {
	if len(sector) < 512 || le.Uint16(sector[510:]) != 0xaa55 {
		return nil
	}
	var entries []mbrEntry
	for raw := range slices.Chunk(sector[446:510], 16) {
		if raw[0]&0x7f != 0 {
			return nil
		}
		if e := (mbrEntry{raw[4], int64(le.Uint32(raw[8:])), int64(le.Uint32(raw[12:]))}); e.kind != 0 && e.start != 0 && e.length != 0 {
			entries = append(entries, e)
		}
	}
	return entries
}

// Starts reports whether head is the start of a partitioned disk.
func Starts(head []byte) bool { return mbrEntries(head) != nil || disk.HasMagic(head, 512, "EFI PART") }

// Read gives the table of media. With an error come the partitions that were found despite it.
func Read(media disk.Media) (Table, error) {
	head, err := disk.Head(media)
	if err != nil {
		return Table{}, err
	}
	entries := mbrEntries(head)
	if disk.FileSystem(head) != "" && entries == nil {
		return Table{}, nil
	}
	// A disk that was given an MBR may keep an old GPT's spare, so the MBR decides.
	isGPT := slices.ContainsFunc(entries, func(e mbrEntry) bool { return e.kind == protective })
	if entries != nil && !isGPT {
		return readMBR(media, entries)
	}
	for _, size := range sectorSizes {
		if partitions, ok := readGPT(media, size, size); ok {
			return Table{"GPT", partitions}, nil
		}
		if partitions, ok := readGPT(media, media.Size()/size*size-size, size); ok {
			return Table{"GPT", partitions}, disk.Damaged("the start of the disk is damaged or wiped; its partitions were found from the spare GPT")
		}
	}
	if Starts(head) {
		return Table{Scheme: "GPT"}, disk.Damaged("both copies of the GPT are damaged or cut off")
	}
	return Table{}, nil
}

// Remains reports whether media that starts with zeros shows elsewhere that it is a disk or a volume.
func Remains(media disk.Media) bool {
	for _, offset := range []int64{
		63 * 512, 1 << 20, // a first partition
		8 << 20, 128<<20 - 1024, media.Size() / 4, // the first spare superblock of ext and of XFS
		media.Size() - 4096, media.Size() - 512, // the spare GPT or NTFS boot sector
	} {
		head, err := disk.Bytes(media, offset, min(disk.HeadSize, media.Size()-offset))
		if err == nil && (disk.FileSystem(head) != "" || disk.HasMagic(head, 0, "EFI PART")) {
			return true
		}
	}
	return false
}

// readMBR finds the sector size, which an MBR does not record, by where a file system starts.
func readMBR(media disk.Media, entries []mbrEntry) (Table, error) {
	for _, size := range sectorSizes {
		table, err := readMBRAt(media, entries, size)
		if slices.ContainsFunc(table.Partitions, func(p Partition) bool {
			head, err := disk.Bytes(media, p.Start, disk.HeadSize)
			return err == nil && disk.FileSystem(head) != ""
		}) {
			return table, err
		}
	}
	return readMBRAt(media, entries, sectorSizes[0])
}

func readMBRAt(media disk.Media, entries []mbrEntry, size int64) (Table, error) {
	table := Table{Scheme: "MBR"}
	add := func(e mbrEntry, base int64) {
		if !e.extended() {
			table.Partitions = append(table.Partitions, Partition{(base + e.start) * size, e.length * size, mbrServices[e.kind]})
		}
	}
	for _, e := range entries {
		add(e, 0)
	}
	index := slices.IndexFunc(entries, mbrEntry.extended)
	if index < 0 {
		return table, nil
	}
	seen := map[int64]bool{}
	for at := entries[index].start; at != 0; {
		if seen[at] || len(seen) == maxPartitions {
			return table, disk.Damaged("the chain of extended partitions does not end")
		}
		seen[at] = true
		sector, err := disk.Bytes(media, at*size, 512)
		if err != nil {
			return table, err
		}
		if le.Uint16(sector[510:]) != 0xaa55 {
			return table, disk.Faultf(LostHint, "the chain of extended partitions is broken at byte %d", at*size)
		}
		var next int64
		for _, e := range mbrEntries(sector) {
			add(e, at)
			if e.extended() {
				next = entries[index].start + e.start
			}
		}
		at = next
	}
	return table, nil
}

func readGPT(media disk.Media, offset, sectorSize int64) ([]Partition, bool) {
	header, err := disk.Bytes(media, offset, 512)
	if err != nil || string(header[:8]) != "EFI PART" {
		return nil, false
	}
	length, sum := le.Uint32(header[12:]), le.Uint32(header[16:])
	clear(header[16:20])
	lastSector := uint64(disk.MaxSize / sectorSize)
	at, count, entrySize := le.Uint64(header[72:]), uint64(le.Uint32(header[80:])), uint64(le.Uint32(header[84:]))
	sane := entrySize >= 128 && count*entrySize <= maxEntryBytes && at <= lastSector
	if !sane || length > 512 || crc32.ChecksumIEEE(header[:length]) != sum {
		return nil, false
	}
	entries, err := disk.Bytes(media, int64(at)*sectorSize, int64(count*entrySize))
	if err != nil || crc32.ChecksumIEEE(entries) != le.Uint32(header[88:]) {
		return nil, false
	}
	var partitions []Partition
	for entry := range slices.Chunk(entries, int(entrySize)) {
		first, last := le.Uint64(entry[32:]), le.Uint64(entry[40:])
		if le.Uint64(entry)|le.Uint64(entry[8:]) != 0 && first <= last && last < lastSector {
			partitions = append(partitions, Partition{int64(first) * sectorSize, int64(last-first+1) * sectorSize, gptServices[le.Uint32(entry)]})
		}
	}
	return partitions, len(partitions) <= maxPartitions
}
