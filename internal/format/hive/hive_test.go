package hive

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/hivetest"
)

func open(t *testing.T, content []byte, logs ...[]byte) *Hive {
	t.Helper()
	var files []Log
	for i, log := range logs {
		files = append(files, Log{fmt.Sprint("LOG", i+1), bytes.NewReader(log)})
	}
	h, err := Open(bytes.NewReader(content), files...)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func sample(t *testing.T, name string) []byte { return corpus.Read(t, "formats/registry", name) }

// dump lists every key and value with its place.
func dump(h *Hive) (lines []string) {
	for k := range h.Root.Walk() {
		lines = append(lines, fmt.Sprint(k.Path(), k.Written, k.Offset))
		for _, v := range k.Values() {
			lines = append(lines, fmt.Sprint(v.Name, v.Type, v.Offset, v.Text()))
		}
	}
	return lines
}

func small() []byte {
	return hivetest.Build(hivetest.Keys{`A\B`: {"text": "one", "n": 7}, `A\C`: {"list": []string{"x", "y"}}, `Z`: {"": []byte{1, 2, 3, 4, 5}}})
}

func TestCountsEqualTheReferenceTools(t *testing.T) {
	found := map[string]map[string]string{}
	for _, want := range corpus.Expected(t, "registry") {
		if found[want.Path] == nil {
			h := open(t, corpus.Read(t, want.Path))
			keys, values := 0, 0
			for k := range h.Root.Walk() {
				keys, values = keys+1, values+len(k.Values())
				for _, v := range k.Values() {
					v.Data()
				}
			}
			if len(h.Damage()) > 0 {
				t.Errorf("%s: %v", want.Path, h.Damage())
			}
			found[want.Path] = map[string]string{"keys": strconv.Itoa(keys), "values": strconv.Itoa(values)}
			if h.Dirty {
				found[want.Path]["dirty"] = "yes (counts are before log replay)"
			}
		}
		if got := found[want.Path][want.Field]; got != want.Value {
			t.Errorf("%s: %s is %q, want %q", want.Path, want.Field, got, want.Value)
		}
	}
}

func TestReplayEqualsWindowsOwnRecovery(t *testing.T) {
	for dirty, recovered := range map[string]string{
		"NewDirtyHive1/NewDirtyHive": "NewDirtyHive1/RecoveredHive_Windows10",
		"OldDirtyHive/OldDirtyHive":  "OldDirtyHive/RecoveredHive_Windows7",
	} {
		content, log1, log2 := sample(t, dirty), sample(t, dirty+".LOG1"), sample(t, dirty+".LOG2")
		want := dump(open(t, sample(t, recovered)))
		if slices.Equal(dump(open(t, content)), want) {
			t.Errorf("%s needs no replay", dirty)
		}
		for _, h := range []*Hive{open(t, content, log1, log2), open(t, content, log2, log1)} {
			if !slices.Equal(dump(h), want) || len(h.Damage())+len(h.LogFaults) > 0 {
				t.Errorf("%s differs from %s: %v %v", dirty, recovered, h.Damage(), h.LogFaults)
			}
		}
		clear(content[:pageSize])
		if !slices.Equal(dump(open(t, content, log1, log2)), want) {
			t.Errorf("%s without its header differs from %s", dirty, recovered)
		}
	}
}

func TestRealLogsReplayInOrder(t *testing.T) {
	for name, want := range map[string]string{
		"dirty-system/SYSTEM": "LOG1 LOG2", "win10-user/UsrClass.dat": "LOG2 LOG1",
		"win10-user/NTUSER.DAT": "LOG2 LOG1", "dirty-ntuser/NTUSER.DAT": "LOG1",
	} {
		log := strings.Replace(name, "NTUSER.DAT", "ntuser.dat", 1)
		h := open(t, sample(t, name), sample(t, log+".LOG1"), sample(t, log+".LOG2"))
		dump(h)
		if strings.Join(h.Replayed, " ") != want || len(h.Damage())+len(h.LogFaults) > 0 {
			t.Errorf("%s: replayed %v, want %s; %v %v", name, h.Replayed, want, h.Damage(), h.LogFaults)
		}
	}
}

func TestDamagedLogsAreNamedAndNotApplied(t *testing.T) {
	const name = "NewDirtyHive1/NewDirtyHive"
	content, log1, log2 := sample(t, name), sample(t, name+".LOG1"), sample(t, name+".LOG2")
	log2[1000] ^= 1
	h := open(t, content, log1, log2)
	named := strings.Contains(fmt.Sprint(h.LogFaults), "LOG2: entry 3 does not match its hash")
	if !slices.Equal(dump(h), dump(open(t, content, log1))) || !named {
		t.Errorf("a changed entry gave %v", h.LogFaults)
	}
	old := sample(t, "OldDirtyHive/OldDirtyHive.LOG1")
	h = open(t, sample(t, "OldDirtyHive/OldDirtyHive"), old[:len(old)/2])
	if len(h.Replayed) > 0 || !strings.Contains(fmt.Sprint(h.LogFaults), "cut short") {
		t.Errorf("a cut log gave %v, %v", h.Replayed, h.LogFaults)
	}
	if h = open(t, sample(t, "NewDirtyHive1/RecoveredHive_Windows10"), log1); h.Dirty || len(h.Replayed) > 0 {
		t.Error("a log was applied to a clean hive")
	}
}

func TestSegmentedDataIsLocated(t *testing.T) {
	content := sample(t, "structure/BigDataHive")
	values := open(t, content).Root.Subkeys()[0].Values()
	for _, v := range values {
		data := v.Data()
		if len(data) <= segmentSize || bytes.Count(data, data[:1]) != v.Size {
			t.Fatalf("%q: %d bytes of %d, or not all alike", v.Name, len(data), v.Size)
		}
		for at := 0; at < len(data); {
			offset, n := v.Locate(at, len(data)-at)
			if !bytes.Equal(content[offset:offset+n], data[at:at+int(n)]) {
				t.Fatalf("byte %d is not at %d", at, offset)
			}
			at += int(n)
		}
	}
}

func TestFindingKeys(t *testing.T) {
	h := open(t, small())
	b := h.Root.Key(`\a\b`)
	if b.Text("TEXT") != "one" || b.Text("n") != "7" || h.Root.Key("Z").Text("") != "0102030405" || h.Root.Key(`no\such`).Text("x") != "" {
		t.Errorf("read %q", dump(h))
	}
	if len(h.Root.Glob(`*\c`)) != 1 || len(h.Root.Glob(`A\**`)) != 3 || h.KeyAt(b.Offset) != b || h.KeyAt(b.Offset+8) != nil {
		t.Error("Glob or KeyAt found the wrong keys")
	}
	if open(t, sample(t, "structure/UnicodeHive")).Root.Key(`привет\КЛЮЧ`) == nil {
		t.Error("Cyrillic names do not match in another letter case")
	}
}

func TestALoopCostsOnlyItsKey(t *testing.T) {
	content := small()
	h := open(t, content)
	list := fileOffset(le.Uint32(h.Root.Key("A").cell[28:]))
	le.PutUint32(content[list+8:], h.Header.root)
	h = open(t, content)
	dump(h)
	if h.Root.Key(`A\C`) == nil || !strings.Contains(fmt.Sprint(h.Damage()), "listed twice") {
		t.Errorf("damage is %v", h.Damage())
	}
}

type failingAfter struct{ *bytes.Reader }

func (f failingAfter) ReadAt(b []byte, offset int64) (int, error) {
	if offset >= 8*pageSize {
		return 0, errors.New("bad sector")
	}
	return f.Reader.ReadAt(b, offset)
}

func TestFailedAndShortReadsAreDamage(t *testing.T) {
	content := sample(t, "win7/NTUSER.DAT")
	files := map[string]File{"bad sector": failingAfter{bytes.NewReader(content)}, "cut short": bytes.NewReader(content[:100_000])}
	for cause, file := range files {
		h, err := Open(file)
		if err != nil {
			t.Fatal(err)
		}
		dump(h)
		if !strings.Contains(fmt.Sprint(h.Damage()), cause) {
			t.Errorf("damage is %v, want %q", h.Damage(), cause)
		}
	}
}

func TestKeysAreNeverLostSilently(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(1, 2)), len(dump(open(t, small())))
	for range 500 {
		content := small()
		content = content[:pageSize+random.IntN(1000)]
		if h, err := Open(bytes.NewReader(content)); err == nil && len(dump(h)) < whole && len(h.Damage()) < 2 {
			t.Fatalf("cut at %d: %v", len(content), h.Damage())
		}
	}
}

func FuzzHive(f *testing.F) {
	dirty := small()
	dirty[4]++
	hivetest.Seal(dirty)
	log := small()[:sectorSize]
	log[28] = 1
	hivetest.Seal(log)
	f.Add(small(), []byte{})
	f.Add(dirty, slices.Concat(log, []byte("DIRT\x80"), make([]byte, 2*sectorSize)))
	f.Fuzz(func(_ *testing.T, content, log []byte) {
		if h, err := Open(bytes.NewReader(content), Log{"LOG", bytes.NewReader(log)}); err == nil {
			dump(h)
			h.Root.FullControl()
		}
	})
}
