package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query/filter"
	"github.com/daubert-dfir/daubert/internal/query/search"
	"github.com/daubert-dfir/daubert/internal/verify"
)

type searchInput struct {
	Filter
	Scope
	Show        []string `json:"show,omitempty" jsonschema:"Further fields to show"`
	NewestFirst bool     `json:"newest_first,omitempty"`
	WholeWord   bool     `json:"whole_word,omitempty"`
	Fold        bool     `json:"fold,omitempty" jsonschema:"List an hour's repeats once"`
	Paging
}

var _ = register(Tool{
	Name: "search",
	Description: "Find records in all artifacts, earliest first, each with the id to cite. " +
		"where tests a record's own fields, and those of its events, which all sources share: event.action, event.outcome, user.name, " +
		"logon.id, logon.type, source.ip, destination.ip, process.executable, process.command_line, process.parent.executable, file.path, " +
		"script.text. It has = != ~ (holds) !~ < > in (a, b), and, or, not and parentheses, in any letter case: " +
		"event.action=logon and (LogonType=10 or source.ip not in 10.0.0.0/8)",
}, searchRecords)

func searchRecords(ctx context.Context, c *Call, in searchInput) (*Page[Row], error) {
	s, err := c.selection(in.Scope, in.Filter)
	if err != nil {
		return nil, err
	}
	s.shown = append(fieldNames(in.Show), s.shown...)
	s.newestFirst, s.fold, s.wordsFirst = in.NewestFirst, in.Fold, s.Text != ""
	if in.WholeWord && s.wordsFirst {
		s.tests = append(s.tests, s.holdsWord)
	}
	page, err := c.rows(ctx, s, in.Paging)
	if err != nil || page.Total > 0 || s.Text == "" {
		return page, err
	}
	note, err := c.reread(ctx, s)
	if err != nil || note == "" {
		return page, err
	}
	s.wordsFirst = false
	return c.rows(ctx, s, in.Paging, words.Capital(note))
}

// reread changes a selection whose text no record holds into what may have been meant, and says how.
func (c *Call) reread(ctx context.Context, s *selection) (note string, err error) {
	x, err := c.index()
	if err != nil {
		return "", err
	}
	if s.Selection, note, err = x.Meant(ctx, s.Selection); note != "" || err != nil {
		return note, err
	}
	// Models write keywords as they would for a search engine, and escape backslashes twice.
	parts := strings.FieldsFunc(strings.ReplaceAll(s.Text, `\\`, `\`), func(r rune) bool { return strings.ContainsRune(` *"`, r) })
	if len(parts) == 0 || parts[0] == s.Text {
		return "", nil
	}
	s.Text = slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
	for _, word := range parts {
		s.narrow(filter.Holding(filter.Any, word))
	}
	return "no record holds that exact text, so the search was for all of its words in any order", nil
}

func (s *selection) holdsWord(r *record.Record) bool {
	holds := func(text string) bool { return verify.HoldsToken(strings.ToLower(text), s.Text) }
	return slices.ContainsFunc(filter.Values(r, filter.Any), holds)
}

// putWordsFirst keeps "Updater" from being buried under "AppUpdaterTask", and 10.0.0.1 under 10.0.0.15.
// It needs all the matches, so that every page has the same order.
func (s *selection) putWordsFirst(m *matches) (note string) {
	var whole, parts []search.Row
	for _, row := range m.rows {
		if s.holdsWord(row.Record) {
			whole = append(whole, row)
		} else {
			parts = append(parts, row)
		}
	}
	switch {
	case len(parts) == 0:
		return ""
	case m.isMinimum || m.total > countAhead:
		return "Some hold the text only inside a longer word; whole_word leaves those out"
	case len(whole) == 0:
		return ""
	}
	m.rows = append(whole, parts...)
	return fmt.Sprintf("The first %d hold the text as a whole word, and the rest only inside a longer one", len(whole))
}

// fieldNames also parts names at commas. A name may hold spaces.
func fieldNames(names []string) []string {
	return strings.FieldsFunc(strings.Join(names, ","), func(r rune) bool { return r == ',' })
}
