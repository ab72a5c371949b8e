package artifact

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/syslog"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var syslogKind = &Kind{
	Name:  "syslog",
	About: "One message in auth.log, secure, syslog, messages or another log that a syslog daemon wrote, or in the journal.",
	Time: "The line's stamp. A traditional stamp has no year or time zone: `time_assumed` then says where they come from, " +
		"and the record's `assumed` names those that neither the evidence nor the examiner told.",
	Caveat: "Any local user can write a line under any program's name. A cron line shows that a shell was given the command, " +
		"not that its program exists.",
	Mechanism: "Syslog",
	Fields: []FieldDoc{
		{"stamp", "The time as the line spells it"},
		{"time_assumed", "What was assumed to turn the stamp into a time"},
		{"hostname", "The host that the line names"},
		{"process", "The name under which the program logged"},
		{"pid", "Its process id"},
		{"priority", "Facility times eight plus severity, if the line has it"},
		{"message_id", "RFC 5424's message id"},
		{"structured_data", "RFC 5424's structured data"},
		{"message", "The message, with any lines that continue it"},
		{"event", "`logon`, `logon_failed`, `invalid_user`, `connection`, `disconnection`, `authentication_failed`, `session_opened`, " +
			"`session_closed`, `sudo`, `sudo_denied`, `su`, `su_failed`, " +
			"`user_added`, `user_changed`, `user_deleted`, `group_added`, `group_member_added`, `password_changed`, " +
			"`cron_command` or `crontab_changed`"},
		{"user", "The account that logged on, acted or was changed; in a failure, whatever the client sent"},
		{"target_user", "The account that sudo or su switched to, or whose crontab changed"},
		{"source_ip", "The client's address"},
		{"source_host", "The client's name, where that was logged in place of its address"},
		{"source_port", "The client's port"},
		{"method", "How the client authenticated, such as `password` or `publickey`"},
		{"key_fingerprint", "The fingerprint of the client's key"},
		{"reason", "Why it was refused"},
		{"command", "The command that sudo or cron was given"},
		{"program", "The program that sudo's command starts"},
		{"directory", "sudo's working folder"},
		{"terminal", "The terminal"},
		{"uid", "The account's number"},
		{"gid", "The group's number"},
		{"group", "The group"},
		{"home", "The account's home folder"},
		{"shell", "The account's shell"},
		{"repeated", "How many further times the message came, where the daemon folded them into this line"},
		{"unit", "The systemd unit that a journal's entry is about, or else comes from"},
		{"executable", "The program that wrote it, as the journal saw it. Unlike `process`, it cannot be chosen"},
		{"process_command", "That program's command line"},
		{"process_uid", "Its user id"},
		{"session", "Its logon session's number"},
		{"boot_id", "The boot in which it was written"},
		{"details", "The further fields that the program gave the journal, as `NAME=value`"},
		{"altered", "Present if a field of a journal's entry no longer has the hash with which it was written"},
	},
	Summary: []string{"process", "message"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.Logon, When: textLogEvent(syslog.Logon), Fields: syslogLogon},
		{Action: event.Logon, When: textLogEvent(syslog.LogonFailed), Outcome: event.Failure, Fields: syslogLogon},
		{Action: event.Logoff, When: textLogEvent(syslog.SessionClosed), Fields: bind(event.UserName.From("user"), event.PID.From("pid"))},
		{Action: event.ProcessStarted, When: textLogEvent(syslog.Sudo), Fields: syslogSudo},
		{Action: event.ProcessStarted, When: textLogEvent(syslog.SudoDenied), Outcome: event.Blocked, Fields: syslogSudo},
		{Action: event.CredentialsUsed, When: textLogEvent(syslog.Su, syslog.SuFailed), Outcome: event.Failure, Worked: textLogEvent(syslog.Su),
			Fields: bind(
				event.UserName.From("user"), event.TargetUserName.From("target_user"),
			)},
		{Action: event.CommandEntered, When: textLogEvent(syslog.CronCommand), Fields: bind(
			event.CommandLine.From("command"), event.UserName.From("user"), event.PID.From("pid"),
		)},
		{Action: event.AccountCreated, When: textLogEvent(syslog.UserAdded), Fields: bind(event.TargetUserName.From("user"))},
		{Action: event.AccountChanged, When: textLogEvent(syslog.UserChanged), Fields: bind(event.TargetUserName.From("user"))},
		{Action: event.AccountDeleted, When: textLogEvent(syslog.UserDeleted), Fields: bind(event.TargetUserName.From("user"))},
		{Action: event.PasswordSet, When: textLogEvent(syslog.PasswordChanged), Fields: bind(event.TargetUserName.From("user"))},
		{Action: event.MemberAdded, When: textLogEvent(syslog.MemberAdded), Fields: bind(
			event.TargetUserName.From("user"), event.GroupName.From("group"),
		)},
		{Action: event.Connection, When: syslogIsFromClient, Fields: bind(
			event.SourceIP.From("source_ip"), event.SourceName.From("source_host"), event.SourcePort.From("source_port"),
			event.Direction.Is(event.Inbound),
		)},
	},
}

