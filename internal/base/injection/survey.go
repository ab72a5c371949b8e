package injection

import (
	"strings"
	"unicode/utf8"
)

// traits is what one quick pass sees in a text. It says which decoders are worth running.
type traits uint16

const (
	hasLetters traits = 1 << iota
	hasBase64
	hasHex
	hasDecimal
	hasEscapes
	hasNUL
	hasHidden
	hasHan
	hasRotated
	hasReversed
	hasOpener // of a marker
)

// surveyed tells survey what to do with each byte. Branching on every byte would be slower.
var surveyed = func() (table [256]struct {
	// These are 0 or 1, apart from the masks, which keep a count or clear it.
	hex, six, beyondHex uint8
	keepRun, keepHex    int8
	// telling is set if the byte may show a trait together with its neighbours.
	telling bool
	has     traits
}) {
	for c := range table {
		s := &table[c]
		s.keepHex, s.telling = -1, strings.IndexByte("1%&\\\xf3", byte(c)) >= 0
		switch {
		case hexValues[c] >= 0:
			s.hex = 1
			if c|1 == '7' {
				s.six = 1
			}
		case inBase64[c] && classes[c] != separator && c != 'x':
			s.beyondHex, s.keepHex = 1, 0
		case c == 0:
			s.has = hasNUL
		case c >= 0xe6 && c <= 0xe7:
			s.has = hasHan | hasLetters
		case c >= utf8.RuneSelf && c != 0xf3:
			s.has = hasLetters
		}
		if inBase64[c] {
			s.keepRun = -1
		}
		if opensMarker[c] {
			s.has |= hasOpener
		}
	}
	return table
}()

func survey(text []byte) (has traits) {
	// Letters have the codes 6x and 7x in hex, and mostly 10x and 11x in decimal.
	var run, beyondHex, inHex, sixes, hundreds, base64Over, hexOver int
	for i, c := range text {
		s := &surveyed[c]
		run, beyondHex, has = (run+1)&int(s.keepRun), beyondHex+int(s.beyondHex), has|s.has
		inHex, sixes = (inHex+int(s.hex))&int(s.keepHex), (sixes+int(s.six))&int(s.keepHex)
		// These turn negative once a count passes its limit. A GUID has 32 digits, and a SHA-1 40.
		base64Over, hexOver = base64Over|(minBase64-1-run), hexOver|(40-inHex)|(minDecoded-1-sixes)
		if !s.telling {
			continue
		}
		var next byte
		if i+1 < len(text) {
			next = text[i+1]
		}
		switch {
		case c == '1':
			if next|1 == '1' && i > 0 && i+3 < len(text) && classes[text[i-1]] != digit && classes[text[i+3]] != digit {
				hundreds++
			}
		case c == '%' && hexValues[next] >= 0, c == '&' && next == '#', c == '\\' && (next == 'n' || next == 'u' || next == 'x'):
			has |= hasEscapes
		case c == 0xf3 && next == 0xa0:
			has |= hasHidden
		case c == 0xf3:
			has |= hasLetters
		}
	}
	if beyondHex >= 3 {
		has |= hasLetters
		if base64Over < 0 {
			has |= hasBase64
		}
	}
	if hexOver < 0 {
		has |= hasHex
	}
	if hundreds >= minDecoded/2 {
		has |= hasDecimal
	}
	return has
}
