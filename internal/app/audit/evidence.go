package audit

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// checkEvidence hashes every sealed file again.
func (a *Result) checkEvidence(ctx context.Context, c *casefile.Case, store casefile.Snapshot, sealed []casefile.SealedFile,
	progress source.Progress) (intact bool, err error) {
	before, bases := len(a.Failures), map[string]string{}
	for _, root := range c.Evidence {
		bases[root.Name], err = c.Locate(root, nil)
		if err != nil && len(root.Files) > 0 {
			a.fail("%v", err)
		} else if err == nil {
			a.Places = append(a.Places, bases[root.Name])
		}
	}
	changed, err := store.ChangedFiles()
	if err != nil {
		return false, err
	}
	for _, file := range slices.Sorted(maps.Keys(changed)) {
		a.note("%s was written to during its triage, so it was not hashed, and no claim may cite it", file)
	}
	sealed = slice.Filter(sealed, func(file casefile.SealedFile) bool {
		return bases[file.Root] != "" && !changed[path.Join(file.Root, file.Path)]
	})
	for _, file := range sealed {
		a.Files, a.Bytes = a.Files+1, a.Bytes+file.Size
	}
	progress.Start("Hashing", a.Bytes)
	faults := make([]string, len(sealed))
	err = source.ForEach(ctx, len(sealed), func(i int) { faults[i] = rehash(ctx, store, bases[sealed[i].Root], sealed[i], progress) })
	for i, fault := range faults {
		if fault != "" {
			a.fail("evidence %s: %s", filepath.Join(bases[sealed[i].Root], filepath.FromSlash(sealed[i].Path)), fault)
		}
	}
	return len(a.Failures) == before, err
}

func rehash(ctx context.Context, store casefile.Snapshot, base string, file casefile.SealedFile, progress source.Progress) (fault string) {
	r, err := evidence.OpenFile(base, file.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return "it is missing"
	} else if err != nil {
		return source.Unreadable("", err).Cause
	}
	defer r.Close()
	now, err := evidence.NewSeal(ctx, r, progress.Advance)
	if err != nil {
		return err.Error()
	}
	then := &evidence.Seal{Size: file.Size, SHA256: file.SHA256}
	if stored, err := store.Seal(file.Root, file.Path); err == nil && stored != nil {
		then.Blocks = stored.Blocks
	}
	fault = then.Differs(now)
	if fault != "" {
		return "it has changed: " + fault
	}
	if !bytes.Equal(then.Blocks, now.Blocks) {
		return "its block digests in the store are not those of the file"
	}
	return ""
}
