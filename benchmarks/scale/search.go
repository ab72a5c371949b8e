package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/benchmarks/internal/meter"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/filter"
	"github.com/daubert-dfir/daubert/internal/query/search"
)

// question is asked of the command line, and of an index that stays open, as the explorer's and the MCP server's do.
type question struct {
	where, by string
	fold      bool
}

var questions = []question{
	{where: "EventID = 4624"},
	{where: "event.action = logon and (logon.type = remote_desktop or source.ip not in 10.0.0.0/8)"},
	{where: "process.command_line ~ powershell and not user.name = SYSTEM"},
	{where: "* ~ svchost"},
	{where: "kind = evtx", fold: true},
	{by: "host,event"},
	{by: "process.executable,user.name"},
}

func (q question) arguments(folder string) []string {
	if q.by != "" {
		return []string{"count", folder, "--by", q.by}
	} else if q.fold {
		return []string{"search", folder, "--where", q.where, "--fold"}
	}
	return []string{"search", folder, "--where", q.where}
}

func (q question) ask(ctx context.Context, x *search.Index) (*search.Result, error) {
	where, err := filter.Parse(q.where)
	if err != nil {
		return nil, err
	}
	result, err := x.Select(ctx, search.Selection{Where: where})
	if err == nil && q.fold {
		result, err = result.Fold(ctx)
	}
	switch {
	case err != nil:
	case q.by != "":
		_, err = result.Count(ctx, time.UTC, strings.Split(q.by, ",")...)
	default:
		_, err = result.Page(ctx, 0, 100)
	}
	return result, err
}

// search prints its own table.
func (t *measured) search() error {
	if err := os.RemoveAll(filepath.Join(t.caseFolder, casefile.IndexName)); err != nil {
		return err
	}
	first, _, err := daubert("count", t.caseFolder, "--by", "kind")
	if err != nil {
		return err
	}
	size, err := bytesIn(filepath.Join(t.caseFolder, casefile.IndexName))
	if err != nil {
		return err
	}
	fmt.Printf("\nSearching %d records. The first question builds an index of %d MB in %.1f s, with %.1f s of CPU and %d MB of memory.\n\n",
		t.Records, size>>20, first.Wall.Seconds(), first.CPU.Seconds(), first.Peak>>20)
	var whole []meter.Cost
	for _, q := range questions {
		cost, err := median(3, func(int) (meter.Cost, error) {
			cost, _, err := daubert(q.arguments(t.caseFolder)...)
			return cost, err
		})
		if err != nil {
			return err
		}
		whole = append(whole, cost)
	}
	return t.searchOpen(whole)
}

func (t *measured) searchOpen(whole []meter.Cost) error {
	if err := os.Setenv("DAUBERT_HOME", filepath.Join(*keep, "home")); err != nil {
		return err
	}
	c, err := casefile.Open(t.caseFolder)
	if err != nil {
		return err
	}
	defer c.Close()
	snapshot, err := c.Snapshot()
	if err != nil {
		return err
	}
	x, err := search.Open(c, snapshot)
	if err != nil {
		return err
	}
	ctx := context.Background()
	all, err := x.Select(ctx, search.Selection{})
	if err != nil {
		return err
	}
	fmt.Println("| Question | Rows | Open: wall (ms) | CPU (ms) | Command: wall (ms) | CPU (ms) |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for i, q := range questions {
		var result *search.Result
		cost, err := median(5, meter.Within(func(int) (err error) {
			result, err = q.ask(ctx, x)
			return err
		}))
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` | %d | %d | %d | %d | %d |\n", strings.Join(q.arguments("")[2:], " "), result.Total,
			cost.Wall.Milliseconds(), cost.CPU.Milliseconds(), whole[i].Wall.Milliseconds(), whole[i].CPU.Milliseconds())
	}
	const pages = 101
	var slowest time.Duration
	page := meter.Within(func(i int) error {
		_, err := all.Page(ctx, all.Total/pages*i, 200)
		return err
	})
	cost, err := median(pages, func(i int) (meter.Cost, error) {
		cost, err := page(i)
		slowest = max(slowest, cost.Wall)
		return cost, err
	})
	fmt.Printf("\nA page of 200 anywhere in the timeline takes %d ms and %d ms of CPU at the median, and %d ms at most.\n",
		cost.Wall.Milliseconds(), cost.CPU.Milliseconds(), slowest.Milliseconds())
	return err
}

// median gives the run with the median wall time.
func median(runs int, run func(i int) (meter.Cost, error)) (meter.Cost, error) {
	costs := make([]meter.Cost, runs)
	for i := range costs {
		var err error
		if costs[i], err = run(i); err != nil {
			return meter.Cost{}, err
		}
	}
	slices.SortFunc(costs, func(a, b meter.Cost) int { return int(a.Wall - b.Wall) })
	return costs[runs/2], nil
}
