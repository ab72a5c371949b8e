package casefile

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
)

// Tally adds each record of sources to counts, by its time: counts[i] is for the step seconds from from + i*step.
func (s Snapshot) Tally(ctx context.Context, sources []*Source, from time.Time, step int64, counts []int64) error {
	start := from.Unix()
	refs, err := s.blocksFor(sources, Query{From: from, To: time.Unix(start+step*int64(len(counts)), 0)})
	lanes, steps := make([]lane, roundSize), make([][]int64, roundSize)
	for round := range slices.Chunk(refs, roundSize) {
		if err != nil {
			break
		}
		err = source.ForEach(ctx, len(round), func(i int) {
			l := &lanes[i]
			l.lines, l.err = s.readBlock(round[i], nil, l.lines)
			steps[i] = steps[i][:0]
			for line := range bytes.Lines(l.lines) {
				if at, dated := timeOf(line); dated && at.Unix() >= start && (at.Unix()-start)/step < int64(len(counts)) {
					steps[i] = append(steps[i], (at.Unix()-start)/step)
				}
			}
		})
		for i := range round {
			err = cmp.Or(err, lanes[i].err)
			for _, n := range steps[i] {
				counts[n]++
			}
		}
	}
	return err
}
