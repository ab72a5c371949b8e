package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// execution is one command on its way through the sandbox.
type execution struct {
	c             *casefile.Case
	options       Options
	call, command string
	scope         policy.Scope
	// allowance shares a commit with the command's start.
	allowance *Decision
	parsed    bool
	copies    *Copies
}

func newExecution(c *casefile.Case, options Options, command string) (*execution, error) {
	given := options.Limits
	options.Limits = sandbox.Limits{
		Time:   cmp.Or(given.Time, DefaultLimits.Time),
		Memory: cmp.Or(given.Memory, DefaultLimits.Memory),
		Output: cmp.Or(given.Output, DefaultLimits.Output),
	}
	scope, err := policy.ScopeOf(c, options.Dir)
	if err == nil {
		err = os.MkdirAll(scope.Work, 0o755) // an archive of the case may have dropped it
	}
	return &execution{c: c, options: options, call: cmp.Or(options.Call, casefile.NewCall()), command: command, scope: scope}, err
}

func notLedgered(err error) error {
	return fmt.Errorf("the ledger cannot be written, so the command was not run: %w", err)
}

func (e *execution) logFirst(entryType string, data any) error {
	_, err := e.c.Commit(e.call, func(tx *casefile.Tx) error {
		if e.allowance != nil {
			tx.Log(TypeDecision, e.allowance)
		}
		tx.Log(entryType, data)
		return nil
	})
	if err != nil {
		return notLedgered(err)
	}
	return nil
}

// run completes spec, which holds what to run, and stores what comes of it.
func (e *execution) run(ctx context.Context, spec sandbox.Spec) (*Result, error) {
	v, err := viewOf(e.c)
	if err != nil {
		return nil, err
	}
	capture, err := e.c.NewCapture()
	if err != nil {
		return nil, err
	}
	t := newTracer(v, e.copies)
	start := time.Now()
	ended, err := e.confine(ctx, v.grant(spec), capture, t)
	if err != nil {
		capture.Discard()
		return nil, err
	}
	result := &Result{Call: e.call, Layers: ended.Layers, c: e.c}
	result.Finished = Finished{ExitCode: ended.ExitCode, Seconds: time.Since(start).Round(time.Millisecond).Seconds()}
	var denied *denial
	if ended.Stopped != nil {
		result.ExitCode, result.Stopped = ExitStopped, ended.Stopped.Error()
	}
	if errors.As(ended.Stopped, &denied) {
		result.ExitCode, result.Denied, result.Reasons = ExitDenied, true, denied.reasons
	}
	from := t.provenance(ended)
	from.Call, from.Command, from.Parsed = e.call, e.command, e.parsed
	host, err := t.host(e.c)
	if err != nil {
		return nil, err
	}
	// What an interrupted command did is recorded like any other's.
	result.Output, err = capture.Store(context.WithoutCancel(ctx), from, host, func(tx *casefile.Tx) {
		if observed := t.Take(); observed != nil {
			tx.Log(TypeObserved, observed)
		}
		tx.Log(TypeFinished, result.Finished)
	})
	if err != nil {
		return nil, fmt.Errorf("the command ran, but its end could not be recorded: %w", err)
	}
	return result, nil
}

// flushInterval bounds what a crash can lose of a long command's events.
const flushInterval = 2 * time.Second

func (e *execution) confine(ctx context.Context, spec sandbox.Spec, capture *casefile.Capture, t *Tracer) (sandbox.Result, error) {
	var flushing sync.WaitGroup
	defer flushing.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	flushing.Go(func() {
		for ticks := time.Tick(flushInterval); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-ticks:
				if err := t.flush(e.c, e.call); err != nil {
					stop(fmt.Errorf("the ledger cannot be written: %w", err))
				}
			}
		}
	})
	limits, confined := e.options.Limits, false
	spec.Dir, spec.Limits, spec.Observe = e.scope.Dir, limits, t.Observe
	spec.Stderr = io.MultiWriter(capture.Stderr, cmp.Or(e.options.Stderr, io.Discard))
	spec.Confined = func(layers sandbox.Layers) error {
		confined = true
		return e.logFirst(TypeStarted, Started{e.command, spec.Dir, layers, spec.ReadOnly, limits.Time.Seconds(), limits.Memory, limits.Output})
	}
	ended, err := sandbox.Run(ctx, spec, io.MultiWriter(capture.Stdout, cmp.Or(e.options.Stdout, io.Discard)))
	if err != nil && !confined {
		err = errors.Join(err, e.logFirst(TypeRefused, Refused{e.command, err.Error()}))
	}
	return ended, err
}

// shellLine spells arguments so that a shell would read them back.
func shellLine(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		var err error
		if words[i], err = syntax.Quote(arg, syntax.LangBash); err != nil {
			words[i] = strconv.Quote(arg)
		}
	}
	return strings.Join(words, " ")
}
