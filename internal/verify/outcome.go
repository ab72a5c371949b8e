package verify

import (
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

var statedOutcomes = []string{finding.OutcomeExecuted, finding.OutcomeAttempted, finding.OutcomeBlocked, finding.OutcomeDropped}

// outcome says what came of the action that the main claim is about.
func outcome(f *finding.Finding, claims []*claimCheck) string {
	if len(claims) == 0 || claims[0].Verdict != finding.Supported || claims[0].record == nil {
		return finding.OutcomeUnknown
	}
	main, isDetection := claims[0], len(f.Rules) > 0
	var proving event.Event
	if len(main.facts) > 0 {
		proving = main.facts[0].Event
	}
	switch shown := outcomeIn(main.record); {
	case shown == event.Blocked || wasBlocked(claims, isDetection):
		return finding.OutcomeBlocked
	// A rule about a file says `dropped` whichever record names it. One that was opened was not just written, and need not have run.
	case f.Expected == finding.OutcomeDropped && proving.Is(event.FileOpened):
		return finding.OutcomeUnknown
	case proving.Is(event.FileOpened, event.ModuleLoaded):
		return finding.OutcomeExecuted
	case slices.Contains(statedOutcomes, f.Expected):
		return f.Expected
	case shown == event.Failure && isDetection && endsInLogon(claims):
		return finding.OutcomeExecuted
	case shown == event.Failure:
		return finding.OutcomeAttempted
	case main.Says == event.Present:
		return finding.OutcomeDropped
	case main.Says != event.Recorded, isDetection && artifact.AuditResult(main.record) == event.Success:
		return finding.OutcomeExecuted
	}
	return finding.OutcomeUnknown
}

// outcomeIn gives what a record says of its own action. That a refused logon had a connection does not make it a success.
func outcomeIn(r *record.Record) event.Outcome {
	if e, found := artifact.EventOf(r); found {
		return e.Outcome()
	}
	return artifact.AuditResult(r)
}

func endsInLogon(claims []*claimCheck) bool {
	return slices.ContainsFunc(claims, func(c *claimCheck) bool {
		return c.Says == event.LoggedOn && c.Verdict == finding.Supported && !c.at.Before(claims[0].at)
	})
}

// wasBlocked reports whether a confirmed block is of the main claim's action. A detection's other records of that moment are of it too.
func wasBlocked(claims []*claimCheck, isDetection bool) bool {
	main := claims[0]
	for _, block := range claims {
		if block.Says != event.Stopped || block.Verdict != finding.Supported {
			continue
		}
		for _, c := range claims {
			ofAction := c == main || isDetection && c.record != nil && c.Says != event.Stopped && within(c.at, main.at, LatestBlock)
			if ofAction && (c == block || Stops(block.record, c.record)) {
				return true
			}
		}
	}
	return false
}

// A block can be logged a moment before the action's own record. One that comes much later has cleaned up, not stopped it.
const EarliestBlock, LatestBlock = -5 * time.Second, time.Minute

// Stops reports whether a block is of the action that r records: it has that detection's id, or comes soon after on what r names.
func Stops(block, r *record.Record) bool {
	action, _ := artifact.EventOf(r)
	names, key, delay := query.Mentions(r), query.RegistryKeyOf(r), block.Time.Sub(r.Time)
	inTime := action.Timing != event.Untimed && record.Plausible(r.Time) && delay >= EarliestBlock && delay <= LatestBlock
	return slices.ContainsFunc(artifact.Facts(block), func(fact event.Fact) bool {
		subject, detection := strings.ToLower(fact.Subject), fact.Event.Get(event.DetectionID)
		holdsName := func(name string) bool { return HoldsToken(subject, name) && !isSystemFile(r, name) }
		named := key != "" && strings.Contains(subject, key) || slices.ContainsFunc(names, holdsName)
		return fact.Says == event.Stopped && (inTime && named || detection != "" && detection == action.Get(event.DetectionID))
	})
}

// isSystemFile reports whether the record names this file as one of Windows' own, which unrelated commands run too.
func isSystemFile(r *record.Record, name string) bool {
	return slices.ContainsFunc(artifact.Facts(r), func(f event.Fact) bool {
		path := winpath.Parse(f.Subject)
		inSystem := strings.HasPrefix(path.Rest, `\windows\system32\`) || strings.HasPrefix(path.Rest, `\windows\syswow64\`)
		return inSystem && path.Name() == name
	})
}
