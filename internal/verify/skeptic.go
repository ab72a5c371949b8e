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
// other mechanisms. The store only suggests where: every witness is re-read from the evidence.

const (
	agreementWindow = 10 * time.Second
	// Within this time a process id is not used twice by one parent.
	sameLaunchWindow = time.Second
)

// stateKinds describe how things stood, so a record's own time does not say whether it bears on a claim.
var stateKinds = []string{"prefetch", "mft", "amcache", "shimcache", "scheduled_task", "task_cache", "service", "autostart", "wmi_subscription"}

// challenge is the skeptic's work on one claim.
type challenge struct {
	*trial
	name       string // the last part of the subject, in lower case
	candidates []*record.Record
	onDisk     bool
}

// challenge gives each sound claim its witnesses, and flags paths that the file system does not have.
func (g *Gate) challenge(ctx context.Context, trials []*trial) error {
	byHost := map[string][]*challenge{}
	var all []*challenge
	for _, t := range trials {
		if t.Verdict == finding.Supported && len(t.facts) > 0 {
			c := &challenge{trial: t, name: strings.ToLower(winpath.Base(t.facts[0].Subject))}
			for _, r := range t.offered {
				c.consider(r)
			}
			if c.name != "" {
				all, byHost[t.host] = append(all, c), append(byHost[t.host], c)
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
	for _, c := range all {
		if err := g.hear(ctx, c); err != nil {
			return err
		}
		g.checkExistence(c)
	}
	return nil
}

func (c *challenge) consider(r *record.Record) {
	const maxCandidates = 50
	if _, relevant := testimony(c.trial, r); relevant && len(c.candidates) < maxCandidates {
		c.candidates = append(c.candidates, r)
	}
}

func (g *Gate) gatherStates(ctx context.Context, host string, challenges []*challenge) error {
	q, byName := casefile.Query{Host: host, Kinds: stateKinds}, map[string][]*challenge{}
	for _, c := range challenges {
		if byName[c.name] = append(byName[c.name], c); len(byName[c.name]) == 1 {
			q.AnyOf = append(q.AnyOf, c.name)
		}
	}
	return g.snapshot.Scan(ctx, g.coverage.SourcesFor(host), q, func(r *record.Record) error {
		seen := map[string]bool{}
		for _, fact := range artifact.Facts(r) {
			name := strings.ToLower(winpath.Base(fact.Subject))
			for _, c := range byName[name] {
				if c.onDisk = c.onDisk || r.Kind == "mft" && sameSubject(c.facts[0], fact); !seen[name] {
					c.consider(r)
				}
			}
			seen[name] = true
		}
		return nil
	})
}

// gatherEvents looks around the time of each claim. Claims that are close in time share one look.
func (g *Gate) gatherEvents(ctx context.Context, host string, challenges []*challenge) error {
	timed := slice.Filter(challenges, func(c *challenge) bool { return c.isTimed() })
	slices.SortStableFunc(timed, func(a, b *challenge) int { return a.at.Compare(b.at) })
	for len(timed) > 0 {
		n := 1
		for n < len(timed) && n < 200 && timed[n].at.Sub(timed[n-1].at) < 10*time.Minute {
			n++
		}
		group := timed[:n]
		q := casefile.Query{Host: host, From: group[0].at.Add(-agreementWindow), To: group[n-1].at.Add(agreementWindow)}
		for _, c := range group {
			q.AnyOf = append(q.AnyOf, c.name)
			if l, ok := launchIn(c.record); ok {
				q.OrFields = append(q.OrFields, record.Field{Name: "NewProcessId", Text: fmt.Sprintf("%#x", l.pid)}, record.Field{Name: "ProcessId", Text: fmt.Sprint(l.pid)})
			}
		}
		err := g.snapshot.Scan(ctx, g.coverage.SourcesFor(host), q, func(r *record.Record) error {
			for _, c := range group {
				if within(r.Time, c.at, agreementWindow) && !slices.Contains(stateKinds, r.Kind) {
					c.consider(r)
				}
			}
			return nil
		})
		if timed = timed[n:]; err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) isTimed() bool {
	return slices.ContainsFunc(t.facts, func(f artifact.Fact) bool { return len(f.Times) > 0 })
}

func within(a, b time.Time, window time.Duration) bool { return a.Sub(b).Abs() <= window }

// hear re-reads the candidates, nearest in time first, and keeps one witness of each mechanism.
func (g *Gate) hear(ctx context.Context, c *challenge) error {
	slices.SortStableFunc(c.candidates, func(a, b *record.Record) int { return int(a.Time.Sub(c.at).Abs() - b.Time.Sub(c.at).Abs()) })
	for _, agreeing := range []bool{true, false} {
		for _, candidate := range c.candidates {
			w, _ := testimony(c.trial, candidate)
			if w.Agrees != agreeing || slices.ContainsFunc(c.Witnesses, func(heard finding.Witness) bool { return heard.Mechanism == w.Mechanism }) {
				continue
			}
			if err := g.callWitness(ctx, c.trial, candidate.ID()); err != nil {
				return err
			}
		}
	}
	c.concludeChallenge()
	return nil
}

// callWitness adds a record as a witness if, as the evidence has it, it bears on the claim.
func (g *Gate) callWitness(ctx context.Context, t *trial, id string) error {
	r, err := g.Record(ctx, id)
	if err != nil {
		return fmt.Errorf("witness %s: %w", id, err)
	}
	if w, relevant := testimony(t, r); relevant {
		t.Witnesses, t.witnesses = append(t.Witnesses, w), append(t.witnesses, r)
	}
	return nil
}

func (t *trial) concludeChallenge() {
	if len(t.Witnesses) == 0 {
		t.note(skeptic, finding.NotApplicable, "no independent artifact in the evidence speaks to it")
	}
	for _, w := range t.Witnesses {
		if w.Agrees {
			t.note(skeptic, finding.Pass, "%s agrees in record %s: %s", w.Mechanism, w.Record, w.Note)
		} else {
			t.fail(skeptic, finding.Unconfirmed, "%s conflicts in record %s: %s", w.Mechanism, w.Record, w.Note)
			t.Statement = refusal(t.Claim)
		}
	}
}

// testimony says whether a record is an independent witness for or against a claim.
func testimony(t *trial, r *record.Record) (w finding.Witness, relevant bool) {
	w = finding.Witness{Record: r.ID(), Mechanism: artifact.Mechanism(r)}
	if r.Host != t.host || w.Mechanism == "" || w.Mechanism == artifact.Mechanism(t.record) || r.Source.SHA256 == t.record.Source.SHA256 && r.Kind != artifact.Event.Name {
		return w, false
	}
	own := t.facts[0]
	for _, fact := range artifact.Facts(r) {
		if fact.Says != own.Says || !sameSubject(own, fact) {
			continue
		}
		w.Agrees, w.Fields = true, map[string]string{fact.Field: fact.Subject}
		if i := slices.IndexFunc(fact.Times, func(at time.Time) bool { return within(at, t.at, agreementWindow) }); i >= 0 && t.isTimed() {
			w.Fields["time"] = record.FormatTime(fact.Times[i])
			w.Note = fmt.Sprintf("the same subject, %.1f s apart", fact.Times[i].Sub(t.at).Abs().Seconds())
			return w, true
		}
		// Being present or persistent lasts, so a record of how things stood can agree without a time.
		if (own.Says == artifact.Present || own.Says == artifact.Persisted) && t.Time == "" && slices.Contains(stateKinds, r.Kind) {
			w.Note = "the same subject, as the host stood when it was collected; the time is not corroborated"
			return w, true
		}
	}
	return conflict(t, r, finding.Witness{Record: w.Record, Mechanism: w.Mechanism})
}

// sameSubject wants the same full path for a file: a name alone could be another file.
func sameSubject(a, b artifact.Fact) bool {
	p, q := winpath.Parse(a.Subject), winpath.Parse(b.Subject)
	if a.Says == artifact.Executed || a.Says == artifact.Present || a.Says == artifact.Deleted {
		return p.IsFull() && p.Same(q)
	}
	// Many tasks and services start cmd.exe or svchost.exe, so sharing such a program is not being the same one.
	if a.Says == artifact.Persisted && (strings.HasPrefix(p.Rest, `\windows\system32\`) || !p.IsFull() && strings.HasSuffix(p.Rest, ".exe")) {
		return false
	}
	return p.Same(q) || a.Says == artifact.Persisted && strings.TrimPrefix(p.Rest, `\`) == strings.TrimPrefix(q.Rest, `\`) && p.Drive == q.Drive
}

// launch is a process start as Sysmon or Security auditing gives it.
type launch struct {
	pid, parent  uint64
	field, image string
}

func launchIn(r *record.Record) (l launch, ok bool) {
	pid, parent := "ProcessId", "ParentProcessId"
	if l.field = "Image"; artifact.IsEvent(r, artifact.Auditing, 4688) {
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
func conflict(t *trial, r *record.Record, w finding.Witness) (finding.Witness, bool) {
	if t.Says != artifact.Executed || !within(r.Time, t.record.Time, sameLaunchWindow) {
		return w, false
	}
	own, isLaunch := launchIn(t.record)
	other, alsoLaunch := launchIn(r)
	ownName, otherName := winpath.Parse(own.image).Name(), winpath.Parse(other.image).Name()
	if !isLaunch || !alsoLaunch || t.facts[0].Field != own.field || own.pid != other.pid || own.parent != other.parent ||
		ownName == otherName || strings.Contains(ownName+otherName, "~") {
		return w, false
	}
	w.Fields = map[string]string{other.field: other.image, "time": record.FormatTime(r.Time)}
	w.Note = fmt.Sprintf("it gives process %d, from the same parent in the same second, as %s", own.pid, shown(other.image))
	return w, true
}

// checkExistence only ever flags: files get deleted, and paths have short and redirected forms.
func (g *Gate) checkExistence(c *challenge) {
	path := winpath.Parse(c.facts[0].Subject)
	host, err := g.coverage.Host(c.host)
	if err != nil || path.Drive == "" && path.Volume == "" || c.Says != artifact.Executed && c.Says != artifact.Present ||
		host.Period(func(s casefile.Span) bool { return s.Kind == "mft" }).Count == 0 {
		return
	}
	if c.onDisk {
		c.pass(existence)
	} else {
		c.note(existence, finding.SoftFail, "the $MFT has no %s; it may have been deleted, lain on another volume, or be spelled in short form", shown(c.facts[0].Subject))
	}
}
