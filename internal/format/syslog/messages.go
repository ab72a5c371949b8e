package syslog

import (
	"net/netip"
	"path"
	"regexp"
	"strings"
)

// Event says what a message reports.
type Event string

// The events.
const (
	Logon           Event = "logon"
	LogonFailed     Event = "logon_failed"
	InvalidUser     Event = "invalid_user"
	Connection      Event = "connection"
	Disconnection   Event = "disconnection"
	AuthFailed      Event = "authentication_failed"
	SessionOpened   Event = "session_opened"
	SessionClosed   Event = "session_closed"
	Sudo            Event = "sudo"
	SudoDenied      Event = "sudo_denied"
	Su              Event = "su"
	SuFailed        Event = "su_failed"
	UserAdded       Event = "user_added"
	UserChanged     Event = "user_changed"
	UserDeleted     Event = "user_deleted"
	GroupAdded      Event = "group_added"
	MemberAdded     Event = "group_member_added"
	PasswordChanged Event = "password_changed"
	CronCommand     Event = "cron_command"
	CrontabChanged  Event = "crontab_changed"
)

type pattern struct {
	event Event
	text  *regexp.Regexp
}

func on(event Event, text string) pattern { return pattern{event, regexp.MustCompile(`^` + text)} }

const peer = `(?P<source>\S+) port (?P<source_port>\d+)`

var (
	// A client chooses the name in a failure, and may put " from ADDRESS" in it: the last such words are sshd's own.
	sshd = []pattern{
		on(Logon, `Accepted (?P<method>\S+) for (?P<user>.+?) from `+peer+`(?: ssh2: \S+ (?P<key_fingerprint>\S+))?`),
		on(LogonFailed, `Failed (?P<method>\S+) for (?:(?:invalid|illegal) user )?(?P<user>.*) from `+peer),
		on(LogonFailed, `error: (?P<reason>maximum authentication attempts exceeded) for (?:invalid user )?(?P<user>.*) from `+peer),
		on(LogonFailed, `error: PAM: (?P<reason>Authentication failure) for (?:illegal user )?(?P<user>.*) from (?P<source>\S+)$`),
		on(LogonFailed, `User (?P<user>.+) from (?P<source>\S+) not allowed because (?P<reason>.*)`),
		on(InvalidUser, `(?:Invalid|Illegal) user (?P<user>.*) from (?P<source>\S+)(?: port (?P<source_port>\d+))?$`),
		on(Connection, `Connection from `+peer),
		on(Disconnection, `Received disconnect from (?P<source>\S+?)(?: port (?P<source_port>\d+):|: )`),
		on(Disconnection, `(?:Disconnected from|Connection (?:closed|reset) by) (?:(?:invalid |authenticating )?user (?P<user>.*) )?`+
			`(?P<source>[\da-f.:]+)(?: port (?P<source_port>\d+))?(?: \[preauth\])?$`),
	}
	su = []pattern{
		on(Su, `Successful su for (?P<target_user>\S+) by (?P<user>\S+)`),
		on(SuFailed, `FAILED su for (?P<target_user>\S+) by (?P<user>\S+)`),
		on(Su, `\(to (?P<target_user>\S+)\) (?P<user>\S+) on (?P<terminal>\S+)`),
		on(SuFailed, `FAILED SU \(to (?P<target_user>\S+)\) (?P<user>\S+) on (?P<terminal>\S+)`),
	}
	login = []pattern{
		on(Logon, `LOGIN ON (?P<terminal>\S+) BY (?P<user>\S+)(?: FROM (?P<source>\S+))?`),
		on(Logon, `(?P<user>ROOT) LOGIN +(?:ON|on) '?(?P<terminal>[^ ']+)`),
		on(LogonFailed, `FAILED LOGIN .*?FOR '?(?P<user>[^',]*)`),
	}
	accounts = []pattern{
		on(UserAdded, `new user: name=(?P<user>[^,]+), UID=(?P<uid>\d+), GID=(?P<gid>\d+), home=(?P<home>.*), shell=(?P<shell>[^,]*)`),
		on(GroupAdded, `new group: name=(?P<group>[^,]+), GID=(?P<gid>\d+)`),
		on(MemberAdded, "add ['`](?P<user>.+)' to group ['`](?P<group>.+)'"),
		on(MemberAdded, `user (?P<user>\S+) added by \S+ to group (?P<group>\S+)`),
		on(PasswordChanged, "change user ['`](?P<user>[^']+)' password"),
		on(UserChanged, "change user ['`](?P<user>[^']+)' (?:UID from \\S+ to ['`](?P<uid>\\d+)|shell from \\S+ to ['`](?P<shell>[^']*))?"),
		on(UserChanged, "(?:change user name|lock user|unlock user) ['`](?P<user>[^']+)'"),
		on(UserDeleted, "delete user ['`](?P<user>[^']+)'"),
	}
	cron = []pattern{
		on(CronCommand, `\((?P<user>[^)]+)\) CMD \(\s*(?P<command>.*?)\)?$`),
		on(CrontabChanged, `\((?P<user>[^)]+)\) (?:REPLACE|DELETE) \((?P<target_user>[^)]+)\)`),
	}
	sudo = []pattern{
		on(Sudo, `(?P<user>[^:]+?) : (?:(?P<reason>[^=;]+) ; )?(?:HOST=\S+ ; )?(?:TTY=(?P<terminal>\S+) ; )?(?:CHROOT=.*? ; )?`+
			`(?:PWD=(?P<directory>.*?) ; )?USER=(?P<target_user>.+?) ; (?:[A-Z]+=.*? ; )*?COMMAND=(?P<command>(?P<program>\S+).*)`),
	}
	pam = []pattern{
		on(SessionOpened, `pam_\w+\([^)]*\): session opened for user (?P<user>[^ (]+)(?:\(uid=(?P<uid>\d+)\))?`),
		on(SessionClosed, `pam_\w+\([^)]*\): session closed for user (?P<user>\S+)`),
		on(AuthFailed, `pam_\w+\([^)]*\): authentication failure;.*? rhost=(?P<source>\S*)(?: +user=(?P<user>\S+))?`),
		on(PasswordChanged, `pam_\w+\([^)]*\): password changed for (?P<user>\S+)`),
	}
	byTag = map[string][]pattern{
		"sshd": sshd, "sshd-session": sshd, "sshd-auth": sshd, "su": su, "sudo": sudo, "login": login,
		"useradd": accounts, "usermod": accounts, "userdel": accounts, "groupadd": accounts, "gpasswd": accounts,
		"cron": cron, "crond": cron, "crontab": cron,
	}
	repeated = regexp.MustCompile(`^message repeated (\d+) times: \[ ?(.*)\]$`)
)

