// Package verify is the gate: code, and no model, that decides how well a finding is proved by
// reading the evidence again.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/query"
)

// Version goes up whenever the gate would word or judge a stored finding or link differently.
const Version = 2

// misreadingVersion is Version for a finding with a claim that mayBeMisread. Only these changed since 2, so the others stay current.
const misreadingVersion = 3

// mayBeMisread reports whether a claim can hold because a value of its query matches nothing.
func mayBeMisread(c finding.Claim) bool {
	return c.IsOfAbsence() || c.Query != nil && c.Query.Where != ""
}

func versionFor(f *finding.Finding) int {
	if slices.ContainsFunc(f.Claims, mayBeMisread) {
		return misreadingVersion
	}
	return Version
}

// IsOlder reports whether today's gate may word or judge a stored finding differently.
func IsOlder(f *finding.Finding) bool { return f.Gate < versionFor(f) }

// Gate judges findings against a case as it was when the gate was made. One goroutine judges with it, and any may ask it for records.
type Gate struct {
	c        *casefile.Case
	snapshot casefile.Snapshot
	coverage *casefile.Coverage
	evidence *casefile.Evidence
	sources  map[string]*casefile.Source
	// copies holds the records that stand in for evidence that cannot be read. See judgeAsFarAsPossible.
	copies map[string]*record.Record
	// offered holds, by finding, the corroborating records that were offered and accepted. It is nil until it is needed.
	offered map[string][]string
	// history is that of the host whose links were checked last.
	linking   sync.Mutex
	history   *query.History
	historyOf string
}

// NewGate opens a gate. places are where to look for the evidence first.
func NewGate(c *casefile.Case, places []string) (*Gate, error) {
	snapshot, err := c.Snapshot()
	if err != nil {
		return nil, err
	}
	return NewGateAt(c, snapshot, places)
}

// NewGateAt opens a gate on the case as it was at a snapshot.
func NewGateAt(c *casefile.Case, snapshot casefile.Snapshot, places []string) (*Gate, error) {
	coverage, err := snapshot.Coverage()
	if err != nil {
		return nil, err
	}
	g := &Gate{
		c: c, snapshot: snapshot, coverage: coverage, evidence: c.OpenEvidence(places),
		sources: map[string]*casefile.Source{}, copies: map[string]*record.Record{},
	}
	for _, s := range coverage.Citable() {
		g.sources[s.ID] = s
	}
	return g, nil
}

// Close closes the evidence.
func (g *Gate) Close() error { return g.evidence.Close() }

// Coverage is what the case covered when the gate was made.
func (g *Gate) Coverage() *casefile.Coverage { return g.coverage }

// Findings lists the findings of the gate's snapshot, as they are shown.
func (g *Gate) Findings() ([]*finding.Finding, error) { return Findings(g.c, g.snapshot) }

// Snapshot is the store as it was when the gate was made.
func (g *Gate) Snapshot() casefile.Snapshot { return g.snapshot }

// Source gives the citable source with this id, or nil.
func (g *Gate) Source(id string) *casefile.Source { return g.sources[id] }

// Evidence is the gate's checked access to the sealed files.
func (g *Gate) Evidence() *casefile.Evidence { return g.evidence }

type noRecord struct{ error }

func (noRecord) Is(target error) bool { return target == artifact.ErrNoRecord }

// Record decodes a record from the sealed evidence. The error is artifact.ErrNoRecord if there is no
// such record; any other means that the evidence could not be consulted, which decides nothing.
func (g *Gate) Record(ctx context.Context, id string) (*record.Record, error) {
	if r := g.copies[id]; r != nil {
		return r, nil
	}
	r, err := g.decode(ctx, id)
	if err != nil && !errors.Is(err, artifact.ErrNoRecord) {
		g.c.NoteUnread()
	}
	return r, err
}

