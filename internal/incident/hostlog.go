package incident

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// hostLog is one host's items, with the indexes that find the other end of a link.
type hostLog struct {
	name    string
	history *query.History
	// acts is in order of time, those without one first.
	acts []*item

	byRecord   map[string]*item
	byIdentity map[uint64]*item
	processes  map[*query.Process]*item
	sessions   map[*query.Session]*item

	byActor   map[*query.Process][]*item
	bySession map[*query.Session][]*item
	byThing   map[linking.Thing][]*item
	byAction  map[event.Action][]*item
	// byPeer and sessionsFrom are read through withPeer.
	byPeer       map[string][]*item
	sessionsFrom map[string][]*query.Session
	// writers holds the acts that wrote a file, users those that run or load it, and setups those that have it started, by its name.
	writers, users, setups map[string][]*item
	injections             map[*query.Process][]*item

	startedIn map[*query.Session][]*query.Process
	running   map[string][]*query.Process        // by the name of the program, or of a script that it was given
	runsOf    map[linking.Thing][]*query.Process // by the program's path

	// routines holds a run of each day for the command lines that have been asked about.
	routines map[string][]*query.Process
	// platform holds the addresses that platformName was answered with.
	platform map[string]bool
	// end is when the host's logs end.
	end time.Time

	repeats map[repeat]int
}

// repeat is what makes two acts the same thing again.
type repeat struct {
	action                     event.Action
	actor, session, what, peer string
	period                     int64
}

const (
	// Of acts that repeat within a period only the first few are held, so that a flood costs no memory.
	repeatPeriod = 10 * time.Minute
	maxRepeats   = 8
)

// loadHost may run beside a visit to another host.
func (t *tracer) loadHost(name string, findings, submitted []*finding.Finding) (*hostLog, error) {
	ctx, gate := t.ctx, t.gate
	h := &hostLog{
		name: name, byRecord: map[string]*item{}, processes: map[*query.Process]*item{}, sessions: map[*query.Session]*item{},
		byActor: map[*query.Process][]*item{}, bySession: map[*query.Session][]*item{}, byThing: map[linking.Thing][]*item{},
		byPeer: map[string][]*item{}, writers: map[string][]*item{}, users: map[string][]*item{}, setups: map[string][]*item{},
		injections: map[*query.Process][]*item{}, startedIn: map[*query.Session][]*query.Process{},
		running: map[string][]*query.Process{}, repeats: map[repeat]int{}, platform: map[string]bool{},
		byAction: map[event.Action][]*item{}, routines: map[string][]*query.Process{}, byIdentity: map[uint64]*item{},
	}
	var accounts []account.Account
	sources := gate.Coverage().SourcesFor(name)
	ofNote := casefile.Query{Host: name, AnyOf: endingsOfNote}
	fileTables := slice.Filter(sources, listsEveryFile)
	err := query.ScanWhere(ctx, gate.Snapshot(), fileTables, ofNote, consequential, isAct, func(e event.Event) error {
		h.take(e)
		return nil
	})
	if err != nil {
		return nil, err
	}
	sources = slice.Filter(sources, func(s *casefile.Source) bool { return !listsEveryFile(s) })
	var opened *record.Record
	h.history, err = query.Load(ctx, gate.Snapshot(), sources, name, slices.Concat(query.Actions, consequential), func(e event.Event) {
		if e.Action == event.Logon && e.Succeeded() && !e.Time().IsZero() && t.revision > 0 {
			opened = e.Record
		}
		if e.Timing == event.Exact && artifact.NatureOf(e.Record.Kind) >= artifact.Log && e.Time().After(h.end) {
			h.end = e.Time()
		}
		if e.Action == event.DNSQuery && platformName.MatchString(e.Get(event.DNSName)) {
			for _, address := range e.All(event.DNSAnswers) {
				h.platform[address] = true
			}
		}
		// The session stands for the connection that its logon also shows.
		if isAct(e) && (e.Action != event.Connection || e.Record != opened) {
			h.take(e)
		}
		if e.Action.Category() == event.IAM {
			accounts = append(accounts, account.TargetOf(e))
		}
	})
	if err != nil {
		return nil, err
	}
	for _, a := range accounts {
		h.history.Accounts.Learn(a)
	}
	for _, f := range findings {
		for _, r := range cited(f) {
			if r.Host == name {
				i := h.itemOf(r)
				i.findings = slice.With(i.findings, f)
			}
		}
	}
	for _, f := range submitted {
		for _, r := range f.Records {
			if r.Host == name {
				h.itemOf(r).submitted = true
			}
		}
	}
	h.index()
	return h, nil
}

