package cli

import (
	"errors"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// byteSize is a flag such as 512MiB or 2G.
type byteSize struct {
	bytes *int64
	least int64
}

func (b byteSize) Type() string   { return "size" }
func (b byteSize) String() string { return humanize.IBytes(uint64(*b.bytes)) }
func (b byteSize) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 || int64(n) < b.least || strings.Contains(text, ",") {
		return errors.New("give a size such as 512MiB or 2GiB, of at least " + humanize.IBytes(uint64(b.least)))
	}
	*b.bytes = int64(n)
	return nil
}

func runCommand(a *app) *cobra.Command {
	command := guard.Command{Options: guard.Options{Limits: guard.DefaultLimits}}
	var quiet bool
	cmd := &cobra.Command{
		Use: "run CASE -- 'COMMAND'", Short: "Run an outside command past the policy and inside the sandbox, and record it",
		Long: "Run an outside command past the policy and inside the sandbox, and record it. It starts in the case's work folder,\n" +
			"the only one that it can write to. It can read the evidence, and has no network and no standard input.\n" +
			"Its output is passed on and stored, and each line is a record that a finding can cite.\n\n" +
			"The exit code is the command's own, 126 if it was denied, or 124 if it was stopped at a limit.",
		Example: "  daubert run c -- 'fls -r -o 2048 /evidence/disk.E01 | grep -i prefetch'",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 {
				return errors.New("the command must be one argument: put it in single quotes")
			}
			return arguments("CASE", "COMMAND")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			command.Text = args[1]
			if command.Limits.Time <= 0 {
				return usage("--timeout must be more than zero")
			}
			if command.Policy, err = policy.Load(command.PolicyFile); err == nil && command.PolicyFile != "" {
				command.PolicyFile, err = filepath.Abs(command.PolicyFile)
			}
			if err != nil {
				return err
			}
			return withCase(args[0], func(c *casefile.Case) error { return a.runGuarded(cmd, c, command, quiet) })
		},
	}
	cmd.Flags().StringVar(&command.PolicyFile, "policy", "", "judge by the policy in `FILE`, and not the built-in one")
	cmd.Flags().StringVar(&command.Call, "call", "", "ledger it under this `ID`, such as a harness's tool-use id")
	cmd.Flags().StringVar(&command.Dir, "dir", "", "start in `DIR`, which this does not make readable or writable")
	cmd.Flags().DurationVar(&command.Limits.Time, "timeout", command.Limits.Time, "stop it after this `DURATION`")
	cmd.Flags().Var(byteSize{&command.Limits.Memory, sandbox.MinMemory}, "max-memory", "allow its processes this `SIZE` of memory")
	cmd.Flags().Var(byteSize{&command.Limits.Output, 1}, "max-output", "stop it once it has printed this `SIZE`")
	cmd.Flags().BoolVarP(&quiet, "quiet", "q", false, "do not say how the output can be cited")
	return cmd
}

func (a *app) runGuarded(cmd *cobra.Command, c *casefile.Case, command guard.Command, quiet bool) error {
	// A harness's timeout or a closed pipe ends the command, and its end is still recorded.
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stdout, flushStdout := passOn(os.Stdout)
	stderr, flushStderr := passOn(os.Stderr)
	command.Stdout, command.Stderr = stdout, stderr
	command.Waiting = func(reasons []string) {
		a.say("waiting for an examiner to run `daubert approve %s`: %s", c.Folder, strings.Join(reasons, "; "))
	}
	result, err := guard.Run(ctx, c, command)
	flushStdout()
	flushStderr()
	if errors.Is(err, sandbox.ErrUnavailable) {
		return hinted(err, "`daubert doctor` says what would fix it")
	} else if err != nil {
		return err
	}
	switch {
	case result.Denied:
		for _, reason := range result.Reasons {
			a.say("denied: %s", reason)
		}
		if result.Output != nil {
			a.say("call %s was stopped at that step; those before it have run", result.Call)
		} else {
			a.say("call %s was not run", result.Call)
		}
	case strings.HasPrefix(result.Stopped, sandbox.ErrLimit.Error()):
		a.say("%s", result.Stopped)
		a.say("hint: narrow it, send its output to a file in work/, or raise --timeout, --max-memory or --max-output")
	case result.Stopped != "":
		a.say("the command was stopped: %s", result.Stopped)
	}
	if o := result.Output; o != nil && o.Size > 0 && !quiet {
		a.sayHowToCite(o)
	}
	if result.ExitCode == 0 {
		return nil
	}
	return exit(result.ExitCode)
}

func (a *app) sayHowToCite(o *casefile.Output) {
	switch {
	case o.Records == 0:
		a.say("call %s: the output is stored as %s", o.Call, o.Path)
	case o.NotEvidence != "":
		a.say("call %s: the output is stored as %s, and is no evidence: %s", o.Call, o.Path, o.NotEvidence)
	default:
		a.say("call %s: cite line N of the output as record %s:N", o.Call, o.ID)
	}
	for _, note := range o.Notes {
		a.say("%s: %s", o.Path, note)
	}
}

// passOn gives a file or a pipe the very bytes, and a terminal text that cannot steer it.
func passOn(file *os.File) (w io.Writer, flush func()) {
	if !term.IsTerminal(int(file.Fd())) {
		return file, func() {}
	}
	safe := &terminal.SafeWriter{To: file}
	return safe, safe.Flush
}
