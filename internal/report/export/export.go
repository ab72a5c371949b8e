// Package export writes a case in the forms that other tools read.
package export

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/report"
)

// Records streams the records of a case that a query selects, roughly in order of time.
type Records struct {
	// Rows counts the rows written, and Untimed the records that a timeline had to leave out.
	Rows, Untimed int64

	scan func(visit func(*record.Record) error) error
	// citing gives, by record, the findings that count and cite it.
	citing map[string][]string
}

// NewRecords selects records from the case as contents shows it. q.Host may be any name of a host.
func NewRecords(ctx context.Context, c *casefile.Case, contents *report.Contents, q casefile.Query) (*Records, error) {
	snapshot := c.SnapshotAt(contents.Head.Entries)
	coverage, err := snapshot.Coverage()
	if err != nil {
		return nil, err
	}
	if q.Host != "" {
		host, err := coverage.Host(q.Host)
		if err != nil {
			return nil, err
		}
		q.Host = host.Name
	}
	all := &Records{citing: map[string][]string{}}
	all.scan = func(visit func(*record.Record) error) error { return snapshot.Scan(ctx, coverage.Sources, q, visit) }
	for _, f := range contents.Findings {
		for _, r := range f.Records {
			if contents.Assessments[f.ID].Counts {
				all.citing[r.ID()] = append(all.citing[r.ID()], f.ID)
			}
		}
	}
	return all, nil
}

// moment is one of a record's times, and what it is the time of.
type moment struct {
	time.Time
	meaning string
}

func moments(r *record.Record) (all []moment) {
	kind, view := artifact.KindNamed(r.Kind), r.View()
	for _, name := range kind.TimeFields {
		for _, text := range record.Items(view, view.Find(name)) {
			t, err := time.Parse(time.RFC3339Nano, text)
			if err != nil || !record.Plausible(t) {
				continue
			}
			if i := slices.IndexFunc(all, func(m moment) bool { return m.Equal(t) }); i < 0 {
				all = append(all, moment{t, name})
			} else if all[i].meaning != name {
				all[i].meaning += ", " + name
			}
		}
	}
	if len(all) > 0 || !record.Plausible(r.Time) {
		return all
	}
	return []moment{{r.Time, cmp.Or(kind.TimeLabel, r.Kind+" time")}}
}

// details is every field on one line.
func details(r *record.Record) string {
	var text []byte
	view := r.View()
	for i := range view.Len() {
		if i > 0 {
			text = append(text, " | "...)
		}
		text = append(append(text, view.Name(i)...), ": "...)
		for item := range view.Count(i) {
			if item > 0 {
				text = append(text, ", "...)
			}
			text = view.Append(text, i, item)
		}
	}
	return string(text)
}
