package sigma

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// translation is the Windows event that Sigma's rules expect for an action.
type translation struct {
	log     windowsLog
	id      int
	columns []column
}

// column is one of its fields. It is left out, and so unknown, if the event has no value for it.
type column struct {
	name  string
	field event.Field
	// spell, if set, gives the field's items from the event and the value.
	spell func(e event.Event, value string) []string
}

type windowsLog struct{ channel, provider string }

var (
	sysmonLog   = windowsLog{sysmonChannel, sysmon}
	securityLog = windowsLog{"Security", auditing}
	systemLog   = windowsLog{"System", "Service Control Manager"}
	defenderLog = windowsLog{defenderChannel, mw + "Windows Defender"}
)

const failedLogonID = 4625

var translations = map[event.Action]translation{
	event.ProcessStarted: {sysmonLog, 1, byProcess(
		plain("CommandLine", event.CommandLine), plain("CurrentDirectory", event.Directory), plain("IntegrityLevel", event.Integrity),
		plain("OriginalFileName", event.OriginalName), plain("Company", event.Company), plain("LogonId", event.SessionID),
		hashes(event.ProcessHash), onDrive("ParentImage", event.ParentExecutable), plain("ParentCommandLine", event.ParentCommandLine),
		plain("ParentProcessId", event.ParentPID), plain("ParentProcessGuid", event.ParentGUID),
		column{"ParentUser", event.ParentUser, parentUser},
	)},
	event.Connection: {sysmonLog, 3, byProcess(
		plain("SourceIp", event.SourceIP), plain("SourcePort", event.SourcePort), plain("Protocol", event.Transport),
		plain("DestinationIp", event.DestinationIP), plain("DestinationPort", event.DestinationPort),
		plain("DestinationHostname", event.DestinationName),
		coded("Initiated", event.Direction, map[string]string{event.Outbound: "true", event.Inbound: "false"}),
	)},
	event.ModuleLoaded:    {sysmonLog, 7, byProcess(onDrive("ImageLoaded", event.FilePath), hashes(event.FileHash))},
	event.ThreadInjected:  {sysmonLog, 8, betweenProcesses},
	event.ProcessAccessed: {sysmonLog, 10, betweenProcesses},
	event.FileCreated:     {sysmonLog, 11, byProcess(onDrive("TargetFilename", event.FilePath))},
	event.RegistryChanged: {sysmonLog, 12, byProcess(converted("TargetObject", event.RegistryPath, sysmonKey))},
	event.RegistrySet: {sysmonLog, 13, byProcess(
		converted("TargetObject", event.RegistryPath, sysmonKey), column{"Details", event.RegistryData, textOrDWORD},
		converted("EventType", event.RegistryPath, func(string) string { return "SetValue" }),
	)},
	event.DNSQuery:    {sysmonLog, 22, byProcess(plain("QueryName", event.DNSName), plain("QueryResults", event.DNSAnswers))},
	event.FileDeleted: {sysmonLog, 26, byProcess(onDrive("TargetFilename", event.FilePath))},
	event.Logon: {securityLog, 4624, []column{
		plain("TargetUserName", event.UserName), plain("TargetDomainName", event.UserDomain), plain("TargetUserSid", event.UserID),
		plain("TargetLogonId", event.SessionID), plain("AuthenticationPackageName", event.LogonMethod),
		plain("IpAddress", event.SourceIP), plain("IpPort", event.SourcePort), plain("WorkstationName", event.SourceName),
		onDrive("ProcessName", event.Executable),
		coded("LogonType", event.LogonType, map[string]string{
			event.SystemLogon: "0", event.Console: "2", event.NetworkLogon: "3", event.Batch: "4", event.ServiceLogon: "5",
			event.Unlock: "7", event.NewCredentials: "9", event.RemoteDesktop: "10",
		}),
	}},
	event.AccountCreated: {securityLog, 4720, bySubject(
		plain("TargetUserName", event.TargetUserName), plain("TargetSid", event.TargetUserID),
	)},
	event.MemberAdded: {securityLog, 4732, bySubject(
		plain("TargetUserName", event.GroupName), plain("TargetSid", event.GroupID), plain("MemberSid", event.TargetUserID),
	)},
	event.ServiceInstalled: {systemLog, 7045, []column{plain("ServiceName", event.Name), plain("ImagePath", event.Program)}},
	event.ThreatDetected:   {defenderLog, 1116, []column{plain("Signature", event.Threat), onDrive("Filename", event.FilePath)}},
}

