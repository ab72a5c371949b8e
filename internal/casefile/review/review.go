// Package review holds what examiners have signed about a case: their word on findings, and the
// things that they know to be good. Reviews are only ever added. docs/case-format.md specifies them.
package review

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

const (
	// Kind is that of a review in the store, and the purpose of its signature.
	Kind = "review"
	// TypeSigned is the type of the ledger entry that vouches for a review.
	TypeSigned = "review.signed"
)

// Action is what a review does.
type Action string

// The actions. The first three are about a finding; Withdraw ends a known-good mark.
const (
	Approve   Action = "approve"
	Reject    Action = "reject"
	Annotate  Action = "note"
	KnownGood Action = "known_good"
	Withdraw  Action = "withdraw"
)

// Review is one signed act of an examiner.
type Review struct {
	ID     string `json:"id"`
	Action Action `json:"action"`
	// Target is a finding's id, the value that is known good, or the id of the mark that is withdrawn.
	Target string `json:"target"`
	// Digest is that of the finding as the examiner saw it.
	Digest string `json:"digest,omitempty"`
	// Host, if set, limits a known-good mark to one host.
	Host string    `json:"host,omitempty"`
	Note string    `json:"note,omitempty"`
	Time time.Time `json:"time"`
	// Ledger is the number of the entry that records it.
	Ledger   int64              `json:"ledger"`
	Examiner examiner.Signature `json:"examiner"`
}

// message names the case and the place in it, so that a review cannot be replayed elsewhere or later.
func (r *Review) message(caseID string) []byte {
	return appendParts(nil, caseID, r.ID, strconv.FormatInt(r.Ledger, 10), string(r.Action),
		r.Target, r.Digest, r.Host, r.Note, r.Time.Format(time.RFC3339Nano))
}

// Holds reports whether the review's signature is good for this case.
func (r *Review) Holds(caseID string) bool {
	return r.Examiner.Verify(Kind, r.message(caseID)) == nil
}

func appendParts(dst []byte, parts ...string) []byte {
	for _, part := range parts {
		dst = fmt.Appendf(dst, "%d:%s\n", len(part), part)
	}
	return dst
}

func appendList(dst []byte, items []string) []byte {
	return appendParts(appendParts(dst, strconv.Itoa(len(items))), items...)
}

func appendQuotes(dst []byte, fields map[string]finding.Quote) []byte {
	dst = appendParts(dst, strconv.Itoa(len(fields)))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		dst = appendList(appendParts(dst, name), fields[name])
	}
	return dst
}

// Digest covers what a finding asserts. It leaves out status and corroborating records, so that a
// review outlives new evidence that only corroborates the finding.
func Digest(f *finding.Finding) string {
	text := appendParts(nil, f.ID, f.Title, f.Summary, f.Severity, f.Outcome)
	text = appendList(appendList(text, f.Techniques), f.Premises)
	for _, c := range f.Claims {
		count, query := "", finding.Query{}
		if c.Count != nil {
			count = strconv.FormatInt(*c.Count, 10)
		}
		if c.Query != nil {
			query = *c.Query
		}
		text = appendQuotes(appendParts(text, string(c.Says), c.Subject, c.Record, c.Time, c.Host, count), c.Fields)
		text = appendQuotes(appendParts(text, query.Host, query.Kind, query.From, query.To), query.Fields)
		if c.Says == finding.Linked {
			text = appendParts(text, string(c.Relation), c.From, c.Via)
		}
	}
	return ledger.Digest(text)
}

// Book is the reviews of one case, oldest first.
type Book struct {
	// Reviews holds those whose signature is good. Forged holds the others, which have no effect.
	Reviews, Forged []*Review
}

// Load reads a case's reviews and checks their signatures.
func Load(s casefile.Snapshot, caseID string) (*Book, error) {
	all, err := casefile.All[Review](s, Kind)
	book := &Book{Reviews: []*Review{}}
	var reached int64
	for _, r := range all {
		// A copy of an earlier review has a good signature too, but not a later place.
		if r.Ledger > reached && r.Holds(caseID) {
			reached = r.Ledger
			book.Reviews = append(book.Reviews, r)
		} else {
			book.Forged = append(book.Forged, r)
		}
	}
	return book, err
}
