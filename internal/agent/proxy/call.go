package proxy

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/admit"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/backend"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
)

// call is one tool call, resource read or prompt on its way through the proxy.
type call struct {
	route
	id, method string
	kind       listKind
	// params bear the back end's own name for the thing.
	params wire.Object
	flight *flight
	run    run
}

// maxShown bounds a call's text wherever it is only a label. The proxy.call entry and an approval have all of it.
const maxShown = 2000

func (s *Session) call(ctx context.Context, kind listKind, method string, params wire.Object, progress func(*wire.Message)) *wire.Message {
	s.p.calls.RLock()
	defer s.p.calls.RUnlock()
	if s.p.life.Err() != nil {
		return wire.Failure(wire.CodeInternal, errStopping.Error())
	}
	name := params.Text(kind.key)
	r, found := s.p.catalog.Load().find(kind, name)
	if !found {
		refusal := unknown(kind, name)
		_ = s.p.journal.commit(casefile.NewCall(), func(tx *casefile.Tx) { // it is refused either way
			tx.Log(TypeCall, Call{"", s.name(), method, name, params.Raw()})
			tx.Log(TypeResult, Result{Outcome: "failed", Reason: refusal.ErrorText()})
		})
		return refusal
	}
	c := &call{route: r, id: casefile.NewCall(), method: method, kind: kind, params: params.With(kind.key, wire.Raw(r.own))}
	reasons, err := c.admit(ctx, s.name())
	if err != nil {
		return c.refuse("The call was not made: " + err.Error())
	} else if reasons != nil {
		return c.refuse(denial(reasons))
	}
	began := time.Now()
	response, err := c.exchange(ctx, progress)
	if errors.Is(err, backend.ErrNotHeard) {
		response, err = c.exchange(ctx, progress)
	}
	return c.conclude(ctx, response, err, time.Since(began))
}

// String is the call as a person is shown it.
func (c *call) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s", c.Name, c.own, c.params.Get("arguments")))
}

// admit judges and ledgers the call, and has a person answer any question. It gives the reasons for a denial.
func (c *call) admit(ctx context.Context, client string) (reasons []string, err error) {
	v := &admit.Verdict{}
	switch c.kind {
	case tools:
		v = c.judge.Tool(ctx, c.own, c.params)
	case resources:
		v = c.judge.Resource(ctx, c.own, c.params)
	}
	err = c.p.journal.commit(c.id, func(tx *casefile.Tx) {
		tx.Log(TypeCall, Call{c.Name, client, c.method, c.own, c.params.Raw()})
		tx.Log(guard.TypeDecision, guard.Decision{
			Command: words.Clip(c.String(), maxShown), Allow: v.Allow(), Ask: v.Ask(), Reasons: v.Reasons(), Policy: c.judge.Policy.Digest(),
		})
	})
	if err != nil || v.Allow() {
		return nil, err
	} else if !v.Ask() {
		return v.Reasons(), nil
	}
	c.p.Say("call %s waits for `daubert approve`: %s", c.id, words.Clip(c.String(), 200))
	verdict, err := approval.Ask(ctx, c.p.c, approval.Request{Call: c.id, Command: c.String(), Reasons: v.Reasons()})
	if err != nil || verdict.Approved {
		return nil, err
	}
	return append(v.Reasons(), "approval: "+verdict.Reason), nil
}

func denial(reasons []string) string {
	return "Denied by the case's policy:\n- " + strings.Join(reasons, "\n- ")
}

// refuse gives a tool call a result, which the model reads, and any other an error.
func (c *call) refuse(text string) *wire.Message {
	if c.kind != tools {
		return wire.Failure(wire.CodeInternal, text)
	}
	return wire.Success(map[string]any{"isError": true, "content": []any{textBlock(text)}, "_meta": map[string]string{metaCall: c.id}})
}

func (m *member) explain(err error) string {
	return fmt.Sprintf("The back end %s failed: %v", m.Name, err)
}

// exchange waits its turn, and has the back end answer. The wait and the answer each get the whole timeout.
func (c *call) exchange(ctx context.Context, progress func(*wire.Message)) (*wire.Message, error) {
	timeout := time.Duration(c.Timeout)
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-time.After(timeout):
		return nil, fmt.Errorf("it stayed at its limit of %s at once for %v; try again later", words.Count(cap(c.slots), "call"), timeout)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	conn, err := c.keeper.Conn(ctx)
	if err != nil {
		return nil, err
	}
	hung := fmt.Errorf("it did not answer within %v", timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, hung)
	defer cancel()
	var end func()
	c.flight = c.newFlight(c.id)
	c.run, end = c.track(c.flight)
	defer end()
	token := c.params.Child("_meta").Get("progressToken")
	response, err := conn.Call(ctx, c.method, c.params, func(params wire.Object) {
		if token != nil {
			progress(&wire.Message{Method: "notifications/progress", Params: params.With("progressToken", token).Raw()})
		}
	})
	// Whatever it is still doing would be laid to the next call.
	if errors.Is(err, hung) {
		conn.Fail(hung)
	}
	return response, err
}

// conclude stores and ledgers what came of the call, and only then gives it to the client.
func (c *call) conclude(ctx context.Context, response *wire.Message, failure error, took time.Duration) *wire.Message {
	result := Result{Outcome: "answered", Seconds: took.Round(time.Microsecond).Seconds()}
	var stored *casefile.Pending
	if failure == nil {
		stored, failure = c.store(context.WithoutCancel(ctx), response)
	}
	if failure != nil {
		result.Outcome, result.Reason = "failed", failure.Error()
		if ctx.Err() != nil {
			result.Outcome = "cancelled"
		}
	}
	var observed *Observed
	if c.flight != nil {
		observed = c.take(c.flight)
		result.Run = c.run.idle.call
	}
	err := c.p.journal.commit(c.id, func(tx *casefile.Tx) {
		if observed != nil {
			tx.Log(guard.TypeObserved, observed)
		}
		tx.Log(TypeResult, result)
		if stored != nil {
			tx.PutOutput(stored)
		}
	})
	switch {
	case err != nil:
		return c.refuse("The call was made, but its result is withheld: " + err.Error())
	case failure != nil:
		return c.refuse(c.explain(failure))
	}
	return c.label(response, stored.Output)
}
