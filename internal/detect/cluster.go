package detect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

const (
	// After a short pause, a different match of a rule is a new action. After a long one, so is the same again.
	shortPause = time.Minute
	longPause  = 30 * time.Minute
	// A rule that would give more findings than this on one host describes a routine, and gives one.
	maxClustersOfRule = 12
)

// cluster is one rule's matches that belong together.
type cluster struct {
	rule *sigma.Rule
	host string
	hits []*Hit // in order of time
	// group is set for a correlation's episode.
	group map[string]string
	// also lists the other rules that matched the same records.
	also []*sigma.Rule
}

func (c *cluster) rank() int { return severity.Rank(c.rule.Level) }

// leader is the rule under which a record is reported: the most severe, and among equals the first loaded.
func leader(hit *Hit) (rule *sigma.Rule) {
	for _, m := range hit.Matches {
		if !m.Rule.Silent && (rule == nil || standing(m.Rule) > standing(rule)) {
			rule = m.Rule
		}
	}
	return rule
}

// standing raises a rule that gives a next step by a level and a half, since it was written to describe the action.
func standing(rule *sigma.Rule) float64 {
	rank := severity.Rank(rule.Level)
	if rule.NextStep != "" && rank >= severity.Rank("medium") {
		return float64(rank) + 1.5
	}
	return float64(rank)
}

func (g *Gatherer) clusters(hits []*Hit) (clusters []*cluster) {
	type key struct {
		host string
		rule *sigma.Rule
	}
	correlator, byKey := sigma.NewCorrelator[*Hit](g.engine), map[key]*cluster{}
	var whole []*cluster
	add := func(k key, hits ...*Hit) *cluster {
		if byKey[k] == nil {
			byKey[k] = &cluster{rule: k.rule, host: k.host}
			whole = append(whole, byKey[k])
		}
		byKey[k].hits = append(byKey[k].hits, hits...)
		return byKey[k]
	}
	hits = distinct(hits)
	for _, hit := range hits {
		for _, m := range hit.Matches {
			correlator.Add(m, hit.Host, hit.Time, hit)
		}
		if rule := leader(hit); rule != nil {
			add(key{hit.Host, rule}, hit)
		}
	}
	for _, c := range whole {
		clusters = append(clusters, c.split()...)
	}
	episodes, overflow := map[key]int{}, len(whole)
	for _, e := range g.withSpanning(correlator.Episodes(), hits) {
		k := key{e.Members[0].Host, e.Rule}
		episodes[k]++
		if episodes[k] < maxClustersOfRule {
			clusters = append(clusters, &cluster{rule: e.Rule, host: k.host, hits: e.Members, group: e.Group})
		} else {
			add(k, e.Members...)
		}
	}
	clusters = append(clusters, whole[overflow:]...)
	for _, c := range clusters {
		c.noteOtherRules()
	}
	return clusters
}

// split parts a rule's matches as finely as gives few enough findings.
func (c *cluster) split() []*cluster {
	if c.rank() < severity.Rank("medium") {
		return []*cluster{c}
	}
	for _, pause := range []time.Duration{shortPause, longPause} {
		if parts := c.splitAt(pause); parts != nil {
			return parts
		}
	}
	return []*cluster{c}
}

// splitAt parts a log's entries where something new follows a pause, and other records by what
// they are about. It gives nil if there would be too many parts.
func (c *cluster) splitAt(pause time.Duration) (parts []*cluster) {
	bySubject, bySignature := map[string]*cluster{}, map[uint64]*cluster{}
	var latest *cluster
	goesOn := func(part *cluster, hit *Hit, pause time.Duration) bool {
		return part != nil && hit.Time.Sub(part.hits[len(part.hits)-1].Time) <= pause
	}
	for _, hit := range c.hits {
		if hit.traits == nil {
			return nil
		}
		var part *cluster
		subject := hit.traits.Subject
		switch {
		case !hit.traits.isLog():
			if hit.traits.Verb == event.Persisted || hit.traits.Verb == event.Installed {
				subject += strings.Join(hit.traits.Names, " ")
			}
			part = bySubject[subject]
		case goesOn(bySignature[hit.traits.Signature], hit, longPause):
			part = bySignature[hit.traits.Signature]
		case goesOn(latest, hit, pause):
			part = latest
		}
		if part == nil {
			part = &cluster{rule: c.rule, host: c.host}
			parts = append(parts, part)
		}
		if len(parts) > maxClustersOfRule {
			return nil
		}
		part.hits = append(part.hits, hit)
		if hit.traits.isLog() {
			latest, bySignature[hit.traits.Signature] = part, part
		} else {
			bySubject[subject] = part
		}
	}
	return parts
}

func (c *cluster) noteOtherRules() {
	seen := map[*sigma.Rule]bool{c.rule: true}
	for _, hit := range c.hits {
		for _, m := range hit.Matches {
			if !m.Rule.Silent && !seen[m.Rule] {
				seen[m.Rule] = true
				c.also = append(c.also, m.Rule)
			}
		}
	}
	slices.SortFunc(c.also, moreSevere)
}

func moreSevere(a, b *sigma.Rule) int {
	return cmp.Or(severity.Rank(b.Level)-severity.Rank(a.Level), a.Order-b.Order)
}
