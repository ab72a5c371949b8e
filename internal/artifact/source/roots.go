package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// Root is one folder of evidence. Files that are given one by one share the root of their folder.
type Root struct {
	// Name tells roots apart, and is part of every record's id, so it must not depend on where the folder lies.
	Name string
	*evidence.Tree
	// Seals holds the items that have been hashed, by path.
	Seals map[string]*evidence.Seal
}

// Resolve gives the absolute paths, without links, leaving out any that another of them contains.
func Resolve(paths []string) ([]string, error) {
	if runtime.GOOS == "windows" {
		paths = expandWildcards(paths)
	}
	var resolved []string
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err == nil {
			absolute, err = filepath.EvalSymlinks(absolute)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s does not exist", path)
		} else if err != nil {
			return nil, err
		}
		resolved = append(resolved, absolute)
	}
	slices.Sort(resolved)
	resolved = slices.Compact(resolved)
	folders := slice.Filter(resolved, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	})
	return slices.DeleteFunc(resolved, func(path string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return folder != path && fspath.Within(path, folder) })
	}), nil
}

// ScanRoots lists what resolved paths hold.
func ScanRoots(ctx context.Context, opener *evidence.Opener, paths []string) ([]*Root, error) {
	var roots []*Root
	for _, path := range paths {
		tree, err := opener.Scan(ctx, path)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(roots, func(r *Root) bool { return r.Base == tree.Base }); i >= 0 {
			roots[i].absorb(tree)
			continue
		}
		name := Unused(strings.Trim(filepath.Base(tree.Base), `/\`), func(name string) bool {
			return slices.ContainsFunc(roots, func(r *Root) bool { return r.Name == name })
		})
		roots = append(roots, &Root{Name: name, Tree: tree, Seals: map[string]*evidence.Seal{}})
	}
	return roots, nil
}

// Unused gives name, or name with the first number that makes it free.
func Unused(name string, taken func(string) bool) string {
	name = cmp.Or(name, "root")
	candidate := name
	for n := 2; taken(candidate); n++ {
		candidate = fmt.Sprintf("%s~%d", name, n)
	}
	return candidate
}

// absorb adds the tree of another file in the same folder. Each segment of a split image may bring the same collection.
func (r *Root) absorb(tree *evidence.Tree) {
	r.Items = union(r.Items, tree.Items, func(item evidence.Item) string { return item.Path })
	describe := func(p evidence.Problem) string { return p.Path + "\x00" + p.Cause }
	r.Problems, r.Skipped = union(r.Problems, tree.Problems, describe), union(r.Skipped, tree.Skipped, describe)
	r.Assumed = slice.With(r.Assumed, tree.Assumed...)
	for _, c := range tree.Collections {
		if i := slices.IndexFunc(r.Collections, func(own *evidence.Collection) bool { return own.Name == c.Name }); i >= 0 {
			r.Collections[i].Files = union(r.Collections[i].Files, c.Files, func(f *evidence.File) string { return f.Path })
		} else {
			r.Collections = append(r.Collections, c)
		}
	}
}

func union[T any](a, b []T, key func(T) string) []T {
	all := append(a, b...)
	slices.SortStableFunc(all, func(x, y T) int { return cmp.Compare(key(x), key(y)) })
	return slices.CompactFunc(all, func(x, y T) bool { return key(x) == key(y) })
}

// FilesOf opens evidence in roots that have just been scanned.
func FilesOf(opener *evidence.Opener, roots []*Root) Files {
	return Files{Opener: opener, Base: func(name string) (string, error) {
		if i := slices.IndexFunc(roots, func(r *Root) bool { return r.Name == name }); i >= 0 {
			return roots[i].Base, nil
		}
		return "", fmt.Errorf("no evidence is named %q", name)
	}}
}
