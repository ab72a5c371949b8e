package demo

import "time"

const (
	backupFolder = `C:\Program Files\Example Backup`
	backupSetup  = `C:\Users\it-admin\Downloads\BackupSetup.exe`
)

var administrator = account{"CORP", "it-admin", "S-1-5-21-1004336348-1177238915-682003330-1108"}

// maintenance is an administrator's night at a server's console. It matches some of the rules that the intruder does, in the same hour.
func (h *host) maintenance() {
	h.now = at("12 02:01:44")
	s := h.logOn(administrator, atKeyboard, "127.0.0.1", "High")
	h.desktopEvent(21, s, "LOCAL")
	desktop := h.openDesktop(s)
	h.wait(time.Minute)
	shell := h.run(desktop, system32+"cmd.exe", "")
	h.survey(shell)
	h.wait(12 * time.Minute)
	h.installBackup(desktop)
	h.wait(9 * time.Minute)
	h.run(shell, system32+"net.exe", `localgroup Administrators CORP\svc-backup /add`)
	h.wait(6 * time.Minute)
	h.logOff(s)
	h.desktopEvent(23, s, "")
}

func (h *host) installBackup(desktop *process) {
	setup := h.run(desktop, backupSetup, "")
	for _, name := range []string{"backupd.exe", "restore.exe", "uninstall.exe", "snapshot.dll", "storage.dll"} {
		h.wait(2 * time.Second)
		h.create(setup, backupFolder+`\`+name)
	}
	h.run(setup, system32+"netsh.exe", `advfirewall firewall add rule name="Example Backup" dir=in action=allow protocol=TCP localport=9102`)
	h.wait(2 * time.Second)
	h.exclude(setup, backupFolder)
	h.wait(3 * time.Second)
	h.log(classic("System", "Service Control Manager"), 7045, "ServiceName", "Example Backup", "ImagePath", `"`+backupFolder+`\backupd.exe"`,
		"ServiceType", "user mode service", "StartType", "auto start", "AccountName", "LocalSystem")
	h.run(h.services, backupFolder+`\backupd.exe`, "")
}
