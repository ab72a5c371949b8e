package artifact

import (
	"context"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/remotelog"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// RemoteAccess is the kind of record that the logs of all remote access tools hold.
var RemoteAccess = &Kind{
	Name:  "remote_access",
	About: "One entry in a log of AnyDesk, TeamViewer or Splashtop, or one row of its list of sessions or transfers.",
	Time: "The entry's stamp, or the session's start. AnyDesk's lists give only the minute. TeamViewer's log and Splashtop's are local, " +
		"and SPLog.txt has no year: `time_assumed` says what the time rests on.",
	Caveat: "The makers do not document these logs, and another version may word an event differently. " +
		"A `request` may not have been let in. " +
		"An event's `peer_` fields may come from the lines before it, so calls that overlap can be confused. " +
		"The peer chooses its own name, and its address may be a VPN's or a private one.",
	Mechanism: "Remote access tool",
	Fields: []FieldDoc{
		{"tool", "`AnyDesk`, `TeamViewer` or `Splashtop`"},
		{"event", "`request`, `session` (it was let in), `refused`, `ended`, `outgoing`, `file_received`, `file_sent`, or `transfer` " +
			"for one whose file or result is not logged"},
		{"peer_id", "The tool's id for the other machine; for Splashtop, that machine's name"},
		{"peer_name", "The name or alias of whoever is at the other end"},
		{"peer_ip", "Its address"},
		{"method", "How it was let in, such as by a password or by the local user"},
		{"user", "The Windows account that was in use on this host"},
		{"mode", "The sort of session or transfer, in the tool's words"},
		{"end_time", "When the session ended"},
		{"connection_id", "TeamViewer's id for the session"},
		{"path", "The file that was transferred"},
		{"name", "Its name, where only that is logged"},
		{"folder", "The folder from which files were made ready to send"},
		{"result", "What came of the transfer"},
		{"level", "The tool's word for how serious the entry is"},
		{"component", "The part of the tool that wrote it"},
		{"pid", "That part's process id"},
		{"module", "The module that wrote it"},
		{"message", "The text, with any lines that continue it"},
		{"time_assumed", "What the time rests on"},
	},
	Summary: []string{"tool", "event", "peer_ip", "peer_id", "path", "message"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.Logon, When: textLogEvent(remotelog.Request, remotelog.Session), Outcome: event.Unknown,
			Worked: textLogEvent(remotelog.Session), Fields: fromPeer(
				event.LogonType.Is(event.RemoteTool), event.LogonMethod.From("method"), event.SessionEnd.From("end_time"),
			)},
		{Action: event.Logon, When: textLogEvent(remotelog.Refused), Outcome: event.Failure,
			Fields: fromPeer(event.LogonType.Is(event.RemoteTool))},
		{Action: event.Logoff, When: textLogEvent(remotelog.Ended), Fields: fromPeer(event.LogonType.Is(event.RemoteTool))},
		{Action: event.Connection, When: textLogEvent(remotelog.Request, remotelog.Session, remotelog.Refused),
			Fields: fromPeer(event.Direction.Is(event.Inbound), event.LogonType.Is(event.RemoteTool))},
		{Action: event.Connection, When: textLogEvent(remotelog.Outgoing), Fields: bind(
			event.DestinationIP.From("peer_ip"), event.DestinationName.From("peer_id"), event.Direction.Is(event.Outbound),
			event.ProcessName.From("tool"), event.UserName.From("user"),
		)},
		{Action: event.FileCreated, When: textLogEvent(remotelog.FileReceived), Fields: fromPeer(event.FilePath.From("path"))},
		{Action: event.FileAccessed, When: textLogEvent(remotelog.FileSent, remotelog.Transfer), Outcome: event.Unknown,
			Worked: textLogEvent(remotelog.FileSent), Fields: fromPeer(event.FilePath.From("path", "folder"), event.FileName.From("name"))},
	},
}

func fromPeer(more ...event.Binding) []event.Binding {
	return append(more, event.SourceIP.From("peer_ip"), event.SourceName.From("peer_id"), event.ProcessName.From("tool"))
}

var (
	_ = registerRemoteTool("anydesk", remotelog.AnyDesk, `^(?:ad(?:_\w+)?\.trace|(?:connection|file_transfer)_trace\.txt)$`)
	_ = registerRemoteTool("teamviewer", remotelog.TeamViewer, `^(?:teamviewer\d*_logfile(?:_old)?\.log|connections_incoming\.txt)$`)
	_ = registerRemoteTool("splashtop", remotelog.Splashtop, `^(?:splog|ftclog)\.txt(?:\.\d+)?$`)
)

func registerRemoteTool(name string, tool *remotelog.Tool, fileNames string) *Artifact {
	named := regexp.MustCompile(fileNames)
	return register(&Artifact{
		Name: name, Title: tool.Name + " logs", Version: 1, Platform: Windows, Kinds: []*Kind{RemoteAccess},
		Recognise: func(_ string, head []byte) bool { return tool.Resembles(textLogStart(head)) },
		Promised:  func(file string) bool { return named.MatchString(path.Base(file)) },
		Parse: textLogParser(func(ctx context.Context, in *Input, log textLog, emit Emit) error {
			return remoteAccessParse(ctx, in, tool, log, emit)
		}).whole,
		NeedsModified: tool == remotelog.Splashtop,
	})
}

func remoteAccessParse(ctx context.Context, in *Input, tool *remotelog.Tool, log textLog, emit Emit) error {
	// The lines of TeamViewer's start come before the one that gives its offset.
	head, err := textLogHead(ctx, in, 64<<10)
	if err != nil {
		return err
	}
	var zone *time.Location
	if i := slices.IndexFunc(head, func(line string) bool { return remotelog.ZoneIn(line) != nil }); i >= 0 {
		zone = remotelog.ZoneIn(head[i])
	}
	var strays strayLines
	defer strays.report(in, tool.Name+"'s")
	return tool.Read(textLogInPage(in, textLogUntil(ctx, textlines.Unmarked(log))), func(e remotelog.Entry) error {
		r := record.Record{Kind: RemoteAccess.Name, Offset: e.Offset, Length: e.Length, Layers: log.Layers}
		if e.Zone != nil {
			zone = e.Zone
		}
		// The log's own offset outweighs the examiner, but only the host's zone knows when summer time began.
		if hosts := in.Locale.Zone; zone != nil && !e.Stamp.HasZone && (hosts == nil || hosts.From == "") {
			r.Time = localTo(zone, e.Stamp.Clock)
			e.Values["time_assumed"] = "time zone " + r.Time.In(zone).Format("-07:00") + " from the tool's start in the file"
		} else {
			e.Values["time_assumed"] = syslogSetTime(ctx, in, &r, e.Stamp)
		}
		e.Values["tool"], e.Values["event"], e.Values["end_time"] = tool.Name, string(e.Event), record.FormatTime(e.End)
		textLogFields(&r.Fields, RemoteAccess.Fields, e.Values, syslogNumbers)
		return emit(&r)
	}, strays.add)
}
