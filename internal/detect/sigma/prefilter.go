package sigma

import (
	"bytes"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/needle"
)

// prefilter tells quickly that a text holds none of a few literals. A keyword rule with no channel asks about
// every byte of every event, and an automaton takes them one at a time.
type prefilter struct {
	literals needle.Prefilter
	// wordy is set if no literal can occur in a number, time, GUID or other typed value.
	wordy bool
	// foreign is set if some literal is not ASCII. Those are left to the automaton.
	foreign bool
}

const (
	// A shorter literal would have every byte looked at after all.
	shortestLiteral = 4
	// typedAlphabet is every character of the typed values that Worded leaves out, in lower case.
	typedAlphabet = "0123456789abcdefx{}-:.tzs"
)

// Worded is a record.View that can give its text apart from its numbers, times and ids.
type Worded interface {
	// AppendWords adds every item that is free text, each followed by a line feed.
	AppendWords(dst []byte) []byte
}

// newPrefilter gives nil if the literals do not suit one.
func newPrefilter(tests []*test) *prefilter {
	p := &prefilter{wordy: true}
	var literals []string
	for _, t := range tests {
		for _, text := range slices.Concat(t.literals, t.hints) {
			text = strings.TrimSuffix(strings.TrimPrefix(text, textStart), textEnd)
			switch {
			case len(text) < shortestLiteral || t.folding.dashes:
				return nil
			case !isASCII([]byte(text)):
				p.foreign = true
			default:
				text = strings.ToLower(text)
				literals, p.wordy = append(literals, text), p.wordy && strings.Trim(text, typedAlphabet) != ""
			}
		}
	}
	if len(literals) == 0 {
		return nil
	}
	p.literals.Set(literals)
	return p
}

// foldToASCII is the letters outside ASCII that equal one inside it when case does not count.
var foldToASCII = [][]byte{[]byte("\u0130"), []byte("\u0131"), []byte("\u017f"), []byte("\u212a")}

// passes reports whether text may hold one of the literals.
func (p *prefilter) passes(text []byte) bool {
	holds := func(letter []byte) bool { return bytes.Contains(text, letter) }
	if !isASCII(text) && (p.foreign || slices.ContainsFunc(foldToASCII, holds)) {
		return true
	}
	return p.literals.Find(text, func(int, int) bool { return true })
}