func (g *Gate) decode(ctx context.Context, id string) (*record.Record, error) {
	sourceID, locator, wellFormed := record.SplitID(id)
	s := g.sources[sourceID]
	switch {
	case !wellFormed:
		return nil, noRecord{fmt.Errorf("%s is not a record's id, which has the form SOURCE:LOCATOR", finding.Shown(id))}
	case s == nil:
		return g.outputLine(ctx, id, sourceID, locator)
	}
	if _, err := g.evidence.Base(s.Root); err != nil {
		return nil, err
	}
	r, err := g.evidence.Record(ctx, s.Source, locator)
	if failure := cmp.Or(g.evidence.Err(), ctx.Err()); failure != nil {
		return nil, failure
	}
	if errors.Is(err, artifact.ErrNoRecord) || err != nil && s.Status != source.Parsed && s.Status != casefile.Unread {
		return nil, noRecord{fmt.Errorf("record %s does not exist: %s holds none at that place", finding.Shown(id), s.Path)}
	} else if err != nil {
		return nil, fmt.Errorf("re-reading %s: %w", s.Path, err)
	}
	return r, nil
}

// Judge checks findings against the evidence and fills in their results, without storing anything.
// Premises are taken as the case has them.
func (g *Gate) Judge(ctx context.Context, findings ...*finding.Finding) error {
	claims, failures := make([][]*claimCheck, len(findings)), make([]error, len(findings))
	err := source.ForEach(ctx, len(findings), func(i int) { claims[i], failures[i] = g.checkClaims(ctx, findings[i]) })
	if err := cmp.Or(err, cmp.Or(failures...)); err != nil {
		return err
	}
	for i, f := range findings {
		if err := g.recallOffered(ctx, f, claims[i]); err != nil {
			return err
		}
	}
	if err := g.challenge(ctx, slices.Concat(claims...)); err != nil {
		return err
	}
	if err := source.ForEach(ctx, len(findings), func(i int) { g.conclude(findings[i], claims[i]) }); err != nil {
		return err
	}
	for _, f := range findings {
		if err := settle(f, g.snapshot); err != nil {
			return err
		}
	}
	return nil
}

// checkClaims checks each claim, and gathers the records that they cite.
func (g *Gate) checkClaims(ctx context.Context, f *finding.Finding) ([]*claimCheck, error) {
	claims := make([]*claimCheck, len(f.Claims))
	f.Records = []*record.Record{}
	for i := range f.Claims {
		c, err := g.checkClaim(ctx, &f.Claims[i], len(f.Rules) > 0)
		if err != nil {
			return nil, err
		}
		for _, id := range []string{c.Record, c.From, c.Via} {
			if c.record != nil && slices.Contains(f.Unseen, id) {
				c.fail(citation, finding.Unconfirmed, "no tool returned record %s in this session; read it with get_record before citing it", id)
			}
		}
		claims[i] = c
		if c.record != nil && !slices.ContainsFunc(f.Records, func(r *record.Record) bool { return r.ID() == c.Record }) {
			f.Records = append(f.Records, c.record)
		}
	}
	return claims, nil
}

// conclude fills in all that follows from the checked claims.
func (g *Gate) conclude(f *finding.Finding, claims []*claimCheck) {
	isOlder, before := f.Gate > 0 && IsOlder(f), f.Outcome
	f.Gate, f.AsOf = versionFor(f), g.snapshot.Entries()
	f.Checks, f.CorroboratingRecords, f.Headline = nil, nil, "No claim was made"
	for _, c := range claims {
		c.finish()
		for _, r := range c.corroborating {
			if f.Cited(r.ID()) == nil {
				f.CorroboratingRecords = append(f.CorroboratingRecords, r)
			}
		}
	}
	// A rule's title and description are about the technique, and say nothing of this case.
	if len(f.Rules) == 0 {
		f.Checks = CheckProse(g.coverage, f.Title+"\n"+f.Summary, f)
	}
	if len(claims) > 0 {
		f.Headline, f.Host, f.Time = claims[0].Statement, claims[0].host, claims[0].at
		if timing := claims[0].timing; !record.Plausible(f.Time) || timing == event.Claimed || timing == event.Untimed {
			f.Time = time.Time{}
		}
	}
	f.Outcome = outcome(f, claims)
	if isOlder && f.Outcome != before {
		f.FormerOutcome = cmp.Or(f.FormerOutcome, before)
	}
	f.Accounts, f.Indicators = particularsOf(f, claims)
}
