package policy

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/daubert-dfir/daubert/internal/guard/shell"
)

// settings is a YAML policy. The keys without a comment are those of a Valhuntir or agentcontainers security.yaml.
type settings struct {
	// AllowEverything turns the standard rules off, and leaves the sandbox as the only guard.
	AllowEverything bool `yaml:"allow_everything,omitempty"`
	// AllowedBinaries run although the tool table lacks or refuses them.
	AllowedBinaries []string `yaml:"allowed_binaries,omitempty,flow"`
	// Ask selects the calls that wait for a person.
	Ask []askRule `yaml:"ask,omitempty"`

	DeniedBinaries         []string            `yaml:"denied_binaries,omitempty,flow"`
	DangerousFlags         []string            `yaml:"dangerous_flags,omitempty,flow"`
	ToolAllowedFlags       map[string][]string `yaml:"tool_allowed_flags,omitempty"`
	ToolBlockedFlags       map[string][]string `yaml:"tool_blocked_flags,omitempty"`
	OutputFlags            []string            `yaml:"output_flags,omitempty,flow"`
	ShellMetacharacters    []string            `yaml:"shell_metacharacters,omitempty,flow"`
	AwkProgramTools        []string            `yaml:"awk_program_tools,flow"`
	AwkDangerRegex         string              `yaml:"awk_danger_regex,omitempty"`
	BlockedInputDirs       []string            `yaml:"blocked_input_dirs"`
	BlockedInputExceptions []string            `yaml:"blocked_input_exceptions"`
	BlockedOutputDirs      []string            `yaml:"blocked_output_dirs,omitempty"`
	ProtectedRmDirs        []string            `yaml:"protected_rm_dirs,omitempty"`

	// SecretPaths may be neither read nor changed.
	SecretPaths []string `yaml:"secret_paths,omitempty"`
	// ProgramDirs hold the programs that may be named by a path.
	ProgramDirs []string `yaml:"program_dirs,omitempty"`
	// DeniedVariables may not be assigned. A star matches any text.
	DeniedVariables []string `yaml:"denied_variables,omitempty,flow"`
	// Rego names further modules, and Tests the examples for `daubert policy test`.
	Rego  []string  `yaml:"rego,omitempty"`
	Tests []Example `yaml:"-"`
}

type askRule struct {
	Programs []string `yaml:"programs,omitempty,flow"`
	Flags    []string `yaml:"flags,omitempty,flow"`
	Reason   string   `yaml:"reason,omitempty"`
}

// Example is a command with the verdict that a policy's author expects.
type Example struct {
	Command string `json:"command"`
	Want    string `json:"want"`
	Line    int    `json:"line"`
}

// reader turns YAML nodes into settings, and keeps every fault with its line.
type reader struct {
	file   string
	faults []error
}

func (r *reader) fault(node *yaml.Node, format string, args ...any) {
	r.faults = append(r.faults, fmt.Errorf("%s:%d: %s", r.file, node.Line, fmt.Sprintf(format, args...)))
}

// read adds a policy file to the settings.
func (s *settings) read(file, text string) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	r := &reader{file: file}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return errors.Join(r.faults...)
		} else if err != nil {
			return syntaxError(file, text, err)
		}
		r.keys(document.Content[0], s.fields(r))
	}
}

// syntaxError puts the file and the line first. The YAML library leaves the line out if it is the first, or if a character is at fault.
func syntaxError(file, text string, err error) error {
	var line string
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, found := strings.CutPrefix(message, "line "); found {
		line, message, _ = strings.Cut(rest, ": ")
	} else {
		lines := strings.SplitAfter(text, "\n")
		at, _ := slices.BinarySearchFunc(prefixLengths(lines), true, func(length int, _ bool) int {
			if partial := yaml.Unmarshal([]byte(text[:length]), new(yaml.Node)); partial != nil && partial.Error() == err.Error() {
				return 1
			}
			return -1
		})
		line = fmt.Sprint(min(at+1, len(lines)))
	}
	return fmt.Errorf("%s:%s: not valid YAML: %s", file, line, message)
}

