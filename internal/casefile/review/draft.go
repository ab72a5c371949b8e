package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// The limits on what an examiner types, in characters.
const (
	MaxNote  = 20_000
	MaxValue = 2_000
	MaxTitle = 300
	minValue = 3
)

// ErrChanged means that a finding is no longer as the examiner saw it.
var ErrChanged = errors.New("it has changed since it was shown; read it again")

// Summary is the target of an answer that stands for the report's opening paragraph.
const Summary = "summary"

// Questions lists what an answer can be to, and CaseDetails what a Describe can set.
var (
	Questions   = []string{Summary, "compromise", "start", "entry", "scope", "persistence", "data", "tools", "last", "next"}
	CaseDetails = []string{"name", "client", "reference"}
)

// draft gives the review that a request asks for, with only the fields that its action takes.
func (q Request) draft(s casefile.Snapshot, caseID string) (*Review, error) {
	r := &Review{Action: q.Action, Target: strings.TrimSpace(q.Target), Note: strings.TrimSpace(q.Note)}
	if err := q.CheckText(); err != nil {
		return nil, err
	}
	switch r.Action {
	case KnownGood:
		return r, r.draftMark(s, q.Host)
	case Withdraw:
		return r, r.draftWithdrawal(s, caseID)
	case Answer:
		return r, r.draftAnswer(s, caseID, q)
	case Describe:
		return r, r.draftDetail()
	case Clock:
		return r, r.draftClock(s, q.Offset)
	case Amend:
		if err := r.draftAmendment(q.Details); err != nil {
			return nil, err
		}
	}
	return r, r.draftDecision(s, q.Digest)
}

// CheckText is the part of Check that needs no case.
func (q Request) CheckText() error {
	note := strings.TrimSpace(q.Note)
	switch {
	case !slices.Contains(Actions, q.Action):
		return fmt.Errorf("%q is none of %v", q.Action, Actions)
	case !utf8.ValidString(q.Target + " " + note + " " + q.Title):
		return errors.New("the text is not UTF-8")
	case utf8.RuneCountInString(note) > MaxNote || utf8.RuneCountInString(q.Target) > MaxValue:
		return fmt.Errorf("a note may have up to %d characters, and a value up to %d", MaxNote, MaxValue)
	case !isTitle(strings.TrimSpace(q.Title)):
		return fmt.Errorf("a title is one line of up to %d characters", MaxTitle)
	case note == "" && (q.Action == Annotate || q.Action == Answer):
		return fmt.Errorf("the %s is empty", q.Action)
	case note == "" && q.Action.NeedsNote():
		return errors.New("a reason is needed: the report prints it")
	}
	return nil
}

func isTitle(text string) bool {
	return utf8.RuneCountInString(text) <= MaxTitle && !strings.ContainsAny(text, "\r\n")
}

func (r *Review) draftMark(s casefile.Snapshot, host string) (err error) {
	letters := 0
	for _, c := range r.Target {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			letters++
		}
	}
	if letters < minValue {
		return fmt.Errorf("%q would match nearly anything; give a name, path, account or address", r.Target)
	}
	if host != "" {
		r.Host, err = hostNamed(s, host)
	}
	return err
}

func hostNamed(s casefile.Snapshot, name string) (string, error) {
	coverage, err := s.Coverage()
	if err != nil {
		return "", err
	}
	h, err := coverage.Host(name)
	if err != nil {
		return "", err
	}
	return h.Name, nil
}

func (r *Review) draftWithdrawal(s casefile.Snapshot, caseID string) error {
	r.Target = strings.ToUpper(r.Target)
	book, err := Load(s, caseID)
	if err != nil {
		return err
	}
	if earlier := book.Get(r.Target); earlier == nil || !book.InForce(earlier) {
		return fmt.Errorf("%s is not a review in force; ids look like R-001", r.Target)
	}
	return nil
}

func (r *Review) draftDecision(s casefile.Snapshot, seen string) error {
	r.Target = strings.ToUpper(r.Target)
	f, err := findingCalled(s, r.Target)
	switch {
	case err != nil:
		return err
	case seen != "" && seen != Digest(f):
		return fmt.Errorf("%s: %w", f.ID, ErrChanged)
	case r.Action.NeedsProof() && f.ReplacedBy != "":
		return fmt.Errorf("%s has been replaced by %s; review that one", f.ID, f.ReplacedBy)
	case r.Action.NeedsProof() && !f.Stands():
		return fmt.Errorf("%s has the status %s, and approval cannot stand in for proof; add a note, or submit it with claims that hold",
			f.ID, f.Status)
	}
	r.Digest = Digest(f)
	return nil
}

func findingCalled(s casefile.Snapshot, id string) (*finding.Finding, error) {
	f, err := s.Finding(id)
	if err == nil && f == nil {
		err = fmt.Errorf("the case has no finding %s; ids look like F-001", id)
	}
	return f, err
}

func (r *Review) draftAmendment(given Details) error {
	r.Title, r.Severity = strings.TrimSpace(given.Title), strings.ToLower(strings.TrimSpace(given.Severity))
	switch {
	case r.Title == "" && r.Severity == "":
		return errors.New("an amendment needs a title or a severity")
	case r.Severity != "" && severity.Rank(r.Severity) < 0:
		return fmt.Errorf("severity %q is not one of %s", r.Severity, strings.Join(severity.Levels, ", "))
	}
	return nil
}

func (r *Review) draftAnswer(s casefile.Snapshot, caseID string, q Request) error {
	r.Target = strings.ToLower(r.Target)
	if !slices.Contains(Questions, r.Target) {
		return fmt.Errorf("%q is none of %s", r.Target, strings.Join(Questions, ", "))
	}
	book, err := Load(s, caseID)
	if err != nil {
		return err
	}
	var cited []*finding.Finding
	for _, id := range q.Cites {
		f, err := findingCalled(s, id)
		if err != nil {
			return err
		}
		if !book.Of(f).InForce(f) {
			return fmt.Errorf("%s is not proved, or has been set aside, so an answer cannot rest on it", id)
		}
		cited = append(cited, f)
	}
	r.Cites, r.Digest = q.Cites, Digest(cited...)
	if q.Digest != "" && q.Digest != r.Digest {
		return fmt.Errorf("a cited finding: %w", ErrChanged)
	}
	return nil
}

func (r *Review) draftDetail() error {
	switch {
	case !slices.Contains(CaseDetails, r.Target):
		return fmt.Errorf("%q is none of %s", r.Target, strings.Join(CaseDetails, ", "))
	case !isTitle(r.Note):
		return fmt.Errorf("the case's %s is one line of up to %d characters", r.Target, MaxTitle)
	}
	return nil
}

func (r *Review) draftClock(s casefile.Snapshot, given string) error {
	offset, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(given), "")))
	if err != nil {
		return fmt.Errorf("the offset %q is not a duration such as +2m30s, for a clock that was ahead, or -1h, for one that was behind", given)
	}
	r.Offset = offset.String()
	r.Target, err = hostNamed(s, r.Target)
	return err
}