var (
	syslogNames = map[string]bool{
		"auth.log": true, "secure": true, "syslog": true, "messages": true, "cron": true, "cron.log": true,
		"kern.log": true, "daemon.log": true, "user.log": true, "maillog": true, "mail.log": true,
	}
	syslogNumbers = map[string]bool{"pid": true, "priority": true, "source_port": true, "uid": true, "gid": true, "repeated": true}
)

var (
	syslogLogon = bind(
		event.UserName.From("user"), event.SourceIP.From("source_ip"), event.SourceName.From("source_host"), event.PID.From("pid"),
		event.LogonMethod.From("method"), event.Key.From("key_fingerprint"), event.LogonType.By(linuxLogonType, "source_ip"),
	)
	syslogSudo = bind(
		event.Executable.From("program"), event.CommandLine.From("command"), event.Directory.From("directory"),
		event.UserName.From("user"), event.TargetUserName.From("target_user"),
	)
	syslogIsFromClient = textLogEvent(syslog.Logon, syslog.LogonFailed, syslog.InvalidUser, syslog.Connection, syslog.Disconnection)
)

func linuxLogonType(r *record.Record) string {
	if r.Get("source_ip") != "" || r.Kind == "syslog" && r.Get("source_host") != "" {
		return event.SSH
	}
	return event.Console
}

var _ = register(&Artifact{
	Name:     "syslog",
	Title:    "Syslog and authentication logs",
	Version:  3,
	Platform: Linux,
	Kinds:    []*Kind{syslogKind},
	Recognise: func(file string, head []byte) bool {
		lines := textlines.Head(rotated.Head(head))
		for i, line := range lines {
			lines[i] = syslog.Plain(line)
		}
		return syslog.Resembles(lines) || syslogNames[rotated.Name(file)] && slices.ContainsFunc(lines, func(line string) bool {
			entry, _ := syslog.ParseLine(line)
			return entry.Tag != ""
		})
	},
	Promised: func(file string) bool {
		name := rotated.Name(file)
		return textLogPromised(file, syslogNames) || !strings.Contains(file, "/") && (name == "auth.log" || name == "syslog")
	},
	Parse:  textLogParser(syslogParse).whole,
	Reread: syslogReread,
	Names:  syslogHosts,

	NeedsModified: true,
})

// syslogLines gives the lines as the daemon wrote them. A case that took a file in before version 3 cites them as they stand.
func syslogLines(in *Input, lines textlines.Source) textlines.Source {
	lines = textLogInPage(in, lines)
	if in.Version > 0 && in.Version < 3 {
		return lines
	}
	return func(visit func(textlines.Line) error) error {
		return lines(func(line textlines.Line) error {
			line.Text = syslog.Plain(line.Text)
			return visit(line)
		})
	}
}

func syslogParse(ctx context.Context, in *Input, log textLog, emit Emit) error {
	if syslogNames[textLogName(in)] {
		log.lines = textLogEnded(in, log.lines)
	}
	var noted string
	// Text before the first stamp is held back until a stamp shows that this is a log.
	var opening *record.Record
	stamped := false
	err := syslog.Read(syslogLines(in, log.lines), func(entry syslog.Entry) error {
		r, basis := syslogRecord(ctx, in, entry, log.Layers)
		if basis != noted && basis != "" {
			in.Note("%s", basis)
			noted = basis
		}
		stamped = stamped || entry.Stamp.Text != ""
		if !stamped {
			if opening != nil {
				return errSyslogUnstamped
			}
			opening = r
			return nil
		}
		if held := opening; held != nil {
			opening = nil
			if err := emit(held); err != nil {
				return err
			}
		}
		return emit(r)
	})
	if err == nil && opening != nil {
		return errSyslogUnstamped
	}
	return err
}

