package task

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// The layout is that of [MS-TSCH] section 2.4.
const (
	jobStringsAt   = 70
	jobTriggerSize = 48

	jobDisabled     = 0x4
	jobHidden       = 0x200
	triggerDisabled = 0x4
)

var le = binary.LittleEndian

// jobTriggers gives each type the name of its XML counterpart, and says what its first parameter counts.
var jobTriggers = []struct{ name, parameter string }{
	{"time", ""}, {"calendar", "DaysInterval"}, {"calendar", "WeeksInterval"}, {"calendar", ""}, {"calendar", "Week"},
	{"idle", ""}, {"boot", ""}, {"logon", ""},
}

// IsJob reports whether head starts a .job file. There is no signature, but several fields are fixed.
func IsJob(head []byte) bool {
	if len(head) < jobStringsAt+2 {
		return false
	}
	windows, version := head[1], le.Uint16(head[2:])
	stringsAt, triggersAt := le.Uint16(head[20:]), le.Uint16(head[22:])
	knownVersion := windows >= 4 && windows <= 10 && version == 1
	return knownVersion && stringsAt == jobStringsAt && triggersAt > stringsAt
}

// ParseJob decodes a .job file. If it is cut off after the program's name, the task comes with the error.
func ParseJob(b []byte) (*Task, error) {
	if !IsJob(b) {
		return nil, errors.New("it is not a scheduled task: it has no .job header")
	}
	errShort := errors.New("the .job file is cut off")
	var texts [5]string
	var err error
	for i, rest := 0, b[jobStringsAt:]; i < len(texts); i++ {
		if len(rest) < 2 || len(rest) < 2+2*int(le.Uint16(rest)) {
			err = errShort
			if i == 0 {
				return nil, err
			}
			break
		}
		end := 2 + 2*int(le.Uint16(rest))
		texts[i], rest = wintype.UTF16(rest[2:end]), rest[end:]
	}
	flags := le.Uint32(b[48:])
	t := &Task{
		Author: texts[3], Description: texts[4], Enabled: flags&jobDisabled == 0, Hidden: flags&jobHidden != 0,
		Actions: []Action{{Type: "exec", Command: texts[0], Arguments: texts[1], WorkingDirectory: texts[2]}},
	}
	if run := words(b[52:68]); run[0] != 0 {
		t.LastRun = fmt.Sprintf("%04d-%02d-%02dT%02d:%02d:%02d.%03d", run[0], run[1], run[3], run[4], run[5], run[6], run[7])
	}
	at := int(le.Uint16(b[22:])) + 2
	if at > len(b) {
		return t, errShort
	}
	for range le.Uint16(b[at-2:]) {
		if at+jobTriggerSize > len(b) {
			return t, errShort
		}
		t.Triggers = append(t.Triggers, jobTrigger(b[at:at+jobTriggerSize]))
		at += jobTriggerSize
	}
	return t, err
}

func jobTrigger(b []byte) Trigger {
	w, kind := words(b), le.Uint32(b[32:])
	t := Trigger{"unknown", []string{fmt.Sprintf("StartBoundary=%04d-%02d-%02dT%02d:%02d:00", w[2], w[3], w[4], w[8], w[9])}}
	if kind < uint32(len(jobTriggers)) {
		t.Type = jobTriggers[kind].name
		if name := jobTriggers[kind].parameter; name != "" {
			t.Details = append(t.Details, fmt.Sprintf("%s=%d", name, w[18]))
		}
	}
	if minutes := le.Uint32(b[24:]); minutes != 0 {
		t.Details = append(t.Details, fmt.Sprintf("Interval=PT%dM", minutes))
	}
	if le.Uint32(b[28:])&triggerDisabled != 0 {
		t.Details = append(t.Details, "Enabled=false")
	}
	return t
}

func words(b []byte) []uint16 {
	w := make([]uint16, len(b)/2)
	for i := range w {
		w[i] = le.Uint16(b[2*i:])
	}
	return w
}
