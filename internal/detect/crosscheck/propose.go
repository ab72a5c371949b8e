package crosscheck

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
)

// tampering describes the conflicts that are findings too. Each has ordinary causes, so none is severe by itself.
var tampering = map[string]struct {
	finding.Rule
	summary, tactic, technique string
}{
	"log_gaps": {finding.Rule{
		Title: "Records are missing from the middle of an event log", Level: "low",
		FalsePositives: []string{"A crash or power loss", "A log that was copied while Windows wrote to it"},
		NextStep: "Look for a crash at that time in the System log, and for the missing records among the recovered ones and in shadow " +
			"copies.",
	}, "The log's own numbering breaks. Tools that remove single records leave this trace.", "defense-impairment", "T1685.005"},
	"log_clearing": {finding.Rule{
		Title: "A main event log was started afresh without being cleared", Level: "low",
		FalsePositives: []string{"A host deployed from an image", "Windows replaced a corrupt log"},
		NextStep: "Check whether the host was set up or had crashed at that time, and search the $MFT and the journal for the log's " +
			"deletion.",
	}, "Deleting a log's file while its service is stopped leaves no clearing event.", "defense-impairment", "T1685.005"},
	"timestomping": {finding.Rule{
		Title: "A program that ran had its creation time set back", Level: "low",
		FalsePositives: []string{"An installer or archiver that restores the times of what it unpacks"},
		NextStep:       "Find which process wrote the file, and compare its times with those of its neighbours.",
	}, "Two independent records show that the file is newer than it looks.", "stealth", "T1070.006"},
	"ghost_processes": {finding.Rule{
		Title: "A running process has no file on disk", Level: "medium",
		FalsePositives: []string{"An updater or installer that removes itself", "A disk that was collected long after memory"},
		NextStep:       "Dump the program from memory, and search the journal and quarantine for the file.",
	}, "Memory shows it running from a path where the $MFT has no live file.", "stealth", "T1070.004"},
}

// propose makes one finding for each such check that has conflicts, and further ones for what it cannot hold.
func (h *host) propose(conflicts []finding.Comparison) (findings []*finding.Finding) {
	byCheck := map[string]*finding.Finding{}
	for _, c := range conflicts {
		about, isTampering := tampering[c.Check]
		for _, id := range c.Records {
			f := byCheck[c.Check]
			if !isTampering || f != nil && f.Cited(id) != nil {
				continue
			}
			r := h.reread(id)
			if r == nil {
				continue
			}
			if f == nil || len(f.Claims) == detect.MaxUnlike {
				about.ID, about.Author = "daubert-"+c.Check, "Daubert"
				about.Tags = []string{"attack." + about.tactic, "attack.t" + about.technique[1:]}
				key := detect.Key(c.Host, about.ID)
				if f != nil {
					key = detect.Key(f.Key)
				}
				f = &finding.Finding{Author: detect.Author, Host: c.Host, Time: r.Time}
				f.Key, f.Rules = key, []finding.Rule{about.Rule}
				f.Title = about.Title
				f.Summary = about.summary
				f.Severity = about.Level
				f.Techniques = []string{about.technique}
				byCheck[c.Check] = f
				findings = append(findings, f)
			}
			retimed, _ := artifact.EventOf(r, event.FileRetimed)
			times := append(retimed.Origins(event.Value), retimed.Origins(event.Previous)...)
			claim := detect.ClaimOn(r, append(times, "si_created", "fn_created"))
			if slices.Contains([]string{"log_gaps", "log_clearing"}, c.Check) {
				claim = finding.Claim{Says: "recorded", Record: id, Fields: detect.QuoteOtherThan(r, "")}
			}
			f.Claims = append(f.Claims, claim)
			f.Records = append(f.Records, r)
			f.Matches++
		}
	}
	return findings
}
