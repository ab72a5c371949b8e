package artifact

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// This file knows Windows' logs as wholes: how their events are filed and numbered, and what they hold whatever the settings.

// The fields that say which log and which event.
const (
	ChannelField = "Channel"
	EventIDField = "EventID"
)

// ScriptBlockField holds one part of a script, of which JoinedScript has the whole.
const ScriptBlockField = "ScriptBlockText"

// The logs whose presence or absence a report names.
const (
	SecurityChannel      = "Security"
	SystemChannel        = "System"
	ApplicationChannel   = "Application"
	SysmonChannel        = windowsPrefix + "Sysmon/Operational"
	PowerShellChannel    = windowsPrefix + "PowerShell/Operational"
	DefenderChannel      = windowsPrefix + "Windows Defender/Operational"
	RemoteDesktopChannel = windowsPrefix + "TerminalServices-LocalSessionManager/Operational"
)

// ClassicChannels are the logs that Windows keeps from its installation on.
var ClassicChannels = []string{SecurityChannel, SystemChannel, ApplicationChannel}

// LogFile is the name, in lower case, of the file in which Windows keeps a log.
func LogFile(channel string) string {
	return strings.ToLower(strings.ReplaceAll(channel, "/", "%4")) + ".evtx"
}

// LogInFile is the reverse of LogFile. A log's own name only loses its capitals.
func LogInFile(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(name), ".evtx"), "%4", "/")
}

// IsBookkeeping reports whether a field tells how a record was logged, and not what happened.
func IsBookkeeping(r *record.Record, field string) bool {
	return r.Kind == windowsKind && evtx.IsSystemField(field)
}

// IsRoutingField reports whether a field says only which log, provider or event.
func IsRoutingField(name string) bool {
	return slices.Contains([]string{"channel", "eventid", "provider_name"}, record.Key(name))
}

// LogOf gives a Windows event's log and id. Both are empty for any other record.
func LogOf(r *record.Record) (channel, id string) {
	if r.Kind != windowsKind {
		return "", ""
	}
	return r.Get(ChannelField), r.Get(EventIDField)
}

// AppendLog is LogOf as a key, for a pass over many records.
func AppendLog(key []byte, r *record.Record) []byte {
	if r.Kind != windowsKind {
		return key
	}
	key = append(appendField(key, r, "channel"), 0xff)
	return append(appendField(key, r, "eventid"), 0xff)
}

// appendField is Get without the allocation, for a field's record.Key.
func appendField(dst []byte, r *record.Record, key string) []byte {
	view := r.View()
	if i := view.Find(key); i >= 0 && view.Count(i) > 0 {
		return view.Append(dst, i, 0)
	}
	return dst
}

// EventNumber gives the number that a Windows event has in its log.
func EventNumber(r *record.Record) (number uint64, found bool) {
	if r.Kind != windowsKind {
		return 0, false
	}
	if e, isLive := r.Lazy.(*evtx.Event); isLive {
		if number, found := e.RecordID(); found {
			return number, true
		}
	}
	number, err := strconv.ParseUint(r.Get("EventRecordID"), 10, 64)
	return number, err == nil
}

// AlwaysLogged gives, by id, the log of the events that Windows writes whatever the audit policy says.
// For any other event, only having seen one shows that the host would have logged it.
var AlwaysLogged = map[string]string{
	"1100": "Security", "1102": "Security", "4616": "Security",
	"104": "System", "6005": "System", "6006": "System", "7040": "System", "7045": "System",
	"1116": windowsDefender.channel, "1117": windowsDefender.channel, "5001": windowsDefender.channel,
}

// IsProcessAudit reports whether the events of this log and id are the audit policy's record of process starts.
func IsProcessAudit(channel, id string) bool { return channel == SecurityChannel && id == "4688" }

var startUpPrograms = strings.Fields("registry smss.exe autochk.exe csrss.exe wininit.exe winlogon.exe services.exe lsass.exe " +
	"lsm.exe lsaiso.exe poqexec.exe setupcl.exe ngciso.exe wpbbin.exe")

// IsLoggedAtBoot reports whether r is one of the process starts that are audited on every boot, before the audit policy is read.
func IsLoggedAtBoot(r *record.Record) bool {
	if !IsProcessAudit(LogOf(r)) {
		return false
	}
	name := strings.ToLower(winpath.Base(r.Get("NewProcessName")))
	return name == "" || slices.Contains(startUpPrograms, name)
}

// AuditResult gives the mark of success or failure that an auditor, such as the audit policy or SQL Server, put on a Windows event.
func AuditResult(r *record.Record) event.Outcome {
	const failure, success = 1 << 52, 1 << 53
	keywords, _ := strconv.ParseUint(r.Get("Keywords"), 0, 64)
	switch keywords & (failure | success) {
	case failure:
		return event.Failure
	case success:
		return event.Success
	}
	return event.Unknown
}

// MayStopLogging reports whether r tells that its log may have left some events out from then on.
func MayStopLogging(r *record.Record) bool {
	const successRemoved, failureRemoved = "%%8448", "%%8450"
	switch channel, id := LogOf(r); {
	case channel == SecurityChannel && id == "4719":
		return strings.Contains(r.Get("AuditPolicyChanges"), successRemoved) || strings.Contains(r.Get("AuditPolicyChanges"), failureRemoved)
	case channel == SysmonChannel:
		return id == "16" || id == "4" && r.Get("State") == "Stopped" // a new configuration, or the end of the service
	default:
		return channel == DefenderChannel && id == "5001" // real-time protection is off
	}
}

// StartsOf gives a field of each logged start of a process with this id, for a search of the store.
func StartsOf(pid string) []record.Field {
	number, _ := strconv.ParseUint(pid, 10, 64) // an event's process id is decimal
	return []record.Field{{Name: "NewProcessId", Text: fmt.Sprintf("%#x", number)}, {Name: "ProcessId", Text: pid}}
}

// MainLogs has the short names of the logs that findings mostly come from, the most telling first.
var MainLogs = []string{
	"Security", "System", "Sysmon", "PowerShell", "Windows PowerShell", "Windows Defender", "TaskScheduler", "Application",
}

// IsNotableLog reports whether a short name is that of a main log, or of one that records access from afar.
func IsNotableLog(name string) bool {
	return slices.Contains(MainLogs, name) || name == "WMI-Activity" || name == "WinRM" || strings.HasPrefix(name, "TerminalServices-")
}

// LogRank is lowest for the logs that most often hold an intrusion.
func LogRank(channel string) int {
	name := ShortChannel(channel)
	if i := slices.Index(MainLogs, name); i >= 0 {
		return i
	}
	if IsNotableLog(name) {
		return len(MainLogs)
	}
	return len(MainLogs) + 1
}

// CoreLogTitle names the logs whose periods bound what can be said of a host, and is empty for any other.
func CoreLogTitle(kind, channel string) string {
	if kind == windowsKind {
		return map[string]string{"Security": "Security log", "System": "System log", sysmon.channel: "Sysmon log"}[channel]
	}
	return map[string]string{syslogKind.Name: "system log", auditKind.Name: "audit log"}[kind]
}
