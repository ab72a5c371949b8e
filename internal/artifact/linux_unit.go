package artifact

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/format/startup"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var unitKind = &Kind{
	Name:  "systemd_unit",
	About: "One command of a systemd service, from its unit file or a file that adds to it.",
	Time:  startupTime, TimeLabel: startupLabel, NoPeriod: true,
	Caveat:    "It does not prove that the service ran. Whether it is enabled is kept in symbolic links, which are not read.",
	Mechanism: "systemd's units",
	Fields: []FieldDoc{
		{"unit", "The service's name"},
		{"description", "Its description"},
		{"setting", "`ExecStart`, `ExecStartPre`, `ExecStop` and so on"},
		{"command", "The command"},
		{"program", "Its program, if it gives a full path"},
		{"user", "The account that it runs as, if it names one"},
		{"restart", "When it is started again"},
		{"environment", "The variables that it sets"},
		{"start", "`manual` if neither an `[Install]` section nor a timer of its name would start it"},
		{"triggers", "The targets that want it, and its timer's settings"},
		startupFileField,
	},
	Summary: []string{"unit", "command"},
	Nature:  State,
	Shows: []event.Mapping{
		{Action: event.ServiceInstalled, Timing: event.Claimed, Fields: bind(
			event.Name.From("unit"), event.Program.From("program"), event.Command.From("command"), event.Trigger.From("triggers"),
			event.State.From("start"),
		)},
		{Action: event.FileChanged, Outcome: event.Unknown, Timing: event.Claimed, Fields: startupWritten.Fields},
	},
}

// unitFile leaves out the folders of links, which a collector may have copied as files.
var unitFile = regexp.MustCompile(`(?:^|/)systemd/(?:system|user)(?:\.control)?/(?:[^/]+\.service|[^/]*service\.d/[^/]+\.conf)$`)

var _ = register(&Artifact{
	Name: "systemd_unit", Title: "systemd units", Version: 1, Platform: Linux, Kinds: []*Kind{unitKind},
	Recognise: func(file string, head []byte) bool {
		return !strings.Contains(file, "/") && path.Ext(file) == ".service" && bytes.Contains(head, []byte("[Service]"))
	},
	Promised:   unitFile.MatchString,
	Companions: func(file string) []string { return []string{strings.TrimSuffix(file, ".service") + ".timer"} },
	Parse:      unitParse,

	NeedsModified: true,
})

func unitParse(ctx context.Context, in *Input, emit Emit) error {
	const maxUnit = 1 << 20
	read := func(data Data, stray func(textlines.Line)) (startup.Unit, error) {
		content, err := ReadAll(data, maxUnit)
		if err != nil {
			return nil, err
		}
		return startup.ReadUnit(linesOf(ctx, bytes.NewReader(content)), stray)
	}
	var strays strayLines
	defer strays.report(in, "settings")
	unit, err := read(in.Data, strays.add)
	if err != nil { // what was read before is kept
		in.Damaged("%v", err)
	}
	settings := append(unit.All("Install", "WantedBy"), unit.All("Install", "RequiredBy")...)
	for _, data := range in.Companions {
		timer, err := read(data, func(textlines.Line) {})
		if err != nil {
			in.Damaged("its timer cannot be read: %v", err)
		}
		settings = append(settings, timer.All("Timer", "On")...)
	}
	var triggers, environment []string
	for _, s := range settings {
		triggers = append(triggers, s.Name+"="+s.Value)
	}
	for _, s := range unit.All("Service", "Environment") {
		environment = append(environment, s.Value)
	}
	name, start := path.Base(in.Path), ""
	if path.Ext(name) == ".conf" {
		name = strings.TrimSuffix(path.Base(path.Dir(in.Path)), ".d")
	} else if triggers == nil {
		start = event.Manual
	}
	for _, s := range unit.All("Service", "Exec") {
		if s.Name == "ExecPaths" || s.Name == "ExecSearchPath" {
			continue
		}
		r := startupRecord(in, unitKind, s.Offset, s.Length, map[string]string{
			"unit": name, "description": unit.Get("Unit", "Description"), "setting": s.Name, "command": s.Command(), "start": start,
			"user": cmp.Or(unit.Get("Service", "User"), in.Profile()), "restart": unit.Get("Service", "Restart"),
			"environment": strings.Join(environment, " "),
		})
		r.Fields.AddList("triggers", triggers)
		if err := emit(r); err != nil {
			return err
		}
	}
	return nil
}
