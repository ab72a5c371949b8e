package guard

import (
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// Watch makes tracers for the calls to a process that outlives them. It knows the case as it was at its making.
type Watch struct {
	view    *view
	sources []*casefile.Source
}

// NewWatch makes a Watch.
func NewWatch(c *casefile.Case) (*Watch, error) {
	v, err := viewOf(c)
	if err != nil {
		return nil, err
	}
	snapshot, err := c.Snapshot()
	if err != nil {
		return nil, err
	}
	sources, err := snapshot.Sources()
	return &Watch{v, sources}, err
}

// Confine is the package's Confine, with the view that the tracers have.
func (w *Watch) Confine(spec sandbox.Spec) sandbox.Spec { return w.view.grant(spec) }

// Tracer makes the Tracer for one call.
func (w *Watch) Tracer() *Tracer {
	t := newTracer(w.view, nil)
	t.sources = w.sources
	return t
}

// Tainted reports whether the call has read something that spoils its result, such as a file in work/.
func (t *Tracer) Tainted() bool { return t.taint != "" }

// Provenance tells, once the last event is in, where the result can have come from, and its host if it has one.
func (t *Tracer) Provenance(layers sandbox.Layers) (from casefile.Provenance, host string) {
	return t.provenance(sandbox.Result{Layers: layers}), t.hostAmong(t.sources)
}
