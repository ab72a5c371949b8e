package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
)

type incidentsInput struct {
	ID string `json:"id,omitempty" jsonschema:"Such as I-1, for its steps and links"`
	Paging
}

type incidentPart struct {
	Part     string   `json:"part" jsonschema:"incident, loose_end, lead, step, or link, which joins the step before it to its cause"`
	Incident string   `json:"incident,omitempty"`
	LooseEnd string   `json:"loose_end,omitempty"`
	Step     int      `json:"step,omitempty"`
	Time     string   `json:"time,omitempty"`
	Host     string   `json:"host,omitempty"`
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
	Description: "What the intruder did, as far as checked links show. Without id: each incident's story, its loose ends, and the leads " +
		"that nothing links or explains. With id: its steps in order of time, and the links that join them.",
}, readIncidents)

func readIncidents(ctx context.Context, c *Call, in incidentsInput) (*Page[incidentPart], error) {
	attributed, err := answers.Read(c.Case, c.Snapshot)
	if err != nil {
		return nil, err
	}
	told, err := answers.Of(ctx, attributed)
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

func incidentsAndLeads(told answers.Answers) (parts []incidentPart) {
	for _, one := range told.Incidents {
		parts = append(parts, incidentPart{Part: "incident", Incident: one.ID, Time: toSecond(one.Start), Text: one.Story, Findings: one.Anchors})
	}
	for _, end := range told.LooseEnds {
		parts = append(parts, incidentPart{
			Part: "loose_end", Incident: end.Incident, LooseEnd: end.ID, Host: end.Host, Text: end.Text, Command: end.Quote,
			Findings: end.Findings, Record: firstRecord(end.Records),
		})
	}
	for _, l := range told.Leads {
		parts = append(parts, incidentPart{
			Part: "lead", Time: toSecond(l.First), Host: l.Host, Text: fmt.Sprintf("%s (%s): %s", l.Title, l.Severity, l.Text),
			Command: l.Quote, Findings: l.Findings, Record: firstRecord(l.Records),
		})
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
