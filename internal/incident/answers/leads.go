package answers

import (
	"cmp"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// Lead is the findings of one rule on one host that nothing links to an incident and nothing explains.
type Lead struct {
	Title    string `json:"title"`
	Host     string `json:"host"`
	Severity string `json:"severity"`
	// Examiner is set if an examiner wrote, approved or amended the title or severity.
	Examiner string `json:"examiner,omitempty"`
	// Submitter is set for a finding that has no rule and is not approved. Its severity is then "unreviewed".
	Submitter string `json:"submitter,omitempty"`
	// Administration is set for what administrators do too.
	Administration bool      `json:"administration,omitempty"`
	First          time.Time `json:"first,omitzero"`
	Last           time.Time `json:"last,omitzero"`
	// Assumed says what of those times the evidence does not give.
	Assumed record.Assumed `json:"assumed,omitempty"`
	// Matches counts the records. The statement tells the first, and cites all the findings.
	Matches int `json:"matches"`
	Statement
	NextStep string `json:"next_step,omitempty"`

	weight incident.Weight
}

// leads lists them worst first: by what they weigh for the verdict, and administration last.
func (a *analysis) leads() (leads []Lead) {
	var unlinked []*sign
	for _, f := range a.Findings {
		if s := a.byID[f.ID]; s != nil && f.To == finding.Unlinked && (severity.Rank(s.Severity) > 0 || s.Submitter != "") {
			unlinked, a.isListed[f.ID] = append(unlinked, s), true
		}
	}
	slices.SortStableFunc(unlinked, earliestFirst)
	places := map[[2]string]int{}
	for _, s := range unlinked {
		key := [2]string{s.host, cmp.Or(s.Reading, s.id)}
		if _, known := places[key]; !known {
			places[key] = len(leads)
			first := Statement{Text: s.story(), Quote: s.quote(), Records: s.statement().Records}
			title := cmp.Or(s.Reading, submittedBy(s.Submitter))
			leads = append(leads, Lead{Title: title, Host: s.host, Submitter: s.Submitter, First: s.time, Statement: first, NextStep: s.nextStep})
		}
		l := &leads[places[key]]
		l.Findings, l.Matches, l.Last = append(l.Findings, s.id), l.Matches+max(1, s.matches), cmp.Or(s.time, l.Last)
		for _, f := range s.facts {
			l.Assumed |= f.Assumed.OfTime()
		}
		l.Examiner = cmp.Or(l.Examiner, s.Examiner)
		if l.Severity == "" || severity.Rank(s.Severity) > severity.Rank(l.Severity) {
			l.Severity, l.weight, l.Administration = cmp.Or(s.Severity, "unreviewed"), s.weight, s.weight.Role == finding.Administration
		}
	}
	ordinary := func(l Lead) int {
		if l.Administration || l.weight.Role == finding.Consequence {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(leads, func(a, b Lead) int { return cmp.Or(ordinary(a)-ordinary(b), b.weight.Rank-a.weight.Rank) })
	return leads
}

// pressingLeads leaves out the slight ones.
func (a *analysis) pressingLeads() []Lead {
	return slice.Filter(a.Leads, func(l Lead) bool { return severity.Rank(l.Severity) >= severity.Rank("medium") })
}

// startUpLeads lists the severe leads that were still in place to start when the evidence was collected.
func (a *analysis) startUpLeads() []*sign {
	return slice.Filter(a.severe, func(s *sign) bool {
		return s.is("persistence") && len(s.facts) > 0 && artifact.NatureOf(s.facts[0].Kind) == artifact.State
	})
}

// Explained is the findings on one host that have one ordinary cause.
type Explained struct {
	Kind string `json:"kind"`
	Host string `json:"host"`
	// Titles names their rules. The statement gives the cause, and cites its records.
	Titles []string `json:"titles"`
	Statement
}

func (a *analysis) explained() (all []Explained) {
	places := map[[2]string]int{}
	for _, f := range a.Findings {
		s := a.byID[f.ID]
		if s == nil || f.To != finding.Explained {
			continue
		}
		key := [2]string{f.Host, f.Cause.Text}
		if _, known := places[key]; !known {
			places[key] = len(all)
			all = append(all, Explained{Kind: f.Cause.Kind, Host: f.Host, Statement: Statement{Text: f.Cause.Text, Records: f.Cause.Records}})
		}
		e := &all[places[key]]
		e.Titles, e.Findings, a.isListed[f.ID] = with(e.Titles, s.Reading), append(e.Findings, f.ID), true
	}
	return all
}
