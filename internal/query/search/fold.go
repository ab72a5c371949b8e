package search

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"sync"

	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// Fold gives the result with each record's repeats folded into the first: those of its host that say the same within the same hour.
// They need not be neighbours, since floods of two events interleave; and the hour keeps in view that something went on, or came back.
// Count and Histogram belong on the result that is not folded.
func (r *Result) Fold(ctx context.Context) (*Result, error) {
	const hour = 3600 * ticksPerSecond
	type key struct {
		fingerprint uint64
		hour        tick
	}
	var mu sync.Mutex
	known := map[key]span{}
	err := r.each(ctx, func(i int, from *reader) error {
		fingerprints, err := from.fingerprints()
		if err != nil {
			return err
		}
		p, own := r.parts[i], map[key]span{}
		for row, chosen := range p.chosen {
			at := p.ticks[chosen]
			k := key{fingerprints[p.entries[chosen].row()], at / hour}
			rows := own[k]
			rows.add(span{1, at, at, place{i, row}, 0})
			own[k] = rows
		}
		mu.Lock()
		defer mu.Unlock()
		for k, more := range own {
			rows := known[k]
			rows.add(more)
			known[k] = rows
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	folded := &Result{Total: len(known), Records: r.Records, index: r.index}
	for _, p := range r.parts {
		folded.parts = append(folded.parts, &part{contents: p.contents, segment: p.segment})
	}
	for _, rows := range known {
		p := folded.parts[rows.earliest.part]
		p.repeats = append(p.repeats, rows)
	}
	return folded, forEach(ctx, len(folded.parts), func(i int) error {
		p := folded.parts[i]
		slices.SortFunc(p.repeats, func(a, b span) int { return a.earliest.row - b.earliest.row })
		for _, rows := range p.repeats {
			p.chosen = append(p.chosen, r.parts[i].chosen[rows.earliest.row])
		}
		return nil
	})
}

// fingerprints gives each row's.
func (r *reader) fingerprints() ([]uint64, error) {
	c := &r.Columns[slices.IndexFunc(r.Columns, func(c column) bool { return !c.Own && c.Key == filter.Fingerprint })]
	var values []uint64
	err := r.eachValue(c, func(text []byte) {
		var sum [8]byte
		_, _ = hex.Decode(sum[:], text) // it is our own
		values = append(values, binary.LittleEndian.Uint64(sum[:]))
	})
	if err != nil {
		return nil, err
	}
	byRow := make([]uint64, r.rows())
	return byRow, r.eachCell(c, func(row, code uint32) { byRow[row] = values[code] })
}
