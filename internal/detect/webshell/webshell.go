package webshell

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/query"
)

// Host is one host's stored records, with the built-in rules' matches on them.
type Host struct {
	Name    string
	Store   casefile.Snapshot
	Sources []*casefile.Source
	Hits    []*detect.Hit
	Reread  detect.Reread
}

type examination struct {
	Host
	traffic
	ctx context.Context
	// guessed counts the misplaced scripts that each client was the first to ask for, and sizes those that first gave each size.
	guessed  map[string]int
	sizes    map[int]int
	findings []*finding.Finding
	searches int
}

// Find proposes the findings that a host's access logs make as a whole.
func Find(ctx context.Context, host Host) ([]*finding.Finding, error) {
	x := &examination{Host: host, ctx: ctx, guessed: map[string]int{}, sizes: map[int]int{}, traffic: traffic{
		marked: map[string]mark{}, answered: map[string]bool{}, scripts: map[string]*visits{}, attacks: map[string]*visits{},
		pace: map[uint64]int{},
	}}
	for _, hit := range host.Hits {
		for _, m := range hit.Matches {
			if m.Rule.Builtin && marks[m.Rule.Name] != 0 {
				x.marked[hit.ID()] |= marks[m.Rule.Name]
			}
		}
	}
	if err := x.scan(casefile.Query{}, x.add); err != nil {
		return nil, err
	}
	maps.DeleteFunc(x.scripts, func(_ string, v *visits) bool { return v.isCommon() })
	slices.SortFunc(x.consoles, time.Time.Compare)
	for _, v := range x.scripts {
		slices.SortStableFunc(v.requests, inOrder)
		if first := v.requests[0]; first.mark&misplaced != 0 {
			x.guessed[first.client]++
			x.sizes[first.size]++
		}
	}
	shells := map[string]bool{}
	for _, page := range slices.Sorted(maps.Keys(x.scripts)) {
		rule, cited, err := x.weighScript(x.scripts[page].requests)
		if err == nil && rule != nil {
			shells[page], err = rule.Role == finding.Anchor, x.propose(rule, page, cited)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(x.attacks)) {
		attacks := x.typed(x.attacks[key].requests)
		if !wereObeyed(attacks) || shells[attacks[0].page] {
			continue
		}
		if err := x.propose(&obeyed, key, ends(attacks)); err != nil {
			return nil, err
		}
	}
	return x.findings, nil
}

func (x *examination) scan(q casefile.Query, visit func(event.Event) error) error {
	q.Host, q.Kinds = x.Name, artifact.KindsWhere(func(k *artifact.Kind) bool { return k.ShowsOnly(event.WebRequest) })
	return query.Scan(x.ctx, x.Store, x.Sources, q, []event.Action{event.WebRequest}, visit)
}

// ends gives the first and last few of some requests, and the first of each client.
func ends(requests []request) (some []request) {
	const few = 5
	var clients []string
	for i, r := range requests {
		if i < few || i >= len(requests)-few || !slices.Contains(clients, r.client) {
			some, clients = append(some, r), append(clients, r.client)
		}
	}
	return some
}

func (x *examination) propose(rule *rule, key string, cited []request) (err error) {
	records := make([]*record.Record, len(cited))
	for i, r := range cited {
		if records[i], err = x.Reread(x.ctx, r.id); err != nil {
			return err
		}
	}
	f := detect.FindingOf(rule.Rule, records)
	f.Key, f.Summary = detect.Key(x.Name, rule.ID, key), rule.summary
	if rule.Role == finding.Anchor {
		f.Expected = finding.OutcomeExecuted
	}
	x.findings = append(x.findings, f)
	return nil
}
