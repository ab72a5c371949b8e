package sigma

import (
	"math"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// point is an occurrence as one correlation sees it.
type point struct {
	occurrence
	input     int    // which of the correlation's rules it matched
	value     string // of the measured field
	satisfied bool   // the condition held when the window reached this point
	chosen    bool
}

// window measures the points of one group that lie within a timespan of each other.
type window struct {
	*correlation
	points   []point
	from, to int

	byInput [][]int // the positions of each rule's points
	inputs  map[int]int
	values  map[string]int
	sorted  []float64
	numbers int
	sum     float64
}

// episodes slides a window over points, which are in order of time, and joins the overlapping
// windows in which the condition holds. Only windows that are as full as they get are judged:
// otherwise the tail of any burst would pass for "fewer than five".
func (c *correlation) episodes(points []point) (episodes [][]point) {
	w := window{correlation: c, points: points, inputs: map[int]int{}, values: map[string]int{}, byInput: make([][]int, len(c.inputs))}
	for i, p := range points {
		w.byInput[p.input] = append(w.byInput[p.input], i)
	}
	var spans [][2]int
	for w.to < len(points) {
		for points[w.to].time.Sub(points[w.from].time) > c.span {
			w.count(w.from, -1)
			w.from++
		}
		w.count(w.to, +1)
		w.to++
		full := w.to == len(points) || points[w.to].time.Sub(points[w.from].time) > c.span
		if !full && c.byShare() {
			continue
		}
		points[w.to-1].satisfied = w.holds()
		if !full || !points[w.to-1].satisfied {
			continue
		}
		if last := len(spans) - 1; last >= 0 && w.from < spans[last][1] {
			spans[last][1] = w.to
		} else {
			spans = append(spans, [2]int{w.from, w.to})
		}
	}
	for _, span := range spans {
		members := points[span[0]:span[1]]
		if c.byShare() {
			members = slice.Filter(members, func(p point) bool { return p.chosen })
		}
		// What came before the first rule's match is no part of the sequence: a logon before the guessing was not guessed.
		if c.kind == temporalOrdered && c.logic == nil && !c.accepts(0) {
			first := slices.IndexFunc(members, func(p point) bool { return p.input == 0 })
			members = members[first:]
		}
		episodes = append(episodes, members)
	}
	return episodes
}

// byShare is the specification's value_percentile: a value's share of the window, in percent.
// With a percentile in the condition it is pySigma's: that percentile of a numeric field.
func (c *correlation) byShare() bool { return c.kind == valuePercentile && c.percentile == 0 }

func tally[K comparable](counts map[K]int, key K, change int) {
	counts[key] += change
	if counts[key] == 0 {
		delete(counts, key)
	}
}

func (w *window) count(i, change int) {
	p := &w.points[i]
	tally(w.inputs, p.input, change)
	if p.value == "" {
		return
	}
	tally(w.values, p.value, change)
	if w.kind == valueCount || w.byShare() {
		return
	}
	n, numeric := parseNumber(p.value)
	if !numeric {
		return
	}
	w.numbers, w.sum = w.numbers+change, w.sum+n*float64(change)
	if w.kind == valuePercentile || w.kind == valueMedian {
		if at, _ := slices.BinarySearch(w.sorted, n); change > 0 {
			w.sorted = slices.Insert(w.sorted, at, n)
		} else {
			w.sorted = slices.Delete(w.sorted, at, at+1)
		}
	}
}

func (w *window) holds() bool {
	switch {
	case w.logic != nil:
		_, holds := w.satisfies(w.logic, w.from)
		return holds
	case w.kind == eventCount:
		return w.accepts(float64(w.to - w.from))
	case w.kind == valueCount:
		return w.accepts(float64(len(w.values)))
	case w.kind == temporal:
		return w.accepts(float64(len(w.inputs)))
	case w.kind == temporalOrdered:
		return w.accepts(float64(w.inOrder()))
	case w.byShare():
		return w.chooseByShare()
	case w.numbers == 0:
		return false
	case w.kind == valueSum:
		return w.accepts(w.sum)
	case w.kind == valueAverage:
		return w.accepts(w.sum / float64(w.numbers))
	case w.kind == valueMedian:
		return w.accepts((w.sorted[(w.numbers-1)/2] + w.sorted[w.numbers/2]) / 2)
	}
	return w.accepts(w.sorted[int(math.Ceil(w.percentile/100*float64(w.numbers)))-1])
}

// satisfies tests a condition on which rules occur. Where order counts, they must do so from a position on, and next is the one after them.
func (w *window) satisfies(e *expr, from int) (next int, holds bool) {
	switch {
	case e.op == opAll:
		next, holds = from, true
		for i := 0; i < len(e.kids) && holds; i++ {
			next, holds = w.satisfies(e.kids[i], next)
		}
	case e.op == opAny:
		next = w.to
		for _, kid := range e.kids {
			if after, found := w.satisfies(kid, from); found {
				next, holds = min(next, after), true
			}
		}
	case e.negated || w.kind == temporal:
		return from, (w.inputs[w.inputOf[e.test]] > 0) != e.negated
	default:
		return w.after(w.inputOf[e.test], from)
	}
	return next, holds
}

// after finds a rule's first point in the window from a position on, and gives the position after it.
func (w *window) after(input, from int) (next int, found bool) {
	positions := w.byInput[input]
	i, _ := slices.BinarySearch(positions, from)
	if i == len(positions) || positions[i] >= w.to {
		return 0, false
	}
	return positions[i] + 1, true
}

// inOrder counts how many of the rules, from the first, occur one after another in the window.
func (w *window) inOrder() int {
	from := w.from
	for n := range w.byInput {
		next, found := w.after(n, from)
		if !found {
			return n
		}
		from = next
	}
	return len(w.byInput)
}

func (w *window) chooseByShare() (found bool) {
	for i := w.from; i < w.to; i++ {
		if p := &w.points[i]; p.value != "" && w.accepts(100*float64(w.values[p.value])/float64(w.to-w.from)) {
			p.chosen, found = true, true
		}
	}
	return found
}
