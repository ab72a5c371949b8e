package event

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Field is one of an event's fields. Its name follows Elastic Common Schema where that has one.
type Field uint8

type fieldInfo struct {
	name string
	// spell gives a value's one spelling, or "" for what a source writes when it has none.
	spell func(string) string
	list  bool
}

var fieldInfos []fieldInfo

func declare(info fieldInfo) Field {
	fieldInfos = append(fieldInfos, info)
	return Field(len(fieldInfos) - 1)
}

func text(name string) Field { return declare(fieldInfo{name: name}) }
func spelled(name string, spell func(string) string) Field {
	return declare(fieldInfo{name: name, spell: spell})
}
func list(name string) Field { return declare(fieldInfo{name: name, list: true}) }

// Who did it.
var (
	UserName   = spelled("user.name", NameOf)
	UserDomain = text("user.domain")
	UserID     = spelled("user.id", sid)
	// SessionID is the logon session, and LinkedSessionID its elevated or restricted twin.
	SessionID       = spelled("logon.id", logonID)
	LinkedSessionID = spelled("logon.linked_id", logonID)
	LogonType       = text("logon.type")
	// LogonMethod is the package or method of authentication.
	LogonMethod = text("logon.method")
	// Key is the fingerprint of an SSH key that was used or authorized.
	Key = text("logon.key")
	// SessionEnd is when a session ended, where the record of its start tells that too.
	SessionEnd = text("logon.end")

	Executable  = text("process.executable")
	ProcessName = text("process.name")
	// Package is a Store app or an application's id, in place of a path.
	Package     = text("package.name")
	CommandLine = text("process.command_line")
	PID         = spelled("process.pid", decimal)
	ProcessGUID = spelled("process.entity_id", guid)
	Directory   = text("process.working_directory")
	// ProcessEnd is when it ended, where the record of its start tells that too.
	ProcessEnd = text("process.end")
	// Integrity is untrusted, low, medium, high or system.
	Integrity    = spelled("process.integrity", strings.ToLower)
	ProcessHash  = list("process.hash")
	OriginalName = text("process.pe.original_file_name")
	Company      = text("process.pe.company")

	ParentExecutable  = text("process.parent.executable")
	ParentCommandLine = text("process.parent.command_line")
	ParentPID         = spelled("process.parent.pid", decimal)
	ParentGUID        = spelled("process.parent.entity_id", guid)
	ParentUser        = spelled("process.parent.user.name", NameOf)
)

// What it was done to.
var (
	TargetUserName   = spelled("user.target.name", NameOf)
	TargetUserDomain = text("user.target.domain")
	TargetUserID     = spelled("user.target.id", sid)
	GroupName        = text("group.name")
	GroupID          = spelled("group.id", sid)

	TargetExecutable = text("process.target.executable")
	TargetPID        = spelled("process.target.pid", decimal)
	TargetGUID       = spelled("process.target.entity_id", guid)
	// Access is the mask of rights that a handle was given.
	Access = text("event.access")

	FilePath = text("file.path")
	FileName = text("file.name")
	FileHash = list("file.hash")
	Share    = text("file.share")
	URL      = text("url.full")
	URLPath  = text("url.path")
	Referrer = text("http.request.referrer")

	Method       = text("http.request.method")
	Status       = text("http.response.status_code")
	UserAgent    = text("user_agent.original")
	ResponseSize = text("http.response.bytes")

	RegistryPath = text("registry.path")
	RegistryData = text("registry.data")
	// Script has further values where there are layers of encoded PowerShell, the outermost first.
	Script = text("script.text")

	// Name is that of a service, task, subscription, autostart, pipe, log, product or setting.
	Name = text("target.name")
	// Command is what a service, task or autostart runs; Program is its program, and Module a library or script that it loads.
	Command = text("target.command_line")
	Program = text("target.executable")
	Module  = text("target.module")
	// Trigger is what sets a task or autostart off, and State says whether it starts by itself.
	Trigger = list("target.trigger")
	State   = text("target.state")
	// Value is a setting, a new name or a new time, and Previous what it was before.
	Value    = text("target.value")
	Previous = text("target.previous")

	Threat      = text("threat.name")
	DetectionID = spelled("threat.detection_id", guid)
	// Resource is a file, command or key on which security software acted.
	Resource = list("threat.resource")
	// Reason is the status code or the words of a refusal.
	Reason = text("event.reason")
)

