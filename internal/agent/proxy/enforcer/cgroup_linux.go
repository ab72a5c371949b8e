package enforcer

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A dash would make systemd take a slice for the child of another.
const groupPrefix = "daubert_proxy_"

// Group is a cgroup that this process made. Programs are attached to no other.
type Group struct {
	// Name is its place under the root of the hierarchy.
	Name string

	folder *os.File // locked, so that no other proxy sweeps it away
	*watcher
}

func hierarchy() (string, error) {
	for _, root := range []string{"/sys/fs/cgroup", "/sys/fs/cgroup/unified"} {
		if info := (unix.Statfs_t{}); unix.Statfs(root, &info) == nil && info.Type == unix.CGROUP2_SUPER_MAGIC {
			return root, nil
		}
	}
	return "", fmt.Errorf("%w: cgroup2 is not mounted at /sys/fs/cgroup", ErrUnavailable)
}

// NewGroup makes an empty cgroup, named as a systemd slice if asked. It first removes those that killed proxies left.
func NewGroup(slice bool) (*Group, error) {
	if os.Geteuid() != 0 {
		return nil, fmt.Errorf("%w: it needs root", ErrUnavailable)
	}
	root, err := hierarchy()
	if err != nil {
		return nil, err
	}
	sweep(root)
	g := &Group{Name: groupPrefix + strings.ToLower(rand.Text()[:12])}
	if slice {
		g.Name += ".slice"
	}
	path := filepath.Join(root, g.Name)
	if err = os.Mkdir(path, 0o755); err == nil {
		g.folder, err = claim(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return g, nil
}

func claim(path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = folder.Close()
		return nil, err
	}
	return folder, nil
}

// sweep spares a new cgroup, which its maker may not have locked yet.
func sweep(root string) {
	left, _ := filepath.Glob(filepath.Join(root, groupPrefix+"*"))
	for _, path := range left {
		if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if folder, err := claim(path); err == nil {
			remove(path)
			_ = folder.Close()
		}
	}
}

// remove fails, harmlessly, for a cgroup that holds a process: the programs then stay attached.
func remove(path string) {
	children, _ := os.ReadDir(path)
	for _, child := range children {
		if child.IsDir() {
			remove(filepath.Join(path, child.Name()))
		}
	}
	_ = unix.Rmdir(path)
}

// Path is the cgroup's folder.
func (g *Group) Path() string { return g.folder.Name() }

// Holds checks that a process is in this very cgroup, or below it.
func (g *Group) Holds(pid int) error {
	memberships, err := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid))
	if err != nil {
		return err
	}
	made, _ := g.folder.Stat()
	present, _ := os.Stat(g.Path())
	for line := range strings.Lines(string(memberships)) {
		if strings.HasPrefix(strings.TrimSpace(line)+"/", "0::/"+g.Name+"/") && os.SameFile(made, present) {
			return nil
		}
	}
	return fmt.Errorf("process %d is not in the cgroup %s", pid, g.Name)
}

// Close delivers the last events, and removes the cgroup if it is empty. It never detaches the programs.
func (g *Group) Close() {
	g.stop()
	remove(g.Path())
	// On a machine that also has the old hierarchies, the engine makes a twin in each.
	twins, _ := filepath.Glob("/sys/fs/cgroup/*/" + g.Name)
	for _, twin := range twins {
		remove(twin)
	}
	_ = g.folder.Close()
}
