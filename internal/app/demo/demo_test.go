package demo_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/demo"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// user runs the program in an empty folder, as on a fresh machine.
type user struct {
	*testing.T
	binary, folder string
}

func newUser(t *testing.T) user {
	u := user{t, corpus.Binary(t), t.TempDir()}
	t.Setenv("DAUBERT_HOME", t.TempDir())
	return u
}

func (u user) run(wantCode int, arguments ...string) (stdout, stderr string) {
	u.Helper()
	var out, messages strings.Builder
	command := exec.Command(u.binary, arguments...)
	command.Dir, command.Stdout, command.Stderr = u.folder, &out, &messages
	err := command.Run()
	if command.ProcessState.ExitCode() != wantCode {
		u.Fatalf("daubert %v: %v, want exit %d\n%s%s", arguments, err, wantCode, &out, &messages)
	}
	return out.String(), messages.String()
}

func (u user) write(name string, content []byte) string {
	u.Helper()
	path := filepath.Join(u.folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		u.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		u.Fatal(err)
	}
	return path
}

func TestFilesAreAlwaysTheSame(t *testing.T) {
	files := demo.Files()
	if !maps.EqualFunc(files, demo.Files(), bytes.Equal) || !bytes.HasPrefix(files["SYNTHETIC.txt"], []byte("SYNTHETIC")) {
		t.Error("two calls gave different files, or no notice")
	}
}

func TestLibevtxAcceptsTheLogs(t *testing.T) {
	u := user{T: t, folder: t.TempDir()}
	for name, content := range demo.Files() {
		if !strings.HasSuffix(name, ".evtx") {
			continue
		}
		info, err := exec.Command(corpus.Tool(t, "evtxinfo"), u.write(name, content)).CombinedOutput()
		if err != nil || bytes.Contains(info, []byte("corrupted")) {
			t.Errorf("%s: %v\n%s", name, err, info)
		}
		export, err := exec.Command(corpus.Tool(t, "evtxexport"), "-f", "xml", u.write(name, content)).CombinedOutput()
		if err != nil || bytes.Contains(export, []byte("Unable to")) || !bytes.Contains(export, []byte(".corp.example</Computer>")) {
			t.Errorf("%s: evtxexport failed on some record: %v", name, err)
		}
	}
}

func TestDemoFindsTheIntrusionAndNothingElse(t *testing.T) {
	u := newUser(t)
	if summary, _ := u.run(0, "demo"); !strings.HasPrefix(summary, "SYNTHETIC") {
		t.Errorf("the summary does not start by saying that it is synthetic:\n%s", summary)
	}
	page, err := os.ReadFile(filepath.Join(u.folder, "daubert-demo", "report.html"))
	if !bytes.Contains(bytes.ToLower(page), []byte("synthetic demo")) {
		t.Errorf("the report does not say that it is synthetic: %v", err)
	}
	listed, _ := u.run(0, "findings", "daubert-demo", "--json")
	seen := map[string]int{}
	for line := range strings.Lines(listed) {
		var f struct {
			Title, Status, Outcome, Severity, Time, Host, Attribution string
			Techniques                                                []string
			Rules                                                     []struct{ ID string }
		}
		if err := json.Unmarshal([]byte(line), &f); err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(f.Time, "2025-03-12T02:") && f.Severity != "informational" || f.Status != "confirmed" && f.Status != "inferred" {
			t.Errorf("%+v is unproved, or about the ordinary work", f)
		}
		if (f.Attribution == "incident") != strings.HasPrefix(f.Host, "FIN-WS07") {
			t.Errorf("%q on %s is %s, but the intruder was on the workstation and the administrator on the server", f.Title, f.Host, f.Attribution)
		}
		if strings.HasPrefix(f.Rules[0].ID, "incident:") {
			seen["matched by no rule"]++
		}
		if f.Outcome == "attempted" {
			t.Errorf("%q is called an attempt, but every step either ran or was blocked", f.Title)
		}
		for _, label := range append(f.Techniques, f.Status, f.Outcome, f.Attribution) {
			seen[label]++
		}
	}
	for label, least := range map[string]int{
		"confirmed": 5, "blocked": 1, "T1110.001": 1, "T1082": 1, "T1105": 1, "T1003.001": 1, "T1685": 1, "T1053.005": 1, "T1685.005": 1,
		"explained": 1, "unlinked": 1, "matched by no rule": 1,
	} {
		if seen[label] < least {
			t.Errorf("%d findings are %s, want at least %d", seen[label], label, least)
		}
	}
	u.run(0, "verify", "daubert-demo")

	u.run(0, "demo")
	if again, _ := u.run(0, "findings", "daubert-demo", "--json"); again != listed {
		t.Error("a second run changed the findings")
	}
	u.run(0, "verify", "daubert-demo")

	records, _ := u.run(0, "parse", "daubert-demo/synthetic-evidence")
	checkAddresses(t, records)

	passphrase := u.write("passphrase", []byte("correct horse"))
	_, said := u.run(0, "review", "daubert-demo", "approve", "F-009", "--passphrase-file", passphrase)
	if !strings.Contains(said, "incident I-2") {
		t.Errorf("approving a lead starts an incident, which was not said:\n%s", said)
	}
}

