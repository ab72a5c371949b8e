package webshell

import (
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// What the sizes of a page's answers tell.

const (
	// The frame of a page is longer than this.
	bareOutput = 200
	// One page's length moves by less than this with its tokens, dates and compression.
	jitter = 100
	// So many requests are work, and no mere look.
	atWork = 4
	// Nobody types the next attack sooner.
	typing = 2 * time.Second
)

// answers gives the sizes of the answers to some requests, each once and the least first.
func answers(requests []request) (sizes []int) {
	for _, r := range requests {
		if r.size >= 0 {
			sizes = append(sizes, r.size)
		}
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

func queries(requests []request) (distinct []string, longest int) {
	for _, r := range requests {
		distinct, longest = slice.With(distinct, r.query), max(longest, len(r.query))
	}
	return distinct, longest
}

// typed gives those of one client's attacks that a person can have sent, in order of time.
func (t *traffic) typed(attacks []request) (some []request) {
	slices.SortStableFunc(attacks, inOrder)
	for i, r := range attacks {
		if t.byHand(r) && (i == 0 || r.at.Sub(attacks[i-1].at) >= typing) {
			some = append(some, r)
		}
	}
	return some
}

// wereObeyed reports whether the answers to some attacks differ by more than a page's echo of them would explain.
// A page that ignores an attack answers alike each time, or in two ways: its usual one and its error.
func wereObeyed(attacks []request) bool {
	sizes := answers(attacks)
	distinct, longest := queries(attacks)
	sorts := 1
	for i := 1; i < len(sizes); i++ {
		if sizes[i]-sizes[i-1] > max(longest, jitter) {
			sorts++
		}
	}
	// A short answer is no page, but a command's bare output.
	return len(distinct) >= 3 && len(sizes) >= 3 && (sorts >= 3 || sorts == 2 && sizes[0] < bareOutput)
}

// keptPosting reports whether a script was handed something again and again, and answered as variously as commands do.
func keptPosting(posts []request) bool {
	sizes := answers(posts)
	if len(sizes) == 0 { // as IIS logs by default
		return len(posts) >= atWork
	}
	return len(sizes) >= atWork && sizes[len(sizes)-1]-sizes[0] > bareOutput
}

// isLikeOutput tells the answers of a shell, from one word to a whole file, from those of a service that a partner calls.
func isLikeOutput(posts []request) bool {
	sizes := answers(posts)
	return len(sizes) > 0 && sizes[len(sizes)-1] > 4*sizes[0] && !posts[0].signedIn
}
