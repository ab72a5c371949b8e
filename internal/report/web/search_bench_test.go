//go:build unix

package web

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func cpuTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// largeCase stores the attacked host's events again and again, each copy as another host an hour later, in blocks of
// its own. Events are the largest kind of record. Only the last copy holds the word "needle-7731".
func largeCase(b *testing.B, size int) string {
	small := newBench(b)
	small.run("triage", corpus.Path(b, "cases/aptsim-win10"), "--case", small.folder)
	snapshot := must(small.open().Snapshot())
	var events []*record.Record
	check(b, snapshot.Scan(b.Context(), must(snapshot.Sources()), casefile.Query{Kinds: []string{"evtx"}}, func(r *record.Record) error {
		events = append(events, r)
		return nil
	}))
	c, release, err := casefile.Begin(filepath.Join(b.TempDir(), "large"), false)
	check(b, err)
	defer release()
	defer c.Close()
	builder, copies := casefile.NewBlockBuilder(), size/len(events)+1
	for n := range copies {
		host := fmt.Sprintf("WS%03d", n)
		s := &casefile.Source{
			Source: &source.Source{Source: *events[0].Source, Host: host}, Spans: []casefile.Span{{Host: host, Kind: "evtx"}},
		}
		s.ID, s.Status = fmt.Sprintf("%012x", n), source.Parsed
		must(c.Commit("", func(tx *casefile.Tx) error {
			blocks := 0
			for i, event := range events {
				r, last := *event, i == len(events)-1
				r.Source, r.Host, r.Time = &s.Source.Source, host, r.Time.Add(time.Duration(n)*time.Hour)
				s.Spans[0].Widen(1, r.Time, r.Time)
				if last && n == copies-1 {
					r.Fields.AddText("Note", "needle-7731")
				}
				if builder.Add(&r) || last {
					tx.PutBlock(s.ID, blocks, builder.Flush())
					blocks++
				}
			}
			tx.PutSource(s)
			return nil
		}))
	}
	return c.Folder
}

// BenchmarkLiveSearch times the first page of a search over HTTP, in a case of 5 million records.
func BenchmarkLiveSearch(b *testing.B) {
	c := must(casefile.Open(largeCase(b, 5_000_000)))
	defer c.Close()
	server := must(Listen(0, NewLive(c, "test", nil).Routes()))
	defer server.Close()
	go server.Serve() //nolint:errcheck // a failure shows in the requests
	address := server.URL()
	for _, search := range []struct {
		name, text string
		hits       int
	}{
		{"every", "", 100}, {"common", "svchost", 100}, {"uncommon", "mimikatz", 100}, {"rare", "needle-7731", 1},
		{"absent", "cobaltstrike", 0},
		{"absent-address", "192.168.10.23", 0}, {"absent-hash", "9e107d9d372bb6826bd81d3542a419d6", 0}, {"absent-4-letters", "evil", 0},
		{"absent-3-letters", "qzx", 0},
	} {
		b.Run(search.name, func(b *testing.B) {
			before := cpuTime()
			for b.Loop() {
				var page searchPage
				if _, body := call(address, "/api/search?q="+search.text, ""); json.Unmarshal([]byte(body), &page) != nil ||
					len(page.Hits) != search.hits {
					b.Fatalf("%d hits: %.200s", len(page.Hits), body)
				}
			}
			b.ReportMetric(float64((cpuTime()-before).Milliseconds())/float64(b.N), "cpu-ms/op")
		})
	}
}
