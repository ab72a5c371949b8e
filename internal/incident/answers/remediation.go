package answers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/expected"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// The urgencies.
const (
	UrgentNow   = "now"
	UrgentToday = "today"
	UrgentSoon  = "soon"
)

type plan []Action

func (p *plan) add(urgency, host, text string, findings []string) {
	*p = append(*p, Action{urgency, host, Statement{Text: text, Findings: findings}})
}

func (a *analysis) remediation() []Action {
	var p plan
	byHost := map[string][]*sign{}
	for _, s := range a.signs {
		byHost[s.host] = append(byHost[s.host], s)
	}
	for _, host := range a.compromised {
		p.add(UrgentNow, host, "Isolate "+host+" from the network. "+
			"Leave it switched on, and capture its memory and disk before changing anything.", idsOf(byHost[host]))
	}
	if len(a.steps) > 0 {
		a.shutOut(&p)
		a.resetCredentials(&p)
	}
	for _, host := range hostsOf(a.severe) {
		if !slices.Contains(a.compromised, host) {
			p.add(UrgentNow, host, "Ask the owner of "+host+" whether this activity was authorised. If nobody accounts for it, isolate the host.",
				idsOf(on(a.severe, host)))
		}
	}
	for _, s := range a.startUpLeads() {
		check := s.statement()
		place := cmp.Or(s.facts[0].Get("file"), "what is set to start")
		check.Text = strings.TrimSpace("Check " + place + " on " + s.host + ". " + check.Text + " " + s.nextStep)
		p = append(p, Action{UrgentNow, s.host, check})
	}
	if len(a.unweighed) > 0 && len(a.steps) == 0 {
		p.add(UrgentNow, "", "Have an examiner review the submitted findings, which are proved but not yet weighed.", idsOf(a.unweighed))
	}
	for _, f := range a.footholds {
		action := Action{UrgentToday, f.host, f.remedy()}
		if f.kind == kindAccount {
			action.Urgency = UrgentNow
		}
		p = append(p, action)
	}
	a.cleanUp(&p, byHost)
	p.improveLogging(a.Coverage.Hosts)
	order := []string{UrgentNow, UrgentToday, UrgentSoon}
	slices.SortStableFunc(p, func(a, b Action) int { return slices.Index(order, a.Urgency) - slices.Index(order, b.Urgency) })
	return p
}

// shutOut blocks the intruder's addresses, closes the way in, and asks for the machines that were reached.
func (a *analysis) shutOut(p *plan) {
	block := func(before, after string, valueOf func(Indicator) string) {
		var values, findings []string
		for _, i := range a.Indicators {
			if value := valueOf(i); value != "" {
				values, findings = with(values, value), with(findings, i.Findings...)
			}
		}
		if len(values) > 0 {
			p.add(UrgentNow, "", before+words.List(values, len(values))+after, findings)
		}
	}
	// An address that is only named may be anyone's, unless a way back in is set to call it.
	called := map[string]bool{}
	for _, f := range a.footholds {
		for _, value := range indicator.InText(f.runs) {
			called[value] = true
		}
	}
	addresses := func(public bool) func(Indicator) string {
		return func(i Indicator) string {
			if i.Type != indicator.IP || i.Seen == Named && !called[i.Value] || event.IsPublic(i.Value) != public {
				return ""
			}
			return i.Value
		}
	}
	block("Block ", " at the firewall, once you have checked that nothing of yours is there.", addresses(true))
	block("Block ", ", and find what is there from the DHCP and VPN logs: a private address is inside your network.", addresses(false))
	block("Check which of these sites are the intruder's, and block those in DNS and at the proxy: ", ".", Indicator.site)
	if way := a.wayIn(); way.closing != "" {
		p.add(UrgentNow, way.steps[0].Host, way.closing, cite("", way.steps...).Findings)
	}
	for _, m := range a.uncollected() {
		text := "Collect evidence from " + m.name + ", which is on the intruder's path, and treat it as compromised until then."
		*p = append(*p, Action{UrgentNow, "", m.cite(text)})
	}
	for _, m := range slices.Concat(a.reached, a.sources) {
		if m.machine.Collected {
			text := "Examine " + m.name + ": it is on the intruder's path, though no link leads to anything that was done there."
			*p = append(*p, Action{UrgentNow, m.machine.Name, m.cite(text)})
		}
	}
	if ruin := slice.Filter(a.doing("impact"), ruins); len(ruin) > 0 {
		p.add(UrgentNow, "", "Take backups offline and test that they restore: there are signs of an attack on data or on its recovery.",
			idsOf(ruin))
	}
}

