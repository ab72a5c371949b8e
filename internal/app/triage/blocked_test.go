package triage_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func TestABlockCountsOnlyForTheSameAct(t *testing.T) {
	const tool, schtasks = `C:\TMP\mim.exe`, `C:\Windows\System32\schtasks.exe`
	const command = `schtasks /create /f /sc minute /mo 5 /tn GameOver /tr "` + tool + ` sekurlsa::LogonPasswords > C:\TMP\o.txt"`
	const defender = "Microsoft-Windows-Windows Defender"
	start := time.Date(2025, 1, 6, 10, 0, 0, 0, time.UTC)
	draft := func(after time.Duration, provider string, id uint16, pairs ...string) evtx.Draft {
		d := evtx.Draft{Time: start.Add(after), Provider: provider, Channel: provider + "/Operational", Computer: "PC1", EventID: id}
		for pair := range slices.Chunk(pairs, 2) {
			d.Data = append(d.Data, evtx.Data{Name: pair[0], Value: pair[1]})
		}
		return d
	}
	quarantined := func(after time.Duration, resource string) evtx.Draft {
		return draft(after, defender, 1117, "Threat Name", "HackTool:Win32/Mimikatz", "Detection ID", "{1}", "Action ID", "2",
			"Path", resource)
	}
	for name, test := range map[string]struct {
		block   evtx.Draft
		blocked bool
	}{
		"its file, 20 seconds later":        {quarantined(20*time.Second, "file:_"+tool), true},
		"its file, refused by a sensor":     {draft(20*time.Second, artifact.Sysmon, 27, "TargetFilename", tool), true},
		"its file, 48 minutes earlier":      {quarantined(-48*time.Minute, "file:_"+tool), false},
		"its file, 90 seconds earlier":      {quarantined(-90*time.Second, "file:_"+tool), false},
		"its file, cleaned up an hour on":   {quarantined(time.Hour, "file:_"+tool), false},
		"another file, 48 minutes earlier":  {quarantined(-48*time.Minute, `file:_C:\TMP\nc.ps1`), false},
		"another file at that moment":       {quarantined(time.Second, `file:_C:\TMP\nc.ps1`), false},
		"another use of the system program": {quarantined(time.Second, "CmdLine:_"+schtasks+` /create /tn Other /tr C:\b.exe`), false},
	} {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			created := draft(0, artifact.Sysmon, 1, "Image", schtasks, "CommandLine", command, "ProcessId", "100")
			if err := evtx.Write(&log, []evtx.Draft{created, test.block}); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(t.TempDir(), "events.evtx")
			if err := os.WriteFile(path, log.Bytes(), 0o600); err != nil {
				t.Fatal(err)
			}
			_, result := triagetest.Case(t, path)
			i := slices.IndexFunc(result.Findings, func(f *finding.Finding) bool { return f.Claims[0].Subject == schtasks })
			if i < 0 {
				t.Fatal("no finding is about the task's creation")
			}
			f := result.Findings[i]
			if blocked := f.Outcome == finding.OutcomeBlocked; blocked != test.blocked || !f.Stands() {
				t.Errorf("%s is %s and %s", f.Title, f.Status, f.Outcome)
			}
		})
	}
}
