package verify

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

// candidate is a record with what the skeptic asks of it, each worked out once however many claims it is held against.
type candidate struct {
	*record.Record
	mechanism string
	nature    artifact.Nature
	facts     func() []subjectFact
	identity  func() uint64
	// launch is as launchIn gives it, or else the zero Event.
	launch func() event.Event
}

func candidateOf(r *record.Record) *candidate {
	return &candidate{
		Record: r, mechanism: artifact.Mechanism(r), nature: artifact.NatureOf(r.Kind),
		identity: sync.OnceValue(func() uint64 { return artifact.Identity(r) }),
		facts: sync.OnceValue(func() []subjectFact {
			plain := artifact.Facts(r)
			facts := make([]subjectFact, len(plain))
			for i, fact := range plain {
				facts[i] = withPath(fact)
			}
			return facts
		}),
		launch: sync.OnceValue(func() event.Event {
			if start, found := launchIn(r); found {
				return start
			}
			return event.Event{}
		}),
	}
}

// subjectFact is a fact whose subject has been read as a path.
type subjectFact struct {
	artifact.Fact
	path winpath.Path
}

func withPath(fact artifact.Fact) subjectFact { return subjectFact{fact, winpath.Parse(fact.Subject)} }

func nameOf(fact artifact.Fact) string { return strings.ToLower(winpath.Base(fact.Subject)) }

// bearing says whether a record speaks independently for or against the claim. It leaves the record's id to the caller.
func (ch *challenge) bearing(r *candidate) (w finding.Corroborator, relevant bool) {
	w.Mechanism = r.mechanism
	// One log of events can hold those of many sensors.
	sameFile := r.nature != artifact.Telemetry && r.Source.SHA256 == ch.record.Source.SHA256
	if w.Mechanism == "" || w.Mechanism == ch.own.mechanism || r.Host != ch.host || sameFile {
		return w, false
	}
	own, facts := &ch.fact, r.facts()
	for i := range facts {
		fact := &facts[i]
		if !own.sameSubject(fact) || !saysSame(own.Fact, fact.Fact) {
			continue
		}
		w.Agrees, w.Fields = true, map[string]string{fact.Field: fact.Subject}
		same := slices.IndexFunc(fact.Times, func(at time.Time) bool { return ch.isSameAction(fact.Fact, at) })
		if same >= 0 && ch.isTimed() {
			w.Fields["time"] = record.FormatTime(fact.Times[same])
			w.Note = fmt.Sprintf("the same subject, %.1f s apart", fact.Times[same].Sub(ch.at).Abs().Seconds())
			return w, true
		}
		// Being present or persistent lasts, so a record of how things stood can agree without a time.
		lasts := own.Says == event.Present || isSetUp(own.Fact)
		if lasts && ch.Time == "" && r.nature == artifact.State {
			w.Note = "the same subject, as the host stood when it was collected; the time is not corroborated"
			return w, true
		}
	}
	return ch.conflict(r)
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
func (a *subjectFact) sameSubject(b *subjectFact) bool {
	p, q := a.path, b.path
	isFile := a.Role == event.FilePath || a.Role == event.FileName
	if a.Says == event.Executed || a.Says == event.Present || a.Says == event.Deleted || isFile && a.Says != event.Stopped {
		return p.IsFull() && p.Same(q)
	}
	// Many tasks and services start cmd.exe or svchost.exe, so sharing such a program is not being the same one.
	if isSetUp(a.Fact) && (strings.HasPrefix(p.Rest, `\windows\system32\`) || !p.IsFull() && strings.HasSuffix(p.Rest, ".exe")) {
		return false
	}
	return p.Same(q) || isSetUp(a.Fact) && strings.TrimPrefix(p.Rest, `\`) == strings.TrimPrefix(q.Rest, `\`) && p.Drive == q.Drive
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
func (ch *challenge) conflict(r *candidate) (w finding.Corroborator, relevant bool) {
	w.Mechanism = r.mechanism
	if ch.launched == "" || !within(r.Time, ch.record.Time, sameLaunchWindow) || r.launch().Get(event.PID) != ch.launched {
		return w, false
	}
	own, other := ch.fact.Event, r.launch()
	parent, program := own.Get(event.ParentPID), other.Get(event.Executable)
	if parent == "" || parent != other.Get(event.ParentPID) || query.SameProgram(own.Get(event.Executable), program) {
		return w, false
	}
	w.Fields = map[string]string{other.Origins(event.Executable)[0]: program, "time": record.FormatTime(r.Time)}
	w.Note = fmt.Sprintf("it gives process %s, from the same parent in the same second, as %s", ch.launched, finding.Shown(program))
	return w, true
}