func (a *analysis) resetCredentials(p *plan) {
	for _, who := range a.accounts {
		made := slices.ContainsFunc(a.changedAccounts, func(f *foothold) bool {
			return strings.EqualFold(f.name, who.who.Name) && slices.Contains(f.changes, created)
		})
		if !made {
			*p = append(*p, Action{UrgentNow, "", who.cite("Reset the password of " + who.name + " from a clean machine, and end its sessions.")})
		}
	}
	// Whoever has held a controller, or has copied its secrets, can forge tickets with the domain's key.
	exposed := slice.Filter(a.signs, func(s *sign) bool {
		keys := slices.ContainsFunc(s.techniques, func(id string) bool { return id == "T1003.003" || id == "T1003.006" || id == "T1558.001" })
		return keys && s.tookEffect() || s.weight.Role == finding.Anchor && slices.Contains(a.controllers, s.host)
	})
	if len(exposed)+len(a.controllers)+len(a.forging) > 0 {
		p.add(UrgentNow, "", "Take the domain's keys as lost. Reset the password of krbtgt twice, at least 10 hours apart, and then those of "+
			"all administrators and service accounts.", with(idsOf(exposed), cite("", a.forging...).Findings...))
	}
	if len(a.roasting) > 0 {
		whose := cmp.Or(words.List(a.services, len(a.services)), "the accounts that were targeted")
		p.add(UrgentToday, "", "Give "+whose+" new, long passwords: the old ones can be cracked from the tickets.", idsOf(a.roasting))
	}
	theft := slices.Concat(a.theft, a.stopped)
	for _, host := range hostsOf(theft) {
		p.add(UrgentToday, host, "Reset the password of every other account that has logged on to "+host+
			", since there are signs that the intruder went after the credentials stored there.", idsOf(on(theft, host)))
	}
}

func (a *analysis) isController(host string) bool {
	h, err := a.Coverage.Host(host)
	return err == nil && isController(h)
}

func (a *analysis) cleanUp(p *plan, byHost map[string][]*sign) {
	files := map[string][]*party{}
	for _, tool := range a.extent.tools {
		for _, s := range tool.steps {
			files[s.Host] = slice.With(files[s.Host], tool)
		}
	}
	for _, host := range a.compromised {
		if tampering := slice.Filter(byHost[host], func(s *sign) bool { return s.shows("T1685", "T1562") }); len(tampering) > 0 {
			p.add(UrgentToday, host, "Check the settings and exclusions of security software and logging on "+host+
				", and restore any that were changed.", idsOf(tampering))
		}
		for _, s := range slice.Filter(byHost[host], func(s *sign) bool { return s.shows("T1565") && s.outcome != finding.OutcomeBlocked }) {
			what := words.Sentence(cmp.Or(s.Reading, s.headline))
			p.add(UrgentToday, host, "Find what was altered on "+host+", and restore it: "+what, []string{s.id})
		}
		if own := files[host]; len(own) > 0 {
			p.add(UrgentToday, host, "Collect the intruder's files from "+host+", where they exist, and quarantine them: "+
				words.List(namesOf(own), len(own))+".", cite("", stepsOf(own)...).Findings)
		}
		p.add(UrgentSoon, host, "Rebuild "+host+" from a trusted image. Removing what was found does not remove what was not.",
			idsOf(byHost[host]))
	}
	if touched := slices.Concat(a.opened, a.deleted); len(touched) > 0 {
		p.add(UrgentToday, "", "Have the owners of the files that were opened or deleted say what they held, and compare them with a backup.",
			cite("", stepsOf(touched)...).Findings)
	}
	if len(a.Indicators) > 0 {
		p.add(UrgentToday, "", "Search other hosts, and the DNS, proxy and firewall logs, for the indicators.", idsOf(a.anchors()))
	}
}

func (p *plan) improveLogging(hosts []*casefile.Host) {
	var blind []string
	for _, h := range hosts {
		if slices.ContainsFunc(h.Logging, func(l casefile.Logging) bool { return l.Name == expected.ProcessAuditing && l.State == "off" }) {
			blind = append(blind, h.Name)
		}
	}
	if len(blind) > 0 {
		p.add(UrgentSoon, "", "Turn on process auditing, with command lines, on "+words.List(blind, maxHostsNamed)+
			", and keep a copy of the logs on another machine.", nil)
	}
}
