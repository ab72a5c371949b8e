package detect

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/verify"
)

const maxBlocksCited = 3

// CiteBlocks adds a claim to each of a host's findings whose action security software stopped. It scans the store once,
// and only the sources whose spans can show a block.
func CiteBlocks(ctx context.Context, gate *verify.Gate, host string, findings []*finding.Finding) error {
	findings = slice.Filter(findings, func(f *finding.Finding) bool {
		return len(f.Rules) > 0 && severity.Rank(f.Severity) >= severity.Rank("medium")
	})
	blocks, err := findBlocks(ctx, gate, host, findings)
	if err != nil || len(blocks.inTime) == 0 {
		return err
	}
	for _, f := range findings {
		var stored []*record.Record
		for _, r := range f.Records {
			stored = append(stored, blocks.of(r)...)
		}
		if err := citeBlocks(ctx, gate, f, stored); err != nil {
			return err
		}
	}
	return nil
}

// blockIndex holds the stored records of blocks.
type blockIndex struct {
	inTime      []*record.Record
	byDetection map[string][]*record.Record
}

func findBlocks(ctx context.Context, gate *verify.Gate, host string, findings []*finding.Finding) (blockIndex, error) {
	blocks := blockIndex{byDetection: map[string][]*record.Record{}}
	sources := slice.Filter(gate.Coverage().SourcesFor(host), func(s *casefile.Source) bool {
		return slices.ContainsFunc(s.Spans, func(span casefile.Span) bool { return span.Host == host && span.MayProve(event.Stopped) })
	})
	if len(sources) == 0 {
		return blocks, nil
	}
	var sought []string
	for _, f := range findings {
		for _, r := range f.Records {
			t := traitsOf(r)
			sought = append(append(sought, t.Names...), t.Key, t.Detection)
		}
	}
	sought = slice.Filter(sought, func(text string) bool { return text != "" })
	if len(sought) == 0 {
		return blocks, nil
	}
	err := gate.Snapshot().Scan(ctx, sources, casefile.Query{Host: host, AnyOf: sought}, func(r *record.Record) error {
		if fact := artifact.MainFact(r); fact.Says == event.Stopped {
			detection := fact.Event.Get(event.DetectionID)
			blocks.inTime = append(blocks.inTime, r)
			blocks.byDetection[detection] = append(blocks.byDetection[detection], r)
		}
		return nil
	})
	delete(blocks.byDetection, "")
	slices.SortStableFunc(blocks.inTime, func(a, b *record.Record) int { return a.Time.Compare(b.Time) })
	return blocks, err
}

// of gives the blocks of the act that r records, nearest first: those of its detection, and those soon after it on what it names.
func (blocks blockIndex) of(r *record.Record) []*record.Record {
	action, _ := artifact.EventOf(r)
	found := slices.Clone(blocks.byDetection[action.Get(event.DetectionID)])
	first := sort.Search(len(blocks.inTime), func(i int) bool { return blocks.inTime[i].Time.Sub(r.Time) >= verify.EarliestBlock })
	for _, block := range blocks.inTime[first:] {
		if block.Time.Sub(r.Time) > verify.LatestBlock {
			break
		}
		if verify.Stops(block, r) {
			found = append(found, block)
		}
	}
	slices.SortStableFunc(found, func(a, b *record.Record) int { return cmp.Compare(a.Time.Sub(r.Time).Abs(), b.Time.Sub(r.Time).Abs()) })
	return found
}

// citeBlocks re-reads each block from the evidence, since the store only points to it.
func citeBlocks(ctx context.Context, gate *verify.Gate, f *finding.Finding, stored []*record.Record) error {
	for _, block := range stored {
		cited := slice.Filter(f.Claims, func(c finding.Claim) bool { return c.Says == event.Stopped })
		if len(cited) >= maxBlocksCited || CitesOrCopy(f, block) {
			continue
		}
		r, err := gate.Record(ctx, block.ID())
		if err != nil {
			return err
		}
		f.Claims = append(f.Claims, ClaimOn(r, nil))
		f.Records = append(f.Records, r)
	}
	return nil
}

// CitesOrCopy reports whether f cites a record, or a copy of it.
func CitesOrCopy(f *finding.Finding, r *record.Record) bool {
	identity := artifact.Identity(r)
	isCopy := func(own *record.Record) bool { return artifact.Identity(own) == identity }
	return f.Cited(r.ID()) != nil || slices.ContainsFunc(f.Records, isCopy)
}
