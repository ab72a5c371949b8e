package scenetest

import (
	"fmt"
	"hash/crc32"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// The providers.
var (
	Auditing  = evtx.Draft{Provider: artifact.Auditing, Channel: artifact.SecurityChannel, Keywords: 0x8020000000000000}
	EventLog  = evtx.Draft{Provider: "EventLog", Channel: artifact.SystemChannel, Level: 4}
	refusals  = evtx.Draft{Provider: artifact.Auditing, Channel: artifact.SecurityChannel, Keywords: 0x8010000000000000}
	sysmon    = evtx.Draft{Provider: artifact.Sysmon, Channel: artifact.SysmonChannel, Level: 4}
	kernel    = evtx.Draft{Provider: "Microsoft-Windows-Kernel-General", Channel: artifact.SystemChannel, Level: 4}
	manager   = evtx.Draft{Provider: "Service Control Manager", Channel: artifact.SystemChannel, Level: 4}
	logKeeper = evtx.Draft{Provider: "Microsoft-Windows-Eventlog", Channel: artifact.SecurityChannel, UserData: "LogFileCleared", Level: 4}
	desktops  = evtx.Draft{
		Provider: "Microsoft-Windows-TerminalServices-LocalSessionManager", Channel: artifact.RemoteDesktopChannel,
		UserData: "EventXML", Level: 4,
	}
)

// System32 is the folder of Windows' own programs.
const System32 = `C:\Windows\System32\`

// Host is a Windows computer.
type Host struct {
	*Scene
	Name, Address string
	// NextPID and NextLogon are the ids of the next process and session. A boot starts them again.
	NextPID, NextLogon uint64
	// System is Windows' own session, and the others are its processes that start things for everyone.
	System            *Session
	Services, Svchost *Process

	entries []*Entry
	guids   int
}

// Windows adds a host, and boots it.
func (s *Scene) Windows(name, address string) *Host {
	h := &Host{Scene: s, Name: name, Address: address}
	h.System = &Session{Host: h, Account: Account{name + "$", "S-1-5-18"}, ID: 0x3e7}
	s.hosts = append(s.hosts, h)
	h.Boot()
	return h
}

// FullName is the name that a case gives the host.
func (h *Host) FullName() string { return h.Name + ".corp.example" }

// Log adds an event, whose payload is names and values in turn.
func (h *Host) Log(provider evtx.Draft, id uint16, payload ...any) Trail {
	e := &Entry{Draft: provider}
	e.Time, e.EventID, e.Computer = h.tick(), id, h.FullName()
	e.Data = make([]evtx.Data, 0, len(payload)/2)
	for pair := range slices.Chunk(payload, 2) {
		e.Data = append(e.Data, evtx.Data{Name: pair[0].(string), Value: pair[1]})
	}
	h.entries = append(h.entries, e)
	return Trail{e}
}

// Boot starts the host, and lets a minute pass.
func (h *Host) Boot() Trail {
	trail := h.Log(kernel, 12, "MajorVersion", uint32(10))
	h.NextPID, h.NextLogon = 600, 0x20000
	wininit := h.System.Running(System32 + "wininit.exe")
	h.Services = wininit.Run("services.exe")
	h.Svchost = h.Services.Run("svchost.exe -k netsvcs")
	h.Wait(time.Minute)
	return trail
}

// Account is one of the domain's.
type Account struct {
	Name string
	SID  evtx.SID
}

// Numbered gives the account with this relative id.
func Numbered(name string, rid uint32) Account {
	return Account{name, evtx.SID(fmt.Sprint("S-1-5-21-1004336348-1177238915-682003330-", rid))}
}

// User gives the account of this name.
func User(name string) Account { return Numbered(name, 1100+crc32.ChecksumIEEE([]byte(name))%50000) }

// Session is a logon.
type Session struct {
	*Host
	Trail
	Account Account
	ID      uint64
	// Explorer is a desktop's.
	Explorer *Process

	kind uint32
}

// The types of logon.
const (
	Console       = 2
	Network       = 3
	RemoteDesktop = 10
)

// Audit logs something that was done in the session.
func (s *Session) Audit(id uint16, payload ...any) Trail {
	return s.Log(Auditing, id, append(s.subject(), payload...)...)
}

func (s *Session) subject() []any {
	return []any{
		"SubjectUserSid", s.Account.SID, "SubjectUserName", s.Account.Name, "SubjectDomainName", "CORP", "SubjectLogonId", evtx.Hex64(s.ID),
	}
}

func (s *Session) target() []any {
	return []any{
		"TargetUserSid", s.Account.SID, "TargetUserName", s.Account.Name, "TargetDomainName", "CORP", "TargetLogonId", evtx.Hex64(s.ID),
	}
}

func (s *Session) user() string {
	if s == s.System {
		return `NT AUTHORITY\SYSTEM`
	}
	return `CORP\` + s.Account.Name
}

// LogOn opens a session. An address or workstation that the log lacks is "-".
func (h *Host) LogOn(a Account, kind uint32, address, workstation string) *Session {
	s := &Session{Host: h, Account: a, ID: h.NextLogon, kind: kind}
	h.NextLogon += 0x111
	s.Trail = h.System.Audit(4624, append(s.target(), "LogonType", kind, "LogonProcessName", "User32",
		"AuthenticationPackageName", "Negotiate", "WorkstationName", workstation, "IpAddress", address, "IpPort", "50123")...)
	return s
}

// Desktop opens a desktop from an address, or at the console if that is "", and lets it settle.
func (h *Host) Desktop(a Account, address string) (s *Session) {
	if address == "" {
		s = h.LogOn(a, Console, "127.0.0.1", h.Name)
	} else {
		s = h.LogOn(a, RemoteDesktop, address, h.Name)
		s.Trail = append(s.Trail, h.Log(desktops, 21, "User", s.user(), "SessionID", uint32(s.ID%97), "Address", address)...)
	}
	s.Explorer = s.Running(System32 + "userinit.exe").Run(`C:\Windows\explorer.exe`)
	h.Wait(2 * time.Minute)
	return s
}

// LogOff ends the session.
func (s *Session) LogOff() {
	if s.kind == RemoteDesktop {
		s.Log(desktops, 23, "User", s.user(), "SessionID", uint32(s.ID%97))
	}
	s.Log(Auditing, 4634, append(s.target(), "LogonType", s.kind)...)
}

// Guess logs wrong passwords for an account, a tenth of a second apart.
func (h *Host) Guess(times int, name, address, workstation string) (trail Trail) {
	for range times {
		h.Wait(90 * time.Millisecond)
		trail = append(trail, h.Log(refusals, 4625, "TargetUserSid", evtx.SID("S-1-0-0"), "TargetUserName", name, "TargetDomainName", "CORP",
			"Status", evtx.Hex32(0xc000006d), "SubStatus", evtx.Hex32(0xc000006a), "LogonType", uint32(Network),
			"AuthenticationPackageName", "NTLM", "WorkstationName", workstation, "IpAddress", address)...)
	}
	return trail
}

// InstallService logs a service as Windows does without auditing: with its installer's SID, and no logon id.
func (s *Session) InstallService(name, command, start string) Trail {
	provider := manager
	provider.UserID = s.Account.SID
	return s.Log(provider, 7045, "ServiceName", name, "ImagePath", command, "ServiceType", "user mode service", "StartType", start+" start",
		"AccountName", "LocalSystem")
}

// RegisterTask logs a scheduled task that starts at boot.
func (s *Session) RegisterTask(name, command string) Trail {
	program, arguments, _ := strings.Cut(command, " ")
	return s.Audit(4698, "TaskName", `\`+name, "TaskContent",
		"<Task><Triggers><BootTrigger/></Triggers><Actions><Exec><Command>"+program+"</Command><Arguments>"+html.EscapeString(arguments)+
			"</Arguments></Exec></Actions></Task>")
}

// Manage logs an event about an account, such as 4720 for its creation.
func (s *Session) Manage(id uint16, a Account, payload ...any) Trail {
	return s.Audit(id, append([]any{"TargetUserName", a.Name, "TargetDomainName", "CORP", "TargetSid", a.SID}, payload...)...)
}

// WriteToShare logs a file that a network session wrote.
func (s *Session) WriteToShare(share, name, address string) Trail {
	return s.Audit(5145, "ObjectType", "File", "IpAddress", address, "ShareName", `\\*\`+share, "RelativeTargetName", name,
		"AccessMask", evtx.Hex32(2))
}

// ClearLog logs the clearing of the Security log, and leaves what it held.
func (s *Session) ClearLog() Trail { return s.Log(logKeeper, 1102, s.subject()...) }
