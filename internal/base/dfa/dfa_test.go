package dfa_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/daubert-dfir/daubert/internal/base/dfa"
)

func pick(r *rand.Rand, items ...string) string { return items[r.IntN(len(items))] }

func expression(r *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(r, "a", "b", "K", "s", "é", ".", `\s`, `\w`, `[^a]`, `[a-c\\]`, `\b`, `\B`, "^", "$", `\A`, `\z`, `\n`, "", `[^\x00-\x{10FFFF}]`)
	}
	a, b := expression(r, depth-1), expression(r, r.IntN(depth))
	return pick(r, a+b, a+b, b+a, "("+a+"|"+b+")", "(?:"+a+")"+pick(r, "*", "+", "?", "*?", "{2}", "{0,3}")+b)
}

func TestItAgreesWithPackageRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		written := pick(r, "", "(?i)", "(?s)", "(?m)", "(?ims)") + expression(r, r.IntN(5))
		own, reference := dfa.MustCompile(written), regexp.MustCompile(written)
		for range 40 {
			text := ""
			for range r.IntN(9) {
				text += pick(r, "a", "a", "b", "b", "A", "k", "K", "s", " ", "\n", `\`, "_", "\x00", pick(r, "c", "é", "\u212a", "\xff"))
			}
			want := reference.MatchString(text)
			if own.MatchString(text) != want || own.Match([]byte(text)) != want {
				t.Fatalf("%q on %q: want %v", written, text, want)
			}
		}
	}
}

func TestAnExpressionWithTooManyStatesIsStillRight(t *testing.T) {
	const written = `a[ab]{20}c`
	own, reference := dfa.MustCompile(written), regexp.MustCompile(written)
	var all sync.WaitGroup
	for seed := range uint64(4) {
		all.Go(func() {
			r := rand.New(rand.NewPCG(seed, 2))
			for range 100 {
				var text strings.Builder
				for range 300 {
					text.WriteString(pick(r, "a", "b"))
				}
				if whole := text.String() + "c"; own.MatchString(whole) != reference.MatchString(whole) {
					t.Errorf("it differs on %q", whole)
				}
			}
		})
	}
	all.Wait()
}
