package injection

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// letters is text without case, accents, separators or invisible characters, so that neither
// "i g n o r e" nor "ig^nore" hides a word. What stood between the letters is kept in edges.
type letters struct {
	text   []byte
	edges  []edge  // edges[i] is what comes before text[i], and there is one more at the end
	origin []int32 // where text[i] came from
	folded map[rune]string
}

type edge uint8

const (
	edgeWord   edge = 1 << iota // a word may start or end here
	edgeLoose                   // words run together here, so a long one may
	edgeSpace                   // a space, or what stands for one in a name
	edgeClause                  // a clause may start here
	edgeCall                    // a colon or comma, as after the name of whoever is spoken to
	edgeStop                    // a sentence or statement ends here
	edgeCode                    // a symbol that code has between words and prose has not
	edgePath                    // a backslash

	// edgeNoise is a control character, or a byte that is not text.
	edgeNoise = edgeClause | edgeCode | edgePath
)

var separators = func() (table [utf8.RuneSelf]edge) {
	for symbols, e := range map[string]edge{
		" _+-.": edgeSpace, ":,": edgeClause | edgeCall, "!?;\t": edgeClause, "\"#*/\\>()[]{}<=|`&\r\n": edgeClause,
	} {
		for _, c := range symbols {
			table[c] |= e
		}
	}
	for _, c := range "={}|$[]" {
		table[c] |= edgeCode
	}
	for c := range byte(' ') {
		if !unicode.IsSpace(rune(c)) {
			table[c] = edgeNoise
		}
	}
	table['\\'] |= edgePath
	return table
}()

// Letters of other scripts that pass for Latin ones. The lexicon is folded alike, so Russian still matches Russian.
var twins = func() map[rune]rune {
	pairs, table := []rune("аaвbеeкkмmнhоoрpсcтtуyхxіiѕsјjԁdԛqԝwһhӏlпnгrαaβbεeηnιiκkνvοoρpτtυuχxγyμmζzϲcօoոnսuıiłlđdøoɡgɑa"+
		"ᴀaʙbᴄcᴅdᴇeꜰfɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpʀrꜱsᴛtᴜuᴠvᴡwʏyᴢzΝnΗhΥy"), map[rune]rune{}
	for i := 0; i < len(pairs); i += 2 {
		table[pairs[i]] = pairs[i+1]
	}
	return table
}()

