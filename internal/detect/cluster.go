package detect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

const (
	// After a short pause, a different match of a rule is a new action. After a long one, so is the same again.
	shortPause = time.Minute
	longPause  = 30 * time.Minute
	// More alike matches than this are a routine, and more files in one folder a kit. Either is one finding.
	routineMatches = 12
	// More alike episodes than this are one finding too.
	routineEpisodes = 3
)

// cluster is one rule's matches that belong together.
type cluster struct {
	rule *sigma.Rule
	host string
	hits []*Hit // in order of time
	// group is set for a correlation's episode.
	group map[string]string
	// routine is set for a log's entries that keep saying the same.
	routine bool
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
	hits = distinct(hits)
	for _, hit := range hits {
		for _, m := range hit.Matches {
			correlator.Add(m, hit.Host, hit.Time, hit)
		}
		k := key{hit.Host, leader(hit)}
		if k.rule == nil {
			continue
		}
		if byKey[k] == nil {
			byKey[k] = &cluster{rule: k.rule, host: k.host}
			whole = append(whole, byKey[k])
		}
		byKey[k].hits = append(byKey[k].hits, hit)
	}
	var parts []*cluster
	for _, c := range whole {
		parts = append(parts, c.split()...)
	}
	for _, c := range append(parts, clustersOf(g.withSpanning(correlator.Episodes(), hits))...) {
		clusters = append(clusters, c.portions()...)
	}
	for _, c := range clusters {
		c.noteOtherRules()
	}
	return clusters
}

// clustersOf gives a cluster for each episode, but only one for those that keep repeating.
func clustersOf(episodes []sigma.Episode[*Hit]) (clusters []*cluster) {
	var order []string
	alike := map[string][]*cluster{}
	for _, e := range episodes {
		c := &cluster{rule: e.Rule, host: e.Members[0].Host, hits: e.Members, group: e.Group}
		var points []string
		for _, hit := range c.unlike() {
			p, _ := c.pointOf(hit)
			points = append(points, fmt.Sprint(p))
		}
		slices.Sort(points)
		key := fmt.Sprint(c.rule.Order, c.host, c.group, points)
		if alike[key] == nil {
			order = append(order, key)
		}
		alike[key] = append(alike[key], c)
	}
	for _, key := range order {
		same := alike[key]
		if len(same) > routineEpisodes {
			var hits []*Hit
			for _, c := range same {
				hits = append(hits, c.hits...)
			}
			same, same[0].hits = same[:1], distinct(hits)
		}
		clusters = append(clusters, same...)
	}
	return clusters
}

// split parts a rule's matches into actions. Below medium they are only a list.
func (c *cluster) split() []*cluster {
	if c.rank() < severity.Rank("medium") {
		return []*cluster{c}
	}
	entries := slice.Filter(c.hits, func(hit *Hit) bool { return hit.traits.isLog() })
	traces := slice.Filter(c.hits, func(hit *Hit) bool { return !hit.traits.isLog() })
	return append(c.splitEntries(entries), c.splitTraces(traces)...)
}

// add puts a hit in a part, or else in a new one.
func (c *cluster) add(parts *[]*cluster, part *cluster, hit *Hit) *cluster {
	if part == nil {
		part = &cluster{rule: c.rule, host: c.host}
		*parts = append(*parts, part)
	}
	part.hits = append(part.hits, hit)
	return part
}

// actor is who did something, from where, and through which process.
type actor struct{ person, source, parent string }

func actorOf(hit *Hit) actor {
	if hit.gist.Refused {
		return actor{source: hit.gist.Source} // the name that was tried is not who tried it
	}
	return actor{hit.traits.who(), hit.gist.Source, hit.traits.Parent}
}

// splitEntries sets each routine apart, and parts a log's other entries by person and source, and where something new follows a pause.
func (c *cluster) splitEntries(hits []*Hit) (parts []*cluster) {
	alike, children := map[uint64]int{}, map[actor]int{}
	for _, hit := range hits {
		alike[hit.gist.Likeness]++
		children[actorOf(hit)]++
	}
	routines, bySignature, byActor := map[uint64]*cluster{}, map[uint64]*cluster{}, map[actor]*cluster{}
	goesOn := func(part *cluster, hit *Hit, pause time.Duration) bool {
		return part != nil && hit.Time.Sub(part.hits[len(part.hits)-1].Time) <= pause
	}
	for _, hit := range hits {
		g := hit.gist
		if alike[g.Likeness] > routineMatches {
			routines[g.Likeness] = c.add(&parts, routines[g.Likeness], hit)
			routines[g.Likeness].routine = true
			continue
		}
		var part *cluster
		who, pause := actorOf(hit), longPause
		// What is typed into one busy shell or backdoor is one sitting, however slowly it is typed.
		if who.parent == "" || children[who] <= routineMatches {
			who.parent, pause = "", shortPause
		}
		if goesOn(bySignature[g.Signature], hit, longPause) {
			part = bySignature[g.Signature]
		} else if goesOn(byActor[who], hit, pause) {
			part = byActor[who]
		}
		part = c.add(&parts, part, hit)
		bySignature[g.Signature], byActor[who] = part, part
		byActor[actor{}] = part // Windows' own accounts carry out what anyone has just asked for
	}
	return parts
}

// splitTraces parts records that are no log's entries by what they are about.
func (c *cluster) splitTraces(hits []*Hit) (parts []*cluster) {
	files := map[string]map[string]bool{}
	for _, hit := range hits {
		if folder := hit.traits.folder(); folder != "" {
			if files[folder] == nil {
				files[folder] = map[string]bool{}
			}
			files[folder][hit.traits.Subject] = true
		}
	}
	bySubject := map[string]*cluster{}
	for _, hit := range hits {
		t := hit.traits
		subject := t.Subject
		switch {
		case t.Verb == event.Persisted || t.Verb == event.Installed:
			subject += strings.Join(t.Names, " ") + t.Holder
		case len(files[t.folder()]) > routineMatches:
			subject = t.folder()
		case t.Path == "":
			subject += " " + t.who()
		}
		bySubject[subject] = c.add(&parts, bySubject[subject], hit)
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
