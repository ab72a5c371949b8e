package casefile

import (
	"crypto/sha256"
	"sync"
)

// decodedSources keeps the sources that were last read from a case. A triage asks for them five times, and a thousand
// hosts have 150,000. They are kept by their hashes, so a changed store is never hidden.
type decodedSources struct {
	mu     sync.Mutex
	byHash map[[sha256.Size]byte]*Source
}

// all gives a copy of each source, whose lists and maps are shared and must not be changed.
func (d *decodedSources) all(s Snapshot) ([]*Source, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var hashes [][sha256.Size]byte
	var unknown []document
	now := make(map[[sha256.Size]byte]*Source, len(d.byHash))
	err := s.documents(selectLatest, []any{kindSource, s.end}, func(stored document) {
		hash := sha256.Sum256(stored.body)
		hashes, now[hash] = append(hashes, hash), d.byHash[hash]
		if now[hash] == nil {
			unknown = append(unknown, stored)
		}
	})
	if err != nil {
		return nil, err
	}
	fresh, err := decodeEach[Source](unknown)
	if err != nil {
		return nil, err
	}
	var all []*Source
	for _, hash := range hashes {
		if d.byHash[hash] == nil {
			now[hash], fresh = fresh[0], fresh[1:]
			now[hash].indexSpans()
		}
		own := new(*now[hash])
		if own.Source != nil {
			own.Source = new(*own.Source)
		}
		all = append(all, own)
	}
	d.byHash = now
	return all, nil
}
