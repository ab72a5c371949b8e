package artifact

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// The reference counts lines, and a record may span several: so every line must lie in exactly one record.
func TestLinuxLogsMatchTheReference(t *testing.T) {
	for _, want := range corpus.Expected(t, "linux") {
		content := corpus.Read(t, want.Path)
		a, in := inputOf(t, "renamed", content)
		records := parseAll(t, a, in)
		got := len(records)
		if want.Field == "newlines" {
			got = 0
			for _, r := range records {
				got += bytes.Count(content[r.Offset:min(r.Offset+r.Length+1, int64(len(content)))], []byte("\n"))
			}
		}
		// This wtmp really does end inside a record.
		if damage, _ := in.Remarks(); strconv.Itoa(got) != want.Value || a.Platform != Linux ||
			(len(damage) > 0) != strings.HasSuffix(want.Path, "/wtmp") {
			t.Errorf("%s as %s: %d %s, want %s; %q", want.Path, a.Name, got, want.Field, want.Value, damage)
		}
	}
}

func TestEveryLogonAndSudoInTheAuthLogIsUnderstood(t *testing.T) {
	content := string(corpus.Read(t, "formats/linux/auth.log"))
	counts := map[string]int{}
	a, in := inputOf(t, "auth.log", []byte(content))
	for _, r := range parseAll(t, a, in) {
		counts[r.Get("event")]++
	}
	count := func(text string) int { return strings.Count(content, text) }
	for event, want := range map[string]int{
		"logon": count(": Accepted "), "sudo": count("COMMAND="), "user_added": count("new user:"), "invalid_user": count(": Invalid user"),
		"logon_failed": count(" Failed ") + count("maximum authentication attempts") - count(": Failed to "),
	} {
		if counts[event] != want || want == 0 {
			t.Errorf("%d of %s, want %d", counts[event], event, want)
		}
	}
}

func TestSyslogMessagesBecomeFields(t *testing.T) {
	for _, test := range [][2]string{
		{"sshd[1]: Accepted publickey for ann from 2001:db8::1 port 22 ssh2: ED25519 SHA256:abc",
			"event=logon|user=ann|source_ip=2001:db8::1|key_fingerprint=SHA256:abc|proves=logged_on ann, connected 2001:db8::1"},
		{"sshd-session[1]: Failed password for invalid user x from 192.0.2.9 port 1 ssh2 from 192.0.2.1 port 2 ssh2",
			"event=logon_failed|user=x from 192.0.2.9 port 1 ssh2|proves=connected 192.0.2.1"},
		{"sshd[1]: Invalid user Accepted password for root from 192.0.2.1 port 2", "event=invalid_user|source_port=2|proves=connected 192.0.2.1"},
		{"sshd[1]: message repeated 4 times: [ Failed password for root from gate.example port 2 ssh2]",
			"repeated=4|source_host=gate.example|source_ip="},
		{"sudo:      ann : TTY=pts/0 ; PWD=/tmp ; USER=root ; ENV=A=b ; COMMAND=/bin/sh -c x ; USER=bob ; COMMAND=/bin/ls",
			"user=ann|target_user=root|command=/bin/sh -c x ; USER=bob ; COMMAND=/bin/ls|proves=executed /bin/sh, present /bin/sh"},
		{"sudo[7]:  ann : PWD=/ ; USER=root ; COMMAND=/bin/id", "event=sudo|directory=/|pid=7"},
		{"sudo: bob : user NOT in sudoers ; TTY=pts/1 ; PWD=/ ; USER=root ; COMMAND=/bin/sh",
			"event=sudo_denied|reason=user NOT in sudoers|proves=blocked /bin/sh"},
		{"sudo: ann : TTY=pts/1 ; PWD=/ ; USER=root ; COMMAND=list", "event=sudo|proves="},
		{"sudo: pam_unix(sudo:session): session opened for user root(uid=0) by ann(uid=1000)", "event=session_opened|user=root|uid=0|proves="},
		{"su: (to root) ann on pts/0", "event=su|user=ann|target_user=root"},
		{"su[2]: FAILED SU (to root) ann on pts/0", "event=su_failed|user=ann"},
		{"useradd[3]: new user: name=svc, UID=0, GID=0, home=/root, shell=/bin/bash, from=/dev/pts/0",
			"event=user_added|user=svc|uid=0|shell=/bin/bash"},
		{"usermod[3]: add 'svc' to group 'sudo'", "event=group_member_added|user=svc|group=sudo"},
		{"usermod[3]: change user 'svc' UID from '1001' to '0'", "event=user_changed|uid=0"},
		{"/USR/SBIN/CRON[4]: (root) CMD (sleep $(( 1 )); id)", "event=cron_command|command=sleep $(( 1 )); id|proves="},
		{"crontab[5]: (ann) REPLACE (root)", "event=crontab_changed|target_user=root"},
		{"app[6]: Accepted password for root from 192.0.2.1 port 2 ssh2", "event=|proves="},
	} {
		textLogWant(t, textLogRecords(t, "secure", "2024-03-01T10:00:00+01:00 web "+test[0]+"\n"),
			"time=2024-03-01T09:00:00Z|time_assumed=|"+test[1])
	}
}

