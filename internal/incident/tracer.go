package incident

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/meanwhile"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// tracer builds a trace. It proposes links from its indexes, and keeps only those that the gate passes.
type tracer struct {
	ctx      context.Context
	gate     *verify.Gate
	survey   *hosts.Survey
	revision int
	// err is the first failure to read the evidence. Once it is set, no link holds.
	err error

	findings map[string][]*finding.Finding // by host
	// submitted holds, by host, the findings that have no weight.
	submitted map[string][]*finding.Finding
	// unseeded is set when only the errands are to be run, and no finding makes an anchor.
	unseeded     bool
	weights      map[*finding.Finding]Weight
	explanations map[*finding.Finding]*finding.Explanation
	approved     map[*finding.Finding]bool
	// stored holds the case's findings by key. open holds those of them that the tracer made and no examiner has decided on.
	stored map[string]*finding.Finding
	open   map[*finding.Finding]bool
	// cleared holds the commands of the findings that examiners have rejected, each after its host.
	cleared map[[2]string]bool
	// guesses holds the findings that the tracer makes before any link: a password that was guessed.
	guesses []*finding.Finding

	nodes  map[string]*node // by the key of the item
	all    []*node          // by id, from 1
	links  []*Link
	linked map[[2]int]bool
	groups groups
	// errands holds what one host's steps ask of another, by the host that is to answer.
	errands map[string][]func(*visit)
	visited map[string]bool
	// logs holds the first hosts' for their next visits. A small log may have taken a pass over gigabytes.
	logs      map[string]*hostLog
	keptItems int
	// addresses holds the intruder's addresses, and unswept those that other hosts have not been searched for.
	addresses map[string]*node
	unswept   []string
}

// node is a step while it is being traced. It holds nothing of a host's log, so that few need be in memory.
type node struct {
	*Step
	findings []*finding.Finding
	// submitted is set if a finding without weight cites it.
	submitted bool
	// hostile is set once it is known to be the intruder's. Until then it only shows where a lead came from.
	hostile bool
	// climbed is set once its cause has been sought.
	climbed bool
}

// visit is the tracer's work on one host.
type visit struct {
	*tracer
	*hostLog
	items map[*node]*item
	// queue holds the intruder's steps whose effects have yet to be sought.
	queue []*node
	// done counts how often each command was run by one parent, or each act done by one process.
	done map[repeatOf][]*node
	// lastRepeats holds the taking of the latest of each.
	lastRepeats map[repeatOf]func()
	// libraries holds the intruder's libraries that have yet to be looked for among those that were loaded.
	libraries map[string]*node
	// installs holds the act that shows a process to be a product's installer.
	installs map[*query.Process]*item
	// followed holds the things whose other traces have been taken.
	followed map[linking.Thing]bool
}

type repeatOf struct {
	cause *node
	what  string
}

// maxVisits bounds the going back and forth between hosts, far above the depth of any intrusion.
const maxVisits = 16

// maxKeptItems is about 15 MB of logs.
const maxKeptItems = 10_000

func (t *tracer) run() error {
	for _, host := range slices.Sorted(maps.Keys(t.findings)) {
		if !t.unseeded && slices.ContainsFunc(t.findings[host], func(f *finding.Finding) bool { return t.weights[f].isWorthTracing() }) {
			t.errands[host] = nil
		}
	}
	for round := 0; round < maxVisits && len(t.errands) > 0 && t.err == nil; round++ {
		t.visitAll(slices.Sorted(maps.Keys(t.errands)))
		t.sweepAddresses()
		t.joinArrivals()
	}
	return t.err
}

// visitAll loads the next hosts' logs while one is visited.
func (t *tracer) visitAll(hosts []string) {
	var loads []func() (*hostLog, error)
	for _, host := range hosts {
		kept, findings, submitted := t.logs[host], t.findings[host], t.submitted[host]
		loads = append(loads, func() (*hostLog, error) {
			if kept != nil {
				return kept, nil
			}
			return t.loadHost(host, findings, submitted)
		})
	}
	for log, err := range meanwhile.Ahead(loads) {
		t.err = cmp.Or(t.err, err)
		if t.err != nil {
			return
		}
		t.visit(log)
		size := len(log.acts) + len(log.history.Processes) + len(log.history.Sessions)
		if t.revision > 0 && t.logs[log.name] == nil && t.keptItems+size <= maxKeptItems {
			t.logs[log.name], t.keptItems = log, t.keptItems+size
		}
	}
}

