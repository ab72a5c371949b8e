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
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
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

// trial is one claim under examination.
type trial struct {
	*finding.Claim
	record    *record.Record  // nil if it cites none that exists
	facts     []artifact.Fact // those of the record that the claim asserts
	witnesses []*record.Record
	offered   []*record.Record // to be heard beside those that the search finds
	host      string
	at        time.Time
}

var verdictWeight = map[finding.Verdict]int{finding.Unconfirmed: 1, finding.Overstated: 2, finding.Contradicted: 3}

func (t *trial) note(validator string, result finding.Result, format string, args ...any) {
	t.Checks = append(t.Checks, finding.Check{Validator: validator, Result: result, Reason: fmt.Sprintf(format, args...)})
}

func (t *trial) pass(validator string) { t.note(validator, finding.Pass, "") }

// fail gives the claim a verdict, unless it has a worse one. The reason says what to fix.
func (t *trial) fail(validator string, verdict finding.Verdict, format string, args ...any) {
	result := finding.SoftFail
	if verdict == finding.Contradicted {
		result = finding.HardFail
	}
	if t.note(validator, result, format, args...); verdictWeight[verdict] > verdictWeight[t.Verdict] {
		t.Verdict = verdict
	}
}

// finish marks the validators that had nothing to say, so that every claim shows all of them.
func (t *trial) finish() {
	for _, validator := range []string{citation, hash, fidelity, proof, timing, platform, existence, coverage, skeptic} {
		if !slices.ContainsFunc(t.Checks, func(c finding.Check) bool { return c.Validator == validator }) {
			t.note(validator, finding.NotApplicable, "")
		}
	}
}

func shown(text string) string {
	return `"` + words.Clip(strings.Join(strings.Fields(words.Clip(quarantine(text), 1000)), " "), 200) + `"`
}

// try runs the validators that need only the claim and the evidence. An error means that they could not run.
func (g *Gate) try(ctx context.Context, c *finding.Claim, sources []string) (*trial, error) {
	c.Judgement = finding.Judgement{Verdict: finding.Supported}
	t := &trial{Claim: c}
	var err error
	switch {
	case !slices.Contains(finding.Verbs, c.Says):
		t.fail(proof, finding.Unconfirmed, "says is %q; use one of %v", c.Says, finding.Verbs)
	case c.Says == finding.Counted || c.Says == finding.Absent:
		err = g.tryQuery(ctx, t, sources)
	case c.Record == "":
		t.fail(citation, finding.Unconfirmed, "it cites no record; give the id of one, as `daubert search` shows it")
	case c.Query != nil || c.Count != nil:
		t.fail(proof, finding.Unconfirmed, "only counted and absent claims take a query or a count")
	default:
		err = g.tryRecord(ctx, t)
	}
	if t.Verdict != finding.Supported {
		t.Statement = refusal(c)
	}
	return t, err
}

func (g *Gate) tryRecord(ctx context.Context, t *trial) (err error) {
	if t.record, err = g.Record(ctx, t.Record); errors.Is(err, artifact.ErrNoRecord) {
		t.fail(citation, finding.Contradicted, "%v", err)
		return nil
	} else if err != nil {
		return err
	}
	t.host, t.at = t.record.Host, t.record.Time
	t.pass(citation)
	t.note(hash, finding.Pass, "the bytes that were read lead to the sealed SHA-256")
	g.checkFields(t)
	g.checkPlatform(t)
	checkProof(t)
	checkTime(t)
	if t.Verdict == finding.Supported {
		t.Statement = statement(t)
	}
	if t.record.Kind == artifact.ToolLine.Name {
		return g.checkToolOutput(t)
	}
	return nil
}

