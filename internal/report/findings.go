package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

// findings lists every finding, those of one rule under one heading.
func (d *document) findings() {
	d.add(appendix, "Findings")
	d.add(body, "A heading is a rule's reading. Beneath it are the claims, which code read again from the evidence. A finding is confirmed "+
		"if an independent artifact agrees with its first claim, and inferred if that rests on one mechanism.")
	parts := []struct {
		heading, meaning string
		holds            func(*finding.Finding) bool
	}{
		{"Eliminated findings", "The evidence rules these out. They are kept to show what was considered.",
			func(f *finding.Finding) bool { return f.Status == finding.Eliminated }},
		{"Open hypotheses", "These are not proved, and feed no answer.", func(f *finding.Finding) bool { return !f.Status.Proved() }},
		{"Explained findings", "Cited records show an ordinary cause.", func(f *finding.Finding) bool { return f.To == finding.Explained }},
		{"Findings that no link joins to an incident", "", func(f *finding.Finding) bool { return f.To != finding.ToIncident }},
		{"Findings in incidents", "", func(*finding.Finding) bool { return true }},
	}
	sorted := make([][]*finding.Finding, len(parts))
	for _, f := range slices.SortedStableFunc(slices.Values(d.Findings), finding.InStoryOrder) {
		i := 0
		for !parts[i].holds(f) {
			i++
		}
		sorted[i] = append(sorted[i], f)
	}
	for i, part := range slices.Backward(parts) {
		if len(sorted[i]) > 0 {
			d.add(section, part.heading)
			d.labelled(body, "", part.meaning)
		}
		for _, alike := range slice.Groups(sorted[i], d.heading) {
			d.alike(alike)
		}
	}
	d.links()
}

// heading is never a submitter's title, which code has not checked.
func (d *document) heading(f *finding.Finding) string {
	if len(f.Rules) > 0 {
		return f.Rules[0].Title
	}
	if a := d.Assessments[f.ID]; a.Examiner != "" {
		return a.Reading + byExaminer(a.Examiner)
	}
	return "Submitted by " + cmp.Or(f.Author, "an unnamed author")
}

func (d *document) alike(findings []*finding.Finding) {
	d.add(item, d.heading(findings[0]))
	var credits []string
	shared := sharedSummary(findings)
	t := newTable("Finding|What the evidence shows|Records", 13, 63, 24)
	for _, f := range findings {
		for _, rule := range f.Rules {
			credits = slice.With(credits, fmt.Sprintf("%s (%s), by %s", rule.Title, rule.Level, cmp.Or(rule.Author, "an unnamed author")))
		}
		shown, records := d.claims(f)
		own := ""
		if len(f.Rules) > 0 {
			own = d.withheld(strings.TrimPrefix(f.Summary, shared))
		}
		t.row(lines{anchor(f.ID), aside(fmt.Sprintf("%s, %s", f.Severity, f.Status))}, lines{shown, aside(own), d.standing(f)}, records)
	}
	if first := findings[0]; len(first.Rules) > 0 {
		rule := first.Rules[0]
		d.add(caption, strings.Join(slice.Filter([]string{
			d.withheld(shared), after("Techniques: ", strings.Join(first.Techniques, ", ")),
			after("Innocent causes to rule out: ", strings.Join(rule.FalsePositives, "; ")), after("Next step: ", rule.NextStep),
			after("Rules: ", strings.Join(credits, "; ")),
		}, func(text string) bool { return text != "" }), " "))
	}
	d.tabulate(t, "")
}

// sharedSummary gives the opening sentences that the summaries have in common, which are the rule's description.
func sharedSummary(findings []*finding.Finding) string {
	shared := findings[0].Summary
	for _, f := range findings {
		for !strings.HasPrefix(f.Summary, shared) {
			shared = shared[:strings.LastIndex(shared, ". ")+1]
		}
	}
	return shared
}

// after makes a sentence of a label and its value, or nothing of no value.
func after(label, value string) string {
	if value == "" {
		return ""
	}
	return words.Sentence(label + value)
}

