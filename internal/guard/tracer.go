package guard

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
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

// witness follows one command's events, for the ledger and to tell where its output can have come from.
type witness struct {
	*view
	copies  *Copies // may be nil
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

func newWitness(v *view, copies *Copies) *witness {
	return &witness{view: v, copies: copies, seen: map[string]bool{}, spent: map[*[]sandbox.Event]int{}, created: map[string]bool{}, sealed: map[[2]string]bool{}}
}

func (w *witness) observe(e sandbox.Event) {
	// Programs look for each library in many places.
	if e.Missing && e.Action != sandbox.Write && (e.Action == sandbox.Exec || sandbox.IsSystem(e.Target)) {
		return
	}
	key := fmt.Sprintf("%s %q %q %v", e.Action, e.Target, e.Argv, e.Missing)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seen[key] {
		return
	}
	w.weigh(e)
	list := &w.pending.Files
	switch e.Action {
	case sandbox.Exec:
		list = &w.pending.Programs
	case sandbox.Connect:
		list = &w.pending.Connections
	}
	if w.spent[list] += len(key); w.spent[list] > maxEventBytes {
		w.pending.Omitted++
		return
	}
	w.seen[key], *list = true, append(*list, e)
}

// weigh notes what an event means for the output's standing.
func (w *witness) weigh(e sandbox.Event) {
	for _, arg := range e.Argv {
		if w.argumentBytes += len(arg) + 1; w.argumentBytes <= maxArgumentBytes {
			w.arguments = append(w.arguments, arg)
		} else {
			w.spoil("its programs had too many arguments to keep")
		}
	}
	switch {
	case e.Action == sandbox.Unseen:
		w.spoil("some of what it opened could not be observed (%s)", e.Target)
	case e.Action == sandbox.Connect || e.Action == sandbox.Write:
	case source.Within(e.Target, w.work):
		// A database that the command itself creates holds nothing from before.
		if e.Action == sandbox.Update && e.Missing {
			w.created[e.Target] = true
		} else if inner, _ := filepath.Rel(filepath.Dir(w.work), e.Target); !e.Missing && (e.Action != sandbox.Update || !w.created[e.Target]) {
			w.spoil("the command read %s, and anything can be written there; pipe from the evidence instead", words.Clip(inner, 200))
		}
	case w.copies != nil && source.Within(e.Target, w.copies.Folder):
		for i := len(w.read); i < min(len(w.copies.Files), maxNamedReads); i++ {
			w.read = append(w.read, w.copies.Files[i].Root+"/"+w.copies.Files[i].Place())
		}
	case !e.Missing && e.Action != sandbox.Exec:
		w.weighRead(e)
	}
}

func (w *witness) weighRead(e sandbox.Event) {
	root, file := w.locate(e.Target)
	// A root's folder may hold more than the evidence that is shown.
	if root == nil || file == nil && !slices.ContainsFunc(w.evidence, func(shown string) bool {
		shown, _ = filepath.EvalSymlinks(shown)
		return source.Within(e.Target, shown)
	}) {
		return
	}
	info, err := os.Stat(e.Target)
	switch {
	case e.Action == sandbox.List:
	case file == nil:
		w.spoil("the command read %s, which lies among the evidence but was never sealed", e.Target)
	case err != nil || info.Mode().IsRegular() && info.Size() != file.Size:
		w.spoil("the command read %s, which has changed since it was sealed", e.Target)
	default:
		w.sealed[[2]string{root.Name, file.Path}] = true
	}
	if inner, _ := filepath.Rel(root.base, e.Target); len(w.read) < maxNamedReads {
		w.read = append(w.read, filepath.ToSlash(filepath.Join(root.Name, inner)))
	}
}

func (w *witness) spoil(format string, args ...any) {
	if w.taint == "" {
		w.taint = fmt.Sprintf(format, args...)
	}
}

// take gives the events that have not been ledgered yet, or nil.
func (w *witness) take() *Observed {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := w.pending
	if w.pending = (Observed{}); len(taken.Programs)+len(taken.Files)+len(taken.Connections)+taken.Omitted == 0 {
		return nil
	}
	return &taken
}

func (w *witness) flush(c *casefile.Case, call string) error {
	if observed := w.take(); observed != nil {
		return c.Log(TypeObserved, call, observed)
	}
	return nil
}

// provenance is for a command that has ended.
func (w *witness) provenance(ended sandbox.Result) casefile.Provenance {
	switch {
	case !ended.Layers.Observer:
		w.spoil("this kernel could not show which files the command read")
	case len(w.read) == 0:
		w.spoil("the command read no evidence, so it can only have echoed or made up what it printed")
	case ended.Fed:
		w.spoil("the command echoed text of its own into a pipe, a substitution or a file; run the tool without that")
	}
	slices.Sort(w.arguments)
	return casefile.Provenance{Arguments: slices.Compact(w.arguments), Echoed: ended.Echoed, Read: w.read, NotEvidence: w.taint}
}

// host is the one host that the sealed files which were read belong to, or "".
func (w *witness) host(c *casefile.Case) (host string, err error) {
	if w.copies != nil {
		return w.copies.host(), nil
	}
	if len(w.sealed) == 0 {
		return "", nil
	}
	snapshot, err := c.Snapshot()
	if err != nil {
		return "", err
	}
	sources, err := snapshot.Sources()
	return w.hostAmong(sources), err
}

func (w *witness) hostAmong(sources []*casefile.Source) (host string) {
	known := map[[2]string]bool{}
	for _, s := range sources {
		if item := [2]string{s.Root, s.Address[0]}; w.sealed[item] {
			known[item] = true
			for _, span := range append(s.Spans, casefile.Span{Host: s.Host}) {
				if host = cmp.Or(host, span.Host); !strings.EqualFold(host, span.Host) {
					return ""
				}
			}
		}
	}
	if len(known) < len(w.sealed) {
		return ""
	}
	return host
}