var errSyslogUnstamped = errors.New("its lines do not start with a traditional, RFC 3339 or RFC 5424 syslog stamp")

func syslogRecord(ctx context.Context, in *Input, entry syslog.Entry, layers []string) (r *record.Record, timeBasis string) {
	r = &record.Record{Kind: syslogKind.Name, Offset: entry.Offset, Length: entry.Length, Layers: layers, Host: syslogHost(entry)}
	timeBasis = syslogSetTime(ctx, in, r, entry.Stamp)
	if !record.Plausible(r.Time) {
		r.Time = time.Time{}
	}
	values := syslogValues(entry)
	values["stamp"], values["time_assumed"] = entry.Stamp.Text, timeBasis
	r.Fields = make(record.Fields, 0, 8)
	textLogFields(&r.Fields, syslogKind.Fields, values, syslogNumbers)
	return r, timeBasis
}

func syslogValues(entry syslog.Entry) map[string]string {
	event, values := entry.Explain()
	if values == nil {
		values = map[string]string{}
	}
	values["event"] = string(event)
	values["hostname"] = entry.Host
	values["process"] = entry.Tag
	values["pid"] = entry.PID
	values["priority"] = entry.Priority
	values["message_id"], values["structured_data"], values["message"] = entry.MessageID, entry.StructuredData, entry.Message
	return values
}

// syslogHost is the entry's host, unless that is a name that any host could have. A line with no
// tag is too loosely formed to trust.
func syslogHost(entry syslog.Entry) string {
	if first, _, _ := strings.Cut(entry.Host, "."); entry.Tag == "" || first == "localhost" || first == "(none)" {
		return ""
	}
	return entry.Host
}

// syslogReread decodes only the one message.
func syslogReread(ctx context.Context, in *Input, locator string) (*record.Record, error) {
	parse := textLogParser(func(ctx context.Context, _ *Input, log textLog, emit Emit) error {
		return syslog.Read(syslogLines(in, log.lines), func(entry syslog.Entry) error {
			r := &record.Record{Offset: entry.Offset}
			if r.Place() == locator {
				r, _ = syslogRecord(ctx, in, entry, log.Layers)
			}
			return emit(r)
		})
	})
	return parse.near(ctx, in, locator, []int64{0}, func(r *record.Record) bool { return r.Get("stamp") != "" })
}

// syslogHosts looks at both ends of a log. A server's log of many hosts names none of them as its own.
func syslogHosts(ctx context.Context, in *Input) (HostNames, error) {
	const sample = 256 << 10
	lines, err := textLogHead(ctx, in, sample)
	if err != nil {
		return HostNames{}, err
	}
	if log, err := textLogOpen(ctx, in); err == nil && log.Layers == nil && in.Data.Size() > sample {
		err = textlines.From(in.Data, in.Data.Size(), max(sample, in.Data.Size()-sample))(func(line textlines.Line) error {
			lines = append(lines, line.Text)
			return nil
		})
		if !textlines.ReachedEnd(err) {
			return HostNames{}, err
		}
	}
	var names HostNames
	ofSeveral := false
	for _, line := range lines {
		entry, stamped := syslog.ParseLine(syslog.Plain(line))
		clock, host := entry.Stamp.Clock, syslogHost(entry)
		if year := entry.OwnYear(); year != 0 {
			names.Locale.Dated = clock.AddDate(year-clock.Year(), 0, 0).UTC()
		}
		if stamped {
			names.Undated = clock
		}
		if host == "" || ofSeveral {
			continue
		}
		if names.Latest != "" && host != names.Latest {
			// One name after another is a renaming only in a host's own log, and only if none comes back.
			if slices.Contains(names.Earlier, host) || len(names.Earlier) == 3 || !textLogPromised(strings.ToLower(in.Path), syslogNames) {
				names, ofSeveral = HostNames{}, true
				continue
			}
			names.Earlier = append(names.Earlier, names.Latest)
		}
		names.Latest, names.At = host, time.Time{}
		if entry.Stamp.HasYear {
			names.At = clock.UTC()
		}
	}
	names.Own = textLogPromised(strings.ToLower(in.Path), syslogNames)
	return names, nil
}
