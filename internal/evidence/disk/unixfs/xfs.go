package unixfs

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	// The forms of an inode's data.
	xfsLocal, xfsExtents, xfsTree = 1, 2, 3
	// An inode's second set of flags.
	xfsBigTime, xfsWideCount = 0x8, 0x10

	xfsKnownFeatures = 0x1ff
	xfsRecordSize    = 16
	xfsMaxTreeDepth  = 9
)

var (
	be         = binary.BigEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

type xfs struct {
	media                          disk.Media
	blockSize, blocks, groupBlocks int64
	inodeSize, folderBlockSize     int64
	groupBits, inodeBits           byte
	hasChecksums, hasFileTypes     bool
}

// OpenXFS reads the superblock of XFS, version 4 or 5.
func OpenXFS(media disk.Media) (*Volume, error) {
	super, err := disk.Bytes(media, 0, 512)
	if err != nil {
		return nil, err
	}
	version := be.Uint16(super[100:]) & 0xf
	x := &xfs{
		media: media, blockSize: int64(be.Uint32(super[4:])), blocks: int64(min(be.Uint64(super[8:]), disk.MaxSize)),
		groupBlocks: int64(be.Uint32(super[84:])), inodeSize: int64(be.Uint16(super[104:])),
		inodeBits: super[123], groupBits: super[124], hasChecksums: version == 5,
	}
	x.folderBlockSize = x.blockSize << min(super[192], 16)
	x.hasFileTypes = x.hasChecksums && be.Uint32(super[216:])&1 != 0 || be.Uint32(super[200:])&0x200 != 0
	sane := powerOfTwo(x.blockSize, 512, 64<<10) && powerOfTwo(x.inodeSize, 256, 2048) && x.inodeSize<<x.inodeBits == x.blockSize
	if !sane || x.folderBlockSize > 64<<10 || x.blocks > disk.MaxSize/x.blockSize || x.groupBlocks == 0 || x.groupBits > 32 {
		return nil, disk.Faultf("try xfs_repair on a copy, which looks for a spare one", "the XFS superblock is damaged")
	}
	if version != 4 && version != 5 || x.hasChecksums && be.Uint32(super[216:])&^xfsKnownFeatures != 0 {
		return nil, disk.Faultf(mountHint, "the XFS file system has a version or features that are not supported")
	}
	return &Volume{
		UUID: uuid(super[32:]), Label: label(super[108:120]), Size: x.blocks * x.blockSize, root: be.Uint64(super[56:]), inode: x.inode,
	}, nil
}

// physical turns a block's number, which is its group above its place in that, into a count from the start.
func (x *xfs) physical(number uint64) int64 {
	group := min(number>>x.groupBits, uint64(x.blocks/x.groupBlocks+1))
	return int64(group)*x.groupBlocks + int64(number&(1<<x.groupBits-1))
}

// isSound checks the CRC that a structure keeps at offset.
func (x *xfs) isSound(raw []byte, offset int) bool {
	if !x.hasChecksums {
		return true
	}
	sum := crc32.Update(crc32.Checksum(raw[:offset], castagnoli), castagnoli, make([]byte, 4))
	return crc32.Update(sum, castagnoli, raw[offset+4:]) == le.Uint32(raw[offset:])
}

// xfsFork is the part of an inode that holds its data, or says where that is.
type xfsFork struct {
	form    byte
	stored  []byte
	extents uint64
}

func (x *xfs) inode(number uint64) (*inode, error) {
	offset := x.physical(number>>x.inodeBits)*x.blockSize + int64(number&(1<<x.inodeBits-1))*x.inodeSize
	raw, err := disk.Bytes(x.media, offset, x.inodeSize)
	if err != nil {
		return nil, err
	}
	if string(raw[:2]) != "IN" || be.Uint16(raw[2:]) == 0 || be.Uint64(raw[56:]) > disk.MaxSize || !x.isSound(raw, 100) {
		return nil, disk.Damaged("inode %d is damaged or not in use", number)
	}
	n := &inode{mode: be.Uint16(raw[2:]), size: int64(be.Uint64(raw[56:]))}
	fork, flags := xfsFork{raw[5], raw[100:], uint64(be.Uint32(raw[76:]))}, uint64(0)
	if x.hasChecksums {
		fork.stored, flags = raw[176:], be.Uint64(raw[120:])
	}
	if attributes := 8 * int(raw[82]); attributes > 0 {
		fork.stored = fork.stored[:min(attributes, len(fork.stored))]
	}
	if n.kind() == fs.ModeSymlink && fork.form == xfsLocal && n.size <= int64(len(fork.stored)) {
		n.target = string(fork.stored[:n.size])
	}
	if flags&xfsWideCount != 0 {
		fork.extents = be.Uint64(raw[24:])
	}
	n.modified = time.Unix(int64(int32(be.Uint32(raw[40:]))), int64(be.Uint32(raw[44:]))).UTC()
	if nanoseconds := be.Uint64(raw[40:]); flags&xfsBigTime != 0 {
		n.modified = time.Unix(int64(nanoseconds/1e9)-1<<31, int64(nanoseconds%1e9)).UTC()
	}
	n.content = func() (disk.Media, error) {
		if realTime := be.Uint16(raw[90:])&1 != 0; realTime {
			return nil, disk.Faultf(mountHint, "the file lies on the XFS real-time device")
		}
		extents, err := x.extents(fork)
		return disk.NewMap(n.size, extents), err
	}
	n.entries = func(visit visitor) error { return x.entries(fork, n.size, visit) }
	return n, nil
}

func (x *xfs) extents(fork xfsFork) ([]disk.Extent, error) {
	m, err := &blockMap{media: x.media, blockSize: x.blockSize, blocks: x.blocks}, errMap
	switch depth := be.Uint16(fork.stored); {
	case fork.form == xfsExtents:
		err = x.addNode(m, fork.stored, fork.extents, 0)
	case fork.form == xfsTree && depth > 0 && depth <= xfsMaxTreeDepth:
		err = x.addNode(m, fork.stored[4:], uint64(be.Uint16(fork.stored[2:])), depth)
	}
	return m.extents, err
}

// addNode takes what follows a node's header: extents or, above the leaves, room for keys and then as much for pointers.
func (x *xfs) addNode(m *blockMap, body []byte, count uint64, depth uint16) (err error) {
	room := len(body) / xfsRecordSize
	if count > uint64(room) {
		return errMap
	}
	for i := 0; i < int(count) && err == nil; i++ {
		if depth > 0 {
			err = x.addChild(m, be.Uint64(body[8*(room+i):]), depth-1)
			continue
		}
		// A flag of 1 bit, the place in the file in 54, the place on the disk in 52, and the length in 21.
		high, low := be.Uint64(body[i*xfsRecordSize:]), be.Uint64(body[i*xfsRecordSize+8:])
		err = m.add(int64(high<<1>>10), x.physical(high&0x1ff<<43|low>>21), int64(low&(1<<21-1)), high>>63 == 0)
	}
	return err
}

func (x *xfs) addChild(m *blockMap, number uint64, depth uint16) error {
	mark, headerSize := "BMAP", 24
	if x.hasChecksums {
		mark, headerSize = "BMA3", 72
	}
	node, err := m.node(x.physical(number))
	if err != nil {
		return err
	}
	if string(node[:4]) != mark || be.Uint16(node[4:]) != depth || !x.isSound(node, 64) {
		return errMap
	}
	return x.addNode(m, node[headerSize:], uint64(be.Uint16(node[6:])), depth)
}

func (x *xfs) entries(fork xfsFork, size int64, visit visitor) error {
	if fork.form == xfsLocal {
		return x.shortEntries(fork.stored, visit)
	}
	extents, err := x.extents(fork)
	if len(extents) == 0 {
		return errMap
	}
	// A folder has holes where blocks were freed, and its indexes lie past its size.
	content, done := disk.NewMap(size, extents), int64(0)
	for _, e := range extents {
		end := min(e.Start+e.Length, size)
		err = cmp.Or(err, eachBlock(content, max(e.Start, done), end, x.folderBlockSize, func(block []byte) error {
			return x.blockEntries(block, visit)
		}))
		done = (end + x.folderBlockSize - 1) / x.folderBlockSize * x.folderBlockSize
	}
	return err
}

// typeSize is the room for the file's type after its name.
func (x *xfs) typeSize() int {
	if x.hasFileTypes {
		return 1
	}
	return 0
}

func (x *xfs) shortEntries(stored []byte, visit visitor) error {
	numberSize := 4
	if stored[1] > 0 {
		numberSize = 8
	}
	rest := stored[min(2+numberSize, len(stored)):]
	for range stored[0] {
		if len(rest) == 0 || rest[0] == 0 || 3+int(rest[0])+x.typeSize()+numberSize > len(rest) {
			return errEntry
		}
		name := rest[3:][:rest[0]]
		rest = rest[3+len(name)+x.typeSize():]
		visit(name, be.Uint64(slices.Concat(make([]byte, 8-numberSize), rest[:numberSize])))
		rest = rest[numberSize:]
	}
	return nil
}

func (x *xfs) blockEntries(block []byte, visit visitor) error {
	const unused = 0xffff
	single, several, start, end := "XD2B", "XD2D", 16, len(block)
	if x.hasChecksums {
		single, several, start = "XDB3", "XDD3", 64
	}
	if string(block[:4]) == single { // it ends with its own index
		end -= 8 + 8*int(min(be.Uint32(block[end-8:]), 1<<16))
	} else if string(block[:4]) != several {
		return errEntry
	}
	if end < start || !x.isSound(block, 4) {
		return errEntry
	}
	for rest := block[start:end]; len(rest) >= 16; {
		inUse, length := be.Uint16(rest) != unused, int(be.Uint16(rest[2:]))
		if inUse {
			length = (9 + int(rest[8]) + x.typeSize() + 2 + 7) &^ 7
		}
		if length == 0 || length > len(rest) {
			return errEntry
		}
		if inUse {
			name := rest[9:][:rest[8]]
			if len(name) == 0 || bytes.IndexByte(name, 0) >= 0 {
				return errEntry
			}
			visit(name, be.Uint64(rest))
		}
		rest = rest[length:]
	}
	return nil
}
