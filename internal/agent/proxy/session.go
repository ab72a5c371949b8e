package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/backend"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// Session is one client.
type Session struct {
	p      *Proxy
	notify func(*wire.Message)
	// client is the name that it gave itself, once it has said hello.
	client        atomic.Pointer[string]
	requests      sync.Map // from an id to its context.CancelCauseFunc
	subscriptions sync.Map // from a route to the URI that the client used
}

var errCancelled = errors.New("the client cancelled it")

// NewSession adds a client. notify gets what belongs to no request, and must not block.
func (p *Proxy) NewSession(notify func(*wire.Message)) *Session {
	s := &Session{p: p, notify: notify}
	p.sessions.Store(s, nil)
	return s
}

// Close cancels the client's calls.
func (s *Session) Close() {
	s.p.sessions.Delete(s)
	for _, cancel := range s.requests.Range {
		cancel.(context.CancelCauseFunc)(errCancelled)
	}
}

func (p *Proxy) eachSession(visit func(*Session)) {
	for s := range p.sessions.Range {
		visit(s.(*Session))
	}
}

func (p *Proxy) broadcast(n *wire.Message) {
	p.eachSession(func(s *Session) {
		if s.client.Load() != nil {
			s.notify(n)
		}
	})
}

// Accept takes a client's messages in their order. For a request it gives the function that answers it, which may take
// long, and gives nil if the client has cancelled. progress must not block.
func (s *Session) Accept(ctx context.Context, m *wire.Message, progress func(*wire.Message)) (answer func() *wire.Message) {
	params, malformed := wire.ParseObject(m.Params)
	if !m.IsRequest() {
		if cancel, found := s.requests.Load(string(params.Get("requestId"))); found && m.Method == "notifications/cancelled" {
			cancel.(context.CancelCauseFunc)(errCancelled)
		}
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	_, taken := s.requests.LoadOrStore(string(m.ID), cancel)
	return func() (response *wire.Message) {
		defer cancel(nil)
		defer context.AfterFunc(s.p.life, func() { cancel(errStopping) })()
		switch {
		case taken:
			response = wire.Failure(wire.CodeInvalid, "another request with this id is still running")
		case malformed != nil || !utf8.Valid(m.Params):
			response = wire.Failure(wire.CodeBadParams, "params must be an object, in UTF-8")
		default:
			response = s.answer(ctx, m.Method, params, progress)
		}
		if !taken {
			s.requests.Delete(string(m.ID))
		}
		if errors.Is(context.Cause(ctx), errCancelled) {
			return nil
		}
		return &wire.Message{ID: m.ID, Result: response.Result, Error: response.Error}
	}
}

func (s *Session) answer(ctx context.Context, method string, params wire.Object, progress func(*wire.Message)) *wire.Message {
	c := s.p.catalog.Load()
	if i := slices.IndexFunc(listKinds, func(kind listKind) bool { return kind.method == method }); i >= 0 {
		return &wire.Message{Result: c.results[listKinds[i]]}
	}
	switch method {
	case "initialize":
		return s.greet(params)
	case "ping":
		return wire.Success(struct{}{})
	case "tools/call":
		return s.call(ctx, tools, method, params, progress)
	case "resources/read":
		return s.call(ctx, resources, method, params, progress)
	case "prompts/get":
		return s.call(ctx, prompts, method, params, progress)
	case "resources/subscribe", "resources/unsubscribe":
		return s.subscribe(ctx, method, params)
	case "completion/complete":
		return s.complete(ctx, method, params)
	case "logging/setLevel":
		for _, m := range c.members {
			if m.offer.Load().has("logging") {
				m.forward(ctx, method, params)
			}
		}
		return wire.Success(struct{}{})
	}
	return wire.Failure(wire.CodeNoMethod, fmt.Sprintf("the proxy does not relay %.100s", method))
}

const instructions = "Daubert judges every call to these tools by the case's policy, and ledgers it. " +
	"A denial gives its reasons: do not rephrase a call to get past one. " +
	"Results are stored in the case, where a search finds each line as a record that a finding can cite."

func (s *Session) greet(params wire.Object) *wire.Message {
	client := words.Clip(params.Child("clientInfo").Text("name"), 100)
	s.client.Store(&client)
	version, changing := params.Text("protocolVersion"), map[string]bool{"listChanged": true}
	if !slices.Contains(wire.Versions, version) {
		version = wire.Versions[0]
	}
	told := []string{instructions}
	for _, m := range s.p.members {
		if o := m.offer.Load(); o != nil && o.hello.Text("instructions") != "" {
			told = append(told, m.Name+": "+o.hello.Text("instructions"))
		}
	}
	// A back end that is down now may bring any of these later.
	return wire.Success(map[string]any{
		"protocolVersion": version,
		"serverInfo":      map[string]string{"name": "daubert-proxy", "version": s.p.Version},
		"instructions":    strings.Join(told, "\n\n"),
		"capabilities": map[string]any{
			"tools": changing, "prompts": changing,
			"resources": map[string]bool{"listChanged": true, "subscribe": true}, "logging": struct{}{},
			"completions": struct{}{},
		},
	})
}

func unknown(kind listKind, name string) *wire.Message {
	code := wire.CodeBadParams
	if kind == resources {
		code = wire.CodeNoResource
	}
	return wire.Failure(code, fmt.Sprintf("no one back end offers %.200q; %s gives the names", name, kind.method))
}

// forward relays a request that neither runs a tool nor reads anything.
func (m *member) forward(ctx context.Context, method string, params wire.Object) (response *wire.Message) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, err := m.keeper.Conn(ctx)
	if err == nil {
		response, err = conn.Call(ctx, method, params, nil)
	}
	if err != nil {
		return wire.Failure(wire.CodeInternal, m.explain(err))
	}
	return response
}

