// Package codepage reads the text that programs write in a Windows code page, which the text itself never names.
package codepage

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

// Page is a code page by its number in Windows. Zero means that none is known.
type Page int

// Western is read where no page is known.
const Western Page = 1252

// UTF8 is what a text file is taken to be.
const UTF8 Page = 65001

var encodings = map[Page]encoding.Encoding{
	437: charmap.CodePage437, 850: charmap.CodePage850, 852: charmap.CodePage852, 855: charmap.CodePage855, 858: charmap.CodePage858,
	860: charmap.CodePage860, 862: charmap.CodePage862, 863: charmap.CodePage863, 865: charmap.CodePage865, 866: charmap.CodePage866,
	874: charmap.Windows874, 932: japanese.ShiftJIS, 936: simplifiedchinese.GBK, 949: korean.EUCKR, 950: traditionalchinese.Big5,
	1250: charmap.Windows1250, 1251: charmap.Windows1251, 1252: charmap.Windows1252, 1253: charmap.Windows1253,
	1254: charmap.Windows1254, 1255: charmap.Windows1255, 1256: charmap.Windows1256, 1257: charmap.Windows1257,
	1258: charmap.Windows1258, 20866: charmap.KOI8R, 28592: charmap.ISO8859_2, 28605: charmap.ISO8859_15, 51932: japanese.EUCJP,
	54936: simplifiedchinese.GB18030, UTF8: unicode.UTF8,
}

// Parse reads a number such as 932 or cp932, or a name such as shift_jis or windows-1251.
func Parse(name string) (Page, error) {
	number, _ := strconv.Atoi(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "cp"))
	named, _ := htmlindex.Get(name)
	for page, known := range encodings {
		if page == Page(number) || known == named {
			return page, nil
		}
	}
	return 0, fmt.Errorf("%s is no code page that Daubert reads; give a number such as 932 or 1251, or a name such as shift_jis", name)
}

// Decode gives the text in b.
func (p Page) Decode(b []byte) string {
	if IsASCII(b) {
		return string(b)
	}
	text, _ := cmp.Or(encodings[p], encodings[Western]).NewDecoder().Bytes(b) // a byte that has no character becomes U+FFFD
	return string(text)
}

// IsASCII reports whether text reads the same in every page.
func IsASCII[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
