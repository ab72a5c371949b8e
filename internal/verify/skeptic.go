package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// The skeptic sees claims and never the reasoning around them. It looks for each in the records of
// other mechanisms. The store only suggests where: every corroborating record is re-read from the evidence.

const (
	agreementWindow = 10 * time.Second
	// A launch that is farther off than this cannot be nearer to a record that agrees.
	rivalWindow = 2 * agreementWindow
	// Within this time a process id is not used twice by one parent.
	sameLaunchWindow = time.Second
)

// challenge is the skeptic's work on one claim.
type challenge struct {
	*claimCheck
	name string // the last part of the subject, in lower case
	own  *candidate
	fact subjectFact
	// launched is the process id, if the claim is of a launch that another log could contradict.
	launched   string
	candidates []*candidate
	onDisk     bool
}

func challengeOf(c *claimCheck) *challenge {
	ch := &challenge{claimCheck: c, name: nameOf(c.facts[0]), own: candidateOf(c.record), fact: withPath(c.facts[0])}
	if c.isOfLaunch() {
		ch.launched = c.facts[0].Event.Get(event.PID)
	}
	return ch
}

// challenge gives each sound claim its corroborating records, and flags paths that the file system does not have.
func (g *Gate) challenge(ctx context.Context, claims []*claimCheck) error {
	byHost := map[string][]*challenge{}
	var all []*challenge
	for _, c := range claims {
		if c.Verdict == finding.Supported && len(c.facts) > 0 {
			ch := challengeOf(c)
			for _, r := range c.offered {
				ch.consider(candidateOf(r))
			}
			if ch.name != "" {
				all, byHost[c.host] = append(all, ch), append(byHost[c.host], ch)
			}
		}
	}
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		if err := g.gatherStates(ctx, host, byHost[host]); err != nil {
			return err
		}
		if err := g.gatherEvents(ctx, host, byHost[host]); err != nil {
			return err
		}
	}
	for _, ch := range all {
		if err := g.chooseCorroborators(ctx, ch); err != nil {
			return err
		}
		g.checkExistence(ch)
	}
	return nil
}

func (ch *challenge) consider(r *candidate) {
	const maxCandidates = 50
	if len(ch.candidates) == maxCandidates {
		return
	}
	if _, relevant := ch.bearing(r); relevant {
		ch.candidates = append(ch.candidates, r)
	}
}

// noteRival remembers another start of the claim's program.
func (ch *challenge) noteRival(r *candidate) {
	if ch.Says != event.Executed || r.mechanism != ch.own.mechanism || len(r.facts()) == 0 {
		return
	}
	main := &r.facts()[0]
	if main.Says == event.Executed && len(main.Times) > 0 && ch.fact.sameSubject(main) && r.identity() != ch.own.identity() {
		ch.rivals = append(ch.rivals, main.Times[0])
	}
}

func (g *Gate) gatherStates(ctx context.Context, host string, challenges []*challenge) error {
	q, byName := casefile.Query{Host: host, Kinds: artifact.KindsOf(artifact.State)}, map[string][]*challenge{}
	for _, ch := range challenges {
		byName[ch.name] = append(byName[ch.name], ch)
		if len(byName[ch.name]) == 1 {
			q.AnyOf = append(q.AnyOf, ch.name)
		}
	}
	return g.snapshot.Scan(ctx, g.coverage.SourcesFor(host), q, func(r *record.Record) error {
		state, seen := candidateOf(r), map[string]bool{}
		for _, fact := range state.facts() {
			name := nameOf(fact.Fact)
			for _, ch := range byName[name] {
				ch.onDisk = ch.onDisk || r.Kind == artifact.MFT.Name && ch.fact.sameSubject(&fact)
				if !seen[name] {
					ch.consider(state)
				}
			}
			seen[name] = true
		}
		return nil
	})
}

// gatherEvents looks around the time of each of a host's claims. Claims that are close in time share one look.
func (g *Gate) gatherEvents(ctx context.Context, host string, challenges []*challenge) error {
	timed := slice.Filter(challenges, func(ch *challenge) bool { return ch.isTimed() })
	slices.SortStableFunc(timed, func(a, b *challenge) int { return a.at.Compare(b.at) })
	sources := g.coverage.SourcesFor(host)
	kinds := artifact.KindsWhere(func(k *artifact.Kind) bool { return k.Nature != artifact.State })
	for len(timed) > 0 {
		n := 1
		for n < len(timed) && n < 200 && timed[n].at.Sub(timed[n-1].at) < 10*time.Minute {
			n++
		}
		if err := g.lookAround(ctx, sources, casefile.Query{Host: host, Kinds: kinds}, timed[:n]); err != nil {
			return err
		}
		timed = timed[n:]
	}
	return nil
}

