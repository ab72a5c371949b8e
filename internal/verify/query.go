package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

const membersShown = 20

// claimQuery is a claim's query, resolved against the case.
type claimQuery struct {
	// ownKinds holds each host and kind of which Daubert has read records itself.
	ownKinds map[[2]string]bool
	casefile.Query
	fields       map[string]finding.Quote
	where        *filter.Filter
	hosts        []*casefile.Host
	sources      []*casefile.Source
	countsCopies bool
	// ofAbsence is set if the claim is that there is no such record.
	ofAbsence bool
	readings
}

// tally is what a query found in the evidence.
type tally struct {
	members []member
	unread  []string
	// For an absence: sights is by host, and undated is a record that would refute it but for times that prove nothing.
	sights  map[string]sight
	undated string
	// meant is a record that another reading of the values would find, and formsSeen numbers the query's forms that the log holds.
	meant     string
	formsSeen []int
}

type member struct {
	occasion  artifact.Occasion
	id        string
	identity  uint64
	time      time.Time
	recovered bool
	// alone is set if it counts even as a copy.
	alone bool
	// source is set for an entry of a text log, whose identity its repeats in the same file share.
	source string
}

// checkQuery runs a counted or absent claim over the evidence. bound, if set, lists the only sources to read.
func (g *Gate) checkQuery(ctx context.Context, c *claimCheck, bound []string) error {
	incomplete := c.Query == nil || c.Says == finding.Counted && c.Count == nil
	aboutRecord := c.Record != "" || len(c.Fields) > 0 || c.Subject != "" || c.Time != ""
	if incomplete || aboutRecord {
		c.fail(citation, finding.Unconfirmed,
			"%s takes a query {host, kind, from, to, fields, where}%s, and no record, subject, time or fields of its own",
			c.Says, map[artifact.Verb]string{finding.Counted: " and a count"}[c.Says])
		return nil
	}
	q := g.resolve(c, bound)
	if c.Verdict != finding.Supported {
		return nil
	}
	found, err := g.run(ctx, q)
	if err != nil {
		return err
	}
	c.pass(citation)
	c.note(hash, finding.Pass, "the bytes that were read lead to the sealed SHA-256")
	found.describe(c, q)
	doubt := q.misreading(found)
	switch n := int64(len(found.members)); {
	case c.Says == finding.Counted && n != *c.Count:
		c.fail(fidelity, finding.Contradicted, "the query finds %s in the evidence, not %d", words.Count(n, "record"), *c.Count)
	case c.Says == finding.Absent && n > 0:
		c.fail(fidelity, finding.Contradicted, "the query finds %s in the evidence, such as %s", words.Count(n, "record"), c.Members[0])
	case c.Says == finding.Absent && c.Count != nil && *c.Count != 0:
		c.fail(fidelity, finding.Unconfirmed, "absent takes no count")
	case n == 0:
		c.pass(fidelity)
		q.checkCoverage(c, found, doubt)
	case doubt != "":
		c.fail(fidelity, finding.Unconfirmed, "%s", doubt)
	default:
		c.pass(fidelity)
		q.establish(c, q.From, q.To)
	}
	return nil
}