const syslogForms = `<34>1 2003-10-11T22:14:15.003Z web su 12 ID47 [a@1 b="x\"] y"][c@2] ` + "\ufeff" + `text
<13>1 2003-10-11T22:14:16-07:00 web app - - - more
2024-03-01T10:00:00+0100 web kernel: journal
Mar  1 2024 10:00:00 web app[1]: dated
Mar  1 10:00:00.25 web auth.info app[1]: first
	second
`

func TestSyslogHeaders(t *testing.T) {
	textLogWant(t, textLogRecords(t, "export.txt", syslogForms),
		`time=2003-10-11T22:14:15.0030000Z|priority=34|process=su|pid=12|message_id=ID47|structured_data=[a@1 b="x\"] y"][c@2]|message=text`,
		"time=2003-10-12T05:14:16Z|pid=|message=more",
		"time=2024-03-01T09:00:00Z|process=kernel",
		"time=2024-03-01T10:00:00Z|time_assumed=no time zone in the stamp: read as UTC",
		"stamp=Mar  1 10:00:00.25|process=app|message=first\n\tsecond")
}

func TestSyslogYearsComeOnlyFromTheFile(t *testing.T) {
	const log = "Dec 31 23:59:59 web app[1]: a\nJan  1 00:00:01 web app[1]: b\nDec 31 23:59:59 web app[1]: " +
		"late\nJan  2 08:00:00 web app[1]: c\n"
	times := []string{
		"time=2022-12-31T23:59:59Z", "time=2023-01-01T00:00:01Z", "time=2022-12-31T23:59:59Z",
		"time=2023-01-02T08:00:00Z|time_assumed=year 2023 counted from ",
	}
	from := func(source string, more ...string) []string {
		want := slices.Concat(times, more)
		want[3] += source + "; no time zone in the stamp: read as UTC"
		return want
	}
	textLogWant(t, textLogRecords(t, "secure", log),
		"time=|stamp=Dec 31 23:59:59|time_assumed=no time: the stamp has no year, and the file offers none; --year gives it", "time=", "time=", "time=")
	textLogWant(t, textLogRecords(t, "secure-20230108", log), from("the date in the file's name")...)
	packed := textLogRecords(t, "auth.log.2.gz", textLogGzip(log, time.Date(2023, 1, 1, 23, 0, 0, 0, time.UTC)))
	textLogWant(t, packed, from("the time in the file's gzip header")...)
	if r := packed[1]; !slices.Equal(r.Layers, []string{"gzip"}) || log[r.Offset:][:r.Length] != "Jan  1 00:00:01 web app[1]: b" {
		t.Errorf("a compressed line is cited as %+v", r)
	}
	textLogWant(t, textLogRecords(t, "syslog", log+"Jan  2 09:00:00 web kernel: audit: type=1400 audit(1672650000.000:2): x\n"),
		from("the date in line 5", "pid=")...)
	textLogWant(t, textLogRecords(t, "secure", "Jan  2 09:00:00 web sshd[1]: Invalid user 2019-01-02 from 192.0.2.1\n"), "time=")
	textLogWant(t, textLogRecords(t, "secure", "Jan  2 09:00:00 web a[1]: x\n2023-01-03T00:00:00+02:00 web a[1]: y\n"),
		"time=2023-01-02T07:00:00Z|time_assumed=year 2023 counted from the date in line 2; time zone +02:00 from a full stamp in the file", "time_assumed=")
}

