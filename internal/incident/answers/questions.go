package answers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/expected"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

const cannotTell = "Cannot be determined"

// compromised wants an examiner's word, or a severe act that took effect beside a finding of another rule.
func compromised(signs []*sign) bool {
	return slices.ContainsFunc(signs, func(s *sign) bool {
		return s.tookEffect() && (s.Review.State == review.Approved || s.severe() &&
			slices.ContainsFunc(signs, func(other *sign) bool { return other.host == s.host && other.Reading != s.Reading }))
	})
}

func (a *analysis) compromisedHosts() []string {
	if a.Hosts != nil {
		return a.inState(hosts.Compromised) // the same ones, the most urgent first
	}
	return slices.DeleteFunc(hostsOf(a.signs), func(host string) bool { return !compromised(on(a.signs, host)) })
}

func (a *analysis) compromise() Question {
	q := Question{ID: "compromise", Question: "Was there a compromise?"}
	acted := slice.Filter(a.signs, (*sign).tookEffect)
	slices.SortStableFunc(acted, func(a, b *sign) int { return severity.Rank(b.Severity) - severity.Rank(a.Severity) })
	switch hosts := a.compromisedHosts(); {
	case len(hosts) > 0:
		q.Certainty, q.Short = Answered, "Yes"
		q.Answer = Statement{Text: fmt.Sprintf("The evidence shows an intruder's methods in use on %s. %s", words.List(hosts, 5),
			a.tally()), Findings: idsOf(acted[:min(len(acted), maxPoints)])}
		q.Points = statements(acted[:min(len(acted), maxPoints)])
	case len(acted) > 0:
		q.Certainty, q.Short, q.Points = Possible, "Possibly", statements(acted)
		q.Answer = Statement{Text: fmt.Sprintf("There is suspicious activity on %s, but too little to rule out an innocent cause. %s",
			words.List(hostsOf(acted), 5), a.tally()), Findings: idsOf(acted)}
	case len(a.signs) > 0:
		q.Certainty, q.Short, q.Points = Possible, "Attempted; no success was found", statements(a.signs)
		q.Answer = Statement{Text: fmt.Sprintf("What was found on %s was blocked, only tried, or only written to disk. "+
			"That does not show that everything was.", words.List(hostsOf(a.signs), 5)), Findings: idsOf(a.signs)}
	case a.records() == 0:
		q.Certainty, q.Short, q.Answer.Text = Undetermined, cannotTell, "No records could be read from the evidence."
	case len(a.unweighed) > 0:
		q.Certainty, q.Short = Undetermined, "Not until the findings are reviewed"
		q.Answer = Statement{Text: "No rule shows a compromise, and no examiner has approved the findings that were submitted.",
			Findings: idsOf(a.unweighed)}
	default:
		q.Certainty, q.Short = NotFound, "None was found in the evidence examined"
		q.Answer.Text = fmt.Sprintf("No sign of an intrusion was found in %s. This is no proof that there was no compromise: "+
			"it holds only for the records and periods below, and for what the rules look for.",
			words.Count(a.records(), "record"))
	}
	if len(a.signs) == 0 {
		q.Points = append(q.Points, a.bounds()...)
	}
	q.Points = append(q.Points, a.leftAside()...)
	if len(a.signs) > 0 {
		q.Settle = []string{"The owner's word on whether this was authorised: records show what was done, " +
			"and a test or an administrator can leave the same ones."}
	}
	if q.Certainty != Answered {
		elsewhere := "A memory image, and network and endpoint logs kept off the host."
		if slices.ContainsFunc(a.Coverage.Hosts, func(h *casefile.Host) bool {
			return h.Period(func(s casefile.Span) bool { return s.Kind == artifact.MemoryProcess.Name }).Count > 0
		}) {
			elsewhere = "Network and endpoint logs kept off the host."
		}
		q.Settle = append(append(q.Settle, a.lacking()...), elsewhere)
	}
	return q
}

func (a *analysis) tally() string {
	blocked := slice.Filter(a.signs, func(s *sign) bool { return s.outcome == finding.OutcomeBlocked })
	return fmt.Sprintf("Of %s of medium severity or worse, a second artifact confirms the main claim of %d, "+
		"security software blocked %d in whole or in part, and an examiner has approved %d.",
		words.Count(len(a.signs), "finding"), len(slice.Filter(a.signs, func(s *sign) bool { return s.confirmed })), len(blocked),
		len(slice.Filter(a.signs, func(s *sign) bool { return s.Review.State == review.Approved })))
}

