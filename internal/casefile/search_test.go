package casefile

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

var searchWords = []string{
	"Mimikatz", `C:\Temp\a.exe`, `say "x":y`, "path", "fields", "Ünï", "Яд", ":", ",", "{", "10.0.0.15", "value", "[", `\`, "\n",
}

// storeRandomRecords stores records in many small blocks whose periods overlap.
func storeRandomRecords(t *testing.T, random *rand.Rand) (Snapshot, []*Source, []*record.Record) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	c, release, err := Begin(filepath.Join(t.TempDir(), "case"), false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close(); release() })
	s := &Source{
		Source: &source.Source{Source: record.Source{ID: "s", Path: "path/value"}}, Spans: []Span{{Kind: "evtx", Last: time.Unix(5000, 0)}},
	}
	var all []*record.Record
	_, err = c.Commit("", func(tx *Tx) error {
		builder := NewBlockBuilder()
		for block := range 40 {
			for range 20 {
				r := &record.Record{Kind: "evtx", Source: &s.Source.Source, Offset: int64(len(all))}
				if random.IntN(10) > 0 {
					r.Time = time.Unix(int64(1000+block*20+random.IntN(200)), int64(len(all))*100).UTC()
				}
				word := func() string { return searchWords[random.IntN(len(searchWords))] }
				r.Fields.AddInt("count", random.Int64N(100000))
				r.Fields.AddText("value", word()+fmt.Sprintf("%x", random.Uint32())+word())
				r.Fields.AddList("paths", []string{word(), word()})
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
	return c.SnapshotAt(1), []*Source{s}, all
}

func TestSearchAgreesWithReadingEveryRecord(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	snapshot, sources, all := storeRandomRecords(t, random)
	texts := append(slices.Clone(searchWords), "count", "no such text", "sha256")
	for range 80 {
		text := []rune(all[random.IntN(len(all))].Fields[random.IntN(2)].Text)
		start := random.IntN(len(text))
		texts = append(texts, strings.ToUpper(string(text[start:start+1+random.IntN(len(text)-start)])))
	}
	for _, text := range texts {
		want := slice.Filter(all, func(r *record.Record) bool {
			return slices.ContainsFunc(r.Fields, func(f record.Field) bool {
				return strings.Contains(strings.ToLower(f.Text+strings.Join(f.Items, "\x00")), strings.ToLower(text))
			})
		})
		slices.SortStableFunc(want, byTime)
		for _, limit := range []int{3, len(all)} {
			got, more, err := snapshot.Search(t.Context(), sources, Query{AnyOf: []string{text}}, limit)
			same := slices.EqualFunc(got, want[:min(limit, len(want))], func(a, b *record.Record) bool { return a.Time.Equal(b.Time) })
			if err != nil || !same || more != (len(want) > limit) {
				t.Fatalf("%q, limit %d: %d records, more %v, error %v; %d hold it", text, limit, len(got), more, err, len(want))
			}
		}
	}
}

func TestTallyCountsEachDatedRecordOnce(t *testing.T) {
	snapshot, sources, all := storeRandomRecords(t, rand.New(rand.NewPCG(3, 4)))
	got, want := make([]int64, 10), make([]int64, 10)
	for _, r := range all {
		if at := r.Time.Unix(); at >= 1200 && at < 1800 {
			want[(at-1200)/60]++
		}
	}
	if err := snapshot.Tally(t.Context(), sources, time.Unix(1200, 0), 60, got); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
}

func TestFilterRulesOutAbsentTextAndIsOptional(t *testing.T) {
	body := new(gramTable).appendFilter(nil, []byte(`{"Image":"C:\\Tools\\PsExec.exe"}`))
	absent := slotsOf("mimikatz")
	if !bloomOf(body).mayHold(slotsOf("psexec")) || bloomOf(body).mayHold(absent) {
		t.Error("the filter must pass psexec and stop mimikatz")
	}
	if !bloomOf(body[:20]).mayHold(absent) || !bloomOf([]byte("\x28\xb5\x2f\xfd plain frame")).mayHold(absent) {
		t.Error("a block without a whole filter must be read")
	}
}

func TestScanForSeveralTextsAgreesWithReadingEveryRecord(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	snapshot, sources, all := storeRandomRecords(t, random)
	for range 40 {
		q := Query{AnyOf: []string{"no such text", "sha256"}}
		for range 1 + random.IntN(30) {
			text := []rune(all[random.IntN(len(all))].Fields[1].Text)
			q.AnyOf = append(q.AnyOf, strings.ToUpper(string(text[random.IntN(len(text)/2):])))
		}
		var got, want []int64
		for _, r := range all {
			values := strings.ToUpper(r.Fields[1].Text + "\x00" + strings.Join(r.Fields[2].Items, "\x00"))
			if slices.ContainsFunc(q.AnyOf, func(text string) bool { return strings.Contains(values, text) }) {
				want = append(want, r.Offset)
			}
		}
		err := snapshot.Scan(t.Context(), sources, q, func(r *record.Record) error {
			got = append(got, r.Offset)
			return nil
		})
		slices.Sort(got)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q: got %v, %v; want %v", q.AnyOf, got, err, want)
		}
	}
}
