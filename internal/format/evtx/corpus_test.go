package evtx_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestRecordCountsMatchTheReferenceTools(t *testing.T) {
	t.Parallel()
	counts, dirty := map[string][]int{}, map[string]bool{}
	for _, row := range corpus.Expected(t, "evtx") {
		if n, err := strconv.Atoi(row.Value); err == nil && row.Field == "records" {
			counts[row.Path] = append(counts[row.Path], n)
		}
		dirty[row.Path] = dirty[row.Path] || row.Field == "flags" && strings.Contains(row.Value, "dirty")
	}
	if files := len(corpus.Files(t, "cases", ".evtx")) + len(corpus.Files(t, "formats/evtx", ".evtx")); len(counts) != files {
		t.Errorf("%d logs have a reference count, of %d", len(counts), files)
	}
	for path, reference := range counts {
		log := corpus.Read(t, path)
		file, live := opened(t, log), 0
		type identity struct{ id, written uint64 }
		seen := map[identity]bool{}
		damage, _ := visitAll(t, file, func(e *evtx.Event) {
			if !e.Recovered {
				live++
			}
			id := identity{e.HeaderID, le.Uint64(log[e.Offset+recordWritten:])}
			if seen[id] && e.Recovered {
				t.Errorf("%s: record %d is counted again at offset %d", path, e.HeaderID, e.Offset)
			}
			seen[id] = true
		})
		low, high := reference[0], reference[len(reference)-1]
		if live < max(low, high) || low == high && live != high {
			t.Errorf("%s: %d records, and the reference tools read %v", path, live, reference)
		}
		if file.Dirty != dirty[path] {
			t.Errorf("%s: dirty is %v, want %v", path, file.Dirty, dirty[path])
		}
		if strings.HasPrefix(path, "cases/") && len(damage) > 0 {
			t.Errorf("%s is sound, yet: %v", path, damage)
		}
	}
}

func TestDirtyHeaderThatUnderstatesItsChunks(t *testing.T) {
	r := readLog(t, corpus.Read(t, "cases/aptsim-win10/C/Windows/System32/winevt/Logs/Microsoft-Windows-Sysmon%4Operational.evtx"))
	lastChunk := (r.live[len(r.live)-1].offset - evtx.HeaderSize) / evtx.ChunkSize
	if !r.file.Dirty || r.file.HeaderChunks != 1 || lastChunk != 25 {
		t.Errorf("dirty %v, the header says %d chunks, and the last record is in chunk %d; want true, 1 and 25",
			r.file.Dirty, r.file.HeaderChunks, lastChunk)
	}
}

func TestEmptyChunkInMidFile(t *testing.T) {
	if r := readLog(t, corpus.Read(t, "formats/evtx/2-vss_7-System.evtx")); len(r.live) != 1160 || len(r.recovered) != 25 {
		t.Errorf("%d records and %d recovered, want 1160 and 25", len(r.live), len(r.recovered))
	}
}

func TestForwardedEventHasNoTemplate(t *testing.T) {
	r := readLog(t, corpus.Read(t, "formats/evtx/MSExchange_Management_wec.evtx"))
	if e := r.live[0]; e.get("Channel") != "MSExchange Management" || e.get("Data") != "Set-Mailbox" || e.time.Year() != 2021 {
		t.Errorf("got %+v", e)
	}
}

// A citation is checked with a decoder that has seen other files, or none.
func TestEachOffsetGivesItsRecordAgain(t *testing.T) {
	t.Parallel()
	decoder := evtx.NewDecoder()
	for _, path := range corpus.Files(t, "formats/evtx", ".evtx") {
		r := readLog(t, corpus.Read(t, "formats/evtx", filepath.Base(path)))
		for _, events := range [][]kept{r.live, r.recovered} {
			for i := 0; i < len(events); i += 1 + len(events)/20 {
				again, err := decoder.At(r.file, events[i].offset)
				if err != nil || !reflect.DeepEqual(keep(again), events[i]) {
					t.Fatalf("%s: offset %d reads differently alone: %v", path, events[i].offset, err)
				}
				if _, err := decoder.At(r.file, events[i].offset+8); !errors.Is(err, evtx.ErrNoEvent) {
					t.Fatalf("%s: an offset inside a record gives %v", path, err)
				}
			}
		}
	}
}

// plain hides an event's quick ways to its text.
type plain struct{ record.View }

// checkQuickText holds AppendMembers and AppendWords to what the field-by-field view says.
func checkQuickText(t testing.TB, encoder *record.Encoder, e *evtx.Event) {
	source := &record.Source{ID: "s"}
	quick := encoder.Append(nil, &record.Record{Source: source, Lazy: e})
	if slow := encoder.Append(nil, &record.Record{Source: source, Lazy: plain{e}}); !bytes.Equal(quick, slow) {
		t.Fatalf("got  %s\nwant %s", quick, slow)
	}
	words := string(e.AppendWords(nil))
	for i := range e.Len() {
		for _, item := range record.Items(e, i) {
			if strings.Trim(item, "0123456789abcdefABCDEFx{}-:.TZS") == "" {
				continue
			}
			var found bool
			if _, words, found = strings.Cut(words, item+"\n"); !found {
				t.Fatalf("the words lack %s: %q", e.Name(i), item)
			}
		}
	}
}

func TestQuickTextAgreesWithTheFields(t *testing.T) {
	t.Parallel()
	var encoder record.Encoder
	for _, path := range append(corpus.Files(t, "formats/evtx", ".evtx"), corpus.Files(t, "attacks", ".evtx")...) {
		log, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		visitAll(t, opened(t, log), func(e *evtx.Event) { checkQuickText(t, &encoder, e) })
	}
}
