package answers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// pageOf gives what a web request asked for, without its query, or "".
func pageOf(s *incident.Step) string {
	if s.Action != event.WebRequest {
		return ""
	}
	page, _, _ := strings.Cut(s.Get(event.URL), "?")
	return page
}

// webShells gives the pages, in lower case, that an anchor's main claim shows in use as a shell. Its others show what planted them.
func webShells(steps []*incident.Step, signs map[string]*sign) map[string]bool {
	pages := map[string]bool{}
	for _, step := range steps {
		for _, id := range step.Findings {
			s := signs[id]
			isShell := s != nil && s.weight.Role == finding.Anchor && len(s.facts) > 0 && s.is("persistence") && s.shows("T1505")
			if isShell && pageOf(step) != "" && slices.Contains(step.Records, s.facts[0].ID()) {
				pages[strings.ToLower(pageOf(step))] = true
			}
		}
	}
	return pages
}

// byRequest tells of a web request that an anchor rests on, if it came before all else. A scan is cited by none.
// One to a web shell is no way in, since something put the shell there.
func (e *extent) byRequest(*incident.Step) wayIn {
	anchors := slice.Filter(e.members, func(s *sign) bool { return s.weight.Role == finding.Anchor })
	anchorOf := func(step *incident.Step) *sign {
		return slice.Find(anchors, func(s *sign) bool { return slices.Contains(step.Findings, s.id) })
	}
	step := e.first(func(s *incident.Step) bool {
		began := s.Outcome != event.Failure && (s.Is(event.Logon) || isAction(s) && !s.Carrier)
		return began || pageOf(s) != "" && anchorOf(s) != nil
	})
	if step == nil || pageOf(step) == "" || step.Peer() == "" {
		return wayIn{}
	}
	page, client, anchor := pageOf(step), step.Peer(), anchorOf(step)
	isShell := slices.ContainsFunc(e.setUp, func(f *foothold) bool { return f.kind == kindWebShell && strings.EqualFold(f.name, page) })
	if isShell && step.Get(event.Method) != "PUT" {
		return wayIn{}
	}
	// The same may have been tried before.
	step = e.first(func(s *incident.Step) bool { return pageOf(s) == page && s.Peer() == client })
	who := ""
	if step.Account.Name != "" && step.Outcome != event.Failure {
		who = ", signed in as " + step.Account.Name
	}
	way := wayIn{
		known: true, steps: []*incident.Step{step}, short: "Probably through the web page " + page + ", from " + client,
		text: fmt.Sprintf("The intruder probably came in through the web page %s on %s, which %s requested%s%s.",
			page, step.Host, client, at(step), who),
		closing: "Keep " + page + " on " + step.Host + " off the network until it has been patched, and its passwords changed.",
	}
	switch {
	case anchor.shows("T1110"):
		way.short = "By guessing a password at the web page " + page + ", from " + client
		way.text = fmt.Sprintf("Someone guessed a password at the web page %s on %s, from %s, beginning%s.", page, step.Host, client, at(step))
		way.closing = "Change the passwords that " + page + " on " + step.Host + " takes, and give it a second factor and a lockout policy."
	case anchor.shows("T1190"):
		way.short = "By exploiting the web page " + page + ", from " + client
		way.text = fmt.Sprintf("Someone exploited the web page %s on %s, from %s, beginning%s%s.", page, step.Host, client, at(step), who)
	}
	return way
}
