package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
)

// The limits on what an examiner types, in characters.
const (
	MaxNote  = 20_000
	MaxValue = 2_000
	minValue = 3
)

// ErrChanged means that a finding is no longer as the examiner saw it.
var ErrChanged = errors.New("it has changed since it was shown; read it again")

// Request is a review that is yet to be signed.
type Request struct {
	Action Action `json:"action"`
	// Target is a finding's id, the value that is known good, or the id of the mark to withdraw.
	Target string `json:"target"`
	// Digest, if set, is the Standing.Digest of the finding as it was shown.
	Digest string `json:"digest,omitempty"`
	Host   string `json:"host,omitempty"`
	// Note is needed for all but an approval.
	Note string `json:"note,omitempty"`
}

// Sign signs reviews into the case: all of them, or on an error none.
func Sign(c *casefile.Case, key *examiner.Key, requests ...Request) (signed []*Review, err error) {
	_, err = c.Commit(casefile.NewCall(), func(tx *casefile.Tx) error {
		for _, request := range requests {
			r, err := request.draft(tx.Snapshot, c.ID)
			if err != nil {
				return err
			}
			used, err := tx.Count(Kind)
			if err != nil {
				return err
			}
			r.ID, r.Time, r.Ledger = fmt.Sprintf("R-%03d", used+1), time.Now().UTC(), tx.NextEntry()
			r.Examiner = key.Sign(Kind, r.message(c.ID))
			data := map[string]any{"review": r.ID, "action": r.Action, "target": r.Target, "examiner": key.Name, "key": key.Fingerprint()}
			tx.Put(TypeSigned, data, Kind, r.ID, r)
			signed = append(signed, r)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return signed, nil
}

// Check tells whether Sign would take the request now, so that nobody types a passphrase in vain.
func (q Request) Check(s casefile.Snapshot, caseID string) error {
	_, err := q.draft(s, caseID)
	return err
}

func (q Request) draft(s casefile.Snapshot, caseID string) (*Review, error) {
	r := &Review{Action: q.Action, Target: strings.TrimSpace(q.Target), Note: strings.TrimSpace(q.Note)}
	switch {
	case !slices.Contains([]Action{Approve, Reject, Annotate, KnownGood, Withdraw}, r.Action):
		return nil, fmt.Errorf("%q is none of approve, reject, note, known_good and withdraw", r.Action)
	case !utf8.ValidString(r.Target + " " + r.Note):
		return nil, errors.New("the text is not UTF-8")
	case utf8.RuneCountInString(r.Note) > MaxNote || utf8.RuneCountInString(r.Target) > MaxValue:
		return nil, fmt.Errorf("a note may have up to %d characters, and a value up to %d", MaxNote, MaxValue)
	case r.Note == "" && r.Action == Annotate:
		return nil, errors.New("the note is empty")
	case r.Note == "" && r.Action != Approve:
		return nil, errors.New("a reason is needed: the report prints it")
	case r.Action == KnownGood:
		return r, r.draftMark(s, q.Host)
	}
	r.Target = strings.ToUpper(r.Target)
	if r.Action != Withdraw {
		return r, r.draftVerdict(s, q.Digest)
	}
	book, err := Load(s, caseID)
	if err == nil && !slices.Contains(book.Marks(), book.Get(r.Target)) {
		err = fmt.Errorf("%s is not a known-good mark in force", r.Target)
	}
	return r, err
}

func (r *Review) draftMark(s casefile.Snapshot, host string) error {
	letters := 0
	for _, c := range r.Target {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			letters++
		}
	}
	if letters < minValue {
		return fmt.Errorf("%q would match nearly anything; give a name, path, account or address", r.Target)
	}
	if host == "" {
		return nil
	}
	coverage, err := s.Coverage()
	if err != nil {
		return err
	}
	h, err := coverage.Host(host)
	if err == nil {
		r.Host = h.Name
	}
	return err
}

func (r *Review) draftVerdict(s casefile.Snapshot, seen string) error {
	f, err := s.Finding(r.Target)
	switch {
	case err != nil:
		return err
	case f == nil:
		return fmt.Errorf("the case has no finding %s; ids look like F-001", r.Target)
	case seen != "" && seen != Digest(f):
		return fmt.Errorf("%s: %w", f.ID, ErrChanged)
	case r.Action == Approve && f.ReplacedBy != "":
		return fmt.Errorf("%s has been replaced by %s; review that one", f.ID, f.ReplacedBy)
	case r.Action == Approve && !f.Stands():
		return fmt.Errorf("%s has the status %s, and approval cannot stand in for proof; add a note, or submit it with claims that hold",
			f.ID, f.Status)
	}
	r.Digest = Digest(f)
	return nil
}
