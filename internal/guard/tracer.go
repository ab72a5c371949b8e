package guard

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// Observed is what a command's programs tried, each distinct thing once, in order.
type Observed struct {
	Programs    []sandbox.Event `json:"programs,omitempty"`
	Files       []sandbox.Event `json:"files,omitempty"`
	Connections []sandbox.Event `json:"connections,omitempty"`
	// Omitted counts the events past the limit for their sort.
	Omitted int `json:"omitted,omitempty"`
}

// Each sort of event has its own allowance in the ledger, so that a flood of one cannot hide another.
const (
	maxEventBytes    = 2 << 20
	maxArgumentBytes = 256 << 10
	maxNamedReads    = 20
)

// Tracer follows one command's events, for the ledger and to tell where its output can have come from.
type Tracer struct {
	*view
	sources []*casefile.Source // from a Watch
	copies  *Copies            // may be nil
	mu      sync.Mutex
	pending Observed
	seen    map[string]bool
	spent   map[*[]sandbox.Event]int

	arguments     []string
	argumentBytes int
	created       map[string]bool // in work/, by opening to read and write
	sealed        map[[2]string]bool
	read          []string
	taint         string
}

func newTracer(v *view, copies *Copies) *Tracer {
	return &Tracer{
		view: v, copies: copies, seen: map[string]bool{}, spent: map[*[]sandbox.Event]int{},
		created: map[string]bool{}, sealed: map[[2]string]bool{},
	}
}

// Observe takes one event.
func (t *Tracer) Observe(e sandbox.Event) {
	// Programs look for each library in many places.
	if e.Missing && e.Action != sandbox.Write && (e.Action == sandbox.Exec || sandbox.IsSystem(e.Target)) {
		return
	}
	key := fmt.Sprintf("%s %q %q %v", e.Action, e.Target, e.Argv, e.Missing)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.seen[key] {
		return
	}
	t.weigh(e)
	list := &t.pending.Files
	switch e.Action {
	case sandbox.Exec:
		list = &t.pending.Programs
	case sandbox.Connect:
		list = &t.pending.Connections
	}
	if t.spent[list] += len(key); t.spent[list] > maxEventBytes {
		t.pending.Omitted++
		return
	}
	t.seen[key] = true
	*list = append(*list, e)
}

// weigh notes what an event means for the output's standing.
func (t *Tracer) weigh(e sandbox.Event) {
	for _, arg := range e.Argv {
		if t.argumentBytes += len(arg) + 1; t.argumentBytes <= maxArgumentBytes {
			t.arguments = append(t.arguments, arg)
		} else {
			t.spoil("its programs had too many arguments to keep")
		}
	}
	switch {
	case e.Action == sandbox.Unseen:
		t.spoil("some of what it opened could not be observed (%s)", e.Target)
	case e.Action == sandbox.Connect || e.Action == sandbox.Write:
	case fspath.Within(e.Target, t.work):
		// A database that the command itself creates holds nothing from before.
		if e.Action == sandbox.Update && e.Missing {
			t.created[e.Target] = true
		} else if !e.Missing && (e.Action != sandbox.Update || !t.created[e.Target]) {
			inner, _ := filepath.Rel(filepath.Dir(t.work), e.Target)
			t.spoil("the command read %s, and anything can be written there; pipe from the evidence instead", words.Clip(inner, 200))
		}
	case t.copies != nil && fspath.Within(e.Target, t.copies.Folder):
		for i := len(t.read); i < min(len(t.copies.Files), maxNamedReads); i++ {
			t.read = append(t.read, t.copies.Files[i].Root+"/"+t.copies.Files[i].Place())
		}
	case !e.Missing && e.Action != sandbox.Exec:
		t.weighRead(e)
	}
}

func (t *Tracer) weighRead(e sandbox.Event) {
	root, file := t.locate(e.Target)
	// A root's folder may hold more than the evidence that is shown.
	if root == nil || file == nil && !slices.ContainsFunc(t.evidence, func(shown string) bool {
		shown, _ = filepath.EvalSymlinks(shown)
		return fspath.Within(e.Target, shown)
	}) {
		return
	}
	info, err := os.Stat(e.Target)
	switch {
	case e.Action == sandbox.List:
	case file == nil:
		t.spoil("the command read %s, which lies among the evidence but was never sealed", e.Target)
	case err != nil || info.Mode().IsRegular() && info.Size() != file.Size:
		t.spoil("the command read %s, which has changed since it was sealed", e.Target)
	default:
		t.sealed[[2]string{root.Name, file.Path}] = true
	}
	if len(t.read) < maxNamedReads {
		inner, _ := filepath.Rel(root.base, e.Target)
		t.read = append(t.read, filepath.ToSlash(filepath.Join(root.Name, inner)))
	}
}

func (t *Tracer) spoil(format string, args ...any) {
	if t.taint == "" {
		t.taint = fmt.Sprintf(format, args...)
	}
}

// Take gives the events that have not been ledgered yet, or nil.
func (t *Tracer) Take() *Observed {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := t.pending
	t.pending = (Observed{})
	if len(taken.Programs)+len(taken.Files)+len(taken.Connections)+taken.Omitted == 0 {
		return nil
	}
	return &taken
}

func (t *Tracer) flush(c *casefile.Case, call string) error {
	if observed := t.Take(); observed != nil {
		return c.Log(TypeObserved, call, observed)
	}
	return nil
}

// provenance is for a command that has ended.
func (t *Tracer) provenance(ended sandbox.Result) casefile.Provenance {
	switch {
	case !ended.Layers.Observer:
		t.spoil("this kernel could not show which files the command read")
	case len(t.read) == 0:
		t.spoil("the command read no evidence, so it can only have echoed or made up what it printed")
	case ended.Fed:
		t.spoil("the command echoed text of its own into a pipe, a substitution or a file; run the tool without that")
	}
	slices.Sort(t.arguments)
	return casefile.Provenance{Arguments: slices.Compact(t.arguments), Echoed: ended.Echoed, Read: t.read, NotEvidence: t.taint}
}

// host is the one host that the sealed files which were read belong to, or "".
func (t *Tracer) host(c *casefile.Case) (host string, err error) {
	if t.copies != nil {
		return t.copies.host(), nil
	}
	if len(t.sealed) == 0 {
		return "", nil
	}
	snapshot, err := c.Snapshot()
	if err != nil {
		return "", err
	}
	sources, err := snapshot.Sources()
	return t.hostAmong(sources), err
}

func (t *Tracer) hostAmong(sources []*casefile.Source) (host string) {
	known := map[[2]string]bool{}
	for _, s := range sources {
		if item := [2]string{s.Root, s.Address[0]}; t.sealed[item] {
			known[item] = true
			for _, span := range append(s.Spans, casefile.Span{Host: s.Host}) {
				if host = cmp.Or(host, span.Host); !strings.EqualFold(host, span.Host) {
					return ""
				}
			}
		}
	}
	if len(known) < len(t.sealed) {
		return ""
	}
	return host
}
