package answers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// maxNamed is how many things of one sort a sentence names. The answers have them all.
const maxNamed = 3

// story tells what the incidents did, in one paragraph.
func (e *extent) story() string {
	sentences := []string{e.wayIn().text}
	if actions := e.actions(); len(actions) > 0 {
		sentences = append(sentences, "The intruder "+words.List(actions, len(actions))+".")
	}
	if dated := e.dated(); len(dated) > 1 {
		last := dated[len(dated)-1]
		sentences = append(sentences, "The last activity that the evidence shows is"+at(last)+", on "+last.Host+".")
	}
	return strings.Join(sentences, " ")
}

// actions lists what matters most to the client of what was done.
func (e *extent) actions() (told []string) {
	say := func(format string, names []string) {
		if len(names) > 0 {
			told = append(told, fmt.Sprintf(format, words.List(names, maxNamed)))
		}
	}
	say("had their programs connect to %s", namesOf(e.contacts))
	if slices.ContainsFunc(e.doing("credential-access"), stealsSecrets) {
		told = append(told, "went after stored passwords or tickets")
	}
	var staying []string
	best := map[string]proof{}
	for _, f := range slices.Backward(e.footholds) { // the best proved are first
		best[f.kind] = f.proof
	}
	for _, f := range e.footholds {
		// Where the system records such things, a command that left no record may have failed.
		if f.kind != "" && f.proof != removed && f.proof == best[f.kind] {
			staying = with(staying, f.title())
		}
	}
	say("set up %s as a way back in", staying)
	if len(e.opened) > 0 {
		told = append(told, "opened "+words.Count(len(e.opened), "file"))
	}
	if len(e.deleted) > 0 {
		told = append(told, "deleted "+words.Count(len(e.deleted), "file"))
	}
	if len(e.packing()) > 0 {
		told = append(told, "packed files into an archive")
	}
	if len(e.doing("exfiltration")) > 0 {
		told = append(told, "used a means of sending data out")
	}
	if slices.ContainsFunc(e.doing("impact"), ruins) {
		told = append(told, "attacked data or its backups")
	}
	say("went on to %s", e.compromised[1:])
	say("reached out to %s", namesOf(e.reached))
	return told
}

// stealsSecrets leaves out guessing, which takes nothing from the host.
func stealsSecrets(s *sign) bool { return s.shows("T1003", "T1552", "T1555", "T1558", "T1649") }

func ruins(s *sign) bool { return s.shows("T1485", "T1486", "T1490") }

func (e *extent) packing() []*incident.Step {
	return slice.Filter(e.steps, func(s *incident.Step) bool { return s.Is(event.ProcessStarted) && packs(s.Program(), s.Command()) })
}

// summary is the report's first paragraph.
func (a *analysis) summary() Statement {
	incidents := a.Case.Incidents
	if len(incidents) == 0 {
		return a.Questions[0].Answer
	}
	var told Statement
	for _, one := range incidents {
		told.Findings = append(told.Findings, one.Anchors...)
	}
	if len(incidents) == 1 {
		told.Text = incidents[0].Story
		return told
	}
	told.Text = fmt.Sprintf("%s This joins %d incidents that no record links: a gap in the logs may have parted one intrusion.",
		a.story(), len(incidents))
	return told
}
