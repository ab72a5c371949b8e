package setup

import (
	"bytes"
	"embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/daubert-dfir/daubert/internal/agent/tool"
)

const (
	mcpPart    = "MCP server"
	serverName = "daubert"
	critic     = "daubert-critic"
)

// serverArguments follow the program. Findings are credited to the client.
func (o Options) serverArguments(client string) []string {
	words := []string{"mcp", o.Case, "--author", client}
	if client == "claude-code" {
		words = append(words, "--critic", critic)
	}
	if o.AllowCommands {
		words = append(words, "--allow-commands")
		if o.Policy != "" {
			words = append(words, "--policy", o.Policy)
		}
	}
	return words
}

func claudeDesktopSettings(home string) string {
	folder, err := os.UserConfigDir()
	if err != nil {
		folder = filepath.Join(home, ".config")
	}
	return filepath.Join(folder, "Claude", "claude_desktop_config.json")
}

// editServers is for the clients that keep a command and its args under mcpServers.
func editServers(client string, comments bool) func([]byte, Options) ([]byte, error) {
	return func(content []byte, o Options) ([]byte, error) {
		return editServer(content, o, comments, []string{"mcpServers"}, func(entry *hujson.Value) error {
			return errors.Join(set(entry, "command", o.Program), set(entry, "args", o.serverArguments(client)), setHome(entry, "env", o))
		})
	}
}

func editOpenCode(content []byte, o Options) ([]byte, error) {
	path := []string{"mcp"}
	// OpenCode 2 keeps its servers one level down.
	if s, err := parseSettings(content, true); err == nil && s.root.Find("/mcp/servers") != nil && s.root.Find("/mcp/servers/type") == nil {
		path = append(path, "servers")
	}
	return editServer(content, o, true, path, func(entry *hujson.Value) error {
		command := append([]string{o.Program}, o.serverArguments("opencode")...)
		return errors.Join(set(entry, "type", "local"), set(entry, "command", command), setHome(entry, "environment", o))
	})
}

var errOtherServer = errors.New(`it already has a server named "` + serverName + `" that is reached by URL; take that out or rename it`)

var urlKeys = []string{"url", "httpUrl"}

// editServer changes our entry in the object at path. What the user added to the entry stays.
func editServer(content []byte, o Options, comments bool, path []string, fill func(entry *hujson.Value) error) ([]byte, error) {
	s, err := parseSettings(content, comments)
	if err != nil {
		return nil, err
	}
	pointer := "/" + strings.Join(path, "/") + "/" + serverName
	byURL := slices.ContainsFunc(urlKeys, func(key string) bool { return s.root.Find(pointer+"/"+key) != nil })
	if o.Remove && (byURL || s.root.Find(pointer) == nil) {
		return content, nil
	} else if byURL {
		return nil, errOtherServer
	}
	chain := []*hujson.Value{&s.root}
	for _, name := range append(path, serverName) {
		next, err := ensure(chain[len(chain)-1], name, &hujson.Object{})
		if err != nil {
			return nil, err
		}
		chain = append(chain, next)
	}
	entry := chain[len(chain)-1]
	if o.Remove {
		entry.Value = &hujson.Object{}
		for i, name := range slices.Backward(append(path, serverName)) {
			dropIfEmpty(chain[i], name)
		}
	} else if err := fill(entry); err != nil {
		return nil, err
	}
	return s.content(), nil
}

func set(parent *hujson.Value, name string, value any) error {
	ours := valueOf(value)
	known, err := member(parent, name)
	if known == nil && err == nil {
		known, err = ensure(parent, name, ours.Value)
	}
	if err == nil && minimized(*known) != minimized(ours) {
		known.Value = ours.Value
	}
	return err
}

// setHome has the server sign with the same key as the examiner's other commands.
func setHome(entry *hujson.Value, name string, o Options) error {
	if o.Home == "" {
		return nil
	}
	variables, err := ensure(entry, name, &hujson.Object{})
	if err != nil {
		return err
	}
	return set(variables, "DAUBERT_HOME", o.Home)
}

//go:embed guides/*.md
var guides embed.FS

const guideMark = "Written by `daubert setup`"

// claudeGuide is a Markdown file of our own, at name in Claude Code's folder.
func claudeGuide(what, name, guide string) part {
	edit := func(content []byte, o Options) ([]byte, error) {
		if len(content) > 0 && !bytes.Contains(content, []byte(guideMark)) {
			if o.Remove {
				return content, nil
			}
			return nil, errors.New("`daubert setup` did not write it; move it away")
		}
		if o.Remove {
			return nil, nil
		}
		text, err := guides.ReadFile("guides/" + guide)
		prefix := "mcp__" + serverName + "__"
		return []byte(strings.NewReplacer(
			"<!-- MARK -->", "<!-- "+guideMark+", which replaces it when it is run again. -->",
			"tools: TOOLS", "tools: "+prefix+strings.Join(tool.ReadOnly(), ", "+prefix),
		).Replace(string(text))), err
	}
	return part{what: what, project: ".claude/" + name, user: userFile("CLAUDE_CONFIG_DIR", ".claude", name), edit: edit}
}
