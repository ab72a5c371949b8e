package casefile

import (
	"bytes"
	"maps"
	"slices"
	"sync"
)

// A triage searches the store thousands of times. The blocks of a stored source never change, so searches share what they read of them.
const (
	maxKeptLists  = 8 << 20
	maxKeptBodies = 16 << 20
	maxKeptShares = 48 << 20
	// A source of more hosts than this is a collector's log, and not that of a host that was renamed.
	mostOwnNames = 3
)

// blockCache is what the searches of one open case have read. Like the blocks, it gives only leads.
type blockCache struct {
	lists  kept[sourceKey, []blockRef]
	bodies kept[blockRef, []byte]
	shares kept[blockRef, shares]
}

type sourceKey struct{ id, digest string }

// kept is a map that starts afresh when it is full. Hosts are worked on in turn, so little of what it then drops is wanted again.
type kept[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
	size   int
}

func (k *kept[K, V]) get(key K) (value V, found bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	value, found = k.values[key]
	return value, found
}

func (k *kept[K, V]) put(key K, value V, size, limit int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.values == nil || k.size+size > limit {
		k.values, k.size = map[K]V{}, 0
	}
	k.values[key] = value
	k.size += size
}

// blocksOf lists a stored source's blocks. The list is shared, and must not be changed.
func (s Snapshot) blocksOf(source *Source) ([]blockRef, error) {
	key := sourceKey{source.ID, source.Blocks}
	if refs, found := s.blocks.lists.get(key); found {
		return refs, nil
	}
	refs, err := s.listBlocks(source.ID)
	if err != nil {
		return nil, err
	}
	share := 0
	if len(refs) > 0 && len(source.hosts()) > mostOwnNames {
		share = maxKeptShares / len(refs)
	}
	for i := range refs {
		refs[i].digest, refs[i].share = source.Blocks, share
	}
	const refSize = 64
	s.blocks.lists.put(key, refs, refSize*(len(refs)+1), maxKeptLists)
	return refs, nil
}

// bodyOf gives a block as it is stored. The bytes are shared, and must not be changed.
func (s Snapshot) bodyOf(ref blockRef) (body []byte, err error) {
	if body, found := s.blocks.bodies.get(ref); found {
		return body, nil
	}
	const query = `SELECT body FROM blocks WHERE source = ? AND number = ?`
	err = s.rows(query, []any{ref.source, ref.number}, func(scan scanRow) error { return ref.damaged(scan(&body)) })
	if err == nil && ref.digest != "" {
		s.blocks.bodies.put(ref, body, len(body), maxKeptBodies)
	}
	return body, err
}

// shares is a block of a collector's log, parted by host. It has the lines of the hosts from one name up to, but without, another.
type shares struct {
	from, before string
	lines        map[string][]byte
}

// linesOf gives one host's lines of a block of a collector's log. Hosts are worked on in order of name, so one unpacking of the block
// serves as many of those that follow as its share of memory has room for. The bytes are shared, and must not be changed.
func (s Snapshot) linesOf(ref blockRef, host string, b *blockReader) (lines []byte, err error) {
	if known, found := s.blocks.shares.get(ref); found && known.from <= host && (known.before == "" || host < known.before) {
		return known.lines[host], nil
	}
	if b.unpacked, err = s.readBlock(ref, b.unpacked, func([]byte) bool { return true }); err != nil {
		return nil, err
	}
	byHost := map[string][][]byte{}
	for line := range bytes.Lines(b.unpacked) {
		name, isPlain := hostOf(line)
		if !isPlain {
			return b.unpacked, nil
		}
		if string(name) >= host {
			byHost[string(name)] = append(byHost[string(name)], line)
		}
	}
	parted, size := shares{from: host, lines: map[string][]byte{}}, 0
	for _, name := range slices.Sorted(maps.Keys(byHost)) {
		own := slices.Concat(byHost[name]...)
		if name != host && size+len(own) > ref.share {
			parted.before = name
			break
		}
		parted.lines[name] = own
		size += len(own)
	}
	if size <= ref.share {
		s.blocks.shares.put(ref, parted, size, maxKeptShares)
	}
	return parted.lines[host], nil
}
