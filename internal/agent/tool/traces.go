package tool

import (
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// tracesInput is shared by the tools that each ask one question of several artifacts.
type tracesInput struct {
	Text string   `json:"text,omitempty" jsonschema:"A name, or part of a path"`
	Kind []string `json:"kind,omitempty" jsonschema:"Only these kinds of record"`
	Scope
	Paging
}

var _ = register(Tool{
	Name: "programs", Area: Disk,
	Description: "Did a program run? Its traces in Prefetch, Amcache, ShimCache, BAM, UserAssist, SRUM and process events, " +
		"each with what it proves: executed, or only present. text is a name, part of a path or a SHA-1.",
}, programs)

var _ = register(Tool{
	Name: "file_activity", Area: Disk,
	Description: "What happened to files: $MFT timeline, USN journal, shortcuts (LNK), jump lists, recycle bin, shellbags and recent documents, earliest first.",
}, fileActivity)

var _ = register(Tool{
	Name: "persistence", Area: Disk,
	Description: "What is set to start by itself: scheduled tasks, services, Run keys and other autostarts, WMI subscriptions, startup shortcuts, " +
		`and the events that installed them. Those that a finding cites come first, then the undated and the newest, and tasks under \Microsoft last.`,
}, persistence)

func (c *Call) traces(in tracesInput, kinds ...string) (*selection, error) {
	// Prefetch, BAM and the $MFT name a volume, or none, where others have a drive letter.
	text := strings.ReplaceAll(strings.TrimSpace(in.Text), `\\`, `\`)
	if len(text) > 3 && text[1:3] == `:\` {
		text = text[2:]
	}
	s, err := c.selection(in.Scope, Filter{Text: text, Kind: in.Kind})
	if err != nil {
		return nil, err
	}
	if s.proves = true; s.Kinds == nil {
		s.Kinds = kinds
	}
	return s, nil
}

func programs(ctx context.Context, c *Call, in tracesInput) (*Page[Row], error) {
	kinds := []string{"prefetch", "amcache", "shimcache", "bam", "userassist"}
	if in.Text != "" {
		kinds = append(kinds, "srum", artifact.Event.Name)
	}
	s, err := c.traces(in, kinds...)
	if err != nil {
		return nil, err
	}
	s.everyTime, s.shown = true, []string{"path", "run_count", "sha1"}
	s.within(func(span casefile.Span) bool { return span.Kind != artifact.Event.Name || isStartSpan(span) })
	// A program that another only loaded or named is not a trace of its own.
	s.tests = append(s.tests, func(r *record.Record) bool {
		if r.Kind == artifact.Event.Name {
			p := processOf(r)
			return p != nil && (holding(s.sought)(p.image) || len(s.sought) >= 32 && holding(s.sought)(r.Get("Hashes")))
		}
		return slices.ContainsFunc([]string{r.Get("path"), r.Get("name"), r.Get("executable"), r.Get("app"), r.Get("sha1")}, holding(s.sought))
	})
	return c.rows(ctx, s, in.Paging)
}

func fileActivity(ctx context.Context, c *Call, in tracesInput) (*Page[Row], error) {
	s, err := c.traces(in, "mft", "usn", "lnk", "jumplist", "recycle_bin", "shellbag", "recent_document")
	if err != nil {
		return nil, err
	}
	s.everyTime = true
	page, err := c.rows(ctx, s, in.Paging)
	// Without an $MFT the journal has names and no folders.
	name := winpath.Base(strings.TrimRight(s.sought, `\/`))
	if err != nil || page.Total > 0 || name == s.sought || name == "" {
		return page, err
	}
	s.sought, s.AnyOf = name, []string{name}
	return c.rows(ctx, s, in.Paging, "No record holds that path, so the search was for its last part, in any folder")
}

var persistenceEvents = []string{"13", "20", "21", "106", "140", "4697", "4698", "4702", "5861", "7045"}

func persistence(ctx context.Context, c *Call, in tracesInput) (*Page[Row], error) {
	s, err := c.traces(in, "scheduled_task", "task_cache", "service", "autostart", "wmi_subscription", "lnk", artifact.Event.Name)
	if err != nil {
		return nil, err
	}
	s.newestFirst, s.shown = true, []string{"task_name", "service_name", "command_line", "command"}
	docket, err := c.docket()
	if err != nil {
		return nil, err
	}
	// Most tasks have no time, and Windows' own would bury an intruder's.
	s.rank = func(r *record.Record) int {
		switch {
		case docket.citing[r.ID()] != nil:
			return 0
		case strings.HasPrefix(r.Get("task_name"), `\Microsoft\`) || r.Get("windows_default") == "true":
			return 3
		case !record.Plausible(r.Time):
			return 1
		}
		return 2
	}
	s.OrHaving = []string{"key_path", "task_name", "namespace", "startup", "TaskName", "ServiceName", "ImagePath", "Consumer", "Destination", "TargetObject"}
	s.within(func(span casefile.Span) bool {
		return span.Kind != artifact.Event.Name || slices.Contains(persistenceEvents, span.EventID)
	})
	// A disabled task or a deleted subscription proves nothing, and is still worth seeing.
	s.tests = append(s.tests, func(r *record.Record) bool {
		return r.Kind != artifact.Event.Name && r.Kind != "lnk" || proves(r, artifact.Persisted)
	})
	return c.rows(ctx, s, in.Paging)
}
