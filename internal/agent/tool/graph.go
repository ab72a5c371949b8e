package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/graph"
)

type graphInput struct {
	Query   string `json:"query" enum:"evidence_chain cross_reference temporal_neighbors corroboration_map host_summary rebuild_evidence_graph"` //nolint:lll // a tag cannot be broken
	Subject string `json:"subject,omitempty" jsonschema:"The finding, value, moment or host"`
	Seconds int    `json:"seconds,omitempty" jsonschema:"For temporal_neighbors; default 60"`
	Paging
}

type graphItem struct {
	Type    string `json:"type"`
	Finding string `json:"finding,omitempty"`
	Record  ID     `json:"record,omitempty"`
	Time    string `json:"time,omitempty"`
	Count   int    `json:"count,omitempty"`
	Text    string `json:"text" voice:"own"`

	recordKind string
}

func (i graphItem) kind() string { return i.recordKind }

// kindOf tells a record's kind from its file alone, and is empty for a file of several kinds.
func (c *Call) kindOf(id ID) string {
	sourceID, _, _ := record.SplitID(string(id))
	for _, s := range c.Sources {
		otherKind := func(span casefile.Span) bool { return span.Kind != s.Spans[0].Kind }
		if s.ID == sourceID && len(s.Spans) > 0 && !slices.ContainsFunc(s.Spans, otherKind) {
			return s.Spans[0].Kind
		}
	}
	return ""
}

var _ = register(Tool{
	Name: "graph",
	Description: "Query the evidence graph. evidence_chain (a finding): its records, files, hashes and gaps. " +
		"cross_reference (an address, hash, account or path): the findings, hosts and logs that hold it. " +
		"temporal_neighbors (a finding, record or time): the nearest findings and records. " +
		"corroboration_map (a finding, or all): the independent mechanisms behind it. " +
		"host_summary (a host, or all): its story, accounts and indicators. rebuild_evidence_graph: counts and a digest.",
}, queryGraph)

// graphAnswer gathers one query's items.
type graphAnswer struct {
	*Call
	graph *graph.Graph
	items []graphItem
	notes []string
}

func queryGraph(ctx context.Context, c *Call, in graphInput) (_ *Page[graphItem], err error) {
	a, subject := &graphAnswer{Call: c}, strings.TrimSpace(in.Subject)
	needsSubject := slices.Contains([]string{"evidence_chain", "cross_reference", "temporal_neighbors"}, in.Query)
	if subject == "" && needsSubject || len(subject) > maxSought {
		return nil, mistake("%s needs a subject, of up to %d bytes", in.Query, maxSought)
	}
	if a.graph, err = c.evidenceGraph(); err != nil {
		return nil, err
	}
	switch in.Query {
	case "evidence_chain":
		err = a.chain(subject)
	case "cross_reference":
		err = a.crossReference(ctx, subject)
	case "temporal_neighbors":
		err = a.neighbours(ctx, subject, time.Duration(min(cmp.Or(in.Seconds, 60), maxSeconds))*time.Second)
	case "corroboration_map":
		err = a.corroboration(subject)
	case "host_summary":
		err = a.hosts(subject)
	default:
		err = a.rebuild()
	}
	if err != nil {
		return nil, err
	}
	page := &Page[graphItem]{Notes: a.notes}
	page.fill(c, page, in.Paging, len(a.items), func(i int) graphItem {
		item := a.items[i]
		item.Text, item.recordKind = shorten(item.Text, max(c.width(), 500)), c.kindOf(item.Record)
		return item
	})
	return page, nil
}

func (a *graphAnswer) add(item graphItem, format string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText && isQuarantined(text) {
			args[i] = withheld
		}
	}
	item.Text = fmt.Sprintf(format, args...)
	a.items = append(a.items, item)
}

func (a *graphAnswer) mention(mentions []graph.Mention) {
	for _, m := range mentions {
		a.add(graphItem{Type: "finding", Finding: m.ID, Time: toSecond(m.Time)}, "%s, %s, %s: %s", m.Severity, m.Status, m.Outcome,
			shorten(m.Headline, a.width()))
	}
}

