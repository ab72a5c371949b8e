package export_test

import (
	"encoding/csv"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

func exported(u reporttest.User, format string, flags ...string) string {
	u.Helper()
	u.Run(0, append([]string{"export", "c", "--format", format, "-o", format}, flags...)...)
	u.Inert(format, u.Read(format))
	return u.Read(format)
}

func rows(u reporttest.User, text string) [][]string {
	u.Helper()
	reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\uFEFF")))
	all, err := reader.ReadAll()
	u.Must(err)
	return all
}

var formula = regexp.MustCompile(`^[\s"]*[=+\-@]`)

func wantNoFormula(u reporttest.User, text string) {
	u.Helper()
	for _, row := range append(rows(u, text), strings.Split(text, ";")) {
		for _, cell := range row {
			if formula.MatchString(cell) {
				u.Errorf("a spreadsheet would work out %.80q", cell)
			}
		}
	}
}

// consumers has the real libraries read both exports, and prints what they made of them.
const consumers = `
import json, sys, stix2, pymisp
from stix2.pattern_visitor import create_pattern_object
bundle = stix2.parse(open("stix").read(), allow_custom=False, version="2.1")
for o in bundle.objects:
    if o.type == "indicator":
        create_pattern_object(o.pattern, version="2.1")
        print("stix", o.indicator_types[0], o.pattern)
event = pymisp.MISPEvent(strict_validation=True)
event.load_file("misp")
described = event.describe_types["category_type_mappings"]
for a in event.attributes:
    assert a.type in described[a.category], a
    print("misp", a.type, a.to_ids, a.value)
print("read", len(event.attributes), sum(o.type == "indicator" for o in bundle.objects))
`

func consume(u reporttest.User) string {
	u.Helper()
	exported(u, "stix")
	exported(u, "misp")
	read, _ := u.Exec(0, corpus.PythonWith(u.T, "stix2", "pymisp"), "-X", "utf8", "-c", consumers)
	return read
}

func mactime(u reporttest.User, flags ...string) string {
	u.Helper()
	exported(u, "bodyfile", flags...)
	timeline, complaints := u.Exec(0, corpus.Tool(u.T, "mactime"), "-b", "bodyfile", "-d", "-y", "-z", "UTC")
	u.Lacks(complaints, "line")
	return timeline
}

func TestAttackedHost(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "cases", "aptsim-win10"), "--case", "c")
	c, window := u.Report(), []string{"--from", "2022-03-10 19:57", "--to", "2022-03-10 21:09"}

	sheet := rows(u, exported(u, "csv", window...))
	found, _ := u.Exec(0, u.Binary, append([]string{"search", "c", "", "--json", "--limit", "0"}, window...)...)
	records, cited := map[string]bool{}, 0
	for _, row := range sheet[1:] {
		records[row[9]] = true
		if row[7] != "" {
			cited++
		}
	}
	if len(records) != strings.Count(found, "\n") || cited == 0 {
		t.Errorf("the sheet has %d records, %d cited; the search has %d", len(records), cited, strings.Count(found, "\n"))
	}
	events := 0
	for line := range strings.Lines(exported(u, "timesketch", window...)) {
		var event struct {
			Message, Datetime string
			Timestamp         int64
			Meaning           string `json:"timestamp_desc"`
		}
		u.Must(json.Unmarshal([]byte(line), &event))
		at, err := time.Parse(time.RFC3339Nano, event.Datetime)
		events++
		if err != nil || at.UnixMicro() != event.Timestamp || event.Message == "" || event.Meaning == "" {
			t.Fatalf("Timesketch would refuse %s", line)
		}
	}
	if events != len(sheet)-1 {
		t.Errorf("%d events and %d rows", events, len(sheet)-1)
	}
	if iocs := rows(u, exported(u, "iocs")); len(iocs) != len(c.Indicators)+1 || len(iocs) < 20 {
		t.Errorf("%d rows for %d indicators", len(iocs)-1, len(c.Indicators))
	}
	var layer struct {
		Domain     string
		Techniques []struct {
			TechniqueID string
			Score       int
		}
	}
	u.Must(json.Unmarshal([]byte(exported(u, "navigator")), &layer))
	scores := map[string]int{}
	for _, technique := range layer.Techniques {
		scores[technique.TechniqueID] = technique.Score
	}
	if layer.Domain != "enterprise-attack" || scores["T1053.005"] == 0 || len(scores) != len(layer.Techniques) {
		t.Errorf("the layer is %+v", layer)
	}
	timeline := mactime(u, window...)
	u.Contains(timeline, "2022-03-10T20:59:03Z,0,macb,")
	if strings.Count(timeline, ",macb,") < events*99/100 {
		t.Errorf("mactime shows %d of %d events", strings.Count(timeline, ",macb,"), events)
	}
	u.Contains(consume(u), `[file:name = 'p.exe' AND file:parent_directory_ref.path = 'C:\\TMP']`, "[domain-name:value = 'msupdater.com']",
		`windows-registry-key:values[*].name = 'UpdateSvc'`, "service_name = 'PsExec'", `misp windows-scheduled-task False \GameOver`)
}

