package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

const membersShown = 20

// enquiry is a claim's query, resolved against the case.
type enquiry struct {
	// ownKinds holds each host and kind of which Daubert has read records itself.
	ownKinds map[[2]string]bool
	casefile.Query
	fields  map[string]finding.Quote
	hosts   []*casefile.Host
	sources []*casefile.Source
}

// tally is what a query found in the evidence.
type tally struct {
	members []member
	// comparable counts the records that have every field that the query asks about, whatever their values.
	comparable int
	unread     []string
}

type member struct {
	id        string
	identity  uint64
	time      time.Time
	recovered bool
}

// tryQuery runs a counted or absent claim over the evidence. bound, if set, lists the only sources to read.
func (g *Gate) tryQuery(ctx context.Context, t *trial, bound []string) error {
	if t.Query == nil || t.Says == finding.Counted && t.Count == nil || t.Record != "" || len(t.Fields) > 0 || t.Subject != "" || t.Time != "" {
		t.fail(citation, finding.Unconfirmed, "%s takes a query {host, kind, from, to, fields}%s, and no record, subject, time or fields of its own",
			t.Says, map[artifact.Verb]string{finding.Counted: " and a count"}[t.Says])
		return nil
	}
	e := g.resolve(t, bound)
	if t.Verdict != finding.Supported {
		return nil
	}
	found, err := g.run(ctx, e)
	if err != nil {
		return err
	}
	t.pass(citation)
	t.note(hash, finding.Pass, "the bytes that were read lead to the sealed SHA-256")
	found.describe(t, e)
	switch n := int64(len(found.members)); {
	case t.Says == finding.Counted && n != *t.Count:
		t.fail(fidelity, finding.Contradicted, "the query finds %s in the evidence, not %d", words.Count(n, "record"), *t.Count)
	case t.Says == finding.Absent && n > 0:
		t.fail(fidelity, finding.Contradicted, "the query finds %s in the evidence, such as %s", words.Count(n, "record"), t.Members[0])
	case t.Says == finding.Absent && t.Count != nil && *t.Count != 0:
		t.fail(fidelity, finding.Unconfirmed, "absent takes no count")
	case n == 0:
		t.pass(fidelity)
		e.checkCoverage(t, found)
	default:
		t.pass(fidelity)
		t.Statement = fmt.Sprintf("The evidence holds %s%s", words.Count(n, strings.TrimSpace(t.Query.Kind+" record")), e.describe(e.From, e.To))
	}
	return nil
}

func (g *Gate) resolve(t *trial, bound []string) *enquiry {
	q := t.Query
	e := &enquiry{fields: q.Fields, hosts: g.coverage.Hosts}
	var err error
	if e.From, e.To, err = record.ParsePeriod(q.From, q.To); err != nil {
		t.fail(timing, finding.Unconfirmed, "%v", err)
	}
	for _, name := range []string{q.Host, t.Host} {
		if host, err := g.coverage.Host(name); name != "" && (err != nil || e.Host != "" && host.Name != e.Host) {
			t.fail(coverage, finding.Unconfirmed, "the claim must name one host of the case, and %s is not that", shown(name))
		} else if name != "" {
			e.Host, e.hosts = host.Name, []*casefile.Host{host}
		}
	}
	if len(e.hosts) == 1 {
		t.host = e.hosts[0].Name
	}
	if q.Kind = strings.ToLower(q.Kind); q.Kind != "" {
		e.Kinds = []string{q.Kind}
		e.checkKind(t)
	}
	for _, s := range g.coverage.Sources {
		if bound == nil && e.needs(s) || slices.Contains(bound, s.ID) {
			e.sources = append(e.sources, s)
		}
	}
	e.ownKinds = map[[2]string]bool{}
	for _, s := range e.sources {
		for _, span := range s.Spans {
			if parser := artifact.Named(s.Artifact); parser != nil && !parser.SecondHand {
				e.ownKinds[[2]string{span.Host, span.Kind}] = true
			}
		}
	}
	return e
}

func (e *enquiry) checkKind(t *trial) {
	owners := slices.DeleteFunc(artifact.All(), func(a *artifact.Artifact) bool { return !yields(a, e.Kinds[0]) })
	switch {
	case len(owners) == 0:
		t.fail(coverage, finding.Unconfirmed, "there is no kind of record named %q; `daubert artifacts` lists them", e.Kinds[0])
	case owners[0] == artifact.ToolOutput:
		t.fail(coverage, finding.Unconfirmed, "tool output is not evidence that can be counted or searched for an absence; cite one of its lines")
	case owners[0] == artifact.RawFile:
		t.fail(coverage, finding.Unconfirmed, "raw bytes cannot be counted or searched for an absence; cite a hit of search_strings")
	case len(e.hosts) == 1 && e.hosts[0].Platform == artifact.Linux && slices.ContainsFunc(owners, func(a *artifact.Artifact) bool { return a.Platform == artifact.Windows }):
		t.fail(platform, finding.Contradicted, "%s is a Linux host, and %s is a Windows artifact", t.host, e.Kinds[0])
	default:
		t.pass(platform)
	}
}

