package remotelog

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

func always(event Event) func(map[string]string) Event {
	return func(map[string]string) Event { return event }
}

// AnyDesk is ad.trace, ad_svc.trace, connection_trace.txt and file_transfer_trace.txt, all in UTC.
var AnyDesk = &Tool{
	Name:   "AnyDesk",
	banner: regexp.MustCompile(`^\s*\* \* \* \*`),
	layouts: []layout{
		{pattern: regexp.MustCompile(`^\s*(?P<level>[A-Za-z]+) +(?P<stamp>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3})\s+` +
			`(?:(?P<component>\w+) +(?P<pid>\d+) +\d+ +(?:\d+ +)?(?P<module>\S*) +[-–—] ?)?(?P<message>.*)`), clock: time.DateTime, utc: true},
		{pattern: regexp.MustCompile(`^\s*(?P<message>(?i:incoming)\s+(?P<stamp>\d{4}-\d\d-\d\d,\s+\d\d:\d\d)\s+(?P<method>\S+)\s+` +
			`(?:(?P<peer_name>.*\S)\s+)?(?P<peer_id>\d+))\s*$`), clock: "2006-01-02, 15:04", utc: true, event: anyDeskListed},
		{pattern: regexp.MustCompile(`^\s*(?P<message>(?:Clipboard|File Manager)\s+(?P<stamp>\d{4}-\d\d-\d\d,\s+\d\d:\d\d)\s+\w+\s+` +
			`(?:download|upload)\s+(?:'(?P<name>.*)')?.*)`), clock: "2006-01-02, 15:04", utc: true, event: always(Transfer)},
	},
	phrases: []phrase{
		says(callIn, "Accept", `^Accept(?: request|ing) from (?P<peer_id>\d+)(?:\.?$| \()`),
		says(callOut, "Connecting to", `^(?:\d+: )?Connecting to (?:"[^"]+"|\d{6,}\b[^.:]|\d{6,}\.?$)`),
		says(callOut, "Sending a connection", `^Sending a connection request`),
		says("", "Client-ID", `^Client-ID: (?P<peer_id>\d+)`),
		// Both ends log this of each other, before any password is asked for.
		says(Request, "Logged in from", `^Logged in from \[?(?P<peer_ip>\S+?)\]?(?::\d+)?(?: on relay|\.?$)`),
		says(Request, "Incoming session", `^Incoming session request: (?P<peer_name>.*) \((?P<peer_id>\d+)\)`),
		says(Session, "Authenticated", `^(?:\d+: )?Authenticated (?:by|with) (?:correct )?(?P<method>local user|pass\w+|permanent token)`),
		says(Refused, "not accepted", `^(?:\d+: )?Passphrase not accepted`),
		says(Ended, "Session closed", `^(?:\d+: )?Session closed`),
		says(Transfer, "Preparing files", `^Preparing files in '(?P<folder>.*)'`),
		says(Transfer, "Download started", `^Download started`),
	},
}

func anyDeskListed(values map[string]string) Event {
	if values["peer_name"] == values["peer_id"] { // it has no alias
		delete(values, "peer_name")
	}
	switch strings.ToLower(values["method"]) {
	case "user", "passwd", "token":
		return Session
	case "rejected":
		return Refused
	}
	return Request
}

const (
	teamViewerStamp = `\d\d-\d\d-\d{4} \d\d:\d\d:\d\d`
	teamViewerTimes = `\s+(?P<stamp>` + teamViewerStamp + `)\s+(?P<end>` + teamViewerStamp + `)\s+(?P<user>.*?)\s+(?P<mode>\w+)\s+` +
		`(?P<connection_id>\{[-\w]{36}\}))\s*$`
)

