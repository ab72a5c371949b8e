package proxy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/admit"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/backend"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/enforcer"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// member is one back end in the proxy.
type member struct {
	*config.Backend
	p      *Proxy
	judge  *admit.Judge
	keeper *backend.Keeper
	slots  chan struct{}

	offer     atomic.Pointer[offer]
	listing   sync.Mutex
	stale     atomic.Bool
	lastCause string // only the keeper's goroutine uses it

	mu       sync.Mutex
	run      run
	inFlight map[*flight]bool
	// links holds the resources that its results have pointed to, which it need not have listed.
	links map[string]bool
}

// run is one life of a back end.
type run struct {
	// idle takes the events that come while no call is in flight.
	idle   *flight
	layers sandbox.Layers
	// drain returns once the kernel's events so far are in.
	drain func()
	// reached is called after the handshake.
	reached func() error
}

// flight gathers the kernel's events under one call id. The member's lock guards it.
type flight struct {
	call    string
	files   *guard.Tracer
	pending Observed
	seen    map[enforcer.Event]bool
}

const (
	maxEgressEvents = 10_000
	flushInterval   = 2 * time.Second
)

func newMember(p *Proxy, judge *admit.Judge) *member {
	m := &member{
		Backend: judge.Backend, p: p, judge: judge,
		slots: make(chan struct{}, judge.Backend.Concurrency), inFlight: map[*flight]bool{},
		links: map[string]bool{},
	}
	m.keeper = &backend.Keeper{Version: p.Version, Dial: m.dial, Ready: m.ready, Notify: m.notified, Down: m.down}
	m.beginRun()
	return m
}

func (m *member) newFlight(call string) *flight {
	return &flight{call: call, files: m.p.watch.Tracer(), seen: map[enforcer.Event]bool{}}
}

func (m *member) beginRun() (call string) {
	call = casefile.NewCall()
	m.amend(func(r *run) {
		*r = run{idle: m.newFlight(call), drain: func() {}, reached: func() error { return nil }}
	})
	return call
}

func (m *member) amend(change func(*run)) run {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.run)
	return m.run
}

func (m *member) current() run { return m.amend(func(*run) {}) }

// attribute hands an event to every call in flight.
func (m *member) attribute(take func(*flight)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.inFlight) == 0 {
		take(m.run.idle)
	}
	for f := range m.inFlight {
		f.pending.Shared = f.pending.Shared || len(m.inFlight) > 1
		take(f)
	}
}

func (m *member) observeFile(e sandbox.Event) { m.attribute(func(f *flight) { f.files.Observe(e) }) }

func (m *member) observeEgress(e enforcer.Event) {
	m.attribute(func(f *flight) {
		switch {
		case f.seen[e]:
		case len(f.seen) >= maxEgressEvents:
			f.pending.Omitted++
		default:
			f.seen[e] = true
			f.pending.Egress = append(f.pending.Egress, e)
		}
	})
}

// track gives f the events from now until end.
func (m *member) track(f *flight) (r run, end func()) {
	r = m.current()
	r.drain()
	m.amend(func(*run) { m.inFlight[f] = true })
	return r, func() {
		r.drain()
		m.amend(func(*run) { delete(m.inFlight, f) })
	}
}

// take gives f's events that have not been ledgered yet, or nil.
func (m *member) take(f *flight) *Observed {
	m.mu.Lock()
	defer m.mu.Unlock()
	taken, files := f.pending, f.files.Take()
	f.pending = (Observed{})
	if files != nil {
		taken.Observed = *files
	} else if len(taken.Egress)+taken.Omitted == 0 {
		return nil
	}
	return &taken
}

func (m *member) flush(f *flight) error {
	if observed := m.take(f); observed != nil {
		return m.p.journal.log(guard.TypeObserved, f.call, observed)
	}
	return nil
}

// flushRegularly bounds what a crash can lose. A back end that cannot be recorded is stopped.
func (m *member) flushRegularly(ctx context.Context) {
	for ticks := time.Tick(flushInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		var flights []*flight
		m.amend(func(r *run) { flights = append(slices.Collect(maps.Keys(m.inFlight)), r.idle) })
		for _, f := range flights {
			if err := m.flush(f); err != nil {
				if conn, down := m.keeper.Conn(ctx); down == nil {
					conn.Fail(err)
				}
			}
		}
	}
}

func (m *member) ready(ctx context.Context, conn *backend.Conn) error {
	err := cmp.Or(m.list(ctx, conn), m.current().reached())
	if err == nil {
		m.lastCause = ""
		m.resubscribe(ctx, conn)
		m.p.Say("%s is ready, with %s", m.Name, words.Count(len(m.offer.Load().lists[tools]), "tool"))
	}
	return err
}

// down does not repeat itself about a back end that keeps failing in one way.
func (m *member) down(cause error) {
	idle := m.current().idle
	err := m.flush(idle)
	if reason := cause.Error(); reason != m.lastCause {
		m.lastCause = reason
		err = errors.Join(err, m.p.journal.log(TypeBackendStopped, idle.call, BackendStopped{m.Name, reason}))
		if !errors.Is(cause, errStopping) {
			m.p.Say("%s is down: %v", m.Name, cause)
		}
	}
	if err != nil {
		m.p.Say("%v", err)
	}
}
