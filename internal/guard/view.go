package guard

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/base/home"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// view is what a command is shown of a case.
type view struct {
	work, keys       string // without links
	roots            []placedRoot
	evidence, hidden []string
	writable         string
}

type placedRoot struct {
	*casefile.Root
	base string // without links
}

// Confine gives spec a case's view: its evidence to read, its work/ to write, and nothing of its ledger or the keys.
func Confine(c *casefile.Case, spec sandbox.Spec) (sandbox.Spec, error) {
	v, err := viewOf(c)
	if err != nil {
		return spec, err
	}
	return v.grant(spec), nil
}

func (v *view) grant(spec sandbox.Spec) sandbox.Spec {
	spec.Evidence = slices.Concat(spec.Evidence, v.evidence)
	spec.Hidden = slices.Concat(spec.Hidden, v.hidden)
	spec.Writable = append(slices.Clone(spec.Writable), v.writable)
	return spec
}

func viewOf(c *casefile.Case) (*view, error) {
	keys, err := home.Path("")
	if err == nil {
		keys, err = filepath.Abs(keys)
	}
	if err != nil {
		return nil, err
	}
	v := &view{writable: filepath.Join(c.Folder, casefile.WorkName), hidden: []string{c.Folder, keys}}
	// A case may come from someone else, and a link here would make any folder writable.
	if info, err := os.Lstat(v.writable); err != nil || !info.IsDir() {
		return nil, errors.Join(err, errors.New(v.writable+" must be a folder, and not a link to one"))
	}
	if v.work, err = filepath.EvalSymlinks(v.writable); err != nil {
		return nil, err
	}
	v.keys, _ = filepath.EvalSymlinks(keys) // empty, so holding nothing, until the first key is made
	snapshot, err := c.Snapshot()
	if err != nil {
		return nil, err
	}
	runs, err := snapshot.Runs()
	for _, root := range c.Evidence {
		whole := slices.ContainsFunc(runs, func(run *casefile.Run) bool { return slices.Contains(run.Paths, root.Location) })
		// Evidence that is not mounted now must not stop work on the rest.
		if place, err := c.Locate(root, nil); err == nil {
			v.place(root, place, whole)
		}
	}
	return v, err
}

// place shows a root whole if it was given whole. An image that was picked out of a folder does not bring its neighbours.
func (v *view) place(root *casefile.Root, place string, whole bool) {
	base, err := filepath.EvalSymlinks(place)
	if err != nil {
		return
	}
	// Whatever a case's manifest says, the keys are not evidence.
	if fspath.Within(base, v.keys) {
		return
	}
	v.roots = append(v.roots, placedRoot{root, base})
	if whole && base != filepath.Dir(v.work) {
		v.evidence = append(v.evidence, place)
		return
	}
	for _, file := range root.Files {
		path := filepath.Join(place, filepath.FromSlash(file.Path))
		if resolved, err := filepath.EvalSymlinks(path); err == nil && fspath.Within(resolved, base) && !fspath.Within(resolved, v.keys) {
			v.evidence = append(v.evidence, path)
		}
	}
}

// locate finds the root that holds a path, and the sealed file there if it is one.
func (v *view) locate(path string) (root *placedRoot, file *casefile.SealedFile) {
	for i := range v.roots {
		if r := &v.roots[i]; fspath.Within(path, r.base) {
			inner, _ := filepath.Rel(r.base, path)
			byPath := func(f casefile.SealedFile, name string) int { return strings.Compare(f.Path, name) }
			at, found := slices.BinarySearchFunc(r.Files, filepath.ToSlash(inner), byPath)
			root = r
			if found {
				return root, &r.Files[at]
			}
		}
	}
	return root, nil
}
