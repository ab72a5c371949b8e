package search

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var start = time.Date(2024, 5, 17, 12, 0, 0, 0, time.UTC)

// randomCase stores logons and Prefetch files in blocks that overlap in time and fill several segments. Many records share a time.
func randomCase(t *testing.T) (*casefile.Case, []*record.Record) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	c, release, err := casefile.Begin(filepath.Join(t.TempDir(), "case"), false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close(); release() })
	random := rand.New(rand.NewPCG(1, 2))
	at := func() time.Time { return start.Add(time.Duration(random.IntN(200)) * time.Minute) }
	var all []*record.Record
	must(c.Commit("", func(tx *casefile.Tx) error {
		for n, kind := range []string{"evtx", "prefetch", "evtx"} {
			host := fmt.Sprint("WS", n/2)
			s := &casefile.Source{Source: &source.Source{Source: record.Source{ID: fmt.Sprint("s", n), Path: "log"}}}
			s.Spans = []casefile.Span{{Host: host, Kind: kind}}
			builder := casefile.NewBlockBuilder()
			for block := range 70 {
				for range 1 + random.IntN(8) {
					r := &record.Record{Kind: kind, Host: host, Source: &s.Source.Source, Offset: int64(len(all))}
					if random.IntN(10) > 0 {
						r.Time = at()
					}
					if kind == "evtx" {
						r.Fields = record.Fields{
							{Name: "Provider_Name", Text: artifact.Auditing}, {Name: "Channel", Text: "Security"},
							{Name: "EventID", Text: fmt.Sprint(4624 + random.IntN(2)), Bare: true},
						}
						r.Fields.AddText("TargetUserName", []string{"ann", "ANN", "Bob", ""}[random.IntN(4)])
					} else {
						r.Fields.AddList(artifact.KindNamed(kind).TimeFields[0], []string{record.FormatTime(at()), record.FormatTime(at())})
						r.Fields.AddList("files", []string{"a", "A", []string{"b", "c"}[random.IntN(2)]})
					}
					s.Spans[0].Widen(1, r.Time, r.Time)
					builder.Add(r)
					all = append(all, r)
				}
				tx.PutBlock(s.ID, block, builder.Flush())
			}
			tx.PutSource(s)
		}
		return nil
	}))
	slices.SortStableFunc(all, func(a, b *record.Record) int { return int(min(max(tickOf(a.Time)-tickOf(b.Time), -1), 1)) })
	return c, all
}

func open(c *casefile.Case) *Index { return must(Open(c, must(c.Snapshot()))) }

func idsOf(rows []Row) (ids []string) {
	for _, row := range rows {
		ids = append(ids, row.Record.ID())
	}
	return ids
}

func TestEveryPageAgreesWithSortingAllRecords(t *testing.T) {
	c, all := randomCase(t)
	x := open(c)
	if len(x.segments) < 3 {
		t.Fatalf("%d segments", len(x.segments))
	}
	for _, s := range []Selection{
		{}, {Text: "bo"}, {Host: "WS1"}, {Kinds: []string{"prefetch"}}, {From: start.Add(time.Hour)}, {To: start.Add(time.Hour)},
		{Where: must(filter.Parse("not user.name = ann and (EventID > 4624 or files = b)"))},
		{Where: must(filter.Parse(`hour = 2024-05-17T13:00 or time = ""`))}, {Where: must(filter.Parse("time < 2024-05-17T12:30"))},
	} {
		var want []string
		var dated []time.Time
		for _, r := range all {
			if s.filter().Match(r) && s.Query().Admits(r) {
				want = append(want, r.ID())
				if !r.Time.IsZero() {
					dated = append(dated, r.Time)
				}
			}
		}
		result := must(x.Select(t.Context(), s))
		var got, backward []string
		for offset := 0; offset < result.Total+37; offset += 37 {
			got = append(got, idsOf(must(result.Page(t.Context(), offset, 37)))...)
			backward = append(backward, idsOf(must(result.Latest(t.Context(), offset, 37)))...)
		}
		slices.Reverse(backward[:len(dated)])
		if len(want) == 0 || result.Total != len(want) || !slices.Equal(got, want) || !slices.Equal(backward, want) {
			t.Errorf("%+v: %d rows of %d, want %d in order", s, len(got), result.Total, len(want))
		}
		if first, last := result.Period(); !first.Equal(dated[0]) || !last.Equal(dated[len(dated)-1]) {
			t.Errorf("%+v: from %v to %v", s, first, last)
		}
		bars := make([]int, 20)
		for _, at := range dated {
			bars[at.Sub(start)/(10*time.Minute)]++
		}
		if got := result.Histogram(start, 600, 20); !slices.Equal(got, bars) {
			t.Errorf("%+v: bars %v, want %v", s, got, bars)
		}
	}
}

func TestEveryTimeListsEachRun(t *testing.T) {
	c, all := randomCase(t)
	at, want := start.Add(10*time.Minute), 0
	for _, r := range all {
		if r.Time.Equal(at) || slices.ContainsFunc(artifact.Stamps(r), func(s artifact.Stamp) bool { return s.Equal(at) }) {
			want++
		}
	}
	rows := must(must(open(c).Select(t.Context(), Selection{From: at, To: at, EveryTime: true})).Page(t.Context(), 0, 100))
	further := slices.IndexFunc(rows, func(row Row) bool { return !row.Record.Time.Equal(at) })
	if len(rows) != want || further < 0 || rows[further].TimeOf() == nil || !rows[further].Time.Equal(at) {
		t.Errorf("%d rows, want %d with an earlier run among them", len(rows), want)
	}
}

