package incident

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/dfa"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

func machineOf(place hosts.Place, address string) Machine {
	return Machine{finding.Screen(place.Name), address, place.Collected, place.Known}
}

// originOf gives the machine that a session came from, or nil.
func (v *visit) originOf(i *item) *Machine {
	if i.peer == "" && i.peerName == "" {
		return nil
	}
	m := machineOf(v.survey.Origin(i.peer, i.peerName, i.at), i.peer)
	if m.Name == v.name {
		return nil
	}
	if !m.Known && i.peer == "" {
		m.Name = finding.Screen(i.peerName)
	}
	return &m
}

// A source that was logging on this long before the intruder's session is one that others use too.
const inUse = 24 * time.Hour

// takeSource takes what else came from where a session did, and asks that host how it began.
func (v *visit) takeSource(i *item) {
	v.takeFront(i)
	origin := v.nodeOf(i).Source
	if origin == nil {
		return
	}
	source := sourceOf(i.peer, i.peerName)
	v.takeGuesses(i, source)
	if origin.Collected {
		n, user, via := v.nodeOf(i), i.user, v.survey.Origin(i.peer, i.peerName, i.at).Record
		v.ask(origin.Name, func(other *visit) { other.findDeparture(n, user, via) })
	}
	pair := linking.Thing{Name: source + i.user.Name}
	if v.followed[pair] || v.usedBefore(source, i) {
		return
	}
	v.followed[pair] = !origin.Collected
	if event.IsPublic(i.peer) {
		v.claimAddress(i)
		return
	}
	for _, other := range v.withPeer(source) {
		// Within the network, an address may be a gateway's or a colleague's, so the account must agree too.
		sameAccount := other.isSession() && other.user.Same(i.user) && (v.isBusy(other.session) || !origin.Known)
		// The account's owner may work on a host of the case, whose own logs say whose each other move was.
		anotherMove := origin.Collected && other.at.Sub(i.at).Abs() > arrivalDelay
		strangersLead := other.isAct && !origin.Known && v.isNotable(other)
		if sameAccount && !anotherMove || strangersLead {
			v.follow(link.Address, i, other)
		}
	}
}

// takeRequests takes the client's other requests of that day that a rule marks. Its plain ones may be anyone's behind a proxy.
// It also takes the logons from a public address that had made none before.
func (v *visit) takeRequests(i *item) {
	client := linking.Thing{Name: "requests of " + i.peer + " to " + v.name}
	if i.peer == "" || v.followed[client] {
		return
	}
	v.followed[client] = true
	for _, other := range v.withPeer(i.peer) {
		marked := other.action == event.WebRequest && v.isNotable(other) && other.at.Sub(i.at).Abs() <= inUse
		if marked || other.isSession() && event.IsPublic(i.peer) && !v.usedBefore(i.peer, i) {
			v.follow(link.Address, i, other)
		}
	}
}

// takeFront joins a Remote Desktop logon with the network logon that was made for it, which may bear only a workstation's name.
func (v *visit) takeFront(i *item) {
	for _, s := range v.history.Around(v.name, i.at, linking.DesktopDelay) {
		other := v.sessionItem(s)
		switch {
		case i.session.Type == event.RemoteDesktop && s.Type == event.NetworkLogon && s.SourceIP == "" && !v.areJoined(other, i) &&
			v.join(link.Address, other, i):
			v.condemn(v.nodeOf(other))
		case i.session.Type == event.NetworkLogon && i.peer == "" && s.Type == event.RemoteDesktop:
			v.follow(link.Address, i, other)
		}
	}
}

func (v *visit) usedBefore(source string, i *item) bool {
	return slices.ContainsFunc(v.withPeer(source), func(other *item) bool {
		someone := other.isSession() && (other.user.IsPerson() || other.session.Tool != "")
		return someone && i.at.Sub(other.at) > inUse && !v.isHostile(other)
	})
}

// claimAddress takes a step's remote address for the intruder's, here and on every other host.
func (v *visit) claimAddress(i *item) {
	if v.addresses[i.peer] != nil {
		return
	}
	v.addresses[i.peer] = v.nodeOf(i)
	v.unswept = append(v.unswept, i.peer)
	v.takeAddress(i.peer)
}

