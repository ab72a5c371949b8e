package tool

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

type treeInput struct {
	Record string `json:"record,omitempty" jsonschema:"A process start (Sysmon 1, Security 4688) or any Sysmon event of the process"`
	Text   string `json:"text,omitempty" jsonschema:"In place of record: part of its path or command line"`
	Depth  int    `json:"depth,omitempty" jsonschema:"Generations of children; default 2"`
	Scope
	Paging
}

type treeNode struct {
	Level   int    `json:"level" jsonschema:"0 is the process, below 0 its ancestors, above 0 its descendants"`
	ID      ID     `json:"id"`
	Time    string `json:"time"`
	Image   string `json:"image"`
	Command string `json:"command_line,omitempty"`
	User    string `json:"user,omitempty"`
	PID     string `json:"pid"`
}

func (treeNode) kind() string { return artifact.Event.Name }

var _ = register(Tool{
	Name: "process_tree", Area: Logs,
	Description: "A process with its ancestors and descendants, from Sysmon 1 or Security 4688. Each child follows its parent.",
}, processTree)

const (
	maxGenerations = 20
	maxProcesses   = 5000
)

// process is one start. Its key is a GUID, or in Security auditing a process id, which Windows reuses.
type process struct {
	*record.Record
	image, user, pid, key  string
	parentKey, parentImage string
	children               []*process
}

func processOf(r *record.Record) *process {
	switch {
	case artifact.IsEvent(r, artifact.Sysmon, 1):
		return &process{r, r.Get("Image"), r.Get("User"), r.Get("ProcessId"), r.Get("ProcessGuid"), r.Get("ParentProcessGuid"), r.Get("ParentImage"), nil}
	case artifact.IsEvent(r, artifact.Auditing, 4688):
		user := cmp.Or(strings.Trim(r.Get("TargetUserName"), "-"), r.Get("SubjectUserName"))
		return &process{r, r.Get("NewProcessName"), user, r.Get("NewProcessId"), r.Get("NewProcessId"), r.Get("ProcessId"), r.Get("ParentProcessName"), nil}
	}
	return nil
}

func isStartSpan(span casefile.Span) bool {
	return span.Channel == casefile.SysmonChannel && span.EventID == "1" || span.Channel == "Security" && span.EventID == "4688"
}

func (p *process) byGUID() bool { return p.key != p.pid }

// mayHaveStarted reports whether nothing that the two records say rules out p as the parent.
func (p *process) mayHaveStarted(child *process) bool {
	return p.key == child.parentKey && p.ID() != child.ID() &&
		(p.byGUID() || !p.Time.After(child.Time) && (child.parentImage == "" || strings.EqualFold(child.parentImage, p.image)))
}

// starts gives, in order of time and without copies, a host's process starts that hold one of the texts.
func (c *Call) starts(ctx context.Context, q casefile.Query, wanted func(*process) bool) (found []*process, more bool, err error) {
	s := &selection{Query: q}
	s.within(isStartSpan)
	s.Where = func(r *record.Record) bool { p := processOf(r); return p != nil && wanted(p) }
	records, more, err := c.Snapshot.Search(ctx, c.Sources, s.Query, maxProcesses)
	seen := map[uint64]bool{}
	for _, r := range records {
		if identity := artifact.Identity(r); !seen[identity] {
			seen[identity], found = true, append(found, processOf(r))
		}
	}
	return found, more, err
}

func processTree(ctx context.Context, c *Call, in treeInput) (*Page[treeNode], error) {
	page := &Page[treeNode]{}
	centre, err := c.chosenProcess(ctx, in, page)
	if err != nil {
		return nil, err
	}
	line, err := c.ancestry(ctx, centre)
	if err != nil {
		return nil, err
	}
	if page.TotalIsMinimum, err = c.addDescendants(ctx, centre, min(cmp.Or(in.Depth, 2), maxGenerations)); err != nil {
		return nil, err
	}
	if !centre.byGUID() {
		page.note("Joined by process id, which Windows reuses")
	}
	if top := line[0]; strings.Trim(top.parentImage, "-") != "" {
		page.note("The first process names its parent as %s, whose start is not shown", excerpt(top.parentImage, 130))
	}
	var levels []int
	var descend func(p *process, level int)
	descend = func(p *process, level int) {
		for _, child := range p.children {
			line, levels = append(line, child), append(levels, level)
			descend(child, level+1)
		}
	}
	for i := range line {
		levels = append(levels, i+1-len(line))
	}
	descend(centre, 1)
	page.fill(c, page, in.Paging, len(line), func(i int) treeNode {
		p := line[i]
		return treeNode{levels[i], ID(p.ID()), timeOf(p.Record), excerpt(p.image, c.width()), excerpt(p.Get("CommandLine"), c.width()), excerpt(p.user, 80), excerpt(p.pid, 20)}
	})
	return page, nil
}

