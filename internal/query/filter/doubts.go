package filter

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// habits are what people bring from other languages and from reports. Evidence can hold each as it is, so none is an error.
var habits = []struct {
	field  string // how the field's name ends
	form   *regexp.Regexp
	advice string
}{
	{"", regexp.MustCompile(`^\*.|.\*$`), "* is no wildcard, and ~ finds a part of a value"},
	{"", regexp.MustCompile(`^[A-Za-z]:\\\\`), "a backslash is not doubled"},
	{"", regexp.MustCompile(`^\d+(?: ?, ?\d+)+$|^[\w.$-]+(?:\|[\w.$-]+)+$|^[(\[][^()\[\]]+[,|][^()\[\]]+[)\]]$`),
		"several values are written `in (a, b)`, or as tests joined by `or`"},
	{"", likeNetwork, "a network is tested with `in`"},
	{"", regexp.MustCompile(`(?i)\[\.\]|^hxxp`), "it looks defanged"},
	{"user.name", regexp.MustCompile(`[\\@]`), "this field has the name alone, and user.domain the rest"},
	{"user.target.name", regexp.MustCompile(`[\\@]`), "this field has the name alone, and user.target.domain the rest"},
}

// vocabularies holds the values of the fields that have only Daubert's own words.
var vocabularies = func() map[string][]string {
	byField := event.Vocabularies()
	byField[Kind] = artifact.KindsWhere(func(*artifact.Kind) bool { return true })
	return byField
}()

// Finds reports whether the test passes a value for the sake of this one of its texts.
func (t *Test) Finds(text, value string) bool {
	value = strings.ToLower(value)
	return strings.Contains(value, Normal(text)) && t.passes([]byte(value))
}

// Doubts has a sentence for each test that will probably not do what was meant, and so would read as "nothing found".
func (f *Filter) Doubts() (doubts []string) {
	for _, t := range f.Tests() {
		for _, text := range t.Texts {
			if doubt := t.Doubt(text); doubt != "" {
				doubts = append(doubts, doubt)
				break
			}
		}
	}
	return doubts
}

// Doubt says why one of the test's texts is probably not what was meant, or is empty.
func (t *Test) Doubt(text string) string {
	known := vocabularies[t.Field.Key]
	if t.Field.Derived && known != nil && !slices.ContainsFunc(known, func(word string) bool { return t.Finds(text, word) }) {
		return fmt.Sprintf("%s is never %s; it is one of %s", t.Field.Key, Quote(words.Clip(text, 80)), strings.Join(known, ", "))
	}
	for _, habit := range habits {
		if strings.HasSuffix(t.Field.Key, habit.field) && habit.form.MatchString(text) {
			return fmt.Sprintf("%s was sought as it is written: %s", Quote(words.Clip(text, 80)), habit.advice)
		}
	}
	return ""
}

// IsOfHost reports whether the test is of the host that a record is from.
func (t *Test) IsOfHost() bool { return t.Field.Key == Host && t.Field.Derived }

// UnknownHosts has a sentence for each host that the filter seeks by a name which no record bears.
func (f *Filter) UnknownHosts(coverage *casefile.Coverage) (notes []string) {
	for _, t := range slice.Filter(f.Tests(), (*Test).IsOfHost) {
		for _, name := range t.Texts {
			if slices.ContainsFunc(coverage.Hosts, func(h *casefile.Host) bool { return t.Finds(name, h.Name) }) {
				continue
			}
			if host, err := coverage.Host(words.Clip(name, 80)); err != nil {
				notes = append(notes, err.Error())
			} else {
				notes = append(notes, fmt.Sprintf("the records of %q have the host %q; seek that name", name, host.Name))
			}
		}
	}
	return notes
}