// TeamViewer is Connections.txt and Connections_incoming.txt, in UTC, and TeamViewerNN_Logfile.log, in local time.
var TeamViewer = &Tool{
	Name:   "TeamViewer",
	banner: regexp.MustCompile(`^Start:\s`),
	layouts: []layout{
		{pattern: regexp.MustCompile(`^\s*(?P<stamp>\d{4}/\d\d/\d\d \d\d:\d\d:\d\d\.\d{3}) +(?P<pid>\d+) +\d+ +` +
			`(?:(?P<component>[A-Z]?\d+!*)(?: +|$))?(?P<message>.*)`), clock: "2006/01/02 15:04:05"},
		// Only the list of incoming sessions has a column for the peer's name, and only it has tabs.
		{pattern: regexp.MustCompile(`^\s*(?P<message>(?P<peer_id>[^\t]+?)(?:\t(?P<peer_name>[^\t]*)| +(?P<peer_name>\S.*?))` + teamViewerTimes),
			clock: "02-01-2006 15:04:05", utc: true, event: always(Session)},
		{pattern: regexp.MustCompile(`^\s*(?P<message>(?P<peer_id>\S+)` + teamViewerTimes),
			clock: "02-01-2006 15:04:05", utc: true, event: always(Outgoing)},
	},
	phrases: []phrase{
		says(callIn, "CreatePassiveSession", `CreatePassiveSession\(\): incoming session`),
		says(callOut, "CreateActiveSession", `CreateActiveSession\(\): outgoing session to (?P<peer_id>\d+)?`),
		says(callOut, "Trying connection", `^Trying connection to (?P<peer_id>\d+)`),
		says(Request, "DyngateID", `^AuthenticationBlocker::Allocate: allocate \w+ for DyngateID (?P<peer_id>\d+)`),
		says(Session, "_Passive::", `^\w+_Passive::RunAuthenticationMethod: authentication using (?P<method>.+) was successful`),
		says(Refused, "_Passive::", `^\w+_Passive::RunAuthenticationMethod: authentication using (?P<method>.+) was denied`),
		// Whichever end this is, type 6 is the one in control.
		says(addressed, "type=6", `^CPersistentParticipantManager::AddParticipant: \[\d+,-?\d+\] type=6 name=`),
		says(addressed, "punch received", `^UDPv\d: punch received a=\[?(?P<peer_ip>[^\s\]]+)\]?:\d+:`),
		says(Ended, "SessionTerminate", `^SessionManagerDesktop::SessionTerminate: removing session`),
		says(FileReceived, "Write file", `^Write file (?P<path>[A-Za-z]:\\.*\S)`),
		says(FileSent, "Send file", `^Send file (?P<path>[A-Za-z]:\\.*\S)`),
	},
}

var teamViewerStart = regexp.MustCompile(`^Start:\s+\S+ \S+ \(UTC([+-])(\d\d?)(?::(\d\d))?\)`)

// ZoneIn gives the offset that TeamViewer writes as it starts, or nil for any other line.
func ZoneIn(line string) *time.Location {
	match := teamViewerStart.FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	hours, _ := strconv.Atoi(match[1] + match[2])   // these are digits
	minutes, _ := strconv.Atoi(match[1] + match[3]) // or none
	return time.FixedZone("", hours*3600+minutes*60)
}

// Splashtop is SPLog.txt and FTCLog.txt, both in local time.
var Splashtop = &Tool{
	Name: "Splashtop",
	layouts: []layout{
		{pattern: regexp.MustCompile(`^<(?P<level>\d)>[A-Z][a-z]{2} +\d+ [\d:.]+ +\[(?P<component>\w+?)_ *0*(?P<pid>\d+)\]: ?` +
			`(?:\[(?P<module>[^\]]*)\] ?)?(?P<message>.*)`)},
		{pattern: regexp.MustCompile(`^\s*(?P<stamp>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s+(?P<message>(?P<path>.+?)\s+[\d.,]+ ?[KMGT]?B\s+` +
			`(?P<mode>Upload|Download)\s+(?P<result>\w+)\s+(?P<peer_name>.*?)\s*\((?P<peer_ip>[^()]*)\))\s*$`),
			clock: time.DateTime, event: splashtopTransfer},
	},
	phrases: []phrase{
		says(Session, "can connect", `^ok, client \((?P<peer_id>.*)\) can connect`),
		says("", "disp name", `^disp name (?P<peer_name>.*)`),
		says(addressed, "public IP", `^Got client \d+ public IP (?P<peer_ip>\S+)`),
		says(Transfer, "loadRequest", `^(?P<mode>Upload|Download)Request,.* filePath\[(?P<path>.*?)\](?:,|$)`),
	},
}

// splashtopTransfer reads a direction that is the remote user's.
func splashtopTransfer(values map[string]string) Event {
	if strings.Index(values["path"], `:\\`) == 1 {
		values["path"] = strings.ReplaceAll(values["path"], `\\`, `\`)
	}
	switch {
	case values["result"] != "Completed":
		return Transfer
	case values["mode"] == "Upload":
		return FileReceived
	}
	return FileSent
}
