package incident

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// revision goes up whenever the same findings would give another trace. A stored trace is checked by making it again, so the
// tracer can still work as each revision did. Before revision 1:
//   - the connection that an SSH logon shows was an act of its own, and could take the place of its session;
//   - a host's log was loaded anew for each visit, and its hostile processes were then not known as such to takeAddress;
//   - no step noted a deletion;
//   - a finding pointed at records though the gate had misread its absence.
const revision = 1

// unstored holds, by open case, the making of a trace for one that has none of this release.
var unstored sync.Map

// TraceOf gives a case's trace. A case of the first release has none, and reading must not change a signed case, so it is traced in
// memory, once. Without its evidence the trace is empty.
func TraceOf(c *casefile.Case, store casefile.Snapshot) (*Trace, error) {
	trace, err := Stored(store)
	if err != nil || trace.IsCurrent() {
		return trace, err
	}
	hadContext := trace.AsOf > 0
	trace = &Trace{}
	once, _ := unstored.LoadOrStore(c, sync.OnceValue(func() []byte { return traceAsJSON(c, store) }))
	if made := once.(func() []byte)(); made != nil {
		err = json.Unmarshal(made, trace) // each reader gets its own, as from the store
	}
	if !hadContext {
		trace.Context = nil // the first release's findings hold their own
	}
	return trace, err
}

// traceAsJSON is nil if the evidence cannot be read. verify says why.
func traceAsJSON(c *casefile.Case, store casefile.Snapshot) []byte {
	gate, err := verify.NewGateAt(c, store, nil)
	if err != nil {
		return nil
	}
	defer gate.Close()
	t, err := traceAll(context.Background(), gate, c.ID, revision)
	if err != nil {
		return nil
	}
	made, _ := json.Marshal(t.trace()) // it is plain data
	return made
}
