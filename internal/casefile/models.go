package casefile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// The roles of a model.
const (
	Investigator = "investigator"
	Skeptic      = "skeptic"
)

// Investigation is one model's work in one role, over however many runs it took.
type Investigation struct {
	// Key is the same for the same role, model, question and evidence, so that a later run resumes it.
	Key      string `json:"key"`
	Role     string `json:"role"`
	Model    string `json:"model"`
	Question string `json:"question,omitempty"`
	// Started is when its latest run began.
	Started time.Time `json:"started"`
	Tasks   []Task    `json:"tasks"`
	// Findings lists those that the model submitted, and Answer those that it gave in answer to the question.
	Findings []string `json:"findings,omitempty"`
	Answer   []string `json:"answer,omitempty"`

	Requests     int64 `json:"requests"`
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
}

// Task is one conversation: a specialist's, the question's, or the skeptic's on the finding that it is named after.
type Task struct {
	Name string `json:"name"`
	Done bool   `json:"done"`
	// Stopped says why it is not done. It is empty while a run is under way, and after a kill.
	Stopped string `json:"stopped,omitempty"`
}

// Opinion is a skeptic's word on a finding.
type Opinion struct {
	Finding string `json:"finding"`
	Model   string `json:"model"`
	// Verdict is Agree, Disagree or CannotTell.
	Verdict string `json:"verdict"`
	Record  string `json:"record,omitempty"`
	// Reason is the model's prose, which nothing checks.
	Reason string `json:"reason,omitempty"`
	// Corroborator is set if the gate accepted the record, and says what the gate found in it. If not, Refusal says why.
	Corroborator *finding.Corroborator `json:"witness,omitempty"`
	Refusal      string                `json:"refusal,omitempty"`
}

// A skeptic's verdicts.
const (
	Agree      = "agree"
	Disagree   = "disagree"
	CannotTell = "cannot_tell"
)

const kindInvestigation, kindOpinion = "investigation", "opinion"

// PutInvestigation stores an investigation's new state.
func (tx *Tx) PutInvestigation(i *Investigation) {
	data := map[string]any{"role": i.Role, "model": i.Model, "finished": i.Unfinished() == ""}
	tx.Put("model.investigation", data, kindInvestigation, i.Key, i)
}

// PutOpinion stores an opinion, in place of that model's earlier one on the finding.
func (tx *Tx) PutOpinion(o *Opinion) {
	data := map[string]any{
		"finding": o.Finding, "model": o.Model, "verdict": o.Verdict, "record": o.Record, "validated": o.Corroborator != nil,
	}
	tx.Put("skeptic.opinion", data, kindOpinion, o.Finding+" "+o.Model, o)
}

// ModelWork is all that language models have done on a case, besides their findings.
type ModelWork struct {
	Investigations []*Investigation `json:"investigations,omitempty"`
	Opinions       []*Opinion       `json:"opinions,omitempty"`
}

// ModelWork reads it, oldest first.
func (s Snapshot) ModelWork() (w ModelWork, err error) {
	if w.Investigations, err = All[Investigation](s, kindInvestigation); err == nil {
		w.Opinions, err = All[Opinion](s, kindOpinion)
	}
	return w, err
}

// Unfinished tells of each investigation that is not finished, unless a later one took its place.
func (w ModelWork) Unfinished() (sentences []string) {
	for _, i := range w.Investigations {
		again := slices.ContainsFunc(w.Investigations, func(other *Investigation) bool {
			return other.Role == i.Role && other.Question == i.Question && other.Started.After(i.Started)
		})
		if left := i.Unfinished(); left != "" && !again {
			sentences = append(sentences, fmt.Sprintf("The %s %s %s.", i.Role, i.Model, left))
		}
	}
	return sentences
}

// Dissent lists the disagreements with a finding that code could not validate.
func (w ModelWork) Dissent(id string) []*Opinion {
	return slice.Filter(w.Opinions, func(o *Opinion) bool { return o.Finding == id && o.dissents() })
}

// Disputed lists the findings that have such a disagreement.
func (w ModelWork) Disputed() (ids []string) {
	for _, o := range w.Opinions {
		if o.dissents() {
			ids = append(ids, o.Finding)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (o *Opinion) dissents() bool {
	return o.Verdict == Disagree && (o.Corroborator == nil || o.Corroborator.Agrees)
}

// Sentence tells of a disagreement that code could not validate.
func (o *Opinion) Sentence() string {
	why := o.Refusal
	if o.Corroborator != nil {
		why = fmt.Sprintf("record %s agrees with the finding", o.Record)
	}
	return fmt.Sprintf("The skeptic %s disagrees, which demotes nothing: %s. In its words, unchecked: “%s”", o.Model, why, o.Reason)
}

// Unfinished says which tasks are not done and why, as the rest of a sentence, or is empty.
func (i *Investigation) Unfinished() string {
	var causes, parts []string
	names := map[string][]string{}
	for _, t := range i.Tasks {
		if t.Stopped == "" {
			t.Stopped = "it was interrupted, or is still running"
		}
		if !t.Done {
			names[t.Stopped] = append(names[t.Stopped], t.Name)
			if len(names[t.Stopped]) == 1 {
				causes = append(causes, t.Stopped)
			}
		}
	}
	for _, cause := range causes {
		parts = append(parts, fmt.Sprintf("did not finish its work on %s: %s", words.List(names[cause], 12), cause))
	}
	return strings.Join(parts, "; and ")
}

// Sentence sums up an investigation.
func (i *Investigation) Sentence() string {
	done := len(slice.Filter(i.Tasks, func(t Task) bool { return t.Done }))
	work := fmt.Sprintf("finished %d of %s and submitted %s", done, words.Count(len(i.Tasks), "task"),
		words.Count(len(i.Findings), "finding"))
	if i.Role == Skeptic {
		work = fmt.Sprintf("examined %d of %s", done, words.Count(len(i.Tasks), "finding"))
	}
	return fmt.Sprintf("The %s %s %s, with %s (%s tokens in, %s out).",
		i.Role, i.Model, work, words.Count(i.Requests, "request"), words.Number(i.InputTokens), words.Number(i.OutputTokens))
}

// Answered tells what became of the question, and lists the findings of the answer that still stand.
func (i *Investigation) Answered(findings []*finding.Finding) (sentence string, ids []string) {
	for _, f := range findings {
		if f.Stands() && slices.Contains(i.Answer, f.ID) {
			ids = append(ids, f.ID)
		}
	}
	if len(ids) == 0 {
		return fmt.Sprintf("Asked “%s”, it gave no proved finding in answer. That is not a no.", i.Question), nil
	}
	proved := words.Count(len(ids), "proved finding")
	return fmt.Sprintf("Asked “%s”, it pointed to %s. That they answer it is the model's reading.", i.Question, proved), ids
}
