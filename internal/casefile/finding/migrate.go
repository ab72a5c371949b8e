package finding

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// The first release stored a confirmed claim's statement only as a sentence. This is the one place that reads such a sentence.

// Migrate brings a finding that an earlier release stored up to date. Whatever loads a finding calls it.
func (f *Finding) Migrate() {
	for i := range f.Claims {
		c := &f.Claims[i]
		if c.Verdict != Supported || c.Established != nil {
			continue
		}
		c.CountsCopies = c.Says == Counted
		// Data that does not give the stored sentence is not what was established, and the audit says so.
		if e := c.readStatement(f.Cited(c.Record)); e != nil && e.Sentence() == c.Statement {
			c.Established = e
		}
	}
}

func (c *Claim) readStatement(r *record.Record) *Established {
	switch {
	case c.Query != nil:
		return c.readQuery()
	case r == nil:
		return nil
	case r.Kind == artifact.ToolLine.Name:
		e := c.OnOutput(r, "")
		_, rest, _ := strings.Cut(c.Statement, ` of "`)
		e.Tool = strings.TrimSuffix(rest, `" holds `+inQuotes(e.Subject))
		return e
	}
	e := c.OnRecord(r)
	if c.Says != artifact.Recorded {
		e.Subject = c.readSubject(r, *e)
	}
	rest := strings.TrimPrefix(c.Statement, e.opening())
	e.Time, rest = cutTime(rest, " at ")
	// The sentence has only the start of the command line. The record has all of it, in a field that the claim quotes.
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		command := Screen(r.Get(name))
		if strings.HasPrefix(rest, ", with the command line "+inQuotes(command)+" (") {
			e.Command = &command
			break
		}
	}
	return e
}

// readSubject finds the whole subject that the sentence starts with. Long ones may start alike; the claim then tells which.
func (c *Claim) readSubject(r *record.Record, e Established) (subject string) {
	for _, fact := range artifact.Facts(r) {
		e.Subject = Screen(fact.Subject)
		if fact.Says != c.Says || !strings.HasPrefix(c.Statement, e.opening()) {
			continue
		}
		if strings.HasSuffix(strings.ToLower(fact.Subject), strings.ToLower(c.Subject)) {
			return e.Subject
		}
		subject = cmp.Or(subject, e.Subject)
	}
	return subject
}

var periodAtEnd = regexp.MustCompile(`( from [-\d :]{19} UTC)?( to [-\d :]{19} UTC)?$`)

func (c *Claim) readQuery() *Established {
	e := c.OnQuery()
	period := periodAtEnd.FindString(c.Statement)
	rest := strings.TrimSuffix(c.Statement, clause(" with ", e.listQuoted(len(e.Quoted)))+period)
	e.Host = strings.TrimPrefix(strings.TrimPrefix(rest, e.opening()), " of ")
	e.From, period = cutTime(period, " from ")
	e.To, _ = cutTime(period, " to ")
	return e
}

// cutTime takes lead and a time off the start of text, if they are there.
func cutTime(text, lead string) (at time.Time, rest string) {
	rest, found := strings.CutPrefix(text, lead)
	if !found || len(rest) < len(timeInSentence) {
		return time.Time{}, text
	}
	at, _ = time.Parse(timeInSentence, rest[:len(timeInSentence)]) // a zero time will not give the sentence
	return at, rest[len(timeInSentence):]
}
