package query

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/property"
)

// logs writes what a host's logs say, as its clock goes on.
type logs struct {
	*rapid.T
	now     time.Time
	records []*record.Record
}

func newLogs(t *rapid.T) *logs { return &logs{T: t, now: time.Date(2024, 5, 17, 9, 0, 0, 0, time.UTC)} }

func (l *logs) either(label string) bool { return rapid.Bool().Draw(l.T, label) }

var (
	sysmon   = [2]string{"Microsoft-Windows-Sysmon", artifact.SysmonChannel}
	security = [2]string{"Microsoft-Windows-Security-Auditing", artifact.SecurityChannel}
	kernel   = [2]string{"Microsoft-Windows-Kernel-General", artifact.SystemChannel}
	desktop  = [2]string{"Microsoft-Windows-TerminalServices-LocalSessionManager", artifact.RemoteDesktopChannel}
)

// write gives the record's id. Each log dates a thing a little differently, and spells the host as it likes.
func (l *logs) write(log [2]string, id int, pairs ...any) string {
	r := &record.Record{
		Kind: artifact.Event.Name, Source: &record.Source{ID: "log"}, Offset: int64(len(l.records)),
		Host: rapid.SampledFrom([]string{"WS01", "ws01"}).Draw(l.T, "host"),
		Time: l.now.Add(time.Duration(rapid.IntRange(0, 2).Draw(l.T, "lag")) * 400 * time.Millisecond),
	}
	for pair := range slices.Chunk(append(pairs, "Provider_Name", log[0], "Channel", log[1], "EventID", id), 2) {
		r.Fields.AddText(pair[0].(string), fmt.Sprint(pair[1]))
	}
	l.records = append(l.records, r)
	return r.ID()
}

func (l *logs) boot() {
	l.now = l.now.Add(time.Hour)
	l.write(kernel, 12)
	if l.either("audited boot") {
		l.write(security, 4608)
	}
}

func (l *logs) history() *History {
	h := &History{}
	for _, r := range rapid.Permutation(l.records).Draw(l.T, "order") {
		for _, e := range artifact.Events(r) {
			h.Add(e)
		}
	}
	h.Resolve()
	return h
}

// run is what truly happened. Its records are empty if no log has its start.
type run struct {
	pid         int
	guid, image string
	parent      *run
	records     []string
}

func hex(n int) string { return fmt.Sprintf("%#x", n) }

func (l *logs) start(p *run) {
	if l.either("Sysmon") {
		p.records = append(p.records, l.write(sysmon, 1, "ProcessId", p.pid, "ProcessGuid", p.guid, "Image", p.image,
			"ParentProcessId", p.parent.pid, "ParentProcessGuid", p.parent.guid, "ParentImage", p.parent.image))
	}
	if l.either("audited") {
		p.records = append(p.records, l.write(security, 4688, "NewProcessId", hex(p.pid), "NewProcessName", p.image,
			"ProcessId", hex(p.parent.pid), "ParentProcessName", p.parent.image))
	}
}

func (l *logs) end(p *run) {
	if l.either("Sysmon") {
		l.write(sysmon, 5, "ProcessId", p.pid, "ProcessGuid", p.guid, "Image", p.image)
	}
	if l.either("audited") {
		l.write(security, 4689, "ProcessId", hex(p.pid), "ProcessName", p.image)
	}
}

// runs uses a few ids over and over, and the same programs in each boot.
func (l *logs) runs() (all []*run) {
	for boot := range rapid.IntRange(1, 3).Draw(l.T, "boots") {
		l.boot()
		running := []*run{{pid: 4, guid: fmt.Sprintf("{f%d}", boot), image: `C:\root.exe`}}
		for i := range rapid.IntRange(1, 12).Draw(l.T, "steps") {
			l.now = l.now.Add(5 * time.Second)
			pid := 4 * rapid.IntRange(2, 5).Draw(l.T, "pid")
			if holder := slices.IndexFunc(running, func(p *run) bool { return p.pid == pid }); holder >= 0 {
				l.end(running[holder])
				running = slices.Delete(running, holder, holder+1)
				continue
			}
			p := &run{pid: pid, guid: fmt.Sprintf("{a%d-%d}", boot, i), image: fmt.Sprintf(`C:\p%d.exe`, i)}
			p.parent = running[rapid.IntRange(0, len(running)-1).Draw(l.T, "parent")]
			l.start(p)
			running, all = append(running, p), append(all, p)
		}
	}
	return all
}

