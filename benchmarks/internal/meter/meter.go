// Package meter builds the product and measures what a process costs.
package meter

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// The flags that every benchmark takes.
var (
	Corpus  = PathFlag("corpus", os.Getenv("DAUBERT_CORPUS"), "the evidence corpus")
	Daubert = PathFlag("daubert", "", "the daubert binary (default: build it)")
	Verbose = flag.Bool("v", false, "show what each tool says, such as how many rules it loaded")
	only    = flag.String("only", "", "use only the logs whose file name matches this regular expression")
)

// Main runs a benchmark with a temporary folder, and the pattern of the logs that it is to use.
func Main(name string, run func(work string, only *regexp.Regexp) error) {
	flag.Parse()
	log.SetFlags(0)
	log.SetPrefix(name + ": ")
	names, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal("-only: ", err)
	} else if *Corpus == "" {
		log.Fatal("give -corpus or set DAUBERT_CORPUS")
	}
	work, err := os.MkdirTemp("", "daubert-"+name+"-")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(work, names), os.RemoveAll(work)); err != nil {
		log.Fatal(err)
	}
}

// Cost is what one process took.
type Cost struct {
	Wall, CPU time.Duration
	Peak      int64 // bytes
}

// Run runs a command to its end.
func Run(command *exec.Cmd) (Cost, error) {
	start := time.Now()
	err := command.Run()
	state := command.ProcessState
	if state == nil {
		return Cost{}, err
	}
	return Cost{time.Since(start), state.UserTime() + state.SystemTime(), peakMemory(state)}, err
}

// Within measures each call of a function in this process.
func Within(do func(i int) error) func(i int) (Cost, error) {
	return func(i int) (Cost, error) {
		start, used := time.Now(), ownCPU()
		err := do(i)
		return Cost{Wall: time.Since(start), CPU: ownCPU() - used}, err
	}
}

// Build compiles daubert into folder, unless -daubert names a binary.
func Build(folder string) error {
	if *Daubert != "" {
		return nil
	}
	*Daubert = filepath.Join(folder, "daubert")
	output, err := exec.Command("go", "build", "-o", *Daubert, "github.com/daubert-dfir/daubert/cmd/daubert").CombinedOutput()
	if err != nil {
		return fmt.Errorf("building daubert: %w\n%s", err, output)
	}
	return nil
}

// PathFlag declares a flag whose value is made absolute, since a tool may run in a folder of its own.
func PathFlag(name, value, usage string) *string {
	flag.Func(name, usage, func(path string) (err error) {
		value, err = filepath.Abs(path)
		return err
	})
	return &value
}
