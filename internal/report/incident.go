package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
)

// ToldStep is a step in its place in an incident's telling.
type ToldStep struct {
	*incident.Step
	// Number counts from 1.
	Number int
	// Anchor is set if a finding that the incident grows from cites it.
	Anchor bool
	// Joins holds the links from its causes.
	Joins []Join
}

// Join is a link, as seen from its effect.
type Join struct {
	finding.Link
	// Cause is the other step's number. It may be the higher one, since logs note things late and clocks differ.
	Cause int
}

// Words gives the link in short, such as "parent, recorded, from step 3".
func (j Join) Words() string {
	return fmt.Sprintf("%s, %s, from step %d", strings.ReplaceAll(string(j.Relation), "_", " "), j.Basis, j.Cause)
}

// Tell numbers an incident's steps in order of time. One without a time goes before the first step that it caused, or else last.
func Tell(one *incident.Incident) []*ToldStep {
	undated, causes := map[int]*incident.Step{}, map[int][]int{}
	for _, s := range one.Steps {
		if s.Time.IsZero() {
			undated[s.ID] = s
		}
	}
	for _, l := range one.Links {
		causes[l.Effect] = append(causes[l.Effect], l.Cause)
	}
	anchors := map[string]bool{}
	for _, id := range one.Anchors {
		anchors[id] = true
	}
	var told []*ToldStep
	byID := map[int]*ToldStep{}
	var place func(*incident.Step)
	place = func(s *incident.Step) {
		if s == nil || byID[s.ID] != nil {
			return
		}
		t := &ToldStep{Step: s, Anchor: slices.ContainsFunc(s.Findings, func(id string) bool { return anchors[id] })}
		byID[s.ID] = t
		for _, cause := range causes[s.ID] {
			place(undated[cause])
		}
		told = append(told, t)
		t.Number = len(told)
	}
	for _, s := range one.Steps {
		place(s)
	}
	for _, l := range one.Links {
		// A loaded report may hold anything.
		if cause, effect := byID[l.Cause], byID[l.Effect]; cause != nil && effect != nil && cause != effect {
			effect.Joins = append(effect.Joins, Join{l.Link, cause.Number})
		}
	}
	return told
}

// Untraced gives a warning if the links of a case have not been followed, as in an earlier release's without its evidence.
func Untraced(c *casefile.Case, store casefile.Snapshot) (warnings []string, err error) {
	trace, err := incident.TraceOf(c, store)
	if trace.AsOf == 0 {
		warnings = []string{"The links of this case have not been traced, so its incidents and the answers are incomplete. " +
			"Run `daubert triage` on it again, with its evidence at hand."}
	}
	return warnings, err
}

// Attributed is false for a report that was exported before findings were attributed. It has no leads, which is not to say none.
func (c *Contents) Attributed() bool { return c.Incidents != nil }

// AttackTimeline is the timeline's rows that belong to incidents.
func (c *Contents) AttackTimeline() []answers.Event {
	return slice.Filter(c.Timeline, func(e answers.Event) bool { return e.Severity != "" })
}

// Unapproved is the timeline's other rows: submitted findings that are proved, and wait for an examiner.
func (c *Contents) Unapproved() []answers.Event {
	return slice.Filter(c.Timeline, func(e answers.Event) bool { return e.Severity == "" })
}

// MaxProfiles keeps a fleet from filling the report's first pages. The JSON report has every host.
const MaxProfiles = 20

// FirstProfiles gives the profiles that a report shows, those of the incidents' hosts first.
func (c *Contents) FirstProfiles() []answers.Profile {
	involved := map[string]int{}
	for _, one := range c.Incidents {
		for _, host := range one.Hosts {
			involved[host] = 1
		}
	}
	sorted := slices.SortedStableFunc(slices.Values(c.Profiles), func(a, b answers.Profile) int { return involved[b.Host] - involved[a.Host] })
	return sorted[:min(len(sorted), MaxProfiles)]
}

