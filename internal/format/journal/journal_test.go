package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/journaltest"
)

func readAll(t testing.TB, content []byte) (f *File, entries []Entry, tally Tally) {
	t.Helper()
	f, err := Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	tally, err = f.Walk(0, f.size, func(e *Entry) error {
		entries = append(entries, Entry{e.Offset, e.Length, e.Sequence, e.Time, slices.Clone(e.Fields)})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return f, entries, tally
}

func TestReferenceValues(t *testing.T) {
	read := map[string]map[string]string{}
	for _, row := range corpus.Table(t, "more-formats", "expected.tsv") {
		if row["kind"] != "journal" {
			continue
		}
		if read[row["path"]] == nil {
			read[row["path"]] = describe(t, corpus.Read(t, row["path"]))
		}
		got, want := read[row["path"]][row["field"]], row["value"]
		// journalctl refuses a file that is cut short. Its entries up to the cut are whole.
		if got != want && (want != "tool fails" || got == "0") {
			t.Errorf("%s: %s is %q, want %q", row["path"], row["field"], got, want)
		}
	}
	if len(read) == 0 {
		t.Error("no journal was read")
	}
}

func describe(t *testing.T, content []byte) map[string]string {
	f, entries, _ := readAll(t, content)
	var flags []string
	for i, name := range []string{"xz", "lz4", "keyed-hash", "zstd", "compact"} {
		if f.features&(1<<i) != 0 {
			flags = append(flags, name)
		}
	}
	longest, compressed := 0, 0
	for _, e := range entries {
		longest = max(longest, utf8.RuneCountInString(e.Get("MESSAGE")))
	}
	for at := range f.fields {
		compressed += int(min(content[at+1], 1))
	}
	values := map[string]string{
		"flags": strings.Join(flags, " "), "compressed_objects": strconv.Itoa(compressed), "header_entries": fmt.Sprint(f.Entries),
		"cut_short": map[bool]string{true: "True", false: "False"}[f.Tail >= f.size], "records": strconv.Itoa(len(entries)),
		"longest_message_chars": strconv.Itoa(longest),
	}
	if len(entries) > 0 {
		values["first_realtime_us"] = fmt.Sprint(entries[0].Time.UnixMicro())
		values["first_message"] = fmt.Sprintf("%.160s", entries[0].Get("MESSAGE"))
	}
	return values
}

func TestJournalctlAgreesOnEveryField(t *testing.T) {
	journalctl := corpus.Tool(t, "journalctl")
	for _, name := range []string{"dissect", "rhel91-system", "ubuntu16-system", "velociraptor-2004", "velociraptor-2404"} {
		path := "more-formats/journal/" + name + ".journal"
		printed, err := exec.Command(journalctl, "--file", corpus.Path(t, path), "--all", "--output", "json").Output()
		_, entries, tally := readAll(t, corpus.Read(t, path))
		lines := bytes.Split(bytes.TrimSpace(printed), []byte("\n"))
		if err != nil || len(lines) != len(entries) || tally != (Tally{Entries: uint64(len(lines))}) {
			t.Fatalf("%s: %+v, and journalctl has %d (%v)", name, tally, len(lines), err)
		}
		// Two samples were edited before they were published.
		altered := slices.ContainsFunc(entries, func(e Entry) bool {
			return slices.ContainsFunc(e.Fields, func(f Field) bool { return f.Altered })
		})
		verdict, _ := exec.Command(journalctl, "--verify", "--file", corpus.Path(t, path)).CombinedOutput()
		if altered != bytes.Contains(verdict, []byte("Invalid hash")) {
			t.Errorf("%s: altered is %t, and journalctl says %s", name, altered, verdict)
		}
		for i, line := range lines {
			var fields map[string]any
			if err := json.Unmarshal(line, &fields); err != nil {
				t.Fatal(err)
			}
			own := entries[i]
			own.Fields = append(own.Fields, Field{Name: "__REALTIME_TIMESTAMP", Value: fmt.Sprint(own.Time.UnixMicro())})
			for field, value := range fields {
				text, isText := value.(string) // and not a list of values or of bytes
				if isText && own.Get(field) != text && field != "__CURSOR" && field != "__MONOTONIC_TIMESTAMP" && !strings.HasPrefix(field, "__SEQ") {
					t.Fatalf("%s, entry %d: %s is %q, want %q", name, i, field, own.Get(field), text)
				}
			}
		}
	}
}

// No sample has a field that xz compressed, so the xz program makes one as journald would.
func TestXZAndTheLimitOnAField(t *testing.T) {
	program := corpus.Tool(t, "xz")
	w := journaltest.Writer{Pack: func(field []byte) (byte, []byte) {
		command := exec.Command(program, "-0", "--check=none")
		command.Stdin = bytes.NewReader(field)
		packed, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		return 1, packed
	}}
	message := strings.Repeat("long ", 200)
	w.Add(time.Unix(1, 0), "COREDUMP="+strings.Repeat("x", MaxField), "MESSAGE="+message)
	_, entries, tally := readAll(t, w.Bytes())
	if tally != (Tally{Entries: 1, Oversized: 1}) || entries[0].Get("MESSAGE") != message {
		t.Error(tally)
	}
}

func TestDamageCostsOnlyTheEntriesThatItTouches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	content := corpus.Read(t, "more-formats/journal/ubuntu16-system.journal")
	f, whole, _ := readAll(t, content)
	sound := map[int64]string{}
	for _, e := range whole {
		sound[e.Offset] = fmt.Sprint(e)
	}
	for range 40 {
		at := whole[0].Offset + random.Int64N(f.Tail-whole[0].Offset)
		damaged := slices.Clone(content)
		clear(damaged[at : at+1+random.Int64N(600)])
		_, entries, tally := readAll(t, damaged)
		if len(entries) < len(whole) && tally.Damage == 0 {
			t.Errorf("zeros at %d: %+v", at, tally)
		}
		if changed := slices.IndexFunc(entries, func(e Entry) bool { return sound[e.Offset] != fmt.Sprint(e) }); changed >= 0 {
			t.Errorf("zeros at %d change %+v", at, entries[changed])
		}
	}
	clear(content[whole[100].Offset:][:16])
	if _, entries, _ := readAll(t, content); len(entries) != len(whole)-1 {
		t.Errorf("%d of %d entries are left", len(entries), len(whole))
	}
}

func FuzzWalk(f *testing.F) {
	for _, flag := range []byte{0, 1, 2, 4} {
		w := journaltest.Writer{Pack: func(field []byte) (byte, []byte) { return flag, field }}
		w.Add(time.Unix(1, 0), "MESSAGE=a message", "_PID=1")
		f.Add(w.Bytes())
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := Open(bytes.NewReader(content), int64(len(content))); err != nil {
			return
		}
		_, entries, _ := readAll(t, content)
		for _, e := range entries {
			if e.Offset+e.Length > int64(len(content)) {
				t.Error(e)
			}
		}
	})
}
