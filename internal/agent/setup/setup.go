// Package setup installs Daubert into an agent harness's settings, and keeps whatever else they hold.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/daubert-dfir/daubert/internal/agent/hook"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// Harness is one row of the table.
type Harness struct {
	Name string
	// Next tells the user what is left to do.
	Next string
	// Hooked is set if the harness's own shell and file tools are guarded too.
	Hooked bool
	parts  []part
}

// part is one thing that is installed, in one file. Several parts may share a file.
type part struct {
	what string
	// project is relative to the project's folder. user gives the file for all of a user's projects.
	project string
	user    func(home string) string
	// edit gives the file's new content. nil is a file that does not exist.
	edit func(content []byte, o Options) ([]byte, error)
	// obstacle, if set, names a setting that keeps the installed part from working.
	obstacle func(o Options) error
}

// Harnesses are those that can be set up.
var Harnesses = []Harness{
	{
		Name: "claude-code", Hooked: true, Next: "start `claude` and accept the server; /hooks lists the hook and /mcp the tools",
		parts: []part{
			{"hooks", ".claude/settings.json", claudeUserSettings, editClaudeHooks, claudeHooksDisabled},
			{what: mcpPart, project: ".mcp.json", user: userFile("CLAUDE_CONFIG_DIR", "", ".claude.json"), edit: editServers("claude-code", false)},
			claudeGuide("method guide", "skills/daubert/SKILL.md", "method.md"),
			claudeGuide("critic subagent", "agents/"+critic+".md", "critic.md"),
		},
	},
	{
		Name: "claude-desktop", Next: "quit Claude Desktop and start it again",
		parts: []part{{what: mcpPart, user: claudeDesktopSettings, edit: editServers("claude-desktop", false)}},
	},
	{
		Name: "codex", Next: "start `codex`; /mcp lists the tools",
		parts: []part{{what: mcpPart, user: userFile("CODEX_HOME", ".codex", "config.toml"), edit: editCodex}},
	},
	{
		Name: "gemini", Next: "start `gemini` and trust the folder; /mcp lists the tools",
		parts: []part{{
			what: mcpPart, project: ".gemini/settings.json",
			user: userFile("GEMINI_CLI_HOME", "", ".gemini/settings.json"), edit: editServers("gemini", true),
		}},
	},
	{
		Name: "opencode", Hooked: true, Next: "start `opencode`, or restart it",
		parts: []part{{
			what: "plugin", project: ".opencode/plugins/daubert.js", edit: editPlugin("opencode"),
			user: userFile("XDG_CONFIG_HOME", ".config", "opencode/plugins/daubert.js"),
		}, {
			what: mcpPart, project: "opencode.json", edit: editOpenCode,
			user: userFile("XDG_CONFIG_HOME", ".config", "opencode/opencode.json"),
		}},
	},
	{
		Name: "pi", Hooked: true, Next: "start `pi`, or type /reload in it",
		parts: []part{{
			what: "extension", project: ".pi/extensions/daubert.ts", edit: editPlugin("pi"),
			user: userFile("PI_CODING_AGENT_DIR", ".pi/agent", "extensions/daubert.ts"),
		}},
	},
}

// userFile places a file under the folder that variable names, or else under folder in the user's home.
func userFile(variable, folder, name string) func(string) string {
	return func(home string) string {
		if moved := os.Getenv(variable); moved != "" {
			return filepath.Join(moved, name)
		}
		return filepath.Join(home, folder, name)
	}
}

// Names lists the harnesses.
func Names() (names []string) {
	for _, h := range Harnesses {
		names = append(names, h.Name)
	}
	return names
}

// Find gives the harness of this name.
func Find(name string) (Harness, error) {
	for _, h := range Harnesses {
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
	}
	return Harness{}, fmt.Errorf("%q is not a harness that can be set up; those are %s", name, strings.Join(Names(), ", "))
}

// Options says what to install and where. Every path is absolute.
type Options struct {
	Program, Case, Policy string
	NoSandbox             bool
	// AllowCommands has the MCP server offer run_command.
	AllowCommands bool
	// Home, if set, is DAUBERT_HOME, which some clients would not pass on to the server.
	Home string
	// Project is the folder in which the harness is started. User installs for all projects instead.
	Project string
	User    bool
	// Remove takes out what was installed.
	Remove bool
}

func (o Options) hookCommand(harness string) []string {
	words := []string{o.Program, "hook", harness, "--case", o.Case}
	if o.Policy != "" {
		words = append(words, "--policy", o.Policy)
	}
	if o.NoSandbox {
		words = append(words, "--no-sandbox")
	}
	return words
}

// Change is what happens to one file.
type Change struct {
	What, Path string
	// Before and After are nil for a file that does not exist.
	Before, After []byte
}

// Needed reports whether the file would differ.
func (c Change) Needed() bool {
	return (c.Before == nil) != (c.After == nil) || !bytes.Equal(c.Before, c.After)
}

// Plan works out every change and writes nothing, so that one bad file leaves all of them as they were.
func (h Harness) Plan(o Options) (changes []*Change, err error) {
	byPath := map[string]*Change{}
	for _, p := range h.parts {
		path := filepath.Join(o.Project, p.project)
		if o.User || p.project == "" {
			home, err := os.UserHomeDir()
			if err != nil {
				return nil, err
			}
			path = p.user(home)
		}
		if err := (hook.Options{Case: o.Case}).OutOfReach(path, o.Policy, o.Program); err != nil && !o.Remove {
			return nil, err
		}
		change := byPath[path]
		if change == nil {
			content, err := readSettings(path)
			if err != nil {
				return nil, err
			}
			change = &Change{p.what, path, content, content}
			byPath[path] = change
			changes = append(changes, change)
		} else {
			change.What += " and " + p.what
		}
		if change.After, err = p.edit(change.After, o); err != nil {
			return nil, fmt.Errorf("%s was left untouched: %w", path, err)
		}
	}
	return changes, nil
}

// Obstacle names a setting of the user's that keeps what was installed from working.
func (h Harness) Obstacle(o Options) (err error) {
	for _, p := range h.parts {
		if p.obstacle != nil {
			err = errors.Join(err, p.obstacle(o))
		}
	}
	return err
}

const maxSettings = 16 << 20

func readSettings(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Lstat(path); err == nil {
			return nil, fmt.Errorf("%s is a link to nothing", path)
		}
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxSettings:
		return nil, fmt.Errorf("%s is not a plain file of at most %s", path, words.Size(maxSettings))
	}
	return os.ReadFile(path)
}

// Apply makes the change. A file keeps its mode, and one that is a link stays a link.
func (c Change) Apply() error {
	if !c.Needed() {
		return nil
	}
	if c.After == nil {
		return os.Remove(c.Path)
	}
	path, mode := c.Path, fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return durable.Write(path, c.After, mode)
}
