package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// The limits of a count. Beyond them it is a listing, which search gives.
const (
	MaxFields = 8
	MaxGroups = 1_000_000
)

// NoTime is the day, hour or minute of a record without a time.
const NoTime = "(no time)"

// ErrTooMany means that a count is past its limits.
var ErrTooMany = fmt.Errorf("a count takes 1 to %d fields and gives up to %d groups; narrow it", MaxFields, MaxGroups)

// Counts is a result's records by their values.
type Counts struct {
	// Records counts those that have one of the fields. The others are in no group.
	Records int
	// Groups has the largest first.
	Groups []*Group
}

// Group is the records that share a value of each field. One with several values is in several groups.
type Group struct {
	// Values has "" for a field that the records lack. Values that differ only as filter.Normal allows are one.
	Values []string
	Count  int
	// First and Last are zero if none of the records has a time.
	First, Last time.Time
	// Assumed is what any of their times rests on.
	Assumed record.Assumed

	span span
}

// span counts some rows, and knows the earliest.
type span struct {
	count       int
	first, last tick
	earliest    place
	assumed     record.Assumed
}

// add takes further rows, and reports whether they start earlier. last leaves out the rows without a time, unless all are such.
func (s *span) add(other span) (earlier bool) {
	if s.count == 0 {
		*s = other
		return true
	}
	earlier = other.first < s.first || other.first == s.first && other.earliest.part < s.earliest.part
	if earlier {
		s.first, s.earliest = other.first, other.earliest
	}
	if s.last == undated || other.last != undated && other.last > s.last {
		s.last = other.last
	}
	s.count += other.count
	s.assumed |= other.assumed
	return earlier
}

