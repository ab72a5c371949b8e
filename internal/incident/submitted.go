package incident

import (
	"context"
	"errors"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// A submitted finding has neither a rule nor an examiner behind it. Its author may be a model that obeys planted text, so it has no
// weight: it only points the tracer at records, and is part of an incident if links join every one of them to it.

// Submit puts a model's or a person's finding to the gate, follows the links to its records, and sets its attribution.
func Submit(ctx context.Context, c *casefile.Case, places []string, call string, f *finding.Finding) error {
	// A gate of its own has read nothing before, and sees the latest premises.
	gate, err := verify.NewGate(c, places)
	if err != nil {
		return err
	}
	defer gate.Close()
	if err := gate.Submit(ctx, call, f); err != nil || !f.Stands() {
		return err
	}
	hasIncident, err := attributeStored(c, f)
	if err != nil || !hasIncident || f.To == finding.ToIncident {
		return err
	}
	// Without another host's evidence the finding is a lead until the next triage.
	if err := Update(ctx, c, places, call); err != nil && !errors.Is(err, casefile.ErrMissing) {
		return err
	}
	_, err = attributeStored(c, f)
	return err
}

func attributeStored(c *casefile.Case, f *finding.Finding) (hasIncident bool, err error) {
	snapshot, err := c.Snapshot()
	if err != nil {
		return false, err
	}
	in, err := Read(c, snapshot)
	if stored := slice.Find(in.Findings, func(other *finding.Finding) bool { return other.ID == f.ID }); stored != nil {
		f.Attribution = stored.Attribution
	}
	return len(in.Incidents) > 0, err
}

// causing lists the relations in which the cause did the effect. Two records of one file or address may be anyone's.
var causing = []link.Relation{
	link.Parent, link.Process, link.Session, link.SoleSession, link.Dropped, link.Launched, link.Injected, link.Named, link.Account,
}

// followSubmitted takes the links that submitters have proved, from a step of the intruder's to its effect. A link to a step's cause
// is left to the tracer: Windows Update wrote the shell that the intruder ran, and is not theirs.
func (v *visit) followSubmitted() {
	for known := -1; known < len(v.links); {
		known = len(v.links)
		for _, f := range v.submitted[v.name] {
			for _, claim := range f.Claims {
				if claim.Says == finding.Linked && slices.Contains(causing, claim.Relation) {
					v.followClaim(claim)
				}
			}
		}
		v.spread()
	}
}

func (v *visit) followClaim(claim finding.Claim) {
	from, to := v.read(claim.From), v.read(claim.Record)
	if from == nil || to == nil || from.Host != v.name || to.Host != v.name {
		return
	}
	cause, effect := v.itemOf(from), v.itemOf(to)
	if !v.isHostile(cause) || v.nodeOf(cause).Carrier {
		return
	}
	// What acts in a session is not the cause of all else in it, and whoever sits at the console is the host's own user.
	ofSession := claim.Relation == link.Session || claim.Relation == link.SoleSession
	if ofSession && (!cause.isSession() || !isRemote(cause.session)) {
		return
	}
	// A hub goes on to start things for everyone.
	if !effect.isProcess() || !isHub(effect.process) {
		v.follow(claim.Relation, cause, effect)
	}
}

// attachSubmitted lets a finding cite its steps if all its records are steps of one incident, so that one link cannot carry others in.
func (a *attribution) attachSubmitted(f *finding.Finding) {
	var steps []*Step
	for _, r := range cited(f) {
		own := slice.Filter(a.byRecord[r.ID()], func(s *Step) bool { return a.steps[s.ID] != nil })
		if len(own) == 0 {
			return
		}
		steps = slice.With(steps, own...)
	}
	if slices.ContainsFunc(steps, func(s *Step) bool { return a.groups.root(s.ID) != a.groups.root(steps[0].ID) }) {
		return
	}
	for _, s := range steps {
		a.citing[s] = append(a.citing[s], f)
	}
}
