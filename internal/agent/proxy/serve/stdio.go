// Package serve is the proxy's side toward its clients: standard streams, or Streamable HTTP.
package serve

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
)

// outbox holds a client's notifications. One that does not read loses some, and so holds up nobody else.
type outbox chan *wire.Message

func newOutbox() outbox { return make(outbox, 1024) }

func (o outbox) offer(m *wire.Message) {
	select {
	case o <- m:
	default:
	}
}

func unreadable(err error) *wire.Message {
	return wire.Failure(wire.CodeParse, "that is not a JSON-RPC message: "+err.Error())
}

// Stdio serves one client until ctx ends, or its input does.
func Stdio(ctx context.Context, p *proxy.Proxy, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outgoing := newOutbox()
	session := p.NewSession(outgoing.offer)
	defer session.Close()
	send := func(m *wire.Message) {
		select {
		case outgoing <- m:
		case <-ctx.Done():
		}
	}
	var inputErr error
	go func() {
		var answering sync.WaitGroup
		inputErr = wire.Lines(in, func(line []byte) error {
			m, err := wire.Parse(line)
			if err != nil {
				if len(bytes.TrimSpace(line)) > 0 {
					send(unreadable(err))
				}
			} else if answer := session.Accept(ctx, m, outgoing.offer); answer != nil {
				answering.Go(func() {
					if response := answer(); response != nil {
						send(response)
					}
				})
			}
			return ctx.Err()
		})
		// A client that closes its end has usually gone. A script that piped its requests in still gets quick answers.
		defer time.AfterFunc(lastAnswers, session.Close).Stop()
		answering.Wait()
		send(nil)
	}()
	written := make(chan error, 1)
	go func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case m := <-outgoing:
				if m == nil {
					written <- inputErr
					return
				} else if _, err := out.Write(m.Line()); err != nil {
					written <- err
					return
				}
			}
		}
	}()
	select {
	case <-ctx.Done():
		return nil
	case err := <-written:
		return err
	}
}

// lastAnswers is how long calls may go on once the client's input has ended.
const lastAnswers = 10 * time.Second
