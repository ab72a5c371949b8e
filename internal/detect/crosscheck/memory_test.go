package crosscheck

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect/memory"
)

func TestGhostProcesses(t *testing.T) {
	running := func(path string, pairs ...string) *record.Record {
		return made("memory_process", noon, append(pairs, "plugin", "windows.pstree", "pid", "8", "name", "tool.exe", "path", path)...)
	}
	entry := func(path, deleted string) *record.Record { return made("mft", old, "path", path, "deleted", deleted) }
	other := entry(`C:\other`, "false")
	for name, c := range map[string]struct {
		process *record.Record
		disk    []*record.Record
		want    finding.Tally
	}{
		"on disk":          {running(tool), []*record.Record{entry(tool, "false")}, finding.Tally{Agrees: 1}},
		"in Prefetch":      {running(tool), []*record.Record{made("prefetch", noon, "path", tool)}, finding.Tally{Agrees: 1}},
		"no $MFT":          {running(tool), nil, finding.Tally{CannotTell: 1}},
		"only a name":      {running(""), []*record.Record{other}, finding.Tally{CannotTell: 1}},
		"another volume":   {running(`\Device\HarddiskVolume9\tool.exe`), []*record.Record{other}, finding.Tally{CannotTell: 1}},
		"after collection": {running(tool), []*record.Record{other, made("prefetch", old, "path", `C:\a.exe`)}, finding.Tally{CannotTell: 1}},
		"ended":            {running(tool, "threads", "0"), []*record.Record{other}, finding.Tally{AbsenceExpected: 1}},
		"updated":          {running(`C:\Program Files\A\1.0\tool.exe`), []*record.Record{other}, finding.Tally{AbsenceExpected: 1}},
		"deleted":          {running(tool), []*record.Record{entry(tool, "true")}, finding.Tally{Conflicts: 1}},
		"never there":      {running(tool), []*record.Record{other}, finding.Tally{Conflicts: 1}},
	} {
		h := hostOf(c.disk)
		for i, r := range c.disk {
			h.Host.Spans[i].Last = r.Time
		}
		h.processes = memory.Join([]*record.Record{c.process}).Processes
		s := &sheet{host: h}
		ghostProcesses(h, s)
		if s.Tally != c.want {
			t.Errorf("%s: %+v", name, s.Tally)
		}
	}
}

func TestConnectionsAgainstLogs(t *testing.T) {
	socket := made("memory_connection", noon, "pid", "8", "local_ip", "10.0.0.5", "local_port", "50000", "remote_ip", "203.0.113.7",
		"remote_port", "443")
	for _, c := range []struct {
		when, port, pid string
		want            finding.Tally
	}{
		{noon, "50000", "8", finding.Tally{Agrees: 1}}, {noon, "50000", "12", finding.Tally{Conflicts: 1}},
		{old, "50000", "12", finding.Tally{CannotTell: 1}}, {noon, "50001", "8", finding.Tally{AbsenceExpected: 1}},
	} {
		logged := sysmon("3", c.when, "ProcessId", c.pid,
			"SourceIp", "203.0.113.7", "SourcePort", "443", "DestinationIp", "10.0.0.5", "DestinationPort", c.port)
		h := hostOf([]*record.Record{sysmon("1", noon)})
		h.sockets, h.connections = artifact.Events(socket), map[string][]event.Event{ends(eventOf(logged)): artifact.Events(logged)}
		s := &sheet{host: h}
		connectionsAgainstLogs(h, s)
		if s.Tally != c.want {
			t.Errorf("%+v: %+v", c, s.Tally)
		}
	}
}