func yields(a *artifact.Artifact, kind string) bool {
	return a != nil && slices.ContainsFunc(a.Kinds, func(own *artifact.Kind) bool { return own.Name == kind })
}

// needs reports whether a source has, or but for damage might have, records that the query is about.
func (e *enquiry) needs(s *casefile.Source) bool {
	if e.Kinds != nil && !yields(artifact.Named(s.Artifact), e.Kinds[0]) {
		return false
	}
	ofHost := e.Host == "" || s.Host == e.Host || !s.Volume && (s.Status != source.Parsed || s.Recovered > 0) ||
		slices.ContainsFunc(s.Spans, func(span casefile.Span) bool { return span.Host == e.Host })
	channel, routed := e.field("Channel")
	if !ofHost || !routed || s.Recovered > 0 || len(s.Spans) == 0 {
		return ofHost
	}
	return slices.ContainsFunc(s.Spans, func(span casefile.Span) bool { return HoldsToken(tidy(span.Channel), tidy(channel)) })
}

func (e *enquiry) field(name string) (string, bool) {
	for own, quotes := range e.fields {
		if record.Key(own) == record.Key(name) && len(quotes) > 0 {
			return quotes[0], true
		}
	}
	return "", false
}

type queryWorker struct {
	*enquiry
	found tally
}

func (w *queryWorker) Add(_ *source.Source, r *record.Record) bool {
	if w.Host != "" && r.Host != w.Host || w.Kinds != nil && r.Kind != w.Kinds[0] {
		return false
	}
	holds := w.Admits(r)
	// Only an event has a number by which a table's copy of it is known.
	if r.SecondHand && r.Kind != artifact.Event.Name && w.ownKinds[[2]string{r.Host, r.Kind}] {
		return false
	}
	for name, quotes := range w.fields {
		items, present := values(r, name)
		if !present {
			return false
		}
		for _, quote := range quotes {
			holds = holds && slices.ContainsFunc(items, func(item string) bool { return holdsQuote(r, item, quote) })
		}
	}
	if w.found.comparable++; holds {
		w.found.members = append(w.found.members, member{r.ID(), artifact.Identity(r), r.Time, r.Recovered})
	}
	return false
}

func (w *queryWorker) Flush() (found tally) {
	found, w.found = w.found, tally{}
	return found
}

// run parses the sources again. Copies of one event count once.
func (g *Gate) run(ctx context.Context, e *enquiry) (*tally, error) {
	all, sources := &tally{}, make([]*source.Source, len(e.sources))
	for i, s := range e.sources {
		sources[i] = s.Source
	}
	err := source.Parse[tally]{
		Files: g.evidence.Files, Progress: source.Quiet{},
		NewWorker: func() source.Worker[tally] { return &queryWorker{enquiry: e} },
		Batch: func(_ *source.Source, found tally) error {
			all.members, all.comparable = append(all.members, found.members...), all.comparable+found.comparable
			return nil
		},
		Done: func(s *source.Source, outcome source.Outcome) error {
			if outcome.Lost(s) {
				all.unread = append(all.unread, s.Path)
			}
			_, err := g.evidence.Base(s.Root)
			return err
		},
	}.Run(ctx, sources)
	if err == nil {
		err = g.evidence.Err()
	}
	seen, distinct := map[uint64]bool{}, []member(nil)
	for _, recovered := range []bool{false, true} {
		for _, m := range all.members {
			if m.recovered == recovered && !seen[m.identity] {
				seen[m.identity], distinct = true, append(distinct, m)
			}
		}
	}
	slices.SortStableFunc(distinct, func(a, b member) int { return a.time.Compare(b.time) })
	all.members = distinct
	return all, err
}

func (found *tally) describe(t *trial, e *enquiry) {
	t.Sources = []string{}
	for _, s := range e.sources {
		t.Sources = append(t.Sources, s.ID)
	}
	if len(found.members) == 0 {
		return
	}
	ids := make([]string, len(found.members))
	for i, m := range found.members {
		ids[i] = m.id
	}
	t.at, t.Members = found.members[0].time, slices.Clone(ids[:min(len(ids), membersShown)])
	slices.Sort(ids)
	t.MembersDigest = ledger.Digest([]byte(strings.Join(ids, "\n") + "\n"))
}

func (e *enquiry) describe(from, to time.Time) (text string) {
	if e.Host != "" {
		text += " of " + e.Host
	}
	if len(e.fields) > 0 {
		text += " with " + listQuotes(e.fields, nil, len(e.fields))
	}
	if !from.IsZero() {
		text += " from " + words.Time(from)
	}
	if !to.IsZero() {
		text += " to " + words.Time(to)
	}
	return text
}

// routingOnly reports whether the query asks about nothing but which log and which event.
func (e *enquiry) routingOnly() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(e.fields)), func(name string) bool {
		return !slices.Contains([]string{"channel", "eventid", "provider_name"}, record.Key(name))
	})
}
