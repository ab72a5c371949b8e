package sandbox

import (
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/daubert-dfir/daubert/internal/base/durable"
)

// maxEchoed bounds Result.Echoed.
const maxEchoed = 64 << 10

// supervisor is the side of one sandbox that stays outside.
type supervisor struct {
	Process
	spec    Spec
	ctx     context.Context
	private *durable.Folder
	plan    *plan
	canary  *canary

	child     *exec.Cmd
	control   *os.File
	childEnds []*os.File // of the three pipes
	stderr    *os.File
	// exited is closed once the child is dead. It is reaped last, so that its number stays its own.
	exited    chan struct{}
	watching  sync.WaitGroup
	helpers   sync.WaitGroup
	observing atomic.Bool
}

// Start starts a sandbox with pipes to its stdin and stdout. It lives until its command or ctx ends, or until Close.
// An error means that the command never started.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	s := &supervisor{spec: spec}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.ended = make(chan struct{})
	in, out, err := s.start()
	if err != nil {
		err = cmp.Or(context.Cause(s.ctx), err)
		s.stop(err)
		s.finish()
		if s.Stdin != nil {
			_ = s.Close()
		}
		return nil, err
	}
	s.helpers.Go(func() { s.serve(in, out) })
	go s.finish()
	return &s.Process, nil
}

func (s *supervisor) start() (*gob.Decoder, *gob.Encoder, error) {
	if err := s.prepare(); err != nil {
		return nil, nil, err
	}
	var refused *noNamespaces
	err := s.confine()
	if errors.As(err, &refused) {
		s.reap()
		s.plan.Without.Namespaces = true
		err = s.confine()
		s.Layers.refuse("namespaces", refused)
	}
	for _, end := range s.childEnds {
		_ = end.Close()
	}
	if err == nil && !s.spec.reckless {
		err = s.Layers.check(s.plan.showsDevices())
	}
	if err != nil {
		return nil, nil, err
	}
	in, out := gob.NewDecoder(s.control), gob.NewEncoder(s.control)
	if err := s.prove(in, out); err != nil {
		return nil, nil, err
	}
	if s.spec.Confined != nil {
		if err := s.spec.Confined(s.Layers); err != nil {
			return nil, nil, err
		}
	}
	s.observing.Store(true)
	s.watching.Go(s.enforceLimits)
	s.helpers.Go(func() {
		_, err := io.Copy(cmp.Or(s.spec.Stderr, io.Discard), s.stderr)
		if err != nil {
			s.stop(err)
		}
	})
	return in, out, out.Encode(true)
}

func (s *supervisor) prepare() (err error) {
	if s.private, err = durable.NewFolder("", "sandbox"); err != nil {
		return fmt.Errorf("making the sandbox's scratch folder: %w", err)
	}
	private, err := filepath.Abs(s.private.Path)
	if err == nil {
		private, err = filepath.EvalSymlinks(private)
	}
	if err == nil {
		s.canary, err = layCanary(private)
	}
	if err == nil {
		s.plan, err = newPlan(s.spec, private)
	}
	if err != nil {
		return err
	}
	// Always pipes: a file's descriptor would lead, through /proc, to a mount that is not read-only.
	var readers, writers [3]*os.File
	for i := range readers {
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			return err
		}
	}
	s.Stdin, s.Stdout, s.stderr = writers[0], readers[1], readers[2]
	s.childEnds = []*os.File{readers[0], writers[1], writers[2]}
	return nil
}

// noNamespaces is the kernel's refusal, after which the other layers are tried alone.
type noNamespaces struct{ error }

// confine runs the first stage.
func (s *supervisor) confine() error {
	if err := s.spawn(); err != nil {
		return err
	}
	if err := gob.NewEncoder(s.control).Encode(s.plan); err != nil {
		return fmt.Errorf("starting the sandbox: %w", err)
	}
	message, rights := make([]byte, 64<<10), make([]byte, unix.CmsgSpace(4))
	var n, rightsSize int
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) {
		n, rightsSize, _, _, err = unix.Recvmsg(int(s.control.Fd()), message, rights, unix.MSG_CMSG_CLOEXEC)
	}
	if headers, _ := unix.ParseSocketControlMessage(rights[:rightsSize]); len(headers) == 1 {
		if fds, _ := unix.ParseUnixRights(&headers[0]); len(fds) == 1 {
			s.helpers.Go(func() { s.observe(fds[0]) })
		}
	}
	var answer confinement
	switch {
	case err != nil || json.Unmarshal(message[:n], &answer) != nil:
		return s.diedEarly()
	case answer.NoMounts != "":
		return &noNamespaces{errors.New(answer.NoMounts)}
	case answer.Failure != "":
		return fmt.Errorf("starting the sandbox: %s", answer.Failure)
	}
	s.Layers = answer.Layers
	return nil
}

