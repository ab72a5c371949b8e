package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/verify"
)

type searchInput struct {
	Filter
	Scope
	Show        []string `json:"show,omitempty" jsonschema:"Further fields to show"`
	NewestFirst bool     `json:"newest_first,omitempty"`
	WholeWord   bool     `json:"whole_word,omitempty" jsonschema:"Leave out records with text only inside a longer word"`
	Paging
}

var _ = register(Tool{
	Name: "search",
	Description: "Find records in all artifacts by text or field, earliest first. Each row has the id to cite and its most telling fields; " +
		"get_record gives the whole record.",
}, search)

func search(ctx context.Context, c *Call, in searchInput) (*Page[Row], error) {
	s, err := c.selection(in.Scope, in.Filter)
	if err != nil {
		return nil, err
	}
	s.shown = append(fieldNames(in.Show), s.shown...)
	s.newestFirst = in.NewestFirst
	s.wordsFirst = s.sought != ""
	if in.WholeWord && s.wordsFirst {
		s.tests = append(s.tests, s.holdsWord)
	}
	page, err := c.rows(ctx, s, in.Paging)
	// Models write keywords as they would for a search engine, and escape backslashes twice.
	words := strings.FieldsFunc(strings.ReplaceAll(s.sought, `\\`, `\`), func(r rune) bool { return strings.ContainsRune(` *"`, r) })
	if err != nil || page.Total > 0 || len(words) == 0 || words[0] == s.sought {
		return page, err
	}
	s.sought = slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
	s.AnyOf, s.wordsFirst = []string{s.sought}, false
	for _, word := range words {
		s.tests = append(s.tests, func(r *record.Record) bool {
			return slices.ContainsFunc(r.Fields, func(f record.Field) bool { return slices.ContainsFunc(itemsOf(f), holding(word)) })
		})
	}
	return c.rows(ctx, s, in.Paging, "No record holds that exact text, so the search was for all of its words in any order")
}

func (s *selection) holdsWord(r *record.Record) bool {
	return slices.ContainsFunc(r.Fields, func(f record.Field) bool {
		return slices.ContainsFunc(itemsOf(f), func(text string) bool { return verify.HoldsToken(strings.ToLower(text), s.sought) })
	})
}

// putWordsFirst keeps "Updater" from being buried under "AppUpdaterTask", and 10.0.0.1 under 10.0.0.15.
// It needs all the matches, so that every page has the same order.
func (m *matches) putWordsFirst() (note string) {
	var words, parts []*record.Record
	for _, r := range m.records[:min(len(m.records), countAhead)] {
		if m.holdsWord(r) {
			words = append(words, r)
		} else {
			parts = append(parts, r)
		}
	}
	switch {
	case len(parts) == 0:
		return ""
	case m.isMinimum || m.total > countAhead:
		return "Some hold the text only inside a longer word; whole_word leaves those out"
	case len(words) == 0:
		return ""
	}
	m.records = append(words, parts...)
	return fmt.Sprintf("The first %d hold the text as a whole word, and the rest only inside a longer one", len(words))
}

// fieldNames also parts names at commas. A name may hold spaces.
func fieldNames(names []string) []string {
	return strings.FieldsFunc(strings.Join(names, ","), func(r rune) bool { return r == ',' })
}
