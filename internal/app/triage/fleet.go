package triage

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// Fleet has other machines call Worker.Do. It carries only names and hashes: tasks and shards lie in a shared folder.
type Fleet interface {
	Folder() string
	// Run calls done with each task's shard, in the order of tasks.
	Run(ctx context.Context, tasks []Task, done func(Task, Shard) error) error
}

// Task names some sources to parse: the file Name, in the shared folder of the case.
type Task struct {
	Case string `json:"case"`
	Name string `json:"name"`
}

// Shard says who did a task, and what they wrote.
type Shard struct {
	SHA256 string `json:"sha256"`
	Worker string `json:"worker"`
}

// order is a task's file. It, and each file that it names, is called by its SHA-256.
type order struct {
	// Call makes the names of one run's tasks its own.
	Call, Scanner, Build string
	Rules                []orderedRules
	Sources              []*source.Source
	// Base is where their root lies, and Seals the file of its seals.
	Base, Seals string
}

type orderedRules struct {
	Name, Path, Zip string
	Builtin         bool
}

type seals map[string]*evidence.Seal

// A task ends with its collection, or once it has this much to parse, so that one large host spreads over workers.
const taskBytes = 256 << 20

func (r *run) checkShared() error {
	if r.Fleet == nil {
		return nil
	}
	shared, err := ResolveNew(r.Fleet.Folder())
	for _, path := range r.record.Paths {
		if err == nil && fspath.Within(shared, path) {
			return fmt.Errorf("the shared folder %s is inside the evidence %s, and %w; choose a --shared outside it", r.Fleet.Folder(),
				path, ErrMisplaced)
		}
	}
	return err
}

func (r *run) parseOnFleet(ctx context.Context, fleet Fleet, sources []*source.Source, store *writer) error {
	// One run holds the case, so whatever lies under its id is a dead run's. A worker may yet be writing there.
	folder := filepath.Join(fleet.Folder(), r.c.ID)
	_ = os.RemoveAll(folder)
	defer os.RemoveAll(folder)
	tasks, err := r.writeTasks(folder, sources)
	if err != nil {
		return fmt.Errorf("writing to the shared folder: %w", err)
	}
	r.Progress.Start("Parsing on the fleet", int64(len(tasks)))
	return fleet.Run(ctx, tasks, func(task Task, shard Shard) error {
		defer r.Progress.Advance(1)
		return r.mergeShard(shardPath(fleet.Folder(), task, shard.SHA256), shard, store)
	})
}

func share(folder string, content any) (name string, err error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(content); err != nil {
		return "", err
	}
	name = ledger.Digest(encoded.Bytes())
	return name, durable.Write(filepath.Join(folder, name), encoded.Bytes(), 0o644)
}

func (r *run) writeTasks(folder string, sources []*source.Source) (tasks []Task, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	common := order{Call: r.record.Call, Scanner: r.scanner, Build: r.Build}
	for _, origin := range r.rules.Origins {
		rules := orderedRules{Name: origin.Name, Path: origin.Path, Builtin: origin.Builtin}
		packed, err := zipRules(origin)
		if err == nil {
			rules.Zip, err = share(folder, packed)
		}
		if err != nil {
			return nil, err
		}
		common.Rules = append(common.Rules, rules)
	}
	byRoot := map[string]order{}
	for _, root := range r.intake.roots {
		o := common
		if o.Seals, err = share(folder, seals(root.Seals)); err != nil {
			return nil, err
		}
		o.Base = root.Base
		byRoot[root.Name] = o
	}
	for len(sources) > 0 {
		first, n, size := sources[0], 1, sources[0].Size
		for ; n < len(sources) && size < taskBytes && sources[n].Root == first.Root && sources[n].Collection == first.Collection; n++ {
			size += sources[n].Size
		}
		o := byRoot[first.Root]
		o.Sources, sources = sources[:n], sources[n:]
		name, err := share(folder, o)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, Task{r.c.ID, name})
	}
	return tasks, nil
}
