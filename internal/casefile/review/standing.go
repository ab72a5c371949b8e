package review

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// State is where a finding stands with the examiners.
type State string

// The states. Void means that the finding has changed since it was approved or rejected.
const (
	Unreviewed State = "unreviewed"
	Approved   State = "approved"
	Rejected   State = "rejected"
	Void       State = "void"
	Suppressed State = "known_good"
)

// Pending reports whether the finding still waits for an examiner.
func (s State) Pending() bool { return s == Unreviewed || s == Void }

// Words is the state as people read it.
func (s State) Words() string {
	return map[State]string{
		Unreviewed: "not reviewed", Approved: "approved", Rejected: "rejected", Void: "changed since review", Suppressed: "known good",
	}[s]
}

// Standing is a finding's state, with the ids of the reviews that bear on it.
type Standing struct {
	State State `json:"state"`
	// Digest is the finding's, to give back in Request.Digest.
	Digest  string   `json:"digest"`
	Reviews []string `json:"reviews,omitempty"`
}

// Of tells where a finding stands. The latest approval or rejection decides, and outweighs known-good marks.
func (b *Book) Of(f *finding.Finding) Standing {
	s := Standing{State: Unreviewed, Digest: Digest(f)}
	for _, r := range b.Reviews {
		if r.Target != f.ID || r.Action == KnownGood {
			continue
		}
		s.Reviews = append(s.Reviews, r.ID)
		switch {
		case r.Action == Annotate:
		case r.Digest != s.Digest || r.Action == Approve && !f.Stands():
			s.State = Void
		case r.Action == Approve:
			s.State = Approved
		case r.Action == Reject:
			s.State = Rejected
		}
	}
	if marks := b.suppressing(f); len(marks) > 0 && s.State.Pending() {
		s.State, s.Reviews = Suppressed, append(s.Reviews, marks...)
	}
	return s
}

// Get gives the review with this id, or nil.
func (b *Book) Get(id string) *Review {
	return slice.Find(b.Reviews, func(r *Review) bool { return r.ID == id })
}

// Marks lists the known-good marks that have not been withdrawn.
func (b *Book) Marks() (marks []*Review) {
	for _, r := range b.Reviews {
		switch r.Action {
		case KnownGood:
			marks = append(marks, r)
		case Withdraw:
			marks = slices.DeleteFunc(marks, func(mark *Review) bool { return mark.ID == r.Target })
		}
	}
	return marks
}

// suppressing wants a mark for every claim: a finding that also shows something else stays.
func (b *Book) suppressing(f *finding.Finding) (ids []string) {
	marks := b.Marks()
	for _, c := range f.Claims {
		i := slices.IndexFunc(marks, func(mark *Review) bool { return mark.coversClaim(f.Host, c) })
		if i < 0 {
			return nil
		}
		ids = slice.With(ids, marks[i].ID)
	}
	return ids
}

// coversClaim passes over the parent: what an intruder starts through a good program is not good.
func (r *Review) coversClaim(host string, c finding.Claim) bool {
	for name, quote := range c.Fields {
		if !strings.HasPrefix(strings.ToLower(name), "parent") && r.Covers(host, strings.Join(quote, "\n")) {
			return true
		}
	}
	return r.Covers(host, c.Subject)
}

// Covers reports whether a known-good mark's value is in text as whole words, in any letter case.
func (r *Review) Covers(host, text string) bool {
	if r.Target == "" || r.Host != "" && !strings.EqualFold(r.Host, host) {
		return false
	}
	text, value := strings.ToLower(text), strings.ToLower(r.Target)
	for start := 0; ; start++ {
		i := strings.Index(text[start:], value)
		if i < 0 {
			return false
		}
		start += i
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		first, _ := utf8.DecodeRuneInString(value)
		last, _ := utf8.DecodeLastRuneInString(value)
		after, _ := utf8.DecodeRuneInString(text[start+len(value):])
		if !joined(before, first) && !joined(last, after) {
			return true
		}
	}
}

func joined(a, b rune) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	return inWord(a) && inWord(b)
}
