package winevent

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// FromMessage gives back the fields that a rendered message shows, as far as its shape tells them in any language.
// complete is set when the message says nothing more than they do.
func FromMessage(provider string, id int, message string) (fields []Field, complete bool) {
	switch strings.TrimPrefix(provider, "Microsoft-Windows-") {
	case "Sysmon":
		fields = sysmonFields(message)
		return fields, len(fields) > 0
	case "PowerShell":
		fields = powerShellFields(provider, id, message)
		return fields, len(fields) > 0
	case "TaskScheduler":
		return taskFields(id, message), false
	case "Security-Auditing", "Eventlog":
		if log := logCleared.FindStringSubmatch(message); log != nil && id == 104 {
			return []Field{{Name: "Channel", Text: log[1]}}, false
		}
		return listedFields(securityLayouts[id], "\t", message), false
	case "Service Control Manager", "TerminalServices-LocalSessionManager", "TerminalServices-RemoteConnectionManager":
		return listedFields(otherLayouts[id], " ", message), false
	}
	return nil, false
}

// logCleared is in English alone, since nothing sets the log's name apart from the words around it.
var logCleared = regexp.MustCompile(`^The (.+) log file was cleared\.`)

// sysmonFreeText lists the fields that can hold line breaks of an intruder's choosing, each with the fields that can come next.
var sysmonFreeText = map[string][]string{
	"FileVersion": {"Description"}, "Description": {"Product", "Company"}, "Product": {"Company"},
	"Company": {"OriginalFileName", "CommandLine", "Hashes"}, "OriginalFileName": {"CommandLine", "Hashes"},
	"CommandLine": {"CurrentDirectory"}, "ParentCommandLine": {"ParentUser"},
	"TargetObject": {"Details", "NewName", "User"}, "Details": {"User"}, "Contents": {"User"}, "Query": {}, "Destination": {},
}

// sysmonFields reads the lines of "Name: value" below the first. Sysmon is not translated.
func sysmonFields(message string) (fields []Field) {
	const most = 32 // only free text makes more lines
	_, rest, _ := strings.Cut(message, "\n")
	fields = make([]Field, 0, min(strings.Count(message, "\n"), most))
	for rest != "" {
		name, value, found := strings.Cut(rest, ":")
		if !found || !isOneWord(name) {
			return nil
		}
		end := sysmonValueEnd(name, value)
		text := strings.TrimSuffix(strings.TrimPrefix(value[:end], " "), "\r")
		fields = append(fields, Field{Name: name, Text: text})
		rest = strings.TrimLeft(value[end:], "\r\n")
	}
	return fields
}

func isOneWord(name string) bool {
	for _, c := range []byte(name) {
		if c == ' ' || c == '\t' || c == '\n' {
			return false
		}
	}
	return name != ""
}

// sysmonValueEnd lets free text run to the message's end if it holds the next field's label, since nothing then tells which is Sysmon's.
func sysmonValueEnd(name, rest string) int {
	successors, isFree := sysmonFreeText[name]
	end := strings.IndexByte(rest, '\n')
	if end >= 0 && !isFree {
		return end
	}
	end = len(rest)
	for _, successor := range successors {
		label := "\n" + successor + ":"
		if first := strings.Index(rest, label); first >= 0 && strings.Contains(rest[first+1:], label) {
			return len(rest)
		} else if first >= 0 {
			end = min(end, first)
		}
	}
	return end
}

var (
	scriptBlock = regexp.MustCompile(`^\D*(\d+)\D+(\d+)[^\n]*\n`)
	scriptTail  = regexp.MustCompile(`^\r?\n[^\n]*[:：]\s*([[:xdigit:]-]{36})\r?\n[^\n:：]*[:：] ?([^\r\n]*)\s*$`)
	// Each of these starts with a line feed, so that a search can leap from one to the next.
	contextStart = regexp.MustCompile(`\n[^\n]+[:：]\s*\n( {8}\S[^\n]* = )`)
	contextEnd   = regexp.MustCompile(`\n\r?\n\r?\n`)
)

