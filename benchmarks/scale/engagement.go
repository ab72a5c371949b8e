package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/benchmarks/internal/meter"
	"github.com/daubert-dfir/daubert/benchmarks/internal/seed"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// engagement is a folder with one collection of event logs for each host.
type engagement struct {
	Folder         string `json:"-"`
	Hosts, Records int
	Bytes          int64
}

// The corpus's hosts, in the order in which an engagement's hosts take after them: one in three is attacked.
var lineage = []string{"aptsim-win10", "clean-win10", "clean-win10"}

// Only a log of this many chunks is repeated. One round of it outlasts a block of the store, so no
// block holds an event and its copy, and compression gains nothing from the repetition.
const growsFrom = 14

// prepare gives an engagement of about this many records under folder, and makes it unless an earlier run did.
func prepare(folder string, records, perHost int, only *regexp.Regexp) (engagement, error) {
	e := engagement{Hosts: max(1, (records+perHost/2)/perHost)}
	e.Folder = filepath.Join(folder, fmt.Sprintf("%d-records-%d-hosts", records, e.Hosts))
	if only.String() != "" {
		e.Folder += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(only.String())))
	}
	manifest := e.Folder + ".json" // written last
	if content, err := os.ReadFile(manifest); !errors.Is(err, fs.ErrNotExist) {
		return e, errors.Join(err, json.Unmarshal(content, &e))
	}
	origins := map[string]*origin{}
	for number := range e.Hosts {
		name := lineage[number%len(lineage)]
		if origins[name] == nil {
			o, err := readOrigin(filepath.Join(*meter.Corpus, "cases", name), only)
			if err != nil {
				return e, err
			}
			origins[name] = o
		}
		if err := e.addHost(origins[name], number, records/e.Hosts); err != nil {
			return e, err
		}
	}
	content, _ := json.Marshal(e) // numbers always encode
	return e, os.WriteFile(manifest, content, 0o644)
}

// origin is the logs of one real host.
type origin struct {
	folder string
	logs   []*seed.Log
	// The records in the logs that are copied once, and in those that grow.
	once, growing int
}

func readOrigin(folder string, only *regexp.Regexp) (*origin, error) {
	logs, err := seed.ReadAll(folder, only)
	o := &origin{folder: folder, logs: logs}
	var names []string
	for _, log := range logs {
		tally := &o.once
		if len(log.Chunks) >= growsFrom {
			tally = &o.growing
		}
		for _, chunk := range log.Chunks {
			*tally += chunk.Records
		}
		names = append(names, log.Computers...)
	}
	if err == nil && o.growing == 0 {
		err = fmt.Errorf("%s holds no event log of %d chunks or more", folder, growsFrom)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, log := range o.logs {
		log.FindNames(names)
	}
	return o, err
}

func (e *engagement) addHost(o *origin, number, records int) error {
	as := seed.Copy{
		Computer: fmt.Sprintf("WORKSTATION%04d", number), // as long as the names that it replaces
		Numbers:  uint64(number) * 1_000_003,
		Spelling: number * 37,
		Later:    time.Duration(number) * (97*time.Minute + 123456700),
	}
	growth := max(1, float64(records-o.once)/float64(o.growing))
	for _, log := range o.logs {
		if as.Chunks = len(log.Chunks); as.Chunks >= growsFrom {
			as.Chunks = int(math.Round(growth * float64(as.Chunks)))
		}
		inner, _ := filepath.Rel(o.folder, log.Path) // found under it
		written, err := log.Grow(filepath.Join(e.Folder, as.Computer, inner), as)
		if err != nil {
			return err
		}
		e.Records += written
		e.Bytes += evtx.HeaderSize + int64(as.Chunks)*evtx.ChunkSize
	}
	return nil
}
