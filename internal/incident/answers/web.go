package answers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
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

// webShells gives the pages that an anchor shows in use as a shell.
func webShells(steps []*incident.Step, signs map[string]*sign) map[string]bool {
	showsShell := func(id string) bool {
		s := signs[id]
		return s != nil && s.weight.Role == finding.Anchor && slices.Contains(s.techniques, "T1505.003")
	}
	pages := map[string]bool{}
	for _, s := range steps {
		if page := pageOf(s); page != "" && slices.ContainsFunc(s.Findings, showsShell) {
			pages[page] = true
		}
	}
	return pages
}

// byRequest tells of a trail that begins with a web request. One to a web shell is no way in, since something put the shell there.
func (e *extent) byRequest(*incident.Step) wayIn {
	first := e.steps[0]
	page := pageOf(first)
	isShell := slices.ContainsFunc(e.setUp, func(f *foothold) bool { return f.kind == kindWebShell && f.name == page })
	if page == "" || isShell || first.Outcome == event.Failure || first.Peer() == "" {
		return wayIn{}
	}
	who := ""
	if first.Account.Name != "" {
		who = ", signed in as " + first.Account.Name
	}
	return wayIn{
		known: true, steps: []*incident.Step{first}, short: "Probably through the web page " + page + ", from " + first.Peer(),
		text: fmt.Sprintf("The intruder probably came in through the web server on %s: %s requested %s%s%s.",
			first.Host, first.Peer(), page, at(first), who),
		closing: "Keep " + page + " on " + first.Host + " off the network until it has been patched, and its passwords changed.",
	}
}
