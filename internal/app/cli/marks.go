package cli

import (
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
)

// showMark lists all that a known-good mark would cover.
func (a *app) showMark(preview review.Preview) {
	for _, c := range preview {
		a.say("%s on %s %s: %s (%s)", c.Finding, c.Host, c.Fate(), c.Title, c.Severity)
		for _, m := range c.Matches {
			a.say("  %s  %s", m.Record, words.Clip(m.Text, 300))
		}
	}
	a.say("%s", preview.Summary())
}
