package answers

import (
	"cmp"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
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
	for _, host := range hostsOf(a.signs) {
		if signs := on(a.signs, host); compromised(signs) {
			p.contain(host, signs)
		} else {
			p.add(UrgentNow, host, "Ask the owner of "+host+" whether this activity was authorised. If nobody accounts for it, "+
				"isolate the host and take the steps below.", idsOf(signs))
		}
	}
	a.followPath(&p)
	if len(a.unweighed) > 0 {
		p.add(UrgentNow, "", "Have an examiner review the submitted findings, which are proved but not yet weighed.", idsOf(a.unweighed))
	}
	for _, f := range a.footholds {
		action := Action{UrgentToday, f.host, f.remedy()}
		if f.kind == kindAccount && compromised(on(a.signs, f.host)) {
			action.Urgency = UrgentNow
		}
		p = append(p, action)
	}
	for _, host := range hostsOf(a.signs) {
		p.cleanUp(host, on(a.signs, host), a.Indicators)
	}
	if len(a.Indicators) > 0 {
		var findings []string
		for _, i := range a.Indicators {
			findings = append(findings, i.Findings...)
		}
		slices.Sort(findings)
		findings = slices.Compact(findings)
		p.add(UrgentToday, "", "Search other hosts, and the DNS, proxy and firewall logs, for the indicators. "+
			"Check each address before blocking it: intruders also use ordinary sites.", findings)
	}
	for _, host := range a.compromisedHosts() {
		p.add(UrgentSoon, host, "Rebuild "+host+" from a trusted image. Removing what was found does not remove what was not.",
			idsOf(on(a.signs, host)))
	}
	p.improveLogging(a.Coverage.Hosts)
	order := []string{UrgentNow, UrgentToday, UrgentSoon}
	slices.SortStableFunc(p, func(a, b Action) int { return slices.Index(order, a.Urgency) - slices.Index(order, b.Urgency) })
	return p
}

func (p *plan) contain(host string, signs []*sign) {
	p.add(UrgentNow, host, "Isolate "+host+
		" from the network. Leave it switched on, and capture its memory and disk before changing anything.", idsOf(signs))
	ruin := slice.Filter(signs, func(s *sign) bool { return s.shows("T1485", "T1486", "T1490") })
	if len(ruin) > 0 {
		p.add(UrgentNow, host,
			"Take backups offline and test that they restore: "+host+" has signs of an attack on data or on its recovery.", idsOf(ruin))
	}
	for _, who := range actors(signs) {
		p.add(UrgentNow, host, "Reset the password of "+who.name+" from a clean machine, and end its sessions.", who.findings)
	}
	if theft := slice.Filter(signs, func(s *sign) bool { return s.is("credential-access") }); len(theft) > 0 {
		p.add(UrgentToday, host, "As a precaution, reset every other account that has logged on to "+host+
			". Rules for attacks on credentials matched; a match alone does not show that any were obtained.", idsOf(theft))
	}
}

func (p *plan) cleanUp(host string, signs []*sign, indicators []Indicator) {
	if tampering := slice.Filter(signs, func(s *sign) bool { return s.shows("T1685", "T1562") }); len(tampering) > 0 {
		p.add(UrgentToday, host, "Check the settings and exclusions of security software and logging on "+host+
			", and restore any that were changed.", idsOf(tampering))
	}
	for _, s := range slice.Filter(signs, func(s *sign) bool { return s.shows("T1565") && s.outcome != finding.OutcomeBlocked }) {
		p.add(UrgentToday, host, "Find what was altered on "+host+", and restore it: "+words.Sentence(cmp.Or(s.Reading, s.headline)),
			[]string{s.id})
	}
	var files, findings []string
	for _, i := range indicators {
		if i.Type == indicator.Path && slices.Contains(i.Hosts, host) && i.Seen != string(artifact.Blocked) {
			files, findings = append(files, i.Value), append(findings, i.Findings...)
		}
	}
	// Other hosts' findings may name the same file.
	own := idsOf(signs)
	findings = with(nil, slices.DeleteFunc(findings, func(id string) bool { return !slices.Contains(own, id) })...)
	slices.SortStableFunc(files, func(a, b string) int { return len(a) - len(b) })
	slices.Sort(findings)
	if len(files) > 0 {
		p.add(UrgentToday, host, "Collect the files among the indicators from "+host+
			", where they exist, and quarantine those that do not belong: "+words.List(files, 8)+".", findings)
	}
	var asked []string
	for _, s := range signs {
		if s.severe() && s.nextStep != "" && !s.is("persistence") && !slices.Contains(asked, s.Reading) {
			asked = append(asked, s.Reading)
			p.add(UrgentSoon, host, "Follow up \""+s.Reading+"\" on "+host+". "+s.nextStep,
				idsOf(slice.Filter(signs, func(other *sign) bool { return other.Reading == s.Reading })))
		}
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
