package source

import (
	"context"
	"runtime"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Status says how much of a source was read.
type Status string

// The statuses of a source.
const (
	Parsed  Status = "parsed"
	Partial Status = "partial"
	Failed  Status = "failed"
)

// Outcome is how the parsing of one source went.
type Outcome struct {
	Status Status `json:"status"`
	// Records leaves out the Recovered ones.
	Records   int64 `json:"records"`
	Recovered int64 `json:"recovered"`
	// Assumed is all that any of its records assume.
	Assumed record.Assumed `json:"assumed,omitempty"`
	// Damage says why the source is partial or failed.
	Damage []string `json:"damage,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

// Worker turns records into batches. Each goroutine has its own.
type Worker[B any] interface {
	// Add takes a record that is valid only during the call, and reports whether the batch is full.
	Add(s *Source, r *record.Record) (full bool)
	// Flush hands over the batch and starts another.
	Flush() B
}

// Parse is one pass over sources. Workers run on all cores, but Batch and Done are called on the
// caller's goroutine in the order of the sources and of their records, so the result is the same
// whatever the number of cores. At most maxBacklog batches wait for their turn.
type Parse[B any] struct {
	Files     Files
	Progress  Progress
	NewWorker func() Worker[B]
	Batch     func(*Source, B) error
	Done      func(*Source, Outcome) error
	// Parts, if set, gives a source's records in place of Files and its parser.
	Parts func(*Source) ([]artifact.Part, error)
}

// maxBacklog lets the workers get well into a later file while an earlier one, which is read on one core, takes long.
const maxBacklog = 256

type job[B any] struct {
	source  *Source
	open    *Open // nil if it could not be opened
	part    artifact.Part
	share   int64 // of the source's size, for progress
	last    bool
	batches chan B
	// due is closed when its batches are wanted. Until then each waits in held, and takes a place in the run's backlog.
	due, backlog chan struct{}
	places       int

	// Set before batches is closed.
	held               []B
	records, recovered int64
	assumed            record.Assumed
	err                error
}

// Run parses the sources. A file that fails is reported to Done; an error comes only from a callback, ctx, a full disk
// or a missing password.
func (p Parse[B]) Run(ctx context.Context, sources []*Source) error {
	var total int64
	for _, s := range sources {
		total += s.Size
	}
	p.Progress.Start("Parsing", total)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cores := runtime.GOMAXPROCS(0)
	ahead := 4*cores + 56 // enough to keep the workers busy while Batch waits for a disk to sync
	ordered, work := make(chan *job[B], ahead), make(chan *job[B], ahead)
	backlog := make(chan struct{}, maxBacklog)
	var running sync.WaitGroup
	running.Go(func() {
		defer close(ordered)
		defer close(work)
		for i := 0; i < len(sources) && ctx.Err() == nil; i++ {
			for _, j := range p.divide(ctx, sources[i]) {
				j.batches, j.due, j.backlog = make(chan B, 4), make(chan struct{}), backlog
				ordered <- j
				work <- j
			}
		}
	})
	for range cores {
		running.Go(func() {
			worker := p.NewWorker()
			for j := range work {
				j.run(ctx, worker)
			}
		})
	}
	p.gather(ctx, ordered, cancel)
	running.Wait()
	return context.Cause(ctx)
}

func (p Parse[B]) divide(ctx context.Context, s *Source) []*job[B] {
	var parts []artifact.Part
	var open *Open
	var err error
	if p.Parts != nil {
		parts, err = p.Parts(s)
	} else if open, err = p.Files.Open(s); err == nil {
		parts, err = open.Parser.Parts(ctx, open.Input)
		if s.Newer != nil {
			p.Files.withoutNewer(ctx, s, parts)
		}
	}
	if len(parts) == 0 {
		parts = []artifact.Part{func(context.Context, artifact.Emit) error { return err }}
	}
	jobs := make([]*job[B], len(parts))
	for i, part := range parts {
		jobs[i] = &job[B]{source: s, open: open, part: part, share: s.Size / int64(len(parts)), last: i == len(parts)-1}
	}
	return jobs
}

func (j *job[B]) run(ctx context.Context, worker Worker[B]) {
	defer close(j.batches)
	if ctx.Err() != nil {
		return
	}
	stamper, pending := j.source.Stamper(), false
	j.err = j.part(ctx, func(r *record.Record) error {
		j.assumed |= r.Assumed
		if stamper.Stamp(r).Recovered {
			j.recovered++
		} else {
			j.records++
		}
		if pending = !worker.Add(j.source, r); pending {
			return nil
		}
		j.hand(worker.Flush())
		return ctx.Err()
	})
	if pending {
		j.hand(worker.Flush())
	}
}

func (j *job[B]) hand(batch B) {
	j.held = append(j.held, batch)
	select {
	case j.backlog <- struct{}{}:
		j.places++
	case <-j.due:
		j.release(func(batch B) { j.batches <- batch })
	}
}

func (j *job[B]) release(take func(B)) {
	for _, batch := range j.held {
		take(batch)
	}
	for ; j.places > 0; j.places-- {
		<-j.backlog
	}
	j.held = nil
}

// gather drains every job, even after a failure, so that no worker is left blocked and no file open.
func (p Parse[B]) gather(ctx context.Context, ordered <-chan *job[B], cancel context.CancelCauseFunc) {
	try := func(step func() error) {
		if ctx.Err() == nil {
			if err := step(); err != nil {
				cancel(err)
			}
		}
	}
	var outcome Outcome
	for j := range ordered {
		take := func(batch B) { try(func() error { return p.Batch(j.source, batch) }) }
		close(j.due)
		for batch := range j.batches {
			take(batch)
		}
		j.release(take)
		p.Progress.Advance(j.share)
		outcome.Records, outcome.Recovered = outcome.Records+j.records, outcome.Recovered+j.recovered
		outcome.Assumed |= j.assumed
		if j.err != nil && len(outcome.Damage) < 3 {
			outcome.Damage = append(outcome.Damage, Unreadable("", j.err).Cause)
		}
		if j.last {
			outcome.close(j.open)
			try(p.Files.Opener.Err) // a full disk or a missing password is no damage to the evidence
			try(func() error { return p.Done(j.source, outcome) })
			outcome = Outcome{}
		}
	}
}

func (o *Outcome) close(open *Open) {
	if open != nil {
		damage, notes := open.Input.Remarks()
		o.Damage, o.Notes = append(o.Damage, damage...), notes
		_ = open.Close() // only read
	}
	switch {
	case len(o.Damage) == 0:
		o.Status = Parsed
	case o.Records+o.Recovered > 0:
		o.Status = Partial
	default:
		o.Status = Failed
	}
}

// Lost reports whether the run should say that evidence could not be read. A deleted file is expected to be damaged.
func (o Outcome) Lost(s *Source) bool { return o.Status != Parsed && !s.Deleted }
