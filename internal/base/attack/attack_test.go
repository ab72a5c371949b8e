package attack

import (
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestTacticsAgreeWithTheReferenceTable(t *testing.T) {
	for _, row := range corpus.Table(t, "reference", "attack-techniques.tsv") {
		if row["revoked_by"] != "" {
			if Current(row["id"]) != Current(row["revoked_by"]) {
				t.Errorf("%s became %s, want %s", row["id"], Current(row["id"]), row["revoked_by"])
			}
			continue
		}
		got, want := Tactics(row["id"]), strings.Split(row["tactics"], ",")
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", row["id"], got, want)
		}
	}
}
