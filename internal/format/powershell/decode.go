// Package powershell reads what PowerShell's commands and logs wrap up: encoded scripts, and the classic log's details.
package powershell

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/base64"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"

	"github.com/daubert-dfir/daubert/internal/base/dfa"
)

// The limits of decoding one record. Scripts compress about tenfold, so MaxRatio only stops a bomb.
const (
	MaxDepth   = 8
	MaxScripts = 64
	MaxSize    = 4 << 20
	MaxRatio   = 100
)

// Decode gives the scripts that texts hold in encoded form, each before those that it holds in turn. cut says that a limit left some out.
// It runs nothing, and goes by whether the result is text and not by the program's name, which is easily changed.
func Decode(texts ...string) (scripts []string, cut bool) {
	var d decoder
	for _, text := range texts {
		d.room = min(d.room+MaxRatio*len(text), MaxSize)
	}
	for _, text := range texts {
		d.search(text, 0)
	}
	return d.scripts, d.cut
}

type decoder struct {
	scripts []string
	room    int
	cut     bool
}

func (d *decoder) search(text string, depth int) {
	for _, encoded := range encodedCommands(text) {
		d.keep(wideText(fromBase64(encoded)), depth)
	}
	for _, encoded := range base64Literals(text) {
		if !d.cut {
			d.keep(d.unpack(fromBase64(encoded)), depth)
		}
	}
}

func (d *decoder) keep(script string, depth int) {
	// A part of a script block gives the start of what the whole gave.
	if script == "" || slices.ContainsFunc(d.scripts, func(known string) bool { return strings.HasPrefix(known, script) }) {
		return
	}
	if depth == MaxDepth || len(d.scripts) == MaxScripts || d.room == 0 {
		d.cut = true
		return
	}
	if len(script) > d.room {
		script, d.cut = strings.ToValidUTF8(script[:d.room], ""), true
	}
	d.scripts = append(d.scripts, script)
	d.room -= len(script)
	d.search(script, depth+1)
}

// unpack gives the text that data is or holds. Shellcode and programs are none.
func (d *decoder) unpack(data []byte) string {
	if text := anyText(data); text != "" {
		return text
	}
	var stream io.Reader = flate.NewReader(bytes.NewReader(data))
	if zipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		stream = zipped
	}
	// Logs cut long commands short, and the start of the stream is still worth reading.
	const sample = 512
	start, _ := io.ReadAll(io.LimitReader(stream, sample))
	// Deflate has no mark, and other bytes can give a few letters before they fail.
	if len(start) < min(len(data)/2, sample) || anyText(start) == "" {
		return ""
	}
	rest, _ := io.ReadAll(io.LimitReader(stream, 2*int64(d.room)))
	return anyText(append(start, rest...))
}

// The shell and PowerShell drop these from an argument.
var withoutEscapes = strings.NewReplacer("^", "", "`", "", `"`, "", "'", "", `\`, "")

// encodedCommands gives the argument after each -EncodedCommand, also in a list such as Start-Process takes.
func encodedCommands(text string) (arguments []string) {
	follows := false
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '>' || unicode.IsSpace(r) }) {
		if follows {
			arguments = append(arguments, withoutEscapes.Replace(word))
		}
		follows = isEncodedSwitch(word)
	}
	return arguments
}

// isEncodedSwitch takes what PowerShell does: a slash or any dash, then "ec" or any start of the name.
func isEncodedSwitch(word string) bool {
	const name, dashes = "encodedcommand", "-/\u2013\u2014\u2015"
	word = strings.TrimLeft(word, "^`\"'\\@(")
	if first, _ := utf8.DecodeRuneInString(word); !strings.ContainsRune(dashes, first) || len(word) > 4*len(name) {
		return false
	}
	word = strings.ToLower(strings.TrimLeft(withoutEscapes.Replace(word), dashes))
	return word == "ec" || word != "" && strings.HasPrefix(name, word)
}

var (
	concatenation = regexp.MustCompile(`['"]+\s*\+\s*['"]+`)
	// A literal may have gaps, which the -f operator fills with single letters.
	literal = dfa.MustCompile(`['"]([A-Za-z0-9+/={}]{12,})(?:['"]+\)*\s*-f\s*((?:['"]+[^'"]['"]+,?)+))?`)
)

// base64Literals gives the quoted strings of a script that calls FromBase64String, since it may pass any of them by a variable.
func base64Literals(text string) (literals []string) {
	if !strings.Contains(text, "64") || !strings.Contains(strings.ToLower(text), "frombase64string") {
		return nil
	}
	for _, match := range literal.FindAllStringSubmatch(concatenation.ReplaceAllString(text, ""), -1) {
		var gaps []string
		for n, letter := range strings.Split(withoutEscapes.Replace(match[2]), ",") {
			gaps = append(gaps, "{"+strconv.Itoa(n)+"}", letter)
		}
		literals = append(literals, strings.NewReplacer(gaps...).Replace(match[1]))
	}
	return literals
}

// fromBase64 decodes as much of the start of text as is base64.
func fromBase64(text string) []byte {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	data, _ := base64.RawStdEncoding.DecodeString(strings.TrimSuffix(text, strings.TrimLeft(text, alphabet))) // a stray last letter is left
	return data
}

func anyText(data []byte) string {
	// A long name that happens to be base64 gives bytes of which few are letters.
	if text := strings.ToValidUTF8(string(data), "\ufffd"); isText(text, 0.9) {
		return text
	}
	return wideText(data)
}

func wideText(data []byte) string {
	utf16 := encodings.UTF16(encodings.LittleEndian, encodings.UseBOM)
	text, _ := utf16.NewDecoder().Bytes(data[:len(data)&^1]) // it replaces what is invalid
	// Any bytes are some UTF-16, but by chance hardly ever ASCII.
	if !isText(string(text), 0.3) {
		return ""
	}
	return string(text)
}

// isText reports whether text has no control characters, and this share of ASCII.
func isText(text string, share float64) bool {
	var all, ascii float64
	for _, r := range strings.TrimRight(text, "\x00") {
		if r < ' ' && !unicode.IsSpace(r) && r != '\x1b' {
			return false
		}
		all++
		if r < unicode.MaxASCII {
			ascii++
		}
	}
	return ascii > 1 && ascii >= share*all
}
