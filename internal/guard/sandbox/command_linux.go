package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
)

// order is what the second stage is to do.
type order struct {
	Canary    canary
	Argv, Env []string
	Script    string
	Dir, Home string
}

// report is a message from the second stage. The first tells of the canary. It and each Step wait for leave to go on.
type report struct {
	Breach string
	Step   *Step
	Echoed string
	Fed    bool
}

// line is the second stage's end of the control socket.
type line struct {
	mu    sync.Mutex
	out   *gob.Encoder
	leave chan bool
}

func (l *line) tell(r report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.out.Encode(r) // if the supervisor is gone, listen ends the sandbox
}

// ask returns once the supervisor agrees. It refuses by killing the sandbox.
func (l *line) ask(r report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.out.Encode(r)
	<-l.leave
}

// listen ends the sandbox if the supervisor dies.
func (l *line) listen(in *gob.Decoder) {
	for leave := true; in.Decode(&leave) == nil; {
		l.leave <- leave
	}
	_ = syscall.Kill(0, syscall.SIGKILL) // its own process group; in a PID namespace the exit below kills all
	syscall.Exit(exitBroken)
}

func runCommandStage(control *os.File) int {
	var o order
	in := gob.NewDecoder(control)
	if err := in.Decode(&o); err != nil {
		return exitBroken
	}
	supervisor := &line{out: gob.NewEncoder(control), leave: make(chan bool)}
	go supervisor.listen(in)
	supervisor.ask(report{Breach: o.Canary.breach()})
	if len(o.Argv) > 0 {
		return runProgram(o)
	}
	return runScript(o, supervisor)
}

// The exit codes by which shells tell of a program that did not start.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

// runProgram stays as the program's parent, because the first process of a PID namespace has to reap orphans.
func runProgram(o order) int {
	path, err := interp.LookPathDir(o.Dir, expand.ListEnviron(o.Env...), o.Argv[0])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return exitNotFound
	}
	child, err := syscall.ForkExec(path, o.Argv, &syscall.ProcAttr{Env: o.Env, Files: []uintptr{0, 1, 2}})
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", path, err)
		return exitCannotRun
	}
	_, _ = os.Stdin.Close(), os.Stdout.Close() // so that the pipes end when the program closes them
	return waitFor(child)
}

// waitFor gives a child's exit code, and reaps orphans meanwhile.
func waitFor(child int) int {
	for {
		var status syscall.WaitStatus
		if pid, err := syscall.Wait4(-1, &status, 0, nil); pid == child {
			return exitCode(status)
		} else if err != nil && !errors.Is(err, syscall.EINTR) {
			return exitBroken
		}
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
