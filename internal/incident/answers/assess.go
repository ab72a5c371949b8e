package answers

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/attack"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// sign is a standing finding with all of its submitter's prose taken away. The client's half is
// written from signs alone, so that no title or summary can reach it unless an examiner has signed for it.
type sign struct {
	Assessment
	id, host, headline, outcome string
	time                        time.Time // zero if its records do not tell when it happened
	accounts, techniques        []string
	nextStep                    string
	// staying is the title of the first of its rules that is about persistence.
	staying string
	rules   []finding.Rule
	matches int
	// done is false for what was blocked, only tried, only dropped or logged without its result.
	done   bool
	weight incident.Weight
	facts  []fact
}

// fact is a confirmed claim with its record, from which quarantined text has been taken out.
type fact struct {
	says    artifact.Verb
	subject string
	time    time.Time
	// event is the one that proves the claim, or else the record's main one.
	event event.Event
	*record.Record
}

// analyse sorts the findings by their attribution, and takes the measure of the incidents.
func analyse(in Case) *analysis {
	a := &analysis{Case: in, Quarantine: quarantineOf(in.Findings), byID: map[string]*sign{}, isListed: map[string]bool{}}
	a.Assessments, a.extents = map[string]Assessment{}, map[*incident.Incident]*extent{}
	for _, f := range in.Findings {
		assessment := assess(f, in.Reviews.Of(f))
		a.Assessments[f.ID] = assessment
		if f.To == "" || len(f.Quarantined) > 0 {
			continue
		}
		s := a.signOf(f, assessment)
		a.byID[f.ID] = s
		switch {
		case assessment.Counts:
			a.signs = append(a.signs, s)
		case assessment.Severity == "":
			a.unweighed = append(a.unweighed, s)
		case f.To == finding.Unlinked && s.weight.IsSevere():
			a.severe = append(a.severe, s)
		}
	}
	slices.SortStableFunc(a.signs, earliestFirst)
	for _, one := range in.Incidents {
		for _, step := range one.Steps {
			a.cleanse(step)
			step.Text = step.Tell()
			if step.Action == event.Other && len(step.Findings) > 0 && a.byID[step.Findings[0]] != nil {
				step.Text += `, which reads as "` + a.byID[step.Findings[0]].Reading + `"`
			}
		}
	}
	for _, one := range in.Incidents {
		a.extents[one] = a.extentOf(one)
		one.Story = a.extents[one].story()
	}
	a.extent = a.extentOf(in.Incidents...)
	return a
}

func (a *analysis) cleanse(step *incident.Step) {
	for name, value := range step.Fields {
		if a.IsQuarantined(value) {
			step.Fields[name] = Withheld
		}
	}
	for _, who := range []*account.Account{&step.Account, &step.Target} {
		if a.IsQuarantined(who.String()) {
			*who = account.Account{}
		}
	}
}

func assess(f *finding.Finding, standing review.Standing) Assessment {
	a := Assessment{Review: standing}
	// Only Daubert's own detections have rules, and their severity and techniques are the rules'.
	switch {
	case len(f.Rules) > 0:
		a.Reading = f.Rules[0].Title
	case standing.State == review.Approved:
		a.Reading, a.Examiner = f.Title, standing.Examiner
	case f.To == finding.ToIncident:
		// It weighs what any step of an incident does.
		a.Submitter, a.Reading, a.Severity, a.Counts = f.Author, submittedBy(f.Author), "medium", true
		return a
	default:
		a.Submitter = f.Author
		return a
	}
	if standing.Title != "" || standing.Severity != "" {
		a.Examiner = standing.Examiner
	}
	a.Reading, a.Severity = cmp.Or(standing.Title, a.Reading), cmp.Or(standing.Severity, f.Severity)
	for i, rule := range f.Rules {
		for _, tag := range rule.Tags {
			if name := attack.TaggedTactic(tag); name != "" && (i == 0 || severity.Rank(rule.Level) >= severity.Rank("medium")) {
				a.Tactics = with(a.Tactics, name)
			}
		}
	}
	for _, id := range f.Techniques {
		if len(f.Rules) == 0 {
			a.Tactics = with(a.Tactics, attack.Shown(id)...)
		}
	}
	a.Counts = f.To == finding.ToIncident && len(f.Quarantined) == 0
	return a
}

