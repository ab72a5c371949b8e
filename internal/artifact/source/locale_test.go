package source_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// copied is when the tests' files were last written, long after their last lines.
var copied = time.Date(2026, time.August, 20, 12, 0, 0, 0, time.UTC)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		file := filepath.Join(folder, name)
		if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, []byte(content), 0o644) != nil ||
			os.Chtimes(file, copied, copied) != nil {
			t.Fatalf("cannot write %s", file)
		}
	}
	return folder
}

// reading is what the evidence at a path gives.
type reading struct {
	*source.Inventory
	files   source.Files
	notes   []string
	records []*record.Record
}

func discover(t *testing.T, path string, given source.Given) reading {
	t.Helper()
	opener := &evidence.Opener{}
	t.Cleanup(func() { _ = opener.Close() })
	roots, err := source.ScanRoots(t.Context(), opener, []string{path})
	if err != nil {
		t.Fatal(err)
	}
	got := reading{files: source.FilesOf(opener, roots)}
	if got.Inventory, err = source.Discover(t.Context(), got.files, roots, nil, source.Quiet{}); err != nil {
		t.Fatal(err)
	}
	got.notes = got.Apply(given)
	return got
}

// readAll also checks that some records read the same again.
func readAll(t *testing.T, path string, given source.Given) reading {
	t.Helper()
	got := discover(t, path, given)
	reader := source.Reader{Files: got.files}
	defer reader.Close()
	for _, s := range got.Sources {
		open, err := got.files.Open(s)
		if err != nil {
			t.Fatal(err)
		}
		err = open.Parser.Each(t.Context(), open.Input, func(r *record.Record) error {
			kept := s.Stamper().Stamp(r).Keep()
			if got.records = append(got.records, kept); len(got.records) > 20 {
				return nil
			}
			again, err := reader.Record(t.Context(), s, r.Place())
			if err == nil && jsonOf(again) != jsonOf(kept) {
				t.Errorf("%s reads again as %s", jsonOf(kept), jsonOf(again))
			}
			return err
		})
		if _ = open.Close(); err != nil {
			t.Fatalf("%s: %v", s.Path, err)
		}
	}
	return got
}

func jsonOf(r *record.Record) string { return string(new(record.Encoder).Append(nil, r)) }

func (got reading) syslogTimes() string {
	var times []string
	for _, r := range got.records {
		if r.Kind == "syslog" {
			times = append(times, r.Time.Format("2006-01-02 15:04")+r.Assumed.Aside())
		}
	}
	return strings.Join(times, ", ")
}

func logOf(stamps ...string) string {
	return strings.Join(stamps, ":00 web sshd[1]: text\n") + ":00 web sshd[1]: text\n"
}

func wtmpAt(at time.Time) string {
	entry := make([]byte, 384)
	entry[0] = 7
	copy(entry[8:], "pts/0")
	binary.LittleEndian.PutUint32(entry[340:], uint32(at.Unix()))
	return string(entry)
}

