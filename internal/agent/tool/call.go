package tool

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query/search"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Call is what a tool works with: the case as it is at the moment of the call.
type Call struct {
	// ID joins the call's ledger entries.
	ID       string
	Options  Options
	Snapshot casefile.Snapshot
	*view

	session *Session
	state   *state
}

// view is what stays the same until evidence or an output is added. Calls share it, and must not change it.
type view struct {
	Case     *casefile.Case
	Coverage *casefile.Coverage
	// Sources is the coverage's sources and the outputs of commands.
	Sources []*casefile.Source

	growth int64
	index  func() (*search.Index, error)
	idle   *verify.Gate // kept so that containers are not opened again for each record
	// addresses holds, for each collection that has been listed again, its files by place.
	addresses sync.Map
}

type views struct {
	c      *casefile.Case
	places []string

	mu     sync.Mutex
	latest *view
	state  *state
}

func (s *Session) newCall(id string) (call *Call, err error) {
	call = &Call{ID: id, Options: s.options, session: s}
	call.Snapshot, call.view, err = s.views.now()
	if err == nil {
		call.state, err = s.views.stateAt(call.Snapshot)
	}
	return call, err
}

func (v *views) stateAt(snapshot casefile.Snapshot) (*state, error) {
	changed, err := snapshot.Changed()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.state == nil || v.state.changed != changed {
		v.state = &state{changed: changed}
	}
	return v.state, err
}

func (v *views) now() (snapshot casefile.Snapshot, _ *view, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	fresh := &view{}
	if snapshot, err = v.c.Snapshot(); err == nil {
		fresh.growth, err = snapshot.Growth()
	}
	if err != nil || v.latest != nil && v.latest.growth == fresh.growth {
		return snapshot, v.latest, err
	}
	if fresh.Case, err = v.c.Reloaded(); err == nil {
		fresh.Coverage, err = snapshot.Coverage()
	}
	if err == nil {
		fresh.Sources, err = snapshot.WithOutputs(fresh.Coverage.Sources)
	}
	fresh.index = sync.OnceValues(func() (*search.Index, error) { return search.Open(v.c, snapshot) })
	if err == nil {
		err, v.latest = v.drop(), fresh
	}
	return snapshot, fresh, err
}

func (v *views) drop() (err error) {
	if v.latest != nil && v.latest.idle != nil {
		err = v.latest.idle.Close()
	}
	v.latest = nil
	return err
}

func (v *views) close() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.drop()
}

// withGate lends a gate, for reading the sealed evidence. It fails if what was read is not what was sealed.
func (c *Call) withGate(use func(*verify.Gate) error) (err error) {
	views := c.session.views
	views.mu.Lock()
	gate := c.idle
	c.idle = nil
	views.mu.Unlock()
	if gate == nil {
		if gate, err = verify.NewGate(c.Case, views.places); err != nil {
			return err
		}
	}
	err = use(gate)
	if changed := gate.Evidence().Err(); changed != nil {
		return errors.Join(changed, gate.Close())
	}
	views.mu.Lock()
	defer views.mu.Unlock()
	if views.latest != c.view || c.idle != nil {
		return errors.Join(err, gate.Close())
	}
	c.idle = gate
	return err
}

// record decodes a record from the sealed evidence.
func (c *Call) record(ctx context.Context, id string) (r *record.Record, err error) {
	err = c.withGate(func(gate *verify.Gate) (err error) {
		r, err = gate.Record(ctx, strings.TrimSpace(id))
		return err
	})
	if errors.Is(err, artifact.ErrNoRecord) {
		return nil, mistake("%v; use an id exactly as a tool returned it", err)
	}
	return r, err
}

// hostName gives a host's own name. Empty stays empty, and means every host.
func (c *Call) hostName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" || name == "*" {
		return "", nil
	}
	host, err := c.Coverage.Host(name)
	if err != nil {
		return "", mistake("%v", err)
	}
	return host.Name, nil
}
