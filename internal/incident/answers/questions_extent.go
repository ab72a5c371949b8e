package answers

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/expected"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/incident"
)

func (a *analysis) scope() Question {
	q := Question{ID: "scope", Question: "Which hosts and accounts were involved?", Certainty: Answered}
	var examined []string
	for _, h := range a.Coverage.Hosts {
		examined = append(examined, h.Name)
	}
	q.Settle = []string{"The same evidence from other hosts, and the domain controllers' Security logs."}
	if len(a.controllers) > 0 {
		q.Settle = []string{"The same evidence from other hosts."}
	}
	if len(a.steps) == 0 {
		return a.unfound(q, "None in the evidence examined", "No incident implicates a host or an account. Examined: "+
			words.List(examined, maxHostsNamed)+". Nothing is known of any other host.")
	}
	accounts := a.accountPoints()
	q.Points = slices.Concat(a.hostPoints(), accounts.points)
	involved := slices.Concat(a.compromised, namesOf(a.reached))
	isTold, hasSteps := map[string]bool{}, map[string]bool{}
	for _, p := range slices.Concat(a.reached, a.sources) {
		isTold[p.machine.Name] = true
	}
	for _, s := range a.steps {
		hasSteps[s.Host] = true
	}
	rest := slice.Filter(examined, func(h string) bool { return !isTold[h] && !slices.Contains(a.compromised, h) })
	if asked := slice.Filter(rest, func(h string) bool { return hasSteps[h] }); len(asked) > 0 {
		text := "The intruder's requests are in the logs of " + words.List(asked, maxHostsNamed) + ", but no logon or work there is."
		q.Points = append(q.Points, Statement{Text: text})
	}
	if quiet := slice.Filter(rest, func(h string) bool { return !hasSteps[h] }); len(quiet) > 0 {
		q.Points = append(q.Points, Statement{Text: "No link leads to " + words.List(quiet, maxHostsNamed) + ", within their coverage."})
	}
	q.Short = words.List(involved, maxNamed)
	if len(accounts.names) > 0 {
		q.Short += "; " + words.List(accounts.names, maxNamed)
	}
	q.Answer.Text = fmt.Sprintf("Of %s examined, the intruder worked on %d. A move that left no record in the evidence would not show.",
		words.Count(len(examined), "host"), len(a.compromised))
	q.Answer.Findings = idsOf(a.anchors())
	if missing := a.uncollected(); len(missing) > 0 {
		q.Settle = append(q.Settle, "Evidence from the machines that were not collected: "+words.List(namesOf(missing), maxHostsNamed)+".")
	}
	return q
}

// uncollected lists the network's own machines that the intruder reached or came from, and that are not in the evidence.
func (e *extent) uncollected() []*party {
	sources := slice.Filter(e.sources, func(p *party) bool { return p.machine.Known })
	return slice.Filter(slices.Concat(e.reached, sources), func(p *party) bool { return !p.machine.Collected })
}

func (a *analysis) hostPoints() (points []Statement) {
	byHost := map[string][]*incident.Step{}
	for _, s := range a.steps {
		byHost[s.Host] = append(byHost[s.Host], s)
	}
	way := a.wayIn()
	for _, host := range a.compromised {
		steps, text := byHost[host], "The intruder worked on "+host
		first := steps[max(0, slices.IndexFunc(steps, func(s *incident.Step) bool { return s.Is(event.Logon) || isAction(s) && !s.Carrier }))]
		if way.known && way.steps[0].Host == host {
			first = way.steps[0]
		}
		if !first.Time.IsZero() {
			text += ", from " + first.When(first.Time)
		}
		if first.Is(event.Logon) && first.Source != nil && first.Source.Known {
			text += ", having come from " + first.From() + " as " + first.Account.String()
		}
		if slices.ContainsFunc(steps, func(s *incident.Step) bool { return s.Is(event.ProcessStarted) && s.Account.IsSystem() && !s.Carrier }) {
			text += ", and ran programs as SYSTEM, which has full control of it"
		}
		points = append(points, cite(text+".", steps...))
	}
	for _, p := range a.reached {
		first := p.steps[max(0, slices.IndexFunc(p.steps, func(s *incident.Step) bool { return s.Host == p.machine.Name }))]
		switch {
		case p.wasEntered():
			points = append(points, p.cite("The intruder logged on to "+p.name+at(first)+". Nothing that they did there was found."))
		case p.machine.Collected:
			points = append(points, p.cite("The intruder sought access to "+p.name+" from "+first.Host+at(first)+
				". Its logs show nothing that came of it."))
		default:
			points = append(points, p.cite("The intruder sought access to "+p.name+" from "+first.Host+at(first)+
				". It was not collected, so what came of that is not known."))
		}
	}
	for _, p := range a.sources {
		if p.machine.Known {
			points = append(points, p.cite("The intruder came from "+p.name+", one of the network's own machines."))
		}
	}
	return points
}

