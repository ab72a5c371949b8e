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
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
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
func releasedCase(t *testing.T) *casefile.Case {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	folder := t.TempDir()
	archive := must(zip.OpenReader("testdata/format-1-claims.zip"))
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

func TestReleasedClaimsGetTheirDataAndVerify(t *testing.T) {
	c := releasedCase(t)
	for _, f := range must(must(c.Snapshot()).Findings()) {
		if claim := f.Claims[0]; f.Stands() != (claim.Established != nil) || claim.Brief() != f.Headline {
			t.Errorf("%s: %+v", f.ID, claim.Judgement)
		}
		put(c, f) // as a change of status would
	}
	e := stored(c, "F-006").Claims[0].Established
	if e.Says != artifact.LoggedOn || e.Subject != "eve" || e.Host != "web01" || e.Time.Hour() != 22 || e.Label != "syslog" {
		t.Errorf("%+v", e)
	}
	if got := failures(t, c); got != "" {
		t.Error(got)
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

func TestAFalseStatementIsNamed(t *testing.T) {
	for name, forge := range map[string]func(*finding.Claim){
		"data": func(claim *finding.Claim) { claim.Established.Subject = "root" },
		"sentence without data": func(claim *finding.Claim) {
			claim.Established, claim.Statement = nil, strings.Replace(claim.Statement, "22:00", "23:00", 1)
		},
	} {
		c := releasedCase(t)
		f := stored(c, "F-006")
		f.Gate = verify.Version
		forge(&f.Claims[0])
		put(c, f)
		if got := failures(t, c); !strings.Contains(got, "F-006, claim 1: its statement") {
			t.Errorf("%s: %q", name, got)
		}
	}
}
