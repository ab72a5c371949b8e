package sigma

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These bytes never occur in UTF-8, so they can mark wildcards and the two ends of a value.
const (
	anyRun    = "\xfc"
	anyChar   = "\xfd"
	textStart = "\xfe"
	textEnd   = "\xff"
)

// pattern is a Sigma string with its escapes resolved and its wildcards replaced by anyRun and anyChar.
type pattern string

func parsePattern(text string) pattern {
	text = strings.ToValidUTF8(text, string(utf8.RuneError))
	if !strings.Contains(text, "*") && !strings.Contains(text, "?") && !strings.Contains(text, `\\`) {
		return pattern(text)
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`*?\`, text[i+1]) >= 0:
			i++
			out = append(out, text[i])
		case c == '*':
			out = append(out, anyRun...)
		case c == '?':
			out = append(out, anyChar...)
		default:
			out = append(out, c)
		}
	}
	return pattern(out)
}

func (p pattern) hasWildcard() bool {
	return strings.Contains(string(p), anyRun) || strings.Contains(string(p), anyChar)
}

// needle gives the longest literal that a match must hold, and whether finding it is the whole test.
func (p pattern) needle() (longest string, decisive bool) {
	start, end := textStart, textEnd
	if strings.HasPrefix(string(p), anyRun) {
		start = ""
	}
	if strings.HasSuffix(string(p), anyRun) {
		end = ""
	}
	anchored := start + string(p) + end
	pieces := 0
	for piece := range strings.SplitSeq(strings.ReplaceAll(anchored, anyChar, anyRun), anyRun) {
		if piece != "" {
			pieces++
		}
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	if longest == "" {
		longest = textStart
	}
	return longest, pieces <= 1 && !strings.Contains(anchored, anyChar)
}

// matches compares the whole of text with p.
func (p pattern) matches(text []byte) bool {
	rest := string(p)
	retry, retryText, starred := "", text, false
	for {
		switch {
		case rest == "" && len(text) == 0, rest == anyRun:
			return true
		case strings.HasPrefix(rest, anyRun):
			rest = rest[1:]
			retry, retryText, starred = rest, text, true
			continue
		case len(text) > 0 && strings.HasPrefix(rest, anyChar):
			_, size := utf8.DecodeRune(text)
			rest, text = rest[1:], text[size:]
			continue
		case len(text) > 0 && rest != "" && rest[0] == text[0]:
			rest, text = rest[1:], text[1:]
			continue
		case !starred || len(retryText) == 0:
			return false
		}
		_, skip := utf8.DecodeRune(retryText)
		if retry[0] < anyRun[0] {
			next := bytes.IndexByte(retryText[skip:], retry[0])
			if next < 0 {
				return false
			}
			skip += next
		}
		retryText = retryText[skip:]
		rest, text = retry, retryText
	}
}

// folding says which differences between two texts do not count.
type folding struct{ letterCase, dashes bool }

var dashes = []string{"-", "/", "\u2013", "\u2014", "\u2015"}

func (f folding) ascii(c byte) byte {
	if f.letterCase && c >= 'A' && c <= 'Z' {
		return c + ('a' - 'A')
	}
	if f.dashes && c == '/' {
		return '-'
	}
	return c
}

func (f folding) rune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return rune(f.ascii(byte(r)))
	case f.dashes && r >= '\u2013' && r <= '\u2015':
		return '-'
	case f.letterCase:
		return unicode.ToLower(unicode.ToUpper(r))
	}
	return r
}

func (f folding) append(dst, text []byte) []byte {
	dst = slices.Grow(dst, len(text))
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			dst, i = append(dst, f.ascii(c)), i+1
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		dst, i = utf8.AppendRune(dst, f.rune(r)), i+size
	}
	return dst
}

func (f folding) pattern(p pattern) pattern {
	out := make([]byte, 0, 256) // most fit, and then it is not allocated
	for i, r := range string(p) {
		if p[i] >= anyRun[0] {
			out = append(out, p[i])
		} else {
			out = utf8.AppendRune(out, f.rune(r))
		}
	}
	return pattern(out)
}

// commonplace is text that most events hold, however long it is.
const commonplace = textStart + `c:\windows\system32\svchost.exe` + textEnd + textStart + `c:\program files (x86)\microsoft\.dll` +
	textEnd +
	textStart + `c:\users\appdata\local\` + textStart + `nt authority\system` + textEnd

// likelihood is a rough guess at how often ordinary text holds one of the literals.
func likelihood(literals ...string) (sum float64) {
	for _, literal := range literals {
		if n := float64(min(len(literal), 16)); strings.Contains(commonplace, literal) {
			sum += 1 / n
		} else {
			sum += 1 / (n * n * n * n)
		}
	}
	return sum
}
