package artifact

import (
	"bytes"
	"context"
	"errors"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/ese"
	"github.com/daubert-dfir/daubert/internal/format/sqlite"
)

var browserKind = &Kind{
	Name:      "browser",
	About:     "One visit, download or known address in the history of a Chromium browser (Chrome, Edge, Brave, Opera) or of Firefox.",
	Time:      "When the visit or download began; for a `url`, its last visit, if it has had one.",
	TimeLabel: "visit or download",
	Caveat: "A visit may be a redirect or a frame, come from the cache, or be synced from another device. " +
		"A `url` may be only a bookmark. " +
		"A download does not show that the file ran. Deleted rows are not recovered.",
	Mechanism: "Browser history",
	Fields: []FieldDoc{
		{"type", "`visit`, `download` or `url`"},
		{"browser", "`chromium` or `firefox`"},
		{"table", "The table that holds the row"},
		{"user", "The name of the profile folder that holds the file"},
		{"url", "The address; for a download, the last in its chain of redirects"},
		{"title", "The page's latest title"},
		{"transition", "How the visit came about, such as `link`, `typed` or `reload`"},
		{"redirected", "Present if a redirect led to the visit"},
		{"synced", "Present if the row says that the visit was made on another device"},
		{"referrer", "The page that led to it"},
		{"duration_ms", "How long the page stayed open"},
		{"visit_count", "The number of visits to the address"},
		{"typed", "Present if the address has been typed"},
		{"path", "Where the download was saved"},
		{"name", "The last part of that path"},
		{"state", "`complete`, `in_progress`, `cancelled`, `interrupted`, `paused` or `blocked`"},
		{"end_time", "When the download ended"},
		{"received_bytes", "How much arrived"},
		{"total_bytes", "How much was expected"},
		{"mime_type", "The type of its content"},
		{"sha256", "Its hash, if the browser kept one"},
		{"danger_type", "Chromium's number for its warning about the file; 0 is none"},
		{"opened", "Whether it was opened from the browser"},
		{"tab_url", "The page that was open"},
		{"url_chain", "Every address in the chain of redirects"},
	},
	Summary: []string{"type", "url", "path", "title"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.FileDownloaded, When: fieldIs("type", "download"), Outcome: event.Failure, Worked: fieldIs("state", "complete"),
			Fields: bind(
				event.FilePath.From("path"), event.URL.From("url"), event.Referrer.From("referrer", "tab_url"), event.UserName.From("user"),
				event.FileHash.From("sha256"),
			)},
		{Action: event.PageVisited, When: fieldIs("type", "visit"), Fields: bind(
			event.URL.From("url"), event.Referrer.From("referrer"), event.UserName.From("user"),
		)},
	},
}

var browserArtifact = register(&Artifact{
	Name:    "browser",
	Title:   "Chromium and Firefox history",
	Version: 1,
	Kinds:   []*Kind{browserKind},
	// The schema seldom lies in a database's first bytes. Under any other name, IdentifyDatabase finds it.
	Recognise: func(file string, head []byte) bool {
		return sqlite.HasSignature(head) && (browserNamed(file) ||
			bytes.Contains(head, []byte("CREATE TABLE moz_historyvisits")) ||
			bytes.Contains(head, []byte("CREATE TABLE visits(id INTEGER PRIMARY KEY")) && bytes.Contains(head, []byte("from_visit")))
	},
	Promised: func(file string) bool {
		return path.Base(file) == "places.sqlite" || path.Base(file) == "history" && path.Base(path.Dir(path.Dir(file))) == "user data"
	},
	Companions: func(file string) []string { return []string{file + "-wal"} },
	Parse:      browserParse,
	Reread:     browserReread,
})

func browserNamed(file string) bool {
	name := path.Base(file)
	return name == "history" || name == "archived history" || name == "places.sqlite" || name == "downloads.sqlite"
}

// IdentifyDatabase gives the artifact that should read a file that Identify did not claim, or nil.
// Only its tables tell one SQLite or ESE database from another, and they lie beyond its head.
func IdentifyDatabase(head []byte, data Data) (found *Artifact) {
	var err error
	defer contain(&err)
	ignore := func(error) {}
	if sqlite.HasSignature(head) {
		switch db, err := sqlite.Open(data, nil, ignore); {
		case err != nil:
		case len(browserTables(db)) > 0:
			return browserArtifact
		case len(activityTables(db)) > 0:
			return activitiesArtifact
		}
	} else if ese.HasSignature(head) {
		switch db, err := ese.Open(data, data.Size(), ignore); {
		case err != nil:
		case db.Table(srumIDTable) != nil:
			return srumArtifact
		case isUserAccessLog(db):
			return userAccessArtifact
		case isBITSQueue(db):
			return bitsArtifact
		}
	}
	return nil
}

