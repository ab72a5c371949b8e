// Package sandbox runs outside programs under the kernel's confinement. It is the only package that
// starts processes. docs/reference/sandbox.md describes the layers.
//
// The binary starts itself again as the sandbox's first process. That is caught by this package's
// init, so it works from any binary that imports the package, a test's too.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// Spec is what to run, and all that it may reach. Paths are absolute.
type Spec struct {
	// Argv is one program. Script, if Argv is empty, is shell text that is interpreted inside the sandbox.
	Argv   []string
	Script string
	// Dir is the working folder. Unless a path below covers it, it shows none of its own files.
	Dir string
	// Env holds NAME=VALUE additions to a fixed environment. Nothing is inherited.
	Env []string

	// Evidence may be read. ReadOnly may also be executed, as the system's programs may. Writable may be read and changed.
	Evidence, ReadOnly, Writable []string
	// Hidden is cut out of any folder above it that is granted. The home folder always is.
	Hidden []string

	Limits Limits
	// Stderr may be nil.
	Stderr io.Writer

	// Confined, if set, is called once the canary has passed. The command starts only if it returns nil.
	Confined func(Layers) error
	// Judge, if set, is asked before each step of a Script. An error ends the script, and is in Result.Stopped.
	// Its context ends with the sandbox.
	Judge func(context.Context, Step) error
	// Observe, if set, is told what the programs do, one event at a time. They wait while it runs.
	Observe func(Event)

	// Tests leave layers out, and may then skip the refusal to see that the canary notices.
	without  omissions
	reckless bool
}

type omissions struct{ Namespaces, Landlock, Seccomp, Observer bool }

// Limits bound a sandbox. Zero means no limit.
type Limits struct {
	Time time.Duration
	// Memory is in bytes, for each process and for all together.
	Memory int64
	// Output is in bytes, for stdout and stderr together. Only Run applies it.
	Output int64
}

// MinMemory is the least in which the sandbox's own first process can run.
const MinMemory = 256 << 20

// MaxProcesses is how many a sandbox may hold at once.
const MaxProcesses = 512

// Step is something that a script is about to do, with everything expanded. One of Argv, Read and Write is set.
type Step struct {
	Dir         string
	Argv        []string
	Read, Write string
}

// Action is what an Event tells of.
type Action string

// The actions. Each is an attempt, seen before the kernel has allowed or refused it.
const (
	Exec    Action = "exec"
	Read    Action = "read"
	Write   Action = "write"
	Update  Action = "update" // opened to read and write
	List    Action = "list"
	Connect Action = "connect"
	// Unseen means that a call was made whose arguments could not be read.
	Unseen Action = "unseen"
)

// Event is one thing that a program tried.
type Event struct {
	Action Action `json:"action"`
	// Target is a path with its links resolved, or an address.
	Target string   `json:"target,omitempty"`
	Argv   []string `json:"argv,omitempty"`
	// Missing means that the sandbox showed nothing at that path.
	Missing bool `json:"missing,omitempty"`
}

// Result is how a sandbox ended.
type Result struct {
	// ExitCode is as a shell gives it: 128 plus the signal for a program that was killed.
	ExitCode int
	Layers   Layers
	// Stopped says why the command was ended early: ErrLimit, Judge's error, or the context's.
	Stopped error
	// Echoed is what the script's own echo and printf wrote to stdout.
	Echoed string
	// Fed is set if the script handed text of its own to a program or a file, or echoed more than Echoed can hold.
	Fed bool
}

// UseLinux is the fix on every other system.
const UseLinux = "run this on Linux, in a virtual machine or WSL 2"

var (
	// ErrUnavailable means that this machine cannot confine a command well enough, so none is run.
	ErrUnavailable = errors.New("commands cannot be confined here")
	// ErrLimit means that a command went past one of its limits.
	ErrLimit = errors.New("the command was stopped")
)

// Process is a running sandbox.
type Process struct {
	// The caller closes Stdin and Stdout.
	Stdin  io.WriteCloser
	Stdout io.ReadCloser
	Layers Layers

	stop   context.CancelCauseFunc
	ended  chan struct{}
	result Result
}

// Wait returns once every process in the sandbox is gone and the last event has been delivered.
func (p *Process) Wait() Result {
	<-p.ended
	return p.result
}

// Close kills whatever still runs, waits, and closes the pipes.
func (p *Process) Close() error {
	p.stop(context.Canceled)
	p.Wait()
	_, _ = p.Stdin.Close(), p.Stdout.Close() // the caller may have closed them
	return nil
}

// Run runs a command to its end, with nothing on its stdin. An error means that it never started.
func Run(ctx context.Context, spec Spec, stdout io.Writer) (Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	budget := &outputBudget{limit: spec.Limits.Output, stop: stop}
	if spec.Stderr != nil {
		spec.Stderr = budgeted{budget, spec.Stderr}
	}
	p, err := Start(ctx, spec)
	if err != nil {
		return Result{}, err
	}
	defer p.Close()
	_ = p.Stdin.Close()
	if _, err := io.Copy(budgeted{budget, stdout}, p.Stdout); err != nil {
		stop(err)
	}
	result := p.Wait()
	if budget.failure != nil {
		result.Stopped = budget.failure // even if the command had ended by itself, some output is lost
	}
	return result, nil
}

// Probe starts a sandbox that runs nothing, and tells which layers held.
func Probe(ctx context.Context) (Layers, error) {
	result, err := Run(ctx, Spec{Script: ":", Dir: "/"}, io.Discard)
	return result.Layers, err
}

type outputBudget struct {
	mu          sync.Mutex
	limit, used int64
	failure     error
	stop        context.CancelCauseFunc
}

type budgeted struct {
	*outputBudget
	to io.Writer
}

func (b budgeted) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failure != nil {
		return 0, b.failure
	}
	allowed := data
	if b.limit > 0 {
		allowed = data[:min(int64(len(data)), b.limit-b.used)]
	}
	n, err := b.to.Write(allowed)
	b.used += int64(n)
	if err == nil && len(allowed) < len(data) {
		err = fmt.Errorf("%w: its output passed the limit of %d bytes", ErrLimit, b.limit)
	}
	b.failure = err
	if err != nil {
		b.stop(err)
	}
	return n, err
}
