package incident

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Case is a case's findings, each with its attribution, and the incidents that they and the reviews make.
type Case struct {
	Snapshot  casefile.Snapshot
	Findings  []*finding.Finding
	Reviews   *review.Book
	Incidents []*Incident
	// IsTraced is false if its links have never been followed, and cannot be without the evidence.
	IsTraced bool
}

// Read loads a case as it was at a snapshot.
func Read(c *casefile.Case, snapshot casefile.Snapshot) (in Case, err error) {
	in.Snapshot = snapshot
	if in.Findings, err = verify.Findings(c, snapshot); err != nil {
		return in, err
	}
	if in.Reviews, err = review.Load(snapshot, c.ID); err != nil {
		return in, err
	}
	trace, err := TraceOf(c, snapshot)
	if err != nil {
		return in, err
	}
	in.Incidents, in.IsTraced = Attribute(trace, in.Findings, in.Reviews), trace.AsOf > 0
	return in, nil
}

// Attribute gives a case's incidents in order of time, and sets the attribution of each finding in force.
// A finding that an examiner has set aside takes its steps with it, and so cuts the links through them.
func Attribute(trace *Trace, findings []*finding.Finding, reviews *review.Book) []*Incident {
	a := &attribution{
		Trace: trace, weights: map[*finding.Finding]Weight{}, steps: map[int]*Step{}, byRecord: map[string][]*Step{},
		citing: map[*Step][]*finding.Finding{}, groups: groups{},
	}
	for _, s := range trace.Steps {
		a.add(s)
	}
	a.attach(findings, reviews)
	for _, s := range trace.Steps {
		if a.steps[s.ID] != nil && a.steps[s.With] != nil {
			a.groups.join(s.ID, s.With)
		}
	}
	links := slice.Filter(trace.Links, func(l *Link) bool { return a.steps[l.Cause] != nil && a.steps[l.Effect] != nil })
	for _, l := range links {
		a.groups.join(l.Cause, l.Effect)
	}
	for _, f := range findings {
		if f.To != "" && a.weights[f].Role == "" {
			a.attachSubmitted(f)
		}
	}
	incidents := a.incidents(links)
	for i, incident := range incidents {
		incident.ID = fmt.Sprintf("I-%d", i+1)
		a.attribute(incident)
	}
	return incidents
}

type attribution struct {
	*Trace
	weights  map[*finding.Finding]Weight
	steps    map[int]*Step
	byRecord map[string][]*Step
	citing   map[*Step][]*finding.Finding
	groups   groups
}

func (a *attribution) add(s *Step) {
	a.steps[s.ID] = s
	// The record of a process that started before the log began is another step's.
	if s.Action != event.ProcessRan || s.Get(event.PID) == "" {
		for _, id := range s.Records {
			a.byRecord[id] = append(a.byRecord[id], s)
		}
	}
}

// attach finds the steps that each finding cites. An anchor that has not been traced stands on its own records.
func (a *attribution) attach(findings []*finding.Finding, reviews *review.Book) {
	setAside := map[*Step]bool{}
	for _, f := range findings {
		standing := reviews.Of(f)
		w := Weigh(f, standing)
		f.Attribution = finding.Attribution{}
		f.Leads = slice.With(f.Leads, a.Context[f.ID]...)
		if standing.InForce(f) {
			f.To, a.weights[f] = finding.Unlinked, w
			if standing.State != review.Approved && a.Explanations[f.ID] != nil {
				f.To, f.Cause = finding.Explained, a.Explanations[f.ID]
			}
		}
		var first *Step
		for _, r := range cited(f) {
			if w.Role == finding.Anchor && f.To == finding.Unlinked && a.byRecord[r.ID()] == nil {
				s := StepOf(mainEvent(r, ""))
				s.ID = len(a.Steps) + 1
				if s.Action == event.Logon && s.Peer() != "" {
					s.Source = &Machine{Name: s.Peer(), Address: s.Peer()}
				}
				a.Steps = append(a.Steps, s)
				a.add(s)
			}
			for _, s := range a.byRecord[r.ID()] {
				switch {
				case f.To == "":
					// A model could aim a finding at a known-good mark, so it takes an examiner's rejection of it to cut a link.
					setAside[s] = setAside[s] || f.Stands() && (w.Role != "" || standing.State == review.Rejected)
				case w.Role != "":
					a.citing[s] = slice.With(a.citing[s], f)
				}
				first = cmp.Or(first, s)
				if w.Role == finding.Anchor && f.To == finding.Unlinked {
					a.groups.join(first.ID, s.ID)
				}
			}
		}
	}
	for s, aside := range setAside {
		if aside && !slices.ContainsFunc(a.citing[s], func(f *finding.Finding) bool { return a.weights[f].Rank >= medium }) {
			delete(a.steps, s.ID)
		}
	}
}

