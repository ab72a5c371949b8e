package audit_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/report/web"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// In these tests the forger holds the case's own key, so every hash and signature is good.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// intrusion has an incident, and a cleared log that is only a lead.
func intrusion(t *testing.T) *casefile.Case {
	h := scenetest.New(true).Windows("SRV01", "10.1.0.10")
	h.Desktop(scenetest.User("clerk"), "").ClearLog()
	h.Wait(time.Hour)
	h.Guess(30, "Administrator", "203.0.113.9", "-")
	s := h.Desktop(scenetest.Numbered("Administrator", 500), "203.0.113.9")
	s.InstallService("sync", `C:\Users\Public\sync.exe`, "auto")
	s.Explorer.Run("cmd.exe").DumpLSASS()
	c, _ := triagetest.Case(t, h.Write(t))
	return c
}

func copyOf(t *testing.T, c *casefile.Case) *casefile.Case {
	folder := filepath.Join(t.TempDir(), "c")
	check(t, os.CopyFS(folder, os.DirFS(c.Folder)))
	other := must(casefile.Open(folder))
	t.Cleanup(func() { _ = other.Close() })
	return other
}

func titled(c *casefile.Case, part string) *finding.Finding {
	return slice.Find(must(must(c.Snapshot()).Findings()), func(f *finding.Finding) bool { return strings.Contains(f.Title, part) })
}

func verified(t *testing.T, c *casefile.Case, pins audit.Pins) *audit.Result {
	return must(audit.Case(t.Context(), c.Folder, pins, source.Quiet{}))
}

func wantFailure(t *testing.T, name string, result *audit.Result, part string) {
	t.Helper()
	if result.Verified || !strings.Contains(strings.Join(result.Failures, "\n"), part) {
		t.Errorf("%s: want %q, got %q, with the notes %q", name, part, result.Failures, result.Notes)
	}
}

func TestAForgedFindingIsNamedWhateverItsVersion(t *testing.T) {
	original := intrusion(t)
	if result := verified(t, original, audit.Pins{}); !result.Verified || !result.ReportIsPresent {
		t.Fatal(result.Failures, result.Notes)
	}
	for named, forge := range map[string]func(*finding.Finding){
		"statement": func(f *finding.Finding) {
			f.Headline = "The clerk stole the payroll"
			f.Claims[0].Statement = f.Headline
		},
		"host":        func(f *finding.Finding) { f.Host = "DC01" },
		"outcome":     func(f *finding.Finding) { f.Outcome = finding.OutcomeBlocked },
		"accounts":    func(f *finding.Finding) { f.Accounts = []string{"mallory"} },
		"time":        func(f *finding.Finding) { f.Time = f.Time.Add(time.Hour) },
		"copy":        func(f *finding.Finding) { f.Records[0].Fields[0].Text = "forged" },
		"replacement": func(f *finding.Finding) { f.ReplacedBy = "F-001" },
	} {
		for _, gate := range []int{verify.Version, verify.Version - 1} {
			c := copyOf(t, original)
			f := titled(c, "log cleared")
			forge(f)
			f.Gate = gate
			put(c, f)
			if named == "copy" && gate == verify.Version {
				wantFailure(t, named, verified(t, c, audit.Pins{}), "records")
			} else {
				wantFailure(t, named, verified(t, c, audit.Pins{}), named)
			}
		}
	}
	for named, forge := range map[string]func(*finding.Finding){
		"version of the gate, 0":  func(f *finding.Finding) { f.Gate = 0 },
		"version of the gate, 99": func(f *finding.Finding) { f.Gate = 99 },
		"status":                  func(f *finding.Finding) { f.Status = finding.Eliminated },
		"reasons":                 func(f *finding.Finding) { f.Reasons = append(f.Reasons, "the police agree") },
		"indicators":              func(f *finding.Finding) { f.Indicators = []finding.Indicator{{Type: "ip", Value: "192.0.2.1"}} },
	} {
		c := copyOf(t, original)
		f := titled(c, "log cleared")
		forge(f)
		put(c, f)
		wantFailure(t, named, verified(t, c, audit.Pins{}), named)
	}
}

// rewrite makes the ledger and the store anew without the documents that drop picks, and then the trace and the report.
func rewrite(t *testing.T, c *casefile.Case, drop func(ledger.Stored) bool) {
	store := must(sql.Open("sqlite", filepath.Join(c.Folder, casefile.StoreName)))
	defer store.Close()
	var entries []ledger.Entry
	must(c.ReadLedger(func(e ledger.Entry) error {
		entries = append(entries, e)
		return nil
	}))
	key := must(ledger.LoadKey(must(casefile.KeyPath())))
	check(t, errors.Join(os.Remove(filepath.Join(c.Folder, ledger.FileName)), os.Remove(filepath.Join(c.Folder, ledger.CheckpointName))))
	check(t, ledger.Start(c.Folder, key))
	writer := must(ledger.Begin(c.Folder, key))
	for _, e := range entries[1:] {
		// Another entry takes its line, so that the rest keep their numbers.
		if e.Stored != nil && drop(*e.Stored) {
			must(store.Exec(`DELETE FROM documents WHERE seq = ?`, e.Seq))
			e = ledger.Entry{Type: "note"}
		}
		must(writer.Add(e.Type, e.Call, e.Data, e.Stored))
	}
	must(writer.Commit())
	writer.Close()
}

