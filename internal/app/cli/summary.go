package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

const (
	summaryFindings = 12
	summaryLeads    = 5
	summaryHosts    = 5
)

// summarise closes a triage: what happened, what was found, what could not be read, and what to do next.
// It reports whether a model left work undone.
func (a *app) summarise(result *triage.Result, folder string, started time.Time) (unfinished bool) {
	coverage := result.Coverage
	if result.Synthetic {
		a.print("SYNTHETIC: this case holds demo data that Daubert wrote. No real host or person is in it.")
		a.print("")
	}
	a.print("%s", a.local(result.Answers.Summary.Text))
	a.print("")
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
	top := a.summariseFindings(result)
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
	if len(result.Answers.Incidents) > 0 {
		a.print("  daubert incidents %s    step by step, with the links", quoted)
	}
	a.print("  daubert findings %s     every finding; add its id for the claims", quoted)
	if len(named) > 1 {
		a.print("  daubert hosts %s        the hosts ranked, and the path between them", quoted)
	}
	a.print("  daubert coverage %s     what was read, and for which periods", quoted)
	a.print("  daubert verify %s       check the case from scratch", quoted)
	a.print("")
	a.print("Record these outside the case, to give to `verify` as --head and --key:")
	a.print("  Ledger head      %s", result.Head.Head)
	for _, signer := range result.Signers {
		a.print("  Key fingerprint  %s", signer)
	}
	return unfinished
}

var plainWord = regexp.MustCompile(`^[\w./\\:@+-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// summariseFindings shows the incidents' most severe findings in the order in which they happened, and then the worst leads.
// It returns the finding to start with.
func (a *app) summariseFindings(result *triage.Result) (top *finding.Finding) {
	standing := slice.Filter(result.Findings, func(f *finding.Finding) bool { return f.Stands() })
	if len(standing) == 0 {
		a.print("No findings. That speaks only for the evidence and periods that were read.")
		return nil
	}
	a.countFindings(standing)
	withHost, leads := len(result.Coverage.Hosts) > 1, result.Answers.Leads
	if linked := slice.Filter(standing, func(f *finding.Finding) bool { return f.To == finding.ToIncident }); len(linked) > 0 {
		slices.SortStableFunc(linked, func(x, y *finding.Finding) int { return severity.Rank(y.Severity) - severity.Rank(x.Severity) })
		top = linked[0]
		shown := linked[:min(len(linked), summaryFindings)]
		slices.SortStableFunc(shown, finding.InStoryOrder)
		a.print("")
		a.print("%s in %s:", words.Count(len(linked), "finding"), words.Count(len(result.Answers.Incidents), "incident"))
		a.printFindings(shown, withHost, nil)
		if len(linked) > len(shown) {
			a.print("and %d more that are no more severe", len(linked)-len(shown))
		}
		a.printLeads(leads, summaryLeads, withHost)
	} else if len(leads) > 0 {
		top = slice.Find(standing, func(f *finding.Finding) bool { return f.ID == leads[0].Findings[0] })
		a.printLeads(leads, summaryFindings, withHost)
	}
	if explained := slice.Filter(standing, func(f *finding.Finding) bool { return f.To == finding.Explained }); len(explained) > 0 {
		a.print("")
		a.print("Explained by an ordinary cause: %s.", words.Count(len(explained), "finding"))
	}
	return top
}

func (a *app) countFindings(standing []*finding.Finding) {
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
}

func printSome[T any](a *app, files []T) {
	for _, file := range files[:min(len(files), summaryFindings)] {
		a.print("  %v", file)
	}
	if more := len(files) - summaryFindings; more > 0 {
		a.print("  and %d more, which `daubert coverage --files` lists", more)
	}
}

func (a *app) summariseGaps(coverage *casefile.Coverage) {
	var unread []string
	for _, p := range coverage.Problems {
		unread = append(unread, p.Path)
	}
	unread = slices.Compact(unread) // one image may have several faults
	for _, s := range coverage.Lost() {
		unread = append(unread, fmt.Sprintf("%s (%s)", s.Place(), s.Status))
	}
	unknown := coverage.UnreadEvidence()
	if len(unread)+len(unknown) == 0 {
		a.print("Every recognised file was read in full.")
	} else if len(unread) > 0 {
		a.print("Could not read %s in full, so findings may be missing:", words.Count(len(unread), "file"))
	}
	printSome(a, unread)
	if len(unknown) > 0 {
		a.print("Did not read %s that may be evidence, in no form that Daubert knows:", words.Count(len(unknown), "file"))
	}
	printSome(a, unknown)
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
