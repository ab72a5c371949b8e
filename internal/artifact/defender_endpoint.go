package artifact

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/cell"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/winevent"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

var deviceKind = &Kind{
	Name:  "defender_endpoint",
	About: "One row of Microsoft Defender for Endpoint's Device tables, as advanced hunting or Sentinel exports it.",
	Time:  "Timestamp: when the sensor saw the event, by the device's own clock.",
	Caveat: "The sensor drops events that repeat or that it deems ordinary, and a query chose these rows. " +
		"A row that names no device is credited to the host " + noDevice + ".",
	Mechanism: "Defender for Endpoint",
	Nature:    Telemetry,
	Fields: []FieldDoc{
		{"ActionType, DeviceName, FolderPath, ...", "Each column that the row fills, under its name in the table."},
		{"AdditionalFields.NAME", "Each member of that column."},
		{"time_assumed", "The zone that was assumed for a time that has none"},
	},
	Summary: []string{
		"ActionType", "ProcessCommandLine", "CreatedProcessCommandLine", "RegistryKey", "RemoteIP", "RemoteUrl", "FolderPath",
		"AccountName", "InitiatingProcessCommandLine",
	},
	Shows: deviceEvents,
}

var _ = registerImport(importer{
	name: deviceKind.Name, title: "Defender for Endpoint's Device tables", platform: Windows, kinds: []*Kind{deviceKind},
	isHeader: func(c table.Columns) bool {
		return c.Has("DeviceName", "ActionType") && deviceTime(c) != "" || c.Has("ComputerDnsName", "CreatedProcessCreationTime")
	},
	needs:   []string{"ActionType", "CreatedProcessName"},
	stamp:   deviceStamp,
	records: deviceRecords,
})

// noDevice keeps the rows of cloud apps, which a query may join in, from a host that had no part in them.
const noDevice = "(no device)"

func deviceTime(c table.Columns) string {
	return cmp.Or(columnStarting(c, "Timestamp"), columnStarting(c, "TimeGenerated"), columnStarting(c, "CreatedProcessCreationTime"))
}

// deviceStamp takes a time without a zone as local: the portal's CSV has the zone that its user chose.
func deviceStamp(row *importRow) stamp {
	s := stamp{computer: cmp.Or(row.text("DeviceName", "ComputerDnsName"), noDevice), column: deviceTime(row.Columns)}
	if text := row.text(s.column); !cell.HasZone(text) && !strings.HasSuffix(s.column, "[UTC]") {
		s.local = text
	}
	return s
}

func deviceRecords(row *importRow) []*record.Record {
	s := deviceStamp(row)
	r := &record.Record{Kind: deviceKind.Name, Host: s.computer}
	kustoColumns(row, func(name, text string) {
		addMember := func(key string, value *fastjson.Value) { r.Fields.AddText(name+"."+key, winevent.Text(value)) }
		if name != s.column && (name != "AdditionalFields" || !eachMember(text, addMember)) {
			r.Fields.AddText(name, text)
		}
	})
	var assumed string
	r.Time, assumed = row.when(r, s)
	r.Fields.AddText("time_assumed", assumed)
	return []*record.Record{r}
}

