package artifact

import (
	"net/netip"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Every reading of a memory image has this one mechanism, so that none corroborates another.
const memoryMechanism = "Memory"

var (
	memoryPlugin  = FieldDoc{"plugin", "The Volatility plugin; several, if only the file's name could have told them apart"}
	memoryPID     = FieldDoc{"pid", "The process id"}
	memoryName    = FieldDoc{"name", "The process's name, which the kernel cuts to 14 or 15 characters"}
	memoryAddress = FieldDoc{"address", "Where the structure lies in memory"}
)

// The kinds of record that come from memory.
var (
	MemoryProcess = &Kind{
		Name: "memory_process", Mechanism: memoryMechanism,
		About:  "One process, as one plugin saw it.",
		Time:   "When the process started.",
		Caveat: "A scan also finds processes that have ended, even in an earlier boot. A parent's id may have been used again.",
		Fields: []FieldDoc{
			memoryPlugin, memoryPID, {"ppid", "The parent's id"}, memoryName, {"path", "The program's file"},
			{"claimed_path", "The path in the process's own memory, if it is not the kernel's"}, {"command", "The command line"},
			{"claimed_name", "On Linux, the program that the command line names"},
			{"deleted", "On Linux, whether the program's file has been deleted"},
			{"exit_time", "When it ended"}, {"exit_state", "On Linux, how far it has ended"}, {"threads", "How many threads it has"},
			{"session", "Its Windows session"},
			{"wow64", "Whether it is a 32-bit process on 64-bit Windows"}, {"uid", "Its Linux user"},
			{"listed", "From psxview: whether the kernel's list has it"}, memoryAddress,
		},
		Summary: []string{"name", "pid", "ppid", "command", "path"},
		Shows: []event.Mapping{{Action: event.ProcessStarted, Fields: bind(
			event.Executable.From("path"), event.ProcessName.From("name"), event.CommandLine.From("command"), event.PID.From("pid"),
			event.ParentPID.From("ppid"), event.ProcessEnd.From("exit_time"),
		)}},
	}
	MemoryCommand = &Kind{
		Name: "memory_command", Mechanism: memoryMechanism,
		About:  "A process's command line, or a command in the history of a running Bash.",
		Time:   "For Bash, when the command was entered or its history was loaded. Otherwise none.",
		Caveat: "A process can rewrite its command line. A program that the line names may never have run.",
		Fields: []FieldDoc{
			memoryPlugin, memoryPID, {"ppid", "The parent's id"}, memoryName, {"command", "The command line, unless it was paged out"},
		},
		Summary: []string{"command", "name", "pid"},
		Shows: []event.Mapping{{Action: event.CommandEntered, Timing: event.AtOrBefore, Fields: bind(
			event.CommandLine.From("command"), event.PID.From("pid"), event.ParentPID.From("ppid"), event.ProcessName.From("name"),
		)}},
	}
	MemoryConnection = &Kind{
		Name: "memory_connection", Mechanism: memoryMechanism,
		About:  "One socket.",
		Time:   "When the socket was made.",
		Caveat: "Memory holds only recent sockets, and may have lost their owners. A port does not tell what was sent.",
		Fields: []FieldDoc{
			memoryPlugin, memoryPID, memoryName, {"protocol", "Such as `TCPv4`"}, {"local_ip", "This host's address, or a Unix socket's path"},
			{"local_port", "Its port"},
			{"remote_ip", "The other end, if there is one"}, {"remote_port", "Its port"}, {"state", "Such as `ESTABLISHED`"},
			{"fd", "On Linux, the file descriptor"}, memoryAddress,
		},
		Summary: []string{"remote_ip", "remote_port", "name", "pid", "local_port", "state"},
		Shows: []event.Mapping{{Action: event.Connection, When: has("remote_ip"), Outcome: event.Unknown, Worked: socketWasAnswered, Fields: bind(
			event.DestinationIP.From("remote_ip"), event.DestinationPort.From("remote_port"), event.SourceIP.From("local_ip"),
			event.SourcePort.From("local_port"), event.PID.From("pid"), event.ProcessName.From("name"),
		)}},
	}
	MemoryModule = &Kind{
		Name: "memory_module", Mechanism: memoryMechanism, NoPeriod: true,
		About:  "One library or program that a process had loaded.",
		Time:   "When it was loaded.",
		Caveat: "The list lies in the process's own memory. Injected code is not on it.",
		Fields: []FieldDoc{
			memoryPlugin, memoryPID, memoryName, {"module", "The module's name"}, {"path", "Its file"}, {"size", "Its size in memory"},
			memoryAddress,
		},
		Summary: []string{"path", "name", "pid"},
		Shows: []event.Mapping{{Action: event.ModuleLoaded, Fields: bind(
			event.FilePath.From("path"), event.PID.From("pid"), event.ProcessName.From("name"),
		)}},
	}
	MemoryRegion = &Kind{
		Name: "memory_region", Mechanism: memoryMechanism,
		About:  "Executable memory that no file backs, as malfind lists it.",
		Time:   "None.",
		Caveat: "Browsers, .NET and antivirus make such memory all the time. It shows injection only with telling content or a second source.",
		Fields: []FieldDoc{
			memoryPlugin, memoryPID, memoryName, {"address", "Where the region starts"}, {"end", "Where it ends"},
			{"protection", "Such as `PAGE_EXECUTE_READWRITE`"},
			{"notes", "What Volatility made of it"}, {"bytes", "Its first bytes, in hex"},
			{"content", "What those look like: `shellcode`, `program_header`, `heap`, `zeros` or `other`"},
		},
		Summary: []string{"name", "pid", "content", "address", "protection"},
	}
	MemoryService = &Kind{
		Name: "memory_service", Mechanism: "Registry",
		About:  "One service that the service manager knew.",
		Time:   "None.",
		Caveat: "The settings are the registry's, so the SYSTEM hive does not corroborate them.",
		Fields: []FieldDoc{
			memoryPlugin, {"service", "Its name"}, {"display_name", "The name that people see"}, {"start", "Such as `SERVICE_AUTO_START`"},
			{"state", "Such as `SERVICE_RUNNING`"},
			{"type", "Such as `SERVICE_KERNEL_DRIVER`"}, {"pid", "Its process, if it runs"}, {"command", "What it runs"},
			{"service_dll", "The library that svchost loads for it"},
		},
		Summary: []string{"service", "command", "service_dll", "state"},
		Shows: []event.Mapping{{Action: event.ServiceInstalled, Timing: event.Untimed, Fields: bind(
			event.Name.From("service"), event.Command.From("command"), event.Module.From("service_dll"),
			event.State.Via(serviceState, "start"),
		)}},
	}
	MemoryAutostart = &Kind{
		Name: "memory_autostart", NoPeriod: true,
		About:  "A scheduled task's action, or a value under a Run key, from the registry in memory.",
		Time:   "When the task was made, or the key last written.",
		Caveat: "Memory holds only parts of the registry. The hives on disk are the same data, so these records corroborate nothing.",
		Fields: []FieldDoc{
			memoryPlugin, {"entry", "The task's or value's name"}, {"key", "The registry key"}, {"command", "What it runs"},
			{"enabled", "Whether the task is on"},
		},
		Summary: []string{"entry", "command"},
		Shows: []event.Mapping{{Action: event.AutostartSet, Timing: event.Untimed, When: has("command"), Fields: bind(
			event.Name.From("entry"), event.Command.From("command"), event.State.By(memoryAutostartState, "enabled"),
		)}},
	}
	MemoryInfo = &Kind{
		Name: "memory_info", Mechanism: memoryMechanism,
		About:   "One fact about a Windows image and its kernel.",
		Time:    "For `SystemTime`, the host's clock when the image was taken.",
		Caveat:  "Copying memory takes minutes, during which it changes.",
		Fields:  []FieldDoc{memoryPlugin, {"variable", "Such as `NtProductType`"}, {"value", "Its value"}},
		Summary: []string{"variable", "value"},
	}
	MemoryRow = &Kind{
		Name: "memory_row", Mechanism: memoryMechanism,
		About:  "One row of any other Volatility plugin. Its fields are the columns, in snake_case.",
		Time:   "None.",
		Caveat: "Daubert does not know what the columns mean, so the row supports only `recorded`.",
		Fields: []FieldDoc{{"pid", "The process id, if the plugin gives one"}},
	}
)

// memoryAutostartState has none for a task that is on, since the row does not tell its triggers. A Run key's value has no such switch.
func memoryAutostartState(r *record.Record) string {
	return map[string]string{"": event.Automatic, "false": event.Disabled}[r.Get("enabled")]
}

// socketWasAnswered leaves out the states in which the other end may never have replied.
func socketWasAnswered(r *record.Record) bool {
	_, err := netip.ParseAddr(r.Get("remote_ip"))
	return err == nil && !strings.HasPrefix(r.Get("state"), "SYN_") && r.Get("state") != "CLOSED"
}
