package search

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// Distinct is a result in which each record stands once, as it does in a claim that counts.
type Distinct struct {
	*Result
	// Copies counts the rows that were left out, and Recovered the remaining ones that no live record is a copy of.
	Copies, Recovered int
}

// Remarks says what sets the count apart from the number of rows, and from the records that triage read.
func (d Distinct) Remarks() (remarks []string) {
	if d.Copies > 0 {
		remarks = append(remarks, fmt.Sprintf("copies of a record count once, so the %s that match are %s",
			words.Count(d.Total+d.Copies, "row"), words.Count(d.Total, "record")))
	}
	if d.Recovered > 0 {
		remarks = append(remarks, fmt.Sprintf("recovered from slack or deleted files: %s of %s; the filter `recovered = false` leaves those out",
			words.Number(d.Recovered), words.Count(d.Total, "record")))
	}
	return remarks
}

// likenesses holds an artifact.Likeness for each of some rows.
type likenesses []byte

const likenessSize = 8 + 8 + 1

func (all likenesses) with(l artifact.Likeness) likenesses {
	var flags byte
	for i, isSet := range [...]bool{l.Occasion.Numbered, l.IsLine, l.Recovered} {
		if isSet {
			flags |= 1 << i
		}
	}
	return append(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(all, l.Identity), l.Occasion.Key), flags)
}

func (all likenesses) at(row int) artifact.Likeness {
	packed := all[row*likenessSize:]
	flags := packed[likenessSize-1]
	return artifact.Likeness{
		Identity: binary.LittleEndian.Uint64(packed), IsLine: flags&2 != 0, Recovered: flags&4 != 0,
		Occasion: artifact.Occasion{Key: binary.LittleEndian.Uint64(packed[8:]), Numbered: flags&1 != 0},
	}
}

// Distinct leaves out the copies. It belongs on a result that is not folded, and lists each record at one time.
func (r *Result) Distinct(ctx context.Context) (Distinct, error) {
	byPart := make([]likenesses, len(r.parts))
	err := r.each(ctx, func(i int, from *reader) error {
		all, err := from.frame(from.Likenesses, &from.values)
		if err != nil {
			return err
		}
		p := r.parts[i]
		byPart[i] = make(likenesses, 0, len(p.chosen)*likenessSize)
		for _, chosen := range p.chosen {
			byPart[i] = append(byPart[i], all[int(p.entries[chosen].row())*likenessSize:][:likenessSize]...)
		}
		return nil
	})
	if err != nil {
		return Distinct{}, err
	}
	isCopy := r.copies(byPart)
	d := Distinct{Result: &Result{index: r.index}}
	for i, p := range r.parts {
		kept := &part{contents: p.contents, segment: p.segment, chosen: make([]uint32, 0, len(p.chosen))}
		for row, chosen := range p.chosen {
			if isCopy[i][row] {
				d.Copies++
				continue
			}
			if byPart[i].at(row).Recovered {
				d.Recovered++
			}
			kept.chosen = append(kept.chosen, chosen)
		}
		d.parts = append(d.parts, kept)
	}
	d.Total, d.Records = r.Total-d.Copies, r.Total-d.Copies
	return d, nil
}

// copies marks them in each part. Where a log lies beside an export of it, the export's rows are the copies.
func (r *Result) copies(byPart []likenesses) (isCopy [][]bool) {
	mayHaveCopy := prefilterCopies(byPart, r.Total)
	var own, exported []place
	for i, p := range r.parts {
		isCopy = append(isCopy, make([]bool, len(p.chosen)))
		for row := range p.chosen {
			if !mayHaveCopy(byPart[i].at(row)) {
				continue
			}
			isCopy[i][row] = true
			if b, _ := p.blockOf(row); b.source.IsImported() {
				exported = append(exported, place{i, row})
			} else {
				own = append(own, place{i, row})
			}
		}
	}
	originals := artifact.WithoutCopies(slices.Concat(own, exported), func(at place) (artifact.Likeness, string) {
		b, _ := r.parts[at.part].blockOf(at.row)
		return byPart[at.part].at(at.row), b.source.ID
	})
	for _, at := range originals {
		isCopy[at.part][at.row] = false
	}
	return isCopy
}

// prefilterCopies rules out most of the rows that are like no other, in a few bytes a row where a map would take dozens.
func prefilterCopies(byPart []likenesses, rows int) (mayHaveCopy func(artifact.Likeness) bool) {
	bits := 32*uint64(rows) + 1
	once, twice := make([]byte, bits/8+1), make([]byte, bits/8+1)
	var hasNumbered, hasUnnumbered bool
	for _, all := range byPart {
		for row := range len(all) / likenessSize {
			l := all.at(row)
			bit := l.Identity % bits
			twice[bit/8] |= once[bit/8] & (1 << (bit % 8))
			once[bit/8] |= 1 << (bit % 8)
			hasNumbered = hasNumbered || l.Occasion.Numbered
			hasUnnumbered = hasUnnumbered || l.Occasion.Key != 0 && !l.Occasion.Numbered
		}
	}
	return func(l artifact.Likeness) bool {
		bit := l.Identity % bits
		return twice[bit/8]&(1<<(bit%8)) != 0 || hasNumbered && hasUnnumbered && l.Occasion.Key != 0
	}
}
