package approval

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
)

// DefaultTimeout is how long a call waits if its request does not say.
const DefaultTimeout = 5 * time.Minute

// replyTimeout bounds the exchanges that wait for no person.
const replyTimeout = 10 * time.Second

// Request is a call that needs a person's approval.
type Request struct {
	// Call is the id under which the call is ledgered. Command is shown whole.
	Call, Command string
	Reasons       []string
	Timeout       time.Duration
}

// Verdict is the outcome. The Reason of a denial ends with a hint.
type Verdict struct {
	Approved bool
	Reason   string
}

// Ask ledgers a request, waits for the examiner's decision and ledgers that. A timeout, a missing broker
// and a decision that does not verify are denials. An error means that the ledger could not be used or
// that ctx ended; the call is then not approved either.
func Ask(ctx context.Context, c *casefile.Case, r Request) (Verdict, error) {
	if !utf8.ValidString(r.Command) || len(r.Command)+len(strings.Join(r.Reasons, "")) > MaxCommand {
		reason := "only UTF-8 text of up to 1 MiB can be shown to the examiner whole " +
			"(hint: shorten the command, and write other bytes as escapes)"
		return Verdict{Reason: reason}, c.Log(TypeUnanswered, r.Call, unanswered{Reason: reason})
	}
	trusted, err := trustOf(c)
	if err != nil {
		return Verdict{}, err
	}
	timeout, now := cmp.Or(r.Timeout, DefaultTimeout), time.Now().UTC()
	w := Waiting{
		Case: c.ID, Call: text(r.Call), Command: r.Command, Reasons: []string{}, Asked: now, Expires: now.Add(timeout), Nonce: rand.Text(),
	}
	for _, reason := range r.Reasons {
		w.Reasons = append(w.Reasons, text(reason))
	}
	w.ID = w.digest()
	if err := c.Log(TypeRequested, r.Call, w); err != nil {
		return Verdict{}, err
	}
	d, err := await(ctx, c, w, trusted)
	if err != nil {
		reason := explain(err, c, timeout)
		return Verdict{Reason: reason}, errors.Join(c.Log(TypeUnanswered, r.Call, unanswered{w.ID, reason}), ctx.Err())
	}
	if err := c.Log(TypeDecided, r.Call, d); err != nil {
		return Verdict{}, err
	}
	return d.verdict(), nil
}

// text keeps a string as JSON will, so that both ends digest the same bytes.
func text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

func await(ctx context.Context, c *casefile.Case, w Waiting, trusted trust) (*Decision, error) {
	ctx, cancel := context.WithDeadline(ctx, w.Expires)
	defer cancel()
	a, err := exchange(ctx, c, question{Wait: &w})
	if err != nil {
		return nil, err
	}
	if a.Decision == nil {
		return nil, errors.New("the approval broker answered without a decision")
	}
	if err := a.Decision.check(w.ID, trusted); err != nil {
		return nil, fmt.Errorf("the broker's answer was refused: %w", err)
	}
	return a.Decision, nil
}

func explain(err error, c *casefile.Case, timeout time.Duration) string {
	switch {
	case errors.Is(err, context.Canceled):
		return "the call was withdrawn before the examiner decided"
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("the examiner did not decide within %s", timeout)
	}
	return fmt.Sprintf("%v (hint: ask the examiner to run `daubert approve %s` in a terminal of their own, then try again)", err, c.Folder)
}

func (d Decision) verdict() Verdict {
	by := d.Examiner.Name
	if d.Reason != "" {
		by += ": " + d.Reason
	}
	if d.Approved {
		return Verdict{true, "approved by " + by}
	}
	return Verdict{false, "denied by " + by + " (hint: do not send it again; take another way, or ask the examiner)"}
}

// Pending lists the calls that wait, oldest first. Without a broker the error is ErrNoBroker.
func Pending(ctx context.Context, c *casefile.Case) ([]Waiting, error) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	a, err := exchange(ctx, c, question{})
	if err != nil {
		return nil, err
	}
	for _, w := range a.Waiting {
		// Otherwise a false broker could show one command and collect a signature for another.
		if w.ID != w.digest() || w.Case != c.ID {
			return nil, errors.New("the approval broker lists a call under an id that is not its own; stop that broker")
		}
	}
	return a.Waiting, nil
}

// Decide signs an answer to the waiting call with this id, as Pending gave it, and hands it to the broker.
func Decide(ctx context.Context, c *casefile.Case, key *examiner.Key, id string, approve bool, reason string) error {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	d := Decision{Request: id, Approved: approve, Reason: text(strings.TrimSpace(reason)), Time: time.Now().UTC()}
	d.Examiner = key.Sign(purpose, d.message())
	_, err := exchange(ctx, c, question{Decide: &d})
	return err
}
