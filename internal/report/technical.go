package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

func (d *document) technical() {
	d.add(firstAppendix, "Method and evidence")
	d.method()
	d.inventory()
	d.coverage()
	d.findings()
	d.hosts()
	d.sweeps()
	d.add(appendix, "Checks and audit trail")
	d.contradictions()
	d.models()
	d.reviews()
	d.validators()
	d.audit()
}

func (d *document) method() {
	d.add(section, "Method")
	d.add(body, "Each file of evidence was hashed and parsed, and rules were run over its records. A finding is a set of claims, "+
		"and code checked each claim by reading its record again from the original bytes. That proves what was recorded. "+
		"What it means, and how severe it is, is the reading of a rule or of a submitter.")
	d.add(body, "The answers speak of incidents alone. An incident grows from anchors: findings that have no ordinary cause, "+
		"or that an examiner approved. Links lead from them back to the way in, and on to what was done, and code checked each link "+
		"as it does a claim. A link is recorded when both records hold the same identifier, and circumstantial when only account and "+
		"time agree. Any other finding is explained by a cited ordinary cause, or is a lead to check. "+
		"Times are by each host's own clock, and logs are taken as the host wrote them: "+
		"someone in control of a host can alter them before they are collected.")
}

// maxFilesListed keeps a collection of thousands of files from filling the report.
const maxFilesListed = 40

func (d *document) inventory() {
	d.add(section, "Evidence inventory")
	roots, sealed := newTable("Evidence|Files|Bytes", 70, 14, 16), newTable("Sealed file|SHA-256", 36, 64)
	for _, root := range d.Evidence {
		var size int64
		for _, file := range root.Files {
			size += file.Size
			if len(root.Files) <= maxFilesListed {
				sealed.row(root.Name+"/"+file.Path, verbatim(file.SHA256))
			}
		}
		roots.row(root.Name, words.Number(len(root.Files)), words.Number(size))
	}
	d.tabulate(roots, "The case has no evidence.")
	d.tabulate(sealed, "")
	type group struct{ kind, status string }
	files, records := map[group]int{}, map[group]int64{}
	for _, file := range d.Coverage.Files {
		g := group{cmp.Or(file.Artifact, "other"), string(file.Status)}
		if parser := artifact.Named(file.Artifact); parser != nil {
			g.kind = parser.Title
		}
		files[g], records[g] = files[g]+1, records[g]+file.Records
	}
	kinds := newTable("Artifact|Status|Files|Records", 50, 20, 14, 16)
	for _, g := range slices.SortedFunc(maps.Keys(files), func(a, b group) int { return cmp.Compare(a.kind+a.status, b.kind+b.status) }) {
		kinds.row(g.kind, g.status, words.Number(files[g]), words.Number(records[g]))
	}
	d.tabulate(kinds, "")
	d.add(body, "A record's id begins with that of its file. The findings cite the files below; "+
		"case.json and the JSON report give the hash of every sealed file.")
	named, seen := newTable("Id|File, and its SHA-256", 17, 83), map[string]bool{}
	for _, f := range d.Findings {
		for _, r := range slices.Concat(f.Records, f.CorroboratingRecords) {
			if !seen[r.Source.ID] {
				seen[r.Source.ID] = true
				named.row(verbatim(r.Source.ID), lines{r.Host + ": " + r.Source.Path, verbatim(r.Source.SHA256)})
			}
		}
	}
	d.tabulate(named, "No file is cited.")
}

func (d *document) contradictions() {
	d.add(section, "Contradictions")
	if len(d.Contradictions) == 0 {
		d.add(body, "No contradiction was found.")
	}
	for _, c := range d.Contradictions {
		if d.IsQuarantined(c.Text) || d.IsQuarantined(c.Quote) {
			c.Text, c.Quote = answers.Withheld, ""
		}
		text := fmt.Sprintf("%s %s Records: %s.", words.Sentence(c.Text), words.Sentence(c.Resolution), strings.Join(c.Records, ", "))
		d.tell(bullet, c.Host+":", answers.Statement{Text: text, Quote: c.Quote, Findings: c.Findings})
	}
	t := newTable("Host|Comparison|Agree|Conflict|Absence expected|Cannot tell", 20, 38, 9, 11, 12, 10)
	for _, c := range d.CrossChecks {
		about := lines{c.Title}
		if c.Lacks != "" {
			about = append(about, "Lacks: "+c.Lacks)
		}
		t.row(c.Host, about, words.Number(c.Agrees), words.Number(c.Conflicts), words.Number(c.AbsenceExpected), words.Number(c.CannotTell))
	}
	d.tabulate(t, "The hosts' artifacts were not compared with each other beyond the findings' claims.")
}

