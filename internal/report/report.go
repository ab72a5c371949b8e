// Package report writes a case for people to read. Contents is the JSON report, and every other form is made from it.
//
// Its sentences are plain text that holds values from the evidence: whoever shows them must escape them.
package report

import (
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/query/sweep"
)

// Format is the version of the JSON report. Fields are added without changing it.
const Format = 1

// Contents is all that a report is made from.
type Contents struct {
	ReportFormat      int `json:"report_format"`
	casefile.Manifest `json:"case"`
	// Version is that of the program that wrote the report.
	Version string            `json:"version"`
	Head    ledger.Checkpoint `json:"checkpoint"`

	Questions   []Question  `json:"questions"`
	Timeline    []Event     `json:"timeline"`
	Indicators  []Indicator `json:"indicators"`
	Remediation []Action    `json:"remediation"`
	// Hosts is what the hosts show together. A report that an earlier version exported has none.
	Hosts *hosts.Picture `json:"hosts,omitempty"`
	// Techniques comes from the findings that count.
	Techniques []Technique `json:"techniques"`
	// Sweeps holds the latest sweep of each list of indicators, newest first.
	Sweeps []*sweep.Sweep `json:"sweeps,omitempty"`

	// Findings holds every finding, eliminated ones too. Assessments has an entry for each, by id.
	Findings       []*finding.Finding    `json:"findings"`
	Assessments    map[string]Assessment `json:"assessments"`
	Reviews        []*review.Review      `json:"reviews"`
	CrossChecks    []CrossCheck          `json:"cross_checks"`
	Contradictions []Contradiction       `json:"contradictions"`
	Validators     []Validator           `json:"validators"`
	Coverage       Coverage              `json:"coverage"`
	Audit          Audit                 `json:"audit"`
	// Models is what language models did on the case, if any worked on it.
	Models casefile.ModelWork `json:"models,omitzero"`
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

// Question is one of the client's questions.
type Question struct {
	// ID is compromise, start, entry, scope, persistence, data or next.
	ID        string    `json:"id"`
	Question  string    `json:"question"`
	Certainty Certainty `json:"certainty"`
	// Short is the answer in a few words, and Answer in a few sentences.
	Short  string      `json:"short"`
	Answer Statement   `json:"answer"`
	Points []Statement `json:"points,omitempty"`
	// Settle lists the evidence that would settle what is left open.
	Settle []string `json:"would_settle,omitempty"`
}

// Event is one row of the attack timeline.
type Event struct {
	Time    time.Time `json:"time,omitzero"`
	Host    string    `json:"host"`
	Finding string    `json:"finding"`
	// Reading and Severity are empty for a submitted finding that no examiner has approved.
	Reading  string `json:"reading,omitempty"`
	Severity string `json:"severity,omitempty"`
	Outcome  string `json:"outcome"`
	// Text is the main claim, followed by what was blocked.
	Text     string   `json:"text"`
	Quote    string   `json:"quote,omitempty"`
	Record   string   `json:"record,omitempty"`
	Accounts []string `json:"accounts,omitempty"`
}

// Indicator is a value to search other hosts for.
type Indicator struct {
	// Type is ip, domain, url, path, md5, sha1, sha256, registry, service or task.
	Type  string `json:"type"`
	Value string `json:"value"`
	// Seen is the most that the claims show of it: executed, connected, persisted, blocked, present or named.
	Seen string `json:"seen"`
	// File is the path that a hash belongs to.
	File     string    `json:"file,omitempty"`
	First    time.Time `json:"first_seen,omitzero"`
	Hosts    []string  `json:"hosts"`
	Findings []string  `json:"findings"`
	Record   string    `json:"record"`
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

// Assessment is how the report treats one finding.
type Assessment struct {
	// Counts is set if the finding feeds the answers: it stands, a rule or an examiner is behind it,
	// it is of medium severity or worse, and it is not rejected, known good or quarantined.
	Counts bool `json:"counts"`
	// Reading is the leading rule's title. Severity and Tactics are the rules', or what an examiner approved.
	Reading  string          `json:"reading,omitempty"`
	Severity string          `json:"severity,omitempty"`
	Tactics  []string        `json:"tactics,omitempty"`
	Review   review.Standing `json:"review"`
}

// CrossCheck tallies one comparison of artifacts on one host.
type CrossCheck struct {
	Check           string `json:"check"`
	Title           string `json:"title"`
	Host            string `json:"host"`
	Agrees          int    `json:"agrees"`
	Conflicts       int    `json:"conflicts"`
	AbsenceExpected int    `json:"absence_expected"`
	CannotTell      int    `json:"cannot_tell"`
	// Lacks names the evidence without which the check could tell nothing.
	Lacks string `json:"lacks,omitempty"`
}

// Contradiction is a place where artifacts disagree, and what was made of it.
type Contradiction struct {
	Host string `json:"host"`
	Statement
	Resolution string `json:"resolution"`
}

// Validator counts one validator's results over all findings.
type Validator struct {
	Name          string `json:"name"`
	Pass          int    `json:"pass"`
	SoftFail      int    `json:"soft_fail"`
	HardFail      int    `json:"hard_fail"`
	NotApplicable int    `json:"not_applicable"`
}

// Coverage is what the case can and cannot speak for.
type Coverage struct {
	Hosts []*casefile.Host `json:"hosts"`
	Files []casefile.File  `json:"files"`
	Gaps  []Gap            `json:"gaps"`
}

// Gap is something that the evidence cannot show.
type Gap struct {
	Host string `json:"host,omitempty"`
	Text string `json:"text"`
}

// Audit summarises the ledger.
type Audit struct {
	// Signers lists the fingerprints of the keys that have signed it.
	Signers []string        `json:"signers"`
	Runs    []*casefile.Run `json:"runs"`
	Entries []EntryCount    `json:"entries"`
	// Last is the time of the last entry, and so the report's date.
	Last time.Time `json:"last"`
}

// EntryCount counts the ledger's entries of one type.
type EntryCount struct {
	Type  string    `json:"type"`
	Count int64     `json:"count"`
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
}
