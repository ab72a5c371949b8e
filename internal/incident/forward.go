package incident

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// spread seeks the effects of the intruder's steps, until there are no more.
func (v *visit) spread() {
	for len(v.queue) > 0 && v.err == nil {
		n := v.queue[0]
		v.queue = v.queue[1:]
		switch i := v.itemAt(n); {
		case i == nil:
		case n.Carrier:
			v.effectsOfCarrier(i)
		case i.isSession():
			v.effectsOfSession(i)
		case i.isProcess():
			v.effectsOfProcess(i)
		default:
			v.effectsOfAct(i)
		}
		v.takeLastRepeats()
		v.takeSiblings(n)
		if len(v.queue) == 0 {
			v.findLoads()
		}
	}
}

// A step stands for its repeats once its cause has done the same this many times. The last is a step too, since it dates the end.
const maxSameSteps = 3

// follow takes an effect for the intruder's if the gate passes its link. An explanation outweighs only a circumstantial one.
func (v *visit) follow(relation link.Relation, cause, effect *item) bool {
	if cause == effect || v.areJoined(cause, effect) {
		return false
	}
	key := repeatOf{v.nodeOf(cause), v.gistOf(effect)}
	if earlier := v.done[key]; key.what != "" && len(earlier) >= maxSameSteps {
		earlier[0].Repeats++
		if effect.at.Sub(earlier[0].Time) > repeatPeriod {
			v.lastRepeats[key] = func() { v.take(relation, cause, effect, key) }
		}
		return false
	}
	return v.take(relation, cause, effect, key)
}

func (v *visit) take(relation link.Relation, cause, effect *item, key repeatOf) bool {
	l, holds := v.check(relation, cause.records, effect.records, "")
	if !holds || l.Basis == link.Circumstantial && v.isExplained(effect) {
		return false
	}
	n := v.nodeOf(effect)
	v.keep(l, key.cause, n)
	v.done[key] = append(v.done[key], n)
	v.condemn(n)
	return true
}

func (v *visit) takeLastRepeats() {
	inOrder := func(a, b repeatOf) int { return cmp.Or(a.cause.ID-b.cause.ID, strings.Compare(a.what, b.what)) }
	for _, key := range slices.SortedFunc(maps.Keys(v.lastRepeats), inOrder) {
		v.lastRepeats[key]()
	}
	clear(v.lastRepeats)
}

// gistOf is equal for effects that say the same again, and empty for one that has a finding or effects of its own.
func (v *visit) gistOf(i *item) string {
	switch {
	case len(i.findings) > 0 || i.submitted:
		return ""
	case i.isProcess():
		isOwnDoing := func(child *query.Process) bool { return !isIncidental(child) }
		if slices.ContainsFunc(i.process.Children, isOwnDoing) || len(v.byActor[i.process]) > 0 {
			return ""
		}
		return i.process.Executable + " " + i.command
	case i.isSession():
		if v.isBusy(i.session) {
			return ""
		}
		return "logon " + i.user.Name
	}
	return fmt.Sprint(i.action, i.things, i.names, i.command, i.peer, i.peerName, i.port)
}

func (v *visit) effectsOfProcess(i *item) {
	p := i.process
	for _, child := range p.Children {
		// An id without a start or a GUID may have been several shells', and each shell keeps to its session.
		elsewhere := p.Started.IsZero() && p.GUID == "" && child.Session != i.launchedIn
		if !elsewhere && !isIncidental(child) {
			v.follow(link.Parent, i, v.processItem(child))
		}
	}
	for _, a := range v.byActor[p] {
		if v.matters(a) {
			v.follow(link.Process, i, a)
		}
	}
	v.effectsOfCommand(i)
	if i.writes != "" {
		v.effectsOfWrite(i)
	}
	if !programs.IsInstalled(p.Executable) {
		v.tracesOf(i, linking.File(p.Executable))
	}
}

// A batch file has no command to wait, so it pings its own host.
var pause = regexp.MustCompile(`(?i)\s(?:127\.0\.0\.1|localhost)\b`)

// isIncidental reports whether a child only comes with what its parent does. A console host can be made to start a program.
func isIncidental(p *query.Process) bool {
	launches := p.Name() == "conhost.exe" && len(p.Children) > 0
	return programs.IsHelper(p.Executable) && !launches || p.Name() == "ping.exe" && pause.MatchString(p.CommandLine)
}

// matters reports whether an act of the intruder's is worth a step.
func (v *visit) matters(a *item) bool {
	switch {
	case len(a.findings) > 0 || a.submitted:
		return true
	case a.is(event.ProcessStarted, event.FileDeleted) && a.process != nil:
		return false
	case a.action == event.Connection:
		return a.outbound && !isDomainService(a.port) && !v.platform[a.peer] || !a.outbound && v.addresses[a.peer] != nil
	case a.action == event.DNSQuery:
		return len(a.names) > 0 && strings.Contains(a.names[0], ".") && !v.survey.Knows(a.names[0]) && !platformName.MatchString(a.names[0])
	case a.action == event.FileOpened:
		return len(a.names) > 0 && !programs.IsCode(a.names[0])
	case a.action == event.CredentialsUsed:
		return !a.changed.IsComputer()
	}
	return true
}

