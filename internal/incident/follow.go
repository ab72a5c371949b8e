package incident

import (
	"context"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Follow gives what led to a record or, if forward is set, what came of it. It traces as it would from an anchor, and stores nothing.
// That the steps are linked does not make them an intruder's.
func Follow(ctx context.Context, gate *verify.Gate, caseID string, r *record.Record, forward bool) (*Incident, error) {
	t, err := newTracer(ctx, gate, caseID, revision)
	if err != nil {
		return nil, err
	}
	t.unseeded = true
	t.ask(r.Host, func(v *visit) { v.adopt(v.itemOf(r)) })
	if err := t.run(); err != nil {
		return nil, err
	}
	t.foldRepeats()
	trace := t.trace()
	next, reached := map[int][]int{}, map[int]bool{}
	for _, l := range trace.Links {
		if forward {
			next[l.Cause] = append(next[l.Cause], l.Effect)
		} else {
			next[l.Effect] = append(next[l.Effect], l.Cause)
		}
	}
	var queue []int
	for _, s := range trace.Steps {
		if slices.Contains(s.Records, r.ID()) {
			queue = append(queue, s.ID)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, next[queue[0]]...)
		}
	}
	followed := &Incident{Links: slice.Filter(trace.Links, func(l *Link) bool { return reached[l.Cause] && reached[l.Effect] })}
	for _, s := range trace.Steps {
		if reached[s.ID] {
			s.Text = s.Tell()
			followed.take(s)
		}
	}
	return followed, nil
}
