// Package cli is the command line. Results go to stdout, and progress and messages to stderr.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/pprof"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// The exit codes. Scripts rely on them.
const (
	exitDone       = 0
	exitFailed     = 1
	exitUsage      = 2
	exitIncomplete = 3
	exitUnverified = 4
)

// failure is an error with its exit code and a hint at what to try. With no cause it prints nothing.
type failure struct {
	code  int
	cause error
	hint  string
}

func (f *failure) Error() string { return fmt.Sprint(f.cause) }
func (f *failure) Unwrap() error { return f.cause }

func exit(code int) error { return &failure{code: code} }

func usage(format string, args ...any) error {
	return &failure{code: exitUsage, cause: fmt.Errorf(format, args...)}
}

func hinted(cause error, hint string) error { return &failure{exitFailed, cause, hint} }

// app is what every command shares.
type app struct {
	out      *bufio.Writer
	messages io.Writer
	progress *terminal.Progress
	tz       shownZone
}

// say prints one message. Whatever it holds of evidence stays text.
func (a *app) say(format string, args ...any) {
	a.progress.Clear()
	fmt.Fprintln(a.messages, "daubert: "+terminal.Safe(fmt.Sprintf(format, args...)))
}

// print adds one line to the results, with the same care.
func (a *app) print(format string, args ...any) {
	fmt.Fprintln(a.out, terminal.Safe(fmt.Sprintf(format, args...)))
}

// Main runs the command in os.Args and returns its exit code.
func Main() int {
	return execute(&cobra.Command{
		Use:   "daubert",
		Short: "Triage forensic evidence, and report only what was re-read from the original bytes",
		Long: "Daubert triages forensic evidence and reports only what it has re-read from the original bytes.\n" +
			"Start with `daubert demo`, or with `daubert triage EVIDENCE --case FOLDER`.\n\n" +
			"Exit codes: 0 done, 1 failed, 2 wrong usage, 3 some evidence could not be read or a model did not finish, 4 verification failed.",
	}, addCommands)
}

func execute(root *cobra.Command, addCommands func(*cobra.Command, *app)) int {
	defer tuneRuntime()()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	a := &app{out: bufio.NewWriterSize(os.Stdout, 64<<10), messages: os.Stderr, progress: terminal.NewProgress(os.Stderr)}
	started := false
	root.Version = VersionLine()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		started = err == nil
		return err
	}
	// The flag library marks every switch with [=true|false], which nobody types.
	cobra.AddTemplateFunc("plain", strings.NewReplacer("[=true|false]", strings.Repeat(" ", len("[=true|false]"))).Replace)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages |", "FlagUsages | plain |"))
	registerPasswords(root)
	addCommands(root, a)
	addCompletions(root)
	command, err := root.ExecuteContextC(ctx)
	a.progress.Clear()
	if flushErr := a.out.Flush(); flushErr != nil {
		err = fmt.Errorf("writing the output: %w", flushErr)
	}
	return a.conclude(command, cmp.Or(err, evidence.StayedLocked()), started)
}

func (a *app) conclude(command *cobra.Command, err error, started bool) int {
	f := &failure{code: exitFailed, cause: err}
	switch {
	case err == nil:
		return exitDone
	case errors.As(err, &f):
	case !started:
		f.code = exitUsage
	case errors.Is(err, context.Canceled):
		f.cause = errors.New("interrupted")
	case errors.Is(err, evidence.ErrLocked):
		f.code, f.hint = exitIncomplete, evidence.PasswordHint
	case errors.Is(err, evidence.ErrChanged), errors.Is(err, ledger.ErrBroken):
		f.code = exitUnverified
	}
	if f.code == exitUsage && f.cause != nil && f.hint == "" {
		f.hint = fmt.Sprintf("see `%s --help`", command.CommandPath())
	}
	if durable.IsFull(f.cause) {
		f.hint = "a disk is full; make room and run the same command again. What the case has recorded is safe"
	}
	if f.cause != nil {
		a.say("%v", f.cause)
		a.pointAt(f.cause)
	}
	if f.hint != "" {
		a.say("hint: %s", f.hint)
	}
	return f.code
}

// tuneRuntime trades some memory for less collecting, and starts the profile that DAUBERT_CPU_PROFILE asks for.
func tuneRuntime() (stop func()) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		paceCollector()
	}
	if path := os.Getenv("DAUBERT_CPU_PROFILE"); path != "" {
		if file, err := os.Create(path); err != nil || pprof.StartCPUProfile(file) != nil {
			fmt.Fprintln(os.Stderr, "daubert: cannot write a profile to", path)
		}
	}
	return pprof.StopCPUProfile
}

// arguments checks the number of arguments, and names the one that is missing. A last name that ends in "..." may repeat.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		repeats := len(names) > 0 && names[len(names)-1] == "PATH..."
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s is missing", names[len(args)])
		case len(args) > len(names) && !repeats:
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}
