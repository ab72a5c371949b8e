package answers

import (
	"fmt"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident"
)

const cannotTell, attempted = "Cannot be determined", "Attempted; no success was found"

func (a *analysis) compromise() Question {
	q := Question{ID: "compromise", Question: "Was there a compromise?"}
	acted := slice.Filter(a.severe, (*sign).tookEffect)
	switch {
	case len(a.steps) > 0:
		anchors := a.anchors()
		q.Certainty, q.Short, q.Points = Answered, "Yes", statements(anchors)
		q.Answer.Text = "An intruder was at work on " + words.List(a.compromised, maxHostsNamed) + ". What follows has no ordinary cause"
		if more := len(a.signs) - len(anchors); more > 0 {
			q.Answer.Text += ", and checked links join " + words.Count(more, "more finding") + " to it"
		}
		q.Answer.Text += "."
		q.Answer.Findings = idsOf(anchors)
	case len(acted) > 0:
		q.Certainty, q.Short, q.Points = Possible, "Possibly", statements(acted)
		q.Answer.Text = fmt.Sprintf("There is suspicious activity on %s, but too little to rule out an innocent cause.",
			words.List(hostsOf(acted), 5))
		q.Answer.Findings = idsOf(acted)
	case len(a.severe) > 0:
		q.Certainty, q.Short, q.Points = Possible, attempted, statements(a.severe)
		q.Answer.Text = fmt.Sprintf("What was found on %s was blocked, only tried, only written to disk, or recorded without its result. "+
			"That does not show that nothing succeeded.",
			words.List(hostsOf(a.severe), 5))
		q.Answer.Findings = idsOf(a.severe)
	default:
		q = a.unfound(q, "None was found in the evidence examined", fmt.Sprintf("No intrusion was found in %s. This is no proof that there was "+
			"no compromise: it holds only for the records and periods below, and for what the rules look for.", words.Count(a.records(), "record")))
	}
	// Guessing that never worked is no compromise, but it is more than nothing.
	if guesses := a.failedGuesses(); len(guesses) > 0 && q.Certainty == NotFound {
		q.Short, q.Answer.Findings = attempted, idsOf(guesses)
		q.Answer.Text = "Logons to " + words.List(hostsOf(guesses), 5) + " failed as they do when passwords are guessed. " + q.Answer.Text
	}
	if n := len(a.Leads); n > 0 && q.Certainty == NotFound {
		q.Answer.Text += fmt.Sprintf(" Leads that await the examiner: %d.", n)
		if pressing := a.pressingLeads(); len(pressing) > 0 {
			q.Answer.Text += ` The first to check is "` + pressing[0].Title + `", on ` + pressing[0].Host + "."
		}
	}
	q.Answer.Text += a.unread()
	if len(a.steps)+len(a.severe) == 0 {
		q.Points = append(q.Points, a.bounds()...)
	} else {
		q.Settle = []string{"The owner's word on whether this was authorised: records show what was done, and a test can leave the same ones."}
	}
	q.Points = slices.Concat(q.Points, a.listedApart(), a.leftAside())
	if q.Certainty != Answered {
		q.Settle = slices.Concat(q.Settle, a.lacking(), []string{a.offTheHost()})
	}
	return q
}

func (a *analysis) failedGuesses() (guesses []*sign) {
	for _, l := range a.pressingLeads() {
		for _, id := range l.Findings {
			if s := a.byID[id]; s.shows("T1110") && s.outcome == finding.OutcomeAttempted && !l.Administration {
				guesses = append(guesses, s)
			}
		}
	}
	return guesses
}

// anchors lists the findings that the incidents grow from, the most severe first.
func (a *analysis) anchors() (anchors []*sign) {
	for _, one := range a.incidents {
		for _, id := range one.Anchors {
			if s := a.byID[id]; s != nil {
				anchors = append(anchors, s)
			}
		}
	}
	slices.SortStableFunc(anchors, func(a, b *sign) int { return severity.Rank(b.Severity) - severity.Rank(a.Severity) })
	return anchors
}

func (a *analysis) offTheHost() string {
	inMemory := func(s casefile.Span) bool { return s.Kind == artifact.MemoryProcess.Name }
	if slices.ContainsFunc(a.Coverage.Hosts, func(h *casefile.Host) bool { return h.Period(inMemory).Count > 0 }) {
		return "Network and endpoint logs kept off the host."
	}
	return "A memory image, and network and endpoint logs kept off the host."
}

