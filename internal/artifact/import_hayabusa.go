package artifact

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/winevent"
)

var hayabusaKind = &Kind{
	Name: "hayabusa_alert",
	About: "One row of a Hayabusa timeline, of level low or above: a rule that matched there. The event itself is a record of kind " +
		"evtx from the same row.",
	Time:   "When the event was logged.",
	Caveat: "It shows what Hayabusa reported. Daubert has not seen the rule, and has not checked that the event matches it.",
	Fields: []FieldDoc{
		{"rule", "The rule's title."},
		{"level", "informational, low, medium, high, critical or emergency."},
		{"rule_id", "The rule's id."},
		{"tags", "Its ATT&CK tags, in the verbose profiles."},
		{"channel", "The event's log."},
		{"event_id", "The event's id."},
		{"record_id", "Its record number. A rule that counts events has none."},
		{"details", "The fields that the rule shows."},
	},
	Summary: []string{"rule", "level", "details"},
}

var _ = registerImport(importer{
	name: "hayabusa", title: "Hayabusa's timeline, as CSV or JSON", platform: Windows, kinds: []*Kind{hayabusaKind, Event},
	stamp: computerIn("Computer"), revision: 1,
	needs: []string{"Level"},
	isHeader: func(c table.Columns) bool {
		isTimeline := c.Has("Timestamp", "RuleTitle") || c.Has("datetime", "message", "timestamp_desc")
		return isTimeline && c.Has("Level", "Computer", "Channel", "EventID")
	},
	records: hayabusaRecords,
})

var hayabusaLevels = map[string]string{"info": "informational", "med": "medium", "crit": "critical", "emer": "emergency"}

func hayabusaRecords(row *importRow) (records []*record.Record) {
	at, computer := cmp.Or(row.time("Timestamp"), row.time("datetime")), row.text("Computer")
	channel := row.text("Channel")
	for short, full := range hayabusaChannels {
		if strings.EqualFold(channel, short) {
			channel = full
			break
		}
	}
	details := hayabusaFields(row.text("Details", "AllFieldInfo"))
	// A row that sums up many events lists their ids and computers, and is none of them.
	isCount := len(details) > 0 && details[0].Name == "Count"
	isSummary := isCount || strings.Contains(row.text("EventID")+computer, "¦") || row.text("EventID") == "-"
	if strings.Contains(computer, "¦") || computer == "-" {
		computer = ""
	}
	if !isSummary {
		id, _ := row.whole("EventID")
		e := newImportedEvent(at, computer, channel, hayabusaProvider(channel, id, row.text("Provider")))
		e.Fields.AddUint("EventID", id)
		row.copyWhole(&e.Fields, "EventRecordID", "RecordID")
		hayabusaPayload(e, row.Columns.Has("Details"), details, hayabusaFields(row.text("ExtraFieldInfo")))
		records = append(records, e.Record)
	}
	level := strings.ToLower(row.text("Level"))
	if level = cmp.Or(hayabusaLevels[level], level); level == "informational" && !isSummary {
		return records
	}
	alert := &record.Record{Kind: hayabusaKind.Name, Time: at, Host: computer}
	alert.Fields.AddText("rule", row.text("RuleTitle", "message"))
	alert.Fields.AddText("level", level)
	row.copyText(&alert.Fields, "rule_id", "RuleID")
	alert.Fields.AddList("tags", hayabusaTag.FindAllString(row.text("MitreTags"), -1))
	alert.Fields.AddText("channel", channel)
	if !isSummary {
		row.copyWhole(&alert.Fields, "event_id", "EventID", "record_id", "RecordID")
	}
	var shown []string
	for _, field := range details {
		shown = append(shown, strings.TrimPrefix(field.Name+": "+field.Text, ": "))
	}
	alert.Fields.AddText("details", strings.Join(shown, " ¦ "))
	return append(records, alert)
}

var (
	hayabusaTag       = regexp.MustCompile(`[\w.]+`)
	hayabusaSeparator = regexp.MustCompile(` ¦ |\r?\n|\t`) // the last two with --multiline and --tab-separator
	hayabusaField     = regexp.MustCompile(`^(\w[\w .-]{0,60})(?:\[\d+\])?:(?: |$)`)
)

