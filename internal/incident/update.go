package incident

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Update traces a case's incidents from its findings as they are now, makes findings of the steps that no rule matched, and stores the
// trace. It needs the evidence of the hosts that it visits; without that it fails with casefile.ErrMissing and stores nothing.
func Update(ctx context.Context, c *casefile.Case, places []string, call string) error {
	gate, err := verify.NewGate(c, places)
	if err != nil {
		return err
	}
	defer gate.Close()
	t, err := traceAll(ctx, gate, c.ID, revision)
	if err != nil {
		return err
	}
	proposed, err := t.proposals()
	if err != nil {
		return err
	}
	if len(proposed) > 0 {
		if err := gate.Submit(ctx, call, proposed...); err != nil {
			return err
		}
	}
	return store(c, call, t.trace())
}

// proposals lists the findings that the trace itself makes.
func (t *tracer) proposals() ([]*finding.Finding, error) {
	proposed, err := t.proposeConsequences()
	proposed = append(proposed, slice.Filter(t.guesses, func(f *finding.Finding) bool { return t.stored[f.Key] == nil })...)
	slices.SortStableFunc(proposed, finding.InStoryOrder)
	return proposed, err
}

func traceAll(ctx context.Context, gate *verify.Gate, caseID string, asRevision int) (*tracer, error) {
	t, err := newTracer(ctx, gate, caseID, asRevision)
	if err != nil {
		return nil, err
	}
	t.explainByEstate()
	if err := t.run(); err != nil {
		return nil, err
	}
	t.foldRepeats()
	if t.revision > 0 {
		err = t.noteDeletions()
	}
	return t, err
}

func newTracer(ctx context.Context, gate *verify.Gate, caseID string, asRevision int) (*tracer, error) {
	t := &tracer{
		ctx: ctx, gate: gate, findings: map[string][]*finding.Finding{}, weights: map[*finding.Finding]Weight{},
		explanations: map[*finding.Finding]*finding.Explanation{}, approved: map[*finding.Finding]bool{},
		stored: map[string]*finding.Finding{}, open: map[*finding.Finding]bool{}, cleared: map[[2]string]bool{},
		nodes: map[string]*node{}, linked: map[[2]int]bool{}, groups: groups{}, errands: map[string][]func(*visit){},
		visited: map[string]bool{}, addresses: map[string]*node{}, submitted: map[string][]*finding.Finding{},
		logs: map[string]*hostLog{}, revision: asRevision,
	}
	findings, err := gate.Findings()
	if err == nil && asRevision == 0 {
		findings, err = verify.BeforeMisreadings(gate.Snapshot(), findings)
	}
	if err != nil {
		return nil, err
	}
	reviews, err := review.Load(gate.Snapshot(), caseID)
	if err != nil {
		return nil, err
	}
	// A rejection is applied when the trace is read, so that it can be undone without the evidence.
	for _, f := range findings {
		standing := reviews.Of(f)
		w := Weigh(f, standing)
		t.stored[f.Key] = f
		t.approved[f] = standing.State == review.Approved
		t.open[f] = w.Role == finding.Consequence && !standing.IsDecided()
		if standing.State == review.Rejected && len(f.Claims) > 0 && f.Claims[0].Command() != "" {
			t.cleared[[2]string{f.Host, f.Claims[0].Command()}] = true
		}
		if f.Stands() && !t.open[f] && w.Role != "" && len(cited(f)) > 0 {
			t.findings[f.Host] = append(t.findings[f.Host], f)
			t.weights[f] = w
		} else if w.Role == "" && standing.InForce(f) {
			t.submitted[f.Host] = append(t.submitted[f.Host], f)
		}
	}
	t.survey, err = hosts.Read(ctx, gate.Snapshot(), gate.Coverage())
	return t, err
}

