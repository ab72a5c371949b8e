package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"slices"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// dataMark stands in a frame where the explorer's data goes. Escaped text cannot contain it.
const dataMark = "<explorer-data/>"

// frame gives the page without the explorer's data, which is half of it and needs no template.
func (v *view) frame() (casefile.Page, error) {
	a := assetsOf(v.Live)
	v.Policy, v.Script, v.Style, v.HeadMark = policy(v.Live), template.JS(a.script), template.CSS(a.style), casefile.HeadMark
	v.Opening, v.Data = opening, dataMark
	frame := &respelled{spell: htmlEscape}
	err := templates().ExecuteTemplate(frame, "page.html", v)
	return frame.page, err
}

// fill puts the explorer's data in a frame.
func (r *Report) fill(framing func() (casefile.Page, error)) (casefile.Page, error) {
	data := &respelled{spell: jsonEscape}
	if err := json.NewEncoder(data).Encode(r.Explorer); err != nil {
		return nil, err
	}
	last := len(data.page) - 1
	data.page[last] = bytes.TrimSuffix(data.page[last], []byte("\n"))
	frame, err := framing()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(frame, func(part []byte) bool { return bytes.Contains(part, []byte(dataMark)) })
	before, after, _ := bytes.Cut(frame[at], []byte(dataMark))
	return slices.Concat(frame[:at], casefile.Page{before}, data.page, casefile.Page{after}, frame[at+1:]), nil
}

// respelled gathers a page through respell, so that no template can forget it.
type respelled struct {
	page  casefile.Page
	spell func(dst []byte, c rune) []byte
}

func (r *respelled) Write(text []byte) (int, error) {
	_, err := r.page.Write(respell(text, r.spell))
	return len(text), err
}

func htmlEscape(dst []byte, c rune) []byte { return fmt.Appendf(dst, "&lt;U+%04X&gt;", c) }

func jsonEscape(dst []byte, c rune) []byte {
	for _, unit := range utf16.Encode([]rune{c}) {
		dst = fmt.Appendf(dst, `\u%04x`, unit)
	}
	return dst
}

// respell rewrites each character that could reorder text or hide in it.
func respell(text []byte, spell func(dst []byte, c rune) []byte) []byte {
	var out []byte
	copied := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c <= '~' || c == '\n' || c == '\r' || c == '\t' {
			i++
			continue
		}
		c, size := utf8.DecodeRune(text[i:])
		i += size
		hides := terminal.Steers(c) || unicode.Is(unicode.Cf, c)
		if !hides && size > 1 {
			continue
		}
		if out == nil {
			out = make([]byte, 0, len(text)+len(text)/64)
		}
		out, copied = append(out, text[copied:i-size]...), i
		if hides {
			out = spell(out, c)
		} else {
			out = utf8.AppendRune(out, c) // a byte that is no UTF-8 becomes U+FFFD
		}
	}
	if copied == 0 {
		return text
	}
	return append(out, text[copied:]...)
}
