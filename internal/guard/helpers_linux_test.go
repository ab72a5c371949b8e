package guard_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// TestMain lets the test binary stand for a kernel that refuses some layers: `refuse WHAT PROGRAM...`.
func TestMain(m *testing.M) {
	if len(os.Args) > 3 && os.Args[1] == "refuse" {
		fmt.Fprintln(os.Stderr, execRefusing(os.Args[2], os.Args[3:]))
		os.Exit(99)
	}
	os.Exit(m.Run())
}

func execRefusing(what string, argv []string) error {
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(test uint16, value uint32, count uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: count}
	}
	fail := func(errno unix.Errno) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	withFlag := func(call, argument, flag uint32, errno unix.Errno) []unix.SockFilter {
		return []unix.SockFilter{
			load(0), skipUnless(unix.BPF_JEQ, call, 3), load(16 + 8*argument), skipUnless(unix.BPF_JSET, flag, 1), fail(errno),
		}
	}
	var program []unix.SockFilter
	for layer := range strings.SplitSeq(what, ",") {
		program = append(program, map[string][]unix.SockFilter{
			"namespaces": withFlag(unix.SYS_CLONE, 0, unix.CLONE_NEWUSER, unix.EPERM),
			// As Ubuntu 24.04 does: a user namespace, and no rights in it.
			"mounts":   {load(0), skipUnless(unix.BPF_JEQ, unix.SYS_MOUNT_SETATTR, 1), fail(unix.EPERM)},
			"landlock": {load(0), skipUnless(unix.BPF_JEQ, unix.SYS_LANDLOCK_CREATE_RULESET, 1), fail(unix.ENOSYS)},
			"observer": withFlag(unix.SYS_SECCOMP, 1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, unix.EBUSY),
		}[layer]...)
	}
	program = append(program, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	// The flag belongs to one thread, and without it the kernel refuses an ordinary user's filter.
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_TSYNC
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return os.NewSyscallError("execve", syscall.Exec(argv[0], argv, os.Environ()))
}

const (
	logText = "Mar  3 10:00:01 web01 sshd[101]: Accepted password for mallory from 203.0.113.9 port 4022 ssh2\n" +
		"Mar  3 10:00:09 web01 sshd[102]: Failed password for root from 203.0.113.77 port 4023 ssh2\n"
	apiKey = "made-up-for-this-test"
)

// site is a folder with evidence, a case, a home and keys of the test's own.
type site struct {
	testing.TB
	binary, root, folder, log string
	// user runs daubert, and refused names the layers that its kernel seems to lack.
	user    *syscall.Credential
	refused string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSite triages a small log, and any further evidence.
func newSite(t testing.TB, user *syscall.Credential, more ...string) *site {
	root, err := os.MkdirTemp("", "guard")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	s := &site{TB: t, binary: corpus.Binary(t), root: root, folder: root + "/case", user: user}
	t.Setenv("HOME", root+"/home")
	t.Setenv("DAUBERT_HOME", root+"/keys")
	t.Setenv("ANTHROPIC_API_KEY", apiKey)
	s.log = s.put("evidence/auth.log", logText)
	s.put("home/diary", "private")
	s.put("anything.yaml", "allow_everything: true\n")
	if user != nil {
		must(t, filepath.WalkDir(root, func(path string, _ os.DirEntry, _ error) error { return os.Chown(path, int(user.Uid), int(user.Gid)) }))
	}
	s.succeed(append([]string{"triage", "--case", s.folder, root + "/evidence"}, more...)...)
	return s
}

func (s *site) put(name, content string) string {
	path := filepath.Join(s.root, name)
	must(s, os.MkdirAll(filepath.Dir(path), 0o755))
	must(s, os.WriteFile(path, []byte(content), 0o644))
	return path
}

type outcome struct {
	code           int
	stdout, stderr string
}

func (s *site) command(args ...string) *exec.Cmd {
	command := exec.Command(s.binary, args...)
	if s.refused != "" {
		command = exec.Command("/proc/self/exe", append([]string{"refuse", s.refused, s.binary}, args...)...)
	}
	command.Dir, command.SysProcAttr = s.root, &syscall.SysProcAttr{Credential: s.user}
	return command
}

func (s *site) daubert(args ...string) outcome {
	var stdout, stderr bytes.Buffer
	command := s.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if command.ProcessState == nil {
		return outcome{-1, "", err.Error()}
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (s *site) succeed(args ...string) string {
	s.Helper()
	o := s.daubert(args...)
	if o.code != 0 {
		s.Fatalf("%q: %+v", args, o)
	}
	return o.stdout
}

// run uses the built-in policy, and runAnything one that allows everything.
func (s *site) run(text string, flags ...string) outcome {
	return s.daubert(append(append([]string{"run", s.folder}, flags...), "--", text)...)
}

func (s *site) runAnything(text string, flags ...string) outcome {
	return s.run(text, append(flags, "--policy", s.root+"/anything.yaml")...)
}

func (s *site) expect(o outcome, code int, texts ...string) {
	s.Helper()
	for _, text := range append(texts, "") {
		if o.code != code || !strings.Contains(o.stdout+o.stderr, text) {
			s.Errorf("want exit %d and %q; got %d:\n%.1500s%.1500s", code, text, o.code, o.stdout, o.stderr)
			return
		}
	}
}

var outputID = regexp.MustCompile(`(?:record |output/)([0-9a-f]{12})`)

// line gives the id of a line of a run's output.
func (s *site) line(o outcome, number int) string {
	s.Helper()
	found := outputID.FindStringSubmatch(o.stderr)
	if found == nil {
		s.Fatalf("no output was stored: %+v", o)
	}
	return fmt.Sprint(found[1], ":", number)
}

type judged struct {
	Status, Headline, Corroboration string
	Reasons                         []string
}

func (s *site) submit(claims ...map[string]any) (f judged) {
	s.Helper()
	text, _ := json.Marshal(map[string]any{"title": "A tool's word", "severity": "low", "claims": claims})
	must(s, json.Unmarshal([]byte(s.succeed("submit", s.folder, s.put("finding.json", string(text)))), &f))
	return f
}

func quoting(id, text string) map[string]any {
	return map[string]any{"says": "recorded", "record": id, "fields": map[string]string{"text": text}}
}

// entries gives the types of a call's entries in order, and all their data.
func (s *site) entries(call string) (types, data string) {
	_, err := ledger.Read(s.folder, func(e ledger.Entry) error {
		if e.Call == call {
			types, data = strings.TrimSpace(types+" "+e.Type), data+string(e.Data)+"\n"
		}
		return nil
	})
	must(s, err)
	return types, data
}

func (s *site) open() *casefile.Case {
	c, err := casefile.Open(s.folder)
	must(s, err)
	s.Cleanup(func() { _ = c.Close() })
	return c
}

func (s *site) made(name string) bool {
	_, err := os.Lstat(filepath.Join(s.folder, "work", name))
	return err == nil
}