func cover(t *testing.T, c *casefile.Case) {
	check(t, incident.Update(t.Context(), c, nil, ""))
	check(t, web.Renew(t.Context(), c, "test", nil))
}

func TestRerunListsWhatIsMissingChangedOrExtra(t *testing.T) {
	original := intrusion(t)
	if result := verified(t, original, audit.Pins{Rerun: true}); !result.Verified || result.Rerun.Findings < 4 || len(result.Rerun.Doubts) > 0 {
		t.Fatalf("%q %+v", result.Failures, result.Rerun)
	}
	for named, forge := range map[string]func(*casefile.Case, *finding.Finding){
		"missing: the finding, Security log cleared": func(c *casefile.Case, f *finding.Finding) {
			rewrite(t, c, func(s ledger.Stored) bool { return s.Key == f.ID })
		},
		"in its severity": func(c *casefile.Case, f *finding.Finding) {
			f.Severity = "informational"
			put(c, f)
		},
		"extra: finding": func(c *casefile.Case, f *finding.Finding) {
			f.ID, f.Key, f.Rules[0].ID = "", "forged", "forged"
			gate := must(verify.NewGate(c, nil))
			defer gate.Close()
			check(t, gate.Submit(t.Context(), "", f))
		},
	} {
		c := copyOf(t, original)
		forge(c, titled(c, "log cleared"))
		cover(t, c)
		if result := verified(t, c, audit.Pins{}); !result.Verified {
			t.Errorf("%s: the forgery is not a perfect one: %q", named, result.Failures)
		}
		wantFailure(t, named, verified(t, c, audit.Pins{Rerun: true}), named)
	}
}

func TestADroppedFindingOfTheTraceIsNamed(t *testing.T) {
	c := intrusion(t)
	dropped := titled(c, "in the intrusion")
	rewrite(t, c, func(s ledger.Stored) bool { return s.Key == dropped.ID })
	wantFailure(t, "dropped", verified(t, c, audit.Pins{}), "a finding that the case lacks: "+dropped.Title)
}

func TestRerunRepeatsEachTriageWithItsRules(t *testing.T) {
	c, rules := intrusion(t), t.TempDir()
	rule := "title: Own rule\nlevel: high\nlogsource: {product: windows, service: security}\ndetection: {a: {EventID: 4720}, condition: a}\n"
	check(t, os.WriteFile(filepath.Join(rules, "own.yml"), []byte(rule), 0o644))
	h := scenetest.New(false).Windows("WS02", "10.1.0.11")
	h.Desktop(scenetest.User("clerk"), "").Manage(4720, scenetest.User("support"))
	triagetest.Into(t, c.Folder, h.Write(t), rules)
	check(t, os.RemoveAll(rules))
	result := verified(t, c, audit.Pins{Rerun: true})
	if !result.Verified || len(result.Rerun.Doubts) > 0 || !strings.Contains(string(must(json.Marshal(shown(c)))), "Own rule") {
		t.Errorf("%q %+v", result.Failures, result.Rerun)
	}
}

func TestRerunDoesNotCallAnotherReleaseAForger(t *testing.T) {
	result := verified(t, releasedCase(t), audit.Pins{Rerun: true})
	if !result.Verified || !strings.Contains(strings.Join(result.Rerun.Doubts, ";"), "another build") {
		t.Errorf("%q %+v", result.Failures, result.Rerun)
	}
}

func TestOnlyThePresentReportPasses(t *testing.T) {
	original := intrusion(t)
	older := must(original.ReadReport(casefile.ReportName))
	key := must(examiner.Create("Examiner", "correct horse"))
	must(review.Sign(original, key, review.Request{Action: review.Reject, Target: "F-001", Note: "the clerk's own"}))
	if result := verified(t, original, audit.Pins{}); !result.Verified || result.ReportIsPresent {
		t.Errorf("between a review and its report: %q", result.Failures)
	}
	check(t, web.Renew(t.Context(), original, "test", nil))
	present, forged := must(original.ReadReport(casefile.ReportName)), casefile.Page{[]byte("<p>All is well. " + casefile.HeadMark)}
	place := func(c *casefile.Case, name string, content []byte) {
		check(t, os.WriteFile(filepath.Join(c.Folder, name), content, 0o644))
	}
	fixed := func(c *casefile.Case) *casefile.Case { return c.At(must(c.Head()), nil) }
	for named, forge := range map[string]func(*casefile.Case){
		"is an older report": func(c *casefile.Case) { place(c, casefile.ReportName, older) },
		"is missing":         func(c *casefile.Case) { check(t, os.Remove(filepath.Join(c.Folder, casefile.ReportName))) },
		"has been edited": func(c *casefile.Case) {
			place(c, casefile.ReportName, bytes.Replace(present, []byte("sync"), []byte("fine"), 1))
			place(c, casefile.NextReportName, present)
		},
		"it was replaced": func(c *casefile.Case) { must(c.WriteReport("", forged, fixed(c).Written(forged, "html", "test"))) },
		"not the report that the case gives": func(c *casefile.Case) {
			check(t, c.RecordExport(fixed(c).Written(forged, "md", "test")))
			place(c, casefile.ReportName, forged[0])
		},
		"does not say what it was made from": func(c *casefile.Case) {
			must(c.WriteReport("", forged, casefile.WrittenReport{SHA256: forged.Digest()}))
		},
	} {
		c := copyOf(t, original)
		forge(c)
		wantFailure(t, named, verified(t, c, audit.Pins{}), named)
	}
	// A crash between the entry and the renaming.
	c := copyOf(t, original)
	place(c, casefile.ReportName, older)
	place(c, casefile.NextReportName, present)
	result := verified(t, c, audit.Pins{})
	if !result.Verified || !slices.ContainsFunc(result.Notes, func(note string) bool { return strings.Contains(note, "cut short") }) {
		t.Errorf("%s", must(json.Marshal(result)))
	}
}

