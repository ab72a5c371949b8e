package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

// ToldStep is a step in its place in an incident's telling.
type ToldStep struct {
	*incident.Step
	// Number counts from 1.
	Number int
	// Anchor is set if a finding that the incident grows from cites it.
	Anchor bool
	// Joins holds the links from its causes.
	Joins []Join
}

// Join is a link, as seen from its effect.
type Join struct {
	finding.Link
	// Cause is the other step's number. It may be the higher one, since logs note things late and clocks differ.
	Cause int
}

// Words gives the link in short, such as "parent, recorded, from step 3".
func (j Join) Words() string {
	return fmt.Sprintf("%s, %s, from step %d", strings.ReplaceAll(string(j.Relation), "_", " "), j.Basis, j.Cause)
}

// Tell numbers an incident's steps in order of time. One without a time goes before the first step that it caused, or else last.
func Tell(one *incident.Incident) []*ToldStep {
	undated, causes := map[int]*incident.Step{}, map[int][]int{}
	for _, s := range one.Steps {
		if s.Time.IsZero() {
			undated[s.ID] = s
		}
	}
	for _, l := range one.Links {
		causes[l.Effect] = append(causes[l.Effect], l.Cause)
	}
	anchors := map[string]bool{}
	for _, id := range one.Anchors {
		anchors[id] = true
	}
	var told []*ToldStep
	byID := map[int]*ToldStep{}
	var place func(*incident.Step)
	place = func(s *incident.Step) {
		if s == nil || byID[s.ID] != nil {
			return
		}
		t := &ToldStep{Step: s, Anchor: slices.ContainsFunc(s.Findings, func(id string) bool { return anchors[id] })}
		byID[s.ID] = t
		for _, cause := range causes[s.ID] {
			place(undated[cause])
		}
		told = append(told, t)
		t.Number = len(told)
	}
	for _, s := range one.Steps {
		place(s)
	}
	for _, l := range one.Links {
		// A loaded report may hold anything.
		if cause, effect := byID[l.Cause], byID[l.Effect]; cause != nil && effect != nil && cause != effect {
			effect.Joins = append(effect.Joins, Join{l.Link, cause.Number})
		}
	}
	return told
}

// Untraced gives a warning if the links of a case have not been followed, as in an earlier release's without its evidence.
func Untraced(in incident.Case) (warnings []string) {
	if !in.IsTraced {
		warnings = []string{"The links of this case have not been traced, so its incidents and the answers are incomplete. " +
			"Run `daubert triage` on it again, with its evidence at hand."}
	}
	return warnings
}

// Attributed is false for a report that was exported before findings were attributed. It has no leads, which is not to say none.
func (c *Contents) Attributed() bool { return c.Incidents != nil }

// AttackTimeline is the timeline's rows that belong to incidents.
func (c *Contents) AttackTimeline() []answers.Event {
	return slice.Filter(c.Timeline, func(e answers.Event) bool { return e.Severity != "" })
}

// SubmittedLeads gives the leads that a model or a person submitted. One approval makes an anchor of each, so they go on the first page.
func (c *Contents) SubmittedLeads() []answers.Lead {
	return slice.Filter(c.Leads, func(l answers.Lead) bool { return l.Submitter != "" })
}

// MaxProfiles keeps a fleet from filling the report's first pages. The JSON report has every host.
const MaxProfiles = 20

// FirstProfiles gives the profiles that a report shows, those of the incidents' hosts first.
func (c *Contents) FirstProfiles() []answers.Profile {
	involved := map[string]int{}
	for _, one := range c.Incidents {
		for _, host := range one.Hosts {
			involved[host] = 1
		}
	}
	sorted := slices.SortedStableFunc(slices.Values(c.Profiles), func(a, b answers.Profile) int { return involved[b.Host] - involved[a.Host] })
	return sorted[:min(len(sorted), MaxProfiles)]
}
