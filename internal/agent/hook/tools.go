package hook

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

type effect int

const (
	passes  effect = iota // touches neither the shell nor a file
	runs                  // a shell command
	writes                // files
	reads                 // a file, or all under a folder
	fetches               // from the network
)

// action is what a call would do.
type action struct {
	effect  effect
	command string
	dir     string
	// paths holds every file that the harness could take the call to mean.
	paths []string
}

// tool reads the action out of a native tool's input.
type tool func(c call) (action, error)

var claudeTools = map[string]tool{
	"Bash": shellTool(""), "Monitor": monitorTool, "PowerShell": refused("the policy reads POSIX shell only; use the Bash tool"),
	"Write": fileTool(writes, "file_path", claudePaths), "Edit": fileTool(writes, "file_path", claudePaths),
	"MultiEdit": fileTool(writes, "file_path", claudePaths), "NotebookEdit": fileTool(writes, "notebook_path", claudePaths),
	"Read": fileTool(reads, "file_path", claudePaths), "Glob": folderTool(claudePaths), "Grep": folderTool(claudePaths),
	"WebFetch": plain(fetches), "WebSearch": plain(fetches),
	"EnterWorktree": refused("it runs git outside the sandbox; work in the case's work folder"),
}

var openCodeTools = map[string]tool{
	"bash":  shellTool("workdir"),
	"write": fileTool(writes, "filePath", literalPaths), "edit": fileTool(writes, "filePath", literalPaths),
	"multiedit": refused("its edits can name other files; use edit"), "patch": patchTool, "apply_patch": patchTool,
	"read": fileTool(reads, "filePath", literalPaths), "lsp": fileTool(reads, "filePath", literalPaths),
	"list": folderTool(literalPaths), "glob": folderTool(literalPaths), "grep": folderTool(literalPaths),
	"webfetch": plain(fetches), "websearch": plain(fetches), "codesearch": plain(fetches),
	"batch": refused("the calls inside it are not announced; make them one by one"),
	"task":  plain(passes), // its "command" is a slash command's name
}

var piTools = map[string]tool{
	"bash":  shellTool(""),
	"write": fileTool(writes, "path", piPaths), "edit": fileTool(writes, "path", piPaths), "read": fileTool(reads, "path", piPaths),
	"ls": folderTool(piPaths), "find": folderTool(piPaths), "grep": folderTool(piPaths),
}

// telltales are the keys that mark a tool of unknown name as one that runs commands or touches files.
var telltales = []string{"command", "cmd", "file_path", "filePath", "notebook_path", "path", "patchText"}

func (h *Harness) action(c call) (action, error) {
	for name, read := range h.tools {
		if strings.EqualFold(name, c.tool) {
			return read(c)
		}
	}
	for _, key := range telltales {
		if _, present := c.input[key]; present && !strings.HasPrefix(c.tool, h.servers) {
			return action{}, fmt.Errorf("it has a %q, and what it does with that is unknown; use the shell, read, write or edit tool", key)
		}
	}
	return action{}, nil
}

func plain(e effect) tool { return func(call) (action, error) { return action{effect: e}, nil } }

func refused(why string) tool { return func(call) (action, error) { return action{}, errors.New(why) } }

func shellTool(dirKey string) tool {
	return func(c call) (a action, err error) {
		if dirKey != "" {
			if a.dir, err = c.input.optional(dirKey); a.dir != "" {
				a.dir = filepath.Clean(under(c.dir, a.dir))
			}
		}
		if err == nil {
			a.command, err = c.input.required("command")
		}
		a.effect = runs
		return a, err
	}
}

func monitorTool(c call) (action, error) {
	if _, socket := c.input["ws"]; socket {
		return action{}, errors.New("it would open a WebSocket; monitor a command instead")
	}
	return shellTool("")(c)
}

// spelling gives the files that a path may mean to a harness that runs in dir.
type spelling func(dir, path string) []string

func fileTool(e effect, key string, spell spelling) tool {
	return func(c call) (action, error) {
		path, err := c.input.required(key)
		return action{effect: e, paths: spell(c.dir, path)}, err
	}
}

func folderTool(spell spelling) tool {
	return func(c call) (action, error) {
		path, err := c.input.optional("path")
		return action{effect: reads, paths: spell(c.dir, cmp.Or(path, "."))}, err
	}
}

var patchHeader = regexp.MustCompile(`\*\*\* (?:Add File|Update File|Delete File|Move to):([^\n]*)`)

func patchTool(c call) (action, error) {
	patch, err := c.input.required("patchText")
	a := action{effect: writes}
	for _, header := range patchHeader.FindAllStringSubmatch(patch, -1) {
		a.paths = append(a.paths, literalPaths(c.dir, trim(header[1]))...)
	}
	if err == nil && a.paths == nil {
		err = errors.New("the patch names no file")
	}
	return a, err
}

// trim is JavaScript's, which also takes a byte order mark for a space.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) && r != '\u0085' || r == '\ufeff' })
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// literalPaths gives two files for "link/..": JavaScript drops both names, and the kernel follows the link.
func literalPaths(dir, path string) []string {
	raw := under(dir, path)
	if slices.Contains(strings.Split(filepath.ToSlash(raw), "/"), "..") {
		return []string{filepath.Clean(raw), raw}
	}
	return []string{filepath.Clean(raw)}
}

func expandHome(path string) string {
	if user, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return user + path[1:]
	}
	return path
}

// withLookalikes adds those that exist of the names that a harness tries in place of the one it was given.
func withLookalikes(paths []string) []string {
	path := paths[0]
	curly := strings.ReplaceAll(path, "'", "\u2019")
	for _, other := range []string{
		curly, norm.NFC.String(path), norm.NFD.String(path), norm.NFD.String(curly),
		clockSuffix.ReplaceAllString(path, "\u202f$1"), clockSuffix.ReplaceAllString(path, " $1"),
	} {
		if _, err := os.Lstat(other); err == nil && !slices.Contains(paths, other) {
			paths = append(paths, other)
		}
	}
	return paths
}

var (
	clockSuffix = regexp.MustCompile(`(?i)[ \x{202f}]([AP]M\.)`)
	oddSpace    = regexp.MustCompile(`[\x{a0}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}]`)
)

func claudePaths(dir, path string) []string {
	return withLookalikes(literalPaths(dir, expandHome(trim(path))))
}

func piPaths(dir, path string) []string {
	path = expandHome(oddSpace.ReplaceAllString(strings.TrimPrefix(path, "@"), " "))
	paths := withLookalikes(literalPaths(dir, path))
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" {
		paths = append(paths, literalPaths(dir, address.Path)...)
	}
	return paths
}
