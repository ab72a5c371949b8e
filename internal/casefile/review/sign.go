package review

import (
	"fmt"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
)

// Request is a review that is yet to be signed.
type Request struct {
	Action Action `json:"action"`
	Target string `json:"target"`
	// Digest, if set, is the Standing.Digest of the finding as it was shown.
	Digest string `json:"digest,omitempty"`
	Host   string `json:"host,omitempty"`
	Note   string `json:"note,omitempty"`
	Details
}

// Sign signs reviews into the case: all of them, or on an error none.
func Sign(c *casefile.Case, key *examiner.Key, requests ...Request) (signed []*Review, err error) {
	_, err = c.Commit(casefile.NewCall(), func(tx *casefile.Tx) error {
		for _, request := range requests {
			r, err := request.draft(tx.Snapshot, c.ID)
			if err != nil {
				return err
			}
			used, err := tx.Count(Kind)
			if err != nil {
				return err
			}
			r.ID, r.Time, r.Ledger = fmt.Sprintf("R-%03d", used+1), time.Now().UTC(), tx.NextEntry()
			r.Examiner = key.Sign(Kind, r.message(c.ID))
			data := map[string]any{"review": r.ID, "action": r.Action, "target": r.Target, "examiner": key.Name, "key": key.Fingerprint()}
			tx.Put(TypeSigned, data, Kind, r.ID, r)
			signed = append(signed, r)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return signed, nil
}

// Check tells whether Sign would take the request now, so that nobody types a passphrase in vain.
func (q Request) Check(s casefile.Snapshot, caseID string) error {
	_, err := q.draft(s, caseID)
	return err
}
