package web

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/report"
)

// Live shows a case as it is at each request. Looking writes nothing to the ledger.
type Live struct {
	c       *casefile.Case
	version string
	places  []string

	// reading guards what follows. All of it is made again once the ledger has grown.
	reading  sync.Mutex
	contents *report.Contents
	reader   *reader
	page     []byte
	// The activity takes a pass over the records, so it is kept for as long as they and its period stay the same.
	activity    *Activity
	activityKey activityKey

	// searching is a lock of its own, so that a search never waits for a page to be made.
	searching sync.Mutex
	searcher  *searcher

	signing sync.Mutex
	keeper  examiner.Keeper
	granted string
	broker  *approval.Broker

	recalling  sync.Mutex
	recalled   []*approval.Outcome
	recalledAt string
}

type activityKey struct {
	sources int
	period  casefile.Span
}

// NewLive prepares to show a case. places are where to look for its evidence first.
func NewLive(c *casefile.Case, version string, places []string) *Live {
	return &Live{c: c, version: version, places: places}
}

// Routes gives the page and the calls that it makes.
func (l *Live) Routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if page, err := l.Page(r.Context()); err != nil {
			fail(w, err)
		} else {
			w.Header().Set("Content-Security-Policy", servedPolicy(true))
			writePage(w, page)
		}
	})
	for pattern, handle := range map[string]func(*http.Request) (any, error){
		"GET /api/record": l.record, "GET /api/context": l.recordContext,
		"GET /api/records": l.records, "GET /api/histogram": l.histogram, "GET /api/facet": l.facet,
		"GET /api/fields": l.fields, "GET /api/tests": fieldTests,
		"GET /api/examiner": examinerKey, "POST /api/examiner": makeExaminerKey, "POST /api/unlock": l.unlock, "POST /api/lock": l.lock,
		"POST /api/reviews": l.review, "GET /api/cover": l.cover,
		"GET /api/approvals": l.approvals, "POST /api/approvals": l.decide, "POST /api/broker": l.takeRequests,
	} {
		routes.HandleFunc(pattern, answer(handle))
	}
	return routes
}

// Close releases the evidence, and stops the approval broker if it started one.
func (l *Live) Close() error {
	l.reading.Lock()
	defer l.reading.Unlock()
	l.signing.Lock()
	defer l.signing.Unlock()
	if l.broker != nil {
		return errors.Join(l.forget(), l.broker.Close())
	}
	return l.forget()
}

func (l *Live) forget() (err error) {
	if l.reader != nil {
		err = l.reader.gate.Close()
	}
	l.reader, l.page = nil, nil
	return err
}

// refresh also starts afresh after a failed read, which a gate remembers, so that one changed file does not hide the others.
func (l *Live) refresh() error {
	head, err := l.c.Head()
	if err != nil || l.reader != nil && head.Head == l.contents.Head.Head && l.reader.gate.Evidence().Err() == nil {
		return err
	}
	if err := l.forget(); err != nil {
		return err
	}
	// Opening it again brings the evidence that a later triage has added to the manifest.
	now, err := casefile.Open(l.c.Folder)
	if err != nil {
		return err
	}
	defer now.Close()
	current := *l.c
	current.Manifest = now.Manifest
	l.contents, err = report.Gather(&current, l.version)
	if err == nil {
		l.reader, err = newReader(&current, l.places, byImportance(l.contents))
	}
	return err
}

// Page gives the page. It holds no exhibits: each is read from the evidence when it is opened.
func (l *Live) Page(ctx context.Context) ([]byte, error) {
	l.reading.Lock()
	defer l.reading.Unlock()
	if err := l.refresh(); err != nil || l.page != nil {
		return l.page, err
	}
	x, err := l.reader.explore(ctx, l.c, l.contents, 0)
	if err != nil {
		return nil, err
	}
	clear(x.Exhibits)
	clear(x.Ledger)
	coverage := l.reader.gate.Coverage()
	if key := (activityKey{len(coverage.Sources), periodOf(l.contents)}); key != l.activityKey {
		if l.activity, err = activityOf(ctx, l.reader.gate.Snapshot(), coverage, l.contents); err != nil {
			return nil, err
		}
		l.activityKey = key
	}
	v := newView(l.contents)
	v.Live, x.Activity = true, l.activity
	page, err := (&Report{l.contents, x}).render(v)
	if err == nil {
		l.page = withHead(page, l.contents.Head.Head)
	}
	return l.page, err
}

// withExhibit reads the record that a request names from the evidence.
func (l *Live) withExhibit(r *http.Request, use func(id string, e *Exhibit)) error {
	l.reading.Lock()
	defer l.reading.Unlock()
	if err := l.refresh(); err != nil {
		return err
	}
	id := r.FormValue("id")
	e, err := l.reader.exhibit(r.Context(), id, true)
	if errors.Is(err, artifact.ErrNoRecord) {
		return refusal{err}
	} else if err == nil {
		use(id, e)
	}
	return err
}

func (l *Live) record(r *http.Request) (any, error) {
	x := newExplorer()
	return x, l.withExhibit(r, func(id string, e *Exhibit) { l.reader.file(x, id, e) })
}
