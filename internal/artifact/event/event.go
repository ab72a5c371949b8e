// Package event says what a record shows, in words that do not depend on its source: Sysmon 1, Security 4688 and an
// auditd execve are all a process start. An event is a view of its record, so it is cited and re-read as the record is.
package event

import (
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Outcome is what came of an action.
type Outcome string

// The outcomes. Blocked is a failure that a security control caused.
const (
	Success Outcome = "success"
	Failure Outcome = "failure"
	Blocked Outcome = "blocked"
	Unknown Outcome = "unknown"
)

// Timing is what a record's time says about an event.
type Timing string

// The timings.
const (
	Exact Timing = ""
	// AtOrBefore is the time of a container, such as a registry key, or of a later scan.
	AtOrBefore Timing = "at_or_before"
	// Claimed is a timestamp that a file's author or any program can set.
	Claimed Timing = "claimed"
	// Untimed is for a record whose time is that of something else.
	Untimed Timing = "untimed"
)

// Mapping declares one event that records of a kind show.
type Mapping struct {
	Action Action
	// When, if set, limits the mapping to some records.
	When func(*record.Record) bool
	// Outcome, if set, is what came of it in place of success, unless Worked is set and holds for the record.
	Outcome Outcome
	Worked  func(*record.Record) bool
	Timing  Timing
	// Phrase, if set, words what it proves, where the action's own words would say more than this record does.
	Phrase string
	// Times names the record's fields that hold further times at which it happened.
	Times []string
	// Fields lists the most telling first: that is the order of the facts that follow from them.
	Fields []Binding
}

// Event is one thing that a record shows. It is valid for as long as its record is.
type Event struct {
	Record *record.Record
	Action Action
	Timing Timing

	mapping *Mapping
}

// Append adds the event that r shows by this mapping, if it does.
func (m *Mapping) Append(events []Event, r *record.Record) []Event {
	if m.When != nil && !m.When(r) {
		return events
	}
	return append(events, Event{r, m.Action, m.Timing, m})
}

// Binds reports whether the mapping's events can have a field.
func (m *Mapping) Binds(field Field) bool {
	for i := range m.Fields {
		if m.Fields[i].Field == field {
			return true
		}
	}
	return false
}

// Is reports whether the event is one of these actions.
func (e Event) Is(actions ...Action) bool { return slices.Contains(actions, e.Action) }

// Outcome is what came of the action.
func (e Event) Outcome() Outcome {
	if e.mapping.Outcome == "" || e.mapping.Worked != nil && e.mapping.Worked(e.Record) {
		return Success
	}
	return e.mapping.Outcome
}

// Succeeded reports whether the record shows that the action worked.
func (e Event) Succeeded() bool { return e.Outcome() == Success }

// Time is when it happened, as far as Timing says, or zero if the record does not tell.
func (e Event) Time() time.Time {
	if e.Timing == Untimed || !record.Plausible(e.Record.Time) {
		return time.Time{}
	}
	return e.Record.Time
}

// Times is Time and every further time at which it happened.
func (e Event) Times() (times []time.Time) {
	if e.Timing == Untimed {
		return nil
	}
	if at := e.Time(); !at.IsZero() {
		times = append(times, at)
	}
	view := e.Record.View()
	for _, name := range e.mapping.Times {
		for _, text := range record.Items(view, record.Index(view, name)) {
			if moment, err := record.ParseMoment(text); err == nil {
				times = append(times, moment.Start)
			}
		}
	}
	return times
}

// Assumed says what was taken for granted to give the time, such as a zone or a year. It is empty if nothing was.
func (e Event) Assumed() string { return e.Record.Get("time_assumed") }

// Get gives a field's first value in its one spelling, or "". The zero Event has no fields.
func (e Event) Get(field Field) string {
	for value := range e.values(field) {
		return value
	}
	return ""
}

// All gives each value of a field.
func (e Event) All(field Field) []string { return slices.Collect(e.values(field)) }

// Origins names the record's own fields that a field is read from.
func (e Event) Origins(field Field) (names []string) {
	for _, b := range e.bindings() {
		if b.Field == field {
			names = append(names, b.Origins...)
		}
	}
	return names
}

func (e Event) bindings() []Binding {
	if e.mapping == nil {
		return nil
	}
	return e.mapping.Fields
}

func (e Event) values(field Field) func(func(string) bool) {
	return func(yield func(string) bool) {
		bindings := e.bindings()
		for i := range bindings {
			if bindings[i].Field != field {
				continue
			}
			more := bindings[i].each(e.Record, func(_, text string) bool {
				text = field.spell(text)
				return text == "" || yield(text)
			})
			if !more {
				return
			}
		}
	}
}

// Binding says where a field's values lie in a record.
type Binding struct {
	Field Field
	// Origins names the record's fields, the best first.
	Origins []string
	extract func(text string) []string
	convert func(text string) string
	compute func(*record.Record) string
}

// From binds a field to fields of the record. Any item of a list will do.
func (f Field) From(origins ...string) Binding { return Binding{Field: f, Origins: origins} }

// Within binds a field to the values that extract picks out of fields that hold more than that.
func (f Field) Within(extract func(text string) []string, origins ...string) Binding {
	return Binding{Field: f, Origins: origins, extract: extract}
}

// Via binds a field to a conversion of the record's fields. An empty result is no value.
func (f Field) Via(convert func(text string) string, origins ...string) Binding {
	return Binding{Field: f, Origins: origins, convert: convert}
}

// By binds a field to a value that is worked out from the whole record. origin names the field that it mainly rests on.
func (f Field) By(compute func(*record.Record) string, origin string) Binding {
	return Binding{Field: f, Origins: []string{origin}, compute: compute}
}

// Is binds a field to a value that all of the mapping's records share.
func (f Field) Is(value string) Binding {
	return Binding{Field: f, compute: func(*record.Record) string { return value }}
}

// each visits the values as the record spells them, and reports whether visit wanted them all. Windows writes a dash for none.
func (b *Binding) each(r *record.Record, visit func(origin, text string) bool) bool {
	offer := func(origin, text string) bool { return text == "" || text == "-" || visit(origin, text) }
	if b.compute != nil {
		if len(b.Origins) == 0 {
			return offer("", b.compute(r))
		}
		return offer(b.Origins[0], b.compute(r))
	}
	view := r.View()
	for _, origin := range b.Origins {
		i := record.Index(view, origin)
		for item := 0; i >= 0 && item < view.Count(i); item++ {
			texts := []string{record.Item(view, i, item)}
			if b.extract != nil {
				texts = b.extract(texts[0])
			} else if b.convert != nil {
				texts[0] = b.convert(texts[0])
			}
			for _, text := range texts {
				if !offer(origin, text) {
					return false
				}
			}
		}
	}
	return true
}