// hayabusaFields reads a JSON object, or "Name: value ¦ Name: value".
func hayabusaFields(text string) (fields record.Fields) {
	if eachMember(text, func(name string, value *fastjson.Value) {
		name, _, _ = strings.Cut(name, "[")
		if value.Type() != fastjson.TypeArray {
			text := winevent.Text(value)
			// Its JSON closes a value that starts with a quote with one more.
			if strings.HasPrefix(text, `"`) && strings.Count(text, `"`)%2 == 1 {
				text = strings.TrimSuffix(text, `"`)
			}
			fields = append(fields, record.Field{Name: name, Text: text})
		}
		visitMembers(value, func(_ string, item *fastjson.Value) {
			fields = append(fields, record.Field{Name: name, Text: winevent.Text(item)})
		})
	}) || text == "" || text == "-" {
		return fields
	}
	for _, piece := range hayabusaSeparator.Split(text, maxPayloadFields) {
		if name := hayabusaField.FindStringSubmatch(piece); name != nil {
			fields = append(fields, record.Field{Name: name[1], Text: piece[len(name[0]):]})
		} else if len(fields) > 0 {
			fields[len(fields)-1].Text += " " + piece
		} else {
			fields = record.Fields{{Text: piece}}
		}
	}
	return fields
}

func hayabusaPayload(e importedEvent, abbreviated bool, details, extra record.Fields) {
	event := ShortChannel(e.Get("Channel")) + " " + e.Get("EventID")
	all, first, disputed := slices.Concat(details, extra), map[string]string{}, map[string]bool{}
	for i := range all {
		if abbreviated && i < len(details) {
			all[i].Name = cmp.Or(hayabusaNames[event][all[i].Name], hayabusaNames[ShortChannel(e.Get("Channel"))][all[i].Name], all[i].Name)
		}
		key := record.Key(all[i].Name)
		if text, seen := first[key]; !seen {
			first[key] = all[i].Text
		} else if text != all[i].Text {
			disputed[key] = true
		}
	}
	added := map[string]bool{}
	for _, field := range all {
		name, text := field.Name, field.Text
		n, notNumber := strconv.ParseUint(text, 10, 64)
		switch {
		case name == "Data":
		case disputed[record.Key(name)]:
			// A command line can hold " ¦ Proc: ...", and then nothing tells which of the two is the event's own.
			name, text = "Data", name+": "+text
		case text == "n/a" || added[record.Key(name)]:
			continue
		case name == "LogonType":
			text, _, _ = strings.Cut(text, " - ")
		case notNumber == nil && e.Get("Channel") == "Security" && (name == "NewProcessId" || name == "ProcessId"):
			text = fmt.Sprintf("%#x", n)
		case e.Get("Channel") == "Security":
			text = hayabusaValue(e.Get("EventID"), name, text)
		}
		e.payload(name, text)
		added[record.Key(name)] = true
	}
}

// hayabusaProvider goes by the log, since most profiles leave the provider out and the rest abbreviate it.
func hayabusaProvider(channel string, id uint64, given string) string {
	if strings.HasPrefix(given, "Microsoft-") {
		return given
	}
	return providerOf(channel, id)
}

var hayabusaChannels = map[string]string{
	"Sec": "Security", "Sys": "System", "App": "Application", "PwShClassic": "Windows PowerShell", "PwShCore": "PowerShellCore/Operational",
	"Sysmon": SysmonChannel, "Defender": DefenderChannel, "TaskSch": evtxTasks + "/Operational",
	"PwSh": "Microsoft-Windows-PowerShell/Operational", "WMI": "Microsoft-Windows-WMI-Activity/Operational",
	"BitsCli": "Microsoft-Windows-Bits-Client/Operational", "WinRM": "Microsoft-Windows-WinRM/Operational",
	"NTLM":      "Microsoft-Windows-NTLM/Operational",
	"CodeInteg": "Microsoft-Windows-CodeIntegrity/Operational", "DNS-Svr": "DNS Server", "Exchange": "MSExchange Management",
	"OpenSSH":  "OpenSSH/Operational",
	"Firewall": "Microsoft-Windows-Windows Firewall With Advanced Security/Firewall",
	"RDS-LSM":  "Microsoft-Windows-TerminalServices-LocalSessionManager/Operational",
	"RDS-RCM":  "Microsoft-Windows-TerminalServices-RemoteConnectionManager/Operational",
	"RDP-Cli":  "Microsoft-Windows-TerminalServices-RDPClient/Operational",
}

