package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/examine"
	"github.com/daubert-dfir/daubert/internal/report/web"
)

// reviewAction is an action as it is typed, with what it acts on and the flags that only some actions take.
type reviewAction struct {
	action review.Action
	target string
	flags  []string
}

var reviewActions = map[string]reviewAction{
	"approve":    {review.Approve, "FINDING", nil},
	"reject":     {review.Reject, "FINDING", nil},
	"note":       {review.Annotate, "FINDING", nil},
	"annotate":   {review.Annotate, "FINDING", nil},
	"add":        {review.Add, "RECORD", []string{"title", "severity"}},
	"intruder":   {review.Intruder, "FINDING or RECORD", nil},
	"amend":      {review.Amend, "FINDING", []string{"title", "severity"}},
	"answer":     {review.Answer, "QUESTION", []string{"cite"}},
	"clock":      {review.Clock, "HOST", []string{"offset"}},
	"known-good": {review.KnownGood, "VALUE", []string{"host"}},
	"withdraw":   {review.Withdraw, "REVIEW", nil},
}

const reviewHelp = `Sign the examiner's word into a case. With only CASE, list the reviews and what has none.

  approve, reject, note FINDING...   decide on findings, or comment on them
  add RECORD... --title TEXT         put records on the timeline; with --severity, as a finding
  intruder FINDING|RECORD... -m WHY  make it an anchor, and trace the incident from it
  amend FINDING...                   give another --title or --severity
  answer QUESTION -m TEXT            write an answer that rests on the findings of --cite
  clock HOST --offset DURATION       record how far the host's clock was wrong
  known-good VALUE -m WHY            set aside what names only good things
  withdraw REVIEW... -m WHY          take a review back

Findings may be given as lists and ranges, such as F3-F20. One that changes after its review has to be reviewed again.
QUESTION is one of `

// signOptions holds the flags of every command that signs reviews.
type signOptions struct {
	keyOptions
	places []string
	asJSON bool
}

func (o *signOptions) register(cmd *cobra.Command) {
	o.keyOptions.register(cmd)
	registerEvidence(cmd, &o.places)
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print one JSON object a line")
}

func reviewCommand(a *app) *cobra.Command {
	var options signOptions
	var request examine.Request
	cmd := &cobra.Command{
		Use:   "review CASE [ACTION TARGET...]",
		Short: "Approve, reject, add and amend findings, and write answers, under the examiner's key", Args: cobra.MinimumNArgs(1),
		Long: reviewHelp + strings.Join(review.Questions, ", ") + ".",
		Example: "  daubert review c approve F-006 F-017\n  daubert review c reject F3-F20 -m 'the owner installed Sysmon'\n" +
			"  daubert review c intruder 3f9a1c20e4b7:1180224 -m 'nobody at the client knows this service'\n" +
			"  daubert review c answer summary -m 'Someone guessed a password and left a backdoor.' --cite F-004 F-009\n" +
			"  daubert review c known-good AnyDesk.exe -m 'the help desk uses it'\n  daubert review c withdraw R-004 -m 'not on servers'",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return withCase(args[0], func(c *casefile.Case) error { return a.listReviews(c, options.asJSON) })
			}
			if err := completeRequest(&request, cmd, args[1], args[2:]); err != nil {
				return err
			}
			return withCase(args[0], func(c *casefile.Case) error { return a.review(cmd.Context(), c, options, request) })
		},
	}
	options.register(cmd)
	cmd.Flags().StringVarP(&request.Note, "message", "m", "", "the reason, note or answer, as `TEXT`")
	cmd.Flags().StringVar(&request.Host, "host", "", "limit a known-good mark to one `HOST`")
	cmd.Flags().StringVar(&request.Title, "title", "", "the title to add or amend, as `TEXT`")
	cmd.Flags().StringVar(&request.Severity, "severity", "", "the `LEVEL` to add or amend: informational, low, medium, high or critical")
	cmd.Flags().StringArrayVar(&request.Cites, "cite", nil, "the `FINDING`s that an answer rests on")
	cmd.Flags().StringVar(&request.Offset, "offset", "", "the `DURATION` by which a clock was ahead, such as +2m30s, or behind, such as -1h")
	return cmd
}

