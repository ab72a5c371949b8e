package audit

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/guard/approval"
)

// checkApprovals checks the signature on every decision about a call. It runs after checkReviews, and adds to its examiners.
func (a *Result) checkApprovals(folder string, trusted []string) error {
	outcomes, err := approval.History(folder)
	if err != nil {
		return err
	}
	for _, o := range outcomes {
		if o.Decision == nil {
			continue
		}
		key := o.Decision.Examiner.Fingerprint()
		a.Examiners[key] = o.Decision.Examiner.Name
		if len(trusted) > 0 && !slices.Contains(trusted, key) {
			a.fail("call %s was decided by key %s, which is not one given with --examiner-key", o.Call, key)
		}
	}
	return nil
}
