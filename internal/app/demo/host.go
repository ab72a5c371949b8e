package demo

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

const (
	workstation = "FIN-WS07"
	server      = "INTRANET01"
	system32    = `C:\Windows\System32\`
)

// host is one machine. Each thing that happens on it leaves its traces in every artifact that would hold them.
type host struct {
	name, address string

	now    time.Time
	random *rand.PCG // its sequence is fixed, which that of rand.Rand's methods is not
	lastID uint32

	logs  map[string][]evtx.Draft
	runs  map[string][]time.Time
	files map[string][]byte

	services, lsass, winlogon, scheduler *process
}

type account struct {
	domain, name string
	sid          evtx.SID
}

func (a account) String() string { return a.domain + `\` + a.name }

type session struct {
	account
	id        evtx.Hex64
	terminal  uint32
	integrity string
}

type process struct {
	*session
	image, command string
	id             uint32
	guid           evtx.GUID
}

var system = &session{account{"NT AUTHORITY", "SYSTEM", "S-1-5-18"}, 0x3e7, 0, "System"}

func newHost(name, address string, seed uint64) *host {
	return &host{
		name: name, address: address, random: rand.NewPCG(2025, seed), lastID: 600, logs: map[string][]evtx.Draft{},
		runs: map[string][]time.Time{}, files: map[string][]byte{},
	}
}

func (h *host) below(n int) int { return int(h.random.Uint64() % uint64(n)) }

// wait lets about this much time pass.
func (h *host) wait(d time.Duration) {
	h.now = h.now.Add(d + time.Duration(h.below(1000))*d/8000).Truncate(100 * time.Nanosecond)
}

func (h *host) guid() evtx.GUID {
	a, b := h.random.Uint64(), h.random.Uint64()
	return evtx.GUID(fmt.Sprintf("{%08x-%04x-%04x-%04x-%012x}", a>>32, uint16(a>>16), uint16(a), b>>48, b<<16>>16))
}

// provider is a source of events, with the System fields that its events share.
type provider = evtx.Draft

var (
	auditing = provider{Provider: "Microsoft-Windows-Security-Auditing", ProviderGUID: "{54849625-5478-4994-a5ba-3e3b0328c30d}",
		Channel: "Security", Keywords: 0x8020000000000000, ProcessID: 4}
	sysmon     = operational("Microsoft-Windows-Sysmon", "{5770385f-c22a-43e0-bf4c-06f5698ffbd9}", 3104)
	defender   = operational("Microsoft-Windows-Windows Defender", "{11cd958a-c507-4ef3-b3f2-5fd9dfbd2c78}", 3228)
	powerShell = operational("Microsoft-Windows-PowerShell", "{a0c1853b-5c40-4b15-8766-3cf1c58f985a}", 0)
	desktops   = operational("Microsoft-Windows-TerminalServices-LocalSessionManager", "{5d896912-022d-40aa-a3a8-4fa5515c76d7}", 1012)
)

func operational(name string, guid evtx.GUID, process uint32) provider {
	return provider{
		Provider: name, ProviderGUID: guid, Channel: name + "/Operational", Level: 4,
		Keywords: 1 << 63, UserID: system.sid, ProcessID: process,
	}
}

func classic(channel, name string) provider {
	return provider{Provider: name, Channel: channel, Level: 4, Keywords: 0x80000000000000}
}

// log adds an event, whose payload is given as names and values in turn.
func (h *host) log(event provider, id uint16, payload ...any) {
	h.wait(3 * time.Millisecond)
	event.Time, event.EventID, event.Computer = h.now, id, h.name+".corp.example"
	event.ThreadID = uint32(1000 + 4*h.below(2000))
	for pair := range slices.Chunk(payload, 2) {
		event.Data = append(event.Data, evtx.Data{Name: pair[0].(string), Value: pair[1]})
	}
	h.logs[event.Channel] = append(h.logs[event.Channel], event)
}

// audit adds a Security event on behalf of a session. Auditing calls the system by the computer's account.
func (h *host) audit(event provider, id uint16, by *session, payload ...any) {
	name, domain := by.name, by.domain
	if by == system {
		name, domain = h.name+"$", "CORP"
	}
	subject := []any{"SubjectUserSid", by.sid, "SubjectUserName", name, "SubjectDomainName", domain, "SubjectLogonId", by.id}
	h.log(event, id, append(subject, payload...)...)
}

// monitor adds a Sysmon event about a process.
func (h *host) monitor(id uint16, p *process, payload ...any) {
	event := sysmon
	event.Task = id
	h.log(event, id, append([]any{"RuleName", "-", "UtcTime", h.now.Format("2006-01-02 15:04:05.000"),
		"ProcessGuid", p.guid, "ProcessId", p.id, "Image", p.image}, payload...)...)
}

// running gives a process whose start was not logged.
func (h *host) running(s *session, image, arguments string) *process {
	command := quoted(image, `"`)
	h.lastID += uint32(4 + 4*h.below(20))
	return &process{s, image, strings.TrimSpace(command + " " + arguments), h.lastID, h.guid()}
}

func (h *host) run(parent *process, image, arguments string) *process {
	return h.runAs(parent.session, parent, image, arguments)
}

