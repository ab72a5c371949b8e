package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id      uint64
	pid, _  uint32
	call, _ uint32
	_       uint64
	args    [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

func ioctl[T any](fd int, request uintptr, data *T) bool {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(data))); errno != unix.EINTR {
			return errno == 0
		}
	}
}

// observe reports the calls that the filter hands over, until no process is left under it.
// It lets each go on to the other layers, except a connection, which it answers itself.
func (s *supervisor) observe(listener int) {
	defer unix.Close(listener)
	// From Linux 6.6 this hands the processor straight over, in both directions.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		// Orphans that nobody reaps can keep the listener open, so the end of the sandbox is looked for too.
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if n, err := unix.Poll(ready, 50); errors.Is(err, unix.EINTR) || err == nil && n == 0 && s.ctx.Err() == nil {
			continue
		} else if ready[0].Revents&unix.POLLIN == 0 {
			return
		}
		var n notification
		if !ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &n) {
			continue // the caller died or was interrupted
		}
		if s.spec.Observe != nil && s.observing.Load() {
			if event := describe(n); event.Action != "" && ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &n.id) {
				s.spec.Observe(event)
			}
		}
		answer := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if n.call == unix.SYS_CONNECT || n.call == unix.SYS_SOCKET {
			answer = response{id: n.id, errno: -int32(unix.ENETUNREACH)}
		}
		ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &answer)
	}
}

// describe gives the zero Event for a call that is of no interest.
func describe(n notification) (event Event) {
	var err error
	switch t, a := task(n.pid), n.args; n.call {
	case unix.SYS_OPENAT:
		event, err = t.opening(int32(a[0]), a[1], a[2])
	case sysOpen:
		event, err = t.opening(unix.AT_FDCWD, a[0], a[1])
	case sysCreat:
		event, err = t.opening(unix.AT_FDCWD, a[0], unix.O_WRONLY)
	case unix.SYS_EXECVE:
		event, err = t.executing(unix.AT_FDCWD, a[0], a[1])
	case unix.SYS_EXECVEAT:
		event, err = t.executing(int32(a[0]), a[1], a[2])
	case unix.SYS_GETDENTS64, sysGetdents:
		event.Action = List
		event.Target, err = t.descriptor(int32(a[0]))
	case unix.SYS_CONNECT:
		event.Action = Connect
		event.Target, err = t.address(a[1], a[2])
	case unix.SYS_SOCKET:
		if a[0] != unix.AF_NETLINK { // the C library asks there for the machine's addresses
			event = Event{Action: Connect, Target: socketName(a[0], a[1]&socketTypeMask)}
		}
	}
	if err != nil {
		return Event{Action: Unseen, Target: err.Error()}
	}
	return event
}

func socketName(family, kind uint64) string {
	if kind == unix.SOCK_DGRAM && (family == unix.AF_INET || family == unix.AF_INET6) {
		return "udp"
	}
	return fmt.Sprintf("socket of family %d and type %d", family, kind)
}

// task is a thread in the sandbox, by its number outside.
type task int

func (t task) opening(folder int32, name, flags uint64) (Event, error) {
	found, err := t.pathAt(folder, name)
	if found.isDir || flags&unix.O_PATH != 0 { // reading a folder is seen as a listing
		return Event{}, err
	}
	action := Update
	switch {
	case flags&unix.O_ACCMODE == unix.O_RDONLY:
		action = Read
	case flags&unix.O_ACCMODE == unix.O_WRONLY, flags&unix.O_TRUNC != 0:
		action = Write
	}
	return Event{Action: action, Target: found.path, Missing: found.missing}, err
}

// What is kept of a program's arguments.
const maxArguments, maxArgumentBytes = 256, 16 << 10

func (t task) executing(folder int32, name, argv uint64) (Event, error) {
	found, err := t.pathAt(folder, name)
	event := Event{Action: Exec, Target: found.path, Missing: found.missing}
	for size := 0; err == nil && argv != 0; argv += 8 {
		var pointer [8]byte
		if err = t.read(argv, pointer[:]); err != nil || pointer == [8]byte{} {
			break
		}
		if len(event.Argv) == maxArguments || size > maxArgumentBytes {
			event.Argv = append(event.Argv, "…")
			break
		}
		var arg string
		arg, err = t.text(binary.NativeEndian.Uint64(pointer[:]))
		event.Argv = append(event.Argv, arg)
		size = size + len(arg)
	}
	return event, err
}

func (t task) pathAt(folder int32, name uint64) (place, error) {
	path, err := t.text(name)
	if err != nil {
		return place{}, err
	}
	if path == "" || path[0] != '/' {
		start, err := t.descriptor(folder)
		if err != nil {
			return place{}, err
		}
		path = start + "/" + path
	}
	return t.resolve(path)
}

func (t task) address(pointer, size uint64) (string, error) {
	raw := make([]byte, unix.SizeofSockaddrAny)
	if err := t.read(pointer, raw[:min(size, uint64(len(raw)))]); err != nil {
		return "", err
	}
	port := binary.BigEndian.Uint16(raw[2:])
	switch family := binary.NativeEndian.Uint16(raw); family {
	case unix.AF_INET:
		return "tcp:" + netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), port).String(), nil
	case unix.AF_INET6:
		return "tcp:" + netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])), port).String(), nil
	case unix.AF_UNIX:
		if raw[2] == 0 {
			raw[2] = '@'
		}
		name, _, _ := bytes.Cut(raw[2:], []byte{0})
		return "unix:" + string(name), nil
	default:
		return fmt.Sprintf("address of family %d", family), nil
	}
}

func (t task) read(address uint64, into []byte) error {
	if len(into) == 0 {
		return nil
	}
	local := unix.Iovec{Base: &into[0]}
	local.SetLen(len(into))
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}
	if _, err := unix.ProcessVMReadv(int(t), []unix.Iovec{local}, remote, 0); err != nil {
		return fmt.Errorf("reading a program's memory: %w", err)
	}
	return nil
}

// text reads a C string of up to the length of a path, in pieces that never cross into a page that may be unmapped.
func (t task) text(address uint64) (string, error) {
	const piece = 512
	var text []byte
	for len(text) < unix.PathMax {
		part := make([]byte, piece-address%piece)
		if err := t.read(address, part); err != nil {
			return "", err
		}
		before, _, ended := bytes.Cut(part, []byte{0})
		text = append(text, before...)
		address = address + uint64(len(part))
		if ended {
			return string(text), nil
		}
	}
	return string(text) + "…", nil
}
