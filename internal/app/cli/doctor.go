package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/guard/external/catalogue"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// diagnosis is one line of the doctor's report.
type diagnosis struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

func passed(check, detail string) diagnosis { return diagnosis{check, healthy, detail, ""} }

// The statuses of a diagnosis. Only "failed" keeps commands from running.
const (
	healthy = "ok"
	limited = "limited"
	broken  = "failed"
)

func doctorCommand(a *app) *cobra.Command {
	var call, policyFile, engine string
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor [CASE]", Args: cobra.MaximumNArgs(1),
		Short: "Say which sandbox layers and tools work here, or why a call was denied, with the fix",
		Long: "Say which sandbox layers and tools work here, with the fix for each that does not. With a CASE, check that too.\n" +
			"With --call, explain from the ledger what became of that call. It exits 1 if commands cannot run.",
		Example: "  daubert doctor\n  daubert doctor c --call toolu_01A09q90qw90lq917835lq9",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("call") {
				if len(args) == 0 || call == "" {
					return usage("--call needs an ID, and the CASE that it belongs to")
				}
				return withCase(args[0], func(c *casefile.Case) error { return a.explainCall(c, call, asJSON) })
			}
			found := append(diagnoseSandbox(sandbox.Probe(cmd.Context())), diagnosePolicy(policyFile))
			found = slices.Concat(found, diagnoseTools(), diagnoseProxy(cmd.Context(), engine))
			if len(args) == 0 {
				return a.printDiagnoses(found, asJSON)
			}
			return withCase(args[0], func(c *casefile.Case) error {
				return a.printDiagnoses(append(found, diagnoseCase(cmd.Context(), c)...), asJSON)
			})
		},
	}
	cmd.Flags().StringVar(&call, "call", "", "explain the call with this `ID`")
	cmd.Flags().StringVar(&policyFile, "policy", "", "check the policy in `FILE`, and not the built-in one")
	cmd.Flags().StringVar(&engine, "engine", "", "check the Docker or Podman `SOCKET` that the proxy would use")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

func (a *app) printDiagnoses(found []diagnosis, asJSON bool) (err error) {
	var rows [][]string
	for _, d := range found {
		if d.Status == broken {
			err = exit(exitFailed)
		}
		rows = append(rows, []string{d.Check, d.Status, d.Detail})
		if d.Fix != "" {
			rows = append(rows, []string{"", "", "fix: " + d.Fix})
		}
	}
	if asJSON {
		printJSONLines(a, found)
	} else {
		a.printTable([]string{"CHECK", "STATUS", "DETAIL"}, rows)
	}
	return err
}

func diagnoseSandbox(layers sandbox.Layers, err error) []diagnosis {
	verdict := passed("sandbox", "the canary could not write, read a secret or connect, under: "+layers.String())
	failed := func(fix string) diagnosis { return diagnosis{"sandbox", broken, err.Error(), fix} }
	var tooLittle *sandbox.TooLittle
	switch {
	case runtime.GOOS != "linux":
		return []diagnosis{failed("run outside commands on Linux, in a virtual machine or WSL 2; triage needs no sandbox")}
	case errors.As(err, &tooLittle):
		layers, verdict = tooLittle.Layers, failed("it needs seccomp, and either namespaces or Landlock ABI 3")
	case err != nil:
		return []diagnosis{failed("check that TMPDIR is a writable folder, and that this user may execute the daubert binary")}
	}
	layer := func(name string, held bool, gives, without, fix string) diagnosis {
		if held {
			return passed(name, gives)
		}
		return diagnosis{name, limited, fmt.Sprintf("refused (%s): %s", layers.Refused[name], without), fix}
	}
	landlock := layer("landlock", layers.Landlock > 0, fmt.Sprintf("ABI %d: only the granted paths can be read or written", layers.Landlock),
		"only mounts protect the evidence, and a device cannot be evidence", "use Linux 6.2 or later, with landlock in the lsm= boot parameter")
	if !layers.Namespaces && layers.Landlock > 0 && layers.Landlock < sandbox.LandlockSignals {
		landlock.Status, landlock.Fix = limited, "allow namespaces, or use Linux 6.12 or later"
		landlock.Detail = fmt.Sprintf("ABI %d: without namespaces, a command can signal your other processes", layers.Landlock)
	}
	return []diagnosis{
		verdict,
		layer("namespaces", layers.Namespaces, "user, mount, PID, network, IPC and UTS: the evidence is mounted read-only",
			"modes and times cannot be set even in work/, and the names of other files and processes can be seen", namespacesFix()),
		landlock,
		layer("seccomp", layers.Seccomp, "no connections, mounts or tracing", "nothing would block sockets",
			"use a kernel with CONFIG_SECCOMP_FILTER, on amd64 or arm64"),
		layer("observer", layers.Observer, "programs, files and connections are ledgered",
			"what commands do is not ledgered, and their output cannot be cited",
			"run daubert outside any other sandbox that uses seccomp notification"),
	}
}

