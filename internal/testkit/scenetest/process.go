package scenetest

import (
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// Process is one run of a program on Windows. Its Trail is its start.
type Process struct {
	*Session
	Trail
	PID            uint64
	Image, Command string

	guid evtx.GUID
}

// Running gives a process whose start is not logged. A program without a folder is in System32.
func (s *Session) Running(command string) *Process {
	p := &Process{Session: s, PID: s.NextPID, Image: winpath.Program(command), Command: command}
	if !strings.Contains(p.Image, `\`) {
		p.Image = System32 + p.Image
	}
	s.NextPID += 4
	s.guids++
	p.guid = evtx.GUID(fmt.Sprintf("{%08X-0000-0000-0000-%012X}", crc32.ChecksumIEEE([]byte(s.Name)), s.guids))
	return p
}

// Run starts a child.
func (p *Process) Run(command string) *Process { return p.RunIn(p.Session, command) }

// RunIn starts a child in another session.
func (p *Process) RunIn(s *Session, command string) *Process {
	child := s.Running(command)
	child.Trail = s.Audit(4688, "NewProcessId", evtx.Hex64(child.PID), "NewProcessName", child.Image, "ProcessId", evtx.Hex64(p.PID),
		"CommandLine", command, "ParentProcessName", p.Image)
	child.Trail = append(child.Trail, child.monitor(1, "CommandLine", command, "CurrentDirectory", `C:\Work\`,
		"LogonId", evtx.Hex64(s.ID), "ParentProcessGuid", p.guid,
		"ParentProcessId", uint32(p.PID), "ParentImage", p.Image, "ParentCommandLine", p.Command)...)
	return child
}

// monitor logs nothing without Sysmon.
func (p *Process) monitor(id uint16, payload ...any) Trail {
	if !p.Sysmon {
		return nil
	}
	own := []any{
		"UtcTime", p.Now.Format(time.DateTime + ".000"), "ProcessGuid", p.guid, "ProcessId", uint32(p.PID), "Image", p.Image, "User", p.user(),
	}
	return p.Log(sysmon, id, append(own, payload...)...)
}

// End logs the process's end.
func (p *Process) End() {
	p.Audit(4689, "ProcessId", evtx.Hex64(p.PID), "ProcessName", p.Image)
	p.monitor(5)
}

// Create writes a file.
func (p *Process) Create(path string) Trail { return p.monitor(11, "TargetFilename", path) }

// Download marks a file with where it came from, as browsers do.
func (p *Process) Download(path, address string) Trail {
	return p.monitor(15, "TargetFilename", path+":Zone.Identifier", "Contents", "[ZoneTransfer]  ZoneId=3  HostUrl="+address+"  ")
}

// Load loads a library.
func (p *Process) Load(path string) Trail { return p.monitor(7, "ImageLoaded", path) }

// Set writes a registry value.
func (p *Process) Set(path, data string) Trail {
	return p.monitor(13, "EventType", "SetValue", "TargetObject", path, "Details", data)
}

// CreateKey creates a registry key, or opens one that is there.
func (p *Process) CreateKey(path string) Trail {
	return p.monitor(12, "EventType", "CreateKey", "TargetObject", path)
}

// DeleteValue deletes a registry value.
func (p *Process) DeleteValue(path string) Trail {
	return p.monitor(12, "EventType", "DeleteValue", "TargetObject", path)
}

// DeleteKey deletes a registry key.
func (p *Process) DeleteKey(path string) Trail {
	return p.monitor(12, "EventType", "DeleteKey", "TargetObject", path)
}

// LookUp resolves a name.
func (p *Process) LookUp(name, address string) Trail {
	return p.monitor(22, "QueryName", name, "QueryStatus", "0", "QueryResults", "::ffff:"+address+";")
}

// Connect opens a connection, which Sysmon logs or else the filtering platform.
func (p *Process) Connect(address string, port uint16) Trail {
	if p.Sysmon {
		return p.monitor(3, "Protocol", "tcp", "Initiated", true, "SourceIp", p.Address, "SourcePort", uint16(50123),
			"DestinationIp", address, "DestinationPort", port)
	}
	return p.Log(Auditing, 5156, "ProcessID", p.PID, "Application", `\device\harddiskvolume2`+strings.ToLower(p.Image[len("C:"):]),
		"Direction", "%%14593", "SourceAddress", p.Address, "SourcePort", "50123", "DestAddress", address, "DestPort", fmt.Sprint(port),
		"Protocol", uint32(6))
}

// Inject starts a thread in another process.
func (p *Process) Inject(target *Process) Trail {
	if !p.Sysmon {
		return nil
	}
	return p.Log(sysmon, 8, "SourceProcessGuid", p.guid, "SourceProcessId", uint32(p.PID), "SourceImage", p.Image,
		"TargetProcessGuid", target.guid, "TargetProcessId", uint32(target.PID), "TargetImage", target.Image, "StartModule", "-")
}

// DumpLSASS starts a command that has no ordinary cause.
func (p *Process) DumpLSASS() *Process {
	return p.Run(`rundll32.exe C:\Windows\System32\comsvcs.dll MiniDump 712 C:\Users\Public\l.dmp full`)
}
