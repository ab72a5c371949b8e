package lists

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
)

// A suffix makes, of a record's field, one that says which lists it is in.
type suffix struct {
	modifier string // Sigma's, with which the field is compared to a list's items
	lookUp   func(name string) []string
	// mark is in each value that is an item of the rule's own, and in no list's name.
	mark string
	// lead is put before each item.
	lead string
}

var suffixes = map[string]suffix{
	"under":     {modifier: "contains", lookUp: in(folders), mark: `\`},
	"program":   {modifier: "endswith", lookUp: in(programs), mark: ".", lead: `\`},
	"extension": {modifier: "endswith", lookUp: in(extensions), mark: "."},
	"network":   {modifier: "cidr", lookUp: in(networks), mark: "/"},
	"mentions":  {modifier: "contains", lookUp: in(mentions)},
	"domain":    {modifier: "endswith", lookUp: in(map[string][]string{"throwaway_site": throwawaySites})},
	"names":     {modifier: "contains", lookUp: translations},
	"account":   {lookUp: spellings},
}

func in(lists map[string][]string) func(string) []string {
	return func(name string) []string { return lists[name] }
}

// translations takes a well-known account's SID or one of its names.
func translations(name string) []string {
	if sid := account.WellKnownSID(name); sid != "" {
		return account.Names(sid)
	}
	return account.Names(name)
}

// spellings gives Sigma's patterns for an account with and without its domain.
func spellings(name string) (patterns []string) {
	for _, user := range translations(name) {
		patterns = append(patterns, user, `*\`+user, user+"@*")
	}
	return patterns
}

// Expand gives, in plain Sigma, the key and values that a test of such a field stands for. The rule then costs what it would with the list
// written out. A field with no such suffix, or none of whose values names a list, is the record's own: it gives no items.
func Expand(field string, values []string) (key string, items []string, err error) {
	cut := strings.LastIndexByte(field, '_')
	s, known := suffixes[strings.ToLower(field[cut+1:])]
	if cut < 1 || !known || !slices.ContainsFunc(values, func(name string) bool { return s.lookUp(name) != nil }) {
		return "", nil, nil
	}
	for _, value := range values {
		list := s.lookUp(value)
		if s.mark != "" && strings.Contains(value, s.mark) {
			list = []string{value}
		}
		if list == nil {
			return "", nil, fmt.Errorf("there is no list called %q", value)
		}
		for _, item := range list {
			items = append(items, s.lead+item)
		}
	}
	return strings.TrimSuffix(field[:cut]+"|"+s.modifier, "|"), items, nil
}

var placeholder = regexp.MustCompile(`%[\w *-]+%`)

// Fill puts, in a regular expression, the items of a list or the names of an account in the place of %staging% or %Domain Admins%.
func Fill(expression string) string {
	return placeholder.ReplaceAllStringFunc(expression, func(written string) string {
		name := strings.Trim(written, "%")
		items := slices.Concat(folders[name], mentions[name])
		if items == nil {
			items = slices.Clone(translations(name))
		}
		if items == nil {
			return written
		}
		for i, item := range items {
			items[i] = regexp.QuoteMeta(item)
		}
		return "(?:" + strings.Join(items, "|") + ")"
	})
}
