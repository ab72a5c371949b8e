package crosscheck_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func TestLogsThatWereTamperedWith(t *testing.T) {
	numbered := func(channel string, day int, numbers ...uint64) (drafts []evtx.Draft) {
		for _, n := range numbers {
			drafts = append(drafts, evtx.Draft{
				Time: time.Date(2024, 5, day, 9, int(n), 0, 0, time.UTC), Provider: "P", Channel: channel, Computer: "WS1", EventID: 1, RecordID: n,
			})
		}
		return drafts
	}
	cleared := evtx.Draft{
		Time: time.Date(2024, 5, 9, 9, 0, 0, 0, time.UTC), Provider: "Microsoft-Windows-Eventlog", Channel: "System", Computer: "WS1",
		EventID:  104,
		UserData: "LogFileCleared", Data: []evtx.Data{{Name: "SubjectUserName", Value: "a"}, {Name: "Channel", Value: "Application"}},
	}
	folder := t.TempDir()
	logs := filepath.Join(folder, "C/Windows/System32/winevt/Logs")
	for name, drafts := range map[string][]evtx.Draft{
		"System.evtx":      append(numbered("System", 1, 1, 2, 5, 6), cleared),
		"Security.evtx":    numbered("Security", 8, 1, 2, 3),
		"Application.evtx": numbered("Application", 9, 1, 2),
		"Wrapped.evtx":     numbered("Wrapped", 1, 8, 9, 5, 6, 7),
		"filtered.evtx":    numbered("Setup", 1, 3, 9),
	} {
		var log bytes.Buffer
		if err := evtx.Write(&log, drafts); err != nil {
			t.Fatal(err)
		}
		if err := os.MkdirAll(logs, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(logs, name), log.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c, result := triagetest.Case(t, folder)
	all, err := c.SnapshotAt(result.Head.Entries).CrossChecks()
	if err != nil {
		t.Fatal(err)
	}
	var conflicts []string
	for _, c := range all[0].Contradictions {
		conflicts = append(conflicts, c.Check+" "+c.Subject+": "+c.Detail[:30])
	}
	if want := []string{"log_gaps System: 2 records missing between numb",
		"log_clearing Security: it starts with record 1 at 202"}; !slices.Equal(conflicts, want) {
		t.Errorf("%q, want %q", conflicts, want)
	}
	if !slices.ContainsFunc(result.Findings, func(f *finding.Finding) bool {
		return f.Stands() && strings.Contains(f.Title, "missing from the middle")
	}) {
		t.Error("the gap is no finding")
	}
}
