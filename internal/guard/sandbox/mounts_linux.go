package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"golang.org/x/sys/unix"
)

var mountAttributes = map[access]uint64{
	readable:  unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOEXEC,
	runnable:  unix.MOUNT_ATTR_RDONLY,
	writable:  unix.MOUNT_ATTR_NOEXEC,
	temporary: 0,
	device:    unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOEXEC, // which stops chmod, and not writes
}

var deviceLinks = map[string]string{
	"/dev/fd": "/proc/self/fd", "/dev/stdin": "/proc/self/fd/0", "/dev/stdout": "/proc/self/fd/1", "/dev/stderr": "/proc/self/fd/2",
}

// makeRoot makes the empty root. Some kernels give a user namespace and then no rights in it, which shows here.
func (p *plan) makeRoot() error {
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Propagation: unix.MS_PRIVATE}); err != nil {
		return fmt.Errorf("mount_setattr: %w", err)
	}
	return os.NewSyscallError("mount", unix.Mount("sandbox", p.Stage, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"))
}

// enterRoot fills the empty root with the grants, each at its usual path, and leaves the machine's own behind.
func (p *plan) enterRoot() error {
	// Some programs ignore TMPDIR. Where /tmp holds grants it stays read-only, so that nothing can be put beside them.
	scratches := []string{"/dev/shm", "/tmp"}
	scratches = slices.DeleteFunc(scratches, func(folder string) bool {
		return fspath.Within(p.Dir, folder) || slices.ContainsFunc(p.Grants, func(g grant) bool { return fspath.Within(g.Path, folder) })
	})
	if err := p.makeRoot(); err != nil {
		return err
	}
	if err := p.makeMountPoints(scratches); err != nil {
		return err
	}
	for _, g := range p.Grants {
		if err := p.bind(g, g.Path); err != nil {
			return err
		}
	}
	for _, folder := range scratches {
		if err := p.bind(grant{Path: p.Scratch, Access: temporary}, folder); err != nil {
			return err
		}
	}
	// A container that masks parts of /proc forbids a new one. Most programs do without.
	_ = unix.Mount("proc", p.Stage+"/proc", "proc", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
	readOnly := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	if err := errors.Join(unix.MountSetattr(unix.AT_FDCWD, p.Stage, 0, readOnly), unix.Chdir(p.Stage)); err != nil {
		return fmt.Errorf("closing the new root: %w", err)
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("pivot_root: %w", err)
	}
	return os.NewSyscallError("umount", unix.Unmount(".", unix.MNT_DETACH))
}

// makeMountPoints runs before anything is mounted, so it cannot write to the machine's folders.
func (p *plan) makeMountPoints(scratches []string) error {
	root, err := os.OpenRoot(p.Stage)
	if err != nil {
		return err
	}
	defer root.Close()
	made := map[string]bool{"/": true}
	makeFolder := func(path string) {
		if !made[path] {
			made[path] = true
			err = errors.Join(err, root.MkdirAll("."+path, 0o755))
		}
	}
	for _, folder := range append(scratches, "/proc", p.Dir) {
		makeFolder(folder)
	}
	for _, g := range p.Grants {
		if g.IsDir {
			makeFolder(g.Path)
		} else {
			makeFolder(filepath.Dir(g.Path))
			err = errors.Join(err, root.WriteFile("."+g.Path, nil, 0o644))
		}
	}
	maps.Copy(p.Links, deviceLinks)
	for _, name := range slices.Sorted(maps.Keys(p.Links)) {
		// This fails only for a name that another link already leads through.
		if root.MkdirAll("."+filepath.Dir(name), 0o755) == nil {
			_ = root.Symlink(p.Links[name], "."+name)
		}
	}
	return err
}

func (p *plan) bind(g grant, at string) error {
	attributes := mountAttributes[g.Access] | unix.MOUNT_ATTR_NOSUID
	if !g.IsDevice {
		attributes |= unix.MOUNT_ATTR_NODEV
	}
	err := unix.Mount(g.Path, p.Stage+at, "", unix.MS_BIND|unix.MS_REC, "")
	if err == nil {
		err = unix.MountSetattr(unix.AT_FDCWD, p.Stage+at, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	}
	if err != nil {
		return fmt.Errorf("mounting %s: %w", g.Path, err)
	}
	return nil
}
