package artifact

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/defender"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

var detectionKind = &Kind{
	Name: "defender_detection",
	About: "One file of a threat that Microsoft Defender keeps in its detection history or its quarantine, or a threat that has no file. " +
		"What is in quarantine is never read.",
	Time: "When Defender met the threat or, in a `remediation`, stopped it.",
	Caveat: "A file that was stopped may have run before. The history is emptied after some weeks, and the status is only the latest. " +
		"`process` touched the file, and may be Explorer or a browser.",
	Mechanism: "Defender", // as for its events, so that the two never corroborate each other
	Fields: []FieldDoc{
		{"source", "`history` or `quarantine`"},
		{"event", "`detection`, or `remediation`: an entry of the quarantine, or the history's second record of a threat that was stopped"},
		{"threat", "Defender's name for the threat"},
		{"threat_status", "`detected`, `quarantined`, `removed`, `cleaned`, `blocked`, `allowed`, or a failure such as `remove_failed`"},
		{"status_time", "When it got that status"},
		{"first_detected", "When it was first reported"},
		{"detection_id", "The detection's id, as in Defender's events"},
		{"path", "The file"},
		{"name", "The last part of the path"},
		{"member", "What was found inside the file"},
		{"sha1", "The SHA-1 of the file, or of the member"},
		{"sha256", "Its SHA-256"},
		{"url", "Where the file was downloaded from"},
		{"command", "The command line that was detected"},
		{"user", "The account under which it was met"},
		{"process", "The program that touched it"},
		{"stored_as", "The name of the quarantined content's file in ResourceData"},
		{"resources", "The threat's parts that are no files, such as registry values, tasks and processes, each after its type"},
	},
	Summary: []string{"threat", "threat_status", "path", "command", "resources"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.ThreatStopped, When: fieldIs("event", "remediation"), Fields: bind(
			event.Resource.From("path", "command"), event.Threat.From("threat"), event.DetectionID.From("detection_id"),
			event.CommandLine.From("command"),
		)},
		{Action: event.ThreatDetected, When: fieldIs("event", "remediation"), Timing: event.AtOrBefore, Fields: detectionFound},
		{Action: event.ThreatDetected, When: fieldIs("event", "detection"), Fields: detectionFound},
	},
}

var detectionFound = bind(
	event.FilePath.From("path"), event.Threat.From("threat"), event.DetectionID.From("detection_id"), event.URL.From("url"),
	event.FileHash.From("sha1", "sha256"), event.CommandLine.From("command"), event.UserName.From("user"),
)

var (
	_ = register(&Artifact{
		Name: "defender_history", Title: "Microsoft Defender detection history", Version: 1, Platform: Windows, Kinds: []*Kind{detectionKind},
		Recognise: func(_ string, head []byte) bool { return defender.IsHistory(head) },
		Promised:  func(file string) bool { return path.Base(path.Dir(path.Dir(file))) == "detectionhistory" },
		Parse:     detectionParser("history", defender.ReadHistory),
	})
	_ = register(&Artifact{
		Name: "defender_quarantine", Title: "Microsoft Defender quarantine", Version: 1, Platform: Windows, Kinds: []*Kind{detectionKind},
		Recognise: func(_ string, head []byte) bool { return defender.IsQuarantineEntry(head) },
		Promised:  func(file string) bool { return strings.HasSuffix(path.Dir(file), "defender/quarantine/entries") },
		Parse:     detectionParser("quarantine", defender.ReadQuarantineEntry),
	})
)

func detectionParser(source string, read func([]byte) (defender.Detection, error)) func(context.Context, *Input, Emit) error {
	return func(_ context.Context, in *Input, emit Emit) error {
		content, err := ReadAll(in.Data, 16<<20)
		if err != nil {
			return err
		}
		d, damage := read(content)
		if d.Threat == "" {
			return damage
		}
		files := slice.Filter(d.Resources, func(r defender.Resource) bool { return r.Type == "file" })
		if len(files) == 0 {
			files = []defender.Resource{{}}
		}
		var events []string
		if source == "history" {
			events = append(events, "detection")
		}
		if d.IsStopped() {
			events = append(events, "remediation")
		}
		parts := detectionPartsOf(d)
		for _, what := range events {
			for i, file := range files {
				r := detectionRecord(source, what, d, file, parts)
				r.Length, r.Locator = in.Data.Size(), what+"."+strconv.Itoa(i)
				// A threat may have thousands of files, so only the first lists the rest.
				if i == 0 {
					r.Fields.AddList("resources", parts.others)
				}
				if err := emit(r); err != nil {
					return err
				}
			}
		}
		return damage
	}
}

// detectionParts is what a threat's resources that are no files add to its records.
type detectionParts struct {
	// downloads holds, by a file's path, where it came from and when it was scanned as a download.
	downloads map[string]defender.Resource
	command   string
	others    []string
}

func detectionPartsOf(d defender.Detection) detectionParts {
	parts := detectionParts{downloads: map[string]defender.Resource{}}
	for _, r := range d.Resources {
		switch kind := strings.ToLower(r.Type); {
		case kind == "webfile":
			fields := append(strings.Split(r.Location, "|"), "")
			parts.downloads[fields[0]] = defender.Resource{Location: fields[1], Time: r.Time}
		case kind == "cmdline" && parts.command == "":
			parts.command = r.Location
		case !slices.Contains([]string{"file", "containerfile"}, kind) && !strings.HasPrefix(kind, "internal"):
			parts.others = append(parts.others, r.Type+":"+r.Location)
		}
	}
	return parts
}

func detectionRecord(source, what string, d defender.Detection, file defender.Resource, parts detectionParts) *record.Record {
	name, member, _ := strings.Cut(strings.TrimPrefix(file.Location, `\\?\`), "->")
	download := parts.downloads[name]
	r := &record.Record{Kind: detectionKind.Name, Time: cmp.Or(download.Time, file.Time)}
	if file.Type == "" && len(d.Resources) > 0 {
		r.Time = d.Resources[0].Time
	}
	r.Time = cmp.Or(r.Time, d.First)
	if what == "remediation" || r.Time.IsZero() {
		r.Time = d.StatusChanged
	}
	if !record.Plausible(r.Time) {
		r.Time = time.Time{}
	}
	textLogFields(&r.Fields, detectionKind.Fields, map[string]string{
		"source": source, "threat": d.Threat, "threat_status": d.Status, "status_time": record.FormatTime(d.StatusChanged),
		"first_detected": record.FormatTime(d.First), "detection_id": d.ID, "path": name, "name": winpath.Base(name), "member": member,
		"sha1": file.SHA1, "sha256": file.SHA256, "url": download.Location, "command": parts.command, "user": d.User, "process": d.Process,
		"stored_as": file.Stored, "event": what,
	}, nil)
	return r
}
