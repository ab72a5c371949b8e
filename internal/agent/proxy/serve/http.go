package serve

import (
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
)

const (
	// maxSessions is kept by forgetting the session that has been idle longest. Many clients never end theirs.
	maxSessions = 1000
	// heartbeat keeps a client from taking a long call, or a wait for approval, for a dead connection.
	heartbeat = 15 * time.Second
)

type client struct {
	*proxy.Session
	unasked outbox
	ended   chan struct{}
	// The handler's lock guards these.
	used time.Time
	busy int
}

type handler struct {
	p       *proxy.Proxy
	mu      sync.Mutex
	clients map[string]*client
}

// HTTP serves Streamable HTTP. It checks no token: put it behind mcpserver.Endpoint.
func HTTP(p *proxy.Proxy) http.Handler { return &handler{p: p, clients: map[string]*client{}} }

func reply(w http.ResponseWriter, status int, m *wire.Message) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(m.Line()) // the client may have gone
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id := r.Header.Get(wire.SessionHeader)
	c := h.use(id, 1)
	defer h.use(id, -1)
	switch {
	case id != "" && c == nil:
		reply(w, http.StatusNotFound, wire.Failure(wire.CodeInvalid, "this session has ended; send initialize again"))
	case r.Method == http.MethodPost:
		h.post(w, r, c)
	case r.Method == http.MethodGet && c != nil:
		events := &stream{w: w}
		events.send(nil)
		events.relay(r, c.unasked, c.ended)
	case r.Method == http.MethodDelete && c != nil:
		h.mu.Lock()
		defer h.mu.Unlock()
		h.forget(id)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", "POST")
		failure := wire.Failure(wire.CodeInvalid, "POST a JSON-RPC message; GET and DELETE need the header "+wire.SessionHeader)
		reply(w, http.StatusMethodNotAllowed, failure)
	}
}

func (h *handler) use(id string, change int) *client {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := h.clients[id]
	if c != nil {
		c.used = time.Now()
		c.busy = c.busy + change
	}
	return c
}

func (h *handler) forget(id string) {
	if c := h.clients[id]; c != nil {
		delete(h.clients, id)
		c.Close()
		close(c.ended)
	}
}

func (h *handler) remember(c *client) (id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.clients) >= maxSessions {
		for other, o := range h.clients {
			if o.busy == 0 && (id == "" || o.used.Before(h.clients[id].used)) {
				id = other
			}
		}
		h.forget(id)
	}
	id = rand.Text()
	h.clients[id] = c
	return id
}

func (h *handler) post(w http.ResponseWriter, r *http.Request, c *client) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, wire.MaxMessage))
	if errors.As(err, new(*http.MaxBytesError)) {
		reply(w, http.StatusRequestEntityTooLarge, unreadable(wire.ErrTooLong))
		return
	}
	m, err := wire.Parse(body)
	if err != nil {
		reply(w, http.StatusBadRequest, unreadable(err))
		return
	}
	if c == nil {
		c = &client{unasked: newOutbox(), ended: make(chan struct{}), used: time.Now()}
		c.Session = h.p.NewSession(c.unasked.offer)
		if m.Method == "initialize" {
			w.Header().Set(wire.SessionHeader, h.remember(c))
		} else {
			defer c.Close() // a lone request, as from curl
		}
	}
	progress, answered := newOutbox(), make(chan struct{})
	answer := c.Accept(r.Context(), m, progress.offer)
	if answer == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	var response *wire.Message
	go func() {
		defer close(answered)
		response = answer()
	}()
	events := &stream{w: w}
	if strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		events.relay(r, progress, answered)
	}
	<-answered
	if response == nil { // HTTP wants an answer even to a cancelled request
		response = wire.Failure(wire.CodeInternal, "the request was cancelled")
		response.ID = m.ID
	}
	if events.begun {
		events.send(response)
	} else {
		reply(w, http.StatusOK, response)
	}
}

// stream is a response that becomes server-sent events once it has something to send.
type stream struct {
	w     http.ResponseWriter
	begun bool
}

// send writes a message, or a comment for nil. A client that has gone shows in its request's context.
func (s *stream) send(m *wire.Message) {
	if !s.begun {
		s.begun = true
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.w.Header().Set("Cache-Control", "no-store")
	}
	event := []byte(":\n")
	if m != nil {
		event = append([]byte("event: message\ndata: "), m.Line()...)
	}
	_, _ = s.w.Write(append(event, '\n'))
	_ = http.NewResponseController(s.w).Flush()
}

func (s *stream) relay(r *http.Request, messages outbox, until <-chan struct{}) {
	for beats := time.Tick(heartbeat); ; {
		select {
		case m := <-messages:
			s.send(m)
		case <-beats:
			s.send(nil)
		case <-r.Context().Done():
			return
		case <-until:
			for len(messages) > 0 && r.Method == http.MethodPost {
				s.send(<-messages)
			}
			return
		}
	}
}
