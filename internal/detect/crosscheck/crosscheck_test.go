package crosscheck

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

const (
	tool = `C:\Users\a\tool.exe`
	noon = "2024-05-01T12:00:00Z"
	old  = "2019-01-01T00:00:00Z"
)

func made(kind, when string, pairs ...string) *record.Record {
	r := &record.Record{Kind: kind, Source: &record.Source{ID: kind}}
	r.Time, _ = time.Parse(time.RFC3339, when)
	for i := 0; i < len(pairs); i += 2 {
		r.Fields = append(r.Fields, record.Field{Name: pairs[i], Text: pairs[i+1]})
	}
	return r
}

func sysmon(id, when string, pairs ...string) *record.Record {
	return made("evtx", when, append(pairs, "Provider_Name", "Microsoft-Windows-Sysmon", "Channel", artifact.SysmonChannel, "EventID", id)...)
}

func clock(sid, from, to string) *record.Record {
	return made("evtx", to, "Provider_Name", "Microsoft-Windows-Security-Auditing", "Channel", "Security", "EventID", "4616", "SubjectUserSid",
		sid, "PreviousTime", from, "NewTime", to)
}

type content struct{ *bytes.Reader }

func (content) Close() error { return nil }

func eventOf(r *record.Record) event.Event { return artifact.Events(r)[0] }

func hostOf(records []*record.Record) *host {
	h := newHost(Subject{Host: &casefile.Host{}, Open: func(path string) (File, error) {
		if path != tool {
			return nil, fs.ErrNotExist
		}
		return content{bytes.NewReader([]byte("MZ.."))}, nil
	}})
	for _, r := range records {
		h.Host.Spans = append(h.Host.Spans, casefile.Span{
			Kind: r.Kind, Channel: r.Get("Channel"), EventID: r.Get("EventID"), Count: 1, First: r.Time, Last: r.Time,
		})
		if r.Kind == windowsLog {
			h.takeEvent(eventOf(r))
		} else {
			h.take(r)
		}
	}
	return h
}

