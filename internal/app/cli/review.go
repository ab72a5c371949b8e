package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident"
)

var reviewActions = map[string]review.Action{
	"approve": review.Approve, "reject": review.Reject, "note": review.Annotate, "annotate": review.Annotate,
	"known-good": review.KnownGood, "withdraw": review.Withdraw,
}

func reviewCommand(a *app) *cobra.Command {
	var keys keyOptions
	var request review.Request
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "review CASE [approve|reject|note|known-good|withdraw TARGET...]",
		Short: "Approve, reject or annotate findings, and mark things known good, under the examiner's key", Args: cobra.MinimumNArgs(1),
		Long: "Approve, reject or annotate findings, and mark things known good. Each review is signed with the examiner's key.\n" +
			"With only CASE, list the reviews and what has none. A finding that changes after its review has to be reviewed again.",
		Example: "  daubert review c approve F-006 F-017\n  daubert review c reject F-005 -m 'the owner installed Sysmon'\n" +
			"  daubert review c known-good AnyDesk.exe -m 'the help desk uses it'\n  daubert review c withdraw R-004 -m 'not on servers'",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return withCase(args[0], func(c *casefile.Case) error { return a.listReviews(c, asJSON) })
			}
			requests, err := reviewRequests(request, args[1], args[2:])
			if err != nil {
				return err
			}
			return withCase(args[0], func(c *casefile.Case) error { return a.signReviews(cmd.Context(), c, keys, requests, asJSON) })
		},
	}
	keys.register(cmd)
	cmd.Flags().StringVarP(&request.Note, "message", "m", "", "the reason or note, as `TEXT`; only an approval can do without")
	cmd.Flags().StringVar(&request.Host, "host", "", "limit a known-good mark to one `HOST`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a review")
	return cmd
}

func reviewRequests(request review.Request, action string, targets []string) (requests []review.Request, err error) {
	request.Action = reviewActions[strings.ReplaceAll(strings.ToLower(action), "_", "-")]
	switch {
	case request.Action == "":
		return nil, usage("%q is none of approve, reject, note, known-good and withdraw", action)
	case len(targets) == 0:
		return nil, usage("%s what? Give a finding's id, a value to mark or a mark's id", action)
	case request.Action == review.KnownGood && len(targets) > 1:
		return nil, usage("mark one value at a time, and put it in quotes if it has spaces")
	case request.Action != review.KnownGood && request.Host != "":
		return nil, usage("--host is only for known-good")
	case request.Action != review.Approve && strings.TrimSpace(request.Note) == "":
		return nil, usage("%s needs -m TEXT, which the report prints", action)
	}
	for _, request.Target = range targets {
		requests = append(requests, request)
	}
	return requests, nil
}

// reviewed is a case's findings with its reviews.
type reviewed struct {
	casefile.Snapshot
	findings []*finding.Finding
	*review.Book
}

func readReviewed(c *casefile.Case) (r reviewed, err error) {
	if r.Snapshot, err = c.Snapshot(); err == nil {
		r.findings, err = r.Findings()
	}
	if err == nil {
		r.Book, err = review.Load(r.Snapshot, c.ID)
	}
	if err == nil {
		_, err = incident.Of(c, r.Snapshot, r.findings, r.Book)
	}
	return r, err
}

func (a *app) signReviews(ctx context.Context, c *casefile.Case, keys keyOptions, requests []review.Request, asJSON bool) error {
	before, err := readReviewed(c)
	if err != nil {
		return err
	}
	for i, request := range requests {
		if err := request.Check(before.Snapshot, c.ID); err != nil {
			return err
		}
		// What is signed is what was shown, even if the finding changes while the passphrase is typed.
		for _, f := range before.findings {
			if request.Action != review.KnownGood && strings.EqualFold(f.ID, strings.TrimSpace(request.Target)) {
				requests[i].Digest = review.Digest(f)
				a.say("%s %s; read as: %s (%s)", f.ID, f.Headline, f.Title, f.Severity)
			}
		}
	}
	key, err := a.examinerKey(ctx, keys)
	if err != nil {
		return err
	}
	signed, err := review.Sign(c, key, requests...)
	if err != nil {
		return err
	}
	a.printReviews(signed, asJSON)
	if err := incident.AfterReview(ctx, c, nil, signed); err != nil {
		return fmt.Errorf("the review is signed, but the incidents could not be traced again: %w", err)
	}
	after, err := readReviewed(c)
	if err != nil {
		return err
	}
	changed := false
	for _, f := range after.findings {
		if state := after.Of(f).State; state != before.Of(f).State {
			changed = true
			a.say("%s is now: %s", f.ID, state.Words())
		}
	}
	if !changed && requests[0].Action == review.KnownGood {
		a.say("the mark suppresses no finding now; it does so only where every claim names something known good")
	}
	if err := refreshReport(ctx, c, nil); err != nil {
		return fmt.Errorf("the review is signed, but %s is out of date: %w", casefile.ReportName, err)
	}
	return nil
}

func (a *app) printReviews(reviews []*review.Review, asJSON bool) {
	header := []string{"ID", "TIME (UTC)", "EXAMINER", "ACTION", "TARGET", "HOST", "NOTE"}
	printList(a, reviews, asJSON, header, func(r *review.Review) []string {
		return []string{r.ID, words.TimeCell(r.Time), r.Examiner.Name, string(r.Action), r.Target, r.Host, r.Note}
	})
}

func (a *app) listReviews(c *casefile.Case, asJSON bool) error {
	r, err := readReviewed(c)
	if err != nil {
		return err
	}
	a.printReviews(r.Reviews, asJSON)
	var ids []string
	for _, f := range slices.DeleteFunc(r.findings, func(f *finding.Finding) bool { return !f.Stands() || !r.Of(f).State.Pending() }) {
		ids = append(ids, f.ID)
	}
	if !asJSON {
		a.print("%s", strings.TrimSuffix(words.Count(len(ids), "finding")+" to review: "+strings.Join(ids, " "), ": "))
	}
	for _, forged := range r.Forged {
		a.say("the signature of %s does not hold, so it has no effect", forged.ID)
	}
	return nil
}
