package detect

import (
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// FindingOf proposes that some records show what a rule in code describes. The first is its main claim.
func FindingOf(rule finding.Rule, records []*record.Record) *finding.Finding {
	f := &finding.Finding{Author: Author, Host: records[0].Host, Time: records[0].Time, Records: records}
	f.Key, f.Rules, f.Matches = Key(f.Host, rule.ID, records[0].ID()), []finding.Rule{rule}, len(records)
	f.Title, f.Severity, f.Techniques = rule.Title, rule.Level, []string{}
	for _, tag := range rule.Tags {
		if id := attack.TaggedTechnique(tag); id != "" {
			f.Techniques = append(f.Techniques, id)
		}
	}
	for _, r := range records {
		f.Claims = append(f.Claims, ClaimOn(r, nil))
	}
	return f
}