func TestFileTimes(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "formats", "disk", "ntfs.vhdx"), "--case", "c")
	u.Contains(mactime(u, "--kind", "mft"), ",macb,r/rrwxrwxrwx,0,0,0,", `$MFT ($FILE_NAME)`, "d/drwxrwxrwx")
	u.Contains(exported(u, "csv", "--kind", "mft"), "si_created, si_modified")
}

func TestHostileEvidenceStaysText(t *testing.T) {
	u := reporttest.NewUser(t)
	u.HostileCase()
	u.Review(0, "approve", "F-001", "F-002")
	sheet, iocs := exported(u, "csv"), exported(u, "iocs")
	wantNoFormula(u, sheet)
	wantNoFormula(u, iocs)
	u.Contains(sheet, "'=HYPERLINK(1)", "<U+001B>[2J", "<U+202E>gpj.exe")
	u.Contains(iocs, "task,'-2+3", "ip,203.0.113.9")
	u.Lacks(iocs, "10.0.0.5", "schtasks.exe")
	for _, format := range []string{"timesketch", "stix", "misp", "navigator"} {
		u.Lacks(exported(u, format), "<script")
	}
	timeline := mactime(u)
	u.Inert("mactime's output", timeline)
	u.Contains(u.Read("bodyfile"), "%7C")
	if strings.Count(timeline, "\n") != 5 {
		t.Errorf("mactime shows %s", timeline)
	}
	u.Contains(consume(u), `<script>\'`, `misp filename True C:\Users\Public\svchost.exe`, "misp ip-dst False 203.0.113.9",
		"stix malicious-activity [file:hashes.'SHA-256'")
}

func TestNothingFoundStillExports(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Sysmon("evidence/a.evtx", "WS01", reporttest.Start{`C:\Tools\editor.exe`, "editor " + strings.Repeat("é", 17000)})
	u.Run(0, "triage", "evidence", "--case", "c")
	if details := rows(u, exported(u, "csv", "--host", "ws01"))[1][12]; len(details) > 32767 || !strings.HasSuffix(details, "é…") {
		t.Errorf("a cell of %d bytes", len(details))
	}
	u.Contains(u.Run(2, "export", "c", "--format", "xlsx"), "none of csv")
	u.Contains(u.Run(2, "export", "c", "--format", "stix", "--from", "2024-01-01"), "only for csv")
	u.Write("old.csv", []byte("kept"))
	u.Contains(u.Run(1, "export", "c", "--format", "csv", "--host", "WS09", "-o", "old.csv"), "WS09")
	if u.Read("old.csv") != "kept" {
		t.Error("a failed export replaced the file")
	}
	u.Contains(consume(u), "read 0 0")
}
