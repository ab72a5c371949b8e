package sandbox

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// A sandbox's first process has two stages, told apart by their argv[0]. Capabilities, Landlock and
// seccomp bind one thread, and Go has several: so the first stage confines one thread and has it execute
// the second, which is confined whole.
const (
	confineStage = "daubert-sandbox-confine"
	commandStage = "daubert-sandbox"
	// controlFD is the socket to the supervisor, which is the process that started the sandbox.
	controlFD = 3
	// exitBroken is the exit code of a first process that lost its supervisor or could not go on.
	exitBroken = 125
)

// Go starts packages in the order of their paths as soon as their imports are ready. This package imports
// little, so the stages skip some of what the rest of the binary does at its start.
func init() {
	if len(os.Args) > 1 && os.Args[0] == HolderPath {
		syscall.Exit(hold(os.Args[1:]))
	}
	if len(os.Args) != 1 {
		return
	}
	switch os.Args[0] {
	case confineStage:
		runtime.LockOSThread()
		fmt.Fprintln(os.Stderr, "daubert: starting the sandbox:", confine(os.NewFile(controlFD, "control")))
		syscall.Exit(exitBroken)
	case commandStage:
		syscall.CloseOnExec(controlFD)
		syscall.Exit(runCommandStage(os.NewFile(controlFD, "control")))
	}
}

// confinement is the first stage's answer. The observer's descriptor travels with it.
type confinement struct {
	Layers Layers
	// NoMounts says why the namespaces are of no use, and Failure what else went wrong.
	NoMounts, Failure string
}

// confine returns only if it fails.
func confine(control *os.File) error {
	var p plan
	if err := gob.NewDecoder(control).Decode(&p); err != nil {
		return err
	}
	var answer confinement
	listener, err := p.apply(&answer)
	if err != nil {
		answer.Failure = err.Error()
	}
	var rights []byte
	if answer.Layers.Observer {
		rights = unix.UnixRights(listener)
	}
	message, _ := json.Marshal(answer) // strings and numbers
	if sendErr := unix.Sendmsg(controlFD, message, rights, nil, 0); sendErr != nil || err != nil {
		syscall.Exit(exitBroken) // the supervisor has been told, or is gone
	}
	defer runtime.KeepAlive(control)
	return syscall.Exec(p.Self, []string{commandStage}, nil)
}

var errLeftOut = errors.New("left out")

func (p *plan) apply(answer *confinement) (listener int, err error) {
	layers := &answer.Layers
	if layers.Namespaces = !p.Without.Namespaces; layers.Namespaces {
		if err := p.enterRoot(); err != nil {
			answer.NoMounts = err.Error()
			return -1, err
		}
	}
	// The caller's shell may have left descriptors open, and no layer governs one that already is.
	closing := os.NewSyscallError("close_range", unix.CloseRange(controlFD+1, math.MaxInt32, unix.CLOSE_RANGE_CLOEXEC))
	if err := errors.Join(closing, os.Chdir(p.Dir), p.setLimits(), dropPrivileges()); err != nil {
		return -1, err
	}
	if p.Without.Landlock {
		layers.refuse("landlock", errLeftOut)
	} else if layers.Landlock, err = landlockABI(); err != nil {
		layers.refuse("landlock", err)
	} else if err := p.landlock(layers.Landlock, layers.Namespaces); err != nil {
		return -1, fmt.Errorf("applying Landlock: %w", err)
	}
	err = errLeftOut
	if !p.Without.Seccomp && !p.Without.Observer {
		listener, err = installObserved(layers.Namespaces)
	}
	layers.Observer = err == nil
	if err != nil {
		layers.refuse("observer", err)
		if !p.Without.Seccomp {
			_, err = filter(layers.Namespaces, false).install(0)
		}
	}
	layers.Seccomp = err == nil
	if err != nil {
		layers.refuse("seccomp", err)
	}
	return listener, nil
}

// setLimits bounds data and not address space, which Go, Java and .NET reserve by the gigabyte.
func (p *plan) setLimits() error {
	var data unix.Rlimit
	err := errors.Join(unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}), unix.Getrlimit(unix.RLIMIT_DATA, &data))
	limit := min(uint64(p.Memory), data.Max)
	if err == nil && p.Memory > 0 {
		err = unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit})
	}
	return os.NewSyscallError("setrlimit", err)
}

// dropPrivileges leaves no capability, and no way to gain one by executing a program, even for root.
func dropPrivileges() error {
	// This ends past the last capability, or at once for a user who has none to drop.
	for capability := uintptr(0); unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) == nil; {
		capability++
	}
	var none [2]unix.CapUserData
	return errors.Join(os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)),
		os.NewSyscallError("capset", unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])))
}
