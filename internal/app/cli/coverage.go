package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

func coverageCommand(a *app) *cobra.Command {
	var asJSON, files bool
	cmd := &cobra.Command{
		Use: "coverage CASE", Short: "Show what was read for each host, for which periods, and what is missing", Args: arguments("CASE"),
		RunE: func(_ *cobra.Command, args []string) error {
			return withSnapshot(args[0], func(snapshot casefile.Snapshot) error {
				coverage, err := snapshot.Coverage()
				switch {
				case err != nil:
				case files:
					a.printFiles(coverage.Files(), asJSON)
				case asJSON:
					printJSONLines(a, coverage.Hosts)
				default:
					a.printCoverage(coverage)
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&files, "files", false, "list every file and what became of it")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a host, or with --files a file")
	return cmd
}

func (a *app) printFiles(files []casefile.File, asJSON bool) {
	header := []string{"HOST", "STATUS", "ARTIFACT", "RECORDS", "FIRST (UTC)", "LAST (UTC)", "FILE"}
	printList(a, files, asJSON, header, func(f casefile.File) []string {
		place := f.Path
		if len(f.Remarks) > 0 && f.Status != source.Parsed {
			place += ": " + f.Remarks[0]
		}
		return []string{f.Host, string(f.Status), f.Artifact, words.Number(f.Records), a.recorded(f.First, f.Assumed), a.time(f.Last), place}
	})
}

func hostHeading(h *casefile.Host) string {
	about := []string{string(h.Platform), h.Settings["product_name"], h.Settings["time_zone"]}
	if h.Loose {
		about = []string{"files that name no host"}
	}
	if about = slices.DeleteFunc(about, func(s string) bool { return s == "" }); len(about) == 0 {
		return h.Name
	}
	return h.Name + " (" + strings.Join(about, ", ") + ")"
}

func auditsWithoutSysmon(h *casefile.Host) bool {
	return h.Period(casefile.Span.IsProcessAudit).Count > 0 && h.LogPeriod(artifact.SysmonChannel).Count == 0
}

func (a *app) printCoverage(coverage *casefile.Coverage) {
	for _, h := range coverage.Hosts {
		a.print("%s", hostHeading(h))
		if len(h.Aliases) > 0 {
			a.print("Also named: %s", strings.Join(h.Aliases, ", "))
		}
		for _, l := range h.Logging {
			a.print("%s: %s; %s", l.Name, l.State, l.Reason)
		}
		if len(h.Missing) > 0 {
			a.print("Not in the evidence: %s", strings.Join(h.Missing, ", "))
		}
		for _, c := range h.Collections {
			if c.Volume && c.Unnamed {
				a.print("No file in %s gives its computer's name, so it goes by its place.", c.Place())
			}
			for _, note := range c.Notes {
				a.print("Note on %s: %s", c.Place(), note)
			}
		}
		var rows [][]string
		for _, span := range h.Logs {
			name := span.Name()
			if span.Channel != "" {
				name = span.Kind + " " + name
			}
			rows = append(rows, []string{words.Number(span.Count), a.time(span.First), a.time(span.Last), name + span.Assumed.Aside()})
		}
		a.printTable([]string{"RECORDS", "FIRST (UTC)", "LAST (UTC)", "KIND"}, rows)
		a.print("")
	}
	files, counts := coverage.Files(), map[source.Status]int{}
	for _, f := range files {
		counts[f.Status]++
	}
	var parts []string
	for _, status := range []source.Status{
		source.Parsed, source.Partial, source.Failed, casefile.Companion, casefile.Unread, casefile.Skipped,
	} {
		parts = append(parts, fmt.Sprintf("%s %s", words.Number(counts[status]), status))
	}
	a.print("Files: %s. --files lists them.", strings.Join(parts, ", "))
	a.printFiles(slice.Filter(files, func(f casefile.File) bool { return f.Status == source.Partial || f.Status == source.Failed }), false)
	for _, sentence := range casefile.Unfinished(coverage.Runs) {
		a.print("%s Run it again.", sentence)
	}
	if len(coverage.Runs) == 0 {
		return
	}
	if last := coverage.Runs[len(coverage.Runs)-1]; last.NeedSysmon > 0 && slices.ContainsFunc(coverage.Hosts, auditsWithoutSysmon) {
		a.print("Without Sysmon, %d of the %d rules about new processes cannot apply: process auditing lacks their fields.",
			last.NeedSysmon, last.ProcessRules)
	}
}
