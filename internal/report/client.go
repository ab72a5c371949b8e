package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

const maxHostsNamed = 10

func (d *document) cover() {
	var hosts, examiners []string
	for _, h := range d.Coverage.Hosts {
		hosts = append(hosts, h.Name)
	}
	for _, r := range d.Reviews {
		examiners = slice.With(examiners, r.Examiner.Name)
	}
	d.add(title, "Forensic triage report")
	d.add(subtitle, cmp.Or(d.Engagement.Name, words.List(hosts, 3), "No host"))
	t := newTable("", 22, 78)
	if d.Engagement.Client != "" {
		t.row("Client", strong(d.Engagement.Client))
	}
	if d.Engagement.Reference != "" {
		t.row("Reference", d.Engagement.Reference)
	}
	t.row("Date", words.Time(d.Audit.Last))
	t.row("Hosts examined", cmp.Or(words.List(hosts, maxHostsNamed), "none"))
	t.row("Examiners", cmp.Or(words.List(examiners, 10), "none has signed a review"))
	t.row("Case id", d.ID)
	t.row("Ledger head", verbatim(d.Head.Head))
	for _, signer := range d.Audit.Signers {
		t.row("Key fingerprint", verbatim(signer))
	}
	d.tabulate(t, "")
	if d.Synthetic {
		d.labelled(notice, "Synthetic data.", "This case was made from demonstration data. Nothing in it happened.")
	}
	for _, text := range slices.Concat(d.Warnings, d.Models.Unfinished()) {
		d.labelled(notice, "Unfinished work.", text)
	}
	if pending := d.Pending(); len(pending) > 0 {
		d.tell(notice, "Not yet reviewed.",
			answers.Statement{Text: "No examiner has reviewed " + words.Count(len(pending), "finding") + ".", Findings: pending})
	}
}

// This much of the remediation, and of the submitted leads, fits on the summary's page.
const firstSteps, firstLeads = 6, 3

func (d *document) signed(s *answers.Signed) {
	if s != nil {
		d.tell(examiner, "In the words of the examiner, "+s.Examiner+" ("+s.Review+"):", s.Statement)
	}
}

// summary is the one page that a manager reads.
func (d *document) summary() {
	d.add(front, "Summary")
	t := newTable("", 40, 60)
	for i, q := range d.Questions {
		if i == 0 {
			d.add(verdict, q.Question+" "+q.Short+".")
		} else {
			t.row(q.Question, strong(q.Short))
		}
	}
	d.signed(d.ExaminersSummary)
	if d.Summary.Text != "" {
		d.tell(body, "", d.Summary)
	}
	d.tabulate(t, "")
	submitted := d.SubmittedLeads()
	for _, l := range submitted[:min(len(submitted), firstLeads)] {
		d.tell(notice, l.Title+":", answers.Statement{Text: l.Text, Findings: l.Findings})
	}
	if more := len(submitted) - firstLeads; more > 0 {
		d.add(body, "The leads to check include "+words.Count(more, "more submitted finding")+".")
	}
	if d.BlindSpot.Text != "" {
		d.tell(notice, "The main blind spot.", d.BlindSpot)
	}
	d.steps(d.Remediation[:min(len(d.Remediation), firstSteps)])
	d.add(caption, "Unless they are marked as an examiner's, code wrote these answers from records that it read again "+
		"from the evidence. Each cites findings, such as F-001, which the appendix ties to bytes. Times are in UTC.")
}

var urgencyHeadings = map[string]string{
	answers.UrgentNow: "To do now", answers.UrgentToday: "To do today", answers.UrgentSoon: "To do in the next days",
}

func (d *document) steps(actions []answers.Action) {
	for i, action := range actions {
		if i == 0 || action.Urgency != actions[i-1].Urgency {
			d.add(section, urgencyHeadings[action.Urgency])
		}
		d.tell(numbered, "", action.Statement)
	}
}

func (d *document) remediation() {
	if len(d.Remediation) > firstSteps {
		d.add(chapter, "Further remediation")
		d.steps(d.Remediation[firstSteps:])
	}
}

func (d *document) story() {
	events := d.AttackTimeline()
	if len(events)+len(d.Incidents) == 0 {
		return
	}
	d.add(chapter, "What happened")
	if len(d.Incidents) > 1 {
		for _, one := range d.Incidents {
			d.tell(body, "Incident "+one.ID+".", answers.Statement{Text: one.Story, Findings: one.Anchors})
		}
	}
	d.picture(slice.Filter(events, func(e answers.Event) bool { return !d.isUnlinked(e) }))
	d.add(section, "Attack timeline")
	d.timeline(events)
}

// OutcomeInWords keeps "executed" from reading as "succeeded".
func OutcomeInWords(outcome string) string {
	plain := map[string]string{"executed": "took place", "dropped": "written, not seen to run", "unknown": "recorded"}
	return cmp.Or(plain[outcome], outcome)
}

// shortfall says what became of a finding that did not take effect, and is empty for one that did.
func shortfall(f *finding.Finding) string {
	switch {
	case f == nil || incident.TookEffect(f):
		return ""
	case f.Outcome == finding.OutcomeUnknown:
		return "result unknown"
	}
	return OutcomeInWords(f.Outcome)
}

// reading is an event's title, marked if the thing did not take effect.
func (d *document) reading(e answers.Event) string {
	text := cmp.Or(e.Reading, "Approved by an examiner")
	if mark := shortfall(d.byID[e.Finding]); mark != "" {
		text += " (" + mark + ")"
	}
	return text + byExaminer(e.Examiner)
}

