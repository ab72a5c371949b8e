package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// Findings are made only from evidence that held still while it was read. A file that did not costs only itself.

const typeRechecked = "evidence.rechecked"

// atRest compares a file's size and time with those that it had when it was listed and hashed.
func (item rootItem) atRest() error {
	info, err := os.Stat(filepath.Join(item.root.Base, filepath.FromSlash(item.Path)))
	if err != nil {
		return fmt.Errorf("%w: %w", evidence.ErrChanged, err)
	}
	if info.Mode().IsRegular() && info.Size() != item.root.Seals[item.Path].Size || !info.ModTime().Equal(item.ModTime) {
		return fmt.Errorf("%w: %w", evidence.ErrChanged, source.ErrWrittenTo)
	}
	return nil
}

// leaveOut keeps a file that is changing from being sealed or read.
func (item rootItem) leaveOut() {
	delete(item.root.Seals, item.Path)
	item.root.Problems = append(item.root.Problems, changedProblem(item.Path))
}

func changedProblem(file string) evidence.Problem {
	return evidence.Problem{Path: file, Cause: source.ErrWrittenTo.Error(), Hint: "copy it to a new folder, and add that"}
}

// key is how a run lists the file among those that changed.
func (item rootItem) key() string { return path.Join(item.root.Name, item.Path) }

// recheck compares each sealed file, and the blocks of it that were read, with its seal. It gives those that differ, and why.
func (in *intake) recheck(ctx context.Context, progress source.Progress) (changed []rootItem, causes []error, err error) {
	items, size := in.items()
	progress.Start("Checking seals", size)
	failures := make([]error, len(items))
	err = source.ForEach(ctx, len(items), func(i int) {
		failures[i] = in.recheckItem(items[i])
		progress.Advance(items[i].Size)
	})
	for i, failure := range failures {
		if failure != nil {
			changed, causes = append(changed, items[i]), append(causes, fmt.Errorf("%s: %w", items[i].Path, failure))
		}
	}
	return changed, causes, err
}

func (in *intake) recheckItem(item rootItem) error {
	seal, trail := item.root.Seals[item.Path], in.trails[[2]string{item.root.Base, item.Path}]
	if seal == nil {
		return nil
	}
	if err := item.atRest(); err != nil || trail == nil {
		return err
	}
	r, err := evidence.OpenFile(item.root.Base, item.Path)
	if err != nil {
		return err
	}
	defer r.Close()
	return trail.Recheck(r, seal)
}

// withdrawChanged fails the sources in the files that have changed since this run sealed them, and reports whether there are any.
// The change of a file that an earlier run sealed is an error: findings may rest on it.
func (r *run) withdrawChanged(ctx context.Context) (withdrawn bool, err error) {
	changed, causes, err := r.intake.recheck(ctx, r.Progress)
	if err != nil || len(changed) == 0 {
		return false, err
	}
	reason := errors.Join(causes...)
	if err := r.c.Log(typeRechecked, r.record.Call, map[string]any{"unchanged": false, "reason": reason.Error()}); err != nil {
		return false, err
	}
	for _, item := range changed {
		if sealed, err := r.before.Seal(item.root.Name, item.Path); sealed != nil || err != nil {
			return false, errors.Join(reason, err)
		}
		delete(item.root.Seals, item.Path)
		r.record.Changed = append(r.record.Changed, item.key())
	}
	for _, root := range r.intake.roots {
		keepSealed(root)
	}
	_, err = r.c.Commit(r.record.Call, func(tx *casefile.Tx) error { return r.withdraw(tx, changed) })
	return true, err
}

func (r *run) withdraw(tx *casefile.Tx, changed []rootItem) error {
	stored, err := tx.Sources()
	if err != nil {
		return err
	}
	for _, item := range changed {
		isIn := func(s *source.Source) bool {
			return s.Root == item.root.Name && s.Reads(cmp.Or(item.PartOf, item.Path))
		}
		r.intake.inventory.Sources = slices.DeleteFunc(r.intake.inventory.Sources, isIn)
		failed := 0
		for _, s := range stored {
			if isIn(s.Source) {
				tx.Withdraw(s)
				failed++
			}
		}
		if failed == 0 {
			r.record.Problems = append(r.record.Problems, changedProblem(item.Path))
		}
	}
	tx.PutRun(r.record)
	return nil
}
