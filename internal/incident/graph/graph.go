// Package graph is the evidence graph: findings, the records that they cite, and where those came from.
// It is derived from the case each time and never stored, so it cannot disagree with the ledger.
package graph

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// The types of node. A node's id is its type, a colon and its key.
const (
	Finding       = "finding"
	TimelineEvent = "timeline_event"
	Evidence      = "evidence"
	ToolExecution = "tool_execution"
	IOC           = "ioc"
	Host          = "host"
	Account       = "account"
)

// The types of edge, each with the nodes that it joins.
const (
	Cites         = "cites"          // finding to event, or to the evidence that a query was run over
	ProducedBy    = "produced_by"    // event to the parser's run
	OutputOf      = "output_of"      // stored output to the command that wrote it
	ExtractedFrom = "extracted_from" // event to evidence, and indicator to event
	ObservedOn    = "observed_on"    // event or evidence to host
	Affects       = "affects"        // finding to host or account
	Supports      = "supports"       // premise to finding
	Corroborates  = "corroborates"   // a corroborating record's event to finding
)

// Node is one thing in the case.
type Node struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	// Key is what other commands know it by: F-001, a record's id, a host's name.
	Key        string            `json:"key"`
	Label      string            `json:"label"`
	Time       time.Time         `json:"time,omitzero"`
	Attributes map[string]string `json:"attributes,omitempty"`
}

// Edge joins two nodes by their ids.
type Edge struct {
	From string `json:"from"`
	Type string `json:"type"`
	To   string `json:"to"`
}

// Part is some of a graph.
type Part struct {
	Nodes []*Node `json:"nodes"`
	Edges []Edge  `json:"edges"`
}

// Graph is the whole of it, as the case stood at one moment.
type Graph struct {
	Part
	snapshot casefile.Snapshot
	coverage *casefile.Coverage
	findings []*finding.Finding

	nodes    map[string]*Node
	places   map[string]int // in Nodes, by id
	touching map[string][]Edge
	leaving  map[string][]Edge
	joined   map[Edge]bool
	sources  map[string]*casefile.Source
	parses   map[string]ledger.Entry // by source
	seals    map[string]int64        // the ledger's line, by root and path
}

// Build derives the graph from a case as it is now.
func Build(c *casefile.Case) (*Graph, error) {
	gate, err := verify.NewGate(c, nil)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	findings, err := gate.Findings()
	if err != nil {
		return nil, err
	}
	return Of(c, gate, findings)
}

// Of is Build for a caller that has a gate, and has read the case's findings already.
func Of(c *casefile.Case, gate *verify.Gate, findings []*finding.Finding) (*Graph, error) {
	g := &Graph{
		snapshot: gate.Snapshot(), coverage: gate.Coverage(), findings: findings,
		Part: Part{[]*Node{}, []Edge{}}, nodes: map[string]*Node{}, places: map[string]int{},
		touching: map[string][]Edge{}, leaving: map[string][]Edge{}, joined: map[Edge]bool{},
		sources: map[string]*casefile.Source{}, parses: map[string]ledger.Entry{}, seals: map[string]int64{},
	}
	if _, err := c.ReadLedger(g.noteEntry); err != nil {
		return nil, err
	}
	for _, host := range g.coverage.Hosts {
		g.add(Host, host.Name, host.Name)
	}
	for _, s := range g.coverage.Citable() {
		g.sources[s.ID] = s
	}
	for _, f := range g.findings {
		g.addFinding(f)
	}
	return g, nil
}

func (g *Graph) noteEntry(e ledger.Entry) error {
	switch {
	case (e.Type == casefile.TypeParsed || e.Type == casefile.TypeOpened) && e.Stored != nil:
		g.parses[e.Stored.Key] = e
	case e.Type == casefile.TypeSealed && e.Stored != nil:
		g.seals[e.Stored.Key] = e.Seq
	}
	return nil
}

// Node gives the node with this id, or nil.
func (g *Graph) Node(id string) *Node { return g.nodes[id] }

func (g *Graph) add(sort, key, label string) *Node {
	id := sort + ":" + key
	if g.nodes[id] == nil {
		g.nodes[id] = &Node{ID: id, Type: sort, Key: key, Label: label}
		g.places[id] = len(g.Nodes)
		g.Nodes = append(g.Nodes, g.nodes[id])
	}
	return g.nodes[id]
}

func (g *Graph) join(from *Node, sort string, to *Node) {
	if from == nil || to == nil {
		return
	}
	if edge := (Edge{from.ID, sort, to.ID}); !g.joined[edge] {
		g.joined[edge] = true
		g.Edges, g.leaving[from.ID] = append(g.Edges, edge), append(g.leaving[from.ID], edge)
		g.touching[from.ID], g.touching[to.ID] = append(g.touching[from.ID], edge), append(g.touching[to.ID], edge)
	}
}

