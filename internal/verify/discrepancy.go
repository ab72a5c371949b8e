package verify

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// Discrepancies names each part of a stored finding that no gate can have made of the evidence. again is what Rejudge gave for it.
// reparsed reports whether a source was stored by another version of its parser, which may have read the same bytes otherwise.
func Discrepancies(stored, again *finding.Finding, reparsed func(source string) bool) (parts []string) {
	switch {
	case stored.Gate < 1 || stored.Gate > versionFor(stored):
		return []string{fmt.Sprintf("version of the gate, %d, which this release does not know", stored.Gate)}
	case stored.Gate < Version:
		return firstDiscrepancies(stored, again, reparsed)
	case IsOlder(stored) && slices.ContainsFunc(again.Claims, isDoubtedQuery):
		// That today's gate is stricter is no fault, and only its judgement is shown.
		return DifferingKeys(finding.Finding{Records: stored.Records}, finding.Finding{Records: again.Records})
	}
	for i := range stored.Claims {
		for _, key := range DifferingKeys(stored.Claims[i], again.Claims[i]) {
			parts = append(parts, fmt.Sprintf("claim %d's %s", i+1, key))
		}
	}
	rest := func(f finding.Finding) finding.Finding {
		f.Gate = 0 // it was checked above, and a query that still holds may be of the version before
		// What became of a premise or a replacement is put into words only when it changes the status.
		f.Claims, f.Reasons = nil, slice.Filter(f.Reasons, func(reason string) bool {
			return !strings.HasPrefix(reason, itsPremise) && !strings.HasPrefix(reason, doesNotReplace)
		})
		return f
	}
	return append(parts, DifferingKeys(rest(*stored), rest(*again))...)
}

func isDoubtedQuery(c finding.Claim) bool {
	return mayBeMisread(c) && c.Verdict == finding.Unconfirmed
}

const itsPremise, doesNotReplace = "its premise ", "it does not replace "

// DifferingKeys lists the keys under which the JSON objects of two values differ.
func DifferingKeys(a, b any) []string {
	object := func(value any) (keyed map[string]json.RawMessage) {
		text, _ := json.Marshal(value) // both are plain data
		_ = json.Unmarshal(text, &keyed)
		return keyed
	}
	first, second := object(a), object(b)
	keys := slice.With(slices.Sorted(maps.Keys(first)), slices.Sorted(maps.Keys(second))...)
	return slice.Filter(keys, func(key string) bool { return string(first[key]) != string(second[key]) })
}

// firstDiscrepancies holds a finding of the first release to what that release would write. That today's gate is stricter is no fault.
func firstDiscrepancies(stored, again *finding.Finding, reparsed func(string) bool) (parts []string) {
	fail := func(holds bool, format string, args ...any) {
		if !holds {
			parts = slice.With(parts, fmt.Sprintf(format, args...))
		}
	}
	// read has the records as that release read them: as today's parser does, or else as its own copies say.
	var read []*record.Record
	for _, r := range stored.Records {
		now := again.Cited(r.ID())
		if reparsed(r.Source.ID) {
			read = append(read, r)
		} else if now != nil {
			read = append(read, now)
		}
		fail(reparsed(r.Source.ID) || now != nil && sameRecord(r, now), "copy of record %s", r.ID())
	}
	for i, c := range stored.Claims {
		r, host := slice.Find(read, func(r *record.Record) bool { return r.ID() == c.Record }), ""
		var times []time.Time
		if r != nil {
			times = timesIn(r)
		}
		if e := again.Claims[i].Established; e != nil {
			host = e.Host
		} else if i == 0 {
			host = again.Host
		}
		fail(c.HasFirstWording(r, times, host), "claim %d's statement", i+1)
		// Only the test of absence has become stricter about values.
		refuted := c.Verdict == finding.Supported && c.Says != finding.Absent && again.Claims[i].Verdict == finding.Contradicted
		fail(!refuted || r != nil && reparsed(r.Source.ID) || slices.ContainsFunc(c.Sources, reparsed), "claim %d's verdict", i+1)
		fail(c.Verdict == finding.Supported || !stored.Status.Proved(), "status")
		if i == 0 {
			fail(stored.Headline == c.Statement, "headline")
			fail(r == nil || stored.Time.IsZero() || slices.ContainsFunc(times, stored.Time.Equal), "time")
			fail(stored.Status != finding.Confirmed || slices.ContainsFunc(c.Corroborators, agrees), "status")
		}
	}
	isOfRecord := len(read) > 0 && stored.Host == read[0].Host
	fail(isOfRecord || strings.EqualFold(stored.Host, again.Host), "host")
	fail(stored.Outcome == stored.FirstOutcome() || stored.Outcome == again.Outcome, "outcome")
	for _, name := range stored.Accounts {
		fail(slices.ContainsFunc(read, func(r *record.Record) bool { return finding.IsIn(r, winpath.Base(name)) }), "accounts")
	}
	return parts
}

func agrees(w finding.Corroborator) bool { return w.Agrees }

// sameRecord allows for a copy from the first release, which neither decoded nor joined scripts.
func sameRecord(stored, now *record.Record) bool {
	asLogged := *now
	asLogged.Fields = slice.Filter(now.Fields, func(f record.Field) bool { return !artifact.IsScriptField(f.Name) })
	return sameJSON(now, stored) || sameJSON(&asLogged, stored)
}
