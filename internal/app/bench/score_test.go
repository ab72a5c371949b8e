package bench

import (
	"math"
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

func citing(id, technique, field, text string) *finding.Finding {
	return &finding.Finding{
		ID: id, Status: finding.Inferred, Submission: finding.Submission{Severity: "high", Techniques: []string{technique}},
		Records: []*record.Record{{Kind: "evtx", Source: &record.Source{}, Fields: record.Fields{
			{Name: "Provider_Name", Text: "Microsoft-Windows-Sysmon"}, {Name: "Channel", Text: "Microsoft-Windows-Sysmon/Operational"},
			{Name: "EventID", Text: "1"}, {Name: field, Text: text},
		}}},
	}
}

func TestScoringIsStrict(t *testing.T) {
	truth := &Truth{}
	for _, id := range []string{"alpha", "beta", "gamma"} {
		truth.Actions = append(truth.Actions, Action{ID: id, Technique: "T1003.001", Indicators: []string{id}})
	}
	for name, test := range map[string]struct {
		findings []*finding.Finding
		found    int
	}{
		"a parent's field": {[]*finding.Finding{citing("1", "T1003", "ParentCommandLine", "alpha")}, 0},
		"another tactic":   {[]*finding.Finding{citing("1", "T1082", "CommandLine", "alpha")}, 0},
		"the same tactic":  {[]*finding.Finding{citing("1", "T1110", "CommandLine", "ALPHA")}, 1},
		"two at most":      {[]*finding.Finding{citing("1", "T1003", "CommandLine", "alpha beta gamma")}, 2},
		"shared out as is best": {
			[]*finding.Finding{citing("1", "T1003", "CommandLine", "alpha beta gamma"), citing("2", "T1003", "CommandLine", "alpha")}, 3,
		},
	} {
		if score := truth.Score("", test.findings).GateOn; len(score.Found) != test.found || len(score.Misses) != 3-test.found {
			t.Errorf("%s: %+v", name, score)
		}
	}
	for id, found := range map[string]int{"1": 1, "10": 0} {
		narrow := &Truth{Actions: []Action{{ID: "a", Indicators: []string{"alpha"}, EventIDs: []string{id}}}}
		if score := narrow.Score("", []*finding.Finding{citing("1", "T1003", "Image", "alpha")}).GateOn; len(score.Found) != found {
			t.Errorf("only in event %s: %+v", id, score)
		}
	}
	spread := truth.SpreadOf([]Result{truth.Score("", nil), truth.Score("", []*finding.Finding{citing("1", "T1003", "Image", "beta")})})
	reported := spread.GateOn["reported"]
	if reported.Mean != 0.5 || math.Abs(reported.Deviation-math.Sqrt(0.5)) > 1e-9 || !slices.Equal(spread.Unstable, []string{"beta"}) {
		t.Errorf("%+v", spread)
	}
}
