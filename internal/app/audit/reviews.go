package audit

import (
	"maps"
	"slices"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
)

// checkReviews checks each review's signature, and that it lies where in the ledger it was signed for.
func (a *Result) checkReviews(store casefile.Snapshot, said *attested, trusted []string) error {
	book, err := review.Load(store, said.identity.ID)
	if err != nil {
		return err
	}
	for _, r := range book.Forged {
		a.fail("review %s: the examiner's signature does not hold", r.ID)
	}
	a.Reviews, a.Examiners = len(book.Reviews), map[string]string{}
	for _, seq := range slices.Sorted(maps.Keys(said.documents)) {
		stored := said.documents[seq]
		if r := book.Get(stored.Key); stored.Kind == review.Kind && (r == nil || r.Ledger != seq) {
			a.fail("review %s: ledger line %d holds it, and no examiner signed it for that place", stored.Key, seq)
		}
	}
	for _, r := range book.Reviews {
		key := r.Examiner.Fingerprint()
		a.Examiners[key] = r.Examiner.Name
		if len(trusted) > 0 && !slices.Contains(trusted, key) {
			a.fail("review %s was signed by key %s, which is not one given with --examiner-key", r.ID, key)
		}
	}
	if a.Reviews > 0 && len(trusted) == 0 {
		a.note("the examiners are not pinned: anyone can make a key under any name. Give --examiner-key as they recorded it")
	}
	return nil
}