func (s *supervisor) spawn() error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer theirs.Close()
	attributes := &syscall.SysProcAttr{Setsid: true}
	if !s.plan.Without.Namespaces {
		attributes.Cloneflags, attributes.AmbientCaps = newNamespaces, []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP}
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	}
	child := &exec.Cmd{
		Path: s.plan.Self, Args: []string{confineStage}, Env: []string{}, SysProcAttr: attributes,
		Stdin: s.childEnds[0], Stdout: s.childEnds[1], Stderr: s.childEnds[2], ExtraFiles: []*os.File{theirs},
	}
	if err := child.Start(); err != nil {
		_ = ours.Close()
		if !s.plan.Without.Namespaces {
			return &noNamespaces{fmt.Errorf("clone: %w", cmp.Or(errors.Unwrap(err), err))}
		}
		return fmt.Errorf("starting the sandbox: %w", err)
	}
	s.child, s.control, s.exited = child, ours, make(chan struct{})
	s.watching.Go(func() {
		defer close(s.exited)
		for errors.Is(unix.Waitid(unix.P_PID, child.Process.Pid, &unix.Siginfo{}, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
		}
	})
	s.watching.Go(func() {
		select {
		case <-s.ctx.Done():
		case <-s.exited:
		}
		s.killAll()
	})
	return nil
}

// prove has the second stage try the canary.
func (s *supervisor) prove(in *gob.Decoder, out *gob.Encoder) error {
	defer s.canary.stopListening()
	home, _ := os.UserHomeDir()
	var first report
	err := out.Encode(order{
		Canary: *s.canary, Argv: s.spec.Argv, Script: s.spec.Script,
		Env: s.plan.environment(s.spec.Env), Dir: s.plan.Dir, Home: cmp.Or(home, s.plan.Scratch),
	})
	if err != nil || in.Decode(&first) != nil {
		return s.diedEarly()
	}
	if first.Breach != "" {
		return fmt.Errorf("%w: under %v, the canary could %s", ErrUnavailable, s.Layers, first.Breach)
	}
	return nil
}

func (s *supervisor) diedEarly() error {
	for _, end := range s.childEnds {
		_ = end.Close()
	}
	_ = s.child.Process.Kill()
	said, _ := io.ReadAll(io.LimitReader(s.stderr, 300))
	return fmt.Errorf("the sandbox's first process ended early: %s", cmp.Or(strings.TrimSpace(string(said)), "it gave no reason"))
}

// serve answers the script until the sandbox ends.
func (s *supervisor) serve(in *gob.Decoder, out *gob.Encoder) {
	var echoed strings.Builder
	defer func() { s.result.Echoed = echoed.String() }()
	for {
		var r report
		if in.Decode(&r) != nil {
			return
		}
		if r.Fed || echoed.Len()+len(r.Echoed) > maxEchoed {
			s.result.Fed = true
		} else {
			echoed.WriteString(r.Echoed)
		}
		if r.Step != nil && s.spec.Judge != nil {
			if err := s.spec.Judge(s.ctx, *r.Step); err != nil {
				s.stop(err)
				return
			}
		}
		if r.Step != nil {
			_ = out.Encode(true) // the sandbox may have been killed meanwhile
		}
	}
}

// reap waits for the child, and gives its exit code.
func (s *supervisor) reap() int {
	if s.child == nil {
		return exitBroken
	}
	s.watching.Wait()
	_ = s.child.Wait() // the status is all that it has to tell
	stopped := context.Cause(s.ctx)
	if s.observing.Load() {
		s.stop(context.Canceled) // releases a Judge that is still waiting
	}
	s.helpers.Wait()
	_ = s.control.Close()
	status := s.child.ProcessState.Sys().(syscall.WaitStatus)
	s.child, s.result.Stopped = nil, stopped
	return exitCode(status)
}

func (s *supervisor) finish() {
	defer close(s.ended)
	s.result.ExitCode = s.reap()
	s.result.Layers = s.Layers
	for _, file := range append(s.childEnds, s.stderr) {
		_ = file.Close() // some are closed or nil
	}
	if s.canary != nil {
		s.canary.stopListening()
	}
	if s.private != nil && os.RemoveAll(s.private.Path) != nil {
		// A program may have left folders that cannot be entered.
		_ = filepath.WalkDir(s.private.Path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
	}
	s.private.Remove()
}
