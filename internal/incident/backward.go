package incident

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// climb seeks what caused an item, and what caused that, as far as a hub or the way in.
func (v *visit) climb(i *item) {
	for i != nil && !v.nodeOf(i).climbed {
		v.nodeOf(i).climbed = true
		switch {
		case i.isSession():
			return
		case i.isProcess():
			i = v.causeOfProcess(i)
		default:
			i = v.causeOfAct(i)
		}
	}
}

// A link to more than this many candidates, the nearest first, would be a guess.
const maxCandidates = 8

// firstCause links an item to the first of the candidates that the gate passes.
func (v *visit) firstCause(relation link.Relation, candidates []*item, effect *item) *item {
	for _, cause := range latest(candidates, maxCandidates) {
		if cause != effect && v.join(relation, cause, effect) {
			return cause
		}
	}
	return nil
}

func (v *visit) causeOfProcess(i *item) *item {
	p := i.process
	if v.nodeOf(i).Carrier {
		return nil
	}
	delivered := v.climbToWriters(i, codeOf(p))
	if session := v.sessionAbove(i); session != nil {
		return session
	}
	if parent := p.Parent; parent != nil && !isHub(parent) {
		cause := v.processItem(parent)
		cause.launchedIn = cmp.Or(cause.launchedIn, p.Session, i.launchedIn)
		if v.join(link.Parent, cause, i) {
			v.noteCarrier(cause, i)
			return cause
		}
	}
	if cause := cmp.Or(v.injectionBefore(p.Parent, i), v.setupOf(i)); cause != nil {
		return cause
	}
	// Whoever opens a file that was sent to them is its victim, and their session stays their own.
	if delivered {
		return nil
	}
	return cmp.Or(v.remoteSessionOf(i), v.controllerOf(i))
}

func isHub(p *query.Process) bool {
	return p.Executable == "" && len(p.Children) > 0 && p.Started.IsZero() || programs.IsHub(p.Executable) || programs.IsTerminal(p.Executable)
}

// climbToWriters links an item to whatever wrote the files that it runs, and reports whether one came from outside.
func (v *visit) climbToWriters(i *item, files []string) (delivered bool) {
	for _, file := range files {
		if programs.IsStock(file) {
			continue
		}
		writers := v.writers[fileName(file)]
		if !i.at.IsZero() {
			writers = between(writers, time.Time{}, i.at.Add(query.LogDelay))
		}
		// A download leaves several records, and the one that has its address may not be the last.
		for _, writer := range latest(writers, maxTwins) {
			if !v.isInstalling(writer) && v.join(link.Dropped, writer, i) {
				delivered = delivered || writer.action == event.FileDownloaded || isDeliverer(writer.process)
				v.climb(writer)
			}
		}
	}
	return delivered
}

func isDeliverer(p *query.Process) bool {
	return p != nil && (programs.IsBrowser(p.Executable) || programs.OpensDocuments(p.Executable))
}

func (v *visit) isInstalling(writer *item) bool {
	return writer.process != nil && programs.IsInstaller(writer.process.Executable) && programs.IsInstalled(writer.writes)
}

// injectionBefore links what a hub did to the code that had been put into it.
func (v *visit) injectionBefore(victim *query.Process, effect *item) *item {
	injections := slice.Filter(between(v.injections[victim], time.Time{}, effect.at), func(a *item) bool {
		if a.process == nil || isHub(a.process) {
			return false
		}
		// Debuggers and security software open other processes all day.
		return v.isNotable(a) || !programs.IsInstalled(a.process.Executable) || programs.IsShell(a.process.Executable)
	})
	return v.firstCause(link.Injected, injections, effect)
}

// setupOf links a process to the service, task or autostart that started it.
func (v *visit) setupOf(i *item) *item {
	p := i.process
	if p.Started.IsZero() {
		return nil
	}
	setups := slice.Filter(v.setups[programs.Stem(p.Executable)], func(a *item) bool {
		return linking.Starts(a.command, p.Executable, p.CommandLine)
	})
	for _, start := range v.byActor[p] {
		if start.action == event.ProcessStarted {
			for _, task := range start.things {
				setups = append(setups, v.byThing[task]...)
			}
		}
	}
	// A log's entry says who set it up, so it comes last and is tried first.
	slices.SortStableFunc(setups, func(a, b *item) int { return cmp.Compare(b.timing, a.timing) })
	return v.firstCause(link.Launched, slice.Filter(setups, func(a *item) bool {
		return a.is(event.Persistence...) && (a.timing != event.Exact || a.at.Sub(i.at) <= query.LogDelay)
	}), i)
}

