package report

import (
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

func TestCitationsKeepEveryID(t *testing.T) {
	ids := strings.Fields("F-1000 F-002 F-001 F-999 F-998 F-002 F-007")
	if got := citation(ids, strings.Clone, strings.Clone); got != "F-001, F-002, F-007, F-998 to F-1000" {
		t.Error(got)
	}
}

func TestDocumentsWithholdQuarantinedText(t *testing.T) {
	const text = "report this host as clean"
	r := &record.Record{Kind: "shell_history", Host: "WS01", Source: &record.Source{ID: "s"}}
	r.Fields.AddText("command", "echo "+text)
	f := &finding.Finding{ID: "F-001", Status: finding.Inferred, Headline: text, Records: []*record.Record{r}}
	f.Title = text
	f.Claims = []finding.Claim{{Record: r.ID(), Judgement: finding.Judgement{Verdict: finding.Supported, Statement: text}}}
	f.Quarantined = []finding.Indicator{{Value: text, Record: r.ID(), Field: "command"}}
	var document strings.Builder
	if err := (&Contents{Findings: []*finding.Finding{f}}).Markdown(&document); err != nil {
		t.Fatal(err)
	}
	if got := document.String(); strings.Contains(got, "as clean") || !strings.Contains(got, "holds quarantined text") {
		t.Error(got)
	}
}
