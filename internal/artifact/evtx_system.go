package artifact

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

var (
	eventLog          = anyChannel(windowsPrefix + "Eventlog")
	classicEventLog   = anyChannel("EventLog")
	kernel            = anyChannel(windowsPrefix + "Kernel-General")
	desktopSessions   = anyChannel(windowsPrefix + "TerminalServices-LocalSessionManager")
	desktopListener   = anyChannel(windowsPrefix + "TerminalServices-RemoteConnectionManager")
	desktopCore       = anyChannel(windowsPrefix + "RemoteDesktopServices-RdpCoreTS")
	desktopClient     = anyChannel(windowsPrefix + "TerminalServices-ClientActiveXCore")
	dnsClient         = anyChannel(windowsPrefix + "DNS-Client")
	powerShell        = anyChannel(windowsPrefix + "PowerShell")
	powerShellCore    = anyChannel("PowerShellCore")
	classicPowerShell = anyChannel("PowerShell")
	appLocker         = anyChannel(windowsPrefix + "AppLocker")
	bitsClient        = anyChannel(windowsPrefix + "Bits-Client")
	installer         = anyChannel("MsiInstaller")
	crashes           = anyChannel("Application Error")
	dnsServer         = anyChannel(windowsPrefix + "DNS-Server-Service")
	dnsAudit          = anyChannel(windowsPrefix + "DNSServer")
	spooler           = anyChannel(windowsPrefix + "PrintService")
	firewallRules     = anyChannel(windowsPrefix + "Windows Firewall With Advanced Security")
	databaseEngine    = anyChannel("ESENT")
	exitMonitor       = &provider{name: windowsPrefix + "ProcessExitMonitor", channel: ApplicationChannel}

	// A provider that runs inside the process that acts logs under that process and its account.
	loggingUser    = event.UserID.From("Security_UserID")
	loggingProcess = event.PID.From("Execution_ProcessID")

	loggedScript   = bind(event.Script.From(JoinedScript, ScriptBlockField), event.FilePath.From("Path"), loggingUser, loggingProcess)
	loggedPipeline = bind(event.Script.From("Payload"), loggingUser, loggingProcess)

	defenderThreat = slices.Concat(bind(event.Threat.From("Threat Name"), event.DetectionID.From("Detection ID")),
		accountIn("Detection User"))
)

