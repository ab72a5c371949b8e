package search

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/durable"
)

// segment is the index of a run of blocks, whose records are its rows. Its file is frames, each compressed and then sealed:
// two for each column, one for the timeline and one for the contents, whose place the last 8 bytes give.
type segment struct {
	*Index
	blocks []block
	name   string

	mu     sync.Mutex
	loaded *contents
	// held stands in for the file where that cannot be written, as on read-only media.
	held []byte
}

// contents is what is kept of a segment in memory. It never changes.
type contents struct {
	// Starts has each block's first row, and then the number of rows.
	Starts   []uint32
	Columns  []column
	Timeline frame

	// ticks and entries are the timeline: each time of each row, from the earliest.
	ticks   []tick
	entries []entry
}

// entry is a row, what was assumed of its time, and whether that is the record's own or a further one, such as a program's earlier run.
type entry uint32

func entryOf(row uint32, assumed record.Assumed) entry {
	return entry(row<<3) | entry(assumed.OfTime())<<1
}

func (e entry) row() uint32             { return uint32(e >> 3) }
func (e entry) assumed() record.Assumed { return record.Assumed(e >> 1).OfTime() }
func (e entry) isFurther() bool         { return e&1 != 0 }

// column holds one field of every row that has it.
type column struct {
	Name, Key string
	Own       bool
	// Records counts those rows, and Letters has a bit for each byte of its values in lower case.
	Records int
	Letters letters
	// Values has each distinct value after its length. Cells has, for each value of each row, the step from the last row and the value's code.
	Values, Cells frame
}

type frame struct{ Offset, Length int64 }

// letters lets a search for a word pass over the times, numbers and ids, which are most of the distinct values. Bytes may share a bit.
type letters [2]uint64

func (l *letters) add(text []byte) {
	for _, c := range text {
		l[c>>6&1] |= 1 << (c & 63)
	}
}

func (l letters) covers(other letters) bool { return other[0]&^l[0] == 0 && other[1]&^l[1] == 0 }

var errUnusable = errors.New("the search index cannot be read")

// reader reads one segment, on one goroutine.
type reader struct {
	*contents
	segment *segment
	file    io.ReaderAt
	*buffers
}

type buffers struct{ sealed, values, cells []byte }

var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

// read gives use the segment, which it builds if it must.
func (s *segment) read(ctx context.Context, use func(*reader) error) (built bool, err error) {
	const most = 3 // another process, which sees more or less of the case, may clear the file away
	for builds := 0; ; builds++ {
		stale, err := s.try(use)
		if !errors.Is(err, errUnusable) || builds == most {
			return builds > 0, err
		}
		if err := s.rebuild(ctx, stale); err != nil {
			return false, err
		}
	}
}

func (s *segment) try(use func(*reader) error) (*contents, error) {
	r := &reader{segment: s, buffers: spareBuffers.Get().(*buffers)}
	defer spareBuffers.Put(r.buffers)
	err := r.open()
	if file, isFile := r.file.(io.Closer); isFile {
		defer file.Close()
	}
	if err != nil {
		return r.contents, fmt.Errorf("%w: %w", errUnusable, err)
	}
	return r.contents, use(r)
}

// rebuild does nothing if another goroutine has replaced the stale contents meanwhile.
func (s *segment) rebuild(ctx context.Context, stale *contents) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loaded != stale {
		return nil
	}
	built, file, err := s.build(ctx)
	if err != nil {
		return err
	}
	s.loaded, s.held = built, nil
	if s.prepare() != nil || durable.Write(filepath.Join(s.folder, s.name), file, 0o644) != nil {
		s.held = file
	}
	return nil
}

func (r *reader) open() error {
	s := r.segment
	s.mu.Lock()
	defer s.mu.Unlock()
	r.contents = s.loaded
	if s.held != nil {
		r.file = bytes.NewReader(s.held)
		return nil
	}
	path := filepath.Join(s.folder, s.name)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return errors.Join(err, errors.New("it is no file"))
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	r.file = file
	if s.loaded == nil {
		s.loaded, err = r.load(info.Size())
		r.contents = s.loaded
	}
	return err
}

func (r *reader) load(size int64) (*contents, error) {
	const largest = 256 << 20
	var length int64
	if err := binary.Read(io.NewSectionReader(r.file, size-8, 8), binary.LittleEndian, &length); err != nil {
		return nil, err
	} else if length < 0 || length > min(size-8, largest) {
		return nil, errors.New("its end is damaged")
	}
	c := new(contents)
	packed, err := r.frame(frame{size - 8 - length, length}, &r.values)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(packed)).Decode(c)
	}
	if err == nil {
		packed, err = r.frame(c.Timeline, &r.values)
	}
	if err != nil {
		return nil, err
	}
	const width = 8 + 4
	n, at := len(packed)/width, tick(0)
	c.ticks, c.entries = make([]tick, n), make([]entry, n)
	for i := range n {
		at += tick(binary.LittleEndian.Uint64(packed[8*i:]))
		c.ticks[i], c.entries[i] = at, entry(binary.LittleEndian.Uint32(packed[8*n+4*i:]))
	}
	return c, nil
}

var codec = sync.OnceValues(func() (*zstd.Encoder, *zstd.Decoder) {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false)) // the options are valid
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
	return encoder, decoder
})

// placeOf is what a frame's seal binds it to, so that no frame can stand in for another.
func (s *segment) placeOf(offset int64) []byte {
	return binary.LittleEndian.AppendUint64([]byte(s.name), uint64(offset))
}

// appendFrame adds content to a segment's file.
func (s *segment) appendFrame(file *[]byte, content []byte) frame {
	encoder, _ := codec()
	offset := int64(len(*file))
	*file = append(*file, s.seal.Seal(nil, nil, encoder.EncodeAll(content, nil), s.placeOf(offset))...)
	return frame{offset, int64(len(*file)) - offset}
}

// frame reads a frame into a buffer. What passes the seal is ours, so nothing that decodes it checks it again.
func (r *reader) frame(f frame, into *[]byte) ([]byte, error) {
	r.sealed = append(r.sealed[:0], make([]byte, f.Length)...)
	_, err := r.file.ReadAt(r.sealed, f.Offset)
	var packed []byte
	if err == nil {
		packed, err = r.segment.seal.Open(r.sealed[:0], nil, r.sealed, r.segment.placeOf(f.Offset))
	}
	if err == nil {
		_, decoder := codec()
		*into, err = decoder.DecodeAll(packed, (*into)[:0])
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnusable, err)
	}
	return *into, nil
}

// eachValue visits a column's distinct values in the order of their codes.
func (r *reader) eachValue(c *column, visit func(value []byte)) error {
	packed, err := r.frame(c.Values, &r.values)
	for len(packed) > 0 {
		length, size := binary.Uvarint(packed)
		visit(packed[size:][:length])
		packed = packed[size+int(length):]
	}
	return err
}

// eachCell visits a column's values by their codes, row by row.
func (r *reader) eachCell(c *column, visit func(row, code uint32)) error {
	packed, err := r.frame(c.Cells, &r.cells)
	for row := uint32(0); len(packed) > 0; {
		step, size := binary.Uvarint(packed)
		code, more := binary.Uvarint(packed[size:])
		row, packed = row+uint32(step), packed[size+more:]
		visit(row, uint32(code))
	}
	return err
}

func (c *contents) rows() int { return int(c.Starts[len(c.Starts)-1]) }
