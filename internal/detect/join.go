package detect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

const (
	// The traces of one command lie within this time of each other.
	sameMoment = 10 * time.Second
	// Antivirus can take this long to report what a command did.
	reactionTime = 2 * time.Minute
	// Two clusters are compared by this many of their records at most.
	comparedHits = 64
)

// action is one thing that was done, as the clusters that show it. The first leads.
type action struct{ clusters []*cluster }

// join makes one action of clusters that show the same action. A cluster joins only an action whose
// leader it is related to, so a long script does not chain into one finding.
func join(clusters []*cluster) (actions []*action) {
	slices.SortStableFunc(clusters, func(a, b *cluster) int {
		return cmp.Or(a.secondHand()-b.secondHand(), b.rank()-a.rank(), a.hits[0].Time.Compare(b.hits[0].Time), a.rule.Order-b.rule.Order)
	})
	byHost := map[string][]*action{}
	for _, c := range clusters {
		var best *action
		closest := 0
		for _, a := range byHost[c.host] {
			if closeness := related(a.clusters[0], c); closeness > closest {
				best, closest = a, closeness
			}
		}
		if best == nil {
			best = &action{}
			actions, byHost[c.host] = append(actions, best), append(byHost[c.host], best)
		}
		best.clusters = append(best.clusters, c)
	}
	return actions
}

// secondHand orders clusters so that telemetry of the action leads, then antivirus events, then the dropping of its tool,
// then what other artifacts kept of it.
func (c *cluster) secondHand() int {
	switch t := slices.MinFunc(c.hits, moreDirect).traits; {
	case c.rank() < severity.Rank("medium"):
		return 4
	case t != nil && !t.isTelemetry():
		return 3
	case c.rule.Outcome == finding.OutcomeDropped && c.rank() < severity.Rank("high"):
		return 2
	case t != nil && t.Detection != "":
		return 1
	}
	return 0
}

// moreDirect puts first the records that say most about a action: events, then what proves a verb.
func moreDirect(a, b *Hit) int {
	distance := func(t *traits) (n int) {
		if t != nil && !t.isTelemetry() {
			n += 2
		}
		if t != nil && t.Verb == event.Recorded {
			n++
		}
		return n
	}
	return distance(a.traits) - distance(b.traits)
}

// related says how surely other is part of what lead shows: 0 if not at all. Most of other must be,
// or a rule that fires all day would be swallowed by whatever happened beside one of its matches.
func related(lead, other *cluster) int {
	technique, tactic := shareTag(lead.rule, other.rule, attack.TaggedTechnique), shareTag(lead.rule, other.rule, attack.TaggedTactic)
	leads, others := sample(lead.hits), sample(other.hits)
	if aimElsewhere(leads, others) {
		return 0
	}
	linked, total := 0, 0
	for _, b := range others {
		best := 0
		for _, a := range leads {
			best = max(best, link(a, b, technique, tactic))
		}
		if total += best; best > 0 {
			linked++
		}
	}
	if 2*linked <= len(others) {
		return 0
	}
	if total = total * 8 / len(others); technique {
		total += 8
	}
	return total
}

// aimElsewhere reports whether all of others are commands on other registry keys than the leading commands are.
// They are then another action, which may have worked where the first was blocked.
func aimElsewhere(leads, others []*Hit) bool {
	keyed := func(hit *Hit) bool { return hit.traits != nil && hit.traits.Key != "" }
	return slices.ContainsFunc(leads, keyed) && !slices.ContainsFunc(others, func(b *Hit) bool {
		return !keyed(b) || slices.ContainsFunc(leads, func(a *Hit) bool {
			return keyed(a) && (strings.HasPrefix(a.traits.Key, b.traits.Key) || strings.HasPrefix(b.traits.Key, a.traits.Key))
		})
	})
}

func sample(hits []*Hit) []*Hit {
	if len(hits) <= comparedHits {
		return hits
	}
	some := make([]*Hit, comparedHits)
	for i := range some {
		some[i] = hits[i*len(hits)/comparedHits]
	}
	return some
}

// link scores one pair of records.
func link(a, b *Hit, technique, tactic bool) int {
	if a == b && tactic {
		return 4
	}
	s, t := a.traits, b.traits
	if s == nil || t == nil {
		return 0
	}
	apart := a.Time.Sub(b.Time).Abs()
	sharedNames := len(slice.Filter(t.Names, func(name string) bool { return slices.Contains(s.Names, name) }))
	sameName := sharedNames > 0
	sameTree := s.Process != "" && (s.Process == t.Process || s.Process == t.Parent || s.Parent == t.Process)
	otherSession := s.Session != "" && t.Session != "" && s.Session != t.Session
	sameSession := s.Session != "" && s.Session == t.Session
	switch {
	case s.Detection != "" && s.Detection == t.Detection:
		return 4
	case !t.isTelemetry() && t.Subject != "" && t.Subject == s.Subject && (apart <= sameMoment || technique):
		return 3
	case apart <= sameMoment && sameTree && tactic:
		return 3
	case sameName && (!t.isTelemetry() || s.Detection+t.Detection != "") && apart <= reactionTime:
		return 3
	case apart <= sameMoment && (technique && !otherSession || sameSession && sameName), apart <= time.Second && sameSession && tactic:
		return 2
	case sameName && !t.isTelemetry() && tactic:
		return 1 + min(sharedNames, 2)
	case sameName && !t.isTelemetry():
		return 1
	}
	return 0
}

// shareTag reports whether two rules have a tactic or technique in common, as read by tagged. Sub-techniques count as their parent.
func shareTag(a, b *sigma.Rule, tagged func(string) string) bool {
	stem := func(tag string) string {
		stem, _, _ := strings.Cut(tagged(tag), ".")
		return stem
	}
	return slices.ContainsFunc(a.Tags, func(tag string) bool {
		own := stem(tag)
		return own != "" && slices.ContainsFunc(b.Tags, func(other string) bool { return stem(other) == own })
	})
}
