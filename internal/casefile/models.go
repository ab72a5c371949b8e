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

// AuthorPrefix, followed by its spec, is the name that the built-in investigator's work bears.
const AuthorPrefix = "model:"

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

// Task is one conversation: on the loose end, lead or finding that it is named after, or on a wider matter.
type Task struct {
	Name string `json:"name"`
	Done bool   `json:"done"`
	// Stopped says why it is not done. It is empty while a run is under way, and after a kill.
	Stopped string `json:"stopped,omitempty"`
}

// Closure is what a model made of a loose end or a lead.
type Closure struct {
	// Item is the loose end's id, or that of the lead's first finding. Topic tells it in code's words.
	Item     string   `json:"item"`
	Topic    string   `json:"topic"`
	Findings []string `json:"findings,omitempty"`
	Author   string   `json:"author"`
	// As is Linked, Explained or LeftOpen. An explained lead has its grounds in the disputes of its findings.
	As string `json:"as"`
	Grounds
}

// How an item is closed.
const Linked, Explained, LeftOpen = "linked", "explained", "open"

// Narrative is a model's account of the case: those of its sentences that passed the gate.
type Narrative struct {
	Author    string     `json:"author"`
	Sentences []Sentence `json:"sentences"`
	// AsOf is the length of the ledger when they were checked, and Gate the version of the gate.
	AsOf int64 `json:"as_of"`
	Gate int   `json:"gate"`
}

// Sentence is one of a narrative's, with the findings that it cites.
type Sentence struct {
	Text     string   `json:"text"`
	Findings []string `json:"findings"`
}

const kindInvestigation, kindOpinion, kindClosure, kindNarrative = "investigation", "opinion", "closure", "narrative"

// PutInvestigation stores an investigation's new state.
func (tx *Tx) PutInvestigation(i *Investigation) {
	data := map[string]any{"role": i.Role, "model": i.Model, "finished": i.Unfinished() == ""}
	tx.Put("model.investigation", data, kindInvestigation, i.Key, i)
}

// PutClosure stores a closure, in place of that author's earlier one of the item.
func (tx *Tx) PutClosure(c *Closure) {
	tx.Put("lead.closed", map[string]any{"item": c.Item, "author": c.Author, "as": c.As}, kindClosure, c.Item+" "+c.Author, c)
}

// PutNarrative stores a narrative, in place of that author's earlier one.
func (tx *Tx) PutNarrative(n *Narrative) {
	tx.Put("model.narrative", map[string]any{"author": n.Author, "sentences": len(n.Sentences)}, kindNarrative, n.Author, n)
}

// Narratives lists each author's latest.
func (s Snapshot) Narratives() ([]*Narrative, error) { return All[Narrative](s, kindNarrative) }

// ModelWork is all that language models have done on a case, besides their findings and narratives.
type ModelWork struct {
	Investigations []*Investigation `json:"investigations,omitempty"`
	Opinions       []*Opinion       `json:"opinions,omitempty"`
	Closures       []*Closure       `json:"closures,omitempty"`
}

// ModelWork reads it, oldest first.
func (s Snapshot) ModelWork() (w ModelWork, err error) {
	if w.Investigations, err = All[Investigation](s, kindInvestigation); err == nil {
		w.Opinions, err = All[Opinion](s, kindOpinion)
	}
	if err == nil {
		w.Closures, err = All[Closure](s, kindClosure)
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

// Closure gives the last author's closure of an item, or nil.
func (w ModelWork) Closure(item string) (last *Closure) {
	for _, c := range w.Closures {
		if c.Item == item {
			last = c
		}
	}
	return last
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
