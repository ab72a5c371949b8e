package artifact

import (
	"context"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/pkglog"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var packageKind = &Kind{
	Name:      "package_log",
	About:     "One line of dpkg.log, or one run of apt in its history.log.",
	Time:      "The line's stamp, or the start of the run. It is local: `time_assumed` says where its zone comes from.",
	Caveat:    "Each step is logged as it starts, so it may have failed. Software that came in any other way is not here.",
	Mechanism: "Debian's package tools",
	Fields: []FieldDoc{
		{"action", "dpkg's step, such as `install`, `upgrade`, `remove` or `status`; `apt` for a run of apt"},
		{"message", "dpkg's line, after its stamp"},
		{"version", "The version that dpkg installed or removed"},
		{"command", "The command that apt was given"},
		{"user", "The account that gave it through sudo"},
		{"error", "Why apt's run failed"},
		{"time_assumed", "What the time rests on"},
		{"installed", "The packages that were installed"},
		{"upgraded", "Those that were upgraded or downgraded"},
		{"removed", "Those that were removed"},
	},
	Summary: []string{"message", "command", "user", "installed"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.CommandEntered, When: has("command"), Fields: bind(event.CommandLine.From("command"), event.UserName.From("user"))},
		{Action: event.ProgramInstalled, When: has("installed"), Outcome: event.Unknown, Worked: fieldIs("error", ""), Fields: bind(
			event.Name.From("installed"), event.UserName.From("user"),
		)},
	},
}

var _ = register(&Artifact{
	Name: "package_log", Title: "dpkg and apt logs", Version: 1, Platform: Linux, Kinds: []*Kind{packageKind},
	Recognise: func(_ string, head []byte) bool { return pkglog.Resembles(textlines.Head(rotated.Head(head))) },
	Promised: func(file string) bool {
		return rotated.Name(file) == "dpkg.log" || rotated.Name(file) == "history.log" && strings.Contains(file, "log/apt/")
	},
	Parse: textLogParser(packageParse).whole,
})

func packageParse(_ context.Context, in *Input, log textLog, emit Emit) error {
	if name := textLogName(in); name == "dpkg.log" || name == "history.log" {
		log.lines = textLogEnded(in, log.lines)
	}
	var strays strayLines
	defer strays.report(in, "of dpkg's or apt's")
	return pkglog.Read(log.lines, func(e pkglog.Entry) error {
		r := record.Record{Kind: packageKind.Name, Offset: e.Offset, Length: e.Length, Layers: log.Layers}
		textLogFields(&r.Fields, packageKind.Fields, map[string]string{
			"action": e.Action, "message": e.Message, "version": e.Version, "command": e.Command, "user": e.User, "error": e.Error,
			"time_assumed": in.SetLocalTime(&r, e.Clock),
		}, nil)
		r.Fields.AddList("installed", e.Installed)
		r.Fields.AddList("upgraded", e.Upgraded)
		r.Fields.AddList("removed", e.Removed)
		return emit(&r)
	}, strays.add)
}
