// Package guard admits outside commands to a case: policy, approval, the ledger, the sandbox, and then
// the stored output. docs/reference/sandbox.md describes it.
package guard

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// The types of ledger entry that a command leaves under its call, besides casefile.TypeOutput and the approvals'.
const (
	TypeDecision = "policy.decision"  // a Decision
	TypeRefused  = "command.refused"  // a Refused
	TypeStarted  = "command.started"  // a Started
	TypeObserved = "kernel.observed"  // an Observed
	TypeFinished = "command.finished" // a Finished
	// TypeProxyResult ends a call that went through the proxy, in place of TypeFinished.
	TypeProxyResult = "proxy.result"
)

// Decision is the policy's answer about a command, or about one step of it.
type Decision struct {
	Command string   `json:"command"`
	Allow   bool     `json:"allow"`
	Ask     bool     `json:"ask"`
	Reasons []string `json:"reasons"`
	Policy  string   `json:"policy"`
	Dir     string   `json:"dir,omitempty"`
	// Step is the program or redirection, expanded, that was judged while the command ran.
	Step string `json:"step,omitempty"`
}

// Refused tells why no sandbox could be made for a command.
type Refused struct {
	Command string `json:"command"`
	Reason  string `json:"reason"`
}

// Started is durable before its command starts.
type Started struct {
	Command  string         `json:"command"`
	Dir      string         `json:"dir"`
	Layers   sandbox.Layers `json:"layers"`
	ReadOnly []string       `json:"read_only,omitempty"`
	Seconds  float64        `json:"limit_seconds"`
	Memory   int64          `json:"limit_memory"`
	Output   int64          `json:"limit_output"`
}

// Finished tells how a command ended.
type Finished struct {
	ExitCode int `json:"exit_code"`
	// Stopped says why it was ended early, in which case its output is incomplete.
	Stopped string  `json:"stopped,omitempty"`
	Seconds float64 `json:"seconds"`
}

// The exit codes that are not the command's own.
const (
	ExitStopped = 124
	ExitDenied  = 126
)

// DefaultLimits stand in for each limit that is left at zero.
var DefaultLimits = sandbox.Limits{Time: 30 * time.Minute, Memory: 8 << 30, Output: 64 << 20}

// Options are common to every way of running something. All may be left out.
type Options struct {
	// Call joins the ledger entries.
	Call string
	// Dir is the working folder, by default the case's work/.
	Dir    string
	Limits sandbox.Limits
	// Stdout and Stderr get the output as it comes. It is stored either way.
	Stdout, Stderr io.Writer
}

// Command is shell text from a person or a model.
type Command struct {
	Options
	Text   string
	Policy *policy.Policy
	// PolicyFile is where Policy came from, if not built in. The command may not touch it.
	PolicyFile string
	// Waiting, if set, is told when the command starts to wait for a person.
	Waiting func(reasons []string)
}

// Result is what came of a call.
type Result struct {
	Call string
	Finished
	// Denied means that the command, or a step of it, was refused for Reasons.
	Denied  bool
	Reasons []string
	Layers  sandbox.Layers
	// Output is nil if the command never started.
	Output *casefile.Output

	c *casefile.Case
}

// Lines gives up to limit records of stdout, and whether there are more. Their field "text" holds the line.
func (r *Result) Lines(ctx context.Context, limit int) (lines []*record.Record, more bool, err error) {
	if r.Output == nil {
		return nil, false, nil
	}
	err = r.c.OutputLines(ctx, r.Output, func(line *record.Record) error {
		if more = len(lines) == limit; more {
			return io.EOF
		}
		lines = append(lines, line.Keep())
		return nil
	})
	if more {
		err = nil
	}
	return lines, more, err
}

// Text gives up to limit bytes of casefile.Stdout or casefile.Stderr. Case.OpenOutput streams all of it.
func (r *Result) Text(stream string, limit int64) (string, error) {
	if r.Output == nil {
		return "", nil
	}
	stored, err := r.c.OpenOutput(r.Output, stream)
	if err != nil {
		return "", err
	}
	defer stored.Close()
	text, err := io.ReadAll(io.LimitReader(stored, limit))
	return string(text), err
}

// Run admits a command and runs it. A denial, a limit and a failing command are results, and not errors.
func Run(ctx context.Context, c *casefile.Case, command Command) (*Result, error) {
	e, err := newExecution(c, command.Options, command.Text)
	if err != nil {
		return nil, err
	}
	a := &admission{execution: e, Command: command}
	e.scope.Rechecked = true
	if command.PolicyFile != "" {
		e.scope.Protected = append(e.scope.Protected, command.PolicyFile)
	}
	d, err := command.Policy.Command(ctx, e.scope, command.Text)
	if err == nil {
		err = a.settle(ctx, d, e.scope.Dir, "")
	}
	var denied *denial
	if errors.As(err, &denied) {
		return &Result{Call: e.call, Finished: Finished{ExitCode: ExitDenied}, Denied: true, Reasons: denied.reasons}, nil
	} else if err != nil {
		return nil, err
	}
	return e.run(ctx, sandbox.Spec{Script: command.Text, Judge: a.judge})
}

type denial struct{ reasons []string }

func (*denial) Error() string { return "a step of it was denied" }

// admission puts one command, and then each of its steps, to the policy.
type admission struct {
	*execution
	Command
	// approved holds the rules on which a person has already passed the whole command.
	approved []string
}

func (a *admission) judge(ctx context.Context, step sandbox.Step) (err error) {
	scope := a.scope
	scope.Dir = step.Dir
	var d policy.Decision
	var shown string
	switch {
	case step.Argv != nil:
		d, err = a.Policy.Argv(ctx, scope, step.Argv)
		shown = shellLine(step.Argv)
	case step.Write != "":
		d, err = a.Policy.Write(ctx, scope, step.Write)
		shown = "> " + shellLine([]string{step.Write})
	default:
		d, err = a.Policy.Read(ctx, scope, step.Read)
		shown = "< " + shellLine([]string{step.Read})
	}
	isNew := func(reason policy.Reason) bool { return !slices.Contains(a.approved, reason.Rule) }
	passed := d.Ask && a.approved != nil && !slices.ContainsFunc(d.Reasons, isNew)
	if err != nil || d.Allow || passed {
		return err // the kernel's events record the steps that were taken
	}
	return a.settle(ctx, d, step.Dir, shown)
}

// settle ledgers a decision and has a person answer its question. It returns a *denial unless the command may go on.
func (a *admission) settle(ctx context.Context, d policy.Decision, dir, step string) error {
	entry := Decision{Command: a.Text, Allow: d.Allow, Ask: d.Ask, Reasons: d.Strings(), Policy: a.Policy.Digest(), Dir: dir, Step: step}
	if d.Allow {
		a.allowance = &entry
		return nil
	}
	if err := a.c.Log(TypeDecision, a.call, entry); err != nil {
		return notLedgered(err)
	}
	if !d.Ask {
		return &denial{entry.Reasons}
	}
	if a.Waiting != nil {
		a.Waiting(entry.Reasons)
	}
	verdict, err := approval.Ask(ctx, a.c, approval.Request{Call: a.call, Command: cmp.Or(step, a.Text), Reasons: entry.Reasons})
	if err != nil {
		return err
	} else if !verdict.Approved {
		return &denial{append(entry.Reasons, "approval: "+verdict.Reason)}
	}
	if step == "" {
		for _, reason := range d.Reasons {
			a.approved = append(a.approved, reason.Rule)
		}
	}
	return nil
}
