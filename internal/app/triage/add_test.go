package triage_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// launch is a program that starts so many seconds into the day.
type launch struct {
	second  int
	command string
}

func sysmon(host string, launches ...launch) []byte {
	var drafts []evtx.Draft
	for _, l := range launches {
		image, _, _ := strings.Cut(l.command, " ")
		drafts = append(drafts, evtx.Draft{
			Time: time.Date(2024, 5, 17, 0, 0, l.second, 0, time.UTC), Provider: "Microsoft-Windows-Sysmon",
			Channel:  "Microsoft-Windows-Sysmon/Operational",
			Computer: host, EventID: 1, Level: 4,
			Data: []evtx.Data{{Name: "ProcessId", Value: 1000 + 4*l.second}, {Name: "Image", Value: `C:\Tools\` + image},
				{Name: "CommandLine", Value: l.command}},
		})
	}
	var log bytes.Buffer
	if err := evtx.Write(&log, drafts); err != nil {
		panic(err)
	}
	return log.Bytes()
}

func rule(title, level, program string) []byte {
	return fmt.Appendf(nil, "title: %s\nname: %s\nlevel: %s\nlogsource: {product: windows, category: process_creation}\n"+
		"detection: {it: {Image|endswith: '%s'}, condition: it}\n", title, title, level, program)
}

type desk struct{ reporttest.User }

func newDesk(t *testing.T) desk {
	t.Parallel()
	d := desk{reporttest.NewUser(t)}
	d.Write("rules/odd.yml", rule("Odd", "medium", "odd.exe"))
	return d
}

func (d desk) triage(code int, arguments ...string) string {
	d.Helper()
	return d.Run(code, append([]string{"triage", "--case", "c", "--no-builtin-rules", "--rules", "rules"}, arguments...)...)
}

// want compares each finding's id, host, title, number of claims and review.
func (d desk) want(lines ...string) {
	d.Helper()
	var got []string
	c := d.Report()
	for _, f := range c.Findings {
		got = append(got, fmt.Sprint(f.ID, " ", f.Host, " ", f.Title, " ", len(f.Claims), " ", c.Assessments[f.ID].Review.State))
	}
	if !slices.Equal(got, lines) {
		d.Errorf("the findings are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
	d.Contains(d.Run(0, "verify", "c"), "Verified")
}

func (d desk) entries(entryType string) int {
	return strings.Count(d.Read("c/ledger.jsonl"), `"type":"`+entryType+`"`)
}

func TestOnlyNewFilesAreParsedAndIDsStay(t *testing.T) {
	d := newDesk(t)
	d.Write("pile/ws02/late.evtx", sysmon("WS02", launch{100, "odd.exe b"}))
	d.triage(0, "pile")
	// An archived log starts the same run of commands earlier, and a new host sorts first.
	d.Write("pile/ws02/archive.evtx", sysmon("WS02", launch{70, "odd.exe a"}))
	d.Write("pile/ws01/a.evtx", sysmon("WS01", launch{5, "odd.exe"}))
	d.Contains(d.triage(0, "pile"), "already had 1 of these files")
	d.want("F-001 WS02 Odd 2 unreviewed", "F-002 WS01 Odd 1 unreviewed")
	judged := d.entries("host.judged")
	d.triage(0, "pile")
	if d.entries(casefile.TypeParsed) != 3 || d.entries("host.judged") != judged {
		t.Error("work was done again")
	}
	d.Write("pile/ws01/a.evtx", sysmon("WS01", launch{5, "odd.exe"}, launch{6, "odd.exe"}))
	d.Contains(d.triage(4, "pile"), "has changed", "put it in a new folder")
}

func TestADecisionStaysAndHidesNothingNew(t *testing.T) {
	d := newDesk(t)
	d.Write("one/a.evtx", sysmon("WS01", launch{100, "odd.exe --backup"}))
	d.triage(0, "one")
	d.Review(0, "reject", "F-001", "-m", "the nightly backup")
	d.Write("two/a.evtx", sysmon("WS01", launch{90, "odd.exe --backup"}))
	d.triage(0, "two")
	d.want("F-001 WS01 Odd 1 rejected")

	d.Write("three/a.evtx", sysmon("WS01", launch{101, "odd.exe --steal"}))
	for range 2 {
		d.triage(0, "three")
		d.want("F-001 WS01 Odd 1 rejected", "F-002 WS01 Odd 1 unreviewed")
	}
	d.Contains(d.Run(0, "findings", "c", "F-002"), "--steal")
	d.Review(0, "approve", "F-002")
	d.Write("four/a.evtx", sysmon("WS01", launch{110, "odd.exe --wipe"}))
	d.triage(0, "four")
	d.want("F-001 WS01 Odd 1 rejected", "F-002 WS01 Odd 1 approved", "F-003 WS01 Odd 1 unreviewed")

	d.Write("rules/severe.yml", rule("Severe", "critical", "odd.exe"))
	d.triage(0)
	c := d.Report()
	if last := c.Findings[len(c.Findings)-1]; last.Title != "Severe" || c.Assessments[last.ID].Review.State != review.Unreviewed ||
		c.Assessments["F-001"].Review.State != review.Rejected || c.Assessments["F-002"].Review.State != review.Approved {
		t.Errorf("a more severe rule gave %q, or undid a review: %+v", last.Title, c.Assessments)
	}
}

func TestARejectionHidesNoMatchBeyondThoseCited(t *testing.T) {
	d := newDesk(t)
	var routine []launch
	for i := range 30 {
		routine = append(routine, launch{i, fmt.Sprint("odd.exe --backup ", i)})
	}
	d.Write("one/a.evtx", sysmon("WS01", routine...))
	d.triage(0, "one")
	d.Review(0, "reject", "F-001", "-m", "the nightly backup")
	d.Write("copy/again/a.evtx", sysmon("WS01", routine...))
	d.triage(0, "copy")
	d.want("F-001 WS01 Odd 30 rejected")
	d.Write("grown/a.evtx", sysmon("WS01", append(routine, launch{40, "odd.exe --steal"})...))
	d.triage(0, "grown")
	d.want("F-001 WS01 Odd 30 rejected", "F-002 WS01 Odd 1 unreviewed")
	d.Contains(d.Run(0, "findings", "c", "F-002"), "--steal")
}

func TestWhatFollowsADecisionHasItsOwnTitle(t *testing.T) {
	d := newDesk(t)
	const tags = "tags: [attack.t1059]\n"
	d.Write("rules/odd.yml", append(rule("Odd", "medium", "odd.exe"), tags...))
	d.Write("rules/severe.yml", append(rule("Severe", "high", "severe.exe"), tags...))
	d.Write("one/a.evtx", sysmon("WS01", launch{100, "severe.exe"}))
	d.triage(0, "one")
	d.Review(0, "approve", "F-001")
	d.Write("two/a.evtx", sysmon("WS01", launch{105, "odd.exe"}))
	d.triage(0, "two")
	d.Review(0, "reject", "F-002", "-m", "the nightly backup")
	d.Write("three/a.evtx", sysmon("WS01", launch{9000, "idle.exe"}))
	d.triage(0, "three")
	d.want("F-001 WS01 Severe 1 approved", "F-002 WS01 Odd 1 rejected")
}

func TestAnAbsenceFallsWhenTheRecordArrives(t *testing.T) {
	d := newDesk(t)
	d.Write("one/a.evtx", sysmon("WS01", launch{10, "a.exe"}, launch{900, "b.exe"}))
	d.triage(0, "one")
	deny := func(claim map[string]any, program string, premises ...string) {
		claim["query"] = map[string]any{
			"kind": "evtx", "fields": map[string]any{
				"Channel": "Microsoft-Windows-Sysmon/Operational", "EventID": "1", "CommandLine": program,
			},
		}
		d.Submit(map[string]any{
			"title": "Never ran", "severity": "low", "premises": premises,
			"claims": []any{claim},
		})
	}
	absent := func(program string, premises ...string) { deny(map[string]any{"says": "absent"}, program, premises...) }
	absent("loot.exe")
	absent("other.exe")
	absent("third.exe", "F-001")
	deny(map[string]any{"says": "counted", "count": 0}, "loot.exe")
	absent("steal.exe, loot.exe")
	stand := func(want ...bool) {
		t.Helper()
		for i, f := range d.Report().Findings {
			if f.Stands() != want[i] {
				t.Errorf("%s is %s: %s", f.ID, f.Status, f.Headline)
			}
		}
		d.Contains(d.Run(0, "verify", "c"), "Verified")
	}
	stand(true, true, true, true, true)
	d.Write("two/a.evtx", sysmon("WS01", launch{500, "loot.exe"}))
	d.triage(0, "two")
	stand(false, true, false, false, false)
}

func TestNewRulesRunOnTheStoredRecords(t *testing.T) {
	d := newDesk(t)
	d.Write("one/a.evtx", sysmon("WS01", launch{1, "odd.exe"}, launch{5000, "other.exe"}))
	d.Write("two/a.evtx", sysmon("WS02", launch{1, "other.exe"}))
	d.triage(0, "one")
	d.Write("rules/other.yml", rule("Other", "medium", "other.exe"))
	d.Write("rules/severe.yml", rule("Severe", "high", "odd.exe"))
	d.Contains(d.triage(0, "two"), "1 earlier host come from other rules")
	d.want("F-001 WS01 Odd 1 unreviewed", "F-002 WS02 Other 1 unreviewed")

	d.Must(os.Rename(d.Path("one"), d.Path("moved")))
	d.Contains(d.triage(3), "WS01: the evidence one cannot be found, so its findings are as they were", "--evidence")
	d.Lacks(d.triage(0, "--evidence", "moved"), "other rules")
	d.Must(os.Rename(d.Path("moved"), d.Path("one")))
	d.want("F-001 WS01 Severe 1 unreviewed", "F-002 WS02 Other 1 unreviewed", "F-003 WS01 Other 1 unreviewed")
	if d.entries(casefile.TypeParsed) != 2 {
		t.Error("a file was parsed again")
	}
	d.Contains(d.Run(0, "triage", "--case", "c", "--forget-rules"), "also had the rules rules")
	d.Contains(d.Run(2, "triage", "--case", "none"), "PATH... is missing")
}

func TestAHostGrowsWhileItsFirstDiskIsUnplugged(t *testing.T) {
	d := newDesk(t)
	d.Write("one/a.evtx", sysmon("WS01", launch{1, "odd.exe a"}))
	d.Write("two/b.evtx", sysmon("WS01", launch{9000, "odd.exe b"}))
	d.triage(0, "one")
	d.Must(os.Rename(d.Path("one"), d.Path("away")))
	d.Contains(d.triage(0, "two"), "the evidence one cannot be found, so its findings were made from the rest")
	d.Must(os.Rename(d.Path("away"), d.Path("one")))
	d.triage(0)
	d.want("F-001 WS01 Odd 1 unreviewed", "F-002 WS01 Odd 1 unreviewed")
}

func TestAFindingKeepsTheClaimsWhoseEvidenceIsAway(t *testing.T) {
	d := newDesk(t)
	d.Write("one/a.evtx", sysmon("WS01", launch{1, "odd.exe a"}))
	d.Write("two/b.evtx", sysmon("WS01", launch{40, "odd.exe b"}))
	d.triage(0, "one", "two")
	d.Must(os.Rename(d.Path("two"), d.Path("away")))
	d.Contains(d.triage(0), "the evidence two cannot be found")
	d.Must(os.Rename(d.Path("away"), d.Path("two")))
	d.want("F-001 WS01 Odd 2 unreviewed")
}

func TestACorrelationSpansHostsThatCameApart(t *testing.T) {
	d := newDesk(t)
	d.Write("rules/spread.yml",
		[]byte("title: Spread\nlevel: high\ncorrelation: {type: value_count, rules: [Odd], group-by: [CommandLine], "+
			"timespan: 1h, condition: {field: Computer, gte: 3}}\n"))
	for i, host := range []string{"WS01", "WS02", "WS03"} {
		d.Write(host+"/a.evtx", sysmon(host, launch{60 * i, "odd.exe"}))
		d.triage(0, host)
		if i == 1 {
			d.want()
		}
	}
	d.want("F-001 WS01 Spread 3 unreviewed")
	judged := d.entries(casefile.TypeStatus)
	d.triage(0)
	if d.entries(casefile.TypeStatus) != judged {
		t.Error("the finding changed with nothing new")
	}
}

// said is what findings say, without their ids and dates.
func said(t *testing.T, findings []*finding.Finding) (all []string) {
	for _, f := range findings {
		text, err := json.Marshal([]any{f.Host, f.Status, f.Submission, f.Detection})
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, string(text))
	}
	slices.Sort(all)
	return all
}

func TestStoredRecordsMatchAsTheEvidenceDoes(t *testing.T) {
	evidence, sigmaHQ := corpus.Path(t, "attacks"), corpus.Path(t, "sigma", "rules", "windows")
	logs := corpus.Files(t, "attacks", ".evtx")
	random, some := rand.New(rand.NewPCG(1, 2)), filepath.Join(t.TempDir(), "some")
	for _, i := range random.Perm(len(logs))[:25] {
		content, err := os.ReadFile(logs[i])
		name := filepath.Join(some, fmt.Sprint(i), "log.evtx")
		if err != nil || os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, content, 0o644) != nil {
			t.Fatalf("copying from %s: %v", evidence, err)
		}
	}
	_, fresh := triagetest.Case(t, some, sigmaHQ)
	c, first := triagetest.Case(t, some)
	again := triagetest.Into(t, c.Folder, some, sigmaHQ)
	got := said(t, again.Findings)
	for _, want := range said(t, fresh.Findings) {
		if !slices.Contains(got, want) {
			t.Errorf("rules on stored records did not give %.300s", want)
		}
	}
	if again.Parsed != 0 || len(fresh.Findings) <= len(first.Findings) {
		t.Errorf("%d files were parsed again; %d findings became %d", again.Parsed, len(first.Findings), len(fresh.Findings))
	}
	for i, f := range first.Findings {
		if now := again.Findings[i]; now.ID != f.ID || now.Host != f.Host {
			t.Errorf("%s was about %s, and is about %s", f.ID, f.Host, now.Host)
		}
	}
	t.Logf("%d findings, then %d; a new case has %d", len(first.Findings), len(again.Findings), len(fresh.Findings))
}
