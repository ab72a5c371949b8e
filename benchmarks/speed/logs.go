package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/benchmarks/internal/seed"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// buildLogs writes about size bytes of logs into folder, and gives their paths.
func buildLogs(cases, folder string, size int64, only *regexp.Regexp) (paths []string, err error) {
	logs, err := seed.ReadAll(cases, only)
	chunks := 0
	for _, log := range logs {
		log.DropNewest()
		chunks += len(log.Chunks)
	}
	logs = slices.DeleteFunc(logs, func(log *seed.Log) bool { return len(log.Chunks) == 0 })
	if err != nil || chunks == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s holds no log with a full chunk whose name matches %s", cases, only))
	}
	growth := float64(size) / float64(chunks*evtx.ChunkSize)
	for _, log := range logs {
		inner, _ := filepath.Rel(cases, log.Path) // found under cases
		path := filepath.Join(folder, inner)
		if _, err := log.Grow(path, seed.Copy{Chunks: max(1, int(growth*float64(len(log.Chunks))+0.5))}); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// copyLogs copies the corpus's real logs into folder as they are, and gives their paths.
func copyLogs(corpus, folder string, above int64, only *regexp.Regexp) (paths []string, err error) {
	for _, part := range []string{"attacks", "cases", "intrusions"} {
		logs, err := findLogs(filepath.Join(corpus, part))
		if err != nil {
			return nil, err
		}
		for _, log := range logs {
			info, err := os.Stat(log)
			if err != nil {
				return nil, err
			}
			if info.Size() <= above || !only.MatchString(info.Name()) {
				continue
			}
			inner, _ := filepath.Rel(corpus, log) // found under corpus
			path := filepath.Join(folder, inner)
			if err := copyFile(os.DirFS(corpus), filepath.ToSlash(inner), path); err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func findLogs(folder string) (paths []string, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".evtx") {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

func copyFile(from fs.FS, name, to string) error {
	content, err := fs.ReadFile(from, name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o644)
}
