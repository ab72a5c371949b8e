package guard

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// Account is what the ledger tells of one call.
type Account struct {
	Call    string `json:"call"`
	Command string `json:"command"`
	// Outcome is allowed, denied, waiting, refused (no sandbox could be made), started, stopped or finished.
	Outcome  string `json:"outcome"`
	Policy   string `json:"policy,omitempty"`
	Step     string `json:"step,omitempty"`
	ExitCode *int   `json:"exit_code,omitempty"`
	// Obstacles lists what stood in its way: rules, a person, a limit or the sandbox.
	Obstacles []Obstacle `json:"obstacles"`
}

// Obstacle is one reason with its remedy.
type Obstacle struct {
	Cause string `json:"cause"`
	Fix   string `json:"fix,omitempty"`
}

var hintedReason = regexp.MustCompile(`(?s)^(.*) \(hint: (.*)\)$`)

func (a *Account) meet(cause, fix string) {
	if parts := hintedReason.FindStringSubmatch(cause); parts != nil {
		cause, fix = parts[1], parts[2]
	}
	a.Obstacles = append(a.Obstacles, Obstacle{cause, fix})
}

// Explain reads a call's entries, whether a hook or Run wrote them. It gives nil if the call is no command's.
func Explain(folder, call string) (*Account, error) {
	a := &Account{Call: call, Obstacles: []Obstacle{}}
	_, err := ledger.Read(folder, func(e ledger.Entry) error {
		if e.Call != call {
			return nil
		}
		if err := a.take(e); err != nil {
			return fmt.Errorf("%w: %s line %d: %w", ledger.ErrBroken, ledger.FileName, e.Seq, err)
		}
		return nil
	})
	if err != nil || a.Outcome == "" {
		return nil, err
	}
	return a, nil
}

func read[T any](e ledger.Entry, use func(T)) error {
	var data T
	err := json.Unmarshal(e.Data, &data)
	use(data)
	return err
}

func (a *Account) take(e ledger.Entry) error {
	switch e.Type {
	case TypeDecision:
		return read(e, a.decide)
	case approval.TypeDecided:
		return read(e, func(d approval.Decision) {
			a.Outcome = "denied"
			if d.Approved {
				a.Outcome, a.Obstacles = "allowed", a.Obstacles[:0]
			} else {
				a.meet(strings.TrimSuffix("the examiner refused it: "+d.Reason, ": "), "ask the examiner")
			}
		})
	case approval.TypeUnanswered:
		return read(e, func(d struct{ Reason string }) {
			a.Outcome = "denied"
			a.meet("nobody approved it: "+d.Reason, "keep `daubert approve` running on the case, and run the command again")
		})
	case TypeRefused:
		return read(e, func(r Refused) {
			a.Outcome, a.Command = "refused", r.Command
			a.meet(r.Reason, "`daubert doctor` shows which layers work here")
		})
	case TypeStarted:
		return read(e, func(s Started) { a.Outcome, a.Command = "started", s.Command })
	case TypeObserved:
		return read(e, a.observe)
	case TypeFinished:
		return read(e, func(f Finished) {
			a.ExitCode = &f.ExitCode
			switch {
			case a.Outcome == "denied":
			case f.Stopped != "":
				a.Outcome = "stopped"
				a.meet(f.Stopped, "narrow it, or raise --timeout, --max-memory or --max-output")
			default:
				a.Outcome = "finished"
			}
		})
	case TypeProxyResult:
		return read(e, func(r struct{ Reason string }) {
			a.Outcome = "finished"
			if r.Reason != "" {
				a.Outcome = "stopped"
				a.meet(r.Reason, "`daubert ledger CASE --type backend` tells what became of its back end")
			}
		})
	case casefile.TypeOutput:
		return read(e, func(o struct {
			Records     int
			NotEvidence string `json:"not_evidence"`
		}) {
			if o.Records > 0 && o.NotEvidence != "" {
				a.meet("its output cannot be cited: "+o.NotEvidence, "run the tool straight on the sealed evidence")
			}
		})
	}
	return nil
}

// decide starts afresh, since a hook and then Run judge the same call, and a harness may retry one.
func (a *Account) decide(d Decision) {
	*a = Account{Call: a.Call, Command: d.Command, Outcome: "denied", Policy: d.Policy, Step: d.Step, Obstacles: []Obstacle{}}
	if d.Allow {
		a.Outcome = "allowed"
		return
	} else if d.Ask {
		a.Outcome = "waiting"
	}
	for _, reason := range d.Reasons {
		a.meet(reason, "`daubert policy show` prints the rules")
	}
}

func (a *Account) observe(o Observed) {
	const most = 10
	for _, e := range o.Connections {
		// The C library tries its name cache for every account that it looks up.
		if e.Action == sandbox.Connect && !strings.Contains(e.Target, "/nscd/") && len(a.Obstacles) < most {
			a.meet("it tried to connect to "+e.Target, "the sandbox has no network; use the tool's offline mode")
		}
	}
}
