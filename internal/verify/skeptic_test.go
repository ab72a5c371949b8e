package verify_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

func TestSkeptic(t *testing.T) {
	start := time.Date(2024, 5, 1, 9, 0, 0, 0, time.UTC)
	var sysmon, security []evtx.Draft
	launch := func(minute int, image, audited, auditedOn string, delay time.Duration) {
		at := start.Add(time.Duration(minute) * time.Minute)
		sysmon = append(sysmon,
			evtx.Draft{Time: at, Provider: artifact.Sysmon, Channel: artifact.SysmonChannel, Computer: "WS1", EventID: 1,
				Data: []evtx.Data{{Name: "Image", Value: image}, {Name: "ProcessId", Value: 100 + minute},
					{Name: "ParentProcessId", Value: 4}}})
		security = append(security,
			evtx.Draft{Time: at.Add(delay), Provider: artifact.Auditing, Channel: "Security", Computer: auditedOn, EventID: 4688,
				Data: []evtx.Data{{Name: "NewProcessName", Value: audited}, {Name: "NewProcessId", Value: evtx.Hex64(100 + minute)},
					{Name: "ProcessId", Value: evtx.Hex64(4)}}})
	}
	launch(0, `C:\a\agreed.exe`, `c:\A\AGREED.EXE`, "WS1", time.Second)
	launch(1, `C:\a\late.exe`, `C:\a\late.exe`, "WS1", 11*time.Second)
	launch(2, `C:\a\folder.exe`, `C:\b\folder.exe`, "WS1", 0)
	launch(3, `C:\a\disputed.exe`, `C:\a\other.exe`, "WS1", 0)
	launch(4, `C:\a\elsewhere.exe`, `C:\a\elsewhere.exe`, "WS2", 0)
	folder := t.TempDir()
	for name, drafts := range map[string][]evtx.Draft{
		"a.evtx": sysmon, "copy.evtx": sysmon[1:], "b.evtx": security[:4], "c.evtx": security[4:],
	} {
		var log bytes.Buffer
		if err := evtx.Write(&log, drafts); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), log.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c := open(t, folder)
	ran := func(name string) *finding.Finding {
		return c.submit("tester", `{'claims':[{'says':'executed','subject':'`+name+`','record':'`+c.find("1", name)+`'}]}`)
	}
	c.expect(ran("agreed.exe"), finding.Confirmed, "Security auditing agrees")
	c.expect(ran("disputed.exe"), finding.Hypothesis, "Security auditing conflicts")
	for _, name := range []string{"late.exe", "folder.exe", "elsewhere.exe"} {
		c.expect(ran(name), finding.Inferred, "single mechanism")
	}
}

func TestEvidenceThatCannotBeConsultedDecidesNothing(t *testing.T) {
	var log bytes.Buffer
	if err := evtx.Write(&log,
		[]evtx.Draft{{Time: time.Now(), Provider: "P", Channel: "C", Computer: "WS1", EventID: 9,
			Data: []evtx.Data{{Name: "A", Value: "word"}}}}); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "a.evtx")
	if err := os.WriteFile(path, log.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	c := open(t, path)
	if err := os.WriteFile(path, bytes.Replace(log.Bytes(), []byte("w\x00o\x00"), []byte("l\x00o\x00"), 1), 0o644); err != nil {
		t.Fatal(err)
	}
	f := &finding.Finding{Submission: finding.Submission{Claims: []finding.Claim{{
		Says: "recorded", Record: c.find("9", "word"), Fields: map[string]finding.Quote{"A": {"lord"}},
	}}}}
	if err := c.gate.Judge(t.Context(), f); err == nil {
		t.Errorf("a claim on changed evidence was judged %s", f.Status)
	}
}