// isDomainService reports whether every computer of a domain uses a port for names, time, tickets and the directory.
func isDomainService(port string) bool {
	return slices.Contains([]string{"53", "67", "88", "123", "137", "138", "389", "464", "636", "3268", "3269", "5353", "5355", "9389"}, port)
}

// effectsOfCommand takes what a command did through Windows' own processes, and the hosts at which it was aimed.
func (v *visit) effectsOfCommand(i *item) {
	if i.command == "" || i.at.IsZero() {
		return
	}
	after := between(v.acts, i.at.Add(-query.LogDelay), i.at.Add(linking.EffectDelay))
	for _, a := range after[:min(len(after), maxCommandsRead)] {
		byWindows := a.process == nil || isHub(a.process) || a.process.Executable == ""
		// PowerShell's own log repeats the command, which is no further step.
		echo := a.action == event.CommandEntered && len(a.findings) == 0
		if byWindows && !echo && a.timing == event.Exact && v.matters(a) && (names(i.command, a) || installsItself(i, a)) {
			v.follow(link.Named, i, a)
		}
	}
	detections := between(v.byAction[event.ThreatDetected], i.at.Add(linking.EffectDelay), i.at.Add(linking.ScanDelay))
	for _, a := range detections[:min(len(detections), maxCommandsRead)] {
		if names(i.command, a) {
			v.follow(link.Named, i, a)
		}
	}
	for _, name := range hostsNamedIn(i.command) {
		v.aim(i, name)
	}
}

func installsItself(i, a *item) bool {
	return i.isProcess() && a.action == event.ServiceInstalled && len(a.names) > 0 && linking.IsCalled(i.process.OriginalName, a.names[0])
}

// tracesOf takes the other records of something that is the intruder's: its runs, its detections, its other logs' entries.
func (v *visit) tracesOf(i *item, thing linking.Thing) {
	if v.followed[thing] {
		return
	}
	v.followed[thing] = true
	for _, a := range v.byThing[thing] {
		v.follow(link.Same, i, a)
	}
	if thing.Kind == linking.FileKind && v.isBrought(thing) {
		for _, p := range v.runsOf[thing] {
			if !v.cleared[[2]string{v.name, p.CommandLine}] {
				v.follow(link.Same, i, v.processItem(p))
			}
		}
	}
}

// isBrought reports whether a file is the intruder's own, and no program that was there for anyone to use.
func (v *visit) isBrought(file linking.Thing) bool {
	name := fileName(file.Name)
	setsUp := func(a *item) bool { return a.is(event.Persistence...) && v.isHostile(a) }
	standsOut := func(p *query.Process) bool { return v.processes[p] != nil && v.isNotable(v.processes[p]) }
	return slices.ContainsFunc(v.writers[name], v.isHostile) || slices.ContainsFunc(v.users[name], setsUp) ||
		slices.ContainsFunc(v.runsOf[file], standsOut)
}

func (v *visit) effectsOfAct(a *item) {
	if a.action == event.WebRequest {
		v.takeRequests(a)
	}
	if a.action == event.ProcessStarted && a.process != nil {
		v.follow(link.Process, a, v.processItem(a.process))
	}
	if a.is(event.CommandEntered, event.ScriptRan, event.ProcessStarted) {
		v.effectsOfCommand(a)
	}
	switch {
	case a.outcome != event.Success:
	case a.writes != "":
		v.effectsOfWrite(a)
	case a.is(event.Persistence...):
		v.effectsOfSetup(a)
	case a.is(event.KeyAuthorized):
		v.logonsWith(a)
	case a.is(event.AccountCreated, event.AccountEnabled):
		v.logonsOf(a)
	case a.target != nil:
		v.takeWhatIsNew(a.target, a.at, func(effect *item) { v.follow(link.Injected, a, effect) })
	}
	// These come last, since a link that says what caused what tells more than one that two records are about the same.
	for _, thing := range a.things {
		if ownsThing(a, thing) {
			v.tracesOf(a, thing)
		}
	}
	if a.outbound {
		v.effectsOfContact(a)
	}
}

// ownsThing reports whether an act makes a thing the intruder's. A document that they opened, or an account that they changed, is not.
func ownsThing(a *item, thing linking.Thing) bool {
	switch thing.Kind {
	case linking.FileKind:
		return a.writes != "" || a.is(event.ThreatDetected) || a.is(event.Persistence...) && !programs.IsProduct(thing.Name) ||
			a.is(event.ProcessStarted, event.ProcessRan) && !programs.IsInstalled(thing.Name)
	case linking.AccountKind:
		return a.action == event.AccountCreated
	}
	// A value under a service's key does not make the service theirs.
	if a.is(event.AutostartSet, event.ThreatDetected) {
		return thing.Kind != linking.ServiceKind
	}
	return a.is(event.Persistence...)
}

