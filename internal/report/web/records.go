package web

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query/filter"
	"github.com/daubert-dfir/daubert/internal/query/search"
)

const (
	// rowsPerFetch is the same in grid.js.
	rowsPerFetch = 200
	maxColumns   = 40
	maxCellText  = 1000
	maxCellItems = 20
)

// recordPage is the rows around one, the cursor.
type recordPage struct {
	Total    int         `json:"total"`
	Unfolded int         `json:"unfolded"`
	Offset   int         `json:"offset"`
	Cursor   int         `json:"cursor"`
	Rows     []recordRow `json:"rows"`
	Notes    []string    `json:"notes,omitempty"`
}

type recordRow struct {
	ID          string     `json:"id"`
	Time        string     `json:"time,omitempty"`
	Description string     `json:"description"`
	Cells       [][]string `json:"cells"`
	// Remark says which of a record's times this is, and whether it was recovered.
	Remark string `json:"remark,omitempty"`
	// A folded row stands for Count records, up to Last, which the filter Repeats gives.
	Count   int    `json:"count"`
	Last    string `json:"last,omitempty"`
	Repeats string `json:"repeats,omitempty"`
}

func (l *Live) records(r *http.Request) (any, error) {
	columns := r.URL.Query()["column"]
	if len(columns) > maxColumns {
		return nil, refusal{fmt.Errorf("the grid shows up to %d columns", maxColumns)}
	}
	f, err := l.search(r)
	if err != nil {
		return nil, err
	}
	cursor, err := cursorOf(r, f.rows)
	if err != nil {
		return nil, err
	}
	page := recordPage{f.rows.Total, f.rows.Records, cursor - cursor%rowsPerFetch, cursor, []recordRow{}, f.notes}
	read := f.rows.Page
	if r.FormValue("latest") != "" {
		read = f.rows.Latest
	}
	rows, err := read(r.Context(), page.Offset, rowsPerFetch)
	for _, row := range rows {
		page.Rows = append(page.Rows, rowOf(row, columns))
	}
	return page, err
}

// cursorOf gives the row that is asked for by its number, or else the first at a time.
func cursorOf(r *http.Request, rows *search.Result) (int, error) {
	cursor, err := numberIn(r, "row", math.MaxInt32)
	if err != nil {
		return 0, err
	}
	if text := r.FormValue("at"); text != "" {
		at, err := record.ParseMoment(text)
		if err != nil {
			return 0, refusal{err}
		}
		cursor = rows.OffsetOf(at.Start)
		if r.FormValue("latest") != "" {
			const tick = 100 * time.Nanosecond
			cursor = rows.OffsetOf(time.Time{}) - rows.OffsetOf(at.Start.Add(tick))
		}
	}
	return max(0, min(cursor, rows.Total-1)), nil
}

func rowOf(row search.Row, columns []string) recordRow {
	shown := recordRow{
		ID: row.Record.ID(), Time: record.FormatTime(row.Time), Description: artifact.Describe(row.Record), Count: row.Count,
		Cells: [][]string{},
	}
	remarks := row.TimeOf()
	if row.Record.Recovered {
		remarks = append([]string{"recovered"}, remarks...)
	}
	if assumed := row.Record.Assumed; assumed != 0 {
		remarks = append(remarks, assumed.String()+" assumed")
	}
	shown.Remark = strings.Join(remarks, ", ")
	if row.Count > 1 {
		shown.Last, shown.Repeats = record.FormatTime(row.Last), row.Repeats()
	}
	for _, name := range columns {
		cell, values := []string{}, filter.Values(row.Record, name)
		for _, value := range values[:min(len(values), maxCellItems)] {
			cell = append(cell, words.Clip(value, maxCellText))
		}
		shown.Cells = append(shown.Cells, cell)
	}
	return shown
}

// histogram counts a search's rows over time, and those that it does not draw.
type histogram struct {
	*Activity
	Earlier int `json:"earlier"`
	Later   int `json:"later"`
	Undated int `json:"undated"`
}

func (l *Live) histogram(r *http.Request) (any, error) {
	const bars = 200
	f, err := l.search(r)
	if err != nil {
		return nil, err
	}
	rows := f.unfolded
	dated := rows.OffsetOf(time.Time{})
	h := histogram{Undated: rows.Total - dated}
	first, last := f.From, f.To
	if first.IsZero() || last.IsZero() {
		first, last = busyPeriod(rows, dated)
	}
	if first.IsZero() {
		return h, nil
	}
	h.Activity = emptyActivity(first.Unix(), last.Unix(), bars)
	h.Earlier = rows.OffsetOf(h.From)
	h.Later = dated - h.Earlier
	for i, n := range rows.Histogram(h.From, h.StepSeconds, len(h.Counts)) {
		h.Counts[i], h.Later = int64(n), h.Later-n
	}
	return h, nil
}

// busyPeriod leaves out the first or last hundredth of the rows if it would take up most of the chart.
func busyPeriod(rows *search.Result, dated int) (first, last time.Time) {
	first, last = rows.Period()
	early, late := rows.TimeAt(dated/100), rows.TimeAt(dated-1-dated/100)
	length := late.Unix() - early.Unix()
	if early.Unix()-first.Unix() > length {
		first = early
	}
	if last.Unix()-late.Unix() > length {
		last = late
	}
	return first, last
}

type facet struct {
	Values   []facetValue `json:"values"`
	Distinct int          `json:"distinct"`
}

type facetValue struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

func (l *Live) facet(r *http.Request) (any, error) {
	const most = 1000
	limit, err := numberIn(r, "limit", most)
	if err != nil {
		return nil, err
	}
	f, err := l.search(r)
	if err != nil {
		return nil, err
	}
	counts, err := f.unfolded.Count(r.Context(), f.zone, r.FormValue("field"))
	if err != nil {
		return nil, err
	}
	counts.Arrange(r.FormValue("field"), r.FormValue("rarest") != "")
	shown := facet{[]facetValue{}, len(counts.Groups)}
	for _, g := range counts.Groups[:min(len(counts.Groups), limit)] {
		shown.Values = append(shown.Values, facetValue{words.Clip(g.Values[0], maxCellText), g.Count})
	}
	return shown, nil
}

// fields names those that can be shown or counted, the commonest first.
func (l *Live) fields(r *http.Request) (any, error) {
	const most = 5000
	s, err := l.currentSearcher()
	if err != nil {
		return nil, err
	}
	fields, err := s.index.Fields(r.Context(), search.Selection{})
	names := []string{}
	for _, f := range fields[:min(len(fields), most)] {
		names = append(names, f.Name)
	}
	return names, err
}

// fieldTests writes the filters that a click on a value can ask for, so that the page need not know their language.
func fieldTests(r *http.Request) (any, error) {
	field, is, isNot := r.FormValue("field"), "=", "!="
	if r.FormValue("own") != "" {
		field = filter.OwnName(field)
	}
	// Of a list the first item stands for all, and of a value that was cut its start.
	value, cut := strings.CutSuffix(r.FormValue("value"), "…")
	value, _, several := strings.Cut(value, "\n")
	if cut || several {
		value, is, isNot = strings.TrimSpace(value), "~", "!~"
	}
	return map[string]string{
		"field": field, "include": filter.Write(field, is, value), "exclude": filter.Write(field, isNot, value),
		"everywhere": filter.Write(field, is, value) + " or " + filter.Write(filter.Any, is, value),
	}, nil
}
