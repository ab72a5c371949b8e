package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/daubert-dfir/daubert/internal/agent/hook"
)

var claudeUserSettings = userFile("CLAUDE_CONFIG_DIR", ".claude", "settings.json")

type claudeHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

type claudeGroup struct {
	Matcher string          `json:"matcher"`
	Hooks   []claudeHandler `json:"hooks"`
}

func editClaudeHooks(content []byte, o Options) ([]byte, error) {
	s, err := parseSettings(content, false)
	if err != nil {
		return nil, err
	}
	hooks, err := ensure(&s.root, "hooks", &hujson.Object{})
	if err != nil {
		return nil, err
	}
	// Claude Code lets a call through if its hook is missing or killed. The shell turns both into the code that blocks.
	command := hook.ShellLine(o.hookCommand("claude-code")...) + " || exit 2"
	ours := valueOf(claudeGroup{"*", []claudeHandler{{"command", command, int((hook.Deadline + time.Minute).Seconds())}}})
	found := false
	for _, event := range []string{"PreToolUse", "PostToolUse", "PostToolUseFailure"} {
		value, err := ensure(hooks, event, &hujson.Array{})
		if err != nil {
			return nil, err
		}
		groups := value.Value.(*hujson.Array)
		if !o.Remove && slices.ContainsFunc(groups.Elements, func(group hujson.Value) bool { return minimized(group) == minimized(ours) }) {
			continue
		}
		found = removeOurHandlers(groups) || found
		if !o.Remove {
			groups.Elements = append(groups.Elements, ours)
		}
		dropIfEmpty(hooks, event)
	}
	if o.Remove && !found {
		return content, nil
	}
	dropIfEmpty(&s.root, "hooks")
	return s.content(), nil
}

// removeOurHandlers also drops a group that held nothing else.
func removeOurHandlers(groups *hujson.Array) (found bool) {
	groups.Elements = slices.DeleteFunc(groups.Elements, func(group hujson.Value) bool {
		value := group.Find("/hooks")
		if value == nil || value.Value.Kind() != '[' {
			return false
		}
		handlers := value.Value.(*hujson.Array)
		before := len(handlers.Elements)
		handlers.Elements = slices.DeleteFunc(handlers.Elements, func(handler hujson.Value) bool {
			command := handler.Find("/command")
			return command != nil && strings.Contains(minimized(*command), " hook claude-code --case ")
		})
		found = found || len(handlers.Elements) < before
		return before > 0 && len(handlers.Elements) == 0
	})
	return found
}

// claudeHooksDisabled follows Claude Code's order: the first file that has the setting decides.
func claudeHooksDisabled(o Options) error {
	home, _ := os.UserHomeDir()
	project := filepath.Join(o.Project, ".claude")
	local, shared := filepath.Join(project, "settings.local.json"), filepath.Join(project, "settings.json")
	for _, path := range []string{local, shared, claudeUserSettings(home)} {
		content, _ := readSettings(path)
		s, err := parseSettings(content, true)
		if err != nil {
			continue // Claude Code cannot read it either
		}
		if value := s.root.Find("/disableAllHooks"); value != nil && value.Value.Kind() == 't' {
			return fmt.Errorf("%s sets disableAllHooks, so the hook will not run until that is taken out", path)
		} else if value != nil {
			break
		}
	}
	return nil
}
