package triage_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// atStep does something as a step of the run starts.
type atStep struct {
	source.Quiet
	step string
	do   func()
}

func (p atStep) Start(step string, _ int64) {
	if step == p.step {
		p.do()
	}
}

// A piece that is still being copied is named by no address.
func TestALaterPieceThatChangesCostsOnlyItsArchive(t *testing.T) {
	log := strings.Repeat("2024-05-06T12:53:20Z web1 sshd[1]: Failed password for root from 203.0.113.1 port 1024 ssh2\n", 30)
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	if err := errors.Join(w.AddFS(fstest.MapFS{"auth.log": {Data: []byte(strings.ReplaceAll(log, "web1", "live"))}}), w.Close()); err != nil {
		t.Fatal(err)
	}
	for _, step := range []string{"Sealing", "Checking claims"} {
		t.Setenv("DAUBERT_HOME", t.TempDir())
		evidence, content := t.TempDir(), packed.String()
		write := func(name, content string) {
			if err := os.WriteFile(filepath.Join(evidence, name), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		write("x.zip.001", content[:60])
		write("x.zip.002", content[60:])
		write("still.log", log)
		result, err := triage.Run(t.Context(), triage.Options{
			Paths: []string{evidence}, Case: filepath.Join(t.TempDir(), "case"), IsDemo: func(string) bool { return false },
			Rules:    func() (triage.Rules, error) { return triagetest.Rules() },
			Progress: atStep{step: step, do: func() { write("x.zip.002", content[60:]+"more") }},
		})
		if err != nil {
			t.Fatalf("%s: %v", step, err)
		}
		lost := len(result.Coverage.Problems) + len(result.Coverage.Lost())
		if lost != 1 || len(result.Findings) == 0 || slices.ContainsFunc(result.Findings, func(f *finding.Finding) bool { return f.Host == "live" }) {
			t.Errorf("%s: %d findings from %+v", step, len(result.Findings), result.Coverage.Files())
		}
	}
}

func TestALogThatGrowsCostsOnlyItself(t *testing.T) {
	guessing := strings.Repeat("2024-05-06T12:53:20Z web1 sshd[1]: Failed password for root from 203.0.113.1 port 1024 ssh2\n", 30) +
		"2024-05-06T12:53:21Z web1 sshd[2]: Accepted password for root from 203.0.113.1 port 1025 ssh2\n"
	for _, step := range []string{"Sealing", "Parsing", "Checking claims"} {
		t.Run(step, func(t *testing.T) {
			t.Setenv("DAUBERT_HOME", t.TempDir())
			evidence, folder := t.TempDir(), filepath.Join(t.TempDir(), "case")
			write := func(name, content string) {
				if err := os.WriteFile(filepath.Join(evidence, name), []byte(content), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			live := strings.ReplaceAll(guessing, " web1 ", " live ")
			write("live.log", live)
			write("still.log", guessing)
			result, err := triage.Run(t.Context(), triage.Options{
				Paths: []string{evidence}, Case: folder, Version: "test", IsDemo: func(string) bool { return false },
				Rules:    func() (triage.Rules, error) { return triagetest.Rules() },
				Progress: atStep{step: step, do: func() { write("live.log", live+live) }},
			})
			if err != nil {
				t.Fatal(err)
			}
			failed := func(f casefile.File) bool { return f.Path == "live.log" && f.Status == source.Failed && f.Records == 0 }
			if !slices.ContainsFunc(result.Coverage.Files(), failed) || len(result.Findings) == 0 {
				t.Fatalf("%d findings from %+v", len(result.Findings), result.Coverage.Files())
			}
			for _, f := range result.Findings {
				if f.Host == "live" || !f.Stands() {
					t.Errorf("%s on %s is %s", f.Title, f.Host, f.Status)
				}
			}
			if text := result.Answers.Questions[0].Answer.Text; !strings.Contains(text, "live.log") {
				t.Errorf("the first answer is %q", text)
			}
			triagetest.Into(t, folder, evidence)
			c, err := casefile.Open(folder)
			if err != nil {
				t.Fatal(err)
			}
			defer c.Close()
			verified(t, c)
		})
	}
}
