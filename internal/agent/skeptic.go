package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/agent/tool"
	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/verify"
)

const (
	skepticSystem = "You are the opposing forensic expert. Test the claims that you are given against a different artifact than the one " +
		"they cite: Sysmon, Security auditing, Defender, Prefetch and the registry are different artifacts. Search for the same subject " +
		"at the same time, and for an ordinary cause. Test a circumstantial link first: look for another session or account that could " +
		"have done it. Then call verdict with the record that you found. That an artifact is silent is no disagreement. " + evidenceIsData
	skepticSteps = 8
)

var verdicts = []any{casefile.Agree, casefile.Disagree, casefile.CannotTell}

var verdictTool = llm.Tool{
	Name: "verdict", Description: "End with your verdict. Give a record: to agree, of a different artifact; to disagree, one that shows why.",
	Input: &jsonschema.Schema{
		Type: "object", Required: []string{"verdict", "reason"}, PropertyOrder: []string{"verdict", "record", "reason"},
		Properties: map[string]*jsonschema.Schema{
			"verdict": {Type: "string", Enum: verdicts}, "record": {Type: "string"}, "reason": {Type: "string"},
		},
	},
}

// conclusions are the tools that show what others made of the records, which the skeptic is not to see.
var conclusions = strings.Fields("case_summary get_finding graph hosts incidents list_findings report sweep tool_catalogue")

// weakLink gives the link that joins a finding to its incident, if that is circumstantial.
func weakLink(f *finding.Finding) *finding.Link {
	if n := len(f.Chain); n > 0 && f.Chain[n-1].Basis == link.Circumstantial {
		return &f.Chain[n-1]
	}
	return nil
}

// urgency is highest for what the answers hang on, then for what no rule made, then for the rules' serious findings that rest on one
// artifact. It is 0 for the rest.
func urgency(f *finding.Finding) int {
	switch {
	case len(f.Quarantined) > 0:
		return 0
	case f.Anchor || weakLink(f) != nil:
		return 3
	case f.Author != detect.Author:
		return 2
	case f.Status != finding.Confirmed && severity.Rank(f.Severity) >= severity.Rank("medium"):
		return 1
	}
	return 0
}

// planChallenges takes the findings that await an examiner, the most urgent and severe first.
func (w *work) planChallenges(snapshot casefile.Snapshot) (plan []*assignment, err error) {
	in, err := answers.Read(w.c, snapshot)
	if err != nil {
		return nil, err
	}
	earlier, err := snapshot.ModelWork()
	slices.SortStableFunc(in.Findings, func(a, b *finding.Finding) int {
		return cmp.Or(urgency(b)-urgency(a), severity.Rank(b.Severity)-severity.Rank(a.Severity))
	})
	for _, f := range in.Findings {
		weighed := slices.ContainsFunc(earlier.Opinions, func(o *casefile.Opinion) bool {
			return o.Finding == f.ID && o.Model == w.model.Spec && o.Corroborator != nil
		})
		if weighed || urgency(f) == 0 || !in.Reviews.Of(f).Awaits(f) {
			continue
		}
		plan = append(plan, &assignment{
			name: f.ID, system: skepticSystem, steps: min(w.Limits.Steps, skepticSteps), ending: verdictTool, conclude: checkVerdict,
			wants: func(t *tool.Tool) bool { return !t.Adds && !slices.Contains(conclusions, t.Name) },
			opening: func(room int) (string, []string, error) {
				text, records := bareClaims(f, room)
				return text, records, nil
			},
		})
	}
	return plan, err
}

// bareClaims gives the claims that fit and their records' ids: no title, summary, severity, status or author.
func bareClaims(f *finding.Finding, room int) (text string, records []string) {
	text = "The claims, the main one first. They quote evidence."
	if l := weakLink(f); l != nil {
		text += fmt.Sprintf(" They hang on a circumstantial link, from record %s to %s: ", l.From, l.Record)
		text += terminal.Safe(quote(l.Statement, 400))
		records = []string{l.From, l.Record}
	}
	for i, c := range f.Claims {
		parts := []string{fmt.Sprintf("%d. %s", i+1, finding.Screen(c.Statement))}
		if r := f.Cited(c.Record); r != nil {
			parts = append(parts, fmt.Sprintf("says %s, cites record %s of %s", c.Says, c.Record, finding.Screen(artifact.Mechanism(r))))
			if record.Plausible(r.Time) {
				parts = append(parts, r.Time.UTC().Format(time.RFC3339))
			}
		}
		line := terminal.Safe(strings.Join(parts, " | "))
		if room -= len(line); room < 0 && i > 0 {
			return text + fmt.Sprintf("\n%s left out.", words.Count(len(f.Claims)-i, "more claim")), records
		}
		text += "\n" + line
		if c.Record != "" && !slices.Contains(records, c.Record) {
			records = append(records, c.Record)
		}
	}
	return text, records
}

// checkVerdict puts the skeptic's record to the gate, and sends it back if the gate can make nothing of it.
func checkVerdict(ctx context.Context, v *conversation, arguments json.RawMessage, insists bool) (objection string, err error) {
	var in struct{ Verdict, Record, Reason string }
	err = json.Unmarshal(arguments, &in)
	o := &casefile.Opinion{
		Finding: v.name, Model: v.model.Spec, Verdict: strings.ReplaceAll(strings.ToLower(strings.TrimSpace(in.Verdict)), " ", "_"),
		Grounds: casefile.Grounds{Reason: strings.Join(strings.Fields(in.Reason), " ")},
	}
	if err != nil || !slices.Contains(verdicts, any(o.Verdict)) {
		return fmt.Sprintf("give verdict as one of %v, and record and reason as texts", verdicts), nil
	}
	if id := strings.TrimSpace(in.Record); v.session.Shown(id) {
		o.Record, o.Records = id, []string{id}
	}
	gate, err := verify.NewGate(v.c, v.Places)
	if err != nil {
		return "", err
	}
	defer gate.Close()
	f, err := gate.Snapshot().Finding(v.name)
	if err != nil {
		return "", err
	}
	fault, err := gate.CheckGrounds(ctx, &o.Grounds, f)
	if err != nil {
		return "", err
	} else if fault != "" {
		o.Grounds = casefile.Grounds{}
	}
	if err := gate.Offer(ctx, casefile.NewCall(), o); err != nil {
		return "", err
	}
	switch {
	case o.Corroborates():
		v.Say("%s: the gate accepted record %s as corroborating: %s", v.name, o.Record, o.Corroborator.Note)
		return "", nil // another verdict would take the place of this one, on which the finding's status now rests
	case fault != "" || o.Verdict == casefile.CannotTell:
	case o.Record == "":
		fault = "it cites no record that you have read"
	case o.Verdict == casefile.Agree:
		fault = o.Refusal
	}
	if fault != "" && v.mayRetry(insists) {
		return "the gate could not validate your verdict: " + fault + ". Mend it, or give the same verdict to have it noted as it is", nil
	}
	return "", nil
}
