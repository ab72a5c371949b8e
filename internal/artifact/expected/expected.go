// Package expected lists the artifacts that a host ordinarily has, so that a report can say which were not collected.
package expected

import "github.com/daubert-dfir/daubert/internal/artifact"

// Artifact is one of them. A host has it if it has records of the kind and channel, or a file of that name, which may be empty.
type Artifact struct{ Label, Kind, Channel, File string }

// EventLog is one of Windows' logs.
func EventLog(label, channel string) Artifact {
	return Artifact{label, artifact.Event.Name, channel, artifact.LogFile(channel)}
}

// The labels that the answers look for among what is missing or was not logged.
const (
	MFT              = "$MFT"
	USNJournal       = "USN journal"
	SystemHive       = "SYSTEM hive"
	SoftwareHive     = "SOFTWARE hive"
	SAMHive          = "SAM hive"
	UserHive         = "NTUSER.DAT"
	ScheduledTasks   = "scheduled tasks"
	SRUM             = "SRUM"
	WMIRepository    = "WMI repository"
	Syslog           = "auth.log or syslog"
	ProcessAuditing  = "Process auditing"
	Prefetch         = "Prefetch"
	SecurityLog      = "Security log"
	RemoteDesktopLog = "Remote Desktop log"
)

// On lists them for each platform.
var On = map[artifact.Platform][]Artifact{
	artifact.Windows: {
		EventLog(SecurityLog, artifact.SecurityChannel), EventLog("System log", artifact.SystemChannel),
		EventLog("Application log", artifact.ApplicationChannel), EventLog("PowerShell log", artifact.PowerShellChannel),
		EventLog("Defender log", artifact.DefenderChannel), EventLog(RemoteDesktopLog, artifact.RemoteDesktopChannel),
		{Label: MFT, Kind: "mft"}, {Label: USNJournal, Kind: "usn"}, {Label: Prefetch, Kind: "prefetch"},
		{Label: "Amcache", Kind: "amcache"}, {Label: SystemHive, File: "system"}, {Label: SoftwareHive, File: "software"},
		{Label: SAMHive, File: "sam"}, {Label: UserHive, File: "ntuser.dat"}, {Label: "UsrClass.dat", File: "usrclass.dat"},
		{Label: ScheduledTasks, Kind: "scheduled_task"}, {Label: SRUM, Kind: "srum"}, {Label: WMIRepository, File: "objects.data"},
	},
	artifact.Linux: {
		{Label: Syslog, Kind: "syslog"}, {Label: "audit log", Kind: "linux_audit"},
		{Label: "wtmp", Kind: "utmp"}, {Label: "shell history", Kind: "shell_history"},
	},
}
