package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
		return nil, noRecord{fmt.Errorf("record %s does not exist: the case has no source %s", shown(id), shown(sourceID))}
	}
	r, err := g.c.OutputLine(ctx, o, locator)
	if errors.Is(err, artifact.ErrNoRecord) {
		return nil, noRecord{fmt.Errorf("record %s does not exist: the output of %s has no text on such a line", shown(id), shown(o.Command))}
	}
	return r, err
}

// checkToolOutput lets a claim rest on a command's output only as far as the text can have come from the evidence.
func (g *Gate) checkToolOutput(t *trial) error {
	o, err := g.snapshot.Output(t.record.Source.ID)
	if err != nil {
		return err
	}
	if o.NotEvidence != "" {
		t.fail(proof, finding.Unconfirmed, "record %s is tool output that is no evidence: %s", t.Record, o.NotEvidence)
		return nil
	}
	var quotes []string
	for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
		if record.Key(name) == "text" {
			quotes = append(quotes, t.Fields[name]...)
		}
	}
	if t.Subject != "" {
		if quotes = append(quotes, t.Subject); !holdsQuote(t.record, t.record.Get("text"), t.Subject) {
			t.fail(proof, finding.Unconfirmed, "the text of record %s does not hold %s", t.Record, shown(t.Subject))
		}
	}
	if len(quotes) == 0 {
		t.fail(proof, finding.Unconfirmed, "a claim on tool output must quote its field text")
	}
	supplied := tidy(strings.Join(append([]string{o.Command, o.Echoed}, o.Arguments...), "\n"))
	for _, quote := range quotes {
		// The line is looked at too, since a quote may spell it in another notation.
		if isMadeOf(supplied, tidy(quote)) || isMadeOf(supplied, tidy(t.record.Get("text"))) {
			t.fail(proof, finding.Unconfirmed, "%s is no evidence: the command that printed it, %s, holds or echoes that text itself; quote more of a line that the tool found",
				shown(quote), shown(o.Command))
		}
	}
	if t.Verdict == finding.Supported {
		t.Statement = fmt.Sprintf("Tool output: line %s of %s holds %s", t.record.Locator, shown(o.Command), shown(strings.Join(quotes, "; ")))
	}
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
