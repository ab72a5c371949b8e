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
	"github.com/daubert-dfir/daubert/internal/incident/answers"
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

	// Warnings holds what must be read before the answers.
	Warnings []string `json:"warnings,omitempty"`
	answers.Answers
	// Sweeps holds the latest sweep of each list of indicators, newest first.
	Sweeps []*sweep.Sweep `json:"sweeps,omitempty"`

	// Findings holds every finding, eliminated ones too.
	Findings       []*finding.Finding `json:"findings"`
	Reviews        []*review.Review   `json:"reviews"`
	CrossChecks    []CrossCheck       `json:"cross_checks"`
	Contradictions []Contradiction    `json:"contradictions"`
	Validators     []Validator        `json:"validators"`
	Coverage       Coverage           `json:"coverage"`
	Audit          Audit              `json:"audit"`
	// Models is what language models did on the case, if any worked on it.
	Models casefile.ModelWork `json:"models,omitzero"`
	// Narratives are in models' words, and must be shown as theirs.
	Narratives []Narrative `json:"narratives,omitempty"`

	// Zone, if set, is the reader's. The documents' tables then give local time beneath UTC.
	Zone *time.Location `json:"-"`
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
	answers.Statement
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

// Pending lists the findings in force that no examiner has approved, rejected or marked known good.
func (c *Contents) Pending() (ids []string) {
	for _, f := range c.Findings {
		if f.Stands() && c.Assessments[f.ID].Review.State.Pending() {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// Name names the case in what is handed to others.
func (c *Contents) Name() string {
	if c.Synthetic {
		return "Daubert case " + c.ID + " (synthetic data)"
	}
	return "Daubert case " + c.ID
}
