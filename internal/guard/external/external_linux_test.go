package external_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/guard/external"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
	"github.com/daubert-dfir/daubert/internal/verify"
)

const log = "formats/evtx/Security_short_selected.evtx"

func TestEveryFailureIsAGapWithItsFix(t *testing.T) {
	c, result := triagetest.Case(t, corpus.Path(t, log))
	job := external.Job{Case: c, Sealed: c.OpenEvidence(nil)}
	defer job.Sealed.Close()
	files, programs := []*source.Source{result.Coverage.Sources[0].Source}, t.TempDir()
	t.Setenv("PATH", programs+":/usr/bin:/bin")
	for _, c := range []struct {
		script, want string
		timeout      time.Duration
	}{
		{"echo Traceback >&2; exit 3", "exit code 3: Traceback", 0},
		{"sleep 60", "was stopped", time.Second},
		{": > timeline.csv", "gave no events", 0},
	} {
		must(t, os.WriteFile(filepath.Join(programs, "psteal"), []byte("#!/bin/sh\n"+c.script+"\n"), 0o755))
		job.Timeout = c.timeout
		_, _, err := job.PlasoTimeline(t.Context(), files, "")
		if gap, stated := errors.AsType[*external.Gap](err); !stated || !strings.Contains(gap.Cause, c.want) || gap.Fix == "" {
			t.Errorf("%s: %v", c.script, err)
		}
	}
	_, err := (external.Program{Title: "X", Names: []string{"no-such-program"}, Install: "apt install x"}).Find()
	if err == nil || !strings.Contains(err.Error(), "apt install x") {
		t.Error(err)
	}
}

func triageWithYara(t *testing.T, text string) (*triage.Result, string) {
	corpus.Tool(t, "yara")
	t.Setenv("DAUBERT_HOME", t.TempDir())
	folder, evidence := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "r.yar"), []byte(text), 0o600))
	must(t, os.WriteFile(filepath.Join(evidence, "Security.evtx"), corpus.Read(t, log), 0o600))
	must(t, os.WriteFile(filepath.Join(evidence, "x\nlog [] 1"), []byte("MZ\x90\x00"), 0o600))
	rules, err := external.LoadYara(folder)
	must(t, err)
	options := triage.Options{
		Paths: []string{evidence}, Case: filepath.Join(t.TempDir(), "c"), Progress: source.Quiet{}, Yara: rules,
		IsDemo: func(string) bool { return false }, Rules: func() (triage.Rules, error) { return triagetest.Rules() },
	}
	result, err := triage.Run(t.Context(), options)
	must(t, err)
	return result, options.Case
}

func TestTriageMakesFindingsOfYaraMatches(t *testing.T) {
	result, folder := triageWithYara(t, `rule address { meta: score = 90 strings: $a = "23.94.153.202" wide condition: $a }
		rule program { condition: uint16(0) == 0x5A4D }
		rule nothing { strings: $a = "not in there" condition: $a }`)
	got := map[string]*finding.Finding{}
	for _, f := range result.Findings {
		if strings.HasPrefix(f.Title, "YARA") && f.Status == finding.Inferred {
			got[f.Rules[0].ID+" "+f.Severity] = f
		}
	}
	address, program := got["yara:address high"], got["yara:program medium"]
	if len(got) != 2 || address == nil || program == nil || len(result.Coverage.Problems) > 0 {
		t.Fatal(got, result.Coverage.Problems)
	}
	if !strings.Contains(address.Headline, "23.94.153.202") || program.Records[0].Get("hex") != "4d5a9000" {
		t.Error(address.Headline, program.Headline)
	}
	if result, err := audit.Case(t.Context(), folder, audit.Pins{}, source.Quiet{}); err != nil || !result.Verified {
		t.Fatal(err, result.Failures)
	}
}

