package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/examine"
)

func caseCommand(a *app) *cobra.Command {
	var options signOptions
	values := map[string]*string{}
	cmd := &cobra.Command{
		Use: "case CASE", Short: "Show or set the case's name, client and reference", Args: arguments("CASE"),
		Long:    "Show or set what the report calls the case. A change is signed with the examiner's key; an empty value clears.",
		Example: "  daubert case c\n  daubert case c --name 'Domain controller intrusion' --client 'Example Ltd' --reference IR-2041",
		RunE: func(cmd *cobra.Command, args []string) error {
			var requests []examine.Request
			for _, detail := range review.CaseDetails {
				if cmd.Flags().Changed(detail) {
					requests = append(requests, examine.Request{Request: review.Request{Action: review.Describe, Target: detail, Note: *values[detail]}})
				}
			}
			return withCase(args[0], func(c *casefile.Case) error {
				if len(requests) > 0 {
					if _, err := a.sign(cmd.Context(), c, options, requests...); err != nil {
						return err
					}
				}
				return a.printCase(c, options.asJSON)
			})
		},
	}
	options.register(cmd)
	for _, detail := range review.CaseDetails {
		values[detail] = cmd.Flags().String(detail, "", "set the case's "+detail+" to `TEXT`")
	}
	return cmd
}

func (a *app) printCase(c *casefile.Case, asJSON bool) error {
	snapshot, err := c.Snapshot()
	if err != nil {
		return err
	}
	book, err := review.Load(snapshot, c.ID)
	if err != nil {
		return err
	}
	engagement := answers.EngagementOf(book)
	if asJSON {
		a.printJSON(struct {
			casefile.Identity
			answers.Engagement
		}{c.Identity, engagement})
		return nil
	}
	a.print("Case       %s", c.ID)
	a.print("Name       %s", cmp.Or(engagement.Name, "-"))
	a.print("Client     %s", cmp.Or(engagement.Client, "-"))
	a.print("Reference  %s", cmp.Or(engagement.Reference, "-"))
	return nil
}
