package triage_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// countRows counts with the standard library's readers, by each file's path. A zip is a folder.
func countRows(t *testing.T, folder fs.FS, prefix string, counts map[string]int64) {
	err := fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		extension := path.Ext(name)
		if err != nil || !slices.Contains([]string{".zip", ".csv", ".json", ".txt"}, extension) || strings.HasPrefix(name, "__MACOSX") {
			return err
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		switch name = path.Join(prefix, name); extension {
		case ".zip":
			content, _ := io.ReadAll(file)
			archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
			if err == nil {
				countRows(t, archive, name, counts)
			}
			return err
		case ".csv":
			reader := csv.NewReader(file)
			reader.FieldsPerRecord = -1
			rows, err := reader.ReadAll()
			counts[name] = int64(len(rows) - 1)
			return err
		}
		lines := bufio.NewScanner(file)
		for lines.Buffer(nil, 16<<20); lines.Scan(); {
			if json.Valid(lines.Bytes()) {
				counts[name]++
			}
		}
		return lines.Err()
	})
	if err != nil {
		t.Fatal(err)
	}
}

func verified(t *testing.T, c *casefile.Case) {
	t.Helper()
	if result, err := audit.Case(t.Context(), c.Folder, audit.Pins{}, source.Quiet{}); err != nil || !result.Verified {
		t.Fatalf("the case does not verify: %+v, %v", result, err)
	}
}

func TestEveryExportIsReadInFullAndItsClaimsVerify(t *testing.T) {
	for folder, hosts := range map[string]string{
		"operations":                       "",
		"more-formats/event-exports":       "",
		"intrusions/download-lsass-1/logs": "MKT01.pandalab.com",
		"intrusions/download-lsass-2/logs": "PRD01.pandalab.com",
		"intrusions/jpcert-apt/logs":       "Win10_64JP_09 Win7_64JP_01",
		"intrusions/domain-spray/logs": "MORDORDC.theshire.local WORKSTATION5.theshire.local WORKSTATION6.theshire.local " +
			"WORKSTATION7.theshire.local",
	} {
		t.Run(folder, func(t *testing.T) {
			evidence, want := corpus.Path(t, folder), map[string]int64{}
			countRows(t, os.DirFS(evidence), "", want)
			c, result := triagetest.Case(t, evidence)
			for _, s := range result.Coverage.Sources {
				if s.IsImported() && (s.Status != source.Parsed || s.Records != want[s.Path]) { // two are packet captures
					t.Errorf("%s is %s with %d records, want %d: %q", s.Path, s.Status, s.Records, want[s.Path], s.Damage)
				}
				delete(want, s.Path)
			}
			if len(want) > 0 || len(result.Findings) == 0 {
				t.Errorf("%d findings; not read: %v", len(result.Findings), want)
			}
			for _, f := range result.Findings {
				if f.Status != finding.Confirmed && f.Status != finding.Inferred {
					t.Errorf("%s is %s: %q", f.Title, f.Status, f.Reasons)
				}
			}
			var names []string
			for _, h := range result.Coverage.Hosts {
				names = append(names, h.Name)
			}
			if slices.Sort(names); hosts != "" && strings.Join(names, " ") != hosts {
				t.Errorf("the hosts are %q, want %s", names, hosts)
			}
			verified(t, c)
		})
	}
}

// dumpScript writes each log as evtx_dump does, with that program's own library.
const dumpScript = `
import pathlib, sys, evtx
for log in pathlib.Path(sys.argv[1]).iterdir():
    for form, method, caption in ("xml", "records", "Record %d\n"), ("json", "records_json", "Record %d\n"):
        records = list(getattr(evtx.PyEvtxParser(str(log), number_of_threads=1), method)())
        if records:
            text = "".join(caption % r["event_record_id"] + r["data"] + "\n" for r in records)
            pathlib.Path(sys.argv[2], form, log.stem + "." + form).write_bytes(text.encode())
`

func TestALogAndItsExportsGiveTheSameFindings(t *testing.T) {
	python, work := corpus.PythonWith(t, "evtx"), t.TempDir()
	logs := filepath.Join(work, "evtx")
	if err := os.CopyFS(logs, os.DirFS(corpus.Path(t, "cases/aptsim-win10/C/Windows/System32/winevt/Logs"))); err != nil {
		t.Fatal(err)
	}
	forms := []string{"xml", "json"}
	for _, form := range forms {
		if err := os.Mkdir(filepath.Join(work, form), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	corpus.Run(t, work, nil, 0, python, "-c", dumpScript, logs, work)
	summarise := func(result *triage.Result) (lines []string) {
		for _, f := range result.Findings {
			var events []string
			for _, r := range f.Records {
				events = append(events, r.Get("EventID")+"#"+r.Get("EventRecordID"))
			}
			slices.Sort(events)
			lines = append(lines, fmt.Sprintln(f.Host, f.Time.Unix(), f.Severity, f.Status, f.Outcome, f.Title, events))
		}
		slices.Sort(lines)
		return lines
	}
	_, original := triagetest.Case(t, logs)
	want := summarise(original)
	for _, form := range forms {
		c, result := triagetest.Case(t, filepath.Join(work, form))
		got := summarise(result)
		for _, line := range slices.Concat(got, want) {
			if !slices.Contains(got, line) || !slices.Contains(want, line) {
				t.Errorf("%s (in the export: %v): %s", form, slices.Contains(got, line), line)
			}
		}
		if len(got) != len(want) || len(got) < 20 {
			t.Errorf("%s gives %d findings, and the logs %d", form, len(got), len(want))
		}
		verified(t, c)
	}
}
