package tool

import (
	"cmp"
	"context"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/query"
)

type treeInput struct {
	Record string `json:"record,omitempty" jsonschema:"A process start, or any event that names the process by an id"`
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

	recordKind string
}

func (n treeNode) kind() string { return n.recordKind }

var _ = register(Tool{
	Name:        "process_tree",
	Description: "A process with its ancestors and descendants, from Windows and Linux logs or memory. Each child follows its parent.",
}, processTree)

func processTree(ctx context.Context, c *Call, in treeInput) (*Page[treeNode], error) {
	named, err := c.namedProcesses(ctx, in)
	if err != nil {
		return nil, err
	}
	history, err := query.Load(ctx, c.Snapshot, c.Sources, named[0].Record.Host, query.ProcessActions, nil)
	if err != nil {
		return nil, err
	}
	centre := history.Process(query.ActorOf(named[0]))
	if centre.Started.IsZero() {
		return nil, mistake(noStart)
	}
	page, distinct := &Page[treeNode]{}, map[*query.Process]bool{}
	for _, e := range named {
		distinct[history.Process(query.ActorOf(e))] = true
	}
	if len(distinct) > 1 {
		page.note("%d starts match, and this is the earliest; give record or from to choose another", len(distinct))
	}
	if centre.GUID == "" {
		page.note("Joined by process id, which is used again")
	}
	tree := centre.Family(cmp.Or(in.Depth, 2))
	if parent := tree[0].Parent; parent != nil && parent.Executable != "" {
		page.note("The first process names its parent as %s, whose start is not shown", excerpt(parent.Executable, 130))
	}
	page.fill(c, page, in.Paging, len(tree), func(i int) treeNode {
		p := tree[i]
		return treeNode{
			Level: p.Level, ID: ID(p.Records[0]), Time: record.FormatTime(p.Started), PID: p.PID, recordKind: named[0].Record.Kind,
			Image: excerpt(p.Executable, c.width()), Command: excerpt(p.CommandLine, c.width()), User: excerpt(p.User.String(), 80),
		}
	})
	return page, nil
}

const noStart = "no logged process start matches; case_summary says whether Sysmon or process auditing was on, " +
	"and programs looks in other artifacts"

// namedProcesses gives the events, at least one and the earliest first, whose process the input may mean.
func (c *Call) namedProcesses(ctx context.Context, in treeInput) (named []event.Event, err error) {
	s, err := c.selection(in.Scope, Filter{Text: in.Text})
	switch {
	case err != nil:
		return nil, err
	case in.Record != "":
		return c.actorIn(ctx, in.Record)
	case s.Text == "":
		return nil, mistake("give record or text")
	}
	s.showing(func(e event.Event) bool {
		texts := spellings(e, event.Executable, event.ProcessName, event.CommandLine, event.ProcessGUID)
		matches := slices.ContainsFunc(texts, holding(s.Text)) || slices.Contains(spellings(e, event.PID), s.Text)
		return matches && e.Succeeded() && !e.Time().IsZero() && !query.ActorOf(e).IsZero()
	}, event.ProcessStarted)
	m, err := c.find(ctx, s, Paging{})
	if err != nil {
		return nil, err
	}
	for _, row := range m.rows {
		start, _ := artifact.EventOf(row.Record, event.ProcessStarted)
		named = append(named, start)
	}
	if named == nil {
		return nil, mistake(noStart)
	}
	// A start that names no parent, as in Defender's log, makes no tree, so it is the last resort.
	if placed := slice.Filter(named, namesParent); len(placed) > 0 {
		return placed, nil
	}
	return named, nil
}

func namesParent(start event.Event) bool {
	return start.Get(event.ParentPID) != "" || start.Get(event.ParentGUID) != ""
}

func (c *Call) actorIn(ctx context.Context, id string) ([]event.Event, error) {
	r, err := c.record(ctx, id)
	if err != nil {
		return nil, err
	}
	for _, e := range artifact.Events(r) {
		if !query.ActorOf(e).IsZero() {
			return []event.Event{e}, nil
		}
	}
	return nil, mistake("record %s names no process by an id; give text in place of it", r.ID())
}
