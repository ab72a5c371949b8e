package artifact

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/journaltest"
)

func TestLinuxFilesAndErrorLogsAgainstReferenceValues(t *testing.T) {
	checked := 0
	for _, row := range corpus.Table(t, "more-formats", "expected.tsv") {
		if !slices.Contains([]string{"lastlog", "dpkg", "linux-persistence", "web-error"}, row["kind"]) {
			continue
		}
		content, want := corpus.Read(t, row["path"]), row["value"]
		a, in := inputOf(t, path.Base(row["path"]), content)
		records := parseAll(t, a, in)
		first, last := records[0], records[len(records)-1]
		lines := strings.Split(strings.TrimSpace(string(content)), "\n")
		got := map[string]string{
			"records": strconv.Itoa(len(records)), "keys": strconv.Itoa(len(records)), "lines": strconv.Itoa(len(records)),
			"record_size": fmt.Sprint(first.Length), "last_uid": last.Get("uid"), "last_time": record.FormatTime(last.Time),
			"last_host": last.Get("source_host"), "first_fingerprint": first.Get("key_fingerprint"),
			"first_line": fmt.Sprintf("%.160s", content[first.Offset:][:first.Length]),
		}
		if row["kind"] == "linux-persistence" {
			// These rows count all that is not blank, and a remark or a heading is no record.
			got["lines"] = strconv.Itoa(len(slices.DeleteFunc(lines, func(line string) bool { return line == "" })))
			got["first_line"] = lines[0]
		}
		for _, r := range records {
			if r.Get("command") == want || r.Get("message") == want {
				got["a_command_line"], got["a_message"] = want, want
			}
		}
		// The last key of that sample is cut short, and ssh-keygen refuses it too.
		if damage, _ := in.Remarks(); got[row["field"]] != want || (damage != nil) != (a.Name == "authorized_keys") {
			t.Errorf("%s: %s is %q, want %q; %q", row["path"], row["field"], got[row["field"]], want, damage)
		}
		checked++
	}
	if checked == 0 {
		t.Error("no row was checked")
	}
}

func eventsIn(t *testing.T, file string, content []byte) (shown []string) {
	a, in := inputOf(t, file, content)
	for _, r := range parseAll(t, a, in) {
		for _, e := range Events(r) {
			shown = append(shown, fmt.Sprint(e.Time().Unix(), e.Fields()))
		}
	}
	return shown
}

func TestJournalShowsWhatSyslogAndAuditdWould(t *testing.T) {
	at := time.Date(2025, 3, 4, 9, 15, 0, 0, time.UTC)
	var w journaltest.Writer
	var authLog, auditLog []byte
	for _, message := range []string{
		"Failed password for jo from 192.0.2.1 port 5 ssh2", "Accepted publickey for jo from 192.0.2.1 port 5 ssh2: ED25519 SHA256:abc",
	} {
		w.Add(at, "_TRANSPORT=syslog", "SYSLOG_IDENTIFIER=sshd", "_PID=7", "_HOSTNAME=a", "MESSAGE="+message)
		authLog = fmt.Appendf(authLog, "%s a sshd[7]: %s\n", at.Format(time.RFC3339), message)
	}
	for _, line := range []string{`SYSCALL success=yes ppid=1 pid=8 ses=3 exe="/usr/bin/id"`, `EXECVE argc=2 a0="id" a1="-u"`, `CWD cwd="/"`} {
		w.Add(at.Add(time.Second), "_TRANSPORT=audit", "_AUDIT_ID=9", fmt.Sprint("_SOURCE_REALTIME_TIMESTAMP=", at.UnixMicro()), "MESSAGE="+line)
		lineType, fields, _ := strings.Cut(line, " ")
		auditLog = fmt.Appendf(auditLog, "type=%s msg=audit(%d.000:9): %s\n", lineType, at.Unix(), fields)
	}
	got, want := eventsIn(t, "neutral", w.Bytes()), append(eventsIn(t, "auth.log", authLog), eventsIn(t, "audit.log", auditLog)...)
	if !slices.Equal(got, want) || len(got) != 5 {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestCutJournalSaysWhatToDo(t *testing.T) {
	a, in := inputOf(t, "neutral", corpus.Read(t, "more-formats/journal/velociraptor-system.journal"))
	records := parseAll(t, a, in)
	want := fmt.Sprintf("it is cut short, and %d of its 2814 entries were read: collect it again", len(records))
	if damage, _ := in.Remarks(); len(records) == 0 || len(damage) != 1 || !strings.HasPrefix(damage[0], want) {
		t.Error(len(records), damage)
	}
}

func TestStartUpFiles(t *testing.T) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	for _, c := range []struct {
		file, content string
		action        event.Action
		want          map[string]string
	}{
		{"etc/cron.d/a", "MAILTO=\n@daily root /b\n5 * * * * www /a -x\n# end\n", event.TaskRegistered,
			map[string]string{"job": "/etc/cron.d/a:3", "user": "www", "command": "/a -x", "program": "/a", "last": "true"}},
		{"var/spool/cron/crontabs/Jo", "@reboot a b", event.TaskRegistered, map[string]string{"user": "Jo", "command": "a b", "program": ""}},
		{"etc/cron.daily/a", "#!/bin/sh\nid\n", event.TaskRegistered, map[string]string{"schedule": "@daily", "program": "/etc/cron.daily/a"}},
		{"usr/lib/systemd/system/a.service", "[Service]\nExecStart=-/a", event.ServiceInstalled,
			map[string]string{"unit": "a.service", "command": "/a", "start": "manual"}},
		{"etc/systemd/system/ssh.service.d/a.conf", "[Service]\nExecStartPre=/a", event.ServiceInstalled,
			map[string]string{"unit": "ssh.service", "start": ""}},
		{"var/www/.ssh/authorized_keys", `command="a \"b\"" ` + key + " c", event.KeyAuthorized,
			map[string]string{"user": "www", "command": `a "b"`, "comment": "c"}},
		{"etc/ld.so.preload", "/a.so:/b.so # c\n", event.AutostartSet, map[string]string{"libraries": "/a.so:/b.so"}},
	} {
		a, in := inputOf(t, c.file, []byte(c.content))
		records := parseAll(t, a, in)
		last, got := records[len(records)-1], map[string]string{}
		for name := range c.want {
			got[name] = last.Get(name)
		}
		if damage, _ := in.Remarks(); !maps.Equal(got, c.want) || Events(last)[0].Action != c.action || damage != nil {
			t.Errorf("%s: %v %q", c.file, last.Fields, damage)
		}
	}
}

func TestCompanionsOfLinuxFiles(t *testing.T) {
	a, in := inputOf(t, "etc/systemd/system/a.service", []byte("[Service]\nExecStart=/a"))
	in.Companions[a.Companions(in.Path)[0]] = strings.NewReader("[Timer]\nOnCalendar=hourly")
	if r := parseAll(t, a, in)[0]; r.Get("triggers") != "OnCalendar=hourly" || r.Get("start") != "" {
		t.Error(r.Fields)
	}
	a, in = inputOf(t, "var/log/lastlog", corpus.Read(t, "more-formats/lastlog/debian11-aarch64/lastlog"))
	in.Companions["etc/passwd"] = strings.NewReader("jo:x:1000:1000::/home/jo:/bin/sh")
	if e := Events(parseAll(t, a, in)[0])[0]; e.Get(event.UserName) != "jo" || a.Companions(in.Path)[0] != "etc/passwd" {
		t.Error(e.Fields())
	}
}

func FuzzLastlog(f *testing.F) { fuzzFile(f, "more-formats/lastlog/dissect/lastlog") }