func (g *Graph) addFinding(f *finding.Finding) {
	n := g.add(Finding, f.ID, f.Headline)
	n.Time = f.Time
	n.Attributes = map[string]string{"status": string(f.Status), "severity": f.Severity, "outcome": f.Outcome, "author": f.Author}
	for _, r := range f.Records {
		g.join(n, Cites, g.addEvent(r))
	}
	for _, c := range f.Claims {
		for _, id := range c.Sources {
			g.join(n, Cites, g.addEvidence(id))
		}
		for _, w := range c.Corroborators {
			if r := f.Cited(w.Record); r != nil && w.Agrees {
				g.join(g.addEvent(r), Corroborates, n)
			}
		}
	}
	for _, id := range f.Premises {
		g.join(g.nodes[Finding+":"+id], Supports, n)
	}
	if !f.Stands() {
		return // what is not proved affects nothing and yields no indicator
	}
	g.join(n, Affects, g.nodes[Host+":"+f.Host])
	for _, name := range f.Accounts {
		g.join(n, Affects, g.add(Account, strings.ToLower(name), name))
	}
	for _, i := range f.Indicators {
		ioc := g.add(IOC, strings.ToLower(i.Value), i.Value)
		ioc.Attributes = map[string]string{"type": string(i.Type)}
		g.join(ioc, ExtractedFrom, g.nodes[TimelineEvent+":"+i.Record])
	}
}

func (g *Graph) addEvent(r *record.Record) *Node {
	if n := g.nodes[TimelineEvent+":"+r.ID()]; n != nil {
		return n
	}
	n := g.add(TimelineEvent, r.ID(), artifact.Gist(r))
	n.Attributes = map[string]string{"kind": r.Kind, "mechanism": artifact.Mechanism(r)}
	if record.Plausible(r.Time) {
		n.Time = r.Time
	}
	g.join(n, ObservedOn, g.nodes[Host+":"+r.Host])
	g.join(n, ExtractedFrom, g.addEvidence(r.Source.ID))
	if parse, ledgered := g.parses[r.Source.ID]; ledgered {
		g.join(n, ProducedBy, g.addExecution(r.Source.ID, "the "+g.sources[r.Source.ID].Artifact+" parser", parse))
	}
	return n
}

func (g *Graph) addExecution(key, label string, e ledger.Entry) *Node {
	n := g.add(ToolExecution, key, label)
	n.Time, n.Attributes = e.Time, map[string]string{"call": e.Call, "ledger": strconv.FormatInt(e.Seq, 10)}
	return n
}

func (g *Graph) addEvidence(id string) *Node {
	s := g.sources[id]
	if s == nil {
		return nil
	}
	n := g.add(Evidence, id, s.Place())
	n.Attributes = map[string]string{"sha256": s.SHA256, "status": string(s.Status)}
	g.join(n, ObservedOn, g.nodes[Host+":"+s.Host])
	parse := g.parses[id]
	if parse.Call != "" &&
		!slices.ContainsFunc(g.coverage.Runs, func(run *casefile.Run) bool { return run.Call == parse.Call }) {
		g.join(n, OutputOf, g.addExecution(parse.Call, "command "+parse.Call, parse))
	}
	return n
}

// Around gives a finding with its records, their files, its indicators, accounts and premises, and the findings that share a record.
func (g *Graph) Around(findingID string) Part {
	centre, within := Finding+":"+findingID, map[string]bool{}
	for _, edge := range g.touching[centre] {
		near := edge.From
		if near == centre {
			near = edge.To
		}
		within[near] = true
		if g.nodes[near].Type != TimelineEvent {
			continue
		}
		for _, next := range g.touching[near] {
			within[next.From], within[next.To] = true, true
		}
	}
	within[centre] = true
	part := Part{[]*Node{}, []Edge{}}
	for _, id := range slices.SortedFunc(maps.Keys(within), func(a, b string) int { return g.places[a] - g.places[b] }) {
		if g.nodes[id] == nil {
			continue
		}
		part.Nodes = append(part.Nodes, g.nodes[id])
		for _, edge := range g.leaving[id] {
			if within[edge.To] {
				part.Edges = append(part.Edges, edge)
			}
		}
	}
	return part
}

// Summary is what rebuild_evidence_graph reports.
type Summary struct {
	Nodes map[string]int `json:"nodes"`
	Edges map[string]int `json:"edges"`
	// SHA256 is the same whenever the same case is built.
	SHA256        string `json:"sha256"`
	LedgerEntries int64  `json:"ledger_entries"`
	// Incomplete lists the findings whose evidence chain has a gap.
	Incomplete []string `json:"findings_with_gaps"`
}

// Summarise counts the graph.
func (g *Graph) Summarise() (Summary, error) {
	whole, err := json.Marshal(g.Part)
	s := Summary{map[string]int{}, map[string]int{}, ledger.Digest(whole), g.snapshot.Entries(), []string{}}
	for _, n := range g.Nodes {
		s.Nodes[n.Type]++
	}
	for _, e := range g.Edges {
		s.Edges[e.Type]++
	}
	for _, f := range g.findings {
		if !g.chainOf(f).Complete {
			s.Incomplete = append(s.Incomplete, f.ID)
		}
	}
	return s, err
}
