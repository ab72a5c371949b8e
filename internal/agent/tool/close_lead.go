package tool

import (
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/verify"
)

type closeInput struct {
	ID      string   `json:"id"`
	As      string   `json:"as" enum:"linked explained open"`
	Reason  string   `json:"reason,omitempty"`
	Records []string `json:"records,omitempty"`
}

// CloseLead closes a loose end or a lead.
var CloseLead = register(Tool{
	Name: "close_lead", Adds: true,
	Description: "Close a loose end or lead: linked, once links join it; explained, with the cause and its records; else open.",
}, closeLead)

func closeLead(ctx context.Context, c *Call, in closeInput) (*noted, error) {
	contents, err := c.contents()
	if err != nil {
		return nil, err
	}
	id := strings.TrimSpace(in.ID)
	if spelled, isOne := findingID(id); isOne {
		id = spelled
	}
	item, isOpen, isKnown := itemNamed(contents, id)
	switch {
	case !isKnown:
		return nil, mistake("%s is no loose end or lead; incidents lists them", quoted(in.ID))
	case isOpen && in.As == casefile.Linked:
		return nil, mistake("no link joins it yet. Record a finding with a linked claim from a step of the incident, or close it as open")
	case !isOpen && in.As != casefile.Linked:
		return nil, mistake("links now join it to an incident, so close it as linked")
	}
	gate, err := verify.NewGateAt(c.Case, c.Snapshot, c.Options.Places)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	about := slice.Filter(contents.Findings, func(f *finding.Finding) bool { return slices.Contains(item.Findings, f.ID) })
	closed := &casefile.Closure{Item: item.ID, Author: c.Options.Author, As: in.As, Topic: item.Text, Findings: item.Findings}
	switch {
	case in.As != casefile.Explained:
		closed.Grounds, err = c.grounds(ctx, gate, in.Reason, in.Records, about...)
	case item.LooseEnd != nil:
		closed.Grounds, err = c.explanation(ctx, gate, in.Reason, in.Records, item.LooseEnd.Host, about...)
	default:
		err = c.explainLead(ctx, contents, about, in)
	}
	if err != nil {
		return nil, err
	}
	_, err = c.Case.Commit(c.ID, func(tx *casefile.Tx) error {
		tx.PutClosure(closed)
		return nil
	})
	return &noted{"Go on to the next one."}, err
}

// explainLead sees that each of a lead's findings has an explanation, and offers the one given for those that have none.
func (c *Call) explainLead(ctx context.Context, contents *report.Contents, findings []*finding.Finding, in closeInput) error {
	var ids []string
	for _, f := range findings {
		if !slices.ContainsFunc(contents.Models.Dissent(f.ID), func(o *casefile.Opinion) bool { return len(o.Records) > 0 && o.Reason != "" }) {
			ids = append(ids, f.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	_, err := explainFinding(ctx, c, explainInput{ids, in.Records, in.Reason})
	return err
}

// itemNamed finds a loose end or lead, or what is left of one that links have since joined to an incident.
func itemNamed(contents *report.Contents, id string) (item answers.Item, isOpen, isKnown bool) {
	for _, item := range contents.Agenda() {
		if item.ID == id || item.Lead != nil && slices.Contains(item.Findings, id) {
			return item, true, true
		}
	}
	if f := finding.ByID(contents.Findings)[id]; f != nil && f.To == finding.ToIncident {
		return answers.Item{ID: id, Statement: answers.Statement{Text: words.Sentence(f.Headline), Findings: []string{id}}}, false, true
	}
	kind, record, _ := strings.Cut(id, ":")
	for _, one := range contents.Incidents {
		for _, s := range one.Steps {
			if (kind == "origin" || kind == "file") && slices.Contains(s.Records, record) {
				return answers.Item{ID: id, Statement: answers.Statement{Text: "On " + s.Host + ", " + s.Text + ".", Findings: s.Findings}}, false, true
			}
		}
	}
	return item, false, false
}
