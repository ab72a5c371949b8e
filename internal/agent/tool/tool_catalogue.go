package tool

import (
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/guard/external/catalogue"
)

type catalogueInput struct {
	Text string `json:"text,omitempty" jsonschema:"A command's name for its notes, or a topic such as memory"`
	Paging
}

type catalogueItem struct {
	Name      string `json:"name" jsonschema:"A command or, in its notes, a flag, example, caveat or corroborate"`
	Installed *bool  `json:"installed,omitempty"`
	Text      string `json:"text" voice:"own"`
}

var _ = register(Tool{
	Name:        "tool_catalogue",
	Description: "Notes on outside forensic commands, for what the typed tools cannot do, and whether each is installed.",
}, toolCatalogue)

func toolCatalogue(_ context.Context, c *Call, in catalogueInput) (*Page[catalogueItem], error) {
	var items []catalogueItem
	describe := func(t catalogue.Tool) {
		items = append(items, catalogueItem{t.Name, &t.Installed, strings.TrimSuffix(t.Category+": "+t.Purpose, ": ")})
	}
	t, isName := catalogue.Find(strings.TrimSpace(in.Text))
	if !isName {
		all := slices.DeleteFunc(catalogue.All(), func(t catalogue.Tool) bool {
			return slices.ContainsFunc(strings.Fields(in.Text), func(word string) bool { return !t.Mentions(word) })
		})
		for _, installed := range []bool{true, false} {
			for _, t := range all {
				if t.Installed == installed {
					describe(t)
				}
			}
		}
		return pageOf(c, in.Paging, items), nil
	}
	describe(t)
	note := func(name string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				items = append(items, catalogueItem{Name: name, Text: text})
			}
		}
	}
	note("example", t.Example)
	note("caveat", t.Caveats...)
	note("corroborate", t.Corroborate...)
	for _, flag := range t.Flags {
		note(flag.Flag, flag.Meaning)
	}
	return pageOf(c, in.Paging, items), nil
}
