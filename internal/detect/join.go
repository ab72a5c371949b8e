package detect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// action is one thing that was done, as the clusters that show it. The first leads.
type action struct {
	clusters []*cluster
	// order is its place among the host's actions, and keys the registry keys that its leading commands name.
	order int
	keys  []string
	// unlike counts the matches that its finding must cite.
	unlike int
}

// join makes one action of a host's clusters that show the same thing done. A cluster joins an action only by a reason that
// ties it to the leading cluster, so a long script does not chain into one finding.
func join(clusters []*cluster) (actions []*action) {
	roles := make(map[*cluster]role, len(clusters))
	for _, c := range clusters {
		roles[c] = c.role()
	}
	slices.SortStableFunc(clusters, func(a, b *cluster) int {
		return cmp.Or(cmp.Compare(roles[a], roles[b]), b.rank()-a.rank(), a.hits[0].Time.Compare(b.hits[0].Time), a.rule.Order-b.rule.Order)
	})
	leads := leadIndex{}
	for _, c := range clusters {
		matches := c.sample()
		a, unlike := leads.actionOf(c, matches), len(c.unlike())
		if a == nil || a.unlike+unlike > MaxUnlike {
			a = &action{order: len(actions)}
			actions = append(actions, a)
			leads.add(a, matches)
		}
		a.clusters, a.unlike = append(a.clusters, c), a.unlike+unlike
	}
	return actions
}

// role is what a cluster shows of an action. The earlier of two leads.
type role int

const (
	theAction role = iota
	itsDetection
	itsToolDropped
	itsTrace
	minorMatch
)

func (c *cluster) role() role {
	t := slices.MinFunc(c.hits, moreDirect).traits
	switch {
	case c.rank() < severity.Rank("medium"):
		return minorMatch
	case t != nil && !t.isTelemetry():
		return itsTrace
	case c.rule.Outcome == finding.OutcomeDropped && c.rank() < severity.Rank("high"):
		return itsToolDropped
	case t != nil && t.Detection != "":
		return itsDetection
	}
	return theAction
}

// moreDirect puts first the records that say most about an action: telemetry, and then what proves a verb.
func moreDirect(a, b *Hit) int {
	isIndirect := func(t *traits) bool { return t != nil && !t.isTelemetry() }
	provesLittle := func(t *traits) bool { return t != nil && t.Verb == event.Recorded }
	return cmp.Or(falseFirst(isIndirect(a.traits), isIndirect(b.traits)), falseFirst(provesLittle(a.traits), provesLittle(b.traits)))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// leadIndex finds the leading matches that share an identifier with a match, so that a cluster is not compared with every action.
type leadIndex map[leadKey][]leadsOfAction

type leadKey struct {
	reason           *reason
	host, identifier string
	// period counts time in steps of the reason's own limit.
	period int64
}

type leadsOfAction struct {
	action  *action
	matches []match
}

// An identifier that more actions than this share tells none of them apart. The first of them keep it.
const maxActionsOfKey = 64

// keys gives a match's places in the index. A record without a time is near no other.
func (r *reason) keys(m match) (keys []leadKey) {
	var period int64
	if r.within != anyTime {
		if !record.Plausible(m.Time) {
			return nil
		}
		period = m.Time.Unix() / int64(r.within.Seconds())
	}
	for _, identifier := range r.shared(m) {
		if identifier != "" {
			keys = append(keys, leadKey{r, m.Host, identifier, period})
		}
	}
	return keys
}

func (index leadIndex) add(a *action, matches []match) {
	for _, m := range matches {
		if m.Key != "" {
			a.keys = append(a.keys, m.Key)
		}
		for i := range reasons {
			for _, key := range reasons[i].keys(m) {
				index.put(key, a, m)
			}
		}
	}
}

func (index leadIndex) put(key leadKey, a *action, m match) {
	listed := index[key]
	if last := len(listed) - 1; last >= 0 && listed[last].action == a {
		listed[last].matches = append(listed[last].matches, m)
	} else if len(listed) < maxActionsOfKey {
		index[key] = append(listed, leadsOfAction{a, []match{m}})
	}
}

// tiedBy gives the actions to which one reason ties a match. It may give one several times.
func (index leadIndex) tiedBy(r *reason, m match) (actions []*action) {
	for _, key := range r.keys(m) {
		for _, period := range []int64{key.period - 1, key.period, key.period + 1} {
			for _, leads := range index[leadKey{r, key.host, key.identifier, period}] {
				if slices.ContainsFunc(leads.matches, func(lead match) bool { return r.holds(lead, m) }) {
					actions = append(actions, leads.action)
				}
			}
		}
	}
	return actions
}

// actionOf gives the action to which the surest reasons tie most of a cluster's matches, or nil. It takes most of them,
// or a rule that fires all day would be swallowed by whatever happened beside one of its matches.
func (index leadIndex) actionOf(c *cluster, matches []match) *action {
	tied := map[*action]map[*Hit]bool{}
	for i := range reasons {
		var found []*action
		for _, m := range matches {
			for _, a := range index.tiedBy(&reasons[i], m) {
				if tied[a] == nil {
					tied[a] = map[*Hit]bool{}
				}
				tied[a][m.Hit] = true
				if 2*len(tied[a]) > len(matches) && !a.aimsElsewhere(matches) && !a.wasPartedFrom(c) {
					found = append(found, a)
				}
			}
		}
		if len(found) > 0 {
			return slices.MinFunc(found, func(a, b *action) int { return a.order - b.order })
		}
	}
	return nil
}

// wasPartedFrom reports whether one of two clusters of a rule is a routine, and the other is not another log's record of it.
// What happens beside a routine is no part of it.
func (a *action) wasPartedFrom(c *cluster) bool {
	lead := a.clusters[0]
	if lead.rule != c.rule || !lead.routine && !c.routine || !c.hits[0].traits.isLog() {
		return false
	}
	return lead.routine != c.routine || lead.hits[0].traits.Mechanism == c.hits[0].traits.Mechanism
}

// aimsElsewhere reports whether the matches are all commands on other registry keys than the action's.
// They are then another action, which may have worked where this one was blocked.
func (a *action) aimsElsewhere(matches []match) bool {
	mayBeItsKey := func(m match) bool {
		return slices.ContainsFunc(a.keys, func(key string) bool { return strings.HasPrefix(key, m.Key) || strings.HasPrefix(m.Key, key) })
	}
	return len(a.keys) > 0 && !slices.ContainsFunc(matches, mayBeItsKey)
}