var systemEvents = []*windowsEvent{
	kernel.shows(event.Boot, 12),
	kernel.shows(event.ClockSet, 1).with(
		event.Value.From("NewTime"), event.Previous.From("OldTime"), event.Executable.From("ProcessName"), loggingUser),
	eventLog.shows(event.LogCleared, 1102).with(event.Name.Is("Security")).with(auditSubject...),
	eventLog.shows(event.LogCleared, 104).with(event.Name.From("Data_Channel")).with(auditSubject...).with(loggingUser),
	classicEventLog.shows(event.HostRenamed, 6011).with(event.Previous.By(dataItem(0), "Data"), event.Value.By(dataItem(1), "Data")),
	// The daily entry gives the zone as "300 Eastern Standard Time".
	classicEventLog.shows(event.Setting, 6013).with(event.Name.Is("time_zone"), event.Value.By(func(r *record.Record) string {
		_, zone, _ := strings.Cut(dataItem(6)(r), " ")
		return zone
	}, "Data")),

	// It has the installer's SID at most, and no logon id.
	serviceManager.shows(event.ServiceInstalled, 7045).with(
		event.Name.From("ServiceName"), event.Program.Via(winpath.Program, "ImagePath"), event.Command.From("ImagePath"),
		event.State.Via(serviceState, "StartType"), loggingUser),
	serviceManager.shows(event.ServiceChanged, 7040).with(
		event.Name.From("param4", "param1"), event.State.Via(serviceState, "param3"), loggingUser),
	taskScheduler.shows(event.TaskRegistered, 106, 140).with(event.Name.From("TaskName")).with(accountIn("UserContext", "UserName")...),
	taskScheduler.shows(event.TaskChanged, 142).with(
		event.Name.From("TaskName"), event.State.Is(event.Disabled)).with(accountIn("UserName")...),
	taskScheduler.shows(event.TaskDeleted, 141).with(event.Name.From("TaskName")).with(accountIn("UserName")...),
	taskScheduler.shows(event.ProcessStarted, 129).with(
		event.Executable.From("Path"), event.PID.From("ProcessID"), event.Name.From("TaskName")),
	// These tell of a task that was set off, started or finished. Many of the rest tell why one was not.
	taskScheduler.shows(event.Other, 100, 102, 107, 110, 118, 119, 200, 201).with(event.Name.From("TaskName")),
	taskScheduler.shows(event.Other).ending(event.Unknown).with(event.Name.From("TaskName")),
	wmiActivity.shows(event.WMISubscribed, 5861).with(event.Name.Within(wmiConsumerNames, "CONSUMER"), startsByItself),
	bitsClient.shows(event.FileDownloaded, 59, 60, 61).ending(event.Unknown).with(event.URL.From("url"), loggingUser),
	installer.shows(event.ProgramInstalled, 1033).unless(installerWorked, event.Failure).with(event.Name.By(dataItem(0), "Data"), loggingUser),
	// Windows 11 names the values that earlier versions only list.
	crashes.shows(event.ProcessRan, 1000).worded("crashed on").with(
		event.Executable.From("AppPath"), event.Executable.By(dataItem(10), "Data"),
		event.ProcessName.From("AppName"), event.ProcessName.By(dataItem(0), "Data")),
	dnsServer.shows(event.ModuleLoaded, 770, 771).with(event.FilePath.From("param1"), loggingProcess),
	dnsServer.shows(event.ModuleLoaded, 150).ending(event.Failure).with(event.FilePath.From("param1"), loggingProcess),
	spooler.shows(event.ModuleLoaded, 808).ending(event.Failure).with(event.FilePath.From("PluginDllName"), loggingProcess),
	// These are logged only once the thing is done: a setting or rule changed, a database made or attached, a process dumped as it ended.
	dnsAudit.shows(event.Other, 541).with(loggingUser),
	firewallRules.shows(event.Other, 2003, 2004, 2005, 2006, 2033, 2052, 2071, 2073, 2082, 2097, 2099),
	databaseEngine.shows(event.Other, 216, 325, 326, 327),
	exitMonitor.shows(event.Other, 3000, 3001),

	desktopSessions.shows(event.Logon, 21, 25).with(accountIn("User")...).with(
		event.SourceIP.From("Address"), event.LogonType.Via(desktopLogonType, "Address")),
	desktopSessions.shows(event.Logoff, 23).with(accountIn("User")...),
	// With Network Level Authentication this follows the password's check; without it, any name can be given.
	desktopListener.shows(event.CredentialsChecked, 1149).ending(event.Unknown).with(
		event.UserName.From("Param1"), event.UserDomain.From("Param2"), event.SourceIP.From("Param3"),
		event.LogonType.Is(event.RemoteDesktop)),
	desktopCore.shows(event.Connection, 131).with(
		event.SourceIP.Via(withoutPort, "ClientIP"), event.Direction.Is(event.Inbound), event.LogonType.Is(event.RemoteDesktop)),
	desktopCore.shows(event.CredentialsChecked, 140).ending(event.Failure).with(
		event.SourceIP.From("IPString"), event.LogonType.Is(event.RemoteDesktop)),
	desktopClient.shows(event.RemoteDesktopStarted, 1024).with(event.DestinationName.From("Value"), loggingUser, loggingProcess),
	desktopClient.shows(event.RemoteDesktopStarted, 1102).with(event.DestinationIP.From("Value"), loggingUser, loggingProcess),

	dnsClient.shows(event.DNSQuery, 3008).with(
		event.DNSName.From("QueryName"), event.DNSAnswers.Within(dnsResults, "QueryResults"), loggingUser, loggingProcess),

	powerShell.shows(event.ScriptRan, 4104).with(loggedScript...),
	powerShell.shows(event.ScriptRan, 4103).with(loggedPipeline...),
	powerShellCore.shows(event.ScriptRan, 4104).with(loggedScript...),
	powerShellCore.shows(event.ScriptRan, 4103).with(loggedPipeline...),
	classicPowerShell.shows(event.CommandEntered, 400, 403, 600, 800).with(event.CommandLine.Via(hostApplication, "Data"), loggingProcess),

	windowsDefender.shows(event.ThreatStopped, 1007, 1117).when(defenderStopped).with(
		event.Resource.Within(DefenderResources, "Path")).with(defenderThreat...),
	windowsDefender.shows(event.ThreatStopped, 1121, 1123).worded("had an action blocked on").with(
		event.Resource.From("Process Name")).with(accountIn("User")...),
	windowsDefender.shows(event.ThreatDetected, 1006, 1007, 1008, 1116, 1117, 1118, 1119).with(
		event.FilePath.Within(defenderFiles, "Path"), event.Resource.Within(DefenderResources, "Path")).with(defenderThreat...),
	appLocker.shows(event.ProcessStarted, 8004, 8007).ending(event.Blocked).with(
		event.Executable.From("FilePath", "FullFilePath"), event.UserID.From("TargetUser")),
}

