package source_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

type numberWorker struct{ numbers []int }

func (w *numberWorker) Add(_ *source.Source, r *record.Record) bool {
	n, _ := strconv.Atoi(r.Get("EventRecordID"))
	w.numbers = append(w.numbers, n)
	return len(w.numbers) == 7
}

func (w *numberWorker) Flush() (numbers []int) {
	numbers, w.numbers = w.numbers, nil
	return numbers
}

func TestParseKeepsOrderAndStopsCleanly(t *testing.T) {
	const events = 2000
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var log bytes.Buffer
	draft := evtx.Draft{Channel: "System", Computer: "WS01", Data: []evtx.Data{{Name: "Padding", Value: make([]byte, 2000)}}}
	folder, opener := t.TempDir(), &evidence.Opener{}
	defer opener.Close()
	err := errors.Join(evtx.Write(&log, slices.Repeat([]evtx.Draft{draft}, events)),
		os.WriteFile(filepath.Join(folder, "a.evtx"), log.Bytes(), 0o600),
		os.WriteFile(filepath.Join(folder, "b.evtx"), []byte("text"), 0o600),
		os.WriteFile(filepath.Join(folder, "c.evtx"), log.Bytes()[:100_000], 0o600))
	paths, unresolved := source.Resolve([]string{folder})
	roots, unscanned := source.ScanRoots(t.Context(), opener, paths)
	files := source.FilesOf(opener, roots)
	inventory, undiscovered := source.Discover(t.Context(), files, roots, nil, source.Quiet{})
	if err := errors.Join(err, unresolved, unscanned, undiscovered); err != nil {
		t.Fatal(err)
	}

	var last int
	var statuses []source.Status
	parse := source.Parse[[]int]{
		Files: files, Progress: source.Quiet{},
		NewWorker: func() source.Worker[[]int] { return &numberWorker{} },
		Batch: func(s *source.Source, numbers []int) error {
			for _, n := range numbers {
				if last++; n != last {
					t.Errorf("%s: record %d came in place %d", s.Path, n, last)
					return errors.New("out of order")
				}
			}
			return nil
		},
		Done: func(s *source.Source, o source.Outcome) error {
			if o.Records+o.Recovered != int64(last) || o.Status == source.Parsed && last != events {
				t.Errorf("%s: %+v after %d records", s.Path, o, last)
			}
			last, statuses = 0, append(statuses, o.Status)
			return nil
		},
	}
	if err := parse.Run(t.Context(), inventory.Sources); err != nil || !slices.Equal(statuses, []source.Status{source.Parsed, source.Failed, source.Partial}) {
		t.Errorf("got %v, %v", statuses, err)
	}

	full, calls := errors.New("the disk is full"), 0
	parse.Batch = func(*source.Source, []int) error {
		calls++
		return full
	}
	if err := parse.Run(t.Context(), inventory.Sources); !errors.Is(err, full) || calls != 1 || len(statuses) != 3 {
		t.Errorf("got %v after %d batches and %d files", err, calls, len(statuses)-3)
	}
}
