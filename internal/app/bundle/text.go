package bundle

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/report"
)

// certificateText says in words what was checked before the bundle was signed.
func certificateText(c *report.Contents, result *audit.Result, withEvidence bool) []byte {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(terminal.Safe(fmt.Sprintf(format, args...)) + "\n") }
	line("Integrity certificate of %s", c.Name())
	line("")
	line("On %s, by the clock of the machine that it ran on, Daubert %s", words.Time(time.Now()), c.Version)
	line("- hashed %s (%s) again, and found each as it was sealed;", words.Count(result.Files, "evidence file"),
		words.Count(result.Bytes, "byte"))
	line("- checked %s, and the signatures of %s;", words.Count(result.Entries, "ledger entry"), words.Count(result.Reviews, "review"))
	line("- judged %s in %s again against the evidence, and traced the incidents again.", words.Count(result.Claims, "claim"),
		words.Count(result.Findings, "finding"))
	line("It says nothing of what happened to the evidence before it was sealed, nor that a finding's interpretation is right.")
	line("")
	line("The evidence is %s this bundle.", map[bool]string{true: "inside", false: "not in"}[withEvidence])
	line("Ledger head at that time  %s", result.Head)
	for _, signer := range c.Audit.Signers {
		line("Key fingerprint           %s", signer)
	}
	for _, key := range slices.Sorted(maps.Keys(result.Examiners)) {
		line("Examiner's key            %s (%s)", key, result.Examiners[key])
	}
	line("")
	line("To check the bundle: daubert verify BUNDLE --key FINGERPRINT --head HASH")
	line("Whoever holds a key can sign a rewritten case. Take both values from the examiner, and not from this file.")
	line("")
	line("SHA-256 of the sealed evidence:")
	for _, root := range c.Evidence {
		for _, file := range root.Files {
			line("%s  %s/%s", file.SHA256, root.Name, file.Path)
		}
	}
	return []byte(out.String())
}
