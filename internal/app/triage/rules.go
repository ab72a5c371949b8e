package triage

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/rulepack"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// A case keeps a copy of each pack of rules but the built-in one. So later evidence meets the same rules, and a run can be repeated.

// zipPacks gives the copy of each, and none for the built-in one.
func (r *run) zipPacks() (copies [][]byte, err error) {
	copies = make([][]byte, len(r.rules.Origins))
	for i, origin := range r.rules.Origins {
		if !origin.Builtin && err == nil {
			copies[i], err = zipRules(origin)
		}
	}
	return copies, err
}

func (r *run) keepRules(tx *casefile.Tx, copies [][]byte) (err error) {
	for i, origin := range r.rules.Origins {
		pack := casefile.RulePack{Name: origin.Name, SHA256: r.rules.Set.Digests[i]}
		if !origin.Builtin {
			pack.Path = origin.Path
			if pack.Copy, err = tx.KeepRules(origin.Name, copies[i]); err != nil {
				return err
			}
		}
		r.record.Rules = append(r.record.Rules, pack)
	}
	return nil
}

// RulesOf opens the packs of a run. It leaves out those of which the case has no copy, as the first release kept none.
func RulesOf(snapshot casefile.Snapshot, packs []casefile.RulePack) (origins []sigma.Origin, err error) {
	for _, pack := range packs {
		if pack.Copy == "" {
			if pack.Name == detect.Builtin.Name {
				origins = append(origins, detect.Builtin)
			}
			continue
		}
		zipped, err := snapshot.Rules(pack.Copy)
		if err != nil {
			return nil, err
		}
		origin, err := rulepack.Open(zipped)
		if err != nil {
			return nil, err
		}
		origin.Name, origin.Path = pack.Name, pack.Path
		origins = append(origins, origin)
	}
	return origins, nil
}

// RememberedRules gives the packs of a case's last run, but for the built-in one and those that are given again,
// under the same name or with the same files.
func RememberedRules(folder string, given []sigma.Origin) ([]sigma.Origin, error) {
	c, err := casefile.Open(folder)
	if err != nil {
		return nil, nil //nolint:nilerr // there is no case yet, or the run itself will say what is wrong with it
	}
	defer c.Close()
	snapshot, err := c.Snapshot()
	if err != nil {
		return nil, err
	}
	runs, err := snapshot.Runs()
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	packs := slice.Filter(runs[len(runs)-1].Rules, func(pack casefile.RulePack) bool {
		return pack.Copy != "" && !slices.ContainsFunc(given, func(origin sigma.Origin) bool { return isPack(origin, pack) })
	})
	return RulesOf(snapshot, packs)
}

func isPack(origin sigma.Origin, pack casefile.RulePack) bool {
	if origin.Builtin || origin.Name == pack.Name && origin.Path == pack.Path {
		return !origin.Builtin
	}
	zipped, err := zipRules(origin)
	return err == nil && ledger.Digest(zipped) == pack.Copy
}

// zipRules copies an origin for the case, and for workers, which need no rules of their own.
func zipRules(origin sigma.Origin) ([]byte, error) {
	names, err := origin.Inputs()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range names {
		// A file that cannot be read is hashed as an empty one, and gives no rule.
		content, unreadable := sigma.ReadFile(origin.FS, name)
		if errors.Is(unreadable, fs.ErrNotExist) && filepath.Ext(name) == ".txt" {
			continue
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = member.Write(content)
		}
		if err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return packed.Bytes(), err
}