func (h *host) runAs(s *session, parent *process, image, arguments string) *process {
	p := h.running(s, image, arguments)
	h.runs[image] = append(h.runs[image], h.now.Add(40*time.Millisecond))
	label := map[string]evtx.SID{"Medium": "S-1-16-8192", "High": "S-1-16-12288", "System": "S-1-16-16384"}[s.integrity]
	target := &session{account: account{"-", "-", "S-1-0-0"}}
	if s != parent.session {
		target = s
	}
	h.audit(auditing, 4688, parent.session, "NewProcessId", evtx.Hex64(p.id), "NewProcessName", image, "TokenElevationType", "%%1936",
		"ProcessId", evtx.Hex64(parent.id), "CommandLine", p.command, "TargetUserSid", target.sid, "TargetUserName", target.name,
		"TargetDomainName", target.domain, "TargetLogonId", target.id, "ParentProcessName", parent.image, "MandatoryLabel", label)
	company, original := "Microsoft Corporation", baseName(image)
	if image == implant {
		company, original = "-", "-"
	} else if image == backupSetup || strings.HasPrefix(image, backupFolder) {
		company = "Example Ltd"
	}
	h.monitor(1, p, "Company", company, "OriginalFileName", original, "CommandLine", p.command, "CurrentDirectory", system32,
		"User", s.String(), "LogonId", s.id, "TerminalSessionId", s.terminal, "IntegrityLevel", s.integrity,
		"Hashes", fmt.Sprintf("SHA256=%X", sha256.Sum256([]byte("synthetic "+image))), "ParentProcessGuid", parent.guid,
		"ParentProcessId", parent.id, "ParentImage", parent.image, "ParentCommandLine", parent.command, "ParentUser", parent.String())
	return p
}

func (h *host) create(p *process, path string) {
	h.monitor(11, p, "TargetFilename", path, "CreationUtcTime", h.now.Format("2006-01-02 15:04:05.000"), "User", p.String())
}

func (h *host) connect(p *process, name, address string, port uint16) {
	h.wait(200 * time.Millisecond)
	h.monitor(22, p, "QueryName", name, "QueryStatus", "0", "QueryResults", "::ffff:"+address+";", "User", p.String())
	h.monitor(3, p, "User", p.String(), "Protocol", "tcp", "Initiated", true, "SourceIsIpv6", false, "SourceIp", h.address,
		"SourcePort", h.port(), "DestinationIsIpv6", false, "DestinationIp", address, "DestinationHostname", name, "DestinationPort", port)
}

func (h *host) port() uint16 { return uint16(49152 + h.below(16000)) }

// The types of logon.
const (
	atKeyboard    uint32 = 2
	overNetwork   uint32 = 3
	remoteDesktop uint32 = 10
)

func (h *host) logOn(a account, kind uint32, from, integrity string) *session {
	s := &session{a, evtx.Hex64(h.now.Sub(at("11 07:00:00")) / (7 * time.Millisecond)), uint32(h.now.Day() - 10), integrity}
	process, protocol := "User32 ", "Negotiate"
	switch kind {
	case overNetwork:
		process, protocol = "NtLmSsp ", "NTLM"
	case remoteDesktop:
		s.terminal = 3
	}
	h.audit(auditing, 4624, system, "TargetUserSid", a.sid, "TargetUserName", a.name, "TargetDomainName", a.domain, "TargetLogonId", s.id,
		"LogonType", kind, "LogonProcessName", process, "AuthenticationPackageName", protocol, "WorkstationName", h.name,
		"IpAddress", from, "IpPort", "0")
	return s
}

func (h *host) failLogon(a account, kind uint32, from string) {
	event := auditing
	event.Keywords = 0x8010000000000000
	h.audit(event, 4625, &session{account: account{"-", "-", "S-1-0-0"}}, "TargetUserSid", evtx.SID("S-1-0-0"), "TargetUserName", a.name,
		"TargetDomainName", a.domain, "Status", evtx.Hex32(0xc000006d), "FailureReason", "%%2313", "SubStatus", evtx.Hex32(0xc000006a),
		"LogonType", kind, "LogonProcessName", "NtLmSsp ", "AuthenticationPackageName", "NTLM", "IpAddress", from, "IpPort", "0")
}

// openDesktop starts a session's shell.
func (h *host) openDesktop(s *session) *process {
	h.wait(time.Second)
	return h.run(h.runAs(s, h.winlogon, system32+"userinit.exe", ""), `C:\Windows\explorer.exe`, "")
}

func (h *host) logOff(s *session) {
	h.log(auditing, 4647, "TargetUserSid", s.sid, "TargetUserName", s.name, "TargetDomainName", s.domain, "TargetLogonId", s.id)
}

func (h *host) script(p *process, path, text string) {
	event := powerShell
	event.Level, event.Keywords = 5, 0
	event.UserID, event.ProcessID = p.sid, p.id
	h.log(event, 4104, "MessageNumber", 1, "MessageTotal", 1, "ScriptBlockText", text,
		"ScriptBlockId", strings.Trim(string(h.guid()), "{}"), "Path", path)
}

func (h *host) defend(id uint16, payload ...any) {
	h.log(defender, id, append([]any{"Product Name", "Microsoft Defender Antivirus", "Product Version", "4.18.25010.11"}, payload...)...)
}