func TestEachOutcome(t *testing.T) {
	ran, started := made("prefetch", noon, "path", `\VOLUME{1}\USERS\A\TOOL.EXE`, "executable", "TOOL.EXE", "run_count", "1"),
		sysmon("1", noon, "Image", tool)
	listed := func(pairs ...string) *record.Record {
		return made("amcache", "2024-09-01T00:00:00Z", append(pairs, "entry_type", "file")...)
	}
	entry := func(si, fn string) *record.Record {
		return made("mft", si, "path", tool, "si_created", si, "fn_created", fn)
	}
	otherEntry, autostart := made("mft", old, "path", `C:\other.txt`), made("autostart", noon, "program", tool)
	journal := func(reason string) *record.Record { return made("usn", noon, "path", tool, "reasons", reason) }
	sum := fmt.Sprintf("%x", sha1.Sum([]byte("MZ..")))
	type records = []*record.Record
	for i, test := range []struct {
		check   func(*host, *sheet)
		records records
		want    finding.Agreement
	}{
		{prefetchAgainstAmcache, records{ran, listed("path", tool)}, finding.Agrees},
		{prefetchAgainstAmcache, records{ran, listed("path", `C:\elsewhere\tool.exe`)}, finding.AbsenceExpected},
		{prefetchAgainstAmcache, records{ran, listed("path", tool, "link_date", "2024-08-01T00:00:00Z")}, finding.Conflicts},
		{prefetchAgainstAmcache, records{ran}, finding.CannotTell},
		{executedAgainstTable, records{started, entry(old, old)}, finding.Agrees},
		{executedAgainstTable, records{started, otherEntry}, finding.Conflicts},
		{executedAgainstTable, records{started, otherEntry, journal("FILE_DELETE")}, finding.AbsenceExpected},
		{executedAgainstTable, records{sysmon("1", noon, "Image", `C:\PROGRA~1\x.exe`), otherEntry}, finding.CannotTell},
		{autostartsAgainstTable, records{autostart, entry(old, old)}, finding.Agrees},
		{autostartsAgainstTable, records{autostart, otherEntry}, finding.Conflicts},
		{autostartsAgainstTable, records{made("service", noon, "program", tool, "start", "disabled"), otherEntry}, finding.AbsenceExpected},
		{autostartsAgainstTable, records{autostart}, finding.CannotTell},
		{fileTimesAgainstLaunches, records{started, entry(old, old)}, finding.Agrees},
		{fileTimesAgainstLaunches, records{started, entry("2024-06-01T00:00:00Z", old)}, finding.Conflicts},
		{fileTimesAgainstLaunches, records{sysmon("1", old, "Image", `C:\Windows\a.exe`),
			made("mft", noon, "path", `C:\Windows\a.exe`, "si_created", noon)}, finding.AbsenceExpected},
		{fileTimesAgainstLaunches, records{started}, finding.CannotTell},
		{runsAgainstLogs, records{ran, started}, finding.Agrees},
		{runsAgainstLogs, records{ran, sysmon("1", old, "Image", tool), started}, finding.Conflicts},
		{runsAgainstLogs, records{ran, sysmon("1", old, "Image", `C:\x.exe`)}, finding.AbsenceExpected},
		{runsAgainstLogs, records{ran}, finding.CannotTell},
		{hashesAgainstFiles, records{listed("path", tool, "sha1", sum, "size", "4")}, finding.Agrees},
		{hashesAgainstFiles, records{listed("path", tool, "sha1", strings.Repeat("a", 40), "size", "4")}, finding.Conflicts},
		{hashesAgainstFiles, records{listed("path", tool, "sha1", strings.Repeat("a", 40), "size", "5")}, finding.CannotTell},
		{hashesAgainstFiles, records{listed("path", `C:\x.exe`, "sha1", sum)}, finding.AbsenceExpected},
		{timestomping, records{started, entry(noon, noon)}, finding.Agrees},
		{timestomping, records{started, entry(old, noon)}, finding.CannotTell},
		{timestomping, records{started, entry(old, noon), journal("BASIC_INFO_CHANGE")}, finding.Conflicts},
		{timestomping, records{started, sysmon("2", noon, "TargetFilename", tool, "PreviousCreationUtcTime", noon, "CreationUtcTime", old)},
			finding.Conflicts},
		{clockChanges, records{clock("S-1-5-19", noon, "2024-05-01T12:00:03Z")}, finding.Agrees},
		{clockChanges, records{clock("S-1-5-19", old, noon)}, finding.AbsenceExpected},
		{clockChanges, records{clock("S-1-5-21-1-2-3-1001", old, noon)}, finding.Conflicts},
	} {
		s := &sheet{host: hostOf(test.records)}
		test.check(s.host, s)
		got := map[finding.Agreement]int{
			finding.Agrees: s.Agrees, finding.Conflicts: s.Conflicts, finding.AbsenceExpected: s.AbsenceExpected, finding.CannotTell: s.CannotTell,
		}
		if got[test.want] != 1 || s.Agrees+s.Conflicts+s.AbsenceExpected+s.CannotTell != 1 ||
			s.Conflicts == 1 && s.conflicts[0].Resolution == "" {
			t.Errorf("row %d: %v, want only %s", i, got, test.want)
		}
	}
}

func TestAmcacheHashesOnlyTheStartOfALargeFile(t *testing.T) {
	large, budget := bytes.Repeat([]byte{1}, amcacheHashed+5), int64(hashBudget)
	s := &sheet{host: hostOf(nil)}
	compareHash(s, made("amcache", noon, "path", tool, "sha1", fmt.Sprintf("%x", sha1.Sum(large[:amcacheHashed]))),
		content{bytes.NewReader(large)}, &budget)
	if s.Agrees != 1 {
		t.Errorf("%+v", s.Tally)
	}
}
