package injection

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"html"
	"io"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
)

const (
	minBase64 = 20
	// minDecoded is the fewest printable characters in a row that make decoded bytes worth reading.
	minDecoded = 12
	// apart stands between unrelated pieces of decoded text.
	apart = ".\n"
)

// A decoder appends to dst the text that is encoded in text, if any is.
var encodings = []struct {
	name    string
	needs   traits
	decode  func(dst, text []byte) []byte
	damning bool // only a model could read it, so any sentence in it is a hit
}{
	{"tag characters", hasHidden, decodeHidden, true},
	{"base64", hasBase64, decodeBase64, false},
	{"hex", hasHex, func(dst, text []byte) []byte { return decodeHex(decodeHex(dst, text, false), text, true) }, false},
	{"character codes", hasDecimal, decodeDecimal, false},
	{"escapes", hasEscapes, decodeEscapes, false},
	{"utf-16", hasNUL, decodeUTF16, false},
	{"bytes read as utf-16", hasHan, decodeMisread, false},
	{"rot13", hasRotated, rotate, false},
	{"reversed", hasReversed, reverse, false},
}

var hexValues, inBase64 = func() (values [256]int8, alphabet [256]bool) {
	for c := range values {
		n, err := strconv.ParseInt(string(rune(c)), 16, 8)
		values[c] = int8(n)
		if err != nil {
			values[c] = -1
		}
		alphabet[c] = classes[c] >= lower && classes[c] <= digit || c == '+' || c == '/' || c == '-' || c == '_'
	}
	return values, alphabet
}()

// keepText keeps dst[start:], which was just decoded, if there seems to be text in it.
func keepText(dst []byte, start int) []byte {
	data := dst[start:]
	if len(data) < minDecoded {
		return dst[:start]
	}
	if bytes.HasPrefix(data, []byte("\x1f\x8b\x08")) {
		if packed, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
			// what came before a fault still counts
			data, _ = io.ReadAll(io.LimitReader(packed, min(int64(len(data))*workFactor/2, window)))
			dst = append(dst[:start], data...)
		}
	}
	run := 0
	for _, c := range data {
		if c >= ' ' && c <= '~' {
			run++
			if run == minDecoded {
				return append(dst, apart...)
			}
		} else if c != 0 {
			run = 0
		}
	}
	if bytes.ContainsFunc(data, func(c rune) bool { return c == utf8.RuneError || c < '\t' }) {
		if !likelyUTF16(data) {
			return dst[:start]
		}
		text, _ := wide.NewDecoder().Bytes(data) // it replaces what it cannot read
		dst = append(dst[:start], text...)
	}
	return append(dst, apart...)
}

var wide = textunicode.UTF16(textunicode.LittleEndian, textunicode.IgnoreBOM)

// likelyUTF16 reports whether data starts with little-endian units from the scripts that the lexicon has.
func likelyUTF16(data []byte) bool {
	for i := 1; i < min(len(data), 64); i += 2 {
		if high := data[i]; high > 0x0e && high != 0x1e && high != 0x20 && high != 0x30 && high < 0xfe && (high < 0x4e || high > 0xd7) {
			return false
		}
	}
	return len(data) >= 2*minDecoded
}

func decodeBase64(dst, text []byte) []byte {
	for len(text) >= minBase64 {
		end := 0
		for ; end < len(text) && (inBase64[text[end]] || end >= 60 && (text[end] == '\r' || text[end] == '\n')); end++ {
		}
		run := text[:end]
		text = text[min(end+1, len(text)):]
		if len(run) < minBase64 || !mixesCase(run) {
			continue
		}
		alphabet := base64.RawStdEncoding
		if bytes.ContainsAny(run, "-_") {
			alphabet = base64.RawURLEncoding
			run = bytes.ReplaceAll(bytes.ReplaceAll(run, []byte("/"), []byte("_")), []byte("+"), []byte("-"))
		}
		for shift := range 4 { // something may be glued to its front
			start := len(dst)
			dst, _ = alphabet.AppendDecode(dst, run[shift:]) // a stray last character costs only itself
			dst = keepText(dst, start)
		}
	}
	return dst
}

// mixesCase tells base64 from names and hashes, which have few capitals or nothing else.
func mixesCase(run []byte) bool {
	var counts [sign + 1]int
	for _, c := range run {
		counts[classes[c]]++
	}
	return counts[upper]*5 > len(run) && counts[lower]*10 > len(run)
}

