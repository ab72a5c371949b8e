// Package filter is the language in which people, models and claims choose records. docs/reference/search.md describes it.
package filter

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Filter is one test, or several that are joined. A nil Filter accepts every record.
type Filter struct {
	test  *Test
	join  join
	parts []*Filter
}

type join int

const (
	and join = iota
	or
	not
)

// All accepts what each of the filters does.
func All(filters ...*Filter) *Filter {
	var parts []*Filter
	for _, f := range filters {
		if f != nil {
			parts = append(parts, f)
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return joined(and, parts...)
}

// Either accepts what one filter or the other does. Neither may be nil.
func Either(a, b *Filter) *Filter { return joined(or, a, b) }

func joined(how join, parts ...*Filter) *Filter {
	if len(parts) == 1 && how != not {
		return parts[0]
	}
	return &Filter{join: how, parts: parts}
}

// Match reports whether the filter accepts a record.
func (f *Filter) Match(r *record.Record) bool { return f.holds(r, nil, false) }

// MayMatch is Match in which a test that nearly holds counts whichever way lets the record pass. So it accepts all that Match does.
func (f *Filter) MayMatch(r *record.Record, nearly func(*Test) bool) bool {
	return f.holds(r, nearly, true)
}

func (f *Filter) holds(r *record.Record, nearly func(*Test) bool, loosely bool) bool {
	switch {
	case f == nil:
		return true
	case f.test != nil:
		return f.test.match(r) || loosely && nearly != nil && nearly(f.test)
	case f.join == not:
		return !f.parts[0].holds(r, nearly, !loosely)
	case f.join == and:
		return !slices.ContainsFunc(f.parts, func(part *Filter) bool { return !part.holds(r, nearly, loosely) })
	}
	return slices.ContainsFunc(f.parts, func(part *Filter) bool { return part.holds(r, nearly, loosely) })
}

// Rows is a set of numbered records, a bit for each.
type Rows []uint64

// NoRows makes an empty set with room for n records.
func NoRows(n int) Rows { return make(Rows, (n+63)/64) }

// Add puts a record in the set.
func (s Rows) Add(row uint32) { s[row/64] |= 1 << (row % 64) }

// Has reports whether a record is in the set.
func (s Rows) Has(row uint32) bool { return s[row/64]&(1<<(row%64)) != 0 }

// IsEmpty reports whether no record is.
func (s Rows) IsEmpty() bool {
	return !slices.ContainsFunc(s, func(bits uint64) bool { return bits != 0 })
}

// Select is Match for many records at once, given those that pass each test. The filter must not be nil.
func (f *Filter) Select(passing func(*Test) (Rows, error)) (Rows, error) {
	if f.test != nil {
		return passing(f.test)
	}
	rows, err := f.parts[0].Select(passing)
	if f.join == not {
		for i := range rows {
			rows[i] = ^rows[i]
		}
	}
	for _, part := range f.parts[1:] {
		if err != nil || f.join == and && rows.IsEmpty() {
			break
		}
		var more Rows
		more, err = part.Select(passing)
		for i := range more {
			if f.join == and {
				rows[i] &= more[i]
			} else {
				rows[i] |= more[i]
			}
		}
	}
	return rows, err
}

// Tests lists the filter's tests, as they are written.
func (f *Filter) Tests() (tests []*Test) {
	if f == nil {
		return nil
	} else if f.test != nil {
		return []*Test{f.test}
	}
	for _, part := range f.parts {
		tests = append(tests, part.Tests()...)
	}
	return tests
}
