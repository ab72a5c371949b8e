package artifact

import (
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/hive"
	"github.com/daubert-dfir/daubert/internal/format/shellitem"
	"github.com/daubert-dfir/daubert/internal/format/shimcache"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var registryBAMKind = &Kind{
	Name:      "bam",
	About:     "A program that the Background Activity Moderator saw running for a user.",
	Time:      "When the program last started or ended.",
	TimeLabel: "last started or ended",
	Caveat:    "It keeps about a week, and leaves out most console programs and those on shares and removable drives.",
	Mechanism: "Background Activity Moderator",
	Fields: registryFields([]FieldDoc{
		{"path", "The program, under its volume's device name."},
		{"name", "The last part of path."},
		{"package", "In place of path, a Store app's package family."},
		{"sid", "The account that ran it."},
	}),
	Summary: []string{"path", "package", "sid"},
	Shows: []event.Mapping{{Action: event.ProcessStarted, Timing: event.AtOrBefore, Fields: bind(
		event.Executable.From("path"), event.ProcessName.From("name"), event.Package.From("package"), event.UserID.From("sid"),
	)}},
}

func registryBAM(s *registryScan) {
	for _, place := range []string{`bam\State`, `bam`, `dam\State`, `dam`} {
		for _, v := range s.values(`Set\Services\` + place + `\UserSettings\*`) {
			if v.Type != hive.Binary || len(v.Data()) < 8 {
				continue
			}
			r := registryFromValue(registryBAMKind, v)
			r.Time = wintype.Filetime(cursor.At(v.Data(), 0).Uint64())
			r.addPathOr("package", v.Name)
			r.Fields.AddText("sid", v.Key.Name)
			s.send(r)
		}
	}
}

// addPathOr adds text as a path if it is one, and else under another name.
func (r registryRecord) addPathOr(name, text string) {
	if strings.Contains(text, `\`) {
		registryAddPath(&r.Fields, text)
	} else {
		r.Fields.AddText(name, text)
	}
}

var registryUserAssistKind = &Kind{
	Name:      "userassist",
	About:     "A program or shortcut that Explorer counted for a user.",
	Time:      "When it was last started from Explorer.",
	TimeLabel: "last started",
	Caveat: "An entry with no time shows at most that a window had the focus. A seeded entry shows no run, " +
		"and opening a shortcut's location can also count as one.",
	Mechanism: "Explorer",
	Fields: registryFields([]FieldDoc{
		{"path", "The program or shortcut. A known folder's GUID is replaced by its default place, such as %SystemRoot%."},
		{"name", "The last part of path."},
		{"app_id", "In place of path, an application's id."},
		{"entry", "The value's name, decoded from ROT13."},
		{"run_count", "How many starts were counted."},
		{"last_run", "The latest start."},
		{"focus_count", "How often it gained the focus."},
		{"focus_ms", "How long it had the focus, in milliseconds."},
		{"seeded", "True if Windows put the entry in a new profile, to fill the Start menu, and nobody has run it since."},
	}),
	Summary: []string{"path", "app_id", "run_count", "user"},
	Shows: []event.Mapping{{Action: event.ProcessStarted, When: userAssistShowsRun, Fields: bind(
		event.Executable.From("path"), event.ProcessName.From("name"), event.Package.From("app_id"), event.UserName.From("user"),
		event.UserID.From("sid"),
	)}},
}

func userAssistShowsRun(r *record.Record) bool {
	return r.Get("last_run") != "" && r.Get("seeded") == ""
}

func registryROT13(r rune) rune {
	if lower := r | 0x20; lower >= 'a' && lower <= 'z' {
		return r - lower + 'a' + (lower-'a'+13)%26
	}
	return r
}

func registryUserAssist(s *registryScan) {
	const oldSize, newSize, oldFirstCount = 16, 68, 5
	// One start dates the program and its shortcut, and on XP the shortcut's folder. Only Windows dates more at one instant.
	const mostOfOneStart = 3
	var entries []registryRecord
	datedAt := map[time.Time]int{}
	for _, v := range s.values(registryExplorer + `UserAssist\*\Count`) {
		entry, data := strings.Map(registryROT13, v.Name), v.Data()
		name := entry
		if strings.HasPrefix(entry, "UEME_") { // Explorer's own counters, and before Windows 7 a prefix to each path
			_, name, _ = strings.Cut(entry, ":")
			if !strings.HasPrefix(entry, "UEME_RUN") {
				continue
			}
		}
		if name == "" || len(data) < oldSize {
			continue
		}
		r, c := registryFromValue(registryUserAssistKind, v), cursor.At(data, 4)
		r.addPathOr("app_id", shellitem.ExpandKnownFolder(name))
		r.Fields.AddText("entry", entry)
		count := int64(c.Uint32())
		if len(data) < newSize {
			r.Fields.AddInt("run_count", max(count-oldFirstCount, 0))
		} else {
			r.Fields.AddInt("run_count", count)
			r.Fields.AddInt("focus_count", int64(c.Uint32()))
			r.Fields.AddInt("focus_ms", int64(c.Uint32()))
			c = cursor.At(data, 60)
		}
		r.Time = wintype.Filetime(c.Uint64())
		registryAddTime(&r.Fields, "last_run", r.Time)
		entries = append(entries, r)
		datedAt[r.Time]++
	}
	for _, r := range entries {
		if record.Plausible(r.Time) && datedAt[r.Time] > mostOfOneStart {
			r.Fields.AddBool("seeded", true)
		}
		s.send(r)
	}
}

var registryShimCacheKind = &Kind{
	Name:      "shimcache",
	About:     "A file that the application compatibility cache has seen. Windows saves the cache at shutdown.",
	Time:      "The file's modification time. It is not when the file was seen or run.",
	TimeLabel: "file modified, not a run",
	Caveat:    "It does not prove that the file ran: showing its folder in Explorer is enough.",
	Mechanism: "Application compatibility", NoPeriod: true,
	Fields: registryFields([]FieldDoc{
		{"path", `The file, without any leading \??\.`},
		{"name", "The last part of path."},
		{"package", "In place of path, a Store app's package."},
		{"position", "The entry's place in the cache; 0 is the most recent."},
		{"modified", "The file's modification time."},
		{"size", "The file's size (XP and Server 2003)."},
		{"updated", "When the entry was last touched (XP)."},
		{"insert_flag", "Whether the flag that process creation usually sets is on (Vista to 8.1). It is a hint only."},
	}),
	Summary: []string{"path", "package", "position"},
	Nature:  State, ListsPrograms: true,
	Shows: []event.Mapping{{Action: event.FilePresent, Timing: event.Untimed, Fields: bind(
		event.FilePath.From("path"), event.FileName.From("name"),
	)}},
}

func registryShimCache(s *registryScan) {
	for _, key := range []string{`\AppCompatCache`, `\AppCompatibility`} {
		for _, v := range s.values(registrySession+key, "AppCompatCache") {
			entries, err := shimcache.Parse(v.Data())
			s.damaged(v, err)
			for i, entry := range entries {
				r := registryFromValue(registryShimCacheKind, v).nth(i)
				r.Offset, r.Length = v.Locate(entry.Offset, entry.Length)
				r.Time = entry.Modified
				r.addPathOr("package", strings.TrimPrefix(entry.Path, `\??\`))
				r.Fields.AddInt("position", int64(i))
				registryShimCacheFields(&r.Fields, entry)
				s.send(r)
			}
		}
	}
}

func registryShimCacheFields(f *record.Fields, entry shimcache.Entry) {
	registryAddTime(f, "modified", entry.Modified)
	if entry.Size > 0 {
		f.AddUint("size", entry.Size)
	}
	registryAddTime(f, "updated", entry.Updated)
	if entry.HasInsertFlags {
		f.AddBool("insert_flag", entry.InsertFlags&2 != 0)
	}
}
