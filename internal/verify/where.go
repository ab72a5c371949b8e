package verify

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/query/filter"
)

// maxWhere keeps a claim's statement, which holds all of its filter, fit to read.
const maxWhere = 1000

// eventTypeFields say which sort of event it is. Whether a host logs one sort does not show that it logs another.
var eventTypeFields = []string{"event.category", "event.action", "event.outcome", "event.type"}

func (q *claimQuery) readWhere(c *claimCheck) {
	var err error
	if len(c.Query.Where) > maxWhere {
		c.fail(citation, finding.Unconfirmed, "a claim's where can have %d bytes", maxWhere)
	} else if q.where, err = filter.ParseClaim(c.Query.Where); err != nil {
		c.fail(citation, finding.Unconfirmed, "%v", err)
	}
	if doubts := q.where.Doubts(); q.ofAbsence && doubts != nil {
		c.fail(citation, finding.Unconfirmed, "in where, %s", finding.Screen(doubts[0]))
	}
	for _, t := range q.where.Tests() {
		f := t.Field
		if f.Key == filter.Description || f.Key == filter.Fingerprint {
			c.fail(citation, finding.Unconfirmed, "%s is Daubert's wording and no evidence; test the record's fields", f.Key)
			return
		}
		if q.ofAbsence && (!f.Own || artifact.IsRoutingField(f.Key) || slices.Contains(eventTypeFields, f.Key)) {
			c.fail(coverage, finding.Unconfirmed, "an absence cannot test %s in where, since the coverage of that would go unchecked; "+
				"give the log and event id in fields, and use host, kind, from and to", finding.Shown(f.Name))
			return
		}
	}
}

// hasTestedFields reports whether a record has a value in each field that the filter tests.
func (q *claimQuery) hasTestedFields(r *record.Record) bool {
	return !slices.ContainsFunc(q.where.Tests(), func(t *filter.Test) bool {
		return !slices.ContainsFunc(t.Field.Values(r), func(value string) bool { return value != "-" })
	})
}

// resemblesWhere matches the filter as loosely as an absence must be sought.
func (q *claimQuery) resemblesWhere(r *record.Record, like likeness) bool {
	return q.where.MayMatch(r, func(t *filter.Test) bool {
		items := t.Field.Values(r)
		if t.Field.Key == record.Key(artifact.ScriptBlockField) {
			items = append(items, filter.Values(r, artifact.JoinedScript)...)
		}
		return slices.ContainsFunc(t.Texts, func(text string) bool { return like(r, items, []string{text}) })
	})
}
