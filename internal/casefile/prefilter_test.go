package casefile

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

func TestCandidatesKeepEveryFieldThatHoldsANeedle(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	snapshot, sources, all := storeRandomRecords(t, random)
	for range 150 {
		// Any part of any value, so that the stride and the punctuation around a cut vary.
		field := all[random.IntN(len(all))].Fields[random.IntN(3)]
		text := append(slices.Clone(field.Items), field.Text)[0]
		start := random.IntN(len(text))
		sought := strings.ToLower(text[start : start+1+random.IntN(len(text)-start)])
		if strings.ContainsFunc(sought, func(r rune) bool { return r < ' ' || r > '~' }) {
			continue
		}
		note := func(into map[string]bool, r *record.Record) {
			for _, f := range r.Fields {
				if strings.Contains(strings.ToLower(f.Text+strings.Join(f.Items, "\x00")), sought) {
					into[r.ID()+" "+f.Name] = true
				}
			}
		}
		got, want := map[string]bool{}, map[string]bool{}
		for _, r := range all {
			note(want, r)
		}
		var mu sync.Mutex
		err := snapshot.Candidates(t.Context(), sources, append(record.Needles(sought), "no such text"), func(found Candidate) error {
			mu.Lock()
			defer mu.Unlock()
			note(got, found.Part)
			return nil
		})
		if err != nil || !maps.Equal(got, want) {
			t.Fatalf("%q: %d fields, %v; %d hold it", sought, len(got), err, len(want))
		}
	}
}
