package shell

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed tools/*.yaml
var tableFiles embed.FS

// role is what a flag or an operand means. tools/README.md describes each.
type role string

const (
	roleSwitch     role = "switch"
	roleOptional   role = "optional"
	roleText       role = "text"
	roleName       role = "name"
	roleList       role = "list"
	roleRead       role = "read"
	roleWrite      role = "write"
	roleRemove     role = "remove"
	roleInto       role = "into"
	roleTarget     role = "target"
	roleScript     role = "script"
	roleScriptFile role = "script_file"
	rolePair       role = "pair"
	rolePairRead   role = "pair_read"
	roleChdir      role = "chdir"
	roleVariable   role = "variable"
	roleCommand    role = "command"
	roleRuns       role = "runs"
	roleAlters     role = "alters"
	roleUnclear    role = "unclear" // only ever found, never listed
	roleNetwork    role = "network"
)

func (r role) isRefused() bool { return r == roleRuns || r == roleAlters || r == roleNetwork }

func (r role) changes() bool {
	return r == roleWrite || r == roleRemove || r == roleInto || r == roleTarget
}

// values is the number of arguments that a flag takes.
func (r role) values() int {
	switch {
	case r == "" || r == roleSwitch || r == roleOptional || r.isRefused():
		return 0
	case r == rolePair || r == rolePairRead:
		return 2
	}
	return 1
}

// tool is one entry of the table, or one mode of an entry.
type tool struct {
	Style, Operands, Language, Refuse, Needs string
	NeedsUnconfined                          string `yaml:"needs_unconfined"`
	WriteHint                                string `yaml:"write_hint"`
	WritesMatching                           string `yaml:"writes_matching"`
	Hint, Forbid, When, Matching, Harmless   string
	Here, Disks, Dash, Searches              bool
	Modes                                    []*tool
	Lists                                    map[string]string `yaml:",inline"`

	prepared                 sync.Once
	flags                    map[string]role
	names                    []string
	forbid, matching, writes *regexp.Regexp
}

var table = sync.OnceValue(func() map[string]*tool {
	tools, err := readTable()
	if err != nil {
		panic(err) // the table is part of the binary, and a test reads it
	}
	return tools
})

func readTable() (map[string]*tool, error) {
	tools := map[string]*tool{}
	files, err := fs.Glob(tableFiles, "tools/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		var entries map[string]*tool
		data, err := tableFiles.ReadFile(file)
		if err == nil {
			err = yaml.Unmarshal(data, &entries)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for names, t := range entries {
			for name := range strings.FieldsSeq(names) {
				if tools[name] != nil || t == nil {
					return nil, fmt.Errorf("%s: %s is empty or described twice", file, name)
				}
				tools[name] = t
			}
		}
	}
	return tools, nil
}

// Preload reads the tool table, which otherwise happens on first use.
func Preload() { table() }

// TableDigest identifies the tool table.
func TableDigest() []byte {
	hash := sha256.New()
	files, _ := fs.Glob(tableFiles, "tools/*.yaml") // embedded files are always there
	for _, file := range files {
		data, _ := tableFiles.ReadFile(file)
		hash.Write(data)
	}
	return hash.Sum(nil)
}

// Tools names the programs that the table describes and does not refuse.
func Tools() (names []string) {
	for name, t := range table() {
		if t.Refuse == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Name gives the name under which a program is judged: its base name in lower case, without the ending of a script or a .NET program.
func Name(program string) string {
	name := strings.ToLower(filepath.Base(program))
	switch ending := filepath.Ext(name); ending {
	case ".py", ".pl", ".exe", ".dll":
		return strings.TrimSuffix(name, ending)
	}
	return name
}

func lookup(program string) *tool {
	name := Name(program)
	t := table()[name]
	if family, _, found := strings.Cut(name, "."); t == nil && found { // mkfs.ext4, python3.12
		if t = table()[family]; t != nil && t.Refuse == "" && t.Language != "interpreter" {
			return nil
		}
	}
	if t != nil {
		t.prepared.Do(func() { t.prepare(t) })
	}
	return t
}

func (t *tool) prepare(owner *tool) {
	t.flags = map[string]role{}
	for key, list := range t.Lists {
		for flag := range strings.FieldsSeq(list) {
			t.flags[owner.spelling(flag)] = role(key)
		}
	}
	t.forbid, t.matching, t.writes = compile(t.Forbid), compile(t.Matching), compile(t.WritesMatching)
	for _, mode := range t.Modes {
		mode.prepare(t)
	}
	for _, mode := range append([]*tool{t}, t.Modes...) {
		for flag := range strings.FieldsSeq(mode.When + " " + mode.Needs + " " + mode.NeedsUnconfined) {
			if flag = owner.spelling(flag); strings.HasPrefix(flag, "-") && t.flags[flag] == "" && t == owner {
				t.flags[flag] = roleSwitch
			}
		}
	}
	t.names = slices.Sorted(maps.Keys(t.flags))
}

func compile(pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	return regexp.MustCompile(pattern)
}

// spelling gives the form under which a flag is looked up.
func (t *tool) spelling(flag string) string {
	if t.Style == "words" || t.Style == "attached" {
		return strings.ToLower(strings.Replace(flag, "--", "-", 1))
	}
	return flag
}

// isHarmless reports that a flag without a role is known to write nothing and to start nothing.
func (t *tool) isHarmless(flag string) bool {
	if t.Harmless == "all" || flag == "--help" || flag == "--version" || strings.Trim(flag, "-0123456789") == "" {
		return true
	}
	flag = strings.ReplaceAll(t.spelling(flag), "_", "-")
	clusters := t.Style != "words" && t.Style != "exact" && t.Style != "attached"
	for listed := range strings.FieldsSeq(t.Harmless) {
		inCluster := clusters && len(flag) == 2 && listed[1] != '-' && strings.Contains(listed, flag[1:])
		if inCluster || t.spelling(listed) == flag {
			return true
		}
	}
	return false
}

// isInert reports that no argument can make the tool change a named file or start a program.
func (t *tool) isInert() bool {
	for _, role := range t.flags {
		if role.changes() || role.isRefused() {
			return false
		}
	}
	for operand := range strings.FieldsSeq(t.Operands) {
		if r := role(strings.TrimSuffix(operand, "...")); r.changes() || r == roleCommand {
			return false
		}
	}
	return t.Language == "" && t.Forbid == "" && !slices.ContainsFunc(t.Modes, func(mode *tool) bool { return !mode.isInert() })
}
