package cli

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/agent/setup"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
)

func setupCommand(a *app) *cobra.Command {
	var o setup.Options
	var dryRun bool
	cmd := &cobra.Command{
		Use: "setup HARNESS", Short: "Install Daubert into an agent harness, keeping its other settings", Args: arguments("HARNESS"),
		Long: "Install Daubert into an agent harness, keeping its other settings. Running it again replaces what it installed.\n" +
			"HARNESS is one of " + strings.Join(setup.Names(), ", ") + ".",
		Example: "  daubert setup claude-code --case c\n  daubert setup codex --case c\n" +
			"  daubert setup pi --user --case c --policy security.yaml\n  daubert setup claude-code --remove",
		RunE: func(cmd *cobra.Command, args []string) error {
			harness, err := setup.Find(args[0])
			if err != nil {
				return usage("%w", err)
			}
			if o.User && cmd.Flags().Changed("project") {
				return usage("give --user or --project, not both")
			}
			if !harness.Hooked && (o.NoSandbox || o.Policy != "" && !o.AllowCommands) {
				return usage("%s gets no hook, so --no-sandbox does not apply, and --policy only with --allow-commands", harness.Name)
			}
			if err := completeSetup(&o); err != nil {
				return err
			}
			changes, err := harness.Plan(o)
			if err != nil {
				return err
			}
			for _, change := range changes {
				if err := a.applySetup(change, o.Remove, dryRun); err != nil {
					return err
				}
			}
			if o.Remove || dryRun {
				return nil
			}
			if err := harness.Obstacle(o); err != nil {
				return err
			}
			if !harness.Hooked {
				a.say("next: %s. Its own shell and file tools, if it has any, are not guarded", harness.Next)
				return nil
			}
			if o.NoSandbox || runtime.GOOS != "linux" {
				a.say("shell commands will be judged, but not sandboxed")
			}
			a.say("next: %s. To decide the calls that need a person, keep `daubert approve %s` running", harness.Next, o.Case)
			return nil
		},
	}
	registerHookOptions(cmd, &o.Case, &o.Policy, &o.NoSandbox)
	cmd.Flags().StringVar(&o.Project, "project", ".", "the folder in which you start the harness, `DIR`")
	cmd.Flags().BoolVar(&o.User, "user", false, "install for all your projects")
	cmd.Flags().BoolVar(&o.AllowCommands, "allow-commands", false, "have the MCP server also offer run_command")
	cmd.Flags().BoolVar(&o.Remove, "remove", false, "take out what was installed")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print each file as it would be, and write nothing")
	return cmd
}

// completeSetup makes every path absolute, and finds now what would otherwise block the agent's every call.
func completeSetup(o *setup.Options) (err error) {
	if o.Case == "" && casefile.Exists(o.Project) {
		o.Case = o.Project
	}
	o.Home = os.Getenv("DAUBERT_HOME")
	for _, path := range []*string{&o.Home, &o.Case, &o.Policy, &o.Project} {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	if err != nil {
		return err
	}
	if _, err := os.ReadDir(o.Project); err != nil || o.Remove {
		return err
	}
	if o.Case == "" {
		return usage("--case is missing")
	}
	o.Program, err = os.Executable()
	_, policyErr := policy.Load(o.Policy)
	return errors.Join(err, policyErr, withCase(o.Case, func(*casefile.Case) error { return nil }))
}

func (a *app) applySetup(change *setup.Change, remove, dryRun bool) error {
	if dryRun && change.Needed() {
		a.say("would change %s", change.Path)
		for line := range strings.Lines(string(change.After)) {
			a.print("%s", strings.TrimRight(line, "\r\n"))
		}
		return nil
	}
	if err := change.Apply(); err != nil {
		return err
	}
	switch {
	case !change.Needed():
		a.print("nothing to change in %s", change.Path)
	case remove:
		a.print("removed the %s: %s", change.What, change.Path)
	default:
		a.print("installed the %s: %s", change.What, change.Path)
	}
	return a.out.Flush()
}
