package triage

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// This is the work on one source. It needs no case, so it is the same here and on a fleet's workers.

// piece is one thing to store of a source. Its blocks and matches come first, and last one with Done set.
type piece struct {
	Source  string
	Number  int
	Block   *casefile.Block
	Matches *casefile.Matches
	Done    bool
	// Hosts has the host of each part of the matches. Parsed is nil if the case already has the source.
	Hosts  []string
	Parsed *casefile.Source
	// Shard is set on the last piece of a source that another machine parsed.
	Shard *Shard
}

// matched is what the rules and the search for injections found on one host.
type matched struct {
	Hits       []detect.SavedHit
	Injections []injected
}

type batch struct {
	block      *casefile.Block
	statistics statistics
	numbering  numbering
	byHost     map[string]*matched
}

func (b *batch) of(host string) *matched {
	if b.byHost == nil {
		b.byHost = map[string]*matched{}
	}
	if b.byHost[host] == nil {
		b.byHost[host] = &matched{}
	}
	return b.byHost[host]
}

type reader struct {
	scanner  *detect.Scanner
	detector injection.Detector
	blocks   *casefile.BlockBuilder // nil when the records come from the store
	batch
}

func (w *reader) Add(from *source.Source, r *record.Record) bool {
	if hit := w.scanner.ScanForFindings(from, r); hit != nil {
		m := w.of(r.Host)
		m.Hits = append(m.Hits, hit.Save())
	}
	if hit, found := w.detector.Record(r.View()); found {
		m := w.of(r.Host)
		m.Injections = append(m.Injections, injected{hit, r.ID()})
	}
	if w.blocks == nil {
		return false
	}
	w.statistics.add(r)
	if !r.SecondHand {
		w.numbering.add(r)
	}
	return w.blocks.Add(r)
}

func (w *reader) Flush() (b batch) {
	b, w.batch = w.batch, (batch{})
	if w.blocks != nil {
		block := w.blocks.Flush()
		b.block = &block
	}
	return b
}

// maxHeldMatches bounds what waits in memory while a large log is read.
const maxHeldMatches = 50_000

// assembly joins the batches of one source.
type assembly struct {
	batch
	digest       casefile.BlockDigest
	blocks, held int
	hosts        []string
	emit         func(piece) error
}

func (a *assembly) add(from *source.Source, b batch) error {
	for host, m := range b.byHost {
		own := a.of(host)
		own.Hits, own.Injections = append(own.Hits, m.Hits...), append(own.Injections, m.Injections...)
		a.held += len(m.Hits) + len(m.Injections)
	}
	if b.block != nil {
		a.digest.Add(a.blocks, *b.block)
		a.statistics.merge(b.statistics)
		a.numbering.merge(b.numbering)
		if err := a.emit(piece{Source: from.ID, Number: a.blocks, Block: b.block}); err != nil {
			return err
		}
		a.blocks++
	}
	if a.held < maxHeldMatches {
		return nil
	}
	return a.emitMatches(from)
}

func (a *assembly) emitMatches(from *source.Source) error {
	for _, host := range slices.Sorted(maps.Keys(a.byHost)) {
		m := a.byHost[host]
		part := &casefile.Matches{Source: from.ID, Part: len(a.hosts), Host: host, Count: len(m.Hits) + len(m.Injections)}
		if err := part.Pack(m); err != nil {
			return err
		}
		if err := a.emit(piece{Source: from.ID, Matches: part}); err != nil {
			return err
		}
		a.hosts = append(a.hosts, host)
	}
	a.byHost, a.held = nil, 0
	return nil
}

// scan runs the rules over sources. With store set it reads their stored records; otherwise it parses them, for the store too.
type scan struct {
	engine   *sigma.Engine
	files    source.Files
	store    *casefile.Snapshot
	progress source.Progress
}

func (s scan) run(ctx context.Context, sources []*source.Source, emit func(piece) error) error {
	a := &assembly{digest: casefile.NewBlockDigest(), emit: emit}
	pass := source.Parse[batch]{
		Files: s.files, Progress: s.progress, Batch: a.add,
		NewWorker: func() source.Worker[batch] {
			w := &reader{scanner: detect.NewScanner(s.engine)}
			if s.store == nil {
				w.blocks = casefile.NewBlockBuilder()
			}
			return w
		},
		Done: func(from *source.Source, outcome source.Outcome) error {
			if err := a.emitMatches(from); err != nil {
				return err
			}
			done := piece{Source: from.ID, Done: true, Hosts: a.hosts}
			if s.store == nil {
				done.Parsed = &casefile.Source{Source: from, Outcome: outcome, Blocks: a.digest.String()}
				a.statistics.describe(done.Parsed)
				a.numbering.describe(done.Parsed)
			} else if len(outcome.Damage) > 0 {
				return fmt.Errorf("reading the stored records of %s: %s", from.Place(), outcome.Damage[0])
			}
			*a = assembly{digest: casefile.NewBlockDigest(), emit: emit}
			return emit(done)
		},
	}
	if s.store != nil {
		pass.Parts = s.store.Replay
	}
	return pass.Run(ctx, sources)
}
