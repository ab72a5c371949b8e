package sweep_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/query/ioc"
	"github.com/daubert-dfir/daubert/internal/query/sweep"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/report/export"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/ioctest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func try(t testing.TB, c *casefile.Case, list string) (*sweep.Sweep, error) {
	gate := must(verify.NewGate(c, nil))
	defer gate.Close()
	return sweep.Run(t.Context(), c, gate,
		sweep.Request{List: must(ioc.Read(strings.NewReader(list))), Name: "list.txt", Author: "kim", Shown: 3})
}

var morning = time.Date(2024, 5, 17, 9, 0, 0, 0, time.UTC)

func event(host string, second int, text string) evtx.Draft {
	return evtx.Draft{
		Time: morning.Add(time.Duration(second) * time.Second), Provider: artifact.Sysmon, Channel: artifact.Sysmon + "/Operational",
		Computer: host, EventID: 255,
		Data: []evtx.Data{{Name: "Description", Value: text}},
	}
}

// logs writes a folder with one log for each host.
func logs(t testing.TB, events ...evtx.Draft) string {
	folder, byHost := t.TempDir(), map[string][]evtx.Draft{}
	for _, e := range events {
		byHost[e.Computer] = append(byHost[e.Computer], e)
	}
	for host, own := range byHost {
		var log bytes.Buffer
		check(errors.Join(evtx.Write(&log, own), os.WriteFile(filepath.Join(folder, host+".evtx"), log.Bytes(), 0o600)))
	}
	return folder
}

