package tool

import (
	"context"
	"slices"
	"strconv"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

type memoryInput struct {
	Text  string   `json:"text,omitempty" jsonschema:"Literal text in any field"`
	PID   *int     `json:"pid,omitempty"`
	Where []string `json:"where,omitempty" jsonschema:"As in search"`
	Host  string   `json:"host,omitempty"`
	Paging
}

// memoryTool lists the records of these kinds that have the field needed. It is offered only if the case has such kinds.
func memoryTool(name, description string, kinds []*artifact.Kind, needed string, shown ...string) *Tool {
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	held := func(c *Call) []string {
		return slice.Filter(c.kindsOf(""), func(kind string) bool { return slices.Contains(names, kind) })
	}
	t := Tool{Name: name, Description: description, Offered: func(c *Call) bool { return len(held(c)) > 0 }}
	return register(t, func(ctx context.Context, c *Call, in memoryInput) (*Page[Row], error) {
		if in.PID != nil {
			in.Where = append(in.Where, "pid="+strconv.Itoa(*in.PID))
		}
		s, err := c.selection(Scope{Host: in.Host}, Filter{Text: in.Text, Kind: held(c), Where: in.Where})
		if err != nil {
			return nil, err
		}
		s.narrow(filter.Holding(needed, ""))
		s.shown = slices.Concat(shown, s.shown)
		return c.rows(ctx, s, in.Paging)
	})
}

var (
	_ = memoryTool("memory_processes",
		"Processes in memory, in order of start: one row for each plugin that saw one. For a process's children, use where: ppid=N.",
		[]*artifact.Kind{artifact.MemoryProcess}, "plugin", "pid", "ppid", "name", "path", "exit_time", "plugin")
	_ = memoryTool("memory_network",
		"Sockets in memory, with their processes. For connections alone, use where: remote_ip~. (a dot) or state=ESTABLISHED.",
		[]*artifact.Kind{artifact.MemoryConnection}, "plugin", "pid", "name", "protocol", "local_port", "remote_ip", "remote_port", "state")
	_ = memoryTool("memory_command_lines",
		"Command lines of the processes in memory, and Bash history. Those that were paged out are left out.",
		[]*artifact.Kind{artifact.MemoryCommand, artifact.MemoryProcess}, "command", "pid", "name", "command")
	_ = memoryTool("memory_modules",
		"Libraries that processes in memory had loaded. Give a pid, or text such as a folder.",
		[]*artifact.Kind{artifact.MemoryModule}, "plugin", "pid", "name", "path")
	_ = memoryTool("memory_malfind",
		"Executable memory that no file backs. Only content of shellcode or program_header suggests injection; get_record gives the first bytes.",
		[]*artifact.Kind{artifact.MemoryRegion}, "plugin", "pid", "name", "content", "address", "protection")
)
