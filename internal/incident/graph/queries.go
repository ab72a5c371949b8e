package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Mention is a finding in a query's result.
type Mention struct {
	ID       string         `json:"id"`
	Host     string         `json:"host"`
	Time     time.Time      `json:"time,omitzero"`
	Assumed  record.Assumed `json:"assumed,omitempty"`
	Status   finding.Status `json:"status"`
	Severity string         `json:"severity"`
	Outcome  string         `json:"outcome"`
	Headline string         `json:"headline"`
}

func mention(f *finding.Finding) Mention {
	return Mention{f.ID, f.Host, f.Time, f.TimeAssumed(), f.Status, f.Severity, f.Outcome, f.Headline}
}

// Trace is a record in a query's result.
type Trace struct {
	Record  string         `json:"record"`
	Time    time.Time      `json:"time,omitzero"`
	Assumed record.Assumed `json:"assumed,omitempty"`
	Gist    string         `json:"gist"`
}

func trace(r *record.Record) Trace {
	if !record.Plausible(r.Time) {
		return Trace{Record: r.ID(), Gist: artifact.Gist(r)}
	}
	return Trace{r.ID(), r.Time, r.Assumed.OfTime(), artifact.Gist(r)}
}

// CrossReference is everywhere that a value occurs.
type CrossReference struct {
	Value    string    `json:"value"`
	Findings []Mention `json:"findings"`
	// Places counts the records that hold the value as whole tokens, by host and log.
	Places []*Place `json:"places"`
}

// Place is one host's log or artifact, with the earliest of its records that hold a value.
type Place struct {
	Host     string `json:"host"`
	Artifact string `json:"artifact"`
	Count    int    `json:"count"`
	First    Trace  `json:"first"`
}

// CrossReference finds an address, hash, account, path or any other value in findings and in all records.
func (g *Graph) CrossReference(ctx context.Context, value string) (*CrossReference, error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return nil, errors.New("the value is empty")
	}
	found := &CrossReference{value, []Mention{}, []*Place{}}
	for _, f := range g.findings {
		if slices.ContainsFunc(f.Records, func(r *record.Record) bool { return r.ID() == value || verify.Mentions(r, value) }) {
			found.Findings = append(found.Findings, mention(f))
		}
	}
	places := map[[2]string]*Place{}
	err := g.snapshot.Scan(ctx, g.coverage.Sources, casefile.Query{AnyOf: []string{value}}, func(r *record.Record) error {
		if !verify.Mentions(r, value) {
			return nil
		}
		key := [2]string{r.Host, artifact.Label(r)}
		if places[key] == nil {
			places[key] = &Place{Host: key[0], Artifact: key[1], First: trace(r)}
			found.Places = append(found.Places, places[key])
		} else if r.Time.Before(places[key].First.Time) {
			places[key].First = trace(r)
		}
		places[key].Count++
		return nil
	})
	slices.SortFunc(found.Places, func(a, b *Place) int { return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Artifact, b.Artifact)) })
	return found, err
}

// Neighbours is what happened around one moment.
type Neighbours struct {
	Time     time.Time `json:"time"`
	Host     string    `json:"host,omitempty"`
	Findings []Mention `json:"findings"`
	// Records holds the nearest of Total, in order of time.
	Records []Trace `json:"records"`
	Total   int     `json:"total_records"`
}

