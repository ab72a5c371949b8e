package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

// refusals are the kinds of program that do not run unless a policy names them.
var refusals = map[string]Hazard{
	"network":     {"network", "reaches the network", hintNetwork},
	"host":        {"host", "changes or controls this machine", "a person must do that, outside Daubert"},
	"disk":        {"host", "can change disks or mounts", "read images in place with mmls, fls, icat or tsk_recover"},
	"privilege":   {"privilege", "changes the user or the confinement", "drop it: the evidence is readable as it is"},
	"environment": {"environment", "prints the environment or other processes, which may hold keys", "echo the one variable that you need"},
	"launcher":    {"launcher", "runs commands that cannot be judged", "write the commands out, with a for loop or find -exec"},
	"interactive": {"launcher", "is interactive, and can write files and start programs", "use cat, head, grep or sed"},
	"interpreter": {"interpreter", "runs code that cannot be judged",
		"use jq, awk, sed or a forensic tool; a policy can name the interpreter under ask or allowed_binaries"},
}

// invocation is one call while it is being analysed.
type invocation struct {
	*analyzer
	*usage
	index     int // in Calls
	name, dir string
}

func (a *analyzer) unknownProgram(word string) {
	a.hazard("unresolved", "the program "+word+" cannot be known beforehand", "write the program's name out")
}

func (a *analyzer) call(argv []string, dir string) {
	type key struct{ dir, argv string }
	a.nesting++
	defer func() { a.nesting-- }()
	if len(argv) == 0 || !a.spend(0) || !a.isNew(key{dir, strings.Join(argv, "\x00")}) {
		return
	}
	if isMarked(argv[0]) || strings.Contains(argv[0], "/") && !filepath.IsAbs(argv[0]) && isUnknown(dir) {
		a.unknownProgram(argv[0])
		return
	}
	t := lookup(argv[0])
	call := Call{Program: Name(argv[0]), Described: t != nil}
	if filepath.IsAbs(argv[0]) {
		call.Path = argv[0]
	} else if strings.Contains(argv[0], "/") {
		call.Path = dir + "/" + argv[0]
	}
	for _, arg := range argv {
		call.Argv = append(call.Argv, shown(arg))
	}
	if t == nil {
		t = a.undescribed()
	}
	a.Calls = append(a.Calls, call)
	in := &invocation{analyzer: a, index: len(a.Calls) - 1, name: filepath.Base(argv[0]), dir: dir}
	in.analyse(t, argv[1:])
}

// undescribed stands in for a program that the table does not have: every argument may be read.
func (a *analyzer) undescribed() *tool {
	t := &tool{Style: "unknown", Harmless: "all", flags: map[string]role{}}
	for _, name := range a.OutputFlags {
		t.flags[name] = roleWrite
	}
	return t
}

func (in *invocation) record() *Call { return &in.Calls[in.index] }

func (in *invocation) refuse(kind string) {
	h := refusals[kind]
	h.Cause, h.Hint = in.name+" "+h.Cause, cmp.Or(in.tool.Hint, h.Hint)
	in.record().Refusal = &h
}

func (in *invocation) analyse(t *tool, args []string) {
	in.usage = t.parse(args)
	if t.Refuse != "" {
		in.refuse(t.Refuse)
	}
	switch t.Language {
	case "find":
		in.find(args)
		return
	case "interpreter":
		in.interpreter(args)
		return
	}
	for _, f := range in.flags {
		in.record().Flags = append(in.record().Flags, shown(f.name))
		if f.role == "" && t.Refuse == "" && !t.isHarmless(f.name) && !in.asksForHelp(args) {
			in.record().UnknownFlags = append(in.record().UnknownFlags, shown(f.name))
		}
	}
	if t.Style == "unknown" { // it may not cluster its flags, so -enc is a flag as well as -e
		for _, arg := range args {
			if name, _, _ := strings.Cut(arg, "="); len(name) > 2 && name[0] == '-' && name[1] != '-' {
				in.record().Flags = append(in.record().Flags, shown(name))
			}
		}
	}
	roles := in.roles()
	if at := slices.Index(roles, roleCommand); at >= 0 {
		in.checkKnown(args[:len(args)-len(roles)+at], nil)
	} else if t.Language != "shell" {
		in.checkKnown(args, roles)
	}
	in.checkUsage(args)
	in.useFlags()
	if t.Language == "sqlite" {
		in.sqlite()
		return
	}
	if t.Language == "shell" {
		in.shell()
		return
	}
	in.useOperands(roles)
	in.embedded()
}

// checkKnown lets an unknown argument pass if it is judged later, or if it can do no more than read inside the sandbox.
func (in *invocation) checkKnown(args []string, roles []role) {
	for i, arg := range args {
		switch {
		case strings.Contains(arg, never):
			onlyRead := i > in.loose && !slices.ContainsFunc(roles, role.changes) && in.tool.Language == ""
			harmless := in.record().Described && (in.tool.isInert() || onlyRead)
			if !harmless || !in.Rechecked {
				in.unresolved("an argument of "+in.name, false)
			}
		case strings.Contains(arg, later):
			in.unresolved("an argument of "+in.name, true)
		}
	}
}

