// Package approval makes a call wait for a person. docs/reference/approvals.md specifies it.
//
// The broker only carries messages. A waiting call checks the decision itself: that it is about this
// very request, and that a key which the case trusts has signed it.
package approval

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// The types of ledger entry.
const (
	TypeBroker     = "approval.broker"     // a broker started, with the key that it pinned
	TypeRequested  = "approval.requested"  // a Waiting
	TypeDecided    = "approval.decided"    // a Decision
	TypeUnanswered = "approval.unanswered" // denied, for want of a valid decision
)

const purpose = "approval"

// Waiting is a call as the examiner sees it.
type Waiting struct {
	// ID is the digest of all other fields, so whoever signs it signs what was shown.
	ID      string    `json:"id"`
	Case    string    `json:"case"`
	Call    string    `json:"call"`
	Command string    `json:"command"`
	Reasons []string  `json:"reasons"`
	Asked   time.Time `json:"asked"`
	Expires time.Time `json:"expires"`
	// Nonce makes each request new, so that no earlier decision fits it.
	Nonce string `json:"nonce"`
}

// frame joins texts so that they can be told apart again, with no need for canonical JSON.
func frame(texts ...string) (framed []byte) {
	for _, text := range texts {
		framed = fmt.Appendf(framed, "%d:%s\n", len(text), text)
	}
	return framed
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func (w Waiting) digest() string {
	return ledger.Digest(frame(append([]string{w.Case, w.Call, w.Command, stamp(w.Asked), stamp(w.Expires), w.Nonce}, w.Reasons...)...))
}

// Decision is the examiner's signed answer to one request.
type Decision struct {
	Request  string             `json:"request"`
	Approved bool               `json:"approved"`
	Reason   string             `json:"reason,omitempty"`
	Time     time.Time          `json:"time"`
	Examiner examiner.Signature `json:"examiner"`
}

func (d Decision) message() []byte {
	return frame(d.Request, fmt.Sprint(d.Approved), d.Reason, stamp(d.Time))
}

// check refuses a decision that is about another request, or that no trusted key signed.
func (d Decision) check(request string, trusted trust) error {
	if d.Request != request {
		return errors.New("the decision is about another request")
	}
	if err := d.Examiner.Verify(purpose, d.message()); err != nil {
		return err
	}
	return trusted.admit(d.Examiner.Identity)
}

type unanswered struct {
	Request string `json:"request"`
	Reason  string `json:"reason"`
}

// Outcome is what became of one request.
type Outcome struct {
	Waiting
	Decision *Decision `json:"decision,omitempty"`
	// Unanswered says why the call was denied without a decision.
	Unanswered string `json:"unanswered,omitempty"`
}

// History gives every request in a case's ledger, and checks the signature of every decision again.
func History(folder string) ([]*Outcome, error) {
	var all []*Outcome
	byID := map[string]*Outcome{}
	follow := func(e ledger.Entry) error {
		switch e.Type {
		case TypeRequested:
			o := &Outcome{}
			if err := json.Unmarshal(e.Data, &o.Waiting); err != nil || o.ID != o.digest() {
				return errors.New("the request does not give its id")
			}
			all = append(all, o)
			byID[o.ID] = o
		case TypeDecided:
			var d Decision
			if err := json.Unmarshal(e.Data, &d); err != nil || byID[d.Request] == nil {
				return errors.New("the decision answers no request")
			}
			byID[d.Request].Decision = &d
			return d.Examiner.Verify(purpose, d.message())
		case TypeUnanswered:
			var u unanswered
			if json.Unmarshal(e.Data, &u) == nil && byID[u.Request] != nil {
				byID[u.Request].Unanswered = u.Reason
			}
		}
		return nil
	}
	_, err := ledger.Read(folder, func(e ledger.Entry) error {
		if err := follow(e); err != nil {
			return fmt.Errorf("%w: %s line %d: %w", ledger.ErrBroken, ledger.FileName, e.Seq, err)
		}
		return nil
	})
	return all, err
}