func TestAFoldedRowOpensIntoItsRepeats(t *testing.T) {
	c, all := randomCase(t)
	x := open(c)
	folded := must(must(x.Select(t.Context(), Selection{})).Fold(t.Context()))
	total := 0
	for _, row := range must(folded.Page(t.Context(), 0, folded.Total)) {
		total += row.Count
		repeats := must(x.Select(t.Context(), Selection{Where: must(filter.Parse(row.Repeats()))}))
		first := must(repeats.Page(t.Context(), 0, 1))[0]
		if _, last := repeats.Period(); repeats.Total != row.Count || !last.Equal(row.Last) || first.Record.ID() != row.Record.ID() {
			t.Errorf("%s: %d records, and the row says %d", row.Repeats(), repeats.Total, row.Count)
		}
	}
	if total != len(all) || folded.Records != total || folded.Total > total/2 {
		t.Errorf("%d rows stand for %d of %d records", folded.Total, total, len(all))
	}
}

func TestEachGroupIsWhatItsValuesSelect(t *testing.T) {
	c, _ := randomCase(t)
	x := open(c)
	result := must(x.Select(t.Context(), Selection{}))
	for _, fields := range [][]string{{"user.name"}, {"files", "host"}, {"event", "TargetUserName", "event.outcome"}} {
		counts := must(result.Count(t.Context(), time.UTC, fields...))
		for i, first := range must(result.Earliest(t.Context(), counts.Groups)) {
			g := counts.Groups[i]
			var tests []*filter.Filter
			for j, field := range fields {
				tests = append(tests, must(filter.Parse(filter.Write(field, "=", g.Values[j]))))
			}
			same := must(x.Select(t.Context(), Selection{Where: filter.All(tests...)}))
			if from, to := same.Period(); same.Total != g.Count || !from.Equal(g.First) || !to.Equal(g.Last) || !first.Time.Equal(from) {
				t.Errorf("%v: %+v, and they select %d from %v to %v", fields, g, same.Total, from, to)
			}
		}
	}
	days := must(result.Count(t.Context(), time.FixedZone("", 10*3600), "day"))
	days.Arrange("day", false)
	if len(days.Groups) != 3 || days.Groups[0].Values[0] != NoTime || days.Groups[2].Values[0] != "2024-05-18" {
		t.Errorf("local days: %+v", days.Groups)
	}
}

func TestTheIndexIsNeverTrustedNorNeeded(t *testing.T) {
	c, _ := randomCase(t)
	folder := filepath.Join(c.Folder, casefile.IndexName)
	ask := func(x *Index) (ids []string, built bool) {
		told := make(chan bool, 100)
		x.Progress = func(int, int) { told <- true }
		return idsOf(must(must(x.Select(t.Context(), Selection{Text: "bob"})).Page(t.Context(), 0, 1000))), len(told) > 0
	}
	kept := open(c)
	want, _ := ask(kept)
	if _, built := ask(open(c)); built {
		t.Error("it was built twice")
	}
	files := must(filepath.Glob(filepath.Join(folder, "*")))
	for _, spoil := range []struct {
		name string
		do   func() error
	}{
		{"swapped", func() error { return os.WriteFile(files[0], must(os.ReadFile(files[1])), 0o644) }},
		{"cut short", func() error { return os.Truncate(files[0], 5) }},
		{"deleted", func() error { return os.RemoveAll(folder) }},
	} {
		for _, x := range []*Index{kept, open(c)} {
			if err := spoil.do(); err != nil {
				t.Fatal(err)
			}
			if got, built := ask(x); !built || !slices.Equal(got, want) {
				t.Errorf("%s: %d records of %d, built again: %v", spoil.name, len(got), len(want), built)
			}
		}
	}
	t.Setenv("DAUBERT_HOME", t.TempDir())
	stranger := must(casefile.Open(c.Folder))
	defer stranger.Close()
	if got, built := ask(open(stranger)); !built || !slices.Equal(got, want) {
		t.Error("another user's index was taken")
	}
	if err := os.RemoveAll(folder); err != nil || os.WriteFile(folder, nil, 0o644) != nil {
		t.Fatal(err)
	}
	if got, _ := ask(open(c)); !slices.Equal(got, want) {
		t.Errorf("with nowhere to write: %d records of %d", len(got), len(want))
	}
}

func TestAHostThatNoRecordHasIsNamed(t *testing.T) {
	c, _ := randomCase(t)
	for where, want := range map[string]string{
		"host = ws0": "", "host ~ s1": "", "host in (WS0, WS1)": "", `host != ""`: "",
		"host != WS7":        `no one host is named "WS7"; the case has WS0 and WS1`,
		"host in (WS0, SW1)": `no one host is named "SW1"; the case has WS0 and WS1`,
	} {
		notes := must(open(c).Unknown(t.Context(), Selection{Where: must(filter.Parse(where))}))
		if got := strings.Join(notes, "|"); got != want {
			t.Errorf("%s: %q", where, got)
		}
	}
}

func TestAMisspeltFieldIsNamed(t *testing.T) {
	c, _ := randomCase(t)
	s := Selection{Where: must(filter.Parse("TargetUsrName != x and source.ip = 1 and eventid = 1"))}
	want := []string{`no record here has a field "zzz"`, `no record here has a field "TargetUsrName"; the nearest is "TargetUserName"`}
	if got := must(open(c).Unknown(t.Context(), s, "zzz", "hour")); !reflect.DeepEqual(got, want) {
		t.Errorf("%q", got)
	}
}
