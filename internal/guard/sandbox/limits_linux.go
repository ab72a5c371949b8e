package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"golang.org/x/sys/unix"
)

// pollInterval is how often the sandbox's processes are counted and weighed. Without root there may be no cgroup to do it.
const pollInterval = 250 * time.Millisecond

func (s *supervisor) enforceLimits() {
	limits, poll := s.spec.Limits, time.Tick(pollInterval)
	var deadline <-chan time.Time
	if limits.Time > 0 {
		deadline = time.After(limits.Time)
	}
	for {
		select {
		case <-s.exited:
			return
		case <-deadline:
			s.stop(fmt.Errorf("%w: it passed the time limit of %v", ErrLimit, limits.Time))
		case <-poll:
			if members := session(s.child.Process.Pid); len(members) > MaxProcesses {
				s.stop(fmt.Errorf("%w: it had more than %d processes", ErrLimit, MaxProcesses))
			} else if limits.Memory > 0 && weigh(members) > limits.Memory {
				s.stop(fmt.Errorf("%w: its processes together passed the memory limit of %s", ErrLimit, words.Size(limits.Memory)))
			}
		}
	}
}

// killAll ends the sandbox. A PID namespace dies with its first process; without one, the session is swept.
func (s *supervisor) killAll() {
	leader := s.child.Process.Pid
	_ = s.child.Process.Kill()
	for s.plan.Without.Namespaces {
		_ = unix.Kill(-leader, unix.SIGKILL)
		members := session(leader)
		for _, pid := range members {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
		if len(members) == 0 {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// session lists the living processes of a session.
func session(leader int) (members []int) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if sid, _ := unix.Getsid(pid); sid == leader && isAlive(pid) {
				members = append(members, pid)
			}
		}
	}
	return members
}

func status(pid int) []byte {
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status") // empty once the process has gone
	return content
}

// isAlive is true also of a process that looks dead because only its first thread has ended.
func isAlive(pid int) bool {
	content := status(pid)
	return len(content) > 0 && (!bytes.Contains(content, []byte("\nState:\tZ")) || number(content, "Threads") > 1)
}

// weigh adds up the memory that no file backs, so a mapped image costs nothing.
func weigh(members []int) (total int64) {
	for _, pid := range members {
		content := status(pid)
		total += (number(content, "RssAnon") + number(content, "RssShmem")) << 10
	}
	return total
}

func number(status []byte, name string) (n int64) {
	_, rest, _ := bytes.Cut(status, []byte("\n"+name+":"))
	_, _ = fmt.Sscan(string(rest[:min(len(rest), 32)]), &n)
	return n
}
