package hosts

import (
	"cmp"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
)

const day = 24 * time.Hour

// route is an account's way from one machine to another.
type route struct {
	from, to *machine
	user     string
}

// edge is a route's logons of one way.
type edge struct {
	route
	way     activity.LogonType
	account string
	count   float64
	last    time.Time
	logons  []*logon // in order of time
}

// logon is one record of an edge.
type logon struct {
	*edge
	sighting
	// logger is the host whose record it is, and so whose clock gave its time.
	logger  *machine
	address string
	origin  placed
}

// byHand reports whether the way gives control of the target, and is not one that Windows takes by itself.
func (e *edge) byHand() bool {
	return e.way == activity.AdminShare || e.isSession()
}

func (e *edge) isSession() bool {
	return e.way == activity.RemoteDesktop || e.way == activity.SSH || e.way == activity.DesktopClient
}

func (m *machine) noteUser(user string, at time.Time) {
	if m.users == nil {
		m.users = map[string]time.Time{}
	}
	if first, known := m.users[user]; !known || at.Before(first) {
		m.users[user] = at
	}
}

// connect builds the logon graph.
func (s *Survey) connect(traces []*trace) {
	s.routes = map[route][]*edge{}
	for _, t := range traces {
		host, user := s.host(t.Host), activity.User(t.Account)
		for i, seen := range t.seen {
			l := &logon{sighting: seen, logger: host}
			r := route{host, host, user}
			switch t.Type {
			case activity.Network, activity.RemoteDesktop, activity.SSH, activity.AdminShare, activity.Ticket:
				l.address, l.origin = t.Address, s.origin(t.Address, t.Peer, seen.Time)
				if r.from = l.origin.machine; t.Type == activity.Ticket {
					r.to = s.target(t.Peer, seen.Time)
				}
			case activity.Credentials, activity.DesktopClient:
				r.to = s.target(t.Peer, seen.Time)
			case activity.Console:
				host.noteUser(user, time.Time{})
			}
			if r.from == r.to {
				continue
			}
			l.edge = s.edge(r, t)
			l.logons, l.count, r.to.inbound = append(l.logons, l), l.count+float64(t.count)/float64(len(t.seen)), append(r.to.inbound, l)
			last := seen.Time
			if r.from.noteUser(user, last); i == len(t.seen)-1 {
				last = t.last
			}
			if last.After(l.last) {
				l.last = last
			}
		}
	}
	earliest := func(a, b *logon) int { return a.Time.Compare(b.Time) }
	clients := map[*machine][]*machine{}
	for _, e := range s.edges {
		slices.SortStableFunc(e.logons, earliest)
		if e.way == activity.Ticket {
			e.logons[0].logger.server = true
		}
		if known := clients[e.to]; !e.byHand() && len(known) < serverClients && !slices.Contains(known, e.from) {
			clients[e.to] = append(known, e.from)
			e.to.server = e.to.server || len(known)+1 == serverClients
		}
	}
	for _, m := range s.hosts {
		slices.SortStableFunc(m.inbound, earliest)
	}
}

// serverClients is how many machines must log on to a host over the network for it to count as a server.
const serverClients = 3

func (s *Survey) edge(r route, t *trace) *edge {
	for _, e := range s.routes[r] {
		if e.way == t.Type {
			return e
		}
	}
	e := &edge{route: r, way: t.Type, account: t.Account}
	r.from.outbound = append(r.from.outbound, e)
	s.edges, s.routes[r] = append(s.edges, e), append(s.routes[r], e)
	return e
}

// graph lists the edges: the intruder's first, then those by hand, each the least used first.
func (s *Survey) graph(t *trail) []Logon {
	edges := slices.Clone(s.edges)
	hopOf := func(e *edge) int {
		if h := t.hops[e.route]; h != nil {
			return h.number
		}
		return 0
	}
	tier := func(e *edge) int {
		if hopOf(e) > 0 {
			return hopOf(e)
		} else if e.byHand() {
			return len(t.hops) + 1
		}
		return len(t.hops) + 2
	}
	slices.SortStableFunc(edges, func(a, b *edge) int {
		return cmp.Or(tier(a)-tier(b), cmp.Compare(int64(a.count+0.5), int64(b.count+0.5)), a.logons[0].Time.Compare(b.logons[0].Time))
	})
	logons := make([]Logon, len(edges))
	for i, e := range edges {
		logons[i] = Logon{
			e.from.name, e.to.name, e.account, e.way, int64(e.count + 0.5), e.logons[0].Time, e.last, e.logons[0].record(), hopOf(e),
		}
	}
	return logons
}
