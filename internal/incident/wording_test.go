package incident_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
)

func TestCommandsAreToldAsNoMoreThanTheyShow(t *testing.T) {
	h := newHost(true)
	shell := breakIn(h).Explorer.Run("cmd.exe")
	shell.Run(`cmd.exe /c "echo x > C:\Stage\a.ps1"`)
	shell.Run(`net.exe user spare Pw1 /add /domain`)
	shell.Run(`net.exe groups "Domain Admins" spare /add /domain`)
	shell.Run(`net.exe user spare /delete`)
	shell.Run(`reg.exe add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v up /d C:\Stage\up.exe`)
	shell.Run(`C:\Stage\m.exe "kerberos::golden /domain:corp.example /rc4:00ff /user:spare"`)
	c := triage(t, h.Scene)
	c.wantNotIn(c.String(), "ran a.ps1")
	c.wantIn(c.Summary.Text, "gave commands to set up", "forge Kerberos tickets")
	c.wantIn(c.answer("persistence"), "the domain account spare created and added to Domain Admins")
	c.wantIn(c.remediation(), "krbtgt twice", `C:\Stage\up.exe`)
}

func TestAControllerThatOnlyIssuedTicketsIsNotCompromised(t *testing.T) {
	h := newHost(true)
	controller := h.Windows("DC01", "10.1.0.2")
	breakIn(h)
	var ticket trail
	for n := range 8 {
		ticket = controller.Log(scenetest.Auditing, 4769, "TargetUserName", admin.Name+"@CORP.EXAMPLE", "TargetDomainName", "CORP.EXAMPLE",
			"ServiceName", fmt.Sprint("svc", n), "TicketEncryptionType", evtx.Hex32(0x17), "IpAddress", h.Address, "Status", evtx.Hex32(0))
	}
	c := triage(t, h.Scene)
	t.Setenv("DAUBERT_HOME", t.TempDir())
	key, err := examiner.Create("Examiner", "correct horse battery")
	must(t, err)
	c.sign(key, review.Approve, ticket)
	c.wantIn(c.remediation(), "svc0", "svc7")
	c.wantNotIn(c.remediation()+c.Summary.Text, "krbtgt", "Isolate DC01", "stored")
}

func TestATrailInsideARunningProcessMayHaveBegunEarlier(t *testing.T) {
	h := newHost(true)
	h.Desktop(clerk, "").Running("powershell.exe").DumpLSASS()
	c := triage(t, h.Scene)
	c.wantIn(c.Summary.Text, "powershell.exe, which was already running", "may have begun earlier")
}

func TestAWebShellIsTracedToItsUpload(t *testing.T) {
	scene := scenetest.New(false)
	request := func(client, user, line string, size int) {
		scene.Wait(time.Minute)
		when := scene.Now.Format("02/Jan/2006:15:04:05 -0700")
		scene.Append("web01/access.log", fmt.Appendf(nil, "%s - %s [%s] \"%s HTTP/1.1\" 200 %d\n", client, user, when, line, size))
	}
	request(office, "deployer", "POST /manager/html/upload?n=1", 900)
	request(intruder, "tomcat", "POST /manager/html/upload?n=2", 900)
	for n := range 12 {
		request(intruder, "-", "POST /app/cmd.jsp", 100+37*n)
	}
	c := triage(t, scene)
	c.wantIn(c.Summary.Text, "page /manager/html/upload", intruder+" requested", "signed in as tomcat", "web shell cmd.jsp")
	c.wantNotIn(c.Summary.Text+c.remediation(), office, "deployer")
}

func TestGuessingThatNeverWorkedIsAnAttempt(t *testing.T) {
	h := newHost(false)
	h.Guess(60, admin.Name, intruder, "-")
	if q := triage(t, h.Scene).question("compromise"); q.Certainty != answers.NotFound || !strings.HasPrefix(q.Short, "Attempted") {
		t.Errorf("the first answer is %s: %s", q.Certainty, q.Short)
	}
}

func TestAForwardedLogsAccountsStayWithTheirHosts(t *testing.T) {
	var log string
	for i, host := range strings.Fields("web01 db01 web01 db01") {
		log += fmt.Sprintf("2025-03-03T10:00:0%dZ %s sshd[7]: Accepted password for of-%[2]s from 10.1.0.50 port 4022 ssh2\n", i, host)
	}
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "auth.log"), []byte(log), 0o644))
	c := triageFolder(t, folder)
	for _, p := range c.Profiles {
		if len(c.Profiles) != 2 || !slices.Equal(p.Accounts, []string{"of-" + p.Host}) {
			t.Errorf("of %d hosts, %s is given the accounts %v", len(c.Profiles), p.Host, p.Accounts)
		}
	}
}