func prefixLengths(lines []string) (lengths []int) {
	total := 0
	for _, line := range lines {
		total += len(line)
		lengths = append(lengths, total)
	}
	return lengths
}

type fields map[string]func(*yaml.Node)

func (s *settings) fields(r *reader) fields {
	add := func(list *[]string, check func(string) (string, error)) func(*yaml.Node) {
		return func(node *yaml.Node) {
			for _, item := range r.list(node, check) {
				if !slices.Contains(*list, item) {
					*list = append(*list, item)
				}
			}
		}
	}
	replace := func(list *[]string, check func(string) (string, error)) func(*yaml.Node) {
		return func(node *yaml.Node) { *list = r.list(node, check) }
	}
	return fields{
		"allow_everything": func(node *yaml.Node) {
			if node.Decode(&s.AllowEverything) != nil {
				r.fault(node, "allow_everything must be true or false")
			}
		},
		"allowed_binaries":         add(&s.AllowedBinaries, programName),
		"ask":                      func(node *yaml.Node) { s.Ask = append(s.Ask, r.askRules(node)...) },
		"denied_binaries":          add(&s.DeniedBinaries, programName),
		"dangerous_flags":          add(&s.DangerousFlags, flagName),
		"tool_allowed_flags":       func(node *yaml.Node) { r.flagsByTool(node, &s.ToolAllowedFlags) },
		"tool_blocked_flags":       func(node *yaml.Node) { r.flagsByTool(node, &s.ToolBlockedFlags) },
		"output_flags":             add(&s.OutputFlags, flagName),
		"shell_metacharacters":     replace(&s.ShellMetacharacters, anyText),
		"awk_program_tools":        replace(&s.AwkProgramTools, programName),
		"awk_danger_regex":         func(node *yaml.Node) { s.AwkDangerRegex = r.text(node, pattern) },
		"blocked_input_dirs":       replace(&s.BlockedInputDirs, folderName),
		"blocked_input_exceptions": replace(&s.BlockedInputExceptions, folderName),
		"blocked_output_dirs":      replace(&s.BlockedOutputDirs, folderName),
		"protected_rm_dirs":        replace(&s.ProtectedRmDirs, folderName),
		"secret_paths":             add(&s.SecretPaths, folderName),
		"program_dirs":             add(&s.ProgramDirs, folderName),
		"denied_variables":         add(&s.DeniedVariables, anyText),
		"rego":                     add(&s.Rego, r.module),
		"tests":                    func(node *yaml.Node) { s.Tests = append(s.Tests, r.examples(node)...) },
	}
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (r *reader) pairs(node *yaml.Node, visit func(key, value *yaml.Node)) {
	if isNull(node) {
		return
	}
	if node.Kind != yaml.MappingNode {
		r.fault(node, "expected keys with values, as in `name: [a, b]`")
		return
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		visit(node.Content[i], resolveAlias(node.Content[i+1]))
	}
}

// keys refuses an unknown key, since a misspelt rule would otherwise protect nothing.
func (r *reader) keys(node *yaml.Node, known fields) {
	seen := map[string]int{}
	r.pairs(node, func(key, value *yaml.Node) {
		name := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(key.Value)))
		switch {
		case seen[name] > 0:
			r.fault(key, "%s is already set on line %d", name, seen[name])
		case known[name] != nil:
			if !isNull(value) {
				known[name](value)
			}
		case name != "version" && name != "name" && name != "description":
			nearest := slices.MinFunc(slices.Sorted(maps.Keys(known)), func(a, b string) int {
				return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
			})
			r.fault(key, "unknown key %q; the nearest known one is %s", key.Value, nearest)
		}
		seen[name] = key.Line
	})
}

