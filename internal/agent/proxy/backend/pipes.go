package backend

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
)

// Program is a running server's standard streams.
type Program struct {
	Stdin  io.Writer
	Stdout io.Reader
	// Ended stops the server if it still runs, waits for that, and says how it ended. It may be called more than once.
	Ended func() error
}

type pipes struct {
	Program
	outgoing chan []byte
}

// OverPipes links to a server that speaks on its standard streams.
func OverPipes(c *Conn, program Program) Link {
	p := &pipes{program, make(chan []byte)}
	go func() {
		for {
			select {
			case line := <-p.outgoing:
				_, _ = p.Stdin.Write(line) // the reader below learns why it has gone
			case <-c.life.Done():
				return
			}
		}
	}()
	go func() {
		err := wire.Lines(p.Stdout, func(line []byte) error {
			m, err := wire.Parse(line)
			if err == nil {
				c.Receive(m)
			} else if c.Version() != "" && len(bytes.TrimSpace(line)) > 0 { // a banner before the handshake is common, and harmless
				return garbage(line)
			}
			return nil
		})
		if err == nil {
			err = p.Ended()
		}
		c.Fail(err)
	}()
	return p
}

func garbage(text []byte) error {
	return fmt.Errorf("it sent something that is not JSON-RPC: %.100q", text)
}

func (p *pipes) Send(ctx context.Context, m *wire.Message) error {
	select {
	case p.outgoing <- m.Line():
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *pipes) Close() { _ = p.Ended() }

// Tail keeps the end of a server's stderr, which usually says why it died.
type Tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 600
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[max(0, len(p)-keep):]...)
	t.kept = t.kept[max(0, len(t.kept)-keep):]
	return len(p), nil
}

// Explain adds the server's last words to the way that it ended.
func (t *Tail) Explain(ending string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if said := strings.Join(strings.Fields(string(t.kept)), " "); said != "" {
		return fmt.Errorf("%s, after printing: %s", ending, said)
	}
	return fmt.Errorf("%s", ending)
}
