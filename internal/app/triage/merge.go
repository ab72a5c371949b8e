package triage

import (
	"maps"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/query"
)

// merger joins one host's proposals with its findings from earlier runs. A finding keeps its id
// when more evidence or other rules reshape it, and its very claims once an examiner has decided on it.
type merger struct {
	reviews       *review.Book
	holding       func(*record.Record) []*finding.Finding
	canJudgeAgain func(*finding.Finding) bool
	// restsOnAway marks a finding that would lose claims if it were made again now.
	restsOnAway func(*finding.Finding) bool
	// narrowed proposes a finding again from some of its matches, or gives nil.
	narrowed func(f *finding.Finding, keep func(*detect.Hit) bool) (*finding.Finding, error)
	// hadAt gives the identities of the matches that the case had at an entry of its ledger.
	hadAt func(entry int64) (map[uint64]bool, error)
}

// merge gives what to submit: the proposals, and the stored findings that new evidence could confirm or upset.
// New findings are numbered as the host's story runs.
func (m merger) merge(stored, proposed []*finding.Finding) (all []*finding.Finding, err error) {
	own := slice.Filter(stored, func(f *finding.Finding) bool { return f.Author == detect.Author })
	byKey := map[string]*finding.Finding{}
	for _, f := range own {
		byKey[f.Key] = f
	}
	earlier, renewed := m.pair(own, byKey, proposed), map[*finding.Finding]bool{}
	for _, whole := range proposed {
		f, old := whole, earlier[whole]
		if f, err = m.withUncited(f, old, byKey); err != nil {
			return nil, err
		}
		for f != nil && old != nil && (m.isDecided(old) || m.restsOnAway(old)) {
			cited := len(f.Claims)
			f, old = beyond(f, old, m.reviews.Of(old).State == review.Rejected), byKey[sequelKey(old)]
			if f != nil && len(f.Claims) < cited {
				if err := m.retitle(f, whole); err != nil {
					return nil, err
				}
			}
		}
		if f == nil {
			continue
		}
		all = append(all, f)
		if old != nil {
			f.ID, renewed[old] = old.ID, true
		}
	}
	slices.SortStableFunc(all, finding.InStoryOrder)
	untouched := slice.Filter(stored, func(f *finding.Finding) bool { return !renewed[f] && m.canJudgeAgain(f) })
	return append(untouched, all...), nil
}

// withUncited adds claims on the matches that came after the last review decision.
// A finding does not cite every repeat, so they may be among the rest.
func (m merger) withUncited(f, old *finding.Finding, byKey map[string]*finding.Finding) (*finding.Finding, error) {
	var decidedAt int64
	for ; old != nil && m.isDecided(old); old = byKey[sequelKey(old)] {
		for _, id := range m.reviews.Of(old).Reviews {
			if r := m.reviews.Get(id); r.Action != review.Annotate {
				decidedAt = max(decidedAt, r.Ledger)
			}
		}
	}
	if decidedAt == 0 || f.Matches <= len(f.Claims) {
		return f, nil
	}
	had, err := m.hadAt(decidedAt)
	if err != nil {
		return nil, err
	}
	later, err := m.narrowed(f, func(hit *detect.Hit) bool { return !had[hit.Identity] })
	if later == nil || err != nil {
		return f, err
	}
	wider := *f
	wider.Claims, wider.Records = slices.Clone(f.Claims), slices.Clone(f.Records)
	for i, r := range later.Records {
		if f.Cited(r.ID()) == nil {
			wider.Claims, wider.Records = append(wider.Claims, later.Claims[i]), append(wider.Records, r)
		}
	}
	return &wider, nil
}

// retitle has a part of a proposal say what its own records matched, since those that gave the whole its title may be gone.
func (m merger) retitle(part, whole *finding.Finding) error {
	own, err := m.narrowed(whole, func(hit *detect.Hit) bool { return part.Cited(hit.ID()) != nil })
	if own == nil || err != nil || own.Rules[0].ID == part.Rules[0].ID {
		return err
	}
	part.Title, part.Summary, part.Severity, part.Techniques = own.Title, own.Summary, own.Severity, own.Techniques
	part.Rules, part.Expected, part.Time = own.Rules, own.Expected, own.Time
	main := own.Records[0].ID()
	part.Claims = toFront(part.Claims, func(c finding.Claim) bool { return c.Record == main })
	part.Records = toFront(part.Records, func(r *record.Record) bool { return r.ID() == main })
	return nil
}

func toFront[T any](items []T, first func(T) bool) []T {
	i := max(0, slices.IndexFunc(items, first))
	return slices.Concat(items[i:i+1], items[:i], items[i+1:])
}