func (a *attribution) incidents(links []*Link) (incidents []*Incident) {
	byRoot, members := map[int]*Incident{}, map[*Incident][]*finding.Finding{}
	type member struct {
		root    int
		finding string
	}
	counted := map[member]bool{}
	for _, s := range slices.SortedStableFunc(slices.Values(a.Steps), InOrderOfTime) {
		if a.steps[s.ID] == nil {
			continue
		}
		root := a.groups.root(s.ID)
		if byRoot[root] == nil {
			byRoot[root] = &Incident{Links: []*Link{}}
			incidents = append(incidents, byRoot[root])
		}
		incident := byRoot[root]
		incident.take(s)
		s.Findings = nil
		for _, f := range a.citing[s] {
			s.Findings = append(s.Findings, f.ID)
			if !counted[member{root, f.ID}] {
				counted[member{root, f.ID}] = true
				members[incident] = append(members[incident], f)
			}
		}
	}
	for _, l := range links {
		incident := byRoot[a.groups.root(l.Cause)]
		incident.Links = append(incident.Links, l)
	}
	return slice.Filter(incidents, func(incident *Incident) bool { return a.findAnchors(incident, members[incident]) })
}

func (incident *Incident) take(s *Step) {
	incident.Steps = append(incident.Steps, s)
	incident.Hosts = slice.With(incident.Hosts, s.Host)
	if !s.Time.IsZero() && !s.Carrier {
		incident.Start, incident.End = cmp.Or(incident.Start, s.Time), s.Time
	}
}

// findAnchors reports whether joined findings make an incident, and notes those that it grows from.
func (a *attribution) findAnchors(incident *Incident, findings []*finding.Finding) bool {
	var weights []Weight
	var unusual []string
	for _, f := range findings {
		incident.Findings = append(incident.Findings, f.ID)
		if w := a.weights[f]; f.To != finding.Explained {
			weights = append(weights, w)
			if w.Role == finding.Anchor {
				incident.Anchors = append(incident.Anchors, f.ID)
			} else if w.isUnusual() {
				unusual = append(unusual, f.ID)
			}
		}
	}
	if len(incident.Anchors) == 0 {
		incident.Anchors = unusual
	}
	return amountsToAnchor(weights)
}

// A finding shows this many links of its chain, those nearest to it. The incident has them all.
const maxChain = 30

// attribute gives each of an incident's findings the shortest chain of links from an anchor.
func (a *attribution) attribute(incident *Incident) {
	type arrival struct {
		from int
		by   *Link
	}
	neighbours, reached, anchors := map[int][]arrival{}, map[int]arrival{}, map[string]bool{}
	for _, id := range incident.Anchors {
		anchors[id] = true
	}
	for _, l := range incident.Links {
		neighbours[l.Cause] = append(neighbours[l.Cause], arrival{l.Effect, l})
		neighbours[l.Effect] = append(neighbours[l.Effect], arrival{l.Cause, l})
	}
	var queue []int
	for _, s := range incident.Steps {
		if a.steps[s.With] != nil {
			neighbours[s.ID] = append(neighbours[s.ID], arrival{from: s.With})
			neighbours[s.With] = append(neighbours[s.With], arrival{from: s.ID})
		}
		if slices.ContainsFunc(s.Findings, func(id string) bool { return anchors[id] }) {
			reached[s.ID] = arrival{}
			queue = append(queue, s.ID)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, f := range a.citing[a.steps[queue[0]]] {
			if f.To == finding.ToIncident {
				continue
			}
			f.Attribution = finding.Attribution{To: finding.ToIncident, Incident: incident.ID, Anchor: anchors[f.ID]}
			for at := reached[queue[0]]; at.from != 0 && len(f.Chain) < maxChain; at = reached[at.from] {
				if at.by != nil {
					f.Chain = append(f.Chain, at.by.Link)
				}
			}
			slices.Reverse(f.Chain)
		}
		for _, next := range neighbours[queue[0]] {
			if _, known := reached[next.from]; !known {
				reached[next.from] = arrival{queue[0], next.by}
				queue = append(queue, next.from)
			}
		}
	}
}
