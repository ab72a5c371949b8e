package incident

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Check re-reads a stored trace from the evidence, and names each step, link and explanation that it does not bear out.
func Check(ctx context.Context, gate *verify.Gate, trace *Trace) (failures []string, err error) {
	hosts, steps := map[int]string{}, map[int]*Step{}
	for _, s := range trace.Steps {
		hosts[s.ID], steps[s.ID] = s.Host, s
		holds, err := checkStep(ctx, gate, s)
		if err != nil {
			return nil, err
		} else if !holds {
			failures = append(failures, fmt.Sprintf("step %d of the incidents is not what its record holds", s.ID))
		}
	}
	// The gate keeps one host's history at a time.
	links := slices.SortedStableFunc(slices.Values(trace.Links), func(a, b *Link) int { return cmp.Compare(hosts[a.Effect], hosts[b.Effect]) })
	for _, l := range links {
		again, holds, err := gate.Link(ctx, l.Link)
		if err != nil {
			return nil, err
		} else if !holds || again != l.Link || !steps[l.Cause].standsFor(l.From) || !steps[l.Effect].standsFor(l.Record) {
			failures = append(failures, fmt.Sprintf("the %s link from %s to %s is not what the evidence gives", l.Relation, l.From, l.Record))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(trace.Explanations)) {
		for _, cited := range trace.Explanations[id].Records {
			if _, err := gate.Record(ctx, cited); errors.Is(err, artifact.ErrNoRecord) {
				failures = append(failures, fmt.Sprintf("the explanation of finding %s cites %s, which does not exist", id, cited))
			} else if err != nil {
				return nil, err
			}
		}
	}
	return failures, nil
}

// standsFor reports whether a record can be the step's, which does not list those of its repeats.
func (s *Step) standsFor(record string) bool {
	return s != nil && (s.Repeats > 0 || slices.Contains(s.Records, record))
}

func checkStep(ctx context.Context, gate *verify.Gate, s *Step) (bool, error) {
	if len(s.Records) == 0 {
		return false, nil
	}
	r, err := gate.Record(ctx, s.Records[0])
	if errors.Is(err, artifact.ErrNoRecord) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	again := StepOf(mainEvent(r, s.Action))
	// The record of a process that started before the log began only names it.
	if s.Action == event.ProcessRan && again.Action != s.Action {
		return r.Host == s.Host && s.Time.IsZero() && namesProcess(again, s), nil
	}
	otherSource := s.Source != nil && s.Source.Address != "" && again.Peer() != "" && s.Source.Address != again.Peer()
	if otherSource || isAnother(s.Account, again.Account) || isAnother(s.Target, again.Target) {
		return false, nil
	}
	// A session is dated by the first of its logs.
	timely := s.Time.Equal(again.Time) || s.Action == event.Logon && s.Time.Sub(again.Time).Abs() <= time.Minute
	// A later release may read more fields.
	for name, value := range s.Fields {
		if again.Fields[name] != value {
			return false, nil
		}
	}
	return timely && r.Host == s.Host && again.Action == s.Action && again.Outcome == s.Outcome, nil
}

// isAnother allows for what other records have filled in. A name is theirs to give only if this one has none, or has no short domain.
func isAnother(stored, read account.Account) bool {
	translated := stored.HasWindowsName() && read.HasWindowsName() && stored.Same(read)
	whole := read.Name != "" && read.Domain != "" && !strings.Contains(read.Domain, ".")
	if whole && !translated && !strings.EqualFold(stored.Name, read.Name) {
		return true
	}
	return stored.SID != "" && read.SID != "" && stored.SID != read.SID
}

// namesProcess reports whether a record gives a process, as its actor, parent or target.
func namesProcess(read, process *Step) bool {
	return slices.ContainsFunc([][2]event.Field{
		{event.PID, event.Executable}, {event.ParentPID, event.ParentExecutable}, {event.TargetPID, event.TargetExecutable},
	}, func(role [2]event.Field) bool {
		return read.Get(role[0]) == process.Get(event.PID) && query.SameProgram(read.Get(role[1]), process.Get(event.Executable))
	})
}
