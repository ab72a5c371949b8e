package artifact

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// The samples hold the same two events, each as its exporter writes them.
var exportSamples = []string{
	"viewer.xml", "evtx_dump.jsonl", "winlogbeat.jsonl", "nxlog.jsonl", "otrf.jsonl", "viewer.csv", "sentinel.csv",
}

func exportSample(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", "exports", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// openExport looks at a file as discovery does.
func openExport(t testing.TB, content string) (*Artifact, *Input) {
	t.Helper()
	in := &Input{Path: "saved", Data: strings.NewReader(content)}
	head := []byte(content[:min(len(content), HeadSize)])
	a := Identify(in.Path, head)
	if a == nil {
		a = IdentifyTable(in.Path, head, in.Data)
	}
	if a == nil {
		t.Fatalf("no artifact recognises %.300q", content)
	}
	names, _ := a.HostNames(t.Context(), in)
	in.Clock = names.Clock
	return a, in
}

func readExport(t testing.TB, content string) (records []*record.Record, damage string) {
	t.Helper()
	a, in := openExport(t, content)
	records = parseAll(t, a, in)
	faults, _ := in.Remarks()
	return records, strings.Join(faults, "\n")
}

func spellRecords(records []*record.Record) (text string) {
	for _, r := range records {
		text += fmt.Sprintln(r.Time, r.Host, r.Fields)
	}
	return text
}

func TestEveryExportSpellsAnEventAsItsLogDoes(t *testing.T) {
	const guid = "{0a0b0c0d-0000-1111-2222-333344445555}"
	want := []map[string]string{{
		"Provider_Name": Sysmon, "Channel": Sysmon + "/Operational", "EventID": "1", "TimeCreated_SystemTime": "2024-05-17T13:45:10.1230000Z",
		"ProcessGuid": guid, "ProcessId": "6700", "Image": `C:\Users\Public\café.exe`, "CommandLine": `café.exe "a,b" & <c>`,
		"LogonId": "0x5a3f1", "Message": "",
	}, {
		"Provider_Name": Auditing, "Channel": "Security", "EventID": "4624", "TimeCreated_SystemTime": "2024-05-17T13:45:11Z",
		"LogonGuid": guid, "ProcessId": "0x2e0", "TargetUserName": "ana", "TargetLogonId": "0x5a3f1", "IpAddress": "192.0.2.9",
	}}
	for _, name := range exportSamples {
		records, damage := readExport(t, exportSample(t, name))
		if len(records) != len(want) || damage != "" || strings.Contains(spellRecords(records), "collector") {
			t.Fatalf("%s: %s%s", name, spellRecords(records), damage)
		}
		for i, r := range records {
			for field, text := range want[i] {
				if r.Get(field) != text {
					t.Errorf("%s: %s is %q, want %q", name, field, r.Get(field), text)
				}
			}
		}
		if keywords := records[1].Get("Keywords"); keywords != "" && keywords != "0x8020000000000000" {
			t.Errorf("%s: Keywords is %s", name, keywords)
		}
	}
}

func TestExportsReadTheSameHoweverTheyAreSaved(t *testing.T) {
	asArray := func(s string) string {
		if s[0] != '{' {
			return s
		}
		return "[" + strings.ReplaceAll(strings.TrimSpace(s), "\n", ",") + "]"
	}
	indented := func(s string) string {
		var out bytes.Buffer
		if json.Indent(&out, []byte(asArray(s)), "", "  ") != nil {
			return strings.ReplaceAll(s, "</Event>", "</Event>\r\n  ")
		}
		return out.String()
	}
	wide := func(s string) string { return "\xff\xfe" + string(wintype.EncodeUTF16(s)) }
	for _, name := range append(exportSamples, "defender.jsonl") {
		sample := exportSample(t, name)
		want, _ := readExport(t, sample)
		for _, saved := range []string{"\ufeff" + sample + "\n\n", wide(sample), asArray(sample), indented(sample), wide(indented(sample))} {
			if got, damage := readExport(t, saved); spellRecords(got) != spellRecords(want) || damage != "" {
				t.Errorf("%s: %s\n%swant %s", name, damage, spellRecords(got), spellRecords(want))
			}
		}
	}
}

func TestAnExportOnOneLineHasNoLimitOfLength(t *testing.T) {
	const copies = 3000
	rows := strings.ReplaceAll(exportSample(t, "nxlog.jsonl"), "\n", ",")
	events := regexp.MustCompile(`<Event .*</Event>`).FindString(exportSample(t, "viewer.xml"))
	for _, content := range []string{"[" + strings.Repeat(rows, copies) + "]", "<Events>" + strings.Repeat(events, copies) + "</Events>"} {
		records, damage := readExport(t, content)
		if len(records) != 2*copies || damage != "" {
			t.Fatalf("%d records of %.40s: %s", len(records), content, damage)
		}
		for _, r := range records {
			if cited := content[r.Offset:][:r.Length]; !json.Valid([]byte(cited)) && !strings.HasSuffix(cited, "</Event>") {
				t.Fatalf("a record cites %q", cited)
			}
		}
	}
}

func TestATitleOrAnOddFirstRowDoesNotHideEventViewersCSV(t *testing.T) {
	sample := exportSample(t, "viewer.csv")
	if records, damage := readExport(t, "Case 7,,,,,\n\n"+sample); len(records) != 2 || damage != "" {
		t.Errorf("%d records, %s", len(records), damage)
	}
	records, damage := readExport(t, strings.Replace(sample, "Sysmon,1,", "Sysmon,#N/A,", 1)+"Total,,,4625,,\n")
	if len(records) != 1 || strings.Count(damage, "left out") != 2 {
		t.Errorf("%d records, %s", len(records), damage)
	}
}

func TestALongFirstRowDoesNotHideAnExport(t *testing.T) {
	long := `{"Message":"` + strings.Repeat("x", 3*HeadSize) + `",` + exportSample(t, "otrf.jsonl")[1:]
	if records, _ := readExport(t, long); len(records) != 2 {
		t.Error(spellRecords(records))
	}
}

func TestDamageCostsAnExportOnlyItsLine(t *testing.T) {
	row, _, _ := strings.Cut(exportSample(t, "nxlog.jsonl"), "\n")
	event := regexp.MustCompile(`<Event .*?</Event>`).FindString(exportSample(t, "viewer.xml"))
	for _, lines := range [][]string{
		{row, row[:200], row}, {row, row[200:], row}, {row, "not JSON", row}, {row, `{"other":1}`, row}, {row, `{"a":tru}`, row},
		{row, strings.Repeat(`{"a":`, 1000), row}, {"[" + row + ",", row[:200], row + "]"},
		{event, event[:200], event}, {event, event[200:], event}, {event, strings.Replace(event, "</System>", "", 1), event},
	} {
		records, damage := readExport(t, strings.Join(lines, "\n"))
		if len(records) != 2 || !strings.HasPrefix(damage, "line 2 was left out") || strings.Contains(damage, "\n") {
			t.Errorf("%.60q: %d records, %q", lines[1], len(records), damage)
		}
	}
}

func TestOnlyARowOfAnExportCanBeCited(t *testing.T) {
	row, _, _ := strings.Cut(exportSample(t, "nxlog.jsonl"), "\n")
	content := row[:len(row)-1] + `,"Original": ` + row + "}\n"
	a, in := openExport(t, content)
	for _, offset := range []int{strings.LastIndex(content, row), 1, -1, len(content)} {
		if r, err := a.Record(t.Context(), in, fmt.Sprint(offset)); !errors.Is(err, ErrNoRecord) {
			t.Errorf("%d gives %+v, %v", offset, r, err)
		}
	}
}

func TestLikeEventsWithoutNumbersStayApart(t *testing.T) {
	records, _ := readExport(t, strings.Repeat(exportSample(t, "otrf.jsonl"), 2))
	identities := map[uint64]bool{}
	for _, r := range records {
		r.Source = &record.Source{ID: "a", Path: "saved"}
		identities[Identity(r)] = true
	}
	if len(identities) != 4 {
		t.Errorf("four events have %d identities", len(identities))
	}
}

func TestAnExportsClockFollowsSummerTimeAndEachComputer(t *testing.T) {
	const row = `{"EventTime":"2024-%s:00","Hostname":"%s","EventID":5,"Channel":"Microsoft-Windows-Sysmon/Operational"%s}` + "\n"
	var content string
	var want []string
	for _, e := range [][3]string{
		{"A", "03-30 13:00", "03-30 12:00"}, {"A", "03-31 14:00", "03-31 12:00"}, {"B", "03-30 07:00", "03-30 12:00"},
	} {
		content += fmt.Sprintf(row, e[1], e[0], `,"UtcTime":"2024-`+e[2]+`:00.000"`) + fmt.Sprintf(row, e[1], e[0], "")
		want = append(want, e[2], e[2])
	}
	records, _ := readExport(t, content)
	for i, r := range records {
		if got := r.Time.Format("01-02 15:04"); got != want[i] {
			t.Errorf("event %d is at %s, want %s", i, got, want[i])
		}
	}
}

func TestSysmonSettlesTheOrderOfDayAndMonth(t *testing.T) {
	for _, date := range []string{"03/05/2024", "5/3/2024"} {
		content := strings.NewReplacer("17/05/2024", date, "2024-05-17", "2024-05-03").Replace(exportSample(t, "viewer.csv"))
		if records, damage := readExport(t, content); damage != "" || records[1].Time.Format(time.DateOnly) != "2024-05-03" {
			t.Errorf("%s: %s%s", date, spellRecords(records), damage)
		}
	}
}

func TestDefendersRowsShowEvents(t *testing.T) {
	records, _ := readExport(t, exportSample(t, "defender.jsonl"))
	for i, want := range [][]string{
		{"event.action=logon", "event.outcome=success", "logon.id=0x5a3f1", "logon.type=remote_desktop", "source.ip=192.0.2.9"},
		{"event.action=logon", "event.outcome=failure", "user.name=root"},
		{`process.executable=C:\Users\Public\m.exe`, "logon.id=0x5a3f1", "process.parent.pid=4100"},
		{"destination.domain=files.example", "network.transport=tcp", "process.pid=6700"},
		{"event.action=autostart_set", `target.name=HKU\S-1-5-21-1-2-3-1001\SOFTWARE\Microsoft\Windows\CurrentVersion\Run\upd`},
		{"event.action=service_installed", "target.name=upd", `target.executable=C:\Users\Public\u.exe`},
	} {
		var got []string
		for _, field := range Events(records[i])[0].Fields() {
			got = append(got, field.Name+"="+field.Text)
		}
		for _, pair := range want {
			if !slices.Contains(got, pair) {
				t.Errorf("row %d lacks %s: %q", i, pair, got)
			}
		}
	}
}

func TestAScriptsPartsAreJoinedInAnExport(t *testing.T) {
	const (
		log    = "Microsoft-Windows-PowerShell/Operational"
		header = "EventTime;Hostname;Channel;EventID;MessageNumber;MessageTotal;ScriptBlockId;ScriptBlockText\n"
		row    = "2024-05-17 13:45:00;A;" + log + ";%s;%d;2;s;%s\n"
		object = `{"EventTime":"2024-05-17 13:45:00","Hostname":"A","Channel":"` + log +
			`","EventID":%s,"MessageNumber":%d,"MessageTotal":2,"ScriptBlockId":"s","ScriptBlockText":"%s"}` + "\n"
	)
	for _, form := range [][3]string{{"", object, "4104"}, {header, row, "4104"}, {header, row, "4,104"}, {header, row, "4\u00a0104"}} {
		content := form[0] + fmt.Sprintf(form[1], "4105", 1, "other") + fmt.Sprintf(form[1], form[2], 1, "Get-") +
			fmt.Sprintf(form[1], form[2], 2, "Date")
		if records, damage := readExport(t, content); len(records) != 3 || records[1].Get(JoinedScript) != "Get-Date" || damage != "" {
			t.Error(spellRecords(records), damage)
		}
	}
}

func FuzzExports(f *testing.F) {
	for _, name := range append(exportSamples, "defender.jsonl") {
		f.Add([]byte(exportSample(f, name)))
	}
	f.Fuzz(fuzzImport)
}

func BenchmarkExports(b *testing.B) {
	contents := map[string]string{"nxlog": string(corpus.Read(b, "more-formats/event-exports/nxlog/attack_data.txt"))}
	header, rows, _ := strings.Cut(string(corpus.Read(b, "intrusions/jpcert-apt/logs/Win10_64JP_09/Sysmon.csv")), "\n")
	contents["viewer.csv"] = header + "\n" + strings.Repeat(rows+"\n", 10)
	for _, name := range []string{"viewer.xml", "evtx_dump.jsonl", "winlogbeat.jsonl"} {
		contents[name] = strings.Repeat(exportSample(b, name), 3000)
	}
	for name, content := range contents {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				a, in := openExport(b, content)
				if err := a.Each(b.Context(), in, func(*record.Record) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestALocalTimeMarkedAsUTCStandsAndIsDoubted(t *testing.T) {
	records, _ := readExport(t, strings.ReplaceAll(exportSample(t, "otrf.jsonl"), "2024-05-17T13:", "2024-05-17T03:"))
	if len(records) != 2 || records[1].Time.Hour() != 3 || !strings.Contains(records[1].Get("time_assumed"), "UTC-10:00") {
		t.Error(spellRecords(records))
	}
}

func TestAnEventsXMLInAValueDoesNotMakeTheFileXML(t *testing.T) {
	_, element, _ := strings.Cut(exportSample(t, "viewer.xml"), "<Events>")
	quoted, _ := json.Marshal(element)
	row := `{"type":` + strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(quoted)) + "," + exportSample(t, "otrf.jsonl")[1:]
	if records, damage := readExport(t, row); len(records) != 2 || damage != "" {
		t.Error(spellRecords(records), damage)
	}
}