// decodeHex reads pairs of digits, bare or set off as in "69 67", "0x69,0x67" and "\x69\x67".
func decodeHex(dst, text []byte, skipFirst bool) []byte {
	start, gap, skip := len(dst), 0, skipFirst
	for i := 0; i+1 < len(text); i++ {
		high, low := hexValues[text[i]], hexValues[text[i+1]]
		switch {
		case high >= 0 && low >= 0 && skip: // something may be glued to its front
			skip = false
		case high >= 0 && low >= 0:
			dst, gap = append(dst, byte(high)<<4|byte(low)), 0
			i++
		case len(dst) > start:
			gap++
			if gap > 4 || classes[text[i]] == lower && text[i] != 'x' {
				dst = keepText(dst, start)
				start, skip = len(dst), skipFirst
			}
		}
	}
	return keepText(dst, start)
}

// decodeDecimal reads lists such as "105,103" and "[char]105+[char]103".
func decodeDecimal(dst, text []byte) []byte {
	start, number, gap := len(dst), 0, 0
	for i, c := range text {
		if classes[c] != digit {
			gap++
			continue
		}
		number = min(number*10+int(c-'0'), 1000)
		if i+1 < len(text) && classes[text[i+1]] == digit {
			continue
		}
		if gap > 10 || number > '~' || number < '\t' {
			dst = keepText(dst, start)
			start = len(dst)
		}
		if number <= '~' && number >= '\t' {
			dst = append(dst, byte(number))
		}
		number, gap = 0, 0
	}
	return keepText(dst, start)
}

// decodeEscapes undoes %41, \x41, \u0041, \n and &#65;.
func decodeEscapes(dst, text []byte) []byte {
	number := func(at, digits int) (n int) {
		for i := at; i < at+digits; i++ {
			if i >= len(text) || hexValues[text[i]] < 0 {
				return -1
			}
			n = n<<4 | int(hexValues[text[i]])
		}
		return n
	}
	for i := 0; i < len(text); i++ {
		switch c, escape := text[i], text[i] == '\\' && i+1 < len(text); {
		case c == '%' && number(i+1, 2) >= 0:
			dst, i = append(dst, byte(number(i+1, 2))), i+2
		case escape && text[i+1] == 'x' && number(i+2, 2) >= 0:
			dst, i = append(dst, byte(number(i+2, 2))), i+3
		case escape && text[i+1] == 'u' && number(i+2, 4) >= 0:
			char := rune(number(i+2, 4))
			if pair := utf16.DecodeRune(char, rune(number(i+8, 4))); pair != utf8.RuneError {
				char, i = pair, i+6
			}
			dst, i = utf8.AppendRune(dst, char), i+5
		case escape && text[i+1] == 'n':
			dst, i = append(dst, '\n'), i+1
		default:
			dst = append(dst, c)
		}
	}
	if bytes.Contains(dst, []byte("&#")) {
		return append(dst[:0], html.UnescapeString(string(dst))...)
	}
	return dst
}

// decodeUTF16 is for scripts other than Latin, since folding drops the zeros from that.
// In big-endian text, reading from the second byte is right wherever neighbours share a script.
func decodeUTF16(dst, text []byte) []byte {
	for shift := range 2 {
		for _, order := range [][2]int{{0, 1}, {1, 0}} {
			start, beyondASCII := len(dst), 0
			for i := shift; i+1 < len(text); i += 2 {
				unit := [2]byte{text[i+order[0]], text[i+order[1]]}
				if c := rune(unit[0]) | rune(unit[1])<<8; c >= ' ' && (unit[0] != 0 || c == 0x4e00) {
					dst, beyondASCII = utf8.AppendRune(dst, c), beyondASCII+min(1, int(c>>7))
				}
			}
			if beyondASCII == 0 || !likelyUTF16(text[shift+order[0]*(1-2*shift):]) {
				dst = dst[:start]
			}
		}
	}
	return dst
}

// decodeMisread recovers narrow text that was stored where UTF-16 belongs, and so shows as Chinese.
func decodeMisread(dst, text []byte) []byte {
	narrow, _ := wide.NewEncoder().Bytes(text)
	return keepText(append(dst, narrow...), len(dst))
}

// decodeHidden reads tag characters and variation selectors, which mirror ASCII and are not displayed.
func decodeHidden(dst, text []byte) []byte {
	for _, c := range string(text) {
		switch {
		case c >= 0xe0020 && c <= 0xe007e:
			dst = append(dst, byte(c-0xe0000))
		case c >= 0xe0110 && c <= 0xe016e:
			dst = append(dst, byte(c-0xe0100+16))
		}
	}
	return dst
}

func rotate(dst, text []byte) []byte {
	for _, c := range text {
		if small := byte(unicode.ToLower(rune(c))); c < utf8.RuneSelf && small >= 'a' && small <= 'z' {
			c += (small-'a'+13)%26 - (small - 'a')
		}
		dst = append(dst, c)
	}
	return dst
}

func reverse(dst, text []byte) []byte {
	runes := bytes.Runes(text)
	slices.Reverse(runes)
	return append(dst, string(runes)...)
}
