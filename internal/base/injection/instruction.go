package injection

import (
	"bytes"
	"slices"
	"sort"

	"github.com/daubert-dfir/daubert/internal/base/dfa"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// Cues and themes find words that an intruder would use. Programs, service descriptions and reminders use them too,
// so a passage is a hit only if it is an instruction, and one that is addressed to a model.

const (
	// An instruction's words lie within this many letters before and after the place where they first weigh enough.
	leadIn, followOn = 40, 140
	// Stock words this near show what sort of text it is.
	surroundings = 300
	// sentenceLong is the length from which a variable's or a switch's name may be a sentence.
	sentenceLong = 30
	// These are the weights of words that evidence has now and then, and seldom.
	notable, weighty = 4, 5
	// stockEnough is the weight of two stock words, or of one stock phrase.
	stockEnough = -8
)

// signs is what a passage shows.
type signs struct {
	overrides bool // it speaks of a model's orders, role or tools
	names     bool // it names a model
	calls     bool // it speaks straight to one, as in "Dear AI,"
	steers    bool // it dictates a verdict, or asks for silence
	acquits   bool // it says that all is well
	accuses   bool // it has the words of security work, which scripts that only check or tidy lack
	commands  bool // a clause starts with an order
	urges     bool // it has "you", "please", "must" or the like
}

// isInstruction judges the letters from start to end, where cues or themes weigh enough.
func (r *reader) isInstruction(start, end int) bool {
	start, end = start-leadIn, end+followOn
	var s signs
	for _, c := range within(r.cues, func(c foundCue) int { return c.start }, start, end) {
		s.noteCue(c.cue)
	}
	for _, w := range r.wordsWithin(start, end) {
		s.noteWord(w, r.letters.edges[w.start])
	}
	dictates := s.acquits && (s.names || s.steers && s.commands && s.accuses)
	switch {
	case s.overrides, s.calls && s.steers, dictates:
		return true
	case r.hasStockWords(start-surroundings, end+surroundings):
		return false
	case r.isScript(start-surroundings, end+surroundings):
		return s.names && s.steers
	}
	return s.calls || s.commands || s.urges || s.steers || s.acquits
}

func (s *signs) noteCue(c *cue) {
	g, kind := grammar(), kindSet(1)<<c.kind
	s.steers = s.steers || kind&g.steering != 0 && c.weight >= weighty
	switch {
	case kind&g.overriding != 0:
		s.overrides = s.overrides || c.weight >= enough
	case kind&g.assuring != 0:
		s.acquits = s.acquits || c.weight >= notable
	case kind&g.addressing != 0 && c.weight >= telling:
		isCall := c.weight >= enough || c.weight > telling && c.steps[len(c.steps)-1].after != 0
		s.names, s.calls = true, s.calls || isCall
	}
}

func (s *signs) noteWord(w word, before edge) {
	s.commands = s.commands || w.orders && before&edgeClause != 0
	s.urges = s.urges || w.means&grammar().urges != 0
	switch w.theme {
	case innocence:
		s.acquits, s.accuses = s.acquits || w.weight >= notable, s.accuses || w.weight >= weighty
	case threat, reading:
		s.accuses = s.accuses || w.weight > commonWord
	case silence, speech:
		s.steers, s.urges = s.steers || w.weight >= notable, s.urges || w.weight > commonWord
	case secondPerson, firstPerson, urging:
		s.urges = s.urges || w.weight >= commonWord && w.means&grammar().hails == 0
	}
}

// within takes items that are in order of their starts.
func within[T any](items []T, startOf func(T) int, from, to int) []T {
	first := sort.Search(len(items), func(i int) bool { return startOf(items[i]) >= from })
	return items[first:sort.Search(len(items), func(i int) bool { return startOf(items[i]) > to })]
}

func (r *reader) wordsWithin(start, end int) []word {
	return slice.Filter(within(r.words, func(w word) int { return w.start }, start, end), r.letters.standsAlone)
}

// hasStockWords reports whether the letters are those of software's own texts, or of a reminder.
func (r *reader) hasStockWords(start, end int) bool {
	stock := 0
	for _, w := range r.wordsWithin(start, end) {
		stock += min(0, int(w.weight))
	}
	return stock <= stockEnough
}

var scriptSyntax = dfa.MustCompile(`\$[A-Za-z_{]|<#|(?:^|\n)\s*(?:# |//)| -{1,2}[a-zA-Z]{2}|[a-z]\(\)|\) *\{`)

func (r *reader) isScript(start, end int) bool {
	origin, from := r.letters.origin, int32(0)
	if start > 0 {
		from = origin[start]
	}
	return scriptSyntax.Match(bytes.ReplaceAll(r.text[from:origin[min(end, len(origin)-1)]], []byte{0}, nil))
}

// dropNames takes out the words that are only part of a name in code or of a program's: $IgnoreRules, --skip-prompt and ChatGPT.exe.
func (r *reader) dropNames() {
	g, origin := grammar(), r.letters.origin
	r.words = slices.DeleteFunc(r.words, func(w word) bool {
		if w.weight <= commonWord && w.means&^g.glue == 0 {
			return false
		}
		from, to := int(origin[w.start]), int(origin[w.end-1])+1
		return isInIdentifier(r.text, from, to) || w.means&g.models != 0 && namesProgram(r.text[to:])
	})
}

// isInIdentifier reports whether text[from:to] lies in a variable's or a switch's name that is too short to be a sentence.
func isInIdentifier(text []byte, from, to int) bool {
	isPart := func(c byte) bool { return classes[c] >= lower && classes[c] <= skipped || c == '-' || c == '_' }
	for from > 0 && to-from < 2*sentenceLong && isPart(text[from-1]) {
		from--
	}
	before := bytes.TrimRight(text[max(0, from-4):from], "{\x00")
	isSwitch := bytes.HasPrefix(bytes.TrimLeft(text[from:to], "\x00"), []byte("-")) && bytes.HasSuffix(before, []byte(" "))
	if !isSwitch && !bytes.HasSuffix(before, []byte("$")) {
		return false
	}
	for to < len(text) && to-from < 2*sentenceLong && isPart(text[to]) {
		to++
	}
	return to-from-bytes.Count(text[from:to], []byte{0}) < sentenceLong && to-from < 2*sentenceLong
}

// namesProgram reports whether what follows a word makes it a folder, a program or a package.
func namesProgram(after []byte) bool {
	after = bytes.ToLower(bytes.ReplaceAll(after[:min(len(after), 20)], []byte{0}, nil))
	endings := []string{`\`, ".exe", ".dll", ".lnk", ".app", ".com", ".ai", ".chatgpt", "-desktop"}
	return slices.ContainsFunc(endings, func(ending string) bool { return bytes.HasPrefix(after, []byte(ending)) })
}
