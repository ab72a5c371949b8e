package verify_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/format/prefetch"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func later(d evtx.Draft, by time.Duration) evtx.Draft {
	d.Time = d.Time.Add(by)
	return d
}

func monitored(id uint16, pairs ...string) evtx.Draft {
	return logged(artifact.Sysmon, artifact.SysmonChannel, id, pairs...)
}

func audited(id uint16, pairs ...string) evtx.Draft {
	return logged(artifact.Auditing, artifact.SecurityChannel, id, pairs...)
}

func defended(id uint16, pairs ...string) evtx.Draft {
	return logged("Microsoft-Windows-Windows Defender", artifact.DefenderChannel, id, pairs...)
}

func unnamed(values ...string) (pairs []string) {
	for _, value := range values {
		pairs = append(pairs, "", value)
	}
	return pairs
}

func prefetchOf(t *testing.T, path string, runs ...time.Time) string {
	const volume = `\VOLUME{01d9c4e27a3b5f10-5e7a3c91}`
	f := prefetch.File{
		Executable: path[strings.LastIndexByte(path, '\\')+1:], Hash: prefetch.Hash(30, `\DEVICE\HARDDISKVOLUME3`+path),
		RunCount: 20, RunTimes: runs, Filenames: []string{volume + `\WINDOWS\SYSTEM32\NTDLL.DLL`, volume + path},
		Volumes: []prefetch.Volume{{Device: volume, Serial: 0x5e7a3c91, Created: noon.AddDate(-2, 0, 0)}},
	}
	var content bytes.Buffer
	if err := prefetch.Write(&content, &f); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

// hostWith is a case of one volume, which holds files and a log for each channel of the events.
func hostWith(t *testing.T, files map[string]string, drafts ...evtx.Draft) harness {
	folder, logs := t.TempDir(), map[string][]evtx.Draft{}
	write := func(name, content string) {
		path := filepath.Join(folder, "C/Windows", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, d := range drafts {
		logs[d.Channel] = append(logs[d.Channel], d)
	}
	for channel, log := range logs {
		write("System32/winevt/Logs/"+artifact.LogFile(channel), logOf(t, log...))
	}
	for name, content := range files {
		write(name, content)
	}
	return open(t, folder)
}

func (c harness) claim(format string, args ...any) *finding.Finding {
	c.Helper()
	return c.submit("tester", `{'title':'t','claims':[`+fmt.Sprintf(format, args...)+`]}`)
}

// says makes a claim on the first record of a kind, or event of an id, that names the subject.
func (c harness) says(verb, subject, kind string) string {
	c.Helper()
	return fmt.Sprintf(`{'says':'%s','subject':'%s','record':'%s'}`, verb, subject, c.find(kind, subject))
}

func (c harness) expectSentence(f *finding.Finding, sentence, outcome string) {
	c.Helper()
	if !f.Status.Proved() || !strings.Contains(f.Headline, sentence) || f.Outcome != outcome {
		c.Errorf("%q is %s (%s) and %s; want %q and %s", f.Headline, f.Status, f.Reasons, f.Outcome, sentence, outcome)
	}
}

func TestSentencesFollowTheEvent(t *testing.T) {
	task := func(triggers, settings string) string {
		return `<Task xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task"><RegistrationInfo><Date>2005-10-11T13:21:17Z</Date>` +
			"</RegistrationInfo><Triggers>" + triggers + "</Triggers><Settings>" + settings +
			`</Settings><Actions><Exec><Command>C:\a.exe</Command></Exec></Actions></Task>`
	}
	service := func(name, start string) evtx.Draft {
		return logged("Service Control Manager", "System", 7045, "ServiceName", name, "ImagePath", `C:\a.exe`, "StartType", start)
	}
	const client = "Microsoft-Windows-TerminalServices-ClientActiveXCore"
	c := hostWith(t, map[string]string{
		"System32/Tasks/Sleeper": task("<BootTrigger/>", "<Enabled>false</Enabled>"), "System32/Tasks/Waker": task("<BootTrigger/>", ""),
	},
		service("OnDemand", "demand start"), service("AtBoot", "auto start"), service("Foreign", "a start of some other language"),
		audited(4698, "TaskName", `\Idle`, "TaskContent", task("", "")),
		audited(4698, "TaskName", `\Muted`, "TaskContent", task("<BootTrigger><Enabled>false</Enabled></BootTrigger>", "")),
		audited(4732, "MemberName", "CN=Mallory,DC=corp", "TargetUserName", "Administrators", "SubjectUserName", "eve"),
		monitored(13, "TargetObject", `HKLM\System\CurrentControlSet\Services\x\ImagePath`, "Details", `C:\image.exe`),
		monitored(20, "Operation", "Created", "Name", "Unbound", "Destination", `C:\a.exe`),
		monitored(7, "Image", `C:\Windows\System32\lsass.exe`, "ImageLoaded", `\\10.0.0.9\share\x.dll`),
		monitored(2, "TargetFilename", `C:\stomped.exe`, "CreationUtcTime", "2009-07-14 01:14:15.000", "UtcTime", "2025-03-04 11:59:58.000"),
		logged(client, "Microsoft-Windows-TerminalServices-RDPClient/Operational", 1024, "Value", "dc01.corp.example"),
		logged(client, "Microsoft-Windows-TerminalServices-RDPClient/Operational", 1102, "Value", "10.0.0.7"),
		logged("Application Error", "Application", 1000, unnamed("mim.exe", "1", "2", "3", "4", "5", "6", "7", "8", "9", `C:\TMP\mim.exe`)...),
		logged("MsiInstaller", "Application", 1033, unnamed("Unfinished", "1.0", "1033", "1603")...),
		logged("Microsoft-Windows-TerminalServices-LocalSessionManager", "Application", 21, "User", `CORP\forged`),
	)
	const at = " on WEB01 at 2025-03-04 12:00:00 UTC"
	for claim, sentence := range map[[3]string]string{
		{"installed", "OnDemand", "7045"}:          "OnDemand was installed as a service" + at + ", to start only on demand (System 7045)",
		{"installed", "Foreign", "7045"}:           "Foreign was installed as a service" + at + " (System 7045)",
		{"persisted", "AtBoot", "7045"}:            at + ", and was set to start by itself",
		{"installed", "Idle", "4698"}:              `\Idle was registered as a scheduled task` + at + ", to start only on demand",
		{"installed", "Sleeper", "scheduled_task"}: "which anyone who writes it can choose), and was disabled",
		{"persisted", "Waker", "scheduled_task"}:   "(stamped 2005-10-11 13:21:17 UTC, which anyone",
		{"changed", "Mallory", "4732"}:             "Mallory was added" + at + ", to the group Administrators, by eve",
		{"loaded", "x.dll", "7"}:                   "was loaded" + at + `, by C:\Windows\System32\lsass.exe`,
		{"present", "x.dll", "7"}:                  "was loaded" + at,
		{"changed", "stomped.exe", "2"}:            "had its creation time changed" + at + ", to 2009-07-14",
		{"connected", "dc01.corp.example", "1024"}: "was called by the Remote Desktop client of WEB01",
		{"connected", "10.0.0.7", "1102"}:          "was called by the Remote Desktop client of WEB01",
		{"executed", `C:\TMP\mim.exe`, "1000"}:     `C:\TMP\mim.exe crashed` + at,
	} {
		c.expectSentence(c.claim("%s", c.says(claim[0], claim[1], claim[2])), sentence, finding.OutcomeExecuted)
	}
	for _, claim := range [][3]string{
		{"persisted", "OnDemand", "7045"}, {"persisted", "Foreign", "7045"}, {"persisted", "Idle", "4698"}, {"persisted", "Muted", "4698"},
		{"persisted", "Sleeper", "scheduled_task"}, {"persisted", `C:\image.exe`, "13"}, {"persisted", "Unbound", "20"},
		{"installed", "Unfinished", "1033"}, {"logged_on", "forged", "21"},
	} {
		c.expect(c.claim("%s", c.says(claim[0], claim[1], claim[2])), finding.Hypothesis, "does not prove")
	}

	stomped := `{'says':'%s','subject':'C:\stomped.exe','record':'` + c.find("2", "stomped") + `','time':'%s'}`
	for _, verb := range []string{"recorded", "present", "changed"} {
		c.expect(c.claim(stomped, verb, "2009-07-14T01:14:15Z"), finding.Hypothesis, "not as the time of this")
		c.expect(c.claim(stomped, verb, "2025-03-04T06:59:58-05:00"), finding.Inferred, "")
	}
	c.expect(c.claim(stomped, "present", "2025-03-04 07:00:00 EST"), finding.Hypothesis, "give a zone as its offset")
	for _, verb := range []string{"recorded", "persisted"} {
		if f := c.claim("%s", c.says(verb, "Waker", "scheduled_task")); !f.Time.IsZero() || strings.Contains(f.Headline, " at 2005") {
			t.Errorf("an author's date is the time of %q: %s", f.Headline, f.Time)
		}
	}

	// As the first release's rules claimed it.
	released := &finding.Finding{Detection: finding.Detection{Rules: []finding.Rule{{ID: "rule"}}}}
	released.Claims = []finding.Claim{{Says: "persisted", Subject: "OnDemand", Record: c.find("7045", "OnDemand")}}
	if err := c.gate.Judge(t.Context(), released); err != nil || released.Claims[0].Established.Says != "installed" {
		t.Fatal(asJSON(released), err)
	}
	c.expectSentence(released, "to start only on demand", finding.OutcomeExecuted)
}

func TestOutcomeAndConfirmationBelongToOneAction(t *testing.T) {
	const updater, tool = `C:\Tools\Update.exe`, `C:\TMP\mim.exe`
	launch := func(after time.Duration, argument string) evtx.Draft {
		return later(monitored(1, "Image", updater, "CommandLine", "Update.exe "+argument, "ProcessId", fmt.Sprint(100+after.Seconds())), after)
	}
	quarantined := func(after time.Duration, path string) evtx.Draft {
		return later(defended(1117, "Threat Name", "Tool", "Action ID", "2", "Path", "file:_"+path), after)
	}
	c := hostWith(t, map[string]string{"Prefetch/UPDATE.EXE-1.pf": prefetchOf(t, `\TOOLS\UPDATE.EXE`, noon.Add(200*time.Millisecond))},
		launch(0, "/first"), launch(3*time.Second, "/regserver"), launch(time.Hour, "/audited"), launch(time.Hour+time.Second, "/unaudited"),
		later(audited(4688, "NewProcessName", updater, "NewProcessId", "0xe74"), time.Hour+900*time.Millisecond),
		later(sysmonStart(`C:\a.exe`, `C:\Windows\System32\schtasks.exe`, "schtasks /create /tn GameOver /tr "+tool), 2*time.Hour),
		quarantined(72*time.Minute, tool+".old"), quarantined(2*time.Hour+time.Second, `C:\TMP\nc.ps1`),
		quarantined(2*time.Hour+time.Second, tool),
	)
	for argument, status := range map[string]finding.Status{
		"/first": finding.Confirmed, "/regserver": finding.Inferred, "/audited": finding.Confirmed, "/unaudited": finding.Inferred,
	} {
		f := c.claim(`{'says':'executed','subject':'Update.exe','record':'%s'}`, c.find("1", argument))
		c.expect(f, status, "")
	}
	created := c.says("executed", "schtasks.exe", "1")
	blocks := c.records(casefile.Query{Kinds: []string{"evtx"}, AnyOf: []string{"file:_"}})
	for i, outcome := range []string{finding.OutcomeExecuted, finding.OutcomeExecuted, finding.OutcomeBlocked} {
		f := c.claim(`%s,{'says':'blocked','subject':'Tool','record':'%s'}`, created, blocks[i].ID())
		c.expectSentence(f, "schtasks.exe ran", outcome)
	}
}

func TestARefusedLogonIsAnAttemptThoughItConnected(t *testing.T) {
	c := open(t, folderWith(t, map[string]string{
		"auth.log": "2025-03-04T12:00:00Z web01 sshd[7]: Failed password for root from 203.0.113.9 port 4 ssh2\n",
	}))
	c.expectSentence(c.claim("%s", c.says("connected", "203.0.113.9", "syslog")), "which was inbound", finding.OutcomeAttempted)
}

func TestCopiesOfATextLogCountOnce(t *testing.T) {
	var lines []string
	for _, second := range []int{1, 2, 2, 3} { // two logons in one second can read the same
		lines = append(lines, fmt.Sprintf("Mar  4 12:00:0%d web01 sshd[7]: Accepted password for eve from 203.0.113.9 port 4 ssh2\n", second))
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.ModTime = noon.AddDate(0, 1, 0)
	if _, err := w.Write([]byte(strings.Join(lines, ""))); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	c := open(t, folderWith(t, map[string]string{
		"auth.log": strings.Join(lines, ""), "auth.log.gz": packed.String(), "auth.log.2.gz": packed.String(),
		"auth.log.1": strings.Join(lines[1:], ""),
	}))
	const logons = `{'says':'counted','count':%d,'query':{'kind':'syslog','fields':{'event':'logon'}}}`
	c.expect(c.claim(logons, 4), finding.Inferred, "")
	c.expect(c.claim(logons, 8), finding.Eliminated, "finds 4 records")
}

func TestProseNamesOnlyWhatCitedRecordsHold(t *testing.T) {
	other := sysmonStart(`C:\a.exe`, `C:\b.exe`, "b.exe")
	other.Computer = "payroll"
	c := open(t, folderWith(t, map[string]string{
		"a.evtx": logOf(t, sysmonStart(`C:\a.exe`, `C:\Tools\my tool.exe`, "tool.exe -o out.txt a.evil.example")), "b.evtx": logOf(t, other),
	}))
	claims := c.says("executed", "my tool.exe", "1") +
		`,{'says':'absent','query':{'host':'WEB01','kind':'evtx','fields':{'EventID':1,'CommandLine':'203.0.113.9 ryuk.exe'}}}`
	told := func(prose string) *finding.Finding {
		return c.submit("tester", `{'summary':'`+prose+`','claims':[`+claims+`]}`)
	}
	for _, prose := range []string{
		"On 4 March 2025 my tool.exe ran on WEB01", "Seen on Mar 4th, at 12:00 UTC, writing out.txt", "In March 2025, on 04/03/2025",
		"Its SHA256 is unknown, as is its use of CVE-2021-34527, RC4 or T1053.005 from base64", "It may 3 times have asked for evil.example",
		"At 2025-03-04 07:00-05:00 it used System.Net.WebClient",
	} {
		c.expect(told(prose), finding.Inferred, "")
	}
	for _, prose := range []string{
		"It called 203.0.113.9", "ryuk.exe ran", "It took secrets.docx", "It ran on DC01", "It came from ws-17", "It reached Payroll",
		"On 3 January 2019 it ran", "On January 3, 2019 it ran", "On the 5th of March it ran", "In April 2025", "On 05.03.2025",
		"At 12:00 EST it ran", "At 2025-03-04 12:00 Europe/Berlin",
	} {
		c.expect(told(prose), finding.Hypothesis, "no cited record holds")
	}
	c.expect(told("At 07:00 EST it ran"), finding.Hypothesis, "write a time in UTC")
}

func TestTracesOfUseOnRealHosts(t *testing.T) {
	profile := open(t, corpus.Path(t, "formats/registry/win7/NTUSER.DAT"))
	seeded := 0
	for _, r := range profile.records(casefile.Query{Kinds: []string{"userassist"}}) {
		if r.Get("last_run") != "" && len(artifact.Facts(r)) == 0 {
			seeded++
		}
	}
	if seeded != 18 {
		t.Errorf("%d entries with a time prove no run", seeded)
	}
	profile.expect(profile.claim("%s", profile.says("executed", "magnify.exe", "userassist")), finding.Hypothesis, "seeded")
	profile.expectSentence(profile.claim("%s", profile.says("executed", "dllhot.exe", "userassist")), "ran on", finding.OutcomeExecuted)

	table := open(t, corpus.Path(t, "formats/mft/orphan.mft"))
	if f := table.claim("%s", table.says("present", "$Bitmap", "mft")); !f.Time.IsZero() || strings.Contains(f.Headline, " at ") {
		t.Errorf("a file's stamp is the time of %q: %s", f.Headline, f.Time)
	}

	files := map[string]string{}
	for _, path := range corpus.Files(t, "cases/clean-win10", ".automaticDestinations-ms") {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files["../Users/bob/AppData/Roaming/Microsoft/Windows/Recent/AutomaticDestinations/"+filepath.Base(path)] = string(content)
	}
	lists := hostWith(t, files, audited(4608))
	entries := lists.records(casefile.Query{Kinds: []string{"jumplist"}})
	i := slices.IndexFunc(entries, func(r *record.Record) bool { return artifact.MainFact(r).Says == "opened" })
	for _, verb := range []string{"opened", "present"} {
		f := lists.claim(`{'says':'%s','subject':'%s','record':'%s'}`, verb, entries[i].Get("path"), entries[i].ID())
		lists.expectSentence(f, " was opened on ", finding.OutcomeExecuted)
		lists.expectSentence(f, ", by bob, in ", finding.OutcomeExecuted)
	}
}
