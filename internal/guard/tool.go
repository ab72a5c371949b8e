package guard

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// Tool is a program and arguments that Daubert itself chose. No policy judges it, so no model may write its Argv.
type Tool struct {
	Options
	Argv []string
	// ReadOnly adds folders and files that it needs, such as rules or symbols. If Argv[0] is the path of a
	// program in a Python virtual environment, that and its interpreter are added anyway.
	ReadOnly []string
	// Env holds NAME=VALUE additions to the sandbox's environment.
	Env []string
	// Writable adds folders outside the case, such as a cache.
	Writable []string
	// Parsed says that a parser will read stdout as a source, so that its lines need not be records too.
	Parsed bool
	// Copies, if set, is shown too, and reading it counts as reading the evidence.
	Copies *Copies
}

// Copies is a folder, without links in its path, that holds nothing but what Daubert has copied from these sealed files.
type Copies struct {
	Folder string
	Files  []*source.Source
}

// host is the one host that the files belong to, or "".
func (c *Copies) host() string {
	if len(c.Files) == 0 || slices.ContainsFunc(c.Files, func(s *source.Source) bool { return s.Host != c.Files[0].Host }) {
		return ""
	}
	return c.Files[0].Host
}

// RunTool runs a tool ledgered and confined as any command is, and stores its output.
func RunTool(ctx context.Context, c *casefile.Case, tool Tool) (*Result, error) {
	if len(tool.Argv) == 0 {
		return nil, errors.New("no program is named")
	}
	e, err := newExecution(c, tool.Options, shellLine(tool.Argv))
	if err != nil {
		return nil, err
	}
	if e.copies = tool.Copies; e.copies != nil {
		tool.ReadOnly = append(slices.Clone(tool.ReadOnly), e.copies.Folder)
	}
	e.parsed = tool.Parsed
	readOnly := slices.Concat(tool.ReadOnly, ProgramPaths(tool.Argv[0]))
	return e.run(ctx, sandbox.Spec{Argv: tool.Argv, Env: tool.Env, Writable: tool.Writable, ReadOnly: readOnly})
}

// ProgramPaths gives what a sandbox has to show for the program at an absolute path to start.
func ProgramPaths(program string) (paths []string) {
	resolved, err := filepath.EvalSymlinks(program)
	if err != nil || !filepath.IsAbs(program) {
		return nil
	}
	paths = []string{program}
	for _, path := range []string{program, resolved} {
		environment := filepath.Dir(filepath.Dir(path))
		settings, err := os.ReadFile(filepath.Join(environment, "pyvenv.cfg"))
		if err == nil {
			paths = append(paths, environment)
		}
		for line := range strings.Lines(string(settings)) {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
				programs := strings.TrimSpace(value)
				paths = append(paths, programs, filepath.Join(filepath.Dir(programs), "lib"))
			}
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil || !filepath.IsAbs(path)
	})
}
