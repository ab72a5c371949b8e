package cli

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// derived lists the keys whose values today's gate writes anew. All else in a finding, and each verdict, must read as it did.
var derived = strings.Fields("headline statement established checks reasons gate indicators accounts witnesses witness_records")

// keeps reports whether now has all that then had. A later release may add keys.
func keeps(now, then any) bool {
	switch then := then.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for key, value := range then {
			if !slices.Contains(derived, key) && !keeps(object[key], value) {
				return false
			}
		}
		return true
	case []any:
		list, _ := now.([]any)
		for i := range then {
			if len(list) != len(then) || !keeps(list[i], then[i]) {
				return false
			}
		}
		return true
	}
	return reflect.DeepEqual(now, then)
}

// Each archive holds the demo's case and its findings as a release wrote them, and may hold parts of its JSON report. They are never
// made again.
func TestReleasedCasesOpenWhole(t *testing.T) {
	for format := 1; format <= casefile.Format; format++ {
		archives, _ := filepath.Glob(fmt.Sprintf("testdata/cases/format-%d[^0-9]*", format))
		if len(archives) == 0 {
			t.Errorf("no case of format %d is kept", format)
		}
		for _, path := range archives {
			t.Run(filepath.Base(path), func(t *testing.T) { opensWhole(desk{t, t.TempDir()}, path) })
		}
	}
}

func opensWhole(d desk, path string) {
	archive, err := zip.OpenReader(path)
	d.must(err)
	d.must(os.CopyFS(d.folder, archive))
	d.must(archive.Close())
	d.expect(0, "^Verified", "verify", "demo")
	compare := func(what, nowText, thenText string) {
		var now, then any
		d.must(errors.Join(json.Unmarshal([]byte(nowText), &now), json.Unmarshal([]byte(thenText), &then)))
		if !keeps(now, then) {
			d.Errorf("its %s read differently now", what)
		}
	}
	asList := func(output string) string {
		objects := slice.Filter(strings.Split(output, "\n"), func(line string) bool { return strings.HasPrefix(line, "{") })
		return "[" + strings.Join(objects, ",") + "]"
	}
	findings, err := os.ReadFile(d.path("findings.jsonl"))
	d.must(err)
	compare("findings", asList(d.expect(0, "F-001", "findings", "demo", "--json")), asList(string(findings)))
	d.expect(0, `203.0.113.47 -> FIN-WS07`, "hosts", "demo")
	d.expect(0, "Someone guessed the password", "incidents", "demo")
	// A case that stores no trace needs its evidence for one.
	d.must(os.Rename(d.path("demo/synthetic-evidence"), d.path("away")))
	want := "have not been traced"
	if ledger, _ := os.ReadFile(d.path("demo/ledger.jsonl")); bytes.Contains(ledger, []byte(incident.TypeTraced)) {
		want = "Someone guessed the password"
	}
	d.expect(0, want, "report", "demo", "--format", "md", "-o", "-")
	d.must(os.Rename(d.path("away"), d.path("demo/synthetic-evidence")))
	d.expect(0, "prefetch", "search", "demo", "schtasks")
	d.expect(0, "203.0.113.47", "count", "demo", "--by", "source.ip", "--where", "event.outcome = failure")
	d.expect(0, "Was there a compromise", "report", "demo", "--format", "md", "-o", "-")
	d.expect(0, "findings", "triage", "demo/synthetic-evidence", "--case", "demo")
	d.expect(0, `203.0.113.47 -> FIN-WS07`, "hosts", "demo")
	d.expect(0, "Someone guessed the password", "incidents", "demo")
	d.expect(0, "^Verified", "verify", "demo")
	if parts, err := os.ReadFile(d.path("report-parts.json")); !errors.Is(err, fs.ErrNotExist) {
		d.expect(0, "wrote", "report", "demo", "-o", "report.json")
		report, err := os.ReadFile(d.path("report.json"))
		d.must(err)
		compare("reviews, sweeps and models' work", string(report), string(parts))
	}
}
