package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// The validators.
const (
	citation  = "citation"
	hash      = "hash"
	fidelity  = "fidelity"
	proof     = "proof"
	timing    = "time"
	platform  = "platform"
	existence = "path_existence"
	coverage  = "coverage"
	skeptic   = "skeptic"
)

// claimCheck is one claim under examination.
type claimCheck struct {
	*finding.Claim
	record        *record.Record  // nil if it cites none that exists
	facts         []artifact.Fact // those of the record that the claim asserts
	corroborating []*record.Record
	offered       []*record.Record // to be weighed beside those that the search finds
	// rivals holds when the claim's own mechanism saw the same program start besides.
	rivals []time.Time
	host   string
	// at is the claim's time, and timing what that means.
	at     time.Time
	timing event.Timing
	// detected is set if a rule made the claim. Its verb is then no assertion, but the strongest that the record was thought to prove.
	detected bool
}

var verdictWeight = map[finding.Verdict]int{finding.Unconfirmed: 1, finding.Overstated: 2, finding.Contradicted: 3}

func (c *claimCheck) note(validator string, result finding.Result, format string, args ...any) {
	c.Checks = append(c.Checks, finding.Check{Validator: validator, Result: result, Reason: fmt.Sprintf(format, args...)})
}

func (c *claimCheck) pass(validator string) { c.note(validator, finding.Pass, "") }

// fail gives the claim a verdict, unless it has a worse one. The reason says what to fix.
func (c *claimCheck) fail(validator string, verdict finding.Verdict, format string, args ...any) {
	result := finding.SoftFail
	if verdict == finding.Contradicted {
		result = finding.HardFail
	}
	c.note(validator, result, format, args...)
	if verdictWeight[verdict] > verdictWeight[c.Verdict] {
		c.Verdict = verdict
	}
}

// finish writes the statement, and marks the validators that had nothing to say, so that every claim shows all of them.
func (c *claimCheck) finish() {
	if c.Verdict == finding.Supported {
		c.Statement = c.Established.Sentence()
	} else {
		c.Established, c.Statement = nil, refusal(c.Claim)
	}
	for _, validator := range []string{citation, hash, fidelity, proof, timing, platform, existence, coverage, skeptic} {
		if !slices.ContainsFunc(c.Checks, func(done finding.Check) bool { return done.Validator == validator }) {
			c.note(validator, finding.NotApplicable, "")
		}
	}
}

// checkClaim runs the validators that need only the claim and the evidence. An error means that they could not run.
// A query that has been judged before stays bound to the sources that it was run over.
func (g *Gate) checkClaim(ctx context.Context, claim *finding.Claim, detected bool) (*claimCheck, error) {
	sources := claim.Sources
	claim.Judgement = finding.Judgement{Verdict: finding.Supported, CountsCopies: claim.CountsCopies}
	c := &claimCheck{Claim: claim, detected: detected}
	var err error
	switch {
	case !slices.Contains(finding.Verbs, c.Says):
		c.fail(proof, finding.Unconfirmed, "says is %q; use one of %v", c.Says, finding.Verbs)
	case c.Says == finding.Counted || c.Says == finding.Absent:
		err = g.checkQuery(ctx, c, sources)
	case c.Record == "":
		c.fail(citation, finding.Unconfirmed, "it cites no record; give the id of one, as `daubert search` shows it")
	case c.Query != nil || c.Count != nil:
		c.fail(proof, finding.Unconfirmed, "only counted and absent claims take a query or a count")
	case c.Says == finding.Linked:
		err = g.checkLink(ctx, c)
	case c.From != "" || c.Relation != "" || c.Via != "":
		c.fail(proof, finding.Unconfirmed, "only a linked claim takes from, relation or via")
	default:
		err = g.checkRecord(ctx, c)
	}
	return c, err
}

func (g *Gate) checkRecord(ctx context.Context, c *claimCheck) (err error) {
	c.record, err = g.Record(ctx, c.Record)
	if errors.Is(err, artifact.ErrNoRecord) {
		c.fail(citation, finding.Contradicted, "%v", err)
		return nil
	} else if err != nil {
		return err
	}
	c.host, c.at, c.timing = c.record.Host, c.record.Time, artifact.TimingOf(c.record)
	c.pass(citation)
	c.note(hash, finding.Pass, "the bytes that were read lead to the sealed SHA-256")
	g.checkFields(c)
	g.checkPlatform(c)
	checkProof(c)
	checkTime(c)
	if c.Verdict == finding.Supported {
		c.Established = establish(c)
	}
	if c.record.Kind == artifact.ToolLine.Name {
		return g.checkToolOutput(c)
	}
	return nil
}

