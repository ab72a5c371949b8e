package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// checkFindings judges every finding again, against the evidence that the case had at the time and
// with the same corroborating records, and compares with what is stored.
func (a *Result) checkFindings(ctx context.Context, c *casefile.Case, said *attested, places []string, progress source.Progress) error {
	store, gates := c.SnapshotAt(a.Entries), map[int]*verify.Gate{}
	findings, err := store.Findings()
	if err != nil {
		return err
	}
	progress.Start("Re-reading claims", int64(len(findings)))
	for _, f := range findings {
		a.Findings, a.Claims = a.Findings+1, a.Claims+len(f.Claims)
		era, _ := slices.BinarySearch(said.growth, f.AsOf+1)
		if gates[era] == nil {
			if gates[era], err = verify.NewGateAt(c, c.SnapshotAt(min(f.AsOf, a.Entries)), places); err != nil {
				return err
			}
			defer gates[era].Close()
		}
		if again, err := gates[era].Recheck(ctx, f, store); err == nil {
			a.compare(gates[era], f, again)
		} else if errors.Is(err, artifact.ErrNoRecord) || errors.Is(err, evidence.ErrChanged) {
			a.fail("finding %s: %v", f.ID, err)
		} else {
			return err
		}
		progress.Advance(1)
	}
	return a.checkTrace(ctx, c, places)
}

// checkTrace re-reads the incidents' steps and links, against the evidence that the case had when they were traced.
func (a *Result) checkTrace(ctx context.Context, c *casefile.Case, places []string) error {
	trace, err := incident.Stored(c.SnapshotAt(a.Entries))
	if err != nil || len(trace.Steps)+len(trace.Explanations) == 0 {
		return err
	}
	gate, err := verify.NewGateAt(c, c.SnapshotAt(min(trace.AsOf, a.Entries)), places)
	if err != nil {
		return err
	}
	defer gate.Close()
	failures, err := incident.Check(ctx, gate, trace)
	a.Failures, a.Links = append(a.Failures, failures...), len(trace.Links)
	return err
}

// compare fails whatever a stored finding asserts that the evidence does not give.
func (a *Result) compare(g *verify.Gate, stored, again *finding.Finding) {
	sameGate := stored.Gate == verify.Version
	for i, c := range stored.Claims {
		now := again.Claims[i]
		switch {
		case c.Verdict != finding.Supported:
		case now.Verdict != finding.Supported || now.MembersDigest != c.MembersDigest:
			a.fail("finding %s, claim %d: it is stored as confirmed, and the evidence does not bear it out", stored.ID, i+1)
		case sameGate && !sameStatement(c, now):
			a.fail("finding %s, claim %d: its statement or its corroborating records are not what the evidence gives", stored.ID, i+1)
		}
	}
	if stored.Status.Rank() > again.Status.Rank() {
		a.fail("finding %s is stored as %s, and the evidence makes it %s", stored.ID, stored.Status, again.Status)
	}
	if len(stored.Claims) > 0 && stored.Headline != stored.Claims[0].Statement {
		a.fail("finding %s: its headline is not its main claim", stored.ID)
	}
	for _, r := range slices.Concat(stored.Records, stored.CorroboratingRecords) {
		s := g.Source(r.Source.ID)
		if s != nil && artifact.Named(s.Artifact) != nil && artifact.Named(s.Artifact).Version != s.Version {
			continue // another version of the parser may spell the same bytes differently
		}
		if now := again.Cited(r.ID()); now == nil || !sameRecord(r, now) {
			a.fail("finding %s: its copy of record %s is not what the evidence holds", stored.ID, r.ID())
		}
	}
}

// sameRecord allows for a copy from the first release, which neither decoded nor joined scripts, nor marked what it assumed.
func sameRecord(stored, now *record.Record) bool {
	asLogged := *now
	asLogged.Assumed = 0
	asLogged.Fields = slice.Filter(now.Fields, func(f record.Field) bool { return !artifact.IsScriptField(f.Name) })
	return sameJSON(now, stored) || sameJSON(&asLogged, stored)
}

func sameStatement(a, b finding.Claim) bool {
	return a.Statement == b.Statement && sameJSON(a.Established, b.Established) && sameJSON(a.Corroborators, b.Corroborators)
}
