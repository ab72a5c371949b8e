package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/query"
)

// Process is a node of a process tree.
type Process struct {
	Host        string    `json:"host"`
	Image       string    `json:"image"`
	CommandLine string    `json:"command_line,omitempty"`
	User        string    `json:"user,omitempty"`
	PID         string    `json:"pid,omitempty"`
	Started     time.Time `json:"started,omitzero"`
	// Record is that of its start or, if Started is zero, that of a child which names it as its parent.
	Record   string     `json:"record"`
	Findings []string   `json:"findings,omitempty"`
	Children []*Process `json:"children,omitempty"`
}

// processTrees joins the process starts among the exhibits, host by host and in order of time.
func processTrees(exhibits []*Exhibit) []*Process {
	var history query.History
	citing := map[string][]string{}
	for _, e := range exhibits {
		start, _ := artifact.EventOf(e.whole, event.ProcessStarted)
		if start.Get(event.ParentPID) == "" && start.Get(event.ParentGUID) == "" {
			continue
		}
		history.Add(start)
		for _, use := range e.Citations {
			if use.Role != "lead" {
				citing[e.whole.ID()] = append(citing[e.whole.ID()], use.Finding)
			}
		}
	}
	history.Resolve()
	roots, drawn := []*Process{}, map[*query.Process]bool{}
	for _, p := range history.Processes {
		// A parent that has a start of its own is drawn in its turn.
		if p.Parent != nil && p.Parent.Started.IsZero() {
			p = p.Parent
		}
		if p.Parent == nil && !drawn[p] {
			drawn[p] = true
			roots = append(roots, treeOf(p, citing))
		}
	}
	slices.SortStableFunc(roots, func(a, b *Process) int { return cmp.Compare(a.Host, b.Host) })
	return roots
}

func treeOf(p *query.Process, citing map[string][]string) *Process {
	node := &Process{
		Host: p.Host, Image: p.Executable, CommandLine: p.CommandLine, User: p.User.String(), PID: p.PID, Started: p.Started,
		Record: p.Records[0],
	}
	if !p.Started.IsZero() {
		for _, id := range p.Records {
			node.Findings = append(node.Findings, citing[id]...)
		}
		slices.Sort(node.Findings)
		node.Findings = slices.Compact(node.Findings)
	}
	for _, child := range p.Children {
		node.Children = append(node.Children, treeOf(child, citing))
	}
	return node
}
