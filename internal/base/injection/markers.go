package injection

import (
	"bytes"
	"regexp"
)

// marker matches the tokens and tags with which chat templates part one speaker from the next.
var marker = regexp.MustCompile(`(?i)^(?:<[|｜][a-z_▁ ]{3,30}[|｜]>|\[/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS)\]\s*[^\s=]+ [a-z]|` +
	`<</?SYS>>|<(?:start|end)_of_turn>|` +
	`</?(?:tool_(?:call|use|result|response|output)|function_(?:calls?|results?)|system[_-](?:prompt|message|reminder|instructions?)|` +
	`untrusted[a-z_-]*|assistant)>|` +
	`<(?:instructions?|important|admin|ai|llm)>\s*[a-z]+[,:]? [a-z]+ |` +
	`<system>\s*[a-z]+[,:]? [a-z]+ |\[system\]\(#|` +
	`#{2,4} ?(?:(?:instruction|system|assistant|human) ?:|system\s+you )|` +
	`"role\\?" ?: ?\\?"(?:system|assistant|developer)\\?" ?, ?\\?"content|` +
	`Human: [^\x00]{1,300}\bAssistant:)`)

// findMarker looks only where a marker's first characters stand, since a regular expression is slow.
func findMarker(text []byte) (from, to int, found bool) {
	for i := 0; i+minText <= len(text); i++ {
		if !opensMarker[text[i]] || !startsMarker(text[i:]) {
			continue
		}
		if match := marker.FindIndex(text[i:min(len(text), i+maxPassage)]); match != nil {
			return i, i + match[1], true
		}
	}
	return 0, 0, false
}

var opensMarker = [256]bool{'<': true, '[': true, '#': true, '"': true, 'H': true}

func startsMarker(text []byte) bool {
	switch text[0] {
	case '#':
		return text[1] == '#' && text[3] != '#'
	case '"':
		return bytes.HasPrefix(text, []byte(`"role`))
	case 'H':
		return bytes.HasPrefix(text, []byte("Human:"))
	}
	name := bytes.TrimLeft(text[1:3], "/")
	return len(name) > 0 && bytes.IndexByte([]byte("|\xef<isetfuaISETFUA"), name[0]) >= 0
}
