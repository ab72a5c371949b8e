package casefile

import (
	"context"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

const kindActivity = "activity"

// TypeSummarised records a source's summary for reasoning across hosts.
const TypeSummarised = "source.summarised"

// putActivity stores a source's summary as a document of its own, so that listing the sources stays
// quick, and gives the source as it is to be stored.
func (tx *Tx) putActivity(s *Source) *Source {
	if s.Activity == nil || s.Activity.IsEmpty() {
		return s
	}
	tx.Put(TypeSummarised, map[string]any{"source": s.ID}, kindActivity, s.ID, s.Activity)
	light := *s
	light.Activity = &activity.Summary{Beside: true}
	return &light
}

// Activity gives a source's summary. For a source that was stored without one, it reads the stored records.
func (s Snapshot) Activity(ctx context.Context, of *Source) (*activity.Summary, error) {
	if of.Activity != nil && !of.Activity.Beside {
		return of.Activity, nil
	}
	if stored, err := Get[activity.Summary](s, kindActivity, of.ID); stored != nil || err != nil {
		return stored, err
	}
	return s.ActivityFromRecords(ctx, of)
}

// ActivityFromRecords makes a source's summary again, from its stored records.
func (s Snapshot) ActivityFromRecords(ctx context.Context, of *Source) (*activity.Summary, error) {
	var collector activity.Collector
	err := s.Scan(ctx, []*Source{of}, Query{}, func(r *record.Record) error {
		collector.Add(r)
		return nil
	})
	return collector.Summary(), err
}