func sorted(ids []string) []string { return slices.Sorted(slices.Values(ids)) }

func TestEachProcessHasItsTrueParent(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		l := newLogs(t)
		runs := slices.DeleteFunc(l.runs(), func(p *run) bool { return p.records == nil })
		h := l.history()
		if len(h.Processes) != len(runs) {
			t.Fatalf("%d processes of %d", len(h.Processes), len(runs))
		}
		for i, p := range h.Processes {
			want := runs[i]
			if !slices.Equal(sorted(p.Records), sorted(want.records)) {
				t.Fatalf("%+v is not %+v", p, want)
			}
			var parentStarts []string
			if !p.Parent.Started.IsZero() {
				parentStarts = p.Parent.Records
			}
			if !slices.Equal(sorted(parentStarts), sorted(want.parent.records)) || p.Parent.Executable != want.parent.image {
				t.Fatalf("the parent of %+v is %+v, want %+v", want, p.Parent, want.parent)
			}
		}
	})
}

type logon struct {
	ids, records []string
	action       string // the record of something done in it
	ended        bool
}

// logons uses the same logon ids and accounts in each boot.
func (l *logs) logons() (all []logon) {
	users := [][3]string{
		{"CORP", "kim", "S-1-5-21-1-2-3-1104"}, {"WS01", "Администратор", "S-1-5-21-4-5-6-500"}, {"AzureAD", "Lee", "S-1-12-1-7"},
	}
	for range rapid.IntRange(1, 3).Draw(l.T, "boots") {
		l.boot()
		for i := range rapid.IntRange(1, 4).Draw(l.T, "logons") {
			l.now = l.now.Add(5 * time.Minute)
			user, s := rapid.SampledFrom(users).Draw(l.T, "user"), logon{ids: []string{hex(0x1000 + 2*i)}}
			who := []any{"TargetDomainName", user[0], "TargetUserName", user[1], "TargetUserSid", user[2], "LogonType", 10, "IpAddress", "10.0.0.9"}
			if l.either("elevated") {
				s.ids = append(s.ids, hex(0x1001+2*i))
			}
			namesTwin := len(s.ids) == 2 && l.either("Windows 10")
			for n, id := range s.ids {
				fields := append(slices.Clip(who), "TargetLogonId", id)
				if namesTwin {
					fields = append(fields, "TargetLinkedLogonId", s.ids[1-n])
				}
				s.records = append(s.records, l.write(security, 4624, fields...))
			}
			l.now = l.now.Add(10 * time.Second)
			if l.either("Remote Desktop log") {
				s.records = append(s.records, l.write(desktop, 21, "User", user[0]+`\`+strings.ToUpper(user[1]), "Address", "10.0.0.9"))
			}
			s.action = l.write(sysmon, 1, "ProcessId", 8+4*i, "User", user[0]+`\`+user[1], "LogonId", rapid.SampledFrom(s.ids).Draw(l.T, "id"))
			l.now = l.now.Add(time.Minute)
			s.ended = l.either("logoff")
			if s.ended {
				l.write(security, 4634, append(who, "TargetLogonId", s.ids[0])...)
			}
			all = append(all, s)
		}
	}
	return all
}

func TestEachLogonIsOneSession(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		l := newLogs(t)
		logons := l.logons()
		h := l.history()
		if len(h.Sessions) != len(logons) {
			t.Fatalf("%d sessions of %d", len(h.Sessions), len(logons))
		}
		for i, s := range h.Sessions {
			want := logons[i]
			if !slices.Equal(sorted(s.IDs), want.ids) || !slices.Equal(sorted(s.Records), sorted(want.records)) || s.Ended.IsZero() == want.ended {
				t.Fatalf("%+v is not %+v", s, want)
			}
			if p := h.Processes[i]; p.Records[0] != want.action || p.Session != s || !s.User.IsPerson() || s.Type != event.RemoteDesktop {
				t.Fatalf("%+v ran in %+v, want %+v", p, p.Session, s)
			}
		}
	})
}

func describe(h *History) (lines []string) {
	for _, p := range h.Processes {
		line := fmt.Sprint(p.Records, p.GUID, p.Started, p.Ended)
		if p.Parent != nil {
			line += fmt.Sprint(p.Parent.Records, p.Parent.GUID)
		}
		lines = append(lines, line)
	}
	for _, s := range h.Sessions {
		lines = append(lines, fmt.Sprint(s.Records, s.IDs, s.User, s.Started, s.Ended))
	}
	return lines
}

// forge writes starts whose ids point anywhere, also at themselves and at each other.
func (l *logs) forge() {
	id := func() int { return rapid.IntRange(1, 6).Draw(l.T, "id") }
	for range rapid.IntRange(1, 10).Draw(l.T, "starts") {
		l.now = l.now.Add(time.Duration(rapid.IntRange(-5, 5).Draw(l.T, "step")) * time.Second)
		if l.either("Sysmon") {
			l.write(sysmon, 1, "ProcessGuid", id(), "ProcessId", id(), "ParentProcessGuid", id(), "ParentProcessId", id())
		} else {
			l.write(security, 4688, "NewProcessId", id(), "ProcessId", id())
		}
	}
}

func TestTheOrderOfAddingChangesNothing(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		l := newLogs(t)
		l.runs()
		l.logons()
		l.forge()
		if first, second := describe(l.history()), describe(l.history()); !slices.Equal(first, second) {
			t.Fatalf("%s\n\nand\n\n%s", strings.Join(first, "\n"), strings.Join(second, "\n"))
		}
	})
}

func TestForgedIDsCloseNoCircle(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		l := newLogs(t)
		l.forge()
		for _, p := range l.history().Processes {
			for seen := map[*Process]bool{}; p != nil; p = p.Parent {
				if seen[p] || p.Parent != nil && !slices.Contains(p.Parent.Children, p) {
					t.Fatalf("%+v is its own ancestor, or not its parent's child", p)
				}
				seen[p] = true
			}
		}
	})
}

func TestAProcessInMemoryStartsNothingAfterItsEnd(t *testing.T) {
	h, noon := &History{}, time.Date(2024, 5, 17, 12, 0, 0, 0, time.UTC)
	for i, fields := range []record.Fields{
		{{Name: "pid", Text: "8"}, {Name: "exit_time", Text: "2024-05-17T12:01:30Z"}},
		{{Name: "pid", Text: "12"}, {Name: "ppid", Text: "8"}},
		{{Name: "pid", Text: "16"}, {Name: "ppid", Text: "8"}},
	} {
		r := &record.Record{Kind: artifact.MemoryProcess.Name, Source: &record.Source{}, Offset: int64(i), Fields: fields}
		r.Time = noon.Add(time.Duration(i) * time.Minute)
		h.Add(artifact.Events(r)[0])
	}
	h.Resolve()
	if children := h.Processes[0].Children; len(children) != 1 || children[0].PID != "12" {
		t.Errorf("%+v", children)
	}
}

func TestAStartWithoutItsIDJoinsItsTwin(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		l := newLogs(rt)
		const program = `C:\Windows\System32\whoami.exe`
		l.write(sysmon, 1, "ProcessGuid", "{0a}", "Image", program, "CommandLine", "whoami /user", "ParentProcessId", 16)
		l.write(security, 4688, "NewProcessId", "0x20", "NewProcessName", program, "CommandLine", "whoami /user", "ProcessId", "0x10")
		l.write(security, 4688, "NewProcessId", "0x24", "NewProcessName", program, "CommandLine", "whoami /priv", "ProcessId", "0x10")
		h := l.history()
		i := slices.IndexFunc(h.Processes, func(p *Process) bool { return p.GUID != "" })
		if len(h.Processes) != 2 || h.Processes[i].PID != "32" {
			rt.Fatalf("%d processes; the one with a GUID has the id %q", len(h.Processes), h.Processes[i].PID)
		}
	})
}
