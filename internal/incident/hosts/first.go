package hosts

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// began gives the first compromise of a host with an onset.
func (p *path) began(host string) time.Time {
	if entry := p.entries[host]; entry != nil && entry.Time.Before(p.onsets[host].Time) {
		return entry.Time
	}
	return p.onsets[host].Time
}

// roots lists the hosts with an onset that were not entered by way of another, the earliest first.
func (p *path) roots() []string {
	hasOnset := func(host string) bool { return !p.onsets[host].Time.IsZero() }
	roots := slice.Filter(slices.Sorted(maps.Keys(p.onsets)), func(host string) bool {
		return !slices.ContainsFunc(p.lineage(host)[1:], hasOnset)
	})
	slices.SortStableFunc(roots, func(a, b string) int { return p.began(a).Compare(p.began(b)) })
	return roots
}

func (s *Survey) first(p *path, signs []*Sign) *First {
	roots := p.roots()
	if len(roots) == 0 {
		return nil
	}
	f := &First{Host: roots[0], Time: p.began(roots[0]), Note: p.onsets[roots[0]].Note}
	f.Text = fmt.Sprintf("The trail begins on %s, at %s.", f.Host, words.Time(f.Time)+s.host(f.Host).assumed().Aside())
	entry := p.entries[f.Host]
	switch {
	case entry == nil:
		f.Text += " No logon from another machine accounts for it."
	case entry.FromCollected:
		f.Text += " It was entered from " + entry.From + ", on which nothing accounts for that, so the intrusion may have begun there."
	default:
		f.Text += " It was entered from " + entry.From + ", a machine that was not collected, so the intrusion may have begun earlier " +
			"and elsewhere."
	}
	if entry != nil {
		f.From, f.FromCollected, f.Records = entry.From, entry.FromCollected, entry.Records[:1]
		if f.Time.Equal(entry.Time) && len(entry.OwnFindings) > 0 {
			f.Findings = entry.OwnFindings
		}
	}
	if len(roots) > 1 {
		f.Doubts = s.doubtsOfFirst(p, roots[0], roots[1:])
	}
	earlier := slice.Filter(signs, func(sign *Sign) bool { return sign.Host != f.Host && !sign.Time.IsZero() && sign.Time.Before(f.Time) })
	var others []string
	for _, sign := range earlier {
		others = slice.With(others, sign.Host)
	}
	if len(earlier) > 0 {
		text := "Findings on " + words.List(others, 5) + " bear earlier times: they have another cause, a clock is wrong, or a hop is missing."
		f.Doubts = append(f.Doubts, Note{Text: text, Findings: idsOf(earlier)})
	}
	return f
}

func (s *Survey) doubtsOfFirst(p *path, first string, rivals []string) []Note {
	doubts := []Note{{
		Text: "No hop from another host accounts for " + words.List(rivals, 5) + " either, so only the clocks put " + first + " first.",
	}}
	for _, rival := range rivals {
		lead := p.began(rival).Sub(p.began(first))
		for _, host := range []string{first, rival} {
			if c := s.host(host).clockChangeNear(p.began(host)); c != nil && c.size() >= lead {
				text := fmt.Sprintf("The clock of %s was %s, which is enough to put %s first.", host, c, rival)
				return append(doubts, Note{Text: text, Records: []string{c.Record}})
			}
		}
	}
	return doubts
}