func TestACutOrOverblownGzipLogKeepsItsStartAndNamesTheCause(t *testing.T) {
	var log strings.Builder
	for i := range 5000 {
		log.WriteString("Jan  2 09:00:00 web app[1]: " + strconv.Itoa(i*i) + "\n")
	}
	packed := textLogGzip(log.String(), time.Time{})
	for cause, content := range map[string]string{
		"cut short":  packed[:len(packed)/2],
		"unpacks to": textLogGzip("Jan  2 09:00:00 web app[1]: x\n"+strings.Repeat("\x00", 20<<20), time.Time{}),
	} {
		a, in := inputOf(t, "syslog.2.gz", []byte(content))
		kept := 0
		if err := a.Each(t.Context(), in, func(*record.Record) error { kept++; return nil }); kept == 0 || err == nil ||
			!strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %d records, %v", cause, kept, err)
		}
	}
}

func TestSyslogNamesOnlyItsOwnHost(t *testing.T) {
	for _, test := range []struct{ path, hosts, want string }{
		{"var/log/syslog", "localhost old old new", "new old"},
		{"auth.log", "web web", "web"},
		{"var/log/syslog", "web db web", ""},
		{"joined.log", "web db", ""},
	} {
		var log string
		for host := range strings.FieldsSeq(test.hosts) {
			log += "Jan  2 09:00:00 " + host + " app[1]: x\n"
		}
		a, in := inputOf(t, test.path, []byte(log))
		if names, err := a.HostNames(t.Context(), in); err != nil || strings.Join(append([]string{names.Latest}, names.Earlier...),
			" ") != test.want {
			t.Errorf("%+v: got %+v, %v", test, names, err)
		}
	}
}

func FuzzSyslog(f *testing.F) {
	textLogFuzz(f, "syslog", "syslog-20240101", syslogForms,
		"Dec 31 23:59:59 web sudo: a : USER=b ; COMMAND=c\nJan  1 00:00:01 web kernel: 2020-01-01\n")
}

func BenchmarkSyslog(b *testing.B) {
	content := corpus.Read(b, "formats/linux/auth.log")
	a, in := inputOf(b, "auth.log", content)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		if err := a.Each(b.Context(), in, func(*record.Record) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}

func TestSyslogFromATerminalOrAWebPageReadsAsTheOriginal(t *testing.T) {
	const line = "Mar  4 2025 09:15:00 web sshd[7]: Accepted password for ann from 192.0.2.1 port 2 ssh2\n"
	const want = "time=2025-03-04T09:15:00Z|hostname=web|process=sshd|pid=7|event=logon|user=ann"
	coloured := func(part string) string {
		return strings.Replace(line, part, "\x1b[01;31m\x1b[K"+part+"\x1b[m\x1b[K", 1)
	}
	for _, odd := range []string{
		coloured("Mar  4"), coloured("web"), coloured("sshd"), coloured("ann"), line + "\x1b[0m\n", strings.ReplaceAll(line, " ", "\u00a0"),
		strings.Replace(line, "  ", "\u00a0 ", 1), strings.Replace(line, "web ", "web\u202f", 1), strings.Replace(line, ": ", ":\u00a0", 1),
		"\ufeff" + line,
	} {
		textLogWant(t, textLogRecords(t, "export.txt", odd), want)
		textLogWant(t, textLogRecords(t, "auth.log", line+odd), want, want)
	}
	textLogWant(t, textLogRecords(t, "auth.log", "Mar  4 2025 09:15:00 web CRON[4]: (root) CMD (/tmp/\u00a0/a)\n"), "command=/tmp/\u00a0/a")

	a, in := inputOf(t, "auth.log", []byte(line+coloured("Mar  4")))
	in.Version = 2
	if records := parseAll(t, a, in); len(records) != 1 {
		t.Errorf("a case that stored one record now reads %d", len(records))
	}
}
