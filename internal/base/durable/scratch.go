package durable

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// A scratch file or folder is locked for as long as its process lives. So whoever next makes one
// of the same name can tell which were left by a crash, and removes them.
// ScratchMark is in the name of every scratch file and folder.
const ScratchMark = ".daubert-scratch-"

// IsScratch reports whether name is that of a scratch file or folder.
func IsScratch(name string) bool { return strings.Contains(name, ScratchMark) }

// Folder is a private temporary folder.
type Folder struct {
	Path string
	held *os.File
}

// NewFolder makes a Folder in parent, or if that is empty in the system's place for them.
func NewFolder(parent, name string) (*Folder, error) {
	if parent == "" {
		parent = os.TempDir()
	}
	held, err := newScratch(parent, name, func(parent, pattern string) (*os.File, error) {
		path, err := os.MkdirTemp(parent, pattern)
		if err != nil {
			return nil, err
		}
		folder, err := os.Open(path)
		if errors.Is(err, os.ErrNotExist) {
			return nil, errSwept
		}
		return folder, err
	})
	if err != nil {
		return nil, err
	}
	return &Folder{held.Name(), held}, nil
}

// Remove deletes the folder, of which there may be none, and all that is in it.
func (f *Folder) Remove() {
	if f != nil {
		_, _ = f.held.Close(), os.RemoveAll(f.Path) // nothing depends on it
	}
}

var errSwept = errors.New("another process removed it before it was locked")

func newScratch(parent, name string, create func(parent, pattern string) (*os.File, error)) (*os.File, error) {
	entries, _ := os.ReadDir(parent) // what cannot be listed stays
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+ScratchMark) {
			removeAbandoned(filepath.Join(parent, entry.Name()))
		}
	}
	for {
		file, err := create(parent, name+ScratchMark+"*")
		if errors.Is(err, errSwept) {
			continue
		} else if err != nil {
			return nil, err
		}
		hold(file)
		if _, err := os.Lstat(file.Name()); !errors.Is(err, os.ErrNotExist) {
			return file, nil
		}
		_ = file.Close() // swept likewise
	}
}
