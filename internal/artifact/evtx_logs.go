package artifact

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// This file knows Windows' logs as wholes: how their events are filed and numbered, and what they hold whatever the settings.

// The fields that say which log and which event.
const (
	ChannelField = "Channel"
	EventIDField = "EventID"
)

// SecurityChannel is where the audit policy logs.
const SecurityChannel = "Security"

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
	view := r.View()
	for _, name := range [...]string{"channel", "eventid"} {
		if i := view.Find(name); i >= 0 {
			key = view.Append(key, i, 0)
		}
		key = append(key, 0xff)
	}
	return key
}

// EventNumber gives the number that a Windows event has in its log.
func EventNumber(r *record.Record) (number uint64, found bool) {
	if r.Kind != windowsKind {
		return 0, false
	}
	number, err := strconv.ParseUint(r.Get("EventRecordID"), 10, 64)
	return number, err == nil
}

// AlwaysLogged gives, by id, the log of the events that Windows writes whatever the audit policy says.
// For any other event, only having seen one shows that the host would have logged it.
var AlwaysLogged = map[string]string{
	"1100": "Security", "1102": "Security", "4616": "Security",
	"104": "System", "6005": "System", "6006": "System", "7040": "System", "7045": "System",
	"1116": defender.channel, "1117": defender.channel, "5001": defender.channel,
}

var startUpPrograms = strings.Fields("registry smss.exe autochk.exe csrss.exe wininit.exe winlogon.exe services.exe lsass.exe " +
	"lsm.exe lsaiso.exe poqexec.exe setupcl.exe ngciso.exe wpbbin.exe")

// IsLoggedAtBoot reports whether r is one of the process starts that are audited on every boot, before the audit policy is read.
func IsLoggedAtBoot(r *record.Record) bool {
	if channel, id := LogOf(r); channel != auditing.channel || id != "4688" {
		return false
	}
	name := strings.ToLower(winpath.Base(r.Get("NewProcessName")))
	return name == "" || slices.Contains(startUpPrograms, name)
}

// AuditResult gives the audit policy's own mark on an event, or "" if that policy did not write r.
func AuditResult(r *record.Record) event.Outcome {
	if r.Get("Provider_Name") != Auditing {
		return ""
	}
	marks := map[string]event.Outcome{"0x8020000000000000": event.Success, "0x8010000000000000": event.Failure}
	return cmp.Or(marks[r.Get("Keywords")], event.Unknown)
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

// CoreLogTitle names the logs whose periods bound what can be said of a host, and is empty for any other.
func CoreLogTitle(kind, channel string) string {
	if kind == windowsKind {
		return map[string]string{"Security": "Security log", "System": "System log", sysmon.channel: "Sysmon log"}[channel]
	}
	return map[string]string{syslogKind.Name: "system log", auditKind.Name: "audit log"}[kind]
}
