package casefile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// Coverage is what a case can and cannot speak for.
type Coverage struct {
	Hosts       []*Host
	Sources     []*Source
	Collections []*source.Collection
	// Problems lists evidence that could not be opened, and Skipped what was left alone on purpose.
	Problems, Skipped []evidence.Problem
	Runs              []*Run
	// Opened lists the files that no parser reads and whose bytes have been given out to cite.
	Opened []*Source

	// placesOf indexes Sources by host. Under "" are those whose recovered records may be any host's.
	placesOf map[string][]int
}

// Host is what is known of one host, and for which periods.
type Host struct {
	Name     string            `json:"host"`
	Aliases  []string          `json:"aliases,omitempty"`
	Platform artifact.Platform `json:"platform,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`
	// Loose is set when this is no host, but a folder of files that do not say where they come from.
	Loose bool `json:"loose,omitempty"`
	// Logs has one span for each kind of record and each channel of events.
	Logs []Span `json:"logs"`
	// Missing names the artifacts that such a host ordinarily has and the evidence lacks.
	Missing []string `json:"missing"`
	// Logging says whether process auditing, Sysmon and Prefetch were on.
	Logging []Logging `json:"logging,omitempty"`

	Accounts    []string             `json:"-"`
	Sources     []*Source            `json:"-"`
	Collections []*source.Collection `json:"-"`
	// Spans is Logs by event id.
	Spans []Span `json:"-"`

	counted map[string]bool
}

// Logging is the state of one way of recording what ran: "on", "off" or "unknown".
type Logging struct {
	Name   string `json:"name"`
	State  string `json:"state"`
	Reason string `json:"reason"`
}

