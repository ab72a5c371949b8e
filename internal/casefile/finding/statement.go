package finding

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
)

// A statement is made of fixed words and of values that were re-read, never of the submitter's prose.

// Established is what the gate established of a confirmed claim. The claim's statement is written from this alone.
// A value that holds text aimed at a model is withheld.
type Established struct {
	Says    artifact.Verb `json:"says"`
	Subject string        `json:"subject,omitempty"`
	Host    string        `json:"host,omitempty"`
	// Time is to the second, and Timing is what it means, unless that is when it happened.
	Time   time.Time    `json:"time,omitzero"`
	Timing event.Timing `json:"timing,omitempty"`
	// Phrase has the event's own words for the verb, State says whether the subject starts by itself, and Details who, where to or with what.
	Phrase  string         `json:"phrase,omitempty"`
	State   string         `json:"state,omitempty"`
	Details []event.Detail `json:"details,omitempty"`
	// Command is the command line of a start, if the claim quotes from it. It may be empty.
	Command *string `json:"command_line,omitempty"`
	// Label names the record's kind; for an event, its log and id.
	Label      string `json:"label,omitempty"`
	Recovered  bool   `json:"recovered,omitempty"`
	SecondHand bool   `json:"second_hand,omitempty"`
	// Assumed is what the time or the text rests on that nothing told.
	Assumed record.Assumed `json:"assumed,omitempty"`
	// Quoted holds the fields of a recorded claim or of a query, the most telling first.
	Quoted []Quoted `json:"quoted,omitempty"`

	// Count is how many records of Kind a query found between From and To. WithCopies marks a count of the first release.
	WithCopies bool      `json:"with_copies,omitempty"`
	Count      int64     `json:"count,omitempty"`
	Kind       string    `json:"kind,omitempty"`
	Where      string    `json:"where,omitempty"`
	From       time.Time `json:"from,omitzero"`
	To         time.Time `json:"to,omitzero"`

	// A linked claim's record follows from Cause by Relation, and Subject is what they share.
	Relation link.Relation `json:"relation,omitempty"`
	Basis    link.Basis    `json:"basis,omitempty"`
	Cause    *Established  `json:"cause,omitempty"`
	// Tool is the start of the command whose output holds Subject, and Line the number of the line.
	Tool string `json:"tool,omitempty"`
	Line string `json:"line,omitempty"`
}

// Quoted is a field with the text that was found in it.
type Quoted struct {
	Field string `json:"field"`
	Text  string `json:"text"`
}

// OnRecord gives what follows from a confirmed claim and its record alone.
// The gate adds the time.
func (c *Claim) OnRecord(r *record.Record) *Established {
	e := &Established{Says: c.Says, Host: Screen(r.Host), Label: Screen(artifact.Label(r))}
	e.Recovered, e.SecondHand, e.Assumed = r.Recovered, r.SecondHand, r.Assumed
	if kind := artifact.KindNamed(r.Kind); c.Says == artifact.Recorded && kind != nil {
		e.Subject = Screen(c.Subject)
		e.Quoted = quoted(c.Fields, kind.Summary)
	}
	return e
}

// OnFact is OnRecord for a claim that a fact of its record proves. at is one of the fact's times, if it has any.
func (c *Claim) OnFact(fact event.Fact, at time.Time) *Established {
	const maxDetail = 1000
	e := c.OnRecord(fact.Event.Record)
	e.Says, e.Subject, e.Phrase, e.State = fact.Says, Screen(fact.Subject), fact.Phrase, fact.State()
	if len(fact.Times) > 0 {
		e.Time, e.Timing = at, fact.Timing
	}
	for _, detail := range fact.Details() {
		e.Details = append(e.Details, event.Detail{Lead: detail.Lead, Text: words.Clip(Screen(detail.Text), maxDetail)})
	}
	return e
}

// OnOutput is OnRecord for a line that command printed.
func (c *Claim) OnOutput(r *record.Record, command string) *Established {
	text := strings.Join(c.OutputQuotes(), "; ")
	return &Established{Says: c.Says, Subject: Screen(text), Tool: excerpt(Screen(command)), Line: r.Locator}
}

// OutputQuotes lists what the claim says that a line of tool output holds.
func (c *Claim) OutputQuotes() (quotes []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		if record.Key(name) == "text" {
			quotes = append(quotes, c.Fields[name]...)
		}
	}
	if c.Subject != "" {
		quotes = append(quotes, c.Subject)
	}
	return quotes
}

// OnQuery is OnRecord for a counted or absent claim. The gate adds the host and the period.
func (c *Claim) OnQuery() *Established {
	e := &Established{Says: c.Says, Kind: c.Query.Kind, Quoted: quoted(c.Query.Fields, nil), WithCopies: c.CountsCopies}
	e.Where = Screen(strings.TrimSpace(c.Query.Where))
	if c.Count != nil {
		e.Count = *c.Count
	}
	return e
}

// quoted puts the preferred fields first, and the others in order of name.
func quoted(fields map[string]Quote, preferred []string) (all []Quoted) {
	rank := func(name string) uint {
		i := slices.IndexFunc(preferred, func(own string) bool { return record.Key(own) == record.Key(name) })
		return uint(i) // -1 becomes the largest
	}
	names := slices.Sorted(maps.Keys(fields))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	for _, name := range names {
		all = append(all, Quoted{Screen(name), Screen(strings.Join(fields[name], "; "))})
	}
	return all
}

// Screen keeps text that is aimed at a model out of sentences that speak with Daubert's voice.
func Screen(value string) string {
	if _, found := injection.Text([]byte(value)); found {
		return "[withheld: text aimed at a model]"
	}
	return value
}