func (a *graphAnswer) chain(id string) error {
	f, err := a.finding(id)
	if err != nil {
		return err
	}
	chain, err := a.graph.EvidenceChain(f.ID)
	if err != nil {
		return err
	}
	a.notes = []string{fmt.Sprintf("%s is %s; its chain is complete: %t", f.ID, chain.Status, chain.Complete)}
	for _, gap := range chain.Gaps {
		a.add(graphItem{Type: "gap"}, "%s", gap)
	}
	for _, l := range chain.Links {
		a.add(graphItem{Type: "link", Record: citable(f, l.Record)},
			"claim %d (%s): read by %s at ledger line %d; SHA-256 %s sealed at line %d; %d bytes at offset %d of %s",
			l.Claim, l.Verdict, l.Parser, l.ParsedAt, l.SHA256, l.SealedAt, l.Length, l.Offset, l.Path)
	}
	return nil
}

func (a *graphAnswer) crossReference(ctx context.Context, value string) error {
	found, err := a.graph.CrossReference(ctx, value)
	if err != nil {
		return err
	}
	for _, p := range found.Places {
		a.add(graphItem{Type: "place", Record: ID(p.First.Record), Time: toSecond(p.First.Time), Count: p.Count}, "first on %s: %s", p.Host,
			p.First.Gist)
	}
	a.mention(found.Findings)
	a.notes = a.bounds(&selection{}, len(a.items))
	return nil
}

func (a *graphAnswer) neighbours(ctx context.Context, centre string, window time.Duration) error {
	const nearest = 100
	moment, _, err := a.moment(ctx, centre)
	if err != nil {
		return err
	}
	if id, isFinding := findingID(centre); isFinding {
		centre = id
	} else if a.graph.Node(graph.TimelineEvent+":"+centre) == nil {
		centre = record.FormatTime(moment.Start)
	}
	near, err := a.graph.TemporalNeighbours(ctx, centre, window, nearest)
	if err != nil {
		return err
	}
	a.mention(near.Findings)
	for _, r := range near.Records {
		a.add(graphItem{Type: "record", Record: ID(r.Record), Time: record.FormatTime(r.Time)}, "%s", r.Gist)
	}
	if near.Total > nearest {
		a.notes = []string{fmt.Sprintf("These are the nearest %d of %d records; timeline lists all", nearest, near.Total)}
	}
	return nil
}

func (a *graphAnswer) corroboration(id string) error {
	if id != "" {
		f, err := a.finding(id)
		if err != nil {
			return err
		}
		id = f.ID
	}
	all, err := a.graph.CorroborationMap(id)
	for _, c := range all {
		a.add(graphItem{Type: "finding", Finding: c.Finding}, "%s, %s; cites %s", c.Status, c.Corroboration,
			cmp.Or(strings.Join(c.Mechanisms, ", "), "no mechanism"))
		for _, w := range c.Corroborators {
			a.add(graphItem{Type: "witness", Finding: c.Finding, Record: ID(w.Record)}, "claim %d: %s", w.Claim, testimony(w.Corroborator))
		}
	}
	return err
}

func (a *graphAnswer) hosts(name string) error {
	name, err := a.hostName(name)
	if err != nil {
		return err
	}
	all, err := a.graph.HostSummaries(name)
	for _, h := range all {
		a.add(graphItem{Type: "host", Count: len(h.Findings)}, "%s; not collected: %s", h.Name, cmp.Or(strings.Join(h.Missing, ", "), "nothing"))
		a.add(graphItem{Type: "accounts", Count: len(h.Accounts)}, "%s", strings.Join(h.Accounts, ", "))
		a.add(graphItem{Type: "techniques", Count: len(h.Techniques)}, "%s", strings.Join(h.Techniques, ", "))
		a.mention(h.Findings)
		for _, i := range h.Indicators {
			a.add(graphItem{Type: "indicator", Record: ID(i.Record)}, "%s: %s", i.Type, i.Value)
		}
	}
	return err
}

func (a *graphAnswer) rebuild() error {
	summary, err := a.graph.Summarise()
	a.add(graphItem{Type: "nodes"}, "%s", strings.TrimPrefix(fmt.Sprint(summary.Nodes), "map"))
	a.add(graphItem{Type: "edges"}, "%s", strings.TrimPrefix(fmt.Sprint(summary.Edges), "map"))
	a.add(graphItem{Type: "sha256"}, "%s", summary.SHA256)
	for _, id := range summary.Incomplete {
		a.add(graphItem{Type: "gap", Finding: id}, "its evidence chain has a gap")
	}
	return err
}
