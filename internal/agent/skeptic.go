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
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/verify"
)

const (
	skepticSystem = "You are the opposing forensic expert. Test the claims that you are given against a different artifact than the one " +
		"they cite: Sysmon, Security auditing, Defender, Prefetch and the registry are different artifacts. Search for the same subject " +
		"at the same time, then call verdict with the record that you found. That an artifact is silent is no disagreement. " + evidenceIsData
	skepticSteps = 8
)

var verdicts = []any{casefile.Agree, casefile.Disagree, casefile.CannotTell}

var verdictTool = llm.Tool{
	Name: "verdict", Description: "End with your verdict. To agree or disagree, give as record the id of a record from a different artifact.",
	Input: &jsonschema.Schema{
		Type: "object", Required: []string{"verdict", "reason"}, PropertyOrder: []string{"verdict", "record", "reason"},
		Properties: map[string]*jsonschema.Schema{
			"verdict": {Type: "string", Enum: verdicts}, "record": {Type: "string"}, "reason": {Type: "string"},
		},
	},
}

// evidenceTools are those of no area that show records, and nothing of what anyone made of them.
var evidenceTools = []string{"search", "get_record", "count_by", "timeline", "list_artifacts"}

// planChallenges takes every standing finding that no rule made, then the rules' serious ones that rest on one artifact.
func (w *work) planChallenges(snapshot casefile.Snapshot) (plan []*assignment, err error) {
	findings, err := snapshot.Findings()
	if err != nil {
		return nil, err
	}
	earlier, err := snapshot.ModelWork()
	weight := func(f *finding.Finding) int {
		if f.Author == detect.Author {
			return severity.Rank(f.Severity)
		}
		return severity.Rank(f.Severity) + len(severity.Levels)
	}
	slices.SortStableFunc(findings, func(a, b *finding.Finding) int { return cmp.Compare(weight(b), weight(a)) })
	for _, f := range findings {
		corroborated := slices.ContainsFunc(earlier.Opinions, func(o *casefile.Opinion) bool {
			return o.Finding == f.ID && o.Model == w.model.Spec && o.Corroborator != nil
		})
		exempt := f.Author == detect.Author && (f.Status == finding.Confirmed || !isSerious(f) || len(f.Quarantined) > 0)
		if corroborated || exempt || !f.Stands() {
			continue
		}
		plan = append(plan, &assignment{
			name: f.ID, system: skepticSystem, steps: min(w.Limits.Steps, skepticSteps), ending: verdictTool, conclude: checkVerdict,
			wants: func(t *tool.Tool) bool { return !t.Adds && t.Area != "" || slices.Contains(evidenceTools, t.Name) },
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
	for i, c := range f.Claims {
		parts := []string{fmt.Sprintf("%d. %s", i+1, screened(c.Statement))}
		if r := f.Cited(c.Record); r != nil {
			parts = append(parts, fmt.Sprintf("says %s, cites record %s of %s", c.Says, c.Record, screened(artifact.Mechanism(r))))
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
		Reason: words.Clip(strings.Join(strings.Fields(in.Reason), " "), 500),
	}
	if err != nil || !slices.Contains(verdicts, any(o.Verdict)) {
		return fmt.Sprintf("give verdict as one of %v, and record and reason as texts", verdicts), nil
	}
	if id := strings.TrimSpace(in.Record); v.session.Shown(id) {
		o.Record = id
	}
	gate, err := verify.NewGate(v.c, v.Places)
	if err != nil {
		return "", err
	}
	defer gate.Close()
	if err := gate.Offer(ctx, casefile.NewCall(), o); err != nil {
		return "", err
	}
	v.Objections++
	mayRetry := v.Objections < v.Limits.Iterations && v.left > 0 && !insists
	if mayRetry && o.Corroborator == nil && o.Verdict != casefile.CannotTell {
		return "the gate could not validate your verdict: " + o.Refusal +
			". Give another record, or the same verdict to have it noted as unvalidated", nil
	}
	if o.Corroborator != nil {
		v.Say("%s: the gate accepted record %s as corroborating: %s", v.name, o.Record, o.Corroborator.Note)
	}
	return "", nil
}
