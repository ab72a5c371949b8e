package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
)

// shortID is how much of a request's id is shown, and the least that may be typed: 64 bits, too many to collide on purpose in time.
const shortID = 16

func approveCommand(a *app) *cobra.Command {
	var keys keyOptions
	var list, history, brokerOnly, asJSON bool
	var allow, deny, reason string
	cmd := &cobra.Command{
		Use: "approve CASE", Short: "Decide the calls that the policy holds for a person", Args: arguments("CASE"),
		Long: "Show each call that waits for a person, whole, and sign your decision with the examiner's key.\n" +
			"Leave it running in a terminal of your own: without a broker, such calls are denied at once.",
		Example: "  daubert approve c\n  daubert approve c --list\n  daubert approve c --deny 3f9a1c20e4b7d655 --reason 'use icat'",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			deciding := cmd.Flags().Changed("allow") || cmd.Flags().Changed("deny")
			strayJSON := asJSON && !list && !history
			if strayJSON || reason != "" && !deciding {
				return usage("--json goes with --list or --history, and --reason with --allow or --deny")
			}
			examiner.ShieldProcess()
			err := withCase(args[0], func(c *casefile.Case) error {
				switch {
				case list:
					return a.listWaiting(ctx, c, asJSON)
				case history:
					return a.listApprovals(c, asJSON)
				case brokerOnly:
					return a.runBroker(ctx, c, keys)
				case deciding:
					return a.decideOne(ctx, c, keys, allow+deny, allow != "", reason)
				}
				return a.approveAtTerminal(ctx, c, keys)
			})
			if _, untrusted := errors.AsType[*approval.UntrustedError](err); untrusted {
				return hinted(err, "if you did not change the key or hand over the case, treat this as tampering; otherwise set "+
					approval.TrustVariable+" to the new fingerprint, here and where the agent is started")
			} else if errors.Is(err, approval.ErrNoBroker) {
				return hinted(err, "start one with `daubert approve "+args[0]+"`")
			}
			return err
		},
	}
	keys.register(cmd)
	cmd.Flags().BoolVar(&list, "list", false, "print the calls that wait, and exit")
	cmd.Flags().BoolVar(&history, "history", false, "print every request so far, checking each decision's signature")
	cmd.Flags().BoolVar(&brokerOnly, "broker", false, "only hold calls, for another terminal or a page to decide")
	cmd.Flags().StringVar(&allow, "allow", "", "approve the waiting call with this `ID`")
	cmd.Flags().StringVar(&deny, "deny", "", "deny the waiting call with this `ID`")
	cmd.Flags().StringVar(&reason, "reason", "", "the `TEXT` that is signed with the decision and told to the caller")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a request")
	cmd.MarkFlagsMutuallyExclusive("list", "history", "broker", "allow", "deny")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmd.ValidateFlagGroups(); err != nil {
			return usage("give only one of --list, --history, --broker, --allow and --deny")
		}
		return nil
	}
	return cmd
}

func (a *app) listWaiting(ctx context.Context, c *casefile.Case, asJSON bool) error {
	waiting, err := approval.Pending(ctx, c)
	if err == nil && len(waiting) == 0 {
		a.say("no call is waiting")
	}
	printEach(a, waiting, asJSON, a.showWaiting)
	return err
}

func (a *app) showWaiting(w approval.Waiting) {
	a.print("")
	a.print("Request  %s, for call %s", w.ID[:shortID], w.Call)
	for _, reason := range w.Reasons {
		a.print("Why      %s", reason)
	}
	lines := approval.Display(w.Command)
	for i, line := range lines {
		a.print("%6d | %s", i+1, line)
	}
	// The size comes last, so that a command cannot scroll its start away unnoticed.
	a.print("That is %s, %s. Denied at %s if undecided.",
		words.Count(len(lines), "line"), words.Count(len(w.Command), "byte"), w.Expires.In(a.zone()).Format(time.TimeOnly+" MST"))
}

func (a *app) listApprovals(c *casefile.Case, asJSON bool) error {
	outcomes, err := approval.History(c.Folder)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, o := range outcomes {
		verdict, by := "unanswered", "-"
		if d := o.Decision; d != nil {
			verdict, by = decided(d.Approved), fmt.Sprintf("%s (%s)", d.Examiner.Name, d.Examiner.Fingerprint()[:shortID])
		}
		rows = append(rows, []string{a.time(o.Asked), o.Call, verdict, by, words.Clip(o.Command, 200)})
		if asJSON {
			a.printJSON(o)
		}
	}
	if !asJSON {
		a.printTable([]string{"ASKED (UTC)", "CALL", "OUTCOME", "SIGNED BY", "COMMAND"}, rows)
	}
	return nil
}

func decided(approved bool) string {
	if approved {
		return "approved"
	}
	return "denied"
}

// runBroker needs only the public half, so it asks for no passphrase once there is a key.
func (a *app) runBroker(ctx context.Context, c *casefile.Case, keys keyOptions) error {
	identity, err := examiner.Public()
	if errors.Is(err, examiner.ErrNoKey) {
		if _, err = a.examinerKey(ctx, keys); err == nil {
			identity, err = examiner.Public()
		}
	}
	if err != nil {
		return err
	}
	broker, err := approval.Listen(c, identity)
	if err != nil {
		return err
	}
	a.say("holding calls for %s, key %s; Ctrl-C ends it", identity.Name, identity.Fingerprint())
	<-ctx.Done()
	return broker.Close()
}

func (a *app) decideOne(ctx context.Context, c *casefile.Case, keys keyOptions, id string, approve bool, reason string) error {
	if id = strings.ToLower(strings.TrimSpace(id)); len(id) < shortID {
		return usage("give at least the first %d characters of the request's id, as --list prints it", shortID)
	}
	waiting, err := approval.Pending(ctx, c)
	if err != nil {
		return err
	}
	waiting = slices.DeleteFunc(waiting, func(w approval.Waiting) bool { return !strings.HasPrefix(w.ID, id) })
	if len(waiting) != 1 {
		return hinted(fmt.Errorf("%s have the id %s", words.Count(len(waiting), "waiting call"), id),
			"--list shows what waits now, and --list --json the whole ids")
	}
	a.showWaiting(waiting[0])
	if err := a.out.Flush(); err != nil {
		return err
	}
	key, err := a.examinerKey(ctx, keys)
	if err == nil {
		err = approval.Decide(ctx, c, key, waiting[0].ID, approve, reason)
	}
	if err == nil {
		a.say("%s", decided(approve))
	}
	return err
}
