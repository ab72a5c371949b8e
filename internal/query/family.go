package query

import (
	"cmp"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// MaxGenerations is how far a family reaches, each way.
const MaxGenerations = 20

// Relative is a process and its place in a family: 0 for the process itself, less for its ancestors, more for its descendants.
type Relative struct {
	*Process
	Level int
}

// Family lists a process's ancestors as far as their starts are known, itself, and some generations of its descendants.
// Each child follows its parent.
func (p *Process) Family(generations int) []Relative {
	family := []Relative{{p, 0}}
	for up := p.Parent; up != nil && !up.Started.IsZero() && len(family) <= MaxGenerations; up = up.Parent {
		family = append(family, Relative{up, -len(family)})
	}
	slices.Reverse(family)
	return p.appendDescendants(family, 1, min(generations, MaxGenerations))
}

func (p *Process) appendDescendants(family []Relative, level, last int) []Relative {
	if level > last {
		return family
	}
	for _, child := range p.Children {
		family = child.appendDescendants(append(family, Relative{child, level}), level+1, last)
	}
	return family
}

// HasSurroundings reports whether a record names a session or a process, and so whether a history is worth loading for it.
func HasSurroundings(r *record.Record) bool {
	e, _ := artifact.EventOf(r)
	return e.Record != nil && (e.Is(event.Logon) || !ActorOf(e).IsZero() || SessionOf(e).ID != "")
}

// Surroundings gives the session and the family of the process that a record names. HasSurroundings must hold.
func (h *History) Surroundings(r *record.Record) (session *Session, family []Relative) {
	e, _ := artifact.EventOf(r)
	session = cmp.Or(h.Opened(r.Host, r.ID()), h.Session(SessionOf(e)))
	// The process of a logon is the one that checked it, and not the user's.
	if p := h.Process(ActorOf(e)); p != nil && !e.Is(event.Logon) {
		const generations = 2
		session, family = cmp.Or(session, p.Session), p.Family(generations)
	}
	return session, family
}