func powerShellFields(provider string, id int, message string) []Field {
	switch {
	case id == 4104:
		return scriptBlockFields(message)
	case id == 4103:
		return pipelineFields(message)
	case provider == "PowerShell" && id != 800:
		// The lines of Name=value are the event's last Data element.
		if start := strings.Index(message, "\n\t"); start >= 0 {
			return []Field{{Name: "Data", Text: message[start+1:]}}
		}
	}
	return nil
}

// pipelineFields reads the payload, a heading, and indented lines of "Name = value" up to two empty ones.
func pipelineFields(message string) []Field {
	start := contextStart.FindStringSubmatchIndex(message)
	if start == nil {
		return nil
	}
	payload, context := message[:start[0]], message[start[2]:]
	end := contextEnd.FindStringIndex(context)
	if end == nil {
		return nil
	}
	return []Field{
		{Name: "ContextInfo", Text: strings.TrimSuffix(context[:end[0]], "\r")}, {Name: "Payload", Text: strings.TrimRight(payload, spaces+"\f")},
	}
}

// scriptBlockFields reads a line with two numbers, the script, an empty line, and a line each for its id and its path.
func scriptBlockFields(message string) []Field {
	head := scriptBlock.FindStringSubmatch(message)
	if head == nil {
		return nil
	}
	body := message[len(head[0]):]
	end := len(strings.TrimRight(body, "\r\n"))
	for range 3 {
		if end = strings.LastIndexByte(body[:end], '\n'); end < 0 {
			return nil
		}
	}
	tail := scriptTail.FindStringSubmatch(body[end+1:])
	if tail == nil {
		return nil
	}
	// Some languages give the total first.
	first, _ := strconv.Atoi(head[1])
	second, _ := strconv.Atoi(head[2])
	return []Field{
		{Name: "MessageNumber", Text: strconv.Itoa(min(first, second))}, {Name: "MessageTotal", Text: strconv.Itoa(max(first, second))},
		{Name: "ScriptBlockText", Text: strings.TrimSuffix(body[:end], "\r")}, {Name: "ScriptBlockId", Text: tail[1]},
		{Name: "Path", Text: tail[2]},
	}
}

var (
	quotedValue = regexp.MustCompile(`""([^"]+)""|"([^"]*)"|[“„]([^“”]*)[“”]|«[\s\x{a0}]*(.*?)[\s\x{a0}]*»|「(.*?)」`)
	bracedGUID  = regexp.MustCompile(`^\{[[:xdigit:]-]{36}\}$`)
	anyNumber   = regexp.MustCompile(`\d+`)
)

// taskValues names what a Task Scheduler message holds besides the task: a GUID, other quoted text, and a number outside quotes.
var taskValues = map[int][3]string{
	100: {"InstanceId", "UserContext"}, 102: {"InstanceId", "UserContext"}, 110: {"InstanceId", "UserContext"},
	106: {"", "UserContext"}, 119: {"InstanceId", "UserName"}, 140: {"", "UserName"}, 141: {"", "UserName"}, 142: {"", "UserName"},
	107: {"InstanceId"}, 108: {"InstanceId"}, 114: {"InstanceId"}, 118: {"InstanceId"},
	129: {"", "Path", "ProcessID"}, 200: {"TaskInstanceId", "ActionName"}, 201: {"TaskInstanceId", "ActionName", "ResultCode"},
}

