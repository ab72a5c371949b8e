package casefile

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// storeSourcesOfEveryStanding stores sources of host a: in a volume or loose, with recovered records or none, and with live ones of a, b or
// no host.
func storeSourcesOfEveryStanding(t *testing.T) (*Case, Snapshot) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	c, release, err := Begin(filepath.Join(t.TempDir(), "case"), false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close(); release() })
	head, err := c.Commit("", func(tx *Tx) error {
		for i := range 12 {
			s := &Source{Source: &source.Source{Source: record.Source{ID: fmt.Sprint(i)}, Host: "a", Volume: i%2 == 0}}
			s.Status, s.Recovered = source.Parsed, int64(i/2%2)
			s.Spans = [][]Span{nil, {{Host: "a", Kind: "evtx", Count: 1}}, {{Host: "b", Kind: "evtx", Count: 1}}}[i/4]
			tx.PutSource(s)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return c, c.SnapshotAt(head.Entries)
}

func TestSourcesForLeavesOutNoneThatAQueryCovers(t *testing.T) {
	_, snapshot := storeSourcesOfEveryStanding(t)
	coverage, err := snapshot.Coverage()
	if err != nil {
		t.Fatal(err)
	}
	for _, host := range []string{"a", "b", "c", ""} {
		covered := Query{Host: host}.Covers
		want := slice.Filter(coverage.Sources, covered)
		if got := slice.Filter(coverage.SourcesFor(host), covered); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("host %q: %d sources, and the query covers %d", host, len(got), len(want))
		}
	}
}

func TestRememberedSourcesFollowTheStoreAndNotTheirReaders(t *testing.T) {
	c, snapshot := storeSourcesOfEveryStanding(t)
	first := func() *Source {
		sources, err := snapshot.Sources()
		if err != nil {
			t.Fatal(err)
		}
		return sources[0]
	}
	first().Host = "changed by a reader"
	if first().Host != "a" {
		t.Error("one reader's change reached the next")
	}
	if _, err := c.db.Exec(`UPDATE documents SET body = replace(body, '"host":"a"', '"host":"z"')`); err != nil {
		t.Fatal(err)
	}
	if first().Host != "z" {
		t.Error("a changed document was hidden")
	}
}
