package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/benchmarks/internal/meter"
)

// triaged is what one triage read, found and cost.
type triaged struct {
	records, findings int
	cost              meter.Cost
}

var (
	recordCount  = regexp.MustCompile(`(?m)^Read ([\d,]+) record`)
	findingCount = regexp.MustCompile(`(?m)^([\d,]+) findings?:`)
)

func sigmaHQ() string { return filepath.Join(*meter.Corpus, "sigma") }

// triage makes a new case. args are the evidence and any flags.
func triage(caseFolder string, args ...string) (triaged, error) {
	if err := os.RemoveAll(caseFolder); err != nil {
		return triaged{}, err
	}
	cost, said, err := daubert(append([]string{"triage", "--case", caseFolder}, args...)...)
	t := triaged{countIn(said, recordCount), countIn(said, findingCount), cost}
	if err == nil && t.records == 0 {
		err = fmt.Errorf("daubert triage did not say how many records it read:\n%s", said)
	}
	return t, err
}

func countIn(said string, pattern *regexp.Regexp) (count int) {
	if match := pattern.FindStringSubmatch(said); match != nil {
		count, _ = strconv.Atoi(strings.ReplaceAll(match[1], ",", "")) // it is digits
	}
	return count
}

func printHeader() {
	fmt.Println("\n| Evidence | Records | Findings | Wall (s) | CPU (s) | Records a CPU-second | Cores busy | Peak (MB) |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|")
}

func (t triaged) printRow(name string) {
	wall, cpu := t.cost.Wall.Seconds(), t.cost.CPU.Seconds()
	fmt.Printf("| %s | %d | %d | %.1f | %.1f | %.0f | %.0f%% | %d |\n",
		name, t.records, t.findings, wall, cpu, float64(t.records)/cpu, 100*cpu/wall/float64(runtime.NumCPU()), t.cost.Peak>>20)
}

// against compares the cost with that of a smaller run.
func (t triaged) against(small triaged) string {
	return fmt.Sprintf("%.1f times the wall time, %.1f times the CPU time and %.2f times the memory",
		t.cost.Wall.Seconds()/small.cost.Wall.Seconds(), t.cost.CPU.Seconds()/small.cost.CPU.Seconds(),
		float64(t.cost.Peak)/float64(small.cost.Peak))
}

// timeReal triages the corpus's evidence as it is.
func timeReal() error {
	printHeader()
	for _, c := range []struct{ name, paths string }{
		{"mix", "attacks cases/aptsim-win10 cases/clean-win10 intrusions/szechuan-dc"},
		{"operations", "operations"},
	} {
		args := []string{"--rules", sigmaHQ()}
		for path := range strings.FieldsSeq(c.paths) {
			args = append(args, filepath.Join(*meter.Corpus, path))
		}
		t, err := triage(filepath.Join(*keep, c.name+".case"), args...)
		if err != nil {
			return err
		}
		t.printRow(c.name)
	}
	return nil
}