// foldRepeats lets the first of the acts that say the same stand for the others, and takes over their links.
func (t *tracer) foldRepeats() {
	type gist struct {
		root                        int
		host, text, command, origin string
	}
	gistOf := func(n *node) gist {
		return gist{t.groups.root(n.ID), n.Host, strings.ToLower(n.happening()), n.Command() + n.Get(event.Script), n.Get(event.PID)}
	}
	acts := slice.Filter(t.hostile(), func(n *node) bool { return !n.Is(event.ProcessStarted, event.ProcessRan, event.Logon) })
	first, last, standIn := map[gist]*node{}, map[gist]*node{}, map[int]int{}
	for _, n := range acts {
		last[gistOf(n)] = n
	}
	for _, n := range acts {
		key := gistOf(n)
		known := first[key]
		endsLongRun := known != nil && n == last[key] && n.Time.Sub(known.Time) > repeatPeriod
		// Each finding keeps a step that it cites.
		isNew := func(f *finding.Finding) bool { return !slices.Contains(known.findings, f) }
		if known == nil || endsLongRun || slices.ContainsFunc(n.findings, isNew) {
			first[key] = n
			continue
		}
		known.Repeats += n.Repeats + 1
		known.Ended = cmp.Or(n.Time, known.Ended)
		if len(n.findings) > 0 || n.submitted {
			known.Records = append(known.Records, n.Records...)
		}
		n.hostile = false
		standIn[n.ID] = known.ID
	}
	links := t.links
	t.links = nil
	clear(t.linked)
	for _, l := range links {
		t.keep(l.Link, t.all[cmp.Or(standIn[l.Cause], l.Cause)-1], t.all[cmp.Or(standIn[l.Effect], l.Effect)-1])
	}
	for _, n := range t.all {
		n.With = cmp.Or(standIn[n.With], n.With)
	}
	for id, known := range standIn {
		if with := t.all[id-1].With; with != 0 && with != known {
			t.all[known-1].With = cmp.Or(t.all[known-1].With, with)
		}
	}
}

// hostile lists the intruder's steps in order of time.
func (t *tracer) hostile() []*node {
	nodes := slice.Filter(t.all, func(n *node) bool { return n.hostile })
	slices.SortStableFunc(nodes, func(a, b *node) int { return InOrderOfTime(a.Step, b.Step) })
	return nodes
}

// trace numbers the intruder's steps in order of time, and keeps the links among them.
func (t *tracer) trace() *Trace {
	trace := &Trace{Steps: []*Step{}, Links: []*Link{}, Explanations: map[string]*finding.Explanation{}, Context: t.context()}
	trace.AsOf, trace.Gate, trace.Revision = t.gate.Snapshot().Entries(), verify.Version, t.revision
	numbers := map[int]int{}
	for i, n := range t.hostile() {
		numbers[n.ID] = i + 1
		n.ID = i + 1
		trace.Steps = append(trace.Steps, n.Step)
	}
	for _, s := range trace.Steps {
		s.With = numbers[s.With]
	}
	for _, l := range t.links {
		if cause, effect := numbers[l.Cause], numbers[l.Effect]; cause > 0 && effect > 0 {
			trace.Links = append(trace.Links, &Link{cause, effect, l.Link})
		}
	}
	for f, explanation := range t.explanations {
		trace.Explanations[f.ID] = explanation
	}
	return trace
}

const maxLeadsOfRelation = 8

// context gives each finding the records at the other ends of its links.
func (t *tracer) context() map[string][]finding.Lead {
	leads := map[string][]finding.Lead{}
	add := func(n, other *node, id string, isCause bool) {
		relation := relationOf(other.Step, isCause)
		for _, f := range n.findings {
			peers := slice.Filter(leads[f.ID], func(l finding.Lead) bool { return l.Relation == relation })
			known := f.Cited(id) != nil || slices.ContainsFunc(peers, func(l finding.Lead) bool { return l.Record == id })
			if known || len(peers) >= maxLeadsOfRelation || t.weights[f].Role == finding.Consequence {
				continue
			}
			if r, err := t.gate.Record(t.ctx, id); err == nil {
				leads[f.ID] = append(leads[f.ID], finding.Lead{Relation: relation, Record: id, Time: other.Time, Gist: artifact.Gist(r)})
			}
		}
	}
	for _, l := range t.links {
		cause, effect := t.all[l.Cause-1], t.all[l.Effect-1]
		add(effect, cause, l.From, true)
		add(cause, effect, l.Record, false)
	}
	return leads
}

// relationOf says how a step bears on a finding, in the words of a finding's leads.
func relationOf(s *Step, isCause bool) string {
	switch category := s.Action.Category(); {
	case category == event.Process && isCause:
		return "parent"
	case category == event.Process:
		return "child"
	case category == event.Authentication:
		return "logon"
	case category == event.Network || category == event.Web:
		return "address"
	case category == event.Configuration || category == event.IAM:
		return "persistence"
	}
	return "file"
}

// store leaves the ledger as it is if the trace has not changed.
func store(c *casefile.Case, call string, trace *Trace) error {
	_, err := c.Commit(call, func(tx *casefile.Tx) error {
		stored, err := Stored(tx.Snapshot)
		if err != nil {
			return err
		}
		if stored.AsOf > trace.AsOf {
			return nil // another process has traced a later state of the case
		}
		stored.AsOf = trace.AsOf
		before, _ := json.Marshal(stored) // both are plain data
		after, _ := json.Marshal(trace)
		if !bytes.Equal(before, after) {
			tx.Put(TypeTraced, map[string]any{"steps": len(trace.Steps), "links": len(trace.Links)}, kindTrace, kindTrace, trace)
		}
		return nil
	})
	return err
}
