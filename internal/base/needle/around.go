package needle

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Reach is how many characters Around goes on each side.
const Reach = 256

// Margin is how many bytes Around needs on each side, where the file has them.
const Margin = 2 * (Reach + 1)

// Around widens data[start:end] to the printable string that it is part of. It gives "" if those bytes are no text.
// A string that runs past Reach is cut between tokens, so that 10.0.0.15 never reads as 10.0.0.1.
func Around(data []byte, start, end int, wide bool) (text string, from, to int) {
	step := 1
	if wide {
		step = 2
	}
	if (end-start)%step != 0 || !isText(decode(data[start:end], wide)) {
		return "", start, end
	}
	// Past the hit only Latin-1 counts: most pairs of other bytes are some character too.
	at := func(i int) rune {
		switch {
		case i < 0 || i+step > len(data):
			return 0
		case wide && data[i+1] == 0, !wide && data[i] < utf8.RuneSelf:
			return rune(data[i])
		}
		return 0
	}
	extent := func(first, direction int) (n int) {
		clean := Reach
		for ; ; n++ {
			r := at(first + n*direction)
			if r != '\t' && !unicode.IsPrint(r) {
				return n * step
			}
			if strings.ContainsRune(" \t\"'<>|,;()[]{}=&", r) {
				clean = n
			}
			if n == Reach {
				return clean * step
			}
		}
	}
	from, to = start-extent(start-step, -step), end+extent(end, step)
	return decode(data[from:to], wide), from, to
}

func isText(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) })
}

func decode(data []byte, wide bool) string {
	if !wide {
		return string(data)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}