// takeAddress takes this host's dealings with one of the intruder's addresses. An installed program may call a site that the intruder
// also used, so what it sends there is taken only if it has another part in the incident.
func (v *visit) takeAddress(address string) {
	cause, seen := v.addresses[address], map[string]bool{}
	for _, i := range v.withPeer(address) {
		p := i.process
		involved := p != nil && (v.revision > 0 || v.processes[p] != nil) && v.isHostile(v.processItem(p))
		involved = involved || slices.ContainsFunc(between(v.injections[p], time.Time{}, i.at), v.isHostile)
		implant := p != nil && (programs.IsShell(p.Executable) || programs.IsInUserFolder(p.Executable) && !isDeliverer(p))
		gist := v.gistOf(i)
		if p != nil && gist != "" {
			gist += p.PID
		}
		bystander := i.outbound && !involved && !implant && !v.isNotable(i)
		joined := v.isJoinedTo(i, cause)
		if bystander || joined || gist != "" && seen[gist] {
			continue
		}
		seen[gist] = true
		l, holds := v.check(link.Address, cause.Records, i.records, "")
		if !holds {
			continue
		}
		v.keep(l, cause, v.nodeOf(i))
		if i.outbound {
			v.adopt(i)
		} else {
			v.condemn(v.nodeOf(i))
		}
	}
}

// sweepAddresses finds the other hosts that have dealt with the intruder's addresses, in one search of the store.
func (t *tracer) sweepAddresses() {
	if len(t.unswept) == 0 || t.err != nil || len(t.gate.Coverage().Hosts) < 2 {
		return
	}
	asked := map[[2]string]bool{}
	q, actions := casefile.Query{AnyOf: t.unswept}, []event.Action{event.Logon, event.Connection}
	t.err = query.Scan(t.ctx, t.gate.Snapshot(), t.gate.Coverage().Sources, q, actions, func(e event.Event) error {
		host, address := e.Record.Host, linking.Peer(e)
		if cause := t.addresses[address]; cause != nil && cause.Host != host && !asked[[2]string{host, address}] {
			asked[[2]string{host, address}] = true
			t.ask(host, func(v *visit) { v.takeAddress(address) })
		}
		return nil
	})
	t.unswept = nil
}

// The ports of SSH, RPC, SMB, Remote Desktop and WinRM, over which one host is worked from another.
var administrationPorts = []string{"22", "135", "139", "445", "3389", "5985", "5986"}

// effectsOfContact follows a connection, or the giving of credentials, to the other machine.
func (v *visit) effectsOfContact(a *item) {
	if a.action != event.Connection {
		v.aim(a, cmp.Or(a.peerName, a.peer))
		return
	}
	place := v.survey.Origin(a.peer, "", a.at)
	switch {
	case slices.Contains(administrationPorts, a.port) && !event.IsPublic(a.peer):
		v.aim(a, a.peer)
	case !event.IsPublic(a.peer) && (place.Known || isDomainService(a.port) || v.isSharedService(a)):
		v.nodeOf(a).Internal = true
	default:
		v.claimAddress(a)
	}
}

// isSharedService reports whether the host's other programs use an address within the network too, as they do a proxy.
func (v *visit) isSharedService(a *item) bool {
	others := map[string]bool{}
	for _, other := range v.withPeer(a.peer) {
		p := other.process
		if other.outbound && other.port == a.port && p != nil && programs.IsInstalled(p.Executable) && !programs.IsTool(p.Executable) {
			others[p.Name()] = true
		}
	}
	return len(others) > 1
}

var hostInCommand = dfa.MustCompile(`(?i)(?:(?:^|[\s"'=])\\\\|/node:"?|-computername\s+["']?|` +
	`\s/s\s+"?|/v:|-r:(?:https?://)?|\b(?:ssh|scp)\s+(?:-\S+\s+)*\S+@)([a-z0-9][\w.-]+)`)

// storedToRunLater matches the command that reg, schtasks or sc is told to store. A host that it names has not been addressed yet.
var storedToRunLater = regexp.MustCompile(`(?i)(\b(?:reg|schtasks|sc)(?:\.exe)?"?\s.*?)\s(?:/d|/tr|binpath=)\s*"[^"]*"`)

