package answers

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// submittedBy stands in for a title that no examiner has approved.
func submittedBy(author string) string { return "Submitted by " + author + ", and not reviewed" }

// markSubmitted says, under each answer that cites findings which nobody has reviewed, whose they are.
func (a *analysis) markSubmitted() {
	for i := range a.Questions {
		q := &a.Questions[i]
		ids := slices.Clone(q.Answer.Findings)
		for _, point := range q.Points {
			ids = slice.With(ids, point.Findings...)
		}
		var authors []string
		ids = slice.Filter(ids, func(id string) bool { return a.Assessments[id].Counts && a.Assessments[id].Submitter != "" })
		for _, id := range ids {
			authors = slice.With(authors, a.Assessments[id].Submitter)
		}
		if len(ids) > 0 {
			text := submittedBy(words.List(authors, maxNamed)) + ": " + words.Count(len(ids), "finding") +
				" that checked links join to the incident."
			q.Points = append(q.Points, Statement{Text: text, Findings: ids})
		}
	}
}
