package unixfs

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	extRoot = 2
	// Features that a reader must know.
	extRecover, extMetaGroups, ext64Bit = 0x4, 0x10, 0x80
	extKnownFeatures                    = 0x3e7d6
	// An inode's flags.
	extEncrypted, extExtents, extInline = 0x800, 0x80000, 0x10000000

	extMaxTreeDepth = 5
	extDirectBlocks = 12
)

var le = binary.LittleEndian

type ext struct {
	media                                   disk.Media
	super                                   []byte
	blockSize, blocks                       int64
	inodeSize, inodesPerGroup, describeSize int64
	tables                                  disk.Cache[int64]
}

// OpenExt reads the superblock of ext2, ext3 or ext4.
func OpenExt(media disk.Media) (*Volume, error) {
	super, err := disk.Bytes(media, 1024, 1024)
	if err != nil {
		return nil, err
	}
	e := &ext{media: media, super: super, inodeSize: 128, describeSize: 32}
	e.blocks, e.blockSize, e.inodesPerGroup = e.field(4), 1024<<min(e.field(24), 32), e.field(40)
	features := e.field(96)
	if e.field(76) > 0 {
		e.inodeSize = int64(le.Uint16(super[88:]))
	}
	if features&ext64Bit != 0 {
		e.blocks, e.describeSize = e.blocks|min(e.field(336), 1<<30)<<32, int64(le.Uint16(super[254:]))
	}
	sane := powerOfTwo(e.blockSize, 1024, 64<<10) && powerOfTwo(e.inodeSize, 128, e.blockSize) && powerOfTwo(e.describeSize, 32, 1024)
	if !sane || e.inodesPerGroup == 0 || e.blocks > disk.MaxSize/e.blockSize {
		return nil, disk.Faultf("try e2fsck -b on a copy, which reads a spare one", "the ext superblock is damaged")
	}
	if unknown := features &^ extKnownFeatures; unknown != 0 {
		return nil, disk.Faultf(mountHint, "the ext file system has features that are not supported (%#x)", unknown)
	}
	return &Volume{
		UUID: uuid(super[104:]), Label: label(super[120:136]), Size: e.blocks * e.blockSize, Dirty: features&extRecover != 0,
		root: extRoot, inode: e.inode,
	}, nil
}

func (e *ext) field(offset int) int64 { return int64(le.Uint32(e.super[offset:])) }

// hasSpare reports whether a group starts with a copy of the superblock.
func (e *ext) hasSpare(group int64) bool {
	const sparse, twoSpares = 0x1, 0x200
	if e.field(92)&twoSpares != 0 {
		return group == e.field(588) || group == e.field(592)
	}
	return e.field(100)&sparse == 0 || slices.ContainsFunc([]int64{3, 5, 7}, func(base int64) bool {
		power := int64(1)
		for power < group {
			power *= base
		}
		return power == group
	})
}

// inodeTable gives the offset of a group's inodes.
func (e *ext) inodeTable(group int64) (int64, error) {
	perBlock := e.blockSize / e.describeSize
	index := group / perBlock
	block := 1024/e.blockSize + 1 + index
	// A volume that has grown keeps the later descriptors in the first group that each block of them describes.
	if e.field(96)&extMetaGroups != 0 && index > 0 && index >= e.field(260) {
		block = e.field(20) + index*perBlock*e.field(32)
		if e.hasSpare(index * perBlock) {
			block++
		}
	}
	descriptor, err := disk.Bytes(e.media, block*e.blockSize+group%perBlock*e.describeSize, e.describeSize)
	if err != nil {
		return 0, err
	}
	table := uint64(le.Uint32(descriptor[8:]))
	if len(descriptor) >= 64 {
		table |= uint64(le.Uint32(descriptor[40:])) << 32
	}
	if table == 0 || table >= uint64(e.blocks) {
		return 0, disk.Damaged("the descriptor of block group %d is damaged", group)
	}
	return int64(table) * e.blockSize, nil
}

func (e *ext) inode(number uint64) (*inode, error) {
	if number == 0 || number > uint64(e.field(0)) {
		return nil, disk.Damaged("there is no inode %d", number)
	}
	const cachedGroups = 4096
	index := int64(number - 1)
	table, err := e.tables.Get(index/e.inodesPerGroup, cachedGroups, e.inodeTable)
	if err != nil {
		return nil, err
	}
	raw, err := disk.Bytes(e.media, table+index%e.inodesPerGroup*e.inodeSize, e.inodeSize)
	if err != nil {
		return nil, err
	}
	size, flags, links := uint64(le.Uint32(raw[4:]))|uint64(le.Uint32(raw[108:]))<<32, le.Uint32(raw[32:]), le.Uint16(raw[26:])
	if le.Uint16(raw) == 0 || links == 0 || size > disk.MaxSize {
		return nil, disk.Damaged("inode %d is damaged or not in use", number)
	}
	n := &inode{mode: le.Uint16(raw), size: int64(size), modified: extModified(raw), encrypted: flags&extEncrypted != 0}
	if n.kind() == fs.ModeSymlink && size < 60 {
		n.target = string(raw[40:][:size])
	}
	n.content = func() (disk.Media, error) { return e.content(raw, flags, n.size) }
	n.entries = func(visit visitor) error {
		content, err := n.content()
		if err != nil {
			return err
		}
		decode := func(block []byte) error { return extEntries(block, visit) }
		if flags&extInline != 0 {
			return eachBlock(content, 4, n.size, max(n.size-4, 1), decode) // it starts with its parent's number
		}
		if n.size == 0 {
			return errEntry
		}
		return eachBlock(content, 0, n.size, e.blockSize, decode)
	}
	return n, nil
}