func (a *analysis) records() (n int64) {
	for _, file := range a.files {
		n += file.Records
	}
	return n
}

// leftAside tells the reader of all that did not feed the answers.
func (a *analysis) leftAside() (points []Statement) {
	aside := map[string][]string{}
	labels := []string{
		"Not counted, because they were submitted and no examiner has approved them", "Not counted, because they are unproved",
		"Not counted, because an examiner rejected them or marked them known good", "Not counted, because their severity is low",
		"Quarantined, because they hold text aimed at an AI model",
	}
	for _, f := range a.Findings {
		label, assessment := 3, a.Assessments[f.ID]
		switch state := assessment.Review.State; {
		case assessment.Counts || f.Status == finding.Eliminated || f.ReplacedBy != "":
			continue
		case state == review.Rejected || state == review.Suppressed:
			label = 2
		case len(f.Quarantined) > 0:
			label = 4
		case !f.Stands():
			label = 1
		case assessment.Severity == "":
			label = 0
		}
		aside[labels[label]] = append(aside[labels[label]], f.ID)
	}
	for _, label := range labels {
		if ids := aside[label]; len(ids) > 0 {
			points = append(points, Statement{Text: fmt.Sprintf("%s: %s.", label, words.Count(len(ids), "finding")), Findings: ids})
		}
	}
	if lost := a.unreadable(); lost > 0 {
		points = append(points, Statement{Text: words.Count(lost, "file") + " could not be read in full; see the coverage gaps."})
	}
	return points
}

func (a *analysis) unreadable() (n int) {
	for _, file := range a.files {
		if file.Status == source.Failed || file.Status == source.Partial {
			n++
		}
	}
	return n
}

// reach says for which periods a host's main logs speak.
func reach(h *casefile.Host) string {
	var periods []string
	for _, log := range h.Logs {
		name := artifact.CoreLogTitle(log.Kind, log.Channel)
		form := "the %s covers %s to %s"
		if log.Imported {
			form = "an export of the %s, which may have been filtered, runs from %s to %s"
		}
		if name != "" && !log.First.IsZero() {
			periods = append(periods, fmt.Sprintf(form, name, words.TimeCell(log.First), words.Time(log.Last)))
		}
	}
	if len(periods) == 0 {
		return "On " + h.Name + ", none of the main logs is in the evidence."
	}
	return "On " + h.Name + ", " + strings.Join(periods, "; ") + "."
}

const maxHostsNamed = 10

func (a *analysis) bounds() (points []Statement) {
	for _, h := range a.Coverage.Hosts[:min(len(a.Coverage.Hosts), maxHostsNamed)] {
		text := reach(h)
		recorded := slices.ContainsFunc(h.Logging, func(l casefile.Logging) bool { return l.State == "on" && l.Name != expected.Prefetch })
		if len(h.Logging) > 0 && !recorded {
			text += " Neither process auditing nor Sysmon recorded what was run there, so most rules about commands had nothing to read."
		}
		points = append(points, Statement{Text: text})
	}
	if more := len(a.Coverage.Hosts) - len(points); more > 0 {
		points = append(points, Statement{Text: "The coverage section gives the periods of " + words.Count(more, "more host") + "."})
	}
	return points
}

// lacking names the missing artifacts, or those of them that are wanted.
func (a *analysis) lacking(wanted ...string) (settle []string) {
	for _, h := range a.Coverage.Hosts {
		missing := slice.Filter(h.Missing, func(name string) bool { return len(wanted) <= 0 || slices.Contains(wanted, name) })
		if len(missing) > 0 && len(settle) < maxHostsNamed {
			settle = append(settle, fmt.Sprintf("From %s: %s.", h.Name, words.List(missing, len(missing))))
		}
	}
	return settle
}

// moot answers a question that presumes an intrusion where none was found.
func (a *analysis) moot(q Question) Question {
	q.Certainty, q.Short = Undetermined, cannotTell
	q.Answer.Text = "No intrusion has been established, so there is nothing to date or trace."
	q.Settle = []string{"The evidence listed under the first question."}
	return q
}

