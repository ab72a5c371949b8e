package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// Field is one that some records have.
type Field struct {
	// Name is as a filter takes it.
	Name string
	// Own is set for a record's own field, and not for one of its events or of those that every record has.
	Own     bool
	Records int
}

// Fields lists the fields of the records of a selection's host, kinds and period, and perhaps of others, the commonest first.
func (x *Index) Fields(ctx context.Context, s Selection) ([]Field, error) {
	segments := slice.Filter(x.segments, s.mayBeIn)
	columns := make([][]column, len(segments))
	err := x.each(ctx, segments, func(i int, r *reader) error {
		columns[i] = r.Columns
		return nil
	})
	known := map[string]Field{}
	for _, own := range columns {
		for _, c := range own {
			if c.Own {
				c.Name = filter.OwnName(c.Name)
			}
			f := cmp.Or(known[strings.ToLower(c.Name)], Field{Name: c.Name, Own: c.Own})
			f.Records += c.Records
			known[strings.ToLower(c.Name)] = f
		}
	}
	commonest := func(a, b Field) int { return cmp.Or(b.Records-a.Records, cmp.Compare(a.Name, b.Name)) }
	return slices.SortedFunc(maps.Values(known), commonest), err
}

// Unknown has a sentence for each field, of the selection's filter and of these, that none of its records can have.
// A misspelt name would else read as "nothing found", or after `!=` as "everything". So would the filter's Doubts and
// UnknownHosts, which come first.
func (x *Index) Unknown(ctx context.Context, s Selection, names ...string) (notes []string, err error) {
	for _, t := range s.Where.Tests() {
		names = slice.With(names[:len(names):len(names)], t.Field.Name)
	}
	notes = s.Where.Doubts()
	if slices.ContainsFunc(s.Where.Tests(), (*filter.Test).IsOfHost) {
		coverage, err := x.coverage()
		if err != nil {
			return nil, err
		}
		notes = append(notes, s.Where.UnknownHosts(coverage)...)
	}
	segments := slice.Filter(x.segments, s.mayBeIn)
	for _, name := range names {
		f := filter.FieldNamed(name)
		if f.IsDeclared() || slices.ContainsFunc(segments, func(seg *segment) bool { return seg.has(f) }) {
			continue
		}
		fields, err := x.Fields(ctx, s)
		if err != nil {
			return nil, err
		}
		note := fmt.Sprintf("no record here has a field %q", words.Clip(f.Name, 80))
		distance := func(other Field) int {
			return levenshtein.ComputeDistance(words.Clip(f.Key, 80), filter.FieldNamed(other.Name).Key)
		}
		if len(fields) > 0 {
			nearest := slices.MinFunc(fields, func(a, b Field) int { return distance(a) - distance(b) })
			if distance(nearest) == 0 {
				continue
			} else if distance(nearest) <= 1+len(f.Key)/4 {
				note += fmt.Sprintf("; the nearest is %q", words.Clip(nearest.Name, 80))
			}
		}
		notes = append(notes, note)
	}
	return notes, nil
}

// has answers only for a segment that has been read.
func (s *segment) has(f filter.Field) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.loaded != nil && slices.ContainsFunc(s.loaded.Columns, func(c column) bool { return c.holds(f) })
}
