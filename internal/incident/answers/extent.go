package answers

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// extent is what some incidents did, as the client asks about it.
type extent struct {
	incidents []*incident.Incident
	// steps is in order of time, those without one last.
	steps   []*incident.Step
	members []*sign

	// compromised names the hosts on which something was done, in the order in which they fell.
	// reached holds the machines that were only logged on to or aimed at.
	compromised []string
	reached     []*party
	// controllers are the domain controllers among the compromised.
	controllers []string
	accounts    []*party
	// sources are the machines that the intruder came from, and contacts those that their programs called.
	sources, contacts []*party
	// setUp is all that was set up. Of that, footholds will run again, and changedAccounts are about accounts.
	setUp, footholds, changedAccounts []*foothold
	opened, deleted                   []*party
	tools                             []*party
	credentials
}

// party is a machine, account or file that steps involve.
type party struct {
	name  string
	steps []*incident.Step
	// For an account: who it is, and what became of it.
	who         account.Account
	used, named bool
	// For a machine.
	machine incident.Machine
}

// wasEntered reports whether a machine that was reached logged the intruder's arrival.
func (p *party) wasEntered() bool {
	return slices.ContainsFunc(p.steps, func(s *incident.Step) bool { return s.Host == p.machine.Name })
}

func (p *party) cite(text string) Statement { return cite(text, p.steps...) }

// A statement cites this many records at most. Its findings have the rest.
const maxRecordsCited = 5

func cite(text string, steps ...*incident.Step) Statement {
	told := Statement{Text: text}
	seen := map[string]bool{}
	for _, s := range steps {
		for _, id := range s.Findings {
			if !seen[id] {
				seen[id], told.Findings = true, append(told.Findings, id)
			}
		}
		if len(told.Records) < maxRecordsCited {
			told.Records = slice.With(told.Records, s.Records[0])
		}
	}
	return told
}

// roll lists parties in the order in which they came, once each in any letter case.
type roll struct {
	list  []*party
	byKey map[string]*party
}

func (r *roll) note(key, name string, s *incident.Step) *party {
	key = strings.ToLower(key)
	if r.byKey == nil {
		r.byKey = map[string]*party{}
	}
	if r.byKey[key] == nil {
		r.byKey[key] = &party{name: name}
		r.list = append(r.list, r.byKey[key])
	}
	p := r.byKey[key]
	p.steps = append(p.steps, s)
	return p
}

func namesOf(parties []*party) (names []string) {
	for _, p := range parties {
		names = append(names, p.name)
	}
	return names
}

func stepsOf(parties []*party) (steps []*incident.Step) {
	for _, p := range parties {
		steps = append(steps, p.steps...)
	}
	return steps
}

func (a *analysis) extentOf(incidents ...*incident.Incident) *extent {
	e := &extent{incidents: incidents}
	for _, one := range incidents {
		e.steps = append(e.steps, one.Steps...)
		for _, id := range one.Findings {
			if s := a.byID[id]; s != nil {
				e.members = append(e.members, s)
			}
		}
	}
	slices.SortStableFunc(e.steps, incident.InOrderOfTime)
	e.findMachines()
	e.controllers = slice.Filter(e.compromised, a.isController)
	e.findAccounts()
	e.findCredentials()
	e.findFiles()
	e.setUp = setUp(e.steps, a.byID)
	e.footholds = slice.Filter(e.setUp, (*foothold).stays)
	e.changedAccounts = slice.Filter(e.setUp, func(f *foothold) bool { return f.kind == kindAccount })
	return e
}

// isAction reports whether a step shows more than that the intruder was at the door.
func isAction(s *incident.Step) bool {
	knocks := s.Action.Category() == event.Authentication || s.Action == event.Connection || s.Action == event.WebRequest
	// Any account may open IPC$, to list shares or sessions. What is done through it has steps of its own.
	asks := s.Action == event.ShareAccessed && strings.HasSuffix(strings.ToUpper(s.Get(event.Share)), "IPC$")
	atTheDoor := asks || knocks && !s.IsOutbound()
	return !atTheDoor && s.Outcome != event.Failure
}

