package cli

import (
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/report/export"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func init() { commands = append(commands, verifyCommand) }

func verifyCommand(a *app) *cobra.Command {
	var pins verify.Pins
	var asJSON bool
	cmd := &cobra.Command{
		Use: "verify CASE|BUNDLE", Short: "Check the evidence, the ledger, its signature and every claim from scratch", Args: arguments("CASE"),
		Long: "Check the evidence, the ledger, its signature and every claim from scratch. Exits 4 if anything has changed.\n" +
			"Anyone can sign a rewritten case with their own key, so give --key and --head as the examiner recorded them.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkPins(&pins, cmd.Flags().Changed("head")); err != nil {
				return err
			}
			check := verify.Case
			if info, err := os.Stat(args[0]); err == nil && info.Mode().IsRegular() {
				check = export.VerifyBundle
			}
			audit, err := check(cmd.Context(), args[0], pins, a.progress)
			if a.progress.Clear(); err != nil {
				return err
			}
			if asJSON {
				a.printJSON(audit)
			} else {
				a.printAudit(audit)
			}
			if !audit.Verified {
				return exit(exitUnverified)
			}
			return nil
		},
	}
	registerEvidence(cmd, &pins.Evidence)
	cmd.Flags().StringArrayVar(&pins.Keys, "key", nil, "accept only a ledger signed by the key with this `FINGERPRINT` (repeatable)")
	cmd.Flags().StringArrayVar(&pins.Examiners, "examiner-key", nil, "accept only reviews and approvals signed by the key with this `FINGERPRINT` (repeatable)")
	cmd.Flags().StringVar(&pins.Head, "head", "", "accept only a ledger that contains the entry with this `HASH`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as one JSON object")
	return cmd
}

// checkPins refuses an empty pin too: an unset variable in a script must not turn the check off.
func checkPins(pins *verify.Pins, hasHead bool) (err error) {
	for i, key := range pins.Keys {
		if pins.Keys[i], err = verify.NormalisePin(key); err != nil {
			return usage("--key: %v", err)
		}
	}
	for i, key := range pins.Examiners {
		if pins.Examiners[i], err = verify.NormalisePin(key); err != nil {
			return usage("--examiner-key: %v", err)
		}
	}
	if hasHead {
		if pins.Head, err = verify.NormalisePin(pins.Head); err != nil {
			return usage("--head: %v", err)
		}
	}
	for _, place := range pins.Evidence {
		if _, err := os.Stat(place); err != nil {
			return usage("--evidence: %v", err)
		}
	}
	return nil
}

func (a *app) printAudit(audit *verify.Audit) {
	for _, failure := range audit.Failures {
		a.print("FAILED  %s", failure)
	}
	if audit.Verified && audit.WithoutEvidence {
		a.print("Verified without the evidence: the bundle, its store and %s.", terminal.Count(audit.Entries, "ledger entry"))
	} else if audit.Verified {
		a.print("Verified: %s (%s), %s, and %s in %s re-read from the evidence.",
			terminal.Count(audit.Files, "evidence file"), terminal.Count(audit.Bytes, "byte"), terminal.Count(audit.Entries, "ledger entry"),
			terminal.Count(audit.Claims, "claim"), terminal.Count(audit.Findings, "finding"))
		if audit.Outputs > 0 {
			a.print("The stored output of %s is unchanged.", terminal.Count(audit.Outputs, "command"))
		}
	} else {
		a.print("The case does not verify.")
	}
	for _, place := range audit.Places {
		a.print("Evidence at      %s", place)
	}
	if audit.Head != "" {
		a.print("Ledger head      %s", audit.Head)
	}
	for _, signer := range audit.Signers {
		a.print("Key fingerprint  %s", signer)
	}
	for _, key := range slices.Sorted(maps.Keys(audit.Examiners)) {
		a.print("Examiner's key   %s (%s)", key, audit.Examiners[key])
	}
	for _, note := range audit.Notes {
		a.print("Note: %s.", note)
	}
}
