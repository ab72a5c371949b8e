package sigma

import (
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

func TestRouting(t *testing.T) {
	anything := "s: {A: x}, condition: s"
	engine := engineOf(t,
		rule("process", "category: process_creation", anything), rule("script", "category: ps_script", anything),
		rule("added", "category: registry_add", anything), rule("deleted", "category: registry_delete", anything),
		rule("system", "service: system", "s: {EventID: 7045, Provider_Name: Service Control Manager}, condition: s"),
		rule("applocker", "service: applocker", anything), rule("anywhere", "", "s: {Channel: Custom, EventID|gt: 5}, condition: s"))
	for _, c := range []struct {
		want  string
		event *record.Fields
	}{
		{"process", fromSysmon("1", "A=x")},
		{"", fromSysmon("5", "A=x")},
		{"", eventOf("System", "Microsoft-Windows-Kernel-General", "1", "A=x")},
		{"", eventOf("Microsoft-Windows-Sysmon/Operational", "Impostor", "1", "A=x")},
		{"process", security("4688", "A=x")},
		{"", eventOf("Security", "AD FS Auditing", "4688", "A=x")},
		{"added", fromSysmon("12", "A=x", "EventType=CreateKey")},
		{"deleted", fromSysmon("12", "A=x", "EventType=DeleteValue")},
		{"script", eventOf("PowerShellCore/Operational", "PowerShellCore", "4104", "A=x")},
		{"system", eventOf("SYSTEM", "Service Control Manager", "7045")},
		{"", eventOf("System", "Another", "7045")},
		{"", eventOf("Application", "Service Control Manager", "7045")},
		{"applocker", eventOf("Microsoft-Windows-AppLocker/EXE and DLL", "p", "8004", "A=x")},
		{"anywhere", eventOf("Custom", "p", "6")},
		{"", eventOf("Custom", "p", "5")},
		{"", eventOf("Other", "p", "6", "Data_Channel=Custom")},
	} {
		if got := fired(engine, c.event); got != c.want {
			t.Errorf("%v: fired %q, want %q", *c.event, got, c.want)
		}
	}
}

func TestSysmonRulesRunOnSecurityEvents(t *testing.T) {
	process := security("4688", `NewProcessName=C:\a.exe`, `ParentProcessName=C:\b.exe`, "CommandLine=a /x", "NewProcessId=0x10",
		"ProcessId=0x20",
		"SubjectUserName=bob", "SubjectDomainName=LAB", "SubjectLogonId=0x5", "TargetUserName=-", "TargetLogonId=0x0",
		"MandatoryLabel=S-1-16-12288")
	service := security("4688", `NewProcessName=C:\a.exe`, "CommandLine=", "SubjectUserName=WS01$", "SubjectDomainName=LAB",
		"SubjectUserSid=S-1-5-18")
	runAs := security("4688", "SubjectUserName=bob", "SubjectLogonId=0x5", "TargetUserName=eve", "TargetDomainName=LAB",
		"TargetLogonId=0x6")
	connection := security("5156", `Application=\device\harddiskvolume3\windows\a.exe`, "Direction=%%14593", "Protocol=6",
		"SourceAddress=10.0.0.1", "DestAddress=10.0.0.2", "DestPort=445")
	registry := func(operation string) *record.Fields {
		return security("4657", `ObjectName=\REGISTRY\MACHINE\SYSTEM\ControlSet001\Control\Lsa`, "ObjectValueName=RunAsPPL",
			"OperationType="+operation, "NewValueType=%%1876", "NewValue=10", `ProcessName=C:\reg.exe`)
	}
	defender := eventOf("Microsoft-Windows-Windows Defender/Operational", "p", "1116", "Threat Name=HackTool:Win32/X",
		`Path=file:_C:\x.exe`)
	for _, c := range []struct {
		category, detection string
		event               *record.Fields
		want                bool
	}{
		{"process_creation",
			`s: {Image: 'C:\a.exe', ParentImage: 'C:\b.exe', CommandLine: a /x, ` +
				`User: 'LAB\bob', LogonId: '0x5', IntegrityLevel: High}, condition: s`, process, true},
		{"process_creation", `s: {ProcessId: '16', ParentProcessId: '32'}, condition: s`, process, true},
		{"process_creation", `s: {ProcessId: '32'}, condition: s`, process, false},
		{"process_creation", `s: {User: 'NT AUTHORITY\SYSTEM'}, condition: s`, service, true},
		{"process_creation", `s: {User: 'LAB\eve', LogonId: '0x6'}, condition: s`, runAs, true},
		// What the event cannot tell is unknown: it neither selects, nor clears a filter.
		{"process_creation", `s: [{OriginalFileName: a.exe}, {Image|endswith: a.exe}], condition: s`, process, true},
		{"process_creation", `s: {Image|endswith: a.exe}, f: {Company: Microsoft}, condition: s and not f`, process, false},
		{"process_creation", `s: {Image|endswith: a.exe}, f: {Company: Microsoft, User: other}, condition: s and not f`, process, true},
		{"process_creation", `s: {Description: null}, condition: s`, process, false},
		{"process_creation", `s: {CommandLine: ''}, condition: s`, service, false},
		{"process_creation", `s: {Image|endswith: a.exe}, f: {CommandLine|contains: '-k'}, condition: s and not f`, service, false},

		{"network_connection",
			`s: {Image: 'C:\Windows\a.exe', Initiated: 'true', Protocol: tcp, ` +
				`SourceIp: 10.0.0.1, DestinationIp|cidr: 10.0.0.2/32, DestinationPort: 445}, condition: s`, connection, true},
		{"network_connection", `s: {Initiated: 'false'}, condition: s`, connection, false},
		{"registry_set",
			`s: {TargetObject: 'HKLM\System\CurrentControlSet\Control\Lsa\RunAsPPL', ` +
				`Details: DWORD (0x0000000a), Image: 'C:\reg.exe'}, condition: s`, registry("%%1905"), true},
		{"registry_set", `s: {TargetObject|endswith: RunAsPPL}, condition: s`, registry("%%1904"), true},
		{"registry_set", `s: {TargetObject|endswith: RunAsPPL}, condition: s`, registry("%%1906"), false},
		{"registry_delete", `s: {TargetObject|endswith: RunAsPPL}, condition: s`, registry("%%1906"), true},
		{"registry_add", `s: {TargetObject|endswith: RunAsPPL}, condition: s`, registry("%%1905"), false},
		{"registry_event", `s: {EventType: DeleteValue}, condition: s`, registry("%%1906"), true},
		{"antivirus", `s: {Signature|startswith: HackTool, Filename|endswith: x.exe}, condition: s`, defender, true},
	} {
		if got := fired(engineOf(t, rule("r", "category: "+c.category, c.detection)), c.event) == "r"; got != c.want {
			t.Errorf("%s: %s: got %v", c.category, c.detection, got)
		}
	}
}

func TestRulesThatNeedSysmonAreCounted(t *testing.T) {
	engine := engineOf(t,
		rule("either", "category: process_creation", `s: [{OriginalFileName: a}, {Image: a}], condition: s`),
		rule("hash", "category: process_creation", `s: {Hashes: a}, condition: s`),
		rule("filtered", "category: process_creation", `s: {Image: a}, f: {ParentCommandLine: b}, condition: s and not f`))
	if stranded, total := engine.Stranded("process_creation", "Security"); stranded != 2 || total != 3 {
		t.Errorf("%d of %d, want 2 of 3", stranded, total)
	}
	e := security("4688", "NewProcessName=a")
	got := engine.NewMatcher().Match(EventKind, e)[0].Fields(&record.Record{Fields: *e})
	if !slices.Equal(got, []string{"NewProcessName"}) {
		t.Errorf("the match names the fields %v", got)
	}
}
