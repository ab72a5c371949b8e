package verify

import (
	"fmt"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// settle works out a finding's status from its verdicts and its premises. No text in the evidence
// or in the finding's prose can raise it.
func settle(f *finding.Finding, store premises) error {
	f.Status, f.Reasons = finding.Confirmed, []string{}
	limit := func(status finding.Status, format string, args ...any) {
		f.Reasons = append(f.Reasons, fmt.Sprintf(format, args...))
		if status.Rank() < f.Status.Rank() {
			f.Status = status
		}
	}
	if len(f.Claims) == 0 {
		limit(finding.Hypothesis, "it has no claims; add one that cites a record")
	}
	ceilings := map[finding.Verdict]finding.Status{finding.Supported: finding.Confirmed, finding.Contradicted: finding.Eliminated}
	for i, c := range f.Claims {
		ceiling, known := ceilings[c.Verdict]
		if !known {
			ceiling = finding.Hypothesis
		}
		for _, check := range c.Checks {
			if check.Result == finding.HardFail || check.Result == finding.SoftFail {
				limit(ceiling, "claim %d (%s): %s", i+1, check.Validator, check.Reason)
			}
		}
	}
	for _, check := range f.Checks {
		if check.Result == finding.SoftFail {
			limit(finding.Hypothesis, "%s", check.Reason)
		}
	}
	for _, id := range f.Premises {
		premise, err := store.Finding(id)
		switch {
		case err != nil:
			return err
		case premise == nil || f.ID != "" && !earlier(id, f.ID):
			limit(finding.Hypothesis, itsPremise+"%s is no earlier finding of this case", finding.Shown(id))
		case premise.ReplacedBy != "" && premise.Status.Proved():
			limit(finding.Hypothesis, itsPremise+"%s has been replaced by %s; submit it again on that", id, premise.ReplacedBy)
		case premise.Status != finding.Confirmed:
			limit(premise.Status, itsPremise+"%s is %s, and it is no better proved than that", id, premise.Status)
		}
	}
	if f.Status.Proved() {
		if i := slices.IndexFunc(f.Claims[0].Corroborators, agrees); i < 0 {
			limit(finding.Inferred, "every claim was re-read from the evidence; the main one rests on a single mechanism")
		} else {
			w := f.Claims[0].Corroborators[i]
			limit(finding.Confirmed, "every claim was re-read from the evidence, and %s agrees with the main one in record %s: %s",
				w.Mechanism, w.Record, w.Note)
		}
	}
	f.Corroboration = corroboration(f)
	return nil
}

func earlier(id, than string) bool { return len(id) < len(than) || len(id) == len(than) && id < than }

// corroboration is strong when an independent artifact agrees with the main claim, and moderate when the claims rest on several mechanisms.
func corroboration(f *finding.Finding) string {
	mechanisms := map[string]bool{}
	for _, r := range slices.Concat(f.Records, f.CorroboratingRecords) {
		mechanisms[artifact.Mechanism(r)] = true
	}
	delete(mechanisms, "") // tool output has none
	switch {
	case f.Status == finding.Confirmed:
		return "strong"
	case f.Status == finding.Inferred && len(mechanisms) > 1:
		return "moderate"
	}
	return "weak"
}
