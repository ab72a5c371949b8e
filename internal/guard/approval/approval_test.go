package approval

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/testkit/property"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newCase lies at a path too long for a socket.
func newCase(t *testing.T) (*casefile.Case, *examiner.Key) {
	t.Setenv("DAUBERT_HOME", t.TempDir())
	t.Setenv(TrustVariable, "")
	c, release, err := casefile.Begin(filepath.Join(t.TempDir(), strings.Repeat("long", 40)), false)
	if err != nil {
		t.Fatal(err)
	}
	release()
	t.Cleanup(func() {
		_ = os.Remove(must(socketPath(c)) + ".lock")
		_ = c.Close()
	})
	return c, must(examiner.Create("examiner", "long enough"))
}

// swapKey replaces the key file, as an agent with the account could.
func swapKey() *examiner.Key {
	_ = os.Remove(must(examiner.Path()))
	return must(examiner.Create("examiner", "the agent's own"))
}

// ask starts a call, and returns once it waits.
func ask(t *testing.T, ctx context.Context, c *casefile.Case, command string) (Waiting, <-chan Verdict) {
	verdict := make(chan Verdict, 1)
	go func() {
		v, _ := Ask(ctx, c, Request{Call: "call-1", Command: command, Reasons: []string{"policy.ask: \xff"}})
		verdict <- v
	}()
	for {
		for _, w := range must(Pending(t.Context(), c)) {
			if w.Command == command {
				return w, verdict
			}
		}
		select {
		case v := <-verdict:
			t.Fatalf("the call did not wait: %v", v)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func wantDenied(t *testing.T, v Verdict, reason string) {
	t.Helper()
	if v.Approved || !strings.Contains(v.Reason, reason) {
		t.Errorf("want a denial with %q, got %+v", reason, v)
	}
}

func TestEachCallGetsItsOwnSignedDecision(t *testing.T) {
	c, key := newCase(t)
	defer must(Listen(c, key.Identity)).Close()
	if _, err := Listen(c, key.Identity); !errors.Is(err, ErrRunning) {
		t.Errorf("a second broker: %v", err)
	}
	first, yes := ask(t, t.Context(), c, "one\n\x1b[2J<&>")
	second, no := ask(t, t.Context(), c, "two")
	err := errors.Join(Decide(t.Context(), c, key, second.ID, false, "use icat"), Decide(t.Context(), c, key, first.ID, true, ""))
	if err != nil {
		t.Fatal(err)
	}
	wantDenied(t, <-no, "denied by examiner: use icat")
	if v := <-yes; !v.Approved {
		t.Errorf("the approved call got %+v", v)
	}
	if err := Decide(t.Context(), c, key, second.ID, true, ""); err == nil {
		t.Error("a call was decided twice")
	}
	history := must(History(c.Folder))
	if len(history) != 2 || !history[0].Decision.Approved || history[1].Decision.Approved ||
		history[0].Command != first.Command || history[0].Call != "call-1" {
		t.Fatalf("history: %+v", history)
	}
	flipped := *history[1].Decision
	flipped.Approved = true
	_ = c.Log(TypeDecided, "call-1", flipped)
	if _, err := History(c.Folder); !errors.Is(err, ledger.ErrBroken) {
		t.Errorf("a forged decision in the ledger: %v", err)
	}
}

func TestNoAnswerIsADenial(t *testing.T) {
	c, key := newCase(t)
	wantDenied(t, must(Ask(t.Context(), c, Request{Command: "a"})),
		"no approval broker is running for this case (hint: ask the examiner to run `daubert approve")
	broker := must(Listen(c, key.Identity))
	wantDenied(t, must(Ask(t.Context(), c, Request{Command: "b", Timeout: 50 * time.Millisecond})), "did not decide within 50ms")
	wantDenied(t, must(Ask(t.Context(), c, Request{Command: "\xff"})), "UTF-8")
	wantDenied(t, must(Ask(t.Context(), c, Request{Command: strings.Repeat("x", MaxCommand+1)})), "1 MiB")

	ctx, withdraw := context.WithCancel(t.Context())
	_, verdict := ask(t, ctx, c, "c")
	withdraw()
	wantDenied(t, <-verdict, "withdrawn")
	for len(must(Pending(t.Context(), c))) > 0 {
		time.Sleep(5 * time.Millisecond)
	}
	_, verdict = ask(t, t.Context(), c, "d")
	_ = broker.Close()
	wantDenied(t, <-verdict, "stopped")
	history := must(History(c.Folder))
	if len(history) != 4 || slices.ContainsFunc(history, func(o *Outcome) bool { return o.Unanswered == "" }) {
		t.Errorf("history: %+v", history)
	}
}

func TestAnApprovalThatCannotBeLedgeredIsNone(t *testing.T) {
	c, key := newCase(t)
	defer must(Listen(c, key.Identity)).Close()
	w, verdict := ask(t, t.Context(), c, "a")
	_ = os.Truncate(filepath.Join(c.Folder, ledger.FileName), 10)
	if err := Decide(t.Context(), c, key, w.ID, true, ""); err != nil {
		t.Fatal(err)
	}
	wantDenied(t, <-verdict, "")
}

func TestASwappedKeyFileApprovesNothing(t *testing.T) {
	c, key := newCase(t)
	broker := must(Listen(c, key.Identity))
	swapped := swapKey()
	w, verdict := ask(t, t.Context(), c, "a")
	if err := Decide(t.Context(), c, swapped, w.ID, true, ""); err == nil || !strings.Contains(err.Error(), "the broker has pinned") {
		t.Errorf("the swapped key: %v", err)
	}
	if err := Decide(t.Context(), c, key, w.ID, true, ""); err != nil || !(<-verdict).Approved {
		t.Errorf("the pinned key: %v", err)
	}
	_ = broker.Close()
	if _, err := Listen(c, swapped.Identity); !errors.As(err, new(*UntrustedError)) {
		t.Fatalf("a broker with the swapped key: %v", err)
	}

	t.Setenv(TrustVariable, " "+strings.ToUpper(swapped.Fingerprint())+", 00")
	defer must(Listen(c, swapped.Identity)).Close()
	w, verdict = ask(t, t.Context(), c, "b")
	if err := Decide(t.Context(), c, swapped, w.ID, true, ""); err != nil || !(<-verdict).Approved {
		t.Errorf("after a handover: %v", err)
	}
}

// falseBroker stands at the test case's socket and answers as it likes.
func falseBroker(c *casefile.Case, reply func(question) answer) net.Listener {
	listener := must(net.Listen("unix", must(socketPath(c))))
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			var q question
			_ = json.NewDecoder(connection).Decode(&q)
			_ = json.NewEncoder(connection).Encode(reply(q))
			_ = connection.Close()
		}
	}()
	return listener
}

func TestAFalseBrokerIsNotBelieved(t *testing.T) {
	c, key := newCase(t)
	broker := must(Listen(c, key.Identity))
	w, verdict := ask(t, t.Context(), c, "same")
	_ = Decide(t.Context(), c, key, w.ID, true, "")
	<-verdict
	_ = broker.Close()
	earlier, own := *must(History(c.Folder))[0].Decision, swapKey()
	_ = c.Log(TypeBroker, "", brokerStarted{own.Identity, own.Fingerprint()})

	for reason, forge := range map[string]func(id string) *Decision{
		"about another request": func(string) *Decision { return &earlier },
		"without a decision":    func(string) *Decision { return nil },
		"does not hold": func(id string) *Decision {
			d := earlier
			d.Request = id
			return &d
		},
		"this case is pinned to " + key.Fingerprint(): func(id string) *Decision {
			d := Decision{Request: id, Approved: true}
			d.Examiner = own.Sign(purpose, d.message())
			return &d
		},
	} {
		listener := falseBroker(c, func(q question) answer { return answer{Decision: forge(q.Wait.ID)} })
		wantDenied(t, must(Ask(t.Context(), c, Request{Call: "call-1", Command: "same"})), reason)
		_ = listener.Close()
	}

	w.Command = "something harmless"
	defer falseBroker(c, func(question) answer { return answer{Waiting: []Waiting{w}} }).Close()
	if listed, err := Pending(t.Context(), c); err == nil {
		t.Errorf("one command was shown under another's id: %+v", listed)
	}
}

func TestDisplayHidesNothing(t *testing.T) {
	got := Display("ls\r\x1b[K\u202e\u00a0\u3164\nrm\té")
	if !slices.Equal(got, []string{"ls<U+000D><U+001B>[K<U+202E><U+00A0><U+3164>", "rm<U+0009>é"}) {
		t.Errorf("got %q", got)
	}
	property.Check(t, func(t *rapid.T) {
		command := rapid.String().Draw(t, "command")
		lines := Display(command)
		shown := strings.Join(lines, "")
		hidden := strings.ContainsFunc(shown, func(r rune) bool { return !unicode.IsPrint(r) })
		if len(lines) != strings.Count(command, "\n")+1 || len(shown)+len(lines) <= len(command) || hidden {
			t.Fatalf("shown as %q", lines)
		}
	})
}
