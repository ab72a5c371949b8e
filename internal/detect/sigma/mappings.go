package sigma

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// mappedTargets let rules written for Sysmon run on hosts that have only Security auditing.
var mappedTargets = []*Target{
	{Category: "process_creation", Channel: "Security", Provider: auditing, EventIDs: []int{4688}, Mapping: &Mapping{
		Name: "Security 4688 as Sysmon 1", Open: true,
		Fields: map[string]Derived{
			"Image":           From("NewProcessName"),
			"ParentImage":     From("ParentProcessName"),
			"CommandLine":     From("CommandLine"), // empty, and so unknown, unless a second policy is on
			"ProcessId":       {[]string{"NewProcessId"}, decimal},
			"ParentProcessId": {[]string{"ProcessId"}, decimal},
			"LogonId":         {[]string{"SubjectLogonId", "TargetLogonId"}, processLogon},
			"User": {[]string{
				"SubjectUserName", "SubjectDomainName", "SubjectUserSid", "TargetUserName", "TargetDomainName", "TargetUserSid",
			}, processUser},
			"IntegrityLevel": {[]string{"MandatoryLabel"}, oneOf(map[string]string{
				"S-1-16-0": "Untrusted", "S-1-16-4096": "Low", "S-1-16-8192": "Medium", "S-1-16-8448": "Medium",
				"S-1-16-12288": "High", "S-1-16-16384": "System",
			})},
		},
	}},
	{Category: "network_connection", Channel: "Security", Provider: auditing, EventIDs: []int{5156}, Mapping: &Mapping{
		Name: "Security 5156 as Sysmon 3", Open: true,
		Fields: map[string]Derived{
			"Image":           {[]string{"Application"}, func(values []string) string { return drivePath(values[0]) }},
			"ProcessId":       From("ProcessID"),
			"SourceIp":        From("SourceAddress"),
			"SourcePort":      From("SourcePort"),
			"DestinationIp":   From("DestAddress"),
			"DestinationPort": From("DestPort"),
			"Protocol":        {[]string{"Protocol"}, oneOf(map[string]string{"6": "tcp", "17": "udp", "1": "icmp"})},
			"Initiated":       {[]string{"Direction"}, oneOf(map[string]string{"%%14593": "true", "%%14592": "false"})},
		},
	}},
	registryAudit("registry_event", ""), registryAudit("registry_set", "SetValue"),
	registryAudit("registry_add", "CreateKey"), registryAudit("registry_delete", "DeleteValue"),
	{Category: "antivirus", Channel: defenderChannel, EventIDs: defenderDetections, Mapping: &Mapping{
		Name: "Defender as an antivirus", Open: true,
		Fields: map[string]Derived{"Signature": From("ThreatName"), "Filename": From("Path")},
	}},
}

var defenderDetections = []int{1006, 1007, 1008, 1009, 1010, 1011, 1012, 1015, 1017, 1018, 1019, 1115, 1116}

// registryAudit maps event 4657. A value that is created is also set, as it would be for Sysmon.
func registryAudit(category, eventType string) *Target {
	operations := map[string]string{"%%1904": "SetValue", "%%1905": "SetValue", "%%1906": "DeleteValue"}
	if eventType == "CreateKey" {
		operations = map[string]string{"%%1904": eventType}
	}
	return &Target{Category: category, Channel: "Security", Provider: auditing, EventIDs: []int{4657}, Mapping: &Mapping{
		Name: "Security 4657 as Sysmon 12 to 14", Open: true,
		Applies: func(v record.View) bool {
			return eventType == "" || operations[record.Get(v, "OperationType")] == eventType
		},
		Fields: map[string]Derived{
			"TargetObject": {[]string{"ObjectName", "ObjectValueName"}, registryPath},
			"Details":      {[]string{"NewValue", "NewValueType"}, registryData},
			"Image":        From("ProcessName"),
			"ProcessId":    {[]string{"ProcessId"}, decimal},
			"User":         {[]string{"SubjectUserName", "SubjectDomainName", "SubjectUserSid"}, sysmonUser},
			"EventType":    {[]string{"OperationType"}, oneOf(operations)},
		},
	}}
}

func oneOf(table map[string]string) func([]string) string {
	return func(values []string) string { return table[values[0]] }
}

func decimal(values []string) string {
	if n, err := parseInteger(values[0]); err == nil {
		return strconv.FormatUint(n, 10)
	}
	return ""
}

// sysmonUser spells a user as Sysmon does, which calls the machine account by its service name.
func sysmonUser(values []string) string {
	user := account.Account{Name: values[0], Domain: values[1], SID: values[2]}
	if slices.Contains([]string{account.System, account.LocalService, account.NetworkService}, user.SID) {
		return `NT AUTHORITY\` + account.Names(user.SID)[0]
	}
	return account.InEnglish(user.String())
}

// processUser prefers the target account, which 4688 gives when it differs from the creator's.
func processUser(values []string) string {
	if target := values[3:]; target[0] != "" && target[0] != "-" {
		return sysmonUser(target)
	}
	return sysmonUser(values)
}

func processLogon(values []string) string {
	if target := values[1]; target != "" && target != "0x0" {
		return target
	}
	return values[0]
}

// drivePath lets path filters work. A log does not say which letter a volume had; rules assume C.
func drivePath(path string) string { return cmp.Or(winpath.OnDrive(path), path) }

func registryPath(values []string) string { return sysmonKey(values[0] + `\` + values[1]) }

func registryData(values []string) string {
	const dword = "%%1876"
	if n, err := parseInteger(values[0]); err == nil && values[1] == dword {
		return DWORD(n)
	}
	return values[0]
}

// DWORD spells a registry number as Sysmon does.
func DWORD(n uint64) string {
	digits := strconv.FormatUint(n, 16)
	return "DWORD (0x" + strings.Repeat("0", max(0, 8-len(digits))) + digits + ")"
}
