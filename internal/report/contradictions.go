package report

import (
	"fmt"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

// readContradictions gathers the conflicts between a host's artifacts, and those between a claim and a record of another artifact.
func (c *Contents) readContradictions(snapshot casefile.Snapshot) error {
	hosts, err := snapshot.CrossChecks()
	if err != nil {
		return err
	}
	c.CrossChecks, c.Contradictions = []CrossCheck{}, []Contradiction{}
	for _, h := range hosts {
		for _, t := range h.Tallies {
			c.CrossChecks = append(c.CrossChecks,
				CrossCheck{t.Check, t.Title, h.Host, t.Agrees, t.Conflicts, t.AbsenceExpected, t.CannotTell, t.Lacks})
		}
		for _, conflict := range h.Contradictions {
			c.Contradictions = append(c.Contradictions, Contradiction{
				h.Host, answers.Statement{Text: conflict.Detail, Quote: conflict.Subject, Records: conflict.Records}, conflict.Resolution,
			})
		}
	}
	for _, f := range c.Findings {
		for i, claim := range f.Claims {
			for _, w := range claim.Corroborators {
				if !w.Agrees {
					text := fmt.Sprintf("%s conflicts with claim %d of %s: %s.", w.Mechanism, i+1, f.ID, w.Note)
					c.Contradictions = append(c.Contradictions, Contradiction{
						f.Host, answers.Statement{Text: text, Findings: []string{f.ID}, Records: []string{claim.Record, w.Record}},
						fmt.Sprintf("The claim is %s, and the finding's status is %s.", claim.Verdict, f.Status),
					})
				}
			}
		}
	}
	return nil
}
