package casefile

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/daubert-dfir/daubert/internal/base/durable"
)

// A source of more hosts than this is a collector's log, and not that of a host that was renamed.
const mostOwnNames = 3

// shares holds the blocks of collectors' logs, unpacked and parted by host, in a temporary file. Every block of such a log has a few
// lines of most hosts, and without this each host's searches would unpack all of it.
type shares struct {
	folder string

	mu   sync.Mutex
	logs map[sourceKey]*sharedLog
	file *os.File
	size int64
	// failed is set once there is no room. Searches are then only slower.
	failed atomic.Bool
}

type sharedLog struct {
	numbers map[string]int32 // of its hosts
	// firstHost is the first that was asked for. A search of one host alone would gain nothing from parting.
	firstHost atomic.Pointer[string]
	blocks    map[int]*atomic.Pointer[partedBlock] // by number
}

type partedBlock struct {
	file   *os.File
	offset int64
	// hosts is in order, and the lines of each lie between two neighbours in bounds.
	hosts, bounds []int32
}

// of is nil unless the source is a collector's log.
func (sh *shares) of(source *Source, refs []blockRef) *sharedLog {
	hosts, key := source.hosts(), sourceKey{source.ID, source.Blocks}
	if len(hosts) <= mostOwnNames {
		return nil
	}
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if known := sh.logs[key]; known != nil {
		return known
	}
	log := &sharedLog{numbers: map[string]int32{}, blocks: map[int]*atomic.Pointer[partedBlock]{}}
	for i, host := range hosts {
		log.numbers[host] = int32(i)
	}
	for _, ref := range refs {
		log.blocks[ref.number] = new(atomic.Pointer[partedBlock])
	}
	if sh.logs == nil {
		sh.logs = map[sourceKey]*sharedLog{}
	}
	sh.logs[key] = log
	return log
}

// shareOf says where a host's lines lie, if the block has been parted.
func (ref blockRef) shareOf(host string) (p *partedBlock, start, end int32) {
	number, isListed := ref.shared.numbers[host]
	if place := ref.shared.blocks[ref.number]; isListed && place != nil {
		p = place.Load()
	}
	if p == nil {
		return nil, 0, 0
	} else if i, found := slices.BinarySearch(p.hosts, number); found {
		return p, p.bounds[i], p.bounds[i+1]
	}
	return p, 0, 0
}

// lacks reports whether a block is known to have no line of a host.
func (ref blockRef) lacks(host string) bool {
	if ref.shared == nil || host == "" {
		return false
	}
	p, start, end := ref.shareOf(host)
	return p != nil && start == end
}

// linesOf gives the lines of a collector's block that may be a host's.
func (s Snapshot) linesOf(ref blockRef, host string, into []byte) ([]byte, error) {
	if p, start, end := ref.shareOf(host); p != nil {
		into = slices.Grow(into[:0], int(end-start))[:end-start]
		if _, err := p.file.ReadAt(into, p.offset+int64(start)); err == nil {
			return into, nil
		}
	}
	lines, err := s.readBlock(ref, into, func([]byte) bool { return true })
	ref.shared.firstHost.CompareAndSwap(nil, &host)
	if err == nil && *ref.shared.firstHost.Load() != host {
		s.blocks.shares.keep(ref, lines)
	}
	return lines, err
}

func (sh *shares) keep(ref blockRef, lines []byte) {
	place := ref.shared.blocks[ref.number]
	if place == nil || place.Load() != nil || sh.failed.Load() {
		return
	}
	byHost := map[int32][][]byte{}
	for line := range bytes.Lines(lines) {
		name, isPlain := hostOf(line)
		if !isPlain {
			return
		}
		// A host that only recovered records name is not listed, and its searches unpack the block.
		if number, isListed := ref.shared.numbers[string(name)]; isListed {
			byHost[number] = append(byHost[number], line)
		}
	}
	p, parted := &partedBlock{hosts: slices.Sorted(maps.Keys(byHost)), bounds: []int32{0}}, make([]byte, 0, len(lines))
	for _, number := range p.hosts {
		for _, line := range byHost[number] {
			parted = append(parted, line...)
		}
		p.bounds = append(p.bounds, int32(len(parted)))
	}
	sh.mu.Lock()
	defer sh.mu.Unlock()
	p.offset = sh.size
	if place.Load() != nil || sh.failed.Load() {
		return // another search was quicker
	} else if err := sh.write(parted); err != nil {
		sh.failed.Store(true)
		_ = sh.file.Truncate(0) // the case needs the room more; there may be no file
		return
	}
	p.file = sh.file
	place.Store(p)
}

func (sh *shares) write(parted []byte) (err error) {
	if sh.file == nil {
		// The case's folder lies outside the evidence, and already holds these records. It may be read-only.
		sh.file, err = os.CreateTemp(sh.folder, "shares"+durable.ScratchMark)
		if err != nil {
			sh.file, err = os.CreateTemp("", "daubert-shares-")
		}
		if err != nil {
			return err
		}
		_ = os.Remove(sh.file.Name()) // where an open file can be unlinked, a crash leaves nothing behind
	}
	written, err := sh.file.WriteAt(parted, sh.size)
	sh.size += int64(written)
	return err
}

func (sh *shares) close() {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if sh.file != nil {
		_, _ = sh.file.Close(), os.Remove(sh.file.Name()) // nothing in it is lost
	}
}
