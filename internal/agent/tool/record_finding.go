package tool

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/incident"
)

type findingInput struct {
	Title      string       `json:"title" jsonschema:"What happened, in a few words"`
	Summary    string       `json:"summary,omitempty" jsonschema:"Your reading. Name only cited paths, hashes, addresses, accounts and times"`
	Severity   string       `json:"severity,omitempty" enum:"informational low medium high critical"`
	Techniques []string     `json:"techniques,omitempty" jsonschema:"ATT&CK ids, such as T1053.005"`
	Claims     []claimInput `json:"claims" jsonschema:"The facts, main one first"`
	Premises   []string     `json:"premises,omitempty" jsonschema:"Findings that this one rests on"`
	Replaces   string       `json:"replaces,omitempty" jsonschema:"A finding of yours that this one corrects"`
}

type claimInput struct {
	Says artifact.Verb `json:"says"`

	Record  string                   `json:"record,omitempty" jsonschema:"An id that a tool returned to you"`
	Subject string                   `json:"subject,omitempty" jsonschema:"The program, file, account or address, as in get_record's proves"`
	Fields  map[string]finding.Quote `json:"fields,omitempty" jsonschema:"Field names with values, or their whole words, as in the record"`
	Time    string                   `json:"time,omitempty"`
	Host    string                   `json:"host,omitempty"`
	Count   *int64                   `json:"count,omitempty" jsonschema:"For counted"`
	Query   *finding.Query           `json:"query,omitempty" jsonschema:"For counted and absent"`

	From     string        `json:"from,omitempty" jsonschema:"The cause's record; record is the effect's"`
	Relation link.Relation `json:"relation,omitempty"`
	Via      string        `json:"via,omitempty" jsonschema:"A record that shows whose an address was"`
}

type judged struct {
	ID          string            `json:"id"`
	Accepted    bool              `json:"accepted" jsonschema:"Every claim was re-read from the evidence"`
	Status      finding.Status    `json:"status"`
	Outcome     string            `json:"outcome"`
	Headline    string            `json:"headline" voice:"own"`
	Attribution string            `json:"attribution,omitempty" voice:"own" jsonschema:"Whether links join it to an incident"`
	Verdicts    []finding.Verdict `json:"verdicts" jsonschema:"One for each claim"`
	Reasons     []string          `json:"reasons" voice:"own" jsonschema:"Why it has this status, and what to fix"`
	Note        string            `json:"note,omitempty" voice:"own"`
	Next        string            `json:"next" voice:"own"`
}

var _ = register(Tool{
	Name: "record_finding", Adds: true,
	Description: "Submit a finding. Code re-reads each claim from the sealed evidence and returns verdicts and what to fix. " +
		`"recorded" needs record and fields; counted and absent need query; linked needs from, relation and record; ` +
		`the other verbs need record and subject. ` +
		`Example claim: {"says":"executed","subject":"C:\\Temp\\a.exe","record":"ID","fields":{"FIELD":"a.exe -x"}}`,
}, recordFinding)

func recordFinding(ctx context.Context, c *Call, in findingInput) (*judged, error) {
	in.Techniques, in.Premises = listed(in.Techniques), listed(in.Premises)
	if id, isOne := findingID(in.Replaces); isOne {
		in.Replaces = id
	}
	submission, _, err := finding.Parse(bytes.NewReader(marshal(in)))
	if err != nil {
		return nil, mistake("the finding was not recorded: %v", err)
	}
	f := &finding.Finding{Author: c.Options.Author, Submission: submission}
	for _, claim := range f.Claims {
		for _, id := range []string{claim.Record, claim.From, claim.Via} {
			if id != "" && !c.session.Shown(id) {
				f.Unseen = slice.With(f.Unseen, id)
			}
		}
	}
	if c.Options.Admit != nil {
		if err := c.Options.Admit(f); err != nil {
			return nil, mistake("the finding was not recorded: %v", err)
		}
	}
	if err := c.checkReplacement(ctx, f); err != nil {
		return nil, err
	}
	if err := incident.Submit(ctx, c.Case, c.Options.Places, c.ID, f); err != nil {
		return nil, err
	}
	return c.verdictOn(f), nil
}

func (c *Call) verdictOn(f *finding.Finding) *judged {
	out := &judged{
		ID: f.ID, Accepted: f.Status.Proved(), Status: f.Status, Outcome: f.Outcome, Headline: shorten(f.Headline, c.width()),
		Verdicts: []finding.Verdict{}, Reasons: []string{}, Next: "Go on to the next lead.",
	}
	if f.To == finding.ToIncident {
		out.Attribution = "Links join all its records to incident " + f.Incident + ", so it feeds the answers."
	} else if out.Accepted {
		out.Attribution = "Not all its records are linked to an incident, so it is a lead. An examiner's approval makes it an anchor."
	}
	if !out.Accepted {
		out.Next = fmt.Sprintf(`Fix what the reasons say and submit it again with "replaces":%q, `+
			`or drop it if the evidence does not bear it out.`, f.ID)
	} else if c.Options.Critic != "" {
		out.Next = fmt.Sprintf("The facts hold, but the gate cannot check your interpretation. "+
			"Have the %s subagent review %s before you rely on it.", c.Options.Critic, f.ID)
	}
	for _, claim := range f.Claims[:min(len(f.Claims), c.room()/80)] {
		out.Verdicts = append(out.Verdicts, claim.Verdict)
	}
	out.Note = "More verdicts or reasons are in get_finding"
	for _, reason := range f.Reasons {
		reason = strings.NewReplacer("`daubert search`", "search", "`daubert artifacts`", "list_artifacts").Replace(reason)
		out.Reasons = append(out.Reasons, shorten(reason, c.room()/3))
		if !c.fits(out) && len(out.Reasons) > 1 {
			out.Reasons = out.Reasons[:len(out.Reasons)-1]
			break
		}
	}
	if len(out.Reasons) == len(f.Reasons) && len(out.Verdicts) == len(f.Claims) {
		out.Note = ""
	}
	return out
}
