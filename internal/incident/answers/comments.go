package answers

import (
	"regexp"
	"strings"
)

var (
	stringOrComment = regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^[ \t]*'[^'\n]*'[ \t]*[\w>].*`,     // no code goes on so after a string: it is VBScript's comment, or a banner
		`([ \t]*"[^"\n]*"|[ \t]*'[^'\n]*')`, // a comment's sign means nothing inside a string
		`<#(?s:.*?)(?:#>|\z)`,               // a block may go on in the script's next part
		`^[ \t]*/\*(?s:.*?)(?:\*/|\z)`,      // within a line, this is a shell's wildcard
		`[ \t]#.*`, `^[ \t]*(?:#|'|//|::|(?i:rem)[ \t]).*`,
	}, "|"))
	blockEnd = regexp.MustCompile(`(?m)^[ \t]*#>`)
)

// withoutComments gives the code of a script, or of one logged part of it. Comments and help text name the author's site, and examples.
func withoutComments(script string) string {
	if end := blockEnd.FindStringIndex(script); end != nil && !strings.Contains(script[:end[0]], "<#") {
		script = script[end[1]:]
	}
	return stringOrComment.ReplaceAllString(script, "$1")
}
