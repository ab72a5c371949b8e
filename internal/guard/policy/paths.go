package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/guard/shell"
)

const maxLinks = 40 // as in Linux

// resolver remembers, for one decision, what each path is.
type resolver map[string]entry

type entry struct {
	exists bool
	link   string
}

func (r resolver) stat(path string) entry {
	e, known := r[path]
	if !known {
		info, err := os.Lstat(path)
		e.exists = err == nil
		if e.exists && info.Mode()&os.ModeSymlink != 0 {
			e.link, _ = os.Readlink(path) // a link that has just gone is judged as a plain name
		}
		r[path] = e
	}
	return e
}

// resolve follows links as the kernel would, through names that do not exist yet too.
// It stops following in /proc, whose links would describe this process and not the command.
func (r resolver) resolve(path string, followLast bool) string {
	const separator = string(filepath.Separator)
	root := filepath.VolumeName(path) + separator
	done, rest := root, filepath.FromSlash(path[len(root)-1:])
	for links, missing := 0, 0; rest != ""; {
		name, after, more := strings.Cut(rest, separator)
		rest = after
		switch {
		case name == "" || name == ".":
			continue
		case done == "/proc":
			return filepath.Join(done, filepath.Clean(separator+name+separator+rest))
		case name == "..":
			done, missing = filepath.Dir(done), max(missing-1, 0)
			continue
		}
		next := strings.TrimSuffix(done, separator) + separator + name
		if missing > 0 || !r.stat(next).exists {
			done, missing = next, missing+1
			continue
		}
		link := r.stat(next).link
		if link == "" || !more && !followLast || links == maxLinks {
			done = next
			continue
		}
		links++
		if filepath.IsAbs(link) {
			done = root
		}
		rest = link + separator + rest
	}
	return done
}

// layout is a scope with its links resolved.
type layout struct {
	resolver
	caseFolder, work    string
	evidence, protected []string
	// policies are the policy's own files, which may be read.
	policies  []string
	sandboxed bool
}

func (p *Policy) survey(scope Scope) *layout {
	l := &layout{resolver: resolver{}, protected: slices.Clone(p.secrets), policies: p.files, sandboxed: scope.Rechecked}
	l.caseFolder, l.work = l.resolve(scope.Case, true), l.resolve(scope.Work, true)
	for _, path := range scope.Evidence {
		l.evidence = append(l.evidence, l.resolve(path, true))
	}
	for _, path := range scope.Protected {
		l.protected = append(l.protected, l.resolve(path, true))
	}
	return l
}

func (l *layout) zone(path string, changes bool) string {
	holds := func(folder string) bool { return fspath.Within(path, folder) }
	// A case may be kept inside a protected folder, whose other contents stay protected.
	guards := func(folder string) bool {
		return holds(folder) && (!fspath.Within(l.work, folder) || !holds(l.work)) &&
			!slices.ContainsFunc(l.evidence, func(root string) bool { return holds(root) && fspath.Within(root, folder) })
	}
	switch {
	case slices.ContainsFunc(l.protected, guards), changes && slices.Contains(l.policies, path):
		return "protected"
	case slices.ContainsFunc(l.evidence, holds):
		return "evidence"
	case holds(l.work):
		return "work"
	case holds(l.caseFolder):
		return "case"
	}
	return "host"
}

// held names something under a folder that must not be used as the folder is.
func (l *layout) held(folder string, mode shell.Mode) string {
	var precious []string
	switch {
	case mode == shell.List:
	case mode == shell.Read:
		precious = slice.Filter(l.protected, func(path string) bool { return fspath.Within(path, folder) && l.stat(path).exists })
	case mode == shell.Remove && folder == l.work:
		return "the work folder itself"
	case folder == l.work:
		precious = l.evidence
	default:
		precious = slices.Concat(l.evidence, []string{l.caseFolder}, l.policies, l.protected)
	}
	for _, path := range precious {
		if path != folder && fspath.Within(path, folder) {
			return path
		}
	}
	return ""
}

// substitution is the name under which the sandbox shows the pipe of <(...) or >(...).
const substitution = "/dev/fd/63"

// isStream finds the devices that hold nothing. Other descriptors could be evidence that was opened for reading.
func isStream(path string, mode shell.Mode) bool {
	switch path {
	case "/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2":
		return mode != shell.Remove
	case "/dev/stdin", "/dev/zero", "/dev/random", "/dev/urandom":
		return mode == shell.Read || mode == shell.List
	}
	descriptor, found := strings.CutPrefix(path, "/dev/fd/")
	return found && mode == shell.Read && strings.Trim(descriptor, "0123456789") == ""
}

func isDisk(path string) bool {
	kinds := []string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "loop", "nbd", "md", "dm-", "sr", "mapper/", "disk", "rdisk"}
	return slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasPrefix(path, "/dev/"+kind) })
}
