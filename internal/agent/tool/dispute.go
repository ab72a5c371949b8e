package tool

import (
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/verify"
)

type explainInput struct {
	Findings []string `json:"findings"`
	Records  []string `json:"records"`
	Reason   string   `json:"reason"`
}

type noted struct {
	Next string `json:"next" voice:"own"`
}

var _ = register(Tool{
	Name: "explain_finding", Adds: true,
	Description: "Offer an ordinary cause for findings, with records that show it. An examiner decides the dispute.",
}, explainFinding)

func explainFinding(ctx context.Context, c *Call, in explainInput) (*noted, error) {
	contents, err := c.contents()
	if err != nil {
		return nil, err
	}
	gate, err := verify.NewGateAt(c.Case, c.Snapshot, c.Options.Places)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	var opinions []*casefile.Opinion
	for _, id := range findingIDs(in.Findings) {
		f, err := c.finding(id)
		if err != nil {
			return nil, err
		}
		if !contents.Assessments[id].Review.Awaits(f) {
			return nil, mistake("%s cannot be disputed: it is not in force, or an examiner has decided on it", id)
		}
		grounds, err := c.explanation(ctx, gate, in.Reason, in.Records, f.Host, f)
		if err != nil {
			return nil, err
		}
		opinions = append(opinions, &casefile.Opinion{Finding: id, Model: c.Options.Author, Verdict: casefile.Disagree, Grounds: grounds})
	}
	if len(opinions) == 0 {
		return nil, mistake("findings must name a finding, such as F-001")
	}
	return &noted{"It is shown as a dispute, and changes no answer. If it was a lead, close it with close_lead."},
		gate.Offer(ctx, c.ID, opinions...)
}

// explanation is grounds that offer a cause, which a record of the host must show.
func (c *Call) explanation(ctx context.Context, gate *verify.Gate, reason string, records []string, host string, about ...*finding.Finding,
) (casefile.Grounds, error) {
	grounds, err := c.grounds(ctx, gate, reason, records, about...)
	isOfHost := func(id string) bool {
		r, err := gate.Record(ctx, id)
		return err == nil && (host == "" || r.Host == host)
	}
	if err == nil && (grounds.Reason == "" || !slices.ContainsFunc(grounds.Records, isOfHost)) {
		err = mistake("an explanation needs a reason, and a record of the same host that shows it")
	}
	return grounds, err
}

// grounds checks a model's prose, and the records that it cites.
func (c *Call) grounds(ctx context.Context, gate *verify.Gate, reason string, records []string, about ...*finding.Finding,
) (casefile.Grounds, error) {
	grounds := casefile.Grounds{Reason: oneLine(reason), Records: slice.With([]string(nil), listed(records)...)}
	for _, id := range grounds.Records {
		if !c.session.Shown(id) {
			return grounds, mistake("no tool returned record %s in this session; read it with get_record first", quoted(id))
		}
	}
	fault, err := gate.CheckGrounds(ctx, &grounds, about...)
	if fault != "" {
		err = mistake("it was not stored: %s", fault)
	}
	return grounds, err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// findingIDs spells each id once, as the case does. What is no id stays as it is.
func findingIDs(texts []string) (ids []string) {
	for _, text := range listed(texts) {
		if id, isOne := findingID(text); isOne {
			text = id
		}
		ids = slice.With(ids, text)
	}
	return ids
}
