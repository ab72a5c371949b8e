package answers

import (
	"fmt"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

// startAcrossHosts dates the intrusion by its first host, which the path tells better than the hosts' clocks do.
func (a *analysis) startAcrossHosts(q Question, timed []*sign) Question {
	first, last := a.Hosts.First, timed[len(timed)-1]
	q.Certainty, q.Short, q.Answer = a.certainty(), "At or before "+words.Time(first.Time)+", on "+first.Host, Told(first.Note)
	q.Answer.Text += " The latest finding starts at " + words.Time(last.time) +
		". Times are by each host's own clock, and anything before its logs begin would not show."
	q.Answer.Findings = with(slices.Clone(q.Answer.Findings), last.id)
	q.Points = statements(slice.Filter(timed, func(s *sign) bool { return slices.Contains(first.Findings, s.id) }))
	for _, doubt := range first.Doubts {
		q.Points = append(q.Points, Told(doubt))
	}
	for _, h := range a.Coverage.Hosts {
		if h.Name == first.Host {
			q.Points = append(q.Points, Statement{Text: reach(h)})
		}
	}
	if first.From != "" && !first.FromCollected {
		q.Settle = []string{"Evidence from " + first.From + ", or the logs of the gateway that its logon came through."}
	}
	return q
}

// entryByLogon answers how they got in, if a logon to the first of several hosts shows it.
func (a *analysis) entryByLogon(q Question) (_ Question, known bool) {
	if !a.spansHosts() {
		return q, false
	}
	for _, hop := range a.Hosts.Path {
		if hop.To == a.Hosts.First.Host && hop.From == a.Hosts.First.From {
			q.Certainty, q.Short = Possible, fmt.Sprintf("Possibly by logging on to %s as %s from %s", hop.To, hop.Account, hop.From)
			q.Answer, q.Settle = HopTold(hop), []string{"Evidence from " + hop.From +
				", and mail, VPN and firewall logs that show how the account was obtained."}
			q.Answer.Text += " That the intruder first came this way is an inference."
			q.Points = statements(slice.Filter(a.signs, func(s *sign) bool {
				return s.host == hop.To && (s.is("initial-access") || s.remoteLogon() != nil)
			}))
			return q, true
		}
	}
	return q, false
}

// maxHopsTold keeps the answer short. The chapter on hosts has the rest.
const maxHopsTold = 10

// involved adds a point for each host that is implicated and for each hop, and names those hosts, the most urgent first.
func (a *analysis) involved(q *Question) (names []string) {
	states := map[hosts.State]string{
		hosts.Compromised: "is compromised", hosts.Suspicious: "has suspicious activity",
		hosts.Reached: "appears to have been reached", hosts.Origin: "is where a hop came from",
	}
	for _, h := range a.Hosts.Ranked {
		if signs := on(a.signs, h.Name); h.State != hosts.NothingFound {
			names = append(names, h.Name)
			q.Points = append(q.Points,
				Statement{Text: fmt.Sprintf("Host %s %s: %s.", h.Name, states[h.State], words.Count(len(signs), "finding")),
					Findings: idsOf(signs)})
		}
	}
	for _, hop := range a.Hosts.Path[:min(len(a.Hosts.Path), maxHopsTold)] {
		q.Points = append(q.Points, HopTold(hop))
	}
	if missing := a.uncollected(); len(missing) > 0 {
		q.Settle = append(q.Settle,
			"Evidence from the machines on the path that were not collected: "+words.List(missing, maxHostsNamed)+".")
	}
	return names
}

// spread says how far the logons show the intruder to have gone.
func (a *analysis) spread() string {
	moves := slice.Filter(a.Hosts.Path, func(h hosts.Hop) bool { return h.FromCollected })
	if len(moves) == 0 {
		return "Whether any other host was reached is not known: an address in a command is no proof of that."
	}
	var reached []string
	for _, hop := range moves {
		reached = with(reached, hop.To)
	}
	text := fmt.Sprintf("Logons suggest that the intruder moved on from %s to %s.", moves[0].From, words.List(reached, maxHostsNamed))
	if slices.ContainsFunc(moves, func(h hosts.Hop) bool { return h.OrderUncertain }) {
		text += " A clock makes the order uncertain."
	}
	return text + " A move that left no logon in the evidence would not show."
}

// hopsOfOtherAccounts gives the first hop of each account under which no finding was made.
func (a *analysis) hopsOfOtherAccounts() (hops []hosts.Hop) {
	known := map[string]bool{"": true, activity.User(Withheld): true}
	for _, who := range actors(a.signs) {
		known[activity.User(who.name)] = true
	}
	for _, hop := range a.Hosts.Path {
		if user := activity.User(hop.Account); !known[user] {
			hops, known[user] = append(hops, hop), true
		}
	}
	return hops
}

// followPath adds the steps for the machines and accounts on the path that no finding speaks for.
func (a *analysis) followPath(p *plan) {
	var findings []string
	for _, hop := range a.Hosts.Path {
		findings = with(findings, hop.Findings...)
	}
	if len(findings) == 0 {
		findings = idsOf(a.signs)
	}
	for _, host := range a.inState(hosts.Reached, hosts.Origin) {
		if len(on(a.signs, host)) == 0 {
			p.add(UrgentNow, host, "Examine "+host+
				": no finding is about it, but it is on the intruder's path. If nobody accounts for that logon, isolate it.", findings)
		}
	}
	for _, hop := range a.hopsOfOtherAccounts() {
		p.add(UrgentNow, "", fmt.Sprintf("Unless its owner accounts for the logon from %s to %s, "+
			"reset the password of %s and end its sessions.", hop.From, hop.To, hop.Account), findings)
	}
}
