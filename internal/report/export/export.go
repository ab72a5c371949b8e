// Package export writes a case in the forms that other tools read.
package export

import (
	"context"
	"slices"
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

// timeFields names the fields that give a record a row for each time in them.
var timeFields = map[string][]string{
	"mft":      strings.Fields("si_created si_modified si_changed si_accessed fn_created fn_modified fn_changed fn_accessed"),
	"prefetch": {"run_times"},
}

// timeMeanings says what a record's own time is, where it is not when the record was written.
var timeMeanings = map[string]string{
	"evtx": "event logged", "amcache": "entry written, not a run", "shimcache": "file modified, not a run", "lnk": "target modified",
	"jumplist": "last used", "bam": "last started or ended", "userassist": "last started", "recycle_bin": "moved to the recycle bin",
	"usn": "file changed", "srum": "hourly row written", "scheduled_task": "registered, by its author's word",
	"browser":   "visit or download",
	"autostart": "key last written", "service": "key last written", "registry_key": "key last written",
	"registry_value": "key last written",
}

func moments(r *record.Record) (all []moment) {
	view := r.View()
	for _, name := range timeFields[r.Kind] {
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
	if meaning := timeMeanings[r.Kind]; meaning != "" {
		return []moment{{r.Time, meaning}}
	}
	return []moment{{r.Time, r.Kind + " time"}}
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

func eventOf(r *record.Record) (channel, id string) {
	if r.Kind != artifact.Event.Name {
		return "", ""
	}
	return r.Get("Channel"), r.Get("EventID")
}