func (e *extent) findMachines() {
	anchored := map[string]bool{}
	for _, s := range e.members {
		anchored[s.id] = s.weight.Role == finding.Anchor
	}
	var reached, sources, contacts roll
	for _, s := range slices.Concat(e.opening().steps, e.steps) {
		// A controller refuses passwords and hands out tickets without being entered.
		onlyAnswered := s.Action.Category() == event.Authentication && !s.Is(event.Logon, event.SessionResumed)
		if isAction(s) || !onlyAnswered && slices.ContainsFunc(s.Findings, func(id string) bool { return anchored[id] }) {
			e.compromised = slice.With(e.compromised, s.Host)
		}
	}
	if len(e.compromised) == 0 && len(e.steps) > 0 {
		e.compromised = []string{e.steps[0].Host}
	}
	isElsewhere := func(name string) bool { return !slices.Contains(e.compromised, name) }
	for _, s := range e.steps {
		if s.Is(event.Logon) && isElsewhere(s.Host) {
			reached.note(query.ShortHost(s.Host), s.Host, s).machine = incident.Machine{Name: s.Host, Collected: true, Known: true}
		}
		if m := s.Source; m != nil && s.Is(event.Logon) && isElsewhere(m.Name) && (m.Address != "" || !e.hasAddressedSource(s)) {
			sources.note(m.Name, m.String(), s).machine = *m
		}
		for _, m := range s.Destinations {
			// A share on the internet is where the intruder keeps their tools, and no further victim.
			if isElsewhere(m.Name) && (m.Known || !event.IsPublic(m.Address)) {
				p := reached.note(cmp.Or(hostKey(m), m.Name), m.Name, s)
				p.machine, p.machine.Address = m, cmp.Or(m.Address, p.machine.Address)
				p.name = p.machine.String()
			}
		}
		if s.Action == event.Connection && s.IsOutbound() && len(s.Destinations) == 0 && !s.Internal {
			contacts.note(s.Peer(), s.Peer(), s)
		}
	}
	e.reached, e.sources, e.contacts = reached.list, sources.list, contacts.list
}

// hostKey is empty for a machine that is known only by its address.
func hostKey(m incident.Machine) string {
	if m.Name == m.Address {
		return ""
	}
	return query.ShortHost(m.Name)
}

// hasAddressedSource reports whether a logon that bears only a name is the front of a desktop's logon, which has the address.
func (e *extent) hasAddressedSource(logon *incident.Step) bool { return e.desktopAfter(logon) != nil }

func (e *extent) desktopAfter(logon *incident.Step) *incident.Step {
	next := sort.Search(len(e.steps), func(i int) bool { return e.steps[i].Time.IsZero() || !e.steps[i].Time.Before(logon.Time) })
	for _, s := range e.steps[next:] {
		if s.Time.IsZero() || s.Time.Sub(logon.Time) > linking.DesktopDelay {
			break
		}
		if s.Is(event.Logon) && s.Host == logon.Host && s.Get(event.LogonType) == event.RemoteDesktop && s.Account.Same(logon.Account) {
			return s
		}
	}
	return nil
}

// findAccounts passes over failed logons: an account that was only guessed at has not been used.
func (e *extent) findAccounts() {
	refused := map[string]bool{}
	for _, s := range e.steps {
		refused[strings.ToLower(s.Account.Name)] = refused[strings.ToLower(s.Account.Name)] || s.Outcome == event.Failure
	}
	byName := map[string][]*party{}
	note := func(who account.Account, s *incident.Step) *party {
		if !who.IsPerson() || who.Name == "" || who.Name == Withheld {
			return &party{}
		}
		name := strings.ToLower(who.Name)
		i := slices.IndexFunc(byName[name], func(p *party) bool { return p.who.Same(who) || who.SID == "" && isNamedOnly(s, who) })
		if i < 0 {
			i, byName[name] = len(byName[name]), append(byName[name], &party{name: who.String(), who: who})
			e.accounts = append(e.accounts, byName[name][i])
		}
		byName[name][i].steps = append(byName[name][i].steps, s)
		return byName[name][i]
	}
	for _, s := range e.steps {
		if s.Outcome == event.Success && !s.Carrier && (isAction(s) || s.Is(event.Logon)) {
			note(s.Account, s).used = true
		}
	}
	for _, s := range e.steps {
		given := accountsNamedIn(s.Command())
		if s.Is(event.CredentialsUsed) && !refused[strings.ToLower(s.Target.Name)] {
			given = append(given, s.Target)
		}
		for _, who := range given {
			note(who, s).named = true
		}
	}
}

// isNamedOnly reports whether a command line, which spells a domain in any way, is all that gives the account.
func isNamedOnly(s *incident.Step, who account.Account) bool { return s.Account != who }

