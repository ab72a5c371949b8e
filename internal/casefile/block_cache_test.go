package casefile

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// storeCollectorsLog stores the records of hosts, mixed in every block.
func storeCollectorsLog(t *testing.T, random *rand.Rand, hosts []string) (Snapshot, *Source, []*record.Record) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	c, release, err := Begin(filepath.Join(t.TempDir(), "case"), false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close(); release() })
	s := &Source{Source: &source.Source{Source: record.Source{ID: "s"}}, Blocks: "digest"}
	for _, host := range hosts {
		s.Spans = append(s.Spans, Span{Host: host, Kind: "evtx", Last: time.Unix(5000, 0)})
	}
	var all []*record.Record
	_, err = c.Commit("", func(tx *Tx) error {
		builder := NewBlockBuilder()
		for block := range 20 {
			for range 30 {
				r := &record.Record{Kind: "evtx", Source: &s.Source.Source, Offset: int64(len(all))}
				r.Host, r.Time = hosts[random.IntN(len(hosts))], time.Unix(int64(1000+len(all)), 5e8).UTC()
				r.Fields.AddText("value", fmt.Sprint("word", random.IntN(3)))
				builder.Add(r)
				all = append(all, r)
			}
			tx.PutBlock("s", block, builder.Flush())
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return c.SnapshotAt(1), s, all
}

func checkScan(t *testing.T, snapshot Snapshot, s *Source, q Query, want []*record.Record) {
	t.Helper()
	var got []*record.Record
	err := snapshot.Scan(t.Context(), []*Source{s}, q, func(r *record.Record) error {
		got = append(got, r)
		return nil
	})
	if err != nil || !slices.EqualFunc(got, want, func(a, b *record.Record) bool { return a.ID() == b.ID() }) {
		t.Fatalf("%+v: %d records, want %d: %v", q, len(got), len(want), err)
	}
}

func TestHostsOfACollectorsLogGetTheirOwnRecordsInAnyOrderAndWithoutRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	plain := []string{"a", "ab", "b", "c", "d", "e", "f", "g"}
	for _, hosts := range [][]string{plain, append(plain, `odd"name`)} {
		for _, hasRoom := range []bool{true, false} {
			snapshot, s, all := storeCollectorsLog(t, random, hosts)
			refs, err := snapshot.blocksOf(s)
			if err != nil || refs[0].shared == nil {
				t.Fatalf("it was not taken for a collector's log: %v", err)
			}
			snapshot.blocks.shares.failed.Store(!hasRoom)
			for range 40 {
				host := hosts[random.IntN(len(hosts))]
				own := slice.Filter(all, func(r *record.Record) bool { return r.Host == host })
				checkScan(t, snapshot, s, Query{Host: host}, own)
				worded := slice.Filter(own, func(r *record.Record) bool { return r.Get("value") == "word1" })
				checkScan(t, snapshot, s, Query{Host: host, AnyOf: []string{"WORD1"}}, worded)
			}
			if p, _, _ := refs[0].shareOf("a"); len(hosts) == len(plain) && (p != nil) != hasRoom {
				t.Errorf("with room %v, its first block is parted as %v", hasRoom, p)
			}
			_ = snapshot.blocks.shares.file.Truncate(0) // as when the disk fills later
			checkScan(t, snapshot, s, Query{Host: "a"}, slice.Filter(all, func(r *record.Record) bool { return r.Host == "a" }))
		}
	}
}

func TestNearWantsTheRecordsAroundEachTime(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	snapshot, s, all := storeCollectorsLog(t, random, []string{"a"})
	for range 100 {
		q := Query{Within: time.Duration(random.IntN(20)) * time.Second}
		for range 1 + random.IntN(4) {
			q.Near = append(q.Near, time.Unix(int64(950+random.IntN(700)), 5e8))
		}
		slices.SortFunc(q.Near, time.Time.Compare)
		checkScan(t, snapshot, s, q, slice.Filter(all, func(r *record.Record) bool {
			return slices.ContainsFunc(q.Near, func(at time.Time) bool { return r.Time.Sub(at).Abs() <= q.Within })
		}))
	}
}
