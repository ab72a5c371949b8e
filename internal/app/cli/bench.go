package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/app/bench"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/verify"
)

type benchRun struct {
	*app
	truths, files, places []string
	author                string
	asJSON                bool
}

func benchCommand(a *app) *cobra.Command {
	b := &benchRun{app: a}
	cmd := &cobra.Command{
		Use: "bench CASE... --truth FILE", Short: "Score a case, or another agent's findings, against a truth file", Args: cobra.MinimumNArgs(1),
		Long: "Score a case, or another agent's findings, against a truth file, with the gate on and off.\n" +
			"Several cases, or several --findings files on one case, are repeated runs, and their spread is shown too.",
		Example: "  daubert bench c --truth truth.yaml\n  daubert bench c --truth truth.yaml --findings run1.jsonl --findings run2.jsonl",
		RunE: func(cmd *cobra.Command, folders []string) error {
			if len(b.truths) == 0 {
				return usage("--truth FILE is missing")
			} else if len(b.files) > 0 && len(folders) > 1 {
				return usage("--findings takes one case: the evidence to check them against")
			}
			return b.run(cmd.Context(), folders)
		},
	}
	cmd.Flags().StringArrayVar(&b.truths, "truth", nil,
		"what happened, or the right answers, as a YAML `FILE` (repeatable: the files are read as one)")
	cmd.Flags().StringArrayVar(&b.files, "findings", nil,
		"score the JSON findings in `FILE` in place of the case's own; nothing is stored (repeatable)")
	cmd.Flags().StringVar(&b.author, "author", "", "score only the findings of the author whose name starts with `NAME`")
	cmd.Flags().BoolVar(&b.asJSON, "json", false, "print one JSON object a run, and one for the spread")
	registerEvidence(cmd, &b.places)
	return cmd
}

func (b *benchRun) run(ctx context.Context, folders []string) error {
	truth, err := bench.ReadTruth(b.truths...)
	if err != nil {
		return err
	}
	if len(truth.Answers) > 0 && (len(b.files) > 0 || b.author != "") {
		return usage("answers are those of the whole case's report, so they cannot be scored with --findings or --author")
	}
	runs := folders
	if len(b.files) > 0 {
		runs = b.files
	}
	var results []bench.Result
	for i, run := range runs {
		err := withCase(folders[min(i, len(folders)-1)], func(c *casefile.Case) error {
			findings, err := b.findings(ctx, c, run)
			if err != nil {
				return err
			}
			results = append(results, truth.Score(run, findings))
			results[i].Answers, err = truth.Answers.Mark(c)
			return err
		})
		if err != nil {
			return err
		}
		b.printResult(truth, results[i])
	}
	if len(results) > 1 {
		b.printSpread(truth.SpreadOf(results))
	}
	return nil
}

func (b *benchRun) findings(ctx context.Context, c *casefile.Case, run string) (findings []*finding.Finding, err error) {
	gate, err := verify.NewGate(c, b.places)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	if len(b.files) == 0 {
		all, err := gate.Snapshot().Findings()
		return slice.Filter(all, func(f *finding.Finding) bool { return strings.HasPrefix(f.Author, b.author) }), err
	}
	file, err := os.Open(run)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if findings, err = bench.Judge(ctx, gate, file); err != nil {
		return nil, fmt.Errorf("%s: %w", run, err)
	}
	return findings, nil
}

func (b *benchRun) printResult(truth *bench.Truth, r bench.Result) {
	if b.asJSON {
		b.printJSON(r)
		return
	}
	// Against answers alone, every finding would count as beside the point.
	if len(truth.Answers) == 0 || len(truth.Actions)+len(truth.Unsupported) > 0 {
		b.printFindings(r)
	}
	if len(r.Answers) > 0 {
		b.print("%s: %d of %d answers are right.", r.Run, bench.RightIn(r.Answers), len(r.Answers))
	}
	for _, mark := range r.Answers {
		if !mark.Right {
			b.print("Wrong on %s: %s", mark.Question, mark.Fault)
		}
	}
	if r.Labels != "" {
		b.print("The truth is %s.", r.Labels)
	}
	b.print("")
}

func (b *benchRun) printFindings(r bench.Result) {
	row := func(name string, cell func(bench.Score) string) []string {
		return []string{name, cell(r.GateOn), cell(r.GateOff)}
	}
	b.printTable([]string{r.Run, "GATE ON", "GATE OFF"}, [][]string{
		row("Findings reported", func(s bench.Score) string { return fmt.Sprint(s.Reported) }),
		row("Confirmed", func(s bench.Score) string { return fmt.Sprint(s.Confirmed) }),
		row("Recall (actions found)", func(s bench.Score) string {
			return fmt.Sprintf("%.0f%% (%d of %d)", 100*s.Recall, len(s.Found), len(s.Found)+len(s.Misses))
		}),
		row("Precision (medium and above)", func(s bench.Score) string {
			return fmt.Sprintf("%.0f%% (%d of %d)", 100*s.Precision, s.AboutAttack, s.Serious)
		}),
		row("False claims that survived", func(s bench.Score) string { return fmt.Sprint(len(s.False)) }),
		{"Self-corrections", fmt.Sprint(r.SelfCorrections), "-"},
	})
	for _, miss := range r.GateOn.Misses {
		b.print("Missed %s: %s", miss.ID, miss.Title)
	}
	for _, claim := range r.GateOn.False {
		b.print("Survived the gate: %s: %s", claim.Finding, claim.Why)
	}
	for _, text := range r.Unchecked {
		b.print("Only text, so not looked for: %s", text)
	}
}

func (b *benchRun) printSpread(spread bench.Spread) {
	if b.asJSON {
		b.printJSON(map[string]any{"spread": spread})
		return
	}
	spell := func(v bench.Variation) string {
		return fmt.Sprintf("%.2f ± %.2f (%.2f to %.2f)", v.Mean, v.Deviation, v.Least, v.Most)
	}
	var rows [][]string
	for _, name := range bench.Measures {
		rows = append(rows, []string{name, spell(spread.GateOn[name]), spell(spread.GateOff[name])})
	}
	b.printTable([]string{fmt.Sprintf("Over %d runs", spread.Runs), "GATE ON", "GATE OFF"}, rows)
	if len(spread.Unstable) > 0 {
		b.print("Found in only some runs: %s", strings.Join(spread.Unstable, ", "))
	}
}
