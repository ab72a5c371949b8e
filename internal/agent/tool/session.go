package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/guard/external"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
)

// The budgets of a result, in tokens.
const (
	DefaultBudget = 4000
	MinBudget     = 600
)

// Options says who works the case, and with what.
type Options struct {
	// Author is credited with the session's findings, and may replace only findings of that name.
	Author string
	// Places are where to look first for evidence that has moved.
	Places []string
	// AllowCommands offers run_command, under the policy in the file Policy or else the default one.
	AllowCommands bool
	Policy        string
	// Yara, if set, offers yara_scan with these rules.
	Yara *external.YaraRules
	// Budget is the tokens that a result may take; 0 is DefaultBudget.
	Budget int
	// Critic, if set, names a subagent that record_finding's reply calls on.
	Critic string
	// Admit, if set, sees each finding before the gate, which then fills in its result. An error turns it away.
	Admit func(*finding.Finding) error
}

// Session is one model's work on a case. It is safe for concurrent use.
type Session struct {
	options Options
	tools   []*Tool
	journal *journal
	views   *views

	mu    sync.Mutex
	shown map[string]bool
}

// Result is the answer to one call.
type Result struct {
	// Call joins the call's ledger entries.
	Call string
	// JSON fits the tool's output schema or, if Failed, is {"error": "what to put right"}.
	JSON   json.RawMessage
	Failed bool
	// Records lists the ids that it makes citable.
	Records []string
}

// Open starts a session. The case must stay open until the session is closed.
func Open(c *casefile.Case, options Options) (*Session, error) {
	options.Author, options.Budget = strings.TrimSpace(options.Author), cmp.Or(options.Budget, DefaultBudget)
	if options.Author == "" || strings.EqualFold(options.Author, detect.Author) {
		return nil, fmt.Errorf("the author must be a name, and not %q", detect.Author)
	}
	if options.Budget < MinBudget {
		return nil, fmt.Errorf("a result needs a budget of at least %d tokens", MinBudget)
	}
	if options.AllowCommands {
		if _, err := policy.Load(options.Policy); err != nil {
			return nil, err
		}
	}
	s := &Session{
		options: options, shown: map[string]bool{},
		journal: &journal{c: c, session: casefile.NewCall(), author: options.Author}, views: &views{c: c, places: options.Places},
	}
	call, err := s.newCall("")
	if err != nil {
		return nil, err
	}
	s.tools = slice.Filter(registry, func(t *Tool) bool { return t.Offered == nil || t.Offered(call) })
	return s, nil
}

// Tools lists the tools on offer, by name.
func (s *Session) Tools() []*Tool { return slices.Clone(s.tools) }

// Call ledgers a call and then runs it. A mistake of the caller's is a failed Result; an error is ours.
func (s *Session) Call(ctx context.Context, name string, arguments json.RawMessage) (Result, error) {
	result := Result{Call: casefile.NewCall()}
	if err := s.journal.called(result.Call, name, arguments); err != nil {
		return result, fmt.Errorf("the call was not run, because it could not be ledgered: %w", err)
	}
	out, err := s.run(ctx, result.Call, name, arguments)
	var returned Returned
	switch {
	case err == nil:
		result.JSON, returned.Records = render(out), idsIn(out)
		result.Records = returned.Records
		s.Show(returned.Records...)
	case errors.As(err, new(callersMistake)):
		returned.Error = shorten(err.Error(), 1500)
		result.JSON = marshal(map[string]string{"error": returned.Error})
		result.Failed = true
		err = nil
	default:
		returned.Error = err.Error()
	}
	if result.JSON != nil {
		returned.SHA256, returned.Bytes = ledger.Digest(result.JSON), len(result.JSON)
	}
	s.journal.returned(result.Call, returned)
	return result, err
}

func (s *Session) run(ctx context.Context, id, name string, arguments json.RawMessage) (out any, err error) {
	// A fault in one tool must not end a session of hours.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s stopped on a fault of Daubert's: %v", name, cause)
		}
	}()
	call, err := s.newCall(id)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, t := range s.tools {
		names = append(names, t.Name)
		if t.Name == name {
			return t.run(ctx, call, arguments)
		}
	}
	return nil, mistake("there is no tool named %s; the tools are %s", quoted(name), strings.Join(names, ", "))
}

// Shown reports whether a call has returned the record with this id, so that the model may cite it.
func (s *Session) Shown(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown[id]
}

// Show lets the model cite records that it was given in another way, as in a prompt.
func (s *Session) Show(ids ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		s.shown[id] = true
	}
}

// Close ledgers the last results and closes the evidence. It leaves the case open.
func (s *Session) Close() error { return errors.Join(s.journal.flush(), s.views.close()) }
