package tool

import (
	"context"
	"fmt"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/verify"
)

type narrativeInput struct {
	Sentences []casefile.Sentence `json:"sentences"`
}

// Narrated is the reply to a narrative.
type Narrated struct {
	Kept    int      `json:"kept"`
	LeftOut []string `json:"left_out,omitempty" voice:"own" jsonschema:"Why sentences were left out, as many as fit"`
	Next    string   `json:"next" voice:"own"`
}

const maxSentences = 60

// WriteNarrative stores the sentences of a narrative that pass the gate.
var WriteNarrative = register(Tool{
	Name: "write_narrative", Adds: true,
	Description: "Write, or replace, your account for the report. Each sentence cites findings, and names only what their records hold.",
}, writeNarrative)

func writeNarrative(_ context.Context, c *Call, in narrativeInput) (*Narrated, error) {
	if len(in.Sentences) == 0 || len(in.Sentences) > maxSentences {
		return nil, mistake("a narrative has 1 to %d sentences", maxSentences)
	}
	now, err := answers.Read(c.Case, c.Snapshot)
	if err != nil {
		return nil, err
	}
	narrative := &casefile.Narrative{Author: c.Options.Author, AsOf: c.Snapshot.Entries(), Gate: verify.Version}
	out, inForce := &Narrated{Next: "It is in the report, marked as a model's."}, now.InForce()
	for i, s := range in.Sentences {
		s = casefile.Sentence{Text: oneLine(s.Text), Findings: findingIDs(s.Findings)}
		fault := verify.SentenceFault(now.Coverage, s, inForce)
		if fault == "" {
			narrative.Sentences = append(narrative.Sentences, s)
			continue
		}
		out.Next = "Mend or drop those sentences, and send the whole narrative again."
		if size(out) < c.room()/2 {
			out.LeftOut = append(out.LeftOut, fmt.Sprintf("sentence %d: %s", i+1, shorten(fault, c.room()/4)))
		}
	}
	if out.Kept = len(narrative.Sentences); out.Kept == 0 {
		return out, nil
	}
	_, err = c.Case.Commit(c.ID, func(tx *casefile.Tx) error {
		tx.PutNarrative(narrative)
		return nil
	})
	return out, err
}
