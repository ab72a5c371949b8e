package artifact

import (
	"context"
	"path"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/history"
)

var powershellHistoryKind = &Kind{
	Name:      "powershell_history",
	About:     "One command that was entered at a PowerShell prompt, as PSReadLine saved it.",
	Time:      "None: the file keeps only the order of the commands.",
	Caveat:    "A command that was entered may have failed. Scripts and remote sessions leave nothing here, and the user can edit the file.",
	Mechanism: "PSReadLine",
	Fields: []FieldDoc{
		{"command", "The command, with its line breaks"},
		{"user", "The name of the profile folder that holds the file"},
		{"console", "The PowerShell host that the file's name gives, such as `ConsoleHost`"},
		{"line", "The line on which the command starts"},
	},
	Summary: []string{"command", "user"},
	Shows: []event.Mapping{{Action: event.CommandEntered, Timing: event.Untimed, Fields: bind(
		event.CommandLine.From("command"), event.UserName.From("user"),
	)}},
}

const powershellHistorySuffix = "_history.txt"

var _ = register(&Artifact{
	Name:      "powershell_history",
	Title:     "PowerShell console history",
	Version:   1,
	Platform:  Windows,
	Kinds:     []*Kind{powershellHistoryKind},
	Recognise: func(string, []byte) bool { return false }, // the file has no signature
	Promised: func(file string) bool {
		name := path.Base(file)
		return strings.HasSuffix(name, "host"+powershellHistorySuffix) ||
			strings.Contains(name, "consolehost_history") && strings.HasSuffix(name, ".txt") ||
			strings.HasSuffix(name, powershellHistorySuffix) && path.Base(path.Dir(file)) == "psreadline"
	},
	Parse: textLogParser(powershellHistoryParse).whole,
})

func powershellHistoryParse(_ context.Context, in *Input, log textLog, emit Emit) error {
	var console string
	name := path.Base(in.Path)
	if cut := len(name) - len(powershellHistorySuffix); cut > 0 && strings.EqualFold(name[cut:], powershellHistorySuffix) {
		console = name[:cut]
	}
	return history.PowerShell(shellHistoryText(in, log.lines), func(command history.Command) error {
		r := record.Record{Kind: powershellHistoryKind.Name, Offset: command.Offset, Length: command.Length, Layers: log.Layers}
		r.Fields.AddText("command", command.Text)
		r.Fields.AddText("user", in.Profile())
		r.Fields.AddText("console", console)
		r.Fields.AddInt("line", int64(command.Line))
		return emit(&r)
	})
}
