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

// caseInventory is what the case has of each host, from this run and earlier ones.
type caseInventory struct {
	*run
	snapshot casefile.Snapshot
	scanned  casefile.Scanned
	byHost   map[string][]*casefile.Source
	byID     map[string]*casefile.Source
	inRun    map[string]bool
	bases    map[string]string                 // by root; empty if it cannot be found
	earlier  map[string][]*evidence.Collection // what the roots of earlier runs hold, once that was needed
}

func (r *run) caseInventory() (*caseInventory, error) {
	inv := &caseInventory{
		run: r, byHost: map[string][]*casefile.Source{}, byID: map[string]*casefile.Source{},
		inRun: map[string]bool{}, bases: map[string]string{}, earlier: map[string][]*evidence.Collection{},
	}
	var err error
	if inv.snapshot, err = r.c.Snapshot(); err != nil {
		return nil, err
	}
	if inv.scanned, err = inv.snapshot.Scanned(r.scanner); err != nil {
		return nil, err
	}
	sources, err := inv.snapshot.Sources()
	for _, s := range sources {
		inv.byID[s.ID] = s
		if s.Changed {
			continue
		}
		for _, host := range inv.hostsOf(s) {
			inv.byHost[host] = append(inv.byHost[host], s)
		}
	}
	for _, s := range r.intake.inventory.Sources {
		inv.inRun[s.ID] = true
	}
	return inv, err
}

func (inv *caseInventory) hostsOf(s *casefile.Source) []string {
	hosts := append([]string{s.Host}, inv.scanned[s.ID]...)
	for _, span := range s.Spans {
		hosts = append(hosts, span.Host)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// touched names the hosts that this run is about: those that it was given evidence of, or all if it was given none.
func (inv *caseInventory) touched() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(inv.byHost)), func(host string) bool {
		return len(inv.Paths) > 0 && !slices.ContainsFunc(inv.byHost[host], func(s *casefile.Source) bool { return inv.inRun[s.ID] })
	})
}

// sourcesOf lists the hosts' sources, once each.
func (inv *caseInventory) sourcesOf(hosts ...string) (sources []*casefile.Source) {
	listed := map[string]bool{}
	for _, host := range hosts {
		for _, s := range inv.byHost[host] {
			if !listed[s.ID] {
				listed[s.ID], sources = true, append(sources, s)
			}
		}
	}
	return sources
}

func (inv *caseInventory) base(name string) string {
	if _, sought := inv.bases[name]; !sought && inv.c.Root(name) != nil {
		inv.bases[name], _ = inv.c.Locate(inv.c.Root(name), inv.places()) // its only error says that it is missing
	}
	return inv.bases[name]
}

// atHand reports whether a source can be read again. The disk that an earlier run read may be unplugged.
func (inv *caseInventory) atHand(s *casefile.Source) bool {
	if inv.inRun[s.ID] {
		return true
	}
	base := inv.base(s.Root)
	if base == "" || s.Changed {
		return false
	}
	_, err := os.Stat(filepath.Join(base, filepath.FromSlash(s.Address[0])))
	return err == nil
}

// away names the roots of a host's evidence that are not at hand.
func (inv *caseInventory) away(host string) (roots []string) {
	for _, s := range inv.byHost[host] {
		if !inv.atHand(s) && !slices.Contains(roots, s.Root) {
			roots = append(roots, s.Root)
		}
	}
	return roots
}

// restsOnAway reports whether a finding has a record whose evidence is not at hand.
func (inv *caseInventory) restsOnAway(f *finding.Finding) bool {
	return slices.ContainsFunc(slices.Concat(f.Records, f.CorroboratingRecords), func(r *record.Record) bool {
		s := inv.byID[r.Source.ID]
		return s != nil && !inv.atHand(s)
	})
}

// canJudgeAgain reports whether new evidence could bear on a finding, and all that it rests on is at hand.
func (inv *caseInventory) canJudgeAgain(f *finding.Finding) bool {
	unparsed := func(r *record.Record) bool { return inv.byID[r.Source.ID] == nil }
	return len(f.Records) > 0 && !inv.restsOnAway(f) && !slices.ContainsFunc(slices.Concat(f.Records, f.CorroboratingRecords), unparsed) &&
		!slices.ContainsFunc(f.Claims, func(c finding.Claim) bool { return c.Query != nil })
}

// basis changes whenever a host's evidence does.
func (inv *caseInventory) basis(host string) casefile.Judged {
	var ids []byte
	for _, s := range inv.byHost[host] {
		if inv.atHand(s) {
			ids = append(ids, s.ID...)
		}
	}
	return casefile.Judged{Host: host, Scanner: inv.scanner, Basis: ledger.Digest(ids)}
}

// matches reads what was found in a host's sources that are at hand.
func (inv *caseInventory) matches(host string) (hits []*detect.Hit, injections []injected, err error) {
	for _, s := range inv.byHost[host] {
		for part, owner := range inv.scanned[s.ID] {
			if owner != host || !inv.atHand(s) {
				continue
			}
			var found matched
			if err := inv.snapshot.UnpackMatches(inv.scanner, s.ID, part, &found); err != nil {
				return nil, nil, err
			}
			// Rules see more of a process in memory once its rows have been joined.
			injections = append(injections, found.Injections...)
			if isMemory(s.Source) {
				continue
			}
			for _, saved := range found.Hits {
				hit, err := saved.Restore(inv.rules.Engine, s.Source, host)
				if err != nil {
					return nil, nil, err
				}
				hits = append(hits, hit)
			}
		}
	}
	return hits, injections, nil
}

func (inv *caseInventory) hits(host string) ([]*detect.Hit, error) {
	hits, _, err := inv.matches(host)
	return hits, err
}
