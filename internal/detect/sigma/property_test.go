package sigma

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// drawn is a piece of a rule, with what it means by the specification. It shares no code with the compiler.
type drawn struct {
	text  string
	holds func(*record.Fields) bool
}

type drawer struct{ *rand.Rand }

func (d drawer) pick(options ...string) string { return options[d.IntN(len(options))] }

// word draws from few letters, so that literals overlap and are often found.
func (d drawer) word(longest int, more ...string) (word string) {
	for range d.IntN(longest + 1) {
		word += d.pick(append([]string{"ak", "A", "k", "Ka", "-", "/", "é", "\u212a", "aka", "kak"}, more...)...)
	}
	return word
}

func wildcardsAsRegex(value, position, option string) *regexp.Regexp {
	text := strings.NewReplacer("*", ".*", "?", ".").Replace(value)
	if option == "|windash" {
		text = strings.NewReplacer("-", "[-/]", "/", "[-/]").Replace(text)
	}
	text = fmt.Sprintf(map[string]string{"": "^%s$", "|contains": "%s", "|startswith": "^%s", "|endswith": "%s$"}[position], text)
	if option != "|cased" {
		text = "(?i)" + text
	}
	return regexp.MustCompile(text)
}

func (d drawer) fieldTest(name string) drawn {
	position, option, all := d.pick("", "|contains", "|startswith", "|endswith"), d.pick("", "", "|cased", "|windash", "|re", "|re|i"),
		d.pick("", "", "|all")
	if name == "" {
		position, option = "|contains", d.pick("", "", "|cased")
	} else if d.IntN(10) == 0 {
		return drawn{name + ": null", func(e *record.Fields) bool { return e.Find(record.Key(name)) < 0 }}
	}
	var values []string
	var patterns []*regexp.Regexp
	for range 1 + d.IntN(3) {
		value := d.word(3, "*", "?")
		switch name {
		case "":
			value = "ak" + d.pick("ak", "Ka", "-k") + value // long enough for a prefilter
		case "EventID":
			value = d.pick("1", "2", "1*", "?")
		}
		if flags, regex := strings.CutPrefix(option, "|re"); regex {
			position, value = "",
				d.word(4, "(ak|Ka|aka)", "k+", "(aka)?", "(A|)", "[ak]{2}", "[-/K]", "(a.k|k)", "(k*)+", "|", ".", "^", "$")
			patterns = append(patterns, regexp.MustCompile(map[string]string{"|i": "(?i)"}[flags]+value))
		} else {
			patterns = append(patterns, wildcardsAsRegex(value, position, option))
		}
		values = append(values, "'"+value+"'")
	}
	return drawn{"'" + name + position + option + all + "': [" + strings.Join(values, ", ") + "]", func(e *record.Fields) bool {
		var texts []string
		for i := range e.Len() {
			if name == "" || e.Name(i) == name {
				texts = append(texts, record.Items(e, i)...)
			}
		}
		found := 0
		for _, p := range patterns {
			if slices.ContainsFunc(texts, p.MatchString) {
				found++
			}
		}
		return found == len(patterns) || all == "" && found > 0
	}}
}

func (d drawer) condition(selections *[]string, depth int) drawn {
	if depth == 0 || d.IntN(4) == 0 {
		test, name := d.fieldTest(d.pick("A", "A", "B", "B", "EventID", "")), fmt.Sprint("s", len(*selections))
		*selections = append(*selections, name+": {"+test.text+"}")
		return drawn{name, test.holds}
	}
	x := d.condition(selections, depth-1)
	if d.IntN(5) == 0 {
		return drawn{"not " + x.text, func(e *record.Fields) bool { return !x.holds(e) }}
	}
	y := d.condition(selections, depth-1)
	if d.IntN(2) == 0 {
		return drawn{"(" + x.text + " and " + y.text + ")", func(e *record.Fields) bool { return x.holds(e) && y.holds(e) }}
	}
	return drawn{"(" + x.text + " or " + y.text + ")", func(e *record.Fields) bool { return x.holds(e) || y.holds(e) }}
}

func TestEngineAgreesWithPlainEvaluation(t *testing.T) {
	t.Parallel()
	outcomes := map[bool]int{}
	for seed := range uint64(150) {
		d := drawer{rand.New(rand.NewPCG(seed, 0))}
		var documents []string
		var meanings []drawn
		for i := range 1 + d.IntN(20) {
			var selections []string
			meaning := d.condition(&selections, 3)
			documents = append(documents,
				rule(fmt.Sprint("r", i), "service: security", strings.Join(selections, ", ")+", condition: "+meaning.text))
			meanings = append(meanings, meaning)
		}
		matcher := engineOf(t, documents...).NewMatcher()
		for range 60 {
			var pairs []string
			for range d.IntN(4) {
				pairs = append(pairs, d.pick("A=", "B=")+d.word(6))
			}
			e := security(d.pick("1", "2", "12"), pairs...)
			matches := matcher.Match(EventKind, e)
			for i, meaning := range meanings {
				got := slices.ContainsFunc(matches, func(m Match) bool { return m.Rule.Order == i })
				if outcomes[got]++; got != meaning.holds(e) {
					t.Fatalf("seed %d: got %v for %v from\n%s", seed, got, *e, documents[i])
				}
			}
		}
	}
	if min(outcomes[true], outcomes[false]) < 10_000 {
		t.Errorf("the draws are lopsided: %v", outcomes)
	}
}

func TestRegexNeedles(t *testing.T) {
	for text, want := range map[string]string{
		`(?i)Stop-Service|Stop-Process`: "stop-service stop-process",
		`\\(nmap|netscan)[^\\]*\.exe$`:  `\nmap \netscan`,
		`\s[-/]enc(oded)?\s`:            "-enc /enc",
		`(a|b+)?\d`:                     "",
	} {
		parsed, _ := syntax.Parse(text, syntax.Perl)
		if got := strings.Join(regexNeedles(parsed).usable(), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

// Rules as small as those above never leave the automaton's shallow states.
func TestAutomatonFindsWhatContainsFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	draw := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = "ab"[random.IntN(2)]
		}
		return string(text)
	}
	var literals []literal
	for i := range int32(3000) {
		literals = append(literals, literal{text: draw(3 + random.IntN(20)), test: i})
	}
	a := newAutomaton(slices.Clone(literals), folding{letterCase: true})
	if len(a.states) < 2*maxShallowStates {
		t.Fatalf("only %d states", len(a.states))
	}
	for range 100 {
		text, found := draw(100)+literals[random.IntN(len(literals))].text, map[int32]bool{}
		a.scan([]byte(strings.ToUpper(text)), func(o *output) { found[o.test] = true })
		for _, l := range literals {
			if found[l.test] != strings.Contains(text, l.text) {
				t.Fatalf("%s in %s: got %v", l.text, text, found[l.test])
			}
		}
	}
}