func (s *Session) complete(ctx context.Context, method string, params wire.Object) *wire.Message {
	ref := params.Child("ref")
	kind, key := prompts, "name"
	if ref.Text("type") == "ref/resource" {
		kind, key = templates, "uri"
	}
	r, found := s.p.catalog.Load().find(kind, ref.Text(key))
	if !found {
		return unknown(kind, ref.Text(key))
	} else if !r.offer.Load().has("completions") {
		return wire.Success(map[string]any{"completion": map[string]any{"values": []string{}}})
	}
	return r.forward(ctx, method, params.With("ref", ref.With(key, wire.Raw(r.own)).Raw()))
}

func (s *Session) subscribe(ctx context.Context, method string, params wire.Object) *wire.Message {
	uri := params.Text("uri")
	r, found := s.p.catalog.Load().find(resources, uri)
	if !found {
		return unknown(resources, uri)
	}
	if method == "resources/unsubscribe" {
		s.subscriptions.Delete(r)
		if slices.Contains(s.p.subscribed(r.member), r.own) { // another client still wants it
			return wire.Success(struct{}{})
		}
	} else if v := r.judge.Resource(ctx, r.own, params); !v.Allow() {
		return wire.Failure(wire.CodeBadParams, denial(v.Reasons()))
	} else {
		s.subscriptions.Store(r, uri)
	}
	return r.forward(ctx, method, params.With("uri", wire.Raw(r.own)))
}

func (p *Proxy) subscribed(m *member) (uris []string) {
	p.eachSession(func(s *Session) {
		for key := range s.subscriptions.Range {
			if r := key.(route); r.member == m && !slices.Contains(uris, r.own) {
				uris = append(uris, r.own)
			}
		}
	})
	return uris
}

func (m *member) resubscribe(ctx context.Context, conn *backend.Conn) {
	for _, uri := range m.p.subscribed(m) {
		_, _ = conn.Ask(ctx, "resources/subscribe", wire.Object{}.With("uri", wire.Raw(uri))) // the resource may be gone
	}
}

func (p *Proxy) updated(m *member, n *wire.Message) {
	params, _ := wire.ParseObject(n.Params)
	p.eachSession(func(s *Session) {
		if uri, found := s.subscriptions.Load(route{m, params.Text("uri")}); found {
			s.notify(&wire.Message{Method: n.Method, Params: params.With("uri", wire.Raw(uri)).Raw()})
		}
	})
}

func (s *Session) name() string { return *cmp.Or(s.client.Load(), new(string)) }
