package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
)

// withCase opens a case for the length of one command.
func withCase(folder string, use func(*casefile.Case) error) error {
	c, err := casefile.Open(folder)
	if err != nil {
		return err
	}
	if before, err := c.Head(); err == nil {
		defer announceSigner(c, before)
	}
	if err := use(c); err != nil {
		_ = c.Close() // the first error is the one to report
		return err
	}
	return c.Close()
}

// announceSigner says so if a command has added a key to those that have signed the case.
func announceSigner(c *casefile.Case, before ledger.Checkpoint) {
	if now, err := c.Head(); err != nil || now.Signer() == before.Signer() {
		return
	}
	pass := func(ledger.Entry) error { return nil }
	then, err := ledger.ReadTo(c.Folder, before, pass)
	now, other := c.ReadLedger(pass)
	if err == nil && other == nil && len(now.Signers) > len(then.Signers) {
		fmt.Fprintln(os.Stderr, "daubert: a new key has signed this case; from now on it verifies with", pinFlags(now.Signers, now.Head))
	}
}

func withSnapshot(folder string, use func(casefile.Snapshot) error) error {
	return withCase(folder, func(c *casefile.Case) error {
		snapshot, err := c.Snapshot()
		if err != nil {
			return err
		}
		return use(snapshot)
	})
}

// sayUnfinished keeps what an interrupted triage has left from being taken for the whole answer.
func (a *app) sayUnfinished(snapshot casefile.Snapshot) error {
	runs, err := snapshot.Runs()
	if err != nil {
		return err
	}
	for _, sentence := range casefile.Unfinished(runs) {
		a.say("%s", sentence)
	}
	return nil
}

func findingsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "findings CASE [ID]...", Short: "List every finding, eliminated ones too, or show some in full", Args: cobra.MinimumNArgs(1),
		Example: "  daubert findings c\n  daubert findings c F-003",
		RunE: func(_ *cobra.Command, args []string) error {
			return withCase(args[0], func(c *casefile.Case) error {
				all, err := readReviewed(c)
				findings := all.Findings
				if err == nil && len(args) > 1 {
					findings, err = chooseFindings(findings, args[1:])
				}
				var work casefile.ModelWork
				if err == nil {
					work, err = all.Reviews.ModelWork(all.Snapshot, all.Findings)
				}
				if err == nil {
					err = a.sayUnfinished(all.Snapshot)
				}
				switch {
				case err != nil:
				case asJSON:
					for _, f := range findings {
						a.printJSON(struct {
							*finding.Finding
							Review   review.Standing     `json:"review"`
							Disputed []*casefile.Opinion `json:"disputed,omitempty"`
						}{f, all.Reviews.Of(f), work.Dissent(f.ID)})
					}
				case len(args) > 1:
					for _, f := range findings {
						a.printFinding(f, all.Reviews, work.Dissent(f.ID)...)
					}
				case len(findings) == 0:
					a.say("the case has no findings")
				default:
					slices.SortStableFunc(findings, finding.InStoryOrder)
					a.printFindings(findings, true, all.Reviews)
				}
				_ = a.out.Flush() // so that no message lands inside a line; an error stays for the last flush
				for _, caveat := range modelCaveats(work) {
					if asJSON {
						a.say("%s", caveat)
					} else if len(args) == 1 {
						a.print("%s", caveat)
					}
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a finding, with its records")
	return cmd
}

func chooseFindings(all []*finding.Finding, ids []string) (findings []*finding.Finding, err error) {
	for _, id := range ids {
		i := slices.IndexFunc(all, func(f *finding.Finding) bool { return strings.EqualFold(f.ID, id) })
		if i < 0 {
			return nil, fmt.Errorf("the case has no finding %s; ids look like F-001", id)
		}
		findings = append(findings, all[i])
	}
	return findings, nil
}

func statusOf(f *finding.Finding) string {
	if f.ReplacedBy != "" {
		return "replaced by " + f.ReplacedBy
	}
	return string(f.Status)
}

// printFindings adds each finding's review, attribution and headline if it is given the reviews.
func (a *app) printFindings(findings []*finding.Finding, withHost bool, book *review.Book) {
	columns := func(id, when, severity, status, outcome, state, whose, host, title, headline string) []string {
		row := []string{id, when, severity, status, outcome}
		if book != nil {
			row = append(row, state, whose)
		}
		if withHost {
			row = append(row, host)
		}
		row = append(row, words.Clip(title, 70))
		if book != nil {
			row = append(row, words.Clip(headline, 160))
		}
		return row
	}
	rows := make([][]string, len(findings))
	for i, f := range findings {
		var standing review.Standing
		if book != nil {
			standing = book.Of(f)
		}
		rows[i] = columns(f.ID, a.recorded(f.Time, f.TimeAssumed()), cmp.Or(standing.Severity, f.Severity), statusOf(f), f.Outcome,
			standing.State.Words(), cmp.Or(f.Whose(), "-"), f.Host, cmp.Or(standing.Title, f.Title), f.Headline)
	}
	header := columns("ID", "TIME (UTC)", "SEVERITY", "STATUS", "OUTCOME", "REVIEW", "ATTRIBUTION",
		"HOST", "READ AS", "WHAT THE EVIDENCE SHOWS")
	a.printTable(header, rows)
}

func (a *app) printFinding(f *finding.Finding, book *review.Book, dissent ...*casefile.Opinion) {
	a.print("%s  %s", f.ID, f.Headline)
	a.print("  %s, %s corroboration; outcome %s; %s", statusOf(f), f.Corroboration, f.Outcome, book.Of(f).State.Words())
	for _, id := range book.Of(f).Reviews {
		r := book.Get(id)
		a.print("  Review %s by %s, %s: %s %s. %s", id, r.Examiner.Name, a.time(r.Time), r.Action, r.Particulars(), r.Note)
	}
	for _, reason := range f.Reasons {
		a.print("  - %s", a.local(reason))
	}
	for _, opinion := range dissent {
		a.print("  Disputed: %s", opinion.Sentence())
	}
	a.printAttribution(f.Attribution)
	a.print("  Read by %s as: %s (%s) %s", f.Author, f.Title, f.Severity, strings.Join(f.Techniques, " "))
	if f.Summary != "" {
		a.print("    %s", f.Summary)
	}
	for i, c := range f.Claims {
		a.print("  Claim %d, %s: %s", i+1, c.Verdict, a.local(c.Statement))
		for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
			a.print("    %s: %s", name, words.Clip(strings.Join(c.Fields[name], "; "), 300))
		}
		if r := f.Cited(c.Record); r != nil {
			a.print("    record %s: %s, bytes %d to %d", c.Record, r.Source.Path, r.Offset, r.Offset+r.Length-1)
		}
	}
	for _, lead := range f.Leads {
		a.print("  Related record, %s: %s %s (%s)", lead.Relation, a.time(lead.Time), lead.Gist, lead.Record)
	}
	for _, i := range f.Indicators {
		a.print("  Indicator, %s: %s", i.Type, words.Clip(i.Value, 300))
	}
	for i, rule := range f.Rules {
		a.print("  Rule: %s (%s), by %s", rule.Title, rule.Level, rule.Author)
		if i == 0 && len(rule.FalsePositives) > 0 {
			a.print("    Benign causes: %s", strings.Join(rule.FalsePositives, "; "))
		}
		if i == 0 && rule.NextStep != "" {
			a.print("    Next: %s", rule.NextStep)
		}
	}
	a.print("")
}

func (a *app) printAttribution(of finding.Attribution) {
	if of.To == "" {
		return
	}
	a.print("  Attribution, %s: %s", of.To, of.Why())
	for _, l := range of.Chain {
		a.print("    Link, %s: %s", l.Relation, l.Statement)
		a.print("      records %s", strings.Join(l.Records(), ", "))
	}
	if of.Cause != nil {
		a.print("    records %s", strings.Join(of.Cause.Records, ", "))
	}
}
