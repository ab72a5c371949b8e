package casefile

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Query selects stored records. What it finds are leads: a claim is checked against the evidence.
type Query struct {
	// Host is a host's own name; see Coverage.Host. Empty means every host.
	Host string
	// Kinds, if set, limits the kinds of record.
	Kinds []string
	// From and To, if set, bound the time, inclusively. Records without a time then do not match.
	From, To time.Time
	// Near, if set, wants a time that is no farther than Within from one of these, which are in order.
	Near   []time.Time
	Within time.Duration
	// AnyOf, if set, wants one of these texts in some field's value, in any letter case.
	AnyOf []string
	// OrFields, if set, also accepts a record in which one of these fields has exactly this ASCII text.
	// A Bare one also matches a number that is not the last field.
	OrFields []record.Field
	// Most, if set, stops the search for a text or field once about this many records have held it.
	Most int
	// Sources, if set, limits the sources that are looked at.
	Sources func(*Source) bool
	// Where, if set, must also accept a record. It is called from several goroutines.
	Where func(*record.Record) bool
}

// Admits reports whether a record has the host, kind and time that q wants.
func (q Query) Admits(r *record.Record) bool {
	return q.wantsHost(r.Host) && q.wantsKind(r.Kind) && q.inPeriod(r.Time, record.Plausible(r.Time))
}

func (q Query) wantsHost(host string) bool { return q.Host == "" || host == q.Host }

func (q Query) wantsKind(kind string) bool { return q.Kinds == nil || slices.Contains(q.Kinds, kind) }

func (q Query) hasPeriod() bool { return !q.From.IsZero() || !q.To.IsZero() || len(q.Near) > 0 }

func (q Query) inPeriod(at time.Time, dated bool) bool {
	return !q.hasPeriod() || dated && q.overlaps(at, at)
}

// overlaps reports whether q wants any time from first to last.
func (q Query) overlaps(first, last time.Time) bool {
	if last.Before(q.From) || !q.To.IsZero() && first.After(q.To) {
		return false
	}
	if len(q.Near) == 0 {
		return true
	}
	next, _ := slices.BinarySearchFunc(q.Near, first.Add(-q.Within), time.Time.Compare)
	return next < len(q.Near) && !q.Near[next].After(last.Add(q.Within))
}

// Covers reports whether a source has records of the host and kind that q wants.
func (q Query) Covers(s *Source) bool {
	if q.Sources != nil && !q.Sources(s) {
		return false
	}
	for i := range s.Spans {
		span := &s.Spans[i]
		if q.wantsHost(span.Host) && q.overlaps(span.First, span.Last) && q.wantsKind(span.Kind) {
			return true
		}
	}
	return s.Recovered > 0 && s.mayHold(q)
}

// mayHold judges by the source alone, since spans leave out recovered records.
func (s *Source) mayHold(q Query) bool {
	parser := artifact.Named(s.Artifact)
	return (q.Host == "" || q.Host == s.Host || !s.Volume) && (q.Kinds == nil || parser != nil &&
		slices.ContainsFunc(parser.Kinds, func(kind *artifact.Kind) bool { return slices.Contains(q.Kinds, kind.Name) }))
}

// search is a Query under way.
type search struct {
	Query
	wanted  []string                   // AnyOf in lower case
	fields  map[string]map[string]bool // the texts of OrFields in lower case, by name
	needles []*sought
	// earliest, if set, says that only so many of the earliest matches are wanted, and none after cutoff.
	earliest int
	cutoff   time.Time
}

func newSearch(q Query) *search {
	s := &search{Query: q, fields: map[string]map[string]bool{}}
	inJSON := func(ascii string) string { return record.Needles(strings.ToLower(ascii))[0] }
	var needles []string
	for _, text := range q.AnyOf {
		text = strings.ToLower(text)
		s.wanted, needles = append(s.wanted, text), append(needles, record.Needles(text)...)
	}
	for _, field := range q.OrFields {
		if s.fields[field.Name] == nil {
			s.fields[field.Name] = map[string]bool{}
		}
		s.fields[field.Name][strings.ToLower(field.Text)] = true
		if field.Bare {
			needles = append(needles, inJSON(field.Name)+`":`+inJSON(field.Text)+",")
		}
		needles = append(needles, inJSON(field.Name)+`":"`+inJSON(field.Text))
	}
	slices.Sort(needles)
	slices.Sort(s.wanted)
	s.needles, s.wanted = seek(slices.Compact(needles)), slices.Compact(s.wanted)
	return s
}

// match is a record, with the needle that led to it if the search has any.
type match struct {
	*record.Record
	lead *sought
}

func (s *search) matchesIn(b *blockReader) (found []match, err error) {
	cutoff := s.cutoff
	for line := range bytes.Lines(b.lines) {
		if !s.timely(line, cutoff) {
			continue
		}
		m := match{lead: b.leadIn(line)}
		if len(s.needles) > 0 && m.lead == nil || !s.mayBeOfHost(line) {
			continue
		}
		if m.Record, err = b.decode(line); err != nil {
			return nil, err
		}
		if !s.Admits(m.Record) || !s.holdsText(m.Record) || s.Where != nil && !s.Where(m.Record) {
			continue
		}
		found = append(found, m)
		if len(found) == s.earliest {
			cutoff = when(slices.MaxFunc(found, func(a, b match) int { return byTime(a.Record, b.Record) }).Record)
		}
	}
	return found, nil
}

