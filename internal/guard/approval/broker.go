package approval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
)

// ErrRunning means that the case has a broker already. Pending and Decide will reach it.
var ErrRunning = errors.New("an approval broker is already running for this case")

// Broker holds one case's waiting calls. It has no private key.
type Broker struct {
	caseID   string
	pinned   trust
	lock     *flock.Flock
	listener net.Listener
	closed   chan struct{}
	serving  sync.WaitGroup

	mutex sync.Mutex
	held  []*held
}

type held struct {
	Waiting
	decided chan Decision
}

// Listen starts a broker that takes decisions from this key alone, and ledgers that it does.
// The first broker of a case pins its key for good; with another key the error is an *UntrustedError.
func Listen(c *casefile.Case, key examiner.Identity) (*Broker, error) {
	path, err := socketPath(c)
	if err != nil {
		return nil, err
	}
	b := &Broker{
		caseID: c.ID, pinned: trust{[]string{key.Fingerprint()}, "the broker has pinned"},
		lock: flock.New(path + ".lock"), closed: make(chan struct{}),
	}
	if free, err := b.lock.TryLock(); err != nil {
		return nil, err
	} else if !free {
		return nil, ErrRunning
	}
	if err = pin(c, key); err == nil {
		_ = os.Remove(path) // left by a broker that was killed
		b.listener, err = net.Listen("unix", path)
	}
	if err != nil {
		return nil, errors.Join(err, b.lock.Close())
	}
	b.serving.Go(b.accept)
	return b, nil
}

func pin(c *casefile.Case, key examiner.Identity) error {
	trusted, err := trustOf(c)
	if err == nil && trusted.fingerprints != nil {
		err = trusted.admit(key)
	}
	if err != nil {
		return err
	}
	return c.Log(TypeBroker, "", brokerStarted{key, key.Fingerprint()})
}

// Close stops the broker. The calls that still wait are denied.
func (b *Broker) Close() error {
	close(b.closed)
	err := b.listener.Close()
	b.serving.Wait()
	return errors.Join(err, b.lock.Close())
}

func (b *Broker) accept() {
	for {
		connection, err := b.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors
			continue
		}
		b.serving.Go(func() { b.serve(connection) })
	}
}

func (b *Broker) serve(connection net.Conn) {
	defer connection.Close()
	var q question
	var a answer
	_ = connection.SetReadDeadline(time.Now().Add(replyTimeout))
	err := json.NewDecoder(io.LimitReader(connection, maxMessage)).Decode(&q)
	switch {
	case err != nil:
		err = fmt.Errorf("the approval broker could not read the message: %w", err)
	case q.Wait != nil:
		a.Decision, err = b.hold(*q.Wait, connection)
	case q.Decide != nil:
		err = b.decide(*q.Decide)
	default:
		a.Waiting = b.list()
	}
	if err != nil {
		a.Error = err.Error()
	}
	_ = connection.SetWriteDeadline(time.Now().Add(replyTimeout))
	_ = json.NewEncoder(connection).Encode(a) // a caller that has left needs no answer
}

// hold keeps a call until it is decided or its caller leaves. Callers keep their own time.
func (b *Broker) hold(w Waiting, connection net.Conn) (*Decision, error) {
	if w.ID != w.digest() || w.Case != b.caseID {
		return nil, errors.New("the request does not give its id, or is for another case")
	}
	h := &held{w, make(chan Decision, 1)}
	if err := b.add(h); err != nil {
		return nil, err
	}
	left := make(chan struct{})
	_ = connection.SetReadDeadline(time.Time{})
	go func() {
		_, _ = io.Copy(io.Discard, connection)
		close(left)
	}()
	select {
	case d := <-h.decided:
		return &d, nil
	case <-left:
	case <-b.closed:
	}
	if b.take(w.ID) == nil {
		d := <-h.decided // the examiner was first
		return &d, nil
	}
	return nil, errors.New("the approval broker stopped before the examiner decided")
}

func (b *Broker) add(h *held) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch {
	case len(b.held) >= maxWaiting:
		return fmt.Errorf("%d calls are waiting for the examiner already", maxWaiting)
	case slices.ContainsFunc(b.held, func(other *held) bool { return other.ID == h.ID }):
		return errors.New("this request is waiting already")
	}
	b.held = append(b.held, h)
	return nil
}

func (b *Broker) take(id string) *held {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for i, h := range b.held {
		if h.ID == id {
			b.held = slices.Delete(b.held, i, i+1)
			return h
		}
	}
	return nil
}

func (b *Broker) decide(d Decision) error {
	if err := d.check(d.Request, b.pinned); err != nil {
		return err
	}
	h := b.take(d.Request)
	if h == nil {
		return errors.New("that call no longer waits: it was decided, timed out or was withdrawn")
	}
	h.decided <- d
	return nil
}

func (b *Broker) list() (waiting []Waiting) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, h := range b.held {
		waiting = append(waiting, h.Waiting)
	}
	return waiting
}
