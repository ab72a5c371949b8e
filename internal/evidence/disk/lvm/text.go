package lvm

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

const maxDepth = 16

var (
	errMalformed = disk.Damaged("the LVM metadata is malformed")
	token        = regexp.MustCompile(`#.*|"(?:[^"\\]|\\.)*"|[\w+.-]+|[{}\[\]=]`)
)

// section is one pair of braces in the metadata. A single value is a list of one.
type section struct {
	values   map[string][]string
	sections map[string]*section
}

func newSection() *section { return &section{map[string][]string{}, map[string]*section{}} }

func (s *section) child(name string) *section {
	if child := s.sections[name]; child != nil {
		return child
	}
	return &section{}
}

func (s *section) text(key string) string { return strings.Join(s.values[key], " ") }

func (s *section) number(key string) int64 { return parseNumber(s.text(key)) }

// parseNumber gives -1 for what is no number.
func parseNumber(text string) int64 {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return -1
	}
	return number
}

func parse(text string) (*section, error) {
	open := []*section{newSection()}
	var name string
	var inValue, inList bool
	for _, word := range token.FindAllString(text, -1) {
		current := open[len(open)-1]
		switch {
		case word[0] == '#':
		case word == "=":
			inValue = true
		case word == "[" || word == "]":
			inList = word == "["
			inValue = inList
		case inValue:
			current.values[name] = append(current.values[name], strings.Trim(word, `"`))
			inValue = inList
		case word == "{" && len(open) < maxDepth:
			current.sections[name] = newSection()
			open = append(open, current.sections[name])
		case word == "}" && len(open) > 1:
			open = open[:len(open)-1]
		case strings.ContainsAny(word, `{}"`):
			return nil, errMalformed
		default:
			name = word
		}
	}
	if len(open) > 1 {
		return nil, errMalformed
	}
	return open[0], nil
}
