package web

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/casefile"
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
	// Own marks, in a record's tree, its own process. Omitted counts, at the root, the descendants that have no room.
	Own     bool `json:"own,omitempty"`
	Omitted int  `json:"omitted,omitempty"`
}

// claimants lists the findings that rest on an exhibit.
func (e *Exhibit) claimants() (findings []string) {
	for _, use := range e.Citations {
		if use.Role != "lead" {
			findings = append(findings, use.Finding)
		}
	}
	return findings
}

// memoryFamilies finds the processes that cited rows of a memory capture belong to, since a region or a socket only names its own.
// It gives their records with those of their ancestors and children, and the findings about each.
func (r *reader) memoryFamilies(ctx context.Context, exhibits []*Exhibit) (family []string, owners map[string][]string, err error) {
	owners, cited := map[string][]string{}, map[[2]string][]*Exhibit{}
	for _, e := range exhibits {
		if strings.HasPrefix(e.whole.Kind, "memory_") && e.claimants() != nil {
			key := [2]string{e.whole.Host, e.whole.Get("pid")}
			cited[key] = append(cited[key], e)
		}
	}
	if len(cited) == 0 {
		return nil, owners, nil
	}
	var history query.History
	q := casefile.Query{Kinds: []string{artifact.MemoryProcess.Name}}
	err = query.Scan(ctx, r.gate.Snapshot(), r.gate.Coverage().Sources, q, []event.Action{event.ProcessStarted}, func(e event.Event) error {
		history.Add(e)
		return nil
	})
	history.Resolve()
	for _, p := range history.Processes {
		for _, e := range cited[[2]string{p.Host, p.PID}] {
			if query.SameProgram(p.Executable, e.whole.Get("name")) {
				owners[p.Records[0]] = append(owners[p.Records[0]], e.claimants()...)
			}
		}
		if owners[p.Records[0]] == nil {
			continue
		}
		for _, relative := range p.Family(1) {
			family = append(family, relative.Records[0])
		}
	}
	return family, owners, err
}

// processTrees joins the process starts among the exhibits, host by host and in order of time.
// citing holds the findings that are about a start without citing it, and gains the others.
func processTrees(exhibits []*Exhibit, citing map[string][]string) []*Process {
	var history query.History
	for _, e := range exhibits {
		start, _ := artifact.EventOf(e.whole, event.ProcessStarted)
		if start.Get(event.ParentPID) == "" && start.Get(event.ParentGUID) == "" {
			continue
		}
		history.Add(start)
		citing[e.whole.ID()] = append(citing[e.whole.ID()], e.claimants()...)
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

func nodeOf(p *query.Process) *Process {
	return &Process{
		Host: p.Host, Image: p.Executable, CommandLine: p.CommandLine, User: p.User.String(), PID: p.PID, Started: p.Started,
		Record: p.Records[0],
	}
}

func treeOf(p *query.Process, citing map[string][]string) *Process {
	node := nodeOf(p)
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
