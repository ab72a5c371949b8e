package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func isFolder(path, dir string) bool {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// wrapped follows the command that a wrapper starts.
func (in *invocation) wrapped(argv []string) {
	switch in.tool.Language {
	case "env":
		for len(argv) > 0 && (strings.Contains(argv[0], "=") || argv[0] == "-") {
			if name, _, _ := strings.Cut(argv[0], "="); isUnknown(name) {
				in.unresolved("a variable that "+in.name+" sets", false)
			} else {
				in.assigned(name)
			}
			argv = argv[1:]
		}
		if len(argv) == 0 {
			in.refuse("environment")
		}
	case "xargs":
		argv = in.withInput(argv)
	}
	in.call(argv, in.dir)
}

// withInput marks where xargs puts what it reads.
func (in *invocation) withInput(argv []string) []string {
	argv = slices.Clone(argv)
	for _, f := range in.flags {
		if f.name == "-I" || f.name == "-i" || f.name == "--replace" {
			for i := range argv {
				argv[i] = strings.ReplaceAll(argv[i], cmp.Or(f.value, "{}"), never)
			}
		}
	}
	if slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, never) }) && !in.has("-L -l -n --max-args --max-lines") {
		return argv
	}
	return append(argv, never)
}

// shell follows `sh -c TEXT`. A real shell runs that text, so nothing in it is judged again.
func (in *invocation) shell() {
	switch {
	case in.has("--version --help") && len(in.operands) == 0:
	case !in.has("-c") || len(in.operands) == 0:
		in.refuse("launcher")
		in.record().Refusal.Cause = in.name + " would run a file or its standard input, which cannot be judged"
	case isMarked(in.operands[0]):
		in.hazard("unresolved", "the text that "+in.name+" -c runs cannot be known beforehand",
			`run the commands directly, or pass values as arguments: sh -c 'TOOL "$1"' _ VALUE`)
	default:
		in.record().Scripts = []string{in.operands[0]}
		params := in.operands[1:]
		if len(params) == 0 {
			params = []string{in.name}
		}
		if in.Rechecked && slices.ContainsFunc(params, func(p string) bool { return strings.Contains(p, later) }) {
			in.unresolved("an argument of "+in.name, true)
			return
		}
		in.script(in.operands[0], in.dir, params, false)
	}
}

// interpreter follows `python3 /opt/TOOL.py` if the table has the tool. Any other code cannot be judged.
func (in *invocation) interpreter(args []string) {
	if in.asksForHelp(args) && args[0] != "-v" {
		return
	}
	if len(args) > 0 && filepath.Ext(args[0]) != "" && lookup(args[0]) != nil && lookup(args[0]).Refuse == "" {
		argv := slices.Clone(args)
		if !strings.Contains(argv[0], "/") {
			argv[0] = "./" + argv[0]
		}
		in.call(argv, in.dir)
		return
	}
	in.refuse("interpreter")
	for _, f := range in.flags {
		in.record().Flags = append(in.record().Flags, shown(f.name))
		in.useAs(f.role, f.value)
	}
	for _, operand := range in.operands {
		in.use(operand, Read)
	}
	if slices.ContainsFunc(args, isUnknown) {
		in.unresolved("an argument of "+in.name, !strings.Contains(strings.Join(args, ""), never))
	}
}

// find follows find's own grammar: options, the folders to search, then tests and actions.
func (in *invocation) find(args []string) {
	for _, arg := range args {
		if isUnknown(arg) {
			in.unresolved("an argument of "+in.name, !strings.Contains(arg, never))
		}
	}
	follows := slices.Contains(args, "-follow")
	for len(args) > 0 && (slices.Contains([]string{"-H", "-L", "-P", "-D", "--"}, args[0]) || strings.HasPrefix(args[0], "-O")) {
		follows = follows || args[0] == "-L"
		if args[0] == "-D" && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	var found []string
	isRoot := func(arg string) bool { return arg == "-" || !strings.HasPrefix(arg, "-") && arg != "(" && arg != "!" }
	for ; len(args) > 0 && isRoot(args[0]); args = args[1:] {
		found = append(found, args[0])
	}
	if len(found) == 0 {
		found = []string{"."}
	}
	for _, root := range found {
		in.use(root, List)
	}
	for len(args) > 0 {
		name := args[0]
		args = args[1:]
		if strings.HasPrefix(name, "-") {
			in.record().Flags = append(in.record().Flags, shown(name))
		}
		switch role := in.tool.flags[name]; {
		case name == "-delete":
			if follows {
				in.unresolved("what find -L -delete would reach through links", false)
			}
			for _, root := range found {
				in.use(root+"/"+beneath, Remove)
			}
		case role == roleCommand:
			args = in.findExec(name, args, found, follows)
		case role.isRefused():
			in.unresolved("what find "+name+" would search", false)
		case role.values() > 0 && len(args) > 0:
			in.useAs(role, args[0])
			args = args[1:]
			if name == "-fprintf" && len(args) > 0 {
				args = args[1:]
			}
		}
	}
}

// findExec follows one -exec action, and returns the arguments after it.
func (in *invocation) findExec(action string, args, roots []string, follows bool) []string {
	end := 0
	ends := func(i int) bool { return args[i] == ";" || args[i] == "+" && i > 0 && args[i-1] == "{}" }
	for end < len(args) && !ends(end) {
		end++
	}
	for _, root := range roots {
		var argv []string
		for _, arg := range args[:end] {
			match := root + "/" + beneath
			if follows || strings.Contains(arg, "..") {
				match = never
			}
			argv = append(argv, strings.ReplaceAll(arg, "{}", match))
		}
		if end < len(args) && args[end] == "+" {
			argv = append(argv, argv[end-1]) // there may be many
		}
		before := len(in.Accesses)
		if strings.HasSuffix(action, "dir") {
			// The command runs in each match's folder, and the first match is the root itself.
			for _, dir := range []string{root, filepath.Dir(strings.TrimRight(root, "/"))} {
				if !filepath.IsAbs(dir) {
					dir = in.dir + "/" + dir
				}
				in.call(argv, dir)
			}
		} else {
			in.call(argv, in.dir)
		}
		// To read whatever is found is to read the whole tree.
		if slices.ContainsFunc(in.Accesses[before:], func(a Access) bool { return a.Mode == Read && strings.Contains(a.Path, shown(beneath)) }) {
			in.use(root, Read)
		}
	}
	return args[min(end+1, len(args)):]
}
