package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/daubert-dfir/daubert/internal/guard/shell"
)

// maxPerRule bounds the reasons that one rule gives, as when a pattern matches a thousand files.
const maxPerRule = 10

func (p *Policy) prepare() (err error) {
	if p.compiler, err = compile(p.modules); err != nil {
		return err
	}
	query := "admitted = data.daubert.builtin.admitted"
	defined := false
	for _, name := range []string{"deny", "ask"} {
		query += fmt.Sprintf("; %s = data.daubert.builtin.%[1]s", name)
		if len(p.compiler.GetRulesExact(ast.MustParseRef("data.daubert."+name))) > 0 {
			query = query + fmt.Sprintf("; extra_%s = data.daubert.%[1]s", name)
			defined = true
		}
	}
	if len(p.modules) > 2 && !defined {
		return fmt.Errorf("%s:1: no module has a deny or an ask rule", p.modules[2].name)
	}
	p.query, err = p.compiler.QueryCompiler().Compile(ast.MustParseBody(query))
	return err
}

func (p *Policy) decide(ctx context.Context, scope Scope, analysis shell.Analysis) (Decision, error) {
	if p.compiler == nil || !filepath.IsAbs(scope.Case) || !filepath.IsAbs(scope.Work) || !filepath.IsAbs(scope.dir()) {
		return failed(errors.New("the policy is not loaded, or the case's folders are not absolute paths"))
	}
	d := Decision{Deferred: analysis.Deferred}
	input := p.survey(scope).describe(analysis, &d)
	return p.evaluate(ctx, input, d)
}

func failed(err error) (Decision, error) {
	return Decision{Reasons: []Reason{{"policy-error", err.Error(), "a person must repair the policy"}}}, err
}

func (p *Policy) evaluate(ctx context.Context, input ast.Object, d Decision) (Decision, error) {
	if err := ctx.Err(); err != nil {
		return failed(err)
	}
	cancel := topdown.NewCancel()
	defer context.AfterFunc(ctx, cancel.Cancel)()
	results, err := topdown.NewQuery(p.query).WithCompiler(p.compiler).WithInput(ast.NewTerm(input)).
		WithStrictBuiltinErrors(true).WithCancel(cancel).WithMetrics(metrics.NoOp()).Run(ctx)
	if err != nil {
		return failed(err)
	}
	var result topdown.QueryResult
	if len(results) == 1 {
		result = results[0]
	}
	denials, asks := reasons(result["deny"], result["extra_deny"]), reasons(result["ask"], result["extra_ask"])
	switch {
	case len(denials) > 0:
		d.Reasons = denials
	case !ast.InternedTerm(true).Equal(result["admitted"]):
		d.Reasons = []Reason{{"default", "there is no command that a rule could allow", "give a command"}}
	default:
		d.Reasons, d.Ask, d.Allow = asks, len(asks) > 0, len(asks) == 0
	}
	return d, nil
}

// reasons reads sets whose members are objects with a rule, a cause and a hint, or else just a cause.
func reasons(sets ...*ast.Term) []Reason {
	var all []Reason
	for _, term := range sets {
		if term == nil {
			continue
		}
		for _, member := range term.Value.(ast.Set).Slice() { // checkExtra admits only sets
			reason := Reason{Rule: "custom", Cause: text(member)}
			if object, ok := member.Value.(ast.Object); ok {
				field := func(name string) string { return text(object.Get(ast.InternedTerm(name))) }
				reason = Reason{cmp.Or(field("rule"), reason.Rule), cmp.Or(field("cause"), field("msg"), reason.Cause), field("hint")}
			}
			all = append(all, reason)
		}
	}
	slices.SortFunc(all, func(a, b Reason) int { return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Cause, b.Cause)) })
	list := []Reason{}
	for len(all) > 0 {
		count := 1
		for count < len(all) && all[count].Rule == all[0].Rule {
			count++
		}
		list = append(list, all[:min(count, maxPerRule)]...)
		if count > maxPerRule {
			list = append(list, Reason{all[0].Rule, fmt.Sprintf("and %d more of this kind", count-maxPerRule), all[count-1].Hint})
		}
		all = all[count:]
	}
	return list
}

func text(term *ast.Term) string {
	if term == nil {
		return ""
	}
	if s, ok := term.Value.(ast.String); ok {
		return string(s)
	}
	return term.String()
}
