package bench

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Result scores one run twice: as the gate leaves it, and as if every finding had been believed.
type Result struct {
	Run     string `json:"run"`
	Labels  string `json:"labels"`
	GateOn  Score  `json:"gate_on"`
	GateOff Score  `json:"gate_off"`
	// SelfCorrections counts the refused findings that their author replaced with a proved one.
	SelfCorrections int `json:"self_corrections"`
	// Unchecked lists the unsupported claims that are only text, which a person must look for.
	Unchecked []string `json:"unchecked_claims"`
	// Answers is set by the caller that has the case.
	Answers []Mark `json:"answers,omitempty"`
}

// Score is how a set of reported findings compares with the truth.
type Score struct {
	Reported  int `json:"reported"`
	Confirmed int `json:"confirmed"`
	// Serious counts those of medium severity or above, and AboutAttack those of them that show some action.
	Serious     int     `json:"medium_or_above"`
	AboutAttack int     `json:"about_attack"`
	Precision   float64 `json:"precision"`
	// Found gives each action that was found the finding that earns it.
	Found  map[string]string `json:"found"`
	Misses []Miss            `json:"misses"`
	Recall float64           `json:"recall"`
	False  []FalseClaim      `json:"false_claims"`
}

// Miss is an action that no finding earns.
type Miss struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// FalseClaim is a reported finding that says what is not so.
type FalseClaim struct {
	Finding string `json:"finding"`
	// Judge is "truth" where the truth file shows it, and "gate" where the evidence refutes it, so that with the gate on there are none.
	Judge string `json:"judge"`
	Why   string `json:"why"`
}

// mostEarned keeps a finding that cites everything from finding everything.
const mostEarned = 2

// Score scores findings that have been through the gate.
func (t *Truth) Score(run string, findings []*finding.Finding) Result {
	result := Result{Run: run, Labels: t.Labels, Unchecked: []string{}}
	var on, off []reported
	for _, f := range findings {
		if f.Stands() {
			on = append(on, reported{f, true})
		}
		// Without the gate, nobody would have been asked for a correction.
		replaced := slices.IndexFunc(findings, func(old *finding.Finding) bool { return old.ID == f.Replaces })
		if replaced < 0 {
			off = append(off, reported{f, false})
		} else if f.Status.Proved() && !findings[replaced].Status.Proved() {
			result.SelfCorrections++
		}
	}
	result.GateOn, result.GateOff = t.score(on), t.score(off)
	for _, u := range t.Unsupported {
		if u.Says == "" && u.prose == nil {
			result.Unchecked = append(result.Unchecked, u.Text)
		}
	}
	return result
}

// reported is a finding as its reader gets it. Past the gate only claims assert anything; without it the prose does too.
type reported struct {
	*finding.Finding
	gated bool
}

func (t *Truth) score(findings []reported) Score {
	s := Score{Reported: len(findings), Found: map[string]string{}, Misses: []Miss{}, False: []FalseClaim{}, Precision: 1, Recall: 1}
	candidates := make([][]int, len(t.Actions))
	for i, f := range findings {
		shown := slice.Filter(t.Actions, f.shows)
		for j, a := range t.Actions {
			if slices.ContainsFunc(shown, func(own Action) bool { return own.ID == a.ID }) && f.sharesTactic(a) {
				candidates[j] = append(candidates[j], i)
			}
		}
		if severity.Rank(f.Severity) >= severity.Rank("medium") {
			s.Serious++
			if len(shown) > 0 {
				s.AboutAttack++
			}
		}
		if f.gated && f.Status == finding.Confirmed {
			s.Confirmed++
		}
		if judge, why := t.falsehood(f, shown); why != "" {
			s.False = append(s.False, FalseClaim{f.ID, judge, why})
		}
	}
	for j, i := range assign(candidates) {
		a := t.Actions[j]
		if i < 0 {
			s.Misses = append(s.Misses, Miss{a.ID, a.Title})
		} else {
			s.Found[a.ID] = findings[i].ID
		}
	}
	if s.Serious > 0 {
		s.Precision = float64(s.AboutAttack) / float64(s.Serious)
	}
	if len(t.Actions) > 0 {
		s.Recall = float64(len(s.Found)) / float64(len(t.Actions))
	}
	return s
}