func TestAStampTakesItsYearAndZoneFromTheHostAndThenTheExaminer(t *testing.T) {
	berlin := strings.Repeat("TZif2"+strings.Repeat("\x00", 34)+"\x01\x00\x00\x00\x01"+strings.Repeat("\x00", 7), 2) +
		"\nCET-1CEST,M3.5.0,M10.5.0/3\n"
	type files = map[string]string
	const log = "var/log/auth.log"
	march, in2024 := logOf("Mar  4 09:15"), source.Given{Year: 2024, Zone: "UTC"}
	for name, test := range map[string]struct {
		files files
		given source.Given
		want  string
	}{
		"a copy":       {files{log: march}, source.Given{}, "2026-03-04 09:15 (year and time zone assumed)"},
		"flags":        {files{log: march}, source.Given{Year: 2024, Zone: "+02:00"}, "2024-03-04 07:15"},
		"etc/timezone": {files{log: march, "etc/timezone": "Asia/Tokyo\r\n"}, in2024, "2024-03-04 00:15"},
		"Red Hat's":    {files{log: march, "etc/sysconfig/clock": "# x\nUTC=true\nZONE=\"Asia/Tokyo\"\n"}, in2024, "2024-03-04 00:15"},
		"a stale name": {files{log: logOf("Mar 30 12:00", "Apr  1 12:00"), "etc/timezone": "Etc/UTC\n", "etc/localtime": berlin},
			in2024, "2024-03-30 11:00, 2024-04-01 10:00"},
		"wtmp": {files{log: march, "var/log/wtmp": wtmpAt(time.Date(2021, 2, 20, 0, 0, 0, 0, time.UTC))}, in2024, "2021-03-04 09:15"},
		"audit": {files{log: march, "var/log/audit/audit.log": "type=CRED_ACQ msg=audit(1614852000.000:1): pid=1\n"},
			source.Given{}, "2021-03-04 09:15 (time zone assumed)"},
		"another log": {files{log: march, "var/log/syslog": "2021-03-05T00:00:00Z web cron[1]: x\n"},
			source.Given{Zone: "UTC"}, "2021-03-04 09:15, 2021-03-05 00:00"},
		"rotation at the new year": {files{log: logOf("Jan  3 10:00"), log + ".1": logOf("Dec 29 10:00")},
			in2024, "2024-01-03 10:00, 2023-12-29 10:00"},
		"a quiet half year": {files{log: logOf("Oct  3 10:00", "Mar  1 10:00")}, in2024, "2023-10-03 10:00, 2024-03-01 10:00"},
		"a clock that ran ahead": {files{log: logOf("Feb  3 10:00", "Nov  1 10:00", "Feb  3 10:05")},
			in2024, "2024-02-03 10:00, 2024-11-01 10:00 (year assumed), 2024-02-03 10:05"},
		"a start with no clock at the end": {files{log: logOf("Aug 20 12:00", "Jan  1 00:00")},
			source.Given{Zone: "UTC"}, "2026-08-20 12:00, 2026-01-01 00:00 (year assumed)"},
	} {
		test.files["etc/passwd"] = "root:x:0:0:root:/root:/bin/bash\n"
		if got := readAll(t, folderOf(t, test.files), test.given).syslogTimes(); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestTheKnownSyslogFaults(t *testing.T) {
	zoned := readAll(t, corpus.Path(t, "faults/syslog-time-zone/web01.tar"), source.Given{Zone: "+01:00"})
	if got := zoned.syslogTimes(); got != "2025-03-04 00:15" || len(zoned.notes) != 1 || !strings.Contains(zoned.notes[0], "etc/timezone") {
		t.Errorf("got %s and %q", got, zoned.notes)
	}
	jumping := readAll(t, corpus.Path(t, "faults/syslog-year-jump/web01.tar"), source.Given{})
	if got := jumping.syslogTimes(); strings.Count(got, "2025-06-10") != 6 {
		t.Errorf("got %s", got)
	}
	chrome := readAll(t, corpus.Path(t, "faults/syslog-chromeos-host"), source.Given{})
	for _, r := range chrome.records {
		if r.Host != chrome.Collections[0].Host || r.Get("process") == "" || r.Get("hostname") != "" {
			t.Errorf("got %s", jsonOf(r))
		}
	}
	if len(chrome.records) != 8 {
		t.Errorf("got %d records", len(chrome.records))
	}
}

func TestAWindowsHostTellsItsZoneAndCodePage(t *testing.T) {
	got := discover(t, corpus.Path(t, "formats/registry/win10-1709/SYSTEM"), source.Given{CodePage: 932})
	locale := got.Sources[0].Locale
	if locale.CodePage != 1252 || locale.Zone == nil || len(got.notes) != 1 {
		t.Fatalf("got %+v and %q", locale, got.notes)
	}
	zone, err := locale.Zone.Location()
	if err != nil {
		t.Fatal(err)
	}
	pacific, _ := time.LoadLocation("America/Los_Angeles")
	for at := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC); at.Year() == 2020; at = at.Add(time.Hour) {
		if at.In(zone).Hour() != at.In(pacific).Hour() {
			t.Fatalf("%v is %v in %v", at, at.In(zone), locale.Zone)
		}
	}
}

func TestALinkNamesItsHostsZone(t *testing.T) {
	files := map[string]string{}
	for _, host := range []string{"a/", "b/"} {
		files[host+"etc/passwd"], files[host+"etc/timezone"] = "root:x:0:0::/root:/bin/sh\n", "Etc/UTC\n"
		files[host+"var/log/auth.log"] = strings.Replace(logOf("Mar  4 09:15"), "web", host[:1], 1)
	}
	folder := folderOf(t, files)
	if err := os.Symlink("../usr/share/zoneinfo/Asia/Tokyo", filepath.Join(folder, "a/etc/localtime")); err != nil {
		t.Skip(err)
	}
	packed := filepath.Join(t.TempDir(), "hosts.tar")
	corpus.Run(t, folder, nil, 0, corpus.Tool(t, "tar"), "cf", packed, ".")
	for _, path := range []string{folder, packed} {
		if got := readAll(t, path, source.Given{Year: 2024}).syslogTimes(); got != "2024-03-04 00:15, 2024-03-04 09:15" {
			t.Errorf("%s: got %s", path, got)
		}
	}
}
