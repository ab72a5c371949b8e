package answers

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// crossing is the steps of one hop: an account's logons from one machine to another or, failing those, the steps that were aimed there.
type crossing struct {
	from, to incident.Machine
	steps    []*incident.Step
}

// joint is a link as one of its steps sees it.
type joint struct {
	*incident.Link
	other *incident.Step
}

// joints holds each step's links.
type joints map[*incident.Step][]joint

func jointsOf(incidents []*incident.Incident) joints {
	all := joints{}
	for _, one := range incidents {
		byID := map[int]*incident.Step{}
		for _, s := range one.Steps {
			byID[s.ID] = s
		}
		for _, l := range one.Links {
			cause, effect := byID[l.Cause], byID[l.Effect]
			all[cause], all[effect] = append(all[cause], joint{l, effect}), append(all[effect], joint{l, cause})
		}
	}
	return all
}

func hostOf(s *incident.Step) incident.Machine {
	return incident.Machine{Name: s.Host, Collected: true, Known: true}
}

// sourceOf gives the machine that a logon came from, or nil. Where its record names none, a hop's link may.
func (all joints) sourceOf(s *incident.Step) *incident.Machine {
	for _, j := range all[s] {
		if s.Source == nil && j.Relation == link.Hop && j.Effect == s.ID {
			source := hostOf(j.other)
			return &source
		}
	}
	return s.Source
}

// opening leaves out the steps of each host where a checked hop leads to the first of them, so that no wrong clock puts it first.
func (e *extent) opening() *extent {
	began, entered := map[string]time.Time{}, map[string]bool{}
	for _, s := range e.dated() {
		began[s.Host] = cmp.Or(began[s.Host], s.Time)
	}
	for s, links := range jointsOf(e.incidents) {
		byHop := slices.ContainsFunc(links, func(j joint) bool { return j.Relation == link.Hop && j.Effect == s.ID })
		if byHop && s.Time.Sub(began[s.Host]) <= linking.DesktopDelay {
			entered[s.Host] = true
		}
	}
	if len(entered) == len(began) {
		return e
	}
	opening := *e
	opening.steps = slice.Filter(e.steps, func(s *incident.Step) bool { return !entered[s.Host] })
	return &opening
}

// moves gives the incidents' hops.
func (a *analysis) moves() (moves []*hosts.Move) {
	all := jointsOf(a.incidents)
	var crossings []*crossing
	byPair, arrived := map[[3]string]*crossing{}, map[[2]string]bool{}
	note := func(from, to incident.Machine, user string, s *incident.Step) {
		key := [3]string{from.Name, cmp.Or(hostKey(to), to.Name), strings.ToLower(user)}
		if byPair[key] == nil {
			byPair[key] = &crossing{from: from, to: to}
			crossings = append(crossings, byPair[key])
		}
		byPair[key].steps = append(byPair[key].steps, s)
	}
	for _, s := range a.dated() {
		from := all.sourceOf(s)
		if from == nil || !s.Is(event.Logon, event.ShareAccessed) {
			continue
		}
		// The network logon that is made for a desktop may bear only a name, where the desktop's has the address.
		if from.Address != "" || !a.hasAddressedSource(s) {
			note(*from, hostOf(s), s.Account.Name, s)
			arrived[[2]string{from.Name, s.Host}] = true
		}
	}
	for _, s := range a.dated() {
		for _, to := range s.Destinations {
			if !arrived[[2]string{s.Host, to.Name}] {
				note(hostOf(s), to, "", s)
			}
		}
	}
	for _, c := range crossings {
		m := c.move(all)
		a.withhold(&m.From, &m.To, &m.Account)
		moves = append(moves, m)
	}
	return moves
}

