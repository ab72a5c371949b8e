package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Exhibit is a record with all that a reader needs to check it.
type Exhibit struct {
	// Record is without its fields. Fields gives them as text, since a browser would round long numbers.
	Record *record.Record `json:"record"`
	Fields [][2]string    `json:"fields"`
	Events [][][2]string  `json:"events,omitempty"`
	Label  string         `json:"label"`
	// Description is the record in words, and Decoded what the codes among its fields mean.
	Description string            `json:"description,omitempty"`
	Decoded     map[string]string `json:"decoded,omitempty"`
	// Caveat says what a record of this kind does not prove.
	Caveat  string   `json:"caveat,omitempty"`
	Windows []Window `json:"windows,omitempty"`
	Marks   []Mark   `json:"marks,omitempty"`
	// Note says why there are no bytes, or what the offsets count.
	Note      string     `json:"note,omitempty"`
	Citations []Citation `json:"citations,omitempty"`
	// Ledger numbers the entries that sealed and parsed its file, and judged the findings that cite it.
	Ledger []int64 `json:"ledger"`

	whole *record.Record
}

// Citation is one use of a record by a finding.
type Citation struct {
	Finding string `json:"finding"`
	// Role is claim, member, lead, or "witness" for a corroborating record.
	Role      string          `json:"role"`
	Statement string          `json:"statement"`
	Verdict   finding.Verdict `json:"verdict,omitempty"`
	Checks    []finding.Check `json:"checks,omitempty"`
	// Fields names the fields that were quoted or compared.
	Fields []string `json:"fields,omitempty"`

	quotes record.Fields
	judged int64
	stored *record.Record
}

// A record that many findings share, such as a logon, names only the first of them.
const maxCitations = 12

// citationsOf lists the uses of each record. The order is that of findings, with all main claims
// before other claims, and those before corroborating records and leads, so that a budget cuts off the least.
func citationsOf(findings []*finding.Finding) (uses map[string][]Citation, order []string) {
	uses = map[string][]Citation{}
	add := func(f *finding.Finding, id string, use Citation) {
		if id == "" || len(uses[id]) == maxCitations {
			return
		}
		if uses[id] == nil {
			order = append(order, id)
		}
		use.Finding, use.judged, use.stored = f.ID, judgedAt(f), f.Cited(id)
		uses[id] = append(uses[id], use)
	}
	// The findings that a page shows in full come first, with all that they cite.
	for _, group := range [][]*finding.Finding{findings[:min(len(findings), fullFindings)], findings[min(len(findings), fullFindings):]} {
		for _, main := range []bool{true, false} {
			for _, f := range group {
				for i, claim := range f.Claims {
					if (i == 0) == main {
						add(f, claim.Record, claimCitation(claim))
					}
				}
			}
		}
		for _, f := range group {
			for _, claim := range f.Claims {
				for _, w := range claim.Corroborators {
					add(f, w.Record, corroboratorCitation(w))
				}
				for _, member := range claim.Members {
					add(f, member, Citation{Role: "member", Statement: claim.Statement, Verdict: claim.Verdict, Checks: claim.Checks})
				}
			}
			for _, lead := range f.Leads {
				add(f, lead.Record, Citation{Role: "lead", Statement: "A related record (" + lead.Relation + "): context, not a claim."})
			}
		}
	}
	return uses, order
}

func claimCitation(claim finding.Claim) Citation {
	use := Citation{Role: "claim", Statement: claim.Statement, Verdict: claim.Verdict, Checks: claim.Checks,
		Fields: slices.Sorted(maps.Keys(claim.Fields))}
	for _, name := range use.Fields {
		for _, text := range claim.Fields[name] {
			use.quotes.AddText(name, text)
		}
	}
	return use
}

