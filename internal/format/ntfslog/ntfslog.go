// Package ntfslog reads the operations in NTFS's $LogFile that add or remove a file's name.
package ntfslog

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/daubert-dfir/daubert/internal/format/mft"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	pageSize   = 4096
	sectorSize = 512
	dataStart  = 0x40 // in a page
	headerSize = 0x30 // of a record
	// An operation that names a file holds at most an MFT entry each way.
	maxOperation = 3 * pageSize
	// Windows first writes new pages to the start of the log, and only later to their own place.
	bufferPages = 34
)

var le = binary.LittleEndian

// ErrUnused means that the log has been reset, as tools other than Windows do when they mount a volume.
var ErrUnused = errors.New("it holds no log: it was never used, or was reset by a tool other than Windows")

// Is reports whether a file starts with a restart page.
func Is(head []byte) bool {
	restart := bytes.HasPrefix(head, []byte("RSTR")) || bytes.HasPrefix(head, []byte("CHKD"))
	return len(head) >= sectorSize && restart && le.Uint32(head[0x14:]) == pageSize
}

// Log is an open $LogFile.
type Log struct {
	data       io.ReaderAt
	size       int64
	offsetBits uint32
	major      uint16
	// Whole is the size that the log gives itself.
	Whole int64
}

// Open reads the first restart page that is sound.
func Open(data io.ReaderAt, size int64) (*Log, error) {
	head := make([]byte, sectorSize)
	for _, at := range []int64{0, pageSize} {
		if n, err := data.ReadAt(head, at); n < len(head) {
			return nil, fmt.Errorf("it has no restart page: %w", err)
		}
		if area := int(le.Uint16(head[0x18:])); Is(head) && area < sectorSize-0x30 && le.Uint32(head[area+0x10:])-4 < 56 {
			return &Log{data, size, 64 - le.Uint32(head[area+0x10:]), le.Uint16(head[0x1C:]), int64(le.Uint64(head[area+0x18:]))}, nil
		}
	}
	if len(bytes.Trim(head, "\xff\x00")) == 0 {
		return nil, ErrUnused
	}
	return nil, errors.New("both of its restart pages are damaged")
}

// Name is one operation on a file's name.
type Name struct {
	Offset, Length int64 // of the part that lies in its first page
	LSN            uint64
	Operation      string
	Added          bool
	Name           string
	// File is zero if the operation does not tell it.
	File, Parent mft.Reference
	Times        mft.Times
	Size         uint64
	Attributes   uint32
}

// home is where the record with this number belongs. That a record lies there is what tells it from other bytes.
func (l *Log) home(lsn uint64) int64 { return int64(lsn & (1<<l.offsetBits - 1) << 3) }

type page struct {
	bytes []byte
	home  int64
	torn  bool
}

// page has no bytes if there is no sound page of records at that place.
func (l *Log) page(at int64) (p page, err error) {
	if at < 2*pageSize || at > l.size-pageSize {
		return p, nil
	}
	b := make([]byte, pageSize)
	if n, err := l.data.ReadAt(b, at); n < len(b) {
		return p, err
	}
	if !bytes.HasPrefix(b, []byte("RCRD")) {
		return page{torn: len(bytes.Trim(b[:4], "\xff\x00")) > 0}, nil
	}
	fixups := int(le.Uint16(b[4:]))
	for sector := 1; sector <= pageSize/sectorSize; sector++ {
		end := b[sector*sectorSize-2:]
		if fixups > dataStart || le.Uint16(end) != le.Uint16(b[fixups:]) {
			return page{torn: true}, nil
		}
		copy(end[:2], b[fixups+2*sector:])
	}
	p = page{bytes: b, home: at}
	if stated := int64(le.Uint32(b[0x3C:])); at < bufferPages*pageSize && stated != 0 {
		p.home = stated
	} else if at < 4*pageSize && l.major < 2 {
		p.home = int64(le.Uint64(b[8:]))
	}
	return p, nil
}

