package cli

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/app/bundle"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

func verifyCommand(a *app) *cobra.Command {
	var pins audit.Pins
	var asJSON bool
	var roots string
	cmd := &cobra.Command{
		Use: "verify CASE|BUNDLE", Short: "Check the evidence, the ledger, its signature and every claim from scratch", Args: arguments("CASE"),
		Long: "Check the evidence, the ledger, its signature and every claim from scratch. Exits 4 if anything has changed.\n" +
			"Anyone can sign a rewritten case with their own key, so give --key and --head as the examiner recorded them.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkPins(&pins, cmd.Flags().Changed("head")); err != nil {
				return err
			}
			check := audit.Case
			if info, err := os.Stat(args[0]); err == nil && info.Mode().IsRegular() {
				check = bundle.Verify
			} else if cmd.Flags().Changed("timestamp-ca") {
				return usage("--timestamp-ca is only for a bundle")
			}
			if cmd.Flags().Changed("timestamp-ca") {
				pins.TimestampRoots = x509.NewCertPool()
				if err := readCertificates(pins.TimestampRoots, roots); err != nil {
					return usage("--timestamp-ca: %v", err)
				}
			}
			result, err := check(cmd.Context(), args[0], pins, a.progress)
			a.progress.Clear()
			if err != nil {
				return err
			}
			if asJSON {
				a.printJSON(result)
			} else {
				a.printAudit(result)
			}
			if !result.Verified {
				return exit(exitUnverified)
			} else if result.Rerun.IsUndecided() {
				return exit(exitIncomplete)
			}
			return nil
		},
	}
	registerEvidence(cmd, &pins.Evidence)
	cmd.Flags().StringArrayVar(&pins.Keys, "key", nil, "accept only a ledger signed by the key with this `FINGERPRINT` (repeatable)")
	cmd.Flags().StringArrayVar(&pins.Examiners, "examiner-key", nil,
		"accept only reviews and approvals signed by the key with this `FINGERPRINT` (repeatable)")
	cmd.Flags().StringVar(&pins.Head, "head", "", "accept only a ledger that contains the entry with this `HASH`")
	cmd.Flags().StringArrayVar(&pins.Reports, "report", nil, "also check that `FILE` is an unedited report of this case (repeatable)")
	cmd.Flags().BoolVar(&pins.Rerun, "rerun", false, "also triage the evidence again with the case's rules, and list what is missing or extra")
	cmd.Flags().StringVar(&roots, "timestamp-ca", "", "accept only a bundle with a timestamp under a root certificate in `FILE`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as one JSON object")
	return cmd
}

// readCertificates takes PEM or DER, as authorities publish both.
func readCertificates(pool *x509.CertPool, path string) error {
	content, err := os.ReadFile(path)
	if err != nil || pool.AppendCertsFromPEM(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		return err
	}
	certificate, err := x509.ParseCertificate(content)
	if err != nil {
		return fmt.Errorf("%s holds no certificate in PEM or DER", path)
	}
	pool.AddCert(certificate)
	return nil
}

// pinFlags gives the flags of verify that accept exactly this ledger.
func pinFlags(signers []string, head string) string {
	return "--key " + strings.Join(signers, " --key ") + " --head " + head
}

// checkPins refuses an empty pin too: an unset variable in a script must not turn the check off.
func checkPins(pins *audit.Pins, hasHead bool) (err error) {
	for i, key := range pins.Keys {
		if pins.Keys[i], err = audit.NormalisePin(key); err != nil {
			return usage("--key: %v", err)
		}
	}
	for i, key := range pins.Examiners {
		if pins.Examiners[i], err = audit.NormalisePin(key); err != nil {
			return usage("--examiner-key: %v", err)
		}
	}
	if hasHead {
		if pins.Head, err = audit.NormalisePin(pins.Head); err != nil {
			return usage("--head: %v", err)
		}
	}
	for _, path := range pins.Reports {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return usage("--report %s is not a file", path)
		}
	}
	for _, place := range pins.Evidence {
		if _, err := os.Stat(place); err != nil {
			return usage("--evidence: %v", err)
		}
	}
	return nil
}

func (a *app) printAudit(result *audit.Result) {
	for _, failure := range result.Failures {
		a.print("FAILED  %s", failure)
	}
	if result.Verified && result.WithoutEvidence {
		a.print("Verified without the evidence: the bundle, its store and %s.", words.Count(result.Entries, "ledger entry"))
	} else if result.Verified {
		a.print("Verified: %s (%s), %s, and %s in %s re-read from the evidence.",
			words.Count(result.Files, "evidence file"), words.Count(result.Bytes, "byte"), words.Count(result.Entries, "ledger entry"),
			words.Count(result.Claims, "claim"), words.Count(result.Findings, "finding"))
		if result.Links > 0 {
			a.print("Also re-read: %s between the steps of incidents.", words.Count(result.Links, "link"))
		}
		if result.Outputs > 0 {
			a.print("The stored output of %s is unchanged.", words.Count(result.Outputs, "command"))
		}
	} else {
		a.print("The case does not verify.")
	}
	a.printRerun(result.Rerun)
	for _, path := range result.Reports {
		a.print("Report           %s is one of this case", path)
	}
	if stamp := result.Timestamp; stamp != nil {
		a.print("Timestamp        %s, by %s", words.Time(stamp.Time), stamp.Authority)
	}
	for _, place := range result.Places {
		a.print("Evidence at      %s", place)
	}
	if result.Head != "" {
		a.print("Ledger head      %s", result.Head)
	}
	for _, signer := range result.Signers {
		a.print("Key fingerprint  %s", signer)
	}
	for _, key := range slices.Sorted(maps.Keys(result.Examiners)) {
		a.print("Examiner's key   %s (%s)", key, result.Examiners[key])
	}
	for _, note := range result.Notes {
		a.print("Note: %s.", note)
	}
}

func (a *app) printRerun(rerun *audit.Rerun) {
	switch {
	case rerun == nil:
	case len(rerun.Differences) == 0:
		a.print("Triaged again: the same %s, and no more.", words.Count(rerun.Findings, "finding"))
	case rerun.IsUndecided():
		a.print("Triaged again, with differences that need not be tampering: %s.", strings.Join(rerun.Doubts, "; "))
		for _, difference := range rerun.Differences {
			a.print("  %s", difference)
		}
	}
}
