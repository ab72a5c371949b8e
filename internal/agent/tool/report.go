package tool

import (
	"context"
	"fmt"
	"slices"

	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
)

type reportInput struct {
	Section string `json:"section,omitempty" enum:"answers details timeline indicators remediation contradictions gaps" jsonschema:"Default answers"` //nolint:lll // a tag cannot be broken
	Paging
}

type reportItem struct {
	Topic    string   `json:"topic,omitempty" voice:"own"`
	Host     string   `json:"host,omitempty"`
	Time     string   `json:"time,omitempty"`
	Text     string   `json:"text" voice:"own"`
	Quote    string   `json:"quote,omitempty"`
	Findings []string `json:"findings,omitempty"`
	Record   ID       `json:"record,omitempty"`
}

var _ = register(Tool{
	Name:        "report",
	Description: "Read the report as it stands. answers: was there a compromise, since when, how, and how far. details: what those rest on.",
}, readReport)

func readReport(_ context.Context, c *Call, in reportInput) (*Page[reportItem], error) {
	contents, err := c.contents()
	if err != nil {
		return nil, err
	}
	items, page := reportSection(contents, in.Section), &Page[reportItem]{}
	page.fill(c, page, in.Paging, len(items), func(i int) reportItem {
		item := items[i]
		item.Text, item.Quote = shorten(item.Text, c.room()/2), excerpt(item.Quote, c.width())
		item.Findings = c.fewOf(item.Findings)
		if len(c.Coverage.Hosts) == 1 {
			item.Host = ""
		}
		return item
	})
	return page, nil
}

// fewOf cuts a long list of findings.
func (c *Call) fewOf(ids []string) []string {
	if most := c.width() / 16; len(ids) > most {
		return append(slices.Clone(ids[:most]), fmt.Sprintf("%s%d items]", cutMark, len(ids)-most))
	}
	return ids
}

func reportSection(contents *report.Contents, section string) (items []reportItem) {
	add := func(topic, host string, s answers.Statement) {
		item := reportItem{Topic: topic, Host: host, Text: s.Text, Quote: s.Quote, Findings: s.Findings, Record: firstRecord(s.Records)}
		items = append(items, item)
	}
	switch section {
	case "details":
		for _, q := range contents.Questions {
			for _, point := range q.Points {
				add(q.ID, "", point)
			}
			for _, text := range q.Settle {
				add(q.ID+": would settle it", "", answers.Statement{Text: text})
			}
		}
	case "timeline":
		for _, e := range contents.Timeline {
			items = append(items, reportItem{e.Reading, e.Host, toSecond(e.Time), e.Text, e.Quote, []string{e.Finding}, ID(e.Record)})
		}
	case "indicators":
		for _, i := range contents.Indicators {
			items = append(items, reportItem{
				string(i.Type) + ", " + i.Seen, "", toSecond(i.First), excerpt(i.Value, 1<<10), i.File, i.Findings, ID(i.Record),
			})
		}
	case "remediation":
		for _, action := range contents.Remediation {
			add(action.Urgency, action.Host, action.Statement)
		}
	case "contradictions":
		for _, conflict := range contents.Contradictions {
			conflict.Text += " " + conflict.Resolution
			add("", conflict.Host, conflict.Statement)
		}
	case "gaps":
		for _, gap := range contents.Coverage.Gaps {
			add("", gap.Host, answers.Statement{Text: gap.Text})
		}
	default:
		for _, q := range contents.Questions {
			add(fmt.Sprintf("%s %s (%s)", q.Question, q.Short, q.Certainty), "", q.Answer)
		}
	}
	return items
}
