package durable

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// IsFull reports whether err comes from a disk or a quota that has no room left.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// Windows cannot lock a folder, so what a crash leaves there stays.
func hold(*os.File)          {}
func removeAbandoned(string) {}

// putInPlace closes the file and renames it. Windows refuses that for as long as anyone reads the old one.
func putInPlace(file *os.File, path string) error {
	if err := file.Close(); err != nil {
		return err
	}
	err := os.Rename(file.Name(), path)
	inUse := func() bool {
		return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
	}
	for pause := time.Millisecond; pause < 2*time.Second && inUse(); pause *= 2 {
		time.Sleep(pause)
		err = os.Rename(file.Name(), path)
	}
	return err
}