// items gives the members of a list. One value alone is a list of one.
func items(node *yaml.Node) (list []*yaml.Node) {
	members := node.Content
	if node.Kind != yaml.SequenceNode {
		members = []*yaml.Node{node}
	}
	for _, member := range members {
		if member = resolveAlias(member); !isNull(member) {
			list = append(list, member)
		}
	}
	return list
}

func (r *reader) text(node *yaml.Node, check func(string) (string, error)) string {
	if node.Kind != yaml.ScalarNode {
		r.fault(node, "expected one value; put it in quotes if it holds a colon or starts with a bracket or a dash")
		return ""
	}
	text, err := check(node.Value)
	if err != nil {
		r.fault(node, "%v", err)
	}
	return text
}

func (r *reader) list(node *yaml.Node, check func(string) (string, error)) (list []string) {
	for _, item := range items(node) {
		if text := r.text(item, check); text != "" {
			list = append(list, text)
		}
	}
	return list
}

func (r *reader) flagsByTool(node *yaml.Node, flags *map[string][]string) {
	if *flags == nil {
		*flags = map[string][]string{}
	}
	r.pairs(node, func(key, value *yaml.Node) {
		// Valhuntir's stock file names a tool by its MCP wrapper, run_bulk_extractor.
		name := strings.TrimPrefix(r.text(key, programName), "run_")
		(*flags)[name] = append((*flags)[name], r.list(value, flagName)...)
	})
}

func (r *reader) askRules(node *yaml.Node) (rules []askRule) {
	for _, item := range items(node) {
		rule := askRule{Reason: "the policy asks for a person"}
		programs := func(node *yaml.Node) { rule.Programs = append(rule.Programs, r.list(node, programName)...) }
		if item.Kind == yaml.ScalarNode {
			programs(item)
		} else {
			r.keys(item, fields{
				"programs": programs, "program": programs,
				"flags":  func(node *yaml.Node) { rule.Flags = r.list(node, flagName) },
				"reason": func(node *yaml.Node) { rule.Reason = r.text(node, anyText) },
			})
		}
		if len(rule.Programs)+len(rule.Flags) == 0 {
			r.fault(item, "an ask rule needs programs or flags")
		}
		rules = append(rules, rule)
	}
	return rules
}

func (r *reader) examples(node *yaml.Node) (examples []Example) {
	verdicts := fields{}
	for _, want := range []string{"allow", "deny", "ask"} {
		verdicts[want] = func(node *yaml.Node) {
			for _, item := range items(node) {
				examples = append(examples, Example{r.text(item, anyText), want, item.Line})
			}
		}
	}
	r.keys(node, verdicts)
	return examples
}

func (r *reader) module(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(r.file), name)
	}
	_, err := os.Stat(name)
	return name, err
}

func anyText(text string) (string, error) { return text, nil }

func pattern(text string) (string, error) {
	_, err := regexp.Compile(text)
	return text, err
}

func programName(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" || strings.ContainsAny(text, ",;*?") || len(strings.Fields(text)) > 1 {
		return "", fmt.Errorf("%q is not one program's name; write a list as [a, b]", text)
	}
	return shell.Name(text), nil
}

func flagName(text string) (string, error) {
	text = strings.TrimSpace(text)
	isFlag := strings.IndexAny(text, "-/") == 0 || strings.HasSuffix(text, "=")
	if !isFlag || strings.ContainsAny(text, " ,") {
		return "", fmt.Errorf("%q is not one flag; write a list as [-a, --bb]", text)
	}
	name, _, _ := strings.Cut(text, "=")
	return name, nil
}

func folderName(text string) (string, error) {
	text = strings.TrimSpace(text)
	absolute := strings.IndexAny(text, "/~$") == 0 || filepath.IsAbs(text)
	if !absolute || strings.ContainsAny(text, "*?") || strings.Contains(text, ", ") {
		return "", fmt.Errorf("%q is not one absolute path without wildcards", text)
	}
	return text, nil
}
