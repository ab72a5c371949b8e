// Package durable replaces files so that a crash leaves either the old content or the new, and clears away what a crash left.
package durable

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

// Write replaces the file at path, and returns once the change is on disk.
func Write(path string, content []byte, mode os.FileMode) error {
	return Stream(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// sector is the most that a disk writes whole or not at all.
const sector = 512

// Overwrite is Write, done in place if the content fits one sector and is as long as the old. Unlike a crash,
// a reader at that moment may see a part of each.
func Overwrite(path string, content []byte, mode os.FileMode) error {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(content)) || len(content) > sector {
		return Write(path, content, mode)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil { // it may be another user's
		return Write(path, content, mode)
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

// Stream is Write for content that is too large to hold. If write fails, the old file stays.
func Stream(path string, mode os.FileMode, write func(io.Writer) error) error {
	file, err := newScratch(filepath.Dir(path), "."+filepath.Base(path), os.CreateTemp)
	if err != nil {
		return err
	}
	err = write(file)
	// Some shares have no modes. The file is private until Chmod, so going on without it is safe.
	_ = file.Chmod(mode)
	if err == nil {
		err = file.Sync()
	}
	if err == nil {
		err = putInPlace(file, path)
	}
	if err != nil {
		_, _ = file.Close(), os.Remove(file.Name())
		// The scratch file's name means nothing to the user.
		if failed := new(os.PathError); errors.As(err, &failed) && failed.Path == file.Name() {
			failed.Path = path
		}
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// SyncFolder makes the names in a folder durable. Windows has no such call and needs none.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// CreateSecret makes a file that only its owner can read, or gives fs.ErrExist. Of processes that try together, one succeeds.
func CreateSecret(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	return Write(path, content, 0o600)
}
