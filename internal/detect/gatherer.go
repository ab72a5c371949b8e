package detect

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// Gatherer makes findings of hits, one host at a time, so that memory does not grow with the number of hosts.
type Gatherer struct {
	engine *sigma.Engine
	// spanning holds the episodes of correlations across hosts, by the host of their first record.
	spanning map[string][]sigma.Episode[*Hit]
}

// NewGatherer makes a Gatherer. It asks for the hits of every host only if some rule correlates across hosts.
func NewGatherer(engine *sigma.Engine, hosts []string, hitsOf func(host string) ([]*Hit, error)) (*Gatherer, error) {
	g, feeding := &Gatherer{engine, map[string][]sigma.Episode[*Hit]{}}, engine.Spanning()
	if len(feeding) == 0 {
		return g, nil
	}
	var all []*Hit
	for _, host := range hosts {
		hits, err := hitsOf(host)
		if err != nil {
			return nil, err
		}
		all = append(all, slice.Filter(hits, func(hit *Hit) bool {
			return slices.ContainsFunc(hit.Matches, func(m sigma.Match) bool { return feeding[m.Rule] })
		})...)
	}
	correlator := sigma.NewCorrelator[*Hit](engine)
	for _, hit := range distinct(all) {
		for _, m := range hit.Matches {
			correlator.Add(m, hit.Host, hit.Time, hit)
		}
	}
	for _, e := range correlator.Episodes() {
		if host := e.Members[0].Host; !e.Rule.Builtin {
			g.spanning[host] = append(g.spanning[host], e)
		}
	}
	return g, nil
}

// Spans reports whether a host's findings depend on the records of others.
func (g *Gatherer) Spans(host string) bool { return len(g.spanning[host]) > 0 }

// withSpanning replaces what other packs' correlations found on one host with what they found on all.
func (g *Gatherer) withSpanning(episodes []sigma.Episode[*Hit], hits []*Hit) []sigma.Episode[*Hit] {
	episodes = slices.DeleteFunc(episodes, func(e sigma.Episode[*Hit]) bool { return !e.Rule.Builtin })
	if len(hits) == 0 || !g.Spans(hits[0].Host) {
		return episodes
	}
	// Joining knows a record by its Hit, and the episodes were found on another reading of them.
	own := make(map[uint64]*Hit, len(hits))
	for _, hit := range hits {
		own[hit.Identity] = hit
	}
	for _, e := range g.spanning[hits[0].Host] {
		for i, member := range e.Members {
			if hit := own[member.Identity]; hit != nil {
				e.Members[i] = hit
			}
		}
		episodes = append(episodes, e)
	}
	return episodes
}

// distinct drops the copies of each event, keeping a live one of our own reading where there is one.
func distinct(all []*Hit) (hits []*Hit) {
	seen := make(firstSources, len(all))
	for _, turn := range [][2]bool{{false, false}, {true, false}, {false, true}, {true, true}} {
		for _, hit := range all {
			if turn == [2]bool{hit.Recovered, hit.SecondHand} && !seen.isCopy(hit) {
				hits = append(hits, hit)
			}
		}
	}
	hits = artifact.WithoutUnnumberedCopies(hits, func(h *Hit) (artifact.Occasion, string) { return h.Occasion, h.Source.ID })
	slices.SortStableFunc(hits, func(a, b *Hit) int { return a.Time.Compare(b.Time) })
	return hits
}