func (c *Call) chosenProcess(ctx context.Context, in treeInput, page *Page[treeNode]) (*process, error) {
	s, err := c.selection(in.Scope, Filter{Text: in.Text})
	if err != nil {
		return nil, err
	}
	wanted := func(p *process) bool {
		return slices.ContainsFunc([]string{p.image, p.Get("CommandLine"), p.key}, holding(s.sought)) || p.pid == s.sought
	}
	if in.Record != "" {
		r, err := c.record(ctx, in.Record)
		if err != nil {
			return nil, err
		} else if p := processOf(r); p != nil {
			return p, nil
		}
		guid := cmp.Or(r.Get("ProcessGuid"), r.Get("SourceProcessGuid"))
		if guid == "" {
			return nil, mistake("record %s is no process start and names no process by GUID; give text in place of it", r.ID())
		}
		s.Query, wanted = casefile.Query{Host: r.Host, AnyOf: []string{guid}}, func(p *process) bool { return p.key == guid }
	} else if s.sought == "" {
		return nil, mistake("give record or text")
	}
	found, _, err := c.starts(ctx, s.Query, wanted)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, mistake("no logged process start matches; case_summary says whether Sysmon or process auditing was on, and programs looks in other artifacts")
	case len(found) > 1:
		page.note("%d starts match, and this is the earliest; give record or from to choose another", len(found))
	}
	return found[0], nil
}

// ancestry ends with p itself.
func (c *Call) ancestry(ctx context.Context, p *process) ([]*process, error) {
	line := []*process{p}
	for len(line) <= maxGenerations && strings.Trim(line[0].parentKey, "{0-}x") != "" {
		child := line[0]
		found, _, err := c.starts(ctx, casefile.Query{Host: p.Host, AnyOf: []string{child.parentKey}}, func(p *process) bool {
			return p.key == child.parentKey && p.ID() != child.ID() && (p.byGUID() || !p.Time.After(child.Time))
		})
		if err != nil || len(found) == 0 {
			return line, err
		}
		parent := found[len(found)-1]
		if !parent.mayHaveStarted(child) || slices.ContainsFunc(line, func(p *process) bool { return p.ID() == parent.ID() }) {
			break
		}
		line = slices.Insert(line, 0, parent)
	}
	return line, nil
}

// addDescendants asks for a generation at a time, and reports whether it had to leave some out.
func (c *Call) addDescendants(ctx context.Context, centre *process, depth int) (cut bool, err error) {
	placed := map[string]bool{centre.ID(): true}
	for generation := []*process{centre}; depth > 0 && len(generation) > 0; depth-- {
		if len(placed) > maxProcesses {
			return true, nil
		}
		q, keys, parents := casefile.Query{Host: centre.Host}, map[string]bool{}, map[string]*process{}
		for _, p := range generation {
			q.AnyOf, keys[p.key], parents[p.ID()] = append(q.AnyOf, p.key), true, p
		}
		found, more, err := c.starts(ctx, q, func(p *process) bool { return keys[p.parentKey] || keys[p.key] && !p.byGUID() })
		if err != nil {
			return false, err
		}
		// holder is the process that has each key as time goes on, or nil once an id has gone to another.
		holder := map[string]*process{}
		for _, p := range generation {
			holder[p.key] = p
		}
		generation, cut = nil, cut || more
		for _, p := range found {
			if parent := holder[p.parentKey]; parent != nil && parent.mayHaveStarted(p) && !placed[p.ID()] {
				placed[p.ID()], parent.children, generation = true, append(parent.children, p), append(generation, p)
			}
			if held := holder[p.key]; !p.byGUID() && (parents[p.ID()] != nil || held != nil && p.Time.After(held.Time)) {
				holder[p.key] = parents[p.ID()]
			}
		}
	}
	return cut, nil
}
