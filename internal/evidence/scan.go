package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
)

const skippedLink = "a symbolic link, which is not followed"

// scanner is one run of Scan.
type scanner struct {
	*Opener
	ctx  context.Context
	tree *Tree
	// claimed gives each later part of a container, by its addressKey, the address of the first.
	claimed map[string][]string
	names   map[string]bool // of the collections
	// alone is the name of the file that the user gave, if it was no folder.
	alone string
	// page is the code page of names that are not Unicode, or 0.
	page codepage.Page
	// relisting is set when the files are sealed already, so that their checksums need not be compared again.
	relisting bool
}

func (o *Opener) newScanner(ctx context.Context, base string, page codepage.Page) *scanner {
	return &scanner{Opener: o, ctx: ctx, tree: &Tree{Base: base}, page: page, claimed: map[string][]string{}, names: map[string]bool{}}
}

// place is where in the tree a folder lies.
type place struct {
	name      string
	notes     []string   // about the containers around it
	allowance *allowance // nil on the examiner's disk
	// host is set in an archive in a host's log folder, and folder is then that archive's path on the host.
	host   *collector
	folder string
}

func (p place) in(name string) place {
	p.name = joinPath(p.name, name)
	return p
}

func (p place) noting(format string, values ...any) place {
	p.notes = withStep(p.notes, fmt.Sprintf(format, values...))
	return p
}

// Scan lists what the file or folder at root holds. It fails only if root is not there or ctx ends:
// whatever cannot be read inside is one of the tree's Problems.
func (o *Opener) Scan(ctx context.Context, root string) (*Tree, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	s := o.newScanner(ctx, root, o.CodePage)
	top := &dirNode{}
	if info.IsDir() {
		o.spools.keepOutOf(root)
		s.walk(top, "")
	} else {
		s.tree.Base, s.alone = filepath.Dir(root), filepath.Base(root)
		s.addItem(top, s.alone)
	}
	s.visit(top, place{})
	for part, first := range s.claimed {
		if s.alone != "" && len(first) == 1 && part != s.alone {
			s.addItem(&dirNode{}, part)
		}
	}
	for i, item := range s.tree.Items {
		if first := s.claimed[item.Path]; first != nil {
			s.tree.Items[i].PartOf = first[0]
		}
	}
	slices.SortFunc(s.tree.Items, func(a, b Item) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(s.tree.Collections, func(a, b *Collection) int { return cmp.Compare(a.Name, b.Name) })
	return s.tree, ctx.Err()
}

func (s *scanner) hostPath(name string) string {
	return filepath.Join(s.tree.Base, filepath.FromSlash(name))
}

func (s *scanner) walk(dir *dirNode, name string) {
	if s.isKernelFolder(name) {
		s.skip(name, "a running kernel's view of itself, not stored files")
		return
	}
	entries, err := os.ReadDir(s.hostPath(name))
	if err != nil {
		s.problem(cmp.Or(name, "."), err)
	}
	for _, entry := range entries {
		switch {
		case s.ctx.Err() != nil:
			return
		case entry.IsDir():
			s.walk(dir.make(entry.Name()), joinPath(name, entry.Name()))
		default:
			s.addItem(dir, joinPath(name, entry.Name()))
		}
	}
}

// isKernelFolder spots a live /proc or /sys, whose files can be endless.
func (s *scanner) isKernelFolder(name string) bool {
	marker := map[string]string{"proc": "self/root", "sys": "fs/cgroup"}[filepath.Base(s.hostPath(name))]
	if marker == "" {
		return false
	}
	folder, err := os.Lstat(s.hostPath(name))
	_, markerErr := os.Lstat(s.hostPath(joinPath(name, marker)))
	return err == nil && markerErr == nil && folder.Size() == 0
}

func (s *scanner) addItem(dir *dirNode, name string) {
	info, err := os.Lstat(s.hostPath(name))
	switch {
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(s.hostPath(name)) // it only serves to name a time zone
		s.skipLink(name, target)
		return
	case !info.Mode().IsRegular():
		s.skip(name, errNotRegular.Error())
		return
	default:
		var file *os.File // opened only to learn whether it can be
		if file, err = os.OpenFile(s.hostPath(name), itemOpenFlags, 0); err == nil {
			err = file.Close()
		}
	}
	if err != nil {
		s.problem(name, err)
		return
	}
	s.tree.Items = append(s.tree.Items, Item{Path: name, Size: info.Size(), ModTime: info.ModTime()})
	dir.files = append(dir.files, &File{Path: path.Base(name), Size: info.Size(), Modified: info.ModTime(), Address: []string{name}})
}

func (s *scanner) skip(name, cause string) {
	s.tree.Skipped = append(s.tree.Skipped, Problem{Path: name, Cause: cause})
}

func (s *scanner) skipLink(name, target string) {
	s.tree.Skipped = append(s.tree.Skipped, Problem{Path: name, Cause: skippedLink, Target: target})
}

func (s *scanner) problem(name string, err error) {
	s.tree.Problems = append(s.tree.Problems, Explain(name, err))
}

// Explain describes an error of Open, or of reading what it gave, with the hint that goes with it.
func Explain(name string, err error) Problem {
	p := Problem{Path: name, Cause: strings.ReplaceAll(err.Error(), "\n", "; "), Hint: "check that the disk is sound and the copy is whole"}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		p.Cause = strings.Replace(p.Cause, failed.Error(), "it cannot be read: "+failed.Err.Error(), 1)
	}
	if fault, ok := errors.AsType[*disk.Fault](err); ok {
		p.Hint = fault.Hint
	} else if errors.Is(err, fs.ErrPermission) {
		p.Hint = "run as a user who may read it, or on a copy"
	}
	return p
}

// readSidecar gives the start of a collector's own file.
func (s *scanner) readSidecar(file *File, limit int64) ([]byte, error) {
	return s.readStart(s.tree.Base, file.Address, limit)
}

func (o *Opener) readStart(base string, address []string, limit int64) ([]byte, error) {
	reader, err := o.open(base, address)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return disk.Bytes(reader, 0, min(reader.Size(), limit))
}
