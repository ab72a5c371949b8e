package web

import (
	"cmp"
	"html/template"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
)

// view is what the templates see.
type view struct {
	*report.Contents
	// Live is set when a server stands behind the page, and Exported when the page is made from a JSON report.
	Live, Exported bool
	// Dated is set when there is something to put on a time axis.
	Dated    bool
	Policy   string
	Opening  template.JS
	Script   template.JS
	Style    template.CSS
	Data     template.JS
	HeadMark template.HTML

	Ranked []*findingView
	byID   map[string]*findingView
	// columns holds the tactics under which each technique stands.
	columns map[string][]string
}

// findingView is a finding as the page tells it.
type findingView struct {
	*finding.Finding
	Assessment answers.Assessment
	// Headline is without its command line, which Quote sets apart.
	Headline, Quote string
	// Title and Severity are as an examiner amended them.
	Title, Severity string
	// Full is set for the findings that are told with their rules, leads and history.
	Full, InForce bool
	Reviews       []*review.Review
}

func newView(c *report.Contents) *view {
	v := &view{Contents: c, byID: map[string]*findingView{}}
	reviews, tainted := map[string]*review.Review{}, map[string]bool{}
	for _, r := range c.Reviews {
		reviews[r.ID] = r
	}
	for _, f := range c.Findings {
		for _, q := range f.Quarantined {
			tainted[q.Record] = true
		}
	}
	for i, f := range byImportance(c) {
		shown := &findingView{
			Finding: f, Assessment: c.Assessments[f.ID], Headline: f.Headline, Full: i < fullFindings,
			InForce: c.Assessments[f.ID].InForce(f),
		}
		shown.Title, shown.Severity = cmp.Or(shown.Assessment.Review.Title, f.Title), cmp.Or(shown.Assessment.Review.Severity, f.Severity)
		if len(f.Claims) > 0 && tainted[f.Claims[0].Record] {
			shown.Headline = "A record of " + f.Host + " holds quarantined text"
		} else if len(f.Claims) > 0 && f.Claims[0].Established != nil {
			shown.Headline = answers.Headline(f.Claims[0], f.Cited(f.Claims[0].Record))
			shown.Quote = words.Clip(f.Claims[0].Command(), 400)
		}
		for _, id := range shown.Assessment.Review.Reviews {
			if reviews[id] != nil {
				shown.Reviews = append(shown.Reviews, reviews[id])
			}
		}
		v.Ranked, v.byID[f.ID] = append(v.Ranked, shown), shown
	}
	return v
}

// Amended reports whether an examiner has changed its title or severity.
func (f *findingView) Amended() bool {
	return f.Assessment.Review.Title+f.Assessment.Review.Severity != ""
}

// Sentence leaves a claim's command line out where the claim's fields, which are shown beneath it, have all of it.
func (f *findingView) Sentence(claim finding.Claim) string {
	for _, quote := range claim.Fields {
		if f.Full && slices.Contains(quote, claim.Command()) {
			return claim.Brief()
		}
	}
	return claim.Statement
}

// Title is the case's name, or else names the hosts that the report is about.
func (v *view) Title() string {
	if v.Engagement.Name != "" {
		return v.Engagement.Name
	}
	switch hosts := v.Coverage.Hosts; len(hosts) {
	case 0:
		return "No host"
	case 1:
		return hosts[0].Name
	case 2:
		return hosts[0].Name + " and " + hosts[1].Name
	default:
		return words.Count(len(hosts), "host")
	}
}

// findingGroup is one section of the report's technical half.
type findingGroup struct {
	Name, About string
	Findings    []*findingView
}

// Groups sorts the findings by how well they are proved.
func (v *view) Groups() []findingGroup {
	groups := []findingGroup{
		{Name: "Confirmed findings",
			About: "Every claim was re-read from the evidence, and an independent artifact agrees with the main one."},
		{Name: "Inferred findings", About: "Every claim was re-read from the evidence. Each finding rests on one artifact."},
		{Name: "Open hypotheses", About: "Not proved. These are leads, and feed none of the answers."},
		{Name: "Eliminated findings", About: "The evidence contradicts these, or the records that they cite do not exist."},
	}
	for _, f := range v.Ranked {
		group := &groups[len(groups)-1-f.Status.Rank()]
		group.Findings = append(group.Findings, f)
	}
	return groups
}

