//go:build unix

package durable

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func names(t *testing.T, folder string) (all []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

func TestOnlyAbandonedScratchIsRemoved(t *testing.T) {
	parent, elsewhere := t.TempDir(), t.TempDir()
	live, err := NewFolder(parent, "x")
	dead, other := NewFolder(parent, "x")
	link := "x" + ScratchMark + "link"
	if err := errors.Join(err, other, dead.held.Close(), os.WriteFile(filepath.Join(dead.Path, "large"), nil, 0o600),
		os.Mkdir(filepath.Join(parent, "x.1"), 0o700),
		os.WriteFile(filepath.Join(elsewhere, "kept"), nil, 0o600), os.Symlink(elsewhere, filepath.Join(parent, link))); err != nil {
		t.Fatal(err)
	}
	defer live.Remove()
	next, err := NewFolder(parent, "x")
	if err != nil {
		t.Fatal(err)
	}
	next.Remove()
	if have, want := names(t, parent), []string{"x.1", filepath.Base(live.Path), link}; !slices.Equal(have, want) ||
		len(names(t, elsewhere)) != 1 {
		t.Errorf("%q is left, want %q", have, want)
	}
}

func TestWritersOfOneFileLeaveEachOtherAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 25 {
				if err := Write(path, []byte("whole"), 0o644); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	err := Stream(path, 0o644, func(w io.Writer) error {
		fmt.Fprint(w, "half")
		return io.ErrUnexpectedEOF
	})
	if content, _ := os.ReadFile(path); err == nil || string(content) != "whole" || len(names(t, filepath.Dir(path))) != 1 {
		t.Errorf("a failed write gave %v and left %q in %q", err, content, names(t, filepath.Dir(path)))
	}
}
