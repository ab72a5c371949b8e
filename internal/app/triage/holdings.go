package triage

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// holdings is what the case has of each host, from this run and earlier ones.
type holdings struct {
	*run
	snapshot casefile.Snapshot
	scanned  casefile.Scanned
	byHost   map[string][]*casefile.Source
	byID     map[string]*casefile.Source
	inRun    map[string]bool
	bases    map[string]string                 // by root; empty if it cannot be found
	earlier  map[string][]*evidence.Collection // what the roots of earlier runs hold, once that was needed
}

func (r *run) holdings() (*holdings, error) {
	h := &holdings{
		run: r, byHost: map[string][]*casefile.Source{}, byID: map[string]*casefile.Source{},
		inRun: map[string]bool{}, bases: map[string]string{}, earlier: map[string][]*evidence.Collection{},
	}
	var err error
	if h.snapshot, err = r.c.Snapshot(); err != nil {
		return nil, err
	}
	if h.scanned, err = h.snapshot.Scanned(r.scanner); err != nil {
		return nil, err
	}
	sources, err := h.snapshot.Sources()
	for _, s := range sources {
		h.byID[s.ID] = s
		for _, host := range h.hostsOf(s) {
			h.byHost[host] = append(h.byHost[host], s)
		}
	}
	for _, s := range r.intake.inventory.Sources {
		h.inRun[s.ID] = true
	}
	return h, err
}

func (h *holdings) hostsOf(s *casefile.Source) []string {
	hosts := append([]string{s.Host}, h.scanned[s.ID]...)
	for _, span := range s.Spans {
		hosts = append(hosts, span.Host)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// touched names the hosts that this run is about: those that it was given evidence of, or all if it was given none.
func (h *holdings) touched() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.byHost)), func(host string) bool {
		return len(h.Paths) > 0 && !slices.ContainsFunc(h.byHost[host], func(s *casefile.Source) bool { return h.inRun[s.ID] })
	})
}

// sourcesOf lists the hosts' sources, once each.
func (h *holdings) sourcesOf(hosts ...string) (sources []*casefile.Source) {
	listed := map[string]bool{}
	for _, host := range hosts {
		for _, s := range h.byHost[host] {
			if !listed[s.ID] {
				listed[s.ID], sources = true, append(sources, s)
			}
		}
	}
	return sources
}

func (h *holdings) base(name string) string {
	if _, sought := h.bases[name]; !sought && h.c.Root(name) != nil {
		h.bases[name], _ = h.c.Locate(h.c.Root(name), h.places()) // its only error says that it is missing
	}
	return h.bases[name]
}

// atHand reports whether a source can be read again. The disk that an earlier run read may be unplugged.
func (h *holdings) atHand(s *casefile.Source) bool {
	if h.inRun[s.ID] {
		return true
	}
	base := h.base(s.Root)
	if base == "" {
		return false
	}
	_, err := os.Stat(filepath.Join(base, filepath.FromSlash(s.Address[0])))
	return err == nil
}

// away names the roots of a host's evidence that are not at hand.
func (h *holdings) away(host string) (roots []string) {
	for _, s := range h.byHost[host] {
		if !h.atHand(s) && !slices.Contains(roots, s.Root) {
			roots = append(roots, s.Root)
		}
	}
	return roots
}

// restsOnAway reports whether a finding has a record whose evidence is not at hand.
func (h *holdings) restsOnAway(f *finding.Finding) bool {
	return slices.ContainsFunc(slices.Concat(f.Records, f.WitnessRecords), func(r *record.Record) bool {
		s := h.byID[r.Source.ID]
		return s != nil && !h.atHand(s)
	})
}

// canJudgeAgain reports whether new evidence could bear on a finding, and all that it rests on is at hand.
func (h *holdings) canJudgeAgain(f *finding.Finding) bool {
	unparsed := func(r *record.Record) bool { return h.byID[r.Source.ID] == nil }
	return len(f.Records) > 0 && !h.restsOnAway(f) && !slices.ContainsFunc(slices.Concat(f.Records, f.WitnessRecords), unparsed) &&
		!slices.ContainsFunc(f.Claims, func(c finding.Claim) bool { return c.Query != nil })
}

// basis changes whenever a host's evidence does.
func (h *holdings) basis(host string) casefile.Judged {
	var ids []byte
	for _, s := range h.byHost[host] {
		if h.atHand(s) {
			ids = append(ids, s.ID...)
		}
	}
	return casefile.Judged{Host: host, Scanner: h.scanner, Basis: ledger.Digest(ids)}
}

// matches reads what was found in a host's sources that are at hand.
func (h *holdings) matches(host string) (hits []*detect.Hit, injections []injected, err error) {
	for _, s := range h.byHost[host] {
		for part, owner := range h.scanned[s.ID] {
			if owner != host || !h.atHand(s) {
				continue
			}
			var found matched
			if err := h.snapshot.UnpackMatches(h.scanner, s.ID, part, &found); err != nil {
				return nil, nil, err
			}
			// Rules see more of a process in memory once its rows have been joined.
			if injections = append(injections, found.Injections...); isMemory(s.Source) {
				continue
			}
			for _, saved := range found.Hits {
				hit, err := saved.Restore(h.rules.Engine, s.Source, host)
				if err != nil {
					return nil, nil, err
				}
				hits = append(hits, hit)
			}
		}
	}
	return hits, injections, nil
}

func (h *holdings) hits(host string) ([]*detect.Hit, error) {
	hits, _, err := h.matches(host)
	return hits, err
}