func (a *analysis) signOf(f *finding.Finding, assessment Assessment) *sign {
	s := &sign{
		Assessment: assessment, id: f.ID, host: f.Host, headline: f.Headline, outcome: f.Outcome, matches: f.Matches, rules: f.Rules,
		accounts: slice.Filter(f.Accounts, func(name string) bool { return !a.IsQuarantined(name) }),
		weight:   incident.Weigh(f, assessment.Review), done: incident.TookEffect(f),
	}
	if assessment.Submitter == "" {
		s.techniques = f.Techniques
	}
	if len(f.Rules) > 0 {
		s.nextStep = f.Rules[0].NextStep
	}
	for _, rule := range f.Rules {
		if s.staying == "" && slices.Contains(rule.Tags, "attack.persistence") {
			s.staying = rule.Title
		}
	}
	for i, claim := range f.Claims {
		cited := f.Cited(claim.Record)
		if cited == nil || claim.Verdict != finding.Supported {
			continue
		}
		r, tainted := a.Cleansed(cited)
		s.facts = append(s.facts, factOf(claim, r))
		if i == 0 {
			s.time, s.headline = s.facts[0].time, Headline(claim, r)
		}
		if tainted && i == 0 {
			s.headline = QuarantinedHeadline(r)
		}
	}
	return s
}

// factOf takes the subject from the record, and a time only if the record says that it happened then.
func factOf(claim finding.Claim, r *record.Record) fact {
	made := fact{says: claim.Says, Record: r}
	if claim.Established != nil {
		made.says = claim.Established.Says
	}
	made.event, _ = artifact.EventOf(r)
	isLog := artifact.NatureOf(r.Kind) >= artifact.Log
	proofs := slice.Filter(artifact.Facts(r), func(p artifact.Fact) bool { return p.Says == made.says })
	if len(proofs) > 0 {
		proof := proofs[max(0, slices.IndexFunc(proofs, func(p artifact.Fact) bool {
			return strings.HasSuffix(strings.ToLower(p.Subject), strings.ToLower(claim.Subject))
		}))]
		made.subject, made.event = proof.Subject, proof.Event
		if len(proof.Times) > 0 && proof.Timing != event.Claimed && (claim.Says != artifact.Present || isLog) {
			made.time = proof.Times[0]
		}
	} else if isLog && record.Plausible(r.Time) {
		made.time = r.Time
	}
	return made
}

func (s *sign) is(tactic string) bool { return slices.Contains(s.Tactics, tactic) }

// shows reports whether the sign is of one of these techniques, or of a sub-technique.
func (s *sign) shows(techniques ...string) bool {
	return slices.ContainsFunc(s.techniques, func(id string) bool { return slices.Contains(techniques, strings.Split(id, ".")[0]) })
}

func (s *sign) tookEffect() bool { return s.done }

const maxQuote = 400

func quoteOf(s *incident.Step) string { return words.Clip(s.Command(), maxQuote) }

func (s *sign) quote() string {
	if len(s.facts) == 0 {
		return ""
	}
	return words.Clip(CommandOf(s.facts[0].Record), maxQuote)
}

// story is the main claim, and then what became of it where that is less than it sounds.
func (s *sign) story() string {
	var stopped []string
	for _, f := range s.facts {
		if f.says == artifact.Blocked && f.subject != "" &&
			!slices.ContainsFunc(stopped, func(known string) bool { return sameThing(known, f.subject) }) {
			stopped = append(stopped, f.subject)
		}
	}
	switch logon := s.remoteLogon(); {
	case logon != nil && s.facts[0].says != artifact.LoggedOn && len(stopped) == 0 && !logon.time.IsZero():
		return s.headline + ". At " + words.Time(logon.time) + logon.Assumed.OfTime().Aside() + ", " +
			logon.subject + " logged on from " + logon.origin() + "."
	case len(stopped) == 1 && s.facts[0].says == artifact.Blocked:
	case len(stopped) > 0 && s.facts[0].says == artifact.Present && sameThing(stopped[0], s.facts[0].subject):
		return s.headline + ". Security software blocked or removed it."
	case len(stopped) > 0:
		return s.headline + ". Security software blocked or removed " + words.List(stopped, 2) + "."
	case s.outcome == finding.OutcomeAttempted:
		return s.headline + ". The cited records do not show that it had its effect."
	case s.outcome == finding.OutcomeDropped:
		return s.headline + ". The cited records do not show that what was written ran."
	}
	return s.headline + "."
}