func (g *Gate) checkFields(c *claimCheck) {
	before := len(c.Checks)
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		items, present := values(c.record, name)
		if !present {
			c.fail(fidelity, finding.Contradicted, "record %s has no field %s%s", c.Record, name, elsewhere(c.record, c.Fields[name]))
		}
		for _, quote := range c.Fields[name] {
			if present && !slices.ContainsFunc(items, func(item string) bool { return holdsQuote(c.record, item, quote) }) {
				c.fail(fidelity, finding.Contradicted, "%s in record %s is %s, which does not hold %s as whole tokens%s",
					name, c.Record, finding.Shown(strings.Join(items, "; ")), finding.Shown(quote),
					elsewhere(c.record, finding.Quote{quote}))
			}
		}
	}
	if c.Host != "" && !strings.EqualFold(c.Host, c.host) {
		if host, err := g.coverage.Host(c.Host); err != nil || host.Name != c.host {
			c.fail(fidelity, finding.Contradicted, "record %s is from %s, not %s", c.Record, c.host, c.Host)
		}
	}
	if len(c.Checks) == before && (len(c.Fields) > 0 || c.Host != "") {
		c.pass(fidelity)
	}
}

// elsewhere points to the field that does hold a quote.
func elsewhere(r *record.Record, quotes finding.Quote) string {
	for _, field := range r.Fields {
		for _, item := range append([]string{field.Text}, field.Items...) {
			if len(quotes) > 0 && item != "" && holdsQuote(r, item, quotes[0]) {
				return "; that value is in " + field.Name
			}
		}
	}
	return ""
}

var (
	windowsPath = regexp.MustCompile(`(?i)^([a-z]:\\|\\device\\|hk(lm|u|cu|ey_\w+)\\)`)
	unixPath    = regexp.MustCompile(`^/(etc|usr|bin|sbin|var|tmp|home|root|opt|dev)/`)
)

func (g *Gate) checkPlatform(c *claimCheck) {
	host, err := g.coverage.Host(c.host)
	switch {
	case err != nil || host.Platform == "" || c.Subject == "":
	case Mentions(c.record, c.Subject):
		c.pass(platform) // whatever it looks like, the evidence holds it
	case host.Platform == artifact.Linux && windowsPath.MatchString(c.Subject),
		host.Platform == artifact.Windows && unixPath.MatchString(c.Subject):
		c.fail(platform, finding.Contradicted, "%s is a %s host, which has no %s", host.Name, host.Platform, finding.Shown(c.Subject))
	default:
		c.pass(platform)
	}
}

// Mentions reports whether some field of a record holds text as whole tokens.
func Mentions(r *record.Record, text string) bool {
	values := allValues(r)
	return slices.Contains(values, text) || slices.ContainsFunc(values, func(value string) bool { return holdsQuote(r, value, text) })
}

func checkProof(c *claimCheck) {
	switch {
	case c.Says == artifact.Recorded && c.Subject != "" && !Mentions(c.record, c.Subject):
		c.fail(proof, finding.Unconfirmed, "record %s does not hold %s", c.Record, finding.Shown(c.Subject))
	case c.Says == artifact.Recorded && c.Subject == "" && !assertsSomething(c.Fields):
		c.fail(proof, finding.Unconfirmed, "it asserts nothing; quote the values that matter in fields")
	case c.Says == artifact.Recorded:
		c.pass(proof)
	case c.Subject == "":
		c.fail(proof, finding.Unconfirmed, "%s needs a subject. %s", c.Says, whatItProves(c.record))
	default:
		c.facts = c.factsSaying(c.Says)
		// The first release's rules said `persisted` of all that was installed.
		if len(c.facts) == 0 && c.detected && c.Says == event.Persisted {
			c.facts = c.factsSaying(event.Installed)
		}
		if len(c.facts) > 0 {
			c.pass(proof)
		} else if Mentions(c.record, c.Subject) {
			c.fail(proof, finding.Overstated, "record %s names %s but does not prove %q of it. %s", c.Record, finding.Shown(c.Subject),
				c.Says, whatItProves(c.record))
		} else {
			c.fail(proof, finding.Unconfirmed, "record %s is not about %s. %s", c.Record, finding.Shown(c.Subject), whatItProves(c.record))
		}
	}
}