// Coverage works out what the case covers.
func (s Snapshot) Coverage() (*Coverage, error) {
	c := &Coverage{placesOf: map[string][]int{}}
	var err error
	if c.Collections, err = s.Collections(); err == nil {
		c.Sources, err = s.Sources()
	}
	if err == nil {
		c.Runs, err = s.Runs()
	}
	if err == nil {
		c.Opened, err = All[Source](s, kindOpened)
	}
	if err != nil {
		return nil, err
	}
	c.gatherProblems()
	hosts := map[string]*Host{}
	for i, parsed := range c.Sources {
		if parsed.Recovered > 0 && parsed.Volume {
			c.placesOf[parsed.Host] = append(c.placesOf[parsed.Host], i)
		} else if parsed.Recovered > 0 {
			c.placesOf[""] = append(c.placesOf[""], i)
		}
		for _, name := range parsed.hosts() {
			c.placesOf[name] = append(c.placesOf[name], i)
			if hosts[name] == nil {
				hosts[name] = &Host{Name: name, Settings: map[string]string{}, counted: map[string]bool{}}
			}
			hosts[name].add(parsed)
		}
	}
	for _, collection := range c.Collections {
		if h := hosts[collection.Host]; h != nil {
			h.Collections, h.Aliases = append(h.Collections, collection), append(h.Aliases, collection.Aliases...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		hosts[name].conclude()
		c.Hosts = append(c.Hosts, hosts[name])
	}
	// Beside real hosts, stray files come last and are not expected to be a whole collection.
	if named := c.NamedHosts(); len(named) > 0 {
		for _, h := range c.Hosts {
			if h.Loose {
				h.Missing, h.Logging, named = []string{}, nil, append(named, h)
			}
		}
		c.Hosts = named
	}
	return c, nil
}

// SourcesFor lists the sources that a Query for this host could cover. A scan of a thousand hosts in turn
// would otherwise go through the spans of all of them each time.
func (c *Coverage) SourcesFor(host string) (sources []*Source) {
	if host == "" || c.placesOf == nil {
		return c.Sources
	}
	places := slices.Concat(c.placesOf[host], c.placesOf[""])
	slices.Sort(places)
	for _, i := range slices.Compact(places) {
		sources = append(sources, c.Sources[i])
	}
	return sources
}

// NamedHosts leaves out the folders of loose files, which must not be counted as hosts.
func (c *Coverage) NamedHosts() []*Host {
	return slice.Filter(c.Hosts, func(h *Host) bool { return !h.Loose })
}

// gatherProblems keeps those of each run that no later run over the same paths has replaced.
func (c *Coverage) gatherProblems() {
	for i, run := range c.Runs {
		if !slices.ContainsFunc(c.Runs[i+1:], run.repeatedBy) {
			c.Problems, c.Skipped = append(c.Problems, run.Problems...), append(c.Skipped, run.Skipped...)
		}
	}
}

// hosts names those that the source has records of, or else the one that it should have.
func (s *Source) hosts() (names []string) {
	for _, span := range s.Spans {
		names = append(names, span.Host)
	}
	if len(names) == 0 && (s.Volume || s.Status != source.Parsed || s.Recovered > 0) {
		return []string{s.Host}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Period gives the span of all the source's live records.
func (s *Source) Period() (whole Span) {
	for _, span := range s.Spans {
		span = span.covered()
		whole.Widen(span.Count, span.First, span.Last)
	}
	return whole
}

// covered drops times that say nothing of when the host was recording, such as those of a shortcut's target.
func (s Span) covered() Span {
	if kind := artifact.KindNamed(s.Kind); kind != nil && kind.NoPeriod {
		s.First, s.Last = time.Time{}, time.Time{}
	}
	return s
}

func (h *Host) add(parsed *Source) {
	h.Sources = append(h.Sources, parsed)
	if parser := artifact.Named(parsed.Artifact); parser != nil && (h.Platform == "" || parser.Platform == artifact.Windows) {
		h.Platform = cmp.Or(parser.Platform, h.Platform)
	}
	// A file that was collected twice holds its records once.
	file := strings.ToLower(parsed.Inner) + parsed.SHA256
	again := parsed.Volume && h.counted[file]
	h.counted[file] = true
	for _, span := range parsed.Spans {
		if span.Host == h.Name && !again {
			span.Imported, span.Assumed = parsed.IsImported(), parsed.Assumed.OfTime()
			h.Spans = append(h.Spans, span.covered())
		}
	}
	h.Accounts = slices.Concat(h.Accounts, parsed.AccountsOn[h.Name], parsed.Accounts)
	if parsed.Host == h.Name && !parsed.Deleted && parsed.Newer == nil {
		maps.Copy(h.Settings, parsed.Settings)
	}
}

func (h *Host) conclude() {
	h.counted = nil
	slices.Sort(h.Accounts)
	slices.Sort(h.Aliases)
	h.Accounts, h.Aliases, h.Logs = slices.Compact(h.Accounts), slices.Compact(h.Aliases), []Span{}
	slices.SortStableFunc(h.Spans, func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Name(), b.Name()))
	})
	for _, span := range h.Spans {
		if len(h.Logs) == 0 || !h.Logs[len(h.Logs)-1].sameLog(span) {
			h.Logs = append(h.Logs, Span{Host: h.Name, Kind: span.Kind, Channel: span.Channel, Imported: span.Imported})
		}
		h.Logs[len(h.Logs)-1].Widen(span.Count, span.First, span.Last)
		h.Logs[len(h.Logs)-1].Assumed |= span.Assumed
	}
	h.Loose = len(h.Collections) > 0 &&
		!slices.ContainsFunc(h.Collections, func(c *source.Collection) bool { return c.Volume || !c.Unnamed }) &&
		!slices.ContainsFunc(h.Sources, func(s *Source) bool { return s.Aliases[strings.ToLower(h.Name)] != "" })
	h.Missing = h.missing()
	if h.Platform == artifact.Windows {
		h.Logging = h.logging()
	}
}

func (s Span) sameLog(other Span) bool {
	return s.Kind == other.Kind && s.Channel == other.Channel && s.Imported == other.Imported
}

// Period joins the host's spans that satisfy wanted. An imported table covers no period.
func (h *Host) Period(wanted func(Span) bool) (whole Span) {
	for _, span := range h.Spans {
		if !span.Imported && wanted(span) {
			whole.Widen(span.Count, span.First, span.Last)
		}
	}
	return whole
}

// LogPeriod is the Period of some Windows logs.
func (h *Host) LogPeriod(channels ...string) Span {
	return h.Period(func(s Span) bool { return slices.Contains(channels, s.Channel) })
}

// Host finds a host by its name or, if that tells it from the others, an earlier name or its name without the domain.
func (c *Coverage) Host(name string) (*Host, error) {
	if i := slices.IndexFunc(c.Hosts, func(h *Host) bool { return strings.EqualFold(h.Name, name) }); i >= 0 {
		return c.Hosts[i], nil
	}
	var names []string
	var found []*Host
	for _, h := range c.Hosts {
		names = append(names, h.Name)
		if h.Answers(name) {
			found = append(found, h)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	return nil, fmt.Errorf("no one host is named %q; the case has %s", name, words.List(names, 20))
}

// Answers reports whether the host has gone by this name.
func (h *Host) Answers(name string) bool {
	return slices.ContainsFunc(append([]string{h.Name}, h.Aliases...), func(own string) bool {
		short, _, _ := strings.Cut(own, ".")
		return strings.EqualFold(own, name) || strings.EqualFold(short, name)
	})
}

// UnreadEvidence lists the files that no parser reads though they look like evidence, the largest first.
func (c *Coverage) UnreadEvidence() (files []source.UnreadEvidence) {
	for _, collection := range c.Collections {
		files = append(files, collection.UnreadEvidence...)
	}
	slices.SortStableFunc(files, func(a, b source.UnreadEvidence) int { return cmp.Compare(b.Size, a.Size) })
	return files
}

// Lost lists the sources that could not be read in full.
func (c *Coverage) Lost() []*Source {
	return slice.Filter(c.Sources, func(s *Source) bool { return s.Lost(s.Source) })
}
