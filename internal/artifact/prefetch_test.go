package artifact

import (
	"bytes"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/prefetch"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// prefetchExpected checks each row of expected.tsv of a kind against what answer makes of the file's records.
// Rows named status say only that the reference tool failed.
func prefetchExpected(t *testing.T, kind string, answer func(row corpus.Expectation, in *Input, records []*record.Record) string) {
	t.Helper()
	var in *Input
	var records []*record.Record
	for _, row := range corpus.Expected(t, kind) {
		if row.Field == "status" {
			continue
		}
		if in == nil || in.Path != row.Path {
			var a *Artifact
			a, in = inputFrom(t, corpus.Path(t, row.Path), row.Path)
			records = parseAll(t, a, in)
			if damage, _ := in.Remarks(); a.Name != kind || damage != nil {
				t.Fatalf("%s: read as %s, with damage %q", row.Path, a.Name, damage)
			}
		}
		if got := answer(row, in, records); got != row.Value {
			t.Errorf("%s: %s is %q, and %s gives %q", row.Path, row.Field, got, row.Tool, row.Value)
		}
	}
}

// prefetchList gives the items of a list field.
func prefetchList(r *record.Record, name string) []string {
	if i := r.View().Find(record.Key(name)); i >= 0 {
		return record.Items(r.View(), i)
	}
	return nil
}

// prefetchWant checks some of a record's fields. A list's items are joined by |, and "" means absent.
func prefetchWant(t testing.TB, r *record.Record, want map[string]string) {
	t.Helper()
	for name, value := range want {
		if got := strings.Join(prefetchList(r, name), "|"); got != value {
			t.Errorf("record %s: %s is %q, want %q", r.Place(), name, got, value)
		}
	}
}

func TestPrefetchAgreesWithReference(t *testing.T) {
	prefetchExpected(t, "prefetch", func(row corpus.Expectation, _ *Input, records []*record.Record) string {
		r := records[0]
		switch row.Field {
		case "filenames":
			return strconv.Itoa(len(prefetchList(r, "filenames")))
		case "last_run":
			// A whole second is written without decimals.
			if got := record.FormatTime(r.Time); got != r.Get("last_run") || got != r.Get("run_times") {
				return got + ", unlike its fields"
			}
			return r.Time.Format("2006-01-02T15:04:05.0000000Z")
		}
		return r.Get(row.Field)
	})
}

func TestPrefetchFields(t *testing.T) {
	const name = "formats/prefetch/win11-decompressed/CMD.EXE-8E75B5BB.pf"
	a, in := inputFrom(t, corpus.Path(t, name), "renamed.bin")
	r := parseAll(t, a, in)[0]
	prefetchWant(t, r, map[string]string{
		"path": `\VOLUME{01d5f51ea48267ca-96a49c74}\WINDOWS\SYSTEM32\CMD.EXE`, "name": "CMD.EXE", "version": "31",
		"hashed_name": `\DEVICE\HARDDISKVOLUME5\WINDOWS\SYSTEM32\CMD.EXE`, "volume_serials": "96A4-9C74",
	})
	if runs := prefetchList(r, "run_times"); len(runs) != 8 {
		t.Errorf("run times: %q", runs)
	}
}

func TestPrefetchFakeFailsAloud(t *testing.T) {
	a, in := inputOf(t, "notAPrefetch.pf", []byte("not prefetch!"))
	if err := a.Each(t.Context(), in, nil); err == nil || !strings.Contains(err.Error(), "not a Prefetch file") {
		t.Errorf("got %v", err)
	}
	for name, head := range map[string]string{
		"c/program files/java/lib/cmm/srgb.pf": "colours", "c/windows/prefetch/dynrespri.7db": "MAM\x84........",
	} {
		if a := Identify(name, []byte(head)); a != nil {
			t.Errorf("%s is claimed by %s", path.Base(name), a.Name)
		}
	}
}

func TestPrefetchProvesOnlyProgramsStarts(t *testing.T) {
	for executable, want := range map[string]bool{"A.EXE": true, "NTOSBOOT": false, "Op-A.EXE-12345678": false} {
		var b bytes.Buffer
		if err := prefetch.Write(&b, &prefetch.File{Executable: executable, RunCount: 1}); err != nil {
			t.Fatal(err)
		}
		a, in := inputOf(t, "a.pf", b.Bytes())
		if got := Prefetch.Shows[0].When(parseAll(t, a, in)[0]); got != want {
			t.Errorf("%s proves execution: %v", executable, got)
		}
	}
}
