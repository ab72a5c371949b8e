package external_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func TestKAPEModuleOutputIsOneHostWhoseTablesCorroborateEachOther(t *testing.T) {
	evidence := t.TempDir()
	for _, name := range []string{"EventLogs/evtxecmd.csv", "EventLogs/hayabusa.csv", "FileSystem/mftecmd.csv", "ProgramExecution/pecmd.csv"} {
		content, err := os.ReadFile(filepath.Join("../../artifact/testdata/imports", filepath.Base(name)))
		must(t, err)
		must(t, os.MkdirAll(filepath.Join(evidence, filepath.Dir(name)), 0o700))
		must(t, os.WriteFile(filepath.Join(evidence, name), content, 0o600))
	}
	c, result := triagetest.Case(t, evidence)
	if hosts := result.Coverage.Hosts; len(hosts) != 1 || hosts[0].Name != "WS07" || !slices.Contains(hosts[0].Missing, "Security log") {
		t.Fatalf("%+v", hosts)
	}
	i := slices.IndexFunc(result.Findings, func(f *finding.Finding) bool { return f.Severity == "high" })
	if i < 0 || result.Findings[i].Status != finding.Confirmed || len(result.Findings[i].Claims[0].Corroborators) != 1 {
		t.Fatalf("Prefetch must confirm the process event, and Hayabusa's copy of it must not: %+v", result.Findings)
	}
	if result, err := audit.Case(t.Context(), c.Folder, audit.Pins{}, source.Quiet{}); err != nil || !result.Verified {
		t.Fatal(err, result.Failures)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
