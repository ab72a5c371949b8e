package answers

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// with adds the items that the list lacks, in any letter case.
func with(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.ContainsFunc(list, func(known string) bool { return strings.EqualFold(known, item) }) {
			list = append(list, item)
		}
	}
	return list
}

// few is terminal.Few for values from the evidence, which may be long.
func few(items []string, limit int) string {
	shown := slices.Clone(items)
	for i := range min(len(shown), limit) {
		shown[i] = terminal.Clip(shown[i], 200)
	}
	return terminal.Few(shown, limit)
}

func spell(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

func sameThing(a, b string) bool {
	return strings.EqualFold(a, b) || winpath.Parse(a).Same(winpath.Parse(b))
}

func where(signs []*sign, wanted func(*sign) bool) []*sign {
	return slices.DeleteFunc(slices.Clone(signs), func(s *sign) bool { return !wanted(s) })
}

func idsOf(signs []*sign) (ids []string) {
	for _, s := range signs {
		ids = append(ids, s.id)
	}
	return ids
}

func hostsOf(signs []*sign) (hosts []string) {
	for _, s := range signs {
		hosts = with(hosts, s.host)
	}
	return hosts
}

func on(signs []*sign, host string) []*sign {
	return where(signs, func(s *sign) bool { return s.host == host })
}

// maxPoints keeps an answer short. The timeline has the rest.
const maxPoints = 5

func statements(signs []*sign) (told []Statement) {
	for _, s := range signs[:min(len(signs), maxPoints)] {
		told = append(told, s.statement())
	}
	if rest := signs[len(told):]; len(rest) > 0 {
		told = append(told, Statement{Text: fmt.Sprintf("The timeline has %d more.", len(rest)), Findings: idsOf(rest)})
	}
	return told
}

// sentence gives text a capital and a full stop.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}
