package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/incident"
)

func registerEvidence(cmd *cobra.Command, places *[]string) {
	cmd.Flags().StringArrayVar(places, "evidence", nil, "look for evidence that has moved at or in `DIR` (repeatable)")
}

func submitCommand(a *app) *cobra.Command {
	var places []string
	var author string
	cmd := &cobra.Command{
		Use: "submit CASE FILE", Short: "Put one JSON finding through the gate, and print the result", Args: arguments("CASE", "FILE"),
		Long: "Put one JSON finding through the gate, and print the result. FILE may be - for standard input.\n" +
			`A claim {"says":"linked","from":CAUSE,"relation":NAME,"record":EFFECT} joins two records; "via" may cite one that shows` + "\n" +
			fmt.Sprintf("whose an address was. The relations are %v.\n", link.Relations()) +
			"The exit code is 0 whatever the finding's status: a refused finding is recorded too.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if author = strings.TrimSpace(author); author == "" || strings.EqualFold(author, detect.Author) {
				return usage("--author must be a name, and not %q", detect.Author)
			}
			submission, err := a.readSubmission(args[1])
			if err != nil {
				return err
			}
			return withCase(args[0], func(c *casefile.Case) error {
				f := &finding.Finding{Author: author, Submission: submission}
				if err = incident.Submit(cmd.Context(), c, places, casefile.NewCall(), f); err == nil {
					a.printJSON(f)
				}
				return err
			})
		},
	}
	registerEvidence(cmd, &places)
	cmd.Flags().StringVar(&author, "author", "examiner", "who submits it, `NAME`")
	cmd.Flags().Bool("json", true, "accepted for symmetry: the output is always JSON")
	return cmd
}

func (a *app) readSubmission(path string) (finding.Submission, error) {
	var input io.Reader = os.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return finding.Submission{}, err
		}
		defer file.Close()
		input = file
	}
	submission, ignored, err := finding.Parse(input)
	if err != nil {
		return submission, fmt.Errorf("%s: %w", path, err)
	}
	if ignored != "" {
		a.say("%s: the key %s means nothing in a finding and was ignored", path, ignored)
	}
	return submission, nil
}
