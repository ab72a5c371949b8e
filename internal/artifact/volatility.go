package artifact

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/volatility"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// Volatility reads saved output, and that of the runs which triage makes itself.
var Volatility = register(&Artifact{
	Name: "volatility", Title: "Volatility 3 output", Version: 2, SecondHand: true,
	Kinds: []*Kind{
		MemoryProcess, MemoryCommand, MemoryConnection, MemoryModule, MemoryRegion, MemoryService, MemoryAutostart, MemoryInfo, MemoryRow,
	},
	Recognise: func(_ string, head []byte) bool { return volatility.IsOutput(head) },
	// A run that fails leaves an empty file, and JSON without rows has nothing to be known by.
	Promised: func(file string) bool { return volatilityFileName.MatchString(file) },
	Parse:    volatilityParse,
})

var volatilityFileName = regexp.MustCompile(`^([^/]*[._-])?(pslist|psscan|pstree|netscan|malfind|dlllist|svcscan|windows[._]cmdline|` +
	`windows[._]info)\.(txt|csv|jsonl?)$`)

func volatilityParse(ctx context.Context, in *Input, emit Emit) error {
	damaged := func(line int, cause error) { in.Damaged("line %d: %v", line, cause) }
	lists := map[string]bool{} // of Windows processes, and whether each has System
	err := volatility.Each(in.Data, in.Data.Size(), in.Locale.CodePage, damaged, func(row table.Row) error {
		m := memoryRecord{Row: row, Record: record.Record{Offset: row.Offset, Length: row.Length}}
		m.fill(path.Base(in.Path))
		in.markCodePage(&m.Record, row.InCodePage)
		if m.Kind == MemoryProcess.Name && m.Record.Get("pid")+m.Record.Get("name") == "" {
			damaged(row.Line, errors.New("it names no process"))
			return nil
		} else if m.fault != nil {
			damaged(row.Line, m.fault)
		}
		if plugin := m.Record.Get("plugin"); m.Kind == MemoryProcess.Name && strings.HasPrefix(plugin, "windows.") {
			lists[plugin] = lists[plugin] || m.Record.Get("name") == "System"
		}
		return cmp.Or(emit(&m.Record), ctx.Err())
	})
	for plugin, hasSystem := range lists {
		if strings.Contains(plugin, " or ") {
			in.Note("only a file's name tells pslist from psscan; put the plugin in it, and hidden processes can be found")
		}
		if hasSystem {
			continue
		}
		if plugin == "windows.pslist" {
			in.Damaged("the System process is missing, so the list was filtered or the plugin failed; run it again in full, " +
				"with symbols that fit the image")
		} else {
			in.Note("the System process is missing, so this is not every process")
		}
	}
	return err
}

// memoryRecord makes a record of a row.
type memoryRecord struct {
	table.Row
	record.Record
	fault error
}

func (m *memoryRecord) cell(columns ...string) string { return m.Row.Get(columns...) }

func (m *memoryRecord) text(field string, columns ...string) {
	m.Fields.AddText(field, m.cell(columns...))
}

func (m *memoryRecord) misread(columns []string, want string) {
	column := columns[slices.IndexFunc(columns, func(name string) bool { return m.Columns.Has(name) })]
	m.fault = cmp.Or(m.fault, fmt.Errorf("%s is %.40q, which is not %s; a spreadsheet may have changed it, "+
		"so give the file as Volatility wrote it", column, m.cell(column), want))
}

func (m *memoryRecord) unsigned(columns []string) (n uint64, ok bool) {
	text, base := strings.ToLower(m.cell(columns...)), 10
	if digits, isHex := strings.CutPrefix(text, "0x"); isHex {
		text, base = digits, 16
	}
	n, err := strconv.ParseUint(strings.TrimSuffix(text, ".0"), base, 64)
	if err != nil && text != "" && text[0] != '-' { // a smeared structure can give a negative number
		m.misread(columns, "a whole number")
	}
	return n, err == nil
}

func (m *memoryRecord) number(field string, columns ...string) {
	if n, ok := m.unsigned(columns); ok {
		m.Fields.AddUint(field, n)
	}
}

func (m *memoryRecord) address(field string, columns ...string) {
	if n, ok := m.unsigned(columns); ok {
		m.Fields.AddText(field, fmt.Sprintf("%#x", n))
	}
}

func (m *memoryRecord) flag(field, column string) {
	if value, err := strconv.ParseBool(m.cell(column)); err == nil {
		m.Fields.AddBool(field, value)
	} else if m.cell(column) != "" {
		m.misread([]string{column}, "True or False")
	}
}

func (m *memoryRecord) moment(columns ...string) time.Time {
	text := strings.Replace(strings.TrimSuffix(m.cell(columns...), " UTC"), " ", "T", 1)
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05-0700", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			if t.Unix() <= 0 {
				return time.Time{} // never set
			}
			return t.UTC()
		}
	}
	if text != "" {
		m.misread(columns, "a time as year-month-day with seconds")
	}
	return time.Time{}
}

var runKey = regexp.MustCompile(`(?i)\\CurrentVersion\\Run(Once)?$`)

