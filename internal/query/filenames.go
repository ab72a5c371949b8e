package query

import (
	"slices"
	"strings"
)

var tellingExtensions = strings.Fields("exe dll sys ps1 psm1 bat cmd vbs vbe js jse hta wsf scr msi lnk dmp jsp asp aspx php 7z zip rar")

// fileNamesIn finds the names of programs, scripts and archives in text that is in lower case. It is
// asked of every record that a rule matches, where a regular expression took ten times as long.
func fileNamesIn(text string, limit int) (names []string) {
	start, end := 0, 0 // of the word, and of the longest name in it so far
	for i := 0; i <= len(text) && len(names) < limit; i++ {
		switch {
		case i == len(text) || partsNames[text[i]]:
			if end > start {
				names = append(names, text[start:end])
			}
			start = i + 1
		case text[i] == '.' && i > start:
			after := i + 1
			for after < len(text) && isWordByte(text[after]) {
				after++
			}
			if slices.Contains(tellingExtensions, text[i+1:after]) {
				end = after
			}
		}
	}
	return names
}

var partsNames = func() (table [256]bool) {
	for _, c := range []byte(" \t\n\f\r\\/\"'<>|:;,=()") {
		table[c] = true
	}
	return table
}()

func isWordByte(c byte) bool { return c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '_' }
