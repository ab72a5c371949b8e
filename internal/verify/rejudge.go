package verify

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// Findings that are judged together share their searches of the store. This many also fit in memory.
const findingsPerBatch = 500

// Rejudge judges stored findings again from the evidence, each against the case as it was when that one was judged.
// It gives the results in the same order, and stores nothing. Premises and offered records are taken from now.
func Rejudge(ctx context.Context, c *casefile.Case, now casefile.Snapshot, stored []*finding.Finding, done func(int64),
) (again []*finding.Finding, err error) {
	return rejudge(c, now, stored, func(g *Gate, batch []*finding.Finding) ([]*finding.Finding, error) {
		defer done(int64(len(batch)))
		return g.judgeAnew(ctx, batch)
	})
}

type batchJudge func(*Gate, []*finding.Finding) ([]*finding.Finding, error)

func rejudge(c *casefile.Case, now casefile.Snapshot, stored []*finding.Finding, judge batchJudge) ([]*finding.Finding, error) {
	byGrowth, growthAt := map[int64][]*finding.Finding{}, map[int64]int64{}
	for _, f := range stored {
		if _, known := growthAt[f.AsOf]; !known {
			growth, err := c.SnapshotAt(min(f.AsOf, now.Entries())).Growth()
			if err != nil {
				return nil, err
			}
			growthAt[f.AsOf] = growth
		}
		byGrowth[growthAt[f.AsOf]] = append(byGrowth[growthAt[f.AsOf]], f)
	}
	results := map[*finding.Finding]*finding.Finding{}
	for _, growth := range slices.Sorted(maps.Keys(byGrowth)) {
		if err := rejudgeAt(c, growth, now, byGrowth[growth], judge, results); err != nil {
			return nil, err
		}
	}
	again := make([]*finding.Finding, len(stored))
	for i, f := range stored {
		again[i] = results[f]
		if again[i].AsOf = f.AsOf; len(f.Premises) == 0 || IsOlder(again[i]) {
			continue
		}
		if err := settle(again[i], now); err != nil {
			return nil, err
		}
	}
	return again, nil
}

func rejudgeAt(c *casefile.Case, entries int64, now casefile.Snapshot, stored []*finding.Finding, judge batchJudge,
	results map[*finding.Finding]*finding.Finding) error {
	g, err := NewGateAt(c, c.SnapshotAt(entries), nil)
	if err != nil {
		return err
	}
	defer g.Close()
	if err := g.loadOfferedAt(now); err != nil {
		return err
	}
	for batch := range slices.Chunk(stored, findingsPerBatch) {
		judged, err := judge(g, batch)
		if err != nil {
			return err
		}
		for i, f := range batch {
			results[f] = judged[i]
		}
	}
	return nil
}

// judgeAnew judges copies, which keep nothing that only the gate may say.
func (g *Gate) judgeAnew(ctx context.Context, stored []*finding.Finding) (again []*finding.Finding, err error) {
	for _, f := range stored {
		fresh := &finding.Finding{
			ID: f.ID, Author: f.Author, Submission: f.Submission, Unseen: f.Unseen, Detection: f.Detection, ReplacedBy: f.ReplacedBy,
			History: f.History, Gate: f.Gate, Outcome: f.Outcome, FormerOutcome: f.FormerOutcome,
		}
		fresh.Claims = slices.Clone(f.Claims)
		again = append(again, fresh)
	}
	return again, g.Judge(ctx, again...)
}

// judgeAsFarAsPossible makes do with the findings' own copies of their records if the evidence cannot be read.
// A finding that needs more than those stays as it is stored, and says so.
func (g *Gate) judgeAsFarAsPossible(stored []*finding.Finding) []*finding.Finding {
	if again, err := g.judgeAnew(context.Background(), stored); err == nil {
		return again
	}
	for _, f := range stored {
		for _, r := range slices.Concat(f.Records, f.CorroboratingRecords) {
			g.copies[r.ID()] = r
		}
	}
	again, err := g.judgeAnew(context.Background(), stored)
	switch half := len(stored) / 2; {
	case err == nil:
		return again
	case half > 0:
		return append(g.judgeAsFarAsPossible(stored[:half]), g.judgeAsFarAsPossible(stored[half:])...)
	}
	stored[0].Reasons = append(stored[0].Reasons, "an earlier release judged it, and this one cannot without the evidence")
	return []*finding.Finding{stored[0]}
}

// rejudged holds, by case and stored form, the JSON of each earlier release's finding as this one judges it.
var rejudged sync.Map

// Findings lists a case's findings as they are to be shown. Those that an earlier release judged are judged again, in memory,
// since reading must not change a signed case.
func Findings(c *casefile.Case, snapshot casefile.Snapshot) ([]*finding.Finding, error) {
	findings, err := snapshot.Findings()
	older := slice.Filter(findings, IsOlder)
	if err != nil || len(older) == 0 {
		return findings, err
	}
	keys := map[*finding.Finding]string{}
	unknown := slice.Filter(older, func(f *finding.Finding) bool {
		stored, _ := json.Marshal(f) // it is plain data
		keys[f] = c.Folder + ledger.Digest(stored)
		_, known := rejudged.Load(keys[f])
		return !known
	})
	again, err := rejudge(c, snapshot, unknown, func(g *Gate, batch []*finding.Finding) ([]*finding.Finding, error) {
		return g.judgeAsFarAsPossible(batch), nil
	})
	if err != nil {
		return nil, err
	}
	for i, f := range unknown {
		made, _ := json.Marshal(again[i]) // likewise
		rejudged.Store(keys[f], made)
	}
	for _, f := range older {
		made, _ := rejudged.Load(keys[f])
		*f = finding.Finding{}
		if err := json.Unmarshal(made.([]byte), f); err != nil {
			return nil, err
		}
	}
	for _, f := range findings {
		if len(f.Premises) > 0 && !IsOlder(f) {
			_ = settle(f, listed(findings)) // a list has no errors
		}
	}
	return findings, nil
}

// BeforeMisreadings gives the shown findings, with those that fell only to misreadingVersion as they were stored.
// It is for checking what a release built on them, and never for showing.
func BeforeMisreadings(snapshot casefile.Snapshot, shown []*finding.Finding) ([]*finding.Finding, error) {
	before, proved := slices.Clone(shown), map[string]bool{}
	isUnproved := func(id string) bool { return !proved[id] }
	for i, f := range shown {
		if !f.Status.Proved() {
			stored, err := snapshot.Finding(f.ID)
			if err != nil {
				return nil, err
			}
			if stored != nil && stored.Gate == Version && stored.Status.Proved() && !slices.ContainsFunc(stored.Premises, isUnproved) {
				before[i] = stored
			}
		}
		proved[f.ID] = before[i].Status.Proved()
	}
	return before, nil
}

// premises is where a finding's premises are looked up.
type premises interface {
	Finding(id string) (*finding.Finding, error)
}

type listed []*finding.Finding

func (l listed) Finding(id string) (*finding.Finding, error) {
	return slice.Find(l, func(f *finding.Finding) bool { return f.ID == id }), nil
}
