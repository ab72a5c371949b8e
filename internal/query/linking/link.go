// Package linking says when two records are joined, and how surely. The gate checks a linked claim with it.
package linking

import (
	"math"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/query"
)

// Proof is what joins two records. The zero value says that nothing does.
type Proof struct {
	Basis link.Basis
	// Value is the process, session, file, account or address that they share.
	Value string
}

func recorded(value string) Proof       { return Proof{link.Recorded, value} }
func circumstantial(value string) Proof { return Proof{link.Circumstantial, value} }

// Ends is the two records of a link.
type Ends struct {
	From, To *record.Record
	// Via, if set, shows whose an address was.
	Via *record.Record
	// History holds the processes and sessions of To's host. It tells one use of an id from another.
	History *query.History
}

// pair is one event of each end.
type pair struct {
	from, to event.Event
	Ends
}

// delay is the time from the cause to the effect.
func (p pair) delay() time.Duration { return p.To.Time.Sub(p.From.Time) }

func (p pair) dated() bool { return !p.from.Time().IsZero() && !p.to.Time().IsZero() }

// follows reports whether the effect comes after the cause, and at most so long after it.
func (p pair) follows(within time.Duration) bool {
	return p.dated() && p.delay() >= -query.LogDelay && p.delay() <= within
}

const forever = time.Duration(math.MaxInt64)

var tests = map[link.Relation]func(pair) Proof{
	link.Parent:      parent,
	link.Process:     process,
	link.Session:     session,
	link.SoleSession: soleSession,
	link.Dropped:     dropped,
	link.Launched:    launched,
	link.Injected:    injected,
	link.Named:       named,
	link.Same:        same,
	link.Address:     address,
	link.Guessed:     guessed,
	link.Account:     madeAccount,
	link.Request:     request,
	link.Hop:         hop,
	link.RemoteTool:  remoteTool,
}

// NeedsHistory reports whether checking a relation takes the host's processes and sessions.
func NeedsHistory(r link.Relation) bool {
	return !slices.Contains([]link.Relation{link.Dropped, link.Launched, link.Same, link.Account, link.Request, link.Hop}, r)
}

// Check gives the best proof that two records are so related.
func Check(relation link.Relation, ends Ends) (best Proof) {
	holds, known := tests[relation]
	acrossHosts := relation == link.Address || relation == link.Hop
	// A process that started before the log began may be named by only the one record.
	alone := ends.From.ID() == ends.To.ID() && relation != link.Parent && relation != link.Process
	if !known || alone || !acrossHosts && ends.From.Host != ends.To.Host {
		return Proof{}
	}
	for _, from := range artifact.Events(ends.From) {
		for _, to := range artifact.Events(ends.To) {
			if proof := holds(pair{from, to, ends}); proof.Basis == link.Recorded {
				return proof
			} else if proof.Basis != "" {
				best = proof
			}
		}
	}
	return best
}
