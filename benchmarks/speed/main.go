// Command speed times `daubert hunt` and `daubert parse` against other tools on the same logs, and the triage of exports.
// docs/reference/speed.md gives the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/daubert-dfir/daubert/benchmarks/internal/meter"
)

var (
	size = flag.Int64("size", 0, "MB of logs to grow (default: the real logs, as they are)")
	runs = flag.Int("runs", 3, "timed runs of each tool that takes under a minute")
	keep = meter.PathFlag("keep", "", "build the logs in this new folder, and leave them there")

	above   = flag.Int64("above", 0, "use only the real logs of more than this many MB")
	exports = flag.Bool("exports", false, "time the triage of JSON and CSV exports instead")

	evtxDump      = meter.PathFlag("evtx-dump", "", "the evtx_dump binary")
	chainsaw      = meter.PathFlag("chainsaw", "", "the chainsaw binary")
	mapping       = meter.PathFlag("chainsaw-mapping", "", "Chainsaw's sigma-event-logs-all.yml")
	hayabusa      = meter.PathFlag("hayabusa", "", "the hayabusa binary")
	hayabusaHome  = meter.PathFlag("hayabusa-home", "", "the folder that holds Hayabusa's config/")
	hayabusaRules = meter.PathFlag("hayabusa-rules", "", "a checkout of hayabusa-rules")
)

func main() { meter.Main("speed", run) }

func run(work string, names *regexp.Regexp) error {
	switch {
	case *runs < 1 || *size < 0:
		return errors.New("-runs must be at least 1, and -size at least 0")
	case *chainsaw != "" && *mapping == "":
		return errors.New("-chainsaw needs -chainsaw-mapping")
	case *hayabusa != "" && (*hayabusaHome == "" || *hayabusaRules == ""):
		return errors.New("-hayabusa needs -hayabusa-home and -hayabusa-rules")
	}
	if err := meter.Build(work); err != nil {
		return err
	}
	folder := cmp.Or(*keep, filepath.Join(work, "logs"))
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	if *exports {
		return timeExports(folder, work, names)
	}
	logs, err := prepareLogs(folder, names)
	if err != nil {
		return err
	}
	bytes, err := sizeOf(folder)
	if err != nil {
		return err
	}
	forgetOwnPeak()
	fmt.Printf("%d logs, %d MB, on %d cores (%s/%s); the median of up to %d runs\n\n",
		len(logs), bytes>>20, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, *runs)
	return report(jobs(folder, logs, work), work)
}

func forgetOwnPeak() {
	if err := meter.ForgetOwnPeak(); err != nil {
		fmt.Fprintln(os.Stderr, "speed: peak memory will be wrong:", err)
	}
}

func prepareLogs(folder string, names *regexp.Regexp) ([]string, error) {
	if *size == 0 {
		return copyLogs(*meter.Corpus, folder, *above<<20, names)
	}
	return buildLogs(filepath.Join(*meter.Corpus, "cases"), folder, *size<<20, names)
}

// job is one task with the same inputs for every contender. Daubert comes first.
type job struct {
	name       string
	contenders []contender
}

func jobs(folder string, logs []string, work string) []job {
	ours := func(args ...string) []contender {
		return []contender{{name: "daubert", commands: [][]string{append([]string{*meter.Daubert}, args...)}, bulky: args[0] == "parse"}}
	}
	sigma := filepath.Join(*meter.Corpus, "sigma")
	parse := job{"parse", ours("parse", folder)}
	hunt := job{"hunt, SigmaHQ", ours("hunt", folder, "--json", "--no-builtin-rules", "--rules", sigma)}
	if *evtxDump != "" {
		dump := contender{name: "evtx_dump", bulky: true}
		for _, log := range logs {
			dump.commands = append(dump.commands, []string{*evtxDump, "-o", "jsonl", log})
		}
		parse.contenders = append(parse.contenders, dump)
	}
	if *chainsaw != "" {
		hunt.contenders = append(hunt.contenders, contender{name: "chainsaw", commands: [][]string{
			{*chainsaw, "--no-banner", "hunt", folder, "--sigma", sigma, "--mapping", *mapping, "--jsonl", "--skip-errors"},
		}})
	}
	all := []job{parse, hunt}
	if *hayabusaRules != "" {
		// Hayabusa needs SigmaHQ's rules as its converter writes them, so Daubert is given those too.
		rules, output := filepath.Join(*hayabusaRules, "sigma"), filepath.Join(work, "hayabusa.jsonl")
		converted := job{"hunt, SigmaHQ converted", ours("hunt", folder, "--json", "--no-builtin-rules", "--rules", rules)}
		if *hayabusa != "" {
			command := []string{
				*hayabusa, "json-timeline", "--directory", folder, "--rules", rules, "--rules-config", filepath.Join(*hayabusaRules, "config"),
				"--JSONL-output", "--output", output, "--clobber", "--no-wizard", "--no-summary", "--no-color", "--quiet", "--quiet-errors", "--UTC",
			}
			theirs := contender{name: "hayabusa", dir: *hayabusaHome, output: output, commands: [][]string{command}}
			converted.contenders = append(converted.contenders, theirs)
		}
		all = append(all, converted)
	}
	return append(all, job{"hunt, SigmaHQ and built-in", ours("hunt", folder, "--json", "--rules", sigma)})
}

func report(jobs []job, home string) error {
	fmt.Println("| Job | Tool | Wall (s) | CPU (s) | Peak (MB) | Lines out | Wall, to Daubert's | CPU, to Daubert's |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|")
	for _, j := range jobs {
		var ours figures
		for i, c := range j.contenders {
			f, err := c.measure(*runs, home)
			if err != nil {
				return err
			}
			if i == 0 {
				ours = f
			}
			fmt.Printf("| %s | %s | %.2f | %.2f | %d | %d | %.2f | %.2f |\n", j.name, c.name, f.wall.Seconds(), f.cpu.Seconds(),
				f.peak>>20, f.lines, f.wall.Seconds()/ours.wall.Seconds(), f.cpu.Seconds()/ours.cpu.Seconds())
		}
	}
	return nil
}
