package sigma

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Correlator gathers matches and finds the groups of them that correlation rules describe.
// M is the caller's handle for a matched record.
type Correlator[M comparable] struct {
	rules   []*Rule
	matches map[*Rule][]occurrence
	members []member[M]
}

type member[M any] struct {
	handle M
	host   string
	time   time.Time
	rule   *Rule
	values []string
}

// occurrence is one match of a rule. For a correlation it stands for many records, and takes its
// time and values from one of them.
type occurrence struct {
	time    time.Time
	member  int
	members []int // nil if member is the only one
	repeat  bool  // the same episode again, at a later record
}

// Episode is a stretch of time in which a correlation held for one group.
type Episode[M any] struct {
	Rule *Rule
	// Group gives the value of each group-by field.
	Group map[string]string
	// Members is every record of the episode, in order of time.
	Members []M
}

// NewCorrelator makes a Correlator for the engine's rules.
func NewCorrelator[M comparable](e *Engine) *Correlator[M] {
	c := &Correlator[M]{matches: map[*Rule][]occurrence{}}
	for _, rule := range e.set.running {
		if rule.correlation != nil {
			c.rules = append(c.rules, rule)
		}
	}
	slices.SortStableFunc(c.rules, func(a, b *Rule) int { return a.correlation.depth - b.correlation.depth })
	return c
}

// Add notes a match, if some correlation wants it. Matches may come in any order of time.
func (c *Correlator[M]) Add(m Match, host string, at time.Time, handle M) {
	if m.Rule.correlated && !at.IsZero() {
		c.matches[m.Rule] = append(c.matches[m.Rule], occurrence{time: at, member: len(c.members)})
		c.members = append(c.members, member[M]{handle, host, at, m.Rule, m.Values})
	}
}

// Episodes evaluates every correlation. Call it once, after the last Add.
func (c *Correlator[M]) Episodes() (episodes []Episode[M]) {
	for _, rule := range c.rules {
		groups := c.group(rule)
		for _, key := range slices.Sorted(maps.Keys(groups)) {
			points := groups[key]
			slices.SortStableFunc(points, func(a, b point) int { return cmp.Or(a.time.Compare(b.time), a.input-b.input) })
			for _, found := range rule.correlation.episodes(points) {
				if episode := c.note(rule, found); !rule.Silent {
					episodes = append(episodes, episode)
				}
			}
		}
	}
	return episodes
}

func (c *Correlator[M]) value(index int, f field) string {
	m := &c.members[index]
	return m.values[slices.Index(m.rule.captures, f)]
}

// group parts a correlation's input by the values of its group-by fields. Daubert's own rules are
// about one host; other rules span hosts unless they group by Computer, as the specification has it.
func (c *Correlator[M]) group(rule *Rule) map[string][]point {
	groups, spec := map[string][]point{}, rule.correlation
	type counted struct {
		group  string
		handle M
	}
	seen := map[counted]bool{}
	for n, input := range spec.inputs {
		needs := spec.needs(input)
		values := make([]string, len(needs))
		for _, o := range c.matches[input] {
			if o.repeat && !spec.isTemporal() {
				continue
			}
			for i, f := range needs {
				values[i] = strings.ToLower(c.value(o.member, f))
			}
			key := strings.Join(values[:len(spec.groupBy)], "\x00")
			if rule.Builtin {
				key += "\x00" + c.members[o.member].host
			}
			// A record that two of the rules match is still one record.
			if once := (counted{key, c.members[o.member].handle}); len(spec.inputs) > 1 && !spec.isTemporal() && o.members == nil {
				if seen[once] {
					continue
				}
				seen[once] = true
			}
			measured := strings.Trim(strings.Join(values[len(spec.groupBy):], "\x00"), "\x00")
			groups[key] = append(groups[key], point{occurrence: o, input: n, value: measured})
		}
	}
	return groups
}

// distinct keeps one member for each record, in order of time.
func (c *Correlator[M]) distinct(members []int) []int {
	seen := make(map[M]bool, len(members))
	members = slices.DeleteFunc(members, func(index int) (again bool) {
		handle := c.members[index].handle
		again, seen[handle] = seen[handle], true
		return again
	})
	slices.SortStableFunc(members, func(a, b int) int { return c.members[a].time.Compare(c.members[b].time) })
	return members
}

// note makes an Episode, and passes it on to the correlations that build on its rule.
func (c *Correlator[M]) note(rule *Rule, points []point) Episode[M] {
	var members []int
	expanded := map[*int]bool{}
	for _, p := range points {
		if p.members == nil {
			members = append(members, p.member)
		} else if !expanded[&p.members[0]] {
			members, expanded[&p.members[0]] = append(members, p.members...), true
		}
	}
	if spec := rule.correlation; len(spec.inputs) > 1 || spec.depth > 1 {
		members = c.distinct(members)
	}
	episode := Episode[M]{Rule: rule, Group: map[string]string{}, Members: make([]M, len(members))}
	for i, index := range members {
		episode.Members[i] = c.members[index].handle
	}
	spec := rule.correlation
	needs := spec.needs(spec.inputs[points[0].input])
	for i, name := range spec.groupBy {
		episode.Group[name] = c.value(points[0].member, needs[i])
	}
	// What follows an episode may follow any record of it at which the condition already held.
	repeat := false
	for i, p := range points {
		if rule.correlated && (p.satisfied || i == len(points)-1 && !repeat) {
			c.matches[rule] = append(c.matches[rule], occurrence{p.time, p.member, members, repeat})
			repeat = true
		}
	}
	return episode
}
