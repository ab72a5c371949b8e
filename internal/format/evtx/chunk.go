package evtx

import (
	"bytes"
	"fmt"
	"hash/crc32"
)

// chunkHeader is what a chunk says about itself. Only records are trusted; this guides the search for them.
type chunkHeader struct {
	valid           bool
	firstID, lastID uint64
	used            int // where free space starts
}

func parseChunkHeader(chunk []byte) chunkHeader {
	if len(chunk) < chunkHeaderSize || string(chunk[:8]) != chunkSignature {
		return chunkHeader{used: chunkHeaderSize}
	}
	h := chunkHeader{valid: true, firstID: le.Uint64(chunk[24:]), lastID: le.Uint64(chunk[32:]), used: int(le.Uint32(chunk[48:]))}
	if h.used < chunkHeaderSize || h.used > ChunkSize {
		h.used = ChunkSize
	}
	return h
}

// frame is the place of one record in its chunk.
type frame struct{ start, size int }

func (f frame) end() int               { return f.start + f.size }
func (f frame) id(chunk []byte) uint64 { return le.Uint64(chunk[f.start+8:]) }

// openFrameAt gives the record that starts at position, without asking whether it was written to its end.
func openFrameAt(chunk []byte, position int) (frame, bool) {
	if position+minRecordSize > len(chunk) || string(chunk[position:position+4]) != recordSignature {
		return frame{}, false
	}
	size := int64(le.Uint32(chunk[position+4:]))
	return frame{position, int(size)}, size >= minRecordSize && size <= int64(len(chunk)-position)
}

// frameAt gives the record that starts at position, if its size stands at both ends.
func frameAt(chunk []byte, position int) (frame, bool) {
	f, ok := openFrameAt(chunk, position)
	return f, ok && int(le.Uint32(chunk[f.end()-4:])) == f.size
}

// nextFrame finds the first whole record at or after position.
func nextFrame(chunk []byte, position int) (frame, bool) {
	for position < len(chunk) {
		i := bytes.Index(chunk[position:], []byte(recordSignature))
		if i < 0 {
			break
		}
		if f, ok := frameAt(chunk, position+i); ok {
			return f, true
		}
		position += i + 1
	}
	return frame{}, false
}

// layout is where a chunk's live records lie, and what was wrong on the way.
type layout struct {
	frames []frame
	intact int // frames from this one on were found by searching past damage, or lie in a cut-off chunk
	slack  int // where the search for leftovers starts
	damage []string
}

// survey finds a chunk's live records. It reuses the storage of l. Surplus bytes need not be a whole chunk.
func (l *layout) survey(chunk []byte, offset int64, surplus bool) {
	l.frames, l.damage, l.intact = l.frames[:0], nil, ChunkSize
	header := parseChunkHeader(chunk)
	position, lastID := chunkHeaderSize, uint64(0)
	for position < len(chunk) {
		f, whole := frameAt(chunk, position)
		if position >= header.used {
			// A chunk in use runs ahead of its header.
			if !whole || len(l.frames) == 0 || !f.identity(chunk).follows(l.frames[len(l.frames)-1].identity(chunk)) {
				break
			}
		} else if !whole {
			if f, whole = l.stepOver(chunk, header, position, lastID, offset); !whole {
				break
			}
		}
		l.frames = append(l.frames, f)
		position, lastID = f.end(), f.id(chunk)
	}
	l.slack = min(position, len(chunk))
	switch {
	case surplus:
	case len(chunk) < ChunkSize && (header.valid || !allZero(chunk)):
		l.intact = 0
		l.damaged("the file is cut off at offset %d, inside a chunk", offset+int64(len(chunk)))
	case !header.valid && !allZero(chunk):
		l.damaged("the chunk at offset %d has no valid header, so its records can only be carved", offset)
	}
}

// stepOver goes on from a place in the used part of a chunk where no whole record starts.
func (l *layout) stepOver(chunk []byte, header chunkHeader, position int, lastID uint64, offset int64) (frame, bool) {
	next, found := nextFrame(chunk, position+1)
	found = found && next.start < header.used
	if torn, ok := openFrameAt(chunk, position); ok && torn.end() <= header.used && (!found || torn.end() <= next.start) {
		l.damaged("the record at offset %d lacks its closing size, so its last values may be missing", offset+int64(position))
		return torn, true
	}
	complete := lastID == header.lastID
	switch {
	case found && (!complete || next.id(chunk) > lastID):
		l.damaged("%d bytes at offset %d hold no readable record", next.start-position, offset+int64(position))
		l.intact = min(l.intact, len(l.frames))
		return next, true
	case !complete && len(chunk) == ChunkSize && header.firstID <= header.lastID:
		l.damaged("records %d to %d should follow offset %d but are not there",
			max(lastID+1, header.firstID), header.lastID, offset+int64(position))
	}
	return frame{}, false
}

func (l *layout) damaged(format string, args ...any) {
	l.damage = append(l.damage, fmt.Sprintf(format, args...))
}

func allZero(b []byte) bool { return bytes.Count(b, []byte{0}) == len(b) }

func chunkHeaderChecksum(chunk []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(chunk[:120]), crc32.IEEETable, chunk[128:chunkHeaderSize])
}

// checksumsHold reports whether a whole chunk is as Windows last flushed it. Newer systems store no checksums.
func checksumsHold(chunk []byte) bool {
	header := parseChunkHeader(chunk)
	if !header.valid || len(chunk) < ChunkSize || le.Uint32(chunk[120:])&flagNoChecksum != 0 {
		return true
	}
	return le.Uint32(chunk[124:]) == chunkHeaderChecksum(chunk) &&
		le.Uint32(chunk[52:]) == crc32.ChecksumIEEE(chunk[chunkHeaderSize:header.used])
}
