package hosts

import (
	"fmt"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// Intrusion is what a case's incidents and leads say of its hosts.
type Intrusion struct {
	Moves []*Move
	// States lacks the hosts on which nothing was found, and Onsets those that the intruder is not shown to have been on.
	States map[string]State
	Onsets map[string]Onset
	Signs  []*Sign
}

// Move is a hop that has yet to be put in order.
type Move struct {
	Hop
	// Arrived is set if its target logged it. Departure is then the source's own record of it, if any, and Departed the time of that.
	Arrived   bool
	Departure string
	Departed  time.Time
	// OwnFindings are those of its first step, where the hop also cites those of the steps that are linked to it.
	OwnFindings []string
}

// Onset is the intruder's first action on a host, or else their first logon.
type Onset struct {
	Time time.Time
	Note
}

// Sign is an incident's finding, or a severe lead.
type Sign struct {
	ID, Host, Severity string
	// Time is zero if its records do not tell when it happened.
	Time       time.Time
	TookEffect bool
	// Values holds its indicators.
	Values []string
}

// Draw lays an intrusion over the survey.
func (s *Survey) Draw(in Intrusion) *Picture {
	path := pathOf(in)
	p := &Picture{Path: s.hops(path), First: s.first(path, in.Signs), Limits: s.limits()}
	p.Logons, p.Rare, p.Ranked = s.graph(p.Path), s.stock.count(s.hosts, in), s.rank(p, in)
	p.LogonsTotal, p.RareTotal = len(p.Logons), len(p.Rare)
	return p
}

func (s *Survey) limits() (limits []string) {
	var blind []string
	for _, m := range s.hosts {
		if n := s.dropped[m.name]; n > 0 {
			limits = append(limits, fmt.Sprintf("%s has more logon pairs or items than a summary holds, so %s were left out.", m.name,
				words.Count(n, "record")))
		}
		if !m.Loose && !slices.ContainsFunc(m.Spans, casefile.Span.LogsEveryLogon) {
			blind = append(blind, m.name)
		}
	}
	if len(blind) > 0 {
		limits = append(limits, "The evidence holds no log of the logons to "+words.List(blind, 10)+", so a hop there may not show.")
	}
	return limits
}
