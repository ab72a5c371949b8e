package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/daubert-dfir/daubert/benchmarks/internal/meter"
	"github.com/daubert-dfir/daubert/internal/testkit/ioctest"
)

const indicators = 1000

type swept struct {
	cost meter.Cost
	seen string
}

var seenCount = regexp.MustCompile(`(?m)^([\d,]+) of [\d,]+ indicators seen`)

func (t *measured) sweep(work string) error {
	list := filepath.Join(work, "indicators.txt")
	if err := os.WriteFile(list, []byte(ioctest.List(indicators)), 0o644); err != nil {
		return err
	}
	cost, said, err := daubert("sweep", t.caseFolder, list)
	if seen := seenCount.FindStringSubmatch(said); seen != nil {
		t.swept = swept{cost, seen[1]}
	}
	return err
}

func reportSweeps(runs []*measured) {
	fmt.Printf("\nA sweep for %d indicators\n\n", indicators)
	fmt.Println("| Records | Seen | Wall (s) | CPU (s) | Peak (MB) |")
	fmt.Println("|--:|--:|--:|--:|--:|")
	for _, t := range runs {
		fmt.Printf("| %d | %s | %.1f | %.1f | %d |\n",
			t.Records, t.swept.seen, t.swept.cost.Wall.Seconds(), t.swept.cost.CPU.Seconds(), t.swept.cost.Peak>>20)
	}
}
