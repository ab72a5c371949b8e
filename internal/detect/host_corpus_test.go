package detect_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func loadRules(t *testing.T, folders ...string) *sigma.Set {
	t.Helper()
	set, err := detect.Load(ruleOrigins(t, folders))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func ruleOrigins(t *testing.T, folders []string) []sigma.Origin {
	origins := []sigma.Origin{detect.Builtin}
	for _, folder := range folders {
		origin, err := detect.Folder(folder)
		if err != nil {
			t.Fatal(err)
		}
		origins = append(origins, origin)
	}
	return origins
}

func findingsIn(t *testing.T, paths []string, ruleFolders ...string) []*finding.Finding {
	t.Helper()
	t.Setenv("DAUBERT_HOME", t.TempDir())
	set := loadRules(t, ruleFolders...)
	result, err := triage.Run(t.Context(), triage.Options{
		Paths: paths, Case: filepath.Join(t.TempDir(), "case"), IsDemo: func(string) bool { return false }, Progress: source.Quiet{},
		Rules: func() (triage.Rules, error) {
			return triage.Rules{Origins: ruleOrigins(t, ruleFolders), Set: set, Engine: set.Compile()}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(result.Findings, func(f *finding.Finding) bool {
		return !f.Stands() || severity.Rank(f.Severity) < severity.Rank("medium")
	})
}

func withoutEventLogs(t *testing.T, name string) []string {
	folder := filepath.Join(t.TempDir(), name)
	if err := os.CopyFS(folder, os.DirFS(corpus.Path(t, "cases", name))); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Join(folder, "C/Windows/System32/winevt")); err != nil {
		t.Fatal(err)
	}
	return []string{folder}
}

func TestAttackedHostTellsItsStoryWithoutEventLogs(t *testing.T) {
	var quoted []string
	for _, f := range findingsIn(t, withoutEventLogs(t, "aptsim-win10")) {
		for _, claim := range f.Claims {
			text := claim.Subject
			for _, quote := range claim.Fields {
				text += " " + strings.Join(quote, " ")
			}
			quoted = append(quoted, strings.ToLower(text))
			subject := strings.ToLower(claim.Subject)
			neverRan := strings.HasSuffix(subject, "mim.exe") || strings.HasSuffix(subject, "xcmd.exe")
			if claim.Says == "executed" && neverRan {
				t.Errorf("%s says that %s ran, and it never did", f.ID, claim.Subject)
			}
		}
	}
	cited := func(part string) bool {
		return slices.ContainsFunc(quoted, func(text string) bool { return strings.Contains(text, part) })
	}
	// By their ids in the case's truth.yaml.
	for action, indicator := range map[string]string{
		"A03": `windows defender\exclusions\paths`, "A05": "psexesvc", "A09": `\nc.ps1`, "A10": "procdump64.exe", "A11": "mimikatz-1.bat",
		"A15": `\users\public\svchost.exe`, "A16": "possiblehostsfilehijack", "A17": "certutil.exe -urlcache", "A20": "nbtscan.exe",
		"A21": "systeminfo.exe",
		"A22": `\xcmd.exe`, "A23": "at 13:00", "A25": "schtasks-backdoor.ps1", "A26": `\gameover`, "A27": `options\sethc.exe`,
		"A28": "userinitmprlogonscript", "A29": `\b.jsp`, "A30": "killprocess",
	} {
		if !cited(indicator) {
			t.Errorf("%s: no finding of medium or more quotes %q", action, indicator)
		}
	}
	for _, benign := range []string{"ninite", "onedrive", "kape", "sysmon64", "everything", "vcredist"} {
		if cited(benign) {
			t.Errorf("a finding of medium or more quotes %s", benign)
		}
	}
}

func TestCleanHostsArtifactsAreQuiet(t *testing.T) {
	for _, f := range findingsIn(t, withoutEventLogs(t, "clean-win10"), corpus.Path(t, "sigma", "rules")) {
		t.Errorf("%s %q: %s", f.Severity, f.Title, f.Headline)
	}
}

func TestSampleFilesRaiseOnlyWhatIsInThem(t *testing.T) {
	var paths, titles []string
	for _, kind := range strings.Fields("browser jumplist linux lnk mft prefetch recyclebin registry srum tasks usn") {
		paths = append(paths, corpus.Path(t, "formats", kind))
	}
	for _, f := range findingsIn(t, paths) {
		titles = append(titles, f.Title)
	}
	for _, title := range titles {
		if !slices.Contains([]string{
			"Clear-text password caching switched on", "Security log is stopped by the MiniNt key",
			"Service of a remote execution tool left behind",
			"File with a system program's name lay in the wrong folder", "Program with a one-letter name lay in a temporary folder",
			"Scheduled task holds an attacker's command", "Password guessing over SSH", "SSH logon succeeded after password guessing",
		}, title) {
			t.Errorf("unexpected: %q", title)
		}
	}
	if len(titles) < 5 {
		t.Errorf("only %q", titles)
	}
}
