package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/app/trail"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

func ledgerCommand(a *app) *cobra.Command {
	var asJSON bool
	var entryType, call, findingID string
	cmd := &cobra.Command{
		Use: "ledger CASE", Short: "Print the case's signed record of everything that was done", Args: arguments("CASE"),
		Example: "  daubert ledger c --type finding\n  daubert ledger c --finding F-001",
		RunE: func(_ *cobra.Command, args []string) error {
			if findingID != "" && entryType+call != "" {
				return usage("--finding picks its own entries, so leave out --type and --call")
			}
			return withCase(args[0], func(c *casefile.Case) error {
				if findingID != "" {
					return a.printTrail(c, findingID, asJSON)
				}
				var rows [][]string
				chain, err := ledger.Read(c.Folder, func(e ledger.Entry) error {
					switch {
					case !strings.HasPrefix(e.Type, entryType) || call != "" && e.Call != call:
					case asJSON:
						a.printJSON(e)
					default:
						rows = append(rows, []string{strconv.FormatInt(e.Seq, 10), a.time(e.Time), e.Type, e.Call, words.Clip(string(e.Data), 200)})
					}
					return nil
				})
				if err == nil && !asJSON {
					a.printTable([]string{"LINE", "TIME (UTC)", "TYPE", "CALL", "DATA"}, rows)
					a.print("")
					a.print("Ledger head      %s", chain.Head)
					a.print("Key fingerprint  %s", chain.Signer())
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object an entry")
	cmd.Flags().StringVar(&entryType, "type", "", "only entries whose type starts with `PREFIX`")
	cmd.Flags().StringVar(&call, "call", "", "only the entries of the run or call with this `ID`")
	cmd.Flags().StringVar(&findingID, "finding", "",
		"walk from the finding with this `ID` to its calls, decisions, approvals, kernel events and evidence")
	return cmd
}

func (a *app) printTrail(c *casefile.Case, id string, asJSON bool) error {
	snapshot, err := c.Snapshot()
	if err != nil {
		return err
	}
	f, err := snapshot.Finding(strings.ToUpper(strings.TrimSpace(id)))
	if err != nil {
		return err
	} else if f == nil {
		return hinted(fmt.Errorf("the case has no finding %q", id), "`daubert findings CASE` lists them")
	}
	steps, err := trail.Walk(c, snapshot, f)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, step := range steps {
		if asJSON {
			a.printJSON(step)
			continue
		}
		row := []string{step.Role, strconv.FormatInt(step.Seq, 10), a.time(step.Time), step.Call}
		for _, line := range step.Summary() {
			rows = append(rows, append(row, words.Clip(line, 200)))
			row = make([]string, len(row))
		}
	}
	if !asJSON {
		a.print("%s  %s  %s", f.ID, f.Status, f.Headline)
		a.print("")
		a.printTable([]string{"STEP", "LINE", "TIME (UTC)", "CALL", "WHAT"}, rows)
	}
	return nil
}
