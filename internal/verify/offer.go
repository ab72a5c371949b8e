package verify

import (
	"context"
	"errors"
	"fmt"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Offer stores opinions, and weighs the corroborating record that each offers. A record that agrees can confirm the finding.
// Nothing here lowers one: a conflict is stored as a dispute. It sets Corroborator or Refusal.
func (g *Gate) Offer(ctx context.Context, call string, opinions ...*casefile.Opinion) error {
	var confirmed []*finding.Finding
	for _, o := range opinions {
		f, err := g.snapshot.Finding(o.Finding)
		if f == nil {
			return errors.Join(err, fmt.Errorf("the case has no finding %s", finding.Shown(o.Finding)))
		}
		o.AsOf = g.snapshot.Entries()
		if o.Record == "" {
			continue
		}
		if o.Refusal, err = g.irrelevance(ctx, f, o.Record); err == nil && o.Refusal == "" {
			err = g.judgeOffered(ctx, f, o)
		}
		if err != nil {
			return err
		}
		if o.Corroborates() {
			confirmed = append(confirmed, f)
		}
	}
	_, err := g.c.Commit(call, func(tx *casefile.Tx) error {
		for _, o := range opinions {
			tx.PutOpinion(o)
		}
		return store(tx, confirmed)
	})
	return err
}

// irrelevance says why a record bears on no claim of a finding, or is empty.
func (g *Gate) irrelevance(ctx context.Context, f *finding.Finding, id string) (string, error) {
	r, err := g.Record(ctx, id)
	if errors.Is(err, artifact.ErrNoRecord) {
		return err.Error(), nil
	} else if err != nil {
		return "", err
	}
	claims, err := g.checkClaims(ctx, f)
	refusal := fmt.Sprintf("record %s is not of a different artifact than the claims rest on", id)
	for _, c := range claims {
		if mechanism := artifact.Mechanism(r); mechanism == "" || c.record != nil && mechanism == artifact.Mechanism(c.record) {
			continue
		}
		if c.Verdict == finding.Supported && len(c.facts) > 0 {
			if _, relevant := challengeOf(c).bearing(candidateOf(r)); relevant {
				return "", nil
			}
		}
		refusal = fmt.Sprintf("code finds in record %s neither the same subject at the same time nor a conflict", id)
	}
	return refusal, err
}

// judgeOffered judges the finding again with one more candidate, under the same rules as those that the search finds.
func (g *Gate) judgeOffered(ctx context.Context, f *finding.Finding, o *casefile.Opinion) error {
	if err := g.loadOffered(); err != nil {
		return err
	}
	g.offered[f.ID] = append(g.offered[f.ID], o.Record)
	status, outcome := f.Status, f.Outcome
	err := g.Judge(ctx, f)
	for _, c := range f.Claims {
		for _, w := range c.Corroborators {
			if w.Record == o.Record && (o.Corroborator == nil || !w.Agrees) {
				o.Corroborator = &w
			}
		}
	}
	switch {
	case o.Corroborator == nil:
		o.Refusal = fmt.Sprintf("another record of the same artifact as %s bears on it more closely", o.Record)
	case o.Corroborates() && (f.Status.Rank() < status.Rank() || f.Outcome != outcome):
		o.Corroborator, o.Refusal = nil, "other evidence has come to bear on the finding, and only a triage weighs that"
	}
	return err
}

func (g *Gate) loadOffered() error {
	if g.offered != nil {
		return nil
	}
	return g.loadOfferedAt(g.snapshot)
}

func (g *Gate) loadOfferedAt(snapshot casefile.Snapshot) error {
	work, err := snapshot.ModelWork()
	g.offered = map[string][]string{}
	for _, o := range work.Opinions {
		if o.Corroborates() {
			g.offered[o.Finding] = append(g.offered[o.Finding], o.Record)
		}
	}
	return err
}

// recallOffered keeps a finding that is judged again from losing a corroborating record that the search would not find.
func (g *Gate) recallOffered(ctx context.Context, f *finding.Finding, claims []*claimCheck) error {
	if f.ID == "" {
		return nil
	}
	if err := g.loadOffered(); err != nil {
		return err
	}
	for _, id := range g.offered[f.ID] {
		r, err := g.Record(ctx, id)
		if err != nil {
			return fmt.Errorf("corroborating record %s: %w", id, err)
		}
		for _, c := range claims {
			c.offered = append(c.offered, r)
		}
	}
	return nil
}