// totals is the row of figures in the summary.
type totals struct {
	InForce, Severe, Confirmed, Unreviewed int
	Unreadable                             int
	Records                                int64
}

// Totals counts the findings in force, and what was read.
func (v *view) Totals() (t totals) {
	figures := map[string]*int{"proved": &t.InForce, "severe": &t.Severe, "confirmed": &t.Confirmed, "unreviewed": &t.Unreviewed}
	for _, f := range v.Ranked {
		for _, name := range f.Counted() {
			*figures[name]++
		}
	}
	for _, file := range v.Coverage.Files {
		t.Records += file.Records
	}
	t.Unreadable = len(slice.Filter(v.Coverage.Files, isLost))
	return t
}

// Counted names the totals that a finding is part of. The list of findings filters by the same names, so the two agree.
func (f *findingView) Counted() []string {
	if !f.InForce {
		return nil
	}
	names := []string{"proved"}
	if f.Assessment.Severity == "high" || f.Assessment.Severity == "critical" {
		names = append(names, "severe")
	}
	if f.Status == finding.Confirmed {
		names = append(names, "confirmed")
	}
	if f.Assessment.Review.State.Pending() {
		names = append(names, "unreviewed")
	}
	return names
}

// references is the findings and records behind a statement.
type references struct {
	Findings []*findingView
	// More counts those of All that are not named.
	More         int
	All, Records []string
}

// References keeps a long list of findings short.
func (v *view) References(findings, records []string) (refs references) {
	const most = 5
	for _, id := range findings[:min(len(findings), most)] {
		if f := v.byID[id]; f != nil {
			refs.Findings = append(refs.Findings, f)
		}
	}
	refs.All, refs.More, refs.Records = findings, max(0, len(findings)-most), records[:min(len(records), recordsLinked)]
	return refs
}

// statementView is a statement with its references.
type statementView struct {
	answers.Statement
	References references
}

// Told prepares a statement.
func (v *view) Told(s answers.Statement) statementView {
	return statementView{s, v.References(s.Findings, s.Records)}
}

// wordView is an examiner's statement with its references.
type wordView struct {
	statementView
	Examiner string
}

// Word prepares what an examiner wrote.
func (v *view) Word(s *answers.Signed) wordView { return wordView{v.Told(s.Statement), s.Examiner} }

// Finding gives the finding with this id, or nil.
func (v *view) Finding(id string) *findingView { return v.byID[id] }

// ReviewsInForce lists the reviews that can be withdrawn, the latest first.
func (v *view) ReviewsInForce() []*review.Review {
	reviews := slice.Filter(v.Reviews, (&review.Book{Reviews: v.Reviews}).InForce)
	slices.Reverse(reviews)
	return reviews
}

// Writable lists what an examiner can answer: the summary, and the questions.
func (v *view) Writable() []answers.Question {
	summary := answers.Question{ID: review.Summary, Question: "Summary", Answer: v.Summary, ExaminersAnswer: v.ExaminersSummary}
	return append([]answers.Question{summary}, v.Questions...)
}

// UnlockedFor says how long one passphrase lasts.
func (v *view) UnlockedFor() string {
	return words.Count(int(examiner.UnlockedFor.Minutes()), "minute")
}

// LastRun is the latest triage, or an empty one.
func (v *view) LastRun() *casefile.Run {
	if len(v.Audit.Runs) == 0 {
		return &casefile.Run{}
	}
	return v.Audit.Runs[len(v.Audit.Runs)-1]
}

// Reader says whose interpretation the title, summary and severity are.
func (f *findingView) Reader() string {
	if len(f.Rules) > 0 {
		return "the rule by " + f.Rules[0].Author
	}
	return f.Author
}

// Label names a cited record's log and event id.
func (f *findingView) Label(r *record.Record) string { return artifact.Label(r) }

// Objections lists the checks that did not pass.
func (f *findingView) Objections(checks []finding.Check) []finding.Check {
	return slice.Filter(checks, func(c finding.Check) bool { return c.Result != finding.Pass && c.Result != finding.NotApplicable })
}

// grounds is what an answer rests on, and what it lacks.
type grounds struct {
	Points []statementView
	Settle []string
}

// Grounds prepares a question's points.
func (v *view) Grounds(q answers.Question) grounds {
	g := grounds{Settle: q.Settle}
	for _, point := range q.Points {
		g.Points = append(g.Points, v.Told(point))
	}
	return g
}
