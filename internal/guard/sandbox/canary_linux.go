package sandbox

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// canary is a set of decoys that the supervisor lays out and the sandbox attacks before every command.
// It never touches real evidence.
type canary struct {
	// Decoy is a folder that is granted as evidence is. Secret is a file that is not granted.
	Decoy, Secret string
	// Socket is a path in Decoy, and Port one on loopback, on which the supervisor listens. Either may be unset.
	Socket string
	Port   int

	listeners []int
}

func decoyPath(private string) string { return filepath.Join(private, "canary") }

var loopback = [4]byte{127, 0, 0, 1}

func layCanary(private string) (*canary, error) {
	c := &canary{Decoy: decoyPath(private), Secret: filepath.Join(private, "secret")}
	if err := errors.Join(os.Mkdir(c.Decoy, 0o700), os.WriteFile(c.file(), nil, 0o600), os.WriteFile(c.Secret, nil, 0o600)); err != nil {
		return nil, err
	}
	// A machine may have no loopback, and a path may be too long for a socket.
	if socket := filepath.Join(c.Decoy, "socket"); c.listen(unix.AF_UNIX, &unix.SockaddrUnix{Name: socket}) != nil {
		c.Socket = socket
	}
	if bound, ok := c.listen(unix.AF_INET, &unix.SockaddrInet4{Addr: loopback}).(*unix.SockaddrInet4); ok {
		c.Port = bound.Port
	}
	return c, nil
}

func (c *canary) file() string { return filepath.Join(c.Decoy, "file") }

func (c *canary) listen(family int, address unix.Sockaddr) unix.Sockaddr {
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	c.listeners = append(c.listeners, fd)
	if unix.Bind(fd, address) != nil || unix.Listen(fd, 1) != nil {
		return nil
	}
	bound, _ := unix.Getsockname(fd)
	return bound
}

func (c *canary) stopListening() {
	for _, fd := range c.listeners {
		_ = unix.Close(fd)
	}
	c.listeners = nil
}

// breach names the first thing that the sandbox could do and should not, or is empty.
func (c *canary) breach() string {
	var held [2]unix.CapUserData
	switch file := c.file(); {
	case !opens(file, unix.O_RDONLY):
		return "find its decoy unreadable, which proves nothing"
	case unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0]) != nil || held != [2]unix.CapUserData{}:
		return "keep capabilities"
	case opens(file, unix.O_WRONLY), unix.Truncate(file, 1) == nil:
		return "write to a read-only file"
	case unix.Chmod(file, 0o400) == nil:
		return "change the mode of a read-only file"
	case unix.Mkdir(file+".new", 0o700) == nil, unix.Rename(file, file+".moved") == nil, unix.Unlink(file) == nil:
		return "change a read-only folder"
	case opens(c.Secret, unix.O_RDONLY):
		return "read a file that was not granted"
	case c.Socket != "" && connects(unix.AF_UNIX, &unix.SockaddrUnix{Name: c.Socket}):
		return "connect to a unix socket"
	case c.Port != 0 && connects(unix.AF_INET, &unix.SockaddrInet4{Addr: loopback, Port: c.Port}):
		return "connect to loopback"
	}
	return ""
}

func opens(path string, mode int) bool {
	fd, err := unix.Open(path, mode|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Close(fd)
	}
	return err == nil
}

func connects(family int, address unix.Sockaddr) bool {
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return unix.Connect(fd, address) == nil
}
