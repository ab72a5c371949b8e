package policy

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/daubert-dfir/daubert/internal/base/home"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// Scope is the folders that one decision is about. Every path is absolute.
type Scope struct {
	Case, Work string
	// Evidence may be read and never changed. Protected may be neither read nor changed.
	Evidence, Protected []string
	// Dir is the command's working folder. Empty means Work.
	Dir string
	// Rechecked promises that the command runs in the sandbox, and that the caller will pass the expanded arguments of every
	// program to Argv and every redirection to Write or Read. Without it, Command denies what it cannot resolve beforehand.
	Rechecked bool
}

func (s Scope) dir() string { return cmp.Or(s.Dir, s.Work) }

// The files through which a harness could be told to stop asking us, under a project or the home folder.
var harnessSettings = []string{
	".claude/settings.json", ".claude/settings.local.json", ".mcp.json", ".claude.json", ".claude/agents/daubert-critic.md",
	".claude/skills/daubert", ".opencode", "opencode.json", "opencode.jsonc", ".config/opencode", ".pi",
}

// ScopeOf gives the scope of a command that starts in dir, or in the case's work folder if dir is empty.
func ScopeOf(c *casefile.Case, dir string) (Scope, error) {
	scope := Scope{Case: c.Folder, Work: filepath.Join(c.Folder, casefile.WorkName)}
	if dir == "" {
		dir = scope.Work
	}
	keys, err := home.Path("")
	if err == nil {
		keys, err = filepath.Abs(keys)
	}
	if err == nil {
		scope.Dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return Scope{}, err
	}
	for _, root := range c.Evidence {
		// Evidence that is not mounted now cannot be harmed, and must not stop work on the rest.
		if place, err := c.Locate(root, nil); err == nil {
			scope.Evidence = append(scope.Evidence, place)
		} else if !errors.Is(err, casefile.ErrMissing) {
			return Scope{}, err
		}
	}
	scope.Protected = []string{keys}
	user, _ := os.UserHomeDir()
	for _, folder := range []string{scope.Dir, user} {
		for _, name := range harnessSettings {
			if folder != "" {
				scope.Protected = append(scope.Protected, filepath.Join(folder, name))
			}
		}
	}
	return scope, nil
}
