package sigma

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// episodesOf runs events, each "SECOND ID Name=value...", in a shuffled order. It gives each episode
// as its rule and the seconds of its members, and the rules that alerted alone.
func episodesOf(engine *Engine, events string) (episodes string, alone []string) {
	lines := strings.Split(events, ", ")
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	correlator, matcher := NewCorrelator[int](engine), engine.NewMatcher()
	for _, line := range lines {
		words := strings.Fields(line)
		second, _ := strconv.Atoi(words[0])
		e := security(words[1], words[2:]...)
		for _, m := range matcher.Match(EventKind, e) {
			correlator.Add(m, fmt.Sprint(e.Find("elsewhere") >= 0), time.Unix(1e9+int64(second), 0), second)
			if !m.Rule.Silent && !slices.Contains(alone, m.Rule.Title) {
				alone = append(alone, m.Rule.Title)
			}
		}
	}
	var found []string
	for _, e := range correlator.Episodes() {
		found = append(found, fmt.Sprint(e.Rule.Title, e.Members))
	}
	return strings.Join(found, " "), alone
}

var correlated = []string{
	rule("fail", "service: security", "s: {EventID: 1}, condition: s"),
	rule("pass", "service: security", "s: {EventID: 2}, condition: s"),
	rule("bob", "service: security", "s: {U: bob}, condition: s"),
}

func correlationNamed(name, body string) string {
	return "title: " + name + "\nname: " + name + "\ncorrelation: {timespan: 1m, " + body + "}"
}

