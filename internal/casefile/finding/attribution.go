package finding

import (
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
)

// Role is what a rule's match means by itself.
type Role string

// The roles.
const (
	// Anchor has no ordinary cause.
	Anchor Role = "anchor"
	// Unusual is worth a look, and makes an anchor with other tactics that links join to it.
	Unusual Role = "unusual"
	// Administration is what administrators do too. It is never an anchor, singly or in heaps.
	Administration Role = "administration"
	// Consequence is what no rule matched, and became a finding because an incident's links lead to it.
	Consequence Role = "consequence"
)

// The attributions.
const (
	ToIncident = "incident"
	Explained  = "explained"
	Unlinked   = "unlinked"
)

// Attribution says whose doing a finding is. It follows from the links and the reviews when the finding is shown, and is never stored.
type Attribution struct {
	To       string `json:"attribution,omitempty"`
	Incident string `json:"incident,omitempty"`
	// Anchor is set if the incident grows from this finding. For any other, Chain leads to it from an anchor.
	Anchor bool   `json:"anchor,omitempty"`
	Chain  []Link `json:"chain,omitempty"`
	// Cause is what explains it.
	Cause *Explanation `json:"cause,omitempty"`
}

// Link is a linked claim that has passed the gate.
type Link struct {
	Relation  link.Relation `json:"relation"`
	Basis     link.Basis    `json:"basis"`
	From      string        `json:"from"`
	Record    string        `json:"record"`
	Via       string        `json:"via,omitempty"`
	Statement string        `json:"statement"`
}

// Claim gives the link as it is put to the gate.
func (l Link) Claim() Claim {
	return Claim{Says: Linked, Relation: l.Relation, From: l.From, Record: l.Record, Via: l.Via}
}

// Explanation is cited evidence of an ordinary cause.
type Explanation struct {
	// Kind is setup, promotion, rename, installer, agent, schedule, estate or collection.
	Kind    string   `json:"kind"`
	Text    string   `json:"text"`
	Records []string `json:"records"`
}

// Whose gives the attribution in a few words. It is empty for a finding that is not in force.
func (a Attribution) Whose() string {
	switch {
	case a.Anchor:
		return "anchor of " + a.Incident
	case a.To == ToIncident:
		return "incident " + a.Incident
	}
	return a.To
}

// Why gives the attribution in a sentence, which the chain's links or the cause's records bear out.
func (a Attribution) Why() string {
	switch {
	case a.Anchor:
		return "Incident " + a.Incident + " grows from this finding."
	case len(a.Chain) > 0:
		return "It is part of incident " + a.Incident + ". These links lead to it from an anchor."
	case a.To == ToIncident:
		return "It is part of incident " + a.Incident + ": it cites an action that an anchor shows."
	case a.Cause != nil:
		return "It has an ordinary cause. " + a.Cause.Text
	case a.To == Unlinked:
		return "No link joins it to an incident, and nothing explains it."
	}
	return ""
}

// Records lists the records that the link rests on, the cause's first.
func (l Link) Records() []string {
	return slice.Filter([]string{l.From, l.Record, l.Via}, func(id string) bool { return id != "" })
}