func (m *memoryRecord) fill(fileName string) {
	layout := volatility.LayoutOfRow(m.Row)
	if layout == nil || m.Columns.Has("Hive Offset") && (!runKey.MatchString(m.cell("Key")) || m.cell("Data") == "") {
		m.fillAsItIs()
		return
	}
	m.Kind = "memory_" + string(layout.Subject)
	m.Fields.AddText("plugin", layout.Plugin(fileName))
	m.number("pid", "PID")
	m.number("ppid", "PPID")
	if !slices.Contains([]volatility.Subject{volatility.Service, volatility.Autostart}, layout.Subject) {
		m.text("name", "ImageFileName", "COMM", "Process", "Owner", "Process Name", "Name")
	}
	switch layout.Subject {
	case volatility.Process:
		m.fillProcess()
	case volatility.Command:
		m.Time = m.moment("CommandTime")
		m.text("command", "Args", "Command")
	case volatility.Connection:
		m.fillConnection()
	case volatility.Module:
		m.Time = m.moment("LoadTime")
		if m.Columns.Has("Process") {
			m.text("module", "Name")
		}
		m.text("path", "Path")
		m.number("size", "Size")
		m.address("address", "Base", "LoadAddress")
	case volatility.Region:
		m.fillRegion()
	case volatility.Service:
		m.fillService()
	case volatility.Autostart:
		// Volatility 2.28 swaps a task's creation and last run. In any version the creation is the earlier.
		m.Time = m.moment("Creation Time", "Last Write Time")
		if other := m.moment("Last Run Time"); m.Time.IsZero() || !other.IsZero() && other.Before(m.Time) {
			m.Time = other
		}
		m.text("entry", "Task Name", "Name")
		m.text("key", "Key")
		m.Fields.AddText("command", strings.TrimSpace(m.cell("Action")+" "+m.cell("Action Arguments")+m.cell("Data")))
		m.flag("enabled", "Enabled")
	case volatility.Info:
		m.text("variable", "Variable")
		m.text("value", "Value")
		if m.cell("Variable") == "SystemTime" {
			m.Time = m.moment("Value")
		}
	}
}

var notWord = regexp.MustCompile(`[^a-z0-9]+`)

func (m *memoryRecord) fillAsItIs() {
	m.Kind = MemoryRow.Name
	for i, column := range m.Columns {
		if name := strings.Trim(notWord.ReplaceAllString(strings.ToLower(column), "_"), "_"); name != "" && m.Fields.Find(name) < 0 {
			m.Fields.AddText(name, m.Cells[i])
		}
	}
}

func (m *memoryRecord) fillProcess() {
	m.Time = m.moment("CreateTime", "CREATION TIME")
	// The kernel's path cannot be forged from inside the process, but only the other has a drive letter.
	own, kernels := m.cell("Path"), strings.TrimSuffix(m.cell("Audit", "Exe_Path"), " (deleted)")
	if !strings.ContainsAny(kernels, `\/`) || own != "" && winpath.Parse(own).Same(winpath.Parse(kernels)) {
		m.Fields.AddText("path", own)
	} else {
		m.Fields.AddText("path", kernels)
		m.Fields.AddText("claimed_path", own)
	}
	m.text("command", "Cmd")
	m.text("claimed_name", "Cmdline_Basename")
	m.flag("deleted", "Exe_Deleted")
	m.Fields.AddTime("exit_time", m.moment("ExitTime", "Exit Time"))
	m.text("exit_state", "EXIT_STATE")
	m.number("threads", "Threads")
	m.number("session", "SessionId")
	m.flag("wow64", "Wow64")
	m.number("uid", "UID")
	m.flag("listed", "pslist")
	m.address("address", "Offset(V)", "Offset(P)", "OFFSET (V)", "OFFSET (P)", "Offset(Virtual)", "Offset(Physical)")
}

func (m *memoryRecord) fillConnection() {
	m.Time = m.moment("Created")
	family := m.cell("Family")
	m.Fields.AddText("protocol", cmp.Or(m.cell("Proto"), family)+map[string]string{"AF_INET": "v4", "AF_INET6": "v6"}[family])
	m.text("local_ip", "LocalAddr", "Source Addr")
	if family == "" || strings.HasPrefix(family, "AF_INET") {
		m.number("local_port", "LocalPort", "Source Port")
		if remote, err := netip.ParseAddr(m.cell("ForeignAddr", "Destination Addr")); err == nil && !remote.IsUnspecified() {
			m.text("remote_ip", "ForeignAddr", "Destination Addr")
			m.number("remote_port", "ForeignPort", "Destination Port")
		}
	}
	m.text("state", "State")
	m.number("fd", "FD")
	m.address("address", "Offset", "Sock Offset")
}

func (m *memoryRecord) fillRegion() {
	m.address("address", "Start VPN", "Start")
	m.address("end", "End VPN", "End")
	m.text("protection", "Protection")
	m.text("notes", "Notes")
	data := volatility.Bytes(m.cell("Hexdump"))
	data = data[:min(len(data), 256)]
	m.Fields.AddText("bytes", hex.EncodeToString(data))
	m.Fields.AddText("content", volatility.Content(data))
}

func (m *memoryRecord) fillService() {
	m.text("service", "Name")
	m.text("display_name", "Display")
	m.text("start", "Start")
	m.text("state", "State")
	m.text("type", "Type")
	m.Fields.AddText("command", cmp.Or(m.cell("Binary (Registry)"), m.cell("Binary")))
	m.text("service_dll", "Dll")
}

// ComputerName gives the host's name if a record from memory holds it: an environment variable, or the registry's value.
func ComputerName(r *record.Record) string {
	switch {
	case r.Kind != MemoryRow.Name:
	case r.Get("variable") == "COMPUTERNAME":
		return r.Get("value")
	case r.Get("name") == "ComputerName" && strings.HasSuffix(r.Get("key"), "ComputerName"):
		return strings.TrimRight(r.Get("data"), "\x00")
	}
	return ""
}
