package shell

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

// simple follows a command that is a list of words.
func (w *walker) simple(c *syntax.CallExpr, guarded bool) {
	if len(c.Args) == 0 {
		for _, assign := range c.Assigns {
			w.assign(assign)
		}
		return
	}
	argv := w.fields(c.Args)
	if w.restsOnDoubt(c.Args[0]) {
		w.unknownProgram(source(c.Args[0]))
	}
	if len(c.Assigns) > 0 {
		inner := w.subshell()
		for _, assign := range c.Assigns {
			inner.assign(assign)
		}
		// Shells differ on whether these assignments outlast the command, and a function sees them.
		for _, name := range inner.changed {
			if name != "IFS" || len(argv) == 0 || argv[0] != "read" {
				w.set(name, w.unknown())
			}
		}
	}
	if len(argv) == 0 {
		return
	}
	if f := w.functions[argv[0]]; f != nil {
		w.invoke(f, argv)
		return
	}
	for _, dir := range w.dirs {
		w.call(argv, dir)
	}
	for len(argv) > 1 && (argv[0] == "command" || argv[0] == "builtin") {
		for argv = argv[1:]; len(argv) > 1 && (argv[0] == "-p" || argv[0] == "--"); {
			argv = argv[1:]
		}
	}
	w.changeShell(argv[0], argv[1:], guarded)
}

// changeShell follows the builtins that alter the shell's own state.
func (w *walker) changeShell(name string, args []string, guarded bool) {
	switch name {
	case "cd", "pushd", "popd":
		w.changeDir(name, args, guarded)
	case "read", "mapfile", "readarray", "unset", "getopts", "printf", "wait":
		for _, variable := range namedVariables(name, args) {
			if !syntax.ValidName(variable) {
				w.unsupported(name + " with the variable " + variable)
				continue
			}
			if w.functions[variable] != nil {
				w.unsupported(name + " with the function " + variable)
			}
			w.set(variable, w.unknown())
		}
	case "shift":
		w.params = nil
	case "set", "shopt":
		for _, arg := range args {
			harmless := len(arg) >= 2 && arg != "--" && strings.ContainsAny(arg[:1], "-+") && strings.Trim(arg[1:], "euxo") == ""
			if name == "shopt" || !harmless && arg != "pipefail" {
				w.params = nil
				w.unresolved("the effect of "+name+" "+arg, w.rechecked)
			}
		}
	case "test", "[":
		w.checkSubscripts(args)
	case "export", "declare", "local", "readonly", "typeset", "let":
		w.unsupported(name + " under a quoted or computed name")
	}
}

// namedVariables gives the variables that a builtin sets.
func namedVariables(builtin string, args []string) (names []string) {
	u := lookup(builtin).parse(args)
	for _, f := range u.flags {
		if f.role == roleVariable {
			names = append(names, f.value)
		}
	}
	if builtin == "printf" && len(args) > 0 && strings.HasPrefix(args[0], never) {
		return []string{args[0]} // it may turn out to be -v
	}
	for i, role := range u.roles() {
		if role == roleVariable {
			names = append(names, u.operands[i])
		}
	}
	implied := map[string][]string{"read": {"REPLY"}, "mapfile": {"MAPFILE"}, "readarray": {"MAPFILE"}, "getopts": {"OPTARG"}}
	return append(names, implied[builtin]...)
}

func (w *walker) changeDir(name string, args []string, guarded bool) {
	physical := len(args) == 2 && args[0] == "-P" && !strings.Contains(args[1], "..") && w.rechecked
	if physical || len(args) == 2 && (args[0] == "--" || args[0] == "-L") {
		args = args[1:]
	}
	target := w.unknown()
	switch {
	case name == "cd" && len(args) == 0:
		target = w.value("HOME")
	case name != "popd" && len(args) == 1 && !strings.HasPrefix(args[0], "-") && !strings.HasPrefix(args[0], "+"):
		target = args[0]
	}
	var dirs []string
	for _, dir := range w.dirs {
		switch {
		case isUnknown(target) || isUnknown(dir) && !filepath.IsAbs(target):
			dirs = append(dirs, w.unknown())
		case filepath.IsAbs(target):
			dirs = append(dirs, filepath.Clean(target))
		default:
			dirs = append(dirs, filepath.Join(dir, target))
		}
	}
	if !guarded && !w.rechecked {
		dirs = append(dirs, w.dirs...) // cd may fail
	}
	w.visited = append(w.visited, dirs...)
	w.setDirs(dirs)
}