// Each visits each operation once, in the file's order but with those that are only in the buffer pages last.
func (l *Log) Each(ctx context.Context, visit func(Name) error, torn func(offset int64)) error {
	seen := map[uint64]bool{}
	for _, stretch := range [][2]int64{{bufferPages * pageSize, l.size}, {0, min(l.size, bufferPages*pageSize)}} {
		for at := stretch[0]; at < stretch[1]; at += pageSize {
			p, err := l.page(at)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return err
			} else if p.torn {
				torn(at)
			}
			for within := int64(dataStart); p.bytes != nil && within+headerSize <= pageSize; within += 8 {
				name, found, err := l.nameAt(p, at, within)
				if found && !seen[name.LSN] {
					seen[name.LSN] = true
					err = visit(name)
				}
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// At reads the operation at an offset.
func (l *Log) At(offset int64) (name Name, found bool, err error) {
	within := offset % pageSize
	p, err := l.page(offset - within)
	if p.bytes == nil || within < dataStart || within+headerSize > pageSize {
		return name, false, err
	}
	return l.nameAt(p, offset-within, within)
}

func (l *Log) nameAt(p page, at, within int64) (name Name, found bool, err error) {
	const clientRecord = 1
	header := p.bytes[within:]
	lsn, length := le.Uint64(header), int(le.Uint32(header[0x18:]))
	if l.home(lsn) != p.home+within || le.Uint32(header[0x20:]) != clientRecord || length < 0x20 || length > maxOperation {
		return name, false, nil
	}
	body := header[headerSize:min(len(header), headerSize+length)]
	name = Name{Offset: at + within, Length: int64(headerSize + len(body)), LSN: lsn}
	for next := p.home + pageSize; len(body) < length; next += pageSize {
		rest, err := l.continuation(next, lsn)
		if err != nil {
			return name, false, err
		} else if rest == nil {
			break // what there is may hold the name even so
		}
		body = append(body[:len(body):len(body)], rest[:min(len(rest), length-len(body))]...)
	}
	return name, len(body) >= 0x20 && name.decode(body), nil
}

// continuation finds the page that belongs at home, as it was written in the same lap of the log as lsn.
func (l *Log) continuation(home int64, lsn uint64) ([]byte, error) {
	for i := int64(1); i < bufferPages; i++ {
		at := i * pageSize
		if i == 1 {
			at = home
		}
		p, err := l.page(at)
		if err != nil {
			return nil, err
		}
		if p.bytes != nil && p.home == home {
			if last := max(le.Uint64(p.bytes[8:]), le.Uint64(p.bytes[0x20:])); last >= lsn && last>>l.offsetBits == lsn>>l.offsetBits {
				return p.bytes[dataStart:], nil
			}
		}
	}
	return nil, nil
}

var operations = map[uint16]struct {
	name   string
	added  bool
	decode func(*Name, []byte) bool
}{
	0x02: {"InitializeFileRecordSegment", true, (*Name).fromEntry},
	0x05: {"CreateAttribute", true, (*Name).fromAttribute},
	0x06: {"DeleteAttribute", false, (*Name).fromAttribute},
	0x0C: {"AddIndexEntryRoot", true, (*Name).fromIndex},
	0x0D: {"DeleteIndexEntryRoot", false, (*Name).fromIndex},
	0x0E: {"AddIndexEntryAllocation", true, (*Name).fromIndex},
	0x0F: {"DeleteIndexEntryAllocation", false, (*Name).fromIndex},
}

// decode reads what is added from the data to redo it, and what is removed from the data to undo it.
func (n *Name) decode(body []byte) bool {
	operation, known := operations[le.Uint16(body)]
	place := body[8:]
	if operation.added {
		place = body[4:]
	}
	start := min(len(body), int(le.Uint16(place)))
	n.Operation, n.Added = operation.name, operation.added
	return known && operation.decode(n, body[start:min(len(body), start+int(le.Uint16(place[2:])))])
}

func (n *Name) fromIndex(b []byte) bool {
	if len(b) < 16 {
		return false
	}
	n.File = mft.Reference(le.Uint64(b))
	return n.fromFileName(b[16:], int(le.Uint16(b[10:])))
}

func (n *Name) fromAttribute(b []byte) bool {
	const fileName = 0x30
	resident := len(b) >= 24 && le.Uint32(b) == fileName && b[8] == 0
	return resident && n.fromFileName(skip(b, uint32(le.Uint16(b[20:]))), int(le.Uint32(b[16:])))
}

// skip gives what follows the first n bytes, if anything does.
func skip(b []byte, n uint32) []byte { return b[min(int64(len(b)), int64(n)):] }

func (n *Name) fromEntry(b []byte) bool {
	if len(b) < 0x30 || !bytes.HasPrefix(b, []byte("FILE")) {
		return false
	}
	n.File = mft.Reference(uint64(le.Uint16(b[0x10:]))<<48 | uint64(le.Uint32(b[0x2C:])))
	for b = skip(b, uint32(le.Uint16(b[0x14:]))); len(b) >= 24 && le.Uint32(b[4:]) >= 24; b = skip(b, le.Uint32(b[4:])) {
		if n.fromAttribute(b) {
			return true
		}
	}
	return false
}

// fromFileName leaves out 8.3 names, since each only repeats a long one. Other indexes' keys fail the test of length.
func (n *Name) fromFileName(b []byte, length int) bool {
	const nameAt, dosOnly, namespaces = 66, 2, 4
	fits := length > nameAt && length <= len(b) && length == nameAt+2*int(b[64])
	if !fits || b[65] == dosOnly || b[65] >= namespaces {
		return false
	}
	n.Parent, n.Name = mft.Reference(le.Uint64(b)), wintype.UTF16(b[nameAt:length])
	n.Size, n.Attributes = le.Uint64(b[48:]), le.Uint32(b[56:])
	n.Times = mft.Times{Created: le.Uint64(b[8:]), Modified: le.Uint64(b[16:]), Changed: le.Uint64(b[24:]), Accessed: le.Uint64(b[32:])}
	return true
}
