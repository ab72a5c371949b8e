package artifact

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/sqlite"
)

var (
	browserFirefoxTransitions = []string{
		1: "link", "typed", "bookmark", "embed", "redirect_permanent", "redirect_temporary", "download", "framed_link", "reload",
	}
	browserFirefoxStates = []string{
		"in_progress", "complete", "interrupted", "cancelled", "paused", 6: "blocked", 8: "blocked", 9: "blocked",
	}
)

func browserFirefox(db *sqlite.Database) []browserTable {
	var tables []browserTable
	// Until version 26, downloads had a database of their own.
	if downloads := db.Table("moz_downloads"); downloads.Has("source", "target", "starttime") {
		tables = append(tables, browserTable{downloads, "firefox", "download", browserFirefoxOldDownload})
	}
	places, visits := db.Table("moz_places"), db.Table("moz_historyvisits")
	if !places.Has("url") || !visits.Has("place_id", "visit_date") {
		return tables
	}
	tables = append(tables,
		browserTable{places, "firefox", "url", func(row sqlite.Row, r *record.Record) error {
			r.Time = browserTime(row.Int("last_visit_date"))
			browserAddURL(r, row, "typed")
			return nil
		}},
		browserTable{visits, "firefox", "visit", func(row sqlite.Row, r *record.Record) error {
			r.Time = browserTime(row.Int("visit_date"))
			err := browserAddPages(r, row, visits, places, "place_id")
			transition := browserWord(browserFirefoxTransitions, row.Int("visit_type"))
			r.Fields.AddText("transition", transition)
			browserAddFlag(r, "redirected", strings.HasPrefix(transition, "redirect"))
			return err
		}})
	downloads := &browserFirefoxDownloads{places: places, notes: db.Table("moz_annos"), noteNames: db.Table("moz_anno_attributes")}
	if downloads.notes.Has("place_id", "anno_attribute_id", "content") && downloads.noteNames.Has("name") {
		tables = append(tables, browserTable{downloads.notes, "firefox", "download", downloads.fill})
	}
	return tables
}

// browserFirefoxDownloads reads the two annotations that a download leaves on its address: where
// the file went, and how the download ended.
type browserFirefoxDownloads struct {
	places, notes, noteNames *sqlite.Table
	outcomes                 map[int64]string
}

func (d *browserFirefoxDownloads) noteName(note sqlite.Row) (string, error) {
	name, _, err := d.noteNames.Find(note.Int("anno_attribute_id"))
	return name.Text("name"), err
}

func (d *browserFirefoxDownloads) fill(note sqlite.Row, r *record.Record) error {
	if name, err := d.noteName(note); err != nil {
		return err
	} else if name != "downloads/destinationFileURI" {
		return ErrNoRecord
	}
	if d.outcomes == nil {
		d.outcomes = map[int64]string{}
		err := d.notes.Each(func(other sqlite.Row) error {
			name, err := d.noteName(other)
			if name == "downloads/metaData" {
				d.outcomes[other.Int("place_id")] = other.Text("content")
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	place, _, err := d.places.Find(note.Int("place_id"))
	if err != nil {
		return err
	}
	r.Time = browserTime(note.Int("dateadded"))
	r.Fields.AddText("url", place.Text("url"))
	browserAddPath(r, browserFilePath(note.Text("content")))
	var outcome struct{ State, EndTime, FileSize int64 }
	if json.Unmarshal([]byte(d.outcomes[note.Int("place_id")]), &outcome) == nil {
		r.Fields.AddText("state", browserWord(browserFirefoxStates, outcome.State))
		r.Fields.AddTime("end_time", browserTime(outcome.EndTime*1000))
		if outcome.FileSize > 0 {
			r.Fields.AddInt("received_bytes", outcome.FileSize)
		}
	}
	return nil
}

func browserFirefoxOldDownload(row sqlite.Row, r *record.Record) error {
	r.Time = browserTime(row.Int("starttime"))
	r.Fields.AddText("url", row.Text("source"))
	browserAddPath(r, browserFilePath(row.Text("target")))
	r.Fields.AddText("state", browserWord(browserFirefoxStates, row.Int("state")))
	r.Fields.AddTime("end_time", browserTime(row.Int("endtime")))
	browserAddNumber(r, "received_bytes", row, "currbytes")
	browserAddNumber(r, "total_bytes", row, "maxbytes")
	r.Fields.AddText("mime_type", row.Text("mimetype"))
	r.Fields.AddText("referrer", row.Text("referrer"))
	return nil
}

// browserFilePath spells a file: address as its system would. Anything else is left as it is.
func browserFilePath(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" {
		return address
	}
	file := strings.ToValidUTF8(parsed.Path, "\ufffd")
	switch {
	case parsed.Host != "":
		file = "//" + parsed.Host + file
	case strings.HasPrefix(file, "//"):
		file = "//" + strings.TrimLeft(file, "/")
	case len(file) > 2 && file[2] == ':':
		file = file[1:]
	default:
		return file
	}
	return strings.ReplaceAll(file, "/", `\`)
}