// taskFields tells the values by their shapes, since each language has its own order. Two of one shape are both left out.
func taskFields(id int, message string) (fields []Field) {
	var tasks, guids, others []string
	for _, match := range quotedValue.FindAllStringSubmatch(message, -1) {
		switch text := strings.Join(match[1:], ""); {
		case strings.HasPrefix(text, `\`) && !strings.HasPrefix(text, `\\`):
			tasks = append(tasks, text)
		case bracedGUID.MatchString(text):
			guids = append(guids, strings.ToLower(text))
		default:
			others = append(others, text)
		}
	}
	add := func(name string, values []string) {
		if name != "" && len(values) == 1 {
			fields = append(fields, Field{Name: name, Text: values[0]})
		}
	}
	names := taskValues[id]
	add("TaskName", tasks)
	add(names[0], guids)
	add(names[1], others)
	add(names[2], anyNumber.FindAllString(quotedValue.ReplaceAllString(message, " "), -1))
	return fields
}

const (
	subject = "SubjectUserSid SubjectUserName SubjectDomainName SubjectLogonId "
	target  = "TargetUserSid TargetUserName TargetDomainName TargetLogonId "
	origin  = "ProcessId ProcessName WorkstationName IpAddress IpPort " +
		"LogonProcessName AuthenticationPackageName TransmittedServices LmPackageName KeyLength"
	linked  = "TargetLinkedLogonId TargetOutboundUserName TargetOutboundDomainName LogonGuid "
	account = subject + "TargetSid TargetUserName TargetDomainName ..."
	member  = subject + "MemberSid MemberName TargetSid TargetUserName TargetDomainName ..."
)

// securityLayouts lists the values of each version of a message, in the order that all languages share.
// _ is a value that is put into words, and ... is any further values.
var securityLayouts = map[int][]string{
	1102: {subject + "..."},
	4624: {
		subject + "LogonType " + target + "LogonGuid " + origin,
		subject + "LogonType _ " + target + "LogonGuid " + origin,
		subject + "LogonType _ _ _ _ " + target + linked + origin,
		subject + "LogonType _ _ _ _ _ " + target + linked + origin,
	},
	4625: {subject + "LogonType TargetUserSid TargetUserName TargetDomainName _ Status SubStatus " + origin},
	4634: {target + "LogonType"},
	4647: {target},
	4648: {subject + "LogonGuid TargetUserName TargetDomainName TargetLogonGuid TargetServerName TargetInfo " +
		"ProcessId ProcessName IpAddress IpPort"},
	4672: {subject + "..."},
	4688: {
		subject + "NewProcessId NewProcessName _ ProcessId",
		subject + "NewProcessId NewProcessName _ ProcessId CommandLine",
		subject + target + "NewProcessId NewProcessName _ _ ProcessId ParentProcessName CommandLine",
	},
	4689: {subject + "ProcessId ProcessName Status"},
	4697: {subject + "ServiceName ServiceFileName ServiceType ServiceStartType ServiceAccount"},
	4698: {subject + "TaskName ..."}, 4699: {subject + "TaskName ..."}, 4702: {subject + "TaskName ..."},
	4720: {account}, 4722: {account}, 4724: {account}, 4725: {account}, 4726: {account},
	4728: {member}, 4729: {member}, 4732: {member}, 4733: {member}, 4756: {member}, 4757: {member},
	4776: {"PackageName TargetUserName Workstation Status"},
	5156: {"ProcessID Application _ SourceAddress SourcePort DestAddress DestPort Protocol ..."},
}

const session = "User SessionID Address"

var otherLayouts = map[int][]string{
	7045: {"ServiceName ImagePath ServiceType StartType AccountName"},
	21:   {session}, 22: {session}, 24: {session}, 25: {session}, 23: {"User SessionID"},
	1149: {"Param1 Param2 Param3"},
}

// listedFields reads lines of a label, a colon, a gap and a value by their order. A message that fits no layout gives nothing.
func listedFields(versions []string, gap, message string) (fields []Field) {
	if len(versions) == 0 {
		return nil
	}
	var values []string
	_, body, _ := strings.Cut(message, "\n")
	for line := range strings.Lines(body) {
		_, value, _ := strings.Cut(line, ":")
		if _, wide, found := strings.Cut(line, "："); found && len(wide) > len(value) {
			value = wide
		}
		if strings.HasPrefix(value, gap) || strings.HasPrefix(value, " "+gap) {
			values = append(values, strings.TrimRight(strings.TrimLeft(value, " \t"), "\r\n"))
		}
	}
	version := slices.IndexFunc(versions, func(layout string) bool {
		count := len(strings.Fields(layout))
		return count == len(values) || strings.HasSuffix(layout, "...") && count-1 <= len(values)
	})
	if version < 0 {
		return nil
	}
	for i, name := range strings.Fields(strings.TrimSuffix(versions[version], "...")) {
		// Event Viewer shows an account's name in place of its SID.
		isLookedUp := strings.HasSuffix(name, "Sid") && !strings.HasPrefix(values[i], "S-1-")
		if name != "_" && !isLookedUp {
			fields = append(fields, Field{Name: name, Text: values[i]})
		}
	}
	return fields
}