// From where, and to where.
var (
	SourceIP   = spelled("source.ip", Address)
	SourcePort = spelled("source.port", decimal)
	// SourceName is a name that the client gave or that was looked up, and can be forged.
	SourceName      = text("source.domain")
	DestinationIP   = spelled("destination.ip", Address)
	DestinationPort = spelled("destination.port", decimal)
	DestinationName = text("destination.domain")
	Transport       = spelled("network.transport", strings.ToLower)
	Direction       = text("network.direction")
	DNSName         = text("dns.question.name")
	DNSAnswers      = declare(fieldInfo{"dns.resolved_ip", Address, true})
)

// String is the field's name.
func (f Field) String() string { return fieldInfos[f].name }

// IsList reports whether the field has several values, and not one with fallbacks.
func (f Field) IsList() bool { return fieldInfos[f].list }

func (f Field) spell(value string) string {
	if spell := fieldInfos[f].spell; spell != nil {
		return spell(value)
	}
	return value
}

// AllFields lists the fields.
func AllFields() []Field {
	all := make([]Field, len(fieldInfos))
	for i := range all {
		all[i] = Field(i)
	}
	return all
}

// FieldNamed gives the field with this name.
func FieldNamed(name string) (f Field, found bool) {
	i := slices.IndexFunc(fieldInfos, func(info fieldInfo) bool { return info.name == name })
	return Field(max(i, 0)), i >= 0
}

// NameOf drops the domain from DOMAIN\name and name@domain.
func NameOf(account string) string {
	name, _, _ := strings.Cut(account[strings.LastIndexByte(account, '\\')+1:], "@")
	return name
}

// DomainOf gives the domain of DOMAIN\name or name@domain, or "".
func DomainOf(account string) string {
	if domain, _, found := strings.Cut(account, `\`); found {
		return domain
	}
	_, domain, _ := strings.Cut(account, "@")
	return domain
}

func sid(text string) string {
	const nobody = "S-1-0-0"
	if text == nobody {
		return ""
	}
	return text
}

// number reads hexadecimal after 0x, and else decimal. What is no number is 0, as an id that is not known is.
func number(text string) uint64 {
	base := 10
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		text, base = text[2:], 16
	}
	n, err := strconv.ParseUint(text, base, 64)
	if err != nil {
		return 0
	}
	return n
}

func decimal(text string) string {
	if n := number(text); n != 0 {
		return strconv.FormatUint(n, 10)
	}
	return ""
}

func logonID(text string) string {
	if n := number(text); n != 0 {
		return "0x" + strconv.FormatUint(n, 16)
	}
	return ""
}

// guid is empty for the GUID of zeros that Sysmon writes for a process that it did not see.
func guid(text string) string {
	if strings.Trim(text, "{0-}") == "" {
		return ""
	}
	return strings.ToLower(strings.Trim(text, "{}"))
}

// Address gives the one spelling of an IP address, or "" for anything else.
func Address(text string) string {
	parsed, err := netip.ParseAddr(strings.Trim(text, " []"))
	if err != nil {
		return ""
	}
	return parsed.Unmap().WithZone("").String()
}

// IsRemote reports whether an address can be another machine's.
func IsRemote(text string) bool {
	parsed, err := netip.ParseAddr(text)
	return err == nil && !parsed.IsLoopback() && !parsed.IsUnspecified() && !parsed.IsMulticast()
}

var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

// IsPublic reports whether an address is one on the internet.
func IsPublic(text string) bool {
	parsed, err := netip.ParseAddr(text)
	return err == nil && parsed.IsGlobalUnicast() && !parsed.IsPrivate() && !carrierNAT.Contains(parsed.Unmap())
}
