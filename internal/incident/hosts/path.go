package hosts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// order puts the hops in order of time, except that the hop into a host comes before those out of it whatever the clocks say.
func (t *trail) order() {
	t.ordered = slices.SortedFunc(maps.Values(t.hops), func(a, b *hop) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.from.name, b.from.name), cmp.Compare(a.to.name, b.to.name),
			cmp.Compare(a.user, b.user))
	})
	t.entries = map[*machine]*hop{}
	// A hop from a machine that the intruder held is a likelier way in than one from a machine with no sign on it.
	for _, fromHeld := range []bool{true, false} {
		for _, h := range t.ordered {
			_, fallen := t.since[h.from]
			if fallen == fromHeld && t.entries[h.to] == nil && h.letsIn() && !slices.Contains(t.lineage(h.from), h.to) {
				t.entries[h.to] = h
			}
		}
	}
	var place func(h *hop) time.Time
	place = func(h *hop) time.Time {
		if entry := t.entries[h.from]; entry != nil {
			if before := place(entry); !h.Time.After(before) {
				return before.Add(1)
			}
		}
		return h.Time
	}
	slices.SortStableFunc(t.ordered, func(a, b *hop) int { return place(a).Compare(place(b)) })
	for i, h := range t.ordered {
		h.number = i + 1
	}
}

// letsIn reports whether the hop comes before the worst on its target. Both times are by one clock, so no skew upsets this.
func (h *hop) letsIn() bool {
	timed := h.to.timed()
	first := slices.IndexFunc(timed, (*Sign).severe)
	return len(timed) == 0 || slices.Contains(h.signs, timed[max(0, first)]) || !h.Time.After(timed[max(0, first)].Time.Add(atOnce)) ||
		first < 0 && h.Time.Before(timed[len(timed)-1].Time)
}

// lineage lists a machine, the one from which it was entered, and so on.
func (t *trail) lineage(m *machine) []*machine {
	line := []*machine{m}
	for entry := t.entries[m]; entry != nil; entry = t.entries[entry.from] {
		line = append(line, entry.from)
	}
	return line
}

func (t *trail) path() []Hop {
	path := make([]Hop, len(t.ordered))
	for i, h := range t.ordered {
		path[i] = Hop{
			Number: h.number, Time: h.Time, From: h.from.name, FromCollected: h.from.collected(), Address: h.address,
			To: h.to.name, ToCollected: h.to.collected(), Account: h.account, Support: h.support(),
			Note: Note{Text: t.why(h), Findings: idsOf(h.signs)},
		}
		path[i].Way, path[i].Records = t.witnesses(h)
		path[i].Doubts = t.clockDoubts(h)
		path[i].OrderUncertain = len(path[i].Doubts) > 0
		if h.origin.by != nil && !slices.Contains(path[i].Records, h.origin.by.record()) {
			path[i].Records = append(path[i].Records, h.origin.by.record())
		}
		if h.origin.doubt != "" && len(t.counterparts(h, atOnce)) == 0 {
			path[i].Doubts = append(path[i].Doubts, Note{Text: h.origin.doubt})
		}
	}
	return path
}

// ways is in the order of how much each tells.
var ways = []activity.LogonType{
	activity.RemoteDesktop, activity.SSH, activity.AdminShare, activity.DesktopClient, activity.Network, activity.Credentials, activity.Ticket,
}

// witnesses gives the hop's own record and the nearest of each other way that logged the same move, with the most telling of those ways.
func (t *trail) witnesses(h *hop) (way activity.LogonType, records []string) {
	way, records = h.way, []string{h.record()}
	for _, e := range t.edgesOf(h) {
		if l := e.nearest(h.Time); e != h.edge && l.Time.Sub(h.Time).Abs() <= atOnce {
			if records = append(records, l.record()); slices.Index(ways, e.way) < slices.Index(ways, way) {
				way = e.way
			}
		}
	}
	return way, records
}

func (t *trail) edgesOf(h *hop) []*edge {
	if h.user == "" {
		return t.routes[h.route]
	}
	return slices.Concat(t.routes[h.route], t.routes[route{h.from, h.to, ""}])
}

func (e *edge) nearest(at time.Time) *logon {
	return slices.MinFunc(e.logons, func(a, b *logon) int { return cmp.Compare(a.Time.Sub(at).Abs(), b.Time.Sub(at).Abs()) })
}

// counterparts gives the source's own records of a hop that its target logged, the nearest first.
func (t *trail) counterparts(h *hop, within time.Duration) (found []*logon) {
	for _, e := range t.edgesOf(h) {
		if l := e.nearest(h.Time); h.logger == h.to && l.logger == h.from && e.way != activity.Ticket && l.Time.Sub(h.Time).Abs() <= within {
			found = append(found, l)
		}
	}
	slices.SortStableFunc(found, func(a, b *logon) int { return cmp.Compare(a.Time.Sub(h.Time).Abs(), b.Time.Sub(h.Time).Abs()) })
	return found
}

func (h *hop) support() string {
	switch {
	case len(h.signs) == 0 || h.routine && !h.tied:
		return "weak"
	case (h.tied || h.sameAccount) && !h.routine:
		return "strong"
	}
	return "moderate"
}

func (t *trail) why(h *hop) string {
	var because []string
	switch since, fallen := t.since[h.from]; {
	case !h.from.collected():
		because = append(because, h.from.name+" was not collected.")
	case fallen && !since.After(h.Time):
		because = append(because, fmt.Sprintf("%s shows signs of the intruder from %s.", h.from.name, words.Time(since)))
	case len(h.from.signs) > 0 || fallen:
		because = append(because, h.from.name+" shows signs of the intruder, but none that is dated just before this.")
	default:
		because = append(because, "Nothing was found on "+h.from.name+".")
	}
	switch {
	case h.routine:
		because = append(because, "The account had gone this way before, so this may be its owner.")
	case h.logger.logsFrom().After(t.horizon(h.logon).Add(-day)):
		because = append(because, "The logs of "+h.logger.name+" do not reach back far enough to tell whether this route is routine.")
	default:
		because = append(because, "This route was not in routine use.")
	}
	switch {
	case h.tied:
		because = append(because, "A finding on "+h.to.name+" rests on this route's logon or its session.")
	case h.sameAccount:
		sign := h.signs[slices.IndexFunc(h.signs, func(s *Sign) bool { return s.names(h.user) })]
		because = append(because, fmt.Sprintf("A finding on %s under the same account follows after %s.", h.to.name,
			words.Duration(max(0, sign.Time.Sub(h.Time)))))
	case len(h.signs) > 0:
		because = append(because, fmt.Sprintf("A finding on %s follows after %s.", h.to.name,
			words.Duration(max(0, h.signs[0].Time.Sub(h.Time)))))
	case !h.to.collected():
		because = append(because, h.to.name+" was not collected, so whether the logon succeeded is not known.")
	default:
		because = append(because, "No finding on "+h.to.name+" is put down to it.")
	}
	if h.to.collected() && (h.logger != h.to || h.way == activity.Ticket) {
		because = append(because, "The record shows an attempt; the logon itself is not among those of "+h.to.name+".")
	}
	return strings.Join(because, " ")
}

// logsFrom is when the host's record of logons begins.
func (m *machine) logsFrom() (first time.Time) {
	for _, span := range m.Spans {
		logsLogons := span.Channel == artifact.SecurityChannel || span.LogsEveryLogon()
		if logsLogons && !span.First.IsZero() && (first.IsZero() || span.First.Before(first)) {
			first = span.First
		}
	}
	return first
}
