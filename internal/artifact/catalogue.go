package artifact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// Entry is a Kind as people and scripts are shown it.
type Entry struct {
	Kind      string         `json:"kind"`
	Platform  Platform       `json:"platform,omitempty"`
	From      []string       `json:"from"`
	About     string         `json:"about"`
	Time      string         `json:"time"`
	Events    []event.Action `json:"events,omitempty"`
	Proves    []event.Verb   `json:"proves"`
	Caveat    string         `json:"caveat"`
	Mechanism string         `json:"mechanism,omitempty"`
	Fields    []FieldDoc     `json:"fields"`
}

// Catalogue describes every kind of record, by name.
func Catalogue() (entries []Entry) {
	for _, kind := range kinds {
		e := Entry{
			Kind: kind.Name, Platform: kind.Platform(), About: kind.About, Time: kind.Time, Proves: []event.Verb{event.Recorded},
			Caveat: kind.Caveat, Mechanism: kind.Mechanism, Fields: kind.Fields,
		}
		for _, a := range registry {
			if slices.Contains(a.Kinds, kind) {
				e.From = append(e.From, a.Title)
			}
		}
		for _, m := range kind.Shows {
			e.Events = slice.With(e.Events, m.Action)
			e.Proves = slice.With(e.Proves, m.Verbs()...)
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Kind, b.Kind) })
	return entries
}

// Verbs lists what the kind can prove, as text.
func (e Entry) Verbs() string { return asText(e.Proves) }

// Actions lists the kind's events, as text.
func (e Entry) Actions() string { return cmp.Or(asText(e.Events), "none") }

func asText(words any) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(words), "[]"), " ", ", ")
}
