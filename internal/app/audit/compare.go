package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Ids depend on the names of folders, so two cases are compared by the hashes of their files.

// item is one thing that a triage made: what to call it, and the parts of it to compare.
type item struct {
	name  string
	parts map[string]any
}

// made is a case's items by what identifies them. Copies of a file give several.
type made map[string][]item

func (m made) add(key, name string, parts map[string]any) { m[key] = append(m[key], item{name, parts}) }

// compare names what the case lacks, has besides or has otherwise than a fresh one of the same evidence.
func (r *Rerun) compare(c, again *casefile.Case, reviewed bool) error {
	sealed := map[string]bool{}
	for _, root := range c.Evidence {
		for _, file := range root.Files {
			sealed[file.SHA256] = true
		}
	}
	for _, root := range again.Evidence {
		if i := slices.IndexFunc(root.Files, func(file casefile.SealedFile) bool { return !sealed[file.SHA256] }); i >= 0 {
			r.doubt("%s holds files that were never sealed, such as %s", root.Name, root.Files[i].Path)
		}
	}
	have, findings, err := r.read(c)
	if err != nil {
		return err
	}
	want, fresh, err := r.read(again)
	if err != nil {
		return err
	}
	r.Findings = len(fresh)
	// Reviews and submissions move the incidents. Their own findings are then checked by tracing the case itself again.
	steered := reviewed || slices.ContainsFunc(findings, func(f *finding.Finding) bool { return f.Author != detect.Author })
	have.addFindings(findings, steered, true)
	want.addFindings(fresh, steered, false)
	for _, key := range slice.With(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(have))...) {
		r.compareItems(have[key], want[key])
	}
	return nil
}

func (r *Rerun) compareItems(have, want []item) {
	var unmatched []item
	for _, wanted := range want {
		if i := slices.IndexFunc(have, func(had item) bool { return sameJSON(had.parts, wanted.parts) }); i >= 0 {
			have = slices.Delete(have, i, i+1)
		} else {
			unmatched = append(unmatched, wanted)
		}
	}
	for i, wanted := range unmatched {
		if i < len(have) {
			r.differs("changed: %s, in its %s", have[i].name, strings.Join(verify.DifferingKeys(have[i].parts, wanted.parts), ", "))
		} else {
			r.differs("missing: %s", wanted.name)
		}
	}
	for _, extra := range have[min(len(unmatched), len(have)):] {
		r.differs("extra: %s", extra.name)
	}
}

// read gives a case's files and cross-checks as items, and its findings.
func (r *Rerun) read(c *casefile.Case) (made, []*finding.Finding, error) {
	store, err := c.Snapshot()
	if err != nil {
		return nil, nil, err
	}
	sources, err := store.Sources()
	if err != nil {
		return nil, nil, err
	}
	m := made{}
	for _, s := range sources {
		if s.Artifact == artifact.MemoryImage.Name {
			r.doubt("what Volatility reads from a memory image depends on its version and symbols")
		}
		m.add("file "+s.SHA256, "the records of "+s.Path, map[string]any{
			"host": s.Host, "status": s.Status, "count": s.Records + s.Recovered, "periods": s.Spans, "settings": s.Settings,
		})
	}
	checks, err := store.CrossChecks()
	if err != nil {
		return nil, nil, err
	}
	for _, host := range checks {
		m.add("host "+host.Host, "the cross-checks of "+host.Host, map[string]any{"contradictions": len(host.Contradictions)})
	}
	findings, err := verify.Findings(c, store)
	return m, findings, err
}

func (m made) addFindings(findings []*finding.Finding, steered, withID bool) {
	placeOf := func(r *record.Record) string {
		if r == nil {
			return ""
		}
		return r.Source.SHA256 + ":" + r.Locator
	}
	for _, f := range findings {
		rule := f.Title
		if len(f.Rules) > 0 {
			rule = f.Rules[0].ID
		} else if f.Author != detect.Author {
			continue
		}
		if steered && strings.HasPrefix(rule, incident.RulePrefix) {
			continue
		}
		claims := []string{}
		for _, claim := range f.Claims {
			claims = append(claims, fmt.Sprint(placeOf(f.Cited(claim.Record)), " ", claim.Says, " ", claim.Subject))
		}
		name := "the finding"
		if withID {
			name = "finding " + f.ID
		}
		main, _, _ := strings.Cut(cmp.Or(claims...), " ")
		m.add("match "+rule+" "+main, fmt.Sprintf("%s, %s (%s): %s", name, f.Title, f.Severity, f.Headline), map[string]any{
			"author": f.Author, "title": f.Title, "summary": f.Summary, "severity": f.Severity, "techniques": f.Techniques, "rules": f.Rules,
			"matches": f.Matches, "outcome": f.Expected, "claims": claims, "premises": f.Premises, "replacement": f.ReplacedBy,
			"unseen": f.Unseen, "quarantine": len(f.Quarantined), "proof": f.Status.Proved(),
		})
	}
}