func TestCorrelationTypes(t *testing.T) {
	const count = "type: event_count, rules: [fail], "
	for _, c := range []struct{ name, body, events, want string }{
		{"the window slides", count + "condition: {gte: 3}", "50 1, 70 1, 110 1, 300 1", "c[50 70 110]"},
		{"one second too slow", count + "condition: {gte: 3}", "50 1, 70 1, 111 1", ""},
		{"overlaps join and gaps part", count + "condition: {gte: 2}", "0 1, 50 1, 100 1, 500 1, 501 1", "c[0 50 100] c[500 501]"},
		{"groups ignore case", count + "group-by: [U], condition: {gt: 1}", "1 1 U=a, 2 1 U=b, 3 1 U=A", "c[1 3]"},
		{"a range", count + "condition: {gt: 1, lte: 2}", "1 1, 101 1, 102 1, 201 1, 202 1, 203 1", "c[101 102]"},
		{"the edge of a burst is not few", count + "condition: {lt: 2}", "1 1, 2 1, 3 1, 200 1", "c[200]"},
		{"a median", "type: value_median, rules: [fail], condition: {field: N, gt: 5}",
			"1 1 N=1, 2 1 N=6, 3 1 N=7, 200 1 N=1, 201 1 N=2, 202 1 N=90", "c[1 2 3]"},
		{"the median of two", "type: value_median, rules: [fail], condition: {field: N, eq: 3}", "1 1 N=2, 2 1 N=4", "c[1 2]"},
		{"one rule without another", "type: temporal, condition: pass and not fail", "1 1, 2 2, 200 2, 400 1", "c[200]"},
		{"either rule", "type: temporal, rules: [fail, pass, bob], condition: pass and (fail or bob)", "1 2, 2 1, 200 2, 400 3 U=bob, 401 2",
			"c[1 2] c[400 401]"},
		{"a condition in order", "type: temporal_ordered, condition: (fail or bob) and pass", "1 2, 2 1, 200 1, 201 2", "c[200 201]"},
		{"eq", count + "condition: {eq: 2}", "1 1, 2 1, 200 1", "c[1 2]"},
		{"neq", count + "condition: {neq: 2}", "1 1, 2 1, 200 1", "c[200]"},
		{"two rules on one record", "type: event_count, rules: [fail, bob], condition: {gte: 2}", "1 1 U=bob, 200 1 U=bob, 201 3 U=bob",
			"c[200 201]"},

		{"value_count", "type: value_count, rules: [fail], condition: {field: U, gte: 2}", "1 1 U=a, 2 1 U=A, 3 1, 101 1 U=a, 102 1 U=b",
			"c[101 102]"},
		{"value_sum", "type: value_sum, rules: [fail], condition: {field: N, gt: 20}", "1 1 N=10, 2 1 N=10, 101 1 N=5, 102 1 N=0x10",
			"c[101 102]"},
		{"value_avg", "type: value_avg, rules: [fail], condition: {field: N, gte: 10}", "1 1 N=18, 2 1 N=1, 101 1 N=10, 102 1 N=x",
			"c[101 102]"},
		{"value_percentile as a share", "type: value_percentile, rules: [fail], condition: {field: U, lte: 25}",
			"1 1 U=a, 2 1 U=a, 3 1 U=rare, 4 1 U=a", "c[3]"},
		{"value_percentile of numbers", "type: value_percentile, rules: [fail], condition: {field: N, percentile: 50, gt: 5}",
			"1 1 N=1, 2 1 N=2, 3 1 N=99, 101 1 N=1, 102 1 N=6, 103 1 N=7", "c[101 102 103]"},

		{"temporal", "type: temporal, rules: [fail, pass]", "1 2, 2 1, 101 1, 102 1, 201 2", "c[1 2]"},
		{"temporal cites a record once", "type: temporal, rules: [fail, bob]", "1 1 U=bob", "c[1]"},
		{"temporal_ordered", "type: temporal_ordered, rules: [fail, pass]", "1 2, 2 1, 101 1, 102 2", "c[101 102]"},
		{"aliases", "type: temporal, rules: [fail, pass], group-by: [ip], aliases: {ip: {fail: From, pass: To}}",
			"1 1 From=a, 2 2 To=a, 3 1 From=b To=c, 4 2 To=c", "c[1 2]"},
	} {
		got, _ := episodesOf(engineOf(t, append(correlated, correlationNamed("c", c.body))...), c.events)
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestReferencedRulesAlertOnlyWithGenerate(t *testing.T) {
	for generate, want := range map[string][]string{"false": nil, "true": {"fail"}} {
		engine := engineOf(t,
			append(correlated, correlationNamed("c", "type: event_count, rules: [fail], condition: {gte: 9}, generate: "+generate))...)
		if _, alone := episodesOf(engine, "1 1"); !slices.Equal(alone, want) {
			t.Errorf("generate %s: %v alerted alone", generate, alone)
		}
	}
}

func TestTimespansAreThoseOfPySigma(t *testing.T) {
	for text, seconds := range map[string]float64{"1m": 60, "1M": 2_629_746, "2w": 1_209_600, "1y": 31_556_952} {
		if got, err := parseTimespan(text); err != nil || got.Seconds() != seconds {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	}
}

func TestCorrelationOfCorrelations(t *testing.T) {
	engine := engineOf(t, append(correlated,
		correlationNamed("guessed", "type: temporal_ordered, rules: [guessing, pass], group-by: [U]"),
		correlationNamed("guessing", "type: event_count, rules: [fail], group-by: [U], condition: {gte: 3}"))...)
	got, _ := episodesOf(engine, "1 1 U=a, 2 1 U=a, 3 1 U=a, 4 2 U=a, 5 1 U=a, 11 1 U=b, 12 1 U=b, 13 2 U=b, 14 1 U=b")
	if want := "guessed[1 2 3 4 5]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCorrelationsNestOnlySoDeep(t *testing.T) {
	documents := []string{rule("c0", "", "s: {A: x}, condition: s")}
	for i := range maxCorrelationDepth + 1 {
		documents = append(documents, correlationNamed(fmt.Sprint("c", i+1), fmt.Sprintf("type: temporal, rules: [c%d]", i)))
	}
	if set := loadText(t, documents...); len(set.Rejected) != 1 || set.Rejected[0].Title != "c9" {
		t.Errorf("rejected %+v", set.Rejected)
	}
}

func TestOnlyBuiltinCorrelationsKeepHostsApart(t *testing.T) {
	for builtin, want := range map[bool]string{true: "", false: "c[1 2]"} {
		origin := folderOf(map[string]string{"r.yml": correlated[0] + "\n---\n" +
			correlationNamed("c", "type: event_count, rules: [fail], condition: {gte: 2}")})
		origin.Builtin = builtin
		if got, _ := episodesOf(loaded(t, origin).Compile(), "1 1, 2 1 Elsewhere=1"); got != want {
			t.Errorf("built in %v: got %q, want %q", builtin, got, want)
		}
	}
}

func TestObsoleteCount(t *testing.T) {
	engine := engineOf(t, rule("c", "service: security", "s: {EventID: 1}, timeframe: 1m, condition: s | count(U) by IP > 1"))
	got, alone := episodesOf(engine, "1 1 U=a IP=1, 2 1 U=b IP=1, 3 1 U=a IP=2, 4 1 U=a IP=2, 100 1 U=b IP=2")
	if got != "c[1 2]" || alone != nil {
		t.Errorf("got %q, and %v alone", got, alone)
	}
}
