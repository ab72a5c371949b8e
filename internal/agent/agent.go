// Package agent runs language models over a case: an investigator that submits findings, and a skeptic
// that challenges them. A model only names tools. Code runs them, and the gate judges what comes of it.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/guard/external"
)

// Limits bounds one run. A run that resumes has them afresh.
type Limits struct {
	// Iterations is how often one finding, or one verdict, may be submitted.
	Iterations int
	// Steps is the replies that one task may take.
	Steps int
	// Tokens counts what is sent and received, over all requests of both models.
	Tokens int64
	Time   time.Duration
}

// DefaultLimits is what a run has unless it is told otherwise.
var DefaultLimits = Limits{Iterations: 3, Steps: 40, Tokens: 3_000_000, Time: 30 * time.Minute}

// Options says which models work the case. Either may be nil.
type Options struct {
	Investigator, Skeptic *llm.Model
	Question              string
	Limits                Limits
	// Places are where to look first for the evidence.
	Places []string
	// Yara, if set, lets the models scan with these rules.
	Yara *external.YaraRules
	// Say is told how the work goes.
	Say func(format string, args ...any)
	// Planned, if set, is called once a model's tasks are stored, so that the report can tell of them if the run is killed.
	Planned func() error
}

// Run has the models work, or take up where they stopped. What a model or its back end fails to do is
// stored as unfinished work, and is no error.
func Run(ctx context.Context, c *casefile.Case, options Options) error {
	tokens, deadline := options.Limits.Tokens, time.Now().Add(options.Limits.Time)
	if options.Investigator != nil {
		w := &work{Options: options, c: c, model: options.Investigator, tokens: tokens, deadline: deadline}
		if options.Skeptic != nil { // a third is kept for it
			w.tokens, w.deadline = tokens-tokens/3, deadline.Add(-options.Limits.Time/3)
		}
		if err := w.run(ctx, casefile.Investigator, options.Question, w.planInvestigation); err != nil {
			return err
		}
		tokens -= w.spent
	}
	if options.Skeptic == nil {
		return nil
	}
	w := &work{Options: options, c: c, model: options.Skeptic, tokens: tokens, deadline: deadline}
	return w.run(ctx, casefile.Skeptic, "", w.planChallenges)
}

// work is one model's run in one role.
type work struct {
	Options
	c      *casefile.Case
	model  *llm.Model
	record *casefile.Investigation

	tokens, spent int64
	deadline      time.Time
	// density corrects the estimate of a request's tokens, by what the back end last counted.
	density float64
}

// halt ends a role's work, where a stop ends only one task.
type halt struct{ error }
type stop struct{ error }

func (w *work) run(ctx context.Context, role, question string, plan func(casefile.Snapshot) ([]*assignment, error)) error {
	snapshot, err := w.c.Snapshot()
	if err != nil {
		return err
	}
	if err := w.load(snapshot, role, question); err != nil {
		return err
	}
	assignments, err := plan(snapshot)
	if err != nil {
		return err
	}
	if assignments = w.schedule(assignments); len(assignments) == 0 {
		w.Say("the %s has nothing left to do", role)
		return w.save()
	}
	w.Say("the %s %s starts on %s; excerpts of the evidence go to %s",
		role, w.model.Spec, words.Count(len(assignments), "task"), w.model.Server)
	if err := w.save(); err != nil {
		return err
	}
	if w.Planned != nil {
		if err := w.Planned(); err != nil {
			return err
		}
	}
	timed, cancel := context.WithDeadline(ctx, w.deadline)
	defer cancel()
	var ended error
	for i, a := range assignments {
		cause := ended
		if ended == nil {
			cause = w.converse(timed, a, len(assignments)-i)
		}
		switch {
		case cause == nil || errors.As(cause, new(stop)):
		case ctx.Err() != nil:
			ended = ctx.Err()
			cause = errors.New("it was interrupted")
		case timed.Err() != nil:
			cause = halt{fmt.Errorf("the time budget ran out (--max-time %s)", w.Limits.Time)}
			fallthrough
		default:
			ended = cause
		}
		if cause != nil {
			w.task(a.name).Stopped = cause.Error()
		}
	}
	if errors.As(ended, new(halt)) {
		ended = nil
	}
	return errors.Join(ended, w.save())
}

// load finds the investigation that this run continues, or starts one.
func (w *work) load(snapshot casefile.Snapshot, role, question string) error {
	sources, err := snapshot.Sources()
	if err != nil {
		return err
	}
	identity := []string{role, w.model.Spec, question}
	for _, s := range sources {
		identity = append(identity, s.ID)
	}
	slices.Sort(identity[3:])
	key := ledger.Digest([]byte(strings.Join(identity, "\x00")))[:16]
	w.record = &casefile.Investigation{Key: key, Role: role, Model: w.model.Spec, Question: question}
	earlier, err := snapshot.ModelWork()
	for _, i := range earlier.Investigations {
		if i.Key == w.record.Key {
			w.record = i
		}
	}
	w.record.Started = time.Now().UTC()
	return err
}

// schedule enters the assignments as tasks, and returns those that are not done.
func (w *work) schedule(assignments []*assignment) (open []*assignment) {
	w.record.Tasks = slices.DeleteFunc(w.record.Tasks, func(t casefile.Task) bool { return !t.Done })
	for _, a := range assignments {
		if w.task(a.name) == nil {
			w.record.Tasks = append(w.record.Tasks, casefile.Task{Name: a.name})
			open = append(open, a)
		}
	}
	return open
}

func (w *work) task(name string) *casefile.Task {
	if i := slices.IndexFunc(w.record.Tasks, func(t casefile.Task) bool { return t.Name == name }); i >= 0 {
		return &w.record.Tasks[i]
	}
	return nil
}

func (w *work) save() error {
	_, err := w.c.Commit(w.record.Key, func(tx *casefile.Tx) error {
		tx.PutInvestigation(w.record)
		return nil
	})
	return err
}

// size estimates the tokens of a request.
func (w *work) size(r llm.Request) int { return int(float64(w.model.Size(r)) * cmp.Or(w.density, 1)) }

func (w *work) author() string { return casefile.AuthorPrefix + w.model.Spec }
