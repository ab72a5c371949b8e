package casefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

const kindSeal = "seal"

func sealKey(root, path string) string { return root + "/" + path }

// Seal gives the seal of one file, or nil.
func (s Snapshot) Seal(root, path string) (*evidence.Seal, error) {
	return Get[evidence.Seal](s, kindSeal, sealKey(root, path))
}

// Root gives the sealed root with this name, or nil.
func (m *Manifest) Root(name string) *Root {
	return slice.Find(m.Evidence, func(r *Root) bool { return r.Name == name })
}

// Ledgered gives the manifest that follows from the ledger's sealed files and runs. Only the places are m's, since case.json
// lists a root before the ledger has it, and its files afterwards.
func (m *Manifest) Ledgered(files []SealedFile, runs []*Run) Manifest {
	ledgered := Manifest{m.Identity, []*Root{}}
	roots := map[string]*Root{}
	rootNamed := func(name string) *Root {
		if roots[name] == nil {
			listed := cmp.Or(m.Root(name), &Root{})
			roots[name] = &Root{name, listed.Location, listed.FromCase, []SealedFile{}}
			ledgered.Evidence = append(ledgered.Evidence, roots[name])
		}
		return roots[name]
	}
	for _, file := range files {
		root := rootNamed(file.Root)
		file.Root = ""
		root.Files = append(root.Files, file)
	}
	for _, run := range runs {
		for _, name := range slices.Sorted(maps.Keys(run.Bases)) {
			rootNamed(name) // it may have had no file to seal
		}
	}
	for _, root := range roots {
		root.order()
	}
	return ledgered
}

