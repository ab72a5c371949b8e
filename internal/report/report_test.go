package report_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

// texts gives every string in values, a line each.
func texts(values ...any) string {
	var tree any
	content, _ := json.Marshal(values)
	_ = json.Unmarshal(content, &tree)
	var out strings.Builder
	var walk func(any)
	walk = func(node any) {
		switch node := node.(type) {
		case string:
			out.WriteString(node + "\n")
		case []any:
			for _, child := range node {
				walk(child)
			}
		case map[string]any:
			for _, child := range node {
				walk(child)
			}
		}
	}
	walk(tree)
	return out.String()
}

func clientHalf(c *report.Contents) string {
	return texts(c.Summary, c.Leads, c.Questions, c.Timeline, c.Indicators, c.Remediation, c.Techniques)
}

// answers also checks what holds for every report: each answer is cited or says what would settle it.
func questions(u reporttest.User, c *report.Contents) map[string]answers.Question {
	u.Helper()
	byID := map[string]answers.Question{}
	for _, q := range c.Questions {
		byID[q.ID] = q
		positive := q.Certainty == answers.Answered || q.Certainty == answers.Possible
		if positive && len(q.Answer.Findings) == 0 || !positive && len(q.Settle) == 0 && q.ID != "next" || q.Short == "" {
			u.Errorf("the answer is neither cited nor bounded: %+v", q)
		}
		for _, told := range append(q.Points, q.Answer) {
			for _, id := range told.Findings {
				if _, known := c.Assessments[id]; !known {
					u.Errorf("%s cites %s, which is no finding", q.ID, id)
				}
			}
		}
	}
	if len(byID) != 9 {
		u.Fatalf("%d questions", len(byID))
	}
	return byID
}