func (in *invocation) checkUsage(args []string) {
	t := in.tool
	if t.forbid != nil {
		if at := slices.IndexFunc(args, t.forbid.MatchString); at >= 0 {
			in.hazard("unsafe-argument", in.name+" would take "+words.Clip(args[at], 80)+" as code, a remote place or a file to change",
				cmp.Or(t.Hint, "leave it out"))
		}
	}
	for _, f := range in.flags {
		if given := f.name + "=" + f.value; t.writes != nil && t.writes.MatchString(given) {
			in.use(t.writes.FindStringSubmatch(given)[1], Write)
		}
	}
	if in.asksForHelp(args) || slices.ContainsFunc(args, isUnknown) {
		return
	}
	if t.Needs != "" && !in.has(t.Needs) {
		in.hazard("missing-flag", in.name+" needs "+strings.Fields(t.Needs)[0], t.Hint)
	}
	if t.NeedsUnconfined != "" && !in.Rechecked && !in.has(t.NeedsUnconfined) {
		name := strings.Fields(t.NeedsUnconfined)[0]
		in.hazard("network", in.name+" may reach the network without "+name, "add "+name+", or use `daubert run`")
	}
	if (in.mode.Here || t.Here && in.mode.Operands == "") && !in.hasRole(roleInto) {
		hint := "it writes in the current folder: run it from the work folder, with the input's full path"
		in.touch(Access{Program: in.name, Path: ".", Mode: Write, Hint: hint}, in.dir)
	}
}

func (in *invocation) asksForHelp(args []string) bool {
	return len(args) == 1 && slices.Contains([]string{"--help", "--version", "-h", "-v", "-V"}, args[0])
}

func (in *invocation) use(path string, mode Mode) {
	if path == "-" && (mode == Read || mode == Write && in.tool.Dash) {
		return // standard input or output
	}
	access := Access{Program: in.name, Path: path, Mode: mode, Disks: in.tool.Disks, Hint: in.tool.WriteHint}
	in.touch(access, in.dir)
	if rest, found := strings.CutPrefix(path, "file://"); found { // a name to some tools, and a URL to others
		access.Path = rest
		in.touch(access, in.dir)
	}
}

func (in *invocation) useAs(role role, value string) {
	switch role {
	case "", roleRead, rolePairRead, roleScriptFile:
		in.use(value, Read)
	case roleList:
		in.use(value, List)
	case roleWrite, roleInto:
		in.use(value, Write)
	case roleRemove:
		in.use(value, Remove)
	case roleTarget:
		in.use(value, Write)
		in.useInFolder(value)
	case roleRuns:
		in.hazard("unsafe-argument", in.name+" would run "+words.Clip(value, 80)+" as code", in.tool.Hint)
	case roleScript:
		in.record().Scripts = append(in.record().Scripts, value)
	}
}

// useInFolder notes the names that cp or mv would make in its target, which may be links or protected.
func (in *invocation) useInFolder(folder string) {
	if isUnknown(folder) || !isFolder(folder, in.dir) {
		return
	}
	for _, operand := range in.operands {
		if name := filepath.Base(operand); operand != folder && name != ".." && !isUnknown(name) {
			in.use(folder+"/"+name, Write)
		}
	}
}

func (in *invocation) useFlags() {
	startsCommand := in.tool.Refuse == "" && (strings.Contains(in.tool.Operands, string(roleCommand)) || in.tool.Language == "shell")
	for _, f := range in.flags {
		what, hint := in.name+" "+f.name, cmp.Or(in.tool.Hint, "leave "+f.name+" out")
		switch {
		case f.role == roleRuns, f.role == roleScriptFile && in.tool.Language != "" && in.tool.Language != "jq",
			f.role == roleName && strings.Contains(f.value, "/"):
			in.hazard("unsafe-flag", what+" runs code or takes options that cannot be judged", hint)
		case f.role == roleUnclear:
			in.hazard("unsafe-flag", "the value of "+what+" looks like another flag", "join the flag and its value into one word")
		case f.role == roleAlters:
			in.hazard("unsafe-flag", what+" can change files or settings outside the work folder", hint)
		case f.role == roleNetwork:
			in.hazard("network", what+" reaches the network", cmp.Or(in.tool.Hint, hintNetwork))
		case f.role == roleChdir && filepath.IsAbs(f.value):
			in.dir = f.value
		case f.role == roleChdir:
			in.dir += "/" + f.value
		case f.role == "" && startsCommand && f.name != "--help" && f.name != "--version":
			in.hazard("unsafe-flag", what+" is not known, so the command that it starts cannot be told", "leave "+f.name+" out")
		default:
			in.useAs(f.role, f.value)
		}
	}
}

func (in *invocation) useOperands(roles []role) {
	for i, role := range roles {
		if role == roleCommand {
			in.wrapped(in.operands[i:])
			return
		}
		in.useAs(role, in.operands[i])
	}
	if in.tool.Language == "env" && !in.has("--help --version") {
		in.refuse("environment")
	}
	if in.mode.Searches && !slices.Contains(roles, roleRead) {
		in.use(".", Read)
	}
}
