package triage

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func isProvedAbsence(c finding.Claim) bool {
	return c.IsOfAbsence() && c.Query != nil && c.Verdict == finding.Supported
}

// recheckAbsences lets a finding fall if it says that something is absent, and the hosts' evidence now holds it, or may.
// One that still holds stays bound to the files that it was proved from.
func (j *judgeStage) recheckAbsences(ctx context.Context, hosts []string) error {
	var absences []*finding.Finding
	for _, host := range slices.Sorted(maps.Keys(j.stored)) {
		for _, f := range j.stored[host] {
			if f.Stands() && slices.ContainsFunc(f.Claims, isProvedAbsence) {
				absences = append(absences, f)
			}
		}
	}
	if len(absences) == 0 || len(hosts) == 0 {
		return nil
	}
	gate, err := verify.NewGate(j.c, j.places())
	if err != nil {
		return err
	}
	defer gate.Close()
	for _, f := range absences {
		var unbound []int
		again := *f
		again.Claims = slices.Clone(f.Claims)
		for i, claim := range f.Claims {
			if !isProvedAbsence(claim) {
				continue
			}
			host, unnamed := gate.Coverage().Host(cmp.Or(claim.Query.Host, claim.Host))
			if unnamed != nil || slices.Contains(hosts, host.Name) {
				again.Claims[i].Sources, unbound = nil, append(unbound, i)
			}
		}
		if len(unbound) == 0 {
			continue
		}
		err := gate.Judge(ctx, &again)
		falls := func(i int) bool { return len(again.Claims[i].Members) > 0 || again.Claims[i].Lookalike != "" }
		if err == nil && slices.ContainsFunc(unbound, falls) {
			err = gate.Submit(ctx, j.record.Call, &again)
		}
		// Evidence that is not at hand is reported with its host, which is then due again.
		if err != nil && !errors.Is(err, casefile.ErrMissing) {
			return err
		}
	}
	return nil
}
