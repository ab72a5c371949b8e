package verify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Presence needs the exact value at the action's own time. Absence is the other way round: anything like the value, at any time that the
// record holds, refutes it, and it is confirmed only where the same log was showing such things.

// sight is what one host's records tell of whether its log would have shown what a query seeks.
type sight struct {
	// comparable spans the live records that have a value in each of the query's fields.
	comparable casefile.Span
	// lastBefore is the latest of those that is not after the start of the query's period.
	lastBefore time.Time
	// stops holds the times at which the log may have stopped recording some events.
	stops []time.Time
}

func (s *sight) merge(other sight) {
	s.comparable.Widen(other.comparable.Count, other.comparable.First, other.comparable.Last)
	s.stops = append(s.stops, other.stops...)
	if other.lastBefore.After(s.lastBefore) {
		s.lastBefore = other.lastBefore
	}
}

func (found *tally) see(host string, more sight) {
	if found.sights == nil {
		found.sights = map[string]sight{}
	}
	s := found.sights[host]
	s.merge(more)
	found.sights[host] = s
}

// seekAbsent weighs a record of the query's host and kind.
func (w *queryWorker) seekAbsent(from *source.Source, r *record.Record) {
	channel, _ := artifact.LogOf(r)
	if artifact.MayStopLogging(r) && w.isOfLog(channel) {
		w.found.see(r.Host, sight{stops: []time.Time{r.Time}})
	}
	if !w.isRouted(r) {
		return
	}
	comparable, resembles := w.compare(r, resemblesAll)
	if comparable {
		w.noteForms(r)
	}
	firstHand := !r.Recovered && !artifact.Named(from.Artifact).Imported
	if comparable && firstHand && w.isOfLog(channel) && !artifact.IsLoggedAtBoot(r) {
		seen := sight{comparable: casefile.Span{Count: 1}}
		if record.Plausible(r.Time) {
			seen.comparable.First, seen.comparable.Last = r.Time, r.Time
		}
		if !r.Time.After(w.From) {
			seen.lastBefore = r.Time
		}
		w.found.see(r.Host, seen)
	}
	switch {
	case resembles && w.isInPeriod(r):
		w.found.members = append(w.found.members, w.memberOf(r))
	case resembles && w.mayHideTime(r):
		w.found.undated = cmp.Or(w.found.undated, r.ID())
	case !resembles && w.found.meant == "" && len(w.shorter) > 0:
		if _, isMeant := w.compare(r, w.mayMean); isMeant && (w.isInPeriod(r) || w.mayHideTime(r)) {
			w.found.meant = r.ID()
		}
	}
}

func (q *claimQuery) isInPeriod(r *record.Record) bool {
	inPeriod := func(at time.Time) bool { return !at.Before(q.From) && (q.To.IsZero() || !at.After(q.To)) }
	return q.From.IsZero() && q.To.IsZero() || slices.ContainsFunc(timesIn(r), inPeriod)
}

// isRouted reports whether a record is of the log and event that the query names.
func (q *claimQuery) isRouted(r *record.Record) bool {
	for name, quotes := range q.fields {
		if !artifact.IsRoutingField(name) {
			continue
		}
		if items, _ := values(r, name); items == nil || !holdsAll(r, items, quotes, holdsQuote) {
			return false
		}
	}
	return true
}

// likeness reports whether a field's items are like the values that are sought in it.
type likeness func(r *record.Record, items, quotes []string) bool

func resemblesAll(r *record.Record, items, quotes []string) bool {
	return holdsAll(r, items, quotes, isLike)
}

// compare tells whether a routed record is of the sort that could have matched, and whether it is like what the query seeks.
func (q *claimQuery) compare(r *record.Record, like likeness) (comparable, resembles bool) {
	comparable, resembles = true, true
	for name, quotes := range q.fields {
		items, _ := values(r, name)
		if record.Key(name) == record.Key(artifact.ScriptBlockField) {
			joined, _ := values(r, artifact.JoinedScript)
			items = append(items, joined...)
		}
		// Where command lines are not audited, the field is there and empty.
		comparable = comparable && slices.ContainsFunc(items, func(item string) bool { return item != "" && item != "-" })
		resembles = resembles && (artifact.IsRoutingField(name) || items != nil && like(r, items, quotes))
	}
	return comparable && q.hasTestedFields(r), resembles && q.resemblesWhere(r, like)
}

// mayHideTime reports whether a record whose times all lie outside the period may stand for something inside it.
func (q *claimQuery) mayHideTime(r *record.Record) bool {
	if !record.Plausible(r.Time) || r.Get("time_assumed") != "" {
		return true
	}
	if artifact.NatureOf(r.Kind) >= artifact.Log {
		return false
	}
	// What is no log keeps only its latest times, which say nothing of earlier ones.
	timing := artifact.TimingOf(r)
	return timing == event.Claimed || timing == event.Untimed || r.Time.After(q.From)
}

// isOfLog wants the very log that the query names: that of Security-Mitigations is not Security.
func (q *claimQuery) isOfLog(channel string) bool {
	named, _ := q.field(artifact.ChannelField)
	if id, _ := q.field(artifact.EventIDField); named == "" {
		named = artifact.AlwaysLogged[id]
	}
	return named == "" || strings.EqualFold(artifact.ShortChannel(channel), named) || strings.EqualFold(channel, named)
}

