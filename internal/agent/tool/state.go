package tool

import (
	"sync"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident/graph"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// state is what follows from a case until something more is stored in it. Calls share it, and must not change it.
type state struct {
	changed  int64
	index    kept[findingIndex]
	contents kept[report.Contents]
	graph    kept[graph.Graph]
}

// kept is a value that is made when it is first needed. A failure is not kept.
type kept[T any] struct {
	mu    sync.Mutex
	value *T
}

func (k *kept[T]) get(build func() (*T, error)) (*T, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.value == nil {
		value, err := build()
		if err != nil {
			return nil, err
		}
		k.value = value
	}
	return k.value, nil
}

type findingIndex struct {
	findings []*finding.Finding
	// citing gives, for a record's id, the most severe standing finding that cites it.
	citing map[string]*finding.Finding
}

// findingIndex is cheaper than contents, and has no attributions.
func (c *Call) findingIndex() (*findingIndex, error) {
	return c.state.index.get(func() (*findingIndex, error) {
		findings, err := verify.Findings(c.Case, c.Snapshot)
		d := &findingIndex{findings, map[string]*finding.Finding{}}
		for _, f := range findings {
			for _, r := range f.Records {
				if other := d.citing[r.ID()]; f.Stands() && (other == nil || severityRank(f) > severityRank(other)) {
					d.citing[r.ID()] = f
				}
			}
		}
		return d, err
	})
}

// contents is the report: the findings with their attributions, the incidents and the answers.
func (c *Call) contents() (*report.Contents, error) {
	return c.state.contents.get(func() (*report.Contents, error) { return report.Gather(c.Case, "") })
}

func (c *Call) evidenceGraph() (*graph.Graph, error) {
	return c.state.graph.get(func() (*graph.Graph, error) { return graph.Build(c.Case) })
}
