// Package dfa tells whether a regular expression matches, at one table look-up a byte.
//
// Package regexp tries every alternative at every byte, some fifty times as slowly. Here each set of alternatives that a text
// reaches is worked out once and becomes a state. What that does not suit is left to regexp, so the answers are always its own.
package dfa

import (
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

const (
	// maxBytes bounds one expression's states, which a count such as .{0,300} can multiply without end.
	maxBytes = 2 << 20
	// maxInstructions keeps the number of each a valid rune.
	maxInstructions = 50_000
	endOfText       = -1
)

// Regexp is a compiled expression. It is safe for concurrent use.
type Regexp struct {
	program *syntax.Prog
	slow    func() *regexp.Regexp
	// class is the same for bytes that no instruction tells apart. Class 0 is for those beyond ASCII, and the last for the text's end.
	class   [256]uint8
	classes int
	start   func() *state

	mu     sync.Mutex
	states map[place]*state
	bytes  int
}

// place is the instructions that wait for the next character, each as a rune, and what sort of character came last.
type place struct {
	waiting string
	last    rune
}

type state struct {
	place
	next []atomic.Pointer[state] // by class
}

// The search ends in one of these, which alone have no next.
var matched, failed, givenUp = new(state), new(state), new(state)

// MustCompile takes the syntax of package regexp, and panics as that does. Most of the work waits for the first text.
func MustCompile(expression string) *Regexp {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		panic(err)
	}
	re := &Regexp{states: map[place]*state{}}
	re.slow = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	re.start = sync.OnceValue(func() *state {
		re.program, _ = syntax.Compile(parsed.Simplify()) // it has no errors to give
		if len(re.program.Inst) > maxInstructions {
			return givenUp
		}
		re.classify()
		return re.stateAt(place{last: endOfText})
	})
	return re
}

func (re *Regexp) classify() {
	distinct := map[string]*syntax.Inst{}
	for i := range re.program.Inst {
		if in := &re.program.Inst[i]; in.Op >= syntax.InstRune {
			distinct[string(append([]rune{rune(in.Arg)}, in.Rune...))] = in
		}
	}
	tests, classes := slices.Collect(maps.Values(distinct)), map[string]uint8{}
	for c := range rune(utf8.RuneSelf) {
		takers := []rune{sortOf(c)}
		for i, in := range tests {
			if in.MatchRune(c) {
				takers = append(takers, rune(i))
			}
		}
		if classes[string(takers)] == 0 {
			classes[string(takers)] = uint8(len(classes) + 1)
		}
		re.class[c] = classes[string(takers)]
	}
	re.classes = len(classes) + 2
}

// sortOf gives a character that \b, ^ and $ treat as they do c.
func sortOf(c rune) rune {
	switch {
	case c == '\n':
		return c
	case syntax.IsWordChar(c):
		return 'a'
	}
	return ' '
}

// Match reports whether text holds a match.
func (re *Regexp) Match(text []byte) bool {
	end := run(re, text)
	return end == matched || end == givenUp && re.slow().Match(text)
}

// MatchString is Match for a string.
func (re *Regexp) MatchString(text string) bool {
	end := run(re, text)
	return end == matched || end == givenUp && re.slow().MatchString(text)
}

// FindStringSubmatch is that of package regexp, which is asked only about a text that may match.
func (re *Regexp) FindStringSubmatch(text string) []string {
	if run(re, text) == failed {
		return nil
	}
	return re.slow().FindStringSubmatch(text)
}

// FindAllStringSubmatch is that of package regexp, likewise.
func (re *Regexp) FindAllStringSubmatch(text string, most int) [][]string {
	if run(re, text) == failed {
		return nil
	}
	return re.slow().FindAllStringSubmatch(text, most)
}

// ReplaceAllString is that of package regexp, likewise.
func (re *Regexp) ReplaceAllString(text, replacement string) string {
	if run(re, text) == failed {
		return text
	}
	return re.slow().ReplaceAllString(text, replacement)
}

func run[Text string | []byte](re *Regexp, text Text) *state {
	s := re.start()
	for i := 0; i < len(text) && s.next != nil; i++ {
		class := re.class[text[i]]
		next := s.next[class].Load()
		if next == nil {
			next = re.learn(s, int(class), rune(text[i]))
		}
		s = next
	}
	if s.next == nil {
		return s
	} else if end := s.next[re.classes-1].Load(); end != nil {
		return end
	}
	return re.learn(s, re.classes-1, endOfText)
}

func (re *Regexp) learn(from *state, class int, c rune) *state {
	re.mu.Lock()
	defer re.mu.Unlock()
	next := givenUp
	if class > 0 && re.bytes < maxBytes {
		next = re.step(from.place, c)
	}
	from.next[class].Store(next)
	return next
}

// step runs the waiting instructions, and a new attempt from the start, up to and over c.
func (re *Regexp) step(from place, c rune) *state {
	context := syntax.EmptyOpContext(from.last, c)
	seen := make([]bool, len(re.program.Inst))
	var waiting []rune
	for todo := append([]rune(from.waiting), rune(re.program.Start)); len(todo) > 0; {
		number := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if seen[number] {
			continue
		}
		seen[number] = true
		switch in := &re.program.Inst[number]; in.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, rune(in.Out), rune(in.Arg))
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, rune(in.Out))
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(in.Arg)&^context == 0 {
				todo = append(todo, rune(in.Out))
			}
		case syntax.InstFail:
		default:
			if in.MatchRune(c) {
				waiting = append(waiting, rune(in.Out))
			}
		}
	}
	isAnchored := re.program.StartCond()&syntax.EmptyBeginText != 0
	if c == endOfText || isAnchored && len(waiting) == 0 {
		return failed
	}
	slices.Sort(waiting)
	return re.stateAt(place{string(slices.Compact(waiting)), sortOf(c)})
}

func (re *Regexp) stateAt(p place) *state {
	if re.states[p] == nil {
		re.states[p] = &state{p, make([]atomic.Pointer[state], re.classes)}
		const overhead = 100
		re.bytes += overhead + len(p.waiting) + 8*re.classes
	}
	return re.states[p]
}