func checkAddresses(t *testing.T, records string) {
	reserved := []string{"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "127.0.0.0/8"}
	for _, match := range regexp.MustCompile(`[":/](\d+\.\d+\.\d+\.\d+)`).FindAllStringSubmatch(records, -1) {
		address, err := netip.ParseAddr(match[1]) // fails for version numbers
		if err == nil && !slices.ContainsFunc(reserved, func(p string) bool { return netip.MustParsePrefix(p).Contains(address) }) {
			t.Errorf("%s is not a documentation address", address)
		}
	}
	for _, match := range regexp.MustCompile(`(?:QueryName":"|Hostname":"|Computer":"|://)([\w.-]+)`).FindAllStringSubmatch(records, -1) {
		if name := match[1]; !strings.HasSuffix(name, ".example") && name != "schemas.microsoft.com" {
			t.Errorf("%s is not an example name", name)
		}
	}
}

func TestDemoDataAndRealEvidenceNeverMix(t *testing.T) {
	u := newUser(t)
	var log bytes.Buffer
	draft := evtx.Draft{Time: time.Unix(1.7e9, 0), Provider: "App", Channel: "Application", Computer: "REAL", EventID: 1}
	if err := evtx.Write(&log, []evtx.Draft{draft}); err != nil {
		t.Fatal(err)
	}
	u.write("real/Application.evtx", log.Bytes())
	u.write("copied/renamed.evtx", demo.Files()["C/Windows/System32/winevt/Logs/Security.evtx"])
	u.run(0, "demo")
	if summary, _ := u.run(0, "triage", "real", "--case", "real-case"); strings.Contains(summary, "SYNTHETIC") {
		t.Error("a real case is called synthetic")
	}
	for _, command := range []string{
		"demo --case real-case", "demo --case real", "triage real --case daubert-demo", "triage copied --case real-case",
		"triage daubert-demo/synthetic-evidence --case real-case", "triage real copied --case mixed",
	} {
		if _, message := u.run(1, strings.Fields(command)...); !strings.Contains(message, "demo") {
			t.Errorf("%s: the refusal does not name the cause: %s", command, message)
		}
	}
	for name, stranger := range map[string]string{"real-case": "FIN-WS07", "daubert-demo": "REAL"} {
		u.run(0, "verify", name)
		if coverage, _ := u.run(0, "coverage", name); strings.Contains(coverage, stranger) {
			t.Errorf("%s holds %s", name, stranger)
		}
	}
	if summary, _ := u.run(0, "triage", "copied", "--case", "copied-case"); !strings.HasPrefix(summary, "SYNTHETIC") {
		t.Error("a renamed copy of a demo file passes as real")
	}
}