func (a *analysis) start() Question {
	q := Question{ID: "start", Question: "When did it start?"}
	if len(a.signs) == 0 {
		return a.moot(q)
	}
	timed := slice.Filter(a.signs, func(s *sign) bool { return !s.time.IsZero() })
	if len(timed) == 0 {
		q.Certainty, q.Short, q.Settle = Undetermined, cannotTell, append(a.lacking(),
			"Event logs that reach back to before these traces were left.")
		q.Answer = Statement{Text: "The records behind the findings show how things stood, and not when they came about.",
			Findings: idsOf(a.signs)}
		return q
	}
	if a.spansHosts() {
		return a.startAcrossHosts(q, timed)
	}
	first, last := timed[0], timed[len(timed)-1]
	q.Certainty, q.Short, q.Points = a.certainty(), "At or before "+words.Time(first.time), []Statement{first.statement()}
	q.Answer = Statement{Text: "The earliest sign is from " + words.Time(first.time) + ".", Findings: []string{first.id}}
	if acted := slice.Filter(timed, (*sign).tookEffect); len(acted) > 0 && acted[0] != first {
		q.Answer.Text += " The first that took effect is from " + words.Time(acted[0].time) + "."
		q.Answer.Findings, q.Points = with(q.Answer.Findings, acted[0].id), append(q.Points, acted[0].statement())
	}
	if last != first {
		q.Answer.Text += " The latest finding starts at " + words.Time(last.time) + "."
		q.Answer.Findings = with(q.Answer.Findings, last.id)
	}
	q.Answer.Text += " Times are by the host's own clock, and anything before its logs begin would not show."
	for _, h := range a.Coverage.Hosts {
		if h.Name == first.host {
			q.Points = append(q.Points, Statement{Text: reach(h)})
		}
	}
	return q
}

// certainty keeps an answer about the intrusion from being surer than the intrusion is.
func (a *analysis) certainty() Certainty {
	if compromised(a.signs) {
		return Answered
	}
	return Possible
}

func (a *analysis) entry() Question {
	q := Question{ID: "entry", Question: "How did they get in?"}
	if len(a.signs) == 0 {
		return a.moot(q)
	}
	q.Settle = append(a.lacking(expected.SecurityLog, expected.RemoteDesktopLog, expected.MFT, expected.UserHive, expected.Syslog),
		"Mail, web proxy, VPN and firewall logs from the days before the first sign, and the user's own account of events.")
	acted := slice.Filter(a.signs, (*sign).tookEffect)
	if entered, known := a.entryByLogon(q); known {
		return entered
	}
	if a.spansHosts() && len(a.Hosts.Path) > 0 {
		acted = on(acted, a.Hosts.First.Host) // a logon to any other host is a move within, and no way in
	}
	ways := slice.Filter(acted, func(s *sign) bool { return s.is("initial-access") || s.remoteLogon() != nil })
	if len(ways) == 0 {
		q.Certainty, q.Short, q.Answer.Text = Undetermined, cannotTell, "No finding shows the way in."
		if len(acted) > 0 && !acted[0].time.IsZero() {
			q.Answer.Text, q.Answer.Findings = q.Answer.Text+" The trail begins with "+acted[0].id, []string{acted[0].id}
			if accounts := people(acted[0].accounts); len(accounts) > 0 {
				q.Answer.Text += ", under the account " + words.List(accounts, 3)
			}
			q.Answer.Text += "; what led to that is not established."
		}
		return q
	}
	way := ways[0]
	q.Certainty, q.Short, q.Points = Possible, "Possibly as "+way.id+" shows", statements(ways)
	q.Answer = Statement{Text: "This is the earliest finding that shows a way in. That the intruder first came this way is an inference.",
		Findings: []string{way.id}}
	if logon := way.remoteLogon(); logon != nil {
		q.Short = fmt.Sprintf("Possibly by logging on to %s as %s from %s", way.host, logon.subject, logon.origin())
		q.Answer.Records = []string{logon.ID()}
	} else if way.Reading != "" {
		q.Short = "Possibly: " + way.Reading
	}
	if way != acted[0] {
		q.Answer.Text += " It is not the first sign: " + acted[0].id + " comes before it."
		q.Answer.Findings = append(q.Answer.Findings, acted[0].id)
	}
	return q
}

// origin is the other machine from which it was done, if any.
func (f fact) origin() string {
	address := f.event.Get(event.SourceIP)
	switch {
	case event.IsRemote(address):
		return address
	case address == "" && f.event.Get(event.LogonType) == event.SSH:
		return f.event.Get(event.SourceName) // the server looked it up, where a Windows client gives what name it likes
	}
	return ""
}

func (s *sign) remoteLogon() *fact {
	for i, f := range s.facts {
		if f.says == artifact.LoggedOn && f.origin() != "" {
			return &s.facts[i]
		}
	}
	return nil
}