func TestAttackedHost(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "cases", "aptsim-win10"), "--case", "c")
	c := u.Report()
	q := questions(u, c)
	for id, want := range map[string]answers.Certainty{
		"compromise": answers.Answered, "entry": answers.Answered, "data": answers.Undetermined, "persistence": answers.Answered,
	} {
		if q[id].Certainty != want {
			t.Errorf("%s is %s, want %s", id, q[id].Certainty, want)
		}
	}
	u.Contains(q["start"].Short, "2022-03-10 19:57:22")
	u.Contains(texts(q["entry"].Answer), "APTSimulator.bat", "download")
	u.Contains(texts(c.Leads), "Defender told to allow threats")
	u.Contains(texts(c.Timeline), "PsExec was installed as a service", "to start only on demand", "Remote execution service installed")
	u.Contains(texts(q["scope"]), `DESKTOP-TMKU40H\TestUser`, "Guest was enabled and added to Administrators")
	u.Lacks(texts(q["scope"]), "10.34.2.3", "neo", "WIN-C89")
	u.Contains(texts(c.Remediation), "Isolate DESKTOP-TMKU40H", "task \\GameOver", "subscription KillProcess",
		`Run\UpdateSvc`, "UserInitMprLogonScript", "Disable the account Guest")
	u.Lacks(clientHalf(c), "mim.exe ran", "MIM.EXE ran", "procdump64.exe ran", "xCmd.exe ran", "service WCESERVICE", "motobit")
	u.Lacks(texts(c.Indicators), "*.bat")
	if !strings.HasPrefix(c.Remediation[0].Text, "Isolate") || c.Remediation[len(c.Remediation)-1].Urgency != "soon" {
		t.Errorf("the remediation is not in order of urgency: %+v", c.Remediation)
	}
	seen := map[string]string{}
	for _, i := range c.Indicators {
		seen[i.Value] = i.Seen
		if i.Type == "ip" || strings.Contains(strings.ToLower(i.Value+i.File), `\system32\`) {
			t.Errorf("%s is private, a public resolver or Windows' own", i.Value)
		}
	}
	for value, want := range map[string]string{
		`C:\TMP\p.exe`: "executed", `C:\Users\Public\svchost.exe`: "executed", `C:\TMP\nc.ps1`: "blocked", `C:\TMP\xCmd.exe`: "blocked",
		"msupdater.com": "named",
	} {
		if seen[value] != want {
			t.Errorf("%s is seen as %q, want %q", value, seen[value], want)
		}
	}
	for _, e := range c.Timeline {
		if e.Outcome == "blocked" && !strings.Contains(e.Text, "blocked or removed") {
			t.Errorf("%s was blocked, and reads: %s", e.Finding, e.Text)
		}
	}
	if len(c.CrossChecks) == 0 || len(c.Validators) == 0 {
		t.Error("the cross-checks or the validators are missing")
	}
	u.Run(0, "report", "c", "-o", "r.json")
	var again bytes.Buffer
	written, _, _ := strings.Cut(u.Read("r.json"), ",\n \"explorer\":")
	u.Must(c.JSON(&again))
	if again.String() != written+"\n}\n" {
		t.Error("a loaded report does not write the same JSON")
	}
	u.Contains(u.Run(0, "report", "c", "--format", "MD"), c.Head.Head, c.Head.Signer(), c.Audit.Runs[0].Rules[0].SHA256, "by Daubert",
		"Not yet reviewed")
	u.Run(0, "report", "c", "-o", "r.html")
	if !strings.Contains(u.Read("r.html"), c.Head.Head) {
		t.Error("the page lacks the head")
	}
}

func TestCleanHostIsBoundedByCoverage(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "cases", "clean-win10"), "--case", "c")
	c := u.Report()
	q := questions(u, c)
	if q["compromise"].Certainty != answers.NotFound || q["persistence"].Certainty != answers.Undetermined ||
		len(c.Timeline)+len(c.Indicators) > 0 {
		t.Errorf("the clean host reads: %s", clientHalf(c))
	}
	u.Contains(texts(q["compromise"]), "no proof", "Security log covers 2022-02-05 19:18:52 to 2022-02-13 04:14:48",
		"Neither process auditing nor Sysmon", "$MFT")
	u.Lacks(clientHalf(c), "Isolate")
	client, _, _ := strings.Cut(u.Run(0, "report", "c", "--format", "md"), "## Appendix")
	u.Contains(client, "How did they get in? | **Does not apply**", "The main blind spot.** Nothing recorded the commands")
	u.Lacks(client, "Cannot be determined", "What happened", "Indicators")
	u.Contains(u.Run(0, "incidents", "c"), "No incident was found")
}

func TestWithoutRulesNothingIsCalledClean(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "faults", "rdp-public-ipv6"), "--case", "c", "--no-builtin-rules")
	if q := u.Report().Questions[0]; q.Certainty != answers.Undetermined || !strings.Contains(q.Answer.Text, "No rules were run") {
		t.Errorf("the first answer is %+v", q)
	}
	u.Run(0, "verify", "c", "--rerun")
}

func TestDemoNamesTheWayIn(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "demo", "--case", "c")
	c := u.Report()
	if len(c.Incidents) != 1 {
		t.Errorf("the guessed logon and what was done in it make %d incidents", len(c.Incidents))
	}
	entry := questions(u, c)["entry"]
	u.Contains(entry.Short, "helpdesk", "203.0.113.47")
	if entry.Certainty != answers.Answered {
		t.Errorf("the way in is %s", entry.Certainty)
	}
	u.Contains(u.Run(0, "report", "c", "--format", "md"), "Synthetic data")
}

func TestSubmittersProseFeedsNoAnswer(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Sysmon("evidence/a.evtx", "WS01", reporttest.Start{`C:\Tools\editor.exe`, "editor.exe minutes.txt"})
	u.Run(0, "triage", "evidence", "--case", "c")
	id := u.Submit(map[string]any{
		"title": "Payroll was stolen", "summary": "Everything went abroad", "severity": "critical", "techniques": []string{"T1041"},
		"claims": []any{map[string]any{"says": "executed", "subject": `C:\Tools\editor.exe`, "record": u.Record("minutes")}},
	})
	u.Submit(map[string]any{"title": "Payroll was encrypted", "severity": "critical"})
	c := u.Report()
	u.Lacks(clientHalf(c), "Payroll", "abroad", "critical", "T1041", "Isolate")
	u.Contains(clientHalf(c), `editor.exe ran on WS01`)
	if q := questions(u, c); q["compromise"].Certainty != answers.Undetermined || q["data"].Certainty != answers.Undetermined ||
		len(c.Indicators) > 0 {
		t.Errorf("an unapproved finding moved the answers: %s", clientHalf(c))
	}
	for line := range strings.Lines(u.Run(0, "report", "c", "--format", "md")) {
		if before, _, found := strings.Cut(line, "Payroll"); found && !strings.HasSuffix(before, "which code has not checked: ") {
			t.Errorf("the title is passed off as more: %s", line)
		}
	}
	u.Review(0, "approve", id)
	c = u.Report()
	if q := questions(u, c); q["compromise"].Certainty != answers.Answered || q["data"].Certainty != answers.Possible {
		t.Errorf("an approved finding does not count: %s", clientHalf(c))
	}
	u.Lacks(clientHalf(c), "abroad")
	if row := c.Timeline[0]; row.Reading != "Payroll was stolen" || row.Examiner != "Examiner" {
		t.Errorf("the approved title is not given as the examiner's: %+v", row)
	}
}

func TestOutputStaysOutOfEvidenceAndCase(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Sysmon("evidence/logs/a.evtx", "WS01", reporttest.Start{`C:\a.exe`, "a"})
	u.Sysmon("loose.evtx", "WS02", reporttest.Start{`C:\b.exe`, "b"})
	u.Run(0, "triage", "evidence", "loose.evtx", "--case", "c")
	u.Must(os.Symlink("evidence/logs", u.Path("link")))
	u.Must(os.Symlink("evidence/logs/a.evtx", u.Path("file-link")))
	for _, path := range []string{
		"evidence/r.md", "link/r.md", "link/../r.md", "file-link", "loose.evtx", "c/ledger.jsonl", "c/report.html", "c/store.db",
		u.Home + "/signing.key",
	} {
		u.Contains(u.Run(2, "report", "c", "--format", "md", "-o", path), "nothing is written there")
		u.Contains(u.Run(2, "export", "c", "--format", "csv", "-o", path), "nothing is written there")
	}
	u.Run(0, "report", "c", "-o", "beside-the-loose-file.md")
	u.Run(0, "report", "c", "-o", "c/report.html")
	u.Contains(u.Run(1, "report", "c", "-o", "nowhere/r.md"), "nowhere")
	u.Contains(u.Run(2, "report", "c", "-o", "r.pdf"), "--format is missing")
	u.Run(0, "verify", "c")

	moved := u
	moved.Folder = u.Folder + "-moved"
	u.Must(os.Rename(u.Folder, moved.Folder))
	moved.Contains(moved.Run(2, "report", "c", "-o", "evidence/r.md"), "inside the evidence")
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		``: "not a JSON report", `{"id":"F-001"}`: "no report_format", `{"report_format":2,"case":7}`: "newer",
		`{"report_format":1,"findings":[null]}`: "null", `{"report_format":1,"incidents":[{"steps":[null]}]}`: "null",
	} {
		if _, err := report.Load(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func TestJSONNamesAreSnakeCase(t *testing.T) {
	var visited []reflect.Type
	var walk func(reflect.Type)
	walk = func(of reflect.Type) {
		for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, of.Kind()) {
			of = of.Elem()
		}
		if of.Kind() != reflect.Struct || slices.Contains(visited, of) ||
			reflect.PointerTo(of).Implements(reflect.TypeFor[json.Marshaler]()) {
			return
		}
		visited = append(visited, of)
		for field := range of.Fields() {
			tag := field.Tag.Get("json")
			if tag == "" && !field.Anonymous && field.IsExported() || tag != strings.ToLower(tag) {
				t.Errorf("%s.%s has no snake_case name", of, field.Name)
			} else if tag != "-" && (field.IsExported() || field.Anonymous) {
				walk(field.Type)
			}
		}
	}
	walk(reflect.TypeFor[report.Contents]())
}
