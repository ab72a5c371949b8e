package triage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// ErrMisplaced means that the case folder and the evidence lie so that one would be written into the other.
var ErrMisplaced = errors.New("nothing may be written among evidence")

func checkPlaces(folder string, paths []string) error {
	resolved, err := ResolveNew(folder)
	if err != nil {
		return err
	}
	keyPath, err := casefile.KeyPath()
	if err == nil {
		keyPath, err = ResolveNew(keyPath)
	}
	for _, path := range paths {
		switch {
		case fspath.Within(resolved, path):
			return fmt.Errorf("the case folder %s is inside the evidence %s, and %w; choose a --case outside it", folder, path,
				ErrMisplaced)
		case fspath.Within(path, filepath.Join(resolved, casefile.WorkName)):
			return fmt.Errorf("%s is in the case's %s folder, where commands may write, and %w", path, casefile.WorkName, ErrMisplaced)
		case err == nil && fspath.Within(keyPath, path):
			return fmt.Errorf("the signing key %s is inside the evidence %s, and %w; set DAUBERT_HOME to a folder outside it", keyPath,
				path, ErrMisplaced)
		}
	}
	return err
}

// ResolveNew gives the absolute path, without links, of something that may not exist yet.
func ResolveNew(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(absolute) != absolute {
		resolved, err = ResolveNew(filepath.Dir(absolute))
		resolved = filepath.Join(resolved, filepath.Base(absolute))
	}
	return resolved, err
}

// intake is the evidence of one run, from hashing it to checking that it has not changed.
type intake struct {
	opener    *evidence.Opener
	roots     []*source.Root
	inventory *source.Inventory
	// known holds the collections that the case had before.
	known []*source.Collection
	// overlaps is set when some files were left out because the case has them under another root.
	overlaps bool

	mu     sync.Mutex
	trails map[[2]string]*evidence.Trail // by base and item
}