// Shown spells a value for a sentence: screened, short, on one line and in quotes.
func Shown(value string) string { return inQuotes(Screen(value)) }

func inQuotes(value string) string { return `"` + excerpt(value) + `"` }

func excerpt(value string) string {
	return words.Clip(strings.Join(strings.Fields(words.Clip(value, 1000)), " "), 200)
}

var predicates = map[artifact.Verb]string{
	artifact.Present:   "was present on",
	artifact.Executed:  "ran on",
	artifact.Blocked:   "was blocked or removed on",
	artifact.Persisted: "was set to start by itself on",
	artifact.Deleted:   "was deleted on",
	artifact.LoggedOn:  "logged on to",
	artifact.Connected: "was party to a network connection of",
	event.Installed:    "was installed on",
	event.Changed:      "was changed on",
}

// StateInWords ends a sentence about something that was set up. It is empty if the record does not tell the state.
func StateInWords(state string) string {
	return map[string]string{
		event.Automatic: ", and was set to start by itself", event.Manual: ", to start only on demand", event.Disabled: ", and was disabled",
	}[state]
}

// when gives the time with its meaning.
func (e *Established) when() string {
	switch at := e.dated(""); {
	case at == "":
		return ""
	case e.Timing == event.AtOrBefore:
		return " at or before " + at
	case e.Timing == event.Claimed:
		return " (stamped " + at + ", which anyone who writes it can choose)"
	case e.Timing == event.Untimed:
		return " (stamped " + at + ", which need not be when anything was done)"
	default:
		return " at " + at
	}
}

// Sentence writes the statement.
func (e *Established) Sentence() string {
	switch {
	case e.Line != "":
		return fmt.Sprintf(`Tool output: line %s of "%s" holds %s`, e.Line, e.Tool, inQuotes(e.Subject))
	case e.Says == Linked:
		effect := e.source() + " on " + e.Host + e.dated(" at ")
		cause := e.Cause.source() + e.Cause.dated(" at ")
		return effect + " " + e.Relation.Words(words.Clip(e.Subject, 200)) + " " + cause + " (" + string(e.Basis) + " link)"
	case e.Says == Counted || e.Says == Absent:
		period := dated(" from ", e.From) + dated(" to ", e.To)
		if e.WithCopies {
			period += ", counting any copies"
		}
		tests := clause(" with ", e.listQuoted(len(e.Quoted)))
		if e.Where != "" {
			tests += " where [" + e.Where + "]"
		}
		return e.opening() + clause(" of ", e.Host) + tests + period
	case e.Says == artifact.Recorded:
		values := e.listQuoted(3)
		if e.Subject != "" {
			values = inQuotes(e.Subject) + clause(", ", values)
		}
		return e.opening() + e.when() + " records " + values
	}
	text := e.opening() + e.when()
	for _, detail := range e.Details {
		text += ", " + detail.Lead + " " + excerpt(detail.Text)
	}
	text += StateInWords(e.State)
	if e.Command != nil {
		text += ", with the command line " + inQuotes(*e.Command)
	}
	return text + " (" + e.source() + ")"
}

// Brief is the statement without its command line, for where that is shown beneath it.
func (j Judgement) Brief() string {
	if j.Established == nil {
		return j.Statement // a refusal
	}
	brief := *j.Established
	brief.Command = nil
	return brief.Sentence()
}

// Command is the command line that the statement gives the start of, if any.
func (j Judgement) Command() string {
	if j.Established == nil || j.Established.Command == nil {
		return ""
	}
	return *j.Established.Command
}

func (e *Established) opening() string {
	switch {
	case e.Says == artifact.Recorded:
		return e.source() + " on " + e.Host
	case e.Says != Counted && e.Says != Absent:
		return words.Clip(e.Subject, 200) + " " + cmp.Or(e.Phrase, predicates[e.Says]) + " " + e.Host
	case e.Count == 0:
		return "The evidence holds no " + e.Kind + " record"
	}
	return "The evidence holds " + words.Count(e.Count, strings.TrimSpace(e.Kind+" record"))
}

func (e *Established) source() string {
	label := e.Label
	if e.Recovered {
		label = "recovered " + label
	}
	if e.SecondHand {
		label = "second-hand " + label
	}
	if e.Assumed&record.AssumedCodePage != 0 {
		label += ", code page assumed"
	}
	return label
}

func (e *Established) listQuoted(limit int) string {
	var parts []string
	for _, q := range e.Quoted[:min(len(e.Quoted), limit)] {
		parts = append(parts, q.Field+" "+inQuotes(q.Text))
	}
	if len(e.Quoted) > limit {
		parts = append(parts, words.Count(len(e.Quoted)-limit, "more field"))
	}
	return strings.Join(parts, ", ")
}

// clause is empty if value is.
func clause(lead, value string) string {
	if value == "" {
		return ""
	}
	return lead + value
}

const timeInSentence = time.DateTime + " UTC"

// dated gives the claim's time, with what was assumed to get it.
func (e *Established) dated(lead string) string {
	if e.Time.IsZero() {
		return ""
	}
	return dated(lead, e.Time) + e.Assumed.OfTime().Aside()
}

// TimeAssumed is what was assumed of the times that the finding cites.
func (f *Finding) TimeAssumed() (assumed record.Assumed) {
	for _, r := range f.Records {
		assumed |= r.Assumed.OfTime()
	}
	return assumed
}

func dated(lead string, t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return lead + t.UTC().Format(timeInSentence)
}
