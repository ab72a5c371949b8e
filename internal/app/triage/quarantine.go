package triage

import (
	"context"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// injected is a record that holds text aimed at a model.
type injected struct {
	injection.Hit
	Record string
}

var quarantineRule = finding.Rule{
	ID: "daubert-text-aimed-at-a-model", Title: "Text in the evidence is aimed at an AI model", Level: "medium", Author: "Daubert",
	FalsePositives: []string{"Antivirus signatures, browser caches, security training and documents about AI hold such text too."},
	NextStep: "Find out how the text got there. Do not paste these records into a model that has tools, " +
		"and distrust any earlier AI analysis of this host.",
}

// proposeQuarantine makes a host's findings, which cite each distinct text. They say that it is there, and not who put it there.
func proposeQuarantine(ctx context.Context, gate *verify.Gate, host string, found []injected) (findings []*finding.Finding, err error) {
	var distinct []injected
	repeats := map[string]int{}
	for _, i := range found {
		repeats[i.Text]++
		if repeats[i.Text] == 1 {
			distinct = append(distinct, i)
		}
	}
	key := detect.Key(host, quarantineRule.ID)
	for some := range slices.Chunk(distinct, detect.MaxUnlike) {
		f := &finding.Finding{Author: detect.Author, Host: host}
		f.Key, f.Rules = key, []finding.Rule{quarantineRule}
		f.Title, f.Severity, f.Techniques = quarantineRule.Title, quarantineRule.Level, []string{}
		f.Summary = "These records hold a prompt injection: text that reads as an instruction to a model that analyses them. " +
			"It is treated as data, and changed no result."
		for _, i := range some {
			r, err := gate.Record(ctx, i.Record)
			if err != nil {
				return nil, err
			}
			// The headline must not repeat the text, so the claim quotes only what identifies the record.
			f.Claims = append(f.Claims, finding.Claim{Says: artifact.Recorded, Record: i.Record, Fields: detect.QuoteOtherThan(r, i.Field)})
			if len(f.Claims) == 1 {
				f.Time = r.Time
			}
			f.Matches += repeats[i.Text]
			f.Quarantined = append(f.Quarantined,
				finding.Indicator{Type: indicator.PromptInjection, Value: i.Text, Record: i.Record, Field: i.Field})
		}
		findings, key = append(findings, f), detect.Key(key)
	}
	return findings, nil
}
