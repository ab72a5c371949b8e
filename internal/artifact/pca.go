package artifact

import (
	"context"
	"path"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/pca"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

var pcaKind = &Kind{
	Name:      "pca",
	About:     "One program that Windows 11's Program Compatibility Assistant saw start, fail or need help.",
	Time:      "For a `launch`, the last time that it was started. For the others, when the assistant took note, often as it ended.",
	TimeLabel: "last run or failure",
	Caveat:    "Launches are those from Explorer: what a shell, a service or a task starts is as a rule missing. No user is named.",
	Mechanism: "Program Compatibility Assistant",
	Fields: []FieldDoc{
		{"type", "`launch`, `abnormal_exit`, `installer_failed`, `driver_blocked` or `resolver_called`"},
		{"path", "The program. Except in a launch it is in lower case, with variables for well-known folders"},
		{"name", "The last part of the path"},
		{"product", "The product's name, from the file's version information"},
		{"company", "Its maker"},
		{"version", "Its version"},
		{"program_id", "Its id in Amcache"},
		{"message", "What happened, such as the code with which it ended"},
	},
	Summary: []string{"path", "type", "message"},
	Shows: []event.Mapping{
		{Action: event.ProcessStarted, When: fieldIs("type", pca.Launch), Fields: pcaProgram},
		{Action: event.ProcessRan, Timing: event.AtOrBefore, When: pcaRan, Fields: pcaProgram},
		{Action: event.FilePresent, Timing: event.AtOrBefore, When: not(fieldIs("type", pca.Launch)), Fields: bind(
			event.FilePath.From("path"), event.FileName.From("name"),
		)},
	},
}

var (
	pcaProgram = bind(event.Executable.From("path"), event.ProcessName.From("name"))
	pcaRan     = fieldIs("type", pca.AbnormalExit, pca.InstallerFailed, pca.Resolved)
	pcaName    = regexp.MustCompile(`^pca(?:applaunchdic|generaldb\d)\.txt$`)
)

var _ = register(&Artifact{
	Name: "pca", Title: "Program Compatibility Assistant", Version: 1, Platform: Windows, Kinds: []*Kind{pcaKind},
	// Any program may write a path and a time, so a launch takes the name too.
	Recognise: func(file string, head []byte) bool {
		if !strings.Contains(file, "pca") {
			return false
		}
		_, found := pca.Parse(append(textLogStart(head), "")[0])
		return found
	},
	Promised: func(file string) bool { return pcaName.MatchString(path.Base(file)) },
	Parse:    textLogParser(pcaParse).whole,
})

func pcaParse(ctx context.Context, in *Input, log textLog, emit Emit) error {
	var strays strayLines
	defer strays.report(in, "the assistant's")
	return textLogUntil(ctx, textlines.Unmarked(log))(func(line textlines.Line) error {
		r := record.Record{Kind: pcaKind.Name, Offset: line.Offset, Length: line.Length, Layers: log.Layers}
		if !line.IsUnicode() {
			line.Text = in.ANSI(&r, line.Raw)
		}
		e, found := pca.Parse(line.Text)
		if !found {
			if strings.TrimSpace(line.Text) != "" {
				strays.add(line)
			}
			return nil
		}
		r.Time = e.Time
		textLogFields(&r.Fields, pcaKind.Fields, map[string]string{
			"type": e.Type, "path": e.Path, "name": winpath.Base(e.Path), "product": e.Product, "company": e.Company, "version": e.Version,
			"program_id": e.ProgramID, "message": e.Message,
		}, nil)
		return emit(&r)
	})
}
