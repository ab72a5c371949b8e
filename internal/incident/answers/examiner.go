package answers

import (
	"maps"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
)

// Engagement is what examiners have called the case.
type Engagement struct {
	Name      string `json:"name,omitempty"`
	Client    string `json:"client,omitempty"`
	Reference string `json:"reference,omitempty"`
}

// Signed is a statement in an examiner's words. The gate has checked its particulars against its findings, and not its meaning.
type Signed struct {
	Statement
	Examiner string `json:"examiner"`
	Review   string `json:"review"`
}

// ClockOffset is how far an examiner found a host's clock to be wrong. No time is corrected for it.
type ClockOffset struct {
	Host string `json:"host"`
	// Seconds is positive for a clock that was ahead.
	Seconds float64 `json:"seconds"`
	// Text states it, and Note is how the examiner knows.
	Text     string `json:"text"`
	Note     string `json:"note,omitempty"`
	Examiner string `json:"examiner"`
	Review   string `json:"review"`
}

// EngagementOf gives the case's name, client and reference.
func EngagementOf(book *review.Book) Engagement {
	latest := book.Latest(review.Describe)
	value := func(detail string) string {
		if r := latest[detail]; r != nil {
			return r.Note
		}
		return ""
	}
	return Engagement{value("name"), value("client"), value("reference")}
}

// takeExaminersWord adds what examiners have signed for the client's half.
func (a *analysis) takeExaminersWord() {
	a.Engagement = EngagementOf(a.Reviews)
	clocks := a.Reviews.Latest(review.Clock)
	for _, host := range slices.Sorted(maps.Keys(clocks)) {
		a.ClockOffsets = append(a.ClockOffsets, clockOffsetOf(clocks[host]))
	}
	written := a.Reviews.Latest(review.Answer)
	a.ExaminersSummary = a.signed(written[review.Summary])
	for i, q := range a.Questions {
		a.Questions[i].ExaminersAnswer = a.signed(written[q.ID])
	}
}

// signed is nil if there is no answer, or if it has lapsed.
func (a *analysis) signed(r *review.Review) *Signed {
	if r == nil {
		return nil
	}
	var cited []*finding.Finding
	for _, id := range r.Cites {
		i := slices.IndexFunc(a.Findings, func(f *finding.Finding) bool { return f.ID == id })
		if i >= 0 && a.Assessments[id].InForce(a.Findings[i]) {
			cited = append(cited, a.Findings[i])
		}
	}
	if review.Digest(cited...) != r.Digest {
		a.Lapsed = append(a.Lapsed, "The examiner's answer "+r.ID+" ("+r.Target+") is left out, since a finding that it cites "+
			"has changed or been set aside. Write it again, or withdraw it.")
		return nil
	}
	return &Signed{Statement{Text: r.Note, Findings: r.Cites}, r.Examiner.Name, r.ID}
}

func clockOffsetOf(r *review.Review) ClockOffset {
	offset, _ := time.ParseDuration(r.Offset) // it was checked before it was signed
	text := "The examiner found the clock of " + r.Target + " to be "
	switch uncorrected := ". Its times are given as it recorded them."; {
	case offset > 0:
		text += offset.String() + " ahead" + uncorrected
	case offset < 0:
		text += offset.Abs().String() + " behind" + uncorrected
	default:
		text += "right."
	}
	return ClockOffset{r.Target, offset.Seconds(), text, r.Note, r.Examiner.Name, r.ID}
}
