package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

type episode = sigma.Episode[*detect.Hit]

func huntCommand(a *app) *cobra.Command {
	var rules ruleFlags
	var asJSON bool
	var minLevel string
	var given givenFlags
	cmd := &cobra.Command{
		Use: "hunt PATH...", Short: "Print the records that match rules, without a case", Args: arguments("PATH..."),
		Example: "  daubert hunt KAPE_FOLDER --min-level high\n  daubert hunt Logs --rules sigma/rules --json",
		RunE: func(cmd *cobra.Command, paths []string) error {
			minRank := severity.Rank(strings.ToLower(minLevel))
			if minRank < 0 {
				return usage("--min-level %s is not one of %s", minLevel, strings.Join(severity.Levels, ", "))
			}
			if asJSON {
				a.yieldTerminal()
			}
			loading := rules.loadMeanwhile()
			in, err := a.openEvidence(cmd.Context(), paths, given)
			if err != nil {
				return err
			}
			defer in.files.Opener.Close()
			loaded, err := loading.wait(a)
			if err != nil {
				return err
			}
			if asJSON {
				return in.huntJSON(cmd.Context(), loaded.engine, minRank)
			}
			return in.huntTable(cmd.Context(), loaded.engine, minRank)
		},
	}
	rules.register(cmd)
	given.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a match")
	cmd.Flags().StringVar(&minLevel, "min-level", severity.Levels[0], "leave out rules below this `LEVEL`")
	return cmd
}

func matchFormatter() func(*sigma.Rule, *record.Record, *episode) []byte {
	var encoder record.Encoder
	var line []byte
	openings := map[*sigma.Rule][]byte{}
	return func(rule *sigma.Rule, r *record.Record, e *episode) []byte {
		if openings[rule] == nil {
			openings[rule] = fmt.Appendf(nil, `{"rule":%s,"record":`, marshal(rule))
		}
		line = encoder.Append(append(line[:0], openings[rule]...), r)
		if e != nil {
			ids := make([]string, len(e.Members))
			for i := range ids {
				ids[i] = e.Members[i].ID()
			}
			line = fmt.Appendf(line, `,"correlation":%s`, marshal(map[string]any{"group": e.Group, "count": len(e.Members), "records": ids}))
		}
		line = append(line, "}\n"...)
		return slices.Clone(line)
	}
}

func (in *intake) huntJSON(ctx context.Context, engine *sigma.Engine, minRank int) error {
	err := detect.Hunt[[]byte]{
		Engine: engine, Files: in.files, Progress: in.progress, MinRank: minRank, Done: in.done, NewFormatter: matchFormatter,
		Emit: func(line []byte) error {
			_, err := in.out.Write(line)
			return err
		},
	}.Run(ctx, in.sources)
	if err != nil {
		return err
	}
	return in.verdict()
}

type matchRow struct {
	rule       *sigma.Rule
	time       time.Time
	assumed    record.Assumed
	host, gist string
}

func rowFormatter() func(*sigma.Rule, *record.Record, *episode) matchRow {
	return func(rule *sigma.Rule, r *record.Record, e *episode) matchRow {
		row := matchRow{rule, r.Time, r.Assumed, r.Host, artifact.Gist(r)}
		if e != nil {
			row.gist = fmt.Sprintf("%s, the first: %s", words.Count(len(e.Members), "record"), row.gist)
		}
		return row
	}
}

func (in *intake) huntTable(ctx context.Context, engine *sigma.Engine, minRank int) error {
	var matches []matchRow
	err := detect.Hunt[matchRow]{
		Engine: engine, Files: in.files, Progress: in.progress, MinRank: minRank, Done: in.done, NewFormatter: rowFormatter,
		Emit: func(row matchRow) error {
			matches = append(matches, row)
			return nil
		},
	}.Run(ctx, in.sources)
	if err != nil {
		return err
	}
	in.progress.Clear()
	if len(matches) > 0 {
		in.printMatches(matches)
	}
	if err := in.out.Flush(); err != nil {
		return err
	}
	if in.read > 0 {
		in.say("%s in %s from %s", words.Count(len(matches), "match"), words.Count(in.records, "record"), words.Count(in.read, "file"))
	}
	if in.lost > 0 {
		in.say("%s could not be read in full, so matches may be missing", words.Count(in.lost, "file"))
	}
	return in.verdict()
}

// printMatches gives the timeline, then each rule with its author, which the rules' licence asks for.
func (a *app) printMatches(matches []matchRow) {
	slices.SortStableFunc(matches, func(x, y matchRow) int { return x.time.Compare(y.time) })
	counts, rows := map[*sigma.Rule]int{}, make([][]string, len(matches))
	for i, m := range matches {
		counts[m.rule]++
		rows[i] = []string{a.recorded(m.time, m.assumed), m.rule.Level, m.host, words.Clip(m.rule.Title, 60), m.gist}
	}
	a.printTable([]string{"TIME (UTC)", "LEVEL", "HOST", "RULE", "RECORD"}, rows)
	a.print("")
	rows = nil
	for _, rule := range slices.SortedFunc(maps.Keys(counts), func(x, y *sigma.Rule) int {
		return cmp.Or(severity.Rank(y.Level)-severity.Rank(x.Level), x.Order-y.Order)
	}) {
		rows = append(rows, []string{rule.Level, strconv.Itoa(counts[rule]), rule.Title, rule.Author})
	}
	a.printTable([]string{"LEVEL", "MATCHES", "RULE", "AUTHOR"}, rows)
}
