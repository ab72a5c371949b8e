package bits

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var made = time.Date(2019, time.March, 4, 9, 15, 0, 0, time.UTC)

func laidOut(values ...any) (data []byte) {
	for _, value := range values {
		if text, isText := value.(string); isText {
			wide := wintype.EncodeUTF16(text + "\x00")
			value = append(binary.LittleEndian.AppendUint32(nil, uint32(len(wide)/2)), wide...)
		}
		data, _ = binary.Append(data, binary.LittleEndian, value)
	}
	return data
}

// queue follows the published layout of Windows 7's. The corpus has no real one.
func queue() []byte {
	file := func(name string) []byte {
		return laidOut(`C:\`+name, "http://192.0.2.1/"+name, `C:\BIT1.tmp`, int64(5), int64(-1), byte(0), `C:\`, `\\?\Volume{1}\`, uint32(3),
			make([]byte, 37))
	}
	marker, files := bytes.Repeat([]byte{0x93}, markerSize), []byte(filesMarker)
	job := laidOut(marker, []uint32{0, 2, 5, 0}, bytes.Repeat([]byte{7}, markerSize), "update", "", `C:\a.exe`, "a.exe -x", "S-1-5-18",
		make([]byte, 900), files, uint32(2), file("a.exe"), file("b.dll"), files, uint32(1), make([]byte, 25), []uint32{0, 600, 1209600},
		wintype.Ticks(made), wintype.Ticks(made.Add(time.Hour)), make([]byte, 40), marker)
	return laidOut(marker, []byte(queueMarker+jobsMarker), uint32(1), job, []byte(jobsMarker+queueMarker), job, make([]byte, 100))
}

func TestReadQueue(t *testing.T) {
	sound := queue()
	jobs, err := ReadQueue(sound)
	if err != nil || len(jobs) != 2 || jobs[0].Stale || !jobs[1].Stale {
		t.Fatalf("%+v, %v", jobs, err)
	}
	job, last := jobs[0], File{`C:\b.dll`, "http://192.0.2.1/b.dll", `C:\BIT1.tmp`, 5, -1}
	if job.State != "transient_error" || job.NotifyCommandLine != "a.exe -x" || !job.Created.Equal(made) ||
		slices.Index(job.Files, last) != 1 {
		t.Errorf("%+v", job)
	}
	for end := 0; end < len(sound); end += 7 {
		if cut, err := ReadQueue(sound[:end]); err == nil && !reflect.DeepEqual(cut[0], job) {
			t.Errorf("a cut at %d goes unnoticed", end)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(queue())
	f.Add(queue()[3*markerSize+4:])
	f.Fuzz(func(t *testing.T, data []byte) {
		jobs, _ := ReadQueue(data)
		job, _ := ReadJob(data)
		_, _ = ReadFile(data)
		for _, job := range append(jobs, job) {
			if job.Offset+job.Length > len(data) {
				t.Error(job)
			}
		}
	})
}