// listsEveryFile reports whether a source is a file table or journal, which is too large to decode whole.
func listsEveryFile(s *casefile.Source) bool {
	return len(s.Spans) > 0 && !slices.ContainsFunc(s.Spans, func(span casefile.Span) bool {
		nature := artifact.NatureOf(span.Kind)
		return nature == artifact.Trace || nature == artifact.Telemetry || !span.MayShow(event.FileDeleted) || span.MayShow(query.Actions...)
	})
}

// take holds a record's first act, unless it is a repeat.
func (h *hostLog) take(e event.Event) {
	what := cmp.Or(e.Get(event.FilePath), e.Get(event.FileName), e.Get(event.Name), e.Get(event.DNSName), e.Get(event.URL),
		e.Get(event.Command), e.Get(event.CommandLine), e.Get(event.TargetUserName), e.Get(event.Executable), e.Get(event.ProcessName))
	// The source ports of connections are worth holding, and guesses differ only in whom they try.
	key := repeat{
		action: e.Action, actor: e.Get(event.PID) + e.Get(event.UserName), session: e.Get(event.SessionID),
		what: what + e.Get(event.DestinationPort),
		peer: linking.Peer(e) + e.Get(event.SourceName), period: e.Record.Time.Unix() / int64(repeatPeriod.Seconds()),
	}
	if h.repeats[key] < maxRepeats {
		held := len(h.acts)
		h.hold(e)
		h.repeats[key] += len(h.acts) - held
	}
}

// hold gives the act of a record, which it shares with its copies in other collections.
func (h *hostLog) hold(e event.Event) *item {
	id, identity := e.Record.ID(), artifact.Identity(e.Record)
	a := cmp.Or(h.byRecord[id], h.byIdentity[identity])
	if a == nil {
		a = actOf(e)
		h.acts = append(h.acts, a)
		h.byIdentity[identity] = a
	}
	a.records = slice.With(a.records, id)
	h.byRecord[id] = a
	return a
}

// itemOf gives the item that a cited record shows.
func (h *hostLog) itemOf(r *record.Record) *item {
	id, e := r.ID(), mainEvent(r, "")
	if s := h.history.Opened(h.name, id); s != nil {
		return h.sessionItem(s)
	}
	if e.Action == event.ProcessStarted {
		if p := h.history.Process(query.ActorOf(e)); p != nil && !p.Started.IsZero() {
			return h.processItem(p)
		}
	}
	return h.hold(e)
}

func (h *hostLog) processItem(p *query.Process) *item {
	if h.processes[p] == nil {
		i := &item{key: p.Records[0], records: p.Records, at: p.Started, action: event.ProcessStarted, outcome: event.Success, user: p.User}
		i.process, i.session, i.command, i.writes = p, p.Session, p.CommandLine, programs.SavedBy(p.CommandLine)
		if p.Started.IsZero() {
			i.key, i.action = h.name+" "+cmp.Or(p.GUID, p.PID+" "+p.Records[0]), event.ProcessRan
		} else {
			i.key += " process"
		}
		h.processes[p] = i
	}
	return h.processes[p]
}

func (h *hostLog) sessionItem(s *query.Session) *item {
	if h.sessions[s] == nil {
		h.sessions[s] = &item{
			key: s.Records[0], records: s.Records, at: s.Started, action: event.Logon, outcome: event.Success, user: s.User,
			session: s, peer: s.SourceIP, peerName: s.SourceName,
		}
	}
	return h.sessions[s]
}

