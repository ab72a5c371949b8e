package answers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/expected"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
)

// people leaves out Windows' own accounts and those of machines, which have no password to reset.
func people(accounts []string) []string {
	return slice.Filter(accounts, func(name string) bool { return name != Withheld && account.Parse(name).IsPerson() })
}

// actor is an account under which something was done.
type actor struct {
	name     string
	findings []string
}

// actors passes over failed logons: an account that was only guessed at has not been used.
func actors(signs []*sign) (all []*actor) {
	for _, s := range signs {
		for _, name := range people(s.accounts) {
			if !s.used(name) {
				continue
			}
			i := slices.IndexFunc(all, func(known *actor) bool { return strings.EqualFold(known.name, name) })
			if i < 0 {
				i, all = len(all), append(all, &actor{name: name})
			}
			all[i].findings = append(all[i].findings, s.id)
		}
	}
	return all
}

// onlyName lists the actions that name an account without showing that anything was done under it.
var onlyName = []event.Action{
	event.CredentialsUsed, event.CredentialsChecked, event.TicketRequested, event.ThreatDetected, event.ThreatStopped,
}

func (s *sign) used(name string) bool {
	return slices.ContainsFunc(s.facts, func(f fact) bool {
		guessed := f.event.Is(event.Logon) && !f.event.Succeeded()
		return !guessed && !f.event.Is(onlyName...) && account.Of(f.event).Same(account.Parse(name))
	})
}

func (a *analysis) scope() Question {
	q := Question{ID: "scope", Question: "Which hosts and accounts were involved?"}
	var examined, accounts []string
	for _, h := range a.Coverage.Hosts {
		examined = append(examined, h.Name)
	}
	q.Settle = []string{"The same evidence from other hosts, and the domain controllers' Security logs."}
	if len(a.signs) == 0 {
		q = a.unfound(q, "None in the evidence examined", "No finding implicates a host or an account. Examined: "+
			words.List(examined, maxHostsNamed)+". Nothing is known of any other host.")
		return q
	}
	hosts := a.involved(&q)
	for _, who := range actors(a.signs) {
		accounts = append(accounts, who.name)
		q.Points = append(q.Points,
			Statement{Text: "Account " + who.name + " was used. That does not show who was at the keyboard.", Findings: who.findings})
	}
	for _, hop := range a.hopsOfOtherAccounts() {
		accounts = append(accounts, hop.Account)
		q.Points = append(q.Points,
			Statement{Text: fmt.Sprintf("Account %s was used to go from %s to %s.", hop.Account, hop.From, hop.To), Findings: hop.Findings,
				Records: hop.Records})
	}
	for _, f := range a.footholds {
		if f.kind == kindAccount {
			accounts = with(accounts, f.name)
			q.Points = append(q.Points, f.statement())
		}
	}
	if system := slice.Filter(a.signs, (*sign).ranAsSystem); len(system) > 0 {
		q.Points = append(q.Points, Statement{Text: "Programs ran as SYSTEM, which has full control of a host.", Findings: idsOf(system)})
	}
	if quiet := slice.Filter(examined, func(h string) bool { return !slices.Contains(hosts, h) }); len(quiet) > 0 {
		q.Points = append(q.Points,
			Statement{Text: "Nothing was found on " + words.List(quiet, maxHostsNamed) + ", within their coverage."})
	}
	q.Certainty, q.Short = a.certainty(), words.List(hosts, 3)
	if len(accounts) > 0 {
		q.Short += "; " + words.List(accounts, 3)
	}
	q.Answer = Statement{Text: fmt.Sprintf("Hosts examined: %d. With findings: %d. %s", len(examined), len(hostsOf(a.signs)), a.spread()),
		Findings: idsOf(a.signs)}
	return q
}

func (s *sign) ranAsSystem() bool {
	return slices.ContainsFunc(s.facts, func(f fact) bool {
		return f.says == artifact.Executed && f.event.Get(event.Integrity) == "system"
	})
}

// unfound says that nothing was found, unless nothing was read or submitted findings are yet to be weighed.
func (a *analysis) unfound(q Question, short, text string) Question {
	q.Certainty, q.Short, q.Answer.Text = NotFound, short, text
	if a.records() == 0 {
		q.Certainty, q.Short, q.Answer.Text = Undetermined, cannotTell, "No records could be read from the evidence."
	} else if len(a.unweighed) > 0 {
		q.Certainty, q.Short = Undetermined, "Not until the findings are reviewed"
		q.Answer = Statement{Text: "No rule answers this, and no examiner has approved the findings that were submitted.",
			Findings: idsOf(a.unweighed)}
	}
	return q
}

