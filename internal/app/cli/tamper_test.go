package cli

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// desk is a folder with evidence in it, a case of that, and the examiner's key.
type desk struct {
	*testing.T
	folder string
}

func (d desk) path(name string) string { return filepath.Join(d.folder, name) }

func (d desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) run(home string, args ...string) (output string, code int) {
	command := exec.Command("daubert", args...) // TestMain puts it on the path
	command.Dir, command.Env = d.folder, append(os.Environ(), "DAUBERT_HOME="+d.path(home))
	printed, err := command.CombinedOutput()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		d.Error(err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

func (d desk) expect(code int, pattern string, args ...string) string {
	d.Helper()
	output, got := d.run("home", args...)
	if got != code || !regexp.MustCompile(pattern).MatchString(output) {
		d.Errorf("daubert %v: exit %d, want %d and %q:\n%s", args, got, code, pattern, output)
	}
	return output
}

func (d desk) rewrite(name string, change func([]byte) []byte) {
	content, err := os.ReadFile(d.path(name))
	d.must(err)
	d.must(os.WriteFile(d.path(name), change(content), 0o644))
}

func (d desk) copy(t *testing.T) desk {
	other := desk{t, t.TempDir()}
	other.must(os.CopyFS(other.folder, os.DirFS(d.folder)))
	return other
}

func newDesk(t *testing.T) (d desk, head, key string) {
	d = desk{t, t.TempDir()}
	d.must(os.Mkdir(d.path("evidence"), 0o755))
	system := corpus.Read(t, "cases/aptsim-win10/C/Windows/System32/winevt/Logs/System.evtx")
	d.must(os.WriteFile(d.path("evidence/System.evtx"), system, 0o644))
	submission := `{"title":"x","claims":[{"says":"counted","count":7,"query":{"fields":{"ServiceName":"PsExec"}}}]}`
	d.must(os.WriteFile(d.path("finding.json"), []byte(submission), 0o644))
	pins := regexp.MustCompile(`[0-9a-f]{64}`).FindAllString(d.expect(0, "finding", "triage", "evidence", "--case", "c"), -1)
	return d, pins[0], pins[1]
}

func TestTamperingIsNamed(t *testing.T) {
	original, head, key := newDesk(t)
	original.expect(0, "not pinned", "verify", "c")
	original.expect(0, "^Verified", "verify", "c", "--key", key, "--head", head)
	ledger, err := os.ReadFile(original.path("c/ledger.jsonl"))
	original.must(err)
	lines := bytes.SplitAfter(bytes.TrimSuffix(ledger, []byte("\n")), []byte("\n"))
	t.Run("each line of the ledger", func(t *testing.T) {
		d := original.copy(t)
		for i, line := range lines {
			for _, changed := range [][]byte{nil, bytes.Replace(line, []byte(`"time":"2`), []byte(`"time":"1`), 1)} {
				d.rewrite("c/ledger.jsonl", func([]byte) []byte { return bytes.Replace(ledger, line, changed, 1) })
				d.expect(4, fmt.Sprintf(`ledger.jsonl line %d\b`, i+1), "verify", "c")
			}
		}
	})
	inStore := func(statement string) func(desk) {
		return func(d desk) {
			store, err := sql.Open("sqlite", d.path("c/store.db"))
			d.must(err)
			_, err = store.Exec(statement)
			d.must(errors.Join(err, store.Close()))
		}
	}
	replace := func(name, old, new string) func(desk) {
		return func(d desk) {
			d.rewrite(name, func(content []byte) []byte { return bytes.Replace(content, []byte(old), []byte(new), 1) })
		}
	}
	for _, test := range []struct {
		name, named string
		tamper      func(desk)
	}{
		{"one byte of evidence", `System.evtx: it has changed`, replace("evidence/System.evtx", "P\x00s\x00E\x00x", "Q\x00s\x00E\x00x")},
		{"missing evidence", `cannot be found`, func(d desk) {
			d.must(os.RemoveAll(d.path("evidence")))
			replace("c/case.json", original.folder, d.folder)(d)
		}},
		{"a stored finding", `F-001`, inStore(`UPDATE documents SET body = replace(body, '"medium"', '"low"') WHERE kind = 'finding'`)},
		{"a dropped finding", `F-001`, inStore(`DELETE FROM documents WHERE kind = 'finding' AND key = 'F-001'`)},
		{"stored records", `System.evtx`, inStore(`DELETE FROM blocks WHERE number = 0`)},
		{"the report", `report.html`, replace("c/report.html", "PsExec", "Update")},
		{"the manifest", `case.json`, replace("c/case.json", `"size": `, `"size": 1`)},
		{"the checkpoint", `checkpoint.json`, replace("c/checkpoint.json", head[:8], "00000000")},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := original.copy(t)
			test.tamper(d)
			d.expect(4, test.named, "verify", "c")
		})
	}
	t.Run("another signer", func(t *testing.T) {
		d := original.copy(t)
		d.run("stranger", "submit", "c", "finding.json")
		d.expect(0, "not pinned", "verify", "c")
		d.expect(4, "not the one given with --key", "verify", "c", "--key", key)
		d.expect(4, "no entry with the hash", "verify", "c", "--head", strings.Repeat("1", 64))
	})
	t.Run("a torn tail is a crash", func(t *testing.T) {
		d := original.copy(t)
		d.rewrite("c/ledger.jsonl", func(content []byte) []byte { return append(content, `{"seq":99,"ty`...) })
		d.expect(0, "nobody signed", "verify", "c", "--key", key)
		d.expect(0, `"status":"inferred"`, "submit", "c", "finding.json")
		d.expect(0, "ledger.recovered", "ledger", "c")
		d.expect(0, "^Verified", "verify", "c", "--key", key, "--head", head)
	})
}

