package artifact

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const auditSample = `type=SYSCALL msg=audit(1700000000.250:7): arch=c000003e syscall=59 success=yes a0=4142 ` +
	`pid=9 auid=1000 uid=0 exe=2F746D702F612062 key=(null)
node=web type=USER_LOGIN msg=audit(1700000000.250:8): pid=1 uid=0 auid=4294967295 msg='op=login acct="o'neil" ` +
	`addr=192.0.2.1 terminal=ssh res=failed'` + "\x1d" + `UID="root" AUID="unset"
type=EXECVE msg=audit(1700000000.250:7): argc=3 a0="4142" a1_len=8 a1[0]=61C3
type=EXECVE msg=audit(1700000000.250:7):  a1[1]=A962 a2=""
type=PATH msg=audit(1700000000.250:7): item=0 name="/tmp/" nametype=PARENT
type=PATH msg=audit(1700000000.250:7): item=1 name=2F746D702F612062 nametype=NORMAL
type=USER_LOGIN msg=audit(1700000001.000:9): pid=1 uid=0 auid=1000 msg='op=login id=1000 addr=192.0.2.1 res=success'` +
	"\x1d" + `UID="root" AUID="ann" ID="ann"
type=SYSCALL msg=audit(1700000002.000:10): syscall=42 success=no exe="/bin/nc"
type=SOCKADDR msg=audit(1700000002.000:10): saddr=0200115CC00002070000000000000000` + "\x1d" +
	`SADDR={ saddr_fam=inet laddr=192.0.2.7 lport=4444 }
type=USER_LOGIN msg=audit(1700000003.000:11): pid=1 uid=0 auid=1000 msg='op=login id=1000 res=success'` + "\x1d" + `UID="root"
`

func TestAuditEventsAreJoinedAndDecoded(t *testing.T) {
	for path, content := range map[string]string{"x": auditSample, "audit.log.1.gz": textLogGzip(auditSample, time.Time{})} {
		records := textLogRecords(t, path, content)
		textLogWant(t, records,
			"time=2023-11-14T22:13:20.2500000Z|type=EXECVE|command=4142 aéb |auid=1000|key=|paths=/tmp/a b|"+
				"proves=executed /tmp/a b, present /tmp/a b",
			"user=o'neil|success=false|auid=|login_user=|proves=connected 192.0.2.1",
			"user=ann|proves=logged_on ann, connected 192.0.2.1",
			"socket_ip=192.0.2.7|socket_port=4444|proves=",
			"user=|proves=")
		if records[1].Host != "web" {
			t.Errorf("the node is %q", records[1].Host)
		}
	}
}

func TestAuditCommandsInTheCorpus(t *testing.T) {
	records := textLogRecords(t, "audit.log", string(corpus.Read(t, "formats/linux/audit_enriched.log")))
	textLogWant(t, records[10:], "command=/bin/sh -c grep -c . /etc/hostname|user=root|syscall=execve|program=/usr/bin/bash",
		"command=/usr/bin/cat /tmp/my report.txt|key=spec2")
}

func TestALaterLineOfAnAuditEventIsNoRecord(t *testing.T) {
	var log strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&log, "type=SYSCALL msg=audit(1700000000.000:%d): pid=%d\ntype=CWD msg=audit(1700000000.000:%d): cwd=\"/%d\"\n", i, i,
			max(0, i-3), i)
	}
	a, in := inputOf(t, "audit.log", []byte(log.String()))
	if records := parseAll(t, a, in); len(records) != 1500 || records[1400].Get("directory") != "/1403" {
		t.Errorf("got %d events", len(records))
	}
	if _, err := a.Record(t.Context(), in, strconv.Itoa(strings.LastIndex(log.String(), "type=CWD"))); !errors.Is(err, ErrNoRecord) {
		t.Errorf("got %v", err)
	}
}

func FuzzAudit(f *testing.F) { textLogFuzz(f, "linux_audit", "audit.log", auditSample) }
