package answers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// maxNamed is how many things of one sort a sentence names. The answers have them all.
const maxNamed = 3

// story tells what the incidents did, in one paragraph.
func (e *extent) story() string {
	way := e.wayIn()
	sentences := []string{way.text}
	if actions := e.actions(); len(actions) > 0 {
		sentences = append(sentences, "The intruder "+words.List(actions, len(actions))+".")
	}
	if len(e.stopped) > 0 {
		sentences = append(sentences, "Security software blocked an attempt to take stored credentials.")
	}
	sentences = append(sentences, e.spread(way.steps[0].Host)...)
	if last, when := e.latest(); len(e.dated()) > 1 {
		sentences = append(sentences, "The last activity that the evidence shows is at "+last.When(when)+", on "+last.Host+".")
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
	for _, attack := range e.attacks() {
		told = append(told, attack.Text)
	}
	staying, best := map[proof][]string{}, map[string]proof{}
	for _, f := range slices.Backward(e.footholds) { // the best proved are first
		best[f.kind] = f.proof
	}
	for _, f := range e.footholds {
		// Where the system records such things, a command that left no record may have failed.
		if f.kind != "" && f.proof == best[f.kind] {
			staying[f.proof] = with(staying[f.proof], f.title())
		}
	}
	say("set up %s as a way back in", staying[recorded])
	if len(staying[recorded]) > 0 {
		say("gave commands to add %s", staying[commanded])
	} else {
		say("gave commands to set up %s as a way back in", staying[commanded])
	}
	if len(e.opened) > 0 {
		told = append(told, "opened "+words.Count(len(e.opened), "file")+inFolderOf(e.opened))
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
	var cleared []string
	for _, s := range e.steps {
		if s.Is(event.LogCleared) {
			cleared = with(cleared, s.Host)
		}
	}
	say("cleared logs on %s", cleared)
	return told
}

// inFolderOf names the folder that holds all the files, if one does.
func inFolderOf(files []*party) string {
	folderOf := func(p *party) string { return strings.TrimSuffix(p.name, winpath.Base(p.name)) }
	folder := folderOf(files[0])
	if folder == "" || slices.ContainsFunc(files, func(p *party) bool { return !strings.EqualFold(folderOf(p), folder) }) {
		return ""
	}
	return " in " + strings.TrimRight(folder, `\`)
}

// spread says how far the intruder is shown to have got on each of the other machines.
func (e *extent) spread(first string) (sentences []string) {
	say := func(format string, names []string) {
		if len(names) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, words.List(names, maxNamed)))
		}
	}
	say("They also worked on %s.", slice.Filter(e.compromised, func(host string) bool { return host != first }))
	say("They logged on to %s, where nothing more was found.", namesOf(slice.Filter(e.reached, (*party).wasEntered)))
	say("They sought access to %s; the evidence does not show what came of that.",
		namesOf(slice.Filter(e.reached, func(p *party) bool { return !p.wasEntered() })))
	say("They were on the domain controller %s, so the whole domain is at risk.", e.controllers)
	return sentences
}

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
	told.Text = incidents[0].Story
	if len(incidents) > 1 {
		told.Text = fmt.Sprintf("%s This joins %d incidents that no record links: a gap in the logs may have parted one intrusion.",
			a.story(), len(incidents))
	}
	var leads []string
	for _, s := range a.startUpLeads() {
		leads, told.Findings = with(leads, `"`+s.Reading+`" on `+s.host), append(told.Findings, s.id)
	}
	if len(leads) > 0 {
		told.Text += " Also check now what no link joins to an incident: " + words.List(leads, maxNamed) + "."
	}
	return told
}
