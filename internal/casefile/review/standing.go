package review

import (
	"cmp"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// State is where a finding stands with the examiners.
type State string

// The states. Void means that the finding has changed since it was approved or rejected.
const (
	Unreviewed State = "unreviewed"
	Approved   State = "approved"
	Rejected   State = "rejected"
	Void       State = "void"
	Suppressed State = "known_good"
)

// Pending reports whether the finding still waits for an examiner.
func (s State) Pending() bool { return s == Unreviewed || s == Void }

// Words is the state as people read it.
func (s State) Words() string {
	return map[State]string{
		Unreviewed: "not reviewed", Approved: "approved", Rejected: "rejected", Void: "changed since review", Suppressed: "known good",
	}[s]
}

// Standing is a finding's state, with the ids of the reviews that bear on it.
type Standing struct {
	State State `json:"state"`
	// Digest is the finding's, to give back in Request.Digest.
	Digest  string   `json:"digest"`
	Reviews []string `json:"reviews,omitempty"`
	// Approval is the action that approved it: Approve, Add or Intruder.
	Approval Action `json:"approval,omitempty"`
	// Title and Severity are set if an examiner has amended them.
	Title    string `json:"title,omitempty"`
	Severity string `json:"severity,omitempty"`
	// Examiner is the last to have approved or amended it.
	Examiner string `json:"examiner,omitempty"`

	isEntry bool
}

// IsDecided reports whether an examiner has signed for the finding as it is, so that a later run must not reshape it.
func (s Standing) IsDecided() bool {
	return s.State == Approved || s.State == Rejected || s.Title != "" || s.Severity != ""
}

// InForce reports whether the finding is proved, and no examiner has set it aside.
func (s Standing) InForce(f *finding.Finding) bool {
	return f.Stands() && s.State != Rejected && s.State != Suppressed
}

// Of tells where a finding stands. The latest approval or rejection decides, and outweighs known-good marks.
func (b *Book) Of(f *finding.Finding) Standing {
	s := Standing{State: Unreviewed, Digest: Digest(f)}
	for _, r := range b.Reviews {
		if r.Target != f.ID || !r.Action.IsOfFinding() {
			continue
		}
		s.Reviews = append(s.Reviews, r.ID)
		if withdrawal := b.withdrawalOf(r); withdrawal != nil {
			s.Reviews = append(s.Reviews, withdrawal.ID)
		} else {
			s.apply(r, f)
		}
	}
	if marks := b.suppressing(f); len(marks) > 0 && s.State.Pending() {
		s.State, s.Reviews = Suppressed, append(s.Reviews, marks...)
	}
	return s
}

func (s *Standing) apply(r *Review, f *finding.Finding) {
	s.isEntry = s.isEntry || r.Action == Add
	switch {
	case r.Action == Annotate:
	case r.Digest != s.Digest || r.Action.NeedsProof() && !f.Stands():
		s.State, s.Approval = Void, ""
	case r.Action == Reject:
		s.State, s.Approval = Rejected, ""
	case r.Action == Amend:
		s.Title, s.Severity, s.Examiner = cmp.Or(r.Title, s.Title), cmp.Or(r.Severity, s.Severity), r.Examiner.Name
	case r.Action == Approve && s.Approval == Intruder:
	case r.Action == Approve && s.isEntry:
		// A range of approvals that takes in a timeline entry must not make an anchor of it.
		s.State, s.Approval, s.Examiner = Approved, Add, r.Examiner.Name
	default:
		s.State, s.Approval, s.Examiner = Approved, r.Action, r.Examiner.Name
	}
}

// InForce reports whether a review has an effect that can be withdrawn.
func (b *Book) InForce(r *Review) bool { return r.Action != Withdraw && b.withdrawalOf(r) == nil }

func (b *Book) withdrawalOf(r *Review) *Review {
	return slice.Find(b.Reviews, func(later *Review) bool { return later.Action == Withdraw && later.Target == r.ID })
}

// Latest gives, by target, the last review of an action that has not been withdrawn.
func (b *Book) Latest(action Action) map[string]*Review {
	latest := map[string]*Review{}
	for _, r := range b.Reviews {
		if r.Action == action && b.withdrawalOf(r) == nil {
			latest[r.Target] = r
		}
	}
	return latest
}

// Get gives the review with this id, or nil.
func (b *Book) Get(id string) *Review {
	return slice.Find(b.Reviews, func(r *Review) bool { return r.ID == id })
}
