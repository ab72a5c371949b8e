package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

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