// Seal records the hashed items of roots: first in the ledger, then in the manifest. An item that
// was sealed before must not have changed. Only the holder of Begin's lock may call it.
func (c *Case) Seal(call string, roots []*source.Root) error {
	// The ledger does not say where a root lies, so the manifest must know that before the ledger has its files.
	known := len(c.Evidence)
	for _, root := range roots {
		if c.Root(root.Name) == nil {
			c.place(root)
		}
	}
	if len(c.Evidence) > known {
		if err := c.writeManifest(); err != nil {
			return err
		}
	}
	_, err := c.Commit(call, func(tx *Tx) error {
		for _, root := range roots {
			for _, item := range root.Items {
				if err := tx.seal(root, item); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, root := range roots {
		c.list(root)
	}
	return c.writeManifest()
}

func sealedFile(root string, item evidence.Item, seal *evidence.Seal) SealedFile {
	return SealedFile{root, item.Path, seal.Size, item.ModTime.UTC(), seal.SHA256}
}

func (tx *Tx) seal(root *source.Root, item evidence.Item) error {
	seal := root.Seals[item.Path]
	if seal == nil {
		return nil
	}
	before, err := tx.Seal(root.Name, item.Path)
	if before == nil && err == nil {
		tx.Put(TypeSealed, sealedFile(root.Name, item, seal), kindSeal, sealKey(root.Name, item.Path), seal)
	} else if err == nil && before.Differs(seal) != "" {
		err = fmt.Errorf("%w: %s: %s", evidence.ErrChanged, item.Path, before.Differs(seal))
	}
	return err
}

func (c *Case) place(root *source.Root) *Root {
	listed := c.Root(root.Name)
	if listed == nil {
		listed = &Root{Name: root.Name, Files: []SealedFile{}}
		c.Evidence = append(c.Evidence, listed)
	}
	listed.Location, listed.FromCase = root.Base, ""
	if folder, err := filepath.EvalSymlinks(c.Folder); err == nil {
		if relative, err := filepath.Rel(folder, root.Base); err == nil {
			listed.FromCase = filepath.ToSlash(relative)
		}
	}
	return listed
}

func (c *Case) list(root *source.Root) {
	listed := c.place(root)
	for _, item := range root.Items {
		if seal := root.Seals[item.Path]; seal != nil {
			listed.Files = append(listed.Files, sealedFile("", item, seal))
		}
	}
	listed.order()
}

// order sorts the files, and keeps the first of each path.
func (r *Root) order() {
	slices.SortStableFunc(r.Files, func(a, b SealedFile) int { return cmp.Compare(a.Path, b.Path) })
	r.Files = slices.CompactFunc(r.Files, func(a, b SealedFile) bool { return a.Path == b.Path })
}

// Evidence reads the case's sealed files, and compares every block with its seal as it is read.
type Evidence struct {
	source.Files
	// The stages of a command share these, so that each need not index a file or decode a record anew.
	reading sync.Mutex
	reader  source.Reader
	records kept[string, *record.Record]

	mu      sync.Mutex
	bases   map[string]string // by root
	changed error

	places []string
	// borrowers counts the calls of Close that close nothing.
	borrowers atomic.Int64
}

// HoldEvidence makes OpenEvidence lend the same containers until release is called, so that the stages of one command unpack an
// archive once between them. No other goroutine may use the case while either is called.
func (c *Case) HoldEvidence(places []string) (release func()) {
	held := c.OpenEvidence(places)
	c.held = held
	return func() {
		c.held = nil
		_ = held.Close() // it was only read
	}
}

// OpenEvidence gives access to the sealed evidence. places are where to look for it first.
func (c *Case) OpenEvidence(places []string) *Evidence {
	places = slices.Concat(places, c.places)
	if e := c.held; e != nil && slices.Equal(e.places, places) && e.Err() == nil { // an error would stick to the next stage
		e.borrowers.Add(1)
		return e
	}
	e := &Evidence{bases: map[string]string{}, places: places}
	e.Base = func(name string) (string, error) { return e.locate(c, name, places) }
	e.Output = func(id string) (evidence.Reader, error) { return c.openStdout(id, e.alarm) }
	e.Opener = &evidence.Opener{OpenItem: func(base, item string) (evidence.Reader, error) { return e.open(c, base, item) }}
	e.reader.Files = e.Files
	return e
}

func (e *Evidence) locate(c *Case, name string, places []string) (base string, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if base, known := e.bases[name]; known {
		return base, nil
	}
	if c.Root(name) == nil { // a triage may have added it since the case was opened
		if c, err = c.Reloaded(); err != nil {
			return "", err
		}
	}
	root := c.Root(name)
	if root == nil {
		return "", fmt.Errorf("%w: %s lists no evidence named %s", ErrDamaged, ManifestName, name)
	}
	if base, err = c.Locate(root, places); err != nil {
		return "", err
	}
	// Files are opened by their place, so two roots in one place would be read under each other's seals.
	for other, place := range e.bases {
		if place == base && c.Root(other) != nil && len(c.Root(other).unlike(root)) > 0 {
			return "", fmt.Errorf("%w: %s cannot be both %s and %s; give the place of each with --evidence", ErrMissing, base, other, name)
		}
	}
	e.bases[name] = base
	return base, nil
}

func (e *Evidence) open(c *Case, base, item string) (evidence.Reader, error) {
	snapshot, err := c.Snapshot()
	var seal *evidence.Seal
	e.mu.Lock()
	for root, place := range e.bases {
		if place == base && seal == nil && err == nil {
			seal, err = snapshot.Seal(root, item)
		}
	}
	e.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if seal == nil || strings.Contains("/"+item+"/", "/../") {
		return nil, fmt.Errorf("%s is not among the sealed evidence: %w", item, os.ErrNotExist)
	}
	alarm := func(err error) { e.alarm(fmt.Errorf("%s: %w", item, err)) }
	r, err := evidence.OpenFile(base, item)
	if err != nil {
		alarm(fmt.Errorf("%w: %w", ErrMissing, err))
		return nil, err
	}
	return seal.Guard(r, alarm), nil
}

const maxKeptRecords = 16 << 20

// Record decodes a record from the sealed bytes, unless this Evidence has done so before. The record must not be changed.
func (e *Evidence) Record(ctx context.Context, s *source.Source, locator string) (*record.Record, error) {
	id := s.ID + ":" + locator
	if r, found := e.records.get(id); found {
		return r, nil
	}
	e.reading.Lock()
	defer e.reading.Unlock()
	r, err := e.reader.Record(ctx, s, locator)
	if err == nil && e.Err() == nil {
		e.records.put(id, r, r.Fields.Size(), maxKeptRecords)
	}
	return r, err
}

// Use lends an open source.
func (e *Evidence) Use(s *source.Source, use func(*source.Open) error) error {
	e.reading.Lock()
	defer e.reading.Unlock()
	open, err := e.reader.Open(s)
	if err != nil {
		return err
	}
	return use(open)
}

func (e *Evidence) alarm(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.changed = cmp.Or(e.changed, err)
}

// Err reports the first sealed file that turned out to be changed, missing or locked, or that there was no room to
// unpack. Ask it before trusting what a parser said, since a parser may take a failed read for damage and go on.
func (e *Evidence) Err() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return cmp.Or(e.changed, e.Opener.Err())
}

// Close releases the containers.
func (e *Evidence) Close() error {
	if e.borrowers.Add(-1) >= 0 {
		return nil
	}
	return errors.Join(e.reader.Close(), e.Opener.Close())
}
