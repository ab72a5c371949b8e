// Command scale times a whole `daubert triage` of real and of grown evidence. docs/reference/speed.md gives the method.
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
	parts   = flag.String("parts", "real,tenfold,grown", "which to time: the corpus's real evidence, made-up scenes, grown event logs")
	sizes   = flag.String("records", "1000000,10000000", "the size of each engagement, in records")
	perHost = flag.Int("per-host", 333_333, "the records of one host")
	keep    = meter.PathFlag("keep", "", "leave the engagements and their cases in this folder, and use the engagements that are there")
)

func main() { meter.Main("scale", run) }

func run(work string, names *regexp.Regexp) error {
	if err := meter.Build(work); err != nil {
		return err
	}
	*keep = cmp.Or(*keep, work)
	fmt.Printf("On %d cores (%s/%s)\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	for part := range strings.SplitSeq(*parts, ",") {
		var err error
		switch part {
		case "real":
			err = timeReal()
		case "tenfold":
			err = timeTenfold()
		case "grown":
			err = timeGrown(work, names)
		default:
			err = fmt.Errorf("-parts: %q is not real, tenfold or grown", part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func timeGrown(work string, names *regexp.Regexp) error {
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
	var runs []*measured
	for _, count := range counts {
		e, err := prepare(*keep, count, *perHost, names)
		if err != nil {
			return err
		}
		t := &measured{engagement: e, caseFolder: e.Folder + ".case"}
		if t.triaged, err = triage(t.caseFolder, e.Folder, "--rules", sigmaHQ()); err != nil {
			return err
		}
		if t.caseBytes, err = bytesIn(t.caseFolder); err != nil {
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
	triaged
	caseFolder string
	caseBytes  int64
	swept      swept
}

// daubert runs one command of the product, and gives what it printed.
func daubert(args ...string) (meter.Cost, string, error) {
	if err := meter.ForgetOwnPeak(); err != nil {
		fmt.Fprintln(os.Stderr, "scale: peak memory will be wrong:", err)
	}
	var said strings.Builder
	command := exec.Command(*meter.Daubert, args...)
	command.Stdout, command.Stderr = &said, &said
	command.Env = append(os.Environ(), "DAUBERT_HOME="+filepath.Join(*keep, "home"))
	cost, err := meter.Run(command)
	const incomplete = 3 // some real evidence can be read only in part
	if err != nil && command.ProcessState.ExitCode() != incomplete {
		return cost, "", fmt.Errorf("daubert %s: %w\n%s", args[0], err, &said)
	}
	if *meter.Verbose {
		fmt.Fprint(os.Stderr, &said)
	}
	return cost, said.String(), nil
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
	printHeader()
	for _, t := range runs {
		t.printRow(fmt.Sprintf("%d hosts, %d MB of EVTX, a case of %d MB", t.Hosts, t.Bytes>>20, t.caseBytes>>20))
	}
	for _, t := range runs[1:] {
		fmt.Printf("\n%.1f times the records take %s.\n", float64(t.records)/float64(runs[0].records), t.against(runs[0].triaged))
	}
}
