package hook

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
)

// decision is the data of a guard.TypeDecision entry.
type decision struct {
	guard.Decision
	// Sandboxed means that the command was handed to `daubert run`, whose entries follow under the same call.
	Sandboxed bool `json:"sandboxed,omitempty"`
	origin
}

// refuse ledgers and denies a call that cannot be put to the policy.
func (k *keeper) refuse(c call, rule string, cause error) (Verdict, error) {
	reason := policy.Reason{Rule: rule, Cause: cause.Error()}.String()
	entry := guard.Decision{Command: c.tool, Reasons: []string{reason}}
	return denial(reason), k.c.Log(guard.TypeDecision, c.id, decision{entry, false, k.origin(c)})
}

func (k *keeper) admit(ctx context.Context, c call) (Verdict, error) {
	a, err := k.harness.action(c)
	if err != nil {
		return k.refuse(c, "hook.tool", fmt.Errorf("this call of %s cannot be judged: %w", c.tool, err))
	}
	if a.effect == passes {
		return Verdict{}, k.c.Log(TypePassed, c.id, k.origin(c))
	}
	p, err := policy.Load(k.Policy)
	if err != nil {
		return k.refuse(c, "hook.policy", err)
	}
	scope, err := policy.ScopeOf(k.c, cmp.Or(a.dir, c.dir))
	if err != nil {
		return Verdict{}, err
	}
	scope.Rechecked = a.effect == runs && k.Program != ""
	// The examiner sees all that a file tool was given, and the ledger its digest.
	shown := c.tool + " " + string(c.rawInput)
	subject := strings.TrimSpace(c.tool + " " + strings.Join(a.paths, " "))
	if a.effect == runs {
		a.command = k.unwrap(a.command)
		shown, subject = a.command, a.command
	}
	d, err := judge(ctx, p, scope, a)
	if err != nil {
		return k.refuse(c, "hook.policy", err)
	}
	moved := scope.Rechecked && (d.Allow || d.Ask)
	entry := guard.Decision{Command: subject, Allow: d.Allow, Ask: d.Ask, Reasons: d.Strings(), Policy: p.Digest(), Dir: scope.Dir}
	if err := k.c.Log(guard.TypeDecision, c.id, decision{entry, moved, k.origin(c)}); err != nil {
		return Verdict{}, err
	}
	switch {
	case moved: // `daubert run` asks for approval itself
		return Verdict{Input: k.harness.rewrite(c.input, k.wrap(c.id, scope.Dir, a.command), d.Ask)}, nil
	case d.Allow:
		return Verdict{}, nil
	case !d.Ask:
		return denial(d.Strings()...), nil
	}
	reasons := append(d.Strings(), "it would run outside the sandbox, in "+scope.Dir)
	answer, err := approval.Ask(ctx, k.c, approval.Request{Call: c.id, Command: shown, Reasons: reasons})
	if !answer.Approved {
		return denial(append(d.Strings(), answer.Reason)...), err
	}
	return Verdict{}, err
}

func judge(ctx context.Context, p *policy.Policy, scope policy.Scope, a action) (policy.Decision, error) {
	switch a.effect {
	case runs:
		return p.Command(ctx, scope, a.command)
	case fetches:
		return policy.Decision{Ask: true, Reasons: []policy.Reason{{
			Rule: "hook.network", Cause: "it would reach the network, which can leak the case or alert an intruder",
			Hint: "work from the evidence alone",
		}}}, nil
	}
	one := p.Read
	if a.effect == writes {
		one = p.Write
	}
	all := policy.Decision{Allow: true}
	for _, path := range a.paths {
		d, err := one(ctx, scope, path)
		if err != nil {
			return d, err
		}
		all = stricter(all, d)
	}
	return all, nil
}

// stricter joins two decisions: a denial outweighs a question, and a question an allowance.
func stricter(a, b policy.Decision) policy.Decision {
	denies := func(d policy.Decision) bool { return !d.Allow && !d.Ask }
	joined := policy.Decision{Allow: a.Allow && b.Allow, Reasons: a.Reasons}
	joined.Ask = !joined.Allow && !denies(a) && !denies(b)
	joined.Reasons = slice.With(joined.Reasons, b.Reasons...)
	return joined
}
