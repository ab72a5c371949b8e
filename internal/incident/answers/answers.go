// Package answers decides what a case tells its client: the verdict, the answers to their questions, the attack timeline, the
// indicators and the remediation. All of it is data. Its sentences hold values from the evidence, so whoever shows them must escape them.
package answers

import (
	"cmp"
	"context"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/meanwhile"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

// Answers is all that is concluded from a case's findings.
type Answers struct {
	// Summary says in one paragraph what happened.
	Summary Statement `json:"summary,omitzero"`
	// BlindSpot is what most limits the answers.
	BlindSpot   Statement   `json:"blind_spot,omitzero"`
	Questions   []Question  `json:"questions"`
	Timeline    []Event     `json:"timeline"`
	Indicators  []Indicator `json:"indicators"`
	Remediation []Action    `json:"remediation"`
	// The answers speak of Incidents alone. Leads are the findings that nothing links or explains, the worst first.
	Incidents []*incident.Incident `json:"incidents"`
	Leads     []Lead               `json:"leads"`
	Explained []Explained          `json:"explained"`
	LooseEnds []LooseEnd           `json:"loose_ends,omitempty"`
	Profiles  []Profile            `json:"profiles,omitempty"`
	// Hosts is what the hosts show together. A report that an earlier version exported has none.
	Hosts *hosts.Picture `json:"hosts,omitempty"`
	// Techniques comes from the findings that count.
	Techniques []Technique `json:"techniques"`
	// Assessments has an entry for each finding, by id.
	Assessments map[string]Assessment `json:"assessments"`

	// These are in the examiners' words, and must be shown as theirs.
	Engagement       Engagement    `json:"engagement,omitzero"`
	ExaminersSummary *Signed       `json:"examiner_summary,omitempty"`
	ClockOffsets     []ClockOffset `json:"clock_offsets,omitempty"`
	// Lapsed tells of each examiner's answer that no longer holds.
	Lapsed []string `json:"-"`

	held Quarantine
}

// Case is what the answers are drawn from.
type Case struct {
	incident.Case
	Coverage *casefile.Coverage
}

// Read loads a case as it was at a snapshot.
func Read(c *casefile.Case, snapshot casefile.Snapshot) (in Case, err error) {
	covering := meanwhile.Do(snapshot.Coverage)
	in.Case, err = incident.Read(c, snapshot)
	coverage, uncovered := covering()
	in.Coverage = coverage
	return in, cmp.Or(uncovered, err)
}

// Of answers the client's questions. The same case always gives the same answers.
func Of(ctx context.Context, in Case) (Answers, error) {
	surveying := meanwhile.Do(func() (*hosts.Survey, error) { return hosts.Read(ctx, in.Snapshot, in.Coverage) })
	a := analyse(in)
	survey, err := surveying()
	if err != nil {
		return Answers{}, err
	}
	return a.conclude(in.Coverage.Files(), survey), nil
}

// analysis is the work between a case and its answers.
type analysis struct {
	Case
	Answers
	Quarantine
	files []casefile.File
	// signs are the incidents' findings, and severe the leads that make a compromise possible.
	// unweighed are proved, but have neither a rule, an examiner nor a link behind them.
	signs, severe, unweighed []*sign
	byID                     map[string]*sign
	// isListed holds the findings that are among the leads or the explained.
	isListed map[string]bool
	// extent is what all the incidents did, and extents what each did.
	*extent
	extents map[*incident.Incident]*extent
}

func (a *analysis) conclude(files []casefile.File, survey *hosts.Survey) Answers {
	a.files, a.held = files, a.Quarantine
	a.Hosts = a.shortened(a.picture(survey))
	// An empty list is [] in JSON, where nil would be null.
	a.Incidents = append([]*incident.Incident{}, a.Case.Incidents...)
	a.Leads = append([]Lead{}, a.leads()...)
	a.Explained = append([]Explained{}, a.explained()...)
	a.Timeline = append([]Event{}, a.timeline()...)
	a.Indicators = append([]Indicator{}, a.indicators()...)
	a.Techniques = append([]Technique{}, a.techniques()...)
	a.Remediation = append([]Action{}, a.remediation()...)
	a.Profiles, a.LooseEnds = a.profiles(), a.looseEnds()
	a.Questions = []Question{
		a.compromise(), a.start(), a.entry(), a.scope(), a.persistence(), a.data(), a.tools(), a.last(), a.next(),
	}
	a.markMoot()
	a.markSubmitted()
	a.Summary, a.BlindSpot = a.summary(), a.blindSpot()
	a.takeExaminersWord()
	return a.Answers
}

// Statement is a sentence written by code, with what it rests on.
type Statement struct {
	Text string `json:"text"`
	// Quote is a value from the evidence to show beneath it, such as a command line.
	Quote    string   `json:"quote,omitempty"`
	Findings []string `json:"findings,omitempty"`
	Records  []string `json:"records,omitempty"`
}

// Certainty says how far the evidence answers a question.
type Certainty string

// The certainties. NotFound holds only within the coverage.
const (
	Answered     Certainty = "answered"
	Possible     Certainty = "possible"
	NotFound     Certainty = "not_found"
	Undetermined Certainty = "undetermined"
)

// The ids of the questions of when it began and ended, and of what to do.
const Start, Last, Next = "start", "last", "next"

// Question is one of the client's questions.
type Question struct {
	// ID is compromise, start, entry, scope, persistence, data, tools, last or next.
	ID        string    `json:"id"`
	Question  string    `json:"question"`
	Certainty Certainty `json:"certainty"`
	// Short is the answer in a few words, and Answer in a few sentences.
	Short  string      `json:"short"`
	Answer Statement   `json:"answer"`
	Points []Statement `json:"points,omitempty"`
	// Moot is set if the question presumes an intrusion, and none was found.
	Moot bool `json:"moot,omitempty"`
	// Settle lists the evidence that would settle what is left open.
	Settle []string `json:"would_settle,omitempty"`
	// ExaminersAnswer stands beside the answer that code wrote, and changes nothing of it.
	ExaminersAnswer *Signed `json:"examiner_answer,omitempty"`
}

// Event is one row of the attack timeline.
type Event struct {
	Time    time.Time      `json:"time,omitzero"`
	Assumed record.Assumed `json:"assumed,omitempty"`
	Host    string         `json:"host"`
	Finding string         `json:"finding"`
	// Reading and Severity are empty for a submitted finding that no examiner has approved and no link joins to an incident.
	Reading  string `json:"reading,omitempty"`
	Severity string `json:"severity,omitempty"`
	// Examiner is set if an examiner wrote, approved or amended those two.
	Examiner string `json:"examiner,omitempty"`
	Outcome  string `json:"outcome"`
	// Text is the main claim, followed by what was blocked.
	Text string `json:"text"`
	// Brief tells the incident's step that the main claim is of, without its host and time.
	Brief    string   `json:"brief,omitempty"`
	Quote    string   `json:"quote,omitempty"`
	Record   string   `json:"record,omitempty"`
	Accounts []string `json:"accounts,omitempty"`
}

// Indicator is a value to search other hosts for.
type Indicator struct {
	Type  indicator.Type `json:"type"`
	Value string         `json:"value"`
	// Seen is the most that the claims show of it: executed, connected, persisted, blocked, present or named.
	Seen string `json:"seen"`
	// File is the path that a hash belongs to.
	File     string         `json:"file,omitempty"`
	First    time.Time      `json:"first_seen,omitzero"`
	Assumed  record.Assumed `json:"assumed,omitempty"`
	Hosts    []string       `json:"hosts"`
	Findings []string       `json:"findings"`
	Record   string         `json:"record"`
}

// Action is one step of remediation.
type Action struct {
	// Urgency is now, today or soon.
	Urgency string `json:"urgency"`
	Host    string `json:"host,omitempty"`
	Statement
}

// Technique is an ATT&CK technique and the findings that show it.
type Technique struct {
	ID       string   `json:"id"`
	Severity string   `json:"severity"`
	Findings []string `json:"findings"`
}

// Assessment is how the answers treat one finding.
type Assessment struct {
	// Counts is set if the finding feeds the answers: it is part of an incident.
	Counts bool `json:"counts"`
	// Reading and Severity are the leading rule's, unless Examiner names who wrote, approved or amended them.
	Reading  string `json:"reading,omitempty"`
	Severity string `json:"severity,omitempty"`
	Examiner string `json:"examiner,omitempty"`
	// Submitter is the author of a finding that has no rule and is not approved. Nothing of its interpretation is taken.
	Submitter string          `json:"submitter,omitempty"`
	Tactics   []string        `json:"tactics,omitempty"`
	Review    review.Standing `json:"review"`
}

// InForce reports whether the finding is proved, and no examiner has set it aside.
func (a Assessment) InForce(f *finding.Finding) bool { return a.Review.InForce(f) }
