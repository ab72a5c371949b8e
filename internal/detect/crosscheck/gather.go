package crosscheck

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// host is what the checks compare. Its maps go by winpath.Path.Rest, since few artifacts name the drive.
type host struct {
	Subject
	inMemory
	fetch func(id string) (*record.Record, error)
	err   error

	prefetch, amcache map[string][]*record.Record
	launches          map[string][]launch // in order of time
	autostarts        []*record.Record
	// table and journal hold the $MFT entries and journal records that bear the name of a program above.
	table, journal map[string][]*record.Record
	// backdated holds Sysmon's events for changed creation times.
	clearings, clockChanges, backdated []*record.Record
	wanted                             map[string]bool
}

// launch is a logged start of a program.
type launch struct {
	record, image string
	time          time.Time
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
	scan := func(q casefile.Query, visit func(*record.Record)) error {
		q.Host = h.Host.Name
		// An imported table may be filtered, and repeats what its originals hold.
		firstHand := slice.Filter(h.Host.Sources, func(s *casefile.Source) bool { return !s.IsImported() })
		return h.Store.Scan(ctx, firstHand, q, func(r *record.Record) error {
			visit(r)
			return nil
		})
	}
	err := cmp.Or(
		h.gatherMemory(ctx),
		scan(casefile.Query{Kinds: []string{"prefetch", "amcache", "autostart", "service", "scheduled_task"}}, h.take),
		scan(casefile.Query{
			Kinds: []string{artifact.Event.Name}, Sources: hasComparedEvents,
			OrHaving: []string{"ParentProcessGuid", "NewProcessName", "NewTime", "PreviousCreationUtcTime"},
			OrFields: []record.Field{{Name: "Provider_Name", Text: eventLogProvider}},
		}, h.take))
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

const eventLogProvider = "Microsoft-Windows-Eventlog"

func hasComparedEvents(s *casefile.Source) bool {
	return slices.ContainsFunc(s.Spans, func(span casefile.Span) bool {
		return span.Channel == "Security" || span.Channel == "System" || span.Channel == casefile.SysmonChannel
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
	case r.Kind == artifact.Event.Name:
		h.takeEvent(r)
	case r.Kind == "prefetch":
		file(h.prefetch, r)
	case r.Kind != "amcache":
		h.autostarts = append(h.autostarts, r)
	case r.Get("entry_type") == "file":
		file(h.amcache, r)
	}
}

func (h *host) takeEvent(r *record.Record) {
	switch {
	case artifact.IsEvent(r, artifact.Sysmon, 1), artifact.IsEvent(r, artifact.Auditing, 4688):
		image := r.Get("Image") + r.Get("NewProcessName")
		if path := winpath.Parse(image); path.IsFull() {
			h.launches[path.Rest] = append(h.launches[path.Rest], launch{r.ID(), image, r.Time})
		}
	case artifact.IsEvent(r, artifact.Sysmon, 2):
		h.backdated = append(h.backdated, r)
	case artifact.IsEvent(r, eventLogProvider, 104, 1102):
		h.clearings = append(h.clearings, r)
	case artifact.IsEvent(r, artifact.Auditing, 4616), artifact.IsEvent(r, "Microsoft-Windows-Kernel-General", 1):
		h.clockChanges = append(h.clockChanges, r)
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

func targetOf(autostart *record.Record) string {
	return cmp.Or(autostart.Get("service_dll"), autostart.Get("program"))
}

func (h *host) programNames() map[string]bool {
	names := map[string]bool{}
	for _, path := range h.executed() {
		names[winpath.Base(path)] = true
	}
	for _, r := range h.autostarts {
		names[winpath.Parse(targetOf(r)).Name()] = true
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