func TestAReportWrittenWithoutTheEvidenceIsNoForgery(t *testing.T) {
	c := intrusion(t)
	place := c.Evidence[0].Location
	check(t, os.Rename(place, place+"-away"))
	check(t, web.Renew(t.Context(), c, "test", nil))
	check(t, os.Rename(place+"-away", place))
	if result := verified(t, c, audit.Pins{}); !result.Verified || !strings.Contains(strings.Join(result.Notes, ";"), "without some of the evidence") {
		t.Error(result.Failures, result.Notes)
	}
}

func TestAReportIsNoForgeryOnceItsEvidenceLiesElsewhere(t *testing.T) {
	c := intrusion(t)
	name, place := c.Evidence[0].Name, c.Evidence[0].Location
	run := must(must(c.Snapshot()).Runs())[0]
	run.Problems = []evidence.Problem{{Path: "late.zip", Cause: "read " + place + "/late.zip: input/output error"}}
	must(c.Commit("", func(tx *casefile.Tx) error {
		tx.PutRun(run)
		return nil
	}))
	check(t, web.Renew(t.Context(), c, "test", nil))
	if page := must(c.ReadReport(casefile.ReportName)); !bytes.Contains(page, []byte("read "+name+"/late.zip")) {
		t.Fatal("the report does not give the gap under the root's name")
	}
	check(t, os.Rename(place, place+"-moved"))
	check(t, c.Seal("", []*source.Root{{Name: name, Tree: &evidence.Tree{Base: place + "-moved"}}})) // a triage there begins so
	if result := verified(t, c, audit.Pins{}); !result.Verified || !result.ReportIsPresent {
		t.Error(result.Failures, result.Notes)
	}
}

// The first release took a service that starts on demand for one that starts by itself.
func TestAReleasedOverstatementIsShownSoAndKeepsItsReview(t *testing.T) {
	h := scenetest.New(false).Windows("SRV01", "10.1.0.10")
	h.Desktop(scenetest.User("clerk"), "").InstallService("sync", `C:\Users\Public\sync.exe`, "demand")
	c, _ := triagetest.Case(t, h.Write(t))
	isOfService := func(f *finding.Finding) bool { return f.Records[0].Get("EventID") == "7045" }
	r := slice.Find(shown(c), isOfService).Records[0]
	f := &finding.Finding{
		Author: "model", Gate: 1, AsOf: must(c.Head()).Entries, Status: finding.Inferred, Outcome: finding.OutcomeExecuted, Host: r.Host,
		Headline: "sync was set to start by itself on " + r.Host + " (System 7045)", Records: []*record.Record{r},
	}
	judgement := finding.Judgement{Verdict: finding.Supported, Statement: f.Headline}
	f.Claims = []finding.Claim{{Says: "persisted", Subject: "sync", Record: r.ID(), Judgement: judgement}}
	must(c.Commit("", func(tx *casefile.Tx) error {
		f.ID = must(tx.FindingIDs())()
		tx.PutFinding(f, "as the first release stored it")
		return nil
	}))
	must(review.Sign(c, must(examiner.Create("Examiner", "correct horse")), review.Request{Action: review.Reject, Target: f.ID, Note: "ours"}))

	today := slice.Find(shown(c), func(other *finding.Finding) bool { return other.ID == f.ID })
	state := must(review.Load(must(c.Snapshot()), c.ID)).Of(today).State
	if today.Claims[0].Verdict != finding.Overstated || strings.Contains(today.Headline, "by itself") || state != review.Rejected {
		t.Errorf("it is %s, and shown as %q", state, today.Headline)
	}
	result := verified(t, c, audit.Pins{})
	if !result.Verified || !strings.Contains(strings.Join(result.Notes, ";"), "today's gate does not: "+f.ID) {
		t.Error(result.Failures, result.Notes)
	}
}
