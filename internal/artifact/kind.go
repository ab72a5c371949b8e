package artifact

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Kind is one type of record. Artifacts that yield the same kind share one value.
type Kind struct {
	Name string
	// About says in a sentence what one record is, and Time what its time means.
	About, Time string
	// TimeLabel says that in a few words, for a timeline. TimeFields, if set, names the fields that hold all of its times.
	TimeLabel  string
	TimeFields []string
	// NoPeriod is set when that time is another file's, or its author's choice, and so does not show which period the evidence covers.
	NoPeriod bool
	// Caveat says what the record does not prove, though it may seem to.
	Caveat string
	// Mechanism names what writes these records. Only records of different mechanisms corroborate each other.
	Mechanism string
	// MechanismOf, if set, tells it for each record, as a timeline of many artifacts must. "" corroborates nothing.
	MechanismOf func(*record.Record) string
	Fields      []FieldDoc
	// Summary names the few fields that tell a reader what a record is about, most telling first.
	Summary []string
	// TypeFields names the fields that only say what type of entry a record is, and NumberField the one that numbers it in its log.
	TypeFields  []string
	NumberField string
	Nature      Nature
	// ListsPrograms is set when the files that it shows to be present are programs that the system looked at.
	ListsPrograms bool
	// Shows declares the events that its records show, the main one first. What they can prove follows from that.
	Shows []event.Mapping

	holdsScripts bool
}

// Nature is how a kind's records relate to time.
type Nature int

// The natures.
const (
	// Trace is what some use left behind, such as an entry in a list of recent files.
	Trace Nature = iota
	// State is how things stood when they were collected, so a record's own time does not say whether it bears on a claim.
	State
	// Log has an entry for each thing as it happens.
	Log
	// Telemetry is a log of actions with who did them, as a sensor or an audit policy writes it.
	Telemetry
)

// IsLog reports whether a record's time is when the thing that it records happened.
func (k *Kind) IsLog() bool { return k.Nature >= Log }

// Platform is the system whose files hold such records, or "" if any may.
func (k *Kind) Platform() Platform {
	for _, a := range registry {
		if a.Platform != "" && slices.Contains(a.Kinds, k) { // an importer has none
			return a.Platform
		}
	}
	return ""
}

// MayShow reports whether some of the kind's records show one of these actions.
func (k *Kind) MayShow(actions ...event.Action) bool {
	return slices.ContainsFunc(k.Shows, func(m event.Mapping) bool { return slices.Contains(actions, m.Action) })
}

// ShowsOnly reports whether the kind is about these actions and no others.
func (k *Kind) ShowsOnly(actions ...event.Action) bool {
	return k.Shows != nil && !slices.ContainsFunc(k.Shows, func(m event.Mapping) bool { return !slices.Contains(actions, m.Action) })
}

// NatureOf gives the nature of the kind with this name.
func NatureOf(kind string) Nature {
	if k := KindNamed(kind); k != nil {
		return k.Nature
	}
	return Trace
}

// KindsOf names the kinds of one nature.
func KindsOf(nature Nature) []string {
	return KindsWhere(func(k *Kind) bool { return k.Nature == nature })
}

// KindsWhere names the kinds that have some trait.
func KindsWhere(holds func(*Kind) bool) (names []string) {
	for name, k := range kinds {
		if holds(k) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// FieldDoc describes one field.
type FieldDoc struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning"`
}

// Mechanism names what wrote a record. Only records of different mechanisms corroborate each other.
func Mechanism(r *record.Record) string {
	kind := KindNamed(r.Kind)
	if kind.MechanismOf != nil {
		return kind.MechanismOf(r)
	}
	return kind.Mechanism
}
