package answers

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// LooseEnd is a place where an incident's links stop, and more might be found.
type LooseEnd struct {
	// ID stays the same from one trace to the next. It is the kind, a colon, and a record's id or a machine's name.
	ID string `json:"id"`
	// Kind is origin, for a process whose cause is unknown; file, for one whose arrival is; or host, for one that was not examined.
	Kind     string `json:"kind"`
	Incident string `json:"incident"`
	Host     string `json:"host"`
	Statement
}

// looseEnds lists them by incident, those that might show the way in first.
func (a *analysis) looseEnds() (ends []LooseEnd) {
	for _, one := range a.Case.Incidents {
		add := func(kind, key, text string, steps ...*incident.Step) {
			told := cite(text, steps...)
			told.Quote = quoteOf(steps[0])
			ends = append(ends, LooseEnd{kind + ":" + key, kind, one.ID, steps[0].Host, told})
		}
		caused := map[int]bool{}
		for _, l := range one.Links {
			caused[l.Effect] = true
		}
		for _, s := range one.Steps {
			if s.Is(event.ProcessStarted, event.ProcessRan) && !s.Carrier && !caused[s.ID] && s.With == 0 {
				add("origin", s.Records[0], "On "+s.Host+at(s)+", "+s.Text+". No link shows what led to that.", s)
			}
		}
		e := a.extents[one]
		writes := slice.Filter(one.Steps, func(s *incident.Step) bool { return s.Is(event.FileCreated, event.FileDownloaded) })
		for _, tool := range e.tools {
			wrote := func(s *incident.Step) bool { return sameThing(s.Subject(), tool.name) }
			if first := tool.steps[0]; !slices.ContainsFunc(writes, wrote) {
				add("file", first.Records[0], "No link shows how "+tool.name+" came to be on "+first.Host+".", tool.steps...)
			}
		}
		for _, p := range e.uncollected() {
			add("host", p.machine.Name, p.name+" is on the intruder's path, and was not examined.", p.steps...)
		}
	}
	return ends
}
