// Package catalogue describes outside forensic commands. It permits nothing: the policy does that.
package catalogue

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// generate.py makes the manifest.
//
//go:embed manifest.tsv notes/*.yaml
var files embed.FS

// Tool is one command.
type Tool struct {
	Name     string   `json:"name"`
	Aliases  []string `json:"aliases,omitempty"`
	Package  string   `json:"package"`
	Category string   `json:"category"`
	// SIFT means that the manifest of a SIFT workstation lists it.
	SIFT      bool   `json:"sift" yaml:"-"`
	Installed bool   `json:"installed" yaml:"-"`
	Path      string `json:"path,omitempty" yaml:"-"`

	Purpose     string   `json:"purpose,omitempty"`
	Example     string   `json:"example,omitempty"`
	Flags       Flags    `json:"flags,omitempty"`
	Caveats     []string `json:"caveats,omitempty"`
	Corroborate []string `json:"corroborate,omitempty"`
	// Help is the argument at which Debian's build prints its flags. The tests check Flags against that.
	Help string `json:"-"`
}

// Flag is one option and what it does.
type Flag struct {
	Flag    string `json:"flag"`
	Meaning string `json:"meaning"`
}

// Flags are in the order in which the notes give them.
type Flags []Flag

// UnmarshalYAML reads a mapping and keeps its order.
func (f *Flags) UnmarshalYAML(node *yaml.Node) error {
	for pair := range slices.Chunk(node.Content, 2) {
		*f = append(*f, Flag{pair[0].Value, pair[1].Value})
	}
	return nil
}

var known = sync.OnceValue(func() []Tool {
	byName := map[string]*Tool{}
	manifest, _ := files.ReadFile("manifest.tsv")
	for line := range strings.Lines(string(manifest)) {
		row := strings.Split(strings.TrimSpace(line), "\t")
		if strings.HasPrefix(line, "#") {
			continue
		}
		// Some tools are installed twice, in mixed and in lower case.
		if twin := byName[strings.ToLower(row[0])]; twin != nil {
			twin.Aliases = append(twin.Aliases, row[0])
		} else {
			byName[strings.ToLower(row[0])] = &Tool{Name: row[0], Package: row[1], Category: row[2], SIFT: true}
		}
	}
	for _, note := range notes() {
		if listed := byName[strings.ToLower(note.Name)]; listed != nil {
			note.Package, note.SIFT = listed.Package, true
			note.Category = cmp.Or(note.Category, listed.Category)
			note.Aliases = append(note.Aliases, listed.Aliases...)
		}
		byName[strings.ToLower(note.Name)] = &note
	}
	var tools []Tool
	for _, tool := range byName {
		tools = append(tools, *tool)
	}
	slices.SortFunc(tools, func(a, b Tool) int {
		return cmp.Or(cmp.Compare(a.Category, b.Category), cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
	})
	return tools
})

func notes() (all []Tool) {
	entries, _ := files.ReadDir("notes")
	for _, entry := range entries {
		file, _ := files.Open("notes/" + entry.Name())
		decoder := yaml.NewDecoder(file)
		decoder.KnownFields(true)
		var some []Tool
		if err := decoder.Decode(&some); err != nil {
			panic(fmt.Errorf("%s: %w", entry.Name(), err)) // built in, and read by the tests
		}
		all = append(all, some...)
	}
	return all
}

// All gives every tool, by category and name, and says which are on the PATH. It runs none of them.
func All() []Tool {
	tools := slices.Clone(known())
	for i := range tools {
		tools[i].locate()
	}
	return tools
}

// Find gives the tool with this name or alias, in any letter case and with or without a script's extension.
func Find(name string) (Tool, bool) {
	for _, same := range []func(string) bool{
		func(other string) bool { return strings.EqualFold(other, name) },
		func(other string) bool { return strings.EqualFold(stem(other), stem(name)) },
	} {
		for _, tool := range known() {
			if slices.ContainsFunc(tool.names(), same) {
				tool.locate()
				return tool, true
			}
		}
	}
	return Tool{}, false
}

// Mentions reports whether the tool's names, package, category or purpose hold word.
func (t Tool) Mentions(word string) bool {
	text := strings.Join(append(t.names(), t.Package, t.Category, t.Purpose), "\n")
	return strings.Contains(strings.ToLower(text), strings.ToLower(word))
}

func stem(name string) string {
	if extension := filepath.Ext(name); slices.Contains([]string{".py", ".pl", ".exe"}, strings.ToLower(extension)) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

func (t Tool) names() []string { return append([]string{t.Name}, t.Aliases...) }

func (t *Tool) locate() {
	for _, name := range t.names() {
		if runtime.GOOS == "windows" && stem(name) == name {
			name += ".exe"
		}
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			path := filepath.Join(folder, name)
			info, err := os.Stat(path)
			runnable := err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
			if runnable && filepath.IsAbs(folder) { // a relative folder could be one of evidence
				t.Installed, t.Path = true, path
				return
			}
		}
	}
}
