package casefile

import (
	"bytes"
	"context"
	"sync/atomic"
	"time"
)

// Tally adds each record of sources to counts, by its time: counts[i] is for the step seconds from from + i*step.
func (s Snapshot) Tally(ctx context.Context, sources []*Source, from time.Time, step int64, counts []int64) error {
	start := from.Unix()
	refs, err := s.blocksFor(sources, Query{From: from, To: time.Unix(start+step*int64(len(counts)), 0)})
	if err != nil {
		return err
	}
	return s.useBlocks(ctx, refs, wish{}, func(_ int, b *blockReader) error {
		for line := range bytes.Lines(b.lines) {
			at, dated := timeOf(line)
			if i := (at.Unix() - start) / step; dated && at.Unix() >= start && i < int64(len(counts)) {
				atomic.AddInt64(&counts[i], 1)
			}
		}
		return nil
	})
}
