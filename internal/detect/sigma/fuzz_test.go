package sigma

import (
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// plainly evaluates every rule on every target that takes the record, with no plan, guard, prefilter or automaton.
func plainly(e *Engine, v record.View) (rules []*Rule) {
	m := &Matcher{view: v}
	var holds func(x *expr) bool
	holds = func(x *expr) bool {
		if x.op != opTest {
			return slices.ContainsFunc(x.kids, func(kid *expr) bool { return holds(kid) == (x.op == opAny) }) == (x.op == opAny)
		}
		var own, other texts
		m.read(&own, x.test.field)
		known, found := own.present || m.plan.target.Mapping == nil, false
		if x.test.compare != nil && own.present {
			m.read(&other, x.test.other)
			known, found = other.present || m.plan.target.Mapping == nil, m.related(x.test, &own, &other)
		}
		for i := 0; i < len(own.ends) && !found; i++ {
			found = x.test.holdsFor(string(own.item(i)))
		}
		return known && found != x.negated
	}
	channel, provider := record.Get(v, "Channel"), record.Get(v, "Provider_Name")
	id, _ := parseInteger(record.Get(v, "EventID"))
	for _, t := range e.targets {
		if !t.hasChannel(channel) || t.Provider != "" && t.Provider != provider || t.EventIDs != nil &&
			!slices.Contains(t.EventIDs, int(id)) || !t.takes(v) {
			continue
		}
		m.plan = &plan{target: t, derived: e.derived[t.Mapping]}
		for _, b := range e.rules[t] {
			if holds(b.rule.condition) {
				rules = append(rules, b.rule)
			}
		}
	}
	slices.SortFunc(rules, func(a, b *Rule) int { return a.Order - b.Order })
	return slices.Compact(rules)
}

func sameRules(matches []Match, rules []*Rule) bool {
	return slices.EqualFunc(matches, rules, func(m Match, r *Rule) bool { return m.Rule == r })
}

func FuzzRules(f *testing.F) {
	f.Add(rule("r", "category: process_creation",
		`s: {Image|endswith: ['\a?.exe', 'b*c'], A|re|i: '^x+(y|z)'}, `+
			`f: {A|cidr: 10.0.0.0/8, B|gt: 1, C: null}, condition: s and not 1 of f*`), `C:\ab.exe`)
	f.Add(rule("r", "service: security",
		`s: {A|wide|base64offset|contains: x, A|windash: '-a', A|fieldref: B, A|hour: 1}, `+
			`k: [mimikatz, 'é*abcd'], condition: 1 of them | count(A) by B > 1`), "mimikatz")
	f.Add(correlated[0]+"\n---\n"+correlationNamed("c",
		"type: value_percentile, rules: [fail], group-by: [B], condition: {field: A, percentile: 50, gt: 1}")+
		"\n---\n"+correlationNamed("d", "type: temporal_ordered, rules: [c, fail], group-by: [x], aliases: {x: {c: A, fail: B}}")+
		"\n---\ntitle: f\nlogsource: &l {product: windows}\nfilter: {rules: any, s: {<<: *l}, condition: s}", "7")
	f.Fuzz(func(t *testing.T, text, value string) {
		set := loadText(t, text)
		if len(set.Rules)+len(set.Filters)+len(set.Rejected) == 0 {
			t.Fatal("the file is neither loaded nor rejected")
		}
		engine := set.Compile()
		matcher, correlator := engine.NewMatcher(), NewCorrelator[int](engine)
		pairs := []string{"A=" + value, "B=" + value, "Image=" + value, "NewProcessName=" + value}
		for i, e := range []*record.Fields{security("1", pairs...), security("1", pairs[1:]...), security("4688", pairs...),
			fromSysmon("1", pairs...)} {
			matches := matcher.Match(EventKind, e)
			if !sameRules(matches, plainly(engine, e)) {
				t.Fatalf("the engine and plain evaluation disagree on %v", *e)
			}
			for _, m := range matches {
				m.Fields(&record.Record{Fields: *e})
				correlator.Add(m, "", time.Unix(1e9+int64(i), 0), i)
			}
		}
		for _, episode := range correlator.Episodes() {
			if len(episode.Members) == 0 {
				t.Fatal("an episode has no records")
			}
		}
	})
}
