package cli

import (
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/agent/hook"
)

// exitBlocked is the one code at which Claude Code blocks a call. Wrong usage and a panic give it too.
const exitBlocked = 2

func hookCommand(a *app) *cobra.Command {
	var o hook.Options
	var noSandbox bool
	cmd := &cobra.Command{
		Use: "hook claude-code|opencode|pi", Short: "Judge one tool call of an agent harness, which runs this itself", Args: arguments("HARNESS"),
		Long: "Judge the tool call on standard input, ledger the decision, and move a shell command into the sandbox.\n" +
			"The exit code is 0 if the call may go on, and otherwise 2. `daubert setup` installs it.",
		RunE: func(cmd *cobra.Command, args []string) error {
			harness, err := hook.Find(args[0])
			if err != nil {
				return usage("%w", err)
			}
			if !noSandbox && runtime.GOOS == "linux" {
				if o.Program, err = os.Executable(); err != nil {
					return &failure{code: exitBlocked, cause: err, hint: "mount /proc"}
				}
			}
			verdict := harness.Handle(cmd.Context(), o, os.Stdin)
			if reply := harness.Reply(verdict); reply != nil {
				a.printJSON(reply)
			}
			if !verdict.Block {
				return nil
			}
			for line := range strings.Lines(verdict.Reason) {
				a.say("%s", strings.TrimSpace(line))
			}
			return exit(exitBlocked)
		},
	}
	registerHookOptions(cmd, &o.Case, &o.Policy, &noSandbox)
	return cmd
}

func registerHookOptions(cmd *cobra.Command, folder, policy *string, noSandbox *bool) {
	cmd.Flags().StringVar(folder, "case", "", "the case whose evidence is guarded and whose ledger is written, `DIR`")
	cmd.Flags().StringVar(policy, "policy", "", "judge by the policy in `FILE`, and not by the built-in one")
	cmd.Flags().BoolVar(noSandbox, "no-sandbox", false, "judge shell commands, but let the harness run them unconfined")
}
