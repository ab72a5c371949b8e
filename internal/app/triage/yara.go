package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/guard/external"
	"github.com/daubert-dfir/daubert/internal/query/rawfile"
)

// A match is shown by this many of the strings that it found.
const citedStrings = 3

// scanWithYara scans every file of this run's evidence, and proposes a finding for each host and rule.
func (r *run) scanWithYara(ctx context.Context) ([]*finding.Finding, error) {
	if r.Yara == nil {
		return nil, nil
	}
	r.Progress.Start("Scanning with YARA", 1)
	files, err := r.everyFile()
	if err != nil {
		return nil, err
	}
	sealed := r.c.OpenEvidence(r.intake.bases())
	defer sealed.Close()
	matches, gaps, err := external.Job{Case: r.c, Sealed: sealed, Call: r.record.Call}.Yara(ctx, r.Yara, files)
	r.record.Yara = &casefile.RulePack{Name: r.Yara.Path, SHA256: r.Yara.SHA256}
	for _, gap := range gaps {
		r.record.Problems = append(r.record.Problems, evidence.Problem{Path: "YARA scan", Cause: gap.Cause, Hint: gap.Fix})
	}
	r.Progress.Advance(1)
	return proposeYara(matches), err
}

func (r *run) everyFile() (files []*source.Source, err error) {
	snapshot, err := r.c.Snapshot()
	if err != nil {
		return nil, err
	}
	coverage, err := snapshot.Coverage()
	if err != nil {
		return nil, err
	}
	known, collections := rawfile.Index(coverage), r.intake.inventory.Collections
	for _, root := range r.intake.roots {
		for _, tree := range root.Collections {
			i := slices.IndexFunc(collections, func(c *source.Collection) bool { return c.Root == root.Name && c.Name == tree.Name })
			for _, file := range tree.Files {
				if i >= 0 && file.Size > 0 && !rawfile.IsPlaceholder(file.Path) {
					files = append(files, known.Or(collections[i].Raw(file)))
				}
			}
		}
	}
	return files, nil
}

func proposeYara(matches []*external.YaraMatch) (findings []*finding.Finding) {
	byKey := map[string]*finding.Finding{}
	for _, m := range matches {
		key := detect.Key(m.File.Host, "yara", m.Rule)
		f := byKey[key]
		if f == nil || len(f.Claims)+citedStrings > detect.MaxUnlike {
			own := key
			if f != nil {
				own = detect.Key(f.Key)
			}
			rule := finding.Rule{
				ID: "yara:" + m.Rule, Title: "YARA rule " + m.Rule + " matched", Level: yaraLevel(m.Meta),
				Author: words.Clip(cmp.Or(m.Meta["author"], "an unnamed author"), 200),
				FalsePositives: []string{"Antivirus signatures, logs of detections, " +
					"the page file and an analyst's own tools hold the same bytes."},
				NextStep: "Look at the file and the matched bytes, and check whether the file ran.",
			}
			f = &finding.Finding{Author: detect.Author, Host: m.File.Host}
			f.Key, f.Rules, f.Title, f.Severity, f.Techniques = own, []finding.Rule{rule}, rule.Title, rule.Level, []string{}
			byKey[key], findings = f, append(findings, f)
		}
		f.Matches++
		f.Summary = fmt.Sprintf("%s. YARA judged the rule's condition in %s; the bytes that it matched were read again from the evidence.",
			words.Clip(cmp.Or(strings.TrimRight(m.Meta["description"], ". "), "The rule has no description"), 500),
			words.Count(f.Matches, "file"))
		for _, hit := range m.Records[:min(len(m.Records), citedStrings)] {
			f.Claims = append(f.Claims, detect.ClaimOn(hit, nil))
		}
	}
	return findings
}

// yaraLevel follows the score from 0 to 100 that many public rules carry.
func yaraLevel(meta map[string]string) string {
	switch score, err := strconv.Atoi(meta["score"]); {
	case err == nil && score >= 80:
		return "high"
	case err == nil && score < 60:
		return "low"
	}
	return "medium"
}