func (e *extent) findFiles() {
	var opened, deleted, tools roll
	written := map[linking.Thing]bool{}
	for _, s := range e.steps {
		if s.Is(event.FileCreated, event.FileDownloaded) {
			written[linking.File(s.Get(event.FilePath))] = true
		}
		written[linking.File(programs.SavedBy(s.Command()))] = true
	}
	for _, s := range e.steps {
		path := cmp.Or(s.Get(event.FilePath), s.Get(event.FileName))
		switch {
		case s.Is(event.FileOpened) && strings.Contains(winpath.Base(path), ".") && !programs.IsCode(path):
			opened.note(linking.File(path).Name, path, s)
		case s.Is(event.ShareAccessed) && strings.Contains(path, ".") && !programs.IsCode(path) && !strings.HasSuffix(s.Get(event.Share), "$"):
			opened.note(path, s.Get(event.Share)+`\`+path, s)
		case s.Is(event.FileDeleted) && !programs.IsCode(path):
			deleted.note(linking.File(path).Name, path, s)
		}
		for _, file := range broughtBy(s, written) {
			p := tools.note(linking.File(file).Name, file, s)
			// A process's start keeps the letter case, which other traces lose and searches may need.
			isSpelt := s.Get(event.CommandLine) != "" && file == s.Get(event.Executable) && strings.EqualFold(file, p.name)
			if isSpelt || strings.Contains(file, `:\`) && !strings.Contains(p.name, `:\`) {
				p.name = file
			}
		}
	}
	e.opened, e.deleted, e.tools = opened.list, deleted.list, tools.list
}

// broughtBy lists the intruder's own programs and scripts that a step shows.
// One that they wrote or set to start is theirs wherever it lies.
func broughtBy(s *incident.Step, written map[linking.Thing]bool) []string {
	var files []string
	switch {
	case s.Carrier, compilesPage(s):
	case s.Action == event.ProcessStarted || s.Action == event.ProcessRan:
		files = append([]string{s.Get(event.Executable), programs.SavedBy(s.Command())}, programs.CodeIn(s.Command())...)
		if f := fromCommand(s.Command()); f != nil && f.kind != kindAccount {
			files = append(files, winpath.Program(f.runs))
		}
	case s.Action == event.CommandEntered:
		files = []string{programs.SavedBy(s.Command())}
	case slices.Contains(event.Persistence, s.Action):
		files = append([]string{s.Get(event.Program), s.Get(event.Module)}, programs.CodeIn(s.Command())...)
	case s.Action.Category() == event.Malware, s.Is(event.FileCreated, event.FileDownloaded, event.FilePresent, event.ScriptRan):
		// What security software stopped may be a whole command line.
		if stopped := s.Get(event.Resource); winpath.Program(stopped) == stopped {
			files = []string{stopped}
		}
		files = slice.Filter(append(files, s.Get(event.FilePath)), programs.IsCode)
	}
	setUp := slices.Contains(event.Persistence, s.Action) && s.Get(event.State) != event.Disabled
	return slice.Filter(files, func(file string) bool {
		planted := written[linking.File(file)] || setUp && !programs.IsProduct(file)
		own := planted || !programs.IsInstalled(file) || s.Action.Category() == event.Malware
		return winpath.Parse(file).IsFull() && own && !programs.IsStock(file) && !strings.Contains(file, Withheld)
	})
}

// compilesPage reports whether a step is ASP.NET's own work on a page, which it files under random names.
func compilesPage(s *incident.Step) bool {
	return strings.Contains(strings.ToLower(s.Get(event.FilePath)), `\temporary asp.net files\`)
}

// latest gives the step that was done last, and when. That may be the last repeat of an early one, such as a beacon's.
func (e *extent) latest() (last *incident.Step, when time.Time) {
	for _, s := range e.dated() {
		done := s.Time
		if s.Repeats > 0 && s.Action != event.Logon && s.Ended.After(done) {
			done = s.Ended
		}
		if !done.Before(when) {
			last, when = s, done
		}
	}
	return last, when
}

// doing gives the signs that took effect and are of a tactic.
func (e *extent) doing(tactic string) []*sign {
	return slice.Filter(e.members, func(s *sign) bool { return s.tookEffect() && s.is(tactic) && s.weight.Role != finding.Consequence })
}

// dated gives the steps that a log dates, other than the starts of programs that were only made use of.
func (e *extent) dated() []*incident.Step {
	return slice.Filter(e.steps, func(s *incident.Step) bool { return !s.Time.IsZero() && !s.Carrier })
}
