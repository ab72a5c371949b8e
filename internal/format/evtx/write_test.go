package evtx_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const writtenTime = "2006-01-02T15:04:05.0000000Z"

func drawText(r *rand.Rand, alphabet string) string {
	letters, text := []rune(alphabet), make([]rune, 1+r.IntN(1<<r.IntN(9)))
	for i := range text {
		text[i] = letters[r.IntN(len(letters))]
	}
	return string(text)
}

// drawValue gives a value and the text that it must read back as.
func drawValue(r *rand.Rand, kind int, alphabet string) (any, []string) {
	n, text := r.Uint64(), drawText(r, alphabet)
	at := time.Unix(int64(n>>33), int64(r.IntN(1e7))*100).UTC()
	guid := fmt.Sprintf("{%08x-%04x-%04x-%04x-%012x}", r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), n>>16)
	sid := fmt.Sprintf("S-1-5-21-%d-%d", r.Uint32(), r.Uint32())
	value := []any{text, "", n%2 == 0, int(int32(n)), int64(n), uint8(n), uint16(n), uint32(n), n, float64(int16(n)) / 4,
		evtx.GUID(guid), evtx.SID(sid), evtx.Hex32(n), evtx.Hex64(n), at, []byte(text), []string{text, "b", text}}[kind]
	switch v := value.(type) {
	case evtx.Hex32, evtx.Hex64:
		return v, []string{fmt.Sprintf("%#x", v)}
	case time.Time:
		return v, []string{v.Format(writtenTime)}
	case []byte:
		return v, []string{fmt.Sprintf("%X", v)}
	case []string:
		return v, v
	}
	return value, []string{fmt.Sprint(value)}
}

func drawDrafts(seed uint64, alphabet string) (drafts []evtx.Draft, want []map[string][]string) {
	r := rand.New(rand.NewPCG(seed, 1))
	first := 1 + r.Uint64N(1e9)
	for i := range 200 + r.IntN(200) {
		d := evtx.Draft{
			Time: time.Unix(1.7e9+int64(i), int64(r.IntN(1e7))*100).UTC(), Provider: "Provider", Channel: "Application",
			Computer: "pc.example", EventID: uint16(r.IntN(12)), UserID: []evtx.SID{"", "S-1-5-18"}[i%2],
			UserData: []string{"", "", "Outer"}[i%3],
		}
		if i == 0 {
			d.RecordID = first
		}
		fields := map[string][]string{
			"EventRecordID": {fmt.Sprint(first + uint64(i))}, "EventID": {fmt.Sprint(d.EventID)}, "Computer": {d.Computer},
			"TimeCreated_SystemTime": {d.Time.Format(writtenTime)}, "Provider_Name": {d.Provider}, "Channel": {d.Channel},
		}
		for j := range int(d.EventID) { // an event id fixes the shape, so templates are both reused and many
			name := fmt.Sprint("Field", j)
			value, text := drawValue(r, (int(seed)+3*int(d.EventID)+j)%17, alphabet)
			d.Data, fields[name] = append(d.Data, evtx.Data{Name: name, Value: value}), text
		}
		drafts, want = append(drafts, d), append(want, fields)
	}
	return drafts, want
}

func written(t *testing.T, drafts []evtx.Draft) []byte {
	t.Helper()
	var log bytes.Buffer
	if err := evtx.Write(&log, drafts); err != nil {
		t.Fatal(err)
	}
	return log.Bytes()
}

func TestWrittenValuesReadBack(t *testing.T) {
	for seed := range uint64(20) {
		drafts, want := drawDrafts(seed, "ab Z09\\<>&\"\r\né日😀")
		content := written(t, drafts)
		log, err := evtx.Open(bytes.NewReader(content), int64(len(content)))
		if err != nil || log.Dirty || log.Chunks() < 2 || log.HeaderChunks != log.Chunks() {
			t.Fatalf("seed %d: %+v, %v", seed, log, err)
		}
		decoder, read := evtx.NewDecoder(), 0
		for chunk := range log.Chunks() {
			condition, err := decoder.Chunk(log, chunk, func(e *evtx.Event) error {
				for name, text := range want[read] {
					if i := e.Find(record.Key(name)); i < 0 || !reflect.DeepEqual(record.Items(e, i), text) {
						return fmt.Errorf("event %d: %s should be %q in %v", read, name, text, record.Collect(e))
					}
				}
				if got := record.Get(e, "Security_UserID"); got != string(drafts[read].UserID) || !e.Native() || e.Recovered {
					return fmt.Errorf("event %d: user %q, native %v, recovered %v", read, got, e.Native(), e.Recovered)
				}
				read++
				return nil
			})
			if err != nil || condition.BadChecksum || len(condition.Damage) > 0 {
				t.Fatalf("seed %d, chunk %d: %+v, %v", seed, chunk, condition, err)
			}
		}
		if read != len(drafts) {
			t.Fatalf("seed %d: read %d of %d events", seed, read, len(drafts))
		}
	}
}

func TestLibevtxReadsWrittenLogs(t *testing.T) {
	for seed := range uint64(4) {
		drafts, _ := drawDrafts(seed, "abZ09\\é日") // libevtx cannot export a value that is a lone & or <
		if seed == 0 {
			drafts = nil
		}
		path := filepath.Join(t.TempDir(), "written.evtx")
		if err := os.WriteFile(path, written(t, drafts), 0o600); err != nil {
			t.Fatal(err)
		}
		info, err := exec.Command(corpus.Tool(t, "evtxinfo"), path).CombinedOutput()
		counts := fmt.Sprintf("Number of records : %d Number of recovered records : 0", len(drafts))
		text := strings.Join(strings.Fields(string(info)), " ")
		if err != nil || !strings.Contains(text, counts) || strings.Contains(text, "corrupted") {
			t.Fatalf("seed %d: %v\n%s", seed, err, info)
		}
		export, err := exec.Command(corpus.Tool(t, "evtxexport"), "-f", "xml", path).Output()
		events := strings.Split(string(export), "<Event ")[1:]
		if err != nil || len(events) != len(drafts) {
			t.Fatalf("seed %d: exported %d of %d events: %v", seed, len(events), len(drafts), err)
		}
		for i, draft := range drafts {
			for _, data := range draft.Data {
				switch data.Value.(type) {
				case string, evtx.SID, uint8, uint16, uint32, uint64, bool:
					if text := fmt.Sprint(data.Value); text != "" && !strings.Contains(events[i], ">"+text+"<") {
						t.Fatalf("seed %d: %s should be %q in\n%s", seed, data.Name, text, events[i])
					}
				}
			}
		}
	}
}

func TestWriteRefusesWhatItCannotStore(t *testing.T) {
	for cause, value := range map[string]any{
		"does not fit": strings.Repeat("x", evtx.ChunkSize/2), "not a SID": evtx.SID("S-2"),
		"not a GUID": evtx.GUID("{12}"), "type struct {}": struct{}{},
	} {
		var log bytes.Buffer
		err := evtx.Write(&log, []evtx.Draft{{}, {Data: []evtx.Data{{Name: "A", Value: value}}}})
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "event 2") || log.Len() > 0 {
			t.Errorf("%s: %v, and %d bytes written", cause, err, log.Len())
		}
	}
}
