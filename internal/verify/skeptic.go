package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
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
	name       string // the last part of the subject, in lower case
	candidates []*record.Record
	onDisk     bool
}

func challengeOf(c *claimCheck) *challenge {
	return &challenge{claimCheck: c, name: strings.ToLower(winpath.Base(c.facts[0].Subject))}
}

// challenge gives each sound claim its corroborating records, and flags paths that the file system does not have.
func (g *Gate) challenge(ctx context.Context, claims []*claimCheck) error {
	byHost := map[string][]*challenge{}
	var all []*challenge
	for _, c := range claims {
		if c.Verdict == finding.Supported && len(c.facts) > 0 {
			ch := challengeOf(c)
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
		if err := g.gatherEvents(ctx, challenges); err != nil {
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

// noteRival remembers another start of the claim's program.
func (ch *challenge) noteRival(r *record.Record) {
	if ch.Says != event.Executed || artifact.Mechanism(r) != artifact.Mechanism(ch.record) {
		return
	}
	if artifact.Identity(r) == artifact.Identity(ch.record) {
		return
	}
	if fact := artifact.MainFact(r); fact.Says == event.Executed && len(fact.Times) > 0 && sameSubject(ch.facts[0], fact) {
		ch.rivals = append(ch.rivals, fact.Times[0])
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
		seen := map[string]bool{}
		for _, fact := range artifact.Facts(r) {
			name := strings.ToLower(winpath.Base(fact.Subject))
			for _, ch := range byName[name] {
				ch.onDisk = ch.onDisk || r.Kind == artifact.MFT.Name && sameSubject(ch.facts[0], fact)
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
func (g *Gate) gatherEvents(ctx context.Context, challenges []*challenge) error {
	timed := slice.Filter(challenges, func(ch *challenge) bool { return ch.isTimed() })
	slices.SortStableFunc(timed, func(a, b *challenge) int { return cmp.Or(cmp.Compare(a.host, b.host), a.at.Compare(b.at)) })
	for len(timed) > 0 {
		n, host := 1, timed[0].host
		for n < len(timed) && n < 200 && timed[n].host == host && timed[n].at.Sub(timed[n-1].at) < 10*time.Minute {
			n++
		}
		group := timed[:n]
		q := casefile.Query{Host: host, From: group[0].at.Add(-rivalWindow), To: group[n-1].at.Add(rivalWindow)}
		for _, ch := range group {
			q.AnyOf = append(q.AnyOf, ch.name)
			if start, found := launchIn(ch.record); found {
				q.OrFields = append(q.OrFields, artifact.StartsOf(start.Get(event.PID))...)
			}
		}
		err := g.snapshot.Scan(ctx, g.coverage.SourcesFor(host), q, func(r *record.Record) error {
			for _, ch := range group {
				if within(r.Time, ch.at, rivalWindow) && artifact.NatureOf(r.Kind) != artifact.State {
					ch.noteRival(r)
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
			w, relevant := bearing(ch.claimCheck, candidate)
			if !relevant || w.Agrees != agreeing ||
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
	// One log of events can hold those of many sensors.
	sameFile := r.Source.SHA256 == c.record.Source.SHA256 && artifact.NatureOf(r.Kind) != artifact.Telemetry
	if r.Host != c.host || w.Mechanism == "" || w.Mechanism == artifact.Mechanism(c.record) || sameFile {
		return w, false
	}
	own := c.facts[0]
	for _, fact := range artifact.Facts(r) {
		if !saysSame(own, fact) || !sameSubject(own, fact) {
			continue
		}
		w.Agrees, w.Fields = true, map[string]string{fact.Field: fact.Subject}
		if i := slices.IndexFunc(fact.Times, func(at time.Time) bool { return c.isSameAction(fact, at) }); i >= 0 && c.isTimed() {
			w.Fields["time"] = record.FormatTime(fact.Times[i])
			w.Note = fmt.Sprintf("the same subject, %.1f s apart", fact.Times[i].Sub(c.at).Abs().Seconds())
			return w, true
		}
		// Being present or persistent lasts, so a record of how things stood can agree without a time.
		lasts := own.Says == event.Present || isSetUp(own)
		if lasts && c.Time == "" && artifact.NatureOf(r.Kind) == artifact.State {
			w.Note = "the same subject, as the host stood when it was collected; the time is not corroborated"
			return w, true
		}
	}
	return conflict(c, r, finding.Corroborator{Record: w.Record, Mechanism: w.Mechanism})
}

func isSetUp(f artifact.Fact) bool { return f.Says == event.Persisted || f.Says == event.Installed }

// saysSame lets a record that does not tell how a thing starts agree that it was set up. One that tells otherwise does not agree.
func saysSame(own, other artifact.Fact) bool {
	if isSetUp(own) && isSetUp(other) {
		return own.State() == other.State() || own.State() == "" || other.State() == ""
	}
	return own.Says == other.Says
}

// isSameAction reports whether another mechanism's fact about the subject, at one of its times, is of the claim's very action.
func (c *claimCheck) isSameAction(other artifact.Fact, at time.Time) bool {
	if !within(at, c.at, agreementWindow) {
		return false
	}
	own := c.facts[0]
	if own.Says == event.LoggedOn {
		a, b := own.Event.Get(event.SourceIP), other.Event.Get(event.SourceIP)
		return a == b || !event.IsRemote(a) || !event.IsRemote(b)
	}
	if own.Says != event.Executed {
		return true
	}
	if a, b := own.Event.Get(event.PID), other.Event.Get(event.PID); a != "" && b != "" {
		return a == b
	}
	// A run belongs to the launch that is nearest to it. The other times in a log's entry are not launches, as those of a trace are.
	rivals := c.rivals
	if artifact.NatureOf(c.record.Kind) < artifact.Log {
		rivals = slices.Concat(rivals, own.Times)
	}
	return !slices.ContainsFunc(rivals, func(rival time.Time) bool { return rival.Sub(at).Abs() < c.at.Sub(at).Abs() })
}

// sameSubject wants the same full path for a file: a name alone could be another file.
func sameSubject(a, b artifact.Fact) bool {
	p, q := winpath.Parse(a.Subject), winpath.Parse(b.Subject)
	isFile := a.Role == event.FilePath || a.Role == event.FileName
	if a.Says == event.Executed || a.Says == event.Present || a.Says == event.Deleted || isFile && a.Says != event.Stopped {
		return p.IsFull() && p.Same(q)
	}
	// Many tasks and services start cmd.exe or svchost.exe, so sharing such a program is not being the same one.
	if isSetUp(a) && (strings.HasPrefix(p.Rest, `\windows\system32\`) || !p.IsFull() && strings.HasSuffix(p.Rest, ".exe")) {
		return false
	}
	return p.Same(q) || isSetUp(a) && strings.TrimPrefix(p.Rest, `\`) == strings.TrimPrefix(q.Rest, `\`) && p.Drive == q.Drive
}

// launchIn gives a process start that a sensor or audit policy logged with its process id.
func launchIn(r *record.Record) (start event.Event, found bool) {
	start, _ = artifact.EventOf(r, event.ProcessStarted)
	return start, artifact.NatureOf(r.Kind) == artifact.Telemetry && start.Get(event.PID) != ""
}

// isOfLaunch reports whether the claim is that the program of such a start ran, and not its parent.
func (c *claimCheck) isOfLaunch() bool {
	_, isLaunch := launchIn(c.record)
	return isLaunch && c.Says == artifact.Executed && c.facts[0].Role == event.Executable
}

// conflict finds the one disagreement that code can be sure of: two logs of one launch that name different programs.
func conflict(c *claimCheck, r *record.Record, w finding.Corroborator) (finding.Corroborator, bool) {
	if !within(r.Time, c.record.Time, sameLaunchWindow) || !c.isOfLaunch() {
		return w, false
	}
	own := c.facts[0].Event
	other, isLaunch := launchIn(r)
	same := func(field event.Field) bool { return own.Get(field) != "" && own.Get(field) == other.Get(field) }
	program := other.Get(event.Executable)
	if !isLaunch || !same(event.PID) || !same(event.ParentPID) || query.SameProgram(own.Get(event.Executable), program) {
		return w, false
	}
	w.Fields = map[string]string{other.Origins(event.Executable)[0]: program, "time": record.FormatTime(r.Time)}
	w.Note = fmt.Sprintf("it gives process %s, from the same parent in the same second, as %s", own.Get(event.PID), finding.Shown(program))
	return w, true
}

// checkExistence only ever flags: files get deleted, and paths have short and redirected forms.
func (g *Gate) checkExistence(ch *challenge) {
	path := winpath.Parse(ch.facts[0].Subject)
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
