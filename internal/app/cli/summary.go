package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent"
	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

const (
	summaryFindings = 12
	summaryHosts    = 5
)

// summarise closes a triage: what was found, what could not be read, and what to do next.
// It reports whether a model left work undone.
func (a *app) summarise(result *triage.Result, folder string, started time.Time) (unfinished bool) {
	coverage := result.Coverage
	if result.Synthetic {
		a.print("SYNTHETIC: this case holds demo data that Daubert wrote. No real host or person is in it.")
		a.print("")
	}
	took := time.Since(started)
	for _, run := range result.Models.Investigations {
		if run.Started.After(started) {
			took = min(took, run.Started.Sub(started))
		}
	}
	var records int64
	for _, s := range coverage.Sources {
		records += s.Records
	}
	named := coverage.NamedHosts()
	hosts := words.Count(len(named), "host")
	if len(named) == 1 {
		hosts += " (" + named[0].Name + ")"
	}
	if len(named) < len(coverage.Hosts) {
		hosts = strings.TrimPrefix(hosts+" and ", "0 hosts and ") + "loose files that name no host"
	}
	a.print("Read %s in %s from %s in %.1f s.",
		words.Count(records, "record"), words.Count(len(coverage.Sources), "file"), hosts, took.Seconds())
	if earlier := len(coverage.Sources) - result.Parsed; earlier > 0 {
		a.print("The case already had %s of these files, which were not parsed again.", words.Number(earlier))
	}
	a.print("")
	top := a.summariseFindings(result.Findings, len(coverage.Hosts) > 1)
	a.print("")
	a.summariseHosts(result.Hosts)
	unfinished = a.summariseModels(result.Models, result.Findings, started)
	a.summariseGaps(coverage)
	a.print("")
	a.print("Next")
	if top != nil && len(top.Rules) > 0 && top.Rules[0].NextStep != "" {
		a.print("  %s: %s", top.ID, top.Rules[0].NextStep)
	}
	quoted := shellWord(folder)
	a.print("  Open %s", filepath.Join(folder, casefile.ReportName))
	a.print("  daubert findings %s     every finding; add its id for the claims", quoted)
	if len(named) > 1 {
		a.print("  daubert hosts %s        the hosts ranked, and the path between them", quoted)
	}
	a.print("  daubert coverage %s     what was read, and for which periods", quoted)
	a.print("  daubert verify %s       check the case from scratch", quoted)
	a.print("")
	a.print("Record these outside the case, to give to `verify` as --head and --key:")
	a.print("  Ledger head      %s", result.Head.Head)
	a.print("  Key fingerprint  %s", result.Head.Signer())
	return unfinished
}

var plainWord = regexp.MustCompile(`^[\w./\\:@+-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// summariseFindings shows the most severe findings in the order in which they happened, and returns the one to start with.
func (a *app) summariseFindings(all []*finding.Finding, withHost bool) (top *finding.Finding) {
	standing := slice.Filter(all, func(f *finding.Finding) bool { return f.Stands() })
	if len(standing) == 0 {
		a.print("No findings. That speaks only for the evidence and periods that were read.")
		return nil
	}
	// A model chooses its own severity, so its findings must not push the others off the screen.
	weight := func(f *finding.Finding) int {
		if strings.HasPrefix(f.Author, agent.AuthorPrefix) {
			return severity.Rank(f.Severity) - len(severity.Levels)
		}
		return severity.Rank(f.Severity)
	}
	slices.SortStableFunc(standing, func(x, y *finding.Finding) int { return weight(y) - weight(x) })
	counts, confirmed := map[string]int{}, 0
	for _, f := range standing {
		counts[f.Severity]++
		if f.Status == finding.Confirmed {
			confirmed++
		}
	}
	var parts []string
	for _, level := range slices.Backward(severity.Levels) {
		if counts[level] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[level], level))
		}
	}
	a.print("%s: %s. %d confirmed by a second artifact.", words.Count(len(standing), "finding"), strings.Join(parts, ", "), confirmed)
	top, shown := standing[0], standing[:min(len(standing), summaryFindings)]
	slices.SortStableFunc(shown, finding.InStoryOrder)
	a.printFindings(shown, withHost, nil)
	if len(standing) > len(shown) {
		orModel := map[bool]string{true: ", or are a model's"}[weight(standing[len(standing)-1]) < 0]
		a.print("and %d more that are no more severe%s", len(standing)-len(shown), orModel)
	}
	return top
}

func (a *app) summariseGaps(coverage *casefile.Coverage) {
	var unread []string
	for _, p := range coverage.Problems {
		unread = append(unread, p.Path)
	}
	for _, s := range coverage.Lost() {
		unread = append(unread, fmt.Sprintf("%s (%s)", s.Place(), s.Status))
	}
	if len(unread) == 0 {
		a.print("Every recognised file was read in full.")
	} else {
		a.print("Could not read %s in full, so findings may be missing:", words.Count(len(unread), "file"))
	}
	for _, name := range unread[:min(len(unread), summaryFindings)] {
		a.print("  %s", name)
	}
	if len(coverage.Skipped) > 0 {
		a.print("Left alone: %s, such as %s (%s).",
			words.Count(len(coverage.Skipped), "item"), coverage.Skipped[0].Path, coverage.Skipped[0].Cause)
	}
	if len(coverage.Hosts) > summaryHosts {
		return
	}
	for _, h := range coverage.Hosts {
		var states []string
		for _, l := range h.Logging {
			states = append(states, l.Name+" "+l.State)
		}
		if len(states) > 0 {
			a.print("%s: %s.", h.Name, strings.Join(states, ", "))
		}
		if len(h.Missing) > 0 {
			a.print("  Not in the evidence: %s.", strings.Join(h.Missing, ", "))
		}
	}
}
