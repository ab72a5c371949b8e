package triage

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// Worker does a fleet's tasks, one at a time and each on all cores. It needs no case and no key.
type Worker struct {
	// Name is how the ledger calls it. Build is as in Options, and Shared the fleet's folder.
	Name, Build, Shared string

	mu sync.Mutex
	// The rules and seals of the last task, which the next most likely shares.
	scanner, sealsName string
	engine             *sigma.Engine
	seals              seals
}

// Do parses a task's sources into a shard. Every block of evidence that it reads is compared with its seal.
func (w *Worker) Do(ctx context.Context, task Task) (Shard, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var o order
	if err := w.fetch(task.Case, task.Name, &o); err != nil {
		return Shard{}, err
	} else if o.Build != w.Build {
		return Shard{}, fmt.Errorf("it is build %s, and the task is for %s", w.Build, o.Build)
	}
	if err := w.loadRules(task.Case, o); err != nil {
		return Shard{}, err
	}
	if w.sealsName != o.Seals {
		w.sealsName, w.seals = "", nil
		if err := w.fetch(task.Case, o.Seals, &w.seals); err != nil {
			return Shard{}, err
		}
		w.sealsName = o.Seals
	}
	// A parser takes a failed read for damage in the file and goes on. Here it must fail the task.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	opener := &evidence.Opener{OpenItem: func(base, item string) (evidence.Reader, error) { return w.open(base, item, fail) }}
	defer opener.Close()
	files := source.Files{Opener: opener, Base: func(string) (string, error) { return o.Base, nil }}
	name, err := writeShard(w.Shared, task, func(emit func(piece) error) error {
		return scan{engine: w.engine, files: files, progress: source.Quiet{}}.run(ctx, o.Sources, emit)
	})
	return Shard{name, w.Name}, cmp.Or(context.Cause(ctx), err)
}

func (w *Worker) open(base, item string, fail func(error)) (evidence.Reader, error) {
	seal := w.seals[item]
	if seal == nil {
		return nil, fmt.Errorf("%s is not among the sealed evidence: %w", item, fs.ErrNotExist)
	}
	r, err := evidence.OpenFile(base, item)
	if err != nil {
		fail(fmt.Errorf("the evidence must be at %s on every machine: %w", base, err))
		return nil, err
	}
	return seal.Guard(r, func(err error) { fail(fmt.Errorf("%s: %w", item, err)) }), nil
}

// fetch reads what share wrote.
func (w *Worker) fetch(caseID, name string, into any) error {
	if !filepath.IsLocal(caseID) || !filepath.IsLocal(name) {
		return errors.New("the task names a file outside the shared folder")
	}
	path := filepath.Join(w.Shared, caseID, name)
	content, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("its --shared folder does not hold the task: %w", err)
	} else if ledger.Digest(content) != name {
		return fmt.Errorf("%s has been changed since it was written", path)
	}
	return gob.NewDecoder(bytes.NewReader(content)).Decode(into)
}

func (w *Worker) loadRules(caseID string, o order) error {
	if w.scanner == o.Scanner {
		return nil
	}
	var origins []sigma.Origin
	for _, rules := range o.Rules {
		var packed []byte
		if err := w.fetch(caseID, rules.Zip, &packed); err != nil {
			return err
		}
		archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
		if err != nil {
			return err
		}
		origins = append(origins, sigma.Origin{Name: rules.Name, FS: archive, Path: rules.Path, Builtin: rules.Builtin})
	}
	set, err := detect.Load(origins)
	if err != nil {
		return err
	}
	w.engine = set.Compile()
	w.scanner = scannerOf(w.Build, w.engine)
	if w.scanner != o.Scanner {
		return errors.New("the rules load differently here than where triage runs; were they edited meanwhile?")
	}
	return nil
}
