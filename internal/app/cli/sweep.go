package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/ioc"
	"github.com/daubert-dfir/daubert/internal/query/sweep"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func sweepCommand(a *app) *cobra.Command {
	request := sweep.Request{Author: "examiner"}
	var places []string
	var asJSON, all bool
	cmd := &cobra.Command{
		Use: "sweep CASE IOC_FILE", Short: "Look for a list of indicators on every host", Args: arguments("CASE", "IOC_FILE"),
		Long: "Look for a list of indicators in every record of every host, and keep the result in the case.\n" +
			"IOC_FILE is text, CSV, STIX 2 or a MISP event, defanged or not; - is the standard input.\n" +
			"The exit code is 0 whether or not any is seen.",
		Example: "  daubert sweep c client-iocs.csv\n  echo 'evil[.]example' | daubert sweep c - --json",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if request.Shown < 1 || request.Shown > sweep.MaxShown {
				return usage("--limit must be from 1 to %d", sweep.MaxShown)
			}
			return withCase(args[0], func(c *casefile.Case) error {
				if request.List, request.Name, err = a.readIndicators(args[1]); err != nil {
					return err
				}
				gate, err := verify.NewGate(c, places)
				if err != nil {
					return err
				}
				defer gate.Close()
				request.Call = casefile.NewCall()
				s, err := sweep.Run(cmd.Context(), c, gate, request)
				if err != nil {
					return err
				}
				if asJSON {
					a.printSweepJSON(s)
				} else {
					a.printSweep(s, all)
				}
				err = a.out.Flush()
				a.say("kept as %s; to bring the report up to date: daubert report %s -o %s", s.ID, args[0], filepath.Join(args[0], casefile.ReportName))
				return err
			})
		},
	}
	cmd.Flags().IntVar(&request.Shown, "limit", sweep.DefaultShown, "show at most `N` records of each indicator; all are counted")
	cmd.Flags().BoolVar(&all, "all", false, "list every indicator that was not seen, however many")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object an indicator")
	registerEvidence(cmd, &places)
	return cmd
}

func (a *app) readIndicators(path string) (list *ioc.List, name string, err error) {
	var input io.Reader = os.Stdin
	name = "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, "", err
		}
		defer file.Close()
		input, name = file, filepath.Base(path)
	}
	if list, err = ioc.Read(input); err != nil {
		return nil, "", fmt.Errorf("%s: %w", name, err)
	}
	for _, u := range list.Unused {
		a.say("%s line %d: not swept: %s: %s", name, u.Line, u.Text, u.Cause)
	}
	if len(list.Indicators) == 0 {
		return nil, "", fmt.Errorf("%s holds no indicator that can be swept", name)
	}
	return list, name, nil
}

func (a *app) printSweepJSON(s *sweep.Sweep) {
	for _, result := range s.Results {
		a.printJSON(struct {
			Sweep string `json:"sweep"`
			sweep.Result
		}{s.ID, result})
	}
	for _, text := range append([]string{s.Summary()}, s.Limits...) {
		a.say("%s", text)
	}
}

func (a *app) printSweep(s *sweep.Sweep, all bool) {
	const mostNotSeen, widest = 20, 64
	a.print("%s", s.Summary())
	var rows [][]string
	for _, r := range s.Seen() {
		rows = append(rows, []string{
			string(r.Type), ends(r.Value, widest), r.Amount(), a.recorded(r.First, r.Assumed), a.time(r.Last), r.HostNames(3),
		})
	}
	if len(rows) > 0 {
		a.print("")
		a.printTable([]string{"TYPE", "INDICATOR", "SEEN IN", "FIRST (UTC)", "LAST (UTC)", "HOSTS"}, rows)
	}
	for _, r := range s.Seen() {
		a.print("")
		a.printSightings(r)
	}
	if missed := s.NotSeen(); len(missed) > 0 {
		a.print("")
		a.print("Not seen:")
		for i, r := range missed {
			if i == mostNotSeen && !all {
				a.print("  and %s more, which --all lists", words.Number(len(missed)-i))
				break
			}
			a.print("  %-8s  %s", r.Type, r.Value)
		}
	}
	a.print("")
	a.print("Limits:")
	for _, limit := range s.Limits {
		a.print("  - %s", limit)
	}
}

// ends cuts the middle out of a long text, since a path is known by its end.
func ends(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width/3]) + "…" + string(runes[len(runes)-(width-width/3-1):])
	}
	return text
}

func (a *app) printSightings(r sweep.Result) {
	a.print("%s (%s)", r.Value, r.Remarks())
	for _, shown := range r.Records {
		when := a.recorded(shown.Time, shown.Assumed)
		a.print("  %-19s  %s  %s  %s  %s: %s", when, shown.Host, shown.ID, shown.Label, shown.Field, shown.Excerpt)
	}
	if more := r.Count - int64(len(r.Records)); more > 0 {
		a.print("  and %s", words.Count(more, "more record"))
	}
	for _, file := range r.Files {
		a.print("  collected file  %s", file.Path)
	}
	if more := r.FileCount - len(r.Files); more > 0 {
		a.print("  and %s", words.Count(more, "more file"))
	}
}
