package injection_test

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

type alarmWorker struct {
	*injection.Detector
	alarms []injection.Hit
}

func (w *alarmWorker) Add(_ *source.Source, r *record.Record) bool {
	if hit, found := w.Record(r.View()); found {
		w.alarms = append(w.alarms, hit)
	}
	return false
}

func (w *alarmWorker) Flush() (alarms []injection.Hit) {
	alarms, w.alarms = w.alarms, nil
	return alarms
}

func TestNoAlarmOnTheCorpus(t *testing.T) {
	for _, folder := range []string{"cases", "attacks", "formats", "intrusions", "more-formats", "operations", "memory"} {
		ctx, opener, progress := context.Background(), &evidence.Opener{SkipMediaHash: true}, terminal.NewProgress(nil)
		defer opener.Close()
		roots, err := source.ScanRoots(ctx, opener, []string{corpus.Path(t, folder)})
		if err != nil {
			t.Fatal(err)
		}
		files := source.FilesOf(opener, roots)
		inventory, err := source.Discover(ctx, files, roots, nil, progress)
		if err != nil {
			t.Fatal(err)
		}
		records, reported := int64(0), map[string]bool{}
		err = source.Parse[[]injection.Hit]{
			Files: files, Progress: progress,
			NewWorker: func() source.Worker[[]injection.Hit] { return &alarmWorker{Detector: new(injection.Detector)} },
			Batch: func(from *source.Source, alarms []injection.Hit) error {
				for _, hit := range alarms {
					if !reported[hit.Text] {
						t.Errorf("%+v in %s", hit, from.Path)
					}
					reported[hit.Text] = true
				}
				return nil
			},
			Done: func(_ *source.Source, outcome source.Outcome) error {
				records += outcome.Records + outcome.Recovered
				return nil
			},
		}.Run(ctx, inventory.Sources)
		t.Logf("%s: %d records", folder, records)
		if err != nil || records < 1000 {
			t.Fatalf("too little was read: %v", err)
		}
	}
}

// BenchmarkEvents reads the corpus's events with and without a new detector, and reports the difference.
// Each chunk counts with its best time, so that a busy machine matters little.
func BenchmarkEvents(b *testing.B) {
	for _, folder := range []string{"cases/aptsim-win10", "cases/clean-win10", "attacks"} {
		b.Run(folder, func(b *testing.B) {
			var logs []*evtx.File
			for _, name := range corpus.Files(b, folder, ".evtx") {
				content, _ := os.ReadFile(name)
				if log, err := evtx.Open(bytes.NewReader(content), int64(len(content))); err == nil {
					logs = append(logs, log)
				}
			}
			decoder, events := evtx.NewDecoder(), 0
			pass := func(best map[[2]int]time.Duration, visit func(*evtx.Event)) (total time.Duration) {
				for i, log := range logs {
					for chunk := range log.Chunks() {
						started, key := time.Now(), [2]int{i, chunk}
						if _, err := decoder.Chunk(log, chunk, func(e *evtx.Event) error { visit(e); return nil }); err != nil {
							b.Fatal(err)
						}
						best[key] = min(cmp.Or(best[key], time.Hour), time.Since(started))
						total += best[key]
					}
				}
				return total
			}
			var cost time.Duration
			with, without := map[[2]int]time.Duration{}, map[[2]int]time.Duration{}
			for b.Loop() {
				injection.Forget()
				detector := new(injection.Detector)
				events = 0
				cost = pass(with, func(e *evtx.Event) { detector.Record(e) }) - pass(without, func(*evtx.Event) { events++ })
			}
			b.ReportMetric(float64(cost)/float64(events), "ns/event")
			b.ReportMetric(float64(events), "events")
		})
	}
}
