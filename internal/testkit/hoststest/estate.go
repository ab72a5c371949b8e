// Package hoststest makes up a small Windows domain for tests: its routine, an intruder's moves, and the event logs that both leave.
package hoststest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// Machine is one computer, in the domain or outside it.
type Machine struct {
	Name, Address string
	// User works at its keyboard.
	User string
	// Skew is how far its clock is ahead.
	Skew time.Duration
	Logs map[string][]evtx.Draft
	// Desk is the session at its keyboard, or else that of Windows itself.
	Desk Session

	computer string // the name that it logs under
}

// Host is the name that a case gives it.
func (m *Machine) Host() string { return m.Name + ".corp.example" }

// Estate is the domain. What is done in it happens at Now.
type Estate struct {
	Now      time.Time
	Machines []*Machine
	Random   *rand.Rand

	sessions, processes uint64
	// desktops holds the sessions that have yet to log off.
	desktops []Session
}

// Start is the first day's midnight.
var Start = time.Date(2025, 3, 3, 0, 0, 0, 0, time.UTC)

// New makes a domain controller, three servers, an administrator's workstation and this many others.
func New(seed uint64, workstations int) *Estate {
	e := &Estate{Now: Start, Random: rand.New(rand.NewPCG(seed, 1)), sessions: 0x10000, processes: 0x1000}
	for _, name := range []string{"DC01", "FS01", "APP01", "SQL01"} {
		e.Add(name, "")
	}
	e.Add("ADMIN01", Admin)
	for i := range workstations {
		e.Add(fmt.Sprintf("WS%02d", i+1), fmt.Sprintf("user%02d", i+1))
	}
	return e
}

// Admin is the account of the administrator, who works on the servers every day.
const Admin = "it-admin"

// Add puts a machine in the domain.
func (e *Estate) Add(name, user string) *Machine {
	m := &Machine{
		Name: name, Address: fmt.Sprintf("10.1.%d.%d", len(e.Machines)/200, 10+len(e.Machines)%200), User: user, Logs: map[string][]evtx.Draft{},
	}
	m.Desk = m.System()
	e.Machines = append(e.Machines, m)
	return m
}

// Outside is a session on a machine that leaves no logs and that nothing names.
func Outside(address string) Session { return Session{On: &Machine{Address: address}} }

// Named gives a machine of the domain.
func (e *Estate) Named(name string) *Machine {
	return e.Machines[slices.IndexFunc(e.Machines, func(m *Machine) bool { return m.Name == name })]
}

// Wait lets between d and twice as much time pass.
func (e *Estate) Wait(d time.Duration) {
	e.Now = e.Now.Add(d + time.Duration(e.Random.Int64N(int64(d)))).Truncate(100 * time.Nanosecond)
}

var (
	auditing = evtx.Draft{Provider: "Microsoft-Windows-Security-Auditing", Channel: "Security", Keywords: 0x8020000000000000}
	eventLog = evtx.Draft{Provider: "EventLog", Channel: "System", Level: 4}
	services = evtx.Draft{Provider: "Service Control Manager", Channel: "System", Level: 4}
	desktops = evtx.Draft{
		Provider: "Microsoft-Windows-TerminalServices-LocalSessionManager", UserData: "EventXML",
		Channel: "Microsoft-Windows-TerminalServices-LocalSessionManager/Operational", Level: 4,
	}
	client = evtx.Draft{
		Provider: "Microsoft-Windows-TerminalServices-ClientActiveXCore", Channel: "Microsoft-Windows-TerminalServices-RDPClient/Operational",
		Level: 4,
	}
)

// log adds an event, whose payload is given as names and values in turn.
func (e *Estate) log(m *Machine, event evtx.Draft, id uint16, payload ...any) {
	e.Wait(5 * time.Millisecond)
	if m.Logs == nil {
		return
	}
	event.Time, event.EventID, event.Computer = e.Now.Add(m.Skew), id, m.Host()
	if m.computer != "" {
		event.Computer = m.computer
	}
	for pair := range slices.Chunk(payload, 2) {
		event.Data = append(event.Data, evtx.Data{Name: pair[0].(string), Value: pair[1]})
	}
	m.Logs[event.Channel] = append(m.Logs[event.Channel], event)
}

// Collect writes a machine's logs as they stand, as KAPE would, into a new folder.
func (m *Machine) Collect(t testing.TB, folder string) {
	t.Helper()
	logs := filepath.Join(folder, "C/Windows/System32/winevt/Logs")
	err := os.MkdirAll(logs, 0o755)
	for channel, events := range m.Logs {
		var log bytes.Buffer
		if err == nil {
			err = evtx.Write(&log, events)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(logs, strings.ReplaceAll(channel, "/", "%4")+".evtx"), log.Bytes(), 0o644)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Collect writes every machine's logs into a folder of its name.
func (e *Estate) Collect(t testing.TB, folder string) {
	t.Helper()
	for _, m := range e.Machines {
		m.Collect(t, filepath.Join(folder, m.Name))
	}
}

// Clone copies a machine's disk, with its name and its logs so far.
func (m *Machine) Clone() *Machine {
	clone := *m
	clone.Logs = map[string][]evtx.Draft{}
	for channel, events := range m.Logs {
		clone.Logs[channel] = slices.Clone(events)
	}
	return &clone
}