func namespacesFix() string {
	setting := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + name) // most kernels have only some
		return string(value)
	}
	switch {
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1\n":
		return "AppArmor restricts user namespaces; give daubert the profile in docs/reference/sandbox.md"
	case setting("kernel/unprivileged_userns_clone") == "0\n":
		return "as root: sysctl kernel.unprivileged_userns_clone=1"
	case setting("user/max_user_namespaces") == "0\n":
		return "as root: sysctl user.max_user_namespaces=1024"
	}
	return "use Linux 5.12 or later; in a container, allow user namespaces in its seccomp and AppArmor profiles"
}

func diagnosePolicy(file string) diagnosis {
	p, err := policy.Load(file)
	if err != nil {
		return diagnosis{"policy", broken, err.Error(), "correct it, or leave --policy out"}
	}
	return passed("policy", cmp.Or(file, "built in")+", "+p.Digest())
}

func diagnoseCase(ctx context.Context, c *casefile.Case) (found []diagnosis) {
	add := func(check, status, detail, fix string) { found = append(found, diagnosis{check, status, detail, fix}) }
	unwritten := errors.New("a commit was begun, and is dropped")
	chain, err := ledger.Read(c.Folder, func(ledger.Entry) error { return nil })
	if err != nil {
		add("ledger", broken, err.Error(), "restore the case from a copy; `daubert verify` checks the rest")
	} else if _, err := c.Commit("", func(*casefile.Tx) error { return unwritten }); !errors.Is(err, unwritten) {
		add("ledger", broken, err.Error(), "no command runs until this user can write the case folder and read the signing key")
	} else {
		add("ledger", healthy, words.Count(chain.Entries, "entry")+", sound and writable", "")
	}
	for _, root := range c.Evidence {
		if place, err := c.Locate(root, nil); err != nil {
			add("evidence", limited, root.Name+" is not at "+root.Location, "mount it there, or triage it at its new place with the same --case")
		} else {
			add("evidence", healthy, words.Count(len(root.Files), "sealed file")+" in "+place, "")
		}
	}
	work := filepath.Join(c.Folder, casefile.WorkName)
	if _, err := guard.Confine(c, sandbox.Spec{}); err != nil && !errors.Is(err, os.ErrNotExist) {
		add("work", broken, err.Error(), "make "+work+" a plain folder")
	}
	if waiting, err := approval.Pending(ctx, c); err != nil {
		add("approvals", limited, err.Error()+", so calls that need a person are denied", "keep `daubert approve "+c.Folder+"` running")
	} else {
		add("approvals", healthy, "a broker is running, with "+words.Count(len(waiting), "waiting call"), "")
	}
	return found
}

func (a *app) explainCall(c *casefile.Case, call string, asJSON bool) error {
	account, err := guard.Explain(c.Folder, call)
	switch {
	case err != nil:
		return err
	case account == nil:
		return hinted(fmt.Errorf("the ledger has no command under the call %q", call), "`daubert ledger CASE --type policy` lists the calls")
	case asJSON:
		a.printJSON(account)
		return nil
	}
	a.print("Call     %s", account.Call)
	for i, line := range approval.Display(account.Command) {
		a.print("%-8s %s", map[int]string{0: "Command"}[i], line)
	}
	if account.Step != "" {
		a.print("At step  %s", account.Step)
	}
	if account.Policy != "" {
		a.print("Policy   %s", account.Policy)
	}
	if account.ExitCode != nil {
		a.print("Outcome  %s, with exit code %d", account.Outcome, *account.ExitCode)
	} else {
		a.print("Outcome  %s", account.Outcome)
	}
	for _, obstacle := range account.Obstacles {
		a.print("")
		a.print("Why      %s", obstacle.Cause)
		a.print("Fix      %s", obstacle.Fix)
	}
	return nil
}

// staples are the tools whose absence is worth a line of its own. Triage needs none of them.
var staples = []string{"fls", "ewfinfo", "regripper", "yara", "tshark", "vol", "log2timeline.py"}

func diagnoseTools() []diagnosis {
	if runtime.GOOS != "linux" {
		return nil // installing one would not let it run
	}
	tools, installed := catalogue.All(), 0
	var unseen []string
	for _, tool := range tools {
		if resolved, _ := filepath.EvalSymlinks(tool.Path); tool.Installed && !sandbox.IsSystem(resolved) {
			unseen = append(unseen, tool.Path)
		} else if tool.Installed {
			installed++
		}
	}
	detail := fmt.Sprintf("%d of the %d that `daubert tools` lists are installed where the sandbox shows them", installed, len(tools))
	found := []diagnosis{passed("tools", detail)}
	if len(unseen) > 0 {
		hidden := "out of the sandbox's sight: " + words.Clip(strings.Join(unseen, ", "), 300)
		found = append(found, diagnosis{"tools", limited, hidden, "install them under /usr/local or /opt"})
	}
	for _, name := range staples {
		if tool, known := catalogue.Find(name); known && !tool.Installed {
			fix := "run scripts/install-tools.sh, or install " + tool.Package
			if name == "tshark" {
				fix = "install " + tool.Package
			}
			found = append(found, diagnosis{"tools", limited, tool.Name + " is not installed", fix + ", if you need it"})
		}
	}
	return found
}
