package tool

import (
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// tracesInput is shared by the tools that each ask one question of several artifacts.
type tracesInput struct {
	Text string   `json:"text,omitempty" jsonschema:"A name, or part of a path"`
	Kind []string `json:"kind,omitempty"`
	Scope
	Paging
}

var _ = register(Tool{
	Name: "programs",
	Description: "Did a program run? Its traces in Prefetch, Amcache, ShimCache, BAM, UserAssist, SRUM, logs and memory, " +
		"each with what it proves: executed, or only present. text is a name, part of a path or a SHA-1.",
}, programs)

var _ = register(Tool{
	Name: "file_activity",
	Description: "What happened to files: $MFT timeline, USN journal, shortcuts (LNK), jump lists, recycle bin, shellbags, " +
		"recent documents, downloads and logs, earliest first.",
}, fileActivity)

var _ = register(Tool{
	Name: "persistence",
	Description: "What is set to start by itself: scheduled tasks, services, Run keys and other autostarts, WMI subscriptions, " +
		"startup shortcuts, and the events that installed them. Those that a finding cites come first, " +
		`then the undated and the newest, and tasks under \Microsoft last.`,
}, persistence)

// traces selects the records that show these actions. Unless the input names kinds, they are of the kinds that usual accepts.
func (c *Call) traces(in tracesInput, actions []event.Action, usual func(*artifact.Kind) bool) (*selection, error) {
	// Prefetch, BAM and the $MFT name a volume, or none, where others have a drive letter.
	text := strings.ReplaceAll(strings.TrimSpace(in.Text), `\\`, `\`)
	if len(text) > 3 && text[1:3] == `:\` {
		text = text[2:]
	}
	s, err := c.selection(in.Scope, Filter{Text: text, Kind: in.Kind})
	if err != nil {
		return nil, err
	}
	s.proves, s.actions = true, actions
	if s.Kinds == nil {
		s.Kinds = artifact.KindsWhere(func(k *artifact.Kind) bool { return k.MayShow(actions...) && usual(k) && c.couldHave(k) })
	}
	// A subscription that is not in force shows no event, and is still worth seeing.
	only := artifact.KindsWhere(func(k *artifact.Kind) bool { return k.ShowsOnly(actions...) })
	s.narrow(filter.Either(filter.Showing(actions...), filter.Equal(filter.Kind, only...)))
	return s, nil
}

// couldHave reports whether the case has a kind, or a host of its platform, so that its absence is worth a note.
func (c *Call) couldHave(kind *artifact.Kind) bool {
	platform := kind.Platform()
	return slices.Contains(c.kindsOf(""), kind.Name) ||
		platform != "" && slices.ContainsFunc(c.Coverage.Hosts, func(h *casefile.Host) bool { return h.Platform == platform })
}

func programs(ctx context.Context, c *Call, in tracesInput) (*Page[Row], error) {
	actions := []event.Action{event.ProcessStarted, event.ProcessRan, event.FilePresent}
	s, err := c.traces(in, actions, func(k *artifact.Kind) bool {
		oneForEachProgram := k.ListsPrograms || k.MayShow(event.ProcessStarted) && !k.IsLog()
		return oneForEachProgram || in.Text != "" && k.MayShow(event.ProcessStarted, event.ProcessRan)
	})
	if err != nil {
		return nil, err
	}
	s.EveryTime, s.shown = true, []string{"path", "run_count", "sha1"}
	s.tests = append(s.tests, func(r *record.Record) bool { return slices.ContainsFunc(programNames(r, s.Text), holding(s.Text)) })
	return c.rows(ctx, s, in.Paging)
}

// programNames leaves out the programs that a record's own only loaded or named.
func programNames(r *record.Record, sought string) []string {
	const shortestHash = 32
	e, found := artifact.EventOf(r, event.ProcessStarted, event.ProcessRan)
	switch {
	case found && len(sought) >= shortestHash:
		return spellings(e, event.Executable, event.ProcessName, event.Package, event.ProcessHash)
	case found:
		return spellings(e, event.Executable, event.ProcessName, event.Package)
	case artifact.KindNamed(r.Kind).IsLog():
		return nil
	}
	return []string{r.Get("path"), r.Get("name"), r.Get("executable"), r.Get("app"), r.Get("sha1")}
}

func fileActivity(ctx context.Context, c *Call, in tracesInput) (*Page[Row], error) {
	s, err := c.traces(in, event.File.Actions(), func(k *artifact.Kind) bool { return !k.ListsPrograms })
	if err != nil {
		return nil, err
	}
	s.EveryTime = true
	page, err := c.rows(ctx, s, in.Paging)
	// Without an $MFT the journal has names and no folders.
	name := winpath.Base(strings.TrimRight(s.Text, `\/`))
	if err != nil || page.Total > 0 || name == s.Text || name == "" {
		return page, err
	}
	s.Text = name
	return c.rows(ctx, s, in.Paging, "No record holds that path, so the search was for its last part, in any folder")
}

func persistence(ctx context.Context, c *Call, in tracesInput) (*Page[Row], error) {
	s, err := c.traces(in, event.Persistence, func(*artifact.Kind) bool { return true })
	if err != nil {
		return nil, err
	}
	s.newestFirst, s.shown = true, []string{"task_name", "service_name", "command_line", "command"}
	index, err := c.findingIndex()
	if err != nil {
		return nil, err
	}
	// Most tasks have no time, and Windows' own would bury an intruder's.
	s.rank = func(r *record.Record) int {
		switch {
		case index.citing[r.ID()] != nil:
			return 0
		case strings.HasPrefix(r.Get("task_name"), `\Microsoft\`) || r.Get("windows_default") == "true":
			return 3
		case !record.Plausible(r.Time):
			return 1
		}
		return 2
	}
	return c.rows(ctx, s, in.Paging)
}
