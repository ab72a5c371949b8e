package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/benchmarks/internal/meter"
)

// contender is one way to do a job. Its commands run one after another.
type contender struct {
	name     string
	commands [][]string
	dir      string
	// output is the file of results, one a line. If it is empty they go to stdout.
	output string
	// bulky results are counted in a run of their own, and the timed runs send them to the null device.
	bulky bool
}

type figures struct {
	wall, cpu time.Duration
	peak      int64 // bytes
	lines     int
}

type lineCounter int

func (n *lineCounter) Write(p []byte) (int, error) {
	*n += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

// A run that takes this long has averaged out its own noise, and is not repeated.
const longRun = time.Minute

// measure gives the run whose wall time is the median, with the highest peak of any run.
func (c contender) measure(runs int, home string) (figures, error) {
	var counted figures
	var err error
	if c.bulky {
		counted, err = c.run(home, true)
	}
	var all []figures
	for err == nil && len(all) < runs && (all == nil || all[0].wall < longRun) {
		var f figures
		f, err = c.run(home, !c.bulky)
		all = append(all, f)
		counted.lines, counted.peak = max(counted.lines, f.lines), max(counted.peak, f.peak)
	}
	if err != nil || counted.lines == 0 {
		return counted, cmp.Or(err, fmt.Errorf("%s printed no results, so it did not do the job", c.name))
	}
	slices.SortFunc(all, func(a, b figures) int { return cmp.Compare(a.wall, b.wall) })
	counted.wall, counted.cpu = all[len(all)/2].wall, all[len(all)/2].cpu
	return counted, nil
}

func (c contender) run(home string, count bool) (f figures, err error) {
	var lines lineCounter
	for _, words := range c.commands {
		var messages bytes.Buffer
		command := exec.Command(words[0], words[1:]...)
		command.Dir, command.Stderr = c.dir, &messages
		command.Env = append(os.Environ(), "DAUBERT_HOME="+home)
		if c.output != "" {
			command.Stdout = &messages
		} else if count {
			command.Stdout = &lines
		}
		cost, err := meter.Run(command)
		if err != nil {
			return f, fmt.Errorf("%s: %w\n%s", c.name, err, &messages)
		}
		f.wall, f.cpu, f.peak = f.wall+cost.Wall, f.cpu+cost.CPU, max(f.peak, cost.Peak)
		if *meter.Verbose {
			fmt.Fprint(os.Stderr, &messages)
		}
	}
	if c.output != "" {
		file, err := os.Open(c.output)
		if err != nil {
			return f, err
		}
		defer file.Close()
		if _, err := io.Copy(&lines, file); err != nil {
			return f, err
		}
	}
	f.lines = int(lines)
	return f, nil
}
