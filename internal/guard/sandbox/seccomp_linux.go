package sandbox

import (
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Calls that kernels add later are answered as by a kernel without them, so none can open a new way out.
const lastKnownCall = unix.SYS_SET_MEMPOLICY_HOME_NODE

var (
	// forbiddenCalls change mounts or namespaces, reach into processes or the kernel, or take connections.
	// setsid is here because the session is how the sandbox's processes are counted and killed.
	forbiddenCalls = []uint32{
		unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT, unix.SYS_MOUNT_SETATTR, unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT,
		unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSMOUNT, unix.SYS_FSPICK, unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_SETSID,
		unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD, unix.SYS_OPEN_BY_HANDLE_AT,
		unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_FANOTIFY_INIT,
		unix.SYS_SYSLOG, unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD,
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE,
		unix.SYS_KEXEC_LOAD, unix.SYS_REBOOT, unix.SYS_SWAPON, unix.SYS_SWAPOFF, unix.SYS_ACCT, unix.SYS_BIND, unix.SYS_LISTEN,
	}
	// absentCalls keep their arguments where a filter cannot see them. Programs fall back to the older calls.
	absentCalls = []uint32{unix.SYS_CLONE3, unix.SYS_OPENAT2, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER}
	// metadataCalls are not governed by Landlock, so without read-only mounts they are refused everywhere.
	metadataCalls = append([]uint32{
		unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR,
	}, oldMetadataCalls...)
	// sharedCalls reach the machine's other programs unless an IPC namespace is in the way.
	sharedCalls = []uint32{
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
		unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	}
	observedCalls = []uint32{unix.SYS_OPENAT, sysOpen, sysCreat, unix.SYS_EXECVE, unix.SYS_EXECVEAT, unix.SYS_GETDENTS64, sysGetdents}

	// Some ioctls change a file through a descriptor that was opened to read. These do not.
	harmlessIoctls = []uint32{
		unix.TCGETS, unix.TIOCGWINSZ, unix.TIOCGPGRP, unix.TIOCINQ, fionbio, fionclex, fioclex,
		unix.BLKGETSIZE, unix.BLKGETSIZE64, unix.BLKSSZGET, unix.BLKPBSZGET, unix.BLKROGET, unix.FS_IOC_GETFLAGS,
	}
)

const (
	fionbio, fionclex, fioclex = 0x5421, 0x5450, 0x5451

	socketTypeMask = 0xf
	newNamespaces  = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS
)

// code is classic BPF over a seccomp_data.
type code []unix.SockFilter

func load(offset uint32) code {
	return code{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

// argument loads the low half of an argument, on a little-endian machine.
func argument(i uint32) code { return load(16 + 8*i) }
func mask(bits uint32) code  { return code{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}} }
func answer(action uint32) code {
	return code{{Code: unix.BPF_RET | unix.BPF_K, K: action}}
}
func fail(errno unix.Errno) code { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs body, which must end in an answer, if the loaded value passes the test.
func when(test uint16, value uint32, body ...code) code {
	joined := slices.Concat(body...)
	return append(code{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(joined))}}, joined...)
}

// unless runs body if the loaded value is another.
func unless(value uint32, body code) code {
	return append(code{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: uint8(len(body))}}, body...)
}

func whenAny(values []uint32, body ...code) (all code) {
	for _, value := range values {
		all = append(all, when(unix.BPF_JEQ, value, body...)...)
	}
	return all
}

// filter lets a program make a stream socket, so that the address it wants can be seen, and never connect it.
// Whatever it hands to the observer as a connection, the observer refuses; if that has died, the kernel does.
func filter(namespaces, observed bool) code {
	allow, refuse := answer(unix.SECCOMP_RET_ALLOW), fail(unix.EPERM)
	watch, connection := allow, fail(unix.ENETUNREACH)
	if observed {
		watch = answer(unix.SECCOMP_RET_USER_NOTIF)
		connection = watch
	}
	forbidden := forbiddenCalls
	if !namespaces {
		forbidden = slices.Concat(forbidden, metadataCalls, sharedCalls)
	}
	is := func(value uint32, body ...code) code { return when(unix.BPF_JEQ, value, body...) }
	withoutFastOpen := func(flags uint32) code {
		return slices.Concat(argument(flags), when(unix.BPF_JSET, unix.MSG_FASTOPEN, refuse), allow)
	}
	return slices.Concat(load(4), unless(auditArch, answer(unix.SECCOMP_RET_KILL_PROCESS)), load(0),
		when(unix.BPF_JGT, lastKnownCall, fail(unix.ENOSYS)),
		whenAny(observedCalls, watch),
		whenAny(forbidden, refuse),
		whenAny(absentCalls, fail(unix.ENOSYS)),
		is(unix.SYS_CLONE, argument(0), when(unix.BPF_JSET, newNamespaces|unix.CLONE_NEWCGROUP, refuse), allow),
		is(unix.SYS_IOCTL, argument(1), whenAny(harmlessIoctls, allow), fail(unix.ENOTTY)),
		is(unix.SYS_CONNECT, connection),
		is(unix.SYS_SOCKET, argument(1), mask(socketTypeMask),
			is(unix.SOCK_STREAM, argument(2), whenAny([]uint32{0, unix.IPPROTO_TCP},
				argument(0), whenAny([]uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6}, allow), connection), connection),
			connection),
		// One end of a pair of datagram sockets could still send to any path.
		is(unix.SYS_SOCKETPAIR, argument(1), mask(socketTypeMask), whenAny([]uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}, allow), refuse),
		is(unix.SYS_SENDTO, withoutFastOpen(3)), is(unix.SYS_SENDMSG, withoutFastOpen(2)), is(unix.SYS_SENDMMSG, withoutFastOpen(3)),
		allow)
}

// install puts a filter on the calling thread. With the flag for one, it gives the listener's descriptor.
func (c code) install(flags uintptr) (int, error) {
	if auditArch == 0 {
		return -1, errors.New("the filter does not know the system calls of " + runtime.GOARCH)
	}
	program := unix.SockFprog{Len: uint16(len(c)), Filter: &c[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}

// installObserved gives the descriptor on which the observed calls arrive.
func installObserved(namespaces bool) (listener int, err error) {
	// The second flag, from Linux 5.19, keeps a signal from interrupting a call while the observer looks at it.
	program := filter(namespaces, true)
	listener, err = program.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		return program.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	return listener, err
}
