package sigma

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Events are routed as if they were records of these kinds: one for their ECS names, and one for each kind that is translated.
const (
	ecsKind         = "any event"
	translatedAfter = " as a Windows event"
)

// ECSTarget offers the events of every record under their own names, as {product: daubert, category: event}.
var ECSTarget = &Target{Product: "daubert", Category: "event", Kind: ecsKind, Mapping: &Mapping{Name: "events", Open: true}}

// TranslatedTargets offers a kind's events to a product's log sources, as Sysmon or Windows would have logged them.
// A product other than Windows has only the categories that it shares with Sysmon.
func TranslatedTargets(kind *artifact.Kind, product string) (targets []*Target) {
	mapping := &Mapping{Name: kind.Name + translatedAfter, Open: true}
	add := func(t Target) {
		t.Product, t.Kind, t.Mapping, t.translates = product, mapping.Name, mapping, kind.Name
		targets = append(targets, &t)
	}
	for _, native := range eventTargets {
		offered := product == "windows" || native.Provider == sysmon
		if offered && slices.ContainsFunc(kind.Shows, native.takesTranslated) {
			add(*native)
		}
	}
	if product == "windows" && targets != nil {
		add(Target{AsEvent: true})
	}
	return targets
}

func (t *Target) takesTranslated(shown event.Mapping) bool {
	as, known := translations[shown.Action]
	return known && t.Channel == as.log.channel && (t.EventIDs == nil || slices.Contains(t.EventIDs, as.id))
}

// MatchRecord is Match for a record and its events. Those are worked out only if some loaded rule could meet them.
func (m *Matcher) MatchRecord(r *record.Record) []Match {
	m.matches = m.matches[:0]
	r = artifact.WithClassicDetails(r)
	m.tryRecord(r)
	for _, plain := range artifact.InTheClear(r) {
		m.tryRecord(plain)
	}
	return m.ordered()
}

func (m *Matcher) tryRecord(r *record.Record) {
	m.try(r.Kind, r.View())
	translatedKind := m.engine.translatedKinds[r.Kind]
	if translatedKind == "" && !m.engine.testsECS {
		return
	}
	m.events = artifact.AppendEvents(m.events[:0], r)
	for _, e := range m.events {
		if m.engine.testsECS {
			fields := e.Fields()
			fields.AddText("Computer", r.Host)
			m.try(ecsKind, &fields)
		}
		if translatedKind == "" {
			continue
		}
		if fields := translate(e); fields != nil {
			m.try(translatedKind, &fields)
		}
	}
}

// origins names the record's own fields from which a target of events reads the field with this key.
func (t *Target) origins(r *record.Record, key string) (names []string) {
	for _, e := range artifact.Events(r) {
		for _, field := range event.AllFields() {
			if t == ECSTarget && field.String() == key {
				names = append(names, e.Origins(field)...)
			}
		}
		for _, c := range translations[e.Action].columns {
			if t != ECSTarget && record.Key(c.name) == key {
				names = append(names, e.Origins(c.field)...)
			}
		}
	}
	return names
}