func newIntake() *intake {
	in := &intake{trails: map[[2]string]*evidence.Trail{}}
	in.opener = &evidence.Opener{OpenItem: func(base, item string) (evidence.Reader, error) {
		r, err := evidence.OpenFile(base, item)
		if err != nil {
			return nil, err
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		key := [2]string{base, item}
		if in.trails[key] == nil {
			in.trails[key] = evidence.NewTrail(r.Size())
		}
		return in.trails[key].Follow(r), nil
	}}
	return in
}

func (in *intake) bases() (bases []string) {
	for _, root := range in.roots {
		bases = append(bases, root.Base)
	}
	return bases
}

// take hashes and recognises the evidence. c is nil if the case is new.
func (in *intake) take(ctx context.Context, c *casefile.Case, paths []string, progress source.Progress) (err error) {
	if in.roots, err = source.ScanRoots(ctx, in.opener, paths); err != nil {
		return err
	}
	if err := in.hash(ctx, progress); err != nil {
		return err
	}
	if c != nil {
		if err := in.align(ctx, c); err != nil {
			return err
		}
	}
	in.inventory, err = source.Discover(ctx, source.FilesOf(in.opener, in.roots), in.roots, asNamed(in.known), progress)
	return err
}

type rootItem struct {
	root *source.Root
	evidence.Item
}

func (in *intake) items() (items []rootItem, size int64) {
	for _, root := range in.roots {
		for _, item := range root.Items {
			items, size = append(items, rootItem{root, item}), size+item.Size
		}
	}
	return items, size
}

// hash seals every file. One that cannot be read is reported, and nothing in it is parsed.
func (in *intake) hash(ctx context.Context, progress source.Progress) error {
	items, size := in.items()
	progress.Start("Sealing", size)
	seals, failures := make([]*evidence.Seal, len(items)), make([]error, len(items))
	err := source.ForEach(ctx, len(items), func(i int) {
		var r evidence.Reader
		r, failures[i] = evidence.OpenFile(items[i].root.Base, items[i].Path)
		if failures[i] == nil {
			defer r.Close()
			seals[i], failures[i] = evidence.NewSeal(ctx, r, progress.Advance)
		}
	})
	for i, item := range items {
		if seals[i] != nil {
			item.root.Seals[item.Path] = seals[i]
		} else if err == nil && !slices.ContainsFunc(item.root.Problems, func(p evidence.Problem) bool { return p.Path == item.Path }) {
			item.root.Problems = append(item.root.Problems, source.Unreadable(item.Path, failures[i]))
		}
	}
	for i, item := range items {
		if seals[i] != nil && item.atRest() != nil {
			item.leaveOut()
		}
	}
	for _, root := range in.roots {
		keepSealed(root)
	}
	return err
}

// keepSealed drops the files that lie even partly in an item that has no seal, and the collections that this empties.
func keepSealed(root *source.Root) {
	unsealed := map[string]bool{}
	for _, item := range root.Items {
		if root.Seals[item.Path] == nil {
			unsealed[item.Path], unsealed[item.PartOf] = true, true
		}
	}
	root.Collections = slices.DeleteFunc(root.Collections, func(c *evidence.Collection) bool {
		c.Files = slices.DeleteFunc(c.Files, func(f *evidence.File) bool { return unsealed[f.Address[0]] })
		return len(c.Files) == 0
	})
}

// align gives roots the names that the case knows them by, and recalls its collections.
func (in *intake) align(ctx context.Context, c *casefile.Case) error {
	snapshot, err := c.Snapshot()
	if err != nil {
		return err
	}
	if in.known, err = snapshot.Known(ctx); err != nil {
		return err
	}
	changed, err := snapshot.ChangedFiles()
	if err != nil {
		return err
	}
	named := map[string]bool{}
	for _, root := range in.roots {
		known := slices.IndexFunc(c.Evidence, func(sealed *casefile.Root) bool { return !named[sealed.Name] && isSameRoot(root, sealed) })
		if known >= 0 {
			root.Name = c.Evidence[known].Name
		} else {
			root.Name = source.Unused(root.Name, func(name string) bool { return named[name] || c.Root(name) != nil })
		}
		named[root.Name] = true
		for _, item := range root.Items {
			if file := (rootItem{root, item}); changed[file.key()] { // it can never match its seal again
				delete(root.Seals, item.Path)
			}
		}
		in.dropSealedElsewhere(root, c)
	}
	return nil
}

// isSameRoot knows evidence by its place or, if it has been moved or copied, by holding all the same files.
func isSameRoot(root *source.Root, sealed *casefile.Root) bool {
	return root.Base == sealed.Location || len(sealed.Files) > 0 && !slices.ContainsFunc(sealed.Files, func(file casefile.SealedFile) bool {
		return root.Seals[file.Path] == nil || root.Seals[file.Path].SHA256 != file.SHA256
	})
}

// dropSealedElsewhere keeps a host from entering twice when a folder is given after its parent, or before it.
// A volume keeps the files that the case has only as loose ones: without its logs it would not know its host.
func (in *intake) dropSealedElsewhere(root *source.Root, c *casefile.Case) {
	onVolume := sync.OnceValue(func() map[string]bool { return itemsOnVolumes(root) })
	for _, other := range c.Evidence {
		if other.Name == root.Name || !fspath.Within(other.Location, root.Base) && !fspath.Within(root.Base, other.Location) {
			continue
		}
		loose := !slices.ContainsFunc(in.known, func(known *source.Collection) bool { return known.Root == other.Name && known.Volume })
		for _, file := range other.Files {
			path, err := filepath.Rel(root.Base, filepath.Join(other.Location, filepath.FromSlash(file.Path)))
			path = filepath.ToSlash(path)
			if seal := root.Seals[path]; err == nil && seal != nil && seal.SHA256 == file.SHA256 && (!loose || !onVolume()[path]) {
				delete(root.Seals, path)
				in.overlaps = true
			}
		}
	}
	keepSealed(root)
}

func itemsOnVolumes(root *source.Root) map[string]bool {
	items := map[string]bool{}
	for _, c := range root.Collections {
		for _, file := range c.Files {
			items[file.Address[0]] = items[file.Address[0]] || c.Volume
		}
	}
	return items
}
