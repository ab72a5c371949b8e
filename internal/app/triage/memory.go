package triage

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect/memory"
	"github.com/daubert-dfir/daubert/internal/guard/external/volatility"
	"github.com/daubert-dfir/daubert/internal/query/rawfile"
	"github.com/daubert-dfir/daubert/internal/verify"
)

const typeMemoryStep = "playbook.memory"

// maxStringLeads bounds the strings in memory that one finding lists.
const maxStringLeads = 8

func isMemory(s *source.Source) bool {
	return s.Artifact == artifact.MemoryImage.Name || s.Artifact == artifact.Volatility.Name
}

// files opens this run's evidence, and what Volatility has printed.
func (r *run) files() source.Files {
	files := source.FilesOf(r.intake.opener, r.intake.roots)
	files.Output = r.c.OpenStdout
	return files
}

// parseAll parses memory last, since the logs tell whose it is and how far to look into it.
func (r *run) parseAll(ctx context.Context) error {
	inventory := r.intake.inventory
	err := r.parse(ctx, slice.Filter(inventory.Sources, func(s *source.Source) bool { return !isMemory(s) }), r.Fleet)
	captures := map[string][]*source.Source{}
	for _, s := range inventory.Sources {
		if isMemory(s) {
			captures[memory.CaptureOf(s)] = append(captures[memory.CaptureOf(s)], s)
		}
	}
	if err != nil || len(captures) == 0 {
		return err
	}
	runner := &volatility.Runner{Case: r.c, Program: r.Memory.Volatility, Symbols: r.Memory.Symbols, Timeout: r.Memory.Timeout}
	defer runner.Close()
	for _, name := range slices.Sorted(maps.Keys(captures)) {
		sources, err := r.readCapture(ctx, runner, captures[name])
		if err != nil {
			return err
		}
		if err := r.parse(ctx, sources, nil); err != nil {
			return err
		}
		inventory.Sources = append(inventory.Sources, sources[len(captures[name]):]...)
	}
	return nil
}

// readCapture adds Volatility's results to an image, and gives all of a capture's sources their host.
func (r *run) readCapture(ctx context.Context, runner *volatility.Runner, sources []*source.Source) ([]*source.Source, error) {
	g := &reading{run: r, runner: runner, image: volatility.Image{Source: sources[0]}}
	var surveyed []*source.Source
	var err error
	if sources[0].Artifact == artifact.MemoryImage.Name {
		if surveyed, err = g.survey(ctx); err != nil {
			return nil, err
		}
	}
	sources = slices.Concat(sources, surveyed)
	capture := memory.Join(r.recordsOf(ctx, sources))
	host, err := r.hostOfCapture(ctx, sources, capture)
	if err != nil {
		return nil, err
	}
	for _, s := range sources {
		s.Host = host
	}
	return sources, nil
}

// recordsOf reads ahead of the store. A file that fails says why when it is parsed.
func (r *run) recordsOf(ctx context.Context, sources []*source.Source) (records []*record.Record) {
	for _, s := range sources {
		if open, err := r.files().Open(s); err == nil {
			_ = open.Parser.Each(ctx, open.Input, func(found *record.Record) error {
				if found.Kind != artifact.MemoryRow.Name || artifact.ComputerName(found) != "" {
					records = append(records, s.Stamper().Stamp(found.Keep()))
				}
				return nil
			})
			_ = open.Close()
		}
	}
	return records
}

// examineMemory proposes findings for each capture among stored.
func (r *run) examineMemory(ctx context.Context, gate *verify.Gate, stored []*casefile.Source) (findings []*finding.Finding, err error) {
	captures := map[string][]*casefile.Source{}
	for _, s := range stored {
		captures[memory.CaptureOf(s.Source)] = append(captures[memory.CaptureOf(s.Source)], s)
	}
	for _, name := range slices.Sorted(maps.Keys(captures)) {
		sources := captures[name]
		var records []*record.Record
		err := gate.Snapshot().Scan(ctx, sources, casefile.Query{}, func(found *record.Record) error {
			records = append(records, found)
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(records) == 0 {
			continue
		}
		proposed := memory.Join(records).Propose(r.rules.Engine, records[0].Host)
		if i := slices.IndexFunc(sources, func(s *casefile.Source) bool { return s.Artifact == artifact.MemoryImage.Name }); i >= 0 {
			if err := r.searchImage(ctx, gate, sources[i].Source, proposed); err != nil {
				return nil, fmt.Errorf("searching %s: %w", sources[i].Place(), err)
			}
		}
		findings = append(findings, proposed...)
	}
	return findings, nil
}

const maxSoughtAddresses = 20

// searchImage gives findings the strings in the image that hold their addresses, such as URLs and commands.
func (r *run) searchImage(ctx context.Context, gate *verify.Gate, image *source.Source, findings []*finding.Finding) error {
	var addresses []string
	naming := map[string][]*finding.Finding{}
	for _, f := range findings {
		for _, cited := range f.Records {
			for _, i := range verify.IndicatorsIn(cited) {
				if i.Type != indicator.IP || severity.Rank(f.Severity) < severity.Rank("medium") || slices.Contains(naming[i.Value], f) {
					continue
				}
				naming[i.Value] = append(naming[i.Value], f)
				if len(naming[i.Value]) == 1 && len(addresses) < maxSoughtAddresses {
					addresses = append(addresses, i.Value)
				}
			}
		}
	}
	if len(addresses) == 0 {
		return nil
	}
	step := map[string]any{"image": image.ID, "strings": addresses, "why": "a suspect process names or reached these addresses"}
	if err := r.c.Log(typeMemoryStep, r.record.Call, step); err != nil {
		return err
	}
	hits, err := rawfile.Search(ctx, gate.Evidence(), image, addresses, 25*maxStringLeads)
	for _, found := range hits {
		// The longest strings say most, and one of each is enough.
		slices.SortStableFunc(found.Records, func(a, b *record.Record) int { return len(b.Get("text")) - len(a.Get("text")) })
		seen := map[string]bool{}
		for _, hit := range found.Records {
			if text := hit.Get("text"); !seen[text] && len(seen) < maxStringLeads && verify.Mentions(hit, found.Text) {
				seen[text] = true
				for _, f := range naming[found.Text] {
					f.Leads = append(f.Leads, finding.Lead{Relation: "string", Record: hit.ID(), Gist: artifact.Gist(hit)})
				}
			}
		}
	}
	return err
}
