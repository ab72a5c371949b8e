package tool

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query/search"
)

// countAhead is how far past the offset a question counts if each record must be read for it, so that a broad one still answers at once.
const countAhead = 500

// matches holds some of a selection's rows, from the one at start.
type matches struct {
	rows         []search.Row
	start, total int
	isMinimum    bool
}

func (c *Call) result(ctx context.Context, s *selection) (*search.Result, error) {
	x, err := c.index()
	if err != nil {
		return nil, err
	}
	chosen := s.Selection
	chosen.EveryTime = s.listsEveryTime()
	result, err := x.Select(ctx, chosen)
	if err == nil && s.fold {
		return result.Fold(ctx)
	}
	return result, err
}

func (c *Call) find(ctx context.Context, s *selection, paging Paging) (m *matches, err error) {
	result, err := c.result(ctx, s)
	if err != nil {
		return nil, err
	}
	page := result.Page
	if s.newestFirst {
		page = result.Latest
	}
	m = &matches{total: result.Total}
	if s.tests == nil && s.rank == nil && (!s.wordsFirst || m.total > countAhead) {
		m.start = paging.Offset
		m.rows, err = page(ctx, m.start, cmp.Or(paging.Limit, defaultLimit))
		return m, err
	}
	if paging.Offset > maxOffset {
		return nil, mistake("offset is limited to %d; narrow the question with from and to", maxOffset)
	}
	keep := paging.Offset + countAhead
	m.total = 0
	for offset := 0; offset < result.Total && !m.isMinimum; offset += 2 * countAhead {
		rows, err := page(ctx, offset, 2*countAhead)
		if err != nil {
			return nil, err
		}
		rows = slice.Filter(rows, s.passes)
		m.rows, m.total = append(m.rows, rows...), m.total+len(rows)
		if s.rank != nil {
			slices.SortStableFunc(m.rows, func(a, b search.Row) int { return s.rank(a.Record) - s.rank(b.Record) })
		} else if m.total > keep {
			m.total, m.isMinimum = keep, true
		}
		m.rows = m.rows[:min(len(m.rows), keep)]
	}
	return m, nil
}

// listsEveryTime holds only within a period. Over all time, a record is listed once.
func (s *selection) listsEveryTime() bool { return s.EveryTime && (!s.From.IsZero() || !s.To.IsZero()) }

func (s *selection) passes(row search.Row) bool {
	return !slices.ContainsFunc(s.tests, func(holds func(*record.Record) bool) bool { return !holds(row.Record) })
}

// rows answers a selection with a page of records.
func (c *Call) rows(ctx context.Context, s *selection, paging Paging, notes ...string) (*Page[Row], error) {
	paging.Limit = min(paging.Limit, countAhead-1)
	m, err := c.find(ctx, s, paging)
	if err != nil {
		return nil, err
	}
	index, err := c.findingIndex()
	if err != nil {
		return nil, err
	}
	bounds, err := c.notesOn(ctx, s, m.total)
	if err != nil {
		return nil, err
	}
	page := &Page[Row]{Total: m.total, TotalIsMinimum: m.isMinimum, Notes: append(notes, bounds...)}
	if m.isMinimum {
		page.note("Counting stopped at %d; count_by gives exact totals", m.total)
	}
	if s.wordsFirst {
		if note := s.putWordsFirst(m); note != "" {
			page.note("%s", note)
		}
	}
	page.fill(c, page, paging, min(m.start+len(m.rows), m.total), func(i int) Row {
		found := m.rows[i-m.start]
		r := found.Record
		row := c.row(r, s.Text, s.shownOf(r)...)
		if f := index.citing[r.ID()]; f != nil {
			row.Finding = f.ID
		}
		if s.listsEveryTime() && found.TimeOf() != nil {
			row.Time, row.TimeOf = record.FormatTime(found.Time), strings.Join(found.TimeOf(), " ")
		}
		if found.Count > 1 {
			row.Count, row.Last = found.Count, record.FormatTime(found.Last)
		}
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

// shownOf names the fields that a record's row starts with. For an event's field that a filter tests, that is where it is read from.
func (s *selection) shownOf(r *record.Record) []string {
	e, _ := artifact.EventOf(r, s.actions...)
	var names []string
	for _, field := range s.eventFields {
		names = append(names, e.Origins(field)...)
	}
	for _, name := range s.shown {
		if field, found := event.FieldNamed(strings.ToLower(name)); found {
			names = append(names, e.Origins(field)...)
		}
		names = append(names, name)
	}
	return names
}

// notesOn is bounds, after how the model's filters were read and any field that is misspelt.
func (c *Call) notesOn(ctx context.Context, s *selection, total int, fields ...string) (notes []string, err error) {
	x, err := c.index()
	if err != nil {
		return nil, err
	}
	asked := s.Selection
	asked.Where = s.asked
	unknown, err := x.Unknown(ctx, asked, fields...)
	notes = slices.Clone(s.notes)
	if len(unknown) > 0 {
		notes = append(notes, excerpt(words.Capital(unknown[0]), 240))
	}
	return append(notes, c.bounds(s, total)...), err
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
	if s.proves && s.Text != "" {
		notes = append(notes, "search also looks in command lines and all other artifacts")
	}
	if gaps := len(c.Coverage.Problems) + len(c.Coverage.Lost()); gaps > 0 {
		notes = append(notes, words.Count(gaps, "file")+" could not be read in full; see list_files")
	}
	return append(notes,
		"No record matches. That does not show that it did not happen: list_artifacts gives the periods that the evidence covers")
}
