package artifact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

var (
	sysmonActor = slices.Concat(
		bind(event.Executable.From("Image"), event.PID.From("ProcessId"), event.ProcessGUID.From("ProcessGuid")), accountIn("User"))
	// Sysmon spells the GUIDs' names in two letter cases, which is one to a record.
	sysmonAccess = slices.Concat(bind(
		event.Executable.From("SourceImage"), event.PID.From("SourceProcessId"), event.ProcessGUID.From("SourceProcessGuid"),
		event.TargetExecutable.From("TargetImage"), event.TargetPID.From("TargetProcessId"), event.TargetGUID.From("TargetProcessGuid"),
	), accountIn("SourceUser"))
	sysmonFile     = slices.Concat(bind(event.FilePath.From("TargetFilename"), event.FileHash.Within(sysmonHashes, "Hashes")), sysmonActor)
	sysmonRegistry = slices.Concat(bind(event.RegistryPath.From("TargetObject"), event.RegistryData.From("Details")), sysmonActor)
)

var sysmonEvents = []*windowsEvent{
	sysmon.shows(event.ProcessStarted, 1).with(sysmonActor...).with(
		event.CommandLine.From("CommandLine"), event.Directory.From("CurrentDirectory"), event.SessionID.From("LogonId"),
		event.Integrity.From("IntegrityLevel"), event.ProcessHash.Within(sysmonHashes, "Hashes"),
		event.OriginalName.From("OriginalFileName"), event.Company.From("Company"),
		event.ParentExecutable.From("ParentImage"), event.ParentCommandLine.From("ParentCommandLine"),
		event.ParentPID.From("ParentProcessId"), event.ParentGUID.From("ParentProcessGuid"), event.ParentUser.From("ParentUser")),
	sysmon.shows(event.FileRetimed, 2).with(sysmonFile...).with(
		event.Value.From("CreationUtcTime"), event.Previous.From("PreviousCreationUtcTime")),
	// For UDP, and for what it receives, Sysmon does not reliably say which end is the host.
	sysmon.shows(event.Connection, 3).with(
		event.DestinationIP.From("DestinationIp"), event.DestinationName.From("DestinationHostname"),
		event.DestinationPort.From("DestinationPort"), event.SourceIP.From("SourceIp"), event.SourcePort.From("SourcePort"),
		event.Transport.From("Protocol"),
		event.Direction.Via(lookUp(map[string]string{"true": event.Outbound, "false": event.Inbound}), "Initiated"),
	).with(sysmonActor...),
	sysmon.shows(event.ProcessEnded, 5).with(sysmonActor...),
	sysmon.shows(event.ModuleLoaded, 6, 7).with(
		event.FilePath.From("ImageLoaded"), event.FileHash.Within(sysmonHashes, "Hashes")).with(sysmonActor...),
	sysmon.shows(event.ThreadInjected, 8).with(sysmonAccess...).with(event.Module.From("StartModule")),
	sysmon.shows(event.ProcessAccessed, 10).with(sysmonAccess...).with(event.Access.From("GrantedAccess")),
	sysmon.shows(event.FileCreated, 11, 29).with(sysmonFile...),
	sysmon.shows(event.RegistryChanged, 12, 14).with(sysmonRegistry...),
	sysmon.shows(event.AutostartSet, 13).when(func(r *record.Record) bool { return IsAutostart(r.Get("TargetObject")) }).with(
		event.Name.From("TargetObject"), event.Program.Via(winpath.Program, "Details"), event.Command.From("Details"),
		event.State.By(func(r *record.Record) string { return autostartState(r.Get("TargetObject"), r.Get("Details")) }, "TargetObject"),
	).with(sysmonRegistry...),
	sysmon.shows(event.ServiceChanged, 13).when(func(r *record.Record) bool { return serviceOfStart(r.Get("TargetObject")) != "" }).with(
		event.Name.Via(serviceOfStart, "TargetObject"), event.State.Via(startInDword, "Details"),
	).with(sysmonRegistry...),
	sysmon.shows(event.ProgramInstalled, 13).when(func(r *record.Record) bool { return productName.MatchString(r.Get("TargetObject")) }).with(
		event.Name.From("Details")).with(sysmonRegistry...),
	sysmon.shows(event.RegistrySet, 13).with(sysmonRegistry...),
	// A browser or mail program marks what it fetched with this stream.
	sysmon.shows(event.FileDownloaded, 15).when(isZoneStream).with(
		event.FilePath.Via(func(path string) string { return path[:len(path)-len(zoneStream)] }, "TargetFilename"),
		event.URL.Via(zoneValue("HostUrl="), "Contents"), event.Referrer.Via(zoneValue("ReferrerUrl="), "Contents"),
	).with(sysmonActor...),
	sysmon.shows(event.FileChanged, 15).with(sysmonFile...),
	sysmon.shows(event.PipeOpened, 17, 18).with(event.Name.From("PipeName")).with(sysmonActor...),
	// A consumer does nothing until a binding joins it to a filter.
	sysmon.shows(event.WMISubscribed, 20).when(isNotDeletion).with(
		event.Name.From("Name"), event.Command.From("Destination")).with(accountIn("User")...),
	sysmon.shows(event.WMISubscribed, 21).when(isNotDeletion).with(event.Name.From("Consumer"), startsByItself).with(accountIn("User")...),
	sysmon.shows(event.DNSQuery, 22).with(
		event.DNSName.From("QueryName"), event.DNSAnswers.Within(dnsResults, "QueryResults"),
	).with(sysmonActor...),
	sysmon.shows(event.FileDeleted, 23, 26).with(sysmonFile...),
	sysmon.shows(event.FileCreated, 27).ending(event.Blocked).with(sysmonFile...),
	sysmon.shows(event.FileDeleted, 28).ending(event.Blocked).with(sysmonFile...),
	sysmon.shows(event.ProcessRan, 9).with(sysmonActor...).untimed(),
	sysmon.shows(event.Other).with(sysmonActor...),
}

// sysmonHashes gives the file hashes in "SHA1=...,MD5=...,IMPHASH=...", in lower case. Their lengths tell their algorithms.
func sysmonHashes(text string) (hashes []string) {
	for pair := range strings.SplitSeq(strings.ToLower(text), ",") {
		if algorithm, hash, _ := strings.Cut(pair, "="); algorithm != "imphash" {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

func isNotDeletion(r *record.Record) bool { return r.Get("Operation") != "Deleted" }

func dnsResults(text string) []string { return strings.Split(text, ";") }

const zoneStream = ":Zone.Identifier"

func isZoneStream(r *record.Record) bool {
	return strings.HasSuffix(r.Get("TargetFilename"), zoneStream)
}

var (
	startValue = regexp.MustCompile(`(?i)\\Services\\([^\\]+)\\Start$`)
	// An installer enters its product in Windows' list of programs by this value.
	productName = regexp.MustCompile(`(?i)\\CurrentVersion\\Uninstall\\[^\\]+\\DisplayName$`)
)

// serviceOfStart names the service whose Start value a path is, or gives "".
func serviceOfStart(path string) string {
	if match := startValue.FindStringSubmatch(path); match != nil {
		return match[1]
	}
	return ""
}

func startInDword(details string) string {
	return serviceState(strings.TrimSuffix(strings.TrimPrefix(details, "DWORD (0x0000000"), ")"))
}

// zoneValue reads one setting of that stream, whose line breaks Sysmon turns into spaces.
func zoneValue(key string) func(string) string {
	return func(contents string) string { return strings.TrimSpace(between(contents, key, " ")) }
}