// browserTable is a table whose rows become records.
type browserTable struct {
	*sqlite.Table
	browser, recordType string
	// fill sets a record's time and adds its own fields. It returns ErrNoRecord for a row that makes none.
	fill func(sqlite.Row, *record.Record) error
}

func browserTables(db *sqlite.Database) []browserTable {
	return append(browserChromium(db), browserFirefox(db)...)
}

func browserOpen(in *Input, damaged func(error)) (*sqlite.Database, []browserTable, error) {
	db, err := sqlite.Open(in.Data, in.Companions[strings.ToLower(in.Path)+"-wal"], damaged)
	if err != nil {
		return nil, nil, err
	}
	return db, browserTables(db), nil
}

func browserParse(ctx context.Context, in *Input, emit Emit) error {
	if in.Data.Size() == 0 {
		return nil // SQLite leaves a file empty until the first write
	}
	db, tables, err := browserOpen(in, func(err error) { in.Damaged("%v", err) })
	if err != nil {
		return err
	}
	if len(tables) == 0 {
		in.Note("it is an SQLite database, but has none of Chromium's or Firefox's history tables")
	}
	if pages := db.LoggedPages(); pages > 0 {
		in.Note("%d pages were taken from its write-ahead log", pages)
	}
	for _, table := range tables {
		err := table.Each(func(row sqlite.Row) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			r, err := table.record(in, row)
			if errors.Is(err, ErrNoRecord) {
				return nil
			} else if err != nil {
				return err
			}
			return emit(r)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func browserReread(_ context.Context, in *Input, locator string) (*record.Record, error) {
	name, digits, _ := strings.Cut(locator, ".")
	id, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || strconv.FormatInt(id, 10) != digits {
		return nil, ErrNoRecord
	}
	_, tables, err := browserOpen(in, func(error) {})
	if err != nil {
		return nil, err
	}
	for _, table := range tables {
		if table.Name != name {
			continue
		}
		if row, ok, err := table.Find(id); err != nil {
			return nil, err
		} else if ok {
			return table.record(in, row)
		}
	}
	return nil, ErrNoRecord
}

func (t browserTable) record(in *Input, row sqlite.Row) (*record.Record, error) {
	r := &record.Record{Kind: browserKind.Name, Offset: row.Offset, Length: row.Length,
		Locator: t.Name + "." + strconv.FormatInt(row.ID, 10)}
	if row.Logged {
		r.Layers = []string{"write-ahead log replay"}
	}
	r.Fields.AddText("type", t.recordType)
	r.Fields.AddText("browser", t.browser)
	r.Fields.AddText("table", t.Name)
	r.Fields.AddText("user", in.Profile())
	if err := t.fill(row, r); err != nil {
		return nil, err
	}
	return r, nil
}

// browserTime reads microseconds since 1970. Zero means "never".
func browserTime(micro int64) time.Time {
	if at := time.UnixMicro(micro).UTC(); micro != 0 && record.Plausible(at) {
		return at
	}
	return time.Time{}
}

// browserAddPages adds the page of a visit and that of the visit that led to it. Either row may be gone.
func browserAddPages(r *record.Record, visit sqlite.Row, visits, pages *sqlite.Table, pageColumn string) error {
	page, _, err := pages.Find(visit.Int(pageColumn))
	if err != nil {
		return err
	}
	r.Fields.AddText("url", page.Text("url"))
	r.Fields.AddText("title", page.Text("title"))
	earlier, ok, err := visits.Find(visit.Int("from_visit"))
	if err != nil || !ok {
		r.Fields.AddText("referrer", visit.Text("external_referrer_url"))
		return err
	}
	page, _, err = pages.Find(earlier.Int(pageColumn))
	r.Fields.AddText("referrer", page.Text("url"))
	return err
}

func browserAddURL(r *record.Record, row sqlite.Row, typedColumn string) {
	r.Fields.AddText("url", row.Text("url"))
	r.Fields.AddText("title", row.Text("title"))
	r.Fields.AddInt("visit_count", row.Int("visit_count"))
	browserAddFlag(r, "typed", row.Int(typedColumn) > 0)
}

func browserAddFlag(r *record.Record, name string, set bool) {
	if set {
		r.Fields.AddBool(name, true)
	}
}

func browserAddNumber(r *record.Record, name string, row sqlite.Row, column string) {
	if row.Has(column) {
		r.Fields.AddInt(name, row.Int(column))
	}
}

func browserAddPath(r *record.Record, file string) {
	r.Fields.AddText("path", file)
	r.Fields.AddText("name", file[strings.LastIndexAny(file, `\/`)+1:])
}

// browserWord names a number, or gives its digits if it is one that came later than these names.
func browserWord(words []string, n int64) string {
	if n >= 0 && n < int64(len(words)) && words[n] != "" {
		return words[n]
	}
	return strconv.FormatInt(n, 10)
}
