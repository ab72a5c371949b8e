// Command scale times a whole `daubert triage` of engagements of growing size. docs/reference/speed.md gives the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/benchmarks/internal/meter"
)

var (
	sizes   = flag.String("records", "1000000,10000000", "the size of each engagement, in records")
	perHost = flag.Int("per-host", 333_333, "the records of one host")
	keep    = meter.PathFlag("keep", "", "leave the engagements and their cases in this folder, and use the engagements that are there")
)

func main() { meter.Main("scale", run) }

func run(work string, names *regexp.Regexp) error {
	var counts []int
	for size := range strings.SplitSeq(*sizes, ",") {
		count, err := strconv.Atoi(strings.TrimSpace(size))
		if err != nil || count < 1 {
			return fmt.Errorf("-records: %q is not a number of records, such as 1000000", size)
		}
		counts = append(counts, count)
	}
	if *perHost < 1 {
		return errors.New("-per-host must be at least 1")
	}
	if err := meter.Build(work); err != nil {
		return err
	}
	*keep = cmp.Or(*keep, work)
	var runs []*measured
	for _, count := range counts {
		e, err := prepare(*keep, count, *perHost, names)
		if err != nil {
			return err
		}
		t := &measured{engagement: e, home: filepath.Join(*keep, "home"), caseFolder: e.Folder + ".case"}
		if err := t.triage(); err != nil {
			return err
		}
		if err := t.sweep(work); err != nil {
			return err
		}
		runs = append(runs, t)
	}
	report(runs)
	reportSweeps(runs)
	for _, t := range runs {
		if err := t.search(); err != nil {
			return err
		}
	}
	return nil
}

// measured is one engagement and the case that is made of it.
type measured struct {
	engagement
	home, caseFolder string
	cost             meter.Cost
	caseBytes        int64
	swept            swept
}

// daubert runs one command of the product, and gives what it printed.
func (t *measured) daubert(args ...string) (meter.Cost, string, error) {
	if err := meter.ForgetOwnPeak(); err != nil {
		fmt.Fprintln(os.Stderr, "scale: peak memory will be wrong:", err)
	}
	var said strings.Builder
	command := exec.Command(*meter.Daubert, args...)
	command.Stdout, command.Stderr = &said, &said
	command.Env = append(os.Environ(), "DAUBERT_HOME="+t.home)
	cost, err := meter.Run(command)
	if err != nil {
		return cost, "", fmt.Errorf("daubert %s: %w\n%s", args[0], err, &said)
	}
	if *meter.Verbose {
		fmt.Fprint(os.Stderr, &said)
	}
	return cost, said.String(), nil
}

func (t *measured) triage() (err error) {
	if err := os.RemoveAll(t.caseFolder); err != nil {
		return err
	}
	rules := filepath.Join(*meter.Corpus, "sigma")
	if t.cost, _, err = t.daubert("triage", t.Folder, "--case", t.caseFolder, "--rules", rules); err != nil {
		return err
	}
	t.caseBytes, err = bytesIn(t.caseFolder)
	return err
}

func bytesIn(folder string) (total int64, err error) {
	err = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			total += info.Size()
		}
		return err
	})
	return total, err
}

func report(runs []*measured) {
	fmt.Printf("On %d cores (%s/%s)\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	fmt.Println("| Records | Hosts | EVTX (MB) | Wall (s) | CPU (s) | Records a CPU-second | Peak (MB) | Case (MB) | Case, to EVTX |")
	fmt.Println("|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, t := range runs {
		fmt.Printf("| %d | %d | %d | %.1f | %.1f | %.0f | %d | %d | %.2f |\n",
			t.Records, t.Hosts, t.Bytes>>20, t.cost.Wall.Seconds(), t.cost.CPU.Seconds(),
			float64(t.Records)/t.cost.CPU.Seconds(), t.cost.Peak>>20, t.caseBytes>>20, float64(t.caseBytes)/float64(t.Bytes))
	}
	first := runs[0]
	for _, t := range runs[1:] {
		fmt.Printf("\n%.1f times the records take %.1f times the wall time, %.1f times the CPU time and %.2f times the memory.\n",
			float64(t.Records)/float64(first.Records), t.cost.Wall.Seconds()/first.cost.Wall.Seconds(),
			t.cost.CPU.Seconds()/first.cost.CPU.Seconds(), float64(t.cost.Peak)/float64(first.cost.Peak))
	}
}