func (w *walker) set(name, value string) {
	w.assigned(name)
	w.changed = append(w.changed, name)
	w.vars[name] = value
	delete(w.doubtful, name)
	if len(value) > MaxText {
		w.tooLarge()
	}
}

func (w *walker) assign(assign *syntax.Assign) {
	value := ""
	switch {
	case assign.Array != nil:
		for _, element := range assign.Array.Elems {
			w.arithmetic(element.Index)
			w.inspect(element.Value)
		}
		value = w.unknown()
	case assign.Index != nil:
		w.arithmetic(assign.Index)
		w.inspect(assign.Value)
		value = w.unknown()
	case assign.Value != nil:
		value = w.literal(assign.Value)
	}
	if assign.Append {
		value = w.value(assign.Name.Value) + value
	}
	w.set(assign.Name.Value, value)
}

func (w *walker) declare(c *syntax.DeclClause) {
	w.builtin(c.Variant.Value)
	if len(c.Args) == 0 {
		w.hazard("environment", c.Variant.Value+" would print the environment, which may hold keys", "echo the one variable that you need")
	}
	// The shell expands every argument before it assigns any.
	before := w.subshell()
	for _, assign := range c.Args {
		switch {
		case assign.Name == nil:
			w.inspect(assign.Value)
			if flag := assign.Value.Lit(); len(flag) < 2 || flag[0] != '-' || strings.Trim(flag[1:], "aAirx") != "" || c.Variant.Value == "nameref" {
				w.unsupported(c.Variant.Value + " " + source(assign.Value))
			} else if flag != "-x" {
				w.unresolved("the effect of "+c.Variant.Value+" "+flag, w.rechecked)
			}
		case c.Variant.Value == "nameref":
			w.unsupported("nameref")
		case assign.Naked:
			w.arithmetic(assign.Index)
			w.set(assign.Name.Value, w.unknown())
		default:
			inner := before.subshell()
			inner.assign(assign)
			for _, name := range inner.changed {
				w.set(name, inner.vars[name])
			}
		}
	}
	if c.Variant.Value == "readonly" || c.Variant.Value == "local" && !w.inFunction() {
		w.unresolved("the effect of "+c.Variant.Value, w.rechecked) // this assignment, or a later one, fails
	}
}

func (w *walker) inFunction() bool {
	for _, f := range w.functions {
		if f.running {
			return true
		}
	}
	return false
}

func (w *walker) test(c *syntax.TestClause) {
	w.builtin("[[")
	syntax.Walk(c, func(node syntax.Node) bool {
		word, ok := node.(*syntax.Word)
		if ok {
			w.checkSubscripts([]string{w.literal(word)})
		}
		return !ok
	})
	syntax.Walk(c, func(node syntax.Node) bool {
		if test, ok := node.(*syntax.BinaryTest); ok && test.Op >= syntax.TsEql && test.Op <= syntax.TsGtr {
			for _, side := range []syntax.TestExpr{test.X, test.Y} {
				if word, ok := side.(*syntax.Word); ok {
					w.arithmetic(word)
				}
			}
		}
		_, isWord := node.(*syntax.Word)
		return !isWord
	})
}

// checkSubscripts looks for a[$(...)], which bash runs where it expects a number or a variable's name.
func (w *walker) checkSubscripts(args []string) {
	for _, word := range args {
		if _, subscript, found := strings.Cut(word, "["); isUnknown(word) || found && strings.ContainsAny(subscript, "$`") {
			w.unresolved("the test of "+words.Clip(word, 80), w.rechecked)
		}
	}
}
