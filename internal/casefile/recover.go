package casefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// ErrUnmade means that the first triage of a case has not got as far as the case's first entry.
var ErrUnmade = errors.New("the triage that makes it has only just begun, or was cut short and has to be run again")

// unmade tells such a case from one that has lost its ledger.
func (c *Case) unmade() bool {
	lacks := func(name string) bool {
		_, err := os.Lstat(filepath.Join(c.Folder, name))
		return errors.Is(err, os.ErrNotExist)
	}
	if len(c.Evidence) > 0 || !lacks(ReportName) {
		return false
	} else if lacks(StoreName) && lacks(ledger.FileName) {
		return true
	}
	head, err := c.Head()
	return err == nil && head.Entries == 0
}

// PrecedesManifest reports whether Begin makes this name in a folder before the folder is a case.
func PrecedesManifest(name string) bool {
	return name == WorkName || name == runLockName || durable.IsScratch(name)
}

// relist gives the manifest the files that an interrupted run sealed and did not get to list.
func (c *Case) relist() error {
	snapshot, err := c.Snapshot()
	if err != nil {
		return err
	}
	unlisted, err := snapshot.Count(kindSeal)
	for _, root := range c.Evidence {
		unlisted -= len(root.Files)
	}
	if unlisted <= 0 || err != nil {
		return err
	}
	var unsettled []SealedFile
	_, err = ledger.Read(c.Folder, func(e ledger.Entry) error {
		switch e.Type {
		case TypeFinished: // what is missing of an earlier run was removed, and must stay missing for verify to find
			unsettled = nil
		case TypeSealed:
			unsettled = append(unsettled, SealedFile{})
			return json.Unmarshal(e.Data, &unsettled[len(unsettled)-1])
		}
		return nil
	})
	if err != nil || len(unsettled) == 0 {
		return err
	}
	for _, file := range unsettled {
		if root := c.Root(file.Root); root != nil {
			file.Root = ""
			root.Files = append(root.Files, file)
		}
	}
	for _, root := range c.Evidence {
		root.order()
	}
	return c.writeManifest()
}

// Unfinished has a sentence for each triage that has not ended, unless a later one was given all its evidence.
func Unfinished(runs []*Run) (sentences []string) {
	if len(runs) == 0 {
		return []string{"No triage has finished, so the evidence has not been examined."}
	}
	for i, run := range runs {
		if run.Finished.IsZero() && !slices.ContainsFunc(runs[i+1:], run.repeatedBy) {
			const sentence = "The triage of %s that began at %s has not finished, so records and findings may be missing."
			paths := cmp.Or(strings.Join(run.Paths, ", "), "the whole case")
			sentences = append(sentences, fmt.Sprintf(sentence, paths, words.Time(run.Started)))
		}
	}
	return sentences
}

func (r *Run) repeatedBy(later *Run) bool {
	if len(r.Paths) == 0 {
		return len(later.Paths) == 0
	}
	return !slices.ContainsFunc(r.Paths, func(path string) bool { return !fspath.Within(path, later.Paths...) })
}

var errDisk = errors.New("the disk failed a read or a write; if it is full or a quota is reached, make room and run the same command again")

// diskFault words SQLite's errors that are the disk's, and not the store's. Other errors pass.
func diskFault(err error) error {
	var cause *sqlite.Error
	switch {
	case !errors.As(err, &cause):
	case cause.Code() == sqlite3.SQLITE_FULL || cause.Code() == sqlite3.SQLITE_IOERR_SHMSIZE:
		return syscall.ENOSPC
	case cause.Code()&0xff == sqlite3.SQLITE_IOERR:
		return fmt.Errorf("%w (SQLite code %d)", errDisk, cause.Code())
	}
	return err
}

// noRoomIn tries to make what an open store needs, two more names. SQLite does not say why it cannot.
func noRoomIn(folder string) error {
	for range 2 {
		probe, err := durable.NewFolder(folder, ".probe")
		defer probe.Remove()
		if durable.IsFull(err) {
			return errors.Unwrap(err)
		}
	}
	return nil
}

func unwritten(err error) error { return fmt.Errorf("writing %s: %w", StoreName, diskFault(err)) }

// unread blames the case only if the disk is not at fault. Even a reader needs a little room beside the store.
func unread(err error) error {
	if err = diskFault(err); durable.IsFull(err) || errors.Is(err, errDisk) {
		return fmt.Errorf("%s: %w", StoreName, err)
	}
	return fmt.Errorf("%w: %s: %w", ErrDamaged, StoreName, err)
}