type accountPoints struct {
	points []Statement
	names  []string
}

// accountPoints tells of each account once, with all that became of it.
func (a *analysis) accountPoints() (all accountPoints) {
	changes := map[string][]*foothold{}
	var changed []string
	for _, f := range a.changedAccounts {
		name := strings.ToLower(f.name)
		changes[name] = append(changes[name], f)
		changed = with(changed, f.name)
	}
	tell := func(name string, who *party) {
		statement, fates := who.cite(""), []string{}
		for _, f := range changes[strings.ToLower(cmp.Or(who.who.Name, name))] {
			fates = with(fates, f.fate())
			statement.Findings = with(statement.Findings, f.findings...)
			statement.Records = with(statement.Records, f.records...)
		}
		delete(changes, strings.ToLower(cmp.Or(who.who.Name, name)))
		if who.used && !slices.ContainsFunc(who.steps, func(s *incident.Step) bool { return s.Action != event.FileDownloaded }) {
			fates = append(fates, "downloaded the intruder's file")
		} else if who.used {
			fates = append(fates, "was used")
		} else if who.named {
			fates = append(fates, "was given as credentials")
		}
		if len(fates) > 0 {
			statement.Text = "The account " + name + " " + words.List(fates, len(fates)) + "."
			all.points = append(all.points, statement)
			all.names = append(all.names, name)
		}
	}
	for _, who := range a.accounts {
		tell(who.name, who)
	}
	for _, name := range changed {
		tell(name, &party{})
	}
	return all
}

func (a *analysis) persistence() Question {
	q := Question{ID: "persistence", Question: "What persists?", Certainty: Answered}
	q.Settle = a.lacking(expected.SystemHive, expected.SoftwareHive, expected.SAMHive, expected.UserHive, expected.ScheduledTasks,
		expected.WMIRepository, expected.MFT)
	if len(a.footholds) == 0 {
		q.Settle = append(q.Settle, "A listing of what starts by itself on the live host.")
		q = a.unfound(q, "Nothing was found in the evidence examined",
			"No incident shows a way to stay or return. Places that were not collected were not looked at.")
		if q.Certainty == NotFound && !slices.ContainsFunc(a.Coverage.Hosts, showsStartUp) {
			q.Certainty, q.Short = Undetermined, cannotTell
			q.Answer.Text = "No incident shows a way to stay or return, but the main places where one would be kept are not in the evidence."
		}
		return q
	}
	var names, counts []string
	byProof := map[proof]int{}
	for _, f := range a.footholds {
		names = with(names, f.title())
		byProof[f.proof]++
		q.Points = append(q.Points, f.statement())
		q.Answer.Findings = with(q.Answer.Findings, f.findings...)
	}
	q.Short = words.Capital(words.List(names, maxNamed))
	for p, shown := range []string{recorded: "on record", commanded: "whose result is not on record", removed: "blocked or removed"} {
		if n := byProof[proof(p)]; n > 0 {
			counts = append(counts, words.Number(n)+" "+shown)
		}
	}
	q.Answer.Text = "Ways to stay or return: " + words.List(counts, len(counts)) + ". " +
		"What ran only once, or was deleted again, is not among them. " +
		"The evidence is from the past, so any of them may have been removed since."
	q.Settle = append(q.Settle, "A check of each way back in, on the live host.")
	return q
}

// A point lists this many files.
const filesOfPoint = 10

func filePoints(verb string, files []*party) (points []Statement) {
	for some := range slices.Chunk(files, filesOfPoint) {
		points = append(points, cite(verb+": "+strings.Join(namesOf(some), "; ")+".", stepsOf(some)...))
	}
	return points
}

