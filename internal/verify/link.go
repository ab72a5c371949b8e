package verify

import (
	"context"
	"errors"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// checkLink re-reads both ends of a link. The store only adds the other uses of an id, which can part the two and never join them.
func (g *Gate) checkLink(ctx context.Context, c *claimCheck) error {
	if !slices.Contains(link.Relations(), c.Relation) || c.From == "" {
		c.fail(proof, finding.Unconfirmed, "linked needs from, the record of the cause, and a relation, one of %v", link.Relations())
		return nil
	}
	if c.Subject != "" || c.Time != "" {
		c.fail(proof, finding.Unconfirmed, "linked takes no subject or time; make another claim for those")
		return nil
	}
	ends, err := g.readEnds(ctx, c)
	if errors.Is(err, artifact.ErrNoRecord) {
		c.fail(citation, finding.Contradicted, "a record that it cites does not exist")
		return nil
	} else if err != nil {
		return err
	}
	c.record, c.host, c.at, c.timing = ends.To, ends.To.Host, ends.To.Time, artifact.TimingOf(ends.To)
	c.pass(citation)
	c.note(hash, finding.Pass, "the bytes that were read lead to the sealed SHA-256")
	g.checkFields(c)
	g.linking.Lock()
	defer g.linking.Unlock()
	if linking.NeedsHistory(c.Relation) && g.historyOf != c.host {
		g.UseHistory("", nil)
		history, err := query.Load(ctx, g.snapshot, g.coverage.SourcesFor(c.host), c.host, query.Actions, nil)
		if err != nil {
			return err
		}
		g.UseHistory(c.host, history)
	}
	ends.History = g.history
	found := linking.Check(c.Relation, ends)
	if found.Basis == "" {
		c.fail(proof, finding.Unconfirmed, "records %s and %s are not so linked; %s needs %s", c.From, c.Record, c.Relation, c.Relation.Needs())
		return nil
	}
	c.pass(proof)
	c.Established = endOf(c, ends.To)
	c.Established.Cause = endOf(c, ends.From)
	c.Established.Relation, c.Established.Basis = c.Relation, found.Basis
	c.Established.Subject = finding.Screen(found.Value)
	return nil
}

func (g *Gate) readEnds(ctx context.Context, c *claimCheck) (ends linking.Ends, err error) {
	if ends.To, err = g.Record(ctx, c.Record); err != nil {
		return ends, err
	}
	if ends.From, err = g.Record(ctx, c.From); err != nil || c.Via == "" {
		return ends, err
	}
	ends.Via, err = g.Record(ctx, c.Via)
	return ends, err
}

func endOf(c *claimCheck, r *record.Record) *finding.Established {
	e := c.OnRecord(r)
	if main, _ := artifact.EventOf(r); main.Record != nil && main.Timing == event.Exact && record.Plausible(r.Time) {
		e.Time = toSecond(r.Time)
	}
	return e
}

// Link checks one link, and gives it with its basis and statement if it holds.
func (g *Gate) Link(ctx context.Context, l finding.Link) (checked finding.Link, holds bool, err error) {
	claim := l.Claim()
	c, err := g.checkClaim(ctx, &claim, false)
	if err != nil || c.Verdict != finding.Supported {
		return finding.Link{}, false, err
	}
	l.Basis, l.Statement = c.Established.Basis, c.Established.Sentence()
	return l, true, nil
}

// UseHistory gives the gate what query.Load has made of a host's query.Actions, which spares it a second pass for the links that follow.
func (g *Gate) UseHistory(host string, history *query.History) {
	g.history, g.historyOf = history, host
}
