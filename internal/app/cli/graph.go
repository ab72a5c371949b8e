package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/graph"
)

// graphQueries holds the flags of `daubert graph`.
type graphQueries struct {
	*app
	asJSON, whole bool
	window        time.Duration
	limit         int
}

func graphCommand(a *app) *cobra.Command {
	q := &graphQueries{app: a}
	cmd := &cobra.Command{
		Use: "graph", Short: "Query the evidence graph: findings, the records that they cite, and where those came from", Args: arguments(),
		RunE: func(*cobra.Command, []string) error { return usage("name a query") },
	}
	cmd.PersistentFlags().BoolVar(&q.asJSON, "json", false, "print JSON, one object a line")
	add := func(use, short string, run func(context.Context, *graph.Graph, string) error) *cobra.Command {
		words := strings.Fields(use)
		query := &cobra.Command{Use: use, Short: short, Aliases: []string{strings.ReplaceAll(words[0], "_", "-")}, Args: arguments(words[1:]...)}
		if strings.HasSuffix(use, "]") {
			query.Args = cobra.RangeArgs(1, 2)
		}
		query.RunE = func(cmd *cobra.Command, args []string) error {
			return withCase(args[0], func(c *casefile.Case) error {
				g, err := graph.Build(c)
				if err != nil {
					return err
				}
				return run(cmd.Context(), g, append(args, "")[1])
			})
		}
		cmd.AddCommand(query)
		return query
	}
	add("evidence_chain CASE FINDING", "Follow a finding to its records, parsers, files and seals, and name the gaps", q.chain)
	add("cross_reference CASE VALUE", "Find an address, hash, account or path in findings and in all records", q.crossReference)
	near := add("temporal_neighbors CASE FINDING|RECORD|TIME", "Show what happened around a moment", q.neighbours)
	near.Flags().DurationVar(&q.window, "window", time.Minute, "how far to look each way")
	near.Flags().IntVar(&q.limit, "limit", 30, "show the nearest `N` records")
	add("corroboration_map CASE [FINDING]", "Show which independent mechanisms speak to each finding", q.corroboration)
	add("host_summary CASE [HOST]", "Tell each host's story, with its accounts, techniques and indicators", q.hosts)
	add("rebuild_evidence_graph CASE", "Derive the graph from the case, and count it", q.rebuild).
		Flags().BoolVar(&q.whole, "all", false, "print every node and edge, as one JSON object")
	return cmd
}

// show prints results as JSON, or as text says.
func show[T any](q *graphQueries, text func(T), err error, results ...T) error {
	if err == nil {
		printEach(q.app, results, q.asJSON, text)
	}
	return err
}

func (q *graphQueries) chain(_ context.Context, g *graph.Graph, id string) error {
	chain, err := g.EvidenceChain(id)
	return show(q, func(chain *graph.Chain) {
		q.print("%s (%s): %s, %s", chain.Finding, chain.Status, words.Count(len(chain.Links), "link"), words.Count(len(chain.Gaps), "gap"))
		for _, l := range chain.Links {
			q.print("Claim %d, %s", l.Claim, l.Verdict)
			if l.Record != "" {
				q.print("  record %s, %d bytes at offset %d %s", l.Record, l.Length, l.Offset, strings.Join(l.Layers, ", "))
			}
			q.print("  read by %s (ledger line %d) from %s", l.Parser, l.ParsedAt, l.Path)
			q.print("  SHA-256 %s, sealed at ledger line %d", l.SHA256, l.SealedAt)
		}
		for _, gap := range chain.Gaps {
			q.print("GAP  %s", gap)
		}
	}, err, chain)
}

func (q *graphQueries) printMentions(mentions []graph.Mention) {
	for _, m := range mentions {
		q.print("%s  %s  %s, %s  %s", m.ID, q.recorded(m.Time, m.Assumed), m.Severity, m.Status, words.Clip(m.Headline, 160))
	}
}

func (q *graphQueries) crossReference(ctx context.Context, g *graph.Graph, value string) error {
	found, err := g.CrossReference(ctx, value)
	return show(q, func(found *graph.CrossReference) {
		q.printMentions(found.Findings)
		var rows [][]string
		for _, p := range found.Places {
			rows = append(rows, []string{p.Host, p.Artifact, fmt.Sprint(p.Count), q.recorded(p.First.Time, p.First.Assumed), p.First.Record})
		}
		if len(rows) == 0 {
			q.say("no record that was read holds %q", value)
			return
		}
		q.printTable([]string{"HOST", "WHERE", "RECORDS", "FIRST (UTC)", "FIRST RECORD"}, rows)
	}, err, found)
}

func (q *graphQueries) neighbours(ctx context.Context, g *graph.Graph, centre string) error {
	near, err := g.TemporalNeighbours(ctx, centre, q.window, q.limit)
	return show(q, func(near *graph.Neighbours) {
		q.printMentions(near.Findings)
		q.print("The nearest %d of %s within %s of %s:",
			len(near.Records), words.Count(near.Total, "record"), q.window, q.moment(near.Time))
		for _, r := range near.Records {
			q.print("%s  %s  %s", q.recorded(r.Time, r.Assumed), r.Record, r.Gist)
		}
	}, err, near)
}

func (q *graphQueries) corroboration(_ context.Context, g *graph.Graph, id string) error {
	all, err := g.CorroborationMap(id)
	return show(q, func(c graph.Corroboration) {
		q.print("%s  %s, %s; cites %s", c.Finding, c.Status, c.Corroboration, strings.Join(c.Mechanisms, ", "))
		for _, w := range c.Corroborators {
			stance := map[bool]string{true: "agrees", false: "conflicts"}[w.Agrees]
			q.print("  claim %d: %s %s in %s: %s", w.Claim, w.Mechanism, stance, w.Record, w.Note)
		}
	}, err, all...)
}

func (q *graphQueries) hosts(_ context.Context, g *graph.Graph, name string) error {
	all, err := g.HostSummaries(name)
	return show(q, func(s *graph.HostSummary) {
		q.print("%s: %s", s.Name, words.Count(len(s.Findings), "standing finding"))
		q.printMentions(s.Findings)
		q.print("Accounts: %s", strings.Join(s.Accounts, ", "))
		q.print("Techniques: %s", strings.Join(s.Techniques, ", "))
		for _, i := range s.Indicators {
			q.print("Indicator, %s: %s", i.Type, words.Clip(i.Value, 200))
		}
		q.print("Not in the evidence: %s", strings.Join(s.Missing, ", "))
	}, err, all...)
}

func (q *graphQueries) rebuild(_ context.Context, g *graph.Graph, _ string) error {
	if q.whole {
		q.printJSON(g.Part)
		return nil
	}
	summary, err := g.Summarise()
	return show(q, func(s graph.Summary) {
		for i, counts := range []map[string]int{s.Nodes, s.Edges} {
			for _, name := range slices.Sorted(maps.Keys(counts)) {
				q.print("%s  %-15s %d", []string{"node", "edge"}[i], name, counts[name])
			}
		}
		q.print("Findings whose chain has a gap: %d %s", len(s.Incomplete), strings.Join(s.Incomplete, " "))
		q.print("SHA-256 %s, at ledger line %d", s.SHA256, s.LedgerEntries)
	}, err, summary)
}
