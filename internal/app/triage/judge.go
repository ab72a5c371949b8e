package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/meanwhile"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/webshell"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Hosts go through the gate together until they have this many findings, since each commit costs several syncs.
const findingsPerCommit = 100

// judgeStage makes and judges findings, host by host.
type judgeStage struct {
	*caseInventory
	gatherer *detect.Gatherer
	reviews  *review.Book
	// stored holds the findings of earlier runs and yara those of this run's scan, by host.
	stored, yara map[string][]*finding.Finding
}

// findingBatch is the hosts whose findings wait to be submitted.
type findingBatch struct {
	gate     *verify.Gate
	findings []*finding.Finding
	checks   []*finding.CrossChecks
	hosts    []casefile.Judged
}

func byHost(findings []*finding.Finding) map[string][]*finding.Finding {
	grouped := map[string][]*finding.Finding{}
	for _, f := range findings {
		grouped[f.Host] = append(grouped[f.Host], f)
	}
	return grouped
}

func (r *run) newJudgeStage(ctx context.Context) (*judgeStage, error) {
	scanned, err := r.scanWithYara(ctx)
	if err != nil {
		return nil, err
	}
	j := &judgeStage{yara: byHost(scanned)}
	if j.caseInventory, err = r.scannedInventory(ctx, (*caseInventory).touched); err != nil {
		return nil, err
	}
	if j.gatherer, err = detect.NewGatherer(r.rules.Engine, slices.Sorted(maps.Keys(j.byHost)), j.hits); err != nil {
		return nil, err
	}
	if j.reviews, err = review.Load(j.snapshot, r.c.ID); err != nil {
		return nil, err
	}
	stored, err := verify.Findings(r.c, j.snapshot)
	j.stored = byHost(stored)
	return j, err
}

// due names the hosts whose evidence or rules are not those that their findings were made from.
func (j *judgeStage) due() ([]string, error) {
	judged, err := j.snapshot.Judged()
	touched := j.touched()
	for host, last := range judged {
		if _, found := slices.BinarySearch(touched, host); !found && last.Scanner != j.scanner {
			j.otherRules++
		}
	}
	hosts := slices.DeleteFunc(touched, func(host string) bool { return judged[host] == j.basis(host) })
	for host := range j.byHost {
		if j.gatherer.Spans(host) {
			hosts = append(hosts, host)
		}
	}
	hosts = slices.AppendSeq(hosts, maps.Keys(j.yara))
	slices.Sort(hosts)
	return slices.Compact(hosts), err
}

func (r *run) judge(ctx context.Context) error {
	j, err := r.newJudgeStage(ctx)
	if err != nil {
		return err
	}
	hosts, err := j.due()
	if err != nil {
		return err
	}
	r.Progress.Start("Checking claims", int64(len(hosts)))
	if err := j.recheckAbsences(ctx, hosts); err != nil {
		return err
	}
	var whole []string
	for _, host := range hosts {
		roots := j.away(host)
		if len(roots) == 0 {
			whole = append(whole, host)
			continue
		}
		// What is at hand may be enough. If a corroborating record is not, this host waits, and the others do not.
		err := j.judgeHosts(ctx, []string{host})
		if err != nil && !errors.Is(err, casefile.ErrMissing) {
			return err
		}
		r.away = append(r.away, Away{host, roots, err == nil && slices.ContainsFunc(j.byHost[host], j.atHand)})
	}
	return j.judgeHosts(ctx, whole)
}

