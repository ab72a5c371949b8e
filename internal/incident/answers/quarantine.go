package answers

import (
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Quarantine is the text in a case's evidence that is aimed at a model. Reports get pasted into models, so they leave it out.
type Quarantine struct {
	texts  []string
	places map[[2]string]bool // by record and field
}

// QuarantineIn gives that text in the findings that the answers were drawn from. Answers that were read from JSON must gather it again.
func (a *Answers) QuarantineIn(findings []*finding.Finding) Quarantine {
	if a.held.places == nil {
		return quarantineOf(findings)
	}
	return a.held
}

func quarantineOf(findings []*finding.Finding) (held Quarantine) {
	held.places = map[[2]string]bool{}
	detector := new(injection.Detector)
	for _, f := range findings {
		for _, q := range f.Quarantined {
			held.texts, held.places[[2]string{q.Record, q.Field}] = append(held.texts, q.Value), true
		}
		// The quarantine's own finding cites one record for each text.
		for _, r := range f.Records {
			if hit, found := detector.Record(r.View()); found {
				held.texts, held.places[[2]string{r.ID(), hit.Field}] = append(held.texts, hit.Text), true
			}
		}
	}
	slices.Sort(held.texts) // every host of an engagement may hold the same one
	held.texts = slices.Compact(held.texts)
	return held
}

// Withheld stands where quarantined text would.
const Withheld = "[quarantined text]"

// IsQuarantined reports whether text holds any of it.
func (held Quarantine) IsQuarantined(text string) bool {
	return slices.ContainsFunc(held.texts, func(q string) bool { return q != "" && strings.Contains(text, q) })
}

// Cleansed gives the record without its quarantined fields, and whether it had any.
func (held Quarantine) Cleansed(r *record.Record) (clean *record.Record, tainted bool) {
	copied, id := *r, r.ID()
	copied.Fields = slices.Clone(r.Fields)
	for i, field := range copied.Fields {
		if held.places[[2]string{id, field.Name}] || held.IsQuarantined(field.Text) ||
			slices.ContainsFunc(field.Items, held.IsQuarantined) {
			copied.Fields[i], tainted = record.Field{Name: field.Name, Text: Withheld}, true
		}
	}
	return &copied, tainted
}

// QuarantinedHeadline stands in for a statement about such a record.
func QuarantinedHeadline(r *record.Record) string {
	return "A record (" + artifact.Label(r) + ") of " + r.Host + " holds quarantined text"
}
