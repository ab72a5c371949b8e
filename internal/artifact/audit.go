package artifact

import (
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/auditd"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var auditKind = &Kind{
	Name:  "linux_audit",
	About: "One event in the Linux audit log or the journal: all the lines that share its time and serial number.",
	Time:  "When the kernel recorded the event.",
	Caveat: "Only what the audit rules asked for was recorded. Accounts have names only if the log is enriched or the program gave one. " +
		"For a script, `program` is its interpreter.",
	Mechanism: "Linux auditing",
	Fields: []FieldDoc{
		{"type", "`EXECVE` if a program was started, else the type of the event's first line"},
		{"serial", "The event's serial number"},
		{"success", "Whether the call or operation worked"},
		{"operation", "What a program says that it did, such as `add-user`"},
		{"syscall", "The system call's name, or its number if the log is not enriched"},
		{"key", "The key of the rule that matched"},
		{"user", "The account that the event is about, else the one that logged on, else the process's"},
		{"login_user", "The account that logged on, whatever it has switched to since"},
		{"auid", "Its number"},
		{"uid", "The process's user id"},
		{"euid", "Its effective user id"},
		{"session", "The logon session's number"},
		{"pid", "The process id"},
		{"ppid", "Its parent's"},
		{"executable", "The process's image"},
		{"command", "The arguments of execve joined by spaces, or the command that sudo was given"},
		{"program", "The image that execve started"},
		{"title", "The process's title, which the kernel cuts at 128 bytes"},
		{"directory", "The working folder"},
		{"terminal", "The terminal"},
		{"source_ip", "The client's address"},
		{"socket_ip", "The address in a socket call"},
		{"socket_port", "Its port"},
		{"arguments", "The arguments of execve, one by one"},
		{"paths", "The files that the call named"},
		{"types", "The type of each of the event's lines"},
		{"details", "Every field of those lines, decoded, as `TYPE.name=value`"},
	},
	Summary: []string{"type", "user", "command", "operation", "executable"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.ProcessStarted, When: fieldIs("type", "EXECVE"), Outcome: event.Failure, Worked: fieldIs("success", "true"), Fields: bind(
			event.Executable.From("program"), event.CommandLine.From("command"), event.PID.From("pid"), event.ParentPID.From("ppid"),
			event.Directory.From("directory"), event.UserName.From("user"), event.SessionID.From("session"),
		)},
		{Action: event.Logon, When: fieldIs("type", "USER_LOGIN"), Outcome: event.Failure, Worked: fieldIs("success", "true"), Fields: bind(
			event.UserName.From("user"), event.SourceIP.From("source_ip"), event.SessionID.From("session"), event.PID.From("pid"),
			event.LogonType.By(linuxLogonType, "source_ip"),
		)},
		{Action: event.Logoff, When: fieldIs("type", "USER_LOGOUT"), Fields: bind(
			event.UserName.From("user"), event.SessionID.From("session"),
		)},
		{Action: event.AccountCreated, When: fieldIs("type", "ADD_USER"), Outcome: event.Failure, Worked: fieldIs("success", "true"),
			Fields: bind(
				event.TargetUserName.From("user"), event.UserName.From("login_user"), event.SessionID.From("session"), event.PID.From("pid"),
			)},
		{Action: event.CommandEntered, When: fieldIs("type", "USER_CMD"), Outcome: event.Failure, Worked: fieldIs("success", "true"),
			Fields: bind(
				event.CommandLine.From("command"), event.UserName.From("user"), event.SessionID.From("session"), event.PID.From("pid"),
			)},
		{Action: event.Connection, When: has("source_ip"), Fields: bind(event.SourceIP.From("source_ip"), event.Direction.Is(event.Inbound))},
		{Action: event.Connection, When: has("socket_ip"), Outcome: event.Unknown, Fields: bind(
			event.DestinationIP.From("socket_ip"), event.DestinationPort.From("socket_port"), event.Executable.From("executable"),
			event.PID.From("pid"), event.SessionID.From("session"),
		)},
		{Action: event.Boot, When: fieldIs("type", "SYSTEM_BOOT"), Fields: bind()},
	},
}

var (
	auditNames   = map[string]bool{"audit.log": true}
	auditNumbers = map[string]bool{"auid": true, "uid": true, "euid": true, "session": true, "pid": true, "ppid": true, "socket_port": true}
	auditResults = map[string]bool{"yes": true, "success": true, "1": true, "no": false, "failed": false, "0": false}
)

