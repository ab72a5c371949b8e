// Package export writes a case in the forms that other tools read.
package export

import (
	"cmp"
	"context"
	"strings"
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

// NewRecords selects records from the case as contents shows it.
func NewRecords(ctx context.Context, c *casefile.Case, contents *report.Contents, q casefile.Query) (*Records, error) {
	snapshot := c.SnapshotAt(contents.Head.Entries)
	coverage, err := snapshot.Coverage()
	if err != nil {
		return nil, err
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
	for _, stamp := range artifact.Stamps(r) {
		all = append(all, moment{stamp.Time, cmp.Or(strings.Join(stamp.Fields, ", "), artifact.KindNamed(r.Kind).TimeLabel, r.Kind+" time")})
	}
	return all
}

// decoded gives each code beside what it means.
func decoded(r *record.Record) string {
	var parts []string
	for _, d := range artifact.Decoded(r) {
		parts = append(parts, d.Field+": "+strings.Join(strings.Fields(r.Get(d.Field)), " ")+" ("+d.Meaning+")")
	}
	return strings.Join(parts, " | ")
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
