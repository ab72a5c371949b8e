package detect

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/query"
)

// Author is the author of the findings that Daubert makes itself.
const Author = "daubert"

const maxQuote = 1000

// Reread decodes a record from the evidence.
type Reread func(ctx context.Context, id string) (*record.Record, error)

// Proposals is the findings that one host's hits make, each with the records that it cites.
type Proposals struct {
	Findings []*finding.Finding
	actions  []*action
}

// Propose turns all of one host's hits into findings for the gate.
func (g *Gatherer) Propose(ctx context.Context, hits []*Hit, reread Reread) (Proposals, error) {
	p := Proposals{actions: join(g.clusters(hits))}
	for _, a := range p.actions {
		f, err := a.propose(ctx, len(p.actions), reread)
		if err != nil {
			return p, err
		}
		p.Findings = append(p.Findings, f)
	}
	return p, nil
}

// Holding gives the findings among whose matches a record or its copy is, whether they cite it or not.
func (p Proposals) Holding(r *record.Record) (findings []*finding.Finding) {
	identity := artifact.Identity(r)
	holds := func(c *cluster) bool {
		return slices.ContainsFunc(c.hits, func(hit *Hit) bool { return hit.Identity == identity })
	}
	for i, a := range p.actions {
		if slices.ContainsFunc(a.clusters, holds) {
			findings = append(findings, p.Findings[i])
		}
	}
	return findings
}

// Narrowed proposes one of the findings again, from only the matches to keep. It gives nil if there are none.
func (p Proposals) Narrowed(ctx context.Context, f *finding.Finding, keep func(*Hit) bool, reread Reread) (*finding.Finding, error) {
	i, narrow := slices.Index(p.Findings, f), &action{}
	if i < 0 {
		return nil, nil
	}
	for _, c := range p.actions[i].clusters {
		part := *c
		part.hits = slice.Filter(c.hits, keep)
		if len(part.hits) > 0 {
			narrow.clusters = append(narrow.clusters, &part)
		}
	}
	if len(narrow.clusters) == 0 {
		return nil, nil
	}
	return narrow.propose(ctx, len(p.actions), reread)
}

// Key makes the name by which a finding is known again in a later run.
func Key(parts ...string) string { return ledger.Digest([]byte(strings.Join(parts, "\x00")))[:16] }

func (a *action) propose(ctx context.Context, actions int, reread Reread) (*finding.Finding, error) {
	lead := a.clusters[0]
	f := &finding.Finding{Author: Author, Host: lead.host}
	f.Key, f.Expected = Key(lead.host, lead.rule.ID, lead.hits[0].ID()), lead.rule.Outcome
	f.Title, f.Summary = lead.rule.Title, lead.rule.Description
	if lead.group != nil {
		f.Summary = strings.TrimSpace(f.Summary + " " + lead.describeEpisode())
	}
	a.credit(f)
	chosen := a.choose(actions)
	f.Uncited = a.uncited(chosen)
	for _, hit := range chosen {
		r, err := reread(ctx, hit.ID())
		if err != nil {
			return nil, fmt.Errorf("re-reading a match of %q: %w", lead.rule.Title, err)
		}
		var matched []string
		for _, m := range hit.Matches {
			matched = append(matched, m.Fields(r)...)
		}
		claim := ClaimOn(r, matched)
		for _, m := range hit.Matches {
			for name := range claim.Fields {
				if quote := quoteOf(m.Items(r.View(), name)); len(quote) > 0 {
					claim.Fields[name] = quote
				}
			}
		}
		f.Claims = append(f.Claims, claim)
		f.Records = append(f.Records, r)
	}
	f.Time = f.Records[0].Time
	return f, f.Normalise()
}

func (c *cluster) describeEpisode() string {
	text := words.Count(len(c.hits), "record") + " over " + c.hits[len(c.hits)-1].Time.Sub(c.hits[0].Time).Round(1e9).String()
	for _, name := range slices.Sorted(maps.Keys(c.group)) {
		text += fmt.Sprintf(", %s %q", name, words.Clip(c.group[name], 100))
	}
	return text + "."
}

// credit gives the finding its rules, its severity and its techniques.
func (a *action) credit(f *finding.Finding) {
	var leaders, others []*sigma.Rule
	matched := map[*Hit]bool{}
	for _, c := range a.clusters {
		leaders, others = append(leaders, c.rule), append(others, c.also...)
		for _, hit := range c.hits {
			matched[hit] = true
		}
	}
	f.Matches, f.Severity = len(matched), slices.MinFunc(slices.Concat(leaders, others), moreSevere).Level
	slices.SortStableFunc(leaders[1:], moreSevere)
	slices.SortStableFunc(others, moreSevere)
	for _, rule := range slices.Concat(leaders, others) {
		if slices.ContainsFunc(f.Rules, func(shown finding.Rule) bool { return shown.ID == rule.ID }) {
			continue
		}
		f.Rules = append(f.Rules, Describe(rule))
		for _, tag := range rule.Tags {
			id := attack.TaggedTechnique(tag)
			if slices.Contains(leaders, rule) && id != "" && !slices.Contains(f.Techniques, id) {
				f.Techniques = append(f.Techniques, id)
			}
		}
	}
}

// ClaimOn makes the strongest claim that a record supports, quoting its telling fields and those named.
func ClaimOn(r *record.Record, fields []string) finding.Claim {
	fact := artifact.MainFact(r)
	claim := finding.Claim{Says: fact.Says, Subject: fact.Subject, Record: r.ID(), Fields: map[string]finding.Quote{}}
	view := r.View()
	for _, name := range slices.Concat(artifact.Telling(r, query.TellingFields), fields) {
		i := view.Find(record.Key(name))
		if i < 0 || slices.Contains(artifact.KindNamed(r.Kind).TypeFields, name) {
			continue
		}
		if quote := quoteOf(record.Items(view, i)); len(quote) > 0 && len(claim.Fields) < 8 {
			claim.Fields[name] = quote
		}
	}
	if len(claim.Fields) == 0 {
		claim.Fields = QuoteOtherThan(r, "")
	}
	return claim
}

// QuoteOtherThan quotes one field that identifies a record: its number if it has one, else its
// shortest field. That is the shunned one only if there is no other.
func QuoteOtherThan(r *record.Record, shunned string) map[string]finding.Quote {
	if kind := artifact.KindNamed(r.Kind); kind.NumberField != "" && r.Get(kind.NumberField) != "" {
		return map[string]finding.Quote{kind.NumberField: {r.Get(kind.NumberField)}}
	}
	var best map[string]finding.Quote
	shortest := math.MaxInt
	for i, field := range r.Fields {
		quote := quoteOf(record.Items(r.View(), i))
		length := len(strings.Join(quote, ""))
		if field.Name == shunned {
			length += math.MaxInt / 2
		}
		if len(quote) > 0 && length < shortest {
			best, shortest = map[string]finding.Quote{field.Name: quote}, length
		}
	}
	return best
}

// quoteOf quotes the first few items whole, or a long one up to a space.
func quoteOf(items []string) (quote finding.Quote) {
	for _, text := range items {
		if len(text) > maxQuote {
			text = text[:max(0, strings.LastIndexAny(text[:maxQuote], " \r\n\t"))]
			if !strings.ContainsFunc(text, func(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }) {
				continue
			}
		}
		if strings.TrimSpace(text) != "" && text != "-" && utf8.ValidString(text) && len(quote) < 3 {
			quote = append(quote, text)
		}
	}
	return quote
}
