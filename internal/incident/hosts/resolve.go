package hosts

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query"
)

// bearer is a host that has, or had, a name.
type bearer struct {
	*machine
	former bool
	// until is when it gave the name up, if that was logged.
	until time.Time
}

// netBIOS is the form in which names are compared, in the capitals by which a machine that was not collected is shown.
func netBIOS(name string) string { return strings.ToUpper(query.ShortHost(name)) }

func (s *Survey) learnNames(traces []*trace) {
	s.names = map[string][]bearer{}
	add := func(name string, b bearer) {
		key := netBIOS(name)
		if i := slices.IndexFunc(s.names[key], func(known bearer) bool { return known.machine == b.machine }); i < 0 {
			s.names[key] = append(s.names[key], b)
		} else if !b.until.IsZero() && s.names[key][i].former {
			s.names[key][i].until = b.until
		}
	}
	for _, m := range s.hosts {
		if m.Loose {
			continue
		}
		add(m.name, bearer{machine: m})
		for _, c := range m.Collections {
			if c.Identity != nil && len(c.Identity.Names) > 0 {
				add(c.Identity.Names[0], bearer{machine: m})
			}
		}
		for _, alias := range m.Aliases {
			add(alias, bearer{machine: m, former: true})
		}
	}
	for _, t := range traces {
		switch m, last := s.host(t.Host), t.seen[len(t.seen)-1]; {
		case t.Type == activity.Renamed:
			add(t.Peer, bearer{m, true, t.last})
			m.renames = append(m.renames, Note{
				Text: fmt.Sprintf("It was named %s until %s.", t.Peer, words.Time(last.Time)), Records: []string{last.record()},
			})
		case t.Type == activity.Zone && t.last.After(m.zone.Time):
			m.zone, m.zoneName = last, t.Peer
			m.zone.Time = t.last
		}
	}
}

// named gives the one host that bore a name at a time. It is ambiguous if several did.
func (s *Survey) named(name string, at time.Time) (found *machine, ambiguous bool) {
	_, domain, _ := strings.Cut(strings.ToLower(name), ".")
	best := 0
	for _, b := range s.names[netBIOS(name)] {
		_, own, _ := strings.Cut(strings.ToLower(b.name), ".")
		if own, _, _ = strings.Cut(own, " ("); domain != "" && own != "" && domain != own && !b.Answers(name) {
			continue
		}
		claim := 2
		if b.former && at.Before(b.until) {
			claim = 3
		} else if b.former && (b.until.IsZero() || at.Sub(b.until) < day) {
			claim = 1
		} else if b.former {
			continue
		}
		if claim >= best {
			found, ambiguous, best = b.machine, claim == best, claim
		}
	}
	if ambiguous {
		return nil, true
	}
	return found, false
}

// stranger gives the machine that the case knows only by this name or address.
func (s *Survey) stranger(name string) *machine {
	if s.strangers[name] == nil {
		s.strangers[name] = &machine{name: name}
	}
	return s.strangers[name]
}

// target gives the machine that a record names as the place to go.
func (s *Survey) target(name string, at time.Time) *machine {
	if host, port, found := strings.Cut(name, ":"); found && !strings.Contains(port, ":") {
		name = host
	}
	if address := activity.Address(name); address != "" {
		return s.origin(address, "", at).machine
	}
	m, ambiguous := s.named(name, at)
	switch {
	case m != nil:
		return m
	case ambiguous:
		return s.stranger(netBIOS(name) + " (one of several)")
	case strings.Count(name, ".") > 0 && s.strangers[netBIOS(name)] == nil:
		return s.stranger(strings.ToLower(name))
	}
	return s.stranger(netBIOS(name))
}

// holders is who had an address, and when. A firm claim is a host's own, or was authenticated by its computer's account.
// A loose one is a name that a client gave.
type holders struct{ firm, loose []*holder }

type holder struct {
	*machine
	seen []sighting
}

func claim(list []*holder, m *machine, seen sighting) []*holder {
	i := slices.IndexFunc(list, func(h *holder) bool { return h.machine == m })
	if i < 0 {
		i, list = len(list), append(list, &holder{machine: m})
	}
	list[i].seen = append(list[i].seen, seen)
	return list
}

func (s *Survey) learnAddresses(traces []*trace) {
	s.addresses = map[string]*holders{}
	for _, t := range traces {
		if t.Address == "" || t.Type == activity.Ticket || t.Peer == "" && t.Type != activity.OwnAddress {
			continue
		}
		if s.addresses[t.Address] == nil {
			s.addresses[t.Address] = &holders{}
		}
		all, host := s.addresses[t.Address], s.host(t.Host)
		for _, seen := range t.seen {
			m, ambiguous := s.named(t.Peer, seen.Time)
			switch {
			case t.Type == activity.OwnAddress:
				m = host
			case t.Type == activity.PeerAddress && m == nil && !ambiguous:
				m = s.stranger(netBIOS(t.Peer))
			case t.Type != activity.PeerAddress && m != nil && m != host:
				all.loose = claim(all.loose, m, seen)
				continue
			case t.Type != activity.PeerAddress || m == nil:
				continue
			}
			if all.firm = claim(all.firm, m, seen); !slices.Contains(m.addresses, t.Address) {
				m.addresses = append(m.addresses, t.Address)
			}
		}
	}
	for _, all := range s.addresses {
		for _, h := range slices.Concat(all.firm, all.loose) {
			slices.SortStableFunc(h.seen, func(a, b sighting) int { return a.Time.Compare(b.Time) })
		}
	}
}

// placed is the machine behind an address.
type placed struct {
	*machine
	// by is a record that shows whose the address was, and doubt why that may be wrong.
	by    *sighting
	doubt string
	away  time.Duration
}

func (h *holder) nearest(at time.Time) placed {
	i, _ := slices.BinarySearchFunc(h.seen, at, func(s sighting, at time.Time) int { return s.Time.Compare(at) })
	if i == len(h.seen) || i > 0 && at.Sub(h.seen[i-1].Time) < h.seen[i].Time.Sub(at) {
		i--
	}
	return placed{machine: h.machine, by: &h.seen[i], away: at.Sub(h.seen[i].Time).Abs()}
}

// holderAt picks, of the machines that have had an address, the one that was seen with it much nearer in time than any other.
func holderAt(list []*holder, at time.Time) (best placed) {
	runnerUp := time.Duration(1<<63 - 1)
	for _, h := range list {
		if p := h.nearest(at); best.machine == nil {
			best = p
		} else if p.away < best.away {
			best, runnerUp = p, best.away
		} else {
			runnerUp = min(runnerUp, p.away)
		}
	}
	if len(list) > 1 && (best.away > day || best.away > runnerUp/4 || runnerUp < time.Hour) {
		return placed{}
	} else if len(list) > 1 {
		best.doubt = "Other machines have had that address too; this one was seen with it nearest in time."
	}
	return best
}

const nameIsGiven = "The source is known only by a name that a client gave, which can be forged."

// origin gives the machine that a logon came from.
func (s *Survey) origin(address, name string, at time.Time) placed {
	if address == "" {
		return placed{machine: s.target(name, at), doubt: nameIsGiven}
	}
	if all := s.addresses[address]; all != nil {
		firm, loose := holderAt(all.firm, at), holderAt(all.loose, at)
		if loose.machine != nil && loose.away < day && (firm.machine == nil || firm.machine != loose.machine && firm.away > day) {
			loose.doubt = nameIsGiven
			return loose
		}
		if firm.machine != nil {
			return firm
		}
	}
	return placed{machine: s.stranger(address)}
}
