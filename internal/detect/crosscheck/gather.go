package crosscheck

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

// host is what the checks compare. Its maps go by winpath.Path.Rest, since few artifacts name the drive.
type host struct {
	Subject
	inMemory
	fetch func(id string) (*record.Record, error)
	err   error

	prefetch, amcache map[string][]*record.Record
	launches          map[string][]launch // in order of time
	autostarts        []event.Event
	// table and journal hold the $MFT entries and journal records that bear the name of a program above.
	table, journal          map[string][]*record.Record
	clearings               []event.Event
	clockChanges, retimings []timeChange
	wanted                  map[string]bool
}

// launch is a logged start of a program.
type launch struct {
	record, image string
	time          time.Time
}

// timeChange is the setting of a clock or of a file's creation time. A time that the event lacks is zero.
type timeChange struct {
	event.Event
	from, to time.Time
}

func timeChangeOf(e event.Event) timeChange {
	return timeChange{e, parseTime(e.Get(event.Previous)), parseTime(e.Get(event.Value))}
}

func newHost(subject Subject) *host {
	return &host{
		Subject: subject, prefetch: map[string][]*record.Record{}, amcache: map[string][]*record.Record{}, launches: map[string][]launch{},
		table: map[string][]*record.Record{}, journal: map[string][]*record.Record{}, wanted: map[string]bool{},
	}
}

func gather(ctx context.Context, subject Subject) (*host, error) {
	h := newHost(subject)
	h.fetch = func(id string) (*record.Record, error) { return subject.Reread(ctx, id) }
	for _, f := range subject.Findings {
		for _, c := range f.Claims {
			if f.Host == h.Host.Name && c.Subject != "" {
				h.wanted[winpath.Parse(c.Subject).Rest] = true
			}
		}
	}
	// An imported table may be filtered, and repeats what its originals hold.
	firstHand := slice.Filter(h.Host.Sources, func(s *casefile.Source) bool { return !s.IsImported() })
	scan := func(q casefile.Query, visit func(*record.Record)) error {
		q.Host = h.Host.Name
		return h.Store.Scan(ctx, firstHand, q, func(r *record.Record) error {
			visit(r)
			return nil
		})
	}
	err := cmp.Or(
		h.gatherMemory(ctx),
		scan(casefile.Query{Kinds: []string{"prefetch", "amcache", "autostart", "service", "scheduled_task"}}, h.take),
		scanLogs(ctx, h.Store, firstHand, casefile.Query{Host: h.Host.Name}, h.takeEvent,
			event.ProcessStarted, event.FileRetimed, event.LogCleared, event.ClockSet))
	for _, launches := range h.launches {
		slices.SortStableFunc(launches, func(a, b launch) int { return a.time.Compare(b.time) })
	}
	if names := h.programNames(); err == nil && len(names) > 0 && h.has("mft") {
		err = scan(casefile.Query{Kinds: []string{"mft", "usn"}, AnyOf: slices.Sorted(maps.Keys(names))}, func(r *record.Record) {
			if names[strings.ToLower(r.Get("name"))] {
				h.take(r)
			}
		})
	}
	return h, err
}

// scanLogs visits what a sensor or an audit policy logged as done.
func scanLogs(ctx context.Context, store casefile.Snapshot, sources []*casefile.Source, q casefile.Query, visit func(event.Event),
	actions ...event.Action) error {
	q.Kinds = artifact.KindsOf(artifact.Telemetry)
	return query.Scan(ctx, store, sources, q, actions, func(e event.Event) error {
		if e.Succeeded() {
			visit(e)
		}
		return nil
	})
}

func file(index map[string][]*record.Record, r *record.Record) {
	if path := winpath.Parse(r.Get("path")); path.IsFull() {
		index[path.Rest] = append(index[path.Rest], r)
	}
}

func (h *host) take(r *record.Record) {
	switch {
	case r.Kind == "mft":
		file(h.table, r)
	case r.Kind == "usn":
		file(h.journal, r)
	case r.Recovered:
	case r.Kind == "prefetch":
		file(h.prefetch, r)
	case r.Kind != "amcache":
		if e, found := artifact.EventOf(r, event.Persistence...); found {
			h.autostarts = append(h.autostarts, e)
		}
	case r.Get("entry_type") == "file":
		file(h.amcache, r)
	}
}

func (h *host) takeEvent(e event.Event) {
	if e.Record.Recovered {
		return
	}
	switch e.Action {
	case event.ProcessStarted:
		image := e.Get(event.Executable)
		if path := winpath.Parse(image); path.IsFull() {
			h.launches[path.Rest] = append(h.launches[path.Rest], launch{e.Record.ID(), image, e.Record.Time})
		}
	case event.FileRetimed:
		h.retimings = append(h.retimings, timeChangeOf(e))
	case event.LogCleared:
		h.clearings = append(h.clearings, e)
	case event.ClockSet:
		h.clockChanges = append(h.clockChanges, timeChangeOf(e))
	}
}

func (h *host) has(kind string) bool {
	return h.Host.Period(func(s casefile.Span) bool { return s.Kind == kind }).Count > 0
}

// executed lists the paths that Prefetch or a log says were run.
func (h *host) executed() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(h.prefetch)), maps.Keys(h.launches))
	slices.Sort(paths)
	return slices.Compact(paths)
}

// ranIn gives the path as a record spells it, and that record.
func (h *host) ranIn(path string) (spelled, id string) {
	if launches := h.launches[path]; len(launches) > 0 {
		return launches[0].image, launches[0].record
	}
	return h.prefetch[path][0].Get("path"), h.prefetch[path][0].ID()
}

// targetOf gives the file that is set to start. A task's module is a class, and no file.
func targetOf(autostart event.Event) string {
	if autostart.Action == event.ServiceInstalled {
		return cmp.Or(autostart.Get(event.Module), autostart.Get(event.Program))
	}
	return autostart.Get(event.Program)
}

func (h *host) programNames() map[string]bool {
	names := map[string]bool{}
	for _, path := range h.executed() {
		names[winpath.Base(path)] = true
	}
	for _, e := range h.autostarts {
		names[winpath.Parse(targetOf(e)).Name()] = true
	}
	for _, p := range h.processes {
		names[winpath.Parse(p.Path).Name()] = true
	}
	delete(names, "")
	return names
}

// reread decodes a record from the evidence. The first failure is kept, and gives nil.
func (h *host) reread(id string) *record.Record {
	r, err := h.fetch(id)
	h.err = cmp.Or(h.err, err)
	return r
}
