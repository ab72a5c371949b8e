package vmdk

import (
	"encoding/binary"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	compressedGrains = 1 << 16
	directoryAtEnd   = 1<<64 - 1
	maxGrainSectors  = 1 << 15
	maxTableEntries  = 1 << 16
	maxTables        = 1 << 22
	cachedTables     = 256
	// lastEmptyEntry: a table entry of 0 is a grain never written, and 1 a grain of zeros.
	lastEmptyEntry = 1
)

var le = binary.LittleEndian

// sparse is an extent that stores grains, found through a directory of tables.
type sparse struct {
	disk.Blocks
	file                  disk.Media
	descriptor, directory []byte
	perTable              int64
	compressed            bool
	tables                disk.Cache[[]byte]
}

func openSparse(file disk.Media) (*sparse, error) {
	header, err := disk.Bytes(file, 0, sector)
	if err == nil && le.Uint64(header[56:]) == directoryAtEnd {
		header, err = disk.Bytes(file, file.Size()-2*sector, sector)
	}
	if err != nil {
		return nil, err
	}
	capacity, grain, perTable := le.Uint64(header[12:]), le.Uint64(header[20:]), uint64(le.Uint32(header[44:]))
	badUnits := grain == 0 || grain > maxGrainSectors || perTable == 0 || perTable > maxTableEntries
	if string(header[:4]) != Magic || badUnits || capacity > disk.MaxSize/sector || capacity/grain/perTable > maxTables {
		return nil, disk.Damaged("the VMDK's header is damaged or cut off")
	}
	s := &sparse{file: file, perTable: int64(perTable), compressed: le.Uint32(header[8:])&compressedGrains != 0}
	s.Length, s.BlockSize, s.Decode = int64(capacity)*sector, int64(grain)*sector, s.readGrain
	inBytes := func(field []byte) int64 { return int64(min(le.Uint64(field), disk.MaxSize/sector)) * sector }
	if s.descriptor, err = disk.Bytes(file, inBytes(header[28:]), min(inBytes(header[36:]), maxDescriptorSize)); err != nil {
		return nil, err
	}
	tables := (capacity + grain*perTable - 1) / (grain * perTable)
	s.directory, err = disk.Bytes(file, inBytes(header[56:]), 4*int64(tables))
	return s, err
}

// table gives the entries of one grain table, or nil if it was never written.
func (s *sparse) table(index int64) ([]byte, error) {
	at := int64(le.Uint32(s.directory[4*index:]))
	if at <= lastEmptyEntry {
		return nil, nil
	}
	return s.tables.Get(at, cachedTables, func(at int64) ([]byte, error) { return disk.Bytes(s.file, at*sector, 4*s.perTable) })
}

func (s *sparse) readGrain(index int64, p []byte) error {
	table, err := s.table(index / s.perTable)
	if err != nil {
		return err
	}
	if table == nil || le.Uint32(table[4*(index%s.perTable):]) <= lastEmptyEntry {
		clear(p)
		return nil
	}
	offset := int64(le.Uint32(table[4*(index%s.perTable):])) * sector
	if !s.compressed {
		return disk.Fill(s.file, p, offset)
	}
	marker, err := disk.Bytes(s.file, offset, 12)
	if err != nil {
		return err
	}
	packed, err := disk.Bytes(s.file, offset+12, min(int64(le.Uint32(marker[8:])), 2*s.BlockSize))
	if err != nil {
		return err
	}
	if err := disk.Inflate(p, packed); err != nil {
		return disk.Damaged("the VMDK grain for byte %d is damaged: %v", index*s.BlockSize, err)
	}
	return nil
}

// maxStretch bounds the grains that one call of NextData joins.
const maxStretch = 1 << 14

// NextData counts a table that cannot be read as data, so that reading it fails.
func (s *sparse) NextData(offset int64) (start, end int64) {
	if offset >= s.Length {
		return s.Length, s.Length
	}
	first, index := int64(-1), offset/s.BlockSize
	for ; index*s.BlockSize < s.Length && (first < 0 || index-first < maxStretch); index++ {
		table, err := s.table(index / s.perTable)
		stored := err != nil || table != nil && le.Uint32(table[4*(index%s.perTable):]) > lastEmptyEntry
		if !stored && first >= 0 {
			break
		}
		if stored && first < 0 {
			first = index
		}
		if !stored && table == nil {
			index += s.perTable - 1 - index%s.perTable
		}
	}
	if first < 0 {
		return s.Length, s.Length
	}
	return max(first*s.BlockSize, offset), min(index*s.BlockSize, s.Length)
}
