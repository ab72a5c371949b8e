package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
)

func artifactsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "artifacts [KIND]", Short: "List the kinds of record, or show one's fields and what it can prove", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			entries := artifact.Catalogue()
			if len(args) > 0 {
				wanted := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(args[0]))
				if entries = slices.DeleteFunc(entries, func(e artifact.Entry) bool { return e.Kind != wanted }); len(entries) == 0 {
					return usage("there is no kind of record named %q; `daubert artifacts` lists them", args[0])
				}
			}
			switch {
			case asJSON:
				printJSONLines(a, entries)
			case len(args) > 0:
				a.printKind(entries[0])
			default:
				a.printKinds(entries)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a kind")
	return cmd
}

func (a *app) printKinds(entries []artifact.Entry) {
	var rows [][]string
	for _, e := range entries {
		rows = append(rows, []string{e.Kind, strings.Join(e.From, "; "), e.Verbs()})
	}
	a.printTable([]string{"KIND", "READ FROM", "CAN PROVE"}, rows)
}

func (a *app) printKind(e artifact.Entry) {
	a.print("%s: %s", e.Kind, e.About)
	a.print("Read from: %s", strings.Join(e.From, "; "))
	a.print("Time: %s", e.Time)
	a.print("Events: %s", e.Actions())
	a.print("Can prove: %s", e.Verbs())
	a.print("Caveat: %s", e.Caveat)
	a.print("")
	var rows [][]string
	for _, field := range e.Fields {
		rows = append(rows, []string{field.Name, field.Meaning})
	}
	a.printTable([]string{"FIELD", "MEANING"}, rows)
}
