package report

import (
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// quarantine is the text in a case's evidence that is aimed at a model. Reports get pasted into models, so they leave it out.
type quarantine struct {
	texts  []string
	places map[[2]string]bool // by record and field
}

func quarantineOf(findings []*finding.Finding) (held quarantine) {
	held.places = map[[2]string]bool{}
	detector := injection.NewDetector()
	for _, f := range findings {
		for _, q := range f.Quarantined {
			held.texts, held.places[[2]string{q.Record, q.Field}] = append(held.texts, q.Value), true
		}
		// The quarantine's own finding lists only the first few texts.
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

// withheld stands where quarantined text would.
const withheld = "[quarantined text]"

func (held quarantine) isQuarantined(text string) bool {
	return slices.ContainsFunc(held.texts, func(q string) bool { return q != "" && strings.Contains(text, q) })
}

// cleansed gives the record without its quarantined fields, and whether it had any.
func (held quarantine) cleansed(r *record.Record) (clean *record.Record, tainted bool) {
	copied, id := *r, r.ID()
	copied.Fields = slices.Clone(r.Fields)
	for i, field := range copied.Fields {
		if held.places[[2]string{id, field.Name}] || held.isQuarantined(field.Text) || slices.ContainsFunc(field.Items, held.isQuarantined) {
			copied.Fields[i], tainted = record.Field{Name: field.Name, Text: withheld}, true
		}
	}
	return &copied, tainted
}

func quarantinedHeadline(r *record.Record) string {
	return "A record (" + artifact.Label(r) + ") of " + r.Host + " holds quarantined text"
}
