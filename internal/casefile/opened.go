package casefile

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
)

const (
	// TypeOpened is the ledger entry that gives an id to a file that no parser reads, so that its bytes can be cited.
	TypeOpened = "source.opened"
	kindOpened = "opened"
)

// PutOpened stores such a file. It stays apart from the sources, since it adds nothing to what the case covers.
func (tx *Tx) PutOpened(s *source.Source) {
	tx.Put(TypeOpened, map[string]any{"source": s.ID, "root": s.Root, "address": s.Address, "sha256": s.SHA256},
		kindOpened, s.ID, Source{Source: s, Outcome: source.Outcome{Status: Unread}})
}

// Citable lists every file that a record can come from.
func (c *Coverage) Citable() []*Source { return slices.Concat(c.Sources, c.Opened) }
