// Package web is the HTML report with its explorer, and the server that shows it live. docs/reference/explorer.md describes both.
package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/daubert-dfir/daubert/internal/base/meanwhile"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/graph"
	"github.com/daubert-dfir/daubert/internal/report"
)

// Report is the JSON report: the contents, and what only the explorer needs.
type Report struct {
	*report.Contents
	Explorer *Explorer `json:"explorer"`
}

// Explorer is what the page's scripts work from.
type Explorer struct {
	// Exhibits is by record id, Ledger by entry number and Graphs by finding.
	Exhibits  map[string]*Exhibit    `json:"exhibits"`
	Ledger    map[int64]ledger.Entry `json:"ledger"`
	Activity  *Activity              `json:"activity,omitempty"`
	Processes []*Process             `json:"processes,omitempty"`
	Graphs    map[string]graph.Part  `json:"graphs,omitempty"`
}

func newExplorer() *Explorer {
	return &Explorer{Exhibits: map[string]*Exhibit{}, Ledger: map[int64]ledger.Entry{}, Graphs: map[string]graph.Part{}}
}

// These keep the page of a case with thousands of findings small enough to open.
const (
	// fullFindings is how many of the most important findings get their rules, leads and graph.
	fullFindings = 250
	// Exhibits hold their bytes until they fill bytesBudget, and their fields until they fill exhibitBudget.
	bytesBudget   = 6 << 20
	exhibitBudget = 14 << 20
	maxGraphNodes = 60
	// recordsLinked is how many of a statement's records get a link.
	recordsLinked = 3
)

// Explore re-reads the cited records from the evidence. places are where to look for it first.
// Without the evidence it makes do with the case's copies, and each of them says so.
func Explore(ctx context.Context, c *casefile.Case, contents *report.Contents, places []string) (*Report, error) {
	r, err := newReader(c, places, byImportance(contents))
	if err != nil {
		return nil, err
	}
	defer r.gate.Close()
	counting := meanwhile.Do(func() (*Activity, error) { return activityOf(ctx, r.gate.Snapshot(), r.gate.Coverage(), contents) })
	x, err := r.explore(ctx, c, contents, bytesBudget)
	activity, uncounted := counting()
	if err != nil {
		return nil, err
	}
	x.Activity = activity
	return &Report{contents, x}, uncounted
}

func (r *reader) explore(ctx context.Context, c *casefile.Case, contents *report.Contents, withBytes int) (*Explorer, error) {
	x, size := newExplorer(), 0
	var exhibits []*Exhibit
	add := func(id string) {
		if size > exhibitBudget || x.Exhibits[id] != nil {
			return
		}
		// A lead has no copy in the case, so without the evidence it is left out.
		if e, err := r.exhibit(ctx, id, size < withBytes); err == nil {
			r.file(x, id, e)
			exhibits, size = append(exhibits, e), size+e.size()
		}
	}
	for _, id := range slices.Concat(statedRecords(contents), incidentRecords(contents.Incidents), r.order, sweptRecords(contents)) {
		add(id)
	}
	family, owners, err := r.memoryFamilies(ctx, exhibits)
	if err != nil {
		return nil, err
	}
	for _, id := range family {
		add(id)
	}
	x.Processes = processTrees(exhibits, owners)
	whole, err := graph.Of(c, r.gate, contents.Findings)
	if err != nil {
		return nil, err
	}
	for _, f := range byImportance(contents)[:min(len(contents.Findings), fullFindings)] {
		if part := drawable(whole.Around(f.ID), f.ID); len(part.Edges) > 0 {
			x.Graphs[f.ID] = part
		}
	}
	return x, ctx.Err()
}

// statedRecords lists the records that the answers and the path cite, and the first leads, causes, actions and contradictions.
func statedRecords(c *report.Contents) (ids []string) {
	statements := []answers.Statement{c.Summary}
	for _, lead := range c.Leads[:min(len(c.Leads), fullFindings)] {
		statements = append(statements, lead.Statement)
	}
	for _, f := range byImportance(c)[:min(len(c.Findings), fullFindings)] {
		if f.Cause != nil {
			statements = append(statements, answers.Statement{Records: f.Cause.Records})
		}
	}
	for _, q := range c.Questions {
		statements = append(append(statements, q.Answer), q.Points...)
	}
	for _, action := range c.Remediation[:min(len(c.Remediation), fullFindings)] {
		statements = append(statements, action.Statement)
	}
	for _, conflict := range c.Contradictions[:min(len(c.Contradictions), fullFindings)] {
		statements = append(statements, conflict.Statement)
	}
	for _, s := range statements {
		ids = append(ids, s.Records[:min(len(s.Records), recordsLinked)]...)
	}
	return append(ids, hostRecords(c.Hosts)...)
}

// sweptRecords lists the records that sweeps show: every indicator's first before any one's second.
func sweptRecords(c *report.Contents) (ids []string) {
	const most = 1000
	var later []string
	for _, s := range c.Sweeps {
		for _, result := range s.Results {
			for i, shown := range result.Records {
				if i == 0 {
					ids = append(ids, shown.ID)
				} else {
					later = append(later, shown.ID)
				}
			}
		}
	}
	ids = append(ids, later...)
	return ids[:min(len(ids), most)]
}

// drawable leaves out the parsers' runs, which the record's ledger entries show, and other findings' headlines.
func drawable(part graph.Part, centre string) (kept graph.Part) {
	within, others := map[string]bool{}, 0
	for _, n := range part.Nodes {
		if n.Type == graph.Finding && n.Key != centre {
			others++
			if others > maxCitations {
				continue
			}
		}
		if n.Type == graph.Finding {
			n = &graph.Node{ID: n.ID, Type: n.Type, Key: n.Key, Label: n.Key}
		}
		if n.Type != graph.ToolExecution && (len(kept.Nodes) < maxGraphNodes || n.Key == centre) {
			kept.Nodes, within[n.ID] = append(kept.Nodes, n), true
		}
	}
	for _, e := range part.Edges {
		if within[e.From] && within[e.To] && e.Type != graph.ObservedOn {
			kept.Edges = append(kept.Edges, e)
		}
	}
	return kept
}

// byImportance puts the findings in force first and the eliminated last, each the most severe first.
func byImportance(c *report.Contents) []*finding.Finding {
	tier := func(f *finding.Finding) int {
		switch {
		case c.Assessments[f.ID].InForce(f):
			return 0
		case f.Status != finding.Eliminated:
			return 1
		}
		return 2
	}
	rank := func(f *finding.Finding) int {
		return severity.Rank(cmp.Or(c.Assessments[f.ID].Review.Severity, f.Severity))
	}
	return slices.SortedStableFunc(slices.Values(c.Findings), func(a, b *finding.Finding) int {
		return cmp.Or(tier(a)-tier(b), rank(b)-rank(a))
	})
}

// JSON writes the report in the form that Load reads.
func (r *Report) JSON(w io.Writer) error { return report.WriteJSON(w, r) }

// Load reads an exported JSON report. It proves nothing: only the case can be verified.
func Load(file io.Reader) (*Report, error) {
	var content bytes.Buffer
	// PowerShell writes UTF-16 when the report is redirected into a file.
	file = transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	contents, err := report.Load(io.TeeReader(file, &content))
	if err != nil {
		return nil, err
	}
	rest := struct{ Explorer Explorer }{*newExplorer()}
	if err := json.NewDecoder(&content).Decode(&rest); err != nil {
		return nil, fmt.Errorf("it is not a JSON report: %w", err)
	}
	return &Report{contents, &rest.Explorer}, nil
}
