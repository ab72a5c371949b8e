package casefile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Opinion is a model's word on a finding: a skeptic's verdict, or an explanation, which is a disagreement.
type Opinion struct {
	Finding string `json:"finding"`
	Model   string `json:"model"`
	// Verdict is Agree, Disagree or CannotTell.
	Verdict string `json:"verdict"`
	// Record is offered as a corroborating record.
	Record string `json:"record,omitempty"`
	Grounds
	// AsOf is the length of the ledger when the grounds were checked.
	AsOf int64 `json:"as_of,omitempty"`
	// Corroborator is set if the gate found that Record bears on a claim, and says how. If not, Refusal says why.
	Corroborator *finding.Corroborator `json:"witness,omitempty"`
	Refusal      string                `json:"refusal,omitempty"`
	// Settled is set as the case is read, once an examiner has decided on the finding or it is no longer in force.
	Settled bool `json:"settled,omitempty"`
}

// Grounds is a model's prose, and the records that it rests on.
type Grounds struct {
	Reason  string   `json:"reason,omitempty"`
	Records []string `json:"records,omitempty"`
	// Checked is the version of the gate that re-read the records and passed the prose. The first release checked neither.
	Checked int `json:"checked,omitempty"`
}

// The verdicts of an opinion.
const (
	Agree      = "agree"
	Disagree   = "disagree"
	CannotTell = "cannot_tell"
)

// PutOpinion stores an opinion, in place of that model's earlier one on the finding.
func (tx *Tx) PutOpinion(o *Opinion) {
	data := map[string]any{
		"finding": o.Finding, "model": o.Model, "verdict": o.Verdict, "record": o.Record, "validated": o.Corroborator != nil,
	}
	tx.Put("skeptic.opinion", data, kindOpinion, o.Finding+" "+o.Model, o)
}

// Dissent lists the disputes of a finding that await an examiner.
func (w ModelWork) Dissent(id string) []*Opinion {
	return slice.Filter(w.Opinions, func(o *Opinion) bool { return o.Finding == id && o.disputes() })
}

// Disputed lists the findings that have such a dispute.
func (w ModelWork) Disputed() (ids []string) {
	for _, o := range w.Opinions {
		if o.disputes() {
			ids = append(ids, o.Finding)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (o *Opinion) disputes() bool {
	return !o.Settled && (o.Verdict == Disagree || o.Corroborator != nil && !o.Corroborator.Agrees)
}

// Corroborates reports whether the gate took the opinion's record as agreeing with the finding.
func (o *Opinion) Corroborates() bool { return o.Corroborator != nil && o.Corroborator.Agrees }

// Sentence tells of a dispute.
func (o *Opinion) Sentence() string {
	text := "The model " + strings.TrimPrefix(o.Model, AuthorPrefix) + " objects, which changes nothing until an examiner decides."
	switch {
	case o.Corroborates():
		text += fmt.Sprintf(" Code finds that record %s agrees with the finding.", o.Record)
	case o.Corroborator != nil:
		text += fmt.Sprintf(" Code finds that record %s conflicts with the finding: %s.", o.Record, o.Corroborator.Note)
	case o.Record == "" && len(o.Records) == 0:
		text += " It cites no record."
	}
	return text + o.Quoted()
}

// Quoted gives the prose as the model's, to follow a sentence.
func (g Grounds) Quoted() (text string) {
	switch {
	case g.Reason != "" && g.Checked == 0:
		text = " In its words, unchecked: “" + g.Reason + "”"
	case g.Reason != "":
		text = " In its words: “" + g.Reason + "”"
	}
	if len(g.Records) > 0 {
		text += " (records " + strings.Join(g.Records, ", ") + ")"
	}
	return text
}
