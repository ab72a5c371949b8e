package audit_test

import (
	"archive/zip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// releasedCase opens a case of the first release, which is never made again. It holds two collections of one Linux host, each with
// the same 601 commands, and a claim of every form. F-002 counts the commands as 1,202.
func releasedCase(t *testing.T) *casefile.Case { return keptCase(t, "format-1-claims.zip") }

func keptCase(t *testing.T, name string) *casefile.Case {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	folder := t.TempDir()
	archive := must(zip.OpenReader("testdata/" + name))
	if err := errors.Join(os.CopyFS(folder, archive), archive.Close()); err != nil {
		t.Fatal(err)
	}
	c := must(casefile.Open(filepath.Join(folder, "c")))
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func failures(t *testing.T, c *casefile.Case) string {
	return strings.Join(must(audit.Case(t.Context(), c.Folder, audit.Pins{}, source.Quiet{})).Failures, "\n")
}

func stored(c *casefile.Case, id string) *finding.Finding {
	return must(must(c.Snapshot()).Finding(id))
}

func put(c *casefile.Case, f *finding.Finding) {
	must(c.Commit(casefile.NewCall(), func(tx *casefile.Tx) error {
		tx.PutFinding(f, "stored again")
		return nil
	}))
}

func shown(c *casefile.Case) []*finding.Finding { return must(verify.Findings(c, must(c.Snapshot()))) }

func TestReleasedClaimsAreShownAsTodayAndVerify(t *testing.T) {
	c := releasedCase(t)
	before, today := must(c.Head()), shown(c)
	for _, f := range today {
		if claim := f.Claims[0]; verify.IsOlder(f) || f.Stands() != (claim.Established != nil) || claim.Statement != f.Headline {
			t.Errorf("%s: %+v", f.ID, claim.Judgement)
		}
	}
	if e := today[5].Claims[0].Established; e.Says != artifact.LoggedOn || e.Subject != "eve" || e.Host != "web01" || e.Time.Hour() != 22 {
		t.Errorf("%+v", e)
	}
	if !strings.Contains(today[1].Headline, "1,202") || !strings.Contains(today[1].Headline, "counting any copies") {
		t.Error(today[1].Headline)
	}
	if got := failures(t, c); got != "" || must(c.Head()).Head != before.Head {
		t.Errorf("it fails, or reading has changed it: %s", got)
	}
	for _, f := range today {
		put(c, stored(c, f.ID)) // as a change of status would
	}
	if got := failures(t, c); got != "" {
		t.Error(got)
	}
}

// The second gate took "eve, mallory" for one name, and so F-004 for proved, which brought a step into the incident.
// F-005 rests on it, and F-003 is a true absence.
func TestAnAbsenceThatAReleaseMisreadIsNamedAndNoLongerProved(t *testing.T) {
	c := keptCase(t, "format-1-absences.zip")
	today := shown(c)[2:] // after the triage's own
	for i, want := range []finding.Status{finding.Inferred, finding.Hypothesis, finding.Hypothesis} {
		if f := today[i]; f.Status != want || stored(c, f.ID).Status != finding.Inferred {
			t.Errorf("%s is %s: %v", f.ID, f.Status, f.Reasons)
		}
	}
	narrate := func(text string) {
		must(c.Commit(casefile.NewCall(), func(tx *casefile.Tx) error {
			told := []casefile.Sentence{{Text: text, Findings: []string{"F-005"}}}
			tx.PutNarrative(&casefile.Narrative{Author: "model:m", AsOf: tx.Entries(), Gate: verify.Version, Sentences: told})
			return nil
		}))
	}
	narrate("Nobody logged on.")
	result := must(audit.Case(t.Context(), c.Folder, audit.Pins{}, source.Quiet{}))
	if len(result.Failures) > 0 || !strings.Contains(strings.Join(result.Notes, ";"), "today's gate does not: F-004") {
		t.Errorf("%q %q", result.Failures, result.Notes)
	}
	narrate("They came from 203.0.113.9.")
	if got := failures(t, c); !strings.Contains(got, "sentence 1 of the narrative") {
		t.Errorf("a false sentence passes beside a weakened finding: %q", got)
	}
	forged := stored(c, "F-003")
	forged.Headline = "Nobody logged on"
	put(c, forged)
	if got := failures(t, c); !strings.Contains(got, "F-003 is not what the evidence gives, in its headline") {
		t.Error(got)
	}
}

func TestAReleasedFindingIsShownAsTodayWithoutItsEvidence(t *testing.T) {
	c := releasedCase(t)
	for _, root := range c.Evidence {
		if err := os.RemoveAll(must(c.Locate(root, nil))); err != nil {
			t.Fatal(err)
		}
	}
	today := shown(c)
	if logon := today[5]; logon.Gate != verify.Version || !logon.Stands() {
		t.Errorf("%+v", logon)
	}
	if count := today[1]; !strings.Contains(strings.Join(count.Reasons, ";"), "cannot without the evidence") {
		t.Error(count.Reasons)
	}
}

func TestAForgeryInTheFirstReleasesFormIsNamed(t *testing.T) {
	reword := func(old, new string) func(*finding.Finding) {
		return func(f *finding.Finding) {
			f.Headline = strings.Replace(f.Headline, old, new, 1)
			f.Claims[0].Statement = f.Headline
		}
	}
	for name, test := range map[string]struct {
		id, named string
		forge     func(*finding.Finding)
	}{
		"time":     {"F-006", "claim 1's statement", reword("22:00", "23:00")},
		"subject":  {"F-006", "claim 1's statement", reword("eve", "root")},
		"verb":     {"F-006", "claim 1's statement", reword("logged on to", "stole the payroll from")},
		"addition": {"F-006", "claim 1's statement", reword(" (syslog)", ", as she admits (syslog)")},
		"count":    {"F-002", "claim 1's statement", reword("1,202", "9,202")},
		"count and claim": {"F-002", "claim 1's verdict", func(f *finding.Finding) {
			reword("1,202", "9,202")(f)
			*f.Claims[0].Count = 9202
		}},
		"host":     {"F-006", "host", func(f *finding.Finding) { f.Host = "DC01" }},
		"outcome":  {"F-006", "outcome", func(f *finding.Finding) { f.Outcome = finding.OutcomeBlocked }},
		"accounts": {"F-006", "accounts", func(f *finding.Finding) { f.Accounts = []string{"mallory"} }},
		"status":   {"F-006", "status", func(f *finding.Finding) { f.Status = finding.Confirmed }},
	} {
		c := releasedCase(t)
		f := stored(c, test.id)
		test.forge(f)
		put(c, f)
		if got := failures(t, c); !strings.Contains(got, "finding "+test.id) || !strings.Contains(got, test.named) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestNewCountsLeaveCopiesOut(t *testing.T) {
	c := releasedCase(t)
	gate := must(verify.NewGate(c, nil))
	defer gate.Close()
	for count, want := range map[int64]finding.Status{601: finding.Inferred, 1202: finding.Eliminated} {
		f := &finding.Finding{Submission: stored(c, "F-002").Submission}
		f.Claims[0].Count = &count
		if err := errors.Join(f.Normalise(), gate.Submit(t.Context(), casefile.NewCall(), f)); err != nil || f.Status != want {
			t.Errorf("a count of %d is %s: %v", count, f.Status, err)
		}
	}
	if got := failures(t, c); got != "" {
		t.Error(got)
	}
}

// Its second SSH logon is a connection, where today's tracer gives a logon.
func TestAnEarlierTracersIncidentsAreHeldToWhatItWouldGive(t *testing.T) {
	c := keptCase(t, "format-1-ssh.zip")
	if found := failures(t, c); found != "" {
		t.Fatal(found)
	}
	trace := must(incident.Stored(must(c.Snapshot())))
	trace.Revision = 1
	if found := must(incident.Check(t.Context(), c, must(c.Snapshot()), trace)); len(found) == 0 {
		t.Error("it passes for today's trace too")
	}
	check(t, incident.Update(t.Context(), c, nil, ""))
	if trace := must(incident.Stored(must(c.Snapshot()))); trace.Revision == 0 || trace.Steps[len(trace.Steps)-2].Action != event.Logon {
		t.Errorf("it was not traced anew: %+v", trace)
	}
}
