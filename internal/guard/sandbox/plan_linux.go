package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// access is what a grant allows.
type access int

const (
	readable access = iota
	runnable
	writable
	temporary // writable, and libraries may be loaded from it
	device    // read and write, as /dev/null is
)

type grant struct {
	Path     string // without links
	Access   access
	IsDir    bool
	IsDevice bool
}

// plan is how the first stage confines itself.
type plan struct {
	Grants []grant
	// Links are the other names by which granted paths were given.
	Links                     map[string]string
	Dir, Scratch, Stage, Self string
	Memory                    int64
	Without                   omissions

	hidden []string
}

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

// newPlan lays out a sandbox. private is a new folder that holds its scratch folder and its canary.
func newPlan(spec Spec, private string) (*plan, error) {
	p := &plan{
		Links: map[string]string{}, Scratch: filepath.Join(private, "tmp"), Stage: filepath.Join(private, "root"),
		Memory: spec.Limits.Memory, Without: spec.without, hidden: []string{private},
	}
	if p.Memory != 0 && p.Memory < MinMemory {
		return nil, fmt.Errorf("the memory limit must be at least %s", words.Size(MinMemory))
	}
	var err error
	if p.Self, err = os.Executable(); err != nil {
		return nil, err
	}
	if p.Dir, err = p.resolve(cmp.Or(spec.Dir, "/")); err != nil {
		return nil, fmt.Errorf("the working folder: %w", err)
	}
	if err := errors.Join(os.Mkdir(p.Scratch, 0o700), os.Mkdir(p.Stage, 0o700)); err != nil {
		return nil, err
	}
	home, _ := os.UserHomeDir()
	for _, path := range append([]string{home}, spec.Hidden...) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && path != "" {
			p.hidden = append(p.hidden, resolved)
		}
	}
	for _, group := range []struct {
		paths    []string
		access   access
		optional bool
	}{
		{systemPaths(), runnable, true}, {devices, device, true}, {append([]string{p.Self}, spec.ReadOnly...), runnable, false},
		{append([]string{decoyPath(private)}, spec.Evidence...), readable, false},
		{spec.Writable, writable, false}, {[]string{p.Scratch}, temporary, false},
	} {
		for _, path := range group.paths {
			resolved, err := p.resolve(path)
			if err == nil {
				err = p.add(resolved, group.access)
			}
			if err != nil && !group.optional {
				return nil, fmt.Errorf("showing %s in the sandbox: %w", path, err)
			}
		}
	}
	for _, word := range append(pathsIn(spec.Script), spec.Argv...) {
		if rest, found := strings.CutPrefix(word, "~/"); found {
			word = home + "/" + rest
		}
		p.keepLinks(word)
	}
	return p, p.settle()
}

// pathsIn gives the first words of a script that could be paths. It need not be exact: they grant nothing.
func pathsIn(script string) []string {
	const most = 200
	words := strings.FieldsFunc(script, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`=;|&<>()", r) })
	return words[:min(len(words), most)]
}

// keepLinks keeps the links by which a path leads to the grants, as /cases does when it stands for a mounted disk.
func (p *plan) keepLinks(path string) {
	at := p.Dir
	if filepath.IsAbs(path) {
		at = "/"
	}
	for part := range strings.SplitSeq(path, "/") {
		at = filepath.Join(at, part)
		info, err := os.Lstat(at)
		if err != nil {
			return
		} else if info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		target, err := filepath.EvalSymlinks(at)
		if err != nil || fspath.Within(at, "/proc", "/dev") ||
			!slices.ContainsFunc(p.Grants, func(g grant) bool { return fspath.Within(target, g.Path) || fspath.Within(g.Path, target) }) {
			return
		}
		p.Links[at], at = target, target
	}
}

func (p *plan) resolve(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", errors.New("the path is not absolute")
	}
	resolved, err := filepath.EvalSymlinks(path)
	path = filepath.Clean(path)
	if err == nil && resolved != path {
		p.Links[path] = resolved
	}
	return resolved, err
}

// add grants a path or, if something hidden lies below it, all that lies beside the way there.
// Landlock cannot take back a part of what it has granted.
func (p *plan) add(path string, access access) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		p.Links[path], err = os.Readlink(path)
		return err
	}
	if !slices.ContainsFunc(p.hidden, func(hidden string) bool { return hidden != path && fspath.Within(hidden, path) }) {
		p.Grants = append(p.Grants, grant{path, access, info.IsDir(), info.Mode()&fs.ModeDevice != 0})
		return nil
	}
	entries, err := os.ReadDir(path)
	for i := 0; i < len(entries) && err == nil; i++ {
		if below := filepath.Join(path, entries[i].Name()); !slices.Contains(p.hidden, below) {
			err = p.add(below, access)
		}
	}
	return err
}

// settle puts folders before what they hold, and drops what a folder already grants.
func (p *plan) settle() error {
	slices.SortStableFunc(p.Grants, func(a, b grant) int { return strings.Compare(a.Path, b.Path) })
	var kept, folders []grant
	for _, g := range p.Grants {
		if slices.ContainsFunc(folders, func(above grant) bool { return above.Access == g.Access && fspath.Within(g.Path, above.Path) }) {
			continue
		}
		kept = append(kept, g)
		if g.IsDir {
			folders = append(folders, g)
		}
	}
	p.Grants = kept
	for _, open := range kept {
		for i := 0; i < len(kept) && open.Access == writable; i++ {
			if kept[i].Access < writable && fspath.Within(kept[i].Path, open.Path) {
				return fmt.Errorf("%s cannot be kept read-only, because it lies in %s, where commands may write; move it out", kept[i].Path, open.Path)
			}
		}
	}
	return nil
}

func (p *plan) showsDevices() bool {
	return slices.ContainsFunc(p.Grants, func(g grant) bool { return g.IsDevice && g.Access < writable })
}

// environment holds nothing of the caller's but the folders of its programs.
func (p *plan) environment(extra []string) []string {
	fixed := []string{"PATH=" + strings.Join(SearchPath(), ":"), "HOME=" + p.Scratch, "TMPDIR=" + p.Scratch, "LANG=C.UTF-8", "TZ=UTC"}
	return append(slices.DeleteFunc(fixed, func(own string) bool {
		return slices.ContainsFunc(extra, func(given string) bool { return strings.HasPrefix(given, own[:strings.IndexByte(own, '=')+1]) })
	}), extra...)
}
