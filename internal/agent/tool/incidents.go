package tool

import (
	"context"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/report"
)

type incidentsInput struct {
	ID string `json:"id,omitempty" jsonschema:"Such as I-1, for its steps and links"`
	Paging
}

type incidentPart struct {
	Part     string   `json:"part" jsonschema:"incident, loose_end, lead, step, or link, which joins the step before it to its cause"`
	Incident string   `json:"incident,omitempty"`
	ID       string   `json:"id,omitempty" jsonschema:"Of a loose end or lead, for close_lead"`
	Closed   string   `json:"closed,omitempty"`
	Step     int      `json:"step,omitempty"`
	Time     string   `json:"time,omitempty"`
	Host     string   `json:"host,omitempty"`
	Title    string   `json:"title,omitempty"`
	Text     string   `json:"text"`
	Command  string   `json:"command,omitempty"`
	Anchor   bool     `json:"anchor,omitempty"`
	Findings []string `json:"findings,omitempty"`
	Record   ID       `json:"record,omitempty"`
	// These make a link's part a linked claim.
	Relation link.Relation `json:"relation,omitempty"`
	From     ID            `json:"from,omitempty"`
	Via      ID            `json:"via,omitempty"`
}

var _ = register(Tool{
	Name: "incidents",
	Description: "What the intruder did, as far as checked links show. Without id: each incident's story, then the loose ends and leads, " +
		"worst first. With id: its steps and links.",
}, readIncidents)

func readIncidents(_ context.Context, c *Call, in incidentsInput) (*Page[incidentPart], error) {
	told, err := c.contents()
	if err != nil {
		return nil, err
	}
	parts, page := incidentsAndLeads(told), &Page[incidentPart]{}
	if in.ID != "" {
		one := incidentNamed(told.Incidents, in.ID)
		if one == nil {
			return nil, mistake("there is no incident %s; incidents without id lists them", quoted(in.ID))
		}
		parts = stepsAndLinks(one)
	} else if len(told.Incidents) == 0 {
		page.note("No incident was found. That holds only for the evidence and periods that were read.")
	}
	return c.pageOfParts(page, in.Paging, parts), nil
}

func (c *Call) pageOfParts(page *Page[incidentPart], paging Paging, parts []incidentPart) *Page[incidentPart] {
	page.fill(c, page, paging, len(parts), func(i int) incidentPart {
		part := parts[i]
		part.Text, part.Command, part.Findings = excerpt(part.Text, c.room()/3), excerpt(part.Command, c.width()), c.fewOf(part.Findings)
		if len(c.Coverage.Hosts) == 1 {
			part.Host = ""
		}
		return part
	})
	return page
}

// incidentNamed accepts "i-1" and "1" for I-1.
func incidentNamed(incidents []*incident.Incident, text string) *incident.Incident {
	id := "I-" + strings.TrimLeft(strings.TrimSpace(text), "Ii-0")
	return slice.Find(incidents, func(one *incident.Incident) bool { return one.ID == id })
}

func incidentsAndLeads(told *report.Contents) (parts []incidentPart) {
	for _, one := range told.Incidents {
		parts = append(parts, incidentPart{Part: "incident", Incident: one.ID, Time: toSecond(one.Start), Text: one.Story, Findings: one.Anchors})
	}
	for _, item := range told.Agenda() {
		part := incidentPart{
			ID: item.ID, Title: item.Title, Text: item.Text, Command: item.Quote, Findings: item.Findings, Record: firstRecord(item.Records),
		}
		if end := item.LooseEnd; end != nil {
			part.Part, part.Incident, part.Host = "loose_end", end.Incident, end.Host
		} else {
			part.Part, part.Time, part.Host = "lead", toSecond(item.Lead.First), item.Lead.Host
		}
		if closed := told.Models.Closure(item.ID); closed != nil {
			part.Closed = closed.As
		}
		parts = append(parts, part)
	}
	return parts
}

func stepsAndLinks(one *incident.Incident) (parts []incidentPart) {
	for _, s := range report.Tell(one) {
		parts = append(parts, incidentPart{
			Part: "step", Step: s.Number, Time: toSecond(s.Time), Host: s.Host, Text: s.Text, Command: s.Command(), Anchor: s.Anchor,
			Findings: s.Findings, Record: firstRecord(s.Records),
		})
		for _, j := range s.Joins {
			parts = append(parts, incidentPart{
				Part: "link", Step: s.Number, Text: j.Words(), Record: ID(j.Record), Relation: j.Relation, From: ID(j.From), Via: ID(j.Via),
			})
		}
	}
	return parts
}

func firstRecord(records []string) ID {
	if len(records) == 0 {
		return ""
	}
	return ID(records[0])
}
