// Package backend is the proxy's side of its connections to MCP servers: over pipes or Streamable HTTP, and kept running.
package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
)

// Link is a connection to one running server. What the server says goes to Conn.Receive, and its end to Conn.Fail.
type Link interface {
	// Send may return before the response has come, or after.
	Send(ctx context.Context, m *wire.Message) error
	// Close stops the server, if it is ours, and returns once it is gone.
	Close()
}

// Conn is one life of a server.
type Conn struct {
	// Hello is the server's answer to initialize.
	Hello wire.Object

	life   context.Context
	fail   context.CancelCauseFunc
	link   Link
	notify func(*wire.Message)
	// dialled is closed once link is set, which may be after the server's first message.
	dialled chan struct{}

	mu      sync.Mutex
	last    int64
	pending map[string]*exchange
	version string
}

type exchange struct {
	response chan *wire.Message
	progress func(wire.Object)
}

// Fail ends this life, and with it every call in flight. The first cause counts.
func (c *Conn) Fail(cause error) { c.fail(cause) }

// Version is the revision of the protocol that was agreed, or "" before that.
func (c *Conn) Version() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.version
}

func (c *Conn) find(id json.RawMessage) *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pending[string(id)]
}

// Receive takes one message from the server. It does not block.
func (c *Conn) Receive(m *wire.Message) {
	switch {
	case m.IsRequest():
		// A back end gets no say over the client's model, user or files.
		answer := wire.Failure(wire.CodeNoMethod, "the proxy does not relay "+m.Method)
		if m.Method == "ping" {
			answer = wire.Success(struct{}{})
		}
		answer.ID = m.ID
		go c.tell(answer)
	case m.Method == "notifications/progress":
		params, _ := wire.ParseObject(m.Params)
		if e := c.find(params.Get("progressToken")); e != nil && e.progress != nil {
			e.progress(params)
		}
	case m.Method != "":
		c.notify(m)
	default:
		if e := c.find(m.ID); e != nil {
			select {
			case e.response <- m:
			default: // it has answered already
			}
		}
	}
}

// tell sends what needs no answer. If it cannot, the next call finds out why.
func (c *Conn) tell(m *wire.Message) {
	ctx, cancel := context.WithTimeout(c.life, 2*time.Second)
	defer cancel()
	select {
	case <-c.dialled:
		_ = c.link.Send(ctx, m)
	case <-ctx.Done():
	}
}

// Call sends a request under an id of its own and waits for the response. progress, if set, must not block.
// If ctx ends first, the server is told.
func (c *Conn) Call(ctx context.Context, method string, params wire.Object, progress func(wire.Object)) (*wire.Message, error) {
	e := &exchange{make(chan *wire.Message, 1), progress}
	c.mu.Lock()
	c.last++
	id := json.RawMessage(strconv.FormatInt(c.last, 10))
	c.pending[string(id)] = e
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.pending, string(id))
	}()
	// Two clients may choose the same token.
	if meta := params.Child("_meta"); meta.Get("progressToken") != nil {
		params = params.With("_meta", meta.With("progressToken", id).Raw())
	}
	either, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	err := c.link.Send(either, &wire.Message{ID: id, Method: method, Params: params.Raw()})
	if errors.Is(err, ErrNotHeard) || err != nil && either.Err() == nil {
		return nil, err
	}
	select {
	case response := <-e.response:
		return response, nil
	case <-either.Done():
	}
	switch {
	case len(e.response) > 0:
		return <-e.response, nil
	case ctx.Err() == nil:
		return nil, context.Cause(c.life)
	}
	cancellation := map[string]any{"requestId": id, "reason": context.Cause(ctx).Error()}
	c.tell(&wire.Message{Method: "notifications/cancelled", Params: wire.Raw(cancellation)})
	return nil, context.Cause(ctx)
}

// Ask is Call for a request of the proxy's own, to which an error response is an error.
func (c *Conn) Ask(ctx context.Context, method string, params wire.Object) (wire.Object, error) {
	response, err := c.Call(ctx, method, params, nil)
	if err != nil {
		return nil, err
	} else if response.Error != nil {
		return nil, &Refusal{method, response.ErrorText()}
	}
	return wire.ParseObject(response.Result)
}

// Refusal is a server's error response to Ask.
type Refusal struct{ Method, Text string }

func (r *Refusal) Error() string { return fmt.Sprintf("it refused %s: %.300s", r.Method, r.Text) }

func (c *Conn) greet(ctx context.Context, version string) (err error) {
	c.Hello, err = c.Ask(ctx, "initialize", wire.Object{
		{Name: "protocolVersion", Value: wire.Raw(wire.Versions[0])}, {Name: "capabilities", Value: wire.Raw(struct{}{})},
		{Name: "clientInfo", Value: wire.Raw(map[string]string{"name": "daubert-proxy", "version": version})},
	})
	if err != nil {
		return err
	}
	agreed := c.Hello.Text("protocolVersion")
	if !slices.Contains(wire.Versions, agreed) {
		return fmt.Errorf("it speaks revision %.40q of MCP, and the proxy speaks %v", agreed, wire.Versions)
	}
	c.mu.Lock()
	c.version = agreed
	c.mu.Unlock()
	return c.link.Send(ctx, &wire.Message{Method: "notifications/initialized"})
}
