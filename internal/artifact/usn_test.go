package artifact

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// usnSample builds the record of a deletion, of version 2 or 3.
func usnSample(version byte, parent uint64, name string) []byte {
	le, b := binary.LittleEndian, []byte{4: version, 7: 0}
	for _, id := range []uint64{mftRef(40, 1), parent} {
		b = append(le.AppendUint64(b, id), make([]byte, 8*(version-2))...)
	}
	b = le.AppendUint64(le.AppendUint64(b, 4096), wintype.Ticks(time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC)))
	b = append(le.AppendUint32(b, 0x80000200), make([]byte, 12)...)
	b = le.AppendUint16(b, uint16(2*len(name)))
	b = append(le.AppendUint16(b, uint16(len(b)+2)), wintype.EncodeUTF16(name)...)
	b = append(b, make([]byte, -len(b)&7)...)
	le.PutUint32(b, uint32(len(b)))
	return b
}

func TestUSNAgreesWithReference(t *testing.T) {
	prefetchExpected(t, "usn", func(row corpus.Expectation, _ *Input, all []*record.Record) string {
		named := slice.Filter(all, func(r *record.Record) bool { return r.Get("version") != "4" })
		end, field, _ := strings.Cut(row.Field, "_")
		r := map[string]*record.Record{"first": named[0], "last": named[len(named)-1]}[end]
		switch {
		case row.Field == "version_4_records":
			return strconv.Itoa(len(all) - len(named))
		case strings.Contains(row.Tool, "fsutil"): // it was run before the last records were written, when the next USN was 29792
			return strconv.Itoa(slices.IndexFunc(all, func(r *record.Record) bool { return r.Get("usn") == "29792" }))
		case strings.Contains(row.Tool, "walk"):
			return fmt.Sprintf("%d (%d version 2, %d version 4)", len(all), len(named), len(all)-len(named))
		case row.Field == "records": // usnjls passes over version 4
			return strconv.Itoa(len(named))
		case field == "time":
			return r.Time.Format(time.RFC3339)
		}
		return r.Get("name")
	})
}

func TestUSNAgreesWithWindows(t *testing.T) {
	a, in := inputFrom(t, corpus.Path(t, "formats/usn/usnjrnlj.bin"), "journal")
	records := mftByLocator(parseAll(t, a, in))
	listing := strings.ReplaceAll(string(corpus.Read(t, "formats/usn/usnjrnlj.fsutil.txt")), "\r", "")
	rows := regexp.MustCompile(`Usn +: (\d+)\nFile name +: (.*)\n.*\nReason +: \w+: (.*)`).FindAllStringSubmatch(listing, -1)
	if len(rows) != 261 {
		t.Fatalf("the listing has %d named records", len(rows))
	}
	for _, row := range rows {
		reasons := strings.ToUpper(strings.NewReplacer(" | ", "|", ": ", "_", " ", "_").Replace(row[3]))
		prefetchWant(t, records[row[1]], map[string]string{"name": row[2], "reasons": reasons})
	}
	prefetchWant(t, records["8192"], map[string]string{"version": "4", "extents": "0+2228224", "entry": "44"})
}

func TestUSNPathsNeedTheSameFolder(t *testing.T) {
	journal := slices.Concat(usnSample(2, mftRef(6, 2), "a"), usnSample(3, mftRef(10, 1), "b"), usnSample(2, mftRef(6, 1), "c"),
		usnSample(2, mftRef(10, 2), "d"))
	for _, name := range []string{"C/$Extend/$J", "C/$Extend/$UsnJrnl$J", "C/$Extend/$UsnJrnl:$J"} {
		a, in := inputOf(t, name, append(make([]byte, HeadSize), journal...))
		if got := a.Companions(strings.ToLower(name)); !slices.Equal(got, []string{"c/$mft"}) {
			t.Fatalf("companions: %q", got)
		}
		in.Companions["c/$mft"] = bytes.NewReader(mftSample(1024))
		records := parseAll(t, a, in)
		for i, path := range []string{`C:\new\a`, `C:\gone\b`, "", ""} {
			prefetchWant(t, records[i], map[string]string{"path": path, "reasons": "FILE_DELETE|CLOSE"})
		}
		if _, err := a.Record(t.Context(), in, "4104"); !errors.Is(err, ErrNoRecord) || !usnDeletes(records[0]) {
			t.Errorf("the middle of a record gives %v", err)
		}
	}
}

// usnHoled is a journal behind a hole, which refuses to be read. Its stored bytes come in stretches that split records.
type usnHoled struct {
	hole    int64
	journal []byte
}

func (h usnHoled) Size() int64 { return h.hole + int64(len(h.journal)) }

func (h usnHoled) NextData(offset int64) (start, end int64) {
	start = max(offset, h.hole)
	return start, min(start|511+1, h.Size())
}

func (h usnHoled) ReadAt(b []byte, offset int64) (int, error) {
	return bytes.NewReader(h.journal).ReadAt(b, offset-h.hole)
}

func TestUSNNeverReadsAHole(t *testing.T) {
	in := &Input{Path: "$J", Data: usnHoled{10 << 30, bytes.Repeat(usnSample(2, 5, "name"), 100)}}
	records := parseAll(t, Named("usn"), in)
	if damage, _ := in.Remarks(); len(records) != 100 || records[0].Offset != 10<<30 || damage != nil {
		t.Errorf("%d records, damage %q", len(records), damage)
	}
}

func TestUSNKeepsEveryRecordAroundDamageAndPartEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		journal := make([]byte, usnBytesPerPart-8*random.IntN(2000), usnBytesPerPart+1<<20)
		var offsets, got []int64
		var want []string
		for i := range 200 {
			if i%50 == 10 {
				junk := make([]byte, 8+8*random.IntN(20))
				for i := range junk {
					junk[i] = byte(1 + random.IntN(255))
				}
				want = append(want, fmt.Sprintf("the %d bytes at offset %d are not USN journal records", len(junk), len(journal)))
				journal = append(journal, junk...)
			}
			offsets = append(offsets, int64(len(journal)))
			journal = append(journal, usnSample(byte(2+random.IntN(2)), 5, strings.Repeat("n", 1+random.IntN(255)))...)
		}
		a, in := inputOf(t, "$J", journal)
		for _, r := range parseAll(t, a, in) {
			got = append(got, r.Offset)
		}
		slices.Sort(want)
		if damage, _ := in.Remarks(); !slices.Equal(got, offsets) || !slices.Equal(damage, want) {
			t.Fatalf("%d of %d records; damage %q, want %q", len(got), len(offsets), damage, want)
		}
	}
}

func FuzzUSN(f *testing.F) {
	f.Add(slices.Concat(usnSample(2, mftRef(6, 2), "a"), make([]byte, 16), usnSample(3, 5, "b")))
	table := bytes.NewReader(mftSample(1024))
	f.Fuzz(func(t *testing.T, journal []byte) {
		parseAll(t, Named("usn"), &Input{Path: "$J", Data: bytes.NewReader(journal), Companions: map[string]Data{"$mft": table}})
	})
}