// Count groups the rows by their values of some fields. Days, hours and minutes are those of zone.
func (r *Result) Count(ctx context.Context, zone *time.Location, fields ...string) (*Counts, error) {
	if len(fields) == 0 || len(fields) > MaxFields {
		return nil, ErrTooMany
	}
	var mu sync.Mutex
	counts, known := &Counts{}, map[string]*Group{}
	err := r.each(ctx, func(i int, from *reader) error {
		t := &tally{children: map[uint64]int32{}, nodes: []node{{}}}
		for _, name := range fields {
			d, err := from.dimension(filter.FieldNamed(name), zone)
			if err != nil {
				return err
			}
			t.dimensions = append(t.dimensions, d)
		}
		records, err := t.count(r.parts[i], i)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		counts.Records += records
		t.eachGroup(func(values []string, rows span) {
			var key strings.Builder
			for _, value := range values {
				key.WriteString(normal(value))
				key.WriteByte(0xff)
			}
			g := known[key.String()]
			if g == nil {
				g = new(Group)
				known[key.String()], counts.Groups = g, append(counts.Groups, g)
			}
			if g.span.add(rows) {
				g.Values = slices.Clone(values)
			}
		})
		if len(known) > MaxGroups {
			return ErrTooMany
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, g := range counts.Groups {
		g.Count, g.First, g.Last, g.Assumed = g.span.count, g.span.first.time(), g.span.last.time(), g.span.assumed
	}
	counts.Sort(func(a, b *Group) int { return b.Count - a.Count })
	return counts, nil
}

// normal keeps a value of nothing but quotes apart from a missing one.
func normal(value string) string {
	if value == "" {
		return ""
	}
	return "=" + filter.Normal(value)
}

// Sort orders the groups, and those that tie by their values.
func (c *Counts) Sort(compare func(a, b *Group) int) {
	slices.SortFunc(c.Groups, func(a, b *Group) int {
		if order := compare(a, b); order != 0 {
			return order
		}
		return slices.Compare(a.Values, b.Values)
	})
}

// Arrange puts the rarest first if asked, and else orders by time a count whose first field is that.
func (c *Counts) Arrange(firstField string, rarestFirst bool) {
	if rarestFirst {
		c.Sort(func(a, b *Group) int { return a.Count - b.Count })
	} else if filter.FieldNamed(firstField).IsTime() {
		c.Sort(func(a, b *Group) int { return cmp.Or(cmp.Compare(a.Values[0], b.Values[0]), b.Count-a.Count) })
	}
}

// Earliest gives the first row of each of some groups that this result counted.
func (r *Result) Earliest(ctx context.Context, groups []*Group) ([]Row, error) {
	places := make([]place, len(groups))
	for i, g := range groups {
		places[i] = g.span.earliest
	}
	return r.rowsAt(ctx, places)
}

// dimension is one field of a segment's rows. Code 0 stands for no value.
type dimension struct {
	values []string
	codes  func(row uint32, at tick) []uint32
}

func (r *reader) dimension(f filter.Field, zone *time.Location) (*dimension, error) {
	d := &dimension{values: []string{""}}
	if f.IsTime() {
		d.codes = d.timeCodes(f, zone)
		return d, nil
	}
	// Most rows have one value, so the lists are kept apart.
	first, several, known := make([]uint32, r.rows()), map[uint32][]uint32{}, map[string]uint32{}
	for i := range r.Columns {
		if !r.Columns[i].holds(f) {
			continue
		}
		var codes []uint32
		err := r.eachValue(&r.Columns[i], func(text []byte) {
			value := string(text)
			key := filter.Normal(value)
			if known[key] == 0 {
				known[key], d.values = uint32(len(d.values)), append(d.values, value)
			}
			codes = append(codes, known[key])
		})
		if err != nil {
			return nil, err
		}
		err = r.eachCell(&r.Columns[i], func(row, code uint32) {
			switch {
			case first[row] == 0 || first[row] == codes[code]:
				first[row] = codes[code]
			case several[row] == nil:
				several[row] = []uint32{first[row], codes[code]}
			default:
				several[row] = append(several[row], codes[code])
			}
		})
		if err != nil {
			return nil, err
		}
	}
	d.codes = func(row uint32, _ tick) []uint32 {
		if len(several) > 0 && several[row] != nil {
			return several[row]
		}
		return first[row : row+1]
	}
	return d, nil
}

// timeCodes is asked in order of time, so it writes out each minute once.
func (d *dimension) timeCodes(f filter.Field, zone *time.Location) func(uint32, tick) []uint32 {
	unit := tick(60 * ticksPerSecond)
	if f.Key == filter.Time {
		unit = 1
	}
	last, code := tick(-1), []uint32{0}
	return func(_ uint32, at tick) []uint32 {
		if at/unit == last {
			return code
		}
		value := NoTime
		if at != undated {
			value = f.FormatTime(at.time(), zone)
		}
		if value != d.values[code[0]] {
			code[0], d.values = uint32(len(d.values)), append(d.values, value)
		}
		last = at / unit
		return code
	}
}

// tally counts a part's rows in a tree with a level for each field.
type tally struct {
	dimensions []*dimension
	nodes      []node
	children   map[uint64]int32
	codes      [MaxFields][]uint32
}

type node struct {
	parent, lastChild int32
	code              uint32
	// seen is the last row that reached it, counted from 1, so that a value that a list repeats counts once.
	seen int
	rows span
}

func (t *tally) count(p *part, number int) (records int, err error) {
	for i, chosen := range p.chosen {
		at, has := p.ticks[chosen], false
		for level, d := range t.dimensions {
			t.codes[level] = d.codes(p.entries[chosen].row(), at)
			has = has || t.codes[level][0] != 0
		}
		if !has {
			continue
		}
		records++
		if !t.descend(0, 0, span{1, at, at, place{number, i}, p.entries[chosen].assumed()}) {
			return 0, ErrTooMany
		}
	}
	return records, nil
}

func (t *tally) descend(parent int32, level int, row span) (fits bool) {
	for _, code := range t.codes[level] {
		child := t.child(parent, code)
		n := &t.nodes[child]
		switch {
		case len(t.nodes) > 2*MaxGroups:
			return false
		case n.seen == row.earliest.row+1:
			continue
		}
		n.seen = row.earliest.row + 1
		if level == len(t.dimensions)-1 {
			n.rows.add(row)
		} else if !t.descend(child, level+1, row) {
			return false
		}
	}
	return true
}

func (t *tally) child(parent int32, code uint32) int32 {
	if last := t.nodes[parent].lastChild; last != 0 && t.nodes[last].code == code {
		return last
	}
	key := uint64(parent)<<32 | uint64(code)
	child := t.children[key]
	if child == 0 {
		child = int32(len(t.nodes))
		t.children[key], t.nodes = child, append(t.nodes, node{parent: parent, code: code})
	}
	t.nodes[parent].lastChild = child
	return child
}

// eachGroup reuses values.
func (t *tally) eachGroup(visit func(values []string, rows span)) {
	values := make([]string, len(t.dimensions))
	for _, leaf := range t.nodes {
		if leaf.rows.count == 0 {
			continue
		}
		for level, n := len(values)-1, leaf; level >= 0; level, n = level-1, t.nodes[n.parent] {
			values[level] = t.dimensions[level].values[n.code]
		}
		visit(values, leaf.rows)
	}
}
