package bench_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/app/bench"
	"github.com/daubert-dfir/daubert/internal/base/attack"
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

// technique drops the sub-technique, which most of the logs' labels lack.
func technique(id string) string {
	parent, _, _ := strings.Cut(attack.Current(id), ".")
	return parent
}

func TestAttackLogsAloneUnderANeutralName(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	named := func(log map[string]string, added ...string) bool {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "log.evtx"), corpus.Read(t, "attacks", log["path"]), 0o644); err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(folder)
		result := triagetest.Into(t, filepath.Join(folder, "case"), filepath.Join(folder, "log.evtx"), added...)
		for _, f := range result.Findings {
			if !f.Stands() {
				t.Errorf("%s: a rule's own finding is %s: %s %v", log["path"], f.Status, f.Title, f.Reasons)
			}
		}
		return slices.ContainsFunc(atLeast("medium", result.Findings), func(f *finding.Finding) bool {
			return slices.ContainsFunc(f.Techniques, func(id string) bool { return technique(id) == technique(log["technique"]) })
		})
	}
	labelled, builtin, withSigma := 0, 0, 0
	// A log with no technique cannot be credited, but its findings must still stand.
	for _, log := range corpus.Table(t, "attacks", "labels.tsv") {
		if log["technique"] != "" {
			labelled++
		}
		if named(log) {
			builtin++
		}
		if named(log, corpus.Path(t, "sigma")) {
			withSigma++
		}
	}
	t.Logf("of %d logs with a technique: %d with the built-in rules, %d with SigmaHQ's added", labelled, builtin, withSigma)
	if 100*builtin < 65*labelled || 100*withSigma < 65*labelled {
		t.Error("want 65% of each")
	}
}
