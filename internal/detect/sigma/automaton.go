package sigma

import (
	"cmp"
	"slices"
)

// automaton is an Aho-Corasick matcher that reports every literal in a text without allocating.
//
// Text rarely gets far into a literal, so only the shallow states have full rows of transitions and
// the deep ones fall back on their failure links. Full rows for SigmaHQ's hashes alone would take
// hundreds of megabytes. Folding of ASCII is built into the byte classes.
type automaton struct {
	class   [256]uint8
	shift   uint // a row has 1<<shift entries
	rows    []int32
	shallow int32 // states below this have rows
	states  []state
	outputs []output
}

type state struct {
	firstChild, fail int32
	output           int32 // first of a chain in outputs; 0 is none
	children         uint8
	class            uint8 // of the byte that leads here
}

type output struct {
	test     int32
	next     int32
	decisive bool
}

type literal struct {
	text     string
	test     int32
	decisive bool
}

const (
	maxShallowStates = 4096
	// reports is added to an entry of rows whose state has outputs.
	reports = 1 << 30
)

func newAutomaton(literals []literal, f folding) *automaton {
	a := &automaton{outputs: make([]output, 1, 1+len(literals))}
	classes := 1
	for _, l := range literals {
		for _, c := range []byte(l.text) {
			if a.class[c] == 0 && classes < 256 {
				a.class[c] = uint8(classes)
				classes++
			}
		}
	}
	for c := range rune(0x80) {
		a.class[c] = a.class[f.rune(c)]
	}
	for 1<<a.shift < classes {
		a.shift++
	}
	slices.SortFunc(literals, func(a, b literal) int { return cmp.Compare(a.text, b.text) })
	a.grow(literals)
	a.link()
	return a
}

// grow lays the trie out breadth first, so that a state's children are adjacent and shallow states come first.
func (a *automaton) grow(sorted []literal) {
	type span struct{ from, to, depth int32 }
	count := countStates(sorted)
	spans := append(make([]span, 0, count), span{0, int32(len(sorted)), 0})
	a.states = make([]state, 1, count)
	for s := 0; s < len(a.states); s++ {
		from, to, depth := spans[s].from, spans[s].to, spans[s].depth
		for ; from < to && len(sorted[from].text) == int(depth); from++ {
			a.outputs = append(a.outputs, output{sorted[from].test, a.states[s].output, sorted[from].decisive})
			a.states[s].output = int32(len(a.outputs) - 1)
		}
		a.states[s].firstChild = int32(len(a.states))
		for from < to {
			c, end := sorted[from].text[depth], from+1
			for end < to && sorted[end].text[depth] == c {
				end++
			}
			a.states[s].children++
			a.states, spans = append(a.states, state{class: a.class[c]}), append(spans, span{from, end, depth + 1})
			from = end
		}
	}
}

// countStates counts the distinct starts of the literals, the empty one too.
func countStates(sorted []literal) int {
	count, last := 1, ""
	for _, l := range sorted {
		shared := 0
		for shared < min(len(last), len(l.text)) && last[shared] == l.text[shared] {
			shared++
		}
		count, last = count+len(l.text)-shared, l.text
	}
	return count
}

// link sets the failure links, joins each state's outputs to those of its suffixes, and fills the rows.
func (a *automaton) link() {
	a.shallow = int32(min(len(a.states), maxShallowStates))
	a.rows = make([]int32, a.shallow<<a.shift)
	for s := range int32(len(a.states)) {
		parent := a.states[s]
		if s > 0 && s < a.shallow {
			copy(a.rows[s<<a.shift:(s+1)<<a.shift], a.rows[parent.fail<<a.shift:])
		}
		for c := parent.firstChild; c < parent.firstChild+int32(parent.children); c++ {
			child := &a.states[c]
			if s > 0 {
				child.fail = a.step(parent.fail, child.class) &^ reports
			}
			tail := &child.output
			for *tail != 0 {
				tail = &a.outputs[*tail].next
			}
			*tail = a.states[child.fail].output
			if s < a.shallow {
				a.rows[s<<a.shift+int32(child.class)] = a.entry(c)
			}
		}
	}
}

func (a *automaton) entry(s int32) int32 {
	if a.states[s].output != 0 {
		return s | reports
	}
	return s
}

func (a *automaton) step(s int32, class uint8) int32 {
	for s >= a.shallow {
		at := &a.states[s]
		for c := at.firstChild; c < at.firstChild+int32(at.children); c++ {
			if a.states[c].class == class {
				return a.entry(c)
			}
		}
		s = at.fail
	}
	return a.rows[s<<a.shift+int32(class)]
}

// scan reports each literal in text, which must lie between textStart and textEnd, with any non-ASCII folded.
func (a *automaton) scan(text []byte, found func(*output)) {
	s, rows, shift, shallow := int32(0), a.rows, a.shift&31, a.shallow
	for _, c := range text {
		if s < shallow {
			s = rows[s<<shift+int32(a.class[c])]
		} else {
			s = a.step(s, a.class[c])
		}
		if s >= reports {
			s -= reports
			for o := a.states[s].output; o != 0; o = a.outputs[o].next {
				found(&a.outputs[o])
			}
		}
	}
}
