package casefile

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// expectation is an artifact that a host of some platform ordinarily has. The host has it if it has
// records of the kind and channel, or a source of that file name, which may be empty.
type expectation struct{ label, kind, channel, file string }

func eventLog(label, channel string) expectation {
	return expectation{label, artifact.Event.Name, channel, artifact.LogFile(channel)}
}

// SysmonChannel is where Sysmon logs.
const SysmonChannel = artifact.SysmonChannel

// The names in Host.Missing and Host.Logging that other packages look for.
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

var expected = map[artifact.Platform][]expectation{
	artifact.Windows: {
		eventLog(SecurityLog, artifact.SecurityChannel), eventLog("System log", artifact.SystemChannel),
		eventLog("Application log", artifact.ApplicationChannel), eventLog("PowerShell log", artifact.PowerShellChannel),
		eventLog("Defender log", artifact.DefenderChannel), eventLog(RemoteDesktopLog, artifact.RemoteDesktopChannel),
		{label: MFT, kind: "mft"}, {label: USNJournal, kind: "usn"}, {label: Prefetch, kind: "prefetch"},
		{label: "Amcache", kind: "amcache"}, {label: SystemHive, file: "system"}, {label: SoftwareHive, file: "software"},
		{label: SAMHive, file: "sam"}, {label: UserHive, file: "ntuser.dat"}, {label: "UsrClass.dat", file: "usrclass.dat"},
		{label: ScheduledTasks, kind: "scheduled_task"}, {label: SRUM, kind: "srum"}, {label: WMIRepository, file: "objects.data"},
	},
	artifact.Linux: {
		{label: Syslog, kind: "syslog"}, {label: "audit log", kind: "linux_audit"},
		{label: "wtmp", kind: "utmp"}, {label: "shell history", kind: "shell_history"},
	},
}

func (h *Host) has(e expectation) bool {
	return slices.ContainsFunc(h.Logs, func(s Span) bool { return s.Kind == e.kind && s.Channel == e.channel && !s.Imported }) ||
		slices.ContainsFunc(h.Sources, func(s *Source) bool { return !s.Deleted && !s.IsImported() && e.isMetBy(s) })
}

// isMetBy holds for a file that is empty or failed too: it was collected, and its own row says what became of it.
func (e expectation) isMetBy(s *Source) bool {
	if e.file != "" {
		return strings.ToLower(path.Base(s.Inner)) == e.file
	}
	parser := artifact.Named(s.Artifact)
	return parser != nil && len(parser.Kinds) == 1 && parser.Kinds[0].Name == e.kind
}

func (h *Host) missing() []string {
	missing := []string{}
	for _, e := range expected[h.Platform] {
		if !h.has(e) {
			missing = append(missing, e.label)
		}
	}
	return missing
}

func (h *Host) logging() []Logging {
	on := func(name string, seen Span) Logging {
		return Logging{name, "on",
			fmt.Sprintf("%s from %s to %s", words.Count(seen.Count, "record"), words.TimeCell(seen.First), words.TimeCell(seen.Last))}
	}
	auditing := Logging{ProcessAuditing, "unknown", "there are no Security events"}
	if h.seen(func(s Span) bool { return s.Channel == artifact.SecurityChannel }).Count > 0 {
		auditing.Reason = "the exported Security events show no process start, and may have been filtered"
	}
	if seen := h.seen(Span.IsProcessAudit); seen.Count > 0 {
		auditing = on(auditing.Name, seen)
	} else if h.LogPeriod(artifact.SecurityChannel).Count > 0 {
		auditing.State, auditing.Reason = "off", "the Security log has no process starts besides those of start-up"
	}
	sysmon := Logging{"Sysmon", "unknown", "its log was not collected"}
	if seen := h.seen(func(s Span) bool { return s.Channel == artifact.SysmonChannel }); seen.Count > 0 {
		sysmon = on(sysmon.Name, seen)
	} else if h.has(eventLog("", artifact.SysmonChannel)) {
		sysmon.Reason = "its log has no readable events"
	} else if h.hasWholeLogFolder() {
		sysmon.State, sysmon.Reason = "off", "the folder of event logs was collected, and has no Sysmon log"
	}
	prefetch := Logging{Prefetch, "unknown", "no Prefetch files were collected; servers have none by default"}
	if seen := h.Period(func(s Span) bool { return s.Kind == "prefetch" }); seen.Count > 0 {
		prefetch = on(prefetch.Name, seen)
	}
	if setting := h.Settings["prefetch_enabled"]; setting == "0" || setting == "false" {
		prefetch.State, prefetch.Reason = "off", "the SYSTEM hive turns it off"
	}
	all := []Logging{auditing, sysmon, prefetch}
	for _, kind := range artifact.KindsOf(artifact.Telemetry) {
		if seen := h.seen(func(s Span) bool { return s.Kind == kind }); seen.Count > 0 && kind != artifact.Event.Name {
			all = append(all, on(artifact.KindNamed(kind).Mechanism, seen))
		}
	}
	return all
}

// seen is Period or, failing that, what exports hold: they cannot show that logging was off, but they show that it was on.
func (h *Host) seen(wanted func(Span) bool) Span {
	whole := h.Period(wanted)
	if whole.Count > 0 {
		return whole
	}
	for _, span := range h.Spans {
		if wanted(span) {
			whole.Widen(span.Count, span.First, span.Last)
		}
	}
	return whole
}

// hasWholeLogFolder tells a full collection from a chosen few logs: Windows keeps far more than this.
func (h *Host) hasWholeLogFolder() bool {
	const fewestLogs = 40
	logs := 0
	for _, s := range h.Sources {
		if s.Artifact == artifact.Event.Name {
			logs++
		}
	}
	return logs >= fewestLogs
}