// lookAround holds what q finds against the claims that are near it. They are in order of time.
func (g *Gate) lookAround(ctx context.Context, sources []*casefile.Source, q casefile.Query, group []*challenge) error {
	q.Within = rivalWindow
	for _, ch := range group {
		q.Near, q.AnyOf = append(q.Near, ch.at), append(q.AnyOf, ch.name)
		if pid := ch.own.launch().Get(event.PID); pid != "" {
			q.OrFields = append(q.OrFields, artifact.StartsOf(pid)...)
		}
	}
	return g.snapshot.Scan(ctx, sources, q, func(r *record.Record) error {
		found := candidateOf(r)
		first, _ := slices.BinarySearchFunc(q.Near, r.Time.Add(-rivalWindow), time.Time.Compare)
		for _, ch := range group[first:] {
			if !within(r.Time, ch.at, rivalWindow) {
				break
			}
			ch.noteRival(found)
			ch.consider(found)
		}
		return nil
	})
}

func (c *claimCheck) isTimed() bool {
	return slices.ContainsFunc(c.facts, func(f artifact.Fact) bool { return len(f.Times) > 0 })
}

func within(a, b time.Time, window time.Duration) bool { return a.Sub(b).Abs() <= window }

// chooseCorroborators re-reads the candidates, nearest in time first, and keeps one record of each mechanism.
func (g *Gate) chooseCorroborators(ctx context.Context, ch *challenge) error {
	slices.SortStableFunc(ch.candidates, func(a, b *candidate) int { return int(a.Time.Sub(ch.at).Abs() - b.Time.Sub(ch.at).Abs()) })
	for _, agreeing := range []bool{true, false} {
		for _, candidate := range ch.candidates {
			w, relevant := ch.bearing(candidate)
			if !relevant || w.Agrees != agreeing ||
				slices.ContainsFunc(ch.Corroborators, func(kept finding.Corroborator) bool { return kept.Mechanism == w.Mechanism }) {
				continue
			}
			if err := g.corroborate(ctx, ch, candidate.ID()); err != nil {
				return err
			}
		}
	}
	ch.concludeChallenge()
	return nil
}

// corroborate adds a record to the corroborating ones if, as the evidence has it, it bears on the claim.
func (g *Gate) corroborate(ctx context.Context, ch *challenge, id string) error {
	r, err := g.Record(ctx, id)
	if err != nil {
		return fmt.Errorf("corroborating record %s: %w", id, err)
	}
	if w, relevant := ch.bearing(candidateOf(r)); relevant {
		w.Record = id
		ch.Corroborators, ch.corroborating = append(ch.Corroborators, w), append(ch.corroborating, r)
	}
	return nil
}

func (c *claimCheck) concludeChallenge() {
	if len(c.Corroborators) == 0 {
		c.note(skeptic, finding.NotApplicable, "no independent artifact in the evidence speaks to it")
	}
	for _, w := range c.Corroborators {
		if w.Agrees {
			c.note(skeptic, finding.Pass, "%s agrees in record %s: %s", w.Mechanism, w.Record, w.Note)
		} else {
			c.fail(skeptic, finding.Unconfirmed, "%s conflicts in record %s: %s", w.Mechanism, w.Record, w.Note)
		}
	}
}

// checkExistence only ever flags: files get deleted, and paths have short and redirected forms.
func (g *Gate) checkExistence(ch *challenge) {
	path := ch.fact.path
	host, err := g.coverage.Host(ch.host)
	isOfFile := (ch.Says == event.Executed || ch.Says == event.Present || ch.Says == event.Loaded) && (path.Drive != "" || path.Volume != "")
	if err != nil || !isOfFile || host.Period(func(s casefile.Span) bool { return s.Kind == artifact.MFT.Name }).Count == 0 {
		return
	}
	if ch.onDisk {
		ch.pass(existence)
	} else {
		ch.note(existence, finding.SoftFail, "the $MFT has no %s; it may have been deleted, lain on another volume, "+
			"or be spelled in short form", finding.Shown(ch.facts[0].Subject))
	}
}