// hayabusaNames undoes the abbreviations in Details, for an event or else for its whole log. Others stay as they are.
var hayabusaNames = func() map[string]map[string]string {
	names := map[string]map[string]string{}
	for scopes, pairs := range map[string]string{
		"Sysmon": "Cmdline=CommandLine Proc=Image ParentCmdline=ParentCommandLine LID=LogonId LGUID=LogonGuid PID=ProcessId " +
			"PGUID=ProcessGuid Rule=RuleName ParentPID=ParentProcessId ParentPGUID=ParentProcessGuid Path=TargetFilename " +
			"TgtObj=TargetObject RegKey=TargetObject Pipe=PipeName Op=Operation SrcProc=SourceImage TgtProc=TargetImage " +
			"SrcPID=SourceProcessId TgtPID=TargetProcessId SrcPGUID=SourceProcessGuid TgtPGUID=TargetProcessGuid " +
			"SrcUser=SourceUser TgtUser=TargetUser Access=GrantedAccess Proto=Protocol SrcIP=SourceIp SrcPort=SourcePort " +
			"SrcHost=SourceHostname TgtIP=DestinationIp TgtPort=DestinationPort TgtHost=DestinationHostname Tgt=Destination",
		"Sysmon 6":  "Path=ImageLoaded Sig=Signature SigStatus=SignatureStatus",
		"Sysmon 7":  "Image=ImageLoaded Hash=Hashes OrigFilename=OriginalFileName",
		"Sysmon 22": "Query=QueryName Result=QueryResults",
		"Security": "Cmdline=CommandLine User=SubjectUserName SrcUser=SubjectUserName LID=SubjectLogonId SID=SubjectUserSid " +
			"Proc=ProcessName PID=ProcessId TgtUser=TargetUserName TgtGrp=TargetUserName TgtSID=TargetSid " +
			"TgtDomain=TargetDomainName SrcIP=IpAddress Svc=ServiceName ObjSvr=ObjectServer ObjName=ObjectName ObjType=ObjectType " +
			"ObjDN=ObjectDN AttrLDAPName=AttributeLDAPDisplayName OpType=OperationType HID=HandleId SharePath=ShareLocalPath " +
			"AuthPkg=AuthenticationPackageName TgtSvr=TargetInfo",
		"Security 4624,Security 4625": "Type=LogonType SrcComp=WorkstationName LID=TargetLogonId",
		"Security 4634,Security 4647": "Type=LogonType User=TargetUserName LID=TargetLogonId",
		"Security 4672":               "TgtUser=SubjectUserName",
		"Security 4674":               "Svc=ObjectName",
		"Security 4688":               "Proc=NewProcessName PID=NewProcessId",
		"Security 4697": "Path=ServiceFileName SvcAcct=ServiceAccount SvcType=ServiceType " +
			"SvcStartType=ServiceStartType",
		"Security 4698,Security 4699": "Name=TaskName Content=TaskContent",
		"Security 4728,Security 4732": "SrcSID=MemberSid",
		"Security 4765":               "SrcUser=SourceUserName",
		"Security 4776":               "SrcComp=Workstation",
		"Security 4778,Security 4779,Security 4825": "TgtUser=AccountName User=AccountName SrcIP=ClientAddress SrcComp=ClientName " +
			"LID=LogonID",
		"Security 5145": "Path=RelativeTargetName",
		"Security 5156,Security 5157": "Proc=Application SrcIP=SourceAddress SrcPort=SourcePort TgtIP=DestAddress " +
			"TgtPort=DestPort TgtSID=RemoteUserID PID=ProcessID",
		"Security 5379":     "PID=ClientProcessId Tgt=TargetName SrcSID=SubjectUserSid",
		"System 104":        "Log=Channel User=SubjectUserName",
		"System 7045":       "Svc=ServiceName Path=ImagePath Acct=AccountName",
		"TaskScheduler":     "Name=TaskName User=UserName Action=ActionName",
		"PowerShell 4104":   "ScriptBlock=ScriptBlockText",
		"WMI-Activity 5861": "Consumer=CONSUMER Details=PossibleCause",
		"Windows Defender 1116,Windows Defender 1117": "Threat=Threat_Name Severity=Severity_Name Type=Category_Name " +
			"User=Detection_User Proc=Process_Name",
		"TerminalServices-RemoteConnectionManager 1149": "TgtUser=Param1 Domain=Param2 SrcIP=Param3",
		"TerminalServices-LocalSessionManager":          "TgtUser=User SrcIP=Address SessID=SessionID",
	} {
		own := map[string]string{}
		for pair := range strings.FieldsSeq(pairs) {
			short, full, _ := strings.Cut(pair, "=")
			own[short] = strings.ReplaceAll(full, "_", " ")
		}
		for scope := range strings.SplitSeq(scopes, ",") {
			names[scope] = own
		}
	}
	return names
}()
