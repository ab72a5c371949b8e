package tool

import (
	"context"
	"slices"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// checkReplacement keeps a model from taking back what it has proved, since links, an approval or other findings may rest on that.
// It may only reword it.
func (c *Call) checkReplacement(ctx context.Context, f *finding.Finding) error {
	if f.Replaces == "" {
		return nil
	}
	contents, err := c.contents()
	if err != nil {
		return err
	}
	old := finding.ByID(contents.Findings)[f.Replaces]
	if old == nil || !old.Stands() || old.Author != f.Author {
		return nil // the gate refuses what is not the author's own
	}
	restsOnIt := func(other *finding.Finding) bool { return other.Stands() && slices.Contains(other.Premises, old.ID) }
	switch {
	case len(contents.Assessments[old.ID].Review.Reviews) > 0:
		return mistake("%s cannot be replaced, since an examiner has reviewed it", old.ID)
	case slices.ContainsFunc(contents.Findings, restsOnIt):
		return mistake("%s cannot be replaced, since another finding rests on it", old.ID)
	case f.Asserted() != old.Asserted():
		return mistake("%s is proved, so it can only be reworded: send the same claims. To take it back, use explain_finding", old.ID)
	}
	gate, err := verify.NewGateAt(c.Case, c.Snapshot, c.Options.Places)
	if err != nil {
		return err
	}
	defer gate.Close()
	trial := *f
	trial.Claims = slices.Clone(f.Claims)
	if err := gate.Judge(ctx, &trial); err != nil || trial.Status.Proved() {
		return err
	}
	return mistake("%s stays as it is, since the new wording is refused: %s", old.ID, marshal(trial.Reasons))
}