// listedApart points to the findings that have sections of their own.
func (a *analysis) listedApart() (points []Statement) {
	var leads, explained []string
	for _, l := range a.Leads {
		leads = append(leads, l.Findings...)
	}
	for _, e := range a.Explained {
		explained = append(explained, e.Findings...)
	}
	if len(leads) > 0 {
		text := "Leads to check, which no link joins to an incident: " + words.Number(len(a.Leads)) + "."
		points = append(points, Statement{Text: text, Findings: leads})
	}
	if len(explained) > 0 {
		text := "Explained by an ordinary cause: " + words.Count(len(explained), "finding") + "."
		points = append(points, Statement{Text: text, Findings: explained})
	}
	return points
}

// unfound says that nothing was found, unless nothing was read or submitted findings are yet to be weighed.
func (a *analysis) unfound(q Question, short, text string) Question {
	q.Certainty, q.Short, q.Answer.Text = NotFound, short, text
	if a.records() == 0 {
		q.Certainty, q.Short, q.Answer.Text = Undetermined, cannotTell, "No records could be read from the evidence."
	} else if len(a.unweighed) > 0 && len(a.steps) == 0 {
		q.Certainty, q.Short = Undetermined, "Not until the findings are reviewed"
		q.Answer.Text = "No rule answers this, and no examiner has approved the findings that were submitted."
		q.Answer.Findings = idsOf(a.unweighed)
	} else if len(a.steps) == 0 && a.ranNoRules() {
		q.Certainty, q.Short = Undetermined, cannotTell
		q.Answer.Text = "No rules were run, so nothing was looked for. An examiner can mark a record as the intruder's, to trace from it."
	}
	return q
}

func (a *analysis) ranNoRules() bool {
	runs := a.Coverage.Runs
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(run *casefile.Run) bool { return len(run.Rules) > 0 })
}

// moot answers a question that presumes an intrusion where none was found.
func (a *analysis) moot(q Question) Question {
	q.Certainty, q.Short = Undetermined, cannotTell
	q.Answer.Text = "No intrusion has been established, so there is nothing to date or trace."
	q.Settle = []string{"The evidence listed under the first question."}
	return q
}

// markMoot marks the questions between the first and the last, if no intrusion was found. Their answers still say what was not looked at.
func (a *analysis) markMoot() {
	if a.Questions[0].Certainty != NotFound {
		return
	}
	for i := 1; i < len(a.Questions)-1; i++ {
		a.Questions[i].Moot, a.Questions[i].Short = true, "Does not apply"
	}
}

// told gives a step as a statement, with its command beneath it.
func told(s *incident.Step) Statement {
	statement := cite("On "+s.Host+at(s)+", "+s.Text+".", s)
	statement.Quote = quoteOf(s)
	return statement
}

func (a *analysis) undated(q Question) Question {
	q.Certainty, q.Short = Undetermined, cannotTell
	q.Settle = append(a.lacking(), "Event logs that reach back to before these traces were left.")
	q.Answer.Text = "The records behind the findings show how things stood, and not when they came about."
	q.Answer.Findings = idsOf(a.signs)
	return q
}

func (a *analysis) start() Question {
	q, dated := Question{ID: Start, Question: "When did it start?", Certainty: Answered}, a.opening().dated()
	if len(a.steps) == 0 {
		return a.moot(q)
	} else if len(dated) == 0 {
		return a.undated(q)
	}
	first, way := dated[0], a.wayIn()
	q.Short, q.Points = first.When(first.Time), []Statement{told(first)}
	q.Answer = cite("The earliest step that links join to the intrusion is"+at(first)+", on "+first.Host+".", first)
	if !way.known {
		q.Short = "At or before " + q.Short
		q.Answer.Text += " The intruder was inside by then."
	} else if inside := way.steps[0]; inside.Time.Sub(first.Time) >= time.Second {
		q.Answer.Text += " The intruder was inside" + at(inside) + "."
		q.Points = append(q.Points, told(inside))
	}
	q.Answer.Text += " Times are by each host's own clock, and anything before its logs begin would not show."
	if h, err := a.Coverage.Host(first.Host); err == nil {
		q.Points = append(q.Points, Statement{Text: reach(h)})
	}
	return q
}