// checkCoverage decides whether finding nothing means that there was nothing. doubt is the query's misreading, if any.
func (q *claimQuery) checkCoverage(c *claimCheck, found *tally, doubt string) {
	unsure := func(format string, args ...any) { c.fail(coverage, finding.Unconfirmed, format, args...) }
	switch {
	case q.Kinds == nil:
		unsure("give the query a kind: absence holds only for one artifact at a time")
		return
	case len(found.unread) > 0:
		unsure("%s could not be read in full, so finding nothing in it proves nothing", found.unread[0])
	case len(q.hosts) == 0:
		unsure("the case has no records at all")
	case found.undated != "":
		unsure("record %s matches, and its times do not rule out this period", found.undated)
	}
	from, to := q.From, q.To
	for _, host := range q.hosts {
		covered, gap := q.covered(host, found.sights[host.Name])
		switch {
		case gap != "" && slices.ContainsFunc(host.Logs, func(s casefile.Span) bool { return s.Imported && s.Kind == q.Kinds[0] }):
			unsure("%s %s, other than in another tool's table, which may have been filtered; add the files that the tool read", host.Name,
				gap)
		case gap != "":
			unsure("%s %s, so finding nothing proves nothing", host.Name, gap)
		case covered.First.IsZero() && (!q.From.IsZero() || !q.To.IsZero()):
			unsure("these records have no times; leave from and to out")
		case outside(q.From, covered) || outside(q.To, covered):
			unsure("this evidence of %s covers only %s to %s; keep from and to inside that", host.Name, words.Time(covered.First),
				words.Time(covered.Last))
		default:
			if hole := q.holeIn(host, found.sights[host.Name], covered); hole != "" {
				unsure("on %s %s; keep from and to clear of that", host.Name, hole)
			}
		}
		if q.From.IsZero() && covered.First.After(from) {
			from = covered.First
		}
		if q.To.IsZero() && (to.IsZero() || covered.Last.Before(to)) {
			to = covered.Last
		}
	}
	if doubt != "" && c.Verdict == finding.Supported {
		unsure("%s", doubt)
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

func (q *claimQuery) isOfSpan(s casefile.Span) bool {
	return s.Kind == q.Kinds[0] && q.isOfLog(s.Channel)
}

// alwaysIn gives the log in which Windows writes the query's event whatever the audit policy says, or "".
func (q *claimQuery) alwaysIn() string {
	id, _ := q.field(artifact.EventIDField)
	if log := artifact.AlwaysLogged[id]; log != "" && q.isOfLog(log) {
		return log
	}
	return ""
}

// covered gives the period for which a host's evidence would show what the query seeks, or says why there is none.
func (q *claimQuery) covered(host *casefile.Host, seen sight) (period casefile.Span, gap string) {
	kind, isEvent := q.Kinds[0], q.Kinds[0] == artifact.Event.Name
	channel, named := q.field(artifact.ChannelField)
	id, numbered := q.field(artifact.EventIDField)
	period = host.Period(q.isOfSpan)
	switch {
	case isEvent && !named && !numbered:
		return period, "keeps many logs for different periods, and the query names neither a " +
			artifact.ChannelField + " nor an " + artifact.EventIDField
	case period.Count == 0 && isEvent:
		return period, "has no events of " + finding.Shown(cmp.Or(channel, q.alwaysIn())) + " in this evidence"
	case period.Count == 0:
		return period, "has no " + kind + " records in this evidence"
	case q.alwaysIn() != "" && (q.routingOnly() || seen.comparable.Count > 0):
		return period, ""
	case seen.comparable.Count == 0 && numbered && q.routingOnly():
		return period, "has no event " + id + " of this sort at all, and may not be set to log it"
	case seen.comparable.Count == 0:
		return period, "has no " + kind + " record with a value in each of the query's fields (check their names), and may not be set to log one"
	case artifact.NatureOf(kind) >= artifact.Log:
		// Logging may have been turned on late or off early, so it is known to be on only between two such records.
		return seen.comparable, ""
	}
	return period, ""
}

// A log goes on in its next file at once, and few hosts write nothing for longer than this.
const longestPause = time.Hour

// holeIn says where a log, inside the period that it covers and that the query asks about, may lack entries.
func (q *claimQuery) holeIn(host *casefile.Host, seen sight, covered casefile.Span) string {
	from, to := cmp.Or(q.From, covered.First), cmp.Or(q.To, covered.Last)
	for _, at := range seen.stops {
		// The audit policy has no say in what Security always logs.
		if at.After(cmp.Or(seen.lastBefore, covered.First)) && at.Before(to) && q.alwaysIn() != artifact.SecurityChannel {
			return "some of this logging may have been turned off at " + words.Time(at)
		}
	}
	if artifact.NatureOf(q.Kinds[0]) < artifact.Log {
		return ""
	}
	var files []casefile.Span
	for _, s := range q.sources {
		var file casefile.Span
		for _, span := range s.Spans {
			if span.Host == host.Name && q.isOfSpan(span) && !s.IsImported() {
				file.Widen(span.Count, span.First, span.Last)
			}
		}
		if file.Last.Before(from) || file.First.After(to) {
			continue
		}
		if s.Numbering != nil && s.Numbering.GapCount > 0 {
			return "records are missing from " + s.Path + ", which runs from " + words.Time(file.First) + " to " + words.Time(file.Last)
		}
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b casefile.Span) int { return a.First.Compare(b.First) })
	for _, file := range append(files, casefile.Span{First: to}) {
		if file.First.Sub(from) > longestPause {
			return "no file of this log covers " + words.Time(from) + " to " + words.Time(file.First)
		}
		if file.Last.After(from) {
			from = file.Last
		}
	}
	return ""
}
