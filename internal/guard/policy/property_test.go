package policy

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
)

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// requote spells each plain word of a command in another way that bash reads the same.
func requote(random *rand.Rand, text string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return text
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			for _, word := range call.Args {
				if plain := word.Lit(); len(plain) > 1 && !strings.ContainsAny(plain, `\{*?[~$`) {
					at := random.IntN(len(plain))
					head, tail := &syntax.Lit{Value: plain[:at]}, plain[at:]
					word.Parts = []syntax.WordPart{head, []syntax.WordPart{&syntax.SglQuoted{Value: tail}, &syntax.SglQuoted{Dollar: true, Value: tail},
						&syntax.DblQuoted{Parts: []syntax.WordPart{&syntax.Lit{Value: tail}}}, &syntax.Lit{Value: `\` + tail}}[random.IntN(4)]}
				}
			}
		}
		return true
	})
	var printed strings.Builder
	if syntax.NewPrinter().Print(&printed, file) != nil {
		return text
	}
	return printed.String()
}

// In a disguise, TEXT stands for the command and QUOTED for the command as one word.
var disguises = []string{
	"( TEXT\n)", "{ TEXT\n}", "true && { TEXT\n}", "if true; then TEXT\nfi",
	"for i in 1 2; do TEXT\ndone", "echo \"$( TEXT\n)\"", "cat <( TEXT\n)",
	"ls | { TEXT\n}", "x=$( TEXT\n)", "case a in a) TEXT\n;; esac", "{ TEXT\n} 2>/dev/null &", "sh -c QUOTED", "env A=b bash -c QUOTED",
	"timeout 9 busybox sh -c QUOTED", "find . -exec sh -c QUOTED \\;", "xargs sh -c QUOTED", "eval QUOTED", "t=QUOTED; nice sh -c \"$t\"",
}

func TestDisguisingADeniedCommandNeverAllowsIt(t *testing.T) {
	f := newFixture(t)
	p := load(t, "")
	random := rand.New(rand.NewPCG(5, 1))
	for _, row := range table(t, "denied.txt") {
		text := f.paths.Replace(row.command)
		for range 4 {
			if random.IntN(3) == 0 {
				text = requote(random, text)
			} else {
				text = strings.NewReplacer("TEXT", text, "QUOTED", singleQuoted(text)).Replace(disguises[random.IntN(len(disguises))])
			}
			d := f.judge(t, p, text)
			if row.rule != "default" && (d.Verdict() != "deny" || row.rule != "syntax" && slices.Contains(rules(d), "syntax")) {
				t.Errorf("%s\n\t%s %q", text, d.Verdict(), d.Strings())
			}
		}
	}
}

func TestRequotingAnAllowedCommandKeepsItAllowed(t *testing.T) {
	f := newFixture(t)
	p := load(t, "")
	random := rand.New(rand.NewPCG(5, 2))
	for _, row := range table(t, "allowed.txt") {
		text := requote(random, f.paths.Replace(row.command))
		if d := f.judge(t, p, text); !d.Allow {
			t.Errorf("%s\n\t%q", text, d.Strings())
		}
	}
}

func FuzzCommand(fuzz *testing.F) {
	f := newFixture(fuzz)
	p := load(fuzz, "")
	for i, row := range slices.Concat(table(fuzz, "allowed.txt"), table(fuzz, "denied.txt")) {
		if i%25 == 0 { // more would use up a short run
			fuzz.Add(row.command, i%2 == 0)
		}
	}
	fuzz.Fuzz(func(t *testing.T, text string, rechecked bool) {
		f.scope.Rechecked = rechecked
		d := f.judge(t, p, text)
		if d.Allow == (len(d.Reasons) > 0) {
			t.Fatalf("%+v", d)
		}
		for _, path := range d.Writes {
			if d.Allow && !fspath.Within(path, f.scope.Work) {
				t.Fatalf("a write to %s is allowed", path)
			}
		}
		if f.judge(t, p, "rm @E/a.txt\n"+text).Allow {
			t.Fatal("the text undid a denial")
		}
	})
}

func BenchmarkDecision(b *testing.B) {
	f := newFixture(b)
	p := load(b, "")
	rows := slices.Concat(table(b, "allowed.txt"), table(b, "denied.txt"))
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		f.judge(b, p, rows[len(times)%len(rows)].command)
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs")
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		load(b, "")
	}
}
