// Package reporttest makes cases for the tests of reports, reviews and exports, by running the program as a user does.
package reporttest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// User works in an empty folder, with keys of their own.
type User struct {
	*testing.T
	Binary, Folder, Home string
}

// NewUser makes a User.
func NewUser(t *testing.T) User {
	u := User{t, corpus.Binary(t), t.TempDir(), t.TempDir()}
	u.Write("passphrase", []byte("correct horse\n"))
	return u
}

// Path is where a name lies in the user's folder.
func (u User) Path(name string) string { return filepath.Join(u.Folder, name) }

// Must fails the test on an error.
func (u User) Must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// Write makes a file, and its folder.
func (u User) Write(name string, content []byte) {
	u.Helper()
	u.Must(os.MkdirAll(filepath.Dir(u.Path(name)), 0o755))
	u.Must(os.WriteFile(u.Path(name), content, 0o644))
}

// Read gives a file's text.
func (u User) Read(name string) string {
	u.Helper()
	content, err := os.ReadFile(u.Path(name))
	u.Must(err)
	return string(content)
}

// Exec runs any program, and wants one exit code.
func (u User) Exec(code int, program string, arguments ...string) (stdout, stderr string) {
	u.Helper()
	return corpus.Run(u.T, u.Folder, []string{"DAUBERT_HOME=" + u.Home}, code, program, arguments...)
}

// Run runs daubert, and gives its results and then its messages.
func (u User) Run(code int, arguments ...string) string {
	u.Helper()
	stdout, stderr := u.Exec(code, u.Binary, arguments...)
	return stdout + stderr
}

// Review signs a review of the case c.
func (u User) Review(code int, arguments ...string) string {
	u.Helper()
	return u.Run(code, append([]string{"review", "c", "--passphrase-file", "passphrase", "--examiner", "Examiner"}, arguments...)...)
}

// Report loads the JSON report of the case c.
func (u User) Report() *report.Contents {
	u.Helper()
	text, _ := u.Exec(0, u.Binary, "report", "c", "--format", "json")
	contents, err := report.Load(strings.NewReader(text))
	u.Must(err)
	return contents
}

// Submit puts a finding to the case c, and gives its id.
func (u User) Submit(submission map[string]any) string {
	u.Helper()
	content, err := json.Marshal(submission)
	u.Must(err)
	u.Write("finding.json", content)
	text, _ := u.Exec(0, u.Binary, "submit", "c", "finding.json", "--author", "model")
	var result struct{ ID string }
	u.Must(json.Unmarshal([]byte(text), &result))
	return result.ID
}

// Record finds the first record of the case c that holds text, and gives its id.
func (u User) Record(text string) string {
	u.Helper()
	line, _ := u.Exec(0, u.Binary, "search", "c", text, "--limit", "1", "--json")
	var found struct{ ID string }
	u.Must(json.Unmarshal([]byte(line), &found))
	return found.ID
}

// Contains wants each part in text.
func (u User) Contains(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

// Lacks wants no part in text.
func (u User) Lacks(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if i := strings.Index(text, part); i >= 0 {
			u.Errorf("%q is in: %q", part, text[max(0, i-200):min(len(text), i+200)])
		}
	}
}

// Inert wants no character in text that could steer a terminal or reorder a line.
func (u User) Inert(name, text string) {
	u.Helper()
	if i := strings.IndexFunc(text, func(r rune) bool { return terminal.Steers(r) && r != '\n' && r != '\r' }); i >= 0 {
		u.Errorf("%s has a live control character: %q", name, text[max(0, i-80):min(len(text), i+80)])
	}
}

// Start is one process's start: its program and its command line.
type Start [2]string

// Sysmon writes a log of starts, an hour apart.
func (u User) Sysmon(name, host string, starts ...Start) {
	u.Helper()
	var drafts []evtx.Draft
	for i, s := range starts {
		at := time.Date(2024, 5, 17, i, 0, 0, 0, time.UTC)
		drafts = append(drafts, evtx.Draft{
			Time: at, Provider: "Microsoft-Windows-Sysmon", Channel: "Microsoft-Windows-Sysmon/Operational", Computer: host, EventID: 1, Level: 4,
			Data: []evtx.Data{
				{Name: "ProcessId", Value: 1000 + 4*i}, {Name: "Image", Value: s[0]}, {Name: "CommandLine", Value: s[1]},
				{Name: "User", Value: `CORP\clerk`},
				{Name: "Hashes", Value: "SHA256=" + strings.Repeat("ab", 31) + string(rune('0'+i%10)) + "0"},
				{Name: "ParentImage", Value: `C:\Tools\AnyDesk.exe`},
			},
		})
	}
	var log bytes.Buffer
	u.Must(evtx.Write(&log, drafts))
	u.Write(name, log.Bytes())
}

// Hostile holds what would act in a page, a Markdown reader, a terminal or a spreadsheet.
const Hostile = "<script>alert(1)</script> ![x](http://evil.example/i.png) [a](javascript:b) www.evil.example a@evil.example " +
	"**b** _i_ ~~s~~ ``` | \\| " +
	"\x1b[2J %1B[31m \u202egpj.exe\u009b \n# heading\n;=1+1;\"@SUM(1) ' &amp; </w:t> :smile:"

// HostileCase triages, into c, an intrusion whose host, files and commands have hostile names.
func (u User) HostileCase() {
	u.Helper()
	u.Sysmon("evidence/=cmd<b>\u202e.evtx", "=HYPERLINK(1)",
		Start{`C:\Users\Public\svchost.exe`, `@svchost.exe ` + Hostile},
		Start{`C:\Windows\System32\schtasks.exe`,
			"schtasks /create /sc minute /tn \"-2+3<script>'\u202e\" /tr \"C:\\Users\\Public\\a.exe http://203.0.113.9/x'y 10.0.0.5\""},
		Start{"C:\\Users\\Public\\+[l](x)\u202e\x1b[0m'\\lsass.exe", "lsass.exe"},
		Start{`C:\Windows\System32\notepad.exe`, `notepad.exe minutes.txt`},
	)
	u.Run(0, "triage", "evidence", "--case", "c")
}
