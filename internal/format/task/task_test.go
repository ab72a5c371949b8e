package task

import (
	"reflect"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const sampleXML = `<Task xmlns="` + namespace + `"><Triggers><BootTrigger/></Triggers>` +
	`<Actions><Exec><Command>a</Command></Exec></Actions></Task>`

func sampleJob() []byte {
	b := make([]byte, jobStringsAt)
	b[1], b[2], b[20], b[48], b[49] = 6, 1, jobStringsAt, jobDisabled, jobHidden>>8
	for _, text := range []string{"a.exe\x00", "-x\x00", "", "SYSTEM\x00", ""} {
		b = append(le.AppendUint16(b, uint16(len(text))), wintype.EncodeUTF16(text)...)
	}
	b = append(b, 0, 0, 0, 0)
	le.PutUint16(b[22:], uint16(len(b)))
	trigger := make([]byte, jobTriggerSize)
	le.PutUint16(trigger[4:], 2020)
	trigger[6], trigger[8], trigger[32] = 2, 3, 6
	return append(append(b, 1, 0), trigger...)
}

func TestJob(t *testing.T) {
	want := &Task{
		Author: "SYSTEM", Hidden: true, Actions: []Action{{Type: "exec", Command: "a.exe", Arguments: "-x"}},
		Triggers: []Trigger{{"boot", []string{"StartBoundary=2020-02-03T00:00:00"}}},
	}
	b := sampleJob()
	if got, err := ParseJob(b); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v (%v), want %+v", got, err, want)
	}
	for size := range b {
		if _, err := ParseJob(b[:size]); err == nil {
			t.Fatalf("cut to %d bytes, it reads as whole", size)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sampleXML))
	f.Add(sampleJob())
	f.Fuzz(func(t *testing.T, b []byte) {
		if IsXML(b) && IsJob(b) {
			t.Fatal("recognised as both forms")
		}
		for _, parse := range []func([]byte) (*Task, error){ParseXML, ParseJob} {
			if task, err := parse(b); task == nil && err == nil {
				t.Fatal("neither a task nor an error")
			}
		}
	})
}
