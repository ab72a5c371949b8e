package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/filter"
	"github.com/daubert-dfir/daubert/internal/query/search"
)

// searcher serves the case's records for as long as no more are added.
type searcher struct {
	index    *search.Index
	snapshot casefile.Snapshot
	coverage *casefile.Coverage
	growth   int64

	// recent holds the last few searches, since scrolling, the histogram and each count ask for one again.
	mutex  sync.Mutex
	recent []*found

	// history is that of the host whose record was opened last.
	resolving sync.Mutex
	history   *query.History
	historyOf string
}

// found is one search's answer.
type found struct {
	key   string
	rows  *search.Result
	notes []string
	zone  *time.Location
	// unfolded is rows, unless those are folded.
	unfolded *search.Result
	search.Selection
}

const (
	recentSearches = 6
	maxSearchText  = 4096
)

func (l *Live) currentSearcher() (*searcher, error) {
	l.searching.Lock()
	defer l.searching.Unlock()
	snapshot, err := l.c.Snapshot()
	if err != nil {
		return nil, err
	}
	growth, err := snapshot.Growth()
	if err != nil || l.searcher != nil && l.searcher.growth == growth {
		return l.searcher, err
	}
	s := &searcher{snapshot: snapshot, growth: growth}
	if s.coverage, err = snapshot.Coverage(); err != nil {
		return nil, err
	}
	if s.index, err = search.Open(l.c, snapshot); err != nil {
		return nil, err
	}
	l.searcher = s
	return s, nil
}

// search answers the search that a request's parameters describe.
func (l *Live) search(r *http.Request) (*found, error) {
	s, err := l.currentSearcher()
	if err != nil {
		return nil, err
	}
	form := r.URL.Query()
	return s.find(r.Context(), form, form.Get("fold") != "")
}

func (s *searcher) find(ctx context.Context, form url.Values, fold bool) (*found, error) {
	key := fmt.Sprintf("%t %q", fold, [][]string{form["q"], form["where"], form["and"], form["from"], form["to"], form["tz"], form["once"]})
	if known := s.recall(key); known != nil {
		return known, nil
	}
	var f found
	if fold {
		whole, err := s.find(ctx, form, false)
		if err != nil {
			return nil, err
		}
		f = *whole
		if f.rows, err = whole.rows.Fold(ctx); err != nil {
			return nil, err
		}
	} else if err := s.run(ctx, form, &f); err != nil {
		return nil, err
	}
	f.key = key
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.recent = slices.Insert(s.recent[:min(len(s.recent), recentSearches-1)], 0, &f)
	return &f, nil
}

func (s *searcher) recall(key string) *found {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slice.Find(s.recent, func(f *found) bool { return f.key == key })
}

func (s *searcher) run(ctx context.Context, form url.Values, f *found) (err error) {
	if f.zone, err = time.LoadLocation(form.Get("tz")); err != nil {
		return refusal{err}
	}
	if f.Selection, err = selectionOf(form, f.zone); err != nil {
		return refusal{err}
	}
	if f.rows, err = s.index.Select(ctx, f.Selection); err != nil {
		return err
	}
	if f.rows.Total == 0 && f.Text != "" {
		if err := s.runMeant(ctx, f); err != nil {
			return err
		}
	}
	unknown, err := s.index.Unknown(ctx, f.Selection)
	f.unfolded, f.notes = f.rows, append(f.notes, unknown...)
	if gaps := len(s.coverage.Problems) + len(s.coverage.Lost()); gaps > 0 {
		f.notes = append(f.notes, words.Count(gaps, "file")+" could not be read in full")
	}
	return err
}

// runMeant reads a text that no record holds as a filter or a defanged address, if it is one.
func (s *searcher) runMeant(ctx context.Context, f *found) error {
	meant, note, err := s.index.Meant(ctx, f.Selection)
	if err != nil || note == "" {
		return err
	}
	f.Selection, f.notes = meant, []string{note}
	f.rows, err = s.index.Select(ctx, meant)
	return err
}

// selectionOf joins the filter that was typed with those that clicks have added.
func selectionOf(form url.Values, zone *time.Location) (s search.Selection, err error) {
	s.Text, s.EveryTime = strings.ToValidUTF8(strings.TrimSpace(form.Get("q")), "\uFFFD"), form.Get("once") == ""
	if len(s.Text) > maxSearchText {
		return s, fmt.Errorf("the text must be at most %d bytes long", maxSearchText)
	}
	var filters []*filter.Filter
	for _, text := range slices.Concat(form["where"], form["and"]) {
		parsed, err := filter.ParseIn(text, zone)
		if wrong, is := errors.AsType[*filter.Error](err); is {
			line, mark := wrong.Pointer()
			return s, fmt.Errorf("%w\n%s\n%s", err, line, mark)
		}
		filters = append(filters, parsed)
	}
	s.Where = filter.All(filters...)
	s.From, s.To, err = record.ParsePeriodIn(form.Get("from"), form.Get("to"), zone)
	return s, err
}

func numberIn(r *http.Request, name string, most int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(r.FormValue(name), "0"))
	if err != nil || n < 0 || n > most {
		return 0, refusal{fmt.Errorf("%s must be a number from 0 to %d", name, most)}
	}
	return n, nil
}
