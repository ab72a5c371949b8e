package hosts

import (
	"slices"
	"strings"
	"time"
)

// Two records this near in time are of one move.
const atOnce = 2 * time.Minute

// path is the intruder's moves in order.
type path struct {
	moves  []*Move
	onsets map[string]Onset
	// entries holds the move that let the intruder in to each machine.
	entries map[string]*Move
}

// pathOf puts moves in order of time, except that the one into a host comes before those out of it whatever the clocks say.
func pathOf(in Intrusion) *path {
	p := &path{moves: slices.Clone(in.Moves), onsets: in.Onsets, entries: map[string]*Move{}}
	slices.SortStableFunc(p.moves, func(a, b *Move) int { return a.Time.Compare(b.Time) })
	for _, m := range p.moves {
		if p.entries[m.To] == nil && p.letsIn(m) && !slices.Contains(p.lineage(m.From), m.To) {
			p.entries[m.To] = m
		}
	}
	places := map[*Move]time.Time{}
	for _, m := range p.moves {
		places[m] = p.place(m)
	}
	slices.SortStableFunc(p.moves, func(a, b *Move) int { return places[a].Compare(places[b]) })
	for i, m := range p.moves {
		m.Number = i + 1
	}
	return p
}

// letsIn is false for a return to a host where the intruder was already at work.
func (p *path) letsIn(m *Move) bool {
	onset, worked := p.onsets[m.To]
	return !worked || m.Time.Sub(onset.Time) <= atOnce
}

// lineage lists a machine, the one from which it was entered, and so on.
func (p *path) lineage(name string) []string {
	line := []string{name}
	for entry := p.entries[name]; entry != nil; entry = p.entries[entry.From] {
		line = append(line, entry.From)
	}
	return line
}

// place is a move's time, or just after that of the entry to its source.
func (p *path) place(m *Move) time.Time {
	if entry := p.entries[m.From]; entry != nil {
		if before := p.place(entry); !m.Time.After(before) {
			return before.Add(1)
		}
	}
	return m.Time
}

// hops gives the moves with their doubts.
func (s *Survey) hops(p *path) []Hop {
	hops := []Hop{}
	for _, m := range p.moves {
		h := m.Hop
		h.Doubts, h.Assumed = s.clockDoubts(p, m), s.byName[strings.ToLower(h.To)].assumed()
		h.OrderUncertain = len(h.Doubts) > 0
		if m.Arrived {
			origin := s.origin(h.Address, "", h.Time)
			if origin.by != nil && !slices.Contains(h.Records, origin.by.record()) {
				h.Records = append(h.Records, origin.by.record())
			}
			if origin.doubt != "" && m.Departure == "" {
				h.Doubts = append(h.Doubts, Note{Text: origin.doubt})
			}
		}
		hops = append(hops, h)
	}
	return hops
}
