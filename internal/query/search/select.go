package search

import (
	"context"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// Selection chooses records. The zero value chooses all.
type Selection struct {
	Where *filter.Filter
	// Text, if set, must be in one of a record's own fields, in any letter case.
	Text string
	// Host is a host's own name; see casefile.Coverage.Host.
	Host  string
	Kinds []string
	// From and To, if set, bound the time, inclusively. Records without a time then do not match.
	From, To time.Time
	// EveryTime lists a record at each of its times: every run in a Prefetch file, every timestamp of a file.
	EveryTime bool
}

// Query is the selection for a pass over the store, which needs no index. It knows only a record's own time.
func (s Selection) Query() casefile.Query {
	q := casefile.Query{Host: s.Host, Kinds: s.Kinds, From: s.From, To: s.To}
	if s.Text != "" {
		q.AnyOf = []string{s.Text}
	}
	if s.Where != nil {
		q.Where = s.Where.Match
	}
	return q
}

// filter is all of the selection but its period, the cheapest tests first.
func (s Selection) filter() *filter.Filter {
	var parts []*filter.Filter
	if s.Host != "" {
		parts = append(parts, filter.Equal(filter.Host, s.Host))
	}
	if s.Kinds != nil {
		parts = append(parts, filter.Equal(filter.Kind, s.Kinds...))
	}
	parts = append(parts, s.Where)
	if s.Text != "" {
		parts = append(parts, filter.Holding(filter.Any, s.Text))
	}
	return filter.All(parts...)
}

// mayBeIn spares building the segments of other hosts, kinds and periods.
func (s Selection) mayBeIn(seg *segment) bool {
	q := s.Query()
	untimed := casefile.Query{Host: s.Host, Kinds: s.Kinds}
	hasFurther := func(span casefile.Span) bool {
		kind := artifact.KindNamed(span.Kind)
		return kind != nil && kind.TimeFields != nil
	}
	for i, b := range seg.blocks {
		if i > 0 && b.number > 0 {
			continue
		}
		if q.Covers(b.source) || s.EveryTime && untimed.Covers(b.source) && slices.ContainsFunc(b.source.Spans, hasFurther) {
			return true
		}
	}
	return false
}

// tick is a time in units of 100 ns from the year 1, which holds every time that Windows can write.
type tick int64

const (
	ticksPerSecond = 10_000_000
	// undated sorts records without a time last.
	undated tick = math.MaxInt64
)

var yearOne = time.Time{}.Unix()

func tickOf(t time.Time) tick {
	if !record.Plausible(t) {
		return undated
	}
	return tickAt(t)
}

// tickAt is tickOf for a bound, which may lie before or after every time.
func tickAt(t time.Time) tick {
	seconds := min(max(t.Unix()-yearOne, -1), math.MaxInt64/ticksPerSecond-2)
	return tick(seconds*ticksPerSecond + int64(t.Nanosecond()/100))
}

func (t tick) time() time.Time {
	if t == undated {
		return time.Time{}
	}
	return time.Unix(int64(t)/ticksPerSecond+yearOne, int64(t)%ticksPerSecond*100).UTC()
}

// between gives the part of the timeline from one tick to another, inclusively.
func (c *contents) between(from, to tick) (start, end int) {
	start = sort.Search(len(c.ticks), func(i int) bool { return c.ticks[i] >= from })
	return start, max(start, sort.Search(len(c.ticks), func(i int) bool { return c.ticks[i] > to }))
}

// Result is the records that a selection chose, in order of time, with those that have none last.
// It never changes, and takes 4 bytes a row.
type Result struct {
	// Total is the number of rows, and Records how many they stand for, which is more once they are folded.
	Total, Records int

	index *Index
	parts []*part
}

// part is one segment's share of a result.
type part struct {
	*contents
	segment *segment
	// chosen holds places in the segment's timeline, and repeats, in a folded result, what each stands for.
	chosen  []uint32
	repeats []span
}

func (p *part) tick(i int) tick { return p.ticks[p.chosen[i]] }

// before counts the part's rows that are earlier than a tick.
func (p *part) before(at tick) int {
	return sort.Search(len(p.chosen), func(i int) bool { return p.tick(i) >= at })
}

// Select finds what a selection chooses. The first use of a segment builds it.
func (x *Index) Select(ctx context.Context, s Selection) (*Result, error) {
	from, to := tick(0), undated
	if !s.From.IsZero() {
		from, to = tickAt(s.From), undated-1
	}
	if !s.To.IsZero() {
		to = tickAt(s.To)
	}
	segments, where := slice.Filter(x.segments, s.mayBeIn), s.filter()
	result := &Result{index: x, parts: make([]*part, len(segments))}
	err := x.each(ctx, segments, func(i int, r *reader) (err error) {
		result.parts[i] = &part{contents: r.contents, segment: r.segment}
		start, end := r.between(from, to)
		var rows filter.Rows
		if where != nil && start < end {
			if rows, err = where.Select(r.passing); err != nil || rows.IsEmpty() {
				return err
			}
		}
		var chosen []uint32
		for place := start; place < end; place++ {
			if e := r.entries[place]; (rows == nil || rows.Has(e.row())) && (s.EveryTime || !e.isFurther()) {
				chosen = append(chosen, uint32(place))
			}
		}
		result.parts[i].chosen = chosen
		return nil
	})
	if err != nil {
		return nil, err
	}
	result.parts = slice.Filter(result.parts, func(p *part) bool { return len(p.chosen) > 0 })
	for _, p := range result.parts {
		result.Total += len(p.chosen)
	}
	result.Records = result.Total
	return result, nil
}

// each is Index.each for the result's segments.
func (r *Result) each(ctx context.Context, use func(i int, r *reader) error) error {
	segments := make([]*segment, len(r.parts))
	for i, p := range r.parts {
		segments[i] = p.segment
	}
	return r.index.each(ctx, segments, use)
}

func (c *column) holds(f filter.Field) bool {
	return (c.Own && f.Own || !c.Own && f.Derived) && (c.Key == f.Key || f.Key == filter.Any)
}

// passing gives the rows that pass a test. It tests each distinct value once.
func (r *reader) passing(t *filter.Test) (filter.Rows, error) {
	rows := filter.NoRows(r.rows())
	if t.Field.IsTime() {
		start, end := r.between(tickAt(t.From), tickAt(t.To))
		for _, e := range r.entries[start:end] {
			if !e.isFurther() {
				rows.Add(e.row())
			}
		}
		return rows, nil
	}
	var needed letters
	needed.add([]byte(t.Needle))
	var scratch []byte
	var passes []bool
	for i := range r.Columns {
		c := &r.Columns[i]
		if !c.holds(t.Field) || !c.Letters.covers(needed) {
			continue
		}
		passes = passes[:0]
		err := r.eachValue(c, func(value []byte) { passes = append(passes, t.Passes(value, &scratch)) })
		if err == nil && slices.Contains(passes, true) {
			err = r.eachCell(c, func(row, code uint32) {
				if passes[code] {
					rows.Add(row)
				}
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}
