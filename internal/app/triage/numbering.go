package triage

import (
	"cmp"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// numbering holds the first and last of each unbroken run of event numbers, in the order of the file.
type numbering [][2]casefile.Numbered

const maxGapsKept = 20

func (n *numbering) add(r *record.Record) {
	if number, found := artifact.EventNumber(r); found && !r.Recovered {
		here := casefile.Numbered{Number: number, Offset: r.Offset}
		n.extend([2]casefile.Numbered{here, here})
	}
}

func (n *numbering) extend(run [2]casefile.Numbered) {
	if last := len(*n) - 1; last >= 0 && (*n)[last][1].Number+1 == run[0].Number {
		(*n)[last][1] = run[1]
	} else {
		*n = append(*n, run)
	}
}

func (n *numbering) merge(later numbering) {
	for _, run := range later {
		n.extend(run)
	}
}

// describe sorts the runs first, since a log that has wrapped starts in the middle of its file.
func (n numbering) describe(s *casefile.Source) {
	mixed := slices.ContainsFunc(s.Spans, func(span casefile.Span) bool {
		return span.Channel != s.Spans[0].Channel || span.Host != s.Spans[0].Host
	})
	if len(n) == 0 || mixed {
		return
	}
	slices.SortStableFunc(n, func(a, b [2]casefile.Numbered) int { return cmp.Compare(a[0].Number, b[0].Number) })
	s.Numbering = &casefile.Numbering{First: n[0][0]}
	reached := n[0][1]
	for _, run := range n[1:] {
		if run[0].Number > reached.Number+1 {
			s.Numbering.GapCount++
			if len(s.Numbering.Gaps) < maxGapsKept {
				s.Numbering.Gaps = append(s.Numbering.Gaps, [2]casefile.Numbered{reached, run[0]})
			}
		}
		if run[1].Number > reached.Number {
			reached = run[1]
		}
	}
}