func TestRulesThatDoNotCompileAreAGapAndTheCaseCompletes(t *testing.T) {
	result, _ := triageWithYara(t, "rule broken {")
	problems := result.Coverage.Problems
	if len(problems) != 1 || !strings.Contains(problems[0].Cause, "syntax error") || result.Coverage.Sources[0].Records == 0 {
		t.Fatal(problems)
	}
}

func TestRealPlasoOutputAgreesWithOurOwnReading(t *testing.T) {
	psteal, evidence := corpus.Tool(t, "psteal"), t.TempDir()
	must(t, os.WriteFile(filepath.Join(evidence, "Security.evtx"), corpus.Read(t, log), 0o600))
	prefetch := corpus.Read(t, "cases/aptsim-win10/C/Windows/Prefetch/CMD.EXE-0BD30981.pf")
	must(t, os.WriteFile(filepath.Join(evidence, "CMD.EXE-0BD30981.pf"), prefetch, 0o600))
	timeline := filepath.Join(t.TempDir(), "timeline.jsonl")
	run := exec.Command(psteal, "--source", evidence, "--parsers",
		"winevtx,prefetch", "--single_process", "--unattended", "--status_view", "none", "-o", "json_line", "-w", timeline)
	run.Dir = t.TempDir()
	if out, err := run.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	must(t, os.Rename(timeline, filepath.Join(evidence, "timeline.jsonl")))
	c, result := triagetest.Case(t, evidence)
	gate, err := verify.NewGate(c, nil)
	must(t, err)
	defer gate.Close()
	var started *record.Record
	seen := map[bool]map[string]bool{false: {}, true: {}}
	query := casefile.Query{Kinds: []string{"evtx", "prefetch"}}
	must(t, gate.Snapshot().Scan(t.Context(), result.Coverage.Sources, query, func(r *record.Record) error {
		if r.Kind == "prefetch" && r.SecondHand {
			started = r
		}
		if !r.Recovered && (r.Kind == "evtx" || r.Get("last_run") != "") {
			seen[r.SecondHand][strings.Join([]string{
				r.Host, record.FormatTime(r.Time), r.Get("EventRecordID"), r.Get("EventID"),
				r.Get("SourceAddress"), r.Get("SubjectLogonId"), r.Get("path"), r.Get("run_count"),
			}, "|")] = true
		}
		return nil
	}))
	for own := range seen[false] {
		if !seen[true][own] || len(seen[true]) != 8 {
			t.Errorf("Plaso's records lack %s: %v", own, seen[true])
		}
	}
	one := int64(1)
	ran := &finding.Finding{Submission: finding.Submission{Claims: []finding.Claim{
		{Says: "executed", Subject: "CMD.EXE", Record: started.ID()},
		{Says: finding.Counted, Count: &one, Query: &finding.Query{Kind: "prefetch"}},
		{Says: finding.Counted, Count: &one, Query: &finding.Query{Kind: "evtx", Fields: map[string]finding.Quote{"EventID": {"4625"}}}},
	}}}
	must(t, gate.Judge(t.Context(), ran))
	if ran.Status != finding.Inferred || !strings.Contains(ran.Headline, "second-hand") {
		t.Errorf("two readings of one file must be one source, and count once: %s %s %v", ran.Status, ran.Headline, ran.Reasons)
	}

	c, _ = triagetest.Case(t, filepath.Join(evidence, "timeline.jsonl"))
	alone, err := verify.NewGate(c, nil)
	must(t, err)
	defer alone.Close()
	absent := &finding.Finding{Submission: finding.Submission{Claims: []finding.Claim{
		{Says: finding.Absent, Query: &finding.Query{Kind: "evtx", Fields: map[string]finding.Quote{"EventID": {"1102"}}}},
	}}}
	must(t, alone.Judge(t.Context(), absent))
	if absent.Status != finding.Hypothesis || !strings.Contains(strings.Join(absent.Reasons, ""), "may have been filtered") {
		t.Errorf("a table proved an absence: %s %v", absent.Status, absent.Reasons)
	}
}
