// Package terminal prints evidence so that it stays text, and shows progress.
package terminal

import (
	"fmt"
	"strings"
	"unicode"
)

// Steers reports whether r can move a cursor or reorder the text around it.
func Steers(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Safe spells out every character that could move the cursor, reorder the line or hide in it.
func Safe(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r' || r == '\t':
			out.WriteByte(' ')
		case Steers(r) || unicode.Is(unicode.Cf, r):
			fmt.Fprintf(&out, "<U+%04X>", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
