package tool

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query"
)

// countAhead is how far past the offset a search counts, so that a broad one on a large case still answers at once.
const countAhead = 500

// matches holds the first keep of a selection's records, in its order.
type matches struct {
	*selection
	keep      int
	records   []*record.Record
	total     int
	isMinimum bool
}

func (m *matches) add(r *record.Record) error {
	m.total++
	m.records = append(m.records, r)
	if len(m.records) > 2*m.keep {
		m.trim()
	}
	return nil
}

// trim puts records without a time last, in either order.
func (m *matches) trim() {
	slices.SortStableFunc(m.records, func(a, b *record.Record) int {
		if m.rank != nil && m.rank(a) != m.rank(b) {
			return m.rank(a) - m.rank(b)
		}
		if m.newestFirst {
			return cmp.Or(undated(a)-undated(b), b.Time.Compare(a.Time))
		}
		return cmp.Or(undated(a)-undated(b), a.Time.Compare(b.Time))
	})
	for _, dropped := range m.records[min(len(m.records), m.keep):] {
		delete(m.timeOf, dropped)
	}
	m.records = m.records[:min(len(m.records), m.keep)]
}

func undated(r *record.Record) int {
	if record.Plausible(r.Time) {
		return 0
	}
	return 1
}

func (c *Call) find(ctx context.Context, s *selection, paging Paging) (m *matches, err error) {
	if paging.Offset > maxOffset {
		return nil, mistake("offset is limited to %d; narrow the question with from and to", maxOffset)
	}
	m = &matches{selection: s, keep: paging.Offset + countAhead}
	q, bounded := s.query(), s.everyTime && (!s.From.IsZero() || !s.To.IsZero())
	if bounded {
		q.Where = func(r *record.Record) bool { return artifact.KindNamed(r.Kind).TimeFields == nil && s.Where(r) }
	}
	parts := []casefile.Query{q}
	if s.actions != nil {
		parts = query.Split(q, c.Sources, s.actions...)
	}
	for _, part := range parts {
		if err := c.gather(ctx, part, m); err != nil {
			return nil, err
		}
	}
	if bounded {
		err = c.findEveryTime(ctx, m)
	}
	m.trim()
	return m, err
}

func (c *Call) gather(ctx context.Context, q casefile.Query, m *matches) error {
	if m.newestFirst {
		return c.Snapshot.Scan(ctx, c.Sources, q, m.add)
	}
	found, more, err := c.Snapshot.Search(ctx, c.Sources, q, m.keep)
	m.records = append(m.records, found...)
	m.total += len(found)
	m.isMinimum = m.isMinimum || more
	return err
}

// findEveryTime goes by the text of the times, since the store knows only one time of each record.
func (c *Call) findEveryTime(ctx context.Context, m *matches) error {
	q := m.query()
	q.From, q.To, q.Kinds = time.Time{}, time.Time{}, []string{}
	m.timeOf = map[*record.Record]string{}
	for _, kind := range artifact.KindsWhere(func(k *artifact.Kind) bool { return k.TimeFields != nil }) {
		if m.Kinds == nil || slices.Contains(m.Kinds, kind) {
			q.Kinds = append(q.Kinds, kind)
		}
	}
	if q.AnyOf == nil && q.OrFields == nil {
		q.AnyOf = timePrefixes(m.From, m.To)
	}
	period := casefile.Query{From: m.From, To: m.To}
	return c.Snapshot.Scan(ctx, c.Sources, q, func(r *record.Record) error {
		var entries []*record.Record
		for _, name := range artifact.KindNamed(r.Kind).TimeFields {
			for _, text := range valuesOf(r, name) {
				entry := *r
				if entry.Time.UnmarshalText([]byte(text)) != nil || !period.Admits(&entry) {
					continue
				}
				if i := slices.IndexFunc(entries, func(e *record.Record) bool { return e.Time.Equal(entry.Time) }); i >= 0 {
					m.timeOf[entries[i]] += " " + name
				} else {
					entries = append(entries, &entry)
					m.timeOf[&entry] = name
				}
			}
		}
		for _, entry := range entries {
			_ = m.add(entry)
		}
		return nil
	})
}

// timePrefixes gives a few texts, one of which starts every time of a period, or none if it is too long for that.
func timePrefixes(from, to time.Time) (prefixes []string) {
	for i, step := range []time.Duration{time.Minute, time.Hour, 24 * time.Hour} {
		if from.IsZero() || to.IsZero() || to.Sub(from) > 31*step {
			continue
		}
		for at := from.Truncate(step); !at.After(to); at = at.Add(step) {
			prefixes = append(prefixes, at.Format([]string{"2006-01-02T15:04", "2006-01-02T15", "2006-01-02"}[i]))
		}
		break
	}
	return prefixes
}

// rows answers a selection with a page of records.
func (c *Call) rows(ctx context.Context, s *selection, paging Paging, notes ...string) (*Page[Row], error) {
	m, err := c.find(ctx, s, paging)
	if err != nil {
		return nil, err
	}
	index, err := c.findingIndex()
	if err != nil {
		return nil, err
	}
	page := &Page[Row]{Total: m.total, TotalIsMinimum: m.isMinimum, Notes: append(notes, c.bounds(s, m.total)...)}
	if m.isMinimum {
		page.note("Counting stopped at %d; count_by gives exact totals", m.total)
	}
	if s.wordsFirst {
		if note := m.putWordsFirst(); note != "" {
			page.note("%s", note)
		}
	}
	paging.Limit = min(paging.Limit, countAhead-1)
	page.fill(c, page, paging, len(m.records), func(i int) Row {
		r := m.records[i]
		row := c.row(r, s.sought, s.shownOf(r)...)
		if f := index.citing[r.ID()]; f != nil {
			row.Finding = f.ID
		}
		row.TimeOf = s.timeOf[r]
		if s.proves {
			row.Proves = artifact.Recorded
			if facts := artifact.Facts(r); len(facts) > 0 {
				row.Proves = facts[0].Says
			}
		}
		return row
	})
	return page, nil
}

// shownOf names the fields that a record's row starts with.
func (s *selection) shownOf(r *record.Record) []string {
	e, _ := artifact.EventOf(r, s.actions...)
	var names []string
	for _, field := range s.eventFields {
		names = append(names, e.Origins(field)...)
	}
	return append(names, s.shown...)
}

// bounds says what a selection could not have found, so that a gap never reads as an absence.
func (c *Call) bounds(s *selection, total int) (notes []string) {
	held := c.kindsOf(s.Host)
	if lacking := slice.Filter(s.Kinds, func(kind string) bool { return !slices.Contains(held, kind) }); len(lacking) > 0 {
		notes = append(notes, "The evidence has no records of these kinds to search: "+strings.Join(lacking, ", "))
	}
	if total > 0 {
		return notes
	}
	if s.proves && s.sought != "" {
		notes = append(notes, "search also looks in command lines and all other artifacts")
	}
	if gaps := len(c.Coverage.Problems) + len(c.Coverage.Lost()); gaps > 0 {
		notes = append(notes, words.Count(gaps, "file")+" could not be read in full; see list_files")
	}
	return append(notes,
		"No record matches. That does not show that it did not happen: list_artifacts gives the periods that the evidence covers")
}
