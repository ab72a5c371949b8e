// Package examine carries out an examiner's acts, for the command line and the explorer alike.
// Prepare checks a request and stores nothing, so that nobody types a passphrase in vain. Plan.Sign then does it.
package examine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Author is that of the findings that an examiner makes of records.
const Author = "examiner"

// Request is one act, on one target or many. The comments on review's actions say what each takes.
type Request struct {
	review.Request
	// Targets adds to Target. Findings may be given in lists and ranges; add and intruder take records.
	Targets []string `json:"targets,omitempty"`
	// Digests holds, by id, the Standing.Digest of each finding as it was shown.
	Digests map[string]string `json:"digests,omitempty"`
}

// Plan is requests that have been checked.
type Plan struct {
	// Findings holds what the examiner is about to sign for, to show first. Those that are yet to be made have no id.
	Findings []*finding.Finding
	// PassedOver lists the findings of a range that are not proved, and so cannot take the act.
	PassedOver []string
	// Marks holds what each known-good mark would cover, to show first too.
	Marks []review.Preview

	c        *casefile.Case
	places   []string
	snapshot casefile.Snapshot
	reviews  []review.Request
	// made holds the findings that are made of records, by the place of their review.
	made map[int]*finding.Finding
}

// Prepare checks requests against the case, and their wording against the evidence. places are where to look for that first.
func Prepare(ctx context.Context, c *casefile.Case, places []string, requests ...Request) (*Plan, error) {
	gate, err := verify.NewGate(c, places)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	p := &Plan{c: c, places: places, snapshot: gate.Snapshot(), made: map[int]*finding.Finding{}}
	for _, q := range requests {
		if err := p.take(ctx, gate, q); err != nil {
			return nil, err
		}
	}
	if len(p.reviews) == 0 {
		return nil, errors.New("there is nothing to sign: no finding, record or value was given that can take it")
	}
	return p, nil
}

