package artifact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/mplog"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var mplogKind = &Kind{
	Name:  "defender_mplog",
	About: "One entry of Microsoft Defender's support log about one file, process, command line, registry key or exclusion.",
	Time: "When Defender wrote the line; for `behaviour`, when the process started. A line with no stamp has no time, " +
		"and gives `logged_after`.",
	Caveat: "Microsoft does not document this log. `flagged_file`, `cloud_query`, " +
		"`behaviour` and a `lowfi` command line are no detections: ordinary programs cause them. " +
		"A `process` line is written some time after the program ran. A file that was blocked or removed may have run before.",
	Mechanism: "Defender", // as for its events, so that the two never corroborate each other
	Fields: []FieldDoc{
		{"event", "`detection`, `remediation` (the action on a threat), `removal` (its outcome for one resource), `blocked`, " +
			"`denied` (by Defender's self-protection), `exclusion`, `process`, `behaviour`, `command_line`, `flagged_file`, " +
			"`cloud_query` or `original_name`"},
		{"threat", "Defender's name for the threat"},
		{"source", "What found it, such as `realtime` or `system`"},
		{"action", "What Defender did, such as `quarantine`, `remove` or `allow`"},
		{"result", "The action's result as logged: `0x0` or `successful` if it worked"},
		{"verdict", "`threat`, or `lowfi` for a weak signal, on a command line"},
		{"resource_type", "Defender's type for the resource, such as `file` or `CmdLine`"},
		{"path", "The file, or the process's image"},
		{"name", "The last part of the path; all that a `process` line gives"},
		{"member", "What was found inside the file"},
		{"url", "Where the file was downloaded from"},
		{"command", "The command line"},
		{"program", "The program that the command line starts"},
		{"key_path", "The registry key"},
		{"value", "The name of the registry value"},
		{"resource", "A resource of any other type"},
		{"process", "The program whose operation was blocked or denied"},
		{"pid", "The process id"},
		{"parent", "The first parent that Defender lists for the process"},
		{"reason", "The operation at which a file was blocked, such as `OnOpen`"},
		{"behaviour", "The name of the behaviour that was seen"},
		{"signature_id", "The behaviour's signature"},
		{"original_name", "The name in the file's version information"},
		{"sha1", "The file's SHA-1"},
		{"sha256", "The file's SHA-256"},
		{"owner", "The file's owner"},
		{"exclusion_type", "`path`, `process`, `extension` or `temporary`"},
		{"exclusion", "What is not scanned"},
		{"files_scanned", "How many of the files that the process used were scanned"},
		{"slowest_file", "The one whose scan took longest"},
		{"impact", "The share of the process's time that went on scans, in per cent"},
		{"message", "The text of a `blocked` or `denied` line"},
		{"logged_after", "The last stamp before a line that has none"},
		{"time_assumed", "What was assumed about a stamp that has no time zone"},
	},
	Summary: []string{"event", "threat", "command", "path", "key_path", "exclusion", "name"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.ProcessStarted, When: textLogEvent(mplog.Behaviour), Fields: bind(
			event.Executable.From("path"), event.ProcessName.From("name"), event.PID.From("pid"),
		)},
		{Action: event.ProcessRan, Timing: event.Untimed, When: textLogEvent(mplog.Process), Fields: bind(
			event.Executable.From("path"), event.ProcessName.From("name"),
		)},
		{Action: event.ThreatStopped, When: mplogStopped, Fields: bind(
			event.Resource.From("path", "command", "program", "key_path"), event.CommandLine.From("command"),
		)},
		{Action: event.FileDeleted, When: mplogRemoved, Fields: bind(event.FilePath.From("path"))},
		{Action: event.ThreatDetected, When: textLogEvent(mplog.Detection, mplog.Remediation, mplog.Blocked), Fields: bind(
			event.FilePath.From("path"), event.Threat.From("threat"), event.URL.From("url"), event.FileHash.From("sha1", "sha256"),
			event.CommandLine.From("command"),
		)},
		{Action: event.FilePresent, When: textLogEvent(mplog.Flagged, mplog.CloudQuery, mplog.Renamed), Fields: bind(
			event.FilePath.From("path"), event.FileHash.From("sha1", "sha256"),
		)},
		{Action: event.CommandEntered, When: textLogEvent(mplog.CommandLine), Fields: bind(event.CommandLine.From("command"))},
	},
}

