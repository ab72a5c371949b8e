package finding

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// The first release stored a confirmed claim's statement only as a sentence. This is the one place that reads such a sentence.
// Nothing shows it, since today's gate judges the claim again. It is read only to tell that release's work from a forgery.

// Migrate marks what only the first release did. Whatever loads a finding calls it.
func (f *Finding) Migrate() {
	for i := range f.Claims {
		if c := &f.Claims[i]; c.Says == Counted && c.Verdict == Supported && c.Established == nil {
			c.CountsCopies = true
		}
	}
}

var firstPredicates = map[artifact.Verb]string{
	"present": "was present on", "executed": "ran on", "blocked": "was blocked or removed on", "deleted": "was deleted on",
	"persisted": "was set to start by itself on", "logged_on": "logged on to", "connected": "was party to a network connection of",
}

const (
	firstTime    = `(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) UTC`
	firstWithout = "[withheld: text aimed at a model]"
)

var (
	firstRefusal = regexp.MustCompile(`^(?:Not established|Refuted): (?:a|the "\w+") claim ` +
		`(?:is not borne out by what it cites|goes further than its record|is contradicted by the evidence)$`)
	firstLeftOver = regexp.MustCompile(`^[, ]*(?:\d+ more fields?)?$`)
)

// HasFirstWording reports whether the first release can have written the claim's statement. r is its record, if it cites one,
// and times holds the times in that. host is the one that its query is bound to, if any.
func (c *Claim) HasFirstWording(r *record.Record, times []time.Time, host string) bool {
	switch {
	case c.Verdict != Supported:
		return firstRefusal.MatchString(c.Statement)
	case c.Query != nil:
		return c.hasFirstQueryWording(host)
	case r == nil:
		return false
	case r.Kind == artifact.ToolLine.Name:
		text := strings.Join(c.OutputQuotes(), "; ")
		parts := match(c.Statement, `Tool output: line `+regexp.QuoteMeta(r.Locator)+` of ".*?" holds "(.*)"`)
		return parts != nil && (parts[1] == excerpt(text) || parts[1] == firstWithout)
	}
	onHost := `(?i:` + orWithheld(r.Host) + `)(?: at ` + firstTime + `)?`
	label := `(?:second-hand )?(?:recovered )?` + orWithheld(artifact.Label(r))
	isHeld := func(at string) bool {
		return at == "" || slices.ContainsFunc(times, func(t time.Time) bool { return t.UTC().Format(time.DateTime) == at })
	}
	if c.Says == artifact.Recorded {
		parts := match(c.Statement, label+` on `+onHost+` records (.*)`)
		return parts != nil && isHeld(parts[1]) && listsOnly(parts[2], c.Subject, c.Fields)
	}
	parts := match(c.Statement, `(.*) `+firstPredicates[c.Says]+` `+onHost+`(?:, with the command line "(.*)")? \(`+label+`\)`)
	return parts != nil && c.hasFirstSubject(r, parts[1]) && isHeld(parts[2]) && IsIn(r, parts[3])
}

// hasFirstSubject allows for a claim that gave its subject in short, where the sentence has it as the record does.
func (c *Claim) hasFirstSubject(r *record.Record, subject string) bool {
	name := winpath.Base(c.Subject)
	inFull := IsIn(r, subject) && (strings.HasSuffix(subject, "…") || strings.EqualFold(winpath.Base(subject), name))
	return subject == firstWithout || IsIn(r, name) && (inFull || subject == words.Clip(c.Subject, 200))
}

func (c *Claim) hasFirstQueryWording(host string) bool {
	found := "no " + c.Query.Kind + " record"
	if c.Count != nil && *c.Count > 0 {
		found = words.Count(*c.Count, strings.TrimSpace(c.Query.Kind+" record"))
	}
	parts := match(c.Statement, `The evidence holds `+regexp.QuoteMeta(found)+`(?: of (?i:`+orWithheld(host)+`))?(?: with (.*?))?`+
		`(?: from `+firstTime+`)?(?: to `+firstTime+`)?`)
	return parts != nil && listsOnly(parts[1], "", c.Query.Fields)
}

// listsOnly reports whether a list in a sentence holds nothing but a claim's own values.
func listsOnly(list, subject string, fields map[string]Quote) bool {
	if subject != "" {
		list = strings.TrimPrefix(strings.TrimPrefix(list, inQuotes(subject)), `"`+firstWithout+`"`)
	}
	for cut := true; cut; {
		list, cut = strings.TrimPrefix(list, ", "), false
		for name, quote := range fields {
			for _, text := range []string{strings.Join(quote, "; "), firstWithout} {
				if rest, found := strings.CutPrefix(list, name+" "+inQuotes(text)); found && !cut {
					list, cut = rest, true
				}
			}
		}
	}
	return firstLeftOver.MatchString(list)
}

// IsIn reports whether a record holds a value as a sentence or list spells it: on one line, in any letter case, perhaps cut short.
func IsIn(r *record.Record, value string) bool {
	plain := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	wanted := plain(strings.TrimSuffix(value, "…"))
	return value == firstWithout || slices.ContainsFunc(r.Fields, func(f record.Field) bool {
		return strings.Contains(plain(f.Text+" "+strings.Join(f.Items, " ")), wanted)
	})
}

func orWithheld(value string) string {
	return `(?:` + regexp.QuoteMeta(value) + `|` + regexp.QuoteMeta(firstWithout) + `)`
}

// match is nil unless the pattern is sound and fits the whole sentence.
func match(sentence, pattern string) []string {
	whole, err := regexp.Compile(`(?s)^` + pattern + `$`)
	if err != nil {
		return nil
	}
	return whole.FindStringSubmatch(sentence)
}

// FirstOutcome is the outcome that the first release drew from the stored verdicts.
func (f *Finding) FirstOutcome() string {
	proves := func(verb artifact.Verb) bool {
		return slices.ContainsFunc(f.Claims, func(c Claim) bool { return c.Says == verb && c.Verdict == Supported })
	}
	if len(f.Claims) == 0 || f.Claims[0].Verdict != Supported {
		return OutcomeUnknown
	}
	main, audited := f.Claims[0], ""
	if r := f.Cited(main.Record); r != nil && len(f.Rules) > 0 && main.Says == artifact.Recorded {
		audited = string(artifact.AuditResult(r))
	}
	switch {
	case proves("blocked"):
		return OutcomeBlocked
	case slices.Contains([]string{OutcomeExecuted, OutcomeAttempted, OutcomeBlocked, OutcomeDropped}, f.Expected):
		return f.Expected
	case audited == "success" || audited != "" && proves("logged_on"):
		return OutcomeExecuted
	case audited == "failure":
		return OutcomeAttempted
	case main.Says == "present":
		return OutcomeDropped
	case firstPredicates[main.Says] == "":
		return OutcomeUnknown
	}
	return OutcomeExecuted
}
