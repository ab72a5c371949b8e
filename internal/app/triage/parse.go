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

// writer stores pieces as they come.
type writer struct {
	*run
	pending []piece
	bytes   int
	last    time.Time
}

func (r *run) newWriter() *writer { return &writer{run: r, last: time.Now()} }

func (w *writer) add(p piece) error {
	if p.Block != nil {
		w.bytes += len(p.Block.Body)
	} else if p.Matches != nil {
		w.bytes += len(p.Matches.Packed)
	}
	w.pending = append(w.pending, p)
	if w.bytes < commitBytes && time.Since(w.last) < commitInterval {
		return nil
	}
	return w.commit()
}

func (w *writer) commit() error {
	if len(w.pending) == 0 {
		return nil
	}
	_, err := w.c.Commit(w.record.Call, func(tx *casefile.Tx) error {
		scanned := casefile.Scanned{}
		for _, p := range w.pending {
			switch {
			case p.Block != nil:
				tx.PutBlock(p.Source, p.Number, *p.Block)
			case p.Matches != nil:
				tx.PutMatches(w.scanner, p.Matches)
			case p.Parsed != nil:
				tx.PutSource(p.Parsed)
			}
			if p.Done {
				scanned[p.Source] = p.Hosts
			}
		}
		logShards(tx, w.pending)
		if len(scanned) > 0 {
			tx.PutScan(w.scanner, scanned)
		}
		return nil
	})
	w.pending, w.bytes, w.last = nil, 0, time.Now()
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
	store := r.newWriter()
	if fleet != nil {
		err = r.parseOnFleet(ctx, fleet, sources, store)
	} else {
		err = scan{engine: r.rules.Engine, files: r.files(), progress: r.Progress}.run(ctx, sources, store.add)
	}
	if err != nil {
		return err
	}
	return store.commit()
}

// scannedInventory gives the inventory, once this run's rules have been over the stored records of the chosen hosts.
func (r *run) scannedInventory(ctx context.Context, choose func(*caseInventory) []string) (*caseInventory, error) {
	held, err := r.caseInventory()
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
	store := r.newWriter()
	again := scan{engine: r.rules.Engine, store: &held.snapshot, progress: renamed{r.Progress, "Running rules"}}
	if err := again.run(ctx, sources, store.add); err != nil {
		return nil, err
	}
	if err := store.commit(); err != nil {
		return nil, err
	}
	return r.caseInventory()
}

// renamed shows a step under another name.
type renamed struct {
	source.Progress
	name string
}

func (p renamed) Start(_ string, total int64) { p.Progress.Start(p.name, total) }
