package artifact

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestBrowserHistoryMatchesTheReference(t *testing.T) {
	for _, want := range corpus.Expected(t, "browser") {
		content := corpus.Read(t, want.Path)
		records := textLogRecords(t, want.Path, string(content))
		got := records[0].Get("url")
		if want.Field != "first_url" {
			got = strconv.Itoa(len(slice.Filter(records, func(r *record.Record) bool { return r.Get("table") == want.Field })))
		} else if cell := content[records[0].Offset:][:records[0].Length]; !bytes.Contains(cell, []byte(got)) {
			t.Errorf("%s: the cited bytes lack the address", want.Path)
		}
		if got != want.Value || IdentifyDatabase(content, bytes.NewReader(content)) != browserArtifact {
			t.Errorf("%+v: got %s", want, got)
		}
	}
}

func TestChromiumDownloadsOldAndNew(t *testing.T) {
	old := textLogRecords(t, "History", string(corpus.Read(t, "formats/browser/chrome-old/History")))
	textLogWant(t, old[len(old)-1:], "time=2011-05-23T08:36:05Z|name=Cats Demo.exe|proves=present /home/john/Downloads/Cats Demo.exe")
	textLogWant(t, textLogRecords(t, "History", string(corpus.Read(t, "formats/browser/chrome-59/History"))),
		"type=url", "type=visit|time=2018-01-21T14:08:52.0376920Z|proves=",
		"time=2018-01-21T14:08:51.8111230Z|received_bytes=3080192|"+
			"url=https://raw.githubusercontent.com/log2timeline/l2tbinaries/master/win32/plaso-20171231.1.win32.msi")
}

func TestOtherDatabasesAreNotBrowserHistory(t *testing.T) {
	content, err := os.ReadFile(corpus.Files(t, "cases/aptsim-win10", "ActivitiesCache.db")[0])
	if err != nil {
		t.Fatal(err)
	}
	if Identify("activitiescache.db", content[:HeadSize]) == browserArtifact ||
		IdentifyDatabase(content, bytes.NewReader(content)) != activitiesArtifact {
		t.Error("the Timeline database is not known for what it is")
	}
}

// browserMade has sqlite3 run statements, and gives the path of a copy that was taken while the database was open.
func browserMade(t *testing.T, name, statements string) string {
	t.Helper()
	command := exec.Command(corpus.Tool(t, "sqlite3"), "-bail", "live")
	command.Dir = t.TempDir()
	command.Stdin = strings.NewReader(statements + "SELECT writefile('" + name + "', readfile('live')), writefile('" + name +
		"-wal', readfile('live-wal'));")
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(command.Dir, name)
}

func TestFirefoxVisitsAndDownloadsInTheWriteAheadLog(t *testing.T) {
	file := browserMade(t, "places.sqlite", `PRAGMA page_size=32768; PRAGMA journal_mode=WAL;
		CREATE TABLE moz_places(id INTEGER PRIMARY KEY, url, title);
		CREATE TABLE moz_historyvisits(id INTEGER PRIMARY KEY, from_visit, place_id, visit_date, visit_type);
		CREATE TABLE moz_anno_attributes(id INTEGER PRIMARY KEY, name);
		CREATE TABLE moz_annos(id INTEGER PRIMARY KEY, place_id, anno_attribute_id, content, dateAdded);
		INSERT INTO moz_places VALUES(1, 'https://example.com/', 'Home'), (2, 'https://example.com/a.exe', NULL);
		PRAGMA wal_checkpoint(TRUNCATE);
		INSERT INTO moz_historyvisits VALUES(1, 0, 1, 1700000000000000, 2), (2, 1, 2, 1700000001000000, 7), (3, 0, 99, 1, 1);
		INSERT INTO moz_anno_attributes VALUES(4, 'downloads/destinationFileURI'), (5, 'downloads/metaData');
		INSERT INTO moz_annos VALUES(1, 2, 4, 'file:///C:/Users/Ann/a%20b.exe', 1700000001000000),
			(2, 2, 5, '{"state":1,"endTime":1700000002000,"fileSize":7}', 0);`)
	a, in := inputFrom(t, file, "C/Users/Ann/Profile/places.sqlite")
	records := parseAll(t, a, in)
	textLogWant(t, records, "type=url|time=", "type=url",
		"time=2023-11-14T22:13:20Z|transition=typed|title=Home|user=Ann",
		"url=https://example.com/a.exe|referrer=https://example.com/|transition=download",
		"type=visit|url=",
		`url=https://example.com/a.exe|end_time=2023-11-14T22:13:22Z|received_bytes=7|proves=present C:\Users\Ann\a b.exe`)
	if records[0].Layers != nil || len(records[2].Layers) != 1 {
		t.Errorf("the layers are %q and %q", records[0].Layers, records[2].Layers)
	}
}

func TestDownloadsThatDidNotFinishProveNothing(t *testing.T) {
	a, in := inputFrom(t, browserMade(t, "History", `
		CREATE TABLE urls(id INTEGER PRIMARY KEY, url, last_visit_time);
		CREATE TABLE visits(id INTEGER PRIMARY KEY, url, visit_time, transition);
		CREATE TABLE downloads(id INTEGER PRIMARY KEY, target_path, start_time, state);
		CREATE TABLE downloads_url_chains(id, chain_index, url, PRIMARY KEY (id, chain_index));
		CREATE TABLE moz_downloads(id INTEGER PRIMARY KEY, source, target, startTime, state);
		INSERT INTO downloads VALUES(7, 'C:\a.exe', 13344473600000000, 2);
		INSERT INTO downloads_url_chains VALUES(7, 1, 'https://example.com/last'), (7, 0, 'https://example.com/first');
		INSERT INTO moz_downloads VALUES(1, 'https://example.com/', 'file://///server/share/b', 1700000000000000, 3);`), "History")
	textLogWant(t, parseAll(t, a, in),
		"time=2023-11-14T22:13:20Z|url=https://example.com/last|url_chain=https://example.com/first|state=cancelled|proves=",
		`time=2023-11-14T22:13:20Z|path=\\server\share\b|state=cancelled|proves=`)
}
