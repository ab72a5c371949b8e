package triage

import (
	"context"
	"slices"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/report/web"
)

// Result is the case as the run left it.
type Result struct {
	Synthetic bool
	Coverage  *casefile.Coverage
	Findings  []*finding.Finding
	Answers   answers.Answers
	Head      ledger.Checkpoint
	Signers   []string
	Models    casefile.ModelWork
	// Parsed counts the files that were new to the case, and OtherRules the hosts that were left with the findings of other rules.
	Parsed, OtherRules int
	Away               []Away
	Hosts              *hosts.Picture
	// LeftOut names the packs of rules that the run before had, and this one has not.
	LeftOut []string
	// HostNotes tells of collections that may not have the host that the examiner expects.
	HostNotes []string
}

// Away is a host whose findings needed making again, while some of its evidence could not be found.
type Away struct {
	Host  string
	Roots []string
	// Partly is set if findings were made from the rest.
	Partly bool
}

func (r *run) writeReport(ctx context.Context) (*Result, error) {
	contents, head, err := web.Publish(ctx, r.c, r.record.Call, r.Version, r.places())
	if err != nil {
		return nil, err
	}
	coverage, err := r.c.SnapshotAt(contents.Head.Entries).Coverage()
	if err != nil {
		return nil, err
	}
	return &Result{
		Synthetic: r.c.Synthetic, Coverage: coverage, Findings: contents.Findings, Answers: contents.Answers,
		Hosts: contents.Hosts, Head: head, Signers: contents.Audit.Signers, Models: contents.Models,
		Parsed: r.parsed, OtherRules: r.otherRules, Away: r.away, LeftOut: r.leftOut(coverage.Runs), HostNotes: r.hostNotes,
	}, err
}

// leftOut knows a pack by its name or, since a folder can be reached by several, by its content.
func (r *run) leftOut(runs []*casefile.Run) (names []string) {
	if len(runs) < 2 {
		return nil
	}
	for _, pack := range runs[len(runs)-2].Rules {
		isIt := func(own casefile.RulePack) bool { return own.Name == pack.Name || own.SHA256 == pack.SHA256 }
		if !slices.ContainsFunc(r.record.Rules, isIt) {
			names = append(names, pack.Name)
		}
	}
	if yara := runs[len(runs)-2].Yara; yara != nil && r.Yara == nil && len(r.Paths) > 0 {
		names = append(names, yara.Name+" (YARA)")
	}
	return names
}
