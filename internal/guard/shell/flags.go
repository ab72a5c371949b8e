package shell

import (
	"cmp"
	"slices"
	"strings"
)

type flag struct {
	name, value string
	role        role // empty if the table does not know the flag
}

// usage is one command line, taken apart as its tool would.
type usage struct {
	tool, mode *tool
	flags      []flag
	operands   []string
	// loose counts the arguments before "--": only those can be flags.
	loose int
}

func (t *tool) parse(args []string) *usage {
	u := &usage{tool: t, mode: t, loose: len(args)}
	all := args
	if t.Style == "tar" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args = t.unbundle(args)
	}
	// A wrapper's own flags end where its command begins.
	ordered := strings.Contains(t.Operands, string(roleCommand)) || t.Style == "ordered"
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case t.Style == "plain":
			u.operands = append(u.operands, arg)
		case arg == "--":
			u.loose = max(len(all)-len(args)-1, 0)
			u.operands, args = append(u.operands, args...), nil
		case t.Style == "keys" && strings.Contains(arg, "="):
			key, value, _ := strings.Cut(arg, "=")
			u.flags = append(u.flags, flag{key, value, cmp.Or(t.flags[key], roleText)})
		case t.Style == "slashes" && t.flags[arg] != "":
			args = u.take(flag{name: arg, role: t.flags[arg]}, args)
		case len(arg) < 2 || arg[0] != '-':
			u.operands = append(u.operands, arg)
			if ordered {
				u.operands, args = append(u.operands, args...), nil
			}
		case t.Style == "attached":
			u.attached(arg)
		case t.Style == "words" || t.Style == "exact" || strings.HasPrefix(arg, "--"):
			args = u.long(arg, args)
		default:
			args = u.cluster(arg, args)
		}
	}
	for _, mode := range t.Modes {
		if u.has(mode.When) || mode.matching != nil && slices.ContainsFunc(all, mode.matching.MatchString) {
			u.mode = mode
			break
		}
	}
	for i, f := range u.flags {
		if u.mode != t {
			u.flags[i].role = cmp.Or(u.mode.flags[t.spelling(f.name)], f.role)
		}
	}
	return u
}

// unbundle rewrites `tar xfC A B` as `tar -x -f A -C B`.
func (t *tool) unbundle(args []string) (plain []string) {
	rest := args[1:]
	for _, letter := range args[0] {
		name := "-" + string(letter)
		plain = append(plain, name)
		if t.flags[name].values() > 0 && len(rest) > 0 {
			plain, rest = append(plain, rest[0]), rest[1:]
		}
	}
	return append(plain, rest...)
}

// take adds a flag with the values that follow it, and returns the arguments that are left.
func (u *usage) take(f flag, args []string) []string {
	count := min(f.role.values(), len(args))
	// A value that looks like a flag may be one, since some tools make their values optional.
	// That reading is safe unless it would take the place of the tool's default output.
	if count == 1 && f.role == roleText {
		name, _, _ := strings.Cut(args[0], "=")
		if next := u.tool.flags[u.tool.spelling(name)]; next == roleInto || next == roleTarget {
			f.role = roleUnclear
		} else if next.changes() || next.isRefused() {
			count = 0
		}
	}
	if count > 0 {
		f.value = args[count-1]
	}
	u.flags = append(u.flags, f)
	return args[count:]
}

func (u *usage) long(arg string, args []string) []string {
	t := u.tool
	name, value, joined := strings.Cut(arg, "=")
	if before, after, found := strings.Cut(arg, ":"); t.Style == "words" && found && t.flags[t.spelling(before)].values() > 0 {
		name, value, joined = before, after, true
	}
	role := t.flags[t.spelling(name)]
	if role == "" && t.Style != "words" {
		name, role = t.complete(name)
	}
	if joined {
		u.flags = append(u.flags, flag{name, value, role})
		return args
	}
	return u.take(flag{name: name, role: role}, args)
}

// complete writes an abbreviated flag out. Of several candidates it takes one that does harm.
func (t *tool) complete(prefix string) (string, role) {
	name, found := prefix, role("")
	for _, candidate := range t.names {
		role := t.flags[candidate]
		abbreviates := len(prefix) > 2 && strings.HasPrefix(candidate, prefix)
		if abbreviates && (found == "" || role.changes() || role.isRefused()) {
			name, found = candidate, role
		}
	}
	return name, found
}

func (u *usage) cluster(arg string, args []string) []string {
	if role := u.tool.flags[arg]; role != "" {
		return u.take(flag{name: arg, role: role}, args)
	}
	for i := 1; i < len(arg); i++ {
		name, rest := "-"+arg[i:i+1], arg[i+1:]
		role := u.tool.flags[name]
		if rest == "" {
			return u.take(flag{name: name, role: role}, args)
		}
		if role != "" && role != roleSwitch {
			u.flags = append(u.flags, flag{name, rest, role})
			if role.changes() && rest[0] == '=' { // Python's argparse drops the sign, and getopt keeps it
				u.flags = append(u.flags, flag{name, rest[1:], role})
			}
			break
		}
		u.flags = append(u.flags, flag{name: name, role: role})
	}
	return args
}

// attached reads a flag of 7-Zip's kind, whose value follows its name directly.
func (u *usage) attached(arg string) {
	f := flag{name: arg}
	for _, name := range u.tool.names { // sorted, so the longest match comes last
		if len(arg) >= len(name) && strings.EqualFold(arg[:len(name)], name) {
			f = flag{name, arg[len(name):], u.tool.flags[name]}
		}
	}
	u.flags = append(u.flags, f)
}

// has reports whether one of the listed flags is given, or one of the listed words is the first operand.
func (u *usage) has(list string) bool {
	for want := range strings.FieldsSeq(list) {
		if len(u.operands) > 0 && want[0] != '-' && strings.EqualFold(u.operands[0], want) ||
			slices.ContainsFunc(u.flags, func(f flag) bool { return u.tool.spelling(f.name) == u.tool.spelling(want) }) {
			return true
		}
	}
	return false
}

func (u *usage) hasRole(roles ...role) bool {
	return slices.ContainsFunc(u.flags, func(f flag) bool { return slices.Contains(roles, f.role) })
}

// roles gives each operand's meaning. The role that ends in "...", or else the last, repeats.
func (u *usage) roles() []role {
	pattern := strings.Fields(cmp.Or(u.mode.Operands, u.tool.Operands, string(roleRead)))
	if len(pattern) > 1 {
		pattern = slices.DeleteFunc(pattern, func(r string) bool {
			return role(r) == roleScript && u.hasRole(roleScript, roleScriptFile) || role(r) == roleTarget && u.hasRole(roleTarget)
		})
	}
	repeats := slices.IndexFunc(pattern, func(r string) bool { return strings.HasSuffix(r, "...") })
	if repeats < 0 {
		repeats = len(pattern) - 1
	}
	roles := make([]role, len(u.operands))
	for i := range roles {
		at := i
		if i >= repeats {
			at = max(repeats, len(pattern)-(len(roles)-i))
		}
		roles[i] = role(strings.TrimSuffix(pattern[at], "..."))
	}
	return roles
}