func TestAMovedCaseVerifies(t *testing.T) {
	d, _, key := newDesk(t)
	d.must(os.MkdirAll(d.path("a/b"), 0o755))
	d.must(os.Rename(d.path("c"), d.path("a/c")))
	d.must(os.Rename(d.path("evidence"), d.path("a/evidence")))
	d.expect(0, "^Verified", "verify", "a/c", "--key", key)
	d.must(os.Rename(d.path("a/evidence"), d.path("a/b/exhibit-1")))
	d.expect(4, "--evidence", "verify", "a/c")
	d.expect(0, "^Verified", "verify", "a/c", "--evidence", "a/b/exhibit-1")
}

func TestTwentyProcessesSubmitAtOnce(t *testing.T) {
	d, head, key := newDesk(t)
	var group sync.WaitGroup
	var ids sync.Map
	for range 20 {
		group.Go(func() {
			var result struct{ ID string }
			err := json.Unmarshal([]byte(d.expect(0, `"status":"inferred"`, "submit", "c", "finding.json")), &result)
			if _, taken := ids.LoadOrStore(result.ID, true); taken || err != nil {
				t.Errorf("id %q was given twice, or: %v", result.ID, err)
			}
		})
	}
	group.Wait()
	if stored := strings.Count(d.expect(0, "", "findings", "c", "--json"), `"author":"examiner"`); stored != 20 {
		t.Errorf("%d findings were stored", stored)
	}
	d.expect(0, "^Verified", "verify", "c", "--key", key, "--head", head)
}

func TestTriageAgainChangesNoFinding(t *testing.T) {
	d, _, key := newDesk(t)
	before := d.expect(0, "F-001", "findings", "c", "--json")
	d.expect(0, "", "triage", "evidence", "--case", "c")
	if after := d.expect(0, "F-001", "findings", "c", "--json"); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	sysmon := corpus.Read(t, "cases/aptsim-win10/C/Windows/System32/winevt/Logs/Microsoft-Windows-Sysmon%4Operational.evtx")
	d.must(os.WriteFile(d.path("evidence/Sysmon.evtx"), sysmon, 0o644))
	d.expect(0, "Scheduled task|more that are no more severe", "triage", "evidence", "--case", "c")
	d.expect(0, "F-001 .*PsExec|F-001 .*PSEXESVC", "findings", "c")
	d.expect(0, "^Verified: 2 evidence files", "verify", "c", "--key", key)
}
