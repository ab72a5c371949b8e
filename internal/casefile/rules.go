package casefile

import (
	"fmt"

	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

const (
	kindRules = "rules"
	// TypeRulesKept records the case's copy of a pack of rules.
	TypeRulesKept = "rules.kept"
)

type keptRules struct {
	// Zip is the pack's files as a zip file, compressed whole with Zstandard.
	Zip []byte `json:"zip"`
}

// KeepRules stores a pack of rules unless the case has it, and gives the name of the copy.
func (tx *Tx) KeepRules(name string, zipped []byte) (string, error) {
	key := ledger.Digest(zipped)
	kept, err := Get[struct{}](tx.Snapshot, kindRules, key)
	if err == nil && kept == nil {
		tx.Put(TypeRulesKept, map[string]any{"name": name}, kindRules, key, keptRules{matchesCompressor().EncodeAll(zipped, nil)})
	}
	return key, err
}

// Rules gives the zip file of a pack that KeepRules has stored.
func (s Snapshot) Rules(key string) ([]byte, error) {
	kept, err := Get[keptRules](s, kindRules, key)
	if err != nil {
		return nil, err
	} else if kept == nil {
		return nil, fmt.Errorf("%w: its copy %s of a run's rules is missing", ErrDamaged, key)
	}
	return decompressor().DecodeAll(kept.Zip, nil)
}
