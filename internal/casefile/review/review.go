// Package review holds what examiners have signed about a case: their word on findings, and the
// things that they know to be good. Reviews are only ever added. docs/formats/case-format.md specifies them.
package review

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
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

// The actions on a finding, whose id is the target.
const (
	Approve  Action = "approve"
	Reject   Action = "reject"
	Annotate Action = "note"
	// Add approves a finding that the examiner made of records, for the timeline. Unlike Approve, it makes no anchor.
	Add Action = "add"
	// Intruder approves a finding and makes it an anchor, whatever its outcome.
	Intruder Action = "intruder"
	// Amend gives a finding another Title or Severity.
	Amend Action = "amend"
)

// The other actions.
const (
	// KnownGood marks the target, a value, as good.
	KnownGood Action = "known_good"
	// Withdraw ends the review whose id is the target.
	Withdraw Action = "withdraw"
	// Answer answers one of Questions with the note, which rests on Cites.
	Answer Action = "answer"
	// Describe sets one of CaseDetails to the note.
	Describe Action = "case"
	// Clock records the Offset of the clock of the target, a host.
	Clock Action = "clock"
)

// Actions lists them all.
var Actions = []Action{Approve, Reject, Annotate, Add, Intruder, Amend, KnownGood, Withdraw, Answer, Describe, Clock}

// IsOfFinding reports whether the action's target is a finding.
func (a Action) IsOfFinding() bool { return a.NeedsProof() || a == Reject || a == Annotate }

// NeedsProof reports whether the action vouches for a finding, which must then stand.
func (a Action) NeedsProof() bool { return a == Approve || a == Add || a == Intruder || a == Amend }

// NeedsNote reports whether the action is refused without a note.
func (a Action) NeedsNote() bool {
	return !slices.Contains([]Action{Approve, Add, Amend, Describe, Clock}, a)
}

// Details holds what only some actions take.
type Details struct {
	Title    string `json:"title,omitempty"`
	Severity string `json:"severity,omitempty"`
	// Offset is how far a clock was ahead, as a duration such as 2m30s or -1h0m0s.
	Offset string   `json:"offset,omitempty"`
	Cites  []string `json:"cites,omitempty"`
}

// Review is one signed act of an examiner.
type Review struct {
	ID     string `json:"id"`
	Action Action `json:"action"`
	Target string `json:"target"`
	// Digest is that of the finding, or of those that an answer cites, as the examiner saw them.
	Digest string `json:"digest,omitempty"`
	// Host, if set, limits a known-good mark to one host.
	Host string `json:"host,omitempty"`
	Note string `json:"note,omitempty"`
	Details
	Time time.Time `json:"time"`
	// Ledger is the number of the entry that records it.
	Ledger   int64              `json:"ledger"`
	Examiner examiner.Signature `json:"examiner"`
}

// message names the case and the place in it, so that a review cannot be replayed elsewhere or later.
func (r *Review) message(caseID string) []byte {
	text := appendParts(nil, caseID, r.ID, strconv.FormatInt(r.Ledger, 10), string(r.Action),
		r.Target, r.Digest, r.Host, r.Note, r.Time.Format(time.RFC3339Nano))
	if r.Title+r.Severity+r.Offset == "" && len(r.Cites) == 0 {
		return text
	}
	return appendList(appendParts(text, r.Title, r.Severity, r.Offset), r.Cites)
}

// Particulars gives the target, with what the review says of it besides its note.
func (r *Review) Particulars() string {
	text := r.Target
	for _, part := range [][2]string{
		{" on ", r.Host}, {" to read: ", r.Title}, {", severity ", r.Severity}, {": offset ", r.Offset},
		{", citing ", strings.Join(r.Cites, " ")},
	} {
		if part[1] != "" {
			text += part[0] + part[1]
		}
	}
	return text
}

// Holds reports whether the review's signature is good for this case.
func (r *Review) Holds(caseID string) bool {
	return r.Examiner.Verify(Kind, r.message(caseID)) == nil
}

func appendParts(dst []byte, parts ...string) []byte {
	for _, part := range parts {
		dst = append(strconv.AppendInt(dst, int64(len(part)), 10), ':')
		dst = append(append(dst, part...), '\n')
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

// Digest covers what findings assert. It leaves out status and corroborating records, so that a
// review outlives new evidence that only corroborates them.
func Digest(findings ...*finding.Finding) string {
	var text []byte
	for _, f := range findings {
		text = appendFinding(text, f)
	}
	return ledger.Digest(text)
}

func appendFinding(text []byte, f *finding.Finding) []byte {
	text = appendParts(text, f.ID, f.Title, f.Summary, f.Severity, cmp.Or(f.FormerOutcome, f.Outcome))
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
		if query.Where != "" {
			text = appendParts(text, "where", query.Where)
		}
	}
	return text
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