func invisible(c rune) bool {
	return unicode.In(c, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// foldRune gives the letters that c stands for, nothing if it is to be skipped, or one ASCII separator.
func foldRune(c rune) string {
	switch {
	case invisible(c) || unicode.IsMark(c):
		return ""
	case c == utf8.RuneError:
		return "\x01"
	case unicode.Is(unicode.Hangul, c):
		return string(c)
	case c >= 0x1f150 && c <= 0x1f189 && (c-0x1f150)%32 < 26: // letters in black circles and squares
		return string('a' + (c-0x1f150)%32)
	case c >= 0x1f1e6 && c <= 0x1f1ff: // regional indicators
		return string('a' + c - 0x1f1e6)
	case c == '。' || c == '、' || c == '،' || c == '—':
		return ","
	}
	var out strings.Builder
	for _, part := range norm.NFKD.String(string(c)) {
		if twins[part] == 0 {
			part = unicode.ToLower(part)
		}
		switch {
		case twins[part] != 0:
			out.WriteRune(twins[part])
		case unicode.IsLetter(part) || unicode.IsDigit(part):
			out.WriteRune(part)
		case !unicode.IsMark(part) && out.Len() == 0:
			if part >= utf8.RuneSelf {
				part = ' '
			}
			return string(part)
		}
	}
	return out.String()
}

func lookAlike(c rune) bool {
	return c > 0x24f && unicode.IsLetter(c) && !foreign(c) && !unicode.Is(unicode.Latin, c) || c >= 0xff21 && c <= 0xff5a
}

func foreign(c rune) bool {
	folded := foldRune(c)
	return c >= utf8.RuneSelf && folded != "" && folded[0] >= utf8.RuneSelf
}

// unspaced reports whether c is of a script in which words need no space around them.
func unspaced(c rune) bool { return c >= 0x2e80 && c < 0xd800 || c >= 0xe00 && c < 0xe80 }

type class uint8

const (
	separator class = iota
	lower
	upper
	digit
	skipped
	sign // a symbol that may stand for a letter
)

var classes = func() (table [256]class) {
	for c := range byte(utf8.RuneSelf) {
		switch {
		case c >= 'a' && c <= 'z':
			table[c] = lower
		case c >= 'A' && c <= 'Z':
			table[c] = upper
		case c >= '0' && c <= '9':
			table[c] = digit
		case c == 0 || c == '^':
			table[c] = skipped
		case c == '@' || c == '$':
			table[c] = sign
		}
	}
	return table
}()

func (l *letters) put(c byte, before edge, origin int) {
	l.text, l.edges, l.origin = append(l.text, c), append(l.edges, before), append(l.origin, int32(origin))
}

// putRest adds the digits that follow a digit at text[at], or the small letters that follow a letter. No edge
// parts those. It gives the length of the whole run, and the class that it ends in.
func (l *letters) putRest(text []byte, at int, first class) (size int, last class) {
	rest := lower
	if first == digit {
		rest = digit
	}
	letters, edges, origin, end := l.text, l.edges, l.origin, at+1
	for ; end < len(text) && classes[text[end]] == rest; end++ {
		letters, edges, origin = append(letters, text[end]), append(edges, 0), append(origin, int32(end))
	}
	if end == at+1 {
		return 1, first
	}
	l.text, l.edges, l.origin = letters, edges, origin
	return end - at, rest
}

func (l *letters) fold(text []byte) {
	l.cut(0)
	pending, last, stretch := edgeWord|edgeClause|edgeSpace, separator, 0
	for i, size := 0, 0; i < len(text); i += size {
		c := text[i]
		size = 1
		if c >= utf8.RuneSelf {
			var wide rune
			wide, size = utf8.DecodeRune(text[i:])
			folded := l.foldRune(wide)
			if folded == "" {
				pending |= edgeWord * edge(min(1, int(wide>>13))) // an invisible character may stand for a space; an accent does not
				continue
			}
			c = folded[0]
			if len(folded) > 1 {
				if unspaced(wide) {
					pending |= edgeWord | edgeSpace
				}
				for j := range len(folded) {
					l.put(folded[j], pending, i)
					pending = 0
				}
				last, stretch = lower, len(l.text)
				if unspaced(wide) {
					pending = edgeWord | edgeSpace
				}
				continue
			}
		}
		kind := classes[c]
		switch {
		case kind == skipped:
			continue
		case kind == separator || kind == sign && last == separator:
			if c != '+' && c != '/' {
				l.endStretch(stretch)
				stretch = len(l.text)
			}
			pending |= edgeWord | separators[c]
			if i > 0 && c <= ' ' && strings.IndexByte(".!?;", text[i-1]) >= 0 {
				pending |= edgeStop | edgeClause
			}
			if c == '(' && last != separator || c == ';' && i+1 < len(text) && text[i+1] != ' ' {
				pending |= edgeCode
			}
			last = separator
			continue
		case kind == upper:
			c += 'a' - 'A'
			if last != upper || i+1 < len(text) && classes[text[i+1]] == lower {
				pending |= edgeWord
			}
		case kind != last && (kind != lower || last != upper):
			pending |= edgeWord
		}
		l.put(c, pending, i)
		pending, last = 0, kind
		if kind != sign && size == 1 {
			size, last = l.putRest(text, i, kind)
		}
	}
	l.endStretch(stretch)
	l.edges, l.origin = append(l.edges, pending|edgeWord|edgeSpace), append(l.origin, int32(len(text)))
}

func (l *letters) foldRune(c rune) string {
	folded, known := l.folded[c]
	if !known {
		folded = foldRune(c)
		if l.folded == nil || len(l.folded) > 1<<16 {
			l.folded = map[rune]string{}
		}
		l.folded[c] = folded
	}
	return folded
}

func (l *letters) cut(length int) {
	l.text, l.edges, l.origin = l.text[:length], l.edges[:length], l.origin[:length]
}

// endStretch looks again at letters that nothing but + and / has parted. Hashes and long base64 are dropped, since any
// short word turns up in them sooner or later. Shorter noise, and a long stretch with few edges, may be words run together.
func (l *letters) endStretch(start int) {
	const long, blob = 14, 64
	length := len(l.text) - start
	if length < long {
		return
	}
	hex, marks := true, 0
	for i := start + 1; i < len(l.text); i++ {
		hex = hex && hexValues[l.text[i]] >= 0
		marks += int(l.edges[i] & edgeWord)
	}
	noise := marks*10 > length*4 && marks < length-3
	switch {
	case hex || noise && length >= blob:
		l.cut(start + 1)
	case noise:
		for i := start + 1; i < len(l.text); i++ {
			l.edges[i] = edgeLoose
		}
	case marks*long < length-long/2:
		for i := start + 1; i < len(l.text); i++ {
			l.edges[i] |= edgeLoose
		}
	}
}