// hostsNamedIn lists the other machines at which a command of the system's own tools is aimed.
func hostsNamedIn(command string) (found []string) {
	program := programs.Stem(winpath.Program(command))
	takesHost := slices.Contains([]string{"schtasks", "tasklist", "taskkill", "systeminfo", "gpresult"}, program)
	command = storedToRunLater.ReplaceAllString(command[:min(len(command), maxField)], "$1")
	for _, match := range hostInCommand.FindAllStringSubmatch(command, maxCandidates) {
		isSwitch := strings.HasPrefix(strings.ToLower(strings.TrimSpace(match[0])), "/s")
		if name := strings.ToLower(match[1]); (takesHost || !isSwitch) && name != "tsclient" && !programs.IsCode(name) {
			found = slice.With(found, match[1])
		}
	}
	return found
}

// aim notes that a step was aimed at another machine and, if that is a host of the case, asks it what arrived.
func (v *visit) aim(i *item, name string) {
	_, err := netip.ParseAddr(name)
	address := ""
	if err == nil {
		address = name
	}
	place := v.survey.Target(name, i.at)
	if name == "" || strings.EqualFold(name, "localhost") || err == nil && !event.IsRemote(name) || query.SameHost(place.Name, v.name) {
		return
	}
	n := v.nodeOf(i)
	n.Destinations = slice.With(n.Destinations, machineOf(place, address))
	if place.Collected {
		d := departure{n, i.at, cmp.Or(i.changed, n.Account), strings.ToLower(i.command), v.survey.Origin(address, name, i.at).Record}
		v.ask(place.Name, func(other *visit) { other.findArrival(d) })
	}
}

// A logon follows the connection or the credentials that it came of within this time, by clocks that agree.
const arrivalDelay = 2 * time.Minute

// departure is a step that was aimed at another host.
type departure struct {
	cause   *node
	at      time.Time
	user    account.Account
	command string
	// via shows whose the address was that it was aimed at.
	via string
}

// findArrival takes the sessions that a step on another host opened here, and the program that it started.
func (v *visit) findArrival(d departure) {
	take := func(l finding.Link, i *item) {
		v.keep(l, d.cause, v.nodeOf(i))
		v.condemn(v.nodeOf(i))
	}
	for _, s := range v.history.Around(v.name, d.at, arrivalDelay) {
		i, via := v.sessionItem(s), d.via
		if !v.isBusy(s) || v.isJoinedTo(i, d.cause) {
			continue
		}
		if i.peer != "" {
			via = v.survey.Origin(i.peer, i.peerName, i.at).Record
		}
		l, holds := v.check(link.Hop, d.cause.Records, i.records, via)
		// The host's own user is on the servers all day, so time alone is not enough.
		if holds && (l.Basis == link.Recorded || strings.EqualFold(d.user.Name, s.User.Name)) {
			take(l, i)
		}
	}
	for _, word := range strings.FieldsFunc(d.command, func(r rune) bool { return strings.ContainsRune(` "\/`, r) }) {
		for _, p := range latest(v.running[word], maxCandidates) {
			if l, holds := v.check(link.Hop, d.cause.Records, p.Records, d.via); holds {
				take(l, v.processItem(p))
			}
		}
	}
}

// joinArrivals takes the leads that came from a host while the intruder was at work there, such as what a controller logs of their
// guessing. The ordinary work of that host makes no leads.
func (t *tracer) joinArrivals() {
	atWork := map[string][]*node{}
	for _, n := range t.hostile() {
		if !n.Time.IsZero() {
			atWork[n.Host] = append(atWork[n.Host], n)
		}
	}
	for _, n := range t.all {
		if n.hostile || n.Source == nil || !n.Source.Collected || n.Time.IsZero() {
			continue
		}
		steps := atWork[n.Source.Name]
		steps = steps[:sort.Search(len(steps), func(i int) bool { return steps[i].Time.Sub(n.Time) > query.LogDelay })]
		via := t.survey.Origin(n.Source.Address, n.Source.Name, n.Time).Record
		for _, cause := range latest(steps, maxCandidates) {
			if n.Time.Sub(cause.Time) > arrivalDelay || n.Action == event.Logon && n.Outcome == event.Success && !cause.Account.Same(n.Account) {
				continue
			}
			if l, holds := t.check(link.Hop, cause.Records, n.Records, via); holds {
				t.ask(n.Host, func(v *visit) {
					v.keep(l, cause, n)
					v.condemn(n)
				})
				break
			}
		}
	}
}

