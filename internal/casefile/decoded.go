package casefile

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"sync"
)

// decodedSources keeps the sources that were last read from a case. A triage asks for them five times, and
// a thousand hosts have 150,000. They are kept by the hash of their document, so a changed store is never hidden.
type decodedSources struct {
	mu     sync.Mutex
	byHash map[[sha256.Size]byte]*Source
}

// read gives copies whose lists and maps are shared, and must not be changed.
func (d *decodedSources) read(s Snapshot) (all []*Source, err error) {
	d.mu.Lock()
	known := d.byHash
	d.mu.Unlock()
	now := make(map[[sha256.Size]byte]*Source, len(known))
	err = s.rows(selectLatest, []any{kindSource, s.end}, func(scan scanRow) error {
		var key string
		var body sql.RawBytes
		if err := scan(&key, &body); err != nil {
			return err
		}
		hash := sha256.Sum256(body)
		now[hash] = known[hash]
		if now[hash] == nil {
			now[hash] = new(Source)
			if err := json.Unmarshal(body, now[hash]); err != nil {
				return fmt.Errorf("%w: %s in %s: %w", ErrDamaged, key, StoreName, err)
			}
		}
		own := *now[hash]
		if own.Source != nil {
			own.Source = new(*own.Source)
		}
		all = append(all, &own)
		return nil
	})
	if err == nil {
		d.mu.Lock()
		d.byHash = now
		d.mu.Unlock()
	}
	return all, err
}
