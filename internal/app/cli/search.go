package cli

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

type searchFlags struct {
	host, kind, from, to string
	limit                int
	asJSON               bool
}

func searchCommand(a *app) *cobra.Command {
	var flags searchFlags
	cmd := &cobra.Command{
		Use: "search CASE TEXT", Short: "Find the records that hold a text, earliest first", Args: arguments("CASE", "TEXT"),
		Long:    "Find the records that hold a text in any field and any letter case, earliest first. An empty TEXT finds every record.",
		Example: "  daubert search c mimikatz\n  daubert search c '' --kind prefetch --from 2024-05-17 --to '2024-05-17 14:00'",
		RunE: func(cmd *cobra.Command, args []string) error {
			q, err := flags.query(args[1])
			if err != nil {
				return err
			}
			return withSnapshot(args[0], func(snapshot casefile.Snapshot) error {
				if err := a.sayUnfinished(snapshot); err != nil {
					return err
				}
				return a.search(cmd.Context(), snapshot, q, flags)
			})
		},
	}
	flags.registerFilters(cmd)
	cmd.Flags().IntVar(&flags.limit, "limit", 100, "show at most `N` records; 0 shows all")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print one JSON object a record")
	return cmd
}

func (f *searchFlags) registerFilters(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.host, "host", "", "only records of this `HOST`")
	cmd.Flags().StringVar(&f.kind, "kind", "", "only records of this `KIND`, as `daubert artifacts` lists them")
	cmd.Flags().StringVar(&f.from, "from", "", "only records from this `TIME` on; UTC unless it names a zone")
	cmd.Flags().StringVar(&f.to, "to", "", "only records up to and including this `TIME`")
}

func (f *searchFlags) query(text string) (q casefile.Query, err error) {
	if q.From, q.To, err = record.ParsePeriod(f.from, f.to); err != nil {
		return q, usage("%v", err)
	}
	if f.limit < 0 {
		return q, usage("--limit cannot be negative")
	} else if f.limit == 0 {
		f.limit = math.MaxInt
	}
	if f.kind != "" {
		if q.Kinds = []string{strings.ToLower(f.kind)}; artifact.KindNamed(q.Kinds[0]) == nil {
			return q, usage("there is no kind of record named %q; `daubert artifacts` lists them", f.kind)
		}
	}
	if text != "" {
		q.AnyOf = []string{text}
	}
	return q, nil
}

func (a *app) search(ctx context.Context, snapshot casefile.Snapshot, q casefile.Query, flags searchFlags) error {
	coverage, err := snapshot.Coverage()
	if err != nil {
		return err
	}
	if flags.host != "" {
		host, err := coverage.Host(flags.host)
		if err != nil {
			return err
		}
		q.Host = host.Name
	}
	sources, err := snapshot.WithOutputs(coverage.Sources)
	if err != nil {
		return err
	}
	found, more, err := snapshot.Search(ctx, sources, q, flags.limit)
	if err != nil {
		return err
	}
	shown := make([]artifact.WithEvents, len(found))
	for i, r := range found {
		shown[i].Record = r
	}
	printList(a, shown, flags.asJSON, []string{"TIME (UTC)", "HOST", "ID", "RECORD"}, func(r artifact.WithEvents) []string {
		return []string{words.TimeCell(r.Time), r.Host, r.ID(), artifact.Gist(r.Record)}
	})
	if err := a.out.Flush(); err != nil {
		return err
	}
	switch gaps := len(coverage.Problems) + len(coverage.Lost()); {
	case more:
		a.say("these are the first %s; there are more, so raise --limit or narrow the search", words.Count(len(found), "record"))
	case len(found) == 0 && gaps > 0:
		a.say("no record matches, but %s could not be read in full; see `daubert coverage`", words.Count(gaps, "file"))
	case len(found) == 0:
		a.say("no record matches")
	}
	return nil
}
