package evidence

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const (
	spoolChunk       = 64 << 10
	smallMember      = 8 << 20
	spoolMemory      = 96 << 20
	maxIdleSpools    = 8
	maxSolidDecoders = 4
	maxIdleBytes     = 8 << 30
	unknownSize      = -1
	spoolHint        = "set TMPDIR (TMP on Windows) to a folder with free space, outside the evidence"
)

// spools gives compressed streams random access. A stream is shared while it is open,
// and the last few large ones are kept, since a file tends to be opened several times in a row.
type spools struct {
	mu       sync.Mutex
	byOwner  map[any]*spool
	idle     []*spool
	solid    []*spool // those whose decoders started last
	evidence []string // the folders that were scanned
	inMemory atomic.Int64
	full     atomic.Pointer[error]
}

// spool inflates as far as has been asked for, into memory and then into a temporary file.
type spool struct {
	pool  *spools
	owner any
	base  string
	users int // guarded by the pool

	filling sync.Mutex
	start   func() (io.Reader, error)
	source  io.Reader
	buffer  []byte
	err     error

	mu     sync.RWMutex
	size   int64
	memory [][]byte // the first chunks
	file   *os.File
	filled atomic.Int64
}

func (p *spools) open(owner any, base string, size int64, start func() (io.Reader, error)) (*spool, Reader) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.byOwner[owner]
	if s == nil {
		if p.byOwner == nil {
			p.byOwner = map[any]*spool{}
		}
		s = &spool{pool: p, owner: owner, base: base, size: size, start: start}
		p.byOwner[owner] = s
	}
	s.users++
	p.idle = slices.DeleteFunc(p.idle, func(other *spool) bool { return other == s })
	return s, view{s, sync.OnceValue(func() error { return p.release(s) })}
}

// openSolid is open for a stream that stays open as long as its archive. Only the last few keep their decoders, whose
// dictionaries are large; an earlier one that is read further starts again.
func (p *spools) openSolid(base string, size int64, start func() (io.Reader, error)) Reader {
	var s *spool
	s, reader := p.open(&start, base, size, func() (io.Reader, error) {
		p.mu.Lock()
		p.solid = append(p.solid, s)
		if len(p.solid) > maxSolidDecoders {
			if oldest := p.solid[0]; oldest.filling.TryLock() {
				oldest.source = nil
				oldest.filling.Unlock()
			}
			p.solid = p.solid[1:]
		}
		p.mu.Unlock()
		plain, err := start()
		if err == nil {
			_, err = io.CopyN(io.Discard, plain, s.filled.Load())
		}
		return plain, err
	})
	return reader
}

func (p *spools) release(s *spool) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.users--; s.users > 0 || p.byOwner[s.owner] != s {
		return nil
	}
	if s.filled.Load() <= smallMember {
		return p.discard(s)
	}
	p.idle = append(p.idle, s)
	var total int64
	for _, idle := range p.idle {
		total += idle.filled.Load()
	}
	for len(p.idle) > maxIdleSpools || len(p.idle) > 1 && total > maxIdleBytes {
		total -= p.idle[0].filled.Load()
		err = errors.Join(err, p.discard(p.idle[0]))
		p.idle = p.idle[1:]
	}
	return err
}

func (p *spools) discard(s *spool) error {
	delete(p.byOwner, s.owner)
	s.mu.Lock()
	defer s.mu.Unlock()
	p.inMemory.Add(-int64(len(s.memory)) * spoolChunk)
	s.memory = nil
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if removal := os.Remove(s.file.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}

func (p *spools) close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.byOwner {
		err = errors.Join(err, p.discard(s))
	}
	p.idle, p.solid = nil, nil
	return err
}

func (p *spools) keepOutOf(folder string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.evidence = append(p.evidence, folder)
}

// createFile stays out of base if it can: base may be just the folder that a single file of evidence lies in.
func (p *spools) createFile(base string) (*os.File, error) {
	p.mu.Lock()
	evidence := slices.Clone(p.evidence)
	p.mu.Unlock()
	cache, _ := os.UserCacheDir() // without one, the other places are left
	err := errors.New("every temporary folder lies inside the evidence")
	for _, avoided := range [][]string{append(evidence, base), evidence} {
		for _, folder := range []string{os.TempDir(), cache, "/var/tmp"} {
			if !filepath.IsAbs(folder) || slices.ContainsFunc(avoided, func(outer string) bool { return liesIn(folder, outer) }) {
				continue
			}
			var file *os.File
			if file, err = os.CreateTemp(folder, "daubert-spool-"); err == nil {
				_ = os.Remove(file.Name()) // where an open file can be unlinked, a crash leaves nothing behind
				return file, nil
			}
		}
	}
	return nil, err
}