func completeRequest(request *examine.Request, cmd *cobra.Command, name string, targets []string) error {
	typed, known := reviewActions[strings.ReplaceAll(strings.ToLower(name), "_", "-")]
	if !known {
		return usage("%q is none of approve, reject, note, add, intruder, amend, answer, clock, known-good and withdraw", name)
	}
	for _, flag := range []string{"host", "title", "severity", "cite", "offset"} {
		if cmd.Flags().Changed(flag) && !slices.Contains(typed.flags, flag) {
			return usage("%s takes no --%s", name, flag)
		}
	}
	// The findings after the first of --cite come as arguments.
	if len(request.Cites) > 0 && len(targets) > 1 {
		targets, request.Cites = targets[:1], append(request.Cites, targets[1:]...)
	}
	request.Action, request.Targets = typed.action, targets
	takesOne := slices.Contains([]review.Action{review.KnownGood, review.Answer, review.Clock}, typed.action)
	switch {
	case len(targets) == 0:
		return usage("%s what? Give a %s", name, typed.target)
	case takesOne && len(targets) > 1:
		return usage("%s takes one %s at a time; put it in quotes if it has spaces", name, typed.target)
	case typed.action.NeedsNote() && strings.TrimSpace(request.Note) == "":
		return usage("%s needs -m TEXT, which the report prints", name)
	case typed.action == review.Add && strings.TrimSpace(request.Title) == "":
		return usage("add needs --title TEXT, which the timeline prints")
	case typed.action == review.Amend && request.Title+request.Severity == "":
		return usage("amend needs --title TEXT or --severity LEVEL")
	case typed.action == review.Clock && request.Offset == "":
		return usage("clock needs --offset DURATION")
	}
	return nil
}

// readReviewed gives a case's findings as they are now, with its reviews and incidents.
func readReviewed(c *casefile.Case) (incident.Case, error) {
	snapshot, err := c.Snapshot()
	if err != nil {
		return incident.Case{}, err
	}
	return incident.Read(c, snapshot)
}

// sign shows what is to be signed, asks for the key once, signs, and renews the case's report.
func (a *app) sign(ctx context.Context, c *casefile.Case, options signOptions, requests ...examine.Request) ([]*review.Review, error) {
	plan, err := examine.Prepare(ctx, c, options.places, requests...)
	if err != nil {
		return nil, err
	}
	for _, f := range plan.Findings {
		a.say("%s %s; read as: %s (%s)", cmp.Or(f.ID, "new:"), f.Headline, f.Title, f.Severity)
	}
	for _, preview := range plan.Marks {
		a.showMark(preview)
	}
	if len(plan.PassedOver) > 0 {
		a.say("passed over, as not proved or replaced: %s", strings.Join(plan.PassedOver, " "))
	}
	key, err := a.examinerKey(ctx, options.keyOptions)
	if err != nil {
		return nil, err
	}
	signed, err := plan.Sign(ctx, key)
	if len(signed) == 0 {
		return nil, err
	}
	if stale := web.Renew(ctx, c, Version, options.places); stale != nil {
		err = errors.Join(err, fmt.Errorf("the review is signed, but %s is out of date: %w", casefile.ReportName, stale))
	}
	return signed, err
}

// review signs one act, and says what it has changed.
func (a *app) review(ctx context.Context, c *casefile.Case, options signOptions, request examine.Request) error {
	before, err := readReviewed(c)
	if err != nil {
		return err
	}
	signed, err := a.sign(ctx, c, options, request)
	if len(signed) > 0 {
		a.printReviews(signed, options.asJSON)
	}
	if err != nil {
		return err
	}
	after, err := readReviewed(c)
	if err != nil {
		return err
	}
	for _, f := range after.Findings {
		if state := after.Reviews.Of(f).State; state != before.Reviews.Of(f).State {
			a.say("%s is now: %s", f.ID, state.Words())
		}
	}
	if request.Action == review.Intruder || len(after.Incidents) > len(before.Incidents) {
		for _, one := range after.Incidents {
			a.say("incident %s has %s and %s; `daubert incidents` tells it", one.ID,
				words.Count(len(one.Steps), "step"), words.Count(len(one.Findings), "finding"))
		}
	}
	return nil
}

func (a *app) printReviews(reviews []*review.Review, asJSON bool) {
	header := []string{"ID", "TIME (UTC)", "EXAMINER", "ACTION", "TARGET", "NOTE"}
	printList(a, reviews, asJSON, header, func(r *review.Review) []string {
		return []string{r.ID, a.time(r.Time), r.Examiner.Name, string(r.Action), r.Particulars(), r.Note}
	})
}

func (a *app) listReviews(c *casefile.Case, asJSON bool) error {
	r, err := readReviewed(c)
	if err != nil {
		return err
	}
	a.printReviews(r.Reviews.Reviews, asJSON)
	var ids []string
	for _, f := range r.Findings {
		if f.Stands() && r.Reviews.Of(f).State.Pending() {
			ids = append(ids, f.ID)
		}
	}
	if !asJSON {
		a.print("%s", strings.TrimSuffix(words.Count(len(ids), "finding")+" to review: "+strings.Join(ids, " "), ": "))
	}
	for _, forged := range r.Reviews.Forged {
		a.say("the signature of %s does not hold, so it has no effect", forged.ID)
	}
	return nil
}
