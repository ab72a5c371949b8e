package artifact

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// tablesStart parts docs/reference/events.md's prose from its tables.
const tablesStart = "## Actions\n"

func TestManualOfEventsIsCurrent(t *testing.T) {
	const path = "../../docs/reference/events.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), tablesStart)
	checkManual(t, path, prose+tablesStart+eventTables())
}

func eventTables() string {
	var actions []event.Action
	carriers := map[event.Field][]event.Action{}
	for _, entry := range Catalogue() {
		actions = slice.With(actions, entry.Events...)
		for _, m := range KindNamed(entry.Kind).Shows {
			for _, b := range m.Fields {
				carriers[b.Field] = slice.With(carriers[b.Field], m.Action)
			}
		}
	}
	slices.SortFunc(actions, func(a, b event.Action) int {
		return strings.Compare(string(a.Category())+" "+string(a), string(b.Category())+" "+string(b))
	})
	var page strings.Builder
	page.WriteString("\n| Category | Action | Shown by | Proves |\n|---|---|---|---|\n")
	for _, action := range actions {
		proofs := append(proofsOf(action, ""), proofsOf(action, event.Blocked)...)
		fmt.Fprintf(&page, "| %s | `%s` | %s | %s |\n", action.Category(), action, sourcesOf(action), strings.Join(proofs, "; "))
	}
	page.WriteString("\n## Fields\n\n| Field | In |\n|---|---|\n")
	for _, field := range event.AllFields() {
		in, name := asText(slices.Sorted(slices.Values(carriers[field]))), "`"+field.String()+"`"
		if n := len(carriers[field]); n > 8 {
			in = fmt.Sprint(n, " actions")
		}
		if field.IsList() {
			name += " (list)"
		}
		if in != "" {
			fmt.Fprintf(&page, "| %s | %s |\n", name, in)
		}
	}
	return page.String()
}

func sourcesOf(action event.Action) string {
	var sources []string
	for _, w := range windowsEvents {
		if w.Action == action {
			sources = append(sources, strings.TrimSpace(ShortChannel(w.provider.name)+" "+asText(w.ids)))
		}
	}
	for _, kind := range KindsWhere(func(k *Kind) bool { return k != Event && k.MayShow(action) }) {
		sources = append(sources, fmt.Sprintf("[%s](artifacts.md#%[1]s)", kind))
	}
	return strings.Join(sources, "; ")
}

func proofsOf(action event.Action, outcome event.Outcome) (proofs []string) {
	var verbs []event.Verb
	subjects := map[event.Verb][]string{}
	for _, field := range event.AllFields() {
		m := event.Mapping{Action: action, Outcome: outcome, Fields: bind(field.From())}
		for _, verb := range m.Verbs() {
			verbs = slice.With(verbs, verb)
			subjects[verb] = slice.With(subjects[verb], field.String())
		}
	}
	for _, verb := range verbs {
		proof := fmt.Sprintf("`%s` of %s", verb, strings.Join(subjects[verb], ", "))
		if outcome == event.Blocked {
			proof = "if denied, " + proof
		}
		proofs = append(proofs, proof)
	}
	return proofs
}