func (j *judgeStage) judgeHosts(ctx context.Context, hosts []string) (err error) {
	if len(hosts) == 0 {
		return nil
	}
	gate, err := verify.NewGate(j.c, j.places())
	if err != nil {
		return err
	}
	defer gate.Close()
	var works []func() (*matchedHost, error)
	for _, host := range hosts {
		works = append(works, func() (*matchedHost, error) { return j.proposeByRules(ctx, gate, host) })
	}
	// One batch goes through the gate while the next is prepared.
	b, submitting := &findingBatch{gate: gate}, func() (any, error) { return nil, nil }
	defer func() {
		_, failure := submitting()
		err = cmp.Or(err, failure)
	}()
	for h, err := range meanwhile.Ahead(works) {
		if err == nil {
			err = j.prepare(ctx, b, h)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", h.name, err)
		}
		if len(b.findings) >= findingsPerCommit || h.name == hosts[len(hosts)-1] {
			if _, err := submitting(); err != nil {
				return err
			}
			full := b
			b, submitting = &findingBatch{gate: gate}, meanwhile.Do(func() (any, error) { return nil, j.submit(ctx, full) })
		}
		j.Progress.Advance(1)
	}
	return nil
}

// matchedHost is a host's matches, and the findings that the rules make of them.
type matchedHost struct {
	name       string
	hits       []*detect.Hit
	injections []injected
	byRules    detect.Proposals
}

func (j *judgeStage) proposeByRules(ctx context.Context, gate *verify.Gate, host string) (h *matchedHost, err error) {
	h = &matchedHost{name: host}
	if h.hits, h.injections, err = j.matches(host); err == nil {
		h.byRules, err = j.gatherer.Propose(ctx, h.hits, gate.Record)
	}
	return h, err
}

// prepare puts one host's findings in the batch.
func (j *judgeStage) prepare(ctx context.Context, b *findingBatch, h *matchedHost) error {
	host, hits, byRules := h.name, h.hits, h.byRules
	inMemory, err := j.examineMemory(ctx, b.gate, slice.Filter(j.byHost[host], func(s *casefile.Source) bool {
		return s.Host == host && isMemory(s.Source) && j.atHand(s)
	}))
	if err != nil {
		return err
	}
	inTraffic, err := webshell.Find(ctx, webshell.Host{
		Name: host, Store: j.snapshot, Sources: slice.Filter(j.byHost[host], j.atHand), Hits: hits, Reread: b.gate.Record,
	})
	if err != nil {
		return err
	}
	proposed := slices.Concat(byRules.Findings, inMemory, inTraffic)
	if err := detect.CiteBlocks(ctx, b.gate, host, proposed); err != nil {
		return fmt.Errorf("looking for blocks: %w", err)
	}
	quarantined, err := proposeQuarantine(ctx, b.gate, host, h.injections)
	if err != nil {
		return err
	}
	checks, anomalies, err := j.crossCheck(ctx, b.gate, host, proposed)
	if err != nil {
		return err
	} else if checks != nil {
		b.checks = append(b.checks, checks)
	}
	m := merger{
		reviews: j.reviews, holding: byRules.Holding, canJudgeAgain: j.canJudgeAgain, restsOnAway: j.restsOnAway,
		hadAt: func(entry int64) (map[uint64]bool, error) { return j.hadAt(entry, hits) },
		narrowed: func(f *finding.Finding, keep func(*detect.Hit) bool) (*finding.Finding, error) {
			return byRules.Narrowed(ctx, f, keep, b.gate.Record)
		},
	}
	merged, err := m.merge(j.stored[host], slices.Concat(proposed, j.yara[host], quarantined, anomalies))
	b.findings, b.hosts = append(b.findings, merged...), append(b.hosts, j.basis(host))
	delete(j.stored, host)
	return err
}

func (j *judgeStage) hadAt(entry int64, hits []*detect.Hit) (map[uint64]bool, error) {
	stored, err := parsedIn(j.c.SnapshotAt(entry))
	had := map[uint64]bool{}
	for _, hit := range hits {
		had[hit.Identity] = had[hit.Identity] || stored[hit.Source.ID]
	}
	return had, err
}

func (j *judgeStage) submit(ctx context.Context, b *findingBatch) error {
	if err := b.gate.Submit(ctx, j.record.Call, b.findings...); err != nil {
		return err
	}
	_, err := j.c.Commit(j.record.Call, func(tx *casefile.Tx) error {
		for _, checks := range b.checks {
			tx.PutCrossChecks(checks)
		}
		for _, host := range b.hosts {
			tx.PutJudged(host)
		}
		return nil
	})
	return err
}