var (
	deviceActor = bind(
		event.Executable.From("InitiatingProcessFolderPath"), event.CommandLine.From("InitiatingProcessCommandLine"),
		event.PID.From("InitiatingProcessId"), event.ProcessGUID.From("InitiatingProcessUniqueId"),
		event.UserName.From("InitiatingProcessAccountName"), event.UserDomain.From("InitiatingProcessAccountDomain"),
		event.UserID.From("InitiatingProcessAccountSid"), event.SessionID.From("InitiatingProcessLogonId"))
	deviceAccount = bind(
		event.UserName.From("AccountName"), event.UserDomain.From("AccountDomain"), event.UserID.From("AccountSid"),
		event.SessionID.From("LogonId"))
	deviceLogon = slices.Concat(deviceAccount, bind(
		event.LogonType.Via(deviceLogonTypes, "LogonType"), event.LogonMethod.From("Protocol"), event.Reason.From("FailureReason"),
		event.SourceIP.From("RemoteIP"), event.SourcePort.From("RemotePort"), event.SourceName.From("RemoteDeviceName")))
	deviceLogonTypes = lookUp(map[string]string{
		"interactive": event.Console, "cachedinteractive": event.Console, "network": event.NetworkLogon,
		"networkcleartext": event.NetworkLogon, "batch": event.Batch, "service": event.ServiceLogon, "unlock": event.Unlock,
		"remoteinteractive": event.RemoteDesktop, "cachedremoteinteractive": event.RemoteDesktop, "newcredentials": event.NewCredentials,
	})

	devicePath     = joinedPath("FolderPath", "FileName")
	deviceHashes   = []string{"SHA256", "SHA1", "MD5"}
	deviceFile     = bind(event.FilePath.By(devicePath, "FolderPath"), event.FileHash.From(deviceHashes...))
	deviceTarget   = bind(event.TargetExecutable.By(devicePath, "FolderPath"), event.TargetPID.From("ProcessId"))
	deviceRegistry = bind(event.RegistryPath.By(deviceRegistryPath, "RegistryKey"), event.RegistryData.From("RegistryValueData"))
	deviceOutbound = bind(
		event.DestinationIP.From("RemoteIP"), event.DestinationName.Via(hostInURL, "RemoteUrl"), event.DestinationPort.From("RemotePort"),
		event.SourceIP.From("LocalIP"), event.SourcePort.From("LocalPort"), deviceTransport, event.Direction.Is(event.Outbound))
	deviceTransport = event.Transport.Via(func(protocol string) string { return strings.TrimRight(protocol, "Vv46") }, "Protocol")
	deviceUser      = bind(
		event.TargetUserName.From("AccountName"), event.TargetUserDomain.From("AccountDomain"), event.TargetUserID.From("AccountSid"))
	deviceGroup = bind(event.GroupName.From("AdditionalFields.GroupName"), event.GroupID.From("AdditionalFields.GroupSid"))
	deviceTask  = event.Name.From("AdditionalFields.TaskName")
)

