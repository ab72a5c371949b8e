package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// place is where a path leads in the sandbox.
type place struct {
	path           string
	isDir, missing bool
}

func (t task) proc() string { return "/proc/" + strconv.Itoa(int(t)) }

// descriptor gives the path of an open file, or of the working folder.
func (t task) descriptor(fd int32) (string, error) {
	if fd == unix.AT_FDCWD {
		return os.Readlink(t.proc() + "/cwd")
	}
	return os.Readlink(t.proc() + "/fd/" + strconv.Itoa(int(fd)))
}

// resolve follows an absolute path as the task would, so that a link cannot make one file pass for another.
func (t task) resolve(name string) (place, error) {
	const maxLinks = 40
	at, rest := place{path: "/", isDir: true}, strings.Split(name, "/")
	for links := 0; len(rest) > 0 && links <= maxLinks; {
		next := path.Join(at.path, rest[0])
		rest = rest[1:]
		if next == at.path {
			continue
		}
		// The sandbox's /proc/self means nothing to a process outside it.
		outside := t.proc() + "/root" + next
		own, inSelf := strings.CutPrefix(strings.Replace(next, "/proc/thread-self", "/proc/self", 1), "/proc/self")
		if inSelf && (own == "" || own[0] == '/') {
			outside = t.proc() + own
		}
		info, err := os.Lstat(outside)
		tooLong := errors.Is(err, unix.ENAMETOOLONG) && len(next) < unix.PathMax-64
		if tooLong || errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, fs.ErrPermission) {
			isLink := func(part string) bool { return part == "cwd" || part == "root" || part == "fd" }
			if strings.HasPrefix(next, "/proc/") && slices.ContainsFunc(rest, isLink) {
				return place{}, fmt.Errorf("%s could not be followed", name)
			}
			return place{path: path.Join(append([]string{next}, rest...)...), missing: true}, nil
		} else if err != nil {
			return place{}, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			at = place{path: next, isDir: info.IsDir()}
			continue
		}
		target, err := os.Readlink(outside)
		links++
		switch {
		case err != nil:
			return place{}, err
		case path.IsAbs(target):
			at = place{path: "/", isDir: true}
		case strings.HasPrefix(next, "/proc/") && strings.Contains(target, ":["):
			return place{path: next}, nil // a pipe
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return at, nil
}
