package artifact

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

const manualHead = `# Artifacts

Every record has a kind. This page says what each kind is, what its time means, which claims it can support and what it does
not prove. ` + "`daubert artifacts [KIND] [--json]`" + ` prints the same. A record leaves out the fields for which it has no value.

The page is made from the declarations in ` + "`internal/artifact`" + `. After changing one, run
` + "`DAUBERT_UPDATE=1 go test ./internal/artifact -run Manual`" + `.

| Kind | Read from | Can prove |
|---|---|---|
`

func manual() string {
	var page strings.Builder
	page.WriteString(manualHead)
	escape := strings.NewReplacer("|", `\|`, "<", "&lt;", "$", `\$`, `\`, `\\`).Replace
	for _, e := range Catalogue() {
		fmt.Fprintf(&page, "| [%s](#%[1]s) | %s | %s |\n", e.Kind, escape(strings.Join(e.From, "; ")), e.Verbs())
	}
	for _, e := range Catalogue() {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n- **Time:** %s\n- **Caveat:** %s\n", e.Kind, escape(e.About), escape(e.Time), escape(e.Caveat))
		fmt.Fprintf(&page, "- **[Events](events.md):** %s\n", e.Actions())
		if e.Mechanism != "" {
			fmt.Fprintf(&page, "- **Written by:** %s\n", e.Mechanism)
		}
		page.WriteString("\n| Field | Meaning |\n|---|---|\n")
		for _, field := range e.Fields {
			fmt.Fprintf(&page, "| `%s` | %s |\n", field.Name, escape(field.Meaning))
		}
	}
	return page.String()
}

func TestManualIsCurrent(t *testing.T) { checkManual(t, "../../docs/reference/artifacts.md", manual()) }

func checkManual(t *testing.T, path, want string) {
	if os.Getenv("DAUBERT_UPDATE") != "" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != want {
		t.Fatalf("%s is out of date (%v); run this test with DAUBERT_UPDATE=1", path, err)
	}
}

func TestEveryKindIsExplained(t *testing.T) {
	for _, e := range Catalogue() {
		if e.About == "" || e.Time == "" || e.Caveat == "" || len(e.Fields) == 0 || len(e.From) == 0 {
			t.Errorf("%s lacks a part of its description", e.Kind)
		}
		kind := KindNamed(e.Kind)
		used := slices.Concat(kind.Summary, kind.TimeFields)
		for _, m := range kind.Shows {
			used = append(used, m.Times...)
			for _, binding := range m.Fields {
				used = append(used, binding.Origins...)
			}
		}
		for _, name := range used {
			// A sensor's fields are its own, and too many to list.
			declared := slices.ContainsFunc(e.Fields, func(f FieldDoc) bool { return record.Key(f.Name) == record.Key(name) })
			if !declared && kind.Nature != Telemetry {
				t.Errorf("%s relies on the field %s, which it does not declare", e.Kind, name)
			}
		}
	}
}
