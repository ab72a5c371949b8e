package answers

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Item is a loose end or a lead, as something to look into.
type Item struct {
	// ID is a loose end's, or that of a lead's first finding.
	ID string
	// One of these is set.
	LooseEnd *LooseEnd
	Lead     *Lead
	// Title is a lead's, with its severity. Screen it apart from the statement: as one text they can read as an instruction.
	Title string
	Statement
}

// Agenda lists what is left to look into, worst first: the severe leads, the loose ends, and the other leads.
func (a *Answers) Agenda() []Item {
	var severe, ends, others []Item
	for _, end := range a.LooseEnds {
		ends = append(ends, Item{ID: end.ID, LooseEnd: &end, Statement: end.Statement})
	}
	for _, l := range a.Leads {
		item := Item{ID: l.Findings[0], Lead: &l, Title: l.Title + " (" + l.Severity + ")", Statement: l.Statement}
		if severity.Rank(l.Severity) >= severity.Rank("high") && !l.Administration {
			severe = append(severe, item)
		} else {
			others = append(others, item)
		}
	}
	return slices.Concat(severe, ends, others)
}

// InForce indexes the findings in force by id.
func (in Case) InForce() map[string]*finding.Finding {
	inForce := map[string]*finding.Finding{}
	for _, f := range in.Findings {
		if in.Reviews.Of(f).InForce(f) {
			inForce[f.ID] = f
		}
	}
	return inForce
}
