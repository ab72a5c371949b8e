// Package proxy puts a case's policy, approvals, confinement and ledger in front of other people's MCP servers.
// docs/reference/proxy.md describes it.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/admit"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
)

// Options is what a proxy needs besides its case.
type Options struct {
	Config  *config.Config
	Version string
	// ShowIDs adds to each stored result a line of text that tells a model how to cite it.
	ShowIDs bool
	// Say gets messages for the examiner, from any goroutine.
	Say func(format string, args ...any)
}

// Proxy is a set of running back ends, and the clients of them.
type Proxy struct {
	Options
	c       *casefile.Case
	watch   *guard.Watch
	journal *journal
	members []*member

	life    context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup
	// calls is read-locked by each call, so that Close can wait for their last entries.
	calls sync.RWMutex

	catalog  atomic.Pointer[catalog]
	merging  sync.Mutex
	sessions sync.Map // of *Session
}

// ErrNoBackend means that every back end failed to start. Say has been told why.
var ErrNoBackend = errors.New("no back end could be started")

// Check finds what Start would refuse before it starts anything.
func Check(c *casefile.Case, options Options) error {
	return (&Proxy{Options: options, c: c}).prepare()
}

var errStopping = errors.New("the proxy is stopping")

// startPatience keeps a back end that hangs at its start from making clients give up on the others.
const startPatience = 20 * time.Second

// Start starts every back end, and waits a while for each to be ready or to fail. It fails if all have.
func Start(ctx context.Context, c *casefile.Case, options Options) (*Proxy, error) {
	p := &Proxy{Options: options, c: c, journal: &journal{c: c}}
	if err := p.prepare(); err != nil {
		return nil, err
	}
	if err := c.Log(TypeStarted, "", Started{p.Config.File, p.Config.SHA256, p.Version}); err != nil {
		return nil, err
	}
	p.life, p.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	p.catalog.Store(merge(nil))
	for _, m := range p.members {
		p.running.Go(func() { m.keeper.Run(p.life) })
		p.running.Go(func() { m.flushRegularly(p.life) })
	}
	patience, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	failures := 0
	for _, m := range p.members {
		if _, err := m.keeper.Conn(patience); err != nil && errors.Is(err, patience.Err()) {
			p.Say("%s is not ready yet; clients will be told when it is", m.Name)
		} else if err != nil {
			failures++
		}
	}
	if ctx.Err() != nil || failures == len(p.members) {
		p.Close()
		return nil, cmp.Or(ctx.Err(), ErrNoBackend)
	}
	return p, nil
}

func (p *Proxy) prepare() error {
	if err := os.MkdirAll(filepath.Join(p.c.Folder, casefile.WorkName), 0o755); err != nil {
		return err
	}
	scope, err := policy.ScopeOf(p.c, "")
	if err != nil {
		return err
	}
	if p.watch, err = guard.NewWatch(p.c); err != nil {
		return err
	}
	known := len(scope.Protected)
	scope.Protected = append(scope.Protected, p.Config.File) // it may hold tokens
	policies := map[string]*policy.Policy{}
	for _, b := range p.Config.Backends {
		if policies[b.Policy] == nil {
			if policies[b.Policy], err = policy.Load(b.Policy); err != nil {
				return err
			}
		}
		if b.Policy != "" && !slices.Contains(scope.Protected, b.Policy) {
			scope.Protected = append(scope.Protected, b.Policy)
		}
	}
	if i := slices.IndexFunc(scope.Protected[known:], func(path string) bool { return holds(scope.Work, path) }); i >= 0 {
		return fmt.Errorf("%s lies in work/, where a back end could rewrite it; move it out", scope.Protected[known+i])
	}
	for _, b := range p.Config.Backends {
		m := newMember(p, &admit.Judge{Backend: b, Policy: policies[b.Policy], Scope: scope})
		if err := m.checkMounts(); err != nil {
			return fmt.Errorf("back end %s: %w", b.Name, err)
		}
		p.members = append(p.members, m)
	}
	return nil
}

// Close ends the calls in flight, ledgers that, and returns once every process and container is gone.
func (p *Proxy) Close() {
	p.stop(errStopping)
	p.calls.Lock()
	defer p.calls.Unlock()
	p.running.Wait()
}
