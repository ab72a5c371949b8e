package filter

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

// habits are what people bring from other languages and from reports. Evidence can hold each as it is, so none is an error.
var habits = []struct {
	field  string // how the field's name ends
	form   *regexp.Regexp
	advice string
}{
	{"", regexp.MustCompile(`^\*.|.\*$`), "* is no wildcard, and ~ finds a part of a value"},
	{"", regexp.MustCompile(`^[A-Za-z]:\\\\`), "a backslash is not doubled"},
	{"", regexp.MustCompile(`^\d+(?: ?, ?\d+)+$`), "several values are written `in (a, b)`"},
	{"", likeNetwork, "a network is tested with `in`"},
	{"", regexp.MustCompile(`(?i)\[\.\]|^hxxp`), "it looks defanged"},
	{"user.name", regexp.MustCompile(`[\\@]`), "this field has the name alone, and user.domain the rest"},
	{"user.target.name", regexp.MustCompile(`[\\@]`), "this field has the name alone, and user.target.domain the rest"},
}

// Doubts has a sentence for each test that will probably not do what was meant, and so would read as "nothing found".
func (f *Filter) Doubts() (doubts []string) {
	for _, t := range f.Tests() {
		if doubt := t.doubt(); doubt != "" {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

func (t *Test) doubt() string {
	for _, text := range t.Texts {
		for _, habit := range habits {
			if strings.HasSuffix(t.Field.Key, habit.field) && habit.form.MatchString(text) {
				return fmt.Sprintf("%s was sought as it is written: %s", Quote(words.Clip(text, 80)), habit.advice)
			}
		}
	}
	return ""
}
