// Package search filters, pages, folds and counts all the records of a case.
//
// It works from an index of every field's values, which is built on first use and kept in the case's folder. What it finds are leads:
// the gate never reads it.
package search

import (
	"cmp"
	"context"
	"crypto/cipher"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// Index answers questions about one snapshot of a case, from several goroutines. It holds no file open, and keeps 12 bytes a record.
// Keep it for as long as Snapshot.Growth stays the same.
type Index struct {
	// Progress, if set before the first question, is told as segments are built, and from several goroutines.
	Progress func(done, total int)

	store    casefile.Snapshot
	coverage func() (*casefile.Coverage, error)
	segments []*segment
	folder   string
	owner    string
	seal     cipher.AEAD
	tidy     sync.Once
}

// block is one of the store's blocks.
type block struct {
	source *casefile.Source
	number int
}

const (
	// A segment is large enough that most values repeat in it, and small enough to be built in memory on every core.
	segmentRecords = 32 << 10
	// A full block counts as this many records, however few large ones it has.
	fullBlock = 512
	// layout is raised when the same records would give another index.
	layout = 4
)

// Open lays out the index of a case's records, with the output of outside commands. It builds nothing yet.
func Open(c *casefile.Case, store casefile.Snapshot) (*Index, error) {
	sources, err := store.Sources()
	if err == nil {
		sources, err = store.WithOutputs(sources)
	}
	if err != nil {
		return nil, err
	}
	counts, err := store.BlockCounts()
	if err != nil {
		return nil, err
	}
	x := &Index{store: store, coverage: sync.OnceValues(store.Coverage), folder: filepath.Join(c.Folder, casefile.IndexName)}
	if x.seal, x.owner, err = c.IndexSeal(); err != nil {
		return nil, err
	}
	room := 0
	for _, s := range sources {
		for number := range counts[s.ID] {
			if room <= 0 {
				x.segments, room = append(x.segments, &segment{Index: x}), segmentRecords
			}
			last := x.segments[len(x.segments)-1]
			last.blocks = append(last.blocks, block{s, number})
			room -= max(int(s.Records+s.Recovered)/counts[s.ID], min(counts[s.ID]-1-number, 1)*fullBlock, 1)
		}
	}
	for _, s := range x.segments {
		s.name = x.nameOf(s.blocks)
	}
	return x, nil
}

// build identifies this program, since another may read other events from the same records.
var build = sync.OnceValue(func() string {
	if info, found := debug.ReadBuildInfo(); found {
		return fmt.Sprint(info.Main.Version, info.Settings)
	}
	return ""
})

// nameOf names a segment's file by all that it is made from, so that added evidence leaves the earlier segments standing.
func (x *Index) nameOf(blocks []block) string {
	hash := sha256.New()
	fmt.Fprintln(hash, layout, build())
	for _, b := range blocks {
		fmt.Fprintln(hash, b.source.ID, b.source.Blocks, b.number)
	}
	return fmt.Sprintf("%s-%x", x.owner, hash.Sum(nil)[:12])
}

// prepare makes the index's folder, and clears it of this user's files that are out of date.
func (x *Index) prepare() error {
	if x.owner == "" {
		return errors.New("nobody could read it again")
	}
	if err := os.Mkdir(x.folder, 0o755); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	if info, err := os.Lstat(x.folder); err != nil || !info.IsDir() {
		return cmp.Or(err, errors.New("it is no folder"))
	}
	x.tidy.Do(func() {
		files, _ := os.ReadDir(x.folder) // what cannot be listed or removed only takes room
		for _, file := range files {
			inUse := slices.ContainsFunc(x.segments, func(s *segment) bool { return s.name == file.Name() })
			if strings.HasPrefix(file.Name(), x.owner) && !inUse {
				_ = os.Remove(filepath.Join(x.folder, file.Name()))
			}
		}
	})
	return nil
}

// each gives use every one of some segments, on all cores. One that is missing or damaged is built first, so use may be called again.
func (x *Index) each(ctx context.Context, segments []*segment, use func(i int, r *reader) error) error {
	var done atomic.Int64
	return forEach(ctx, len(segments), func(i int) error {
		built, err := segments[i].read(ctx, func(r *reader) error { return use(i, r) })
		if n := done.Add(1); built && x.Progress != nil {
			x.Progress(int(n), len(segments))
		}
		return err
	})
}

func forEach(ctx context.Context, n int, do func(i int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err := source.ForEach(ctx, n, func(i int) {
		if err := do(i); err != nil {
			stop(err)
		}
	})
	return cmp.Or(context.Cause(ctx), err)
}
