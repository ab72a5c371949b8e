// Package shell works out, without running anything, what a command would start, read and write.
package shell

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Limits on one command. Past any of them it is refused.
const (
	MaxText    = 128 << 10
	maxWords   = 50_000
	maxSteps   = 20_000
	maxNesting = 64
)

// Unicode noncharacters stand for the parts of a word that are not known.
const (
	later   = "\uFDD0" // known at run time, when the command is judged again
	never   = "\uFDD1" // known to nobody but the program that receives it
	beneath = "\uFDD2" // a name that find comes across under a known folder
	marks   = later + never + beneath
)

// Mode is what a command does to a path.
type Mode string

// The modes. List sees names and metadata, but no content.
const (
	List   Mode = "list"
	Read   Mode = "read"
	Write  Mode = "write"
	Remove Mode = "remove"
)

// Options say where and how a command will run.
type Options struct {
	Dir, Home string
	// Rechecked means that it runs in the sandbox, where each program that the text starts is judged again.
	Rechecked bool
	// OutputFlags name an output path for a program that the tool table does not describe.
	OutputFlags []string
}

// Call is one start of a program or builtin.
type Call struct {
	// Program is the base name in lower case. Path is set if the program was named by a path.
	Program, Path string
	Argv          []string
	// Flags are split from their clusters and values, with abbreviations written out.
	Flags []string
	// UnknownFlags are those of a described program that the table lacks.
	UnknownFlags []string
	// Scripts are embedded program texts.
	Scripts []string
	// Described means that the tool table has the program.
	Described bool
	// Refusal says why the program does not run unless a policy names it.
	Refusal *Hazard
}

// Access is one use of a path, which is absolute but may hold links and "..".
type Access struct {
	Program, Path string
	Mode          Mode
	// Disks means that the program is meant to read block devices.
	Disks bool
	// Hint says how to keep this program from writing here.
	Hint string
}

// Hazard is something unsafe that is neither a program's name nor a path.
type Hazard struct{ Rule, Cause, Hint string }

// Analysis is all that a command would do.
type Analysis struct {
	Calls    []Call
	Accesses []Access
	// Variables are the names that it assigns.
	Variables []string
	Hazards   []Hazard
	// Deferred is what can only be judged at run time.
	Deferred []string
}

type analyzer struct {
	Analysis
	Options
	seen                  map[any]bool
	words, steps, nesting int
	spent                 bool
}

// Text analyses shell text.
func Text(text string, options Options) Analysis {
	a := &analyzer{Options: options, seen: map[any]bool{}}
	a.script(text, options.Dir, nil, options.Rechecked)
	return a.Analysis
}

// Argv analyses one program with its expanded arguments.
func Argv(argv []string, options Options) Analysis {
	a := &analyzer{Options: options, seen: map[any]bool{}}
	final := make([]string, len(argv))
	for i, arg := range argv {
		final[i] = strings.ReplaceAll(arg, later, never)
	}
	if a.spend(len(argv)) {
		a.call(final, options.Dir)
	}
	return a.Analysis
}

// File analyses one use of a file, by a redirection or by a harness's own tool.
func File(path string, mode Mode, options Options) Analysis {
	a := &analyzer{Options: options, seen: map[any]bool{}}
	if isMarked(path) {
		a.unresolved("the path "+path, false)
	}
	a.touch(Access{Program: "this", Path: path, Mode: mode}, options.Dir)
	return a.Analysis
}

func (a *analyzer) isNew(key any) bool {
	if a.seen[key] {
		return false
	}
	a.seen[key] = true
	return true
}

func (a *analyzer) hazard(rule, cause, hint string) {
	if h := (Hazard{rule, shown(cause), hint}); a.isNew(h) {
		a.Hazards = append(a.Hazards, h)
	}
}

const hintResolve = "write the value out; or loop in the command itself, " +
	"as in `... | while read -r f; do TOOL \"$f\"; done`, under `daubert run`"

// unresolved notes what cannot be known now. It is a hazard unless it will be judged again.
func (a *analyzer) unresolved(what string, deferred bool) {
	type deferral string
	if !deferred {
		a.hazard("unresolved", what+" cannot be known beforehand", hintResolve)
	} else if a.isNew(deferral(what)) {
		a.Deferred = append(a.Deferred, shown(what))
	}
}

func (a *analyzer) assigned(name string) {
	type variable string
	if a.isNew(variable(name)) {
		a.Variables = append(a.Variables, name)
	}
}

// spend counts one step, and reports whether the analysis may go on.
func (a *analyzer) spend(words int) bool {
	a.steps, a.words = a.steps+1, a.words+words
	if a.steps > maxSteps || a.words > maxWords || a.nesting > maxNesting {
		a.tooLarge()
	}
	return !a.spent
}

func (a *analyzer) tooLarge() {
	a.spent = true
	cause := fmt.Sprintf("the command exceeds %d KiB, %d words, %d steps or %d levels of nesting", MaxText>>10, maxWords, maxSteps, maxNesting)
	a.hazard("too-large", cause, "split it, or give the tool a folder in place of a long list of files")
}

// touch notes an access. Of a path that is partly unknown, the folder that it starts in is still judged.
func (a *analyzer) touch(access Access, dir string) {
	path := access.Path
	switch {
	case path == "":
		return
	case isRemote(path):
		a.hazard("network", access.Program+" would connect to "+path, hintNetwork)
		return
	case !filepath.IsAbs(path) && !isUnknown(dir):
		if strings.HasPrefix(path, later) || strings.HasPrefix(path, never) {
			return
		}
		path = dir + "/" + path
	case !filepath.IsAbs(path):
		a.unresolved("the folder in which "+access.Program+" uses "+path, !strings.Contains(dir, never))
		return
	}
	if at := strings.IndexAny(path, later+never); at >= 0 {
		path = path[:at] + beneath
	}
	if access.Path = shown(path); a.isNew(access) {
		a.Accesses = append(a.Accesses, access)
	}
}

const hintNetwork = "commands have no network; have a person fetch what is needed, and never contact an address found in evidence"

func isRemote(path string) bool {
	scheme, _, found := strings.Cut(path, "://")
	isURL := found && scheme != "file" && !strings.ContainsAny(scheme, "/ ")
	return isURL || strings.HasPrefix(path, "/dev/tcp/") || strings.HasPrefix(path, "/dev/udp/")
}

func isUnknown(word string) bool {
	return strings.Contains(word, later) || strings.Contains(word, never)
}

func isMarked(word string) bool { return isUnknown(word) || strings.Contains(word, beneath) }

var ellipses = strings.NewReplacer(later, "…", never, "…", beneath, "…")

func shown(text string) string {
	if !isMarked(text) {
		return text
	}
	return ellipses.Replace(text)
}
