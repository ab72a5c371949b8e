package answers

import (
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/expected"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// blindSpots are in the order of how much they hide.
var blindSpots = []struct {
	hides      func(*casefile.Host) bool
	lead, rest string
}{
	{lacksMainLogs, "None of the main logs of ", " is in the evidence, so most of what an intruder does there would not show."},
	{logsNoCommands, "Nothing recorded the commands that were run on ", ", so an intruder's commands there would not show."},
	{func(h *casefile.Host) bool { return h.Platform == artifact.Windows && !showsStartUp(h) },
		"The registry of ", " is not in the evidence, so a backdoor that was installed before its logs begin would not show."},
	{func(*casefile.Host) bool { return true }, "The logs of ", " reach only so far back, and nothing before them would show."},
}

func lacksMainLogs(h *casefile.Host) bool {
	return !slices.ContainsFunc(h.Logs, func(log casefile.Span) bool { return artifact.CoreLogTitle(log.Kind, log.Channel) != "" })
}

func logsNoCommands(h *casefile.Host) bool {
	recorded := slices.ContainsFunc(h.Logging, func(l casefile.Logging) bool { return l.State == "on" && l.Name != expected.Prefetch })
	return len(h.Logging) > 0 && !recorded
}

// blindSpot names what most limits the answers.
func (a *analysis) blindSpot() Statement {
	// Without an incident the summary is the first answer, which names it already.
	if unread := a.unread(); unread != "" && len(a.steps) > 0 {
		return Statement{Text: strings.TrimSpace(unread)}
	}
	for _, spot := range blindSpots {
		var hosts []string
		for _, h := range a.Coverage.Hosts {
			if spot.hides(h) {
				hosts = append(hosts, h.Name)
			}
		}
		if len(hosts) > 0 {
			return Statement{Text: spot.lead + words.List(hosts, maxNamed) + spot.rest}
		}
	}
	return Statement{}
}