func (p *Plan) take(ctx context.Context, gate *verify.Gate, q Request) error {
	if err := q.CheckText(); err != nil {
		return err
	}
	targets := slice.Filter(append([]string{q.Target}, q.Targets...), func(target string) bool { return target != "" })
	if q.Action.IsOfFinding() {
		return p.takeDecisions(ctx, gate, q, targets)
	}
	if q.Action == review.Answer {
		cited, err := p.findingsIn(q.Cites, true)
		if err != nil {
			return err
		}
		q.Cites, q.Digest = nil, review.Digest(cited...)
		for _, f := range cited {
			q.Cites = append(q.Cites, f.ID)
		}
		if err := checkWording(ctx, gate, q.Note, cited...); err != nil {
			return err
		}
		p.Findings = append(p.Findings, cited...)
	}
	for _, q.Target = range targets {
		if err := p.add(q.Request); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) add(q review.Request) error {
	p.reviews = append(p.reviews, q)
	if q.Action != review.KnownGood {
		return q.Check(p.snapshot, p.c.ID)
	}
	preview, err := q.Preview(p.snapshot, p.c.ID)
	p.Marks = append(p.Marks, preview)
	return err
}

func (p *Plan) takeDecisions(ctx context.Context, gate *verify.Gate, q Request, targets []string) error {
	records, others := parted(targets)
	switch {
	case q.Action == review.Add && len(others) > 0:
		return fmt.Errorf("%q is not a record's id, as `daubert search` shows it", others[0])
	case q.Action != review.Add && q.Action != review.Intruder && len(records) > 0:
		return fmt.Errorf("%s is a record; %s takes findings, such as F-001", records[0], q.Action)
	}
	findings, err := p.findingsIn(others, q.Action.NeedsProof())
	if err != nil {
		return err
	}
	for _, f := range findings {
		if q.Action.NeedsProof() && f.Status == finding.Hypothesis {
			return fmt.Errorf("%s is a hypothesis, and approval cannot stand in for proof: %s", f.ID, strings.Join(f.Reasons, "; "))
		}
		// What is signed is what was shown, even if the finding changes while the passphrase is typed.
		one := q.Request
		one.Target, one.Digest = f.ID, cmp.Or(q.Digests[f.ID], q.Digest, review.Digest(f))
		if err := p.add(one); err != nil {
			return err
		}
		if q.Action == review.Amend && q.Title != "" {
			if err := checkWording(ctx, gate, q.Title, f); err != nil {
				return fmt.Errorf("%s: %w", f.ID, err)
			}
		}
	}
	p.Findings = append(p.Findings, findings...)
	if len(records) == 0 {
		return nil
	}
	return p.takeRecords(ctx, gate, q.Request, records)
}

// takeRecords makes a finding of each host's records, since a finding and its tracing belong to one host.
func (p *Plan) takeRecords(ctx context.Context, gate *verify.Gate, q review.Request, ids []string) error {
	wording := finding.Submission{Title: strings.TrimSpace(q.Title), Severity: cmp.Or(q.Severity, "informational")}
	if q.Action == review.Intruder {
		wording.Title, wording.Severity = cmp.Or(wording.Title, "Marked as the intruder's"), cmp.Or(q.Severity, "high")
	}
	if wording.Title == "" {
		return errors.New("a title is needed: the timeline prints it")
	}
	var made []*finding.Finding
	for _, id := range ids {
		r, err := gate.Record(ctx, id)
		if err != nil {
			return err
		}
		f := slice.Find(made, func(f *finding.Finding) bool { return f.Host == r.Host })
		if f == nil {
			f = &finding.Finding{Author: Author, Host: r.Host, Submission: wording}
			made = append(made, f)
		}
		f.Claims = append(f.Claims, detect.ClaimOn(r, nil))
	}
	stored, err := gate.Findings()
	if err != nil {
		return err
	}
	for _, f := range made {
		if err := f.Normalise(); err != nil {
			return err
		}
		// So an act can be repeated, as after a crash, and makes no second finding.
		if same := slice.Find(stored, func(old *finding.Finding) bool { return isSame(old, f) }); same != nil {
			f = same
		} else if err := gate.Judge(ctx, f); err != nil {
			return err
		}
		if !f.Stands() {
			return refusal(f.Reasons)
		}
		p.made[len(p.reviews)] = f
		p.reviews, p.Findings = append(p.reviews, review.Request{Action: q.Action, Note: q.Note}), append(p.Findings, f)
	}
	return nil
}

func isSame(old, f *finding.Finding) bool {
	sameRecords := slices.EqualFunc(old.Claims, f.Claims, func(a, b finding.Claim) bool { return a.Record == b.Record })
	return sameRecords && old.Stands() && old.Author == f.Author && old.Title == f.Title && old.Severity == f.Severity
}

func checkWording(ctx context.Context, gate *verify.Gate, text string, cited ...*finding.Finding) error {
	faults, err := gate.CheckWording(ctx, text, cited...)
	if len(faults) > 0 {
		return refusal(faults)
	}
	return err
}

func refusal(reasons []string) error {
	return fmt.Errorf("the gate refuses it: %s", strings.Join(reasons, "; "))
}

// Sign stores the new findings, signs the reviews, all or none, and traces the incidents again if that may change them.
// It gives the reviews even with an error, if they were signed.
func (p *Plan) Sign(ctx context.Context, key *examiner.Key) ([]*review.Review, error) {
	if err := p.submit(ctx); err != nil {
		return nil, err
	}
	for i, f := range p.made {
		p.reviews[i].Target, p.reviews[i].Digest = f.ID, review.Digest(f)
	}
	signed, err := review.Sign(p.c, key, p.reviews...)
	if err != nil || !slices.ContainsFunc(signed, mayAnchor) {
		return signed, err
	}
	// Without the evidence, an anchor stands on its own records until the next triage.
	if err := incident.Update(ctx, p.c, p.places, casefile.NewCall()); err != nil && !errors.Is(err, casefile.ErrMissing) {
		return signed, fmt.Errorf("the review is signed, but the incidents could not be traced again: %w", err)
	}
	return signed, nil
}

// mayAnchor is false for a rejection too, which is applied when the trace is read.
func mayAnchor(r *review.Review) bool { return r.Action.NeedsProof() || r.Action == review.Withdraw }

func (p *Plan) submit(ctx context.Context) error {
	made := slice.Filter(p.Findings, func(f *finding.Finding) bool { return f.ID == "" })
	if len(made) == 0 {
		return nil
	}
	gate, err := verify.NewGate(p.c, p.places)
	if err != nil {
		return err
	}
	defer gate.Close()
	return gate.Submit(ctx, casefile.NewCall(), made...)
}
