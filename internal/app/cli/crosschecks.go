package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

func crossChecksCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "crosschecks CASE", Args: arguments("CASE"),
		Short: "Show where each host's artifacts agree, and each contradiction with its resolution",
		RunE: func(_ *cobra.Command, args []string) error {
			return withSnapshot(args[0], func(snapshot casefile.Snapshot) error {
				all, err := snapshot.CrossChecks()
				printEach(a, all, asJSON, a.printCrossChecks)
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a host")
	return cmd
}

func (a *app) printCrossChecks(checks *finding.CrossChecks) {
	var rows [][]string
	for _, t := range checks.Tallies {
		rows = append(rows, []string{
			t.Title, strconv.Itoa(t.Agrees), strconv.Itoa(t.Conflicts), strconv.Itoa(t.AbsenceExpected), strconv.Itoa(t.CannotTell), t.Lacks,
		})
	}
	a.printTable([]string{checks.Host, "AGREES", "CONFLICTS", "EXPECTED", "CANNOT TELL", "LACKS"}, rows)
	for _, c := range checks.Contradictions {
		a.print("")
		a.print("%s: %s (%s)", c.Subject, a.local(c.Detail), strings.Join(c.Records, ", "))
		a.print("  %s", c.Resolution)
	}
	a.print("")
}