func (c *claimCheck) factsSaying(verb event.Verb) []artifact.Fact {
	return slice.Filter(artifact.Facts(c.record), func(f artifact.Fact) bool { return f.Says == verb && isSubject(c.record, f, c.Subject) })
}

func assertsSomething(fields map[string]finding.Quote) bool {
	for _, quotes := range fields {
		if slices.ContainsFunc(quotes, func(quote string) bool { return strings.TrimSpace(quote) != "" }) {
			return true
		}
	}
	return false
}

// isSubject accepts a fact's subject in another notation, a path by its last part, and an account with or without its domain.
func isSubject(r *record.Record, fact artifact.Fact, claimed string) bool {
	if sameValue(r, fact.Subject, claimed) {
		return true
	}
	if fact.Role == event.UserName && tidy(account.Of(fact.Event).String()) == tidy(claimed) {
		return true
	}
	isCommand := strings.Contains(fact.Subject, " ") && fact.Says == artifact.Blocked && winpath.Program(fact.Subject) != fact.Subject
	return !isCommand && fact.Field != "command" && tidy(winpath.Base(fact.Subject)) == tidy(claimed)
}

func whatItProves(r *record.Record) string {
	var proved []string
	for _, fact := range artifact.Facts(r) {
		if text := string(fact.Says) + " " + finding.Shown(fact.Subject); len(proved) < 4 && !slices.Contains(proved, text) {
			proved = append(proved, text)
		}
	}
	if len(proved) == 0 {
		return `It supports only "recorded". ` + artifact.KindNamed(r.Kind).Caveat
	}
	return "It supports: " + strings.Join(proved, "; ") + `; and "recorded".`
}

func checkTime(c *claimCheck) {
	var times []time.Time
	if i := slices.IndexFunc(c.facts, func(f artifact.Fact) bool { return len(f.Times) > 0 }); i >= 0 {
		c.facts[0], c.facts[i] = c.facts[i], c.facts[0]
		times = c.facts[0].Times
		c.at, c.timing = times[0], c.facts[0].Timing
	}
	if c.Time == "" {
		return
	}
	moment, err := record.ParseMoment(c.Time)
	if err != nil {
		c.fail(timing, finding.Unconfirmed, "%v", err)
		return
	}
	held := timesIn(c.record)
	if len(c.facts) == 0 {
		times = ownTimes(c.record)
	}
	if i := slices.IndexFunc(times, moment.Holds); i >= 0 {
		c.at = times[i]
		c.pass(timing)
	} else if slices.ContainsFunc(held, moment.Holds) {
		c.fail(timing, finding.Overstated, "record %s holds %s, but not as the time of this. Its time is: %s "+
			"Leave the time out, or quote its field",
			c.Record, c.Time, artifact.KindNamed(c.record.Kind).Time)
	} else if len(held) == 0 {
		c.fail(timing, finding.Unconfirmed, "record %s has no time; leave the time out", c.Record)
	} else {
		c.fail(timing, finding.Contradicted, "record %s is from %s, not %s; times are UTC", c.Record, record.FormatTime(c.at), c.Time)
	}
}

// ownTimes gives the record's time and the further ones of its action. Another, such as one that it says was forged, is only a value.
func ownTimes(r *record.Record) (times []time.Time) {
	if record.Plausible(r.Time) {
		times = append(times, r.Time)
	}
	if e, found := artifact.EventOf(r); found {
		times = append(times, e.Times()...)
	}
	return times
}

// timesIn gives the record's time and every field that is a time.
func timesIn(r *record.Record) (times []time.Time) {
	if record.Plausible(r.Time) {
		times = append(times, r.Time)
	}
	for _, value := range allValues(r) {
		if len(value) > len("2006-01-02") && value[4] == '-' {
			if moment, err := record.ParseMoment(value); err == nil {
				times = append(times, moment.Start)
			}
		}
	}
	return times
}
