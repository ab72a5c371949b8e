package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Chain leads from a finding to the sealed bytes.
type Chain struct {
	Finding string         `json:"finding"`
	Status  finding.Status `json:"status"`
	// Complete means that there is a chain and that it has no gap.
	Complete bool     `json:"complete"`
	Links    []Link   `json:"links"`
	Premises []string `json:"premises,omitempty"`
	Gaps     []string `json:"gaps"`
}

// Link is one claim's way to one file. A query has no one record.
type Link struct {
	Claim   int             `json:"claim"`
	Verdict finding.Verdict `json:"verdict"`
	Record  string          `json:"record,omitempty"`
	Offset  int64           `json:"offset,omitempty"`
	Length  int64           `json:"length,omitempty"`
	Parser  string          `json:"parser"`
	Path    string          `json:"path"`
	SHA256  string          `json:"sha256"`
	Layers  []string        `json:"layers,omitempty"`
	// SealedFile is the file on the examiner's disk. SealedAt and ParsedAt are lines of the ledger.
	SealedFile string `json:"sealed_file"`
	SealedAt   int64  `json:"sealed_at"`
	ParsedAt   int64  `json:"parsed_at"`
}

func (g *Graph) finding(id string) (*finding.Finding, error) {
	if i := slices.IndexFunc(g.findings, func(f *finding.Finding) bool { return strings.EqualFold(f.ID, id) }); i >= 0 {
		return g.findings[i], nil
	}
	return nil, fmt.Errorf("the case has no finding %q; ids look like F-001", id)
}

// EvidenceChain follows each claim of a finding to its record, parser, file and seal, and names what is missing on the way.
func (g *Graph) EvidenceChain(findingID string) (*Chain, error) {
	f, err := g.finding(findingID)
	if err != nil {
		return nil, err
	}
	return g.chainOf(f), nil
}

func (g *Graph) chainOf(f *finding.Finding) *Chain {
	chain := &Chain{Finding: f.ID, Status: f.Status, Links: []Link{}, Premises: f.Premises, Gaps: []string{}}
	for i, c := range f.Claims {
		link := Link{Claim: i + 1, Verdict: c.Verdict}
		if r := f.Cited(c.Record); r != nil {
			link.Record, link.Offset, link.Length, link.Layers = r.ID(), r.Offset, r.Length, slices.Concat(r.Source.Layers, r.Layers)
			g.extend(chain, link, r.Source.ID)
		} else if len(c.Sources) == 0 {
			chain.gap("claim %d cites nothing that is in the evidence", i+1)
			continue
		}
		for _, id := range c.Sources {
			g.extend(chain, link, id)
		}
		if c.Verdict != finding.Supported {
			chain.gap("claim %d is %s by what it cites", i+1, c.Verdict)
		}
	}
	for _, id := range f.Premises {
		if premise, err := g.finding(id); err != nil || !premise.Stands() {
			chain.gap("its premise %s does not stand", id)
		}
	}
	if len(chain.Links) == 0 {
		chain.gap("the finding cites no evidence, so it has no chain")
	}
	chain.Complete = len(chain.Gaps) == 0
	return chain
}

func (c *Chain) gap(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Gaps, text) {
		c.Gaps = append(c.Gaps, text)
	}
}

func (g *Graph) extend(chain *Chain, link Link, sourceID string) {
	s := g.sources[sourceID]
	if s == nil {
		chain.gap("claim %d rests on source %s, which the case does not list", link.Claim, sourceID)
		return
	}
	link.Parser, link.Path, link.SHA256 = fmt.Sprintf("%s version %d", s.Artifact, s.Version), s.Place(), s.SHA256
	link.SealedFile, link.ParsedAt = s.Root+"/"+s.Address[0], g.parses[s.ID].Seq
	link.SealedAt = g.seals[link.SealedFile]
	if link.SealedAt == 0 {
		chain.gap("the ledger has no seal for %s", link.SealedFile)
	}
	if link.Record == "" && s.Status != source.Parsed {
		chain.gap("claim %d counts over %s, which could not be read in full", link.Claim, s.Place())
	}
	chain.Links = append(chain.Links, link)
}

// Corroboration says which independent mechanisms speak to a finding.
type Corroboration struct {
	Finding       string         `json:"finding"`
	Status        finding.Status `json:"status"`
	Corroboration string         `json:"corroboration"`
	// Mechanisms lists those of the cited records. Corroborators lists the others that bear on any claim.
	Mechanisms    []string       `json:"mechanisms"`
	Corroborators []Corroborator `json:"witnesses"`
}

// Corroborator is a record that bears on one claim.
type Corroborator struct {
	Claim int `json:"claim"`
	finding.Corroborator
}

// CorroborationMap covers one finding, or all of them if findingID is empty.
func (g *Graph) CorroborationMap(findingID string) ([]Corroboration, error) {
	findings := g.findings
	if findingID != "" {
		f, err := g.finding(findingID)
		if err != nil {
			return nil, err
		}
		findings = []*finding.Finding{f}
	}
	all := []Corroboration{}
	for _, f := range findings {
		entry := Corroboration{f.ID, f.Status, f.Corroboration, []string{}, []Corroborator{}}
		for _, r := range f.Records {
			if mechanism := artifact.Mechanism(r); mechanism != "" && !slices.Contains(entry.Mechanisms, mechanism) {
				entry.Mechanisms = append(entry.Mechanisms, mechanism)
			}
		}
		for i, c := range f.Claims {
			for _, w := range c.Corroborators {
				entry.Corroborators = append(entry.Corroborators, Corroborator{i + 1, w})
			}
		}
		all = append(all, entry)
	}
	return all, nil
}
