package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// module is one file of Rego.
type module struct{ name, text string }

// foldFlag ignores the case of a long flag. A short one keeps it: -E is not -e.
func foldFlag(flag string) string {
	if len(flag) > 2 {
		return strings.ToLower(flag)
	}
	return flag
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func regoSet(items []string, each func(string) string) string {
	var members []string
	for _, item := range items {
		if item = each(item); item != "" {
			members = append(members, quote(item))
		}
	}
	if len(members) == 0 {
		return "set()"
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func regoFlagsByTool(flags map[string][]string) string {
	var members []string
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		members = append(members, quote(name)+": "+regoSet(flags[name], foldFlag))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// place expands ~ and variables in a path of the policy, and resolves its links. It is empty if one of them is not set.
func place(path, home string) string {
	unset := false
	if path == "~" || strings.HasPrefix(path, "~/") {
		path, unset = home+path[1:], home == ""
	}
	path = os.Expand(path, func(name string) string {
		unset = unset || os.Getenv(name) == ""
		return os.Getenv(name)
	})
	if unset {
		return ""
	}
	return resolver{}.resolve(path, true)
}

// rego writes the settings as the module that the built-in rules read. The tool table has the last word on stockFlags.
func (s *settings) rego(home string, stockFlags []string) string {
	same := func(text string) string { return text }
	folder := func(path string) string {
		if path = place(path, home); path == "" {
			return ""
		}
		return strings.TrimSuffix(path, "/") + "/"
	}
	named := slices.Clone(s.AllowedBinaries)
	var asks []string
	for _, rule := range s.Ask {
		if len(rule.Flags) == 0 {
			named = append(named, rule.Programs...)
		}
		ask := fmt.Sprintf(`{"programs": %s, "flags": %s, "reason": %s}`,
			regoSet(rule.Programs, same), regoSet(rule.Flags, foldFlag), quote(rule.Reason))
		asks = append(asks, ask)
	}
	var variables []string
	for _, name := range s.DeniedVariables {
		variables = append(variables, strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*"))
	}
	added, all := s.DangerousFlags[len(stockFlags):], s.DangerousFlags
	if s.AllowEverything {
		all = added
	}
	var text strings.Builder
	text.WriteString("# Compiled from the YAML policy.\npackage daubert.settings\n")
	for _, rule := range [][2]string{
		{"allow_everything", fmt.Sprint(s.AllowEverything)},
		{"named_programs", regoSet(named, same)},
		{"ask", "[" + strings.Join(asks, ", ") + "]"},
		{"denied_binaries", regoSet(s.DeniedBinaries, same)},
		{"dangerous_flags", fmt.Sprintf("{true: %s, false: %s} # by whether the tool table describes the program",
			regoSet(added, foldFlag), regoSet(all, foldFlag))},
		{"tool_allowed_flags", regoFlagsByTool(s.ToolAllowedFlags)},
		{"tool_blocked_flags", regoFlagsByTool(s.ToolBlockedFlags)},
		{"shell_metacharacters", regoSet(s.ShellMetacharacters, same)},
		{"awk_program_tools", regoSet(s.AwkProgramTools, same)},
		{"awk_danger_regex", quote(s.AwkDangerRegex)},
		{"blocked_input_dirs", regoSet(s.BlockedInputDirs, folder)},
		{"blocked_input_exceptions", regoSet(s.BlockedInputExceptions, folder)},
		{"unchangeable", fmt.Sprintf(`{"write": %s, "remove": %s}`,
			regoSet(s.BlockedOutputDirs, folder), regoSet(slices.Concat(s.BlockedOutputDirs, s.ProtectedRmDirs), folder))},
		{"program_dirs", regoSet(s.ProgramDirs, folder)},
		{"denied_variables", quote("^(" + strings.Join(variables, "|") + ")$")},
	} {
		fmt.Fprintf(&text, "\n%s := %s\n", rule[0], rule[1])
	}
	return text.String()
}

// capabilities leaves out each built-in that reaches beyond its arguments: the network, files, the clock, chance and the process.
func capabilities() *ast.Capabilities {
	c := &ast.Capabilities{AllowNet: []string{}, Features: []string{ast.FeatureRegoV1}}
	for _, builtin := range ast.Builtins {
		family, _, _ := strings.Cut(builtin.Name, ".")
		outward := slices.Contains([]string{"http", "opa", "rego", "io", "providers", "crypto", "graphql", "print", "trace"}, family) ||
			strings.Contains(builtin.Name, "schema") || builtin.Name == "net.lookup_ip_addr"
		if !outward && !builtin.Nondeterministic {
			c.Builtins = append(c.Builtins, builtin)
		}
	}
	return c
}

// compile checks the modules together. Those after the first two are the user's.
func compile(modules []module) (*ast.Compiler, error) {
	allowed := capabilities()
	parsed := map[string]*ast.Module{}
	for i, m := range modules {
		tree, err := ast.ParseModuleWithOpts(m.name, m.text, ast.ParserOptions{Capabilities: allowed, RegoVersion: ast.RegoV1})
		if err != nil {
			return nil, regoError(m.name, err)
		}
		if i >= 2 {
			if err := checkExtra(m.name, tree); err != nil {
				return nil, err
			}
		}
		parsed[m.name] = tree
	}
	compiler := ast.NewCompiler().WithCapabilities(allowed)
	compiler.Compile(parsed)
	if compiler.Failed() {
		return nil, regoError(modules[len(modules)-1].name, compiler.Errors)
	}
	return compiler, nil
}

// checkExtra refuses a module that would be ignored, or that would change the built-in rules.
func checkExtra(name string, tree *ast.Module) error {
	if tree.Package.Path.String() != "data.daubert" {
		return fmt.Errorf("%s:%d: the package must be daubert", name, tree.Package.Location.Row)
	}
	for _, rule := range tree.Rules {
		switch head := rule.Head.Ref()[0].String(); head {
		case "builtin", "settings", "allow":
			return fmt.Errorf("%s:%d: a module cannot define %s; it adds to deny and ask", name, rule.Location.Row, head)
		case "deny", "ask":
			if rule.Head.RuleKind() != ast.MultiValue || len(rule.Head.Ref()) > 1 {
				return fmt.Errorf("%s:%d: write `%s contains \"the reason\" if { ... }`", name, rule.Location.Row, head)
			}
		}
	}
	return nil
}

func regoError(file string, err error) error {
	var list ast.Errors
	if !errors.As(err, &list) {
		return fmt.Errorf("%s:1: %w", file, err)
	}
	var faults []error
	for _, e := range list {
		line := 1
		if e.Location != nil {
			file, line = e.Location.File, max(e.Location.Row, 1)
		}
		faults = append(faults, fmt.Errorf("%s:%d: %s", file, line, e.Message))
	}
	return errors.Join(faults...)
}
