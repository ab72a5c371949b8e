package casefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// ErrProtected means that a file may not be written where it was asked for.
var ErrProtected = errors.New("nothing is written there")

var ownNames = []string{
	ManifestName, StoreName, StoreName + "-wal", StoreName + "-shm", ReportName, NextReportName, OutputName,
	ledger.FileName, ledger.CheckpointName,
}

// Destination resolves where a file is to be written. It refuses a place in the evidence, wherever that
// now lies, and the files of the case and of the user's keys. hints are where to look for the evidence first.
func (c *Case) Destination(path string, hints []string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		folder, name := filepath.Split(path)
		if resolved, err = filepath.EvalSymlinks(folder + "."); err != nil {
			return "", fmt.Errorf("the folder of %s: %w", path, err)
		}
		resolved = filepath.Join(resolved, name)
	}
	if err == nil {
		resolved, err = absolute(resolved)
	}
	if err != nil {
		return "", err
	}
	places, err := c.evidencePlaces(hints)
	if err != nil {
		return "", err
	}
	for _, place := range places {
		if liesIn(resolved, place) {
			return "", fmt.Errorf("%s is inside the evidence %s, and %w", path, place, ErrProtected)
		}
	}
	for _, name := range ownNames {
		if liesIn(resolved, filepath.Join(c.Folder, name)) {
			return "", fmt.Errorf("%s is the case's own %s, and %w", path, name, ErrProtected)
		}
	}
	if key, err := KeyPath(); err == nil && filepath.Ext(resolved) == ".key" && liesIn(resolved, filepath.Dir(key)) {
		return "", fmt.Errorf("%s is where a key is kept, and %w", path, ErrProtected)
	}
	return resolved, nil
}

// absolute differs from filepath.Abs in that the working folder's own links are resolved.
func absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	return filepath.Join(folder, path), err
}

// evidencePlaces lists the files and folders that were triaged, where they lay and where they lie now.
func (c *Case) evidencePlaces(hints []string) (places []string, err error) {
	snapshot, err := c.Snapshot()
	if err != nil {
		return nil, err
	}
	runs, err := snapshot.Runs()
	for _, run := range runs {
		places = append(places, run.Paths...)
	}
	given := slices.Clone(places)
	for _, root := range c.Evidence {
		now, lost := c.Locate(root, hints)
		for _, path := range given {
			if inner, within := fspath.Inner(path, root.Location); within && lost == nil {
				places = append(places, filepath.Join(now, inner))
			}
		}
		// A file that was given alone can bring others, such as an image's later segments.
		for _, file := range root.Files {
			if lost == nil && !slices.Contains(given, root.Location) {
				places = append(places, filepath.Join(now, filepath.FromSlash(file.Path)))
			}
		}
	}
	return places, err
}

// liesIn compares files and not names, so that letter case and second mounts make no difference.
func liesIn(path, place string) bool {
	wanted, err := os.Stat(place)
	for ; err == nil; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, wanted) {
			return true
		} else if path == filepath.Dir(path) {
			break
		}
	}
	return false
}

// CopyStore writes the store, whole and without its write-ahead log, to a new file.
func (c *Case) CopyStore(path string) error {
	_, err := c.db.Exec(`VACUUM INTO ?`, path)
	return diskFault(err)
}