// standing says whose doing a finding was, and what people and models have made of it.
func (d *document) standing(f *finding.Finding) (told lines) {
	if a := d.Assessments[f.ID]; len(f.Rules) > 0 && a.Examiner != "" {
		told = append(told, fmt.Sprintf("Amended by %s to: %s (%s).", a.Examiner, a.Reading, a.Severity))
	}
	if len(f.Rules) == 0 {
		interpretation := fmt.Sprintf("%s. %s", f.Title, f.Summary)
		told = append(told, "The submitter's interpretation, which code has not checked: "+d.withheld(interpretation))
	}
	if !f.Status.Proved() {
		told = append(told, after("Why: ", strings.Join(f.Reasons, "; ")))
	}
	if f.Anchor {
		told = append(told, aside(f.Why()))
	}
	if f.Cause != nil {
		told = append(told, aside(d.withheld(f.Why())), verbatim(strings.Join(f.Cause.Records, ", ")))
	}
	told = append(told, aside(after("Outcome: ", shortfall(f))), aside(after("Replaced by ", f.ReplacedBy)))
	for _, opinion := range d.Models.Dissent(f.ID) {
		told = append(told, "Disputed: "+opinion.Sentence())
	}
	if review := d.Assessments[f.ID].Review; len(review.Reviews) > 0 {
		told = append(told, aside(after("Review: ", review.State.Words()+" ("+strings.Join(review.Reviews, ", ")+")")))
	}
	return told
}

// maxRecordsNamed is for the claims that are folded into one. The JSON report has each.
const maxRecordsNamed = 3

// claims tells the first claim of each verb, and folds the others that were borne out into it.
func (d *document) claims(f *finding.Finding) (shown, records lines) {
	likeness := func(c finding.Claim) string {
		if c.Verdict != finding.Supported || c.Record == "" {
			return c.Statement
		}
		return string(c.Says)
	}
	for _, alike := range slice.Groups(f.Claims, likeness) {
		first := alike[0]
		shown = append(shown, d.claim(f, first), d.folded(alike))
		if r := f.Cited(first.Record); r != nil {
			records = append(records, verbatim(r.ID()), aside(bytesOf(r)))
		} else if first.Query != nil {
			records = append(records, aside("a query over "+words.Count(len(first.Sources), "file")))
		}
		for _, c := range alike[1:min(len(alike), maxRecordsNamed)] {
			records = append(records, verbatim(c.Record))
		}
		for _, c := range alike {
			for i, w := range c.Corroborators {
				if !w.Agrees || i == 0 && c.Record == f.Claims[0].Record {
					stance := map[bool]string{true: "agrees", false: "conflicts"}[w.Agrees]
					shown = append(shown, aside(fmt.Sprintf("%s %s, in record %s: %s.", w.Mechanism, stance, w.Record, d.withheld(w.Note))))
				}
			}
		}
	}
	return shown, records
}

func (d *document) claim(f *finding.Finding, claim finding.Claim) lines {
	r := f.Cited(claim.Record)
	if r == nil {
		return lines{claim.Brief() + "."}
	}
	clean, tainted := d.Cleansed(r)
	if tainted {
		return lines{answers.QuarantinedHeadline(r) + "."}
	}
	return lines{words.Clip(claim.Brief(), 400) + ".", verbatim(words.Clip(answers.CommandOf(clean), 400))}
}

// folded counts the claims after the first, and names what else they are about.
func (d *document) folded(alike []finding.Claim) aside {
	if len(alike) == 1 {
		return ""
	}
	var subjects []string
	for _, c := range alike {
		subjects = slice.With(subjects, d.withheld(c.Subject))
	}
	text := words.Count(len(alike)-1, "more claim") + " like it"
	if len(subjects) > 1 {
		text += ", of " + words.List(subjects[1:], maxHostsNamed)
	}
	return aside(text + ".")
}

func bytesOf(r *record.Record) string {
	text := fmt.Sprintf("%s at %d", words.Count(r.Length, "byte"), r.Offset)
	if len(r.Layers) > 0 {
		text += ", after " + strings.Join(r.Layers, ", ")
	}
	return text
}

// links gives each link once, with the findings that it leads to from an anchor.
func (d *document) links() {
	type use struct {
		finding.Link
		id string
	}
	var uses []use
	for _, f := range d.Findings {
		for _, l := range f.Chain {
			uses = append(uses, use{l, f.ID})
		}
	}
	t := newTable("Link|Records|Leads to", 56, 22, 22)
	for _, alike := range slice.Groups(uses, func(u use) string { return fmt.Sprint(u.Relation, u.Records()) }) {
		var findings cited
		var records lines
		for _, u := range alike {
			findings = append(findings, u.id)
		}
		for _, id := range alike[0].Records() {
			records = append(records, verbatim(id))
		}
		t.row(d.withheld(alike[0].Statement)+".", records, findings)
	}
	if len(t.rows) > 0 {
		d.add(section, "The links from the anchors")
	}
	d.tabulate(t, "")
}