func (t *tracer) visit(log *hostLog) {
	host := log.name
	errands := t.errands[host]
	delete(t.errands, host)
	t.gate.UseHistory(host, log.history)
	defer t.gate.UseHistory("", nil)
	v := &visit{tracer: t, hostLog: log, items: map[*node]*item{}, done: map[repeatOf][]*node{}, libraries: map[string]*node{}}
	v.followed, v.lastRepeats = map[linking.Thing]bool{}, map[repeatOf]func(){}
	if !t.visited[host] {
		t.visited[host] = true
		v.explainAll()
		if !t.unseeded {
			v.seed()
		}
	}
	v.spread()
	for _, errand := range errands {
		errand(v)
		v.spread()
	}
	v.joinConsoleSessions()
	v.followSubmitted()
}

// ask leaves an errand for another host of the case.
func (t *tracer) ask(host string, errand func(*visit)) {
	t.errands[host] = append(t.errands[host], errand)
}

// seed seeks the cause of each finding that is not explained, and takes what then amounts to an anchor for the intruder's.
func (v *visit) seed() {
	first := len(v.all)
	v.findGuesses()
	for _, f := range v.findings[v.name] {
		if w := v.weights[f]; v.explanations[f] == nil && w.isWorthTracing() && w.Role != finding.Consequence {
			for _, r := range cited(f) {
				if r.Host == v.name {
					v.climb(v.itemOf(r))
				}
			}
		}
	}
	// A finding may count twice here, which changes nothing: only the sorts of finding matter.
	weights := map[int][]Weight{}
	for _, n := range v.all[first:] {
		root := v.groups.root(n.ID)
		for _, f := range n.findings {
			if v.explanations[f] == nil {
				weights[root] = append(weights[root], v.weights[f])
			}
		}
	}
	anchored := map[int]bool{}
	for root, joined := range weights {
		anchored[root] = amountsToAnchor(joined)
	}
	for _, n := range v.all[first:] {
		if anchored[v.groups.root(n.ID)] {
			v.condemn(n)
		}
	}
}

// nodeOf gives an item's node, and makes its step from the evidence if it has none.
func (v *visit) nodeOf(i *item) *node {
	n := v.nodes[i.key]
	if n == nil {
		n = &node{Step: v.stepOf(i), findings: i.findings, submitted: i.submitted}
		v.all = append(v.all, n)
		v.nodes[i.key] = n
		n.ID = len(v.all)
	}
	v.items[n] = i
	return n
}

func (v *visit) read(id string) *record.Record {
	r, err := v.gate.Record(v.ctx, id)
	if errors.Is(err, casefile.ErrMissing) {
		v.err = cmp.Or(v.err, err)
	} else if err != nil {
		v.err = cmp.Or(v.err, fmt.Errorf("following the links on %s: %w", v.name, err))
	}
	return r
}

func (v *visit) stepOf(i *item) *Step {
	var s *Step
	// Of several logs' records, the one that says most.
	for _, id := range i.records[:min(len(i.records), maxTwins)] {
		if r := v.read(id); r != nil {
			if other := StepOf(mainEvent(r, i.action)); s == nil || len(other.Fields) > len(s.Fields) {
				s = other
			}
		}
	}
	if s == nil {
		return &Step{Host: v.name, Records: i.records}
	}
	s.Records = slice.With(s.Records, i.records...)
	if i.isProcess() && i.process.Started.IsZero() {
		s = unloggedStep(s, i.process)
	}
	s.Account, s.Target = v.resolve(s.Account), v.resolve(s.Target)
	if i.isAct && s.Account.IsZero() && i.process != nil {
		s.Account = v.resolve(i.process.User)
	}
	if i.isSession() {
		s.Time, s.Ended = i.session.Started, i.session.Ended
	}
	if i.isSession() && i.session.Tool != "" {
		s.takeFromTool(i.session)
	}
	if i.is(event.Logon, event.CredentialsChecked, event.TicketRequested, event.ShareAccessed) {
		s.Source = v.originOf(i)
	}
	return s
}

