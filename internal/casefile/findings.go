package casefile

import (
	"fmt"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

const kindFinding = "finding"

// The types of ledger entry about findings.
const (
	// TypeSubmitted records a finding before it is challenged.
	TypeSubmitted = "finding.submitted"
	// TypeStatus records a finding's status and why, and vouches for the stored finding.
	TypeStatus = "finding.status"
)

// Finding gives the finding with this id, or nil.
func (s Snapshot) Finding(id string) (*finding.Finding, error) {
	f, err := Get[finding.Finding](s, kindFinding, id)
	if f != nil {
		f.Migrate()
	}
	return f, err
}

// Findings lists every finding in order of id, eliminated ones too.
func (s Snapshot) Findings() ([]*finding.Finding, error) {
	findings, err := All[finding.Finding](s, kindFinding)
	for _, f := range findings {
		f.Migrate()
	}
	return findings, err
}

// FindingIDs hands out the ids that no finding has had. Put each before the commit ends.
func (tx *Tx) FindingIDs() (next func() string, err error) {
	used, err := tx.Count(kindFinding)
	return func() string {
		used++
		return fmt.Sprintf("F-%03d", used)
	}, err
}

// PutFinding stores a finding's new state, and adds the reason to its history.
func (tx *Tx) PutFinding(f *finding.Finding, reason string) {
	f.History = append(f.History, finding.Change{Time: time.Now().UTC(), Status: f.Status, Reason: reason, Ledger: tx.writer.NextSeq()})
	tx.Put(TypeStatus, map[string]any{"finding": f.ID, "status": f.Status, "reason": reason}, kindFinding, f.ID, f)
}

const kindCrossChecks = "crosschecks"

// TypeCrossChecked records the comparison of one host's artifacts with each other.
const TypeCrossChecked = "host.crosschecked"

// PutCrossChecks stores a host's cross-checks, in place of any earlier ones.
func (tx *Tx) PutCrossChecks(checks *finding.CrossChecks) {
	data := map[string]any{"host": checks.Host, "contradictions": len(checks.Contradictions)}
	tx.Put(TypeCrossChecked, data, kindCrossChecks, checks.Host, checks)
}

// CrossChecks lists each host's latest cross-checks.
func (s Snapshot) CrossChecks() ([]*finding.CrossChecks, error) {
	return All[finding.CrossChecks](s, kindCrossChecks)
}
