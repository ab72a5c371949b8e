// Package unixfs lists and reads the live files of ext2, ext3, ext4 and XFS.
//
// They are decoded here because the Go libraries for them read a file only from its start, by its path and through one shared cursor,
// and give up a whole folder at one damaged entry. Neither journal is replayed.
package unixfs

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"math/bits"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	maxEntries     = 50_000_000
	maxFolderDepth = 256
	maxFolderSize  = 1 << 30
	maxExtents     = 1 << 22 // of one file
	mountHint      = "mount a copy read-only and give the folder"
)

// Volume is an open file system. It is safe for concurrent use.
type Volume struct {
	// UUID and Label are what an fstab knows it by.
	UUID, Label string
	// Size is the length that it claims; the media of a cut-off image is shorter.
	Size int64
	// Dirty is set if the journal is known to hold changes that were not yet written to their places.
	Dirty bool

	root  uint64
	inode func(number uint64) (*inode, error)
}

// inode is a file or folder.
type inode struct {
	mode      uint16
	size      int64
	modified  time.Time
	encrypted bool
	target    string
	content   func() (disk.Media, error)
	// entries visits a folder's names. With an error about damage, it has visited all that it could.
	entries func(visit visitor) error
}

type visitor func(name []byte, number uint64)

func (n *inode) kind() fs.FileMode {
	switch n.mode >> 12 {
	case 4:
		return fs.ModeDir
	case 8:
		return 0
	case 10:
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}

// File is one name of anything but a folder.
type File struct {
	Path     string
	Inode    uint64
	Kind     fs.FileMode // 0 for a regular file
	Size     int64
	Modified time.Time
	// Encrypted marks a file, or a whole folder, that the file system itself encrypts.
	Encrypted bool
	// Target is that of a symbolic link, if it is short enough to lie in the inode.
	Target string
}

// OpenInode gives the content of a regular file.
func (v *Volume) OpenInode(number uint64) (disk.Media, error) {
	n, err := v.inode(number)
	if err != nil {
		return nil, err
	}
	if n.kind() != 0 {
		return nil, fmt.Errorf("inode %d is not a regular file", number)
	}
	return n.content()
}

type lister struct {
	*Volume
	ctx     context.Context
	files   []File
	folders map[uint64]bool
	// room is what the folders not yet read can take up. It ends the listing of crafted ones that share their blocks.
	room    int64
	entries int
	damaged int
	first   error
}

// List walks the folders. With an error about damage come the files that could be reached.
func (v *Volume) List(ctx context.Context) ([]File, error) {
	l := &lister{Volume: v, ctx: ctx, folders: map[uint64]bool{}, room: v.Size}
	l.add("", v.root, 0)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case l.entries > maxEntries:
		return l.files, disk.Faultf(mountHint, "it holds more than %d files", maxEntries)
	case l.damaged > 0:
		return l.files, fmt.Errorf("the file system is damaged, and %d of its files and folders cannot be read; the first is %w",
			l.damaged, l.first)
	}
	return l.files, nil
}

func (l *lister) fail(path string, err error) {
	if l.damaged++; l.first == nil {
		l.first = fmt.Errorf("/%s: %w", path, err)
	}
}

func (l *lister) add(path string, number uint64, depth int) {
	if l.entries++; l.entries > maxEntries || l.ctx.Err() != nil {
		return
	}
	n, err := l.inode(number)
	switch {
	case err != nil:
	case n.kind() == fs.ModeDir && !n.encrypted:
		err = l.addFolder(path, number, n, depth)
	case depth == 0:
		err = disk.Damaged("the root is no folder")
	default:
		l.files = append(l.files, File{path, number, n.kind(), n.size, n.modified, n.encrypted, n.target})
	}
	if err != nil {
		l.fail(path, err)
	}
}

func (l *lister) addFolder(path string, number uint64, n *inode, depth int) error {
	if l.folders[number] || depth > maxFolderDepth || n.size > min(l.room, maxFolderSize) {
		return disk.Damaged("the folder lies in itself, too deep, or is larger than it can be")
	}
	l.folders[number], l.room = true, l.room-n.size
	if depth > 0 {
		path += "/"
	}
	return n.entries(func(name []byte, number uint64) {
		if text := string(name); text != "." && text != ".." {
			l.add(path+strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "/", "%2F"), number, depth+1)
		}
	})
}

var errEntry = disk.Damaged("an entry of the folder is malformed")

// eachBlock decodes the blocks of a folder from start to end, and gives the first error.
func eachBlock(content disk.Media, start, end, size int64, decode func(block []byte) error) (first error) {
	const maxFailures = 64
	block := make([]byte, size)
	for failures := 0; start < end && failures < maxFailures; start += size {
		err := disk.Fill(content, block, start)
		if err == nil {
			err = decode(block)
		}
		if err != nil {
			if failures++; first == nil {
				first = err
			}
		}
	}
	return first
}

// blockMap gathers the extents of one file, in order.
type blockMap struct {
	media             disk.Media
	blockSize, blocks int64
	extents           []disk.Extent
	end               int64
	nodes             map[int64]bool
}

var errMap = disk.Damaged("the list of the file's blocks is damaged")

// add places count blocks. Those that were reserved but never written read as zeros.
func (m *blockMap) add(logical, physical, count int64, written bool) error {
	outside := physical <= 0 || physical > m.blocks-count || logical > disk.MaxSize/m.blockSize
	if outside || count <= 0 || logical < m.end || len(m.extents) == maxExtents {
		return errMap
	}
	m.end = logical + count
	e := disk.Extent{Start: logical * m.blockSize, Length: count * m.blockSize, Source: m.media, Offset: physical * m.blockSize}
	switch last := len(m.extents) - 1; {
	case !written:
	case last >= 0 && follows(e, m.extents[last]):
		m.extents[last].Length += e.Length
	default:
		m.extents = append(m.extents, e)
	}
	return nil
}

func follows(e, before disk.Extent) bool {
	return e.Start == before.Start+before.Length && e.Offset == before.Offset+before.Length
}

// node reads a block of the map itself. None is read twice, so a loop ends.
func (m *blockMap) node(physical int64) ([]byte, error) {
	if physical <= 0 || physical >= m.blocks || m.nodes[physical] {
		return nil, errMap
	}
	if m.nodes == nil {
		m.nodes = map[int64]bool{}
	}
	m.nodes[physical] = true
	return disk.Bytes(m.media, physical*m.blockSize, m.blockSize)
}

func powerOfTwo(n, least, most int64) bool {
	return n >= least && n <= most && bits.OnesCount64(uint64(n)) == 1
}

func uuid(b []byte) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

func label(b []byte) string { return string(bytes.TrimRight(b, "\x00")) }
