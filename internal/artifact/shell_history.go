package artifact

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/history"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var shellHistoryKind = &Kind{
	Name:  "shell_history",
	About: "One command that was entered at a bash or zsh prompt.",
	Time:  "When the command was entered, if the shell was set to keep times.",
	Caveat: "A command that was entered may have failed, and the user can edit the file. When bash starts to keep times, " +
		"it gives older commands the time of that session.",
	Mechanism: "Shell history",
	Fields: []FieldDoc{
		{"command", "The command, with its line breaks"},
		{"user", "The name of the home folder that holds the file"},
		{"shell", "`bash` or `zsh`: the form in which the file was read"},
		{"duration_seconds", "How long the command ran, as zsh recorded it; often 0 whatever it took"},
		{"line", "The line on which the entry starts"},
	},
	Summary: []string{"command", "user"},
	Nature:  Log,
	Shows:   []event.Mapping{{Action: event.CommandEntered, Fields: bind(event.CommandLine.From("command"), event.UserName.From("user"))}},
}

var (
	shellHistoryName = regexp.MustCompile(`(?:^|[._-])(?:b?ash_history|zsh_history)$|^\.(?:zhistory|histfile)$|^\.bash_history-\d+\.tmp$`)
	shellHistoryZsh  = regexp.MustCompile(`zsh_history$|^\.(?:zhistory|histfile)$`)
)

var _ = register(&Artifact{
	Name:     "shell_history",
	Title:    "Bash and zsh history",
	Version:  1,
	Platform: Linux,
	Kinds:    []*Kind{shellHistoryKind},
	Recognise: func(_ string, head []byte) bool {
		if len(head) == 0 || head[0] != '#' && head[0] != ':' {
			return false
		}
		lines := textlines.Head(head)
		return len(lines) > 0 &&
			(history.HasZshStamp(lines[0]) || history.IsBashStamp(lines[0]) && slices.ContainsFunc(lines[1:], history.IsBashStamp))
	},
	Promised: func(file string) bool { return shellHistoryName.MatchString(rotated.Name(file)) },
	Parse:    textLogParser(shellHistoryParse).whole,
})

func shellHistoryParse(ctx context.Context, in *Input, log textLog, emit Emit) error {
	head, err := textLogHead(ctx, in, HeadSize)
	if err != nil {
		return err
	}
	shell, read := "bash", history.Bash
	if shellHistoryZsh.MatchString(textLogName(in)) || len(head) > 0 && history.HasZshStamp(head[0]) {
		shell, read = "zsh", history.Zsh
	}
	user := in.Profile()
	if user == "" && path.Base(path.Dir(in.Path)) == "root" {
		user = "root"
	}
	return read(shellHistoryText(in, log.lines), func(command history.Command) error {
		r := record.Record{Kind: shellHistoryKind.Name, Time: command.Time, Offset: command.Offset, Length: command.Length, Layers: log.Layers}
		values := map[string]string{"command": command.Text, "user": user, "shell": shell, "duration_seconds": command.Seconds}
		textLogFields(&r.Fields, shellHistoryKind.Fields, values, map[string]bool{"duration_seconds": true})
		r.Fields.AddInt("line", int64(command.Line))
		return emit(&r)
	})
}

// shellHistoryText leaves out lines that hold NULs, which nobody can type: a history has no
// signature, so this is what keeps a binary file under its name from being read as commands.
func shellHistoryText(in *Input, lines textlines.Source) textlines.Source {
	return func(visit func(textlines.Line) error) error {
		return textLogInPage(in, lines)(func(line textlines.Line) error {
			line.Text = strings.TrimRight(line.Text, "\x00")
			if strings.Contains(line.Text, "\x00") {
				in.Damaged("some lines are not text and were left out: a history is UTF-8, or UTF-16 with a byte order mark")
				return nil
			}
			return visit(line)
		})
	}
}
