package triage

import (
	"context"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// A commit costs several syncs, so blocks and sources are written in groups.
const (
	commitBytes    = 16 << 20
	commitInterval = 2 * time.Second
)

// shelver stores pieces as they come.
type shelver struct {
	*run
	pending []piece
	bytes   int
	last    time.Time
}

func (r *run) newShelver() *shelver { return &shelver{run: r, last: time.Now()} }

func (s *shelver) add(p piece) error {
	if p.Block != nil {
		s.bytes += len(p.Block.Body)
	} else if p.Matches != nil {
		s.bytes += len(p.Matches.Packed)
	}
	if s.pending = append(s.pending, p); s.bytes < commitBytes && time.Since(s.last) < commitInterval {
		return nil
	}
	return s.commit()
}

func (s *shelver) commit() error {
	if len(s.pending) == 0 {
		return nil
	}
	_, err := s.c.Commit(s.record.Call, func(tx *casefile.Tx) error {
		scanned := casefile.Scanned{}
		for _, p := range s.pending {
			switch {
			case p.Block != nil:
				tx.PutBlock(p.Source, p.Number, *p.Block)
			case p.Matches != nil:
				tx.PutMatches(s.scanner, p.Matches)
			case p.Parsed != nil:
				tx.PutSource(p.Parsed)
			}
			if p.Done {
				scanned[p.Source] = p.Hosts
			}
		}
		if logShards(tx, s.pending); len(scanned) > 0 {
			tx.PutScan(s.scanner, scanned)
		}
		return nil
	})
	s.pending, s.bytes, s.last = nil, 0, time.Now()
	return err
}

// parsedIn gives the ids of a snapshot's sources.
func parsedIn(snapshot casefile.Snapshot) (map[string]bool, error) {
	sources, err := snapshot.Sources()
	ids := map[string]bool{}
	for _, s := range sources {
		ids[s.ID] = true
	}
	return ids, err
}

// unparsed leaves out the sources that the case already has.
func (r *run) unparsed(given []*source.Source) ([]*source.Source, error) {
	snapshot, err := r.c.Snapshot()
	if err != nil {
		return nil, err
	}
	stored, err := parsedIn(snapshot)
	return slice.Filter(given, func(s *source.Source) bool { return !stored[s.ID] }), err
}

// parse reads each new source once, for the store and the rules together. fleet may be nil.
func (r *run) parse(ctx context.Context, given []*source.Source, fleet Fleet) error {
	sources, err := r.unparsed(given)
	if err != nil || len(sources) == 0 {
		return err
	}
	r.parsed += len(sources)
	shelf := r.newShelver()
	if fleet != nil {
		err = r.parseOnFleet(ctx, fleet, sources, shelf)
	} else {
		err = scan{engine: r.rules.Engine, files: r.files(), progress: r.Progress}.run(ctx, sources, shelf.add)
	}
	if err != nil {
		return err
	}
	return shelf.commit()
}

// scannedHoldings gives the holdings, once this run's rules have been over the stored records of the chosen hosts.
func (r *run) scannedHoldings(ctx context.Context, choose func(*holdings) []string) (*holdings, error) {
	held, err := r.holdings()
	if err != nil {
		return nil, err
	}
	var sources []*source.Source
	for _, s := range held.sourcesOf(choose(held)...) {
		if _, done := held.scanned[s.ID]; !done {
			sources = append(sources, s.Source)
		}
	}
	if len(sources) == 0 {
		return held, nil
	}
	shelf := r.newShelver()
	again := scan{engine: r.rules.Engine, store: &held.snapshot, progress: renamed{r.Progress, "Running rules"}}
	if err := again.run(ctx, sources, shelf.add); err != nil {
		return nil, err
	}
	if err := shelf.commit(); err != nil {
		return nil, err
	}
	return r.holdings()
}

// renamed shows a step under another name.
type renamed struct {
	source.Progress
	name string
}

func (p renamed) Start(_ string, total int64) { p.Progress.Start(p.name, total) }