func (g *Gate) resolve(c *claimCheck, bound []string) *claimQuery {
	asked := c.Query
	q := &claimQuery{fields: asked.Fields, hosts: g.coverage.Hosts, countsCopies: c.CountsCopies}
	q.ofAbsence = c.IsOfAbsence()
	var err error
	if q.From, q.To, err = record.ParsePeriod(asked.From, asked.To); err != nil {
		c.fail(timing, finding.Unconfirmed, "%v", err)
	}
	q.readWhere(c)
	if unknown := q.where.UnknownHosts(g.coverage); unknown != nil {
		c.fail(coverage, finding.Unconfirmed, "in where, %s", finding.Screen(unknown[0]))
	}
	if q.ofAbsence {
		q.readOtherwise()
	} else {
		q.doubtCount()
	}
	for _, name := range []string{asked.Host, c.Host} {
		if host, err := g.coverage.Host(name); name != "" && (err != nil || q.Host != "" && host.Name != q.Host) {
			c.fail(coverage, finding.Unconfirmed, "the claim must name one host of the case, and %s is not that", finding.Shown(name))
		} else if name != "" {
			q.Host, q.hosts = host.Name, []*casefile.Host{host}
		}
	}
	if len(q.hosts) == 1 {
		c.host = q.hosts[0].Name
	}
	asked.Kind = strings.ToLower(asked.Kind)
	if asked.Kind != "" {
		q.Kinds = []string{asked.Kind}
		q.checkKind(c)
	}
	for _, s := range g.coverage.Sources {
		if bound == nil && q.needs(s) || slices.Contains(bound, s.ID) {
			q.sources = append(q.sources, s)
		}
	}
	q.ownKinds = map[[2]string]bool{}
	for _, s := range q.sources {
		for _, span := range s.Spans {
			if parser := artifact.Named(s.Artifact); parser != nil && !parser.SecondHand {
				q.ownKinds[[2]string{span.Host, span.Kind}] = true
			}
		}
	}
	return q
}

func (q *claimQuery) checkKind(c *claimCheck) {
	owners := slices.DeleteFunc(artifact.All(), func(a *artifact.Artifact) bool { return !yields(a, q.Kinds[0]) })
	switch {
	case len(owners) == 0:
		c.fail(coverage, finding.Unconfirmed, "there is no kind of record named %q; `daubert artifacts` lists them", q.Kinds[0])
	case owners[0] == artifact.ToolOutput:
		c.fail(coverage, finding.Unconfirmed,
			"tool output is not evidence that can be counted or searched for an absence; cite one of its lines")
	case owners[0] == artifact.RawFile:
		c.fail(coverage, finding.Unconfirmed, "raw bytes cannot be counted or searched for an absence; cite a hit of search_strings")
	case len(q.hosts) == 1 && q.hosts[0].Platform == artifact.Linux &&
		slices.ContainsFunc(owners, func(a *artifact.Artifact) bool { return a.Platform == artifact.Windows }):
		c.fail(platform, finding.Contradicted, "%s is a Linux host, and %s is a Windows artifact", c.host, q.Kinds[0])
	default:
		c.pass(platform)
	}
}

func yields(a *artifact.Artifact, kind string) bool {
	return a != nil && slices.ContainsFunc(a.Kinds, func(own *artifact.Kind) bool { return own.Name == kind })
}

// needs reports whether a source has, or but for damage might have, records that the query is about.
func (q *claimQuery) needs(s *casefile.Source) bool {
	if q.Kinds != nil && !yields(artifact.Named(s.Artifact), q.Kinds[0]) {
		return false
	}
	ofHost := q.Host == "" || s.Host == q.Host || !s.Volume && (s.Status != source.Parsed || s.Recovered > 0) ||
		slices.ContainsFunc(s.Spans, func(span casefile.Span) bool { return span.Host == q.Host })
	channel, routed := q.field(artifact.ChannelField)
	if !ofHost || !routed || s.Recovered > 0 || len(s.Spans) == 0 {
		return ofHost
	}
	return slices.ContainsFunc(s.Spans, func(span casefile.Span) bool { return HoldsToken(tidy(span.Channel), tidy(channel)) })
}

func (q *claimQuery) field(name string) (string, bool) {
	for own, quotes := range q.fields {
		if record.Key(own) == record.Key(name) && len(quotes) > 0 {
			return quotes[0], true
		}
	}
	return "", false
}

type queryWorker struct {
	*claimQuery
	found tally
}

func (w *queryWorker) Add(from *source.Source, r *record.Record) bool {
	if w.Host != "" && r.Host != w.Host || w.Kinds != nil && r.Kind != w.Kinds[0] {
		return false
	}
	if w.ofAbsence {
		w.seekAbsent(from, r)
		return false
	}
	w.noteForms(r)
	// Only an event has a number by which a table's copy of it is known.
	if !w.Admits(r) || r.SecondHand && r.Kind != artifact.Event.Name && w.ownKinds[[2]string{r.Host, r.Kind}] {
		return false
	}
	for name, quotes := range w.fields {
		if items, present := values(r, name); !present || !holdsAll(r, items, quotes, holdsQuote) {
			return false
		}
	}
	if w.where.Match(r) {
		w.found.members = append(w.found.members, w.memberOf(r))
	}
	return false
}

