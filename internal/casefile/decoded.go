package casefile

import (
	"crypto/sha256"
	"sync"
)

// decoded keeps the documents of one kind that were last read from a case. A triage asks five times for its sources, of which a thousand
// hosts have 150,000. They are kept by their hashes, so a changed store is never hidden.
type decoded[T any] struct {
	mu     sync.Mutex
	byHash map[[sha256.Size]byte]*T
}

// all is All, but gives a copy of each document, whose lists and maps are shared and must not be changed.
func (d *decoded[T]) all(s Snapshot, kind string) ([]*T, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var hashes [][sha256.Size]byte
	var unknown []document
	now := make(map[[sha256.Size]byte]*T, len(d.byHash))
	err := s.documents(selectLatest, []any{kind, s.end}, func(stored document) {
		hash := sha256.Sum256(stored.body)
		hashes, now[hash] = append(hashes, hash), d.byHash[hash]
		if now[hash] == nil {
			unknown = append(unknown, stored)
		}
	})
	if err != nil {
		return nil, err
	}
	fresh, err := decodeEach[T](unknown)
	if err != nil {
		return nil, err
	}
	var all []*T
	for _, hash := range hashes {
		if d.byHash[hash] == nil {
			now[hash], fresh = fresh[0], fresh[1:]
		}
		all = append(all, new(*now[hash]))
	}
	d.byHash = now
	return all, nil
}
