package proxy

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/container"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/enforcer"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// The types of ledger entry that the proxy adds to those of commands.
const (
	TypeStarted        = "proxy.started"       // a Started
	TypeBackendStarted = "backend.started"     // a BackendStarted
	TypeBackendStopped = "backend.stopped"     // a BackendStopped
	TypeCall           = "proxy.call"          // a Call
	TypeResult         = guard.TypeProxyResult // a Result
)

// Started names the configuration. Its text is not ledgered, since it may hold tokens.
type Started struct {
	Config  string `json:"config"`
	SHA256  string `json:"sha256"`
	Version string `json:"version"`
}

// BackendStarted is durable before any code of a back end runs. Its call id is that of this run of it.
type BackendStarted struct {
	Backend      string               `json:"backend"`
	Kind         config.Kind          `json:"kind"`
	Command      []string             `json:"command,omitempty"`
	Address      string               `json:"address,omitempty"`
	Image        string               `json:"image,omitempty"`
	Mounts       []config.Mount       `json:"mounts,omitempty"`
	Layers       *sandbox.Layers      `json:"layers,omitempty"`
	Container    *container.Container `json:"container,omitempty"`
	TrustResults bool                 `json:"trust_results,omitempty"`
}

// BackendStopped tells why a back end ended, or could not start.
type BackendStopped struct {
	Backend string `json:"backend"`
	Reason  string `json:"reason"`
}

// Call is durable before its back end receives it.
type Call struct {
	Backend string          `json:"backend"`
	Client  string          `json:"client,omitempty"`
	Method  string          `json:"method"`
	Name    string          `json:"name"`
	Params  json.RawMessage `json:"params"`
}

// Result is durable before the client receives it.
type Result struct {
	// Outcome is answered, failed or cancelled. An answer may be the server's own error.
	Outcome string  `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
	Seconds float64 `json:"seconds"`
	// Run is the call id of the back end's BackendStarted.
	Run string `json:"run,omitempty"`
}

// Observed is the data of a guard.TypeObserved entry.
type Observed struct {
	guard.Observed
	Egress []enforcer.Event `json:"egress,omitempty"`
	// Shared means that other calls were in flight, and any of them may have caused these events.
	Shared bool `json:"shared,omitempty"`
}

// journal makes one commit of all that calls hand it while the commit before is on its way to disk.
type journal struct {
	c          *casefile.Case
	committing sync.Mutex
	mu         sync.Mutex
	next       *batch
}

type batch struct {
	writes []func(*casefile.Tx)
	done   chan struct{}
	err    error
}

// commit returns once what write adds is durable.
func (j *journal) commit(call string, write func(*casefile.Tx)) error {
	j.mu.Lock()
	leads := j.next == nil
	if leads {
		j.next = &batch{done: make(chan struct{})}
	}
	b := j.next
	b.writes = append(b.writes, func(tx *casefile.Tx) {
		tx.Join(call)
		write(tx)
	})
	j.mu.Unlock()
	if leads {
		j.flush(b)
	}
	<-b.done
	if b.err != nil {
		return fmt.Errorf("the ledger cannot be written: %w", b.err)
	}
	return nil
}

func (j *journal) flush(b *batch) {
	j.committing.Lock()
	defer j.committing.Unlock()
	defer close(b.done)
	j.mu.Lock()
	j.next = nil
	j.mu.Unlock()
	_, b.err = j.c.CommitInPlace("", func(tx *casefile.Tx) error {
		for _, write := range b.writes {
			write(tx)
		}
		return nil
	})
}

func (j *journal) log(entryType, call string, data any) error {
	return j.commit(call, func(tx *casefile.Tx) { tx.Log(entryType, data) })
}
