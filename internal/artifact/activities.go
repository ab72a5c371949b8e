package artifact

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/shellitem"
	"github.com/daubert-dfir/daubert/internal/format/sqlite"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

var activityKind = &Kind{
	Name:      "timeline_activity",
	About:     "One row of a user's Windows Timeline (ActivitiesCache.db): a program or file that was opened or in use, or a copy or paste.",
	Time:      "When the activity began.",
	TimeLabel: "activity began",
	Caveat: "Only programs with a window are here, for about 30 days, and recent versions of Windows 11 record few. " +
		"With a Microsoft account, a row may have been synced from another device: compare `device`. Deleted rows are not recovered.",
	Mechanism: "Windows Timeline",
	Fields: []FieldDoc{
		{"type", "`opened`, `in_use`, `clipboard`, `copy_or_paste`, `notification`, or Windows' number for another"},
		{"table", "`Activity`, or `ActivityOperation` for a change that awaits syncing"},
		{"app", "The application as Windows spells it"},
		{"path", "The program's path, if `app` is one"},
		{"name", "The last part of that path"},
		{"file", "The file that was opened in it"},
		{"url", "The page or other content that was opened in it"},
		{"title", "The text that the Timeline shows"},
		{"end_time", "When the activity ended"},
		{"active_seconds", "For how long the window had the focus"},
		{"clipboard", "The text that was copied"},
		{"user", "The name of the profile folder that holds the file"},
		{"user_zone", "The user's time zone then"},
		{"device", "The id of the device on which it happened"},
	},
	Summary: []string{"type", "app", "file", "url", "clipboard", "user"},
	Shows: []event.Mapping{
		{Action: event.FileOpened, When: has("file"), Fields: bind(
			event.FilePath.From("file"), event.UserName.From("user"), event.ProcessName.From("name"),
		)},
		// A window may open long after its program started.
		{Action: event.ProcessRan, When: func(r *record.Record) bool { return has("path")(r) && fieldIs("type", "opened", "in_use")(r) },
			Fields: bind(event.Executable.From("path"), event.ProcessName.From("name"), event.UserName.From("user"))},
	},
}

var activityTypes = []string{2: "notification", 5: "opened", 6: "in_use", 10: "clipboard", 16: "copy_or_paste"}

var activitiesArtifact = register(&Artifact{
	Name: "activities_cache", Title: "Windows Timeline", Version: 1, Platform: Windows, Kinds: []*Kind{activityKind},
	// Under any other name, IdentifyDatabase finds it.
	Recognise:  func(string, []byte) bool { return false },
	Promised:   func(file string) bool { return path.Base(file) == "activitiescache.db" },
	Companions: func(file string) []string { return []string{file + "-wal"} },
	Parse:      activitiesParse,
})

func activityTables(db *sqlite.Database) (tables []*sqlite.Table) {
	for _, name := range []string{"activity", "activityoperation"} {
		if table := db.Table(name); table.Has("appid", "activitytype", "starttime") {
			tables = append(tables, table)
		}
	}
	return tables
}

func activitiesParse(ctx context.Context, in *Input, emit Emit) error {
	if in.Data.Size() == 0 {
		return nil // SQLite leaves a file empty until the first write
	}
	db, err := sqlite.Open(in.Data, in.Companions[strings.ToLower(in.Path)+"-wal"], func(err error) { in.Damaged("%v", err) })
	if err != nil {
		return err
	}
	tables := activityTables(db)
	if len(tables) == 0 {
		return errors.New("it is an SQLite database, but has no table Activity as the Timeline's does")
	}
	for _, table := range tables {
		err := table.Each(func(row sqlite.Row) error { return cmp.Or(ctx.Err(), emit(activityRecord(in, table, row))) })
		if err != nil {
			return err
		}
	}
	return nil
}

func activityRecord(in *Input, table *sqlite.Table, row sqlite.Row) *record.Record {
	at := func(column string) time.Time { return browserTime(row.Int(column) * 1e6) }
	r := &record.Record{
		Kind: activityKind.Name, Time: at("starttime"), Offset: row.Offset, Length: row.Length, Locator: fmt.Sprint(table.Name, ".", row.ID),
	}
	if row.Logged {
		r.Layers = []string{"write-ahead log replay"}
	}
	var payload struct {
		DisplayText, ContentURI, UserTimezone string
		ActiveDurationSeconds                 json.Number
	}
	var copied []struct {
		FormatName string
		Content    []byte
	}
	// Some types of row hold other things than JSON there.
	_ = json.Unmarshal(row.Bytes("payload"), &payload)
	_ = json.Unmarshal(row.Bytes("clipboardpayload"), &copied)
	values := map[string]string{
		"type": browserWord(activityTypes, row.Int("activitytype")), "table": table.Name, "title": payload.DisplayText,
		"end_time": record.FormatTime(at("endtime")), "active_seconds": payload.ActiveDurationSeconds.String(), "user": in.Profile(),
		"user_zone": payload.UserTimezone, "device": row.Text("platformdeviceid"),
	}
	values["app"], values["path"] = activityApp(row.Bytes("appid"))
	values["name"] = winpath.Base(values["path"])
	if values["file"] = fileInURL(payload.ContentURI); values["file"] == "" {
		values["url"] = payload.ContentURI
	}
	for _, item := range copied {
		if item.FormatName == "Text" {
			values["clipboard"] = strings.ToValidUTF8(string(item.Content), "\ufffd")
		}
	}
	textLogFields(&r.Fields, activityKind.Fields, values, map[string]bool{"active_seconds": true})
	return r
}

// activityApp picks from an application's names. Those for other platforms, and the lower-case copy, come after its own.
func activityApp(list []byte) (app, program string) {
	var names []struct{ Application, Platform string }
	if json.Unmarshal(list, &names) != nil {
		return strings.ToValidUTF8(string(list), "\ufffd"), ""
	}
	for _, name := range names {
		if (name.Platform == "windows_win32" || name.Platform == "x_exe_path") && strings.Contains(name.Application, `\`) {
			return name.Application, shellitem.ExpandKnownFolder(name.Application)
		}
		app = cmp.Or(app, name.Application)
	}
	return app, ""
}

// fileInURL gives the Windows path in a file: URL, or "".
func fileInURL(address string) string {
	rest, isFile := strings.CutPrefix(address, "file:")
	if !isFile {
		return ""
	}
	rest, _, _ = strings.Cut(rest, "?")
	if plain, err := url.PathUnescape(rest); err == nil {
		rest = plain
	}
	return strings.ReplaceAll(strings.TrimPrefix(rest, "///"), "/", `\`)
}
