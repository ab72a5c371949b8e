package prefetch

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const volume = `\VOLUME{01d0000000000000-0badcafe}`

func sample() *File {
	run := time.Date(2024, 5, 6, 7, 8, 9, 123456700, time.UTC)
	return &File{
		Version: 30, Executable: "TOOL.EXE", Hash: Hash(30, devicePrefix+`3\TEMP\TOOL.EXE`), RunCount: 12,
		RunTimes:  []time.Time{run, run.Add(-time.Hour)},
		Filenames: []string{volume + `\WINDOWS\TOOL.EXE`, volume + `\TEMP\TOOL.EXE`, volume + `\TEMP\É.DLL`},
		Volumes:   []Volume{{volume, 0x0badcafe, run.AddDate(-1, 0, 0)}},
	}
}

func written(t testing.TB, f *File) []byte {
	var b bytes.Buffer
	if err := Write(&b, f); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestWrittenFileReadsBack(t *testing.T) {
	want := sample()
	b := written(t, want)
	want.Size = len(b)
	if got, err := Parse(b); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v (%v), want %+v", got, err, want)
	}
	for size := range b {
		if _, err := Parse(b[:size]); err == nil {
			t.Fatalf("cut to %d bytes, it reads as whole", size)
		}
	}
}

func TestSccainfoAcceptsWrittenFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "tool.pf")
	if err := os.WriteFile(name, written(t, sample()), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(corpus.Tool(t, "sccainfo"), name).CombinedOutput()
	for _, want := range []string{": TOOL.EXE", ": 12\n", "May 06, 2024 07:08:09.123456700", `\TEMP\TOOL.EXE`, "0x0badcafe"} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("no %q (%v) in:\n%s", want, err, out)
		}
	}
}

func TestPathAmongNamesakes(t *testing.T) {
	f := sample()
	if got := f.Paths(); !slices.Equal(got, f.Filenames[1:2]) {
		t.Errorf("by hash: %q", got)
	}
	f.Hash = 1
	if got := f.Paths(); !slices.Equal(got, f.Filenames[:2]) {
		t.Errorf("with nothing to go by: %q", got)
	}
	for _, f.HashedName = range []string{devicePrefix + `99\WINDOW~1\TOOL.EXE`, devicePrefix + `99\WINDOWS\TOOL.EXE`} {
		if got := f.Paths(); !slices.Equal(got, f.Filenames[:1]) {
			t.Errorf("by %s: %q", f.HashedName, got)
		}
	}
	f.Filenames = f.Filenames[1:]
	if got := f.Paths(); !slices.Equal(got, []string{f.HashedName}) {
		t.Errorf("listed under another link: %q", got)
	}
	long := volume + `\` + strings.Repeat("A", 40) + ".EXE"
	f = &File{Executable: strings.Repeat("A", 29), Filenames: []string{long + ".MUI", long}}
	if got := f.Paths(); !slices.Equal(got, []string{long}) {
		t.Errorf("by a cut name: %q", got)
	}
}

func TestHashAgreesWithWindows(t *testing.T) {
	for _, name := range []string{"xp/CMD.EXE-087B4001.pf", "win7/PING.EXE-B29F6629.pf", "win11-decompressed/CMD.EXE-8E75B5BB.pf"} {
		f, err := Parse(corpus.Read(t, "formats/prefetch", name))
		if err != nil || !f.hashes(f.Paths()[0]) {
			t.Errorf("%s: the path does not give the hash (%v)", name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	future := written(t, sample())
	future[0] = 32
	for want, b := range map[string][]byte{"version 32": future, "the limit": []byte("MAM\x04\xff\xff\xff\xffrest")} {
		if _, err := Parse(b); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(written(f, sample()))
	f.Fuzz(func(t *testing.T, b []byte) {
		Is(b)
		if file, err := Parse(b); file != nil {
			file.Paths()
		} else if err == nil {
			t.Fatal("neither a file nor an error")
		}
	})
}
