package backend

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
)

// The pauses before a server is started again, and the time that it has to come up.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 30 * time.Second
	startTimeout = 2 * time.Minute
)

// Keeper keeps one server running.
type Keeper struct {
	// Version is the proxy's own.
	Version string
	// Dial starts the server or connects to it. ctx ends with this life of it.
	Dial func(ctx context.Context, c *Conn) (Link, error)
	// Ready is called after each handshake, before any call is let through.
	Ready func(ctx context.Context, c *Conn) error
	// Notify gets the server's notifications, other than progress. It must not block.
	Notify func(*wire.Message)
	// Down is told of each end and each failure to start, once the server is gone.
	Down func(cause error)

	mu      sync.Mutex
	conn    *Conn
	failure error
	changed chan struct{}
}

// Run returns once ctx has ended and the server is gone.
func (k *Keeper) Run(ctx context.Context) {
	for wait := firstPause; ctx.Err() == nil; wait = min(2*wait, longestPause) {
		began := time.Now()
		served, cause := k.live(ctx)
		k.Down(cause)
		switch {
		case !served:
			k.publish(nil, cause)
		case time.Since(began) > longestPause:
			wait = firstPause
		default:
			wait = min(wait, time.Second)
		}
		pause(ctx, wait)
	}
}

func (k *Keeper) live(ctx context.Context) (served bool, err error) {
	c := &Conn{pending: map[string]*exchange{}}
	c.life, c.fail = context.WithCancelCause(ctx)
	defer c.fail(nil)
	late := time.AfterFunc(startTimeout, func() { c.Fail(fmt.Errorf("it was not ready within %v", startTimeout)) })
	defer late.Stop()
	c.notify = k.Notify
	c.dialled = make(chan struct{})
	if c.link, err = k.Dial(c.life, c); err == nil {
		defer c.link.Close()
		close(c.dialled)
		err = c.greet(c.life, k.Version)
	}
	if err == nil {
		err = k.Ready(c.life, c)
	}
	if err != nil {
		c.Fail(err)
		return false, context.Cause(c.life)
	}
	late.Stop()
	k.publish(c, nil)
	<-c.life.Done()
	return true, context.Cause(c.life)
}

func (k *Keeper) publish(c *Conn, failure error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.changed != nil {
		close(k.changed)
	}
	k.conn, k.failure, k.changed = c, failure, nil
}

// Conn waits for a start that is under way. If the last one failed, it gives the cause at once.
func (k *Keeper) Conn(ctx context.Context) (*Conn, error) {
	for {
		k.mu.Lock()
		if k.changed == nil {
			k.changed = make(chan struct{})
		}
		c, failure, changed := k.conn, k.failure, k.changed
		k.mu.Unlock()
		if failure != nil || c != nil && c.life.Err() == nil {
			return c, failure
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
