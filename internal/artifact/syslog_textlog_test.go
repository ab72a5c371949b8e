package artifact

import (
	"bytes"
	"compress/gzip"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// textLogRecords parses content as the file at path, which must be undamaged, and reads every record back.
func textLogRecords(t *testing.T, path, content string) []*record.Record {
	t.Helper()
	a, in := inputOf(t, path, []byte(content))
	records := parseAll(t, a, in)
	if damage, _ := in.Remarks(); len(damage) > 0 {
		t.Errorf("%s: %q", path, damage)
	}
	for i := 0; i < len(records); i += 1 + len(records)/200 {
		if again, err := a.Record(t.Context(), in, records[i].Place()); err != nil || !reflect.DeepEqual(again.Keep(), records[i]) {
			t.Errorf("%s: %s reads back as %+v (%v)", path, records[i].Place(), again, err)
		}
	}
	for _, locator := range []string{"1", "-1", "00", "999999999999", "x"} {
		if _, err := a.Record(t.Context(), in, locator); !errors.Is(err, ErrNoRecord) {
			t.Errorf("%s: locator %s gives %v", path, locator, err)
		}
	}
	return records
}

// textLogWant checks records against lines of "name=value|name=value". An empty value means that
// there is no such field; "time" is the record's time and "proves" its verbs and their first subjects.
func textLogWant(t *testing.T, records []*record.Record, want ...string) {
	t.Helper()
	if len(records) != len(want) {
		t.Fatalf("got %d records, want %d: %+v", len(records), len(want), records)
	}
	for i, r := range records {
		for pair := range strings.SplitSeq(want[i], "|") {
			name, value, _ := strings.Cut(pair, "=")
			got := r.Get(name)
			switch name {
			case "time":
				got = record.FormatTime(r.Time)
			case "proves":
				got = textLogProofs(r)
			}
			if got != value {
				t.Errorf("record %d: %s is %q, want %q", i, name, got, value)
			}
		}
	}
}

func textLogProofs(r *record.Record) string {
	var proofs []string
	var said []Verb
	for _, fact := range Facts(r) {
		if !slices.Contains(said, fact.Says) {
			said = append(said, fact.Says)
			proofs = append(proofs, string(fact.Says)+" "+fact.Subject)
		}
	}
	return strings.Join(proofs, ", ")
}

func textLogGzip(content string, modified time.Time) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	writer.ModTime = modified
	_, _ = writer.Write([]byte(content))
	_ = writer.Close()
	return packed.String()
}

// textLogFuzz checks that whatever a parser makes of a file lies inside it and reads back the same.
// It calls the parser directly, so that a panic is not contained.
func textLogFuzz(f *testing.F, name, path string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	a := Named(name)
	f.Fuzz(func(t *testing.T, content []byte) {
		a.Recognise(path, content[:min(len(content), HeadSize)])
		in := &Input{Path: path, Data: bytes.NewReader(content)}
		checked := 0
		_ = a.Parse(t.Context(), in, func(r *record.Record) error {
			if r.Layers == nil && r.Offset+r.Length > int64(len(content)) {
				t.Errorf("%s ends outside the file", r.Place())
			}
			checked++
			if checked > 20 {
				return nil
			}
			if again, err := a.Record(t.Context(), in, r.Place()); err != nil || !reflect.DeepEqual(again.Keep(), r.Keep()) {
				t.Errorf("%+v reads back as %+v (%v)", r, again, err)
			}
			return nil
		})
	})
}

func TestOtherFilesAreNotClaimedAsLogsOrHistories(t *testing.T) {
	for path, content := range map[string]string{
		"app/server.log":       "2024-03-01T10:00:00Z INFO main[12]: started\n2024-03-01T10:00:01Z WARN main[12]: slow\n",
		"mpdetection-2022.log": "2022-03-10T16:33:52.593Z Service started - Defender\n2022-03-10T16:33:55.187Z Version: Product 4.18\n",
		"readme.md":            "# Logs\n\nThey look like this:\n\nMar 27 13:06:56 web sshd[1]: Server listening\n",
		"app/messages":         "hello\n",
		"app/audit.log":        "user alice signed in\n",
		"etc/logrotate.d/wtmp": "/var/log/wtmp {\n}\n",
		"docs/history":         "Version 1\n",
		"order_history.txt":    "one hat\n",
		"old.sh":               "#!/bin/sh\rls\r",
		"zeros.bin":            strings.Repeat("\x00", 5000),
		"empty":                "",
	} {
		if a := Identify(path, []byte(content)); a != nil {
			t.Errorf("%s claims %s", a.Name, path)
		}
	}
}

func TestAFakeLogOrHistoryFailsAloudAndAnEmptyOneDoesNot(t *testing.T) {
	for _, path := range []string{
		"var/log/auth.log", "var/log/audit/audit.log", "var/log/wtmp", "root/.bash_history", "ConsoleHost_history.txt", "MPLog-1.log",
		"places.sqlite",
	} {
		a, in := inputOf(t, path, bytes.Repeat([]byte("MZ\x90\x00\x03 not this\n"), 100))
		err := a.Each(t.Context(), in, func(r *record.Record) error {
			t.Errorf("%s gives %+v", path, r)
			return nil
		})
		if damage, _ := in.Remarks(); err == nil && len(damage) == 0 {
			t.Errorf("%s passes as %s", path, a.Name)
		}
		if a, in = inputOf(t, path, nil); len(parseAll(t, a, in)) > 0 {
			t.Errorf("an empty %s has records", path)
		}
	}
}