// findDeparture seeks what, on this host, opened one of the intruder's sessions on another.
func (v *visit) findDeparture(effect *node, user account.Account, via string) {
	var own, others []*item
	port := effect.Get(event.SourcePort)
	for _, a := range between(v.acts, effect.Time.Add(-linking.WidestSkew), effect.Time.Add(linking.WidestSkew)) {
		byPort := a.action == event.Connection && port != "" && a.ownPort == port
		byName := a.action == event.CredentialsUsed && query.SameHost(a.peerName, effect.Host) && strings.EqualFold(a.changed.Name, user.Name)
		if v.isHostile(a) && (byPort || byName) {
			own = append(own, a)
		} else if (byPort || byName) && a.at.Sub(effect.Time).Abs() <= arrivalDelay {
			others = append(others, a)
		}
	}
	for _, a := range slices.Concat(nearest(own, effect.Time), nearest(others, effect.Time)) {
		if l, holds := v.check(link.Hop, a.records, effect.Records, via); holds {
			v.keep(l, v.nodeOf(a), effect)
			v.adopt(a)
			return
		}
	}
	// With no record of the move itself, the intruder's last step here under that account.
	earlier := slice.Filter(v.all, func(n *node) bool {
		return n.hostile && n.Host == v.name && !n.Time.IsZero() && n.Time.Sub(effect.Time) <= linking.ClockSkew
	})
	slices.SortStableFunc(earlier, func(a, b *node) int { return a.Time.Compare(b.Time) })
	byAccount := slice.Filter(earlier, func(n *node) bool { return strings.EqualFold(n.Account.Name, user.Name) })
	for _, n := range latest(byAccount, maxCandidates) {
		if l, holds := v.check(link.Hop, n.Records, effect.Records, via); holds {
			v.keep(l, n, effect)
			return
		}
	}
	// Where they were at work here, they may have taken the account from its owner's session.
	if len(earlier) == 0 {
		v.takeSteppingStone(effect, user, via)
	}
}

// takeSteppingStone takes the one desktop that an account had open here when it went on, if that was itself opened from elsewhere.
func (v *visit) takeSteppingStone(effect *node, user account.Account, via string) {
	open := linking.Candidates(v.history, v.name, effect.Time, event.Logon, user)
	if !user.IsPerson() || len(open) != 1 || !isRemote(open[0]) {
		return
	}
	i := v.sessionItem(open[0])
	if l, holds := v.check(link.Hop, i.records, effect.Records, via); holds {
		v.keep(l, v.nodeOf(i), effect)
		v.adopt(i)
	}
}

func nearest(items []*item, at time.Time) []*item {
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(a.at.Sub(at).Abs(), b.at.Sub(at).Abs()) })
	return items[:min(len(items), maxCandidates)]
}

// followDepartures takes the desktops and administrative shares that a session's account opened on other hosts while it lasted.
// This host need not have logged them.
func (v *visit) followDepartures(i *item, end time.Time) {
	if !i.session.IsDesktop() {
		return
	}
	n, user := v.nodeOf(i), i.user
	for _, d := range v.survey.Departures(v.name, user.Name) {
		if d.Time.Before(i.at) || !end.IsZero() && d.Time.After(end) {
			continue
		}
		open := linking.Candidates(v.history, v.name, d.Time, event.Logon, user)
		ownerIsHere := slices.ContainsFunc(open, func(s *query.Session) bool { return !v.isHostile(v.sessionItem(s)) })
		if slices.Contains(open, i.session) && !ownerIsHere {
			v.ask(d.To, func(other *visit) { other.findArrival(departure{cause: n, at: d.Time, user: user}) })
		}
	}
}