// TemporalNeighbours gives the findings and up to limit records within window of a finding, a cited record or a time.
func (g *Graph) TemporalNeighbours(ctx context.Context, centre string, window time.Duration, limit int) (*Neighbours, error) {
	near, err := g.locate(centre)
	if err != nil {
		return nil, err
	}
	for _, f := range g.findings {
		if f.Time.Sub(near.Time).Abs() <= window && (near.Host == "" || f.Host == near.Host) && !strings.EqualFold(f.ID, centre) {
			near.Findings = append(near.Findings, mention(f))
		}
	}
	keepNearest := func() {
		slices.SortStableFunc(near.Records, func(a, b Trace) int {
			return cmp.Compare(a.Time.Sub(near.Time).Abs(), b.Time.Sub(near.Time).Abs())
		})
		near.Records = near.Records[:min(len(near.Records), max(limit, 0))]
	}
	q := casefile.Query{Host: near.Host, From: near.Time.Add(-window), To: near.Time.Add(window)}
	err = g.snapshot.Scan(ctx, g.coverage.Sources, q, func(r *record.Record) error {
		near.Total++
		near.Records = append(near.Records, trace(r))
		if len(near.Records) > 2*limit+1000 {
			keepNearest()
		}
		return nil
	})
	keepNearest()
	slices.SortStableFunc(near.Records, func(a, b Trace) int { return a.Time.Compare(b.Time) })
	slices.SortStableFunc(near.Findings, func(a, b Mention) int { return a.Time.Compare(b.Time) })
	return near, err
}

func (g *Graph) locate(centre string) (*Neighbours, error) {
	near := &Neighbours{Findings: []Mention{}, Records: []Trace{}}
	if f, err := g.finding(centre); err == nil {
		near.Time, near.Host = f.Time, f.Host
	} else if i := slices.IndexFunc(g.findings, func(f *finding.Finding) bool { return f.Cited(centre) != nil }); i >= 0 {
		near.Time, near.Host = g.findings[i].Cited(centre).Time, g.findings[i].Cited(centre).Host
	} else if moment, err := record.ParseMoment(centre); err == nil {
		near.Time = moment.Start
	} else {
		return nil, fmt.Errorf("%q is not a finding of this case, a record that one cites, or a time such as 2024-03-10T20:59:03Z", centre)
	}
	if !record.Plausible(near.Time) {
		return nil, fmt.Errorf("%s has no time", centre)
	}
	return near, nil
}

// HostSummary is what the case says of one host.
type HostSummary struct {
	*casefile.Host
	// Findings is the host's story: those that stand, in order of time. ByStatus counts the others too.
	Findings   []Mention              `json:"findings"`
	ByStatus   map[finding.Status]int `json:"by_status"`
	Accounts   []string               `json:"accounts"`
	Techniques []string               `json:"techniques"`
	Indicators []finding.Indicator    `json:"indicators"`
}

// HostSummaries covers one host, or all of them if name is empty.
func (g *Graph) HostSummaries(name string) ([]*HostSummary, error) {
	hosts := g.coverage.Hosts
	if name != "" {
		host, err := g.coverage.Host(name)
		if err != nil {
			return nil, err
		}
		hosts = []*casefile.Host{host}
	}
	all, story := []*HostSummary{}, slices.SortedStableFunc(slices.Values(g.findings), finding.InStoryOrder)
	for _, host := range hosts {
		s := &HostSummary{host, []Mention{}, map[finding.Status]int{}, []string{}, []string{}, []finding.Indicator{}}
		for _, f := range story {
			if f.Host == host.Name {
				s.add(f)
			}
		}
		slices.Sort(s.Accounts)
		slices.Sort(s.Techniques)
		s.Accounts, s.Techniques, all = slices.Compact(s.Accounts), slices.Compact(s.Techniques), append(all, s)
	}
	return all, nil
}

func (s *HostSummary) add(f *finding.Finding) {
	s.ByStatus[f.Status]++
	if !f.Stands() {
		return
	}
	s.Findings, s.Accounts = append(s.Findings, mention(f)), append(s.Accounts, f.Accounts...)
	if len(f.Rules) > 0 { // a submitter's techniques are interpretation
		s.Techniques = append(s.Techniques, f.Techniques...)
	}
	for _, i := range f.Indicators {
		if !slices.ContainsFunc(s.Indicators, func(known finding.Indicator) bool { return strings.EqualFold(known.Value, i.Value) }) {
			s.Indicators = append(s.Indicators, i)
		}
	}
}
