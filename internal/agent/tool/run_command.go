package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
)

type commandInput struct {
	Command string `json:"command,omitempty" jsonschema:"Shell text"`
	Seconds int    `json:"timeout_seconds,omitempty" jsonschema:"Default 240, at most 1800"`
	Output  string `json:"output,omitempty" jsonschema:"In place of command: an earlier run's output, to read more of it"`
	Paging
}

type commandResult struct {
	Output   string `json:"output,omitempty" jsonschema:"Give this with next_offset to read on without running it again"`
	ExitCode *int   `json:"exit_code,omitempty"`
	Stopped  string `json:"stopped,omitempty"`
	Stderr   string `json:"stderr,omitempty"`
	Page[outputLine]
}

type outputLine struct {
	ID   ID     `json:"id"`
	Text string `json:"text"`
}

func (outputLine) kind() string { return artifact.ToolLine.Name }

var _ = register(Tool{
	Name: "run_command", Adds: true, Offered: func(c *Call) bool { return c.Options.AllowCommands },
	Description: "Run an outside forensic command, past the policy and in a sandbox without network. It can read the evidence, " +
		"whose folders case_summary gives, and write only in its working folder. Each line of output is a record. Prefer the typed tools.",
}, runCommand)

func runCommand(ctx context.Context, c *Call, in commandInput) (*commandResult, error) {
	out := &commandResult{}
	var stored *casefile.Output
	var err error
	switch {
	case (in.Command == "") == (in.Output == ""):
		return nil, mistake("give either command or output")
	case in.Command != "":
		stored, err = out.run(ctx, c, in)
	default:
		if stored, err = c.Snapshot.Output(strings.TrimSpace(in.Output)); stored == nil && err == nil {
			err = mistake("there is no output %s", quoted(in.Output))
		}
	}
	if err != nil {
		return nil, err
	}
	return out, out.list(ctx, c, stored, Paging{cmp.Or(in.Limit, 200), in.Offset})
}

func (out *commandResult) run(ctx context.Context, c *Call, in commandInput) (_ *casefile.Output, err error) {
	command := guard.Command{Text: in.Command, Options: guard.Options{Call: c.ID, Limits: guard.DefaultLimits}}
	command.Limits.Time = time.Duration(min(cmp.Or(in.Seconds, 240), 1800)) * time.Second
	if command.Policy, err = policy.Load(c.Options.Policy); err == nil && c.Options.Policy != "" {
		command.PolicyFile, err = filepath.Abs(c.Options.Policy)
	}
	if err != nil {
		return nil, err
	}
	result, err := guard.Run(ctx, c.Case, command)
	if err != nil {
		return nil, err
	}
	if result.Denied {
		partly := map[bool]string{true: " at one step, after the earlier ones had run"}[result.Output != nil]
		return nil, mistake("the policy denied the command%s: %s", partly, strings.Join(result.Reasons, "; "))
	}
	out.ExitCode, out.Stopped = &result.ExitCode, shorten(result.Stopped, 200)
	if result.Output == nil {
		return nil, nil
	}
	stderr, err := result.Text(casefile.Stderr, 64<<10)
	out.Stderr = excerpt(stderr, c.room()/5)
	if out.Stderr != stderr {
		out.note("To read all of stderr, run it again with 2>&1")
	}
	return result.Output, err
}

var errEnough = errors.New("enough")

func (out *commandResult) list(ctx context.Context, c *Call, stored *casefile.Output, paging Paging) error {
	out.Data = []outputLine{}
	if stored == nil {
		return nil
	}
	out.Output = stored.ID
	if stored.NotEvidence != "" {
		out.note("No claim may rest on this output: %s", excerpt(stored.NotEvidence, 200))
	}
	for _, note := range stored.Notes {
		out.note("%s", shorten(note, 150))
	}
	snapshot, err := c.Case.Snapshot()
	if err != nil {
		return err
	}
	var lines []*record.Record
	paging.Limit = min(paging.Limit, 1000)
	seen := 0
	err = snapshot.Scan(ctx, []*casefile.Source{&stored.Source}, casefile.Query{}, func(r *record.Record) error {
		seen++
		if seen > paging.Offset {
			lines = append(lines, r)
		}
		if len(lines) == paging.Limit {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return fmt.Errorf("reading output %s: %w", stored.ID, err)
	}
	out.Total = int(stored.Records)
	out.fill(c, out, paging, seen, func(i int) outputLine {
		r := lines[i-paging.Offset]
		return outputLine{ID(r.ID()), excerpt(r.Get("text"), c.width())}
	})
	return nil
}
