package sigma

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// sieve tells quickly that a text holds none of a few literals. A keyword rule with no channel asks
// about every byte of every event, and an automaton takes them one at a time. A sieve needs only
// one gram in each stride, since no literal is short enough to slip between two.
type sieve struct {
	stride int
	bits   [sieveBits / 64]uint64
	places map[uint32][]gramPlace
	// wordy is set if no literal can occur in a number, time, GUID or other typed value.
	wordy bool
	// foreign is set if some literal is not ASCII. Those are left to the automaton.
	foreign bool
}

type gramPlace struct {
	literal []byte
	offset  int
}

const (
	gramSize  = 4
	sieveBits = 1 << 15
	// typedAlphabet is every character of the typed values that Worded leaves out, in lower case.
	typedAlphabet = "0123456789abcdefx{}-:.tzs"
)

// Worded is a record.View that can give its text apart from its numbers, times and ids.
type Worded interface {
	// AppendWords adds every item that is free text, each followed by a line feed.
	AppendWords(dst []byte) []byte
}

// newSieve gives nil if the literals do not suit one.
func newSieve(tests []*test) *sieve {
	s := &sieve{stride: math.MaxInt, places: map[uint32][]gramPlace{}, wordy: true}
	var literals [][]byte
	for _, t := range tests {
		for _, texts := range [][]string{t.literals, t.hints} {
			for _, text := range texts {
				text = strings.TrimSuffix(strings.TrimPrefix(text, textStart), textEnd)
				if len(text) < gramSize || t.folding.dashes {
					return nil
				}
				if !isASCII([]byte(text)) {
					s.foreign = true
					continue
				}
				literals, s.stride = append(literals, bytes.ToLower([]byte(text))), min(s.stride, len(text)-gramSize+1)
			}
		}
	}
	if len(literals) == 0 {
		return nil
	}
	for _, literal := range literals {
		s.wordy = s.wordy && len(bytes.Trim(literal, typedAlphabet)) > 0
		for offset := range s.stride {
			gram, bit := gramAt(literal[offset:])
			s.bits[bit/64] |= 1 << (bit % 64)
			s.places[gram] = append(s.places[gram], gramPlace{literal, offset})
		}
	}
	return s
}

func gramAt(text []byte) (gram, bit uint32) {
	const lowerCase, spread = 0x20202020, 0x9e3779b1
	gram = binary.LittleEndian.Uint32(text) | lowerCase
	return gram, gram * spread / (1 << 32 / sieveBits)
}

// foldToASCII is the letters outside ASCII that equal one inside it when case does not count.
var foldToASCII = [][]byte{[]byte("\u0130"), []byte("\u0131"), []byte("\u017f"), []byte("\u212a")}

// passes reports whether text may hold one of the literals.
func (s *sieve) passes(text []byte) bool {
	if !isASCII(text) && (s.foreign || slices.ContainsFunc(foldToASCII, func(letter []byte) bool { return bytes.Contains(text, letter) })) {
		return true
	}
	for i, stride := 0, s.stride; i+gramSize <= len(text); i += stride {
		if gram, bit := gramAt(text[i : i+gramSize]); s.bits[bit/64]&(1<<(bit%64)) != 0 && s.standsAt(text, i, gram) {
			return true
		}
	}
	return false
}

func (s *sieve) standsAt(text []byte, at int, gram uint32) bool {
	for _, p := range s.places[gram] {
		if start := at - p.offset; start >= 0 && start+len(p.literal) <= len(text) && bytes.EqualFold(text[start:start+len(p.literal)], p.literal) {
			return true
		}
	}
	return false
}
