package triage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Hosts go through the gate together until they have this many findings, since each commit costs several syncs.
const findingsPerCommit = 500

// court makes and judges findings, host by host.
type court struct {
	*holdings
	gatherer *detect.Gatherer
	reviews  *review.Book
	// stored holds the findings of earlier runs and yara those of this run's scan, by host.
	stored, yara map[string][]*finding.Finding
}

// docket is the hosts whose findings wait to be submitted.
type docket struct {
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

func (r *run) openCourt(ctx context.Context) (*court, error) {
	scanned, err := r.scanWithYara(ctx)
	if err != nil {
		return nil, err
	}
	c := &court{yara: byHost(scanned)}
	if c.holdings, err = r.scannedHoldings(ctx, (*holdings).touched); err != nil {
		return nil, err
	}
	if c.gatherer, err = detect.NewGatherer(r.rules.Engine, slices.Sorted(maps.Keys(c.byHost)), c.hits); err != nil {
		return nil, err
	}
	if c.reviews, err = review.Load(c.snapshot, r.c.ID); err != nil {
		return nil, err
	}
	stored, err := c.snapshot.Findings()
	c.stored = byHost(stored)
	return c, err
}

// due names the hosts whose evidence or rules are not those that their findings were made from.
func (c *court) due() ([]string, error) {
	judged, err := c.snapshot.Judged()
	touched := c.touched()
	for host, j := range judged {
		if _, found := slices.BinarySearch(touched, host); !found && j.Scanner != c.scanner {
			c.otherRules++
		}
	}
	hosts := slices.DeleteFunc(touched, func(host string) bool { return judged[host] == c.basis(host) })
	for host := range c.byHost {
		if c.gatherer.Spans(host) {
			hosts = append(hosts, host)
		}
	}
	hosts = slices.AppendSeq(hosts, maps.Keys(c.yara))
	slices.Sort(hosts)
	return slices.Compact(hosts), err
}

func (r *run) judge(ctx context.Context) error {
	c, err := r.openCourt(ctx)
	if err != nil {
		return err
	}
	hosts, err := c.due()
	if err != nil {
		return err
	}
	r.Progress.Start("Checking claims", int64(len(hosts)))
	if err := c.retryAbsences(ctx, hosts); err != nil {
		return err
	}
	var whole []string
	for _, host := range hosts {
		roots := c.away(host)
		if len(roots) == 0 {
			whole = append(whole, host)
			continue
		}
		// What is at hand may be enough. If a witness is not, this host waits, and the others do not.
		err := c.hear(ctx, []string{host})
		if err != nil && !errors.Is(err, casefile.ErrMissing) {
			return err
		}
		r.away = append(r.away, Away{host, roots, err == nil && slices.ContainsFunc(c.byHost[host], c.atHand)})
	}
	return c.hear(ctx, whole)
}

func (c *court) hear(ctx context.Context, hosts []string) error {
	if len(hosts) == 0 {
		return nil
	}
	gate, err := verify.NewGate(c.c, c.places())
	if err != nil {
		return err
	}
	defer gate.Close()
	d := &docket{gate: gate}
	for i, host := range hosts {
		if err := c.prepare(ctx, d, host); err != nil {
			return fmt.Errorf("%s: %w", host, err)
		}
		if len(d.findings) >= findingsPerCommit || i == len(hosts)-1 {
			if err := c.submit(ctx, d); err != nil {
				return err
			}
			d = &docket{gate: gate}
		}
		c.Progress.Advance(1)
	}
	return nil
}

// prepare puts one host's findings on the docket.
func (c *court) prepare(ctx context.Context, d *docket, host string) error {
	hits, injections, err := c.matches(host)
	if err != nil {
		return err
	}
	byRules, err := c.gatherer.Propose(ctx, hits, d.gate.Record)
	if err != nil {
		return err
	}
	inMemory, err := c.examineMemory(ctx, d.gate, slice.Filter(c.byHost[host], func(s *casefile.Source) bool {
		return s.Host == host && isMemory(s.Source) && c.atHand(s)
	}))
	if err != nil {
		return err
	}
	proposed := slices.Concat(byRules.Findings, inMemory)
	if err := c.runPlaybook(ctx, d.gate, host, proposed); err != nil {
		return err
	}
	quarantined, err := proposeQuarantine(ctx, d.gate, host, injections)
	if err != nil {
		return err
	}
	checks, anomalies, err := c.crossCheck(ctx, d.gate, host, proposed)
	if err != nil {
		return err
	} else if checks != nil {
		d.checks = append(d.checks, checks)
	}
	m := merger{
		reviews: c.reviews, holding: byRules.Holding, canJudgeAgain: c.canJudgeAgain, restsOnAway: c.restsOnAway,
		hadAt: func(entry int64) (map[uint64]bool, error) { return c.hadAt(entry, hits) },
		narrowed: func(f *finding.Finding, keep func(*detect.Hit) bool) (*finding.Finding, error) {
			return byRules.Narrowed(ctx, f, keep, d.gate.Record)
		},
	}
	merged, err := m.merge(c.stored[host], slices.Concat(proposed, c.yara[host], quarantined, anomalies))
	d.findings, d.hosts = append(d.findings, merged...), append(d.hosts, c.basis(host))
	delete(c.stored, host)
	return err
}

func (c *court) hadAt(entry int64, hits []*detect.Hit) (map[uint64]bool, error) {
	stored, err := parsedIn(c.c.SnapshotAt(entry))
	had := map[uint64]bool{}
	for _, hit := range hits {
		had[hit.Identity] = had[hit.Identity] || stored[hit.Source.ID]
	}
	return had, err
}

func (c *court) submit(ctx context.Context, d *docket) error {
	if err := d.gate.Submit(ctx, c.record.Call, d.findings...); err != nil {
		return err
	}
	_, err := c.c.Commit(c.record.Call, func(tx *casefile.Tx) error {
		for _, checks := range d.checks {
			tx.PutCrossChecks(checks)
		}
		for _, host := range d.hosts {
			tx.PutJudged(host)
		}
		return nil
	})
	return err
}
