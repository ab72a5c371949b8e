package syslog

import (
	"regexp"
	"strings"
	"unicode"
)

// grep and journalctl colour their output with these, and clear the rest of the line.
var colourCode = regexp.MustCompile("\x1b\\[[0-9;:]*[mK]")

// Plain undoes what a terminal, a web page or a word processor did to a line: colour codes, and spaces of other kinds.
// Behind a sound header such spaces are the message's own, and stay: a folder can be hidden under one.
func Plain(line string) string {
	if !strings.ContainsFunc(line, func(r rune) bool { return r == '\x1b' || isOddSpace(r) }) {
		return line
	}
	plain := colourCode.ReplaceAllString(line, "")
	entry, _ := ParseLine(plain)
	header := strings.TrimSuffix(strings.TrimSuffix(plain, entry.Message), bom)
	if entry.Tag == "" || strings.ContainsFunc(header, isOddSpace) {
		plain = strings.Map(plainSpace, plain)
	}
	if _, stamped := ParseLine(plain); !stamped && strings.TrimSpace(plain) != "" {
		return line
	}
	return plain
}

// RFC 5424 puts this before a message in UTF-8.
const bom = "\ufeff"

func isOddSpace(r rune) bool { return r > unicode.MaxASCII && plainSpace(r) != r }

func plainSpace(r rune) rune {
	switch {
	case r == '\ufeff' || r == '\u200b': // they have no width
		return -1
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}
