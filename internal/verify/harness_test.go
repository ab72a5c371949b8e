package verify_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// harness is a real case with its gate.
type harness struct {
	*testing.T
	c    *casefile.Case
	gate *verify.Gate
}

func open(t *testing.T, evidence string) harness {
	c, _ := triagetest.Case(t, evidence)
	gate, err := verify.NewGate(c, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = gate.Close() })
	return harness{t, c, gate}
}

func attackedHost(t *testing.T) harness { return open(t, corpus.Path(t, "cases/aptsim-win10")) }

func (c harness) records(q casefile.Query) (all []*record.Record) {
	c.Helper()
	err := c.gate.Snapshot().Scan(c.Context(), c.gate.Coverage().Sources, q, func(r *record.Record) error {
		all = append(all, r)
		return nil
	})
	if err != nil {
		c.Fatal(err)
	}
	return all
}

// find gives the id of the first record of a kind, or event of an id, that holds text.
func (c harness) find(kind, text string) string {
	c.Helper()
	for _, r := range c.records(casefile.Query{AnyOf: []string{text}}) {
		if r.Kind == kind || r.Get("EventID") == kind {
			return r.ID()
		}
	}
	c.Fatalf("no %s record holds %s", kind, text)
	return ""
}

// submit takes JSON with single quotes and single backslashes.
func (c harness) submit(author, text string) *finding.Finding {
	c.Helper()
	submission, _, err := finding.Parse(strings.NewReader(strings.NewReplacer(`'`, `"`, `\`, `\\`).Replace(text)))
	if err != nil {
		c.Fatal(err)
	}
	f := &finding.Finding{Author: author, Submission: submission}
	if err := c.gate.Submit(c.Context(), casefile.NewCall(), f); err != nil {
		c.Fatal(err)
	}
	return f
}

func (c harness) stored(id string) *finding.Finding {
	c.Helper()
	snapshot, err := c.c.Snapshot()
	if err != nil {
		c.Fatal(err)
	}
	f, err := snapshot.Finding(id)
	if err != nil {
		c.Fatal(err)
	}
	return f
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