// remoteSessionOf links an item to its logon, if that came from another machine. Whoever sits at the console is the host's own user.
func (v *visit) remoteSessionOf(i *item) *item {
	s := cmp.Or(i.session, i.launchedIn)
	if s == nil || !isRemote(s) {
		return nil
	}
	return v.firstCause(link.Session, []*item{v.sessionItem(s)}, i)
}

func isRemote(s *query.Session) bool {
	reconnected := s.Type == event.Unlock && s.SourceIP != ""
	remote := reconnected || s.Type == event.NetworkLogon || s.Type == event.RemoteDesktop || s.Type == event.SSH
	return remote && !s.Started.IsZero() && (s.SourceIP != "" || s.SourceName != "" || s.User.IsPerson())
}

func (v *visit) causeOfAct(a *item) *item {
	if a.hasActor() && !isPassive(a) {
		cause := v.processItem(a.process)
		cause.launchedIn = cmp.Or(cause.launchedIn, a.session)
		if v.join(link.Process, cause, a) {
			v.noteCarrier(cause, a)
			return cause
		}
	}
	v.climbToWriters(a, a.runs)
	if cause := cmp.Or(v.injectionBefore(a.process, a), v.commandNaming(a)); cause != nil {
		return cause
	}
	if a.session != nil {
		return v.remoteSessionOf(a)
	}
	return cmp.Or(v.twinWithActor(a), v.soleSessionOf(a), v.controllerOf(a))
}

// isPassive reports whether the process only fetched or unpacked a file for its user, and so has no further part in it.
func isPassive(a *item) bool {
	return a.is(event.FileCreated, event.FileDownloaded, event.FileChanged) && programs.IsBrowser(a.process.Executable)
}

// Of the commands in the moments before an act, only so many are read.
const maxCommandsRead = 200

// commandNaming links an act whose record names no process to a command that named its subject just before.
func (v *visit) commandNaming(a *item) *item {
	if a.timing != event.Exact || a.at.IsZero() {
		return nil
	}
	for _, p := range latest(v.startedBetween(a.at.Add(-linking.EffectDelay), a.at.Add(query.LogDelay)), maxCommandsRead) {
		if names(p.CommandLine, a) && v.join(link.Named, v.processItem(p), a) {
			return v.processItem(p)
		}
	}
	return nil
}

// names reports whether a command may name what an act is about.
func names(command string, a *item) bool {
	if a.action == event.CommandEntered {
		return linking.SameCommand(command, a.command)
	}
	lower := strings.ToLower(command)
	return slices.ContainsFunc(a.names, func(name string) bool { return linking.Holds(lower, name) })
}

// twinWithActor links an act to another log's record of it, which says who did it.
func (v *visit) twinWithActor(a *item) *item {
	for _, thing := range a.things {
		twins := slice.Filter(v.byThing[thing], func(twin *item) bool {
			atOnce := a.timing != event.Exact || twin.at.Sub(a.at).Abs() <= linking.RemoteDelay
			saysMore := twin.session != nil || twin.process != nil || a.timing != event.Exact
			return atOnce && saysMore && twin.action == a.action && twin.timing == event.Exact
		})
		if cause := v.firstCause(link.Same, twins, a); cause != nil {
			return cause
		}
	}
	return nil
}

// soleSessionOf links an act without a logon id to the one remote session that could have done it.
// What Windows itself does has a thousand causes, so there it takes a logon that has only just come to administer.
func (v *visit) soleSessionOf(a *item) *item {
	if a.timing != event.Exact || a.at.IsZero() || a.process != nil {
		return nil
	}
	person := v.history.Accounts.Resolve(a.user).IsPerson()
	var sessions []*item
	for _, s := range linking.Candidates(v.history, v.name, a.at, a.action, a.user) {
		if isRemote(s) && (person || s.Administers) {
			sessions = append(sessions, v.sessionItem(s))
		}
	}
	return v.firstCause(link.SoleSession, sessions, a)
}