func (v *visit) effectsOfWrite(a *item) {
	name := fileName(a.writes)
	for _, p := range v.running[name] {
		v.follow(link.Dropped, a, v.processItem(p))
	}
	for _, user := range v.users[name] {
		v.follow(link.Dropped, a, user)
	}
	if strings.HasSuffix(name, ".dll") || strings.HasSuffix(name, ".sys") {
		v.libraries[name] = v.nodeOf(a)
	}
}

// findLoads searches the store for the loading of the intruder's libraries. Loads are too many to hold.
func (v *visit) findLoads() {
	if len(v.libraries) == 0 {
		return
	}
	q := casefile.Query{Host: v.name, AnyOf: slices.Sorted(maps.Keys(v.libraries)), Most: maxCommandsRead}
	var loads []*item
	sources := v.gate.Coverage().SourcesFor(v.name)
	err := query.Scan(v.ctx, v.gate.Snapshot(), sources, q, []event.Action{event.ModuleLoaded}, func(e event.Event) error {
		if v.libraries[fileName(e.Get(event.FilePath))] != nil && v.byRecord[e.Record.ID()] == nil {
			loads = append(loads, actOf(e))
		}
		return nil
	})
	v.err = cmp.Or(v.err, err)
	for _, load := range loads {
		if len(load.runs) > 0 {
			v.follow(link.Dropped, v.items[v.libraries[fileName(load.runs[0])]], load)
		}
	}
	clear(v.libraries)
}

func (v *visit) effectsOfSetup(a *item) {
	stem := programs.Stem(winpath.Parse(winpath.Program(a.command)).Rest)
	for _, p := range slices.Concat(v.running[stem+".exe"], v.running[stem]) {
		if linking.Starts(a.command, p.Executable, p.CommandLine) && !programs.IsProduct(p.Executable) {
			v.follow(link.Launched, a, v.processItem(p))
		}
	}
	// Where only the registry shows a service being made, another value says whether it starts by itself.
	for _, change := range between(v.byAction[event.ServiceChanged], a.at.Add(-query.LogDelay), a.at.Add(linking.RemoteDelay)) {
		if slices.ContainsFunc(change.things, func(thing linking.Thing) bool { return slices.Contains(a.things, thing) }) {
			v.follow(link.Same, a, change)
		}
	}
}

func (v *visit) logonsOf(made *item) {
	for _, s := range v.history.Sessions {
		if s.Started.After(made.at) && made.changed.Same(s.User) {
			v.follow(link.Account, made, v.sessionItem(s))
		}
	}
}

// takeSiblings takes the other records of the action that a step shows, as its findings have grouped them.
func (v *visit) takeSiblings(n *node) {
	for _, f := range n.findings {
		if v.weights[f].Role == finding.Consequence || v.items[n] == nil {
			continue
		}
		for _, r := range cited(f) {
			trace := artifact.NatureOf(r.Kind) < artifact.Log
			if r.Host != v.name || !trace && r.Time.Sub(v.items[n].at).Abs() > linking.EffectDelay {
				continue
			}
			sibling := v.nodeOf(v.itemOf(r))
			// A rule's matches on other processes and sessions are other actions, which need links of their own.
			apart := v.groups.root(sibling.ID) != v.groups.root(n.ID)
			if sibling.hostile && apart || !sibling.hostile && !v.isAnothers(v.items[sibling]) && !v.areUnrelatedRuns(sibling, n) {
				sibling.With = cmp.Or(sibling.With, n.ID)
				v.groups.join(sibling.ID, n.ID)
				v.condemn(sibling)
			}
		}
	}
}

// areUnrelatedRuns reports whether two commands or requests that one rule matched are different people's, or routine under two parents.
// Two files that one rule matched need not have one author either.
func (v *visit) areUnrelatedRuns(a, b *node) bool {
	own, other := v.items[a], v.items[b]
	if own.action == event.WebRequest && other.action == event.WebRequest {
		return own.peer != other.peer
	}
	if own.foothold && other.foothold {
		return a.Subject() != b.Subject()
	}
	if own.isProcess() && other.isProcess() && own.process.Parent != other.process.Parent && !v.isNotable(own) {
		return true
	}
	return a.Is(event.CommandEntered, event.ProcessStarted) && a.Account.IsPerson() && b.Account.IsPerson() && a.Account.Conflicts(b.Account)
}

// isAnothers reports whether an item names a cause of its own.
func (v *visit) isAnothers(i *item) bool {
	switch {
	case i.isSession():
		return true
	case i.isProcess():
		return i.process.Parent != nil && !isHub(i.process.Parent) || i.session != nil
	}
	session := v.sessions[i.session]
	return i.hasActor() || session != nil && !v.isHostile(session)
}