func (g *Gate) checkFields(t *trial) {
	before := len(t.Checks)
	for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
		items, present := values(t.record, name)
		if !present {
			t.fail(fidelity, finding.Contradicted, "record %s has no field %s%s", t.Record, name, elsewhere(t.record, t.Fields[name]))
		}
		for _, quote := range t.Fields[name] {
			if present && !slices.ContainsFunc(items, func(item string) bool { return holdsQuote(t.record, item, quote) }) {
				t.fail(fidelity, finding.Contradicted, "%s in record %s is %s, which does not hold %s as whole tokens%s",
					name, t.Record, shown(strings.Join(items, "; ")), shown(quote), elsewhere(t.record, finding.Quote{quote}))
			}
		}
	}
	if host, err := g.coverage.Host(t.Host); t.Host != "" && (err != nil || host.Name != t.host) && !strings.EqualFold(t.Host, t.host) {
		t.fail(fidelity, finding.Contradicted, "record %s is from %s, not %s", t.Record, t.host, t.Host)
	}
	if len(t.Checks) == before && (len(t.Fields) > 0 || t.Host != "") {
		t.pass(fidelity)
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

func (g *Gate) checkPlatform(t *trial) {
	host, err := g.coverage.Host(t.host)
	switch {
	case err != nil || host.Platform == "" || t.Subject == "":
	case Mentions(t.record, t.Subject):
		t.pass(platform) // whatever it looks like, the evidence holds it
	case host.Platform == artifact.Linux && windowsPath.MatchString(t.Subject), host.Platform == artifact.Windows && unixPath.MatchString(t.Subject):
		t.fail(platform, finding.Contradicted, "%s is a %s host, which has no %s", host.Name, host.Platform, shown(t.Subject))
	default:
		t.pass(platform)
	}
}

// Mentions reports whether some field of a record holds text as whole tokens.
func Mentions(r *record.Record, text string) bool {
	return slices.ContainsFunc(allValues(r), func(value string) bool { return holdsQuote(r, value, text) })
}

func checkProof(t *trial) {
	switch {
	case t.Says == artifact.Recorded && t.Subject != "" && !Mentions(t.record, t.Subject):
		t.fail(proof, finding.Unconfirmed, "record %s does not hold %s", t.Record, shown(t.Subject))
	case t.Says == artifact.Recorded && t.Subject == "" && !assertsSomething(t.Fields):
		t.fail(proof, finding.Unconfirmed, "it asserts nothing; quote the values that matter in fields")
	case t.Says == artifact.Recorded:
		t.pass(proof)
	case t.Subject == "":
		t.fail(proof, finding.Unconfirmed, "%s needs a subject. %s", t.Says, whatItProves(t.record))
	default:
		t.facts = slices.DeleteFunc(artifact.Facts(t.record), func(f artifact.Fact) bool { return f.Says != t.Says || !isSubject(t.record, f, t.Subject) })
		if len(t.facts) > 0 {
			t.pass(proof)
		} else if Mentions(t.record, t.Subject) {
			t.fail(proof, finding.Overstated, "record %s names %s but does not prove %q of it. %s", t.Record, shown(t.Subject), t.Says, whatItProves(t.record))
		} else {
			t.fail(proof, finding.Unconfirmed, "record %s is not about %s. %s", t.Record, shown(t.Subject), whatItProves(t.record))
		}
	}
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
	if fact.Says == artifact.LoggedOn && fact.Field == "TargetUserName" && tidy(r.Get("TargetDomainName")+`\`+fact.Subject) == tidy(claimed) {
		return true
	}
	isCommand := strings.Contains(fact.Subject, " ") && fact.Says == artifact.Blocked && winpath.Program(fact.Subject) != fact.Subject
	return !isCommand && fact.Field != "command" && tidy(winpath.Base(fact.Subject)) == tidy(claimed)
}

func whatItProves(r *record.Record) string {
	var proved []string
	for _, fact := range artifact.Facts(r) {
		if text := string(fact.Says) + " " + shown(fact.Subject); len(proved) < 4 && !slices.Contains(proved, text) {
			proved = append(proved, text)
		}
	}
	if len(proved) == 0 {
		return `It supports only "recorded". ` + artifact.KindNamed(r.Kind).Caveat
	}
	return "It supports: " + strings.Join(proved, "; ") + `; and "recorded".`
}

func checkTime(t *trial) {
	var times []time.Time
	for _, fact := range t.facts {
		times = append(times, fact.Times...)
	}
	if len(times) > 0 {
		t.at = times[0]
	}
	if t.Time == "" {
		return
	}
	moment, err := record.ParseMoment(t.Time)
	if err != nil {
		t.fail(timing, finding.Unconfirmed, "%v", err)
		return
	}
	held := timesIn(t.record)
	if len(t.facts) == 0 {
		times = held
	}
	if i := slices.IndexFunc(times, moment.Holds); i >= 0 {
		t.at = times[i]
		t.pass(timing)
	} else if slices.ContainsFunc(held, moment.Holds) {
		t.fail(timing, finding.Overstated, "record %s holds %s, but not as the time of this. Its time is: %s Leave the time out",
			t.Record, t.Time, artifact.KindNamed(t.record.Kind).Time)
	} else if len(held) == 0 {
		t.fail(timing, finding.Unconfirmed, "record %s has no time; leave the time out", t.Record)
	} else {
		t.fail(timing, finding.Contradicted, "record %s is from %s, not %s; times are UTC", t.Record, record.FormatTime(t.at), t.Time)
	}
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