var deviceEvents = []event.Mapping{
	{Action: event.ProcessStarted, When: deviceDid("ProcessCreated"), Fields: slices.Concat(deviceAccount, bind(
		event.Executable.By(devicePath, "FolderPath"), event.CommandLine.From("ProcessCommandLine"), event.PID.From("ProcessId"),
		event.ProcessGUID.From("ProcessUniqueId"), event.Integrity.From("ProcessIntegrityLevel"), event.ProcessHash.From(deviceHashes...),
		event.OriginalName.From("ProcessVersionInfoOriginalFileName"), event.Company.From("ProcessVersionInfoCompanyName"),
		event.ParentExecutable.From("InitiatingProcessFolderPath"), event.ParentCommandLine.From("InitiatingProcessCommandLine"),
		event.ParentPID.From("InitiatingProcessId"), event.ParentGUID.From("InitiatingProcessUniqueId"),
		event.ParentUser.From("InitiatingProcessAccountName")))},
	// The sensor's own table of process starts has no ActionType, and other names.
	{Action: event.ProcessStarted, When: deviceDid(""), Fields: bind(
		event.Executable.By(joinedPath("CreatedProcessFilePath", "CreatedProcessName"), "CreatedProcessFilePath"),
		event.CommandLine.From("CreatedProcessCommandLine"), event.PID.From("CreatedProcessId"),
		event.ProcessGUID.From("CreatedProcessStartKey"), event.Integrity.From("CreatedProcessIntegrityLevel"),
		event.UserName.From("CreatedProcessAccountName"), event.UserDomain.From("CreatedProcessAccountDomainName"),
		event.UserID.From("CreatedProcessAccountSid"), event.SessionID.From("LogonId"),
		event.ProcessHash.From("CreatedProcessFileSha256", "CreatedProcessFileSha1", "CreatedProcessFileMd5"),
		event.OriginalName.From("CreatedProcessVersionInfoOriginalFileName"), event.Company.From("CreatedProcessVersionInfoCompanyName"),
		event.ParentExecutable.By(joinedPath("InitiatingProcessImageFilePath", "InitiatingProcessName"), "InitiatingProcessName"),
		event.ParentCommandLine.From("Process_CommandLine"), event.ParentPID.From("InitiatingProcessId"),
		event.ParentGUID.From("InitiatingProcessStartKey"), event.ParentUser.From("InitiatingProcessAccountName"))},

	{Action: event.Logon, When: deviceDid("LogonSuccess"), Fields: deviceLogon},
	{Action: event.Logon, When: deviceDid("LogonFailed"), Outcome: event.Failure, Fields: deviceLogon},

	{Action: event.Connection, When: deviceDid("ConnectionSuccess"), Fields: byActor(deviceOutbound)},
	{Action: event.Connection, When: deviceDid("ConnectionFailed"), Outcome: event.Failure, Fields: byActor(deviceOutbound)},
	{Action: event.Connection, When: deviceDid("ConnectionRequest"), Outcome: event.Unknown, Fields: byActor(deviceOutbound)},
	{Action: event.Connection, When: deviceDid("InboundConnectionAccepted"), Fields: byActor(bind(
		event.SourceIP.From("RemoteIP"), event.SourcePort.From("RemotePort"), event.DestinationIP.From("LocalIP"),
		event.DestinationPort.From("LocalPort"), deviceTransport, event.Direction.Is(event.Inbound)))},
	{Action: event.DNSQuery, When: deviceDid("DnsQueryResponse", "DnsConnectionInspected"), Fields: byActor(bind(
		event.DNSName.From("AdditionalFields.DnsQueryString", "AdditionalFields.query")))},

	{Action: event.FileCreated, When: deviceDid("FileCreated"), Fields: byActor(deviceFile)},
	{Action: event.FileDownloaded, When: func(r *record.Record) bool { return r.Get("FileOriginUrl") != "" && devicePath(r) != "" },
		Fields: byActor(deviceFile, bind(event.URL.From("FileOriginUrl"), event.Referrer.From("FileOriginReferrerUrl")))},
	{Action: event.FileChanged, When: deviceDid("FileModified", "FileRenamed"), Fields: byActor(deviceFile, bind(
		event.Previous.By(joinedPath("PreviousFolderPath", "PreviousFileName"), "PreviousFileName")))},
	{Action: event.FileDeleted, When: deviceDid("FileDeleted"), Fields: byActor(deviceFile)},
	{Action: event.ModuleLoaded, When: deviceDid("ImageLoaded", "DriverLoad"), Fields: byActor(deviceFile)},

	{Action: event.AutostartSet, When: isDeviceAutostart, Fields: byActor(deviceRegistry, bind(
		event.Name.By(deviceRegistryPath, "RegistryKey"), event.Program.Via(winpath.Program, "RegistryValueData"),
		event.Command.From("RegistryValueData"), event.State.By(deviceAutostartState, "RegistryKey")))},
	{Action: event.RegistrySet, When: deviceDid("RegistryValueSet"), Fields: byActor(deviceRegistry)},
	{Action: event.RegistryChanged, Fields: byActor(deviceRegistry),
		When: deviceDid("RegistryKeyCreated", "RegistryKeyDeleted", "RegistryKeyRenamed", "RegistryValueDeleted")},

	{Action: event.ProcessAccessed, When: deviceDid("OpenProcessApiCall"), Fields: byActor(deviceTarget, bind(
		event.Access.Via(hexadecimal, "AdditionalFields.DesiredAccess")))},
	{Action: event.ThreadInjected, When: deviceDid("CreateRemoteThreadApiCall"), Fields: byActor(deviceTarget)},
	{Action: event.PipeOpened, When: deviceDid("NamedPipeEvent"), Fields: byActor(bind(
		event.Name.Via(func(pipe string) string { return strings.TrimPrefix(pipe, `\Device\NamedPipe`) }, "AdditionalFields.PipeName")))},
	{Action: event.ScriptRan, When: deviceDid("PowerShellCommand"), Fields: byActor(bind(event.Script.From("AdditionalFields.Command")))},
	{Action: event.ServiceInstalled, When: deviceDid("ServiceInstalled"), Fields: byActor(bind(
		event.Name.From("AdditionalFields.ServiceName"), event.Program.By(devicePath, "FolderPath"),
		event.State.Via(serviceState, "AdditionalFields.ServiceStartType")))},
	{Action: event.TaskRegistered, When: deviceDid("ScheduledTaskCreated", "ScheduledTaskUpdated"), Fields: byActor(bind(deviceTask,
		event.Program.Via(taskProgram, "AdditionalFields.TaskContent"), event.Command.Via(taskCommand, "AdditionalFields.TaskContent"),
		event.State.Via(taskStateIn, "AdditionalFields.TaskContent")))},
	{Action: event.TaskChanged, When: deviceDid("ScheduledTaskDisabled"), Fields: byActor(bind(deviceTask, event.State.Is(event.Disabled)))},
	{Action: event.TaskDeleted, When: deviceDid("ScheduledTaskDeleted"), Fields: byActor(bind(deviceTask))},
	{Action: event.AccountCreated, When: deviceDid("UserAccountCreated"), Fields: byActor(deviceUser)},
	{Action: event.AccountDeleted, When: deviceDid("UserAccountDeleted"), Fields: byActor(deviceUser)},
	{Action: event.MemberAdded, When: deviceDid("UserAccountAddedToLocalGroup"), Fields: byActor(deviceUser, deviceGroup)},
	{Action: event.MemberRemoved, When: deviceDid("UserAccountRemovedFromLocalGroup"), Fields: byActor(deviceUser, deviceGroup)},
	{Action: event.LogCleared, When: deviceDid("SecurityLogCleared"), Fields: byActor(bind(event.Name.Is("Security")))},
	{Action: event.ThreatDetected, When: deviceDid("AntivirusDetection"), Fields: slices.Concat(deviceFile, bind(
		event.Threat.From("AdditionalFields.ThreatName"), event.Resource.By(devicePath, "FolderPath")))},
}

