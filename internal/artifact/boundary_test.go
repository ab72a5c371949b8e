package artifact

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// knowWindows lists the code that reads, maps or writes Windows' events. All other code reads the event package's.
var knowWindows = []string{
	"internal/artifact/", "internal/format/", "internal/testkit/", "internal/app/demo/", "benchmarks/",
	"internal/detect/sigma/logsource.go", "internal/detect/sigma/mappings.go", "internal/detect/sigma/translations.go",
	"internal/detect/targets.go", "internal/detect/linux_targets.go",
	// Their help gives examples of filters.
	"internal/agent/tool/search.go", "internal/app/cli/selection.go",
}

// windowsWords matches a text that holds one of the declared ids, providers or fields.
// Short and round ids, the year of Go's date layouts, and fields such as Name or Path cannot be told from ordinary numbers and words.
func windowsWords() *regexp.Regexp {
	fields := slices.Concat(Event.Summary, []string{EventIDField, "EventRecordID", "Provider_Name"})
	var words []string
	for _, w := range windowsEvents {
		for _, id := range w.ids {
			if id > 1000 && id != 1024 && id != 2006 && id%1000 != 0 {
				words = append(words, strconv.Itoa(id))
			}
		}
		for _, b := range w.Fields {
			fields = append(fields, b.Origins...)
		}
	}
	for _, field := range fields {
		if regexp.MustCompile(`^[A-Z]\w*[a-z]_?[A-Z]`).MatchString(field) {
			words = append(words, field)
		}
	}
	return regexp.MustCompile(`\b(` + strings.Join(words, "|") + `)\b|^(Image|Channel|Hashes|Security)$|` + windowsPrefix)
}

func TestOnlyArtifactsNameWindowsEvents(t *testing.T) {
	root, words, read := os.DirFS("../.."), windowsWords(), 0
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		allowed := slices.ContainsFunc(knowWindows, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
		if err != nil || allowed || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, "../../"+path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		read++
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value)
				if word := words.FindString(text); word != "" {
					t.Errorf("%s:%d names %s; declare an event beside its artifact, and read that", path, positions.Position(node.Pos()).Line, word)
				}
			}
		}
		return nil
	})
	if err != nil || read == 0 {
		t.Fatalf("read %d files: %v", read, err)
	}
}
