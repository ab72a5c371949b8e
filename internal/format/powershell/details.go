package powershell

import (
	"slices"
	"strings"
)

// Detail is one Name=Value line of an event in the classic log.
type Detail struct{ Name, Value string }

// detailNames is in the order in which events 400, 403, 600 and 800 write those that they have. They are never translated.
var detailNames = strings.Fields(`NewEngineState PreviousEngineState ProviderName NewProviderState DetailSequence DetailTotal SequenceNumber
	UserId HostName HostVersion HostId HostApplication EngineVersion RunspaceId PipelineId CommandName CommandType ScriptName CommandPath
	CommandLine`)

// Details parts the text in which a classic event lists its context, and gives nothing for other text.
// It goes by the names and not by lines, since a command can have several lines and an export can have none.
func Details(text string) (details []Detail) {
	if !strings.Contains(text, "HostApplication=") && !strings.Contains(text, "HostVersion=") {
		return nil
	}
	left, value := detailNames, 0
	closeLast := func(end int) {
		if len(details) > 0 {
			details[len(details)-1].Value = strings.TrimSpace(text[value:end])
		}
	}
	word := 0
	for i, r := range text {
		if r <= ' ' {
			word = i + 1
		}
		if r != '=' {
			continue
		}
		n := slices.Index(left, text[word:i])
		// The host's command line can hold any name, so only the very next one ends it.
		if n < 0 || n > 0 && left[0] == "EngineVersion" {
			continue
		}
		closeLast(word)
		details = append(details, Detail{Name: left[n]})
		left, value = left[n+1:], i+1
	}
	closeLast(len(text))
	return details
}
