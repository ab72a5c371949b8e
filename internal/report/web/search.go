package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

const (
	maxHits       = 2000
	maxSearchText = 4096
)

type searchPage struct {
	Hits []hit `json:"hits"`
	More bool  `json:"more"`
	// Gaps counts the files that could not be read in full, where a record may have been missed.
	Gaps int `json:"gaps"`
}

type hit struct {
	ID   string `json:"id"`
	Time string `json:"time"`
	Host string `json:"host"`
	Gist string `json:"gist"`
	// Match is the text that was sought, between what stands before and after it.
	Match []string `json:"match,omitempty"`
}

// searchable has a lock of its own, so that a search never waits for a page to be made.
func (l *Live) searchable() (casefile.Snapshot, *casefile.Coverage, error) {
	l.searching.Lock()
	defer l.searching.Unlock()
	snapshot, err := l.c.Snapshot()
	if err == nil && (l.coverage == nil || snapshot.Entries() != l.searched.Entries()) {
		l.searched = snapshot
		l.coverage, err = snapshot.Coverage()
	}
	return l.searched, l.coverage, err
}

func queryOf(form url.Values, coverage *casefile.Coverage) (q casefile.Query, limit int, err error) {
	limit, err = strconv.Atoi(cmp.Or(form.Get("limit"), "100"))
	if err != nil || limit < 1 || limit > maxHits {
		return q, 0, fmt.Errorf("the limit must be a number from 1 to %d", maxHits)
	}
	if text := strings.ToValidUTF8(strings.TrimSpace(form.Get("q")), "\uFFFD"); len(text) > maxSearchText {
		return q, 0, fmt.Errorf("the text must be at most %d bytes long", maxSearchText)
	} else if text != "" {
		q.AnyOf = []string{text}
	}
	if kind := strings.ToLower(form.Get("kind")); kind != "" {
		q.Kinds = []string{kind}
		if artifact.KindNamed(kind) == nil {
			return q, 0, fmt.Errorf("there is no kind of record named %q", kind)
		}
	}
	if name := form.Get("host"); name != "" {
		host, err := coverage.Host(name)
		if err != nil {
			return q, 0, err
		}
		q.Host = host.Name
	}
	q.From, q.To, err = record.ParsePeriod(strings.TrimSpace(form.Get("from")), strings.TrimSpace(form.Get("to")))
	return q, limit, err
}

func (l *Live) search(r *http.Request) (any, error) {
	snapshot, coverage, err := l.searchable()
	if err != nil {
		return nil, err
	}
	q, limit, err := queryOf(r.URL.Query(), coverage)
	if err != nil {
		return nil, refusal{err}
	}
	sources, err := snapshot.WithOutputs(coverage.Sources)
	if err != nil {
		return nil, err
	}
	found, more, err := snapshot.Search(r.Context(), sources, q, limit)
	page := searchPage{Hits: []hit{}, More: more, Gaps: len(coverage.Problems) + len(coverage.Lost())}
	sought := regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.Join(q.AnyOf, "")))
	for _, r := range found {
		page.Hits = append(page.Hits, hit{r.ID(), record.FormatTime(r.Time), r.Host, artifact.Gist(r), matchIn(r, sought)})
	}
	return page, err
}

func matchIn(r *record.Record, sought *regexp.Regexp) []string {
	const context = 70
	for _, field := range r.Fields {
		text := field.Text + strings.Join(field.Items, "; ")
		if at := sought.FindStringIndex(text); at != nil && at[1] > at[0] {
			before := text[:at[0]]
			if len(before) > context {
				before = "…" + strings.ToValidUTF8(before[len(before)-context:], "")
			}
			return []string{field.Name + ": " + before, text[at[0]:at[1]], words.Clip(text[at[1]:], context)}
		}
	}
	return nil
}