var betweenProcesses = []column{
	onDrive("SourceImage", event.Executable), plain("SourceProcessId", event.PID), {"SourceUser", event.UserName, qualifiedUser},
	onDrive("TargetImage", event.TargetExecutable), plain("TargetProcessId", event.TargetPID), plain("GrantedAccess", event.Access),
}

// byProcess adds the fields that say which process acted.
func byProcess(columns ...column) []column {
	return slices.Concat(columns, []column{
		onDrive("Image", event.Executable), plain("ProcessId", event.PID), plain("ProcessGuid", event.ProcessGUID),
		{"User", event.UserName, qualifiedUser},
	})
}

// bySubject adds the fields that say who acted.
func bySubject(columns ...column) []column {
	return slices.Concat(columns, []column{
		plain("SubjectUserName", event.UserName), plain("SubjectUserSid", event.UserID), plain("SubjectLogonId", event.SessionID),
	})
}

// translate gives the event as Windows would have logged it, or nil if it would not have.
func translate(e event.Event) (fields record.Fields) {
	t, known := translations[e.Action]
	switch {
	case !known:
		return nil
	case e.Is(event.Connection) && e.Outcome() == event.Blocked && e.Get(event.Direction) == event.Inbound: // it reached no program
		return nil
	case t.log == sysmonLog || e.Succeeded():
	case e.Is(event.Logon) && e.Outcome() != event.Unknown:
		t.id = failedLogonID
	default: // the other events mean that it worked
		return nil
	}
	fields.AddText("Channel", t.log.channel)
	fields.AddText("Provider_Name", t.log.provider)
	fields.AddText("EventID", strconv.Itoa(t.id))
	fields.AddText("Computer", e.Record.Host)
	for _, c := range t.columns {
		switch value := e.Get(c.field); {
		case value == "":
		case c.spell != nil:
			fields.AddList(c.name, c.spell(e, value))
		case c.field.IsList():
			fields.AddList(c.name, e.All(c.field))
		default:
			fields.AddText(c.name, value)
		}
	}
	return fields
}

func plain(name string, field event.Field) column { return column{name: name, field: field} }

func converted(name string, field event.Field, convert func(string) string) column {
	return column{name, field, func(_ event.Event, value string) []string {
		if text := convert(value); text != "" {
			return []string{text}
		}
		return nil
	}}
}

func coded(name string, field event.Field, codes map[string]string) column {
	return converted(name, field, func(value string) string { return codes[value] })
}

func onDrive(name string, field event.Field) column { return converted(name, field, drivePath) }

func qualifiedUser(e event.Event, _ string) []string {
	user := account.Of(e)
	return []string{sysmonUser([]string{user.Name, user.Domain, user.SID})}
}

// parentUser gives Windows' own accounts their domain, by which rules know them. An event has only the name.
func parentUser(_ event.Event, name string) []string {
	return []string{sysmonUser([]string{name, "", account.WellKnownSID(name)})}
}

// hashes labels each hash as Sysmon does. Its length tells which it is.
func hashes(field event.Field) column {
	labels := map[int]string{32: "MD5=", 40: "SHA1=", 64: "SHA256="}
	return column{"Hashes", field, func(e event.Event, _ string) (labelled []string) {
		for _, hash := range e.All(field) {
			labelled = append(labelled, labels[len(hash)]+hash)
		}
		return labelled
	}}
}

// textOrDWORD gives a number in both spellings, since an event does not say of what type a registry value is.
func textOrDWORD(_ event.Event, data string) []string {
	if n, err := parseInteger(data); err == nil {
		return []string{data, DWORD(n)}
	}
	return []string{data}
}

var (
	machineRoot        = regexp.MustCompile(`(?i)^(?:\\REGISTRY\\MACHINE|HKEY_LOCAL_MACHINE)\b`)
	usersRoot          = regexp.MustCompile(`(?i)^(?:\\REGISTRY\\USER|HKEY_USERS|HKEY_CURRENT_USER)\b`)
	numberedControlSet = regexp.MustCompile(`(?i)^(HKLM\\SYSTEM\\)ControlSet\d{3}`)
)

// sysmonKey spells a registry path as Sysmon does.
func sysmonKey(path string) string {
	path = machineRoot.ReplaceAllString(path, "HKLM")
	path = usersRoot.ReplaceAllString(path, "HKU")
	if strings.HasSuffix(path, `\`) {
		path += "(Default)"
	}
	return numberedControlSet.ReplaceAllString(path, "${1}CurrentControlSet")
}