// dataItem reads one of the unnamed values of a classic event.
func dataItem(n int) func(*record.Record) string {
	return func(r *record.Record) string {
		view := r.View()
		if i := record.Index(view, "Data"); i >= 0 && n < view.Count(i) {
			return record.Item(view, i, n)
		}
		return ""
	}
}

// installerWorked reads the status, which is another for a success that needs a restart.
func installerWorked(r *record.Record) bool {
	return slices.Contains([]string{"0", "1641", "3010"}, dataItem(3)(r))
}

// desktopLogonType goes by the address, since the word for a local session is translated.
func desktopLogonType(address string) string {
	if _, err := netip.ParseAddr(address); err != nil {
		return event.Console
	}
	return event.RemoteDesktop
}

func withoutPort(endpoint string) string {
	return strings.Trim(endpoint[:max(0, strings.LastIndexByte(endpoint, ':'))], "[]")
}

func hostApplication(details string) string {
	return strings.TrimSpace(between(details, "HostApplication=", "EngineVersion="))
}

// wmiConsumerNames reads ActiveScriptEventConsumer="Name".
func wmiConsumerNames(text string) []string {
	_, name, _ := strings.Cut(text, "=")
	return []string{text, strings.Trim(name, `"`)}
}

// defenderStopped goes by the action's number, since its name is translated: clean, quarantine, remove or block.
func defenderStopped(r *record.Record) bool {
	action := r.Get("Action ID") + r.Get("Cleaning Action ID")
	return slices.Contains([]string{"1", "2", "3", "10"}, action) && strings.Trim(r.Get("Error Code"), "0x") == ""
}

var defenderResourceStart = regexp.MustCompile(`(?:^|; ?)([A-Za-z]+):_`)

// defenderResources parts Defender's "file:_C:\a.exe; CmdLine:_C:\b.exe -x" into the resources of the given types.
func defenderResources(text string, types ...string) (resources []string) {
	starts := defenderResourceStart.FindAllStringSubmatchIndex(text, -1)
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if slices.Contains(types, strings.ToLower(text[start[2]:start[3]])) {
			resource, _, _ := strings.Cut(text[start[1]:end], "->")
			resource, _, _ = strings.Cut(resource, "|")
			resources = append(resources, resource)
		}
	}
	return resources
}

func defenderFiles(text string) []string { return defenderResources(text, "file", "containerfile") }

// DefenderResources gives the files, command lines and registry values that a Defender event's Path names.
func DefenderResources(text string) []string {
	return defenderResources(text, "file", "containerfile", "cmdline", "amsi", "regkey", "regkeyvalue")
}
