package backend

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
)

// Endpoint is a server that speaks Streamable HTTP.
type Endpoint struct {
	URL     string
	Headers map[string]string
	TLS     *tls.Config
	// Stop, if set, ends a server that is ours.
	Stop func()
}

// ErrNotHeard means that the server turned a request away unread, so it is safe to send it again in a new session.
var ErrNotHeard = errors.New("its session had ended")

type web struct {
	Endpoint
	conn    *Conn
	client  *http.Client
	session atomic.Value // a string
}

// OverHTTP links to an endpoint. It follows no redirect, so the token goes to that address alone.
func OverHTTP(c *Conn, e Endpoint) Link {
	w := &web{Endpoint: e, conn: c, client: &http.Client{
		Transport:     &http.Transport{TLSClientConfig: e.TLS, MaxIdleConnsPerHost: 64, IdleConnTimeout: 2 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	w.session.Store("")
	return w
}

func (w *web) do(ctx context.Context, method string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, w.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, headers := range []map[string]string{w.Headers, {
		"Content-Type": "application/json", "Accept": "application/json, text/event-stream",
		wire.SessionHeader: w.session.Load().(string), wire.VersionHeader: w.conn.Version(),
	}} {
		for name, value := range headers {
			if value != "" {
				request.Header.Set(name, value)
			}
		}
	}
	response, err := w.client.Do(request)
	// Python's servers redirect /mcp to /mcp/, which is the same place.
	if err == nil && response.StatusCode == http.StatusTemporaryRedirect {
		if to, _ := response.Location(); to != nil && to.String() == w.URL+"/" {
			_ = response.Body.Close()
			request.URL, request.Body = to, io.NopCloser(bytes.NewReader(body))
			response, err = w.client.Do(request)
		}
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("it cannot be reached: %w", failure.Err) // the URL may hold a secret
	}
	return response, err
}

func (w *web) Send(ctx context.Context, m *wire.Message) error {
	response, err := w.do(ctx, http.MethodPost, m.Line())
	if err != nil {
		return w.lost(ctx, err)
	}
	defer response.Body.Close()
	if status := response.StatusCode; status/100 != 2 {
		said, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		err := fmt.Errorf("it answered HTTP %s: %q", response.Status, bytes.TrimSpace(said))
		switch status {
		case http.StatusUnauthorized, http.StatusForbidden:
			return fmt.Errorf("%w; check its bearer_token", err)
		case http.StatusNotFound, http.StatusBadRequest: // it has forgotten the session
			_ = w.lost(ctx, err)
			if status == http.StatusNotFound && w.session.Load() != "" {
				return fmt.Errorf("%w: %w", ErrNotHeard, err)
			}
		}
		return err
	}
	switch m.Method {
	case "initialize":
		w.session.Store(response.Header.Get(wire.SessionHeader))
	case "notifications/initialized":
		go w.listen()
	}
	if !m.IsRequest() {
		return nil
	}
	answered := errors.New("answered")
	err = w.read(response, func(reply *wire.Message) error {
		w.conn.Receive(reply)
		if reply.Method == "" && bytes.Equal(reply.ID, m.ID) {
			return answered
		}
		return nil
	})
	switch {
	case errors.Is(err, answered):
		return nil
	case err == nil:
		err = errors.New("it ended its reply without a result")
	}
	return w.lost(ctx, err)
}

// lost starts a new session, unless it was the caller who gave up.
func (w *web) lost(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		w.conn.Fail(err)
	}
	return err
}

func (w *web) read(response *http.Response, visit func(*wire.Message) error) error {
	take := func(data []byte) error {
		m, err := wire.Parse(data)
		if err != nil {
			return garbage(data)
		}
		return visit(m)
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return wire.Events(response.Body, take)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, wire.MaxMessage+1))
	if len(data) > wire.MaxMessage {
		return wire.ErrTooLong
	} else if err != nil {
		return err
	}
	return take(data)
}

// listen holds the stream on which a server announces changes, if it offers one.
func (w *web) listen() {
	for life, first := w.conn.life, true; life.Err() == nil; first = false {
		response, err := w.do(life, http.MethodGet, nil)
		if err != nil {
			w.conn.Fail(err)
			return
		}
		if response.StatusCode != http.StatusOK {
			_ = response.Body.Close()
			if !first && response.StatusCode != http.StatusConflict {
				w.conn.Fail(errors.New("it has forgotten the session"))
			}
			return
		}
		_ = w.read(response, func(m *wire.Message) error { // opened again below, whatever ended it
			w.conn.Receive(m)
			return nil
		})
		_ = response.Body.Close()
		pause(life, time.Second)
	}
}

func (w *web) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if w.Stop != nil {
		w.Stop()
	} else if w.session.Load() != "" {
		if response, err := w.do(ctx, http.MethodDelete, nil); err == nil {
			_ = response.Body.Close()
		}
	}
	w.client.CloseIdleConnections()
}
