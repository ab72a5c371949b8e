package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query/search"
)

type countFlags struct {
	selectionFlags
	by             []string
	limit          int
	rarest, asJSON bool
}

func countCommand(a *app) *cobra.Command {
	var flags countFlags
	cmd := &cobra.Command{
		Use: "count CASE [TEXT] --by FIELD,...", Short: "Count records by their values, with the first and last time of each", Args: caseAndText,
		Long: "Count records by their values of some fields, the commonest first. Besides those that a filter takes, " +
			"there are day, hour and minute.\n\n" + filterHelp,
		Example: "  daubert count c --by event\n" +
			"  daubert count c --by source.ip,user.name,event.outcome --where 'event.action = logon'\n" +
			"  daubert count c --by process.executable --rarest",
		RunE: func(cmd *cobra.Command, args []string) error {
			for i := range flags.by {
				flags.by[i] = strings.TrimSpace(flags.by[i])
			}
			if flags.limit < 0 {
				return usage("--limit cannot be negative")
			} else if len(flags.by) == 0 || len(flags.by) > search.MaxFields || slices.Contains(flags.by, "") {
				return usage("--by takes 1 to %d names of fields, parted by commas", search.MaxFields)
			}
			if flags.asJSON && !cmd.Flags().Changed("limit") {
				flags.limit = 0
			}
			return a.withQuestion(args[0], flags.selectionFlags, func(q *question) error {
				q.Text = strings.Join(args[1:], "")
				return q.count(cmd.Context(), flags)
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().StringSliceVar(&flags.by, "by", nil, "count by these `FIELDS`, parted by commas")
	cmd.Flags().BoolVar(&flags.rarest, "rarest", false, "put the rarest first")
	cmd.Flags().IntVar(&flags.limit, "limit", 100, "show at most `N` rows; 0, and --json by default, shows all")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print one JSON object a row")
	return cmd
}

type countRow struct {
	Values  map[string]string `json:"values"`
	Count   int               `json:"count"`
	First   string            `json:"first,omitempty"`
	Last    string            `json:"last,omitempty"`
	Assumed record.Assumed    `json:"assumed,omitempty"`
}

func (q *question) count(ctx context.Context, flags countFlags) error {
	result, err := q.find(ctx, flags.by...)
	if err != nil {
		return err
	}
	zone := q.zone()
	if flags.asJSON {
		zone = time.UTC
	}
	counts, err := result.Count(ctx, zone, flags.by...)
	if errors.Is(err, search.ErrTooMany) {
		return hinted(err, "count by fewer fields, or add --where, --host, --from or --to")
	} else if err != nil {
		return err
	}
	counts.Arrange(flags.by[0], flags.rarest)
	shown := counts.Groups[:min(len(counts.Groups), cmp.Or(flags.limit, len(counts.Groups)))]
	q.printGroups(shown, flags)
	if err := q.out.Flush(); err != nil {
		return err
	}
	if len(shown) < len(counts.Groups) {
		q.say("these are %s of %s; raise --limit for more", words.Number(len(shown)), words.Count(len(counts.Groups), "row"))
	}
	if result.Total == 0 {
		q.sayNone("record")
	} else if counts.Records < result.Total {
		q.say("not counted: %s with no %s", words.Count(result.Total-counts.Records, "record"), strings.Join(flags.by, " and no "))
	}
	return nil
}

func (q *question) printGroups(groups []*search.Group, flags countFlags) {
	if !flags.asJSON {
		printList(q.app, groups, false, append([]string{"COUNT", "FIRST (UTC)", "LAST (UTC)"}, flags.by...), func(g *search.Group) []string {
			row := []string{words.Number(g.Count), q.recorded(g.First, g.Assumed), q.time(g.Last)}
			for _, value := range g.Values {
				row = append(row, cmp.Or(words.Clip(value, 200), "(none)"))
			}
			return row
		})
		return
	}
	for _, g := range groups {
		row := countRow{map[string]string{}, g.Count, record.FormatTime(g.First), record.FormatTime(g.Last), g.Assumed}
		for i, name := range flags.by {
			row.Values[name] = g.Values[i]
		}
		q.printJSON(row)
	}
}