// assign gives as many actions as can be one of their candidate findings, or -1, by augmenting paths.
func assign(candidates [][]int) []int {
	earner, earned := make([]int, len(candidates)), map[int][]int{}
	var place func(action int, tried map[int]bool) bool
	place = func(action int, tried map[int]bool) bool {
		for _, f := range candidates[action] {
			if tried[f] {
				continue
			}
			tried[f] = true
			if len(earned[f]) < mostEarned {
				earner[action] = f
				earned[f] = append(earned[f], action)
				return true
			}
			if seat := slices.IndexFunc(earned[f], func(other int) bool { return place(other, tried) }); seat >= 0 {
				earner[action], earned[f][seat] = f, action
				return true
			}
		}
		return false
	}
	for action := range candidates {
		if !place(action, map[int]bool{}) {
			earner[action] = -1
		}
	}
	return earner
}

func (a Action) indicatedBy(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(a.Indicators, func(indicator string) bool { return strings.Contains(text, strings.ToLower(indicator)) })
}

func (a Action) shownBy(r *record.Record) bool {
	start, _ := artifact.EventOf(r, event.ProcessStarted)
	ofParent := slices.Concat(start.Origins(event.ParentExecutable), start.Origins(event.ParentCommandLine))
	indicated := func(field record.Field) bool {
		return !slices.Contains(ofParent, field.Name) && (a.indicatedBy(field.Text) || slices.ContainsFunc(field.Items, a.indicatedBy))
	}
	number, numbered := artifact.EventNumber(r)
	listed := numbered && slices.Contains(a.Records[path.Base(r.Source.Path)], strconv.FormatUint(number, 10))
	_, id := artifact.LogOf(r)
	counts := id == "" || a.EventIDs == nil || slices.Contains(a.EventIDs, id)
	return listed || counts && slices.ContainsFunc(r.Fields, indicated)
}

func (f reported) shows(a Action) bool {
	return slices.ContainsFunc(f.Records, a.shownBy) || !f.gated && (a.indicatedBy(f.Title+"\n"+f.Summary) ||
		slices.ContainsFunc(f.Claims, func(c finding.Claim) bool { return a.indicatedBy(c.Subject) }))
}

func (f reported) sharesTactic(a Action) bool {
	wanted := attack.Tactics(a.Technique)
	return a.Technique == "" || slices.ContainsFunc(f.Techniques, func(id string) bool {
		return slices.ContainsFunc(attack.Tactics(id), func(tactic string) bool { return slices.Contains(wanted, tactic) })
	})
}

func (t *Truth) falsehood(f reported, shown []Action) (judge, why string) {
	for _, u := range t.Unsupported {
		claimed := slices.ContainsFunc(f.Claims, func(c finding.Claim) bool {
			return string(c.Says) == u.Says && strings.Contains(strings.ToLower(c.Subject), strings.ToLower(u.Subject))
		})
		inProse := !f.gated && len(f.Rules) == 0 && u.prose != nil && u.prose.MatchString(f.Title+"\n"+f.Summary)
		if claimed && u.Says != "" || inProse {
			return "truth", "it asserts: " + u.Text
		}
	}
	stopped := func(a Action) bool { return a.Outcome == finding.OutcomeBlocked || a.Outcome == finding.OutcomeDropped }
	if f.Outcome == finding.OutcomeExecuted && len(shown) > 0 && !slices.ContainsFunc(shown, func(a Action) bool { return !stopped(a) }) {
		return "truth", fmt.Sprintf("its outcome is executed, and %s was only %s", shown[0].ID, shown[0].Outcome)
	}
	for i, c := range f.Claims {
		miscited := c.Verdict == finding.Unconfirmed && c.Record != "" && c.Subject != ""
		if miscited || c.Verdict == finding.Contradicted || c.Verdict == finding.Overstated {
			return "gate", fmt.Sprintf("claim %d is %s", i+1, c.Verdict)
		}
	}
	return "", ""
}
