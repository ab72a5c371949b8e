package artifact

import (
	"context"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var preloadKind = &Kind{
	Name:  "preload",
	About: "One line of ld.so.preload, whose libraries the loader puts into every program.",
	Time:  startupTime, TimeLabel: startupLabel, NoPeriod: true,
	Caveat:    "It does not prove that the library exists. A rootkit that is loaded so hides this file from a collector on the running host.",
	Mechanism: "Linux's loader",
	Fields:    []FieldDoc{{"libraries", "The libraries, as the line has them"}, startupFileField, startupLastField},
	Summary:   []string{"libraries", "file"},
	Nature:    State,
	Shows: []event.Mapping{
		{Action: event.AutostartSet, Timing: event.Claimed, Fields: bind(
			event.Module.Within(preloadLibraries, "libraries"), event.Name.From("file"), event.State.Is(event.Automatic),
		)},
		startupWritten,
	},
}

func preloadLibraries(line string) []string {
	return strings.Fields(strings.ReplaceAll(line, ":", " "))
}

var _ = register(&Artifact{
	Name: "preload", Title: "ld.so.preload", Version: 1, Platform: Linux, Kinds: []*Kind{preloadKind},
	Recognise: recogniseNone,
	Promised:  func(file string) bool { return strings.HasSuffix("/"+file, "/ld.so.preload") },
	Parse: func(ctx context.Context, in *Input, emit Emit) error {
		return startupLines(ctx, in, preloadKind, emit, func(line textlines.Line) map[string]string {
			libraries, _, _ := strings.Cut(line.Text, "#")
			return map[string]string{"libraries": strings.TrimSpace(libraries)}
		})
	},

	NeedsModified: true,
})
