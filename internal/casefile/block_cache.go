package casefile

import (
	"sync"
)

// A triage searches the store thousands of times. The blocks of a stored source never change, so searches share what they read of them.
const (
	maxKeptLists  = 8 << 20
	maxKeptBodies = 16 << 20
)

// blockCache is what the searches of one open case have read. Like the blocks, it gives only leads.
type blockCache struct {
	lists  kept[sourceKey, []blockRef]
	bodies kept[blockRef, []byte]
	shares shares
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
	shared := s.blocks.shares.of(source, refs)
	for i := range refs {
		refs[i].digest, refs[i].shared = source.Blocks, shared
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