func (c *crossing) move(all joints) *hosts.Move {
	first, cited := c.steps[0], cite("", c.steps...)
	m := &hosts.Move{Arrived: first.Host == c.to.Name, OwnFindings: first.Findings, Hop: hosts.Hop{
		Time: first.Time, From: c.from.Name, FromCollected: c.from.Collected, Address: c.from.Address, To: c.to.Name,
		ToCollected: c.to.Collected, LogonType: logonTypeOf(first), Support: hosts.Weak,
		Note: hosts.Note{Findings: cited.Findings, Records: cited.Records},
	}}
	if m.Arrived {
		m.Account, m.Support = first.Account.String(), hosts.Moderate
	}
	for _, s := range c.steps {
		if slices.Index(logonTypes, logonTypeOf(s)) < slices.Index(logonTypes, m.LogonType) {
			m.LogonType = logonTypeOf(s)
		}
		if s.Action == event.CredentialsUsed {
			m.Account = cmp.Or(m.Account, s.Target.String())
		}
		for _, j := range all[s] {
			c.weigh(m, s, j)
		}
	}
	m.Text = grounds(m)
	return m
}

// weigh takes what one link says of a move: how surely it is joined to what followed on its target, and when it left its source.
func (c *crossing) weigh(m *hosts.Move, s *incident.Step, j joint) {
	across := j.Relation == link.Hop && (j.other.Host == c.from.Name || j.other.Host == c.to.Name)
	// A session's own shares and further logons say nothing of whose it was.
	onTarget := j.other.Host == c.to.Name && !slices.Contains(c.steps, j.other)
	if !across && !onTarget {
		return
	}
	if j.Basis == link.Recorded {
		m.Support = hosts.Strong
	} else if m.Support == hosts.Weak {
		m.Support = hosts.Moderate
	}
	m.Findings = slice.With(m.Findings, j.other.Findings...)
	aimedThere := slices.ContainsFunc(j.other.Destinations, func(to incident.Machine) bool { return to.Name == c.to.Name })
	isDeparture := across && j.Effect == s.ID && aimedThere
	if isDeparture && (m.Departure == "" || j.other.Time.Sub(m.Time).Abs() < m.Departed.Sub(m.Time).Abs()) {
		m.Departure, m.Departed = j.From, j.other.Time
	}
}

// grounds says why a move is taken for the intruder's.
func grounds(m *hosts.Move) string {
	switch {
	case !m.ToCollected:
		return "A step of the intruder's was aimed there. It was not collected, so what came of that is not known."
	case m.Support == hosts.Weak:
		return "A step of the intruder's was aimed there. Nothing in its logs is linked to that."
	case !m.Arrived:
		return "A step of the intruder's was aimed there, and is linked to what followed. The logon itself is not in the evidence."
	}
	text := "Only its account and time join this logon to the incident."
	if m.Support == hosts.Strong {
		text = "This logon shares an identifier, such as its session's, with other steps of the incident."
	}
	switch {
	case !m.FromCollected:
		return text + " Its source was not collected."
	case m.Departure == "":
		return text + " No record of the move was found on its source."
	}
	return text + " Its source logged the move too."
}

// logonTypes is in the order of how much each tells.
var logonTypes = []activity.LogonType{
	activity.RemoteDesktop, activity.SSH, activity.AdminShare, activity.DesktopClient, activity.Credentials, activity.Network,
}

func logonTypeOf(s *incident.Step) activity.LogonType {
	given, port, share := s.Get(event.LogonType), s.Get(event.DestinationPort), s.Get(event.Share)
	switch {
	case given == event.RemoteDesktop || given == event.Unlock:
		return activity.RemoteDesktop
	case given == event.SSH || port == "22" || slices.Contains([]string{"ssh", "scp"}, programs.Stem(s.Program())):
		return activity.SSH
	case query.IsAdminShare(share):
		return activity.AdminShare
	case s.Action == event.RemoteDesktopStarted || port == "3389" || programs.Stem(s.Program()) == "mstsc":
		return activity.DesktopClient
	case s.Action == event.CredentialsUsed:
		return activity.Credentials
	}
	return activity.Network
}
