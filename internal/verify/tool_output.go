package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// outputLine reads a line of a command's stored output, for an id that names no source of evidence.
func (g *Gate) outputLine(ctx context.Context, id, sourceID, locator string) (*record.Record, error) {
	o, err := g.snapshot.Output(sourceID)
	if err != nil {
		return nil, err
	} else if o == nil {
		return nil, noRecord{fmt.Errorf("record %s does not exist: the case has no source %s", finding.Shown(id), finding.Shown(sourceID))}
	}
	r, err := g.c.OutputLine(ctx, o, locator)
	if errors.Is(err, artifact.ErrNoRecord) {
		return nil, noRecord{fmt.Errorf("record %s does not exist: the output of %s has no text on such a line", finding.Shown(id),
			finding.Shown(o.Command))}
	}
	return r, err
}

// checkToolOutput lets a claim rest on a command's output only as far as the text can have come from the evidence.
func (g *Gate) checkToolOutput(c *claimCheck) error {
	o, err := g.snapshot.Output(c.record.Source.ID)
	if err != nil {
		return err
	}
	if o.NotEvidence != "" {
		c.fail(proof, finding.Unconfirmed, "record %s is tool output that is no evidence: %s", c.Record, o.NotEvidence)
		return nil
	}
	if c.Subject != "" && !holdsQuote(c.record, c.record.Get("text"), c.Subject) {
		c.fail(proof, finding.Unconfirmed, "the text of record %s does not hold %s", c.Record, finding.Shown(c.Subject))
	}
	quotes := c.OutputQuotes()
	if len(quotes) == 0 {
		c.fail(proof, finding.Unconfirmed, "a claim on tool output must quote its field text")
	}
	supplied := tidy(strings.Join(append([]string{o.Command, o.Echoed}, o.Arguments...), "\n"))
	for _, quote := range quotes {
		// The line is looked at too, since a quote may spell it in another notation.
		if isMadeOf(supplied, tidy(quote)) || isMadeOf(supplied, tidy(c.record.Get("text"))) {
			c.fail(proof, finding.Unconfirmed, "%s is no evidence: the command that printed it, %s, holds or echoes that text itself; "+
				"quote more of a line that the tool found",
				finding.Shown(quote), finding.Shown(o.Command))
		}
	}
	c.Established = c.OnOutput(c.record, o.Command)
	return nil
}

// isMadeOf reports whether supplied holds text, or every word of it.
func isMadeOf(supplied, text string) bool {
	words := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return !isWord(r) }) }
	given := words(supplied)
	// A few letters occur by chance; more, in the midst of a word, are as in s/a/text/ or '\ntext'.
	const telling = 4
	return !slices.ContainsFunc(words(text), func(word string) bool {
		return !slices.Contains(given, word) && (len(word) < telling || !strings.Contains(supplied, word))
	})
}