func (a *analysis) last() Question {
	q, dated := Question{ID: Last, Question: "When was the intruder last active?", Certainty: Answered}, a.dated()
	if len(a.steps) == 0 {
		return a.moot(q)
	} else if len(dated) == 0 {
		return a.undated(q)
	}
	last, when := a.latest()
	q.Short, q.Points = "At or after "+last.When(when), []Statement{told(last)}
	if when.After(last.Time) {
		q.Points[0].Text += " The last repeat is at " + last.When(when) + "."
	}
	q.Answer = cite("The latest step that links join to the intrusion is at "+last.When(when)+", on "+last.Host+". "+
		"That does not show that the intruder has left.", last)
	return q
}

func (a *analysis) entry() Question {
	q := Question{ID: "entry", Question: "How did they get in?"}
	if len(a.steps) == 0 {
		return a.moot(q)
	}
	way := a.wayIn()
	q.Certainty, q.Short, q.Answer = Answered, way.short, cite(way.text, way.steps...)
	// The first commands often say more of the way in than any one record does.
	shown := slices.Clone(way.steps)
	for _, s := range a.steps {
		if len(shown) < len(way.steps)+maxNamed && s.Host == way.steps[0].Host && s.Is(event.ProcessStarted) && !s.Carrier {
			shown = slice.With(shown, s)
		}
	}
	slices.SortStableFunc(shown, incident.InOrderOfTime)
	for _, s := range shown {
		q.Points = append(q.Points, told(s))
	}
	for _, one := range a.incidents[1:min(len(a.incidents), maxPoints)] {
		if other := a.extents[one].wayIn(); other.text != way.text {
			q.Points = append(q.Points, cite("Incident "+one.ID+": "+other.text, other.steps...))
		}
	}
	q.Settle = []string{"Mail, web proxy, VPN and firewall logs from the days before the first step, and the user's own account of events."}
	if way.known && way.steps[0].Action.Category() != event.Process && way.steps[0].Peer() != "" {
		q.Settle = []string{"Firewall and VPN logs from the days before the first step, for earlier visits from " + way.steps[0].Peer() + "."}
	}
	if !way.known {
		q.Certainty, q.Settle = Undetermined, append(a.lacking(), q.Settle...)
	}
	return q
}

func (a *analysis) next() Question {
	q := Question{ID: Next, Question: "What should we do now?", Certainty: Possible}
	switch {
	case len(a.compromised) > 0:
		q.Certainty, q.Short = Answered, "Isolate "+words.List(a.compromised, maxNamed)
		q.Answer.Text = "Contain first, then close the way in and remove the footholds, then rebuild."
	case len(a.severe)+len(a.unweighed) > 0:
		q.Short = "Find out whether the activity was authorised"
		q.Answer.Text = "Treat it as an intrusion if nobody accounts for it."
	default:
		q = a.unfound(q, "Nothing urgent", "No finding calls for containment. "+
			"If there is a reason for suspicion, close the gaps in the evidence.")
		for _, l := range a.pressingLeads() {
			if len(q.Points) < maxPoints {
				text := "Ask the owner of " + l.Host + " to account for this lead: " + l.Title + "."
				q.Points = append(q.Points, Statement{Text: text, Findings: l.Findings})
			}
		}
	}
	for _, action := range a.Remediation {
		if action.Urgency == UrgentNow && len(q.Points) < maxPoints {
			q.Points, q.Answer.Findings = append(q.Points, action.Statement), slice.With(q.Answer.Findings, action.Findings...)
		}
	}
	if len(a.Remediation) > 1 {
		q.Answer.Text += " The remediation has " + words.Count(len(a.Remediation), "step") + ", in order of urgency."
	}
	return q
}

// leftAside tells the reader of all that did not feed the answers.
func (a *analysis) leftAside() (points []Statement) {
	aside := map[string][]string{}
	labels := []string{
		"Not counted, because they are unproved", "Not counted, because an examiner rejected them or marked them known good",
		"Not counted, because they are only informational", "Quarantined, because they hold text aimed at an AI model",
	}
	for _, f := range a.Findings {
		label, assessment := 2, a.Assessments[f.ID]
		switch state := assessment.Review.State; {
		case f.To == finding.ToIncident || a.isListed[f.ID] || f.Status == finding.Eliminated || f.ReplacedBy != "":
			continue
		case state == review.Rejected || state == review.Suppressed:
			label = 1
		case len(f.Quarantined) > 0:
			label = 3
		case !f.Stands():
			label = 0
		}
		aside[labels[label]] = append(aside[labels[label]], f.ID)
	}
	for _, label := range labels {
		if ids := aside[label]; len(ids) > 0 {
			points = append(points, Statement{Text: fmt.Sprintf("%s: %s.", label, words.Count(len(ids), "finding")), Findings: ids})
		}
	}
	return points
}
