//go:build unix

package rawfile_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/query/rawfile"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
	"github.com/daubert-dfir/daubert/internal/verify"
)

const log = "formats/evtx/2-vss_7-System.evtx"

// pagefile triages a log and a file that no parser reads, and describes the latter.
func pagefile(t testing.TB, content []byte) (*casefile.Case, *casefile.Evidence, *source.Source) {
	folder := t.TempDir()
	for name, data := range map[string][]byte{"System.evtx": corpus.Read(t, log), "pagefile.sys": content} {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c, result := triagetest.Case(t, folder)
	sealed := c.OpenEvidence(nil)
	t.Cleanup(func() { _ = sealed.Close() })
	return c, sealed, result.Coverage.Collections[0].Raw(&evidence.File{Path: "pagefile.sys", Address: []string{"pagefile.sys"}})
}

func TestHitsAreCitedAndProveOnlyThatTheyAreThere(t *testing.T) {
	c, sealed, file := pagefile(t, []byte("\x01\x02C:\\x\\Evil.exe -c 10.0.0.15 evil\x00\xff\xffe\x00v\x00i\x00l\x00!\x00"))
	found, err := rawfile.Search(t.Context(), sealed, file, []string{"EVIL", "10.0.0.1", "absent"}, 10)
	if err == nil {
		err = rawfile.Admit(t.Context(), c, sealed, casefile.NewCall(), file)
	}
	if err != nil {
		t.Fatal(err)
	}
	if evil := found[0]; evil.Count != 3 || len(evil.Records) != 2 || evil.Records[1].Get("text") != "evil!" || found[2].Count != 0 {
		t.Fatalf("found %+v", found)
	}
	gate, err := verify.NewGate(c, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer gate.Close()
	id := found[1].Records[0].ID()
	for claim, want := range map[string]finding.Verdict{
		`"says":"recorded","record":"` + id + `","fields":{"text":"10.0.0.15"}`: finding.Supported,
		`"says":"recorded","record":"` + id +
			`","fields":{"text":"10.0.0.1"}`: finding.Contradicted,
		`"says":"connected","record":"` + id + `","subject":"10.0.0.15"`:            finding.Overstated,
		`"says":"recorded","record":"` + file.ID + `:@0+2","fields":{"hex":"0102"}`: finding.Supported,
		`"says":"recorded","record":"` + file.ID +
			`:@900+4","fields":{"text":"evil"}`: finding.Contradicted,
		`"says":"recorded","record":"` + gate.Coverage().Sources[0].ID + `:@0+4","fields":{"text":"ElfFile"}`: finding.Supported,
		`"says":"absent","query":{"kind":"bytes","host":"` + gate.Coverage().Hosts[0].Name +
			`","fields":{"text":"x"}}`: finding.Unconfirmed,
	} {
		submission, _, err := finding.Parse(bytes.NewReader(fmt.Appendf(nil, `{"title":"t","severity":"low","claims":[{%s}]}`, claim)))
		if err != nil {
			t.Fatal(err)
		}
		f := &finding.Finding{Submission: submission, Author: "test"}
		if err := gate.Submit(t.Context(), casefile.NewCall(), f); err != nil || f.Claims[0].Verdict != want {
			t.Errorf("%s: %v, %+v", claim, err, f.Claims[0].Judgement)
		}
	}
	if result, err := audit.Case(t.Context(), c.Folder, audit.Pins{}, source.Quiet{}); err != nil || !result.Verified {
		t.Fatal(err, result.Failures)
	}
}

// BenchmarkSearch includes reading the file and comparing each block with its seal.
func BenchmarkSearch(b *testing.B) {
	content := bytes.Repeat(corpus.Read(b, log)[4096:], 200)
	_, sealed, file := pagefile(b, content)
	for _, texts := range [][]string{
		{"203.0.113.77"}, {"evil"}, {"Windows"}, {"203.0.113.77", "mimikatz", "sekurlsa::", `\\.\pipe\msagent`, "Invoke-Expression"},
	} {
		b.Run(fmt.Sprint(texts[0], "/", len(texts)), func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			before := processorTime(b)
			for b.Loop() {
				if _, err := rawfile.Search(b.Context(), sealed, file, texts, 20); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*len(content))/1e6/(processorTime(b)-before).Seconds(), "MB/CPU-s")
		})
	}
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
