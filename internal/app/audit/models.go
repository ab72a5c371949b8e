package audit

import (
	"context"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// checkNarratives checks each sentence again, against the case as it was when the model wrote it.
// One that another version of the gate passed is shown only while this one passes it.
func (a *Result) checkNarratives(c *casefile.Case) error {
	narratives, err := c.SnapshotAt(a.Entries).Narratives()
	if err != nil {
		return err
	}
	for _, n := range narratives {
		if n.Gate != verify.Version {
			continue
		}
		snapshot := c.SnapshotAt(min(n.AsOf, a.Entries))
		then, err := answers.Read(c, snapshot)
		if err != nil {
			return err
		}
		if then.Findings, err = verify.BeforeMisreadings(snapshot, then.Findings); err != nil {
			return err
		}
		inForce := then.InForce()
		for i, s := range n.Sentences {
			if fault := verify.SentenceFault(then.Coverage, s, inForce); fault != "" {
				a.fail("sentence %d of the narrative by %s does not hold: %s", i+1, finding.Shown(n.Author), fault)
			}
		}
	}
	return nil
}

// checkDisputes does the same for the records and the prose of each opinion.
func (a *Result) checkDisputes(ctx context.Context, c *casefile.Case) error {
	work, err := c.SnapshotAt(a.Entries).ModelWork()
	if err != nil {
		return err
	}
	for _, o := range work.Opinions {
		if o.Checked != verify.Version {
			continue
		}
		fault, err := faultIn(ctx, c, c.SnapshotAt(min(o.AsOf, a.Entries)), o)
		if err != nil {
			return err
		} else if fault != "" {
			a.fail("the opinion of %s on %s does not hold: %s", finding.Shown(o.Model), finding.Shown(o.Finding), fault)
		}
	}
	return nil
}

func faultIn(ctx context.Context, c *casefile.Case, then casefile.Snapshot, o *casefile.Opinion) (string, error) {
	f, err := then.Finding(o.Finding)
	if f == nil {
		return "there was no such finding", err
	}
	gate, err := verify.NewGateAt(c, then, nil)
	if err != nil {
		return "", err
	}
	defer gate.Close()
	return gate.CheckGrounds(ctx, &o.Grounds, f)
}