var _ = register(&Artifact{
	Name:     "linux_audit",
	Title:    "Linux audit log",
	Version:  1,
	Platform: Linux,
	Kinds:    []*Kind{auditKind},
	Recognise: func(_ string, head []byte) bool {
		lines := textlines.Head(rotated.Head(head))
		// A cut line or ausearch's heading may come first, but not the prose of a manual that quotes a log.
		first := slices.IndexFunc(lines, auditd.IsLine)
		return first == 0 || first > 0 && first <= 4 && first+1 < len(lines) && (auditd.IsLine(lines[first+1]) || lines[first+1] == "----") &&
			!slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "```") })
	},
	Promised: func(file string) bool { return textLogPromised(file, auditNames) },
	Parse:    textLogParser(auditParse).whole,
	Names: func(ctx context.Context, in *Input) (names HostNames, err error) {
		tail := textLog{&rotated.Log{}, textlines.From(in.Data, in.Data.Size(), in.Data.Size()-64<<10)}
		err = auditParse(ctx, in, tail, names.date)
		return names, err
	},
	Reread: func(ctx context.Context, in *Input, locator string) (*record.Record, error) {
		return textLogParser(auditParse).near(ctx, in, locator, []int64{auditd.MaxGap}, func(*record.Record) bool { return true })
	},
})

func auditParse(_ context.Context, in *Input, log textLog, emit Emit) error {
	if auditNames[textLogName(in)] {
		log.lines = textLogEnded(in, log.lines)
	}
	var strays strayLines
	defer strays.report(in, "audit records")
	return auditd.Read(log.lines, func(event *auditd.Event) error {
		r := auditRecord(event)
		r.Layers = log.Layers
		return emit(r)
	}, strays.add)
}

func auditRecord(event *auditd.Event) *record.Record {
	r := &record.Record{Kind: auditKind.Name, Time: event.Time, Host: event.Node, Offset: event.Offset, Length: event.Length}
	values := map[string]string{
		"operation": event.Get("op"), "syscall": event.Get("SYSCALL", "syscall"),
		"key":  strings.ReplaceAll(event.Get("key"), "\x01", ","),
		"user": auditUser(event), "login_user": event.Get("AUID"),
		"auid": event.Get("auid"), "uid": event.Get("uid"), "euid": event.Get("euid"), "session": event.Get("ses"),
		"pid": event.Get("pid"), "ppid": event.Get("ppid"), "executable": event.Get("exe"), "command": event.Get("cmd"),
		"title":     strings.ReplaceAll(event.Get("proctitle"), "\x00", " "),
		"directory": event.Get("cwd"), "terminal": event.Get("terminal", "tty"),
	}
	eventType, arguments := event.Lines[0].Type, event.Arguments()
	if len(arguments) > 0 {
		eventType = "EXECVE"
		values["command"] = strings.Join(arguments, " ")
		values["program"] = values["executable"]
	}
	if address, err := netip.ParseAddr(event.Get("addr")); err == nil {
		values["source_ip"] = address.Unmap().String()
	}
	if socket, ok := event.Socket(); ok {
		values["socket_ip"], values["socket_port"] = socket.Addr().String(), strconv.Itoa(int(socket.Port()))
	}
	r.Fields.AddText("type", eventType)
	r.Fields.AddUint("serial", event.Serial)
	if worked, known := auditResults[event.Get("res", "success")]; known {
		r.Fields.AddBool("success", worked)
	}
	textLogFields(&r.Fields, auditKind.Fields, values, auditNumbers)
	r.Fields.AddList("arguments", arguments)
	r.Fields.AddList("paths", event.Paths())
	var types, details []string
	for _, line := range event.Lines {
		types = append(types, line.Type)
		for _, pair := range line.Pairs {
			details = append(details, line.Type+"."+pair.Name+"="+strings.ReplaceAll(pair.Value, "\x00", " "))
		}
	}
	r.Fields.AddList("types", types)
	r.Fields.AddList("details", details)
	auditMakeText(r.Fields)
	return r
}

// auditUser never answers with the process's account when the event is about another, known only by number.
func auditUser(event *auditd.Event) string {
	if event.Get("id") != "" {
		return event.Get("acct", "ID")
	}
	return event.Get("acct", "AUID", "UID")
}

// auditMakeText mends decoded values, which can hold any bytes. It waits until the pieces of an
// argument are joined, since one may end inside a character.
func auditMakeText(fields record.Fields) {
	for i := range fields {
		fields[i].Text = strings.ToValidUTF8(fields[i].Text, "\ufffd")
		for n, item := range fields[i].Items {
			fields[i].Items[n] = strings.ToValidUTF8(item, "\ufffd")
		}
	}
}
