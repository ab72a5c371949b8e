package hosts

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// machine is a host of the case, or one that is only named or addressed in its records.
type machine struct {
	name string
	// Host is nil for a machine that was not collected.
	*casefile.Host
	number int

	clock     []ClockChange
	zone      sighting
	zoneName  string
	addresses []string
	renames   []Note
	outbound  []*edge
}

func (m *machine) collected() bool { return m.Host != nil }

// assumed is what was assumed of the times in the logs that show logons to it.
func (m *machine) assumed() (assumed record.Assumed) {
	if m == nil || !m.collected() {
		return 0
	}
	for _, span := range m.Spans {
		if span.MayShow(event.Logon) {
			assumed |= span.Assumed
		}
	}
	return assumed
}

// sighting is one record of a trace.
type sighting struct {
	activity.Sighting
	source string
}

func (s sighting) record() string { return s.source + ":" + s.Locator }

// trace is a logon pair's records in all the sources.
type trace struct {
	activity.LogonPair
	count int64
	last  time.Time
	seen  []sighting
}

// Survey is what the summaries of a case's sources show of its machines.
type Survey struct {
	hosts     []*machine
	byName    map[string]*machine // in lower case
	strangers map[string]*machine
	traces    map[activity.LogonPair]*trace
	stock     stock
	dropped   map[string]int64

	names     map[string][]bearer
	addresses map[string]*holders
	edges     []*edge
	// screened holds each name from the evidence as it may be shown.
	screened map[string]string
}

// Read surveys a case's hosts from the summaries of its sources.
func Read(ctx context.Context, store casefile.Snapshot, coverage *casefile.Coverage) (*Survey, error) {
	s := newSurvey(coverage.Hosts)
	for _, source := range coverage.Sources {
		summary, err := store.Activity(ctx, source)
		if err != nil {
			return nil, err
		}
		s.add(source.ID, source.Host, summary)
	}
	s.resolve()
	return s, nil
}

func newSurvey(hosts []*casefile.Host) *Survey {
	s := &Survey{
		byName: map[string]*machine{}, strangers: map[string]*machine{}, traces: map[activity.LogonPair]*trace{}, dropped: map[string]int64{},
		stock: stock{map[stockKey]*stocked{}, map[string]map[*machine]bool{}}, screened: map[string]string{},
	}
	for _, h := range hosts {
		s.addHost(h)
	}
	return s
}

// host gives the machine to which records were credited. One that has only recovered records is in no coverage.
func (s *Survey) host(name string) *machine {
	if m := s.byName[strings.ToLower(name)]; m != nil {
		return m
	}
	return s.addHost(&casefile.Host{Name: name, Loose: true})
}

func (s *Survey) addHost(h *casefile.Host) *machine {
	m := &machine{name: h.Name, Host: h, number: len(s.hosts)}
	s.byName[strings.ToLower(h.Name)] = m
	s.hosts = append(s.hosts, m)
	return m
}

// add takes one source's summary. A record that two sources hold counts once.
func (s *Survey) add(source, host string, summary *activity.Summary) {
	for _, t := range summary.Traces {
		if t != nil && len(t.Seen) > 0 {
			s.addTrace(source, t)
		}
	}
	for _, item := range summary.Items {
		s.stock.add(s.host(item.Host), source, item)
	}
	for _, change := range summary.Clock {
		m := s.host(change.Host)
		// The Security and the System log both record it.
		if !slices.ContainsFunc(m.clock, func(known ClockChange) bool {
			return known.From.Sub(change.From).Abs() < time.Second && known.To.Sub(change.To).Abs() < time.Second
		}) {
			m.clock = append(m.clock, ClockChange{change.From, change.To, s.screen(change.Program), source + ":" + change.Locator})
		}
	}
	s.dropped[host] += summary.Dropped
}

// screen withholds text that is aimed at a model, before it is cut to a name or has a sentence written around it.
func (s *Survey) screen(value string) string {
	if _, known := s.screened[value]; !known {
		s.screened[value] = finding.Screen(value)
	}
	return s.screened[value]
}

func (s *Survey) addTrace(source string, more *activity.Trace) {
	key := more.LogonPair
	key.Account, key.Peer = s.screen(key.Account), s.screen(key.Peer)
	t := s.traces[key]
	if t == nil {
		t = &trace{LogonPair: key}
		s.traces[key] = t
	}
	known := t.seen
	// Two logs of one logon, such as the journal and auth.log, keep different parts of its second.
	bySecond := func(a, b time.Time) int { return cmp.Compare(a.Unix(), b.Unix()) }
	overlaps := len(known) > 0 && bySecond(more.Seen[0].Time, t.last) <= 0 && bySecond(more.Last, known[0].Time) >= 0
	for _, seen := range more.Seen {
		_, again := slices.BinarySearchFunc(known, seen.Time, func(k sighting, at time.Time) int { return bySecond(k.Time, at) })
		if !again {
			t.seen = append(t.seen, sighting{seen, source})
		}
	}
	slices.SortStableFunc(t.seen, func(a, b sighting) int { return a.Time.Compare(b.Time) })
	if overlaps {
		t.count = max(t.count, more.Count, int64(len(t.seen)))
	} else {
		t.count += more.Count
	}
	if more.Last.After(t.last) {
		t.last = more.Last
	}
}

// resolve tells the machines apart and connects them, once all has been added.
func (s *Survey) resolve() {
	traces := slices.SortedFunc(maps.Values(s.traces), func(a, b *trace) int { return a.Compare(b.LogonPair) })
	s.learnNames(traces)
	s.learnAddresses(traces)
	s.connect(traces)
}