func liesIn(inner, outer string) bool {
	inner, innerErr := filepath.EvalSymlinks(inner)
	outerInfo, outerErr := os.Stat(outer)
	for innerErr == nil && outerErr == nil {
		if info, err := os.Stat(inner); err == nil && os.SameFile(info, outerInfo) {
			return true
		}
		if inner == filepath.Dir(inner) {
			break
		}
		inner = filepath.Dir(inner)
	}
	return false
}

func (s *spool) Size() int64 { return s.size }

func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	p, atEnd := disk.Clip(p, offset, s.size)
	if len(p) == 0 {
		return 0, atEnd
	}
	if err := s.fill(offset + int64(len(p))); err != nil {
		p, atEnd = p[:max(0, min(int64(len(p)), s.filled.Load()-offset))], err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	done := 0
	for at := offset; done < len(p) && at/spoolChunk < int64(len(s.memory)); at = offset + int64(done) {
		done += copy(p[done:], s.memory[at/spoolChunk][at%spoolChunk:])
	}
	if done < len(p) {
		if n, err := s.file.ReadAt(p[done:], offset+int64(done)); err != nil {
			return done + n, err
		}
	}
	return len(p), atEnd
}

// fill inflates up to end. It gives io.EOF if a stream of unknown size ends first.
func (s *spool) fill(end int64) error {
	if s.filled.Load() >= end {
		return nil
	}
	s.filling.Lock()
	defer s.filling.Unlock()
	if s.source == nil && s.err == nil {
		s.source, s.err = s.start()
	}
	for s.filled.Load() < end {
		if s.err != nil {
			return s.err
		}
		if s.err = s.inflateChunk(); s.err != nil {
			s.source, s.buffer = nil, nil // a decoder's dictionary can be large
		}
	}
	return nil
}

func (s *spool) inflateChunk() (err error) {
	defer recoverAsDamage(&err)
	at, length := s.filled.Load(), int64(spoolChunk)
	if s.size != unknownSize {
		length = min(length, s.size-at)
	}
	if s.buffer == nil {
		s.buffer = make([]byte, length)
	}
	n := 0
	for n < int(length) && err == nil {
		var read int
		read, err = s.source.Read(s.buffer[n:length])
		n += read
	}
	if err == nil && at+length == s.size {
		_, err = io.CopyN(io.Discard, s.source, 1) // the checksum comes last
	}
	if s.size != unknownSize {
		if errors.Is(err, io.EOF) && at+int64(n) < s.size {
			err = io.ErrUnexpectedEOF
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return wrapDamage("the compressed data is damaged", err)
		}
	}
	if storeErr := s.store(s.buffer[:n], at); storeErr != nil {
		if durable.IsFull(storeErr) {
			s.pool.full.CompareAndSwap(nil, &storeErr)
		}
		return disk.Faultf(spoolHint, "a temporary copy cannot be written: %v", storeErr)
	}
	return err
}

func (s *spool) store(chunk []byte, at int64) (err error) {
	file := s.file // only the filler changes it
	small := s.size != unknownSize && s.size <= smallMember
	if file == nil && (at == 0 || small && s.pool.inMemory.Load() < spoolMemory) {
		s.pool.inMemory.Add(spoolChunk)
		s.mu.Lock()
		s.memory = append(s.memory, chunk)
		s.buffer = nil
		s.mu.Unlock()
		s.filled.Add(int64(len(chunk)))
		return nil
	}
	if file == nil {
		if file, err = s.pool.createFile(s.base); err != nil {
			return err
		}
		s.mu.Lock()
		s.file = file
		s.mu.Unlock()
	}
	if disk.IsZero(chunk) {
		err = file.Truncate(at + int64(len(chunk))) // an image's empty space takes no room
	} else {
		_, err = file.WriteAt(chunk, at)
	}
	if err == nil {
		s.filled.Add(int64(len(chunk)))
	}
	return err
}
