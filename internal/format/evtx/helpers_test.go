package evtx_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

var le = binary.LittleEndian

// kept is an event that outlives its decoder.
type kept struct {
	offset    int64
	length    int
	headerID  uint64
	recovered bool
	time      time.Time
	fields    record.Fields
}

func keep(e *evtx.Event) kept {
	return kept{e.Offset, e.Length, e.HeaderID, e.Recovered, e.Time(), record.Collect(e)}
}

func (k kept) get(name string) string { return record.Get(&k.fields, name) }

type reading struct {
	file            *evtx.File
	live, recovered []kept
	damage          []string
	badChecksums    int
}

func opened(t testing.TB, log []byte) *evtx.File {
	t.Helper()
	file, err := evtx.Open(bytes.NewReader(log), int64(len(log)))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// visitAll visits every chunk and then the slack.
func visitAll(t testing.TB, file *evtx.File, visit func(*evtx.Event)) (damage []string, badChecksums int) {
	t.Helper()
	decoder := evtx.NewDecoder()
	each := func(e *evtx.Event) error {
		visit(e)
		return nil
	}
	for index := range file.Chunks() {
		condition, err := decoder.Chunk(file, index, each)
		if err != nil {
			t.Fatal(err)
		}
		damage = append(damage, condition.Damage...)
		if condition.BadChecksum {
			badChecksums++
		}
	}
	if err := decoder.Carve(file, each); err != nil {
		t.Fatal(err)
	}
	return damage, badChecksums
}

func readLog(t testing.TB, log []byte) (r reading) {
	t.Helper()
	r.file = opened(t, log)
	r.damage, r.badChecksums = visitAll(t, r.file, func(e *evtx.Event) {
		if e.Recovered {
			r.recovered = append(r.recovered, keep(e))
		} else {
			r.live = append(r.live, keep(e))
		}
	})
	return r
}

var noon = time.Date(2024, 5, 17, 12, 0, 0, 123456700, time.UTC)

// logons is n events, a second apart, of which about a hundred fill a chunk.
func logons(n int) []evtx.Draft {
	drafts := make([]evtx.Draft, n)
	for i := range drafts {
		drafts[i] = evtx.Draft{
			Time: noon.Add(time.Duration(i) * time.Second), Provider: "Auditing", Channel: "Security", Computer: "WS01", EventID: 4624,
			Data: []evtx.Data{{Name: "TargetUserName", Value: fmt.Sprint("user", i+1)}, {Name: "Padding", Value: fmt.Sprintf("%200d", i)}},
		}
	}
	return drafts
}

func logOf(t testing.TB, drafts []evtx.Draft) []byte {
	t.Helper()
	var log bytes.Buffer
	if err := evtx.Write(&log, drafts); err != nil {
		t.Fatal(err)
	}
	return log.Bytes()
}

func chunkOf(log []byte, index int) []byte {
	return log[evtx.HeaderSize+index*evtx.ChunkSize:][:evtx.ChunkSize]
}

// Places in a chunk's header and a record's.
const (
	chunkFreeSpace = 48
	recordWritten  = 16
	recordBody     = 24
)
