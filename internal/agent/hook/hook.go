// Package hook sends an agent harness's native tools through the policy, the approvals and the ledger.
// Whatever goes wrong blocks the call.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
)

// The types of ledger entry, besides guard.TypeDecision.
const (
	TypePassed = "hook.passed" // a tool that the policy has no say in
	TypeResult = "hook.result"
)

// MaxEvent is the size of the largest event, which holds the whole content of a write.
const MaxEvent = 64 << 20

// Deadline is when the hook gives up and blocks. A harness must wait longer, since its own timeout lets the call through.
const Deadline = approval.DefaultTimeout + 30*time.Second

// Options is how the hook was installed.
type Options struct {
	Case, Policy string
	// Program is the daubert that shell commands are moved into. If empty, they are judged and run where they are.
	Program string
}

// Verdict is the hook's answer.
type Verdict struct {
	Block  bool   `json:"block"`
	Reason string `json:"reason,omitempty"`
	// Input replaces the tool's input.
	Input object `json:"input,omitempty"`
	// After means that the event told of a call that has run already.
	After bool `json:"-"`
}

func blocked(err error) Verdict {
	return Verdict{Block: true, Reason: "blocked, because the call could not be checked: " + err.Error()}
}

// Handle answers the one event in input.
func (h *Harness) Handle(ctx context.Context, o Options, input io.Reader) Verdict {
	ctx, cancel := context.WithTimeout(ctx, Deadline)
	defer cancel()
	answer := make(chan Verdict, 1)
	go func() { answer <- h.handle(ctx, o, input) }()
	select {
	case v := <-answer:
		return v
	case <-ctx.Done():
	}
	// Reading the event and locking the ledger heed no context. A withdrawn approval gets a moment to be ledgered.
	select {
	case <-answer:
	case <-time.After(time.Second):
	}
	return blocked(ctx.Err())
}

func (h *Harness) handle(ctx context.Context, o Options, input io.Reader) Verdict {
	call, unreadable := h.read(input)
	call.id = cmp.Or(call.id, casefile.NewCall())
	k, err := open(h, o)
	if err != nil {
		remedy := "run `daubert setup " + h.Name + " --case DIR` again"
		if durable.IsFull(err) {
			remedy = "make room on the case's disk"
		}
		return Verdict{Block: true, Reason: blocked(err).Reason + " (hint: the examiner can " + remedy + ")", After: call.after}
	}
	defer k.c.Close()
	var v Verdict
	switch {
	case unreadable != nil:
		v, err = k.refuse(call, "hook.event", unreadable)
	case call.after:
		err = k.c.Log(TypeResult, call.id, result{k.origin(call), call.failed, len(call.result), ledger.Digest(call.result)})
	default:
		v, err = k.admit(ctx, call)
	}
	if err != nil {
		v = blocked(err)
	}
	v.After = call.after
	return v
}

func (h *Harness) read(input io.Reader) (call, error) {
	event, err := bounded.ReadAll(input, MaxEvent)
	if err != nil {
		return call{}, fmt.Errorf("reading the event: %w", err)
	}
	c, err := h.decode(event)
	if err == nil {
		c.dir, err = filepath.Abs(c.dir)
	}
	return c, err
}

// keeper is the hook at work on one case.
type keeper struct {
	Options
	harness *Harness
	c       *casefile.Case
}

func open(h *Harness, o Options) (k *keeper, err error) {
	if o.Case == "" {
		return nil, errors.New("the hook was given no --case")
	}
	if o.Policy != "" {
		if o.Policy, err = filepath.Abs(o.Policy); err != nil {
			return nil, err
		}
	}
	if err := o.OutOfReach(o.Policy, o.Program); err != nil {
		return nil, err
	}
	c, err := casefile.Open(o.Case)
	return &keeper{o, h, c}, err
}

// OutOfReach refuses a file that guards the agent and lies where the agent may write.
func (o Options) OutOfReach(paths ...string) error {
	for _, path := range paths {
		if path != "" && fspath.Within(resolve(path), resolve(filepath.Join(o.Case, casefile.WorkName))) {
			return fmt.Errorf("%s is in the case's work folder, where the agent could change it; keep it elsewhere", path)
		}
	}
	return nil
}

// resolve follows links as far as they exist.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path, _ = filepath.Abs(resolved)
		return path
	}
	path, _ = filepath.Abs(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// origin is in every entry that the hook writes.
type origin struct {
	Harness     string `json:"harness"`
	Session     string `json:"session,omitempty"`
	Tool        string `json:"tool,omitempty"`
	InputSHA256 string `json:"input_sha256,omitempty"`
}

func (k *keeper) origin(c call) origin {
	o := origin{Harness: k.harness.Name, Session: c.session, Tool: c.tool}
	if c.rawInput != nil {
		o.InputSHA256 = ledger.Digest(c.rawInput)
	}
	return o
}

type result struct {
	origin
	Failed bool   `json:"failed"`
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

func denial(reasons ...string) Verdict {
	return Verdict{Block: true, Reason: "denied by Daubert:\n" + strings.Join(reasons, "\n")}
}
