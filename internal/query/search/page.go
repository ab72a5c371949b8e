package search

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// Row is one line of a result.
type Row struct {
	Record *record.Record
	// Time is the record's own, or with Selection.EveryTime any of its times. It is zero if it has none.
	Time time.Time
	// Count is how many records the row stands for, and Last the time of the latest. Unless the result is folded, they are 1 and Time.
	Count int
	Last  time.Time
}

// TimeOf names the fields that hold the row's time, in a record that has several times.
func (r Row) TimeOf() []string {
	for _, stamp := range artifact.Stamps(r.Record) {
		if tickOf(stamp.Time) == tickOf(r.Time) {
			return stamp.Fields
		}
	}
	return nil
}

// Repeats is a filter that, added to the selection, gives the records that a folded row stands for.
func (r Row) Repeats() string {
	same := filter.Write(filter.Fingerprint, "=", filter.Values(r.Record, filter.Fingerprint)[0])
	if r.Time.IsZero() {
		return same + " and " + filter.Write(filter.Time, "=", "")
	}
	return same + " and " + filter.Write("hour", "=", r.Time.Truncate(time.Hour).Format("2006-01-02T15:04Z"))
}

// place is a row of a result: its part, and its number there.
type place struct{ part, row int }

// OffsetOf counts the rows before a time, which is the offset of the first at or after it. For the zero time, those that have a time.
func (r *Result) OffsetOf(at time.Time) int {
	if at.IsZero() {
		return r.before(undated)
	}
	return r.before(tickAt(at))
}

func (r *Result) before(at tick) (n int) {
	for _, p := range r.parts {
		n += p.before(at)
	}
	return n
}

// cut gives, for each part, how many of its rows are among the result's first n. So a deep page costs what the first does.
func (r *Result) cut(n int) []int {
	low, high := tick(0), undated // the nth row's tick is the latest with at most n rows before it
	for low < high {
		if middle := high - (high-low)/2; r.before(middle) <= n {
			low = middle
		} else {
			high = middle - 1
		}
	}
	cuts, left := make([]int, len(r.parts)), n-r.before(low)
	for i, p := range r.parts {
		cuts[i] = p.before(low)
		tied := min(left, sort.Search(len(p.chosen)-cuts[i], func(j int) bool { return p.tick(cuts[i]+j) > low }))
		cuts[i], left = cuts[i]+tied, left-tied
	}
	return cuts
}

// Page gives up to limit rows from an offset. Rows of one time keep the order in which they are stored.
func (r *Result) Page(ctx context.Context, offset, limit int) ([]Row, error) {
	offset = min(max(offset, 0), r.Total)
	starts, ends := r.cut(offset), r.cut(offset+min(max(limit, 0), r.Total-offset))
	var places []place
	for i := range r.parts {
		for row := starts[i]; row < ends[i]; row++ {
			places = append(places, place{i, row})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(r.parts[a.part].tick(a.row), r.parts[b.part].tick(b.row)) })
	return r.rowsAt(ctx, places)
}

// Latest is Page from the other end. The records without a time still come last.
func (r *Result) Latest(ctx context.Context, offset, limit int) ([]Row, error) {
	dated := r.before(undated)
	count := max(min(limit, dated-offset), 0)
	rows, err := r.Page(ctx, dated-offset-count, count)
	if err != nil {
		return nil, err
	}
	slices.Reverse(rows)
	rest, err := r.Page(ctx, max(offset, dated), limit-count)
	return append(rows, rest...), err
}

// rowsAt reads each block once.
func (r *Result) rowsAt(ctx context.Context, places []place) ([]Row, error) {
	type wanted struct{ lines, rows []int }
	rows, byBlock := make([]Row, len(places)), map[block]*wanted{}
	for i, at := range places {
		p := r.parts[at.part]
		rows[i] = Row{Time: p.tick(at.row).time(), Count: 1, Last: p.tick(at.row).time()}
		if p.repeats != nil {
			rows[i].Count, rows[i].Last = p.repeats[at.row].count, p.repeats[at.row].last.time()
		}
		row := p.entries[p.chosen[at.row]].row()
		number := sort.Search(len(p.Starts), func(j int) bool { return p.Starts[j] > row }) - 1
		b := p.segment.blocks[number]
		w := cmp.Or(byBlock[b], new(wanted))
		w.lines, w.rows, byBlock[b] = append(w.lines, int(row-p.Starts[number])), append(w.rows, i), w
	}
	blocks := slices.Collect(maps.Keys(byBlock))
	return rows, forEach(ctx, len(blocks), func(i int) error {
		b, w := blocks[i], byBlock[blocks[i]]
		records, err := r.index.store.RecordsAt(b.source.ID, b.number, w.lines)
		for j, found := range records {
			rows[w.rows[j]].Record = found
		}
		return err
	})
}

// Period gives the times of the first row and of the last that has one. Both are zero if none has.
func (r *Result) Period() (first, last time.Time) {
	return r.TimeAt(0), r.TimeAt(r.before(undated) - 1)
}

// TimeAt gives the time of the row at an offset, or zero. A histogram can start at the first percentile, so that one old record
// does not squeeze it.
func (r *Result) TimeAt(offset int) time.Time {
	if offset < 0 {
		return time.Time{}
	}
	at := undated
	for i, row := range r.cut(offset) {
		if row < len(r.parts[i].chosen) {
			at = min(at, r.parts[i].tick(row))
		}
	}
	return at.time()
}

// Histogram counts the rows in each of n steps from a time. The step is in seconds, since the years can be more than a Duration holds.
func (r *Result) Histogram(from time.Time, step int64, n int) []int {
	counts, earlier := make([]int, n), r.before(tickAt(from))
	for i := range counts {
		upTo := r.before(tickAt(time.Unix(from.Unix()+step*int64(i+1), int64(from.Nanosecond()))))
		counts[i], earlier = upTo-earlier, upTo
	}
	return counts
}
