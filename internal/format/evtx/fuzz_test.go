package evtx_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// FuzzLog takes the start of a chunk, since the fuzzer gets nowhere in 68 KB of mostly zeros.
func FuzzLog(f *testing.F) {
	drafts := logons(3)
	drafts[0].Data = drafts[0].Data[:1]
	drafts[1].Data = []evtx.Data{
		{Value: []string{"a", "é\"\x1b"}}, {Name: "Sid", Value: evtx.SID("S-1-5-18")},
		{Name: "At", Value: noon}, {Name: "Blob", Value: []byte{1}},
	}
	drafts[2].UserData, drafts[2].Data = "Cleared", drafts[0].Data
	log := logOf(f, drafts)
	f.Add(bytes.TrimRight(chunkOf(log, 0), "\x00"), true)
	f.Add(chunkOf(log, 0)[:2500], false)
	for _, name := range []string{"MSExchange_Management_wec.evtx", "Security_short_selected.evtx"} { // real nesting, if the corpus is there
		if sample, err := os.ReadFile(filepath.Join(os.Getenv("DAUBERT_CORPUS"), "formats", "evtx", name)); err == nil {
			f.Add(chunkOf(sample, 0)[:5000], true)
		}
	}
	f.Fuzz(func(t *testing.T, chunk []byte, whole bool) {
		content := append(bytes.Clone(log[:evtx.HeaderSize]), chunk...)
		if whole {
			content = append(content, make([]byte, max(0, evtx.ChunkSize-len(chunk)))...)
		}
		file := opened(t, content)
		var encoder record.Encoder
		var last kept
		visitAll(t, file, func(e *evtx.Event) {
			checkQuickText(t, &encoder, e)
			line := encoder.Append(nil, &record.Record{Source: &record.Source{}, Time: e.Time(), Host: e.Computer(), Lazy: e})
			if !json.Valid(line) || len(line) > 200*e.Length+1<<19 {
				t.Fatalf("%d bytes gave %d of JSON, or it is invalid: %.500s", e.Length, len(line), line)
			}
			last = keep(e)
		})
		decoder := evtx.NewDecoder()
		if _, err := decoder.Tenures(file); err != nil {
			t.Fatal(err)
		}
		if last.length > 0 {
			if again, err := decoder.At(file, last.offset); err != nil || !reflect.DeepEqual(keep(again), last) {
				t.Fatalf("offset %d reads differently alone: %v", last.offset, err)
			}
		}
	})
}
