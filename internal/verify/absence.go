package verify

import (
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// checkCoverage decides whether finding nothing means that there was nothing.
func (q *claimQuery) checkCoverage(c *claimCheck, found *tally) {
	unsure := func(format string, args ...any) { c.fail(coverage, finding.Unconfirmed, format, args...) }
	switch {
	case q.Kinds == nil:
		unsure("give the query a kind: absence holds only for one artifact at a time")
		return
	case len(found.unread) > 0:
		unsure("%s could not be read in full, so finding nothing in it proves nothing", found.unread[0])
	case len(q.hosts) == 0:
		unsure("the case has no records at all")
	}
	from, to := q.From, q.To
	for _, host := range q.hosts {
		covered, gap := q.covered(host)
		switch {
		case gap != "" && slices.ContainsFunc(host.Logs, func(s casefile.Span) bool { return s.Imported && s.Kind == q.Kinds[0] }):
			unsure("%s %s, other than in another tool's table, which may have been filtered; add the files that the tool read", host.Name,
				gap)
		case gap != "":
			unsure("%s %s, so finding nothing proves nothing", host.Name, gap)
		case q.From.IsZero() && q.To.IsZero():
		case covered.First.IsZero():
			unsure("these records have no times; leave from and to out")
		case outside(q.From, covered) || outside(q.To, covered):
			unsure("this evidence of %s covers only %s to %s; keep from and to inside that", host.Name, words.Time(covered.First),
				words.Time(covered.Last))
		}
		if q.From.IsZero() && covered.First.After(from) {
			from = covered.First
		}
		if q.To.IsZero() && (to.IsZero() || covered.Last.Before(to)) {
			to = covered.Last
		}
	}
	if c.Verdict == finding.Supported && found.comparable == 0 && !q.routingOnly() {
		unsure("no %s record here has all of the query's fields, so it could not have matched; check their names", q.Kinds[0])
	}
	if c.Verdict == finding.Supported {
		c.pass(coverage)
		q.establish(c, from, to)
	}
}

// outside allows for a bound that was written to the second.
func outside(bound time.Time, covered casefile.Span) bool {
	return !bound.IsZero() && (bound.Before(covered.First.Truncate(time.Second)) || bound.Truncate(time.Second).After(covered.Last))
}

// covered gives the period for which a host's evidence would show what the query seeks, or says why there is none.
func (q *claimQuery) covered(host *casefile.Host) (period casefile.Span, gap string) {
	kind := q.Kinds[0]
	if kind != artifact.Event.Name {
		period = host.Period(func(s casefile.Span) bool { return s.Kind == kind })
		if period.Count == 0 {
			gap = "has no " + kind + " records in this evidence"
		}
		return period, gap
	}
	channel, named := q.field(artifact.ChannelField)
	id, numbered := q.field(artifact.EventIDField)
	if !named && !numbered {
		return period, "keeps many logs for different periods, and the query names neither a " +
			artifact.ChannelField + " nor an " + artifact.EventIDField
	}
	inChannel := func(s casefile.Span) bool { return !named || HoldsToken(tidy(s.Channel), tidy(channel)) }
	if always := artifact.AlwaysLogged[id]; always != "" && (!named || strings.EqualFold(channel, always)) {
		named, channel, numbered = true, always, false
	}
	period = host.Period(func(s casefile.Span) bool { return s.Kind == kind && inChannel(s) })
	if period.Count == 0 {
		return period, "has no events of " + finding.Shown(channel) + " in this evidence"
	}
	if !numbered {
		return period, ""
	}
	logged := func(s casefile.Span) bool {
		return s.Kind == kind && inChannel(s) && s.EventID == id && !s.AtBoot && !s.Imported
	}
	if !slices.ContainsFunc(host.Spans, logged) {
		return period, "has no event " + id + " of this sort at all, and may not be set to log it"
	}
	// Logging may have been turned on late or off early, so it is known to be on only between two such events.
	return host.Period(logged), ""
}
