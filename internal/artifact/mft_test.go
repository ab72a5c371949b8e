package artifact

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func mftByLocator(records []*record.Record) map[string]*record.Record {
	found := map[string]*record.Record{}
	for _, r := range records {
		found[r.Place()] = r
	}
	return found
}

func TestMFTAgreesWithReference(t *testing.T) {
	prefetchExpected(t, "mft", func(row corpus.Expectation, in *Input, records []*record.Record) string {
		switch row.Field {
		case "entries": // the reference counts slots, empty ones too
			return strconv.FormatInt(in.Data.Size()/records[0].Length, 10)
		case "allocated_entries": // and extension entries, which are part of their file's record here
			slots := map[string]bool{}
			for _, r := range records {
				for _, slot := range append(prefetchList(r, "extension_entries"), r.Get("entry")) {
					if r.Get("deleted") == "false" {
						slots[slot] = true
					}
				}
			}
			return strconv.Itoa(len(slots))
		}
		entry, field, _ := strings.Cut(strings.TrimPrefix(row.Field, "entry_"), "_")
		value := mftByLocator(records)[entry].Get(field)
		if when, err := time.Parse(time.RFC3339, value); err == nil {
			return when.Format("2006-01-02T15:04:05.0000000Z")
		}
		return value
	})
}

func TestMFTAgreesWithSleuthKit(t *testing.T) {
	line := regexp.MustCompile(`(?m)^[rd]/([rd]) (\d+)-\d+-\d+:\t([^\t:]+)\t[^\t]+\t[^\t]+\t[^\t]+\t([^\t(]+) \((MSK|UTC)\)\t(\d+)`)
	zones := map[string]time.Duration{"MSK": 3 * time.Hour}
	for _, name := range []string{"4k-large", "orphan", "unicode"} {
		a, in := inputFrom(t, corpus.Path(t, "formats/mft", name+".mft"), name)
		records := mftByLocator(parseAll(t, a, in))
		rows := line.FindAllStringSubmatch(string(corpus.Read(t, "formats/mft", name+".fls")), -1)
		if damage, _ := in.Remarks(); len(rows) < 15 || damage != nil {
			t.Fatalf("%s: %d rows, damage %q", name, len(rows), damage)
		}
		for _, row := range rows {
			r := records[row[2]]
			want := map[string]string{"path": `\` + strings.ReplaceAll(row[3], "/", `\`), "directory": strconv.FormatBool(row[1] == "d")}
			if row[1] == "r" {
				want["size"] = row[6]
			}
			prefetchWant(t, r, want)
			if got := r.Time.Add(zones[row[5]]).Format(time.DateTime); got != row[4] {
				t.Errorf("%s: %s was created at %s, want %s", name, row[3], got, row[4])
			}
		}
	}
}

func TestMFTPathsLinksAndStreams(t *testing.T) {
	want := map[string]map[string]string{
		"0": {"path": `D:\$MFT`},
		"5": {"path": `D:\`},
		"6": {"path": `D:\new`, "directory": "true"},
		"7": {"path": `D:\new\download.exe`, "short_name": "DOWNLO~1.EXE", "hard_links": "", "streams": "Zone.Identifier", "zone_id": "3",
			"url": mftSampleURL, "referrer_url": "https://example.org/?a=b"},
		"8":    {"path": "", "orphan": "true", "partial_path": "lost"},
		"9":    {"path": "", "orphan": "true", "partial_path": `lost\orphan.txt`},
		"10":   {"path": `D:\gone`, "deleted": "true"},
		"11":   {"path": `D:\gone\deleted.txt`, "deleted": "true"},
		"12":   {"path": `D:\link1`, "hard_links": "2", "size": "8589934592", "extension_entries": "13"},
		"12.1": {"path": `D:\new\link2`, "entry": "12"},
		"14":   {"path": `D:\far`, "extension_entries": "15"},
		"17":   {"path": `D:\far\below`},
		"18":   {"path": "", "partial_path": "loop"},
		"19":   {"path": "", "orphan": "true"},
	}
	for _, entrySize := range []int{1024, 4096} {
		a, in := inputOf(t, "D/$MFT", mftSample(entrySize))
		records := parseAll(t, a, in)
		if len(records) != len(want) {
			t.Fatalf("got %d records, want %d", len(records), len(want))
		}
		for _, r := range records {
			prefetchWant(t, r, want[r.Place()])
			if again, err := a.Record(t.Context(), in, r.Place()); err != nil || !reflect.DeepEqual(again.Keep(), r) {
				t.Errorf("%s reads back as %+v (%v)", r.Place(), again, err)
			}
		}
		for _, locator := range []string{"", "x", "-1", "1", "13", "07", "7.0", "7.1", "12.-1", "12.2", "20", "99999999999999999999"} {
			if _, err := a.Record(t.Context(), in, locator); !errors.Is(err, ErrNoRecord) {
				t.Errorf("locator %q: %v", locator, err)
			}
		}
	}
}

func TestMFTDamageCostsOnlyItsEntries(t *testing.T) {
	table := mftSample(1024)
	copy(table, "BAAD")
	table[7*1024+510]++
	a, in := inputOf(t, "$MFT", table[:len(table)-100])
	records := mftByLocator(parseAll(t, a, in))
	damage, _ := in.Remarks()
	want := []string{
		"entry 0: it has no FILE signature", "entry 1: it is all zeros, as are those up to entry 5",
		"entry 7: its sectors were not written together", "it is cut off inside entry 19",
	}
	if len(records) != 11 || records["7"] != nil || !reflect.DeepEqual(damage, want) {
		t.Errorf("%d records, damage %q", len(records), damage)
	}
	a, in = inputOf(t, "$MFT", make([]byte, 8192))
	if err := a.Each(t.Context(), in, nil); err == nil {
		t.Error("a table of zeros reads as whole")
	}
}

// mftMeter counts the bytes that are read, and fails past failAt if that is set.
type mftMeter struct {
	Data
	read, failAt int64
}

func (m *mftMeter) ReadAt(b []byte, offset int64) (int, error) {
	if m.read += int64(len(b)); m.failAt > 0 && offset+int64(len(b)) > m.failAt {
		return 0, io.ErrClosedPipe
	}
	return m.Data.ReadAt(b, offset)
}

func TestMFTRereadsOnlyAncestors(t *testing.T) {
	meter := &mftMeter{Data: bytes.NewReader(mftSample(1024))}
	in := &Input{Path: "$MFT", Data: meter}
	if _, err := Named("mft").Record(t.Context(), in, "11"); err != nil || meter.read >= 4*1024 {
		t.Errorf("read %d bytes for three entries (%v)", meter.read, err)
	}
	meter.failAt = 8 * 1024
	if _, err := Named("mft").Record(t.Context(), in, "11"); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed read gives %v", err)
	}
}

func FuzzMFT(f *testing.F) {
	f.Add(mftSample(1024))
	f.Fuzz(func(t *testing.T, table []byte) {
		in := &Input{Path: "$MFT", Data: bytes.NewReader(table)}
		if _, err := mftSplit(t.Context(), in); err == nil {
			parseAll(t, Named("mft"), in)
		}
	})
}