func (q *claimQuery) memberOf(r *record.Record) member {
	m := member{id: r.ID(), time: r.Time, recovered: r.Recovered, alone: q.countsCopies && !artifact.IsNumbered(r)}
	if !m.alone {
		m.occasion = artifact.OccasionOf(r)
	}
	if artifact.IsNumbered(r) || artifact.NatureOf(r.Kind) < artifact.Log {
		m.identity = artifact.Identity(r)
	} else {
		m.identity, m.source = artifact.Wording(r), r.Source.ID
	}
	return m
}

func (w *queryWorker) Flush() (found tally) {
	found, w.found = w.found, tally{}
	return found
}

// run parses the sources again. Copies of one record count once.
func (g *Gate) run(ctx context.Context, q *claimQuery) (*tally, error) {
	all, sources := &tally{}, make([]*source.Source, len(q.sources))
	for i, s := range q.sources {
		sources[i] = s.Source
		if s.Lost(s.Source) { // some damage shows only as a file is sealed
			all.unread = append(all.unread, s.Path)
		}
	}
	err := source.Parse[tally]{
		Files: g.evidence.Files, Progress: source.Quiet{},
		NewWorker: func() source.Worker[tally] { return &queryWorker{claimQuery: q} },
		Batch: func(_ *source.Source, found tally) error {
			all.members, all.undated = append(all.members, found.members...), cmp.Or(all.undated, found.undated)
			all.meant, all.formsSeen = cmp.Or(all.meant, found.meant), slice.With(all.formsSeen, found.formsSeen...)
			for host, seen := range found.sights {
				all.see(host, seen)
			}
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
	all.members = withoutCopies(all.members)
	return all, err
}

// withoutCopies orders members by time. A line that a text log holds twice is two entries, and a copy of that log adds none.
func withoutCopies(members []member) (distinct []member) {
	type inFile struct {
		source   string
		identity uint64
	}
	kept, repeats := map[uint64]int{}, map[inFile]int{}
	for _, recovered := range []bool{false, true} {
		for _, m := range members {
			if m.recovered != recovered {
				continue
			}
			nth := 1
			if m.source != "" {
				repeats[inFile{m.source, m.identity}]++
				nth = repeats[inFile{m.source, m.identity}]
			}
			if m.alone || nth > kept[m.identity] {
				kept[m.identity], distinct = nth, append(distinct, m)
			}
		}
	}
	distinct = artifact.WithoutUnnumberedCopies(distinct, func(m member) (artifact.Occasion, string) { return m.occasion, m.source })
	slices.SortStableFunc(distinct, func(a, b member) int { return a.time.Compare(b.time) })
	return distinct
}

func (found *tally) describe(c *claimCheck, q *claimQuery) {
	c.Sources = []string{}
	for _, s := range q.sources {
		c.Sources = append(c.Sources, s.ID)
	}
	if len(found.members) == 0 {
		c.Lookalike = cmp.Or(found.undated, found.meant)
		return
	}
	ids := make([]string, len(found.members))
	for i, m := range found.members {
		ids[i] = m.id
	}
	c.at, c.Members = found.members[0].time, slices.Clone(ids[:min(len(ids), membersShown)])
	slices.Sort(ids)
	c.MembersDigest = ledger.Digest([]byte(strings.Join(ids, "\n") + "\n"))
}

func (q *claimQuery) establish(c *claimCheck, from, to time.Time) {
	c.Established = c.OnQuery()
	c.Established.Host = q.Host
	c.Established.From, c.Established.To = toSecond(from), toSecond(to)
}

// routingOnly reports whether the query asks about nothing but which log and which event.
func (q *claimQuery) routingOnly() bool {
	for name := range q.fields {
		if !artifact.IsRoutingField(name) {
			return false
		}
	}
	return q.where == nil
}
