package incident

import (
	"context"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Check traces the case again as it was when a stored trace was made, and names what differs.
func Check(ctx context.Context, c *casefile.Case, now casefile.Snapshot, stored *Trace) (failures []string, err error) {
	gate, err := verify.NewGateAt(c, c.SnapshotAt(min(stored.AsOf, now.Entries())), nil)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	t, err := traceAll(ctx, gate, c.ID, min(stored.Revision, revision))
	if err != nil {
		return nil, err
	}
	proposed, err := t.proposals()
	if err != nil {
		return nil, err
	}
	findings, err := now.Findings()
	if err != nil {
		return nil, err
	}
	ids := map[string]string{}
	for _, f := range findings {
		ids[f.Key] = f.ID
	}
	for _, f := range proposed {
		if f.ID = ids[f.Key]; f.ID == "" {
			failures = append(failures, fmt.Sprintf("the incidents make a finding that the case lacks: %s on %s", f.Title, f.Host))
		}
	}
	again := t.trace()
	fail := func(what string, keys []string) bool {
		if len(keys) > 0 {
			failures = append(failures, fmt.Sprintf("%s is not what the evidence gives, in its %s", what, strings.Join(keys, ", ")))
		}
		return len(keys) > 0
	}
	// One that is missing moves all the rest, so only the first is named.
	for i := range min(len(stored.Steps), len(again.Steps)) {
		if fail(fmt.Sprintf("step %d of the incidents", i+1), verify.DifferingKeys(stored.Steps[i], again.Steps[i])) {
			return failures, nil
		}
	}
	fail("the trace of the incidents", verify.DifferingKeys(stored, again))
	return failures, nil
}
