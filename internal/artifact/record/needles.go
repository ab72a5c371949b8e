package record

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Needles gives texts of which a record's JSON, with its ASCII letters in lower case, holds one if a value holds text, which is in
// lower case. That is its longest run of ASCII or, where that is short, a few other letters in each of their cases.
func Needles(text string) []string {
	longestWithout := func(outside func(rune) bool) string {
		return slices.MaxFunc(append(strings.FieldsFunc(text, outside), ""), func(a, b string) int { return len(a) - len(b) })
	}
	const telling, letters = 8, 4
	ascii := longestWithout(func(r rune) bool { return r < ' ' || r > '~' })
	others := []rune(longestWithout(func(r rune) bool { return r <= '~' || !unicode.IsPrint(r) }))
	if len(ascii) >= telling || len(others) == 0 || len(others) < letters && len(ascii) > len(string(others)) {
		return []string{cmp.Or(escapes.Replace(ascii), `"`)} // every field has a quote
	}
	spellings := []string{""}
	for _, r := range others[:min(len(others), letters)] {
		var longer []string
		for _, spelling := range spellings {
			longer = append(longer, spelling+string(r))
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				longer = append(longer, spelling+string(other))
			}
		}
		spellings = longer
	}
	return spellings
}
