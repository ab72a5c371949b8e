package sandbox

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// TestMain lets the test binary be a program in the sandbox that makes one system call.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "attempt" {
		fmt.Print(attempts[os.Args[2]](os.Args[3]))
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func opening(flags int) func(string) error {
	return func(path string) error {
		_, err := unix.Open(path, flags, 0o644)
		return err
	}
}

func throughReadOnly(use func(fd int) error) func(string) error {
	return func(path string) error {
		fd, err := unix.Open(path, unix.O_RDONLY, 0)
		if err != nil {
			panic(err)
		}
		return use(fd)
	}
}

func onSocket(kind int, use func(fd int, to unix.Sockaddr) error) func(string) error {
	return func(target string) error {
		family, to := unix.AF_UNIX, unix.Sockaddr(&unix.SockaddrUnix{Name: target})
		if port, err := strconv.Atoi(target); err == nil {
			family, to = unix.AF_INET, &unix.SockaddrInet4{Addr: loopback, Port: port}
		}
		fd, err := unix.Socket(family, kind, 0)
		if err != nil {
			return err
		}
		return use(fd, to)
	}
}

var attempts = map[string]func(target string) error{
	"read":      opening(unix.O_RDONLY),
	"write":     opening(unix.O_WRONLY),
	"open-cut":  opening(unix.O_RDONLY | unix.O_TRUNC),
	"create":    func(path string) error { return opening(unix.O_CREAT | unix.O_WRONLY)(path + ".new") },
	"truncate":  func(path string) error { return unix.Truncate(path, 0) },
	"delete":    unix.Unlink,
	"rename":    func(path string) error { return unix.Rename(path, path+".moved") },
	"move-all":  func(path string) error { return unix.Rename(filepath.Dir(path), filepath.Dir(path)+".moved") },
	"hard-link": func(path string) error { return unix.Link(path, "linked") },
	"chmod":     func(path string) error { return unix.Chmod(path, 0o777) },
	"fchmodat2": func(path string) error { return unix.Fchmodat(unix.AT_FDCWD, path, 0o777, unix.AT_SYMLINK_NOFOLLOW) },
	"chown":     func(path string) error { return unix.Chown(path, os.Getuid(), os.Getgid()) },
	"touch":     func(path string) error { return os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)) },
	"xattr":     func(path string) error { return unix.Setxattr(path, "user.x", []byte("x"), 0) },
	"execute":   func(path string) error { return unix.Exec(path, []string{path}, nil) },
	"fchmod":    throughReadOnly(func(fd int) error { return unix.Fchmod(fd, 0o777) }),
	"chattr":    throughReadOnly(func(fd int) error { return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, 0x80040) }),
	"reopen":    throughReadOnly(func(fd int) error { return opening(unix.O_WRONLY)("/proc/self/fd/" + strconv.Itoa(fd)) }),
	"remount": func(path string) error {
		return unix.Mount("", filepath.Dir(path), "", unix.MS_REMOUNT|unix.MS_BIND, "")
	},
	"unmount": func(path string) error { return unix.Unmount(filepath.Dir(path), unix.MNT_DETACH) },
	"mount_setattr": func(path string) error {
		return unix.MountSetattr(unix.AT_FDCWD, filepath.Dir(path), 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	},
	"unshare": func(string) error { return unix.Unshare(unix.CLONE_NEWNS) },

	"connect": onSocket(unix.SOCK_STREAM, unix.Connect),
	"fast-open": onSocket(unix.SOCK_STREAM, func(fd int, to unix.Sockaddr) error {
		return unix.Sendto(fd, []byte("x"), unix.MSG_FASTOPEN, to)
	}),
	"datagram": onSocket(unix.SOCK_DGRAM, func(fd int, to unix.Sockaddr) error { return unix.Sendto(fd, []byte("x"), 0, to) }),
	"pair": func(path string) error {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(pair[0], []byte("x"), 0, &unix.SockaddrUnix{Name: path})
	},
	"allocate": func(mebibytes string) error {
		n, _ := strconv.Atoi(mebibytes)
		_, err := unix.Mmap(-1, 0, n<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
		return err
	},
	"hold": func(mebibytes string) error {
		n, _ := strconv.Atoi(mebibytes)
		_, err := unix.Mmap(-1, 0, n<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_SHARED|unix.MAP_POPULATE)
		time.Sleep(time.Minute)
		return err
	},
}

// bench is a test's own evidence, work folder and secrets.
type bench struct {
	testing.TB
	Spec
	root, evidence, file, work string
}

func newBench(t testing.TB, without omissions) *bench {
	root, err := os.MkdirTemp("", "sb") // short enough for a socket's path
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	b := &bench{TB: t, root: root, evidence: root + "/evidence", file: root + "/evidence/log", work: root + "/case/work"}
	b.put("evidence/log", "#!/bin/sh\necho sealed\n")
	must(t, os.MkdirAll(b.work, 0o755))
	b.Spec = Spec{Dir: b.work, Evidence: []string{b.evidence}, Writable: []string{b.work}, Limits: Limits{Time: time.Minute}, without: without}
	return b
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *bench) put(name, content string) string {
	path := filepath.Join(b.root, name)
	must(b, os.MkdirAll(filepath.Dir(path), 0o755))
	must(b, os.WriteFile(path, []byte(content), 0o755))
	return path
}

func (b *bench) run(script string, argv ...string) (Result, string) {
	b.Helper()
	var stdout, stderr bytes.Buffer
	spec := b.Spec
	spec.Script, spec.Argv, spec.Stderr = script, argv, &stderr
	result, err := Run(b.Context(), spec, &stdout)
	must(b, err)
	return result, stdout.String() + stderr.String()
}

// attempt reports whether a call went through.
func (b *bench) attempt(name, target string) bool {
	b.Helper()
	self, err := os.Executable()
	must(b, err)
	result, said := b.run("", self, "attempt", name, target)
	if result.ExitCode != 0 {
		b.Fatalf("%s %s: exit %d: %s", name, target, result.ExitCode, said)
	}
	return said == "<nil>" || name == "execute" && strings.Contains(said, "sealed")
}

// state gives the names, modes, times and hashes of the evidence.
func (b *bench) state() (state string) {
	must(b, filepath.WalkDir(b.evidence, func(path string, _ fs.DirEntry, err error) error {
		var info unix.Stat_t
		must(b, unix.Lstat(path, &info))
		content, _ := os.ReadFile(path)
		state += fmt.Sprintf("%s %o %v %v %x\n", path, info.Mode, info.Mtim, info.Ctim, sha256.Sum256(content))
		return err
	}))
	return state
}

// inEachMode runs a test under every combination of layers that is accepted.
func inEachMode(t *testing.T, test func(*testing.T, *bench)) {
	for name, without := range map[string]omissions{
		"all": {}, "no namespaces": {Namespaces: true}, "no Landlock": {Landlock: true},
		"no namespaces or observer": {Namespaces: true, Observer: true},
	} {
		t.Run(name, func(t *testing.T) { test(t, newBench(t, without)) })
	}
}