// leadIn gives a needle that a line's fields hold. One that ends inside a field's name does not count, which spares decoding the line.
func (b *blockReader) leadIn(line []byte) (lead *sought) {
	if len(b.left) == 0 {
		return nil
	}
	_, members := splitLine(line)
	b.prefilter.Find(members, func(at, n int) bool {
		if !endsInName(members, at+len(b.left[n].text)) {
			lead = b.left[n]
		}
		return lead != nil
	})
	return lead
}

func endsInName(members []byte, end int) bool {
	quote := end + bytes.IndexByte(members[end:], '"')
	return quote >= end && bytes.HasPrefix(members[quote:], []byte(`":`)) && !bytes.ContainsAny(members[quote-1:quote], `\,:[`)
}

// mayBeOfHost spares decoding the other hosts' records in a log of forwarded events.
func (s *search) mayBeOfHost(line []byte) bool {
	if s.Host == "" {
		return true
	}
	name, isPlain := hostOf(line)
	return string(name) == s.Host || !isPlain
}

// hostOf looks at a line's host without decoding the rest. A name that is not plain has escapes, and may be cut short.
func hostOf(line []byte) (name []byte, isPlain bool) {
	_, rest, _ := bytes.Cut(line, []byte(`,"host":"`))
	name, _, _ = bytes.Cut(rest, []byte{'"'})
	return name, bytes.IndexByte(name, '\\') < 0
}

// timeOf looks at a line's time without decoding the rest.
func timeOf(line []byte) (at time.Time, dated bool) {
	head, _, _ := bytes.Cut(line, []byte(`,"host":"`))
	_, rest, _ := bytes.Cut(head, []byte(`","time":"`))
	if err := at.UnmarshalText(bytes.TrimSuffix(rest, []byte{'"'})); err != nil {
		return undated, false
	}
	return at, true
}

func (s *search) timely(line []byte, cutoff time.Time) bool {
	if !s.hasPeriod() && cutoff.IsZero() {
		return true
	}
	at, dated := timeOf(line)
	return (cutoff.IsZero() || at.Before(cutoff)) && s.inPeriod(at, dated)
}

// undated sorts records without a time last.
var undated = time.Unix(1<<60, 0)

func when(r *record.Record) time.Time {
	if record.Plausible(r.Time) {
		return r.Time
	}
	return undated
}

func byTime(a, b *record.Record) int { return when(a).Compare(when(b)) }

// holdsText checks on a decoded record what the prefilter saw in its line.
func (s *search) holdsText(r *record.Record) bool {
	if len(s.needles) == 0 {
		return true
	}
	for _, field := range r.Fields {
		if texts := s.fields[field.Name]; texts != nil && texts[inLowerCase(field)] {
			return true
		}
	}
	if len(s.wanted) == 0 {
		return false
	}
	return slices.ContainsFunc(r.Fields, func(field record.Field) bool {
		text := inLowerCase(field)
		return slices.ContainsFunc(s.wanted, func(wanted string) bool { return strings.Contains(text, wanted) })
	})
}

func inLowerCase(field record.Field) string {
	return strings.ToLower(field.Text + strings.Join(field.Items, "\x00"))
}

// The size of a round of blocks is fixed, so that what Most lets through does not depend on the machine.
const roundSize = 16

// scan visits matching records, block by block from the earliest, for as long as wanted says so of a block's first time.
func (s Snapshot) scan(ctx context.Context, sources []*Source, q *search, wanted func(int64) bool, visit func(*record.Record) error) error {
	refs, err := s.blocksFor(sources, q.Query)
	if err != nil {
		return err
	}
	for round := range slices.Chunk(refs, roundSize) {
		if !wanted(round[0].first) {
			break
		}
		found := make([][]match, len(round))
		err := s.useBlocks(ctx, round, wish{q.Host, q.needles}, func(i int, b *blockReader) (err error) {
			found[i], err = q.matchesIn(b)
			return err
		})
		if err != nil {
			return err
		}
		for _, m := range slices.Concat(found...) {
			if m.lead != nil {
				m.lead.matches++
			}
			if err := visit(m.Record); err != nil {
				return err
			}
		}
		if q.Most > 0 && len(q.needles) > 0 {
			q.needles = slices.DeleteFunc(q.needles, func(n *sought) bool { return n.matches > q.Most })
			if len(q.needles) == 0 {
				break
			}
		}
	}
	return nil
}

// Scan visits every matching record of sources, in an order that is fixed but only roughly that of time.
// Not for use inside a commit.
func (s Snapshot) Scan(ctx context.Context, sources []*Source, q Query, visit func(*record.Record) error) error {
	return s.scan(ctx, sources, newSearch(q), func(int64) bool { return true }, visit)
}

// Search gives the earliest matching records, those without a time last, and tells whether there are more.
func (s Snapshot) Search(ctx context.Context, sources []*Source, q Query, limit int) (found []*record.Record, more bool, err error) {
	if limit < 1 {
		return nil, false, errors.New("the limit must be at least 1")
	}
	search := newSearch(q)
	search.earliest = min(limit, math.MaxInt-1) + 1
	trim := func() {
		slices.SortStableFunc(found, byTime)
		if len(found) > limit {
			found, more = found[:limit], true
			search.cutoff = when(found[limit-1])
		}
	}
	err = s.scan(ctx, sources, search, func(first int64) bool {
		if len(found) > limit {
			trim()
		}
		return !more || first <= search.cutoff.Unix()
	}, func(r *record.Record) error {
		found = append(found, r)
		return nil
	})
	trim()
	return found, more, err
}
