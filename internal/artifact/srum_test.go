package artifact

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const srumAttackedHost = "cases/aptsim-win10/C/Windows/System32/SRU/SRUDB.dat"

func srumByTable(t *testing.T, file string) map[string][]*record.Record {
	t.Helper()
	a, in := inputFrom(t, corpus.Path(t, file), file)
	tables := map[string][]*record.Record{}
	for _, r := range parseAll(t, a, in) {
		tables[r.Get("table")] = append(tables[r.Get("table")], r)
	}
	if damage, _ := in.Remarks(); len(damage) > 0 {
		t.Errorf("%s: %q", file, damage)
	}
	return tables
}

func TestSRUMRowCountsMatchTheReference(t *testing.T) {
	files := map[string]map[string][]*record.Record{}
	for _, want := range corpus.Expected(t, "srum") {
		if files[want.Path] == nil {
			files[want.Path] = srumByTable(t, want.Path)
		}
		if got := len(files[want.Path][strings.TrimPrefix(want.Field, "rows:")]); strconv.Itoa(got) != want.Value {
			t.Errorf("%+v: got %d", want, got)
		}
	}
}

func TestSRUMNumbersEqualLibesedbs(t *testing.T) {
	target := filepath.Join(t.TempDir(), "srum")
	if out, err := exec.Command(corpus.Tool(t, "esedbexport"), "-t", target, corpus.Path(t, srumAttackedHost)).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	compared := 0
	for table, records := range srumByTable(t, srumAttackedHost) {
		files, _ := filepath.Glob(target + ".export/" + table + ".*")
		exported, err := os.ReadFile(files[0])
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(string(exported), "\n")
		columns := strings.Split(strings.ToLower(lines[0]), "\t")
		for i, r := range records {
			cells := strings.Split(lines[i+1], "\t")
			ours := map[string]string{}
			for _, field := range r.Fields {
				ours[strings.ReplaceAll(field.Name, "_", "")] = field.Text
			}
			for n, column := range columns {
				// libesedb ignores the null bits, and shows the asterisks that fill such a column as a number.
				want := cells[n]
				if want == "707406378" || want == "3038287259199220266" {
					want = ""
				}
				if slices.Contains([]string{"timestamp", "starttime", "endtime", "connectstarttime", "idblob"}, column) {
					continue
				}
				compared++
				if ours[column] != want {
					t.Fatalf("%s row %d: %s is %q, want %q", table, i, column, ours[column], want)
				}
			}
		}
	}
	if compared < 50_000 {
		t.Errorf("only %d values were compared", compared)
	}
}

func TestSRUMResolvesApplicationsAndUsers(t *testing.T) {
	tables := srumByTable(t, srumAttackedHost)
	find := func(table, name string) *record.Record {
		return tables[table][slices.IndexFunc(tables[table], func(r *record.Record) bool { return r.Get("name") == name })]
	}
	textLogWant(t, []*record.Record{
		find("{973F5D5C-1D90-4944-BE8E-24B94231A174}", "nbtscan.exe"), find("{5C8CF1C7-7257-4F13-B223-970EF5939312}", "procdump64.exe"),
		find(srumIDTable, "nbtscan.exe"), tables["{DD6636C4-8929-4683-974E-22C046A43763}"][5],
	},
		`sid=S-1-5-21-2212929841-2730996645-2649195864-1000|proves=executed \device\harddiskvolume3\tmp\nbtscan.exe`,
		"provider=app_timeline|proves=executed procdump64.exe",
		"id_index=666|time=|proves=",
		"time=2022-03-10T21:10:00Z|connect_start_time=2022-03-10T19:46:29.2531803Z|connected_time=5010")
}

func TestSRUMThatIsDirtyCutOrRenamed(t *testing.T) {
	content := corpus.Read(t, srumAttackedHost)
	if Identify("copy.edb", content[:HeadSize]) != nil || IdentifyDatabase(content[:HeadSize], bytes.NewReader(content)) != srumArtifact {
		t.Error("a renamed database should be known by its tables, and not by its head")
	}
	a, in := inputOf(t, "SRUDB.dat", content)
	whole := parseAll(t, a, in)
	if _, err := a.Record(t.Context(), in, strconv.FormatInt(whole[0].Offset+1, 10)); !errors.Is(err, ErrNoRecord) {
		t.Errorf("the middle of a row gives %v", err)
	}
	content[52] = 2
	a, in = inputOf(t, "SRUDB.dat", content)
	got := len(parseAll(t, a, in))
	if damage, notes := in.Remarks(); got != len(whole) || len(damage) > 0 || len(notes) != 1 {
		t.Errorf("dirty: %d rows, %q, %q", got, damage, notes)
	}
	a, in = inputOf(t, "SRUDB.dat", content[:len(content)/2])
	got = len(parseAll(t, a, in))
	if damage, _ := in.Remarks(); got == 0 || got >= len(whole) || len(damage) == 0 {
		t.Errorf("cut: %d rows, %q", got, damage)
	}
}

func BenchmarkSRUM(b *testing.B) {
	a, in := inputFrom(b, corpus.Path(b, srumAttackedHost), "SRUDB.dat")
	b.SetBytes(in.Data.Size())
	for b.Loop() {
		if err := a.Each(b.Context(), in, func(*record.Record) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
