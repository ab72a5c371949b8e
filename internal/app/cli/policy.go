package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
)

func policyCommand(a *app) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use: "policy", Short: "Check a command against the policy, show the policy, or test it", Args: arguments(),
		RunE: func(*cobra.Command, []string) error { return usage("check, show or test is missing") },
	}
	cmd.PersistentFlags().StringVar(&file, "policy", "", "add the YAML or Rego policy in `FILE` to the built-in one")
	cmd.AddCommand(policyCheckCommand(a, &file), policyShowCommand(a, &file), policyTestCommand(a, &file))
	return cmd
}

// loadPolicyFile prints each fault of a broken policy on a line of its own.
func (a *app) loadPolicyFile(file string) (*policy.Policy, error) {
	p, err := policy.Load(file)
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			a.say("%s", line)
		}
		return nil, exit(exitFailed)
	}
	return p, nil
}

// scopeOfRun gives the scope that `daubert run` has in a case.
func scopeOfRun(folder string) (scope policy.Scope, err error) {
	err = withCase(folder, func(c *casefile.Case) error {
		scope, err = policy.ScopeOf(c, "")
		return err
	})
	scope.Rechecked = true
	return scope, err
}

func policyCheckCommand(a *app, file *string) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "check CASE -- 'COMMAND'", Short: "Say whether `daubert run` would admit a command, without running it",
		Long: "Say whether `daubert run` would admit a command, without running it.\n" +
			"The exit code is 0 if it is allowed, and 4 if it is denied or needs a person's approval.",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() == 0 {
				return errors.New("CASE is missing")
			}
			if len(args) > 2 {
				return errors.New("give the command as one argument, in quotes")
			}
			return arguments("CASE", "COMMAND")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.loadPolicyFile(*file)
			if err != nil {
				return err
			}
			scope, err := scopeOfRun(args[0])
			if err != nil {
				return err
			}
			decision, err := p.Command(cmd.Context(), scope, args[1])
			if err != nil {
				return err
			}
			if asJSON {
				a.printJSON(decision)
			} else {
				a.printPolicyDecision(decision)
			}
			if !decision.Allow {
				return exit(exitUnverified)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the decision as JSON")
	return cmd
}

func (a *app) printPolicyDecision(d policy.Decision) {
	a.print("%s", map[string]string{"allow": "allowed", "ask": "needs approval", "deny": "denied"}[d.Verdict()])
	for i, reason := range d.Reasons {
		a.print("  %s: %s", reason.Rule, reason.Cause)
		if reason.Hint != "" && (i+1 == len(d.Reasons) || d.Reasons[i+1].Hint != reason.Hint) {
			a.print("    hint: %s", reason.Hint)
		}
	}
	if d.Allow || d.Ask {
		for _, what := range d.Deferred {
			a.print("  judged at run time: %s", what)
		}
	}
}

func policyShowCommand(a *app, file *string) *cobra.Command {
	var rego, tools bool
	cmd := &cobra.Command{
		Use: "show [CASE]", Short: "Print the policy in force", Args: cobra.MaximumNArgs(1),
		Long: "Print the policy in force, as YAML that --policy accepts. With CASE, also say where commands may read and write.",
		RunE: func(_ *cobra.Command, args []string) error {
			if rego && tools {
				return usage("give --rego or --tools, not both")
			}
			p, err := a.loadPolicyFile(*file)
			if err != nil {
				return err
			}
			var text string
			switch {
			case rego:
				text = p.Rego()
			case tools:
				text = strings.Join(p.Tools(), "\n")
			default:
				if text, err = describePolicy(p, args); err != nil {
					return err
				}
			}
			for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
				a.print("%s", strings.NewReplacer("\t", "    ", "\r", "").Replace(line))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&rego, "rego", false, "print the Rego that is evaluated")
	cmd.Flags().BoolVar(&tools, "tools", false, "list the programs that may run")
	return cmd
}

func describePolicy(p *policy.Policy, cases []string) (string, error) {
	head := "# digest: " + p.Digest() + "\n"
	for _, folder := range cases {
		scope, err := scopeOfRun(folder)
		if err != nil {
			return "", err
		}
		head += fmt.Sprintf("# writable: %q\n# read-only evidence: %q\n", scope.Work, scope.Evidence)
	}
	text, err := p.YAML()
	return head + text, err
}

func policyTestCommand(a *app, file *string) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "test [CASE]", Short: "Compile a policy, and judge the commands under its tests key", Args: cobra.MaximumNArgs(1),
		Long: "Compile a policy, and judge the commands under its tests key. Nothing is run.\n" +
			"They are judged in CASE, or else in an imagined case at /case whose evidence is /evidence.\n" +
			"The exit code is 1 if the policy is broken, and 4 if a command gets another verdict than its test expects.",
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.loadPolicyFile(*file)
			if err != nil {
				return err
			}
			scope := policy.Scope{Case: "/case", Work: "/case/work", Evidence: []string{"/evidence"}, Rechecked: true}
			if len(args) == 1 {
				if scope, err = scopeOfRun(args[0]); err != nil {
					return err
				}
			}
			failures := 0
			for _, example := range p.Examples() {
				decision, err := p.Command(cmd.Context(), scope, example.Command)
				if err != nil {
					return err
				}
				passed := decision.Verdict() == example.Want
				if !passed {
					failures++
				}
				if asJSON {
					a.printJSON(policyTestResult{example, decision.Verdict(), passed, decision.Strings()})
				} else if !passed {
					a.print("%s:%d: expected %s: %s", *file, example.Line, example.Want, example.Command)
					a.printPolicyDecision(decision)
				}
			}
			a.say("the policy compiles; %d of %d tests pass", len(p.Examples())-failures, len(p.Examples()))
			if failures > 0 {
				return exit(exitUnverified)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each test's result as JSON")
	return cmd
}

type policyTestResult struct {
	policy.Example
	Got     string   `json:"got"`
	Passed  bool     `json:"passed"`
	Reasons []string `json:"reasons"`
}
