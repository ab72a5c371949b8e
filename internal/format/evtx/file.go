// Package evtx reads Windows XML event logs.
//
// A log is a header and a row of 64 KiB chunks. Each chunk carries its own names and templates, so
// chunks decode independently: in parallel during triage, and one alone when a citation is checked.
// The header's counts are never trusted, because a log that was in use understates them.
package evtx

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// The fixed sizes of the format.
const (
	HeaderSize = 4096
	ChunkSize  = 65536

	chunkHeaderSize  = 512
	recordHeaderSize = 24
	minRecordSize    = recordHeaderSize + 4
)

const (
	fileSignature   = "ElfFile\x00"
	chunkSignature  = "ElfChnk\x00"
	recordSignature = "**\x00\x00"

	flagDirty      = 1
	flagNoChecksum = 4
)

var le = binary.LittleEndian

// ErrNoEvent means that no event starts at the offset asked for.
var ErrNoEvent = errors.New("no event starts at that offset")

// File is an open log.
type File struct {
	// Dirty is set when Windows had the log open as it was copied.
	Dirty bool
	// HeaderChunks is the number of chunks that the header claims.
	HeaderChunks int
	// HeaderDamaged is set when the header is gone but chunks follow it.
	HeaderDamaged bool

	data      io.ReaderAt
	size      int64
	checksums bool
}

// IsLog reports whether head starts an event log.
func IsLog(head []byte) bool { return bytes.HasPrefix(head, []byte(fileSignature)) }

// Open reads the header of a log.
func Open(data io.ReaderAt, size int64) (*File, error) {
	if size == 0 {
		return nil, errors.New("not an event log: the file is empty")
	}
	head := make([]byte, min(size, HeaderSize+int64(len(chunkSignature))))
	if err := readAt(data, head, 0); err != nil {
		return nil, err
	}
	f := &File{data: data, size: size}
	switch {
	case IsLog(head) && size < HeaderSize:
		return nil, fmt.Errorf("the log is cut off inside its header, after %d bytes", size)
	case IsLog(head):
		flags := le.Uint32(head[120:])
		f.Dirty, f.checksums = flags&flagDirty != 0, flags&flagNoChecksum == 0
		f.HeaderChunks = int(le.Uint16(head[42:]))
	case size > HeaderSize && string(head[HeaderSize:]) == chunkSignature:
		f.HeaderDamaged = true
	case len(head) >= 8 && string(head[4:8]) == "LfLe":
		return nil, errors.New("not an EVTX log: it is in the EVT format of Windows XP and 2003; convert a copy with `wevtutil epl`")
	default:
		return nil, fmt.Errorf("not an event log: it starts with %q, not with the signature \"ElfFile\"", head[:min(len(head), 16)])
	}
	return f, nil
}

// Chunks is the number of chunks that the file has room for, a cut-off one included.
func (f *File) Chunks() int { return int((f.size - HeaderSize + ChunkSize - 1) / ChunkSize) }

// isSurplus tells bytes past the declared chunks that lack no record: what a copy or an export left there.
func (f *File) isSurplus(chunk []byte, index int) bool {
	if index < f.HeaderChunks || f.HeaderDamaged {
		return false
	}
	if header := parseChunkHeader(chunk); header.valid {
		return !f.Dirty && header.used <= len(chunk)
	}
	_, hasRecords := nextFrame(chunk, 0)
	return !f.Dirty || !hasRecords && !bytes.HasPrefix(chunk, []byte(chunkSignature))
}

// header is that of no chunk if it cannot be read; reading the chunk reports why.
func (f *File) header(index int) chunkHeader {
	if index < 0 || index >= f.Chunks() {
		return chunkHeader{}
	}
	head, _ := f.read(make([]byte, chunkHeaderSize), index, 0)
	return parseChunkHeader(head)
}

// wasUsed reports whether Windows had written a chunk that is blank: the header counts it, or the next is in use,
// unless that goes on from the one before.
func (f *File) wasUsed(index int) bool {
	if next := f.header(index + 1); next.valid {
		return next.firstID != f.header(index-1).lastID+1
	}
	return index < f.HeaderChunks
}

// IsOpen reports whether Windows may have been writing to a chunk as the log was copied.
func (f *File) IsOpen(index int) bool {
	next := f.header((index + 1) % f.Chunks())
	return f.Dirty && (!next.valid || next.firstID <= f.header(index).firstID)
}

func chunkOffset(index int) int64 { return HeaderSize + int64(index)*ChunkSize }

// read fills buf from position within a chunk, as far as the chunk and the file go.
func (f *File) read(buf []byte, index, position int) ([]byte, error) {
	offset := chunkOffset(index) + int64(position)
	buf = buf[:max(0, min(int64(len(buf)), int64(ChunkSize-position), f.size-offset))]
	return buf, readAt(f.data, buf, offset)
}

func readAt(data io.ReaderAt, buf []byte, offset int64) error {
	if n, err := data.ReadAt(buf, offset); n < len(buf) {
		return fmt.Errorf("reading offset %d: %w", offset+int64(n), err)
	}
	return nil
}
