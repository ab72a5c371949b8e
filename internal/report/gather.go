package report

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/query/sweep"
)

// Gather reads a case as it is now. The same case always gives the same contents.
func Gather(c *casefile.Case, version string) (*Contents, error) {
	contents := &Contents{ReportFormat: Format, Version: version}
	sealed, err := contents.readLedger(c)
	if err != nil {
		return nil, err
	}
	snapshot := c.SnapshotAt(contents.Head.Entries)
	in, err := answers.Read(c, snapshot)
	if err != nil {
		return nil, err
	}
	contents.Manifest = c.Ledgered(sealed, in.Coverage.Runs)
	contents.Findings = listed(in.Findings)
	contents.Reviews = in.Reviews.Reviews
	contents.Audit.Runs = listed(in.Coverage.Runs)
	contents.Coverage = Coverage{listed(in.Coverage.Hosts), listed(in.Coverage.Files()), listed(gaps(in.Coverage))}
	contents.nameRoots()
	contents.Warnings = Untraced(in.Case)
	contents.Validators = listed(validators(in.Findings))
	if err := contents.readContradictions(snapshot); err != nil {
		return nil, err
	}
	if err := contents.readModels(in); err != nil {
		return nil, err
	}
	if contents.Sweeps, err = sweep.Current(snapshot); err != nil {
		return nil, err
	}
	contents.Answers, err = answers.Of(context.Background(), in)
	contents.Warnings = append(contents.Warnings, contents.Lapsed...)
	return contents, err
}

// nameRoots keeps the examiner's own folders, which the system's errors name, out of the gaps.
func (c *Contents) nameRoots() {
	for _, root := range c.Evidence {
		for _, run := range c.Audit.Runs {
			place := run.Bases[root.Name]
			if run.Bases == nil { // the first release did not store them
				place = root.Location
			}
			if place == "" || filepath.Dir(place) == place {
				continue
			}
			for i := range c.Coverage.Gaps {
				c.Coverage.Gaps[i].Text = strings.ReplaceAll(c.Coverage.Gaps[i].Text, place, root.Name)
			}
		}
	}
}

// listed makes an empty list [] in JSON, where nil would be null.
func listed[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func (c *Contents) readLedger(of *casefile.Case) (sealed []casefile.SealedFile, err error) {
	c.Audit.Entries = []EntryCount{}
	places := map[string]int{}
	chain, err := of.ReadLedger(func(e ledger.Entry) error {
		i, known := places[e.Type]
		if !known {
			i, places[e.Type] = len(places), len(places)
			c.Audit.Entries = append(c.Audit.Entries, EntryCount{Type: e.Type, First: e.Time})
		}
		c.Audit.Entries[i].Count++
		c.Audit.Entries[i].Last, c.Audit.Last = e.Time, e.Time
		if e.Type != casefile.TypeSealed {
			return nil
		}
		sealed = append(sealed, casefile.SealedFile{})
		return json.Unmarshal(e.Data, &sealed[len(sealed)-1])
	})
	if err == nil {
		c.Head, c.Audit.Signers = chain.Checkpoint, chain.Signers
	}
	return sealed, err
}

func validators(findings []*finding.Finding) (all []Validator) {
	results := map[string]map[finding.Result]int{}
	for _, f := range findings {
		checks := slices.Clone(f.Checks)
		for _, claim := range f.Claims {
			checks = append(checks, claim.Checks...)
		}
		for _, check := range checks {
			if results[check.Validator] == nil {
				results[check.Validator] = map[finding.Result]int{}
			}
			results[check.Validator][check.Result]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(results)) {
		n := results[name]
		all = append(all, Validator{name, n[finding.Pass], n[finding.SoftFail], n[finding.HardFail], n[finding.NotApplicable]})
	}
	return all
}

func gaps(c *casefile.Coverage) (all []Gap) {
	for _, sentence := range casefile.Unfinished(c.Runs) {
		all = append(all, Gap{"", sentence})
	}
	if len(c.Runs) > 0 && c.Runs[len(c.Runs)-1].RulesRejected > 0 {
		rejected := c.Runs[len(c.Runs)-1].RulesRejected
		all = append(all, Gap{"", fmt.Sprintf("Rules that could not be loaded, and so were not applied: %d.", rejected)})
	}
	for _, p := range c.Problems {
		all = append(all, Gap{"", fmt.Sprintf("%s could not be opened: %s.", p.Path, p.Cause)})
	}
	for _, s := range c.Lost() {
		fate := "could be read only in part"
		if s.Status == source.Failed {
			fate = "could not be read"
		}
		all = append(all, Gap{s.Host, fmt.Sprintf("%s %s: %s.", s.Place(), fate, cmp.Or(strings.Join(s.Damage, "; "), "it is damaged"))})
	}
	for _, h := range c.Hosts {
		if len(h.Missing) > 0 {
			all = append(all, Gap{h.Name, "Not in the evidence: " + strings.Join(h.Missing, ", ") + "."})
		}
		for _, logging := range h.Logging {
			if state := map[string]string{"off": "was off", "unknown": "may have been off"}[logging.State]; state != "" {
				all = append(all, Gap{h.Name, fmt.Sprintf("%s %s: %s.", logging.Name, state, logging.Reason)})
			}
		}
	}
	return all
}