func (v *visit) resolve(a account.Account) account.Account {
	a = v.history.Accounts.Resolve(a)
	return account.Account{Name: finding.Screen(a.Name), Domain: finding.Screen(a.Domain), SID: a.SID}
}

// unloggedStep is that of a process that started before the log began. It has no time, and its record only names it.
func unloggedStep(naming *Step, p *query.Process) *Step {
	s := &Step{Host: naming.Host, Action: event.ProcessRan, Outcome: event.Success, Records: naming.Records, Fields: map[string]string{}}
	for field, value := range map[event.Field]string{event.Executable: p.Executable, event.PID: p.PID, event.CommandLine: p.CommandLine} {
		if value != "" {
			s.Fields[field.String()] = finding.Screen(words.Clip(value, maxField))
		}
	}
	return s
}

// No more logs than this record one start or logon.
const maxTwins = 4

// check asks the gate for a link between any record of the cause and any of the effect.
func (t *tracer) check(relation link.Relation, from, to []string, via string) (best finding.Link, holds bool) {
	for _, cause := range from[:min(len(from), maxTwins)] {
		for _, effect := range to[:min(len(to), maxTwins)] {
			if t.err != nil {
				return best, false
			}
			best, holds, t.err = t.gate.Link(t.ctx, finding.Link{Relation: relation, From: cause, Record: effect, Via: via})
			if holds {
				return best, true
			}
		}
	}
	return best, false
}

func (t *tracer) keep(l finding.Link, cause, effect *node) {
	if ends := [2]int{min(cause.ID, effect.ID), max(cause.ID, effect.ID)}; cause != effect && !t.linked[ends] {
		t.linked[ends] = true
		t.links = append(t.links, &Link{cause.ID, effect.ID, l})
		t.groups.join(cause.ID, effect.ID)
	}
}

// join links two items if the gate agrees.
func (v *visit) join(relation link.Relation, cause, effect *item) bool {
	l, holds := v.check(relation, cause.records, effect.records, "")
	if holds {
		v.keep(l, v.nodeOf(cause), v.nodeOf(effect))
	}
	return holds
}

// condemn takes a step for the intruder's.
func (v *visit) condemn(n *node) {
	if !n.hostile {
		n.hostile = true
		v.queue = append(v.queue, n)
	}
}

// adopt takes an item for the intruder's, with all that led to it on this host.
func (v *visit) adopt(i *item) {
	first := len(v.links)
	v.climb(i)
	v.condemn(v.nodeOf(i))
	for _, l := range v.links[first:] {
		v.condemn(v.all[l.Cause-1])
	}
}

func (v *visit) isHostile(i *item) bool { return v.nodes[i.key] != nil && v.nodes[i.key].hostile }

// areJoined reports whether two items are already steps of one incident.
func (v *visit) areJoined(a, b *item) bool {
	return v.isHostile(a) && v.isHostile(b) && v.isJoinedTo(b, v.nodeOf(a))
}

// isJoinedTo reports whether an item is already a step of a node's incident.
func (v *visit) isJoinedTo(i *item, n *node) bool {
	return v.isHostile(i) && v.groups.root(v.nodeOf(i).ID) == v.groups.root(n.ID)
}

// itemAt gives a node's item, which is made anew on each visit. A process without a logged start has none then.
func (v *visit) itemAt(n *node) *item {
	if v.items[n] == nil && n.Host == v.name && n.Action != event.ProcessRan {
		if r := v.read(n.Records[0]); r != nil {
			v.items[n] = v.itemOf(r)
		}
	}
	return v.items[n]
}

// isNotable reports whether a finding that deserves a look, and is not explained, cites the item.
func (v *visit) isNotable(i *item) bool {
	return slices.ContainsFunc(i.findings, func(f *finding.Finding) bool {
		return v.weights[f].Rank >= medium && v.weights[f].Role != finding.Consequence && v.explanations[f] == nil
	})
}

func (v *visit) isExplained(i *item) bool {
	return slices.ContainsFunc(i.findings, func(f *finding.Finding) bool { return v.explanations[f] != nil })
}
