package tool

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
)

type listFindingsInput struct {
	Text        string `json:"text,omitempty" jsonschema:"Text in the title, headline, techniques or author"`
	Host        string `json:"host,omitempty"`
	Status      string `json:"status,omitempty" enum:"confirmed inferred hypothesis eliminated"`
	Attribution string `json:"attribution,omitempty" enum:"incident unlinked explained"`
	MinSeverity string `json:"min_severity,omitempty" enum:"informational low medium high critical"`
	Paging
}

type findingBrief struct {
	ID          string         `json:"id"`
	Status      finding.Status `json:"status"`
	Severity    string         `json:"severity"`
	Outcome     string         `json:"outcome"`
	Attribution string         `json:"attribution,omitempty" jsonschema:"incident, unlinked or explained"`
	Incident    string         `json:"incident,omitempty"`
	Time        string         `json:"time,omitempty"`
	Host        string         `json:"host,omitempty"`
	Author      string         `json:"author"`
	Title       string         `json:"title" jsonschema:"The author's interpretation"`
	Headline    string         `json:"headline" voice:"own" jsonschema:"Written by code from the main claim"`
	Record      ID             `json:"record,omitempty" jsonschema:"The main claim's record"`
	ReplacedBy  string         `json:"replaced_by,omitempty"`
}

var _ = register(Tool{
	Name:        "list_findings",
	Description: "List the findings so far, most severe first, refused ones last. Read it so as not to repeat one.",
}, listFindings)

func severityRankOf(level string) int     { return severity.Rank(level) }
func severityRank(f *finding.Finding) int { return severityRankOf(f.Severity) }

func (c *Call) findings() ([]*finding.Finding, error) {
	d, err := c.findingIndex()
	if err != nil {
		return nil, err
	}
	return d.findings, nil
}

func listFindings(_ context.Context, c *Call, in listFindingsInput) (*Page[findingBrief], error) {
	host, err := c.hostName(in.Host)
	if err != nil {
		return nil, err
	}
	contents, err := c.contents()
	if err != nil {
		return nil, err
	}
	matches := holding(strings.ToLower(strings.TrimSpace(in.Text)))
	all := slice.Filter(contents.Findings, func(f *finding.Finding) bool {
		return (host == "" || f.Host == host) && (in.Status == "" || string(f.Status) == in.Status) &&
			(in.Attribution == "" || f.To == in.Attribution) && severityRank(f) >= severityRankOf(in.MinSeverity) &&
			slices.ContainsFunc(append([]string{f.Title, f.Headline, f.Author}, f.Techniques...), matches)
	})
	rank := func(f *finding.Finding) int {
		if f.Stands() {
			return severityRank(f)
		}
		return -1
	}
	slices.SortStableFunc(all, func(a, b *finding.Finding) int { return rank(b) - rank(a) })
	page := &Page[findingBrief]{}
	page.fill(c, page, in.Paging, len(all), func(i int) findingBrief { return c.briefFinding(all[i]) })
	return page, nil
}

func (c *Call) briefFinding(f *finding.Finding) findingBrief {
	brief := findingBrief{
		ID: f.ID, Status: f.Status, Severity: f.Severity, Outcome: f.Outcome, Time: toSecond(f.Time), Author: shorten(f.Author, 60),
		Title: excerpt(f.Title, 100), Headline: shorten(f.Headline, c.width()), ReplacedBy: f.ReplacedBy,
		Attribution: f.To, Incident: f.Incident,
	}
	if len(c.Coverage.Hosts) > 1 {
		brief.Host = f.Host
	}
	if len(f.Claims) > 0 {
		brief.Record = citable(f, f.Claims[0].Record)
	}
	return brief
}

// citable is empty for a record that does not exist or that its author never read, so that citing an id does not make it shown.
func citable(f *finding.Finding, id string) ID {
	if f.Cited(id) == nil || slices.Contains(f.Unseen, id) {
		return ""
	}
	return ID(id)
}

// findingID accepts "f-7" and "7" for F-007.
func findingID(text string) (id string, isOne bool) {
	n, err := strconv.ParseUint(strings.TrimLeft(strings.TrimSpace(text), "Ff-"), 10, 31)
	return fmt.Sprintf("F-%03d", n), err == nil
}