func (m merger) isDecided(f *finding.Finding) bool { return m.reviews.Of(f).IsDecided() }

// pair finds the stored finding that each proposal continues: by its key, or else by holding its main record.
func (m merger) pair(stored []*finding.Finding, byKey map[string]*finding.Finding,
	proposed []*finding.Finding) map[*finding.Finding]*finding.Finding {
	earlier, taken := map[*finding.Finding]*finding.Finding{}, map[*finding.Finding]bool{}
	for _, f := range proposed {
		if old := byKey[f.Key]; old != nil {
			earlier[f], taken[old] = old, true
		}
	}
	for _, old := range stored {
		taken[byKey[sequelKey(old)]] = true
	}
	sameRule := func(f, old *finding.Finding) bool { return f.Rules[0].ID == old.Rules[0].ID }
	// A run with fewer rules must not turn a severe finding into a mild one.
	noMilder := func(f, old *finding.Finding) bool { return severity.Rank(f.Severity) >= severity.Rank(old.Severity) }
	for _, continues := range []func(f, old *finding.Finding) bool{sameRule, noMilder} {
		for _, old := range stored {
			if taken[old] || len(old.Records) == 0 || len(old.Rules) == 0 {
				continue
			}
			for _, f := range m.holding(old.Records[0]) {
				if !taken[old] && earlier[f] == nil && continues(f, old) {
					earlier[f], taken[old] = old, true
				}
			}
		}
	}
	return earlier
}

func sequelKey(decided *finding.Finding) string { return detect.Key("after the review of", decided.ID) }

func citesBlock(f *finding.Finding) bool {
	return slices.ContainsFunc(f.Claims, func(c finding.Claim) bool { return c.Says == artifact.Blocked })
}

// beyond gives a finding of what f shows and the examiner had not seen in decided, or nil. So a rejection never hides later evidence.
func beyond(f, decided *finding.Finding, rejected bool) *finding.Finding {
	sequel := *f
	sequel.Key = sequelKey(decided)
	if severity.Rank(f.Severity) > severity.Rank(decided.Severity) || citesBlock(f) && !citesBlock(decided) {
		return &sequel
	}
	// Another trace of the action adds nothing to an approval. But if another rule reads it, it may be the reason to undo a rejection.
	readAnew := rejected && len(f.Rules) > 0 &&
		!slices.ContainsFunc(decided.Rules, func(rule finding.Rule) bool { return rule.ID == f.Rules[0].ID })
	sequel.Claims, sequel.Records = nil, nil
	for _, claim := range f.Claims {
		if r := f.Cited(claim.Record); claim.Record != "" && !repeats(decided, claim, r) && (readAnew || !isTraceOf(decided, r)) {
			sequel.Claims = append(sequel.Claims, claim)
			if r != nil {
				sequel.Records = append(sequel.Records, r)
			}
		}
	}
	if len(sequel.Claims) == 0 {
		return nil
	}
	sequel.Matches = max(len(sequel.Claims), f.Matches-decided.Matches)
	if len(sequel.Records) > 0 {
		sequel.Time = sequel.Records[0].Time
	}
	return &sequel
}

// Two logs write one action within this time.
const sameAction = 2 * time.Second

// repeats reports whether a claim says what one of f's does, or cites a copy of its record. r may be nil.
func repeats(f *finding.Finding, claim finding.Claim, r *record.Record) bool {
	return r != nil && detect.CitesOrCopy(f, r) || slices.ContainsFunc(f.Claims, func(own finding.Claim) bool {
		return own.Record == claim.Record ||
			own.Says == claim.Says && own.Subject == claim.Subject && maps.EqualFunc(own.Fields, claim.Fields, slices.Equal)
	})
}

// isTraceOf reports whether r, which may be nil, is another artifact's trace of f's action.
func isTraceOf(f *finding.Finding, r *record.Record) bool {
	if r == nil {
		return false
	}
	names := query.Mentions(r)
	return slices.ContainsFunc(f.Records, func(own *record.Record) bool {
		atOnce := !r.Time.IsZero() && own.Time.Sub(r.Time).Abs() <= sameAction
		if artifact.Mechanism(own) == artifact.Mechanism(r) {
			return atOnce && own.Kind != r.Kind // Defender writes a detection to its events and to its text log
		}
		mentioned := query.Mentions(own)
		sameFile := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(mentioned, name) })
		return atOnce || sameFile && artifact.NatureOf(r.Kind) != artifact.Telemetry
	})
}
