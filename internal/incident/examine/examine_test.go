package examine_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/examine"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// desk is an examiner with a case.
type desk struct {
	*testing.T
	c   *casefile.Case
	key *examiner.Key
}

func request(action review.Action, note string, details review.Details, targets ...string) examine.Request {
	return examine.Request{Request: review.Request{Action: action, Note: note, Details: details}, Targets: targets}
}

func (d desk) sign(action review.Action, note string, details review.Details, targets ...string) []*review.Review {
	d.Helper()
	plan, err := examine.Prepare(d.Context(), d.c, nil, request(action, note, details, targets...))
	if err != nil {
		d.Fatal(err)
	}
	return must(plan.Sign(d.Context(), d.key))
}

func (d desk) report() *report.Contents { return must(report.Gather(d.c, "test")) }

func (d desk) verify() {
	d.Helper()
	if result := must(audit.Case(d.Context(), d.c.Folder, audit.Pins{}, source.Quiet{})); !result.Verified {
		d.Error(result.Failures)
	}
}

// record gives the first record of an event that holds text.
func (d desk) record(eventID, text string) (id string) {
	d.Helper()
	snapshot := must(d.c.Snapshot())
	err := snapshot.Scan(d.Context(), must(snapshot.Coverage()).Sources, casefile.Query{AnyOf: []string{text}}, func(r *record.Record) error {
		if id == "" && r.Get("EventID") == eventID {
			id = r.ID()
		}
		return nil
	})
	if err != nil || id == "" {
		d.Fatalf("no event %s holds %s: %v", eventID, text, err)
	}
	return id
}

func (d desk) wantIn(value any, parts ...string) {
	d.Helper()
	text := string(must(json.Marshal(value)))
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.Errorf("%q is missing from %.2000s", part, text)
		}
	}
}

func question(c *report.Contents, id string) answers.Question {
	return c.Questions[slices.IndexFunc(c.Questions, func(q answers.Question) bool { return q.ID == id })]
}

// administered is a host where accounts are made and a service installed, which makes leads and no incident.
func administered(t *testing.T) desk {
	h := scenetest.New(false).Windows("SRV01", "10.1.0.10")
	h.Desktop(scenetest.User("clerk"), "")
	s := h.Desktop(scenetest.Numbered("Administrator", 500), "10.9.0.7")
	s.Manage(4720, scenetest.User("support"))
	h.Wait(time.Hour)
	s.InstallService("sync", `C:\Users\Public\sync.exe`, "auto")
	h.Wait(time.Hour)
	s.ClearLog()
	c, _ := triagetest.Case(t, h.Write(t))
	return desk{t, c, must(examiner.Create("Examiner", "correct horse"))}
}

func TestAnEntryIsOnTheTimelineAndIsNoAnchor(t *testing.T) {
	d := administered(t)
	id := d.sign(review.Add, "", review.Details{Title: "The clerk came in"}, d.record("4624", "clerk"))[0].Target
	if again := d.sign(review.Add, "", review.Details{Title: "The clerk came in"}, d.record("4624", "clerk"))[0].Target; again != id {
		t.Errorf("the same entry is both %s and %s", id, again)
	}
	for range 2 {
		c := d.report()
		if len(c.Incidents) > 0 || len(c.Timeline) != 1 || slices.Contains(c.Pending(), id) {
			t.Fatalf("%d incidents, timeline %+v", len(c.Incidents), c.Timeline)
		}
		d.wantIn(c.Timeline, id, `"reading":"The clerk came in","severity":"informational","examiner":"Examiner"`)
		d.sign(review.Reject, "no", review.Details{}, id)
		d.sign(review.Approve, "", review.Details{}, id)
	}
	d.verify()
}

func TestAMarkIsTracedAndCanBeWithdrawn(t *testing.T) {
	d := administered(t)
	mark := d.sign(review.Intruder, "nobody knows it", review.Details{}, d.record("4624", "10.9.0.7"))[0]
	c := d.report()
	d.wantIn(question(c, "persistence"), "sync", "support")
	if len(c.Incidents) != 1 || !slices.Contains(c.Incidents[0].Anchors, mark.Target) {
		t.Errorf("%+v", c.Incidents)
	}
	// However mild the examiner calls it.
	d.sign(review.Amend, "", review.Details{Severity: "Informational"}, mark.Target)
	d.wantIn(d.report().Timeline, mark.Target, "sync")
	d.sign(review.Withdraw, "the client remembered", review.Details{}, mark.ID)
	if c := d.report(); len(c.Incidents) > 0 {
		t.Errorf("%+v", c.Incidents[0])
	}
	d.verify()
}

func TestTheExaminersWordsReachTheReport(t *testing.T) {
	d := administered(t)
	service := d.record("7045", "sync")
	var id string
	for _, f := range d.report().Findings {
		if f.Cited(service) != nil {
			id = f.ID
		}
	}
	d.sign(review.Amend, "", review.Details{Title: "The vendor's agent"}, id)
	d.sign(review.Amend, "", review.Details{Severity: "low"}, id)
	d.sign(review.Answer, `Only C:\Users\Public\sync.exe was installed.`, review.Details{Cites: []string{id}}, "Summary")
	d.sign(review.Answer, "Nothing was taken.", review.Details{}, "data")
	d.sign(review.Describe, "Example Ltd", review.Details{}, "client")
	d.sign(review.Clock, "against the firewall", review.Details{Offset: "-2m 30s"}, "srv01")
	c := d.report()
	d.wantIn(c.Leads, `"title":"The vendor's agent","host":"SRV01.corp.example","severity":"low","examiner":"Examiner"`)
	d.wantIn(c.ExaminersSummary, "was installed", id, `"examiner":"Examiner"`)
	d.wantIn(question(c, "data").ExaminersAnswer, "Nothing was taken.")
	d.wantIn(c, `"engagement":{"client":"Example Ltd"}`, `"seconds":-150`, "clock of SRV01.corp.example to be 2m30s behind")
	for _, q := range c.Questions {
		if !slices.Contains(review.Questions, q.ID) {
			t.Errorf("an examiner cannot answer %s", q.ID)
		}
	}
	d.verify()

	d.sign(review.Reject, "theirs", review.Details{}, id)
	if c = d.report(); c.ExaminersSummary != nil {
		t.Error("the summary outlives the finding that it cites")
	}
	d.wantIn(c.Warnings, "R-003 (summary) is left out")
}

