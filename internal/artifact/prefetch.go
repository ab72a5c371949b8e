package artifact

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/prefetch"
)

// Prefetch is the kind of record that a Prefetch file holds.
var Prefetch = &Kind{
	Name:       "prefetch",
	About:      "One Prefetch file: a program that Windows started, and the files that it touched in its first seconds.",
	Time:       "When the program last started.",
	TimeFields: []string{"run_times"},
	Caveat: "It does not say who ran the program, with what arguments, or whether it succeeded. The files in filenames were opened, " +
		"not necessarily run. Prefetch is off on most servers and keeps a limited number of files, so a missing one proves nothing.",
	Mechanism: "Prefetch",
	Fields: []FieldDoc{
		{"executable", "The program's name, which Windows cuts to 29 characters."},
		{"path", "The program's full path, from the list of loaded files, or hashed_name where that names another. " +
			"It starts with a volume's device name, not a drive letter."},
		{"name", "The last part of path, or executable if there is no path."},
		{"path_candidates", "In place of path, when several loaded files bear the name and the hash does not tell which one ran."},
		{"run_count", "How many starts Windows has counted."},
		{"last_run", "The latest start."},
		{"run_times", "Every start that the file keeps, latest first: up to eight from Windows 8 on, one before."},
		{"hash", "The hash in the file's name, made from the path and, for some hosts, the command line. It is no hash of the content."},
		{"hashed_name", "The device path or package name behind hash, where the file keeps it."},
		{"trace", "boot or operation, for a file that traces something other than a program's start."},
		{"version", "The format's version: 17 (XP), 23 (Vista, 7), 26 (8), 30 (10) or 31 (11)."},
		{"volumes", "The device name of each volume that was read."},
		{"volume_serials", "Their serial numbers, in the same order."},
		{"volume_created", "Their creation times, in the same order."},
		{"filenames", "The files that the program opened."},
	},
	Summary: []string{"executable", "path", "run_count"},
	Nature:  State,
	Shows: []event.Mapping{{Action: event.ProcessStarted, When: prefetchIsOfProgram, Times: []string{"run_times"}, Fields: bind(
		event.Executable.From("path"), event.ProcessName.From("name", "executable"),
	)}},
}

var _ = register(&Artifact{
	Name: "prefetch", Title: "Prefetch", Version: 1, Platform: Windows, Kinds: []*Kind{Prefetch},
	Recognise: func(_ string, head []byte) bool { return prefetch.Is(head) },
	Signed:    true,
	// Java ships colour profiles that end in .pf, so on a volume only the Prefetch folder promises.
	Promised: func(path string) bool {
		onVolume := len(path) > 2 && path[1] == '/' || strings.Contains(path, "/cmm/")
		return strings.HasSuffix(path, ".pf") && (!onVolume || strings.Contains(path, "/prefetch/"))
	},
	Parse: prefetchParse,
})

func prefetchIsOfProgram(r *record.Record) bool { return r.Get("trace") == "" }

func prefetchParse(_ context.Context, in *Input, emit Emit) error {
	content, err := ReadAll(in.Data, prefetch.MaxSize)
	if err != nil {
		return err
	}
	file, err := prefetch.Parse(content)
	if file == nil {
		return err
	}
	if err != nil {
		in.Damaged("%v", err)
	}
	r := &record.Record{Kind: Prefetch.Name, Length: int64(file.Size), Fields: prefetchFields(file)}
	if file.Compressed {
		r.Layers = []string{"LZXPRESS Huffman"}
	}
	if len(file.RunTimes) > 0 && record.Plausible(file.RunTimes[0]) {
		r.Time = file.RunTimes[0]
	}
	return emit(r)
}

func prefetchFields(file *prefetch.File) (f record.Fields) {
	f.AddText("executable", file.Executable)
	var path string
	if paths := file.Paths(); len(paths) == 1 {
		path = paths[0]
	} else {
		f.AddList("path_candidates", paths)
	}
	f.AddText("path", path)
	f.AddText("name", cmp.Or(path[strings.LastIndexByte(path, '\\')+1:], file.Executable))
	f.AddUint("run_count", uint64(file.RunCount))
	var runs, devices, serials, created []string
	for _, run := range file.RunTimes {
		runs = append(runs, record.FormatTime(run))
	}
	if len(runs) > 0 {
		f.AddText("last_run", runs[0])
	}
	f.AddList("run_times", runs)
	f.AddText("hash", fmt.Sprintf("0x%08x", file.Hash))
	f.AddText("hashed_name", file.HashedName)
	f.AddText("trace", prefetchTrace(file.Executable, file.Boot))
	f.AddInt("version", int64(file.Version))
	for _, v := range file.Volumes {
		devices = append(devices, v.Device)
		serials = append(serials, fmt.Sprintf("%04X-%04X", v.Serial>>16, v.Serial&0xffff))
		created = append(created, record.FormatTime(v.Created))
	}
	f.AddList("volumes", devices)
	f.AddList("volume_serials", serials)
	f.AddList("volume_created", created)
	f.AddList("filenames", file.Filenames)
	return f
}

func prefetchTrace(executable string, boot bool) string {
	switch {
	case strings.HasPrefix(executable, "Op-"): // programs' names are in capitals
		return "operation"
	case boot || executable == "NTOSBOOT":
		return "boot"
	}
	return ""
}