func extModified(raw []byte) time.Time {
	var extra uint32 // nanoseconds, above two more bits of seconds
	if len(raw) > 128 && le.Uint16(raw[128:]) >= 12 {
		extra = le.Uint32(raw[136:])
	}
	return time.Unix(int64(int32(le.Uint32(raw[16:])))+int64(extra&3)<<32, int64(extra>>2)).UTC()
}

// extEntries reads a block as a plain list. The nodes of a folder's index and its checksum pass for unused entries.
func extEntries(block []byte, visit visitor) error {
	for len(block) > 0 {
		if len(block) < 8 {
			return errEntry
		}
		number, length, nameLength := le.Uint32(block), int(le.Uint16(block[4:])), int(block[6])
		if length == 0xffff {
			length++
		}
		if length < 8+nameLength || length > len(block) {
			return errEntry
		}
		if name := block[8:][:nameLength]; number != 0 {
			if nameLength == 0 || bytes.IndexByte(name, 0) >= 0 {
				return errEntry
			}
			visit(name, uint64(number))
		}
		block = block[length:]
	}
	return nil
}

func (e *ext) content(raw []byte, flags uint32, size int64) (disk.Media, error) {
	root, m := raw[40:100], &blockMap{media: e.media, blockSize: e.blockSize, blocks: e.blocks}
	var err error
	switch {
	case flags&extInline != 0:
		stored := slices.Concat(root, extInlineTail(raw))
		if size > int64(len(stored)) {
			return nil, errMap
		}
		return bytes.NewReader(stored[:size]), nil
	case flags&extExtents != 0:
		err = extTree(m, root, min(le.Uint16(root[6:]), extMaxTreeDepth))
	default:
		err = extPointers(m, root[:4*extDirectBlocks], 0, 1)
		// Then come a block of pointers, a block of such blocks, and a block of those.
		logical, span := int64(extDirectBlocks), int64(1)
		for rest := root[4*extDirectBlocks:]; len(rest) > 0 && err == nil; rest = rest[4:] {
			span *= e.blockSize / 4
			err = extPointers(m, rest[:4], logical, span)
			logical += span
		}
	}
	return disk.NewMap(size, m.extents), err
}

// extInlineTail gives the attribute system.data, in which a small file goes on.
func extInlineTail(raw []byte) []byte {
	const attributesMark, systemIndex = 0xea020000, 7
	if len(raw) <= 128 {
		return nil
	}
	area := raw[min(128+int(le.Uint16(raw[128:])), len(raw)):]
	if len(area) < 4 || le.Uint32(area) != attributesMark {
		return nil
	}
	area = area[4:]
	for entry := area; len(entry) >= 20 && le.Uint32(entry) != 0; entry = entry[min((16+int(entry[0])+3)&^3, len(entry)):] {
		start, length := int64(le.Uint16(entry[2:])), int64(le.Uint32(entry[8:]))
		if entry[0] == 4 && entry[1] == systemIndex && string(entry[16:20]) == "data" && start+length <= int64(len(area)) {
			return area[start:][:length]
		}
	}
	return nil
}

func extTree(m *blockMap, node []byte, depth uint16) error {
	const mark, entrySize, maxWritten = 0xf30a, 12, 1 << 15
	count := int(le.Uint16(node[2:]))
	if le.Uint16(node) != mark || le.Uint16(node[6:]) != depth || (count+1)*entrySize > len(node) {
		return errMap
	}
	for entry := range slices.Chunk(node[entrySize:][:count*entrySize], entrySize) {
		if depth > 0 {
			child, err := m.node(int64(le.Uint32(entry[4:])) | int64(le.Uint16(entry[8:]))<<32)
			if err == nil {
				err = extTree(m, child, depth-1)
			}
			if err != nil {
				return err
			}
			continue
		}
		length, physical := int64(le.Uint16(entry[4:])), int64(le.Uint16(entry[6:]))<<32|int64(le.Uint32(entry[8:]))
		written := length <= maxWritten
		if !written {
			length -= maxWritten
		}
		if err := m.add(int64(le.Uint32(entry)), physical, length, written); err != nil {
			return err
		}
	}
	return nil
}

// extPointers follows the older kind of map, in which each pointer stands for span blocks.
func extPointers(m *blockMap, pointers []byte, logical, span int64) (err error) {
	for ; len(pointers) > 0 && err == nil; pointers, logical = pointers[4:], logical+span {
		switch physical := int64(le.Uint32(pointers)); {
		case physical == 0:
		case span == 1:
			err = m.add(logical, physical, 1, true)
		default:
			var block []byte
			if block, err = m.node(physical); err == nil {
				err = extPointers(m, block, logical, span/(m.blockSize/4))
			}
		}
	}
	return err
}
