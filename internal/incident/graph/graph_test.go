package graph_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident/graph"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestQueriesOnTheAttackedHost(t *testing.T) {
	c, result := triagetest.Case(t, corpus.Path(t, "cases/aptsim-win10"))
	task := result.Findings[slices.IndexFunc(result.Findings, func(f *finding.Finding) bool {
		return strings.Contains(f.Headline, "/tn GameOver")
	})]
	gate := must(verify.NewGate(c, nil))
	defer gate.Close()
	uncited := &finding.Finding{Submission: finding.Submission{Title: "A hunch", Premises: []string{task.ID}}}
	half := &finding.Finding{Submission: finding.Submission{Claims: []finding.Claim{task.Claims[0], {Says: "recorded", Record: "abc:1"}}}}
	if err := gate.Submit(t.Context(), "call", uncited, half); err != nil {
		t.Fatal(err)
	}
	g := must(graph.Build(c))

	chain := must(g.EvidenceChain(strings.ToLower(task.ID)))
	if link := chain.Links[0]; !chain.Complete || link.SHA256 != task.Records[0].Source.SHA256 || link.SealedAt == 0 ||
		link.ParsedAt <= link.SealedAt {
		t.Errorf("chain: %+v", chain)
	}
	if chain := must(g.EvidenceChain(uncited.ID)); chain.Complete || len(chain.Links) > 0 || !strings.Contains(chain.Gaps[0], "no chain") {
		t.Errorf("an uncited finding's chain: %+v", chain)
	}
	if chain := must(g.EvidenceChain(half.ID)); len(chain.Links) != 1 ||
		!slices.Equal(chain.Gaps, []string{"claim 2 cites nothing that is in the evidence"}) {
		t.Errorf("a broken chain: %+v", chain)
	}
	if _, err := g.EvidenceChain("F-999"); err == nil {
		t.Error("an unknown finding has a chain")
	}

	found := must(g.CrossReference(t.Context(), "mim.exe"))
	if len(found.Findings) < 3 || !slices.ContainsFunc(found.Places, func(p *graph.Place) bool { return p.Artifact == "scheduled_task" }) {
		t.Errorf("cross-reference: %+v", found)
	}
	if found := must(g.CrossReference(t.Context(), "10.34.2")); len(found.Findings)+len(found.Places) > 0 {
		t.Errorf("a prefix of an address was found: %+v", found)
	}

	near := must(g.TemporalNeighbours(t.Context(), task.ID, time.Minute, 5))
	if len(near.Records) != 5 || near.Total <= 5 ||
		!slices.ContainsFunc(near.Records, func(r graph.Trace) bool { return r.Record == task.Claims[0].Record }) {
		t.Errorf("neighbours: %+v", near)
	}
	if entry := must(g.CorroborationMap(task.ID))[0]; entry.Corroborators[0].Mechanism != "Prefetch" || entry.Corroboration != "strong" {
		t.Errorf("corroboration: %+v", entry)
	}
	host := must(g.HostSummaries("desktop-tmku40h"))[0]
	if len(host.Findings) != len(result.Findings) || !slices.Contains(host.Techniques, "T1053.005") ||
		host.ByStatus[finding.Eliminated] != 1 {
		t.Errorf("host: %+v", host)
	}

	summary := must(g.Summarise())
	if again := must(must(graph.Build(c)).Summarise()); again.SHA256 != summary.SHA256 ||
		!slices.Equal(summary.Incomplete, []string{uncited.ID, half.ID}) {
		t.Errorf("built twice: %+v and %+v", summary, again)
	}
	if edges := slices.Sorted(maps.Keys(summary.Edges)); len(summary.Nodes) != 7 ||
		strings.Join(edges, " ") != "affects cites corroborates extracted_from observed_on produced_by supports" {
		t.Errorf("types: %+v", summary)
	}
	for _, edge := range g.Edges {
		if g.Node(edge.From) == nil || g.Node(edge.To) == nil {
			t.Errorf("%+v dangles", edge)
		}
	}
}
