package evtx_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

func TestOpenNamesWhatAFileIs(t *testing.T) {
	for content, want := range map[string]string{
		"":                               "the file is empty",
		"Date,Event\n":                   `it starts with "Date,Event\n"`,
		"ElfFile\x00cut":                 "cut off inside its header, after 11 bytes",
		"0\x00\x00\x00LfLe\x01\x00\x00X": "EVT format",
	} {
		if _, err := evtx.Open(strings.NewReader(content), int64(len(content))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestDamage(t *testing.T) {
	const events = 300
	sound := logOf(t, logons(events))
	all := readLog(t, sound).live
	inFirst := slices.IndexFunc(all, func(k kept) bool { return k.offset >= evtx.HeaderSize+evtx.ChunkSize })
	fifth := all[4]
	for _, c := range []struct {
		name            string
		harm            func(log []byte) []byte
		live, recovered int
		damage          string
	}{
		{"none", slices.Clone[[]byte], events, 0, ""},
		{"free space offset past the last record", func(log []byte) []byte {
			le.PutUint32(chunkOf(log, 0)[chunkFreeSpace:], evtx.ChunkSize-4)
			return log
		}, events, 0, ""},
		{"free space offset outside the chunk", func(log []byte) []byte {
			le.PutUint32(chunkOf(log, 0)[chunkFreeSpace:], 1<<31)
			return log
		}, events, 0, ""},
		{"chunk runs ahead of its header", func(log []byte) []byte {
			le.PutUint32(chunkOf(log, 0)[chunkFreeSpace:], uint32(fifth.offset-evtx.HeaderSize))
			return log
		}, events, 0, ""},
		{"empty chunk before the others", func(log []byte) []byte {
			return slices.Insert(log, evtx.HeaderSize, make([]byte, evtx.ChunkSize)...)
		}, events, 0, ""},
		{"first chunk wiped", func(log []byte) []byte {
			clear(chunkOf(log, 0))
			return log
		}, events - inFirst, 0, "is all zeros"},
		{"bytes past the last chunk", func(log []byte) []byte { return append(log, "\r\n--boundary--\r\n"...) }, events, 0, ""},
		{"a chunk of leftovers past the last", func(log []byte) []byte {
			return append(log, bytes.Repeat([]byte("junk"), evtx.ChunkSize/4)...)
		}, events, 0, ""},
		{"the start of an undeclared chunk", func(log []byte) []byte {
			return append(log, chunkOf(log, 0)[:fifth.offset-evtx.HeaderSize]...)
		}, events, 4, "cut off"},
		{"file header wiped", func(log []byte) []byte {
			clear(log[:evtx.HeaderSize])
			return log
		}, events, 0, ""},
		{"chunk header wiped", func(log []byte) []byte {
			clear(chunkOf(log, 0)[:512])
			return log
		}, events - inFirst, inFirst, "has no valid header"},
		{"one record wiped", func(log []byte) []byte {
			clear(log[fifth.offset:][:fifth.length])
			return log
		}, events - inFirst + 4, inFirst - 5, fmt.Sprintf("%d bytes at offset %d hold no readable record", fifth.length, fifth.offset)},
		{"end of a chunk wiped", func(log []byte) []byte {
			clear(chunkOf(log, 0)[fifth.offset-evtx.HeaderSize:])
			return log
		}, events - inFirst + 4, 0, fmt.Sprintf("records 5 to %d should follow", inFirst)},
		{"closing size lost", func(log []byte) []byte {
			clear(log[fifth.offset+int64(fifth.length)-4:][:4])
			return log
		}, events, 0, "lacks its closing size"},
		{"XML overwritten", func(log []byte) []byte {
			log[fifth.offset+recordBody] = 0x3f
			return log
		}, events, 0, "cannot be decoded"},
		{"cut off", func(log []byte) []byte { return log[:fifth.offset+40] }, 0, 4, "cut off"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := readLog(t, c.harm(slices.Clone(sound)))
			said := strings.Join(r.damage, "; ")
			if len(r.live) != c.live || len(r.recovered) != c.recovered || !strings.Contains(said, c.damage) || c.damage == "" && said != "" {
				t.Errorf("%d live, %d recovered, damage %q; want %d, %d, %q", len(r.live), len(r.recovered), said, c.live, c.recovered, c.damage)
			}
			for _, k := range append(r.live, r.recovered...) {
				if k.headerID != fifth.headerID && !reflect.DeepEqual(k.fields, all[k.headerID-1].fields) {
					t.Fatalf("record %d reads as %v", k.headerID, k.fields)
				}
			}
		})
	}
}

func TestAnEditBreaksItsChunksChecksum(t *testing.T) {
	log := logOf(t, logons(300))
	if r := readLog(t, log); r.badChecksums != 0 {
		t.Fatalf("%d bad checksums in a sound log", r.badChecksums)
	}
	if r := readLog(t, bytes.Replace(log, wintype.EncodeUTF16("user17"), wintype.EncodeUTF16("userXX"), 1)); r.badChecksums != 1 {
		t.Errorf("%d bad checksums, want 1", r.badChecksums)
	}
}

func TestTimeCreatedOutranksTheRecordHeader(t *testing.T) {
	for _, written := range []uint64{0, wintype.Ticks(noon.Add(48 * time.Hour))} {
		log := logOf(t, logons(1))
		le.PutUint64(log[readLog(t, log).live[0].offset+recordWritten:], written)
		if got := readLog(t, log).live[0].time; !got.Equal(noon) {
			t.Errorf("with %d in the header the time is %v, want %v", written, got, noon)
		}
	}
}

func TestSlack(t *testing.T) {
	old := logOf(t, logons(20))
	before := readLog(t, old).live
	end := before[19].offset + int64(before[19].length)
	// overwrite is the old log after Windows began it again with these events.
	overwrite := func(drafts []evtx.Draft) []byte {
		log := logOf(t, drafts)
		used := evtx.HeaderSize + int64(le.Uint32(chunkOf(log, 0)[chunkFreeSpace:]))
		copy(log[used:end], old[used:end])
		return log
	}
	later := logons(5)
	for i := range later {
		later[i].Time = later[i].Time.Add(time.Hour)
	}

	t.Run("leftovers are marked, and given once", func(t *testing.T) {
		log := overwrite(later)
		copy(log[end:], old[before[10].offset:end])
		r := readLog(t, log)
		if len(r.live) != 5 || len(r.recovered) != 15 || len(r.damage) > 0 {
			t.Fatalf("%d live, %d recovered, damage %v", len(r.live), len(r.recovered), r.damage)
		}
		for i, k := range r.recovered {
			if !reflect.DeepEqual(k.fields, before[5+i].fields) {
				t.Errorf("leftover %d reads as %v", i, k.fields)
			}
		}
	})
	t.Run("an echo of a live record is no record", func(t *testing.T) {
		log := slices.Clone(old)
		copy(log[end:], old[before[3].offset:before[9].offset])
		r := readLog(t, log)
		if len(r.live) != 20 || len(r.recovered) != 0 {
			t.Errorf("%d live, %d recovered", len(r.live), len(r.recovered))
		}
		if _, err := evtx.NewDecoder().At(r.file, end); !errors.Is(err, evtx.ErrNoEvent) {
			t.Errorf("the echo can be cited: %v", err)
		}
	})
	t.Run("another template in its place lends no names", func(t *testing.T) {
		other := later[0]
		other.Data = []evtx.Data{{Name: "ServiceName", Value: "s"}, {Name: "ImagePath", Value: "p"}}
		r := readLog(t, overwrite([]evtx.Draft{other}))
		last := r.recovered[len(r.recovered)-1]
		if last.get("RecordNumber") != "20" || len(last.fields) != 2 || !slices.Contains(last.fields[1].Items, "user20") {
			t.Errorf("got %v", last.fields)
		}
	})
}

func TestARecordInsideAValueIsNoRecord(t *testing.T) {
	drafts := logons(2)
	donor := logOf(t, drafts)
	second := readLog(t, donor).live[1]
	forged := donor[second.offset:][:second.length]
	drafts[1].Data = []evtx.Data{{Name: "Blob", Value: forged}}
	log := logOf(t, drafts)
	r := readLog(t, log)
	_, err := evtx.NewDecoder().At(r.file, int64(bytes.Index(log, forged)))
	if len(r.live) != 2 || len(r.recovered) != 0 || !errors.Is(err, evtx.ErrNoEvent) {
		t.Errorf("%d live, %d recovered, and citing it gives %v", len(r.live), len(r.recovered), err)
	}
}

func TestPayloadCannotPoseAsSystem(t *testing.T) {
	drafts := logons(1)
	drafts[0].Data = []evtx.Data{
		{Name: "Channel", Value: "System"}, {Name: "event id", Value: "1"}, {Name: "Threat Name", Value: "x"}, {Value: "a"}, {Value: "b"},
	}
	visitAll(t, opened(t, logOf(t, drafts)), func(e *evtx.Event) {
		got := []string{record.Get(e, "channel"), record.Get(e, "Data_Channel"), record.Get(e, "EventID"), record.Get(e, "ThreatName")}
		if got = append(got, record.Items(e, e.Find("data"))...); !slices.Equal(got, []string{"Security", "System", "4624", "x", "a", "b"}) {
			t.Errorf("got %q", got)
		}
	})
}

type failingAt struct {
	*bytes.Reader
	from int64
}

var errBadSector = errors.New("bad sector")

func (f failingAt) ReadAt(p []byte, offset int64) (int, error) {
	if offset >= f.from {
		return 0, errBadSector
	}
	return f.Reader.ReadAt(p, offset)
}

func TestAFailedReadIsNoEmptyChunk(t *testing.T) {
	log := logOf(t, logons(300))
	file, err := evtx.Open(failingAt{bytes.NewReader(log), evtx.HeaderSize + evtx.ChunkSize}, int64(len(log)))
	if err != nil {
		t.Fatal(err)
	}
	ignore := func(*evtx.Event) error { return nil }
	_, err = evtx.NewDecoder().Chunk(file, 1, ignore)
	if carving := evtx.NewDecoder().Carve(file, ignore); !errors.Is(err, errBadSector) || !errors.Is(carving, errBadSector) {
		t.Errorf("got %v and %v", err, carving)
	}
}

func TestTenures(t *testing.T) {
	const events = 1500
	for _, c := range []struct {
		name string
		edit func(i int, d *evtx.Draft)
		want string
	}{
		{"one name", func(int, *evtx.Draft) {}, "WS01"},
		{"renamed twice", func(i int, d *evtx.Draft) {
			if i < 3 {
				d.Computer = "WIN-SETUP"
			} else if i < 777 {
				d.Computer = "SPARE"
			}
		}, "WIN-SETUP SPARE WS01"},
		{"hosts take turns", func(i int, d *evtx.Draft) { d.Computer = fmt.Sprint("WS", i%2) }, ""},
		{"two logs joined", func(i int, d *evtx.Draft) {
			if i >= 777 {
				d.Computer, d.RecordID = "WS02", uint64(5000+i)
			}
		}, ""},
	} {
		drafts := logons(events)
		for i := range drafts {
			c.edit(i, &drafts[i])
		}
		tenures, err := evtx.NewDecoder().Tenures(opened(t, logOf(t, drafts)))
		var names []string
		for _, tenure := range tenures {
			names = append(names, tenure.Computer)
		}
		got := strings.Join(names, " ")
		if err != nil || got != c.want || got != "" && !tenures[len(tenures)-1].Until.Equal(drafts[events-1].Time) {
			t.Errorf("%s: got %v, %v; want %q", c.name, tenures, err, c.want)
		}
	}
}
