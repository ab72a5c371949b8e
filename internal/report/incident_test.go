package report_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

func TestEachLinkIsToldOnceAndAnUndatedCauseComesFirst(t *testing.T) {
	noon := time.Date(2024, 5, 17, 12, 0, 0, 0, time.UTC)
	one := &incident.Incident{
		Steps: []*incident.Step{{ID: 10, Time: noon}, {ID: 11, Time: noon.Add(time.Hour)}, {ID: 12}, {ID: 13}, {ID: 14}},
		Links: []*incident.Link{{Cause: 13, Effect: 10}, {Cause: 11, Effect: 10}, {Cause: 12, Effect: 14}, {Cause: 14, Effect: 12}, {Cause: 99}},
	}
	var got string
	for _, s := range report.Tell(one) {
		got += fmt.Sprint(" ", s.ID)
		for _, join := range s.Joins {
			got += fmt.Sprintf("(%d)", join.Cause)
		}
	}
	if want := " 13 10(1)(3) 11 14(5) 12(4)"; got != want {
		t.Errorf("got%s, want%s", got, want)
	}
}

func TestAnIncidentIsToldApartFromLeadsAndExplainedFindings(t *testing.T) {
	u := reporttest.NewUser(t)
	closing := u.Run(0, "triage", corpus.Path(t, "intrusions", "szechuan-dc"), "--case", "c")
	c := u.Report()
	if len(c.Incidents) != 1 || len(c.Leads) == 0 || len(c.Explained) == 0 {
		t.Fatalf("%d incidents, %d leads and %d causes", len(c.Incidents), len(c.Leads), len(c.Explained))
	}
	one := c.Incidents[0]
	before, _, _ := strings.Cut(closing, "\nRead ")
	u.Contains(before, c.Summary.Text)
	linked, leads, _ := strings.Cut(closing, "leads to check")
	u.Lacks(linked, c.Leads[0].Findings[0])
	u.Contains(leads, c.Leads[0].Title, "Explained by an ordinary cause", "daubert incidents c")

	first := c.Hosts.First
	logon := one.Steps[slices.IndexFunc(one.Steps, func(s *incident.Step) bool { return slices.Contains(s.Records, first.Records[0]) })]
	if len(first.Findings) == 0 || !slices.Equal(first.Findings, logon.Findings) {
		t.Errorf("the first host cites %v, and the logon that it tells of has %v", first.Findings, logon.Findings)
	}

	told := u.Run(0, "incidents", "c")
	u.Contains(told, one.Story, "the service coreupdater was installed", "link: sole session, circumstantial", "link: guessed, recorded")
	if got := strings.Count(told, "link: "); got != len(one.Links) {
		t.Errorf("%d of %d links are told", got, len(one.Links))
	}
	var printed incident.Incident
	u.Must(json.Unmarshal([]byte(u.Run(0, "incidents", "c", "--json")), &printed))
	if printed.Story != one.Story || len(printed.Steps) != len(one.Steps) {
		t.Errorf("--json gives %+v", printed)
	}
	u.Contains(u.Run(0, "verify", "c"), "links between the steps")
	u.Contains(u.Run(0, "findings", "c"), "anchor of I-1", "incident I-1", "explained", "unlinked")

	document := u.Run(0, "report", "c", "--format", "md")
	for _, f := range c.Findings {
		if len(f.Chain) > 0 && strings.Contains(f.Headline, "coreupdater") {
			u.Contains(u.Run(0, "findings", "c", f.ID), f.Chain[0].Statement, f.Chain[0].From)
			u.Contains(document, f.Chain[0].From)
		}
	}
	u.Contains(u.Run(0, "findings", "c", c.Explained[0].Findings[0]), c.Explained[0].Text, c.Explained[0].Records[0])
	chapters := map[string]string{}
	for chapter := range strings.SplitSeq(document, "\n## ") {
		heading, text, _ := strings.Cut(chapter, "\n")
		chapters[heading[strings.Index(heading, ".")+1:]] = text
	}
	u.Contains(chapters["Summary"], "Yes", "Someone guessed", "blind spot", "Isolate")
	u.Contains(chapters[" What was examined, and what was not"], "domain controller")
	u.Contains(chapters[" What happened"], "coreupdater", "(not examined)", "by Remote Desktop as", "►")
	u.Lacks(document, "Red is", "dashed arrow")
	u.Lacks(chapters[" What happened"], c.Leads[0].Findings[0], c.Explained[0].Findings[0])
	u.Contains(chapters[" Leads to check"], c.Leads[0].Findings[0], "Routine actions come last")
	if c.Leads[0].Administration || !c.Leads[len(c.Leads)-1].Administration {
		t.Errorf("routine actions do not come last: %+v", c.Leads)
	}
	u.Contains(chapters[" Findings"], c.Explained[0].Findings[0], "It has an ordinary cause", "grows from this finding", "more claims like it")
	for _, f := range c.Findings {
		u.Contains(chapters[" Findings"], "**"+f.ID+"**")
	}
	for line := range strings.Lines(document) {
		if strings.HasPrefix(line, "#") && strings.Contains(line, `"`) {
			t.Errorf("a heading lists fields: %s", line)
		}
	}
	u.Lacks(document+u.Run(0, "report", "c", "--format", "html"), corpus.Path(t, "intrusions"))

	u.Run(0, "report", "c", "-o", "word.docx")
	u.Exec(0, corpus.Tool(t, "soffice"), "-env:UserInstallation=file://"+t.TempDir(), "--headless", "--convert-to", "pdf", "word.docx")
	u.Exec(0, corpus.Tool(t, "pdftotext"), "word.pdf")
	u.Contains(u.Read("word.txt"), "Red is of high severity")
	pages := strings.Split(u.Read("word.txt"), "\f")
	for page, heading := range map[int]string{0: "Forensic triage report", 1: "Summary", 2: "Contents"} {
		if !strings.HasPrefix(pages[page], heading) {
			t.Errorf("page %d starts with %.40q", page+1, pages[page])
		}
	}
	if client := slices.IndexFunc(pages, func(page string) bool { return strings.HasPrefix(page, "Appendix A") }); client < 3 || client > 6 {
		t.Errorf("the client's half has %d pages", client)
	}
}

func TestTheIndicatorsSayWhyAPrivateAddressIsAmongThem(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "intrusions", "download-lsass-2", "logs"), "--case", "c")
	document := u.Run(0, "report", "c", "--format", "md")
	u.Contains(document, "| ip | `10.0.5.13` | in a connection or logon |", "A private address is listed only if")
}

func TestAReportWithoutAttributionsClaimsNoAbsenceOfLeads(t *testing.T) {
	u := reporttest.NewUser(t)
	c, err := report.Load(strings.NewReader(`{"report_format":1,"timeline":[{"finding":"F-001","severity":"high","text":"It ran"}]}`))
	u.Must(err)
	var document strings.Builder
	u.Must(c.Markdown(&document))
	u.Contains(document.String(), "It ran")
	u.Lacks(document.String(), "Leads to check")
}
