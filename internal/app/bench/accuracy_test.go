package bench_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/app/bench"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func attackedTruth(t *testing.T) *bench.Truth {
	truth, err := bench.ReadTruth(corpus.Path(t, "cases/aptsim-win10/truth.yaml"), "testdata/aptsim-unsupported.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return truth
}

func atLeast(level string, findings []*finding.Finding) []*finding.Finding {
	return slice.Filter(findings, func(f *finding.Finding) bool { return f.Stands() && severity.Rank(f.Severity) >= severity.Rank(level) })
}

// The truth file calls this write executed. Defender removed it within a minute, which Daubert calls blocked.
const undoneByDefender = "A27"

func TestAttackedHost(t *testing.T) {
	truth := attackedTruth(t)
	_, result := triagetest.Case(t, corpus.Path(t, "cases/aptsim-win10"))
	score := truth.Score("aptsim", result.Findings).GateOn
	t.Logf("%d of %d actions; %d medium or above, %d about the attack; %d confirmed",
		len(score.Found), len(truth.Actions), score.Serious, score.AboutAttack, score.Confirmed)
	if len(result.Coverage.Hosts) != 1 || len(score.Found) < 25 || score.Serious > 60 || score.Precision < 0.9 || score.Confirmed < 8 ||
		len(score.False) > 0 {
		t.Errorf("%d hosts, %+v", len(result.Coverage.Hosts), score)
	}
	for _, f := range result.Findings {
		if !f.Stands() {
			t.Errorf("a rule's own finding is %s: %s %v", f.Status, f.Title, f.Reasons)
		}
	}
	for _, a := range truth.Actions {
		i := slices.IndexFunc(result.Findings, func(f *finding.Finding) bool { return f.ID == score.Found[a.ID] })
		if i >= 0 && (a.Outcome == "blocked" || a.Outcome == "dropped") && result.Findings[i].Outcome == "executed" {
			t.Errorf("%s was %s, and %s says executed", a.ID, a.Outcome, result.Findings[i].Title)
		} else if i >= 0 && a.Outcome == "executed" && result.Findings[i].Outcome == "blocked" && a.ID != undoneByDefender {
			t.Errorf("%s worked, and %s says blocked", a.ID, result.Findings[i].Title)
		}
	}
}

func TestCleanHost(t *testing.T) {
	for _, added := range [][]string{nil, {corpus.Path(t, "sigma")}} {
		_, result := triagetest.Case(t, corpus.Path(t, "cases/clean-win10"), added...)
		medium := atLeast("medium", result.Findings)
		t.Logf("with %d more folders of rules: %d medium or above", len(added), len(medium))
		if len(atLeast("high", medium)) > 0 || added == nil && len(medium) > 5 {
			for _, f := range medium {
				t.Errorf("%s: %s: %s", f.Severity, f.Title, f.Headline)
			}
		}
	}
}

func TestAttackLogsAloneUnderANeutralName(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	logs := corpus.Files(t, "attacks", ".evtx")
	caught := func(log string, added ...string) bool {
		folder := t.TempDir()
		content, err := os.ReadFile(log)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, "log.evtx"), content, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(folder)
		result := triagetest.Into(t, filepath.Join(folder, "case"), filepath.Join(folder, "log.evtx"), added...)
		for _, f := range result.Findings {
			if !f.Stands() {
				t.Errorf("%s: a rule's own finding is %s: %s %v", log, f.Status, f.Title, f.Reasons)
			}
		}
		return len(atLeast("medium", result.Findings)) > 0
	}
	builtin, withSigma := 0, 0
	for _, log := range logs {
		if caught(log) {
			builtin++
		}
		if caught(log, corpus.Path(t, "sigma")) {
			withSigma++
		}
	}
	t.Logf("of %d logs: %d with the built-in rules, %d with SigmaHQ's added", len(logs), builtin, withSigma)
	if 100*builtin < 70*len(logs) || 100*withSigma < 85*len(logs) {
		t.Error("want 70% and 85%")
	}
}
