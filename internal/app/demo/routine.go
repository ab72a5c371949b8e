package demo

import (
	"fmt"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

const (
	powerShellImage = system32 + `WindowsPowerShell\v1.0\powershell.exe`
	office          = `C:\Program Files\Microsoft Office\root\Office16\`
	edge            = `C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`
	inventory       = `C:\Program Files\Corp IT\Inventory.ps1`
)

var clerk = account{"CORP", "payables", "S-1-5-21-1004336348-1177238915-682003330-1142"}

// start boots the host, which then stays on overnight.
func (h *host) start() {
	h.now = at("11 07:50:02")
	h.log(classic("System", "Microsoft-Windows-Kernel-General"), 12,
		"MajorVersion", uint32(10), "MinorVersion", uint32(0), "BuildVersion", uint32(19045), "StartTime", h.now)
	h.log(classic("System", "EventLog"), 6005)
	h.log(auditing, 4608)
	h.winlogon = h.running(system, system32+"winlogon.exe", "")
	h.services = h.running(system, system32+"services.exe", "")
	h.lsass = h.running(system, system32+"lsass.exe", "")
	h.scheduler = h.running(system, system32+"svchost.exe", "-k netsvcs -p -s Schedule")
	h.files[taskFolder+"Corp Inventory"] = taskFile(taskXML("Corp Inventory", `CORP\it-deploy`, time.Date(2023, 8, 2, 9, 30, 0, 0, time.UTC),
		"P1D", powerShellImage, `-NoProfile -File "`+inventory+`"`))
}

// workday is a clerk's work in half hours, with the upkeep that Windows does meanwhile. A short day is still going on.
func (h *host) workday(start time.Time, halfHours int) {
	h.now = start
	h.failLogon(clerk, atKeyboard, "127.0.0.1") // a slip of the fingers, which is no finding
	h.wait(9 * time.Second)
	s := h.logOn(clerk, atKeyboard, "127.0.0.1", "Medium")
	h.desktopEvent(21, s, "LOCAL")
	desktop := h.openDesktop(s)
	h.wait(40 * time.Second)
	mail, browser := h.run(desktop, office+"OUTLOOK.EXE", ""), h.run(desktop, edge, "--profile-directory=Default")
	h.upkeep()
	for i := range halfHours {
		h.wait(10 * time.Minute)
		h.connect(mail, "mail.corp.example", "192.0.2.25", 443)
		h.run(browser, edge, fmt.Sprintf("--type=renderer --lang=en-GB --renderer-client-id=%d", 5+i))
		site := h.below(3)
		h.connect(browser, []string{"intranet.corp.example", "ledger.corp.example", "www.bank.example"}[site],
			[]string{"192.0.2.20", "192.0.2.21", "198.51.100.140"}[site], 443)
		h.wait(12 * time.Minute)
		document := fmt.Sprintf(`C:\Users\payables\Documents\Invoices\Batch %s-%02d.xlsx`, start.Format("0102"), i+1)
		sheet := h.run(desktop, office+"EXCEL.EXE", `"`+document+`"`)
		h.wait(10 * time.Minute)
		h.create(sheet, document)
		h.run(h.scheduler, system32+"taskhostw.exe", "")
	}
	if halfHours > 8 {
		h.logOff(s)
		h.desktopEvent(23, s, "")
	}
}

func (h *host) upkeep() {
	h.wait(3 * time.Minute)
	h.run(h.scheduler, `C:\Program Files\Windows Defender\MpCmdRun.exe`, "SignatureUpdate -ScheduleJob")
	h.wait(20 * time.Second)
	version := fmt.Sprintf("1.423.%d.0", 30*h.now.Day())
	h.defend(2000, "Current security intelligence Version", version, "Domain", system.domain, "User", system.name)
	h.log(classic("System", "Microsoft-Windows-WindowsUpdateClient"), 19, "updateTitle",
		"Security Intelligence Update for Microsoft Defender Antivirus - KB2267602 (Version "+version+")", "updateGuid", h.guid())
	h.log(classic("Application", "SecurityCenter"), 15, "", []string{"Windows Defender", "SECURITY_PRODUCT_STATE_ON"})
	h.wait(time.Minute)
	h.log(classic("System", "Microsoft-Windows-Time-Service"), 37, "TimeSource", "dc01.corp.example")
	shell := h.run(h.scheduler, powerShellImage, `-NoProfile -File "`+inventory+`"`)
	h.wait(time.Second)
	h.script(shell, inventory, `Get-Volume | Select-Object DriveLetter, SizeRemaining | Export-Csv "$env:ProgramData\Corp IT\volumes.csv"`)
}

func (h *host) desktopEvent(id uint16, s *session, from string) {
	event, payload := desktops, []any{"User", s.String(), "SessionID", s.terminal}
	event.UserData = "EventXML"
	if from != "" {
		payload = append(payload, "Address", from)
	}
	h.log(event, id, payload...)
}

// clear empties a log, and notes that in the System log.
func (h *host) clear(by *session, channel string) {
	h.logs[channel] = []evtx.Draft{}
	event := classic("System", "Microsoft-Windows-Eventlog")
	event.UserData, event.UserID, event.Task = "LogFileCleared", by.sid, 104
	h.log(event, 104, "SubjectUserName", by.name, "SubjectDomainName", by.domain, "Channel", channel, "BackupPath", "")
}
