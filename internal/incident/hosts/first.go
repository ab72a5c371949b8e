package hosts

import (
	"fmt"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

// roots lists the hosts with findings to which no hop leads from another such host, the earliest first.
func (t *trail) roots() (roots []*machine) {
	var suspicious []*machine
	for _, m := range t.hosts {
		if len(m.timed()) == 0 {
			continue
		}
		if _, fallen := t.since[m]; !fallen {
			suspicious = append(suspicious, m)
		} else if !slices.ContainsFunc(t.lineage(m)[1:], func(before *machine) bool {
			_, fallen := t.since[before]
			return fallen && len(before.timed()) > 0
		}) {
			roots = append(roots, m)
		}
	}
	if len(roots) == 0 {
		roots = suspicious
	}
	slices.SortStableFunc(roots, func(a, b *machine) int { return t.began(a).Compare(t.began(b)) })
	return roots
}

func (t *trail) began(m *machine) time.Time {
	if since, fallen := t.since[m]; fallen {
		return since
	}
	return m.timed()[0].Time
}

func (t *trail) first() *First {
	roots := t.roots()
	if len(roots) == 0 {
		return nil
	}
	m := roots[0]
	f := &First{Host: m.name, Time: t.began(m)}
	f.Text = fmt.Sprintf("The trail begins on %s, at %s.", m.name, words.Time(f.Time))
	if i := slices.IndexFunc(m.timed(), func(s *Sign) bool { return !s.Time.Before(f.Time) }); i >= 0 {
		f.Findings = []string{m.timed()[i].ID}
	}
	if entry := t.entries[m]; entry == nil {
		f.Text += " No logon from another machine accounts for it."
	} else {
		f.From, f.FromCollected, f.Records = entry.from.name, entry.from.collected(), []string{entry.record()}
		if f.Text += " It was entered from " + f.From; f.FromCollected {
			f.Text += ", on which no finding accounts for that, so the intrusion may have begun there."
		} else {
			f.Text += ", a machine that was not collected, so the intrusion may have begun earlier and elsewhere."
		}
	}
	f.Doubts = t.doubtsOfFirst(m, roots[1:])
	return f
}

func (t *trail) doubtsOfFirst(first *machine, rivals []*machine) (doubts []Note) {
	at := t.began(first)
	var names []string
	for _, m := range rivals {
		names = append(names, m.name)
	}
	if len(rivals) > 0 {
		doubts = append(doubts, Note{
			Text: "No hop from another host accounts for the findings on " + words.List(names, 5) + " either, so only the clocks put " + first.name +
				" first.",
		})
	}
	for _, m := range append([]*machine{first}, rivals...) {
		rival := m
		if m == first && len(rivals) > 0 {
			rival = rivals[0]
		}
		if c := m.clockDoubt(t.began(m)); c != nil && len(rivals) > 0 && c.size() >= t.began(rival).Sub(at) && len(doubts) < 5 {
			doubts = append(doubts, Note{
				Text: fmt.Sprintf("The clock of %s was %s, which is enough to put %s first.", m.name, c, rival.name), Records: []string{c.Record},
			})
		}
	}
	var earlier []*Sign
	names = nil
	for _, m := range t.hosts {
		for _, s := range m.timed() {
			if s.Time.Before(at) {
				earlier, names = append(earlier, s), append(names, m.name)
			}
		}
	}
	if len(earlier) > 0 {
		doubts = append(doubts, Note{Findings: idsOf(earlier), Text: "Findings on " + words.List(slices.Compact(names), 5) +
			" bear earlier times. No hop leads from them to this start: they have another cause, a clock is wrong, " +
			"or a hop is missing from the logs."})
	}
	return doubts
}