func fileName(path string) string { return strings.ToLower(winpath.Base(strings.Trim(path, `" `))) }

// codeOf lists the files whose code a process runs.
func codeOf(p *query.Process) []string { return append(programs.CodeIn(p.CommandLine), p.Executable) }

func (h *hostLog) index() {
	h.repeats = nil
	slices.SortStableFunc(h.acts, func(a, b *item) int { return a.at.Compare(b.at) })
	for _, a := range h.acts {
		h.indexAct(a)
	}
	h.runsOf, h.sessionsFrom = map[linking.Thing][]*query.Process{}, map[string][]*query.Session{}
	for _, p := range h.history.Processes {
		program := linking.File(p.Executable)
		h.runsOf[program] = append(h.runsOf[program], p)
		h.startedIn[p.Session] = append(h.startedIn[p.Session], p)
		for _, file := range codeOf(p) {
			h.running[fileName(file)] = append(h.running[fileName(file)], p)
		}
	}
	for _, s := range h.history.Sessions {
		if source := sourceOf(s.SourceIP, s.SourceName); source != "" {
			h.sessionsFrom[source] = append(h.sessionsFrom[source], s)
		}
	}
}

// withPeer gives the acts and then the sessions that involve another machine. Most of a server's sessions never need an item.
func (h *hostLog) withPeer(source string) []*item {
	for _, s := range h.sessionsFrom[source] {
		h.byPeer[source] = append(h.byPeer[source], h.sessionItem(s))
	}
	delete(h.sessionsFrom, source)
	return h.byPeer[source]
}

// sourceOf gives the one spelling of another machine in the index: its address, or else the name that it gave.
func sourceOf(address, name string) string { return cmp.Or(address, strings.ToLower(name)) }

func (h *hostLog) indexAct(a *item) {
	ids := a.unresolved
	a.process, a.target, a.session = h.history.Process(ids.actor), h.history.Process(ids.victim), h.history.Session(ids.session)
	a.unresolved = nil
	h.byAction[a.action] = append(h.byAction[a.action], a)
	h.byActor[a.process] = append(h.byActor[a.process], a)
	h.bySession[a.session] = append(h.bySession[a.session], a)
	// A parent has full rights to its child from the start, and the child is its doing anyway.
	if a.target != nil && a.target.Parent == a.process {
		a.target = nil
	}
	if a.target != nil {
		h.injections[a.target] = append(h.injections[a.target], a)
	}
	for _, thing := range a.things {
		h.byThing[thing] = append(h.byThing[thing], a)
	}
	if source := sourceOf(a.peer, a.peerName); source != "" {
		h.byPeer[source] = append(h.byPeer[source], a)
	}
	if a.writes != "" {
		h.writers[fileName(a.writes)] = append(h.writers[fileName(a.writes)], a)
	}
	for _, file := range a.runs {
		h.users[fileName(file)] = append(h.users[fileName(file)], a)
	}
	if a.is(event.Persistence...) && a.command != "" {
		stem := programs.Stem(winpath.Parse(winpath.Program(a.command)).Rest)
		h.setups[stem] = append(h.setups[stem], a)
	}
}

// between gives the items of a list in order of time that lie in a period. An end that is zero leaves it open.
func between(items []*item, from, to time.Time) []*item {
	items = items[sort.Search(len(items), func(i int) bool { return !items[i].at.Before(from) }):]
	if to.IsZero() {
		return items
	}
	return items[:sort.Search(len(items), func(i int) bool { return items[i].at.After(to) })]
}

// startedBetween gives the processes that started in a period.
func (h *hostLog) startedBetween(from, to time.Time) []*query.Process {
	all := h.history.Processes
	all = all[sort.Search(len(all), func(i int) bool { return !all[i].Started.Before(from) }):]
	return all[:sort.Search(len(all), func(i int) bool { return all[i].Started.After(to) })]
}

// latest gives the last few of a list, the last first. A link to anything earlier would be a guess.
func latest[T any](list []T, n int) []T {
	list = slices.Clone(list[max(0, len(list)-n):])
	slices.Reverse(list)
	return list
}
