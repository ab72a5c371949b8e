// Package incident says whose doing each finding is. It follows links, which the gate checks, from the findings that have no ordinary
// cause: backward to the way in, and forward to all that was done. docs/reference/incidents.md describes the method.
//
// Update needs the evidence, and stores a Trace. Attribute needs only the stored case, and applies the examiners' reviews to it.
package incident

import (
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Trace is all that links join to an anchor, whatever the examiners have made of it since.
type Trace struct {
	// AsOf is the length of the ledger when it was made, and Gate the version of the gate.
	AsOf int64 `json:"as_of"`
	Gate int   `json:"gate"`
	// Revision is that of the tracer. See revision.
	Revision int     `json:"revision,omitempty"`
	Steps    []*Step `json:"steps"`
	Links    []*Link `json:"links"`
	// Explanations holds the ordinary causes that were found, and Context the records around each finding, both by its id.
	Explanations map[string]*finding.Explanation `json:"explanations,omitempty"`
	Context      map[string][]finding.Lead       `json:"context,omitempty"`
}

// IsCurrent reports whether today's gate passed the trace's links. No other is shown, since no other can be checked.
func (t *Trace) IsCurrent() bool { return t.Gate == verify.Version }

// Step is one thing that was done: a logon, a process or an action. Its fields are those of its event, as the gate re-read it.
type Step struct {
	ID      int           `json:"id"`
	Host    string        `json:"host"`
	Time    time.Time     `json:"time,omitzero"`
	Action  event.Action  `json:"action"`
	Outcome event.Outcome `json:"outcome"`
	// Assumed is what its time or text rests on that nothing told.
	Assumed record.Assumed `json:"assumed,omitempty"`
	// Records holds the record that Fields come from, and then the other records of the same start or logon, and cited repeats.
	Records []string          `json:"records"`
	Fields  map[string]string `json:"fields"`
	// Account is the one that acted or logged on, and Target the one that was changed or used, each in its one spelling.
	Account account.Account `json:"account,omitzero"`
	Target  account.Account `json:"target_account,omitzero"`
	// Carrier marks a program that is not the intruder's but was made to act for them, such as an exploited server.
	Carrier bool `json:"carrier,omitempty"`
	// Source is the machine that a logon came from, and Destinations those that the step was aimed at.
	Source       *Machine  `json:"source,omitempty"`
	Destinations []Machine `json:"destinations,omitempty"`
	// Internal marks a connection to one of the network's own machines or services.
	Internal bool `json:"internal,omitempty"`
	// Ended is when a session ended, if that was logged, or when the last of the repeats that have a time was.
	Ended time.Time `json:"ended,omitzero"`
	// Repeats counts the further times that it was done, which have no step of their own.
	Repeats int `json:"repeats,omitempty"`
	// Deleted is set if the service or value that it set up went from the registry for good.
	Deleted *Deletion `json:"deleted,omitempty"`
	// With is a step that shows the same action, as the finding that cites both has it.
	With int `json:"with,omitempty"`

	// Findings lists the findings in force that cite it, and Text tells it. Neither is stored.
	Findings []string `json:"findings,omitempty"`
	Text     string   `json:"text,omitempty"`
}

// Get gives one of the step's fields.
func (s *Step) Get(field event.Field) string { return s.Fields[field.String()] }

// When puts one of the step's times into a sentence.
func (s *Step) When(t time.Time) string { return words.Time(t) + s.Assumed.OfTime().Aside() }

// Is reports whether the step is one of these actions, and worked.
func (s *Step) Is(actions ...event.Action) bool {
	return s.Outcome == event.Success && slices.Contains(actions, s.Action)
}

// Machine is a host of the case, or one that its records only name or address.
type Machine struct {
	Name      string `json:"name"`
	Address   string `json:"address,omitempty"`
	Collected bool   `json:"collected"`
	// Known is set if the case shows it to be one of the network's own computers.
	Known bool `json:"known,omitempty"`
}

// Link joins two steps, from the cause to its effect.
type Link struct {
	Cause  int `json:"cause"`
	Effect int `json:"effect"`
	finding.Link
}

// Incident is the steps that links join to anchors.
type Incident struct {
	ID string `json:"id"`
	// Story tells it in one paragraph. The answers write it.
	Story string `json:"story"`
	// Start and End are the times of its first and last step that a log dates.
	Start    time.Time `json:"start,omitzero"`
	End      time.Time `json:"end,omitzero"`
	Hosts    []string  `json:"hosts"`
	Anchors  []string  `json:"anchors"`
	Findings []string  `json:"findings"`
	// Steps is in order of time, those without one last.
	Steps []*Step `json:"steps"`
	Links []*Link `json:"links"`
}

const (
	// RulePrefix starts the rule id of each finding that a trace makes.
	RulePrefix = "incident:"
	kindTrace  = "trace"
	// TypeTraced records the tracing of a case's incidents.
	TypeTraced = "incidents.traced"
)

// Stored gives a case's trace. It is empty if none has been made.
func Stored(store casefile.Snapshot) (*Trace, error) {
	trace, err := casefile.Get[Trace](store, kindTrace, kindTrace)
	if trace == nil {
		trace = &Trace{}
	}
	return trace, err
}

// maxField keeps a script of a megabyte out of a step. Its record has the rest.
const maxField = 4000

// PowerShell's classic log gives the command line of the program that hosts it, and not what was typed.
const provider, powerShell = "event.provider", "PowerShell"

// StepOf gives the step that an event shows.
func StepOf(e event.Event) *Step {
	s := &Step{
		Host: e.Record.Host, Action: e.Action, Outcome: e.Outcome(), Records: []string{e.Record.ID()}, Fields: map[string]string{},
		Account: account.Of(e), Target: account.TargetOf(e), Assumed: e.Record.Assumed,
	}
	if e.Timing == event.Exact {
		s.Time = e.Time()
	}
	for _, field := range e.Fields() {
		if !strings.HasPrefix(field.Name, "event.") || field.Name == event.Reason.String() {
			s.Fields[field.Name] = finding.Screen(words.Clip(field.Text+strings.Join(field.Items, ", "), maxField))
		}
	}
	if log, _ := artifact.LogOf(e.Record); e.Action == event.CommandEntered && strings.Contains(log, powerShell) {
		s.Fields[provider] = powerShell
	}
	for _, name := range []*string{&s.Account.Name, &s.Account.Domain, &s.Target.Name, &s.Target.Domain} {
		*name = finding.Screen(*name)
	}
	return s
}

// mainEvent gives a record's event of an action, or else its first. A record that declares none shows just that something happened.
func mainEvent(r *record.Record, action event.Action) event.Event {
	if e, found := artifact.EventOf(r, action); found {
		return e
	}
	if e, found := artifact.EventOf(r); found {
		return e
	}
	other := &event.Mapping{Action: event.Other, Outcome: event.Unknown}
	if artifact.NatureOf(r.Kind) < artifact.Log {
		other.Timing = event.Untimed
	}
	return other.Append(nil, r)[0]
}

// InOrderOfTime sorts steps by time, those without one last.
func InOrderOfTime(a, b *Step) int {
	if a.Time.IsZero() != b.Time.IsZero() {
		return b.Time.Compare(a.Time)
	}
	return a.Time.Compare(b.Time)
}