// Explain reads the messages of sshd, sudo, su, login, cron, PAM and the account tools.
// Values are keyed as the patterns' groups are named. Any other message gives no event.
func (e *Entry) Explain() (Event, map[string]string) {
	text, _, _ := strings.Cut(e.Message, "\n")
	text = strings.TrimSpace(text)
	var times string
	if found := repeated.FindStringSubmatch(text); found != nil {
		times, text = found[1], found[2]
	}
	patterns := byTag[strings.ToLower(path.Base(e.Tag))]
	if strings.HasPrefix(text, "pam_") {
		patterns = pam
	}
	for _, p := range patterns {
		found := p.text.FindStringSubmatch(text)
		if found == nil {
			continue
		}
		values := map[string]string{"repeated": times}
		for i, name := range p.text.SubexpNames()[1:] {
			values[name] = found[i+1]
		}
		return refine(p.event, values), values
	}
	return "", nil
}

func refine(event Event, values map[string]string) Event {
	if _, err := netip.ParseAddr(values["source"]); err == nil {
		values["source_ip"] = values["source"]
	} else {
		values["source_host"] = values["source"]
	}
	// "sudo -l" and "sudoedit" log a word where the program would stand.
	if !strings.Contains(values["program"], "/") {
		delete(values, "program")
	}
	switch {
	case event == Logon && values["user"] == "ROOT" && values["method"] == "":
		values["user"] = "root"
	case event == Sudo && values["reason"] != "":
		return SudoDenied
	}
	return event
}
