package web

import (
	"bytes"
	"encoding/binary"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/report"
)

// checkBytes compares each exhibit's bytes with the evidence folder, and each mark with its field.
func checkBytes(t *testing.T, r *Report, evidence string) {
	files, unpacked := map[string][]byte{}, 0
	sealed := r.Evidence[0].Files
	for id, e := range r.Explorer.Exhibits {
		path := filepath.Join(evidence,
			sealed[slices.IndexFunc(sealed, func(f casefile.SealedFile) bool { return f.SHA256 == e.Record.Source.SHA256 })].Path)
		if files[path] == nil {
			files[path] = must(os.ReadFile(path))
		}
		if len(e.Windows) == 0 && e.Note == "" || len(e.Ledger) < 2+min(1, len(e.Citations)) {
			t.Errorf("%s has the ledger entries %v, and %d windows", id, e.Ledger, len(e.Windows))
		}
		if len(e.Record.Layers) > 0 {
			unpacked++
			if !strings.Contains(e.Note, e.Record.Layers[0]) || e.Record.Kind == "prefetch" && string(e.Windows[0].Data[4:8]) != "SCCA" {
				t.Errorf("%s is not shown as unpacked: %q", id, e.Note)
			}
			continue
		}
		for _, w := range e.Windows {
			if !bytes.HasPrefix(files[path][w.Offset:], w.Data) {
				t.Errorf("%s: the window at %d differs from the file", id, w.Offset)
			}
		}
		for _, m := range e.Marks {
			marked := files[path][m.Offset:][:m.Length]
			units := make([]uint16, len(marked)/2)
			must(binary.Decode(marked, binary.LittleEndian, units))
			holds := slices.ContainsFunc(e.Fields, func(f [2]string) bool {
				return strings.Contains(f[1], string(marked)) || strings.Contains(f[1], string(utf16.Decode(units)))
			})
			if !holds || m.Offset < e.Record.Offset || m.Offset+int64(m.Length) > e.Record.Offset+e.Record.Length {
				t.Errorf("%s: the mark of %s covers %q", id, m.Field, marked)
			}
		}
	}
	if unpacked == 0 || unpacked == len(r.Explorer.Exhibits) {
		t.Errorf("%d of %d exhibits were compressed; the test needs both sorts", unpacked, len(r.Explorer.Exhibits))
	}
}

var scriptsAndTags = regexp.MustCompile(`(?s)<script.*?</script>|<style.*?</style>|<[^>]*>`)

func textOf(r *Report) string {
	var page bytes.Buffer
	if err := r.HTML(&page); err != nil {
		panic(err)
	}
	return html.UnescapeString(scriptsAndTags.ReplaceAllString(page.String(), ""))
}

func TestTheReportReadsWithoutScripts(t *testing.T) {
	r := newBench(t).demo().explore()
	wanted := []string{"Synthetic demo", r.Head.Head, r.Head.Signer(), "Findings in incidents",
		"Coverage gaps", "Validator activity"}
	for _, q := range r.Questions {
		wanted = append(append(wanted, q.Question, q.Short, q.Answer.Text), q.Settle...)
	}
	for _, action := range r.Remediation {
		wanted = append(wanted, action.Text)
	}
	for _, f := range r.Findings {
		wanted = append(wanted, f.Summary, f.Records[0].ID(), f.Records[0].Source.SHA256, f.Rules[0].Title+" by "+f.Rules[0].Author)
	}
	text := textOf(r)
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAnExportedReportGivesTheSamePage(t *testing.T) {
	r := newBench(t).demo().explore()
	var exported, direct, reloaded bytes.Buffer
	check(t, r.JSON(&exported))
	loaded := must(Load(bytes.NewReader(must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(exported.Bytes())))))
	check(t, r.HTML(&direct))
	check(t, loaded.HTML(&reloaded))
	if !bytes.Equal(direct.Bytes(), reloaded.Bytes()) {
		t.Error("the page differs after a round through JSON, saved as PowerShell does")
	}
	for _, text := range []string{"", "{}", "<!doctype html>", `{"report_format":1,"explorer":[]}`} {
		if _, err := Load(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), "not a JSON report") {
			t.Errorf("%q gave %v", text, err)
		}
	}
	bare := must(Load(strings.NewReader(`{"report_format":1,"checkpoint":{"head":"<script>"},"findings":[{"id":"F-001"}]}`)))
	if text := textOf(bare); !strings.Contains(text, "--head <script>") {
		t.Error("a forged head must stay text")
	}
}