func (d *document) profiles() {
	if len(d.Profiles) == 0 {
		return
	}
	d.add(chapter, "The hosts examined")
	t := newTable("Host|What it is|What its logs cover", 24, 36, 40)
	known := func(name string, values ...string) string {
		if value := strings.Join(values, ", "); value != "" {
			return name + ": " + value
		}
		return ""
	}
	for _, p := range d.FirstProfiles() {
		t.row(lines{strong(p.Host), strings.ReplaceAll(p.Role, "_", " ")}, lines{
			p.System, known("Domain", p.Domain), known("Time zone", p.Zone), known("Addresses", p.Addresses...), known("Accounts", p.Accounts...),
		}, p.Logs)
	}
	d.tabulate(t, "")
	if more := len(d.Profiles) - MaxProfiles; more > 0 {
		d.add(body, "The JSON report has the profiles of "+words.Count(more, "more host")+".")
	}
}

func (d *document) timeline() {
	d.add(chapter, "Attack timeline")
	if len(d.Incidents) > 1 {
		for _, one := range d.Incidents {
			d.tell(body, "Incident "+one.ID+".", answers.Statement{Text: one.Story, Findings: one.Anchors})
		}
	}
	d.events(d.AttackTimeline(), "No incident was found, so there is no attack to lay out.")
}

func (d *document) events(events []answers.Event, none string) {
	t := newTable("Time (UTC)|Finding|Outcome|What the rule saw, and what the evidence shows", 13, 11, 12, 64)
	for _, e := range events {
		reading := e.Reading
		if e.Severity == "" {
			reading = "Submitted, and not counted until an examiner approves it"
		} else if reading == "" {
			reading = "Submitted, and approved by an examiner"
		}
		t.row(words.TimeCell(e.Time), lines{e.Finding, e.Severity}, OutcomeInWords(e.Outcome),
			lines{strong(reading), e.Text, verbatim(e.Quote)})
	}
	d.tabulate(t, none)
}

func (d *document) leads() {
	if !d.Attributed() {
		d.events(d.Unapproved(), "")
		return
	}
	d.add(chapter, "Leads to check")
	t := newTable("First (UTC)|Findings|What the rule saw, and what the evidence shows", 13, 15, 72)
	for _, l := range d.Leads {
		about := lines{strong(l.Title), l.Text, verbatim(l.Quote)}
		if l.Matches > 1 {
			about = append(about, fmt.Sprintf("This is the first of %s on %s.", words.Count(l.Matches, "record"), l.Host))
		}
		if l.Administration {
			about = append(about, "Administrators do this too.")
		}
		if l.NextStep != "" {
			about = append(about, "Next step: "+l.NextStep)
		}
		t.row(words.TimeCell(l.First), lines{plainCitation(l.Findings), l.Severity}, about)
	}
	if len(d.Leads) > 0 {
		d.add(body, "No link joins these to an incident, and nothing explains them. The worst come first.")
	}
	d.tabulate(t, "No rule's finding is left unlinked and unexplained.")
	d.events(d.Unapproved(), "")

	d.add(chapter, "Explained findings")
	t = newTable("Host|Ordinary cause|What it explains", 20, 42, 38)
	for _, e := range d.Explained {
		t.row(e.Host, lines{d.withheld(e.Text), verbatim(strings.Join(e.Records, ", "))},
			lines{strings.Join(e.Titles, "; "), plainCitation(e.Findings)})
	}
	d.tabulate(t, "No finding was traced to an ordinary cause.")
}

func (d *document) attribution(f *finding.Finding) {
	d.labelled(body, "Attribution:", d.withheld(f.Why()))
	for _, l := range f.Chain {
		d.add(bullet, d.withheld(l.Statement)+". Records: "+strings.Join(l.Records(), ", ")+".")
	}
	if f.Cause != nil {
		d.labelled(body, "Records of the cause:", strings.Join(f.Cause.Records, ", "))
	}
}

func (d *document) withheld(text string) string {
	if d.IsQuarantined(text) {
		return answers.Withheld
	}
	return text
}