func corroboratorCitation(w finding.Corroborator) Citation {
	use := Citation{Role: "witness", Statement: w.Mechanism + " conflicts: " + w.Note, Fields: slices.Sorted(maps.Keys(w.Fields))}
	if w.Agrees {
		use.Statement = w.Mechanism + " agrees: " + w.Note
	}
	for _, name := range use.Fields {
		use.quotes.AddText(name, w.Fields[name])
	}
	return use
}

// judgedAt numbers the ledger entry that gave a finding its present status.
func judgedAt(f *finding.Finding) int64 {
	if len(f.History) == 0 {
		return 0
	}
	return f.History[len(f.History)-1].Ledger
}

// exhibit re-reads a record and its bytes. If the evidence cannot be read, the copy that a finding
// holds stands in, and says so.
func (r *reader) exhibit(ctx context.Context, id string, withBytes bool) (*Exhibit, error) {
	e := &Exhibit{Citations: r.uses[id]}
	var stored *record.Record
	for _, use := range e.Citations {
		stored = cmp.Or(stored, use.stored)
	}
	var err error
	e.whole = stored
	if withBytes || stored == nil {
		e.whole, err = r.gate.Record(ctx, id)
	}
	switch {
	case err != nil && stored == nil || ctx.Err() != nil:
		return nil, cmp.Or(ctx.Err(), err)
	case err != nil:
		e.whole = stored
	case withBytes:
		err = r.addBytes(e)
	default:
		e.Note = "This file holds the bytes of the most severe findings only. `daubert serve` shows those of every record."
	}
	if err != nil {
		e.Windows, e.Marks = nil, nil
		e.Note = "These fields are as the case stored them. The evidence could not be read just now; `daubert verify` says why."
	}
	e.Label, e.Ledger = artifact.Label(e.whole), r.custody(e)
	e.Description, e.Decoded = artifact.Describe(e.whole), map[string]string{}
	for _, code := range artifact.Decoded(e.whole) {
		e.Decoded[code.Field] = code.Meaning
	}
	if kind := artifact.KindNamed(e.whole.Kind); kind != nil {
		e.Caveat = kind.Caveat
	}
	bare := *e.whole
	bare.Fields = nil
	e.Record, e.Fields = &bare, fieldTexts(e.whole.Fields, maxFieldText)
	for _, shown := range artifact.Events(e.whole) {
		e.Events = append(e.Events, fieldTexts(shown.Fields(), maxEventText))
	}
	return e, nil
}

func fieldTexts(fields record.Fields, limit int) [][2]string {
	texts := [][2]string{}
	for _, field := range fields {
		texts = append(texts, [2]string{field.Name, words.Clip(field.Text+strings.Join(field.Items, "\n"), limit)})
	}
	return texts
}

// An event only repeats what the record's own fields give whole.
const maxEventText = 500

const maxFieldText = 40_000

// size is roughly what the exhibit adds to a page.
func (e *Exhibit) size() int {
	size := 500 + len(e.Description) + 700*len(e.Citations)
	for _, field := range slices.Concat(e.Fields, slices.Concat(e.Events...)) {
		size += len(field[0]) + len(field[1]) + 8
	}
	for _, w := range e.Windows {
		size += len(w.Data) * 4 / 3
	}
	return size
}

func (r *reader) addBytes(e *Exhibit) error {
	err := r.gate.Evidence().Use(r.gate.Source(e.whole.Source.ID).Source, func(open *source.Open) error {
		return e.readBytes(open, quotesOf(e))
	})
	return cmp.Or(r.gate.Evidence().Err(), err)
}

// quotesOf gives what the findings quote of a record, or else its most telling fields.
func quotesOf(e *Exhibit) (quotes record.Fields) {
	for _, use := range e.Citations {
		for _, quote := range use.quotes {
			if !slices.ContainsFunc(quotes, func(q record.Field) bool { return q.Name == quote.Name && q.Text == quote.Text }) {
				quotes = append(quotes, quote)
			}
		}
	}
	if quotes == nil {
		for _, name := range artifact.Telling(e.whole, 3) {
			quotes.AddText(name, e.whole.Get(name))
		}
	}
	return quotes
}