func TestRanges(t *testing.T) {
	d := administered(t)
	for _, typed := range [][]string{{"F1-F3"}, {"f-001..f-003"}, {"F-001-F-003"}, {"F1-3"}, {"F1,F2,", "F-003", "F2"}} {
		plan := must(examine.Prepare(t.Context(), d.c, nil, request(review.Approve, "", review.Details{}, typed...)))
		if len(plan.Findings) != 3 || plan.Findings[0].ID != "F-001" || plan.Findings[2].ID != "F-003" {
			t.Errorf("%q gives %d findings", typed, len(plan.Findings))
		}
	}
	d.sign(review.Reject, "the client's own work", review.Details{}, "F1-F3")
	if pending := d.report().Pending(); slices.Contains(pending, "F-002") {
		t.Error(pending)
	}
}

func TestBadRequestsStoreNothing(t *testing.T) {
	d := administered(t)
	logon, before := d.record("4624", "clerk"), must(d.c.Head())
	for want, q := range map[string]examine.Request{
		"203.0.113.66":       request(review.Add, "", review.Details{Title: "From 203.0.113.66"}, logon),
		"198.51.100.1":       request(review.Amend, "", review.Details{Title: "From 198.51.100.1"}, "F1"),
		"192.0.2.4":          request(review.Answer, "It was 192.0.2.4.", review.Details{Cites: []string{"F1"}}, "entry"),
		"10.9.0.7":           request(review.Answer, "It was 10.9.0.7.", review.Details{}, "entry"),
		"none of summary":    request(review.Answer, "Yes.", review.Details{}, "why"),
		"does not exist":     request(review.Intruder, "theirs", review.Details{}, logon+"1"),
		"a reason is needed": request(review.Intruder, "", review.Details{}, logon),
		"a title is needed":  request(review.Add, "", review.Details{}, logon),
		"one line":           request(review.Add, "", review.Details{Title: "a\nb"}, logon),
		"not a record's id":  request(review.Add, "", review.Details{Title: "a"}, "F1"),
		"takes findings":     request(review.Approve, "", review.Details{}, logon),
		`"dire"`:             request(review.Amend, "", review.Details{Severity: "dire"}, "F1"),
		"runs backward":      request(review.Approve, "", review.Details{}, "F3-F1"),
		"no finding F-099":   request(review.Approve, "", review.Details{}, "F1-F99"),
		"no finding F-000":   request(review.Approve, "", review.Details{}, "F0"),
		"not a duration":     request(review.Clock, "", review.Details{Offset: "-00:05"}, "SRV01"),
		"WS09":               request(review.Clock, "", review.Details{Offset: "5m"}, "WS09"),
		"nothing to sign":    request(review.Approve, "", review.Details{}),
		"has changed":        {Request: review.Request{Action: review.Approve, Target: "F1"}, Digests: map[string]string{"F-001": "0"}},
	} {
		if _, err := examine.Prepare(t.Context(), d.c, nil, q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if must(d.c.Head()).Head != before.Head {
		t.Error("the ledger has grown")
	}
}

// With no rule to help, one record of the intruder's is enough.
func TestOneMarkTellsTheControllersStory(t *testing.T) {
	evidence := corpus.Path(t, "intrusions", "szechuan-dc", "C")
	t.Setenv("DAUBERT_HOME", t.TempDir())
	key, triaged := must(examiner.Create("Examiner", "correct horse")), filepath.Join(t.TempDir(), "c")
	rules := triage.Rules{Origins: []sigma.Origin{{Name: "idle", Path: ".", FS: fstest.MapFS{"idle.yml": {Data: []byte(
		"title: Idle\nlevel: low\nlogsource: {product: windows, service: system}\ndetection: {a: {EventID: 65000}, condition: a}\n")}}}}}
	rules.Set = must(detect.Load(rules.Origins))
	rules.Engine = rules.Set.Compile()
	must(triage.Run(t.Context(), triage.Options{
		Paths: []string{evidence}, Case: triaged, Version: "test", Progress: source.Quiet{},
		IsDemo: func(string) bool { return false }, Rules: func() (triage.Rules, error) { return rules, nil },
	}))
	for name, marked := range map[string][2]string{"logon": {"4624", "194.61.24.102"}, "service": {"7045", "coreupdater"}} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			if err := os.CopyFS(folder, os.DirFS(triaged)); err != nil {
				t.Fatal(err)
			}
			d := desk{t, must(casefile.Open(folder)), key}
			defer d.c.Close()
			if c := d.report(); len(c.Incidents) > 0 {
				t.Fatalf("there is an incident before the mark: %s", c.Incidents[0].Story)
			}
			d.sign(review.Intruder, "not the client's", review.Details{}, d.record(marked[0], marked[1]))
			c := d.report()
			d.wantIn(question(c, "persistence"), "coreupdater")
			d.wantIn(question(c, "data"), "Szechuan Sauce.txt", "SECRET_beth")
			d.wantIn(question(c, "entry"), "194.61.24.102")
			d.wantIn(c.Indicators, "coreupdater.exe")
			t.Log(c.Summary.Text)
		})
	}
}
