package artifact

import (
	"context"
	"path"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/transcript"
)

var transcriptKind = &Kind{
	Name:  "powershell_transcript",
	About: "The start of a PowerShell transcript, or one command in it with what that printed.",
	Time: "The start, or the command's own stamp. Both are local: `time_assumed` says where the zone comes from. " +
		"Commands are stamped only if a policy asks for it; one that is not has no time, and gives `logged_after`.",
	Caveat: "A command that was entered may have failed. Nothing tells a command from output that looks like a prompt, " +
		"so under a custom prompt, and after a command's first line, it may be in `output`. The user can edit the file.",
	Mechanism: "PowerShell",
	Fields: []FieldDoc{
		{"event", "`start`, `command`, or `output` for text that follows no prompt or goes on past 32 KiB"},
		{"command", "The command; at the start, the command line of the program that PowerShell ran in"},
		{"output", "What it printed, without blank lines"},
		{"directory", "The folder in the prompt"},
		{"user", "The account that opened the session"},
		{"run_as", "The account that it ran as"},
		{"machine", "The computer's name"},
		{"pid", "The process id"},
		{"version", "PowerShell's version"},
		{"build", "Windows' version"},
		{"logged_after", "The last stamp before a command that has none"},
		{"time_assumed", "What the time rests on"},
	},
	Summary: []string{"command", "user", "output"},
	Nature:  Log,
	Shows: []event.Mapping{{Action: event.CommandEntered, When: has("command"), Fields: bind(
		event.CommandLine.From("command"), event.UserName.From("user"), event.UserDomain.Via(event.DomainOf, "user"), event.PID.From("pid"),
	)}},
}

var _ = register(&Artifact{
	Name: "powershell_transcript", Title: "PowerShell transcripts", Version: 1, Platform: Windows, Kinds: []*Kind{transcriptKind},
	Recognise: func(_ string, head []byte) bool {
		return transcript.Resembles(textLogStart(head[:min(len(head), 1024)]))
	},
	Promised: func(file string) bool {
		return strings.HasPrefix(path.Base(file), "powershell_transcript") && path.Ext(file) == ".txt"
	},
	Parse: textLogParser(transcriptParse).whole,
})

func transcriptParse(_ context.Context, in *Input, log textLog, emit Emit) error {
	if in.Data.Size() == 0 {
		return nil // PowerShell was stopped before it wrote anything
	}
	return transcript.Read(textLogInPage(in, log.lines), func(e transcript.Entry) error {
		// Many hosts may write theirs to one share.
		r := record.Record{Kind: transcriptKind.Name, Host: e.Machine, Offset: e.Offset, Length: e.Length, Layers: log.Layers}
		values := map[string]string{
			"event": "command", "command": e.Command, "output": e.Output, "directory": e.Directory, "user": e.User, "run_as": e.RunAs,
			"machine": e.Machine, "pid": e.PID, "version": e.Version, "build": e.Build, "time_assumed": in.SetLocalTime(&r, e.Clock),
		}
		if e.IsHeader {
			values["event"], values["command"] = "start", e.Application
		} else if e.Command == "" {
			values["event"] = "output"
		}
		if !e.Stamped {
			values["logged_after"], r.Time = record.FormatTime(r.Time), time.Time{}
		}
		textLogFields(&r.Fields, transcriptKind.Fields, values, syslogNumbers)
		return emit(&r)
	})
}
