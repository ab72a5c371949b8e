package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestEveryStepAndLinkOfThePictureOpensItsRecords(t *testing.T) {
	c := newBench(t)
	c.run("triage", corpus.Path(t, "intrusions", "szechuan-dc"), "--case", c.folder)
	r := c.explore()
	one := r.Incidents[0]
	b := newBrowser(t, "file://"+c.page())
	b.shows("#summary .verdict", r.Summary.Text)
	b.shows("#profiles", "domain controller")
	b.press("i")
	b.eval("all('.fold').forEach((fold) => { fold.open = true; })")
	b.counts(".step .point", len(one.Steps))
	b.counts(".join.circumstantial", len(slice.Filter(one.Links, func(l *incident.Link) bool { return l.Basis == link.Circumstantial })))
	b.wait("getComputedStyle(document.querySelector('line.circumstantial')).strokeDasharray !== " +
		"getComputedStyle(document.querySelector('line.recorded')).strokeDasharray")
	opens := func(id string) {
		t.Helper()
		b.shows("#drawer", id, "SHA-256")
		b.press(kb.Escape)
		b.counts("#drawer", 0)
	}
	steps := report.Tell(one)
	b.press("j")
	b.eval("document.activeElement.click()") // chromedp would also type Enter into the drawer, and so close it
	opens(steps[0].Records[0])
	b.click(".step.anchor .point")
	opens(slice.Find(steps, func(s *report.ToldStep) bool { return s.Anchor }).Records[0])
	first := slice.Find(steps, func(s *report.ToldStep) bool { return len(s.Joins) > 0 }).Joins[0]
	b.click(".join summary")
	b.shows(".join[open]", first.Statement)
	b.click(".join[open] a")
	opens(first.From)
	for _, id := range incidentRecords(r.Incidents) {
		if r.Explorer.Exhibits[id] == nil {
			t.Errorf("the page lacks record %s", id)
		}
	}

	b.press("l")
	b.counts("#lead-rows > tr", len(r.Leads))
	b.shows("#leads", "Explained findings", r.Explained[0].Text)
	b.eval("location.hash = 'findings?attribution=explained'")
	b.counts("#finding-rows > tr", len(slice.Filter(r.Findings, func(f *finding.Finding) bool { return f.To == finding.Explained })))
	b.click("#finding-rows > tr:not([hidden]) a")
	b.shows(".current .attribution", "ordinary cause")

	b.press("i")
	b.do(chromedp.EmulateViewport(390, 800))
	b.wait("innerWidth === 390 && document.documentElement.scrollWidth <= 390")
}

func TestThePictureFoldsPlainProgramsAndKeepsToItsLimits(t *testing.T) {
	const hostile = `<img src=x>`
	one := &incident.Incident{ID: "I-1"}
	for id := 1; id <= maxStepsDrawn+7; id++ {
		s := &incident.Step{ID: id, Host: hostile, Time: morning, Text: hostile, Records: []string{fmt.Sprint("s:", id)}}
		if id > 10 {
			s.Host = fmt.Sprint("WS", id)
		} else if id > 1 {
			s.Findings = []string{"F-001"}
		}
		cause := 1
		if id == 11 {
			cause = 5 // so step 5 must stay in view
		}
		one.Steps, one.Links = append(one.Steps, s), append(one.Links, &incident.Link{Cause: cause, Effect: id})
	}
	plain := &finding.Finding{ID: "F-001", Detection: finding.Detection{Rules: []finding.Rule{{ID: programsRule, Role: finding.Consequence}}}}
	contents := &report.Contents{Answers: answers.Answers{Incidents: []*incident.Incident{one}}, Findings: []*finding.Finding{plain}}
	p := newView(contents).Pictures()[0]
	var folded []int
	for _, r := range p.Rows[:5] {
		folded = append(folded, len(r.Folded))
	}
	if fmt.Sprint(folded) != "[0 3 0 5 0]" || len(p.Lanes) != maxLanes || p.Undrawn != 7 {
		t.Errorf("the rows fold %v, in %d lanes, with %d steps left out", folded, len(p.Lanes), p.Undrawn)
	}
	if text := textOf(&Report{contents, newExplorer()}); !strings.Contains(text, hostile) || !strings.Contains(text, "last 7 steps") {
		t.Error("the page lacks a step's text, or does not say what it leaves out")
	}
}
