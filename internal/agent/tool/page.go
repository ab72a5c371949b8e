package tool

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"

	"github.com/daubert-dfir/daubert/internal/artifact"
)

// Paging is the arguments that choose a page.
type Paging struct {
	Limit  int `json:"limit,omitempty"`
	Offset int `json:"offset,omitempty"`
}

const (
	defaultLimit = 25
	maxOffset    = 100_000
)

// Page is a result that lists things.
type Page[T any] struct {
	Total int `json:"total"`
	// TotalIsMinimum is set when counting stopped early.
	TotalIsMinimum bool     `json:"total_is_minimum,omitempty"`
	NextOffset     int      `json:"next_offset,omitempty" jsonschema:"Present if there is more: call again with this as offset"`
	Notes          []string `json:"notes,omitempty" voice:"own"`
	// Caveats has an entry for each kind of record on the page.
	Caveats map[string]string `json:"caveats,omitempty" voice:"own" jsonschema:"What each kind of record does not prove"`
	// Cut says how to get the rest, if a value on the page is cut.
	Cut  string `json:"cut,omitempty" voice:"own"`
	Data []T    `json:"data"`
}

const (
	restIsInRecord = "get_record or get_finding gives a cut value whole"
	restIsInReport = "A cut value is whole in the examiner's report"
)

var cutValue = regexp.MustCompile(`…\[\+\d|\d chars\]…`)

// ofKind is an item that stands for a record, and so brings its kind's caveat to the page.
type ofKind interface{ kind() string }

func (p *Page[T]) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// fill lists n items from the offset on, until the limit or the budget. whole is the result that
// holds the page, with all else already in it. The first item always goes, so item must keep each small.
func (p *Page[T]) fill(c *Call, whole any, paging Paging, n int, item func(i int) T) {
	p.Total, p.Data, p.NextOffset = max(p.Total, n), []T{}, 0
	if paging.Offset >= n && n > 0 {
		p.note("offset %d is past the last item", paging.Offset)
	}
	left := c.room() - size(whole) - len(`"next_offset":1000000,"caveats":{},`)
	for i := paging.Offset; i < n && len(p.Data) < cmp.Or(paging.Limit, defaultLimit); i++ {
		next, caveats := item(i), map[string]string{}
		text, cut := marshal(next), p.Cut
		left -= len(text) + 1
		if cut == "" && cutValue.Match(text) {
			cut = restIsInRecord
			if len(idsIn(next)) == 0 {
				cut = restIsInReport
			}
			left -= len(`"cut":"",` + cut)
		}
		if r, isRecord := any(next).(ofKind); isRecord && p.Caveats[r.kind()] == "" {
			if kind := artifact.KindNamed(r.kind()); kind != nil && kind.Caveat != "" {
				caveats[kind.Name] = kind.Caveat
				left -= size(caveats)
			}
		}
		if left < 0 && len(p.Data) > 0 {
			break
		}
		maps.Copy(caveats, p.Caveats)
		p.Data = append(p.Data, next)
		p.Caveats = caveats
		p.Cut = cut
	}
	if end := paging.Offset + len(p.Data); len(p.Data) > 0 && end < p.Total {
		p.NextOffset = end
	}
}

// pageOf is fill for a result that is only a page of items.
func pageOf[T any](c *Call, paging Paging, items []T, notes ...string) *Page[T] {
	p := &Page[T]{Notes: notes}
	p.fill(c, p, paging, len(items), func(i int) T { return items[i] })
	return p
}
