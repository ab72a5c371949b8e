package evidence

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// passHoles gives a wrapper the holes of the reader that it wraps.
type passHoles struct{ Reader }

func (p passHoles) NextData(offset int64) (start, end int64) { return disk.NextData(p.Reader, offset) }

// Guard returns a reader that gives only bytes that it has just compared with the seal. Libraries
// may swallow a failed read, so alarm is called for every block that has changed.
func (s *Seal) Guard(r Reader, alarm func(error)) Reader {
	return &guardedReader{passHoles: passHoles{r}, seal: s, alarm: alarm}
}

type guardedReader struct {
	passHoles
	seal  *Seal
	alarm func(error)

	mu     sync.Mutex
	recent [16]struct {
		index int64
		bytes []byte
	}
	oldest int
}

func (g *guardedReader) Size() int64 { return g.seal.Size }

func (g *guardedReader) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, errors.New("negative offset")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for at := offset; n < len(p); at = offset + int64(n) {
		if at >= g.seal.Size {
			return n, io.EOF
		}
		block, err := g.block(at / SealBlock)
		if err != nil {
			return n, err
		}
		n += copy(p[n:], block[at%SealBlock:])
	}
	return n, nil
}

func (g *guardedReader) block(index int64) (block []byte, err error) {
	for _, kept := range g.recent {
		if kept.index == index && len(kept.bytes) > 0 {
			return kept.bytes, nil
		}
	}
	slot := &g.recent[g.oldest]
	g.oldest = (g.oldest + 1) % len(g.recent)
	if slot.bytes == nil {
		slot.bytes = sealBuffers.Get().(*[SealBlock]byte)[:]
	}
	slot.index = index
	if slot.bytes, err = g.seal.Check(g.Reader, index, slot.bytes); err != nil {
		g.alarm(err)
	}
	return slot.bytes, err
}

func (g *guardedReader) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i := range g.recent {
		if block := g.recent[i].bytes; block != nil {
			sealBuffers.Put((*[SealBlock]byte)(block[:SealBlock]))
			g.recent[i].bytes = nil
		}
	}
	return g.Reader.Close()
}

// Trail remembers which blocks of a file were read, so that just those need checking after a run.
type Trail struct{ blocks []atomic.Bool }

// NewTrail makes a Trail for a file of this size.
func NewTrail(size int64) *Trail { return &Trail{make([]atomic.Bool, (size+SealBlock-1)/SealBlock)} }

// Follow returns a reader that marks the trail.
func (t *Trail) Follow(r Reader) Reader { return followedReader{passHoles{r}, t} }

// Recheck compares the blocks that were read with the seal.
func (t *Trail) Recheck(r Reader, seal *Seal) error {
	buffer := sealBuffers.Get().(*[SealBlock]byte)
	defer sealBuffers.Put(buffer)
	for index := range t.blocks {
		if t.blocks[index].Load() {
			if _, err := seal.Check(r, int64(index), buffer[:]); err != nil {
				return err
			}
		}
	}
	return nil
}

type followedReader struct {
	passHoles
	trail *Trail
}

func (f followedReader) ReadAt(p []byte, offset int64) (int, error) {
	end := min((offset+int64(len(p))+SealBlock-1)/SealBlock, int64(len(f.trail.blocks)))
	for index := max(0, offset/SealBlock); index < end; index++ {
		f.trail.blocks[index].Store(true)
	}
	return f.Reader.ReadAt(p, offset)
}
