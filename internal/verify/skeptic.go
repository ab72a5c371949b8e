package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// The skeptic sees claims and never the reasoning around them. It looks for each in the records of
// other mechanisms. The store only suggests where: every corroborating record is re-read from the evidence.

const (
	agreementWindow = 10 * time.Second
	// Within this time a process id is not used twice by one parent.
	sameLaunchWindow = time.Second
)

// stateKinds describe how things stood, so a record's own time does not say whether it bears on a claim.
var stateKinds = []string{
	"prefetch", "mft", "amcache", "shimcache", "scheduled_task", "task_cache", "service", "autostart", "wmi_subscription",
}

// challenge is the skeptic's work on one claim.
type challenge struct {
	*claimCheck
	name       string // the last part of the subject, in lower case
	candidates []*record.Record
	onDisk     bool
}

// challenge gives each sound claim its corroborating records, and flags paths that the file system does not have.
func (g *Gate) challenge(ctx context.Context, claims []*claimCheck) error {
	byHost := map[string][]*challenge{}
	var all []*challenge
	for _, c := range claims {
		if c.Verdict == finding.Supported && len(c.facts) > 0 {
			ch := &challenge{claimCheck: c, name: strings.ToLower(winpath.Base(c.facts[0].Subject))}
			for _, r := range c.offered {
				ch.consider(r)
			}
			if ch.name != "" {
				all, byHost[c.host] = append(all, ch), append(byHost[c.host], ch)
			}
		}
	}
	for host, challenges := range byHost {
		if err := g.gatherStates(ctx, host, challenges); err != nil {
			return err
		}
		if err := g.gatherEvents(ctx, host, challenges); err != nil {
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

func (ch *challenge) consider(r *record.Record) {
	const maxCandidates = 50
	if _, relevant := bearing(ch.claimCheck, r); relevant && len(ch.candidates) < maxCandidates {
		ch.candidates = append(ch.candidates, r)
	}
}

func (g *Gate) gatherStates(ctx context.Context, host string, challenges []*challenge) error {
	q, byName := casefile.Query{Host: host, Kinds: stateKinds}, map[string][]*challenge{}
	for _, ch := range challenges {
		byName[ch.name] = append(byName[ch.name], ch)
		if len(byName[ch.name]) == 1 {
			q.AnyOf = append(q.AnyOf, ch.name)
		}
	}
	return g.snapshot.Scan(ctx, g.coverage.SourcesFor(host), q, func(r *record.Record) error {
		seen := map[string]bool{}
		for _, fact := range artifact.Facts(r) {
			name := strings.ToLower(winpath.Base(fact.Subject))
			for _, ch := range byName[name] {
				ch.onDisk = ch.onDisk || r.Kind == "mft" && sameSubject(ch.facts[0], fact)
				if !seen[name] {
					ch.consider(r)
				}
			}
			seen[name] = true
		}
		return nil
	})
}

// gatherEvents looks around the time of each claim. Claims that are close in time share one look.
func (g *Gate) gatherEvents(ctx context.Context, host string, challenges []*challenge) error {
	timed := slice.Filter(challenges, func(ch *challenge) bool { return ch.isTimed() })
	slices.SortStableFunc(timed, func(a, b *challenge) int { return a.at.Compare(b.at) })
	for len(timed) > 0 {
		n := 1
		for n < len(timed) && n < 200 && timed[n].at.Sub(timed[n-1].at) < 10*time.Minute {
			n++
		}
		group := timed[:n]
		q := casefile.Query{Host: host, From: group[0].at.Add(-agreementWindow), To: group[n-1].at.Add(agreementWindow)}
		for _, ch := range group {
			q.AnyOf = append(q.AnyOf, ch.name)
			if l, ok := launchIn(ch.record); ok {
				q.OrFields = append(q.OrFields, record.Field{Name: "NewProcessId", Text: fmt.Sprintf("%#x", l.pid)},
					record.Field{Name: "ProcessId", Text: fmt.Sprint(l.pid)})
			}
		}
		err := g.snapshot.Scan(ctx, g.coverage.SourcesFor(host), q, func(r *record.Record) error {
			for _, ch := range group {
				if within(r.Time, ch.at, agreementWindow) && !slices.Contains(stateKinds, r.Kind) {
					ch.consider(r)
				}
			}
			return nil
		})
		timed = timed[n:]
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *claimCheck) isTimed() bool {
	return slices.ContainsFunc(c.facts, func(f artifact.Fact) bool { return len(f.Times) > 0 })
}

func within(a, b time.Time, window time.Duration) bool { return a.Sub(b).Abs() <= window }

// chooseCorroborators re-reads the candidates, nearest in time first, and keeps one record of each mechanism.
func (g *Gate) chooseCorroborators(ctx context.Context, ch *challenge) error {
	slices.SortStableFunc(ch.candidates, func(a, b *record.Record) int { return int(a.Time.Sub(ch.at).Abs() - b.Time.Sub(ch.at).Abs()) })
	for _, agreeing := range []bool{true, false} {
		for _, candidate := range ch.candidates {
			w, _ := bearing(ch.claimCheck, candidate)
			if w.Agrees != agreeing ||
				slices.ContainsFunc(ch.Corroborators, func(kept finding.Corroborator) bool { return kept.Mechanism == w.Mechanism }) {
				continue
			}
			if err := g.corroborate(ctx, ch.claimCheck, candidate.ID()); err != nil {
				return err
			}
		}
	}
	ch.concludeChallenge()
	return nil
}

// corroborate adds a record to the corroborating ones if, as the evidence has it, it bears on the claim.
func (g *Gate) corroborate(ctx context.Context, c *claimCheck, id string) error {
	r, err := g.Record(ctx, id)
	if err != nil {
		return fmt.Errorf("corroborating record %s: %w", id, err)
	}
	if w, relevant := bearing(c, r); relevant {
		c.Corroborators, c.corroborating = append(c.Corroborators, w), append(c.corroborating, r)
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

// bearing says whether a record speaks independently for or against a claim.
func bearing(c *claimCheck, r *record.Record) (w finding.Corroborator, relevant bool) {
	w = finding.Corroborator{Record: r.ID(), Mechanism: artifact.Mechanism(r)}
	if r.Host != c.host || w.Mechanism == "" || w.Mechanism == artifact.Mechanism(c.record) ||
		r.Source.SHA256 == c.record.Source.SHA256 && r.Kind != artifact.Event.Name {
		return w, false
	}
	own := c.facts[0]
	for _, fact := range artifact.Facts(r) {
		if fact.Says != own.Says || !sameSubject(own, fact) {
			continue
		}
		w.Agrees, w.Fields = true, map[string]string{fact.Field: fact.Subject}
		if i := slices.IndexFunc(fact.Times, func(at time.Time) bool { return within(at, c.at, agreementWindow) }); i >= 0 && c.isTimed() {
			w.Fields["time"] = record.FormatTime(fact.Times[i])
			w.Note = fmt.Sprintf("the same subject, %.1f s apart", fact.Times[i].Sub(c.at).Abs().Seconds())
			return w, true
		}
		// Being present or persistent lasts, so a record of how things stood can agree without a time.
		if (own.Says == artifact.Present || own.Says == artifact.Persisted) && c.Time == "" && slices.Contains(stateKinds, r.Kind) {
			w.Note = "the same subject, as the host stood when it was collected; the time is not corroborated"
			return w, true
		}
	}
	return conflict(c, r, finding.Corroborator{Record: w.Record, Mechanism: w.Mechanism})
}

// sameSubject wants the same full path for a file: a name alone could be another file.
func sameSubject(a, b artifact.Fact) bool {
	p, q := winpath.Parse(a.Subject), winpath.Parse(b.Subject)
	if a.Says == artifact.Executed || a.Says == artifact.Present || a.Says == artifact.Deleted {
		return p.IsFull() && p.Same(q)
	}
	// Many tasks and services start cmd.exe or svchost.exe, so sharing such a program is not being the same one.
	if a.Says == artifact.Persisted &&
		(strings.HasPrefix(p.Rest, `\windows\system32\`) || !p.IsFull() && strings.HasSuffix(p.Rest, ".exe")) {
		return false
	}
	return p.Same(q) || a.Says == artifact.Persisted && strings.TrimPrefix(p.Rest, `\`) == strings.TrimPrefix(q.Rest, `\`) &&
		p.Drive == q.Drive
}

// launch is a process start as Sysmon or Security auditing gives it.
type launch struct {
	pid, parent  uint64
	field, image string
}

func launchIn(r *record.Record) (l launch, ok bool) {
	pid, parent := "ProcessId", "ParentProcessId"
	l.field = "Image"
	if artifact.IsEvent(r, artifact.Auditing, 4688) {
		l.field, pid, parent = "NewProcessName", "NewProcessId", "ProcessId"
	} else if !artifact.IsEvent(r, artifact.Sysmon, 1) {
		return l, false
	}
	l.parent, _ = number(tidy(r.Get(parent)))
	l.pid, ok = number(tidy(r.Get(pid)))
	l.image = r.Get(l.field)
	return l, ok
}

// conflict finds the one disagreement that code can be sure of: two logs of one launch that name different programs.
func conflict(c *claimCheck, r *record.Record, w finding.Corroborator) (finding.Corroborator, bool) {
	if c.Says != artifact.Executed || !within(r.Time, c.record.Time, sameLaunchWindow) {
		return w, false
	}
	own, isLaunch := launchIn(c.record)
	other, alsoLaunch := launchIn(r)
	ownName, otherName := winpath.Parse(own.image).Name(), winpath.Parse(other.image).Name()
	if !isLaunch || !alsoLaunch || c.facts[0].Field != own.field || own.pid != other.pid || own.parent != other.parent ||
		ownName == otherName || strings.Contains(ownName+otherName, "~") {
		return w, false
	}
	w.Fields = map[string]string{other.field: other.image, "time": record.FormatTime(r.Time)}
	w.Note = fmt.Sprintf("it gives process %d, from the same parent in the same second, as %s", own.pid, finding.Shown(other.image))
	return w, true
}

// checkExistence only ever flags: files get deleted, and paths have short and redirected forms.
func (g *Gate) checkExistence(ch *challenge) {
	path := winpath.Parse(ch.facts[0].Subject)
	host, err := g.coverage.Host(ch.host)
	if err != nil || path.Drive == "" && path.Volume == "" || ch.Says != artifact.Executed && ch.Says != artifact.Present ||
		host.Period(func(s casefile.Span) bool { return s.Kind == "mft" }).Count == 0 {
		return
	}
	if ch.onDisk {
		ch.pass(existence)
	} else {
		ch.note(existence, finding.SoftFail, "the $MFT has no %s; it may have been deleted, lain on another volume, "+
			"or be spelled in short form", finding.Shown(ch.facts[0].Subject))
	}
}