// statement tells the sign under its rule's title, marked if the thing did not take effect.
func (s *sign) statement() Statement {
	text, reading := s.story(), s.Reading
	if s.Examiner != "" && reading != "" && (len(s.rules) == 0 || s.Review.Title != "") {
		reading += ", in the examiner's words"
	}
	if reading != "" && s.tookEffect() {
		text = reading + ": " + text
	} else if reading != "" && s.outcome == finding.OutcomeUnknown {
		text = reading + " (result unknown): " + text
	} else if reading != "" {
		text = reading + " (" + s.outcome + "): " + text
	}
	told := Statement{Text: text, Quote: s.quote(), Findings: []string{s.id}}
	if len(s.facts) > 0 {
		told.Records = []string{s.facts[0].ID()}
	}
	return told
}

func earliestFirst(a, b *sign) int {
	if a.time.IsZero() != b.time.IsZero() {
		return b.time.Compare(a.time)
	}
	return a.time.Compare(b.time)
}

func (a *analysis) timeline() (events []Event) {
	var all []*sign
	for _, f := range a.Findings {
		// A finding that is only informational shows nothing that the incident's others do not, unless an examiner wants it there.
		if s := a.byID[f.ID]; s != nil && (s.Review.State == review.Approved || s.Counts && severity.Rank(s.Severity) > 0) {
			all = append(all, s)
		}
	}
	all = append(all, a.unweighed...)
	slices.SortStableFunc(all, earliestFirst)
	steps := map[string]*incident.Step{}
	for _, step := range a.steps {
		steps[step.Records[0]] = step
	}
	for _, s := range all {
		e := Event{Time: s.time, Host: s.host, Finding: s.id, Reading: s.Reading, Severity: s.Severity, Outcome: s.outcome,
			Text: s.story(), Quote: s.quote(), Accounts: s.accounts, Examiner: s.Examiner}
		if len(s.facts) > 0 {
			e.Record, e.Assumed = s.facts[0].ID(), s.facts[0].Assumed
		}
		if step := steps[e.Record]; step != nil && step.Action != event.Other && s.outcome != finding.OutcomeBlocked {
			e.Brief = step.Text + "."
		}
		events = append(events, e)
	}
	return events
}

func (a *analysis) techniques() (all []Technique) {
	byID := map[string]Technique{}
	for _, s := range a.signs {
		for _, id := range s.techniques {
			t := byID[id]
			if t.Severity == "" || severity.Rank(s.Severity) > severity.Rank(t.Severity) {
				t.Severity = s.Severity
			}
			byID[id] = Technique{id, t.Severity, append(t.Findings, s.id)}
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b Technique) int { return cmp.Compare(a.ID, b.ID) })
}

// CommandOf gives the command that a record shows being run, or being set to run.
func CommandOf(r *record.Record) string {
	for _, e := range artifact.Events(r) {
		if command := cmp.Or(e.Get(event.CommandLine), e.Get(event.Command)); command != "" {
			return command
		}
	}
	return ""
}

func (f fact) origin() string {
	address := f.event.Get(event.SourceIP)
	switch {
	case event.IsRemote(address):
		return address
	case address == "" && f.event.Get(event.LogonType) == event.SSH:
		return f.event.Get(event.SourceName) // the server looked it up, where a Windows client gives what name it likes
	}
	return ""
}

func (s *sign) remoteLogon() *fact {
	for i, f := range s.facts {
		if f.says == artifact.LoggedOn && f.origin() != "" {
			return &s.facts[i]
		}
	}
	return nil
}
