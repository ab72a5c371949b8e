package hosts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

var (
	states  = []State{Compromised, Reached, Origin, Suspicious, NothingFound}
	weights = map[string]int{"critical": 25, "high": 10, "medium": 1}
)

// rank orders the hosts by state, then the first host, then by the weight of their findings.
func (s *Survey) rank(p *Picture, in Intrusion) []Host {
	signs, weight := map[*machine][]*Sign{}, map[string]int{}
	for _, sign := range in.Signs {
		m := s.host(sign.Host)
		signs[m] = append(signs[m], sign)
		weight[m.name] += weights[sign.Severity]
	}
	ranked := []Host{}
	for _, m := range s.hosts {
		if m.Loose && in.States[m.name] == "" {
			continue
		}
		h := m.describe()
		h.State = cmp.Or(in.States[m.name], NothingFound)
		h.giveReasons(p, signs[m])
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
		Name: m.name, Aliases: m.Aliases, Identity: m.renames, Reasons: []Note{}, Assumed: m.assumed(),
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

func (h *Host) giveReasons(p *Picture, signs []*Sign) {
	h.IsFirst, h.Findings = p.First != nil && p.First.Host == h.Name, len(signs)
	if h.IsFirst && len(p.Path) > 0 {
		h.Reasons = append(h.Reasons, Note{Text: "The trail begins here.", Findings: p.First.Findings})
	}
	if len(signs) > 0 {
		h.Reasons = append(h.Reasons, Note{Text: tally(signs), Findings: idsOf(signs)})
	}
	for _, sign := range signs {
		h.seenAt(sign.Time)
	}
	var onward Note
	var targets []string
	for _, hop := range p.Path {
		if hop.To == h.Name && hop.ToCollected {
			h.seenAt(hop.Time)
			text := fmt.Sprintf("Reached from %s %s (hop %d).", hop.From, hop.Means(), hop.Number)
			h.Reasons = append(h.Reasons, Note{Text: text, Records: hop.Records[:1]})
		} else if hop.From == h.Name && hop.FromCollected && !slices.Contains(targets, hop.To) {
			targets, onward.Records = append(targets, hop.To), append(onward.Records, hop.Records[0])
		}
	}
	if len(targets) > 0 {
		onward.Text = "Hops lead from here to " + words.List(targets, 5) + "."
		h.Reasons = append(h.Reasons, onward)
	}
}

func (h *Host) seenAt(at time.Time) {
	if h.Earliest.IsZero() || !at.IsZero() && at.Before(h.Earliest) {
		h.Earliest = at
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
	for _, level := range slices.Backward(severity.Levels) {
		if counts[level] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[level], level))
		}
	}
	text := words.Count(len(signs), "finding") + ": " + strings.Join(parts, ", ")
	if stopped > 0 {
		text += fmt.Sprintf("; %d blocked, only tried or only written", stopped)
	}
	return text + "."
}
