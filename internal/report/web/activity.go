package web

import (
	"context"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/report"
)

// Activity counts all dated records, in equal steps, over the period that the findings are about.
type Activity struct {
	From        time.Time `json:"from"`
	StepSeconds int64     `json:"step_seconds"`
	Counts      []int64   `json:"counts"`
}

const maxSteps = 2000

// activityOf is nil for a case with no dated record.
func activityOf(ctx context.Context, snapshot casefile.Snapshot, coverage *casefile.Coverage,
	contents *report.Contents) (*Activity, error) {
	a := stepsOf(contents)
	if a == nil {
		return nil, nil
	}
	return a, snapshot.Tally(ctx, coverage.Sources, a.From, a.StepSeconds, a.Counts)
}

// stepsOf is activityOf before anything is counted.
func stepsOf(contents *report.Contents) *Activity {
	period := periodOf(contents)
	if period.First.IsZero() {
		return nil
	}
	first, last := period.First.Unix(), period.Last.Unix()
	margin := max((last-first)/12, 300)
	a := emptyActivity(first-margin, last+margin, maxSteps)
	if !record.Plausible(a.From) {
		return nil
	}
	return a
}

// emptyActivity covers a period, given in seconds, with at most about so many steps of a round length.
func emptyActivity(first, last, most int64) *Activity {
	const minute, hour, day = 60, 3600, 86400
	step := int64(1)
	for _, longer := range []int64{
		2, 5, 10, 30, minute, 2 * minute, 5 * minute, 15 * minute, 30 * minute, hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day,
		(last-first)/most + 1,
	} {
		if (last-first)/step >= most {
			step = longer
		}
	}
	first -= first % step
	return &Activity{From: time.Unix(first, 0).UTC(), StepSeconds: step, Counts: make([]int64, (last-first)/step+1)}
}

// periodOf spans the attack timeline or, if that is empty, the event logs or else all records.
func periodOf(contents *report.Contents) (period casefile.Span) {
	for _, event := range contents.Timeline {
		period.Widen(1, event.Time, event.Time)
	}
	isLog := func(s casefile.Span) bool { return s.Channel != "" }
	isAny := func(casefile.Span) bool { return true }
	for _, wanted := range []func(casefile.Span) bool{isLog, isAny} {
		if !period.First.IsZero() {
			break
		}
		for _, host := range contents.Coverage.Hosts {
			logs := host.Period(wanted)
			period.Widen(logs.Count, logs.First, logs.Last)
		}
	}
	return period
}