func (c *Call) finding(text string) (*finding.Finding, error) {
	id, _ := findingID(text)
	findings, err := c.findings()
	f := slice.Find(findings, func(f *finding.Finding) bool { return f.ID == id })
	if f == nil && err == nil {
		return nil, mistake("there is no finding %s; list_findings gives their ids, such as F-001", quoted(text))
	}
	return f, err
}

type getFindingInput struct {
	ID     string `json:"id" jsonschema:"Such as F-001"`
	Offset int    `json:"offset,omitempty" jsonschema:"The last page's next_offset"`
}

type wholeFinding struct {
	Finding findingBrief `json:"finding"`
	Page[findingPart]
}

type findingPart struct {
	Part     string          `json:"part" jsonschema:"claim, witness, lead, reason, summary, techniques, attribution, link, cause, dispute, benign_cause or next_step"` //nolint:lll // a tag cannot be broken
	Record   ID              `json:"record,omitempty"`
	Verdict  finding.Verdict `json:"verdict,omitempty"`
	Text     string          `json:"text" voice:"own"`
	Relation link.Relation   `json:"relation,omitempty"`
	From     ID              `json:"from,omitempty"`
	Via      ID              `json:"via,omitempty"`

	recordKind string
}

var _ = register(Tool{
	Name: "get_finding",
	Description: "One finding in full: its claims and verdicts, corroborating records, links or cause, disputes, related records, " +
		"and benign causes to rule out.",
}, getFinding)

func (p findingPart) kind() string { return p.recordKind }

func getFinding(_ context.Context, c *Call, in getFindingInput) (*wholeFinding, error) {
	f, err := c.finding(in.ID)
	if err != nil {
		return nil, err
	}
	contents, err := c.contents()
	if err != nil {
		return nil, err
	}
	f = slice.Find(contents.Findings, func(other *finding.Finding) bool { return other.ID == f.ID })
	var parts []findingPart
	add := func(part findingPart) {
		if r := f.Cited(string(part.Record)); r != nil {
			part.recordKind = r.Kind
		}
		// A long text goes on in the next part.
		for rest := part.Text; rest != ""; rest = rest[len(part.Text):] {
			part.Text = prefixWithin(rest, c.room()/4)
			parts = append(parts, part)
		}
	}
	add(findingPart{Part: "summary", Text: summaryOf(f)})
	add(findingPart{Part: "techniques", Text: strings.Join(f.Techniques, ", ")})
	for _, reason := range f.Reasons {
		add(findingPart{Part: "reason", Text: reason})
	}
	for _, claim := range f.Claims {
		add(findingPart{Part: "claim", Record: citable(f, claim.Record), Verdict: claim.Verdict, Text: claim.Statement})
		for _, w := range claim.Corroborators {
			add(findingPart{Part: "witness", Record: ID(w.Record), Text: testimony(w)})
		}
	}
	add(findingPart{Part: "attribution", Text: excerpt(f.Why(), c.room())})
	for _, l := range f.Chain {
		add(findingPart{Part: "link", Record: ID(l.Record), Relation: l.Relation, From: ID(l.From), Via: ID(l.Via), Text: l.Statement})
	}
	if f.Cause != nil {
		for _, id := range f.Cause.Records {
			add(findingPart{Part: "cause", Record: ID(id), Text: f.Cause.Kind})
		}
	}
	for _, o := range contents.Models.Dissent(f.ID) {
		add(findingPart{Part: "dispute", Record: firstRecord(o.Records), Text: excerpt(o.Sentence(), c.room())})
	}
	for _, lead := range f.Leads {
		add(findingPart{Part: "lead", Record: ID(lead.Record), Text: lead.Relation + ": " + excerpt(lead.Gist, c.room())})
	}
	for _, rule := range f.Rules {
		add(findingPart{Part: "benign_cause", Text: strings.Join(rule.FalsePositives, "; ")})
		add(findingPart{Part: "next_step", Text: rule.NextStep})
	}
	out := &wholeFinding{Finding: c.briefFinding(f)}
	out.fill(c, out, Paging{Limit: len(parts), Offset: in.Offset}, len(parts), func(i int) findingPart { return parts[i] })
	return out, nil
}

// summaryOf marks a submitter's words, which may repeat planted text. A rule's are our own.
func summaryOf(f *finding.Finding) string {
	if len(f.Rules) > 0 {
		return f.Summary
	}
	return marked(f.Summary)
}

func testimony(w finding.Corroborator) string {
	if w.Agrees {
		return w.Mechanism + " agrees: " + w.Note
	}
	return w.Mechanism + " conflicts: " + w.Note
}
