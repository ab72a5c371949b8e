package hosts

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
)

const day = 24 * time.Hour

// pair is a logon pair: an account that goes from one machine to another.
type pair struct {
	from, to *machine
	user     string
}

type edgeKey struct {
	pair
	logonType activity.LogonType
}

// edge is a logon pair's records of one logon type.
type edge struct {
	edgeKey
	account string
	count   float64
	last    time.Time
	logons  []logon // in order of time
}

// logon is one record of an edge, with the host that logged it.
type logon struct {
	sighting
	logger *machine
}

// isByHand reports whether a logon type gives control of the target, and is not one that Windows uses by itself.
func isByHand(t activity.LogonType) bool {
	return t == activity.AdminShare || t == activity.RemoteDesktop || t == activity.SSH || t == activity.DesktopClient
}

// pairOf gives the ends of a trace's record. They are one machine if it is of no logon from another.
func (s *Survey) pairOf(t *trace, at time.Time) pair {
	host := s.host(t.Host)
	p := pair{host, host, activity.User(t.Account)}
	switch t.Type {
	case activity.Network, activity.RemoteDesktop, activity.SSH, activity.AdminShare:
		p.from = s.origin(t.Address, t.Peer, at).machine
	case activity.Ticket:
		p.from, p.to = s.origin(t.Address, t.Peer, at).machine, s.target(t.Peer, at)
	case activity.Credentials, activity.DesktopClient:
		p.to = s.target(t.Peer, at)
	}
	return p
}

// connect builds the logon graph.
func (s *Survey) connect(traces []*trace) {
	edges := map[edgeKey]*edge{}
	for _, t := range traces {
		for i, seen := range t.seen {
			key := edgeKey{s.pairOf(t, seen.Time), t.Type}
			if key.from == key.to {
				continue
			}
			if edges[key] == nil {
				edges[key] = &edge{edgeKey: key, account: t.Account}
				s.edges, key.from.outbound = append(s.edges, edges[key]), append(key.from.outbound, edges[key])
			}
			e, last := edges[key], seen.Time
			e.logons = append(e.logons, logon{seen, s.host(t.Host)})
			e.count += float64(t.count) / float64(len(t.seen))
			if i == len(t.seen)-1 {
				last = t.last
			}
			if last.After(e.last) {
				e.last = last
			}
		}
	}
	for _, e := range s.edges {
		slices.SortStableFunc(e.logons, func(a, b logon) int { return a.Time.Compare(b.Time) })
	}
}

// graph lists the edges: the intruder's first, then those by hand, each the least used first.
func (s *Survey) graph(path []Hop) []Logon {
	keyOf := func(from, to, account string) [3]string {
		return [3]string{strings.ToLower(from), strings.ToLower(to), activity.User(account)}
	}
	hops := map[[3]string]int{}
	for _, h := range path {
		hops[keyOf(h.From, h.To, h.Account)] = h.Number
	}
	logons := make([]Logon, len(s.edges))
	for i, e := range s.edges {
		logons[i] = Logon{
			From: e.from.name, To: e.to.name, Account: e.account, LogonType: e.logonType, Count: int64(math.Round(e.count)),
			First: e.logons[0].Time, Last: e.last, Record: e.logons[0].record(), Hop: hops[keyOf(e.from.name, e.to.name, e.account)],
			Assumed: e.to.assumed(),
		}
	}
	tier := func(l Logon) int {
		if isByHand(l.LogonType) {
			return cmp.Or(l.Hop, len(path)+1)
		}
		return cmp.Or(l.Hop, len(path)+2)
	}
	slices.SortStableFunc(logons, func(a, b Logon) int {
		return cmp.Or(tier(a)-tier(b), cmp.Compare(a.Count, b.Count), a.First.Compare(b.First))
	})
	return logons
}
