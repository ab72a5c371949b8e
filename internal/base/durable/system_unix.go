//go:build unix

package durable

import (
	"errors"
	"os"
	"syscall"
)

// IsFull reports whether err comes from a disk or a quota that has no room left.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// hold may fail on a file system that has no locks, where removeAbandoned does nothing either.
func hold(file *os.File) {
	for errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX), syscall.EINTR) {
	}
}

func removeAbandoned(path string) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close()
	var info syscall.Stat_t
	fd := int(file.Fd())
	own := syscall.Fstat(fd, &info) == nil && int(info.Uid) == os.Geteuid()
	if own && syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		_ = os.RemoveAll(path) // it only takes room
	}
}

// putInPlace renames the file while it is still held, and closes it.
func putInPlace(file *os.File, path string) error {
	return errors.Join(os.Rename(file.Name(), path), file.Close())
}