func act(r *review.Review) string {
	return map[review.Action]string{
		review.Approve: "Approved", review.Reject: "Rejected", review.Annotate: "Note on", review.KnownGood: "Marked known good:",
		review.Withdraw: "Withdrew", review.Add: "Added", review.Intruder: "Marked as the intruder's:", review.Amend: "Amended",
		review.Answer: "Wrote the answer:", review.Describe: "Set the case's", review.Clock: "Checked the clock of",
	}[r.Action] + " " + r.Particulars()
}

func (d *document) reviews() {
	d.add(section, "Examiners' review")
	byState := map[review.State][]string{}
	for _, f := range d.Findings {
		if state := d.Assessments[f.ID].Review.State; f.Stands() || state != review.Unreviewed {
			byState[state] = append(byState[state], f.ID)
		}
	}
	for _, state := range []review.State{review.Unreviewed, review.Void, review.Approved, review.Rejected, review.Suppressed} {
		if ids := byState[state]; len(ids) > 0 {
			d.tell(bullet, "", answers.Statement{
				Text: words.Sentence(state.Words() + ": " + words.Count(len(ids), "finding")), Findings: ids,
			})
		}
	}
	t, keys := newTable("Id|Time (UTC)|Examiner|Review", 9, 14, 17, 60), newTable("Examiner|Key fingerprint", 25, 75)
	seen := map[string]bool{}
	for _, r := range d.Reviews {
		t.row(r.ID, words.TimeCell(r.Time), r.Examiner.Name, lines{act(r), r.Note})
		if key := r.Examiner.Fingerprint(); !seen[r.Examiner.Name+key] {
			seen[r.Examiner.Name+key] = true
			keys.row(r.Examiner.Name, key)
		}
	}
	d.tabulate(t, "No examiner has signed a review.")
	d.tabulate(keys, "")
}

func (d *document) validators() {
	d.add(section, "Validator activity")
	t := newTable("Validator|Passed|Left unproved or flagged|Contradicted|Did not apply", 30, 14, 24, 16, 16)
	for _, v := range d.Validators {
		t.row(v.Name, v.Pass, v.SoftFail, v.HardFail, v.NotApplicable)
	}
	d.tabulate(t, "No claim was put to the validators.")
}

func (d *document) coverage() {
	d.add(section, "Coverage gaps")
	d.add(body, "That nothing was found means nothing outside these periods, or in what was not collected.")
	for _, gap := range d.Coverage.Gaps {
		d.add(bullet, strings.TrimPrefix(gap.Host+": "+gap.Text, ": "))
	}
	for _, h := range d.Coverage.Hosts {
		d.add(item, "Periods covered on "+h.Name)
		t, minor := newTable("Log or artifact|Records|First (UTC)|Last (UTC)", 44, 12, 22, 22), 0
		for _, log := range h.Logs {
			name := log.Name()
			if log.Channel == "" || len(h.Logs) <= maxFilesListed || artifact.IsNotableLog(name) {
				t.row(name+log.Assumed.Aside(), words.Number(log.Count), d.when(log.First), d.when(log.Last))
			} else {
				minor++
			}
		}
		d.tabulate(t, "No records.")
		if minor > 0 {
			d.add(body, "The JSON report gives the periods of "+words.Count(minor, "more event log")+".")
		}
	}
}

func (d *document) audit() {
	d.add(section, "Audit trail")
	t := newTable("", 22, 78)
	t.row("Written by", "Daubert "+d.Version)
	t.row("Ledger head", verbatim(d.Head.Head))
	for _, key := range d.Audit.Signers {
		t.row("Signing key", verbatim(key))
	}
	for _, run := range d.Audit.Runs {
		about := lines{fmt.Sprintf("Daubert %s, %s to %s", run.Version, words.TimeCell(run.Started), words.TimeCell(run.Finished)),
			fmt.Sprintf("%s loaded, %s rejected", words.Count(run.RulesLoaded, "rule"), words.Number(run.RulesRejected))}
		for _, pack := range run.Rules {
			about = append(about, "Rules "+filepath.Base(pack.Name)+", SHA-256 "+pack.SHA256)
		}
		t.row("Triage", about)
	}
	d.tabulate(t, "")
	t = newTable("Ledger entries|Count|First (UTC)|Last (UTC)", 44, 12, 22, 22)
	for _, e := range d.Audit.Entries {
		t.row(e.Type, words.Number(e.Count), words.TimeCell(e.First), words.TimeCell(e.Last))
	}
	d.tabulate(t, "")
	d.add(body, "This command hashes the evidence again, checks the ledger and the reviews, and re-reads every claim. "+
		"Whoever holds a key can sign a rewritten case, so take the fingerprint and the head from the examiner, "+
		"and not from the case. This document can be edited; the case is what is signed.")
	d.add(quote, "daubert verify CASE --key "+strings.Join(d.Audit.Signers, " --key ")+" --head "+d.Head.Head)
}
