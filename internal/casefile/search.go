package casefile

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/meanwhile"
)

// Query selects stored records. What it finds are leads: a claim is checked against the evidence.
type Query struct {
	// Host is a host's own name; see Coverage.Host. Empty means every host.
	Host string
	// Kinds, if set, limits the kinds of record.
	Kinds []string
	// From and To, if set, bound the time, inclusively. Records without a time then do not match.
	From, To time.Time
	// Near, if set, wants a time that is no farther than Within from one of these, which are in order.
	Near   []time.Time
	Within time.Duration
	// AnyOf, if set, wants one of these texts in some field's value, in any letter case.
	AnyOf []string
	// OrFields, if set, also accepts a record in which one of these fields has exactly this text, which is ASCII that JSON need not escape.
	// A Bare one also matches a number that is not the last field.
	OrFields []record.Field
	// Most, if set, stops the search for a text once about this many records have held it.
	Most int
	// Sources, if set, limits the sources that are looked at.
	Sources func(*Source) bool
	// Where, if set, must also accept a record. It is called from several goroutines, also during a visit.
	Where func(*record.Record) bool
}

// Admits reports whether a record has the host, kind and time that q wants.
func (q Query) Admits(r *record.Record) bool {
	return q.wantsHost(r.Host) && q.wantsKind(r.Kind) && q.inPeriod(r.Time, record.Plausible(r.Time))
}

func (q Query) wantsHost(host string) bool { return q.Host == "" || host == q.Host }

func (q Query) wantsKind(kind string) bool { return q.Kinds == nil || slices.Contains(q.Kinds, kind) }

func (q Query) hasPeriod() bool { return !q.From.IsZero() || !q.To.IsZero() || len(q.Near) > 0 }

func (q Query) inPeriod(at time.Time, dated bool) bool {
	return !q.hasPeriod() || dated && q.overlaps(at, at)
}

// overlaps reports whether q wants any time from first to last.
func (q Query) overlaps(first, last time.Time) bool {
	if last.Before(q.From) || !q.To.IsZero() && first.After(q.To) {
		return false
	}
	if len(q.Near) == 0 {
		return true
	}
	next, _ := slices.BinarySearchFunc(q.Near, first.Add(-q.Within), time.Time.Compare)
	return next < len(q.Near) && !q.Near[next].After(last.Add(q.Within))
}

// Covers reports whether a source has records of the host and kind that q wants.
func (q Query) Covers(s *Source) bool {
	if q.Sources != nil && !q.Sources(s) {
		return false
	}
	spans := s.SpansFor(q.Host)
	for i := range spans {
		span := &spans[i]
		if q.wantsHost(span.Host) && q.overlaps(span.First, span.Last) && q.wantsKind(span.Kind) {
			return true
		}
	}
	return s.Recovered > 0 && s.mayHold(q)
}

// mayHold judges by the source alone, since spans leave out recovered records.
func (s *Source) mayHold(q Query) bool {
	parser := artifact.Named(s.Artifact)
	return (q.Host == "" || q.Host == s.Host || !s.Volume) && (q.Kinds == nil || parser != nil &&
		slices.ContainsFunc(parser.Kinds, func(kind *artifact.Kind) bool { return slices.Contains(q.Kinds, kind.Name) }))
}

// undated sorts records without a time last.
var undated = time.Unix(1<<60, 0)

func when(r *record.Record) time.Time {
	if record.Plausible(r.Time) {
		return r.Time
	}
	return undated
}

func byTime(a, b *record.Record) int { return when(a).Compare(when(b)) }

// The size of a round of blocks is fixed, so that what Most lets through does not depend on the machine.
const roundSize = 16

var errEnough = errors.New("no later block is wanted")

// scanBlocks visits what take makes of matching records, block by block from the earliest, for as long as wanted says so of a
// block's first time.
func scanBlocks[T any](ctx context.Context, s Snapshot, sources []*Source, q *search, wanted func(int64) bool,
	take func(*record.Record) (T, bool), visit func(T) error) error {
	refs, err := s.blocksFor(sources, q.Query)
	if err != nil {
		return err
	}
	var rounds []func() ([]match[T], error)
	for round := range slices.Chunk(refs, roundSize) {
		rounds = append(rounds, func() ([]match[T], error) {
			if !wanted(round[0].first) {
				return nil, errEnough
			}
			return matchesInRound(ctx, s, round, q, take)
		})
	}
	each := meanwhile.Ahead(rounds)
	if q.Most > 0 || q.earliest > 0 { // each round then depends on the last
		each = meanwhile.InTurn(rounds)
	}
	for found, err := range each {
		if errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
		for _, m := range found {
			if m.lead != nil {
				m.lead.matches++
			}
			if err := visit(m.taken); err != nil {
				return err
			}
		}
		if q.Most > 0 && len(q.needles) > 0 {
			q.needles = slices.DeleteFunc(q.needles, func(n *sought) bool { return n.matches > q.Most })
			if len(q.needles) == 0 {
				break
			}
		}
	}
	return nil
}

func matchesInRound[T any](ctx context.Context, s Snapshot, round []blockRef, q *search,
	take func(*record.Record) (T, bool)) ([]match[T], error) {
	found := make([][]match[T], len(round))
	err := s.useBlocks(ctx, round, wish{q.Host, q.needles, q.fieldNeedles}, func(i int, b *blockReader) (err error) {
		found[i], err = matchesIn(b, q, take)
		return err
	})
	return slices.Concat(found...), err
}

// Scan visits every matching record of sources, in an order that is fixed but only roughly that of time.
// Not for use inside a commit.
func (s Snapshot) Scan(ctx context.Context, sources []*Source, q Query, visit func(*record.Record) error) error {
	return ScanAs(ctx, s, sources, q, asItIs, visit)
}

func asItIs(r *record.Record) (*record.Record, bool) { return r, true }

// ScanAs is Scan for what take makes of each record, and only for those that it wants. take is called from several goroutines, before
// the record's fields are decoded, so that one that is not wanted costs little.
func ScanAs[T any](ctx context.Context, s Snapshot, sources []*Source, q Query, take func(*record.Record) (T, bool),
	visit func(T) error) error {
	return scanBlocks(ctx, s, sources, newSearch(q), func(int64) bool { return true }, take, visit)
}

// Search gives the earliest matching records, those without a time last, and tells whether there are more.
func (s Snapshot) Search(ctx context.Context, sources []*Source, q Query, limit int) (found []*record.Record, more bool, err error) {
	if limit < 1 {
		return nil, false, errors.New("the limit must be at least 1")
	}
	search := newSearch(q)
	search.earliest = min(limit, math.MaxInt-1) + 1
	trim := func() {
		slices.SortStableFunc(found, byTime)
		if len(found) > limit {
			found, more = found[:limit], true
			search.cutoff = when(found[limit-1])
		}
	}
	err = scanBlocks(ctx, s, sources, search, func(first int64) bool {
		if len(found) > limit {
			trim()
		}
		return !more || first <= search.cutoff.Unix()
	}, asItIs, func(r *record.Record) error {
		found = append(found, r)
		return nil
	})
	trim()
	return found, more, err
}