func (a *analysis) persistence() Question {
	q := Question{ID: "persistence", Question: "What persists?"}
	q.Settle = a.lacking(expected.SystemHive, expected.SoftwareHive, expected.SAMHive, expected.UserHive, expected.ScheduledTasks,
		expected.WMIRepository, expected.MFT)
	if len(a.footholds) == 0 {
		q.Settle = append(q.Settle, "A listing of what starts by itself on the live host.")
		q = a.unfound(q, "Nothing was found in the evidence examined",
			"No finding shows a way to stay or return. Places that were not collected were not looked at.")
		if q.Certainty == NotFound && !slices.ContainsFunc(a.Coverage.Hosts, showsStartUp) {
			q.Certainty, q.Short = Undetermined, cannotTell
			q.Answer.Text = "No finding shows a way to stay or return, but the main places where one would be kept are not in the evidence."
		}
		return q
	}
	counts := map[proof]int{}
	for _, f := range a.footholds {
		counts[f.proof]++
		q.Points, q.Answer.Findings = append(q.Points, f.statement()), with(q.Answer.Findings, f.findings...)
	}
	var parts []string
	for p, words := range []string{
		"recorded by the system as set up", "known only from the command or rule that points to it",
		"blocked or removed by security software",
	} {
		if n := counts[proof(p)]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, words))
		}
	}
	q.Certainty, q.Short = a.certainty(), words.Count(len(a.footholds), "foothold")+" to check and remove"
	q.Answer.Text = "Ways to stay or return: " + strings.Join(parts, "; ") +
		". The evidence is from the past, so any of them may have been removed since."
	q.Settle = append(q.Settle, "A check of each on the live host.")
	return q
}

func showsStartUp(h *casefile.Host) bool {
	return h.Platform == artifact.Windows &&
		(!slices.Contains(h.Missing, expected.SystemHive) || !slices.Contains(h.Missing, expected.SoftwareHive))
}

func (a *analysis) data() Question {
	q := Question{ID: "data", Question: "Did data leave?", Certainty: Undetermined, Short: cannotTell}
	q.Settle = append([]string{"Firewall, proxy and flow logs with the bytes sent, and the audit logs of mail and cloud storage."},
		a.lacking(expected.SRUM, expected.MFT, expected.USNJournal)...)
	acted := slice.Filter(a.signs, (*sign).tookEffect)
	sent := slice.Filter(a.signs, func(s *sign) bool { return s.is("exfiltration") })
	packed := slice.Filter(acted, func(s *sign) bool { return s.shows("T1560") && !s.is("exfiltration") })
	q.Points, q.Answer.Findings = statements(slices.Concat(sent, packed)), idsOf(slices.Concat(sent, packed))
	sent = slice.Filter(sent, (*sign).tookEffect)
	switch {
	case slices.ContainsFunc(sent, func(s *sign) bool { return s.Review.State == review.Approved }):
		q.Certainty, q.Short = Possible, "Probably"
		q.Answer.Text = "An examiner has approved a finding of data being sent out. What arrived, and how much, is not in these records."
	case len(sent) > 0:
		q.Certainty, q.Short = Possible, "Possibly"
		q.Answer.Text = "A means of sending data out was used. The records do not show whether the transfer succeeded, or what it held."
	case len(packed) > 0:
		q.Answer.Text = "Files were being packed into an archive, as is done before they are taken. That does not show that anything left."
	default:
		q.Answer.Text = "No finding shows data being sent out. A host keeps little record of what it sends, " +
			"so that does not show that none was."
	}
	if contact := slice.Filter(acted, func(s *sign) bool {
		return s.shows("T1071", "T1090", "T1095", "T1102", "T1219", "T1571", "T1572")
	}); len(contact) > 0 {
		q.Points = append(q.Points,
			Statement{Text: "There are signs of contact, or attempts at it, with other machines. They do not show what was sent.",
				Findings: idsOf(contact)})
	}
	return q
}

func (a *analysis) next() Question {
	q := Question{ID: "next", Question: "What should we do now?", Certainty: a.certainty()}
	switch hosts := a.compromisedHosts(); {
	case len(hosts) > 0:
		q.Short = "Isolate " + words.List(hosts, 3)
		q.Answer.Text = "Contain first, then remove the footholds, then rebuild."
	case len(a.signs)+len(a.unweighed) > 0:
		q.Short = "Find out whether the activity was authorised"
		q.Answer.Text = "Treat it as an intrusion if nobody accounts for it."
	default:
		q = a.unfound(q, "Nothing urgent",
			"No finding calls for containment. If there is a reason for suspicion, close the gaps in the evidence.")
	}
	for _, action := range a.Remediation {
		if action.Urgency == UrgentNow && len(q.Points) < maxPoints {
			q.Points, q.Answer.Findings = append(q.Points, action.Statement), with(q.Answer.Findings, action.Findings...)
		}
	}
	if len(a.Remediation) > 1 {
		q.Answer.Text += " The remediation section has " + words.Count(len(a.Remediation), "step") + ", in order of urgency."
	}
	return q
}
