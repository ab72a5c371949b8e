package hosts

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// Sign is a finding that counts.
type Sign struct {
	ID, Host, Severity string
	// Time is zero if its records do not tell when it happened.
	Time                 time.Time
	TookEffect, Approved bool
	// Accounts and Sessions are those under which it was done.
	Accounts, Sessions []string
	// Records holds the ids of what it cites, and Logons those of the logons that began its sessions.
	Records, Logons []string
	// Values holds its indicators.
	Values []string
}

func (s *Sign) severe() bool {
	return s.TookEffect && (s.Approved || severity.Rank(s.Severity) >= severity.Rank("high"))
}

func (s *Sign) names(user string) bool {
	return user != "" && slices.ContainsFunc(s.Accounts, func(account string) bool { return activity.User(account) == user })
}

// machine is a host of the case, or one that is only named or addressed in its records.
type machine struct {
	name string
	// Host is nil for a machine that was not collected.
	*casefile.Host
	number int

	signs       []*Sign // in order of time, those without one first
	compromised bool
	clock       []ClockChange
	zone        sighting
	zoneName    string
	addresses   []string
	renames     []Note
	// users holds when each account was first seen at its keyboard, or going from it to another machine.
	users map[string]time.Time
	// inbound holds the logons to it, in order of time.
	inbound  []*logon
	outbound []*edge
	// server is set if many machines log on to it over the network as a matter of course.
	server bool
}

func (m *machine) collected() bool { return m.Host != nil }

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

// Survey takes in the summaries of a case's sources, one at a time, and then draws the picture.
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
	routes    map[route][]*edge
}

// NewSurvey starts a survey of a case's hosts.
func NewSurvey(hosts []*casefile.Host) *Survey {
	s := &Survey{
		byName: map[string]*machine{}, strangers: map[string]*machine{}, traces: map[activity.LogonPair]*trace{}, dropped: map[string]int64{},
		stock: stock{map[stockKey]*stocked{}, map[string]map[*machine]bool{}},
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

// Add takes one source's summary. A record that two sources hold counts once.
func (s *Survey) Add(source, host string, summary *activity.Summary) {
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
			m.clock = append(m.clock, ClockChange{change.From, change.To, change.Program, source + ":" + change.Locator})
		}
	}
	s.dropped[host] += summary.Dropped
}

func (s *Survey) addTrace(source string, more *activity.Trace) {
	t := s.traces[more.LogonPair]
	if t == nil {
		t = &trace{LogonPair: more.LogonPair}
		s.traces[t.LogonPair] = t
	}
	known := t.seen
	overlaps := len(known) > 0 && !more.Seen[0].Time.After(t.last) && !more.Last.Before(known[0].Time)
	for _, seen := range more.Seen {
		if _, again := slices.BinarySearchFunc(known, seen.Time, func(k sighting, at time.Time) int { return k.Time.Compare(at) }); !again {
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

func (s *Survey) sortedTraces() []*trace {
	return slices.SortedFunc(maps.Values(s.traces), func(a, b *trace) int { return a.Compare(b.LogonPair) })
}

// Conclude draws the picture, once. compromised names the hosts that the signs show to be so.
func (s *Survey) Conclude(signs []*Sign, compromised []string) *Picture {
	for _, sign := range slices.SortedStableFunc(slices.Values(signs), func(a, b *Sign) int { return a.Time.Compare(b.Time) }) {
		m := s.host(sign.Host)
		m.signs = append(m.signs, sign)
	}
	for _, name := range compromised {
		s.host(name).compromised = true
	}
	traces := s.sortedTraces()
	s.learnNames(traces)
	s.learnAddresses(traces)
	s.connect(traces)

	trail := s.follow()
	p := &Picture{Path: trail.path(), First: trail.first()}
	p.Logons, p.Rare = s.graph(trail), s.stock.count(trail, signs)
	p.Ranked, p.LogonsTotal, p.RareTotal = s.rank(p), len(p.Logons), len(p.Rare)
	p.Limits = s.limits()
	return p
}

func (s *Survey) limits() (limits []string) {
	var blind []string
	for _, m := range s.hosts {
		if n := s.dropped[m.name]; n > 0 {
			limits = append(limits, fmt.Sprintf("%s has more logon pairs or items than a summary holds, so %s were left out.", m.name,
				words.Count(n, "record")))
		}
		if !m.Loose && !slices.ContainsFunc(m.Spans, casefile.Span.LogsEveryLogon) {
			blind = append(blind, m.name)
		}
	}
	if len(blind) > 0 {
		limits = append(limits, "The evidence holds no log of the logons to "+words.List(blind, 10)+", so a hop there may not show.")
	}
	return limits
}
