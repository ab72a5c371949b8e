// Package detect runs rules over records and groups their matches into findings.
package detect

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

//go:embed rules/*/*.yml
var builtin embed.FS

// Builtin is Daubert's own rule pack.
var Builtin = sigma.Origin{Name: "built-in", FS: builtin, Path: "rules", Builtin: true}

// Folder makes an origin of a folder or file of rules.
func Folder(path string) (sigma.Origin, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return sigma.Origin{}, fmt.Errorf("the rule folder %s does not exist", path)
	} else if err != nil {
		return sigma.Origin{}, err
	}
	path = filepath.Clean(path)
	parent := filepath.Dir(path)
	// Part of a Hayabusa folder still needs the field aliases that lie at its top.
	for top := parent; ; top = filepath.Dir(top) {
		if inner, within := fspath.Inner(path, top); within && sigma.HasHayabusaConfig(os.DirFS(top)) {
			return sigma.Origin{Name: filepath.ToSlash(top), FS: os.DirFS(top), Path: filepath.ToSlash(inner)}, nil
		}
		if top == filepath.Dir(top) {
			break
		}
	}
	if info.IsDir() {
		return sigma.Origin{Name: filepath.ToSlash(path), FS: os.DirFS(path), Path: "."}, nil
	}
	return sigma.Origin{Name: filepath.ToSlash(parent), FS: os.DirFS(parent), Path: filepath.Base(path)}, nil
}

// Load reads rules for events and for the other artifacts.
func Load(origins []sigma.Origin) (*sigma.Set, error) { return sigma.Load(origins, artifactTargets()) }