// The reference knows each token by how it was made, and nothing of filters, needles or boundaries.
func TestAgreesWithComparingEveryToken(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	token := func() string {
		switch random.IntN(5) {
		case 0:
			return pick("10.", "110.", "172.") + pick("0.", "16.", "31.") + pick("0.", "1.", "10.") + pick("1", "12", "121")
		case 1:
			return pick("2001:db8::", "2001:db8:a::", "::", "fe80::") + pick("1", "12", "a:1")
		case 2:
			return pick("", "", "a.", "not", "b.a.") + pick("evil", "зло", "x") + pick(".com", ".com.au", ".community")
		case 3:
			return pick("", "d", "my_") + pick("a", "evil", "отчёт") + pick(".exe", ".exe.config", ".dll")
		}
		return strings.Repeat(pick("0a", "b1", "ff"), 16) + pick("", "0a0a0a0a")
	}
	respell := func(token string) string {
		if address, err := netip.ParseAddr(token); err == nil && address.Is4() {
			b := address.As4()
			return pick(token, "::ffff:"+token, token+":443",
				fmt.Sprintf("0:0:0:0:0:ffff:%x:%x", int(b[0])<<8|int(b[1]), int(b[2])<<8|int(b[3])))
		} else if err == nil {
			return pick(token, address.StringExpanded(), "["+token+"]:80")
		}
		return pick(token, strings.ToUpper(token))
	}
	var events []evtx.Draft
	var tokens [][]string
	for i := range 3000 {
		own := []string{token(), token()}
		gap := func() string { return pick(" ", `\`, `"`, "\n", "\t", "=", ",", "/", " é ", "\u202e") }
		tokens = append(tokens, own)
		events = append(events,
			event(pick("WS01", "WS02"), i, strings.Repeat(" ", random.IntN(400))+respell(own[0])+gap()+respell(own[1])+gap()))
	}
	c, _ := triagetest.Case(t, logs(t, events...))
	holds := func(r sweep.Result, token string) bool {
		address, _ := netip.ParseAddr(token)
		network, err := netip.ParsePrefix(r.Value)
		return token == r.Value || err == nil && network.Contains(address) ||
			r.Type == indicator.Domain && strings.HasSuffix(token, "."+r.Value)
	}
	// Short lists let the search take long strides, and long ones make it take short ones.
	for _, size := range []int{1, 1, 1, 2, 3, 5, 10, 100} {
		list := pick("10.0.0.0/8", "172.16.0.0/12", "110.0.1.8/29", "2001:db8::/48", token(), token(), token())
		for range size - 1 {
			list += "\n" + token()
		}
		for _, r := range must(try(t, c, list)).Results {
			var want sweep.Tally
			for i, own := range tokens {
				if holds(r, own[0]) || holds(r, own[1]) {
					want.Count, want.Last = want.Count+1, events[i].Time
					if want.Count == 1 {
						want.First = events[i].Time
					}
				}
			}
			if r.Tally != want || len(r.Records) != int(min(3, want.Count)) {
				t.Errorf("%s: got %v with %d records, want %v", r.Value, r.Tally, len(r.Records), want)
			}
		}
	}
}

func TestEachHostsEarliestRecordIsShownFirst(t *testing.T) {
	folder := logs(t, event("WS01", 1, "evil.com"), event("WS01", 2, "evil.com"), event("WS01", 3, "evil.com"),
		event("WS02", 9, "to a.evil.com, evil.com"))
	check(os.WriteFile(filepath.Join(folder, "Drop.exe"), []byte("MZ"), 0o600))
	c, _ := triagetest.Case(t, folder)
	s := must(try(t, c, "evil.com\ndrop.exe\n"+ledger.Digest([]byte("MZ"))+"\n"+
		ledger.Digest(must(os.ReadFile(filepath.Join(folder, "WS02.evtx"))))+"\ndescription"))
	var shown []string
	for _, r := range s.Results[0].Records {
		shown = append(shown, fmt.Sprint(r.Host, " ", r.Time.Second(), " ", r.Reread))
	}
	if got := strings.Join(shown, ", "); got != "WS01 1 true, WS01 2 true, WS02 9 true" || s.Results[0].Count != 4 ||
		s.Results[0].Hosts[1].Count != 1 {
		t.Errorf("got %s of %+v", got, s.Results[0])
	}
	for i, name := range []string{"Drop.exe", "Drop.exe", "WS02.evtx"} {
		if r := s.Results[i+1]; !r.Seen || r.Count != 0 || r.FileCount != 1 || !strings.HasSuffix(r.Files[0].Path, name) {
			t.Errorf("want only the file %s, got %+v", name, r)
		}
	}
	if s.Results[4].Seen {
		t.Error("a field's name was taken for its value")
	}
}

func TestASweepIsKeptVouchedForAndOutdatedByNewEvidence(t *testing.T) {
	folder := logs(t, event("WS01", 1, "evil.com"))
	c, _ := triagetest.Case(t, folder)
	current := func() []*sweep.Sweep { return must(sweep.Current(must(c.Snapshot()))) }
	must(try(t, c, "evil.com"))
	triagetest.Into(t, c.Folder, folder)
	if current()[0].Outdated {
		t.Error("a triage that added nothing outdated the sweep")
	}
	triagetest.Into(t, c.Folder, logs(t, event("WS02", 2, "evil.com")))
	c = must(c.Reloaded())
	var page bytes.Buffer
	check(must(report.Gather(c, "test")).Markdown(&page))
	if !strings.Contains(page.String(), "Evidence was added after this sweep") {
		t.Error("the report does not say that the sweep is outdated")
	}
	must(try(t, c, "evil.com"))
	if now := current(); len(now) != 1 || now[0].ID != "S-002" || now[0].Outdated || now[0].Results[0].Count != 2 {
		t.Errorf("want only the second sweep, got %+v", now[0])
	}
	failures := func() string {
		return strings.Join(must(audit.Case(t.Context(), c.Folder, audit.Pins{}, source.Quiet{})).Failures, "\n")
	}
	if failures() != "" {
		t.Fatal(failures())
	}
	store := must(sql.Open("sqlite", filepath.Join(c.Folder, casefile.StoreName)))
	defer store.Close()
	must(store.Exec(`UPDATE documents SET body = replace(body, '"seen":true', '"seen":false') WHERE key = 'S-001'`))
	if !strings.Contains(failures(), "sweep S-001 has been edited") {
		t.Errorf("verify says: %s", failures())
	}
}

func TestEvidenceThatIsDamagedChangedOrGone(t *testing.T) {
	folder := logs(t, event("WS01", 1, "evil.com"))
	check(os.WriteFile(filepath.Join(folder, "Cut.evtx"), []byte("ElfFile\x00cut"), 0o600))
	c, _ := triagetest.Case(t, folder)
	limits := strings.Join(must(try(t, c, "good.com")).Limits, "\n")
	if !strings.Contains(limits, "1 file could not be read in full: Cut.evtx") {
		t.Errorf("the limits are: %s", limits)
	}
	log := filepath.Join(folder, "WS01.evtx")
	check(os.WriteFile(log, bytes.ReplaceAll(must(os.ReadFile(log)), []byte("e\x00v\x00i\x00"), []byte("o\x00v\x00a\x00")), 0o600))
	if _, err := try(t, c, "evil.com"); !errors.Is(err, evidence.ErrChanged) {
		t.Errorf("with changed evidence: %v", err)
	}
	check(os.RemoveAll(folder))
	if s := must(try(t, c, "evil.com")); s.Results[0].Records[0].Reread || !strings.Contains(s.Limits[len(s.Limits)-1], "not read again") {
		t.Errorf("without the evidence: %+v", s)
	}
}

func TestARegistryValueIsFoundAcrossItsTwoFields(t *testing.T) {
	set := event("WS01", 1, "")
	set.Data = []evtx.Data{
		{Name: "ObjectName", Value: `\REGISTRY\MACHINE\SOFTWARE\Microsoft\Windows\CurrentVersion\Run`}, {Name: "Between", Value: "x"},
		{Name: "ObjectValueName", Value: "Updater"},
	}
	c, _ := triagetest.Case(t, logs(t, set))
	const run = `HKLM\Software\Microsoft\Windows\CurrentVersion\Run`
	s := must(try(t, c, run+`\Updater`+"\n"+run+"\n"+run+`Once\Updater`))
	if s.Results[0].Count != 1 || s.Results[1].Count != 1 || s.Results[2].Seen {
		t.Errorf("got %+v", s.Results)
	}
}

func TestTheAttackedHost(t *testing.T) {
	c, _ := triagetest.Case(t, corpus.Path(t, "cases", "aptsim-win10"))
	contents := must(report.Gather(c, "test"))
	for name, write := range map[string]func(io.Writer, *report.Contents) error{
		"csv": export.IOCs, "stix": export.STIX, "misp": export.MISP,
	} {
		var list strings.Builder
		check(write(&list, contents))
		s := must(try(t, c, list.String()))
		// STIX gives a task as a key of the SOFTWARE hive, which this host lacks.
		missed := slices.DeleteFunc(s.NotSeen(), func(r sweep.Result) bool { return strings.Contains(r.Value, "TaskCache") })
		if len(s.Seen()) != len(contents.Indicators) || len(missed)+len(s.Unused) > 0 {
			t.Errorf("%s: %d of the case's own %d indicators were seen; missed %+v, unused %+v", name, len(s.Seen()),
				len(contents.Indicators), missed, s.Unused)
		}
	}

	references := map[string]*regexp.Regexp{
		"chickenkiller.com": regexp.MustCompile(`freenow\.chickenkiller\.com`),
		"mim.exe":           regexp.MustCompile(`\bmim\.exe\b`),
		"127.0.0.1":         regexp.MustCompile(`\b127\.0\.0\.1\b`),
		`C:\TMP\nc.ps1`:     regexp.MustCompile(`\\tmp\\nc\.ps1\b`),
	}
	want, snapshot := map[string]int64{}, must(c.Snapshot())
	everything := casefile.Query{AnyOf: []string{"chickenkiller", "mim.exe", "127.0.0", "nc.ps1"}}
	check(snapshot.Scan(t.Context(), must(snapshot.Sources()), everything, func(r *record.Record) error {
		for value, reference := range references {
			if slices.ContainsFunc(r.Fields, func(f record.Field) bool {
				return reference.MatchString(strings.ToLower(f.Text + strings.Join(f.Items, " ")))
			}) {
				want[value]++
			}
		}
		return nil
	}))
	for _, r := range must(try(t, c, ioctest.List(1000))).Results {
		if references[r.Value] != nil && (r.Count != want[r.Value] || r.Count == 0) {
			t.Errorf("%s: %d records, want %d", r.Value, r.Count, want[r.Value])
		}
	}
}

func BenchmarkThousandIndicators(b *testing.B) {
	c, _ := triagetest.Case(b, corpus.Path(b, "cases"))
	list := ioctest.List(1000)
	var s *sweep.Sweep
	for b.Loop() {
		s = must(try(b, c, list))
	}
	b.ReportMetric(float64(s.Records)*float64(b.N)/b.Elapsed().Seconds(), "records/s")
}
