package triage_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// logsAndMemory writes a log of four starts, this late, and two readings of the same processes in memory.
func logsAndMemory(t *testing.T, late time.Duration) string {
	folder, tree := t.TempDir(), "PID\tPPID\tImageFileName\tCreateTime\tAudit\tCmd\tPath\n"
	var drafts []evtx.Draft
	for i, name := range []string{"a.exe", "b.exe", "c.exe", "scvhost.exe"} {
		at, path := time.Date(2024, 5, 17, 9, i, 0, 0, time.UTC), `C:\Tools\`+name
		tree += fmt.Sprintf("%d\t8\t%s\t%s.000000 UTC\t-\t-\t%s\n", 100+4*i, name, at.Format(time.DateTime), path)
		drafts = append(drafts,
			evtx.Draft{Time: at.Add(late), Provider: artifact.Auditing, Channel: "Security", Computer: "WS01.example", EventID: 4688,
				Data: []evtx.Data{
					{Name: "NewProcessId", Value: evtx.Hex64(100 + 4*i)}, {Name: "NewProcessName", Value: path},
					{Name: "ProcessId", Value: evtx.Hex64(8)},
				}})
	}
	var log bytes.Buffer
	err := evtx.Write(&log, drafts)
	for name, content := range map[string]string{"logs/Security.evtx": log.String(), "ram/pstree.txt": tree, "ram/again.txt": tree + "\n"} {
		file := filepath.Join(folder, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestMemoryJoinsItsHostByEvidenceOrByName(t *testing.T) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	for _, c := range []struct {
		late              time.Duration
		given, host, skew string
		status            finding.Status
	}{
		{400 * time.Millisecond, "", "WS01.example", "agrees: the logs' times differ from memory's by +0.4 s", finding.Confirmed},
		{time.Hour, "", "ram", "cannot_tell", finding.Inferred},
		{time.Hour, "ws01", "WS01.example", "conflicts: the logs' times differ from memory's by +3600.0 s", finding.Inferred},
	} {
		folder := filepath.Join(t.TempDir(), "case")
		result, err := triage.Run(t.Context(), triage.Options{
			Paths: []string{logsAndMemory(t, c.late)}, Case: folder, Progress: source.Quiet{}, Memory: triage.MemoryOptions{Host: c.given},
			IsDemo: func(string) bool { return false }, Rules: func() (triage.Rules, error) { return triagetest.Rules() },
		})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range result.Findings {
			if f.Records[0].SecondHand {
				got = append(got, fmt.Sprint(f.Host, " ", f.Status))
			}
		}
		if want := fmt.Sprint(c.host, " ", c.status); len(got) != 1 || got[0] != want {
			t.Errorf("%v late: got %q, want %q", c.late, got, want)
		}
		if skew := skewIn(t, folder); !strings.HasPrefix(skew, c.skew) {
			t.Errorf("%v late: %s", c.late, skew)
		}
	}
}

func skewIn(t *testing.T, folder string) string {
	c, err := casefile.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	snapshot, _ := c.Snapshot()
	hosts, _ := snapshot.CrossChecks()
	for _, host := range hosts {
		for _, made := range append(host.Contradictions, host.OnFindings...) {
			if made.Check == "clock_skew" {
				return string(made.Outcome) + ": " + made.Detail
			}
		}
	}
	return ""
}
