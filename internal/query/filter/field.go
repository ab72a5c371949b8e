package filter

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// The fields that every record has.
const (
	Time      = "time"
	Host      = "host"
	Kind      = "kind"
	Event     = "event"
	Recovered = "recovered"
	File      = "source.path"
	// Description is the record in words.
	Description = "event.description"
	// Fingerprint is the same for the records of a host that say the same.
	Fingerprint = "event.fingerprint"
	// Any stands for all of a record's own fields.
	Any = "*"

	// ownPrefix reaches a record's own field that has the name of one of these.
	ownPrefix = "fields."
)

var builtIn = map[string]func(*record.Record) string{
	Host: func(r *record.Record) string { return r.Host },
	Kind: func(r *record.Record) string { return r.Kind },
	Event: func(r *record.Record) string {
		if r.Kind == artifact.Event.Name {
			return artifact.Label(r)
		}
		return cmp.Or(r.Get("event"), r.Kind)
	},
	Recovered:   func(r *record.Record) string { return strconv.FormatBool(r.Recovered) },
	File:        func(r *record.Record) string { return r.Source.Path },
	Description: artifact.Describe,
	Fingerprint: func(r *record.Record) string {
		w := artifact.Word(r, artifact.Events(r))
		return fingerprint(r, w, w.String())
	},
}

func fingerprint(r *record.Record, w artifact.Words, description string) string {
	essence := strconv.AppendBool(append(make([]byte, 0, 512), r.Host...), r.Recovered)
	sum := sha256.Sum256(w.AppendEssence(essence, description))
	return hex.EncodeToString(sum[:8])
}

// timeUnits are the record's time, and that time cut to a unit.
var timeUnits = map[string]struct {
	layout string
	width  time.Duration
}{
	Time: {}, "day": {time.DateOnly, 24 * time.Hour}, "hour": {"2006-01-02T15:00", time.Hour}, "minute": {"2006-01-02T15:04", time.Minute},
}

// Field is what a name in a filter or a count stands for.
type Field struct {
	// Name is as it was written, and Key as record.Key gives it.
	Name, Key string
	// Own says that it is sought among a record's own fields, and Derived among those that EachDerived gives.
	Own, Derived bool
}

// FieldNamed reads a field's name. Letter case and spaces do not matter.
func FieldNamed(name string) Field {
	f := Field{Name: strings.TrimSpace(name), Key: record.Key(name)}
	if own, found := strings.CutPrefix(f.Key, ownPrefix); found {
		return Field{f.Name, own, true, false}
	}
	if !f.IsTime() {
		f.Own, f.Derived = builtIn[f.Key] == nil, builtIn[f.Key] != nil || strings.Contains(f.Key, ".")
	}
	return f
}

// OwnName gives the name by which a filter reaches one of a record's own fields.
func OwnName(name string) string {
	if f := FieldNamed(name); !f.Own || f.Key != record.Key(name) {
		return ownPrefix + name
	}
	return name
}

// IsTime reports whether the field is the record's time, or its day, hour or minute.
func (f Field) IsTime() bool {
	_, found := timeUnits[f.Key]
	return found && !f.Own
}

// IsDeclared reports whether the name is one that Daubert gives, whatever the evidence.
func (f Field) IsDeclared() bool {
	_, ofEvents := event.FieldNamed(f.Key)
	return !f.Own || f.Key == Any || ofEvents
}

// FormatTime writes a time as a field for which IsTime holds.
func (f Field) FormatTime(at time.Time, zone *time.Location) string {
	if f.Key == Time {
		return record.FormatTime(at)
	}
	return at.In(zone).Format(timeUnits[f.Key].layout)
}

// Values gives a record's values of a field: one of its own, of its events, or of those that every record has. None is empty.
func Values(r *record.Record, name string) []string { return FieldNamed(name).Values(r) }

// Values gives a record's values of the field.
func (f Field) Values(r *record.Record) (values []string) {
	if f.IsTime() && record.Plausible(r.Time) {
		return []string{f.FormatTime(r.Time, time.UTC)}
	}
	view := r.View()
	for i := 0; f.Own && i < view.Len(); i++ {
		if f.Key == Any || record.HasKey(view.Name(i), f.Key) {
			values = append(values, record.Items(view, i)...)
		}
	}
	if value := builtIn[f.Key]; f.Derived && value != nil {
		values = append(values, value(r))
	} else if f.Derived {
		eachOf(artifact.Events(r), func(name, value string) {
			if name == f.Key {
				values = slice.With(values, value)
			}
		})
	}
	return slice.Filter(values, func(value string) bool { return value != "" })
}

// EachDerived visits the values that are worked out from a record: its events' fields, and those that every record has but the time.
func EachDerived(r *record.Record, visit func(name, value string)) {
	for _, name := range [...]string{Host, Kind, Event, Recovered, File} {
		visit(name, builtIn[name](r))
	}
	events := artifact.Events(r)
	w := artifact.Word(r, events)
	description := w.String()
	visit(Description, description)
	visit(Fingerprint, fingerprint(r, w, description))
	eachOf(events, visit)
}

func eachOf(events []event.Event, visit func(name, value string)) {
	for _, e := range events {
		for _, field := range e.Fields() {
			if field.Items == nil {
				visit(field.Name, field.Text)
			}
			for _, item := range field.Items {
				visit(field.Name, item)
			}
		}
	}
}