func deviceDid(actionTypes ...string) func(*record.Record) bool {
	return fieldIs("ActionType", actionTypes...)
}

func byActor(bindings ...[]event.Binding) []event.Binding {
	return append(slices.Concat(bindings...), deviceActor...)
}

// joinedPath reads a column of folders, which in most tables already ends in the file's name.
func joinedPath(folderColumn, nameColumn string) func(*record.Record) string {
	return func(r *record.Record) string {
		folder, name, separator := r.Get(folderColumn), r.Get(nameColumn), `\`
		if strings.HasPrefix(folder, "/") {
			separator = "/"
		}
		if folder == "" || name == "" || strings.HasSuffix(strings.ToLower(folder), separator+strings.ToLower(name)) {
			return cmp.Or(folder, name)
		}
		return strings.TrimSuffix(folder, separator) + separator + name
	}
}

// deviceRegistryPath shortens the root as Sysmon does. A key or value that was deleted is in the columns of what was before.
func deviceRegistryPath(r *record.Record) string {
	key, value := r.Get("RegistryKey"), r.Get("RegistryValueName")
	if key == "" {
		key, value = r.Get("PreviousRegistryKey"), r.Get("PreviousRegistryValueName")
	}
	root, rest, _ := strings.Cut(key, `\`)
	if root == "HKEY_CURRENT_USER" && strings.HasPrefix(rest, "S-1-") {
		root = "HKEY_USERS"
	}
	root = cmp.Or(map[string]string{"HKEY_LOCAL_MACHINE": "HKLM", "HKEY_USERS": "HKU", "HKEY_CURRENT_USER": "HKCU"}[root], root)
	return strings.TrimRight(root+`\`+rest+`\`+value, `\`)
}

func isDeviceAutostart(r *record.Record) bool {
	return r.Get("ActionType") == "RegistryValueSet" && IsAutostart(deviceRegistryPath(r))
}

func deviceAutostartState(r *record.Record) string {
	return autostartState(deviceRegistryPath(r), r.Get("RegistryValueData"))
}

// hostInURL reads RemoteUrl, which is a name or a whole URL.
func hostInURL(text string) string {
	if parsed, err := url.Parse(text); err == nil && parsed.Host != "" {
		return parsed.Hostname()
	}
	return text
}

func hexadecimal(decimal string) string {
	n, err := strconv.ParseUint(decimal, 10, 64)
	if err != nil {
		return decimal
	}
	return fmt.Sprintf("%#x", n)
}
