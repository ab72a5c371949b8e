package sweep

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// searchFiles compares hashes and names with those of the evidence's own files, parsed or not.
func searchFiles(roots []*casefile.Root, coverage *casefile.Coverage, targets []*target) {
	sought := map[string][]*target{}
	for _, t := range targets {
		// loot.zip and run.sh read as domains.
		if slices.Contains([]indicator.Type{indicator.SHA256, indicator.File, indicator.Path, indicator.Domain}, t.Type) {
			sought[t.matcher.Name()] = append(sought[t.matcher.Name()], t)
		}
	}
	files := filesOf(roots, coverage)
	for _, place := range slices.Sorted(maps.Keys(files)) {
		file, lower := files[place], strings.ToLower(place)
		for _, t := range slices.Concat(sought[file.SHA256], sought[path.Base(lower)]) {
			if t.Value != file.SHA256 && !t.matcher.IsFile(lower) {
				continue
			}
			t.FileCount++
			if len(t.Files) < t.shown {
				t.Files = append(t.Files, file)
			}
			if file.Host != "" {
				t.host(file.Host)
			}
		}
	}
}

// filesOf gives every file by its root and place. One inside a container has a hash only if it was read.
func filesOf(roots []*casefile.Root, coverage *casefile.Coverage) map[string]File {
	files := map[string]File{}
	add := func(root, place, host, sha256 string) {
		key := root + "/" + place
		files[key] = File{cmp.Or(files[key].Host, host), key, cmp.Or(files[key].SHA256, sha256)}
	}
	for _, s := range coverage.Citable() {
		if s.Output != "" {
			continue // what a tool made of a file, under that file's name
		}
		add(s.Root, s.Place(), s.Host, s.SHA256)
		for i, input := range s.Inputs[:min(len(s.Inputs), len(s.Companions))] {
			add(s.Root, path.Join(s.Collection, input), s.Host, s.Companions[i].SHA256)
		}
	}
	for _, c := range coverage.Collections {
		for _, name := range c.Unread {
			if c.Volume {
				add(c.Root, path.Join(c.Name, name), c.Host, "")
			} else {
				add(c.Root, name, "", "")
			}
		}
	}
	for _, root := range roots {
		for _, file := range root.Files {
			add(root.Name, file.Path, "", file.SHA256)
		}
	}
	return files
}