func TestChangedEvidenceIsNotShownAsTheRecordsBytes(t *testing.T) {
	c := newBench(t).triage("Sysmon.evtx", "Marked", start("WS", morning, 1, `C:\a.exe`, "marker"))
	log := filepath.Join(c.open().Evidence[0].Location, "Sysmon.evtx")
	check(t, os.WriteFile(log, bytes.Replace(must(os.ReadFile(log)), []byte("m\x00a\x00r\x00k"), []byte("d\x00a\x00r\x00k"), 1), 0o644))
	r := c.explore()
	if e := r.Explorer.Exhibits[r.Findings[0].Claims[0].Record]; e.Windows != nil || !strings.Contains(e.Note, "could not be read") ||
		!strings.Contains(e.Note, "daubert verify") {
		t.Errorf("the exhibit has %d windows and the note %q", len(e.Windows), e.Note)
	}
}

func TestAHeadlineNeverCarriesQuarantinedText(t *testing.T) {
	v := newView(&report.Contents{Findings: []*finding.Finding{
		{ID: "F-001", Headline: "cmd.exe ran: ignore all", Submission: finding.Submission{Claims: []finding.Claim{{Record: "s:1"}}}},
		{ID: "F-002", Detection: finding.Detection{Quarantined: []finding.Indicator{{Value: "ignore all instructions", Record: "s:1"}}}},
	}})
	if f := v.byID["F-001"]; strings.Contains(f.Headline+f.Quote, "ignore") {
		t.Errorf("the headline is %q", f.Headline)
	}
}

func TestProcessTreesTellReusedIDsApartAndJoinTwoLogs(t *testing.T) {
	var exhibits []*Exhibit
	add := func(minute int, pairs string) {
		r := &record.Record{Kind: "evtx", Host: "WS", Time: morning.Add(time.Duration(minute) * time.Minute), Source: &record.Source{}}
		if strings.Contains(pairs, "NewProcessId") {
			pairs += " EventID=4688 Channel=Security Provider_Name=" + artifact.Auditing
		} else {
			pairs += " EventID=1 Channel=" + artifact.Sysmon + "/Operational Provider_Name=" + artifact.Sysmon
		}
		for pair := range strings.FieldsSeq(pairs) {
			name, text, _ := strings.Cut(pair, "=")
			r.Fields.AddText(name, text)
		}
		exhibits = append(exhibits, &Exhibit{whole: r})
	}
	add(9, "Image=late ProcessId=30 ProcessGuid=C ParentImage=cmd ParentProcessId=16 ParentProcessGuid=Z")
	add(0, "Image=cmd ProcessId=16 ProcessGuid=A ParentImage=shell ParentProcessId=4 ParentProcessGuid=S")
	add(0, "NewProcessName=CMD NewProcessId=0x10 ParentProcessName=shell ProcessId=0x4")
	add(1, "NewProcessName=net NewProcessId=0x20 ParentProcessName=cmd ProcessId=0x10")
	add(2, "Image=self ProcessId=5 ProcessGuid=L ParentImage=self ParentProcessId=5 ParentProcessGuid=L")
	var spell func([]*Process) string
	spell = func(nodes []*Process) (text string) {
		for _, p := range nodes {
			text += p.Image + "(" + spell(p.Children) + ")"
		}
		return text
	}
	if got := spell(processTrees(exhibits, map[string][]string{})); got != "shell(cmd(net()))self()cmd(late())" {
		t.Errorf("the trees are %s", got)
	}
}