// byExaminer marks a title or severity that a person wrote, approved or amended.
func byExaminer(name string) string {
	if name == "" {
		return ""
	}
	return " [examiner: " + name + "]"
}

// maxQuote is how much of a command the client's half shows. The appendix has more.
const maxQuote = 240

func (d *document) timeline(events []answers.Event) {
	t := newTable("Time (UTC)|What the evidence shows|Severity|Finding", 19, 62, 10, 9)
	for _, e := range events {
		shown := lines{led{d.reading(e) + ":", cmp.Or(e.Brief, e.Text)}, verbatim(words.Clip(e.Quote, maxQuote))}
		if d.isUnlinked(e) {
			shown = append(shown, aside("No link joins this to an incident. The examiner put it on the timeline."))
		}
		t.row(lines{d.when(e.Time), assumption(e.Assumed), d.host(e.Host)}, shown, e.Severity, cited{e.Finding})
	}
	d.tabulate(t, "")
}

func (d *document) isUnlinked(e answers.Event) bool {
	return e.Examiner != "" && !d.Assessments[e.Finding].Counts
}

// host is empty where the case has only one.
func (d *document) host(name string) aside {
	if len(d.Coverage.Hosts) == 1 {
		return ""
	}
	return aside(name)
}

func (d *document) answers() {
	d.add(chapter, "The answers in full")
	for _, q := range d.Questions {
		// The summary's steps answer the last question.
		isTold := q.Moot || q.ID == answers.Next && q.Certainty == answers.Answered
		if isTold && q.ExaminersAnswer == nil {
			continue
		}
		d.add(section, q.Question)
		d.signed(q.ExaminersAnswer)
		d.tell(body, q.Short+".", q.Answer)
		if q.ID == answers.Start || q.ID == answers.Last {
			continue // their points are the timeline's first and last rows
		}
		for _, point := range q.Points {
			point.Quote = words.Clip(point.Quote, maxQuote)
			d.tell(bullet, "", point)
		}
	}
}

func (d *document) indicators() {
	if len(d.Indicators) == 0 {
		return
	}
	d.add(chapter, "Indicators")
	d.add(body, "Search other systems for these. One that is only named in a record may be harmless, and so may a file, "+
		"since intruders use ordinary tools. Windows' own files and what is marked known good are left out. "+
		"A private address is listed only if the intruder came from it or connected to it.")
	t := newTable("Type|Value|Seen as|Findings", 9, 46, 21, 24)
	for _, i := range d.Indicators {
		value := lines{verbatim(words.Clip(i.Value, 500))}
		if i.File != "" {
			value = append(value, "of "+i.File)
		}
		t.row(string(i.Type), value, i.SeenInWords(), cited(i.Findings))
	}
	d.tabulate(t, "")
}

func (d *document) leads() {
	if len(d.Leads) == 0 {
		return
	}
	d.add(chapter, "Leads to check")
	d.add(body, "No link joins these to an incident, and nothing explains them. Routine actions come last, and otherwise the worst first. "+
		"The appendix says what to check.")
	t := newTable("First (UTC)|Read as|Severity|Findings", 19, 45, 12, 24)
	for _, l := range d.Leads {
		title := l.Title + byExaminer(l.Examiner)
		if l.Administration {
			title += " †"
		} else if l.Submitter != "" {
			title += ": " + l.Text
		}
		about := lines{title, verbatim(words.Clip(l.Quote, maxQuote))}
		t.row(lines{d.when(l.First), assumption(l.Assumed), d.host(l.Host)}, about, l.Severity, cited(l.Findings))
	}
	d.tabulate(t, "")
	if slices.ContainsFunc(d.Leads, func(l answers.Lead) bool { return l.Administration }) {
		d.add(caption, "† Administrators do this too.")
	}
}

// examined says what the answers rest on, and what more would help.
func (d *document) examined() {
	d.add(chapter, "What was examined, and what was not")
	d.profiles()
	for _, offset := range d.ClockOffsets {
		d.labelled(examiner, offset.Examiner+" ("+offset.Review+"):", strings.TrimSpace(offset.Text+" "+words.Sentence(offset.Note)))
	}
	var wanted []string
	for _, q := range d.Questions {
		if !q.Moot {
			wanted = slice.With(wanted, q.Settle...)
		}
	}
	if len(wanted) > 0 {
		d.add(section, "Evidence that would settle what is open")
	}
	for _, text := range wanted {
		d.add(bullet, text)
	}
}

func (d *document) profiles() {
	t := newTable("Host|What it is|What its logs cover", 24, 38, 38)
	known := func(name string, values ...string) string {
		if value := words.List(values, maxHostsNamed); value != "" {
			return name + ": " + value + "."
		}
		return ""
	}
	for _, p := range d.FirstProfiles() {
		facts := []string{words.Sentence(p.System), known("Domain", p.Domain), known("Time zone", p.Zone),
			known("Addresses", p.Addresses...), known("Accounts", p.Accounts...)}
		t.row(lines{strong(p.Host), strings.ReplaceAll(p.Role, "_", " ")}, strings.Join(strings.Fields(strings.Join(facts, " ")), " "), p.Logs)
	}
	d.tabulate(t, "")
	if more := len(d.Profiles) - MaxProfiles; more > 0 {
		d.add(body, "The JSON report has the profiles of "+words.Count(more, "more host")+".")
	}
}
