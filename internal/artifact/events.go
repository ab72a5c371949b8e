package artifact

import (
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Events lists what a record shows, the main thing first.
func Events(r *record.Record) []event.Event { return AppendEvents(nil, r) }

// AppendEvents adds what a record shows to events.
func AppendEvents(events []event.Event, r *record.Record) []event.Event {
	reader := EventReader{events: events, text: make([]byte, 0, 64)}
	reader.add(r, anyMapping)
	return reader.events
}

// EventReader is Events for a pass over many records: it allocates nothing of its own. The zero value is ready.
type EventReader struct {
	events []event.Event
	text   []byte
}

// Read lists what a record shows. The list is valid until the next call.
func (x *EventReader) Read(r *record.Record) []event.Event { return x.ReadOnly(r, anyMapping) }

// ReadOnly is Read for the wanted mappings alone. Of a record that has none of them, next to nothing is decoded.
func (x *EventReader) ReadOnly(r *record.Record, wanted func(*event.Mapping) bool) []event.Event {
	x.events = x.events[:0]
	x.add(r, wanted)
	return x.events
}

func anyMapping(*event.Mapping) bool { return true }

func (x *EventReader) add(r *record.Record, wanted func(*event.Mapping) bool) {
	if r.Kind == windowsKind {
		x.addWindowsEvents(r, wanted)
	} else if kind := KindNamed(r.Kind); kind != nil {
		for i := range kind.Shows {
			if wanted(&kind.Shows[i]) {
				x.events = kind.Shows[i].Append(x.events, r)
			}
		}
	}
}

// EventsOf lists a record's events of these actions.
func EventsOf(r *record.Record, actions ...event.Action) []event.Event {
	// A provider's event for any other id stands only if none of the id's own does, so all of those are tried.
	if r.Kind == windowsKind {
		return slices.DeleteFunc(Events(r), func(e event.Event) bool { return !e.Is(actions...) })
	}
	var reader EventReader
	return reader.ReadOnly(r, func(m *event.Mapping) bool { return slices.Contains(actions, m.Action) })
}

// EventOf gives a record's first event of one of these actions, or its main event if none is named.
// If it has none, the result is the zero Event, whose fields are all empty.
func EventOf(r *record.Record, actions ...event.Action) (e event.Event, found bool) {
	var events []event.Event
	if len(actions) == 0 {
		events = Events(r)
	} else {
		events = EventsOf(r, actions...)
	}
	if len(events) == 0 {
		return event.Event{}, false
	}
	return events[0], true
}

// Facts lists what a record proves, strongest first.
func Facts(r *record.Record) []event.Fact { return event.Facts(Events(r)) }

// MainFact is the strongest thing that a record proves. Telemetry is about its own moment, not about a program that was running then.
func MainFact(r *record.Record) event.Fact {
	facts := Facts(r)
	if len(facts) == 0 || facts[0].Timing == event.Untimed && NatureOf(r.Kind) == Telemetry {
		return event.Fact{Says: event.Recorded}
	}
	return facts[0]
}

// TimingOf says what a record's own time means.
func TimingOf(r *record.Record) event.Timing {
	if NatureOf(r.Kind) >= Log {
		return event.Exact
	}
	if e, found := EventOf(r); found {
		return e.Timing
	}
	return event.Untimed
}

// MayShow reports whether records of a kind can show one of these actions. A Windows event's log and id narrow that.
func MayShow(kind, channel, id string, actions ...event.Action) bool {
	return mayShow(kind, channel, id, func(m event.Mapping) bool { return slices.Contains(actions, m.Action) })
}

// MayShowWith is MayShow for an action whose events have a certain field.
func MayShowWith(kind, channel, id string, action event.Action, field event.Field) bool {
	return mayShow(kind, channel, id, func(m event.Mapping) bool { return m.Action == action && m.Binds(field) })
}

// MayProve is MayShow for what the records can prove.
func MayProve(kind, channel, id string, verb event.Verb) bool {
	return mayShow(kind, channel, id, func(m event.Mapping) bool { return slices.Contains(m.Verbs(), verb) })
}

func mayShow(kind, channel, id string, wanted func(event.Mapping) bool) bool {
	if kind != windowsKind {
		k := KindNamed(kind)
		return k != nil && slices.ContainsFunc(k.Shows, wanted)
	}
	return slices.ContainsFunc(windowsByID[id], func(w *windowsEvent) bool { return w.provider.writesTo(channel) && wanted(w.Mapping) })
}

func bind(bindings ...event.Binding) []event.Binding { return bindings }

func has(field string) func(*record.Record) bool {
	return func(r *record.Record) bool { return r.Get(field) != "" }
}

func fieldIs(field string, values ...string) func(*record.Record) bool {
	return func(r *record.Record) bool { return slices.Contains(values, r.Get(field)) }
}

func not(holds func(*record.Record) bool) func(*record.Record) bool {
	return func(r *record.Record) bool { return !holds(r) }
}

// lookUp converts by a table, whose keys are in lower case.
func lookUp(table map[string]string) func(string) string {
	return func(text string) string { return table[strings.ToLower(text)] }
}

var (
	startsByItself = event.State.Is(event.Automatic)
	// serviceState reads a start type as the registry's reader, memory and the logs spell it. The System log translates it.
	serviceState = lookUp(map[string]string{
		"boot": event.Automatic, "system": event.Automatic, "automatic": event.Automatic, "manual": event.Manual, "disabled": event.Disabled,
		"boot start": event.Automatic, "system start": event.Automatic, "auto start": event.Automatic, "demand start": event.Manual,
		"0": event.Automatic, "1": event.Automatic, "2": event.Automatic, "3": event.Manual, "4": event.Disabled,
		"service_boot_start": event.Automatic, "service_system_start": event.Automatic, "service_auto_start": event.Automatic,
		"service_demand_start": event.Manual, "service_disabled": event.Disabled,
		"automatisch starten": event.Automatic, "manuell starten": event.Manual, "deaktiviert": event.Disabled,
		"démarrage automatique": event.Automatic, "démarrage à la demande": event.Manual, "désactivé": event.Disabled,
		"inicio automático": event.Automatic, "inicio por solicitud": event.Manual, "deshabilitado": event.Disabled,
		"автоматически": event.Automatic, "вручную": event.Manual, "отключено": event.Disabled,
		"自動的な開始": event.Automatic, "要求による開始": event.Manual, "無効": event.Disabled,
		"自动启动": event.Automatic, "按需启动": event.Manual, "已禁用": event.Disabled,
	})
)
