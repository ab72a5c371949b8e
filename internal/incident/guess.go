package incident

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

var guessRule = finding.Rule{
	ID: RulePrefix + "guessed", Title: "A guessed password worked", Level: "high", Author: detect.RuleAuthor, Role: finding.Anchor,
	Tags:           []string{"attack.credential-access", "attack.initial-access", "attack.t1110", "attack.t1078"},
	FalsePositives: []string{"A person or a service that tried an old password many times from a new machine"},
	NextStep:       "Reset the account's password, and find out how the source could reach the host.",
}

// findGuesses makes a finding of each logon that ended a run of guesses, from a source where the account had never logged on before.
func (v *visit) findGuesses() {
	for _, f := range slices.Clone(v.findings[v.name]) {
		isGuessing := slices.ContainsFunc(f.Techniques, func(id string) bool { return strings.HasPrefix(id, "T1110") })
		if !isGuessing || v.weights[f].Role == finding.Consequence {
			continue
		}
		bySource := map[string][]*item{}
		for _, r := range cited(f) {
			if i := v.itemOf(r); r.Host == v.name && isRefusal(i) {
				source := sourceOf(i.peer, i.peerName)
				bySource[source] = append(bySource[source], i)
			}
		}
		for _, source := range slices.Sorted(maps.Keys(bySource)) {
			failures := bySource[source]
			slices.SortStableFunc(failures, func(a, b *item) int { return a.at.Compare(b.at) })
			// A finding cites only samples of one source's guesses, and the log has the rest.
			if source != "" {
				failures = between(slice.Filter(v.withPeer(source), isRefusal), failures[0].at, failures[len(failures)-1].at)
			}
			v.findSuccess(failures, slices.Contains(f.Techniques, "T1110.003"))
		}
	}
}

// takeGuesses takes the failed logons that led to a session of the intruder's: those that findings cite, or else the end of a run.
// A person who mistypes stops sooner than that, and one of the network's own computers may hold a stale password.
func (v *visit) takeGuesses(session *item, source string) {
	failures := slice.Filter(v.withPeer(source), isRefusal)
	run := between(failures, session.at.Add(-linking.GuessDelay), session.at)
	isRun := len(run) >= maxRepeats && !v.nodeOf(session).Source.Known
	isCited := slices.ContainsFunc(run, func(a *item) bool { return len(a.findings) > 0 })
	for _, a := range failures {
		counts := len(a.findings) > 0 || isRun && (a.submitted || !isCited && a == run[len(run)-1])
		if counts && !v.isHostile(a) && v.join(link.Guessed, a, session) {
			v.condemn(v.nodeOf(a))
		}
	}
}

func isRefusal(i *item) bool { return i.isAct && i.outcome == event.Failure }

func (v *visit) findSuccess(failures []*item, spray bool) {
	if len(failures) == 0 {
		return
	}
	first, last := failures[0], failures[len(failures)-1]
	candidates := slice.Filter(v.withPeer(sourceOf(first.peer, first.peerName)), (*item).isSession)
	if first.peer == "" {
		for _, s := range v.history.Around(v.name, last.at, linking.DesktopDelay) {
			candidates = slice.With(candidates, v.sessionItem(s))
		}
	}
	seen := map[string]bool{}
	for _, success := range candidates {
		name := strings.ToLower(success.user.Name)
		tried := slices.ContainsFunc(failures, func(a *item) bool { return strings.EqualFold(a.user.Name, name) })
		before := between(failures, time.Time{}, success.at)
		if len(before) == 0 {
			seen[name] = true
		}
		if seen[name] || !success.user.IsPerson() || !tried && !spray {
			continue
		}
		if failure := v.firstCause(link.Guessed, before, success); failure != nil {
			seen[name] = true
			v.proposeGuess(failure, success)
		}
	}
}

func (v *visit) proposeGuess(failure, success *item) {
	if slices.ContainsFunc(success.findings, func(f *finding.Finding) bool { return v.weights[f].Role == finding.Anchor }) {
		return
	}
	rule, n := guessRule, v.nodeOf(success)
	// One of the network's own computers may only have been holding a stale password.
	if n.Source != nil && n.Source.Known {
		rule.Role = finding.Unusual
	}
	logon, refusal := v.read(n.Records[0]), v.read(failure.records[0])
	if v.err != nil {
		return
	}
	f := detect.FindingOf(rule, []*record.Record{logon, refusal})
	f.Outcome, f.Status = finding.OutcomeExecuted, finding.Inferred
	for i := range f.Claims {
		f.Claims[i].Verdict = finding.Supported // until the gate has judged it
	}
	v.guesses = append(v.guesses, f)
	v.findings[v.name] = append(v.findings[v.name], f)
	v.weights[f] = Weigh(f, review.Standing{})
	success.findings = append(success.findings, f)
	n.findings = success.findings
}
