package report_test

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/property"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

var (
	markdownReader = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	tag            = regexp.MustCompile(`<[^>]*>`)
	codeTags       = strings.NewReplacer("<code>", "", "</code>", "")
)

func rendered(markdown string) string {
	var out strings.Builder
	_ = markdownReader.Convert([]byte(markdown), &out)
	return out.String()
}

// shape is the tags of a report that has text in every kind of place.
func shape(text string) string {
	told := answers.Statement{Text: text, Quote: text}
	c := &report.Contents{
		Answers: answers.Answers{
			Questions: []answers.Question{{Question: text, Short: text, Answer: told, Points: []answers.Statement{told}}},
			Timeline:  []answers.Event{{Reading: text, Severity: "high", Text: text, Quote: text, Host: text}},
			BlindSpot: told,
			Summary:   told, Incidents: []*incident.Incident{{Story: text}, {Story: text}},
			Leads:       []answers.Lead{{Title: text, Host: text, Matches: 2, NextStep: text, Statement: told}},
			Explained:   []answers.Explained{{Host: text, Titles: []string{text}, Statement: told}},
			Profiles:    []answers.Profile{{Host: text, System: text, Domain: text, Accounts: []string{text}, Logs: text}},
			Remediation: []answers.Action{{Urgency: "now", Statement: told}},
		},
	}
	var out strings.Builder
	_ = c.Markdown(&out)
	return strings.Join(tag.FindAllString(codeTags.Replace(rendered(out.String())), -1), "")
}

func TestNoTextChangesTheShapeOfMarkdown(t *testing.T) {
	pieces := append(strings.Fields("a 1 1. 2) . , : ; ` `` ``` ~~~ * ** _ __ ~~ # - + > = --- | \\ \\| [ ] ( ) ! <b> <!-- &lt; "+
		"\" ' www.a.io http://a.io a@b.io [x]: $"), " ", "    ", "\n", "\u00a0")
	want := shape("plain")
	property.Check(t, func(t *rapid.T) {
		for range 10 {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "")
			if strings.TrimSpace(text) != "" && shape(text) != want {
				t.Fatalf("%q gives %s", text, shape(text))
			}
		}
	})
}

func TestAnAddressIsCopiedFromMarkdownWithoutItsParentheses(t *testing.T) {
	c := &report.Contents{Answers: answers.Answers{Summary: answers.Statement{Text: "They came from kali (10.42.85.115)."}}}
	var out strings.Builder
	if err := c.Markdown(&out); err != nil || !strings.Contains(rendered(out.String()), "kali (<code>10.42.85.115</code>).") {
		t.Error(err, out.String())
	}
}

func TestHostileEvidenceStaysText(t *testing.T) {
	u := reporttest.NewUser(t)
	u.HostileCase()
	u.Inert("review", u.Review(0, "note", "F-001", "-m", reporttest.Hostile))
	u.Inert("findings", u.Run(0, "findings", "c", "F-001"))
	for _, name := range []string{"r.md", "r.json", "r.docx"} {
		u.Run(0, "report", "c", "-o", name)
	}
	u.Inert("Markdown", u.Read("r.md"))
	u.Inert("JSON", u.Read("r.json"))
	u.Lacks(u.Read("r.json"), "<script")
	page := rendered(u.Read("r.md"))
	u.Lacks(page, "<script", "<img", "<a ", "<b>", "<em>", "<del>", ">heading<", "<strong>b<")
	u.Contains(page, "&lt;script&gt;alert(1)", "&lt;U+202E&gt;gpj.exe")

	archive, err := zip.OpenReader(u.Path("r.docx"))
	u.Must(err)
	defer archive.Close()
	for _, part := range archive.File {
		r, err := part.Open()
		for decoder := xml.NewDecoder(r); err == nil; {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) {
			t.Errorf("%s: %v", part.Name, err)
		}
	}
	u.Exec(0, corpus.Tool(t, "soffice"), "-env:UserInstallation=file://"+t.TempDir(), "--headless", "--convert-to", "html", "r.docx")
	page = strings.Join(strings.Fields(u.Read("r.html")), " ")
	u.Inert("DOCX", page)
	u.Lacks(page, "<script", "<img", `href="http`, `href="javascript`)
	u.Contains(page, "&lt;script&gt;alert(1)", "<table", "<thead>", "<ol>", "<ul>", `href="#F_001"`)
	text, err := fs.ReadFile(archive, "word/document.xml")
	u.Must(err)
	u.Contains(string(text), `w:name="F_001"`)
	for _, heading := range []string{`<h1[^>]*> ?(<a[^>]*></a>)? ?\d. The answers in full`, `<h2[^>]*> ?Was there a compromise`, `<h2[^>]*> ?Audit trail`} {
		if !regexp.MustCompile(heading).MatchString(page) {
			t.Errorf("LibreOffice shows no %s", heading)
		}
	}
}
