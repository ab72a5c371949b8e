package tool

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/daubert-dfir/daubert/internal/base/slice"
)

func keysAtAnyDepth(schema *jsonschema.Schema) (keys []string) {
	if schema == nil {
		return nil
	}
	for key, property := range schema.Properties {
		keys = append(append(keys, key), keysAtAnyDepth(property)...)
	}
	return append(keys, keysAtAnyDepth(schema.Items)...)
}

// Each line of the list is a tool that a release had, its arguments and the keys of its reply. Lines are only ever added to.
func TestReleasedToolsKeepTheirKeys(t *testing.T) {
	list, err := os.ReadFile("testdata/released-tools.list")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		name, released, _ := strings.Cut(line, ":")
		tool := slice.Find(registry, func(tool *Tool) bool { return tool.Name == name })
		if tool == nil {
			t.Errorf("the tool %s is gone", name)
			continue
		}
		arguments, reply, _ := strings.Cut(released, ":")
		for schema, keys := range map[*jsonschema.Schema]string{tool.Input: arguments, tool.Output: reply} {
			kept := keysAtAnyDepth(schema)
			for key := range strings.FieldsSeq(keys) {
				if !slices.Contains(kept, key) {
					t.Errorf("%s has lost %s", name, key)
				}
			}
		}
	}
}
