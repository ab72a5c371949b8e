package query

import "slices"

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