var _ = register(&Artifact{
	Name:     "defender_mplog",
	Title:    "Microsoft Defender support log",
	Version:  1,
	Platform: Windows,
	Kinds:    []*Kind{mplogKind},
	Recognise: func(_ string, head []byte) bool {
		lines := textlines.Head(head[:min(len(head), 1024)])
		banner := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), " Service Log") })
		return banner > 0 && banner+1 < len(lines) && strings.HasPrefix(lines[banner-1], "----") &&
			strings.HasPrefix(lines[banner+1], "Started On ")
	},
	Promised: func(file string) bool {
		return strings.HasPrefix(path.Base(file), "mplog") && strings.HasSuffix(file, ".log")
	},
	Parse: textLogParser(mplogParse).padded,
	Reread: func(ctx context.Context, in *Input, locator string) (*record.Record, error) {
		// A stamped line ends every block, so an entry that knows a time needs nothing from further back.
		return textLogParser(mplogParse).near(ctx, in, locator, []int64{4 << 10, 128 << 10}, func(r *record.Record) bool {
			return !r.Time.IsZero() || r.Get("logged_after") != ""
		})
	},
})

func mplogWorked(r *record.Record, actions ...string) bool {
	result := r.Get("result")
	return (result == "0x0" || result == "0" || result == "successful") && slices.Contains(actions, r.Get("action"))
}

func mplogRemoved(r *record.Record) bool { return mplogWorked(r, "quarantine", "remove") }

func mplogStopped(r *record.Record) bool {
	return textLogEvent(mplog.Blocked, mplog.Denied)(r) || mplogWorked(r, "quarantine", "remove", "clean", "block")
}

var mplogNumbers = map[string]bool{"pid": true, "files_scanned": true, "impact": true}

func mplogParse(_ context.Context, in *Input, log textLog, emit Emit) error {
	filled, familiar := false, false
	lines := func(visit func(textlines.Line) error) error {
		return log.lines(func(line textlines.Line) error {
			filled = filled || line.Text != ""
			familiar = familiar || strings.HasPrefix(line.Text, "Started On ") || mplog.Stamped(line.Text)
			return visit(line)
		})
	}
	err := mplog.Read(lines, func(entry mplog.Entry) error {
		familiar = true
		r := record.Record{Kind: mplogKind.Name, Time: entry.Time, Offset: entry.Offset, Length: entry.Length, Layers: log.Layers}
		if entry.Line != entry.Offset || entry.Ordinal > 0 {
			r.Locator = fmt.Sprintf("%d.%d", entry.Line, entry.Ordinal)
		}
		values := entry.Values
		values["event"], values["logged_after"] = string(entry.Event), record.FormatTime(entry.After)
		for _, name := range []string{"source", "action", "sha1", "sha256"} {
			values[name] = strings.ToLower(values[name])
		}
		if file := strings.TrimPrefix(values["path"], `\\?\`); file != "" {
			if share, ok := strings.CutPrefix(file, `UNC\`); ok {
				file = `\\` + share
			}
			values["path"], values["name"] = file, file[strings.LastIndexByte(file, '\\')+1:]
		}
		if entry.NoZone {
			values["time_assumed"] = in.SetLocalTime(&r, cmp.Or(entry.Time, entry.After))
			if entry.Time.IsZero() {
				values["logged_after"], r.Time = record.FormatTime(r.Time), time.Time{}
			}
			in.Note("some stamps are in local time: %s", values["time_assumed"])
		}
		textLogFields(&r.Fields, mplogKind.Fields, values, mplogNumbers)
		return emit(&r)
	})
	if err == nil && filled && !familiar {
		return errors.New("no line in it reads as Defender's log, which is UTF-16 text with a byte order mark, or UTF-8")
	}
	return err
}