func (a *analysis) data() Question {
	q := Question{ID: "data", Question: "Did data leave?", Certainty: Undetermined, Short: cannotTell}
	q.Settle = append([]string{"Firewall, proxy and flow logs with the bytes sent, and the audit logs of mail and cloud storage."},
		a.lacking(expected.SRUM, expected.MFT, expected.USNJournal)...)
	sent, packed := a.doing("exfiltration"), a.packing()
	q.Points = slices.Concat(statements(sent), filePoints("Opened", a.opened), filePoints("Deleted", a.deleted))
	for _, s := range packed {
		q.Points = append(q.Points, told(s))
	}
	for _, attack := range a.attacks() {
		if len(attack.Findings) > 0 {
			attack.Text = "The intruder " + attack.Text + ". The records do not show what that yielded: assume that it worked."
			q.Points = append(q.Points, attack)
		}
	}
	if len(a.contacts) > 0 {
		text := "The intruder's programs connected to " + words.List(namesOf(a.contacts), len(a.contacts)) +
			". The records do not show what was sent."
		q.Points = append(q.Points, cite(text, stepsOf(a.contacts)...))
	}
	for _, point := range q.Points {
		q.Answer.Findings = with(q.Answer.Findings, point.Findings...)
	}
	switch {
	case slices.ContainsFunc(sent, func(s *sign) bool { return s.Review.State == review.Approved }):
		q.Certainty, q.Short = Possible, "Probably"
		q.Answer.Text = "An examiner has approved a finding of data being sent out. What arrived, and how much, is not in these records."
	case len(sent) > 0:
		q.Certainty, q.Short = Possible, "Possibly"
		q.Answer.Text = "A means of sending data out was used. The records do not show whether the transfer succeeded, or what it held."
	case len(packed) > 0:
		q.Certainty, q.Short = Possible, "Possibly: files were packed"
		q.Answer.Text = "Files were being packed into an archive, as is done before they are taken. That does not show that anything left."
	case len(a.opened) > 0:
		q.Certainty, q.Short = Possible, "The intruder opened "+words.Count(len(a.opened), "file")+"; no copy is shown to have left"
		q.Answer.Text = "Whatever was opened could be read, and copied through the same session without a record."
	default:
		q.Answer.Text = "No incident shows data being opened, packed or sent. " +
			"A host keeps little record of that, so it does not show that none was."
	}
	return q
}

func (a *analysis) tools() Question {
	q := Question{ID: "tools", Question: "Which malware and tools were used?", Certainty: Answered}
	if len(a.steps) == 0 {
		q.Settle = []string{"The evidence listed under the first question."}
		return a.unfound(q, "None in the evidence examined", "No incident shows any.")
	}
	var own, pages, threats, stock roll
	for _, p := range a.extent.tools {
		own.note(winpath.Base(p.name), winpath.Base(p.name), p.steps[0])
	}
	shells := webShells(a.steps, a.byID)
	for _, s := range a.steps {
		if page := pageOf(s); shells[strings.ToLower(page)] {
			own.note(path.Base(page), path.Base(page), s)
			pages.note(page, page, s)
		}
		if threat := s.Get(event.Threat); threat != "" {
			threats.note(threat, threat, s)
		}
		if s.Is(event.ProcessStarted) && !s.Carrier && programs.IsTool(s.Program()) && programs.IsStock(s.Get(event.Executable)) {
			stock.note(s.Program(), strings.ToLower(s.Program()), s)
		}
	}
	q.Points = slices.Concat(filePoints("Brought by the intruder", a.extent.tools), filePoints("Used as a web shell", pages.list),
		filePoints("Named by security software", threats.list), filePoints("The system's own tools that were run", stock.list))
	q.Short = words.List(namesOf(own.list), maxNamed)
	q.Answer = cite("A name is the intruder's own choice, and does not show what a file is.", stepsOf(own.list)...)
	q.Settle = []string{"The intruder's files themselves, for analysis."}
	if len(own.list) == 0 {
		q.Certainty, q.Short = NotFound, "No file of the intruder's own was found"
		q.Answer.Text = "Code that ran only in memory, or on a host that logs no programs, would not show."
	}
	return q
}
