package casefile

import (
	"reflect"
	"strings"
)

// Growth changes whenever what the case covers does. Whoever keeps a case open can compare it, and
// so need not work out the coverage for every question.
func (s Snapshot) Growth() (int64, error) {
	return s.lastStored(kindSource, kindCollection, kindRun, kindOutput, kindOpened)
}

// EvidenceChanged is the number of the last entry that sealed or parsed a file.
func (s Snapshot) EvidenceChanged() (int64, error) { return s.lastStored(kindSeal, kindSource) }

// Changed is the number of the last entry that stored anything but a model's conversation.
func (s Snapshot) Changed() (entry int64, err error) {
	const query = `SELECT seq FROM documents WHERE seq <= ? AND kind NOT LIKE 'model%' ORDER BY seq DESC LIMIT 1`
	err = s.rows(query, []any{s.end}, func(scan scanRow) error { return scan(&entry) })
	return entry, err
}

func (s Snapshot) lastStored(kinds ...any) (entry int64, err error) {
	query := `SELECT coalesce(max(seq), 0) FROM documents WHERE kind IN (?` + strings.Repeat(", ?", len(kinds)-1) + `) AND seq <= ?`
	err = s.rows(query, append(kinds, s.end), func(scan scanRow) error { return scan(&entry) })
	return entry, err
}

// Reloaded gives the case with the evidence that other processes have sealed since it was opened.
// It shares c's store, so only c is closed.
func (c *Case) Reloaded() (*Case, error) {
	fresh, err := readManifest(c.Folder)
	if err == nil {
		fresh.db, fresh.key = c.db, c.key
	}
	return fresh, err
}

// Outdated reports whether another process has changed the manifest since c read it. If not, the
// manifest fits every head that was read meanwhile.
func (c *Case) Outdated() (bool, error) {
	fresh, err := readManifest(c.Folder)
	return err == nil && !reflect.DeepEqual(fresh.Manifest, c.Manifest), err
}
