package admit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
)

// command is either an argument list or shell text.
type command struct {
	argv      []string
	text, dir string
}

// The names under which servers are known to take a working folder, and arguments besides the command.
var (
	folderKeys = []string{"cwd", "working_dir", "working_directory", "workdir"}
	listKeys   = []string{"extra_args", "args"}
)

// commandIn finds a call's command. It gives nil if there is none, or if v has been told why it cannot be read.
func (j *Judge) commandIn(tool string, arguments wire.Object, v *Verdict) *command {
	names, declared := j.Backend.ShellTools[tool]
	if !declared && j.Backend.PlainTools.Matches(tool) {
		return nil
	}
	whole, binary, list := cmp.Or(names.Command, "command"), cmp.Or(names.Binary, "binary"), cmp.Or(names.Args, "extra_args")
	given := func(keys ...string) []string {
		keys = slices.Compact(slices.Sorted(slices.Values(keys)))
		return slices.DeleteFunc(keys, func(key string) bool { return arguments.Get(key) == nil && !arguments.Repeats(key) })
	}
	heads, lists, folders := given(whole, binary, "command", "cmd", "binary"), given(append(listKeys, list)...), given(folderKeys...)
	if len(heads) == 0 && !declared && tool != "run_command" {
		return nil
	}
	unreadable := func(format string, args ...any) *command {
		v.Deny("shape", fmt.Sprintf(format, args...), fmt.Sprintf("give %s as a list of strings or as one string, or give %s and %s; "+
			"if this tool runs no command, the examiner can list it in plain_tools", whole, binary, list))
		return nil
	}
	if len(heads) == 0 {
		return unreadable("%s runs a command, and none was found in its arguments", tool)
	}
	for _, keys := range [][]string{heads, lists, folders} {
		v.refuseRepeats(arguments, keys...)
		if len(keys) > 1 {
			return unreadable("both %s and %s are given", keys[0], keys[1])
		}
	}
	c, head := &command{}, heads[0]
	if len(folders) == 1 && json.Unmarshal(arguments.Get(folders[0]), &c.dir) != nil {
		return unreadable("%s is not a string", folders[0])
	}
	var more []string
	if len(lists) == 1 {
		if more = words(arguments.Get(lists[0])); more == nil {
			return unreadable("%s is not a list of strings", lists[0])
		}
	}
	isBinary := head == binary || head == "binary"
	switch argv, text := words(arguments.Get(head)), arguments.Text(head); {
	case len(argv) > 0 && !isBinary:
		c.argv = append(argv, more...)
	case text == "":
		return unreadable("%s is empty, or of another type than was expected", head)
	case isBinary || len(more) > 0:
		c.argv = append([]string{text}, more...)
	default:
		c.text = text
	}
	return c
}

// words gives a list of strings, or nil if the value is anything else.
func words(value json.RawMessage) []string {
	var items []*string
	if json.Unmarshal(value, &items) != nil || slices.Contains(items, nil) {
		return nil
	}
	list := []string{}
	for _, item := range items {
		list = append(list, *item)
	}
	return list
}
