package hosts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

var (
	states     = []State{Compromised, Reached, Origin, Suspicious, NothingFound}
	severities = []string{"critical", "high", "medium"}
	weights    = map[string]int{"critical": 25, "high": 10, "medium": 1}
)

// rank orders the hosts by state, then the first host, then by the weight of their findings.
func (s *Survey) rank(p *Picture) []Host {
	ranked, weight := []Host{}, map[string]int{}
	for _, m := range s.hosts {
		if m.Loose && len(m.signs) == 0 {
			continue
		}
		h := m.describe()
		h.weigh(m, p)
		for _, sign := range m.signs {
			weight[m.name] += weights[sign.Severity]
		}
		if h.IsFirst {
			weight[m.name] = 1 << 30
		}
		ranked = append(ranked, h)
	}
	slices.SortStableFunc(ranked, func(a, b Host) int {
		return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), weight[b.Name]-weight[a.Name], cmp.Compare(a.Name, b.Name))
	})
	for i := range ranked {
		ranked[i].Rank = i + 1
	}
	return ranked
}

func (m *machine) describe() Host {
	h := Host{
		Name: m.name, State: NothingFound, Findings: len(m.signs), Aliases: m.Aliases, Identity: m.renames, Reasons: []Note{},
		Addresses: slices.Sorted(slices.Values(m.addresses)), Zone: cmp.Or(m.zoneName, m.Settings["time_zone"]),
		Clock: slices.SortedStableFunc(slices.Values(m.clock), func(a, b ClockChange) int { return a.From.Compare(b.From) }),
	}
	if m.zoneName != "" {
		h.ZoneRecord = m.zone.record()
	}
	for _, c := range m.Collections {
		h.Collections = append(h.Collections, c.Place())
		for _, note := range c.IdentityNotes() {
			h.Identity = append(h.Identity, Note{Text: fmt.Sprintf("Collection %s: %s.", c.Place(), note)})
		}
	}
	return h
}

// weigh sets the host's state, and gives the reasons.
func (h *Host) weigh(m *machine, p *Picture) {
	if h.IsFirst = p.First != nil && p.First.Host == m.name; h.IsFirst && len(p.Path) > 0 {
		h.Reasons = append(h.Reasons, Note{Text: "The trail begins here.", Findings: p.First.Findings})
	}
	if timed := m.timed(); len(timed) > 0 {
		h.Earliest = timed[0].Time
	}
	if len(m.signs) > 0 {
		h.State, h.Reasons = Suspicious, append(h.Reasons, Note{Text: tally(m.signs), Findings: idsOf(m.signs)})
	}
	var onward Note
	var targets []string
	for _, hop := range p.Path {
		if hop.To == m.name && hop.ToCollected {
			if h.State = Reached; h.Earliest.IsZero() || hop.Time.Before(h.Earliest) {
				h.Earliest = hop.Time
			}
			h.Reasons = append(h.Reasons, Note{
				Text: fmt.Sprintf("Reached from %s %s (hop %d).", hop.From, hop.Means(), hop.Number), Records: hop.Records[:1],
			})
		} else if hop.From == m.name && hop.FromCollected && !slices.Contains(targets, hop.To) {
			targets, onward.Records = append(targets, hop.To), append(onward.Records, hop.Records[0])
		}
	}
	if len(targets) > 0 {
		onward.Text = "Hops lead from here to " + words.List(targets, 5) + "."
		if h.Reasons = append(h.Reasons, onward); h.State != Reached {
			h.State = Origin
		}
	}
	if m.compromised {
		h.State = Compromised
	}
}

func tally(signs []*Sign) string {
	counts := map[string]int{}
	stopped := 0
	for _, s := range signs {
		if counts[s.Severity]++; !s.TookEffect {
			stopped++
		}
	}
	var parts []string
	for _, severity := range severities {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	text := words.Count(len(signs), "finding") + ": " + strings.Join(parts, ", ")
	if stopped > 0 {
		text += fmt.Sprintf("; %d blocked, only tried or only written", stopped)
	}
	return text + "."
}
