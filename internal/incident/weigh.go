package incident

import (
	"cmp"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
)

// Weight is what a finding means by itself, before any link.
type Weight struct {
	Role finding.Role
	// Rank is the severity for the verdict. An outside rule counts one step lower, since its level was set for alerting.
	Rank int
	// Tactic is the first tactic of the rule that gives it that rank.
	Tactic string
	// Outside is set if only outside rules make it unusual.
	Outside bool
	// Inside is set if it shows that something was done or left on the host, and not only tried.
	Inside bool
}

var (
	medium = severity.Rank("medium")
	high   = severity.Rank("high")
)

// Weigh says what a finding means by itself. One that has neither a rule nor an examiner behind it has no role.
func Weigh(f *finding.Finding, standing review.Standing) Weight {
	w := Weight{Rank: -1}
	var leading finding.Role
	for _, rule := range f.Rules {
		role, rank := detect.RoleOf(rule), severity.Rank(rule.Level)
		leading = cmp.Or(leading, role)
		candidate := Weight{Role: role, Rank: rank, Tactic: firstTactic(rule)}
		if role == "" {
			candidate = Weight{Role: finding.Unusual, Rank: rank - 1, Tactic: candidate.Tactic, Outside: true}
		}
		if candidate.outweighs(w) {
			w = candidate
		}
	}
	// An outside rule's alarm does not make an intrusion of what a built-in rule knows as administration.
	if w.Outside && leading == finding.Administration {
		w.Role = leading
	}
	w.Inside = TookEffect(f) || commandRan(f) || f.Outcome == finding.OutcomeDropped
	switch {
	case len(f.Quarantined) > 0:
		return Weight{Role: finding.Administration}
	case standing.Approval == review.Intruder || standing.Approval == review.Approve && (TookEffect(f) || f.Outcome == finding.OutcomeUnknown):
		w.Role, w.Rank = finding.Anchor, max(w.Rank, severity.Rank(f.Severity))
	case standing.State == review.Approved && w.Role == "":
		w.Role, w.Rank = finding.Unusual, severity.Rank(f.Severity)
	case w.Role == finding.Anchor && !TookEffect(f) && !commandRan(f):
		w.Role, w.Rank = finding.Unusual, max(w.Rank, high)
	}
	if standing.Severity != "" {
		w.Rank = severity.Rank(standing.Severity)
	}
	return w
}

func (w Weight) outweighs(other Weight) bool {
	tier := func(w Weight) int {
		switch {
		case w.Role == finding.Anchor:
			return 2
		case w.isUnusual():
			return 1
		}
		return 0
	}
	return cmp.Or(tier(w)-tier(other), w.Rank-other.Rank) > 0
}

func (w Weight) isUnusual() bool { return w.Role == finding.Unusual && w.Rank >= medium }

func (w Weight) isWorthTracing() bool { return w.Role == finding.Anchor || w.Rank >= medium }

// IsSevere reports whether the finding, with no link at all, makes a compromise possible.
func (w Weight) IsSevere() bool {
	return w.Role == finding.Anchor || w.Role == finding.Unusual && w.Rank >= high
}

func firstTactic(rule finding.Rule) string {
	for _, tag := range rule.Tags {
		if tactic := attack.TaggedTactic(tag); tactic != "" {
			return tactic
		}
	}
	return ""
}

// TookEffect reports whether the finding's action was done. An outcome that is unknown is no success, unless only the aim is in doubt:
// the record is one of a thing that was done, such as a command that was entered.
func TookEffect(f *finding.Finding) bool {
	if f.Outcome != finding.OutcomeUnknown || len(f.Claims) == 0 || f.Claims[0].Says != event.Recorded || len(f.Records) == 0 {
		return f.Outcome == finding.OutcomeExecuted
	}
	r := f.Records[0]
	if e, found := artifact.EventOf(r); found {
		return e.Succeeded()
	}
	// What lies in memory or in a file is there. An entry of a log, or another tool's word on one, may tell of an attempt.
	return r.Kind == artifact.Bytes.Name || artifact.NatureOf(r.Kind) < artifact.Log && artifact.Mechanism(r) != ""
}

// commandRan reports whether the main claim is a process start. Whoever ran it was on the host, though its purpose was foiled.
func commandRan(f *finding.Finding) bool {
	return len(f.Claims) > 0 && f.Claims[0].Says == event.Executed
}

// amountsToAnchor reports whether findings that links join have no ordinary cause: one is an anchor, or they are unusual in several ways.
// An administrator or a developer has an odd moment or two, so it takes three tactics, or two if one finding is severe.
// Outside rules raise false alarms in bunches, so together they count as one tactic. Attempts alone, however many, are no intrusion.
func amountsToAnchor(weights []Weight) bool {
	var own, outside []string
	var severe, inside bool
	for _, w := range weights {
		if w.Role == finding.Anchor {
			return true
		}
		severe, inside = severe || w.IsSevere(), inside || w.Inside && w.isUnusual()
		if w.isUnusual() && w.Outside {
			outside = slice.With(outside, w.Tactic)
		} else if w.isUnusual() {
			own = slice.With(own, w.Tactic)
		}
	}
	tactics := min(len(slice.With(own, outside...)), len(own)+1)
	return inside && (tactics >= 3 || tactics == 2 && severe)
}

// cited lists the records of a finding's confirmed claims.
func cited(f *finding.Finding) (records []*record.Record) {
	for _, c := range f.Claims {
		if r := f.Cited(c.Record); r != nil && c.Verdict == finding.Supported {
			records = slice.With(records, r)
		}
	}
	return records
}

// groups is a union-find over steps, by their ids.
type groups map[int]int

func (g groups) root(id int) int {
	for {
		parent, joined := g[id]
		if !joined {
			return id
		}
		if above, joined := g[parent]; joined {
			g[id] = above
		}
		id = parent
	}
}

func (g groups) join(a, b int) {
	if a, b = g.root(a), g.root(b); a != b {
		g[max(a, b)] = min(a, b)
	}
}
