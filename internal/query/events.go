package query

import (
	"context"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// Narrow limits q to the sources, and as far as a prefilter can to the records, that may show one of these actions.
// A q that seeks some text already has its prefilter.
func Narrow(q casefile.Query, sources []*casefile.Source, actions ...event.Action) casefile.Query {
	wanted := func(span casefile.Span) bool {
		return (q.Host == "" || span.Host == q.Host) && span.MayShow(actions...)
	}
	earlier := q.Sources
	q.Sources = func(s *casefile.Source) bool {
		// Spans leave out the records that were recovered, as from a log that was cleared.
		return (earlier == nil || earlier(s)) && (slices.ContainsFunc(s.SpansFor(q.Host), wanted) || s.Recovered > 0 && isWindowsLog(s))
	}
	unnumbered := func(s *casefile.Source) bool { return q.Sources(s) && !isWindowsLog(s) }
	if q.AnyOf == nil && q.OrFields == nil && !slices.ContainsFunc(sources, unnumbered) {
		q.OrFields = artifact.EventIDs(actions...)
	}
	return q
}

func isWindowsLog(s *casefile.Source) bool {
	kinds := s.Kinds()
	return slices.Equal(kinds, []string{artifact.Event.Name}) || kinds == nil && s.Artifact == artifact.Event.Name
}

// Split is Narrow as two queries, so that Windows' logs keep their prefilter beside sources that have none.
func Split(q casefile.Query, sources []*casefile.Source, actions ...event.Action) (parts []casefile.Query) {
	for _, numbered := range []bool{true, false} {
		part := q
		part.Sources = func(s *casefile.Source) bool {
			return isWindowsLog(s) == numbered && (q.Sources == nil || q.Sources(s))
		}
		parts = append(parts, Narrow(part, sources, actions...))
	}
	return parts
}

// Scan visits the stored events of these actions whose records q selects, in an order that is fixed but only roughly that of time.
func Scan(ctx context.Context, store casefile.Snapshot, sources []*casefile.Source, q casefile.Query, actions []event.Action,
	visit func(event.Event) error) error {
	return ScanWhere(ctx, store, sources, q, actions, func(event.Event) bool { return true }, visit)
}

// ScanWhere is Scan for the wanted events. wanted is called as take is by casefile.ScanAs.
func ScanWhere(ctx context.Context, store casefile.Snapshot, sources []*casefile.Source, q casefile.Query, actions []event.Action,
	wanted func(event.Event) bool, visit func(event.Event) error) error {
	eventsOf := func(r *record.Record) ([]event.Event, bool) {
		events := slices.DeleteFunc(artifact.EventsOf(r, actions...), func(e event.Event) bool { return !wanted(e) })
		return events, len(events) > 0
	}
	for _, part := range Split(q, sources, actions...) {
		err := casefile.ScanAs(ctx, store, sources, part, eventsOf, func(events []event.Event) error {
			for _, e := range events {
				if err := visit(e); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
