package volatility

import (
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/table"
)

// Subject is what the rows of a table are.
type Subject string

// The subjects.
const (
	Process    Subject = "process"
	Command    Subject = "command"
	Connection Subject = "connection"
	Module     Subject = "module"
	Region     Subject = "region"
	Service    Subject = "service"
	Autostart  Subject = "autostart"
	Info       Subject = "info"
)

// Layout is a table that some plugins print. Output never names its plugin, so the columns must.
type Layout struct {
	Subject Subject
	Plugins []string
	// Columns are enough to tell it from every other plugin's table.
	Columns []string
}

func layout(subject Subject, plugins string, columns ...string) *Layout {
	return &Layout{subject, strings.Fields(plugins), columns}
}

// Layouts lists the tables whose meaning is known. The first that fits is the one.
var Layouts = []*Layout{
	layout(Process, "windows.pstree", "PID", "PPID", "ImageFileName", "CreateTime", "Cmd"),
	layout(Process, "windows.pslist windows.psscan", "PID", "PPID", "ImageFileName", "CreateTime"),
	layout(Process, "windows.psxview", "PID", "Name", "pslist", "psscan"),
	layout(Command, "linux.psaux", "PID", "PPID", "COMM", "ARGS"),
	layout(Process, "linux.process_spoofing", "PID", "PPID", "Comm", "Exe_Path"),
	layout(Process, "linux.psscan", "PID", "PPID", "COMM", "EXIT_STATE"),
	layout(Process, "linux.pslist", "OFFSET (V)", "PID", "PPID", "COMM", "File output"),
	layout(Process, "linux.pstree", "OFFSET (V)", "PID", "PPID", "COMM"),
	layout(Command, "windows.cmdline", "PID", "Process", "Args"),
	layout(Command, "linux.bash", "PID", "Process", "CommandTime", "Command"),
	layout(Connection, "windows.netscan windows.netstat", "Proto", "LocalAddr", "ForeignAddr", "PID", "Owner"),
	layout(Connection, "linux.sockstat", "Sock Offset", "Family", "Source Addr", "Destination Addr", "PID"),
	layout(Module, "windows.dlllist", "PID", "Process", "Base", "Path", "LoadTime"),
	layout(Module, "linux.library_list", "Name", "Pid", "LoadAddress", "Path"),
	// With its keys sorted, as in JSON, a long disassembly pushes the others out of a file's head.
	layout(Region, "windows.malfind", "CommitCharge", "Disasm"),
	layout(Region, "linux.malfind", "Disasm", "End", "Hexdump"),
	layout(Service, "windows.svcscan windows.svclist", "Order", "Start", "State", "Display", "Binary"),
	layout(Autostart, "windows.scheduled_tasks", "Task Name", "Principal ID", "Action", "Action Arguments"),
	layout(Autostart, "windows.printkey", "Hive Offset", "Key", "Name", "Data", "Volatile"),
}

var info = layout(Info, "windows.info", "Variable", "Value")

// LayoutOf gives the layout with these columns, or nil. windows.info's are too common to tell it by.
func LayoutOf(columns table.Columns) *Layout {
	return slice.Find(Layouts, func(l *Layout) bool { return columns.Has(l.Columns...) })
}

// LayoutOfRow is LayoutOf for a row that is known to be Volatility's.
func LayoutOfRow(row table.Row) *Layout {
	if len(row.Columns) == len(info.Columns) && row.Columns.Has(info.Columns...) {
		return info
	}
	return LayoutOf(row.Columns)
}

// Plugin tells the plugins of one layout apart by the file's name, and names them all if that does not.
func (l *Layout) Plugin(fileName string) string {
	named := slice.Filter(l.Plugins, func(plugin string) bool {
		_, short, _ := strings.Cut(plugin, ".")
		return strings.Contains(strings.ToLower(fileName), short)
	})
	if len(named) == 1 {
		return named[0]
	}
	return strings.Join(l.Plugins, " or ")
}
