package hosts

import (
	"slices"
	"strings"
	"time"
)

// Place is the machine behind a name or an address.
type Place struct {
	Name      string
	Collected bool
	// Known is set for one of the network's own computers: a host of the case, or one whose account was seen.
	Known bool
	// Record, if set, shows whose the address was.
	Record string
}

func placeOf(m *machine) Place {
	return Place{Name: m.name, Collected: m.collected(), Known: m.collected() || len(m.addresses) > 0}
}

// Origin gives the machine that a logon or connection came from, by its address or else the name that it gave.
func (s *Survey) Origin(address, name string, at time.Time) Place {
	found := s.origin(address, name, at)
	place := placeOf(found.machine)
	if found.by != nil {
		place.Record = found.by.record()
	}
	return place
}

// Target gives the machine that a record names, or addresses, as the place to go.
func (s *Survey) Target(name string, at time.Time) Place { return placeOf(s.target(name, at)) }

// Knows reports whether a DNS name is one of the network's own: a host's, or within the domain of one.
func (s *Survey) Knows(name string) bool {
	return len(s.names[netBIOS(name)]) > 0 || slices.ContainsFunc(s.hosts, func(m *machine) bool {
		_, domain, _ := strings.Cut(strings.ToLower(m.name), ".")
		return domain != "" && strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(name), "."), "."+domain)
	})
}

// Departure is a desktop or administrative share that was opened on a host of the case from another.
type Departure struct {
	To   string
	Time time.Time
}

// Departures lists those that an account made from a host, as their targets logged them.
func (s *Survey) Departures(host, user string) (departures []Departure) {
	for _, e := range s.host(host).outbound {
		for _, l := range e.logons {
			if isByHand(e.logonType) && e.user == strings.ToLower(user) && l.logger == e.to {
				departures = append(departures, Departure{e.to.name, l.Time})
			}
		}
	}
	return departures
}
