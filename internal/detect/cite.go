package detect

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

const (
	// MaxCitedRecords is how far a finding's citations are filled up with matches that add nothing new.
	MaxCitedRecords = 20
	// MaxUnlike is the most unlike matches that one finding holds. Further ones start another.
	MaxUnlike = 80
	// A host's findings share this many samples, so that a server which thousands of addresses try stays quick to judge.
	samplesOfHost = 2000
)

// point is what a finding must cite a match for. Matches that make the same point can stand for each other.
type point struct {
	text   uint64
	source string
}

// pointOf is false for an informational match, which is only context.
func (c *cluster) pointOf(hit *Hit) (point, bool) {
	switch {
	case c.rank() < severity.Rank("low"):
		return point{}, false
	case hit.gist.Refused:
		return point{source: hit.gist.Source}, true // one source's attempts are one action, whatever it tried
	case c.rank() < severity.Rank("medium"):
		return point{text: hit.gist.Likeness}, true
	}
	return point{text: hit.gist.Signature}, true
}

// unlike gives the most telling match for each of a cluster's points.
func (c *cluster) unlike() (hits []*Hit) {
	made := map[point]bool{}
	for _, hit := range c.mostDirectFirst() {
		if p, counts := c.pointOf(hit); counts && !made[p] {
			made[p], hits = true, append(hits, hit)
		}
	}
	return hits
}

// mostDirectFirst leaves an episode in order of time.
func (c *cluster) mostDirectFirst() []*Hit {
	if c.rule.IsCorrelation() {
		return c.hits
	}
	return slices.SortedStableFunc(slices.Values(c.hits), moreDirect)
}

// portions parts a cluster so that each finding can cite all of its unlike matches.
func (c *cluster) portions() []*cluster {
	unlike := c.unlike()
	if len(unlike) <= MaxUnlike {
		return []*cluster{c}
	}
	var portions []*cluster
	byPoint := map[point]*cluster{}
	for some := range slices.Chunk(unlike, MaxUnlike) {
		portion := &cluster{rule: c.rule, host: c.host, group: c.group, routine: c.routine}
		portions = append(portions, portion)
		for _, hit := range some {
			p, _ := c.pointOf(hit)
			byPoint[p] = portion
		}
	}
	for _, hit := range c.hits {
		p, _ := c.pointOf(hit)
		byPoint[p].hits = append(byPoint[p].hits, hit)
	}
	return portions
}

// choose picks the records to cite: the main one, every unlike one, and then samples by turns from each cluster.
// actions is the number of them on the host.
func (a *action) choose(actions int) []*Hit {
	lead := a.clusters[0]
	chosen, limit := []*Hit{lead.mostDirectFirst()[0]}, min(MaxCitedRecords, max(2, samplesOfHost/actions))
	// Once a guess has worked, it matters who else was tried.
	if lead.rule.IsCorrelation() && slices.ContainsFunc(lead.hits, func(hit *Hit) bool { return !hit.gist.Refused }) {
		limit = MaxUnlike
	}
	queues := make([][]*Hit, len(a.clusters))
	for i, c := range a.clusters {
		chosen, queues[i] = slice.With(chosen, c.unlike()...), c.samples()
	}
	for turn := range limit {
		for _, queue := range queues {
			if turn < len(queue) && len(chosen) < limit {
				chosen = slice.With(chosen, queue[turn])
			}
		}
	}
	slices.SortStableFunc(chosen[1:], func(a, b *Hit) int { return a.Time.Compare(b.Time) })
	return chosen
}

// samples orders the matches that are worth citing: the last, those that differ at all, those that follow a pause, and two repeats.
func (c *cluster) samples() []*Hit {
	var unlike, fresh, resumed, repeats []*Hit
	likenesses, signatures := map[uint64]bool{}, map[uint64]bool{}
	for i, hit := range c.hits {
		switch {
		case !likenesses[hit.gist.Likeness]:
			unlike = append(unlike, hit)
		case !signatures[hit.gist.Signature]:
			fresh = append(fresh, hit)
		case hit.Time.Sub(c.hits[i-1].Time) > longPause:
			resumed = append(resumed, hit)
		case len(repeats) < 2:
			repeats = append(repeats, hit)
		}
		likenesses[hit.gist.Likeness], signatures[hit.gist.Signature] = true, true
	}
	return slices.Concat(c.hits[len(c.hits)-1:], unlike, fresh, resumed, repeats)
}

// uncited tells of the matches that are like none of the chosen, or gives nil.
func (a *action) uncited(chosen []*Hit) (rest *finding.Uncited) {
	shown := map[uint64]bool{}
	for _, hit := range chosen {
		shown[hit.gist.Likeness] = true
	}
	for _, c := range a.clusters {
		for _, hit := range c.hits {
			if shown[hit.gist.Likeness] {
				continue
			}
			if rest == nil {
				rest = &finding.Uncited{Source: hit.gist.Source}
			} else if rest.Source != hit.gist.Source {
				rest.Source = ""
			}
			shown[hit.gist.Likeness] = true
			rest.Count++
		}
	}
	return rest
}
