package verify

import (
	"context"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// CheckWording holds an examiner's text against the findings that it cites, as a finding's prose is held against its claims.
// It names each particular that their records do not hold.
func (g *Gate) CheckWording(ctx context.Context, text string, cited ...*finding.Finding) (faults []string, err error) {
	whole := &finding.Finding{}
	for _, f := range cited {
		whole.Claims = append(whole.Claims, f.Claims...)
	}
	_, err = g.checkClaims(ctx, whole)
	if err != nil {
		return nil, err
	}
	for _, check := range CheckProse(g.coverage, text, whole) {
		if check.Result != finding.Pass {
			faults = append(faults, check.Reason)
		}
	}
	return faults, nil
}
